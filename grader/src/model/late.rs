//! When work is due, and what it costs to be late.

use std::time::Duration;

use jiff::{ToSpan, ZonedDateTime};
use serde::{Deserialize, Serialize};

use crate::date::Moment;

#[derive(Clone, Debug, Default)]
pub struct LateRules {
    pub deadline: Option<ZonedDateTime>,
    pub grace: Duration,
    pub penalty: Option<Penalty>,
    /// Each under whatever the instructor called the student.
    pub extensions: Vec<(String, ZonedDateTime)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Penalty {
    PointsEachDay(f64),
    /// Of the maximum score.
    PercentEachDay(f64),
    NotAccepted,
}

impl LateRules {
    /// How many days past `due` have begun. They are the calendar's, so one may have 23 hours.
    pub fn days_late(&self, due: &ZonedDateTime, submitted: &Moment) -> u32 {
        let Some(submitted) = submitted.pinned(due.time_zone()) else { return 0 };
        let over = submitted.timestamp().as_second() - due.timestamp().as_second();
        if over <= self.grace.as_secs() as i64 {
            return 0;
        }
        let covers = |days: &i64| due.checked_add(days.days()).map_or(true, |end| end >= submitted);
        ((over / 86_400).max(1)..).find(covers).unwrap_or_default() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::date::Edge;

    #[test]
    fn days_are_counted_on_the_calendar_of_the_deadline() {
        let moment = |text| Moment::parse(text, Edge::Start).unwrap();
        let due =
            moment("2026-03-07 23:00 America/New_York").pinned(&jiff::tz::TimeZone::UTC).unwrap();
        let rules = LateRules { grace: Duration::from_secs(600), ..LateRules::default() };
        // The clocks go forward on the 8th.
        for (submitted, days) in [
            ("2026-03-08 04:10:00 Z", 0),
            ("2026-03-08 04:10:01 Z", 1),
            ("2026-03-08 23:00", 1),
            ("2026-03-08 23:30", 2),
            ("2027-03-07 23:00", 365),
        ] {
            assert_eq!(rules.days_late(&due, &moment(submitted)), days, "{submitted}");
        }
    }
}
