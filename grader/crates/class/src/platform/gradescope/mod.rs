//! Gradescope: its export of submissions, and an autograder's results. Its roster is a plain table.

pub mod download;
pub mod upload;

use anyhow::Result;

use super::Adapter;
use super::download::Download;
use engine::intake::Item;
use model::Platform;

/// The adapter for Gradescope.
pub struct Gradescope;

impl Adapter for Gradescope {
    fn platform(&self) -> Platform {
        Platform::Gradescope
    }

    fn read_download(&self, items: &[Item]) -> Result<Option<Download>> {
        download::read(items)
    }
}
