//! Dates and times, as platforms, spreadsheets and people write them.

use std::fmt;
use std::sync::LazyLock;

use jiff::ZonedDateTime;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use regex::{Captures, Regex};

use model::text::quote;

/// A date and time, with its time zone if that was written too.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    /// The date and time as they were written.
    pub clock: DateTime,
    pub zone: Option<TimeZone>,
}

/// What to assume for the hour, minute or second that a text leaves out.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    /// Zero.
    Start,
    /// The last one. A deadline of 23:59 includes that minute, and a date alone includes that day.
    End,
}

/// Splits a text into its date, its time and its zone. Only the date is required.
static MOMENT_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)
        ^ (?<date> .*? )
        (?:
            (?: T | \s+ (?: at \s+ )? )
            (?<hour> \d\d? ) : (?<minute> \d\d ) (?: : (?<second> \d\d ) (?: \.\d+ )? )?
            \s* (?<am_pm> [ap]m\b )?
            \s* (?<zone_after_time> \S* )
        |
            \s+ (?<zone_after_date> UTC | GMT | [a-z]+/[a-z]\S* )
        )? $";
    Regex::new(pattern).expect("the pattern is valid")
});

impl Moment {
    /// Reads a date, with an optional time and zone. A date that could mean two days is an error.
    pub fn parse(text: &str, edge: Edge) -> Result<Moment, String> {
        let fields = MOMENT_PATTERN.captures(text.trim()).ok_or_else(|| not_a_date(text))?;
        let time = parse_time(&fields, edge).ok_or_else(|| not_a_date(text))?;
        let date = match possible_dates(field(&fields, "date"))[..] {
            [date] => date,
            [one, other] => {
                let text = quote(text);
                return Err(format!(
                    "{text} could be {one} or {other}: write the year first, or the month's name"
                ));
            }
            _ => return Err(not_a_date(text)),
        };
        Ok(Moment { clock: DateTime::from_parts(date, time), zone: parse_zone(&fields)? })
    }

    /// This moment in its own zone, or in `local` if it names none.
    pub fn pinned(&self, local: &TimeZone) -> Option<ZonedDateTime> {
        let zone = self.zone.as_ref().unwrap_or(local);
        self.clock.to_zoned_datetime(zone.clone()).ok()
    }
}

/// ISO 8601, with an offset where the zone is known.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.zone.as_ref().and_then(|zone| self.pinned(zone)) {
            Some(time) => write!(f, "{}", time.strftime("%Y-%m-%dT%H:%M:%S%:z")),
            None => write!(f, "{}", self.clock),
        }
    }
}

fn not_a_date(text: &str) -> String {
    format!("{} is not a date and time, such as 2026-03-01 23:59", quote(text))
}

/// The text of a named group of [`MOMENT_PATTERN`]. It is empty if the group did not match.
fn field<'a>(fields: &Captures<'a>, name: &str) -> &'a str {
    fields.name(name).map_or("", |found| found.as_str())
}

fn parse_time(fields: &Captures, edge: Edge) -> Option<Time> {
    let (default_hour, default_minute, default_second) = match edge {
        Edge::Start => (0, 0, 0),
        Edge::End => (23, 59, 59),
    };
    let hour = field(fields, "hour").parse().unwrap_or(default_hour);
    let minute = field(fields, "minute").parse().unwrap_or(default_minute);
    let second = field(fields, "second").parse().unwrap_or(default_second);
    let hour = match (hour, field(fields, "am_pm").to_lowercase().as_str()) {
        (1..=12, "am") => hour % 12,
        (1..=12, "pm") => hour % 12 + 12,
        _ => hour,
    };
    Time::new(hour, minute, second, 0).ok()
}

fn parse_zone(fields: &Captures) -> Result<Option<TimeZone>, String> {
    let names = ["zone_after_time", "zone_after_date"].map(|group| field(fields, group));
    names.into_iter().find(|name| !name.is_empty()).map(zone).transpose()
}

/// Every day that the text could mean.
fn possible_dates(text: &str) -> Vec<Date> {
    let words = text.split(|character: char| !character.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty() && !is_weekday(word)).collect();
    // `Y` stands for the year, with four digits or with two.
    let formats: &[&str] = if words.first().is_some_and(|word| is_four_digit_year(word)) {
        &["Y %m %d", "Y %b %d"]
    } else if text.contains('.') && !text.contains(char::is_alphabetic) {
        // A date with dots, such as 03.04.2026, always has the day first.
        &["%d %m Y"]
    } else {
        &["%m %d Y", "%d %m Y", "%d %B Y", "%d %b Y", "%B %d Y", "%b %d Y"]
    };
    let year_format = if words.iter().any(|word| is_four_digit_year(word)) { "%Y" } else { "%y" };
    let spaced = words.join(" ");
    let mut dates = Vec::new();
    for format in formats {
        if let Ok(date) = Date::strptime(format.replace('Y', year_format), &spaced) {
            dates.push(date);
        }
    }
    dates.dedup();
    dates
}

fn is_weekday(word: &str) -> bool {
    let word = word.to_lowercase();
    ["mon", "tue", "wed", "thu", "fri", "sat", "sun"].iter().any(|day| word.starts_with(day))
}

fn is_four_digit_year(word: &str) -> bool {
    word.len() == 4 && word.parse::<u16>().is_ok()
}

/// Reads a time zone such as `America/New_York`, `UTC` or `-05:00`.
pub fn zone(text: &str) -> Result<TimeZone, String> {
    // In `-05:00[America/New_York]`, the name says more than the offset.
    let name = text.rsplit('[').next().unwrap_or(text).trim_end_matches(']');
    if matches!(name.to_uppercase().as_str(), "Z" | "UTC" | "GMT") {
        return Ok(TimeZone::UTC);
    }
    // Google Forms writes `GMT-5` or `GMT+5:30`.
    if let Some(offset) = name.strip_prefix("GMT").filter(|it| it.starts_with(['+', '-'])) {
        let (sign, amount) = offset.split_at(1);
        let (hours, minutes) = amount.split_once(':').unwrap_or((amount, "00"));
        if let Ok(zone) = zone(&format!("{sign}{hours:0>2}:{minutes}")) {
            return Ok(zone);
        }
    }
    // The database has EST and CET, but people who write them in summer may mean another offset.
    let is_abbreviation = !name.contains(['/', '+', '-']);
    if !is_abbreviation && let Ok(zone) = DateTimeParser::new().parse_time_zone(name) {
        return Ok(zone);
    }
    Err(format!("{} is not a time zone such as America/New_York, UTC or -05:00", quote(text)))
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
        assert_eq!(read("2026/03/01 9:05:00 PM GMT-5"), "2026-03-01T21:05:00-05:00");
        assert_eq!(read("2026/03/01 9:05:00 PM GMT+5:30"), "2026-03-01T21:05:00+05:30");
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
