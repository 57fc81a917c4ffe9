//! Moodle: its zip of submissions, and its grading worksheet, which is both roster and upload.

mod download;
mod roster;
pub mod upload;

use anyhow::Result;

use super::Adapter;
use super::download::Download;
use crate::roster::{Listed, Roster};
use engine::intake::Item;
use engine::table::Sheet;
use model::{Platform, Student};

/// The adapter for Moodle.
pub struct Moodle;

impl Adapter for Moodle {
    fn platform(&self) -> Platform {
        Platform::Moodle
    }

    fn read_download(&self, items: &[Item]) -> Result<Option<Download>> {
        Ok(download::read(items))
    }

    fn roster_key_headings(&self) -> &'static [&'static str] {
        &[roster::IDENTIFIER]
    }

    fn is_own_roster(&self, sheet: &Sheet) -> bool {
        roster::is_worksheet(sheet)
    }

    fn roster_student(&self, sheet: &Sheet, row: usize) -> Option<Student> {
        Some(roster::student(sheet, row))
    }

    fn extensions<'a>(&self, sheet: &'a Sheet, row: usize) -> Vec<&'a str> {
        roster::extensions(sheet, row)
    }

    fn is_draft(&self, sheet: &Sheet, row: usize) -> bool {
        roster::is_draft(sheet, row)
    }

    fn is_a_team(&self, sheet: &Sheet, listed: &Listed, submitted: &Student) -> bool {
        roster::is_a_team(sheet, listed, submitted)
    }

    fn team_members(&self, worksheet: &Roster, team: &str) -> Vec<Student> {
        roster::team_members(worksheet, team)
    }
}
