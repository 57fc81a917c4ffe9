//! Decides a student's own deadline, and how late their work is.

use jiff::tz::TimeZone;
use jiff::{ToSpan, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::{Attempt, Roster, TimeSource};
use crate::platform::Platform;
use engine::date::{Edge, Moment};
use engine::intake::DueDate;
use model::{EnrolmentNotice, Extension, LateRules};

const SECONDS_IN_A_DAY: i64 = 86_400;

/// How late an attempt is. The three differ only if its time is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// What it is scored with.
    pub assumed: Lateness,
    pub least: Lateness,
    pub most: Lateness,
}

/// How late some time is. It needs no calendar to allow for an extension that comes afterwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lateness {
    /// After the student's own deadline.
    own: Delay,
    /// After the class's deadline.
    class: Delay,
}

/// How many days past a deadline have begun.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Delay {
    days: u32,
    /// The same, for a time that is earlier by the grace period.
    with_grace: u32,
}

impl Timing {
    /// The timing of an attempt whose time is known.
    pub fn exactly(lateness: Lateness) -> Timing {
        Timing { assumed: lateness, least: lateness, most: lateness }
    }
}

impl Lateness {
    /// So many days, after either deadline.
    pub fn of_days(days: u32) -> Lateness {
        let delay = Delay { days, with_grace: days };
        Lateness { own: delay, class: delay }
    }

    /// The days that count as late, with a marker's extension.
    pub fn days(&self, extension: Extension) -> u32 {
        if extension.follows_class && extension.days > 0 {
            self.own.after(0).min(self.class.after(extension.days))
        } else {
            self.own.after(extension.days)
        }
    }
}

impl Delay {
    fn after(self, granted: u32) -> u32 {
        if self.with_grace <= granted { 0 } else { self.days - granted }
    }
}

/// The late rules as they apply to one student.
pub struct Deadline<'a> {
    pub rules: &'a LateRules,
    /// The student's own deadline, which replaces the one in `rules`.
    pub extension: Option<&'a ZonedDateTime>,
}

impl Deadline<'_> {
    /// How late an attempt is, or may be.
    pub fn timing(&self, attempt: &Attempt) -> Timing {
        let Some(time) = attempt.moment() else { return self.timing_without_time(attempt) };
        let known = self.lateness(&time);
        if attempt.time_source != TimeSource::OldRoster {
            return Timing::exactly(known);
        }
        let Timing { assumed, least, most } = self.timing_without_time(attempt);
        Timing { assumed: assumed.max(known), least: least.max(known), most: most.max(known) }
    }

    fn timing_without_time(&self, attempt: &Attempt) -> Timing {
        let seen = Moment::parse(&attempt.seen, Edge::Start).map(|seen| self.lateness(&seen));
        let most = seen.unwrap_or(Lateness::of_days(u32::MAX));
        match attempt.late_label {
            Some(false) => Timing::default(),
            Some(true) if most.own.after(0) > 0 => {
                let mut assumed = Lateness::of_days(1);
                if self.extension.is_some() {
                    assumed.own = Delay::default();
                }
                let has_moved =
                    attempt.label_deadline.is_some_and(|it| Some(it) < self.class_seconds());
                let is_surely_late = self.rules.grace.is_zero() && !has_moved;
                let least = if is_surely_late { assumed } else { Lateness::default() };
                Timing { assumed, least, most }
            }
            _ => Timing { most, ..Timing::default() },
        }
    }

    /// The class's deadline, in seconds since 1970.
    pub fn class_seconds(&self) -> Option<i64> {
        Some(self.rules.deadline.as_ref()?.timestamp().as_second())
    }

    /// How late work is that was handed in at `time`.
    pub fn lateness(&self, time: &Moment) -> Lateness {
        let Some(class) = &self.rules.deadline else { return Lateness::default() };
        let own = self.extension.unwrap_or(class);
        Lateness { own: self.delay(own, time), class: self.delay(class, time) }
    }

    fn delay(&self, due: &ZonedDateTime, time: &Moment) -> Delay {
        let Some(time) = time.pinned(due.time_zone()) else { return Delay::default() };
        let earlier = time.checked_sub(self.rules.grace).unwrap_or_else(|_| due.clone());
        Delay { days: days_begun(due, &time), with_grace: days_begun(due, &earlier) }
    }

    /// The notice that tells the student of their extension, if they have one.
    pub fn extension_notice(&self) -> Option<EnrolmentNotice> {
        let later = self.extension.filter(|&own| Some(own) > self.rules.deadline.as_ref())?;
        if !is_stated(later) {
            return None;
        }
        let due = later.strftime("%Y-%m-%d %H:%M %Z").to_string();
        Some(EnrolmentNotice::Extension { due })
    }
}

/// Whether someone gave this date, so that it may be shown. See [`EnrolleeStanding::take_due_date`].
fn is_stated(due: &ZonedDateTime) -> bool {
    !due.time_zone().is_unknown()
}

/// How many days past `due` have begun. They are calendar days, so one may have 23 hours.
fn days_begun(due: &ZonedDateTime, time: &ZonedDateTime) -> u32 {
    let seconds_late = time.timestamp().as_second() - due.timestamp().as_second();
    if seconds_late <= 0 {
        return 0;
    }
    let mut days = (seconds_late / SECONDS_IN_A_DAY).max(1);
    while due.checked_add(days.days()).is_ok_and(|end| end < *time) {
        days += 1;
    }
    days as u32
}

/// What enrolment has found out about a person.
#[derive(Default)]
pub struct EnrolleeStanding {
    /// A number that all members of a group share.
    pub group: usize,
    /// Their own deadline.
    pub extension: Option<ZonedDateTime>,
    /// What the roster showed about them.
    pub notices: Vec<EnrolmentNotice>,
}

impl EnrolleeStanding {
    /// Takes `due` as the extension, unless the deadline or another extension is at least as late.
    pub fn extend_to(&mut self, due: &ZonedDateTime, rules: &LateRules) {
        let Some(deadline) = &rules.deadline else { return };
        if due > self.extension.as_ref().unwrap_or(deadline) {
            self.extension = Some(due.clone());
        }
    }

    /// Takes the student's own due date. If the deadline is the platform's too, it may be earlier.
    ///
    /// A date that nobody gave is put in the unknown time zone. There it is never shown, and each
    /// day has 24 hours, as a platform's late days do.
    pub fn take_due_date(&mut self, due: &DueDate, rules: &LateRules) {
        let Some(deadline) = &rules.deadline else { return };
        let (moment, zone) = match due {
            DueDate::Stated(moment) => (moment, deadline.time_zone().clone()),
            DueDate::Unset { .. } if !rules.is_platforms => return,
            DueDate::Ruled(moment) | DueDate::Unset { submitted: moment } => {
                (moment, TimeZone::unknown())
            }
        };
        let Some(own) = moment.pinned(deadline.time_zone()) else { return };
        let own = own.with_time_zone(zone);
        if rules.is_platforms {
            self.extension = Some(own);
        } else {
            self.extend_to(&own, rules);
        }
        if matches!(due, DueDate::Ruled(_)) && self.extension.is_some() {
            self.notices.push(EnrolmentNotice::LatenessRuled);
        }
    }

    /// [`Self::extend_to`] for a platform's date. Days are counted in the deadline's time zone.
    fn extend_to_moment(&mut self, due: &Moment, rules: &LateRules) {
        let Some(deadline) = &rules.deadline else { return };
        let zone = deadline.time_zone();
        if let Some(due) = due.pinned(zone) {
            self.extend_to(&due.with_time_zone(zone.clone()), rules);
        }
    }

    /// Takes the extensions in the person's row of a platform's roster, and notes a draft.
    pub fn read_row(&mut self, roster: &Roster, row: usize, rules: &LateRules) {
        let Some(adapter) = roster.platform.map(Platform::adapter) else { return };
        if adapter.is_draft(&roster.sheet, row) {
            self.notices.push(EnrolmentNotice::Draft);
        }
        if rules.deadline.is_none() {
            return;
        }
        for text in roster.extensions(row) {
            match Moment::parse(text, Edge::End) {
                Ok(due) => self.extend_to_moment(&due, rules),
                Err(_) => {
                    self.notices.push(EnrolmentNotice::UnreadableExtension { text: text.into() });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;

    use super::*;

    fn moment(text: &str) -> Moment {
        Moment::parse(text, Edge::Start).unwrap()
    }

    #[test]
    fn days_are_counted_on_the_calendar_of_the_deadline() {
        let due = moment("2026-03-07 23:00 America/New_York").pinned(&TimeZone::UTC).unwrap();
        let grace = Duration::from_secs(600);
        let rules = LateRules { deadline: Some(due), grace, ..LateRules::default() };
        let deadline = Deadline { rules: &rules, extension: None };
        // The clocks go forward on the 8th.
        for (submitted, days) in [
            ("2026-03-08 04:10:00 Z", 0),
            ("2026-03-08 04:10:01 Z", 1),
            ("2026-03-08 23:00", 1),
            ("2026-03-08 23:30", 2),
            ("2027-03-07 23:00", 365),
        ] {
            let lateness = deadline.lateness(&moment(submitted));
            assert_eq!(lateness.days(Extension::default()), days, "{submitted}");
        }
    }

    proptest! {
        #[test]
        fn a_markers_extension_is_worth_as_much_as_one_from_a_flag(
            hours in -30..200_i64, minutes in 0..20_i64, grace in 0..3_u64, own in 0..4_i64, days in 0..5_u32,
        ) {
            let due = moment("2026-03-06 23:00 America/New_York").pinned(&TimeZone::UTC).unwrap();
            let after = |days: i64| due.checked_add(days.days()).unwrap();
            let time = due.checked_add(hours.hours().minutes(minutes * hours.signum())).unwrap();
            let time = Moment { clock: time.datetime(), zone: Some(due.time_zone().clone()) };
            let grace = Duration::from_secs(grace * 600);
            let rules = LateRules { deadline: Some(due.clone()), grace, ..LateRules::default() };
            let late = |due: &ZonedDateTime| Deadline { rules: &rules, extension: Some(due) }.lateness(&time);
            let from_the_page = late(&after(own)).days(Extension { days, follows_class: true });
            let from_a_flag = late(&after(own.max(days.into()))).days(Extension::default());
            prop_assert_eq!(from_the_page, from_a_flag);
        }
    }
}
