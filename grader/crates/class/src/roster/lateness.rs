//! Decides a student's own deadline, how late their work is, and which attempt is graded.

use jiff::tz::TimeZone;
use jiff::{ToSpan, ZonedDateTime};

use super::Roster;
use crate::platform::Platform;
use engine::date::{Edge, Moment};
use engine::intake::{Attempt, DueDate};
use model::{EnrolmentNotice, LateRules, Penalty};

const SECONDS_IN_A_DAY: i64 = 86_400;

/// The late rules as they apply to one student.
pub struct Deadline<'a> {
    pub rules: &'a LateRules,
    /// The student's own deadline, which replaces the one in `rules`.
    pub extension: Option<&'a ZonedDateTime>,
}

impl Deadline<'_> {
    /// How many days late an attempt is. It is 0 if there is no deadline, or the attempt has no time.
    pub fn days_late(&self, attempt: &Attempt) -> u32 {
        let Some(due) = self.extension.or(self.rules.deadline.as_ref()) else { return 0 };
        let Some(submitted) = &attempt.time else { return 0 };
        days_late(self.rules, due, submitted)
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

    /// Leaves the attempt to grade at the end of `attempts`, and says so if there was a choice.
    ///
    /// That is the latest attempt or, where late work is not accepted, the latest that was on time.
    pub fn choose_attempt(&self, attempts: &mut Vec<Attempt>) -> Option<EnrolmentNotice> {
        let late_attempts = attempts.iter().rev().take_while(|it| self.days_late(it) > 0).count();
        // If every attempt is late, the latest is graded as late work.
        let late_attempts = if late_attempts == attempts.len() { 0 } else { late_attempts };
        if attempts.last()?.commit.is_some() {
            attempts.truncate(attempts.len() - late_attempts);
            let commit = attempts.last()?.commit.clone()?;
            return Some(EnrolmentNotice::GradedCommit { commit, later: late_attempts });
        }
        if self.rules.penalty == Some(Penalty::NotAccepted) && late_attempts > 0 {
            attempts.truncate(attempts.len() - late_attempts);
            return Some(EnrolmentNotice::GradedAttemptOnTime { late_attempts });
        }
        if attempts.len() > 1 {
            return Some(EnrolmentNotice::GradedLatestAttempt { attempts: attempts.len() });
        }
        None
    }
}

/// Whether someone gave this date, so that it may be shown. See [`EnrolleeStanding::take_due_date`].
fn is_stated(due: &ZonedDateTime) -> bool {
    !due.time_zone().is_unknown()
}

/// How many days past `due` have begun. They are calendar days, so one may have 23 hours.
fn days_late(rules: &LateRules, due: &ZonedDateTime, submitted: &Moment) -> u32 {
    let Some(submitted) = submitted.pinned(due.time_zone()) else { return 0 };
    let seconds_late = submitted.timestamp().as_second() - due.timestamp().as_second();
    if seconds_late <= rules.grace.as_secs() as i64 {
        return 0;
    }
    let mut days = (seconds_late / SECONDS_IN_A_DAY).max(1);
    while due.checked_add(days.days()).is_ok_and(|end| end < submitted) {
        days += 1;
    }
    days as u32
}

/// What enrolment has found out about a person.
#[derive(Default)]
pub struct EnrolleeStanding {
    /// Whether they submitted, or their group did.
    pub gets_a_grade: bool,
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

    use super::*;

    fn moment(text: &str) -> Moment {
        Moment::parse(text, Edge::Start).unwrap()
    }

    #[test]
    fn days_are_counted_on_the_calendar_of_the_deadline() {
        let due = moment("2026-03-07 23:00 America/New_York").pinned(&TimeZone::UTC).unwrap();
        let rules = LateRules { grace: Duration::from_secs(600), ..LateRules::default() };
        // The clocks go forward on the 8th.
        for (submitted, days) in [
            ("2026-03-08 04:10:00 Z", 0),
            ("2026-03-08 04:10:01 Z", 1),
            ("2026-03-08 23:00", 1),
            ("2026-03-08 23:30", 2),
            ("2027-03-07 23:00", 365),
        ] {
            assert_eq!(days_late(&rules, &due, &moment(submitted)), days, "{submitted}");
        }
    }

    #[test]
    fn a_late_attempt_is_dropped_only_if_it_is_not_accepted_and_another_was_on_time() {
        let on_time = "2026-03-01 10:00";
        let late = "2026-03-03 10:00";
        let latest = Some(EnrolmentNotice::GradedLatestAttempt { attempts: 2 });
        let earlier = Some(EnrolmentNotice::GradedAttemptOnTime { late_attempts: 1 });
        for (penalty, times, kept, notice) in [
            (Penalty::NotAccepted, [on_time, late], 1, &earlier),
            (Penalty::NotAccepted, [on_time, on_time], 2, &latest),
            (Penalty::NotAccepted, [late, late], 2, &latest),
            (Penalty::PointsEachDay(1.0), [on_time, late], 2, &latest),
        ] {
            let rules = LateRules {
                deadline: moment("2026-03-02 00:00").pinned(&TimeZone::UTC),
                penalty: Some(penalty),
                ..LateRules::default()
            };
            let mut attempts = Vec::new();
            for time in times {
                attempts.push(Attempt { time: Some(moment(time)), ..Attempt::default() });
            }
            let deadline = Deadline { rules: &rules, extension: None };
            assert_eq!(&deadline.choose_attempt(&mut attempts), notice, "{times:?}");
            assert_eq!(attempts.len(), kept, "{times:?}");
        }
    }
}
