//! What was seen while a submission's checks ran, and facts for the person who marks it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Audience;
use crate::SuiteFault;
use crate::text::{count, list, seconds};

/// Something that happened while checks or a hunt ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum GradingNotice {
    #[error("the program exits with status {0} after a right answer")]
    NonZeroExit(i32),
    #[error("after three time-outs in a row, some cases had {} each until one finished", seconds(*.0))]
    LimitShortened(Duration),
    /// Only stored records have it.
    #[error(
        "it seems to hang, so some cases had only a short time limit; --full-limits runs them all \
         in full"
    )]
    UnconfirmedTimeouts,
    #[error(
        "the rules were not checked in {}: they need C, C++, Java or Python of up to 1 MiB",
        list(.0, 5)
    )]
    RulesNotChecked(Vec<String>),
    /// These files could change how the suite's tests run.
    #[error("the course's tests ran without the submitted {}", list(.0, 5))]
    LeftOutOfTests(Vec<String>),
    #[error("the code makes tests seem to pass: {0}")]
    FakesTests(String),
    #[error(
        "the program is unrepeatable: two runs on the same input gave different results, so a \
         regrade may change its score"
    )]
    Unrepeatable,
    /// The way of calling the student's generator that worked.
    #[error("{program}: {call}")]
    GeneratorCall { program: String, call: String },
    #[error("the grader itself failed on this submission: {0}")]
    GraderFailed(String),
    #[error("the hunt for a smallest failing input failed: {0}")]
    HuntFailed(String),
    #[error("{0}")]
    SuiteFault(SuiteFault),
    #[error("the grader chose {0} from several programs, and it lost points: check the choice")]
    ChosenFileLostPoints(String),
    #[error("the visible calls chose {0}, and it fails hidden ones: another version may pass them")]
    ChosenFileLostHiddenCalls(String),
    #[error("a call fails only because the reference {0}, and this work differs there")]
    UnlikeReference(String),
    #[error("{path} was tried as {program}, and gave no map")]
    NotAGenerator { path: String, program: String },
    #[error(
        "there is no valgrind here, so memory was checked with AddressSanitizer. That misses leaks \
         and unset values, so the staff's result may differ"
    )]
    SanitizerForValgrind,
    /// Why one of the student's own cases was not run, or catches nothing.
    #[error("{0}")]
    StudentCase(String),
    /// One of them may be right, and is in a form that the grader cannot run.
    #[error("{part} has lost points, and the grader cannot run {place}, which may be a right test")]
    CaseNotRun { part: String, place: String },
    /// A wrong example that no case of the suite catches, and what the student's cases do with it.
    #[error(
        "the cases {} the wrong example {name}, which the suite's own cases miss",
        if *.is_caught { "catch" } else { "miss" }
    )]
    UnprovenExample { name: String, is_caught: bool },
}

/// A fact for the person who marks style, format and the write-up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceNotice {
    /// No file matches these patterns of `required`.
    #[error("missing: {}", list(.0, 10))]
    MissingFiles(Vec<String>),
    #[error("differs from the instructor's: {}", list(.0, 10))]
    ChangedProtectedFiles(Vec<String>),
    #[error("{}, such as {first}", warnings(*.count))]
    CompilerWarnings { count: usize, first: String },
    #[error("{readme} has the {rows}-row table")]
    TableComplete { readme: String, rows: usize },
    #[error("{readme} is not plain text: look for the table in it")]
    TableNotText { readme: String },
    #[error("{readme} has no table")]
    TableMissing { readme: String },
    #[error(
        "the table in {readme} lacks the rows for {}",
        list(.missing_rows.iter().map(u32::to_string), 10)
    )]
    TableIncomplete { readme: String, missing_rows: Vec<u32> },
}

impl GradingNotice {
    pub(super) fn audience(&self) -> Audience {
        match self {
            GradingNotice::NonZeroExit(_)
            | GradingNotice::LimitShortened(_)
            | GradingNotice::LeftOutOfTests(_)
            | GradingNotice::SanitizerForValgrind
            | GradingNotice::StudentCase(_)
            | GradingNotice::GeneratorCall { .. } => Audience::Student,
            GradingNotice::NotAGenerator { .. } => Audience::StudentAndMarker,
            GradingNotice::UnprovenExample { .. } => Audience::Marker,
            _ => Audience::Staff,
        }
    }
}

fn warnings(number: usize) -> String {
    count(number, "compiler warning")
}
