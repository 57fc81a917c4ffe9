//! Canvas: its API, its zip of submissions, its gradebook export and its gradebook import.

#[cfg(feature = "canvas")]
pub mod api;
pub mod download;
pub mod pulled;
mod renamed;
pub mod roster;
pub mod upload;

use anyhow::Result;

use super::Adapter;
use super::download::Download;
use engine::intake::Item;
use engine::table::Sheet;
use model::{Platform, Student};

/// The adapter for Canvas.
pub struct Canvas;

impl Adapter for Canvas {
    fn platform(&self) -> Platform {
        Platform::Canvas
    }

    fn read_download(&self, items: &[Item]) -> Result<Option<Download>> {
        Ok(pulled::read(items)?.or_else(|| download::read(items)))
    }

    fn is_own_roster(&self, sheet: &Sheet) -> bool {
        roster::is_gradebook_export(sheet)
    }

    fn roster_student(&self, sheet: &Sheet, row: usize) -> Option<Student> {
        roster::student(sheet, row)
    }

    fn ids_match_other_rosters(&self) -> bool {
        true
    }
}
