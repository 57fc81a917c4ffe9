//! Writes results in the formats that course platforms accept.

use std::fmt::{self, Display, Formatter};

use anyhow::Result;
use clap::ValueEnum;

use super::grade_column::is_called;
use super::{blackboard, brightspace, canvas, feedback, gradescope, junit, moodle};
use crate::roster::Roster;
use model::text::{list, points};
use model::{Platform, Results, SubmissionResult, fingerprint};

/// A kind of file that `grader export` writes.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// A CSV file for the gradebook's Import
    Canvas,
    /// The offline grading worksheet, filled in
    Moodle,
    /// A CSV file for the Grade Center's Upload
    Blackboard,
    /// A CSV file for the Import of Grades
    Brightspace,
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

/// The choices that shape an upload.
#[derive(Clone, Default)]
pub struct Options {
    /// The gradebook's column for this assignment.
    pub column: Option<String>,
    /// The column that the last export filled.
    pub last_column: Option<String>,
    pub bonus: Option<Bonus>,
    /// Whether one student was asked for.
    pub is_alone: bool,
    /// Whether some students were left out on purpose.
    pub is_partial: bool,
    /// The suite's maximum, which results with no student do not show.
    pub max_score: f64,
}

/// A file to send to a platform, and what the person who sends it should know.
#[derive(Default)]
pub struct Upload {
    pub bytes: Vec<u8>,
    /// How many students it was asked to hold.
    pub students: usize,
    /// The ids of the students that it could not hold.
    pub left_out: Vec<String>,
    pub warnings: Vec<String>,
    /// The heading of the column that it fills, in a gradebook of many assignments.
    pub column: Option<String>,
}

impl Format {
    /// The platform whose roster or download the format is made from, if any.
    pub fn platform(self) -> Option<Platform> {
        match self {
            Format::Canvas | Format::CanvasFeedback => Some(Platform::Canvas),
            Format::Moodle | Format::MoodleFeedback => Some(Platform::Moodle),
            Format::Blackboard => Some(Platform::Blackboard),
            Format::Brightspace => Some(Platform::Brightspace),
            Format::Gradescope | Format::Junit => None,
        }
    }

    /// Whether the format is a gradebook, which is filled in from a roster.
    pub fn takes_a_roster(self) -> bool {
        match self {
            Format::Canvas | Format::Moodle | Format::Blackboard | Format::Brightspace => true,
            Format::Gradescope
            | Format::Junit
            | Format::CanvasFeedback
            | Format::MoodleFeedback => false,
        }
    }

    /// Whether the format is a zip of feedback pages.
    pub fn is_zip(self) -> bool {
        match self {
            Format::CanvasFeedback | Format::MoodleFeedback => true,
            Format::Canvas
            | Format::Moodle
            | Format::Blackboard
            | Format::Brightspace
            | Format::Gradescope
            | Format::Junit => false,
        }
    }

    /// What this format sends of a result. If it changes, the student must be uploaded again.
    pub fn substance(self, result: &SubmissionResult) -> String {
        if self.is_zip() {
            fingerprint(&serde_json::to_vec(result).ok())
        } else {
            points(result.score)
        }
    }
}

impl Display for Format {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self.to_possible_value() {
            Some(value) => formatter.write_str(value.get_name()),
            None => Ok(()),
        }
    }
}

impl Options {
    /// The title of the gradebook column to fill: the chosen one, or the last one, or else the
    /// assignment's name.
    pub fn column_title<'a>(&'a self, results: &'a Results) -> &'a str {
        self.column.as_ref().or(self.last_column.as_ref()).unwrap_or(&results.assignment)
    }

    /// Whether the chosen column is another one than the last export filled.
    pub fn changes_column(&self) -> bool {
        match (&self.last_column, &self.column) {
            (Some(last), Some(chosen)) => !is_called(last, chosen),
            _ => false,
        }
    }
}

/// Makes the upload of `results` in `format`.
pub fn write(
    format: Format,
    results: &Results,
    roster: Option<&Roster>,
    options: &Options,
) -> Result<Upload> {
    let mut upload = Upload { students: results.submissions.len(), ..Upload::default() };
    upload.bytes = match format {
        Format::Canvas => canvas::upload::write(results, roster, options, &mut upload)?,
        Format::Moodle => moodle::upload::write(results, roster, options, &mut upload)?,
        Format::Blackboard => blackboard::upload::write(results, roster, options, &mut upload)?,
        Format::Brightspace => brightspace::upload::write(results, roster, options, &mut upload)?,
        Format::Gradescope => gradescope::upload::document(results, options)?,
        Format::Junit => junit::document(results)?,
        Format::CanvasFeedback | Format::MoodleFeedback => {
            feedback::pack(format, results, &mut upload)?
        }
    };
    Ok(upload)
}

impl Upload {
    /// Records that these students are not in the upload. `why` starts with "because".
    pub fn leave_out(&mut self, ids: Vec<String>, why: &str) {
        if !ids.is_empty() {
            self.warnings.push(format!("left out, {why}: {}", list(&ids, 20)));
            self.left_out.extend(ids);
        }
    }
}
