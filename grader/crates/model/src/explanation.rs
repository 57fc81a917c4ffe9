//! What explains a failure: its smallest inputs, their mistakes, and the lines behind them.
//!
//! None of it changes a score.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, Judgement, Picture, Verdict};
use crate::shell::{can_be_pasted, with_input, with_packed_input};
use crate::text::points;

/// A smallest input that a submission gets wrong. It never changes a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// A few words, such as "1x2 map".
    pub about: String,
    /// Empty in a batch's results where it is over 64 KiB.
    pub input: String,
    /// The input in gzip and base64, where `input` lacks some of its bytes and it is not too long.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packed_input: Option<String>,
    /// The arguments that the program ran with.
    pub args: Vec<String>,
    /// How to build and start the program in the student's folder, such as `./sort --reverse`.
    pub command: String,
    /// For a call: lines in the student's own language that show the failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paste: Option<Paste>,
    pub verdict: Verdict,
    /// Why it got that verdict.
    pub message: String,
    /// An excerpt of what the submission printed.
    pub output: String,
    /// An excerpt of one right answer.
    pub expected: String,
    /// Whether no small input shows the failure.
    pub needs_size: bool,
    /// The mistake, where one could be named.
    pub mistake: Option<Diagnosis>,
    /// A second mistake that this same input shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second_mistake: Option<Diagnosis>,
    pub picture: Option<Picture>,
    /// The program's own variables on this input, where no line is known to be the cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps: Option<StepTable>,
}

/// Some steps of one run, up to its first wrong output. It claims nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepTable {
    /// The names of the variables that are shown.
    pub variables: Vec<String>,
    pub rows: Vec<StepRow>,
    /// Whether the run has more steps before its first wrong output.
    pub goes_on: bool,
}

/// One run of a statement or a condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepRow {
    /// How many steps are left out before it.
    pub skipped: usize,
    pub file: String,
    pub line: u32,
    pub code: String,
    /// Each variable just before the step. It is `?` if unset, and empty if it cannot be shown there.
    pub values: Vec<String>,
    /// Such as `true` or `prints "7"`. It may be empty.
    pub result: String,
}

impl StepTable {
    /// What it shows.
    pub const HEADING: &str = "Your variables on this input, just before each step";

    /// Where a row is. The file is named only if the rows are in several.
    pub fn place(&self, row: &StepRow) -> String {
        match self.rows.iter().all(|other| other.file == row.file) {
            true => row.line.to_string(),
            false => format!("{}:{}", crate::file_name(&row.file), row.line),
        }
    }
}

/// Code for a student to paste.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paste {
    /// Where it goes, as in "into your main".
    pub place: String,
    pub lines: String,
}

/// A mistake whose model predicts what the submission prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// A short, fixed name for scripts and tables.
    pub name: String,
    /// What to look at.
    pub hint: String,
}

impl Explanation {
    /// Whether the input is short enough to read, and to paste into a terminal.
    pub fn is_short(&self) -> bool {
        !self.is_input_dropped() && can_be_pasted(&self.input)
    }

    /// A batch drops a very long input, and an input that long always needs its size.
    fn is_input_dropped(&self) -> bool {
        self.input.is_empty() && self.needs_size
    }

    /// The mistakes that it shows.
    pub fn mistakes(&self) -> impl Iterator<Item = &Diagnosis> {
        self.mistake.iter().chain(&self.second_mistake)
    }

    /// The verdict and its message, as one line.
    pub fn outcome(&self) -> String {
        Judgement::describe(self.verdict, &self.message)
    }

    /// The commands for an input that is too large to paste. `save` writes it to `failing.in`.
    pub fn command_after(&self, save: &str) -> String {
        format!("{save}\n{} < failing.in", self.command)
    }

    /// What shows the failure: lines of code, or a shell command that feeds the program its input.
    /// `None` if the input is too large for that.
    pub fn reproduction(&self) -> Option<String> {
        match (&self.paste, &self.packed_input) {
            (Some(paste), _) => Some(paste.lines.clone()),
            (None, Some(packed)) => Some(with_packed_input(&self.command, packed)),
            (None, None) if self.is_input_dropped() => None,
            (None, None) => with_input(&self.command, self.input.as_bytes()),
        }
    }

    /// The heading of [`Explanation::reproduction`].
    pub fn reproduction_heading(&self) -> String {
        let place = self.paste.as_ref().map(|paste| format!(", paste this {}", paste.place));
        format!("To see it fail{}", place.unwrap_or_default())
    }

    /// The heading of `output`.
    pub fn output_heading(&self) -> &'static str {
        if self.paste.is_some() { "Your code gives" } else { "You print" }
    }
}

/// The further failures of one submission, and the lines behind them all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Feedback {
    /// The distinct failures after the first.
    pub other_failures: Vec<Explanation>,
    /// The likeliest is first.
    pub findings: Vec<LocatedFinding>,
    pub repair: Option<Repair>,
    /// How much of this the student may see.
    pub hints: Hints,
}

/// A finding, with the student's code around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocatedFinding {
    pub finding: Finding,
    pub code: Vec<CodeLine>,
    /// Which failing input shows it, where 0 is the first. `None` if one of the suite's checks does.
    pub failure: Option<usize>,
}

/// One line of a student's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeLine {
    /// Counted from 1.
    pub number: u32,
    pub text: String,
}

/// One small edit that makes a program right. It is only for the staff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error(
    "one edit would earn {} automatic points: at {file}:{line}, `{before}` becomes `{after}`",
    points(*.score)
)]
pub struct Repair {
    pub file: String,
    pub line: u32,
    /// The lines that it changes, as the student wrote them.
    pub before: String,
    /// Those lines with the edit.
    pub after: String,
    /// The automatic points that the edited program would earn.
    pub score: f64,
}

/// What students see of an explanation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Hints {
    /// The failing inputs, and the lines behind them.
    #[default]
    Line,
    /// Only the failing inputs.
    Input,
    /// Neither.
    None,
}

impl Hints {
    /// Whether it is the default.
    pub fn shows_lines(&self) -> bool {
        *self == Hints::Line
    }
}
