//! One student's points, before `report` puts them into words.

use super::{
    DeductionResult, Explanation, Feedback, LatePenalty, Layer, Notice, Outcome, PartResult,
    Student, Violation,
};

/// One student's points, and the facts behind them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grade {
    pub id: String,
    pub student: Student,
    /// Never below 0. A bonus can take it past `max_score`.
    pub score: f64,
    /// The points that are neither earned nor lost yet.
    pub pending: f64,
    pub max_score: f64,
    pub parts: Vec<PartGrade>,
    pub deductions: Vec<DeductionResult>,
    /// Where the source breaks the suite's rules.
    pub violations: Vec<Violation>,
    /// The markers' comments.
    pub comments: Vec<String>,
    /// The time of the attempt that is graded, if it is known.
    pub submitted: Option<String>,
    /// Whether it is late, by the deadline or by the platform's flag.
    pub late: bool,
    pub late_penalty: Option<LatePenalty>,
    /// The ids of the others in the group.
    pub partners: Vec<String>,
    /// The id of the member of the group whose code counts, if anyone submitted code.
    pub author: Option<String>,
    /// The notices of every stage, in the order in which they are shown.
    pub notices: Vec<Notice>,
    /// The different logs of the builds that the student may see.
    pub build_logs: Vec<String>,
    pub explanation: Option<Explanation>,
    pub feedback: Feedback,
    /// The paths of the student's own files.
    pub sources: Vec<String>,
    /// The hash of the student's own files.
    pub submission_hash: String,
    pub sandbox: Vec<Layer>,
}

/// The points for one line of the rubric, and the checks that gave them.
#[derive(Clone, Debug, PartialEq)]
pub struct PartGrade {
    pub result: PartResult,
    pub checks: Vec<CheckGrade>,
}

/// One automatic check, as it was scored.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckGrade {
    pub name: String,
    /// Whether it is kept from students.
    pub hidden: bool,
    pub outcome: Outcome,
    /// Why it counts for nobody in the class.
    pub voided: Option<String>,
    /// A short diff from the golden output to the student's.
    pub diff: String,
    /// What was run, a transcript or a test's own message.
    pub details: String,
    pub input: String,
    /// A shell command that shows a memory error.
    pub command: String,
    /// The start of stderr, for a check that failed.
    pub stderr: String,
}
