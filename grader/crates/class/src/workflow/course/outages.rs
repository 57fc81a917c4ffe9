//! Times when a course's server took no work. Lateness that they may have caused is not a grade.

use std::fs;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Term;
use crate::course::{Column, Entry};
use crate::holds::Doubt;
use crate::store::{Facts, Kind};
use model::HoldKind;

/// The file among the staff's reports that a server locks. It holds the last time that it was up.
pub const HEARTBEAT: &str = ".serving";

/// In seconds, like the next. A shorter silence is a restart, which `submit` and the page wait out.
const SHORTEST: i64 = 120;
/// A server that runs is never silent for this long.
const SILENT: i64 = 15;
/// How long those who waited for it may need to get through.
const RECOVERY: i64 = 10;
const LAST_HOUR: i64 = 3600;

/// From when until when, in seconds since 1970. The store holds it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Outage {
    pub from: i64,
    pub to: i64,
    /// Whether it was short enough to be waited out.
    pub is_brief: bool,
}

impl Outage {
    /// The one that has lasted until now, if the server of these `grades` is silent.
    pub fn until_now(grades: &Path) -> Option<Outage> {
        Outage::since_last_beat(grades).filter(|it| it.to - it.from >= SILENT)
    }

    /// The one that a server which starts now puts an end to.
    pub fn since_last_beat(grades: &Path) -> Option<Outage> {
        let from = fs::read_to_string(grades.join(HEARTBEAT)).ok()?.trim().parse().ok()?;
        let to = Timestamp::now().as_second();
        Some(Outage { from, to, is_brief: to - from < SHORTEST })
    }

    /// Whether it may have made work miss this `deadline`.
    fn is_before(&self, deadline: i64) -> bool {
        let reach = if self.is_brief { RECOVERY } else { LAST_HOUR };
        self.from <= deadline && deadline < self.to + reach
    }

    /// Adds it to a course's store.
    pub fn save(&self, facts: &Facts) -> Result<()> {
        facts.add(Kind::Outage, &self.from.to_string(), self)
    }
}

impl Term {
    /// The students whose deadline had an outage in its last hour, each with the start of that.
    pub(super) fn cut_off(&self, at: usize, column: &Column) -> Result<Vec<(String, i64)>> {
        let assignment = self.assignment(at);
        if assignment.keys.submissions.is_some() || !column.has_work {
            return Ok(Vec::new());
        }
        let stored = self.store.read(|facts| facts.since(Kind::Outage, 0))?;
        let mut outages = stored.iter().map(|row| row.parse()).collect::<Result<Vec<Outage>>>()?;
        outages.extend(Outage::until_now(&self.grades_folder()));
        let now = Timestamp::now().as_second();
        let start_of_outage = |entry: &Entry| {
            let due = entry.due?;
            // Each late day's end is a deadline too, for work that missed it.
            let late_days = entry.earned.as_ref().map_or(0, |earned| {
                earned.slip_days + earned.late.as_ref().map_or(0, |late| late.days)
            });
            let ends = (0..late_days.max(1)).filter_map(|days| assignment.days_after(due, days));
            let mut ends = ends.filter(|&end| end < now);
            ends.find_map(|end| Some(outages.iter().find(|it| it.is_before(end))?.from))
        };
        let entries = column.entries.iter().filter(|_| !outages.is_empty());
        Ok(entries.filter_map(|(id, entry)| Some((id.clone(), start_of_outage(entry)?))).collect())
    }

    pub(super) fn outage_doubt(&self, at: usize, entry: &Entry, from: i64) -> Doubt {
        let time = self.assignment(at).on_calendar(from).map(|it| it.strftime("%F %R").to_string());
        let message = format!(
            "the server took no work for a while from {}, and so in the last hour before a \
             deadline. Give an extension, or accept the grades",
            time.unwrap_or_default()
        );
        let doubt = Doubt::new(HoldKind::Outage, message).about(&from);
        doubt.of(std::slice::from_ref(&entry.member)).shared()
    }
}
