use serde::{Deserialize, Serialize};

use super::{Picture, Verdict};

/// A smallest input that a submission gets wrong. It never changes a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// A few words, such as "1x2 map".
    pub about: String,
    /// Empty in a batch's results where it is over 64 KiB.
    pub input: String,
    pub args: Vec<String>,
    /// How to start the program, such as `./prog5 astar`.
    pub command: String,
    pub verdict: Verdict,
    pub message: String,
    /// An excerpt of what the submission printed.
    pub output: String,
    /// An excerpt of one right answer.
    pub expected: String,
    /// Whether no small input shows the failure.
    pub needs_size: bool,
    pub mistake: Option<Diagnosis>,
    pub(crate) picture: Option<Picture>,
}

/// A mistake whose model predicts what the submission prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnosis {
    pub name: String,
    /// What to look at.
    pub hint: String,
}

impl Explanation {
    /// Whether the input is short enough to read, and to paste into a terminal.
    pub(crate) fn is_short(&self) -> bool {
        let is_typable = !self.input.contains(|c: char| c.is_control() && c != '\n');
        is_typable
            && !self.input.is_empty()
            && self.input.len() <= 2000
            && self.input.lines().count() <= 60
    }

    pub(crate) fn outcome(&self) -> String {
        super::Judgement::describe(self.verdict, &self.message)
    }

    /// A shell command that feeds the input to the program.
    pub(crate) fn reproduction(&self) -> String {
        let mut marks = (0..).map(|length| format!("END{}", "_".repeat(length)));
        let mark =
            marks.find(|mark| self.input.lines().all(|line| line != mark)).unwrap_or_default();
        format!("{} <<'{mark}'\n{}\n{mark}\n", self.command, self.input.trim_end_matches('\n'))
    }
}
