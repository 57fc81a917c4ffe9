//! What enrolment finds out about one person, such as their extension.

use jiff::ZonedDateTime;

use super::table::Roster;
use crate::platform::Platform;
use engine::date::{Edge, Moment};
use model::{EnrolmentNotice, LateRules};

/// What enrolment has found out about a person.
#[derive(Default)]
pub struct Standing {
    /// Whether they submitted, or their group did.
    pub gets_a_grade: bool,
    /// A number that all members of a group share.
    pub group: usize,
    /// Their own deadline.
    pub extension: Option<ZonedDateTime>,
    /// What the roster showed about them.
    pub notices: Vec<EnrolmentNotice>,
}

impl Standing {
    /// Takes `due` as the extension, unless the deadline or another extension is at least as late.
    pub fn extend_to(&mut self, due: &ZonedDateTime, rules: &LateRules) {
        let Some(deadline) = &rules.deadline else { return };
        if due > self.extension.as_ref().unwrap_or(deadline) {
            self.extension = Some(due.clone());
        }
    }

    /// Takes the student's own due date. If the deadline is the platform's too, it may be earlier.
    pub fn take_due_date(&mut self, due: &Moment, rules: &LateRules) {
        match rules.deadline.as_ref().filter(|_| rules.is_platforms).map(|it| it.time_zone()) {
            Some(zone) => {
                self.extension = due.pinned(zone).map(|it| it.with_time_zone(zone.clone()))
            }
            None => self.extend_to_moment(due, rules),
        }
    }

    /// [`Standing::extend_to`] for a platform's date. Days are counted in the time zone of the deadline.
    pub fn extend_to_moment(&mut self, due: &Moment, rules: &LateRules) {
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
        for text in adapter.extensions(&roster.sheet, row) {
            match Moment::parse(text, Edge::End) {
                Ok(due) => self.extend_to_moment(&due, rules),
                Err(_) => {
                    self.notices.push(EnrolmentNotice::UnreadableExtension { text: text.into() });
                }
            }
        }
    }
}
