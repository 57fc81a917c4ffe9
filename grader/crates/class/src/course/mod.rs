//! A course: what `course.toml` says, and the sums that make a gradebook. It never opens the store.
//!
//! An assignment is scored as any batch is. A [`Column`] holds what that gave each student, and
//! [`Cell`]s add the calendar: excused and missing work, and the slip days that are left.

mod cell;
mod gradebook;
mod keys;
mod people;
mod read;
mod total;

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::PathBuf;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::roster::Roster;
pub use cell::{Cell, Column, Earned, Entry, Standing, tally};
pub use gradebook::{Gradebook, Heading, Row};
pub use keys::{AssignmentKeys, Category, ShowHidden, SignIn, json_schema};
use model::{LateRules, LateSettings};
pub use people::{Link, Person};
pub use total::{Share, Total};

/// The file that makes a folder a course.
pub const COURSE_FILE: &str = "course.toml";

/// A `course.toml` that has been checked, with its roster.
pub struct Course {
    pub name: String,
    /// The folder that holds the file.
    pub folder: PathBuf,
    /// The file, as it was read.
    pub text: String,
    pub zone: TimeZone,
    pub roster_path: PathBuf,
    pub roster: Roster,
    /// The roster's students, without the staff, in the order of their ids.
    pub people: Vec<Person>,
    /// Their email addresses.
    pub staff: Vec<String>,
    pub sign_in: Option<SignIn>,
    /// Each student's, for the term.
    pub slip_days: u32,
    /// The lowest total for each letter, the highest first.
    pub letters: Vec<(String, f64)>,
    /// A file that has none gets one, with no name.
    pub categories: Vec<Category>,
    /// In the order of their deadlines, and then of their names. Slip days are spent in that order.
    pub assignments: Vec<Assignment>,
}

/// One assignment of a course.
pub struct Assignment {
    pub keys: AssignmentKeys,
    /// Its place in [`Course::categories`].
    pub category: usize,
    pub opens: Option<ZonedDateTime>,
    pub due: ZonedDateTime,
    /// The course's `[late]`, and then its own, with the deadline.
    pub late: Vec<LateSettings>,
    /// What those mean, without any keys that the suite has.
    pub rules: LateRules,
    /// The ids of the students whom it excuses.
    pub excused: BTreeSet<String>,
    /// Like the next, its own key or else the course's.
    pub show_hidden: ShowHidden,
    pub attempts_per_day: Option<NonZeroU32>,
    /// A hash of the keys that it is graded with. Weights and names are not among them.
    pub terms: String,
}

impl Assignment {
    pub fn name(&self) -> &str {
        &self.keys.name
    }

    /// Whether students can start on it.
    pub fn is_open(&self) -> bool {
        self.opens.as_ref().is_none_or(|opens| opens.timestamp() <= Timestamp::now())
    }

    /// Whether students may know what the hidden parts earn, before the release.
    pub fn shows_hidden_scores(&self) -> bool {
        self.show_hidden != ShowHidden::Nothing
    }

    /// Its address, if its submissions are in Canvas.
    pub fn canvas_address(&self) -> Option<&str> {
        let submissions = self.keys.submissions.as_deref();
        submissions.filter(|it| it.starts_with("https://") || it.starts_with("http://"))
    }
}
