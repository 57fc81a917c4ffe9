//! Course platforms. Each has a folder with its download, its roster and its upload.
//!
//! To add a platform:
//!
//! 1. Add its name to [`Platform`].
//! 2. Make a folder like `blackboard/`, implement [`Adapter`] there, and list it in [`ADAPTERS`].
//! 3. Add a variant to [`upload::Format`]. The compiler then shows where to call its `upload.rs`.

mod blackboard;
mod brightspace;
pub mod canvas;
pub mod download;
mod feedback;
mod grade_column;
mod gradebook;
pub mod gradescope;
mod junit;
mod moodle;
pub mod upload;

use anyhow::Result;

use crate::roster::{Listed, Roster, columns};
use download::Download;
use engine::intake::Item;
use engine::table::Sheet;
use model::{Platform, Student};

/// Every platform. The first one that recognises a download or a roster gets it, so those with
/// the loosest file names are last.
pub const ADAPTERS: &[&dyn Adapter] = &[
    &gradescope::Gradescope,
    &moodle::Moodle,
    &brightspace::Brightspace,
    &blackboard::Blackboard,
    &canvas::Canvas,
];

/// How to read one platform's download and roster. The defaults are for a platform whose roster
/// is a plain table.
pub trait Adapter {
    /// Which platform this is.
    fn platform(&self) -> Platform;

    /// Gives the items at the top of a class to their students. `None` if it is not this
    /// platform's download.
    fn read_download(&self, items: &[Item]) -> Result<Option<Download>>;

    /// Headings of its own that mark a roster's header row, in lower case.
    fn roster_key_headings(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether this platform exported the sheet.
    fn is_own_roster(&self, _sheet: &Sheet) -> bool {
        false
    }

    /// The student in a row of its own roster. `None` if the row is not a student.
    fn roster_student(&self, sheet: &Sheet, row: usize) -> Option<Student> {
        Some(columns::student(sheet, row))
    }

    /// The later due dates that a row of its own roster gives the student, as they are written.
    fn extensions<'a>(&self, _sheet: &'a Sheet, _row: usize) -> Vec<&'a str> {
        Vec::new()
    }

    /// Whether a row of its own roster says that the student's files were never submitted.
    fn is_draft(&self, _sheet: &Sheet, _row: usize) -> bool {
        false
    }

    /// Whether its ids may be looked up in a roster from elsewhere. Moodle's may not: its numbers
    /// are small and belong to one assignment, so they would match by chance.
    fn ids_match_other_rosters(&self) -> bool {
        false
    }

    /// Whether `submitted` is a team, whose number is that of the `listed` student only by chance.
    fn is_a_team(&self, _sheet: &Sheet, _listed: &Listed, _submitted: &Student) -> bool {
        false
    }

    /// The members of a team, from its own roster, for a download that has only the team's name.
    fn team_members(&self, _roster: &Roster, _team: &str) -> Vec<Student> {
        Vec::new()
    }
}

/// The adapter for a class's or a roster's platform. `None` if it is from no platform.
pub fn adapter_for(platform: Option<Platform>) -> Option<&'static dyn Adapter> {
    ADAPTERS.iter().copied().find(|adapter| Some(adapter.platform()) == platform)
}
