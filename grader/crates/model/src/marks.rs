//! What markers have entered for a class, and how their comments and patches are shown.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CheckId, RubricItem};

/// The checks that count for nobody, each with the reason.
pub type Voided = BTreeMap<CheckId, String>;

/// The [`version_label`] of the work that a marker saw, by the student's id.
pub type Versions = BTreeMap<String, String>;

/// What the markers have entered for one student.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StudentMarks {
    /// By the name of a manual part or a deduction. A negative deduction is a bonus.
    pub points: BTreeMap<String, f64>,
    /// Scores that replace the automatic ones, by the name of the part.
    pub overrides: BTreeMap<String, f64>,
    /// The reason for each override, by the name of its part.
    pub reasons: BTreeMap<String, String>,
    /// The automatic score that each override's marker saw, by the name of its part.
    pub overridden: BTreeMap<String, f64>,
    /// By the name of a manual part. `points` already allows for those that are no bonus.
    pub items: BTreeMap<String, Vec<RubricItem>>,
    pub comments: Vec<String>,
    pub line_comments: Vec<LineComment>,
    pub extension: Extension,
    pub patch: Option<Patch>,
    /// The attempt that the staff chose.
    pub choice: Option<AttemptChoice>,
    /// For each of `points` and `overrides`, by the same name: the work that it was given for.
    pub seen: BTreeMap<String, Vec<Versions>>,
}

/// The days that a marker granted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extension {
    pub days: u32,
    /// Whether they follow the class's deadline, as any other extension does. In the logs of
    /// format 2 they follow the student's own.
    pub follows_class: bool,
}

/// The attempt that counts, whatever the late rules would choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttemptChoice {
    /// Its id. `None` says that none of them is this student's work.
    pub attempt: Option<String>,
    /// The ids of the attempts that there were to choose from.
    pub among: Vec<String>,
}

/// A comment on some lines of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct LineComment {
    pub text: String,
    pub anchor: Anchor,
}

/// The lines that a comment is on, with what is needed to find them after a resubmission.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// The id of the student who submitted the file.
    pub student: String,
    pub file: String,
    /// A hash of the file as the marker saw it.
    pub file_hash: String,
    /// Counted from 1.
    pub line: u32,
    pub last_line: u32,
    /// The text of the lines.
    pub quoted: Vec<String>,
}

/// A marker's change to a copy of a submission, which is graded in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// The hash of the submission that it is for.
    pub submission: String,
    /// The new text of each changed file, by its path.
    pub files: BTreeMap<String, String>,
    pub reason: String,
    pub by: String,
}

/// A short name for the submission with this hash.
///
/// It starts with a letter, so that no spreadsheet takes it for a number.
pub fn version_label(submission_hash: &str) -> String {
    format!("v{}", submission_hash.get(..8).unwrap_or_default())
}

/// A file that has comments on its lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnnotatedFile {
    pub path: String,
    /// The whole file. It is empty if a resubmission left the file out.
    pub text: String,
    pub comments: Vec<Annotation>,
}

/// A comment on a range of lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    pub text: String,
    /// Counted from 1.
    pub line: u32,
    pub last_line: u32,
    /// The lines that it was written on, if a resubmission no longer has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gone: Option<Vec<String>>,
}

/// A marker's patch, as the student and the staff read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PatchResult {
    /// The marker who made it.
    pub by: String,
    pub reason: String,
    /// A unified diff from the submission to the copy that was graded.
    pub diff: String,
}

impl Anchor {
    /// The comment `text` at these lines, or at the nearest lines with the same words.
    pub fn place(&self, text: &str, file: &str, file_hash: &str) -> Annotation {
        let Anchor { line, last_line, .. } = *self;
        let mut annotation = Annotation { text: text.to_owned(), line, last_line, gone: None };
        if file_hash != self.file_hash {
            match self.nearest_copy(file) {
                Some(found) => {
                    annotation.line = found;
                    annotation.last_line = found + last_line.saturating_sub(line);
                }
                None => annotation.gone = Some(self.quoted.clone()),
            }
        }
        annotation
    }

    fn nearest_copy(&self, file: &str) -> Option<u32> {
        // A brace or an empty line could be anywhere.
        if !self.quoted.iter().any(|line| line.contains(char::is_alphanumeric)) {
            return None;
        }
        let quoted: Vec<_> = self.quoted.iter().map(|line| line.trim()).collect();
        let lines: Vec<_> = file.lines().map(str::trim).collect();
        let copies = (1..).zip(lines.windows(quoted.len())).filter(|(_, lines)| *lines == quoted);
        copies.map(|(line, _)| line).min_by_key(|line: &u32| line.abs_diff(self.line))
    }
}
