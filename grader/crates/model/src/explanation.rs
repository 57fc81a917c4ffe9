//! What a hunt found: a smallest failing input, and the mistake behind it.

use serde::{Deserialize, Serialize};

use super::{Judgement, Picture, Verdict};

/// A smallest input that a submission gets wrong. It never changes a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// A few words, such as "1x2 map".
    pub about: String,
    /// Empty in a batch's results where it is over 64 KiB.
    pub input: String,
    /// The arguments that the program ran with.
    pub args: Vec<String>,
    /// How to start the program, such as `./sort --reverse`.
    pub command: String,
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

    /// A shell command that feeds the input to the program.
    pub fn reproduction(&self) -> String {
        with_input(&self.command, &self.input)
    }
}

/// Whether an input is short and plain enough to paste into a terminal.
pub fn can_be_pasted(input: &str) -> bool {
    let has_control_code = input.chars().any(|it| it.is_control() && it != '\n');
    !has_control_code && input.len() <= 2000 && input.lines().count() <= 60
}

/// A shell command that gives `input` to `command`.
pub fn with_input(command: &str, input: &str) -> String {
    // A here-document always ends with a line feed.
    let Some(lines) = input.strip_suffix('\n') else {
        let quoted = input.replace('\'', r"'\''");
        return format!("printf %s '{quoted}' > failing.in\n{command} < failing.in\n");
    };
    // The shell stops reading at the first line that equals the delimiter.
    let mut delimiter = "END".to_owned();
    while input.lines().any(|line| line == delimiter) {
        delimiter.push('_');
    }
    format!("{command} <<'{delimiter}'\n{lines}\n{delimiter}\n")
}
