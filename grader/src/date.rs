//! Dates and times, as platforms, spreadsheets and people write them.

use std::sync::LazyLock;

use jiff::ZonedDateTime;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use regex::Regex;

use crate::text::quote;

/// A reading of a clock, with its time zone if that was written too.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub clock: DateTime,
    pub zone: Option<TimeZone>,
}

/// What to assume of the units that a text leaves out.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Start,
    /// A deadline of 23:59 includes that minute, and one of a bare date that day.
    End,
}

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)^(.*?)(?:(?:T|\s+(?:at\s+)?)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*([ap]m\b)?\s*(\S*)|\s+(UTC|GMT|[a-z]+/[a-z]\S*))?$";
    Regex::new(pattern).expect("the pattern is valid")
});

impl Moment {
    pub fn parse(text: &str, edge: Edge) -> Result<Moment, String> {
        let unreadable =
            || format!("{} is not a date and time, such as 2026-03-01 23:59", quote(text));
        let found = CLOCK.captures(text.trim()).ok_or_else(unreadable)?;
        let part = |group| found.get(group).map_or("", |part| part.as_str());
        let number =
            |group, last| part(group).parse().unwrap_or(if edge == Edge::End { last } else { 0 });
        let hour = match (number(2, 23), part(5).to_lowercase().as_str()) {
            (hour @ 1..=12, "am") => hour % 12,
            (hour @ 1..=12, "pm") => hour % 12 + 12,
            (hour, _) => hour,
        };
        let time = Time::new(hour, number(3, 59), number(4, 59), 0).map_err(|_| unreadable())?;
        let date = match dates(part(1))[..] {
            [date] => date,
            [one, other] => {
                let text = quote(text);
                return Err(format!(
                    "{text} could be {one} or {other}: write the year first, or the month's name"
                ));
            }
            _ => return Err(unreadable()),
        };
        let zone =
            [part(6), part(7)].into_iter().find(|name| !name.is_empty()).map(zone).transpose()?;
        Ok(Moment { clock: DateTime::from_parts(date, time), zone })
    }

    /// `local` is the zone of a clock that names none.
    pub fn pinned(&self, local: &TimeZone) -> Option<ZonedDateTime> {
        self.clock.to_zoned_datetime(self.zone.as_ref().unwrap_or(local).clone()).ok()
    }
}

/// ISO 8601, with an offset where the zone is known.
impl std::fmt::Display for Moment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.zone.as_ref().and_then(|zone| self.pinned(zone)) {
            Some(time) => write!(f, "{}", time.strftime("%Y-%m-%dT%H:%M:%S%:z")),
            None => write!(f, "{}", self.clock),
        }
    }
}

/// Every day that the text could mean.
fn dates(text: &str) -> Vec<Date> {
    let is_weekday = |word: &str| {
        ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
            .iter()
            .any(|day| word.to_lowercase().starts_with(day))
    };
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty() && !is_weekday(word)).collect();
    let year = if words.iter().any(|word| word.len() == 4 && word.parse::<u16>().is_ok()) {
        "%Y"
    } else {
        "%y"
    };
    let orders: &[&str] = match words.first() {
        Some(first) if first.len() == 4 && first.parse::<u16>().is_ok() => &["Y %m %d", "Y %b %d"],
        _ if text.contains('.') && !text.contains(char::is_alphabetic) => &["%d %m Y"],
        _ => &["%m %d Y", "%d %m Y", "%d %B Y", "%d %b Y", "%B %d Y", "%b %d Y"],
    };
    let read = |order: &&str| Date::strptime(order.replace('Y', year), words.join(" ")).ok();
    let mut dates: Vec<_> = orders.iter().filter_map(read).collect();
    dates.dedup();
    dates
}

pub fn zone(name: &str) -> Result<TimeZone, String> {
    // With an offset before a bracketed name, the name says more.
    let bare = name.rsplit('[').next().unwrap_or(name).trim_end_matches(']');
    // The database has EST and CET, but not as those who write them in summer mean them.
    let is_abbreviation = !bare.contains(['/', '+', '-']);
    match bare.to_uppercase().as_str() {
        "Z" | "UTC" | "GMT" => Some(TimeZone::UTC),
        _ if is_abbreviation => None,
        _ => DateTimeParser::new().parse_time_zone(bare).ok(),
    }
    .ok_or_else(|| {
        format!("{} is not a time zone such as America/New_York, UTC or -05:00", quote(name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        Moment::parse(text, Edge::Start).map_or_else(|why| why, |moment| moment.to_string())
    }

    #[test]
    fn each_spelling_of_a_date_reads_alike() {
        for text in [
            "2026-03-14 23:05",
            " 2026/3/14T23:05:00 ",
            "Saturday, 14 March 2026, 11:05 PM",
            "Saturday, March 14, 2026 at 11:05pm",
            "14-Mar-2026 23:05",
            "3/14/26 11:05 PM",
            "14/03/2026 23:05",
            "14.03.2026 23:05",
        ] {
            assert_eq!(read(text), "2026-03-14T23:05:00", "{text}");
        }
        assert_eq!(read("2024-03-01 02:52:07.938335000 Z"), "2024-03-01T02:52:07+00:00");
        assert_eq!(read("2018-07-01T14:22:32.365935-07:00"), "2018-07-01T14:22:32-07:00");
        assert_eq!(read("2026-07-01 12:30 AM America/New_York"), "2026-07-01T00:30:00-04:00");
    }

    #[test]
    fn what_is_ambiguous_says_why() {
        assert!(read("3/4/2026 10:00").contains("could be 2026-03-04 or 2026-04-03"));
        assert!(read("2026-03-01 10:00 EST").contains("not a time zone"));
        assert!(read("2026-02-30 10:00").contains("not a date"));
    }

    #[test]
    fn a_deadline_includes_its_last_minute() {
        let end = |text| Moment::parse(text, Edge::End).unwrap().to_string();
        assert_eq!([end("2026-03-01"), end("2026-03-01 23:59")], ["2026-03-01T23:59:59"; 2]);
        assert_eq!(end("1 March 2026 Europe/Paris"), "2026-03-01T23:59:59+01:00");
    }
}
