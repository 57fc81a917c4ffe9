//! Blackboard: its zip of attempts, and the download and upload of its Grade Center.

mod download;
mod roster;
pub mod upload;

use anyhow::Result;

use super::Adapter;
use super::download::Download;
use engine::intake::Item;
use engine::table::Sheet;
use model::{Platform, Student};

/// The adapter for Blackboard.
pub struct Blackboard;

impl Adapter for Blackboard {
    fn platform(&self) -> Platform {
        Platform::Blackboard
    }

    fn read_download(&self, items: &[Item]) -> Result<Option<Download>> {
        Ok(download::read(items))
    }

    fn is_own_roster(&self, sheet: &Sheet) -> bool {
        roster::is_grade_center_download(sheet)
    }

    fn roster_student(&self, sheet: &Sheet, row: usize) -> Option<Student> {
        Some(roster::student(sheet, row))
    }
}
