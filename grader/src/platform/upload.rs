//! Results in the shapes that course platforms take.

use super::gradescope::upload as gradescope;
use super::{feedback, gradebook, junit};
use anyhow::Result;
use clap::ValueEnum;

use crate::model::{Platform, Results, SubmissionResult, fingerprint};
use crate::roster::Roster;
use crate::text::points;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// A CSV file for the gradebook's Import
    Canvas,
    /// The offline grading worksheet, filled in
    Moodle,
    /// A CSV file for the Grade Center's Upload
    Blackboard,
    /// An autograder's results.json
    Gradescope,
    /// JUnit XML, with a test suite for each student
    Junit,
    /// A zip of feedback pages, for Re-Upload Submissions
    CanvasFeedback,
    /// A zip of feedback pages, for Upload multiple feedback files
    MoodleFeedback,
}

/// What to do with a score above Moodle's maximum.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Bonus {
    /// Upload the maximum
    Cap,
    /// Upload the whole score, once the maximum is raised in Moodle
    Keep,
}

#[derive(Clone, Default)]
pub struct Options {
    /// The gradebook's column for this assignment.
    pub column: Option<String>,
    pub bonus: Option<Bonus>,
    /// Whether one student was asked for.
    pub is_alone: bool,
    /// Whether some students were left out on purpose.
    pub is_partial: bool,
}

#[derive(Default)]
pub struct Upload {
    pub bytes: Vec<u8>,
    /// How many students it was asked to hold.
    pub students: usize,
    /// The ids of those that it could not.
    pub left_out: Vec<String>,
    pub warnings: Vec<String>,
}

impl Format {
    pub fn platform(self) -> Option<Platform> {
        match self {
            Format::Canvas | Format::CanvasFeedback => Some(Platform::Canvas),
            Format::Moodle | Format::MoodleFeedback => Some(Platform::Moodle),
            Format::Blackboard => Some(Platform::Blackboard),
            Format::Gradescope | Format::Junit => None,
        }
    }

    pub fn takes_a_roster(self) -> bool {
        matches!(self, Format::Canvas | Format::Moodle | Format::Blackboard)
    }

    pub fn is_zip(self) -> bool {
        matches!(self, Format::CanvasFeedback | Format::MoodleFeedback)
    }

    /// What has to differ for a student to need uploading again.
    pub fn substance(self, result: &SubmissionResult) -> String {
        if self.is_zip() {
            fingerprint(&serde_json::to_vec(result).ok())
        } else {
            points(result.score)
        }
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.to_possible_value().as_ref().map_or("", |value| value.get_name()))
    }
}

pub fn write(
    format: Format,
    results: &Results,
    roster: Option<&Roster>,
    options: &Options,
) -> Result<Upload> {
    let mut upload = Upload { students: results.submissions.len(), ..Upload::default() };
    upload.bytes = match format {
        Format::Canvas | Format::Moodle | Format::Blackboard => {
            gradebook::table(format, results, roster, options, &mut upload)?
        }
        Format::Gradescope => gradescope::document(results, options.is_alone)?,
        Format::Junit => junit::document(results)?,
        Format::CanvasFeedback | Format::MoodleFeedback => {
            feedback::pack(format, results, &mut upload)?
        }
    };
    Ok(upload)
}

impl Upload {
    pub fn leave_out(&mut self, ids: Vec<String>, why: &str) {
        if !ids.is_empty() {
            self.warnings.push(format!("left out, {why}: {}", crate::text::list(&ids, 20)));
            self.left_out.extend(ids);
        }
    }
}
