//! A student's files, with the markers' comments at their lines.

use serde::{Deserialize, Serialize};

use super::Anchor;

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
