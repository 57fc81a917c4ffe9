//! One student's place in one assignment: their score or why they have none, and their slip days.

use std::collections::BTreeMap;

use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::{Assignment, Person};
use crate::platform::Platform;
use crate::score::SlipDays;
use model::{Extension, Hold, LatePenalty, Length};

/// What a gradebook needs of a graded assignment. Only `read_early` and `cut_off` depend on today's date.
#[derive(Default, Serialize, Deserialize)]
pub struct Column {
    pub max_score: f64,
    /// The hash of its suite.
    pub suite: String,
    /// In seconds.
    pub grace: i64,
    /// By the student's id in the course. One who joined since it was graded has none.
    pub entries: BTreeMap<String, Entry>,
    pub holds: Vec<Hold>,
    /// Whether any student has handed in. The staff's own work may be there first.
    pub has_work: bool,
    /// Whether it has hidden checks, and work that was handed in on the server.
    pub has_hidden_hand_ins: bool,
    /// Whose download it is.
    pub download: Option<Platform>,
    /// The ids of those whose work was read before their deadline, which has passed since.
    pub read_early: Vec<String>,
    /// The ids of those whose deadline had an outage just before it, with when that began.
    pub cut_off: Vec<(String, i64)>,
    /// Whether grading it again may settle something, though no input has changed.
    pub is_unfinished: bool,
}

/// What an assignment's class says of one student.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Their id in the assignment's folder.
    pub member: String,
    /// `None` if they handed in nothing.
    pub earned: Option<Earned>,
    /// The message of each hold.
    pub holds: Vec<String>,
    /// Whether a hold says that they may have work which has not been read.
    pub may_have_more: bool,
    /// Their own deadline, in seconds since 1970.
    pub due: Option<i64>,
    /// Whether the platform excuses them.
    pub is_excused: bool,
    /// The most days that any of their attempts may be late.
    pub most_late: u32,
    /// The slip days that they were scored with, if they may be late.
    pub balance: Option<SlipDays>,
}

/// A student's grade in one assignment.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Earned {
    pub score: f64,
    pub pending: f64,
    pub slip_days: u32,
    pub late: Option<LatePenalty>,
    /// Of the work that counts.
    pub version: String,
    /// Their ids in the assignment's folder.
    pub partners: Vec<String>,
    /// How their files' names start in the download.
    pub return_prefix: String,
    /// A hash of their feedback.
    pub page: String,
}

/// Why a student has a score, or has none. Stores hold these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Their submissions have not been read since their own deadline.
    #[default]
    Awaited,
    Graded,
    /// Some points are neither earned nor lost yet.
    Pending,
    /// It counts as 0.
    Missing,
    Excused,
}

/// One cell of the gradebook. Stores hold those that are released.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub standing: Standing,
    /// `None` if it is not in the total.
    pub score: Option<f64>,
    pub slip_days: u32,
    pub late: Option<LatePenalty>,
    /// The student's own deadline, in seconds since 1970.
    pub due: i64,
    #[serde(skip)]
    pub holds: Vec<String>,
}

impl Entry {
    /// Adds a hold's message, unless it has that already.
    pub fn hold(&mut self, message: String, may_have_more: bool) {
        self.may_have_more |= may_have_more;
        if !self.holds.contains(&message) {
            self.holds.push(message);
        }
    }
}

/// How many of these cells are of each kind, such as "3 missing".
pub fn tally(cells: &[&Cell]) -> Vec<String> {
    let with = |standing| cells.iter().filter(|cell| cell.standing == standing).count();
    let counts = [
        (with(Standing::Graded), "graded"),
        (with(Standing::Pending), "pending"),
        (with(Standing::Missing), "missing"),
        (with(Standing::Awaited), "awaited"),
        (with(Standing::Excused), "excused"),
        (cells.iter().filter(|cell| !cell.holds.is_empty()).count(), "held"),
    ];
    counts
        .into_iter()
        .filter(|it| it.0 > 0)
        .map(|(number, kind)| format!("{number} {kind}"))
        .collect()
}

impl Cell {
    /// Whether it is neither held nor pending.
    pub fn is_final(&self) -> bool {
        self.holds.is_empty() && self.standing != Standing::Pending
    }

    /// Its score, or why it has none.
    pub fn words(&self) -> String {
        match (self.standing, self.score) {
            (Standing::Missing, _) => "0 (missing)".to_owned(),
            (_, Some(score)) => model::text::points(score),
            (Standing::Excused, _) => "excused".to_owned(),
            (Standing::Pending, _) => "pending".to_owned(),
            _ => "no grade yet".to_owned(),
        }
    }
}

impl Assignment {
    /// A student's cell. It takes what that spends from the slip days that they have `left`.
    ///
    /// `read` is the graded assignment, and when its submissions were downloaded.
    pub fn cell(&self, person: &Person, read: Option<(&Column, i64)>, left: &mut SlipDays) -> Cell {
        let entry = read.and_then(|(column, _)| column.entries.get(&person.id));
        let due = entry.and_then(|entry| entry.due).unwrap_or(self.due.timestamp().as_second());
        let awaited = Cell { due, ..Cell::default() };
        if self.excused.contains(&person.id) || entry.is_some_and(|entry| entry.is_excused) {
            return Cell { standing: Standing::Excused, ..awaited };
        }
        let limit = self.rules.policy.slip_limit().min(left.most);
        let Some(((column, read_at), entry)) = read.zip(entry) else {
            *left = left.less(SlipDays { most: limit, ..SlipDays::default() });
            return awaited;
        };
        // Until their slip days run out, a student is not late.
        let is_closed = column.has_work
            && self.days_after(due, limit).is_some_and(|end| read_at > end + column.grace);
        let holds = entry.holds.clone();
        let cell = match entry.earned.clone() {
            Some(Earned { score, pending, slip_days, late, .. }) => {
                let standing = if pending > 0.0 { Standing::Pending } else { Standing::Graded };
                Cell {
                    standing,
                    score: (pending == 0.0).then_some(score),
                    slip_days,
                    late,
                    due,
                    holds,
                }
            }
            None if is_closed => {
                Cell { standing: Standing::Missing, score: Some(0.0), holds, ..awaited }
            }
            None => awaited,
        };
        let may_improve = !is_closed && cell.score < Some(column.max_score);
        let mut spent = SlipDays::exactly(cell.slip_days);
        if !cell.is_final() {
            (spent.least, spent.most) = (0, entry.most_late.min(limit));
        }
        if may_improve || entry.may_have_more {
            spent.most = limit;
        }
        *left = left.less(spent);
        cell
    }

    /// A student's deadline, from any that they have of their `own` and a marker's extension.
    pub fn extended(&self, own: Option<i64>, extension: Extension) -> Option<i64> {
        self.extended_from(self.due.timestamp().as_second(), own, extension)
    }

    /// The same, if the class's deadline is `class`.
    pub fn extended_from(&self, class: i64, own: Option<i64>, extension: Extension) -> Option<i64> {
        let own = own.map_or(class, |own| own.max(class));
        let start = if extension.follows_class { class } else { own };
        self.days_after(start, extension.days).max(Some(own))
    }

    /// Whether a student's `own` deadline is an extension that has not run out. Hidden verdicts
    /// would help them.
    pub fn has_time_left(&self, own: i64, now: i64) -> bool {
        own > self.due.timestamp().as_second() && now <= own
    }

    /// The time until which a student with no extension can hand in at no cost, if that is to come.
    pub fn free_until(&self) -> Option<ZonedDateTime> {
        let last = Length::Days(self.rules.policy.slip_limit()).after(&self.due)?;
        (last.timestamp() > Timestamp::now()).then_some(last)
    }

    /// Whether a released assignment shows this cell `now`.
    pub fn may_be_shown(&self, cell: &Cell, now: i64) -> bool {
        match cell.standing {
            Standing::Awaited => false,
            Standing::Excused => true,
            _ => cell.is_final() && !self.has_time_left(cell.due, now),
        }
    }

    /// A time in seconds since 1970, on the course's clocks.
    pub fn on_calendar(&self, time: i64) -> Option<ZonedDateTime> {
        Some(Timestamp::from_second(time).ok()?.to_zoned_datetime(self.due.time_zone().clone()))
    }

    /// So many of the course's days after a time. Both are in seconds since 1970.
    pub fn days_after(&self, time: i64, days: u32) -> Option<i64> {
        Some(Length::Days(days).after(&self.on_calendar(time)?)?.timestamp().as_second())
    }
}
