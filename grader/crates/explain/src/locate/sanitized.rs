//! The student's line in the report of AddressSanitizer or UBSan.

use super::{CAUSE_MAY_BE_EARLIER, sources};
use engine::grade::Runner;
use engine::judge::sanitizer::Report;
use model::{Execution, FailureKind, Finding, FindingKind};

/// What a sanitizer said about a run. `kind` is how the graded build failed on the same input.
pub fn finding(runner: &Runner, execution: &Execution, kind: FailureKind) -> Option<Finding> {
    let Report { meaning, frames } = Report::of(execution)?;
    let at = frames.iter().find_map(|frame| sources::place(runner, &frame.file, frame.line))?;
    Some(if kind == FailureKind::Crashed {
        let message = format!("It crashes here: this line {meaning}. {CAUSE_MAY_BE_EARLIER}");
        Finding::at(FindingKind::Crash, message, at)
    } else {
        let message = format!("On this input, this line {meaning}. {CAUSE_MAY_BE_EARLIER}");
        Finding::at(FindingKind::UndefinedBehaviour, message, at)
    })
}
