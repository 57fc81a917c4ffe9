//! Feedback pages, named so that the platform returns each one to its student.

use anyhow::{Result, ensure};

use super::upload::{Format, Upload};
use crate::report::html;
use crate::report::view::StudentView;
use engine::files::zip;
use model::{Results, Tree};

/// A zip of the feedback pages. Students whose page cannot be returned are noted in `upload`.
pub fn pack(format: Format, results: &Results, upload: &mut Upload) -> Result<Vec<u8>> {
    ensure!(
        results.platform == format.platform(),
        "{format} needs a class that was graded from that platform's download"
    );
    let mut pages = Tree::default();
    let mut left_out = Vec::new();
    for result in &results.submissions {
        let prefix = &result.student.return_prefix;
        if prefix.is_empty() {
            left_out.push(result.id.clone());
        } else {
            let page = html::feedback(&results.assignment, &StudentView::new(result))?;
            pages.insert(format!("{prefix}feedback.html"), page);
        }
    }
    upload.leave_out(left_out, "because the download holds no file of theirs to reply to");
    upload.warnings.push(if format == Format::CanvasFeedback {
        "Canvas gives each page the name of the student's own file, so they have to rename it to \
         .html. `grader canvas push` sends it under its own name"
            .to_owned()
    } else {
        "upload the worksheet first. This zip changes each grade's time, and Moodle then skips the \
         worksheet's grades as outdated"
            .to_owned()
    });
    zip(&pages)
}
