//! Feedback pages, named so that the platform hands each back to its student.

use anyhow::{Result, ensure};

use super::upload::{Format, Upload};
use crate::files::zip;
use crate::model::{Results, Tree};
use crate::report::html;

pub fn pack(format: Format, results: &Results, upload: &mut Upload) -> Result<Vec<u8>> {
    ensure!(
        results.platform == format.platform(),
        "{format} needs a class that was graded from that platform's download"
    );
    let (mut pages, mut unnamed) = (Tree::default(), Vec::new());
    for result in &results.submissions {
        match result.student.return_prefix.as_str() {
            "" => unnamed.push(result.id.clone()),
            prefix => pages.insert(
                format!("{prefix}feedback.html"),
                html::feedback(&results.assignment, result)?,
            ),
        }
    }
    upload.leave_out(unnamed, "because the download holds no file of theirs to reply to");
    zip(&pages)
}
