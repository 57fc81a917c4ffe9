//! One student's rubric, in the words that every report uses.

use std::fmt;

use crate::model::text::{count, points};
use crate::model::{PartResult, SubmissionResult};

pub struct Line {
    pub name: String,
    pub score: String,
    pub state: String,
    pub tone: Tone,
}

/// It prints as its class in the pages' style sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Good,
    Bad,
    Wait,
    Quiet,
}

impl fmt::Display for Tone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub fn lines(result: &SubmissionResult) -> Vec<Line> {
    let deductions = result.deductions.iter().map(|deduction| Line {
        name: deduction.name.clone(),
        score: format!("-{}", points(deduction.points)),
        state: "deducted".to_owned(),
        tone: Tone::Bad,
    });
    result.parts.iter().map(|part| line(result, part)).chain(deductions).collect()
}

/// Nothing for a part that nobody has marked, to tell it from one that earned 0.
pub fn earned(part: &PartResult) -> Option<String> {
    let is_open = part.skipped || (part.pending > 0.0 && part.score == 0.0);
    (!is_open).then(|| points(part.score))
}

fn line(result: &SubmissionResult, part: &PartResult) -> Line {
    let counted = || result.cases_of(part).filter(|case| case.voided.is_none());
    let (cases, failed) =
        (counted().count(), counted().filter(|case| case.verdict.is_failure()).count());
    let (tone, mut state) = match &part.override_reason {
        Some(reason) => (Tone::Wait, format!("set by the marker: {reason}")),
        _ if part.skipped => (Tone::Quiet, "skipped: it does not apply to this hand-in".to_owned()),
        _ if failed > 0 => (
            if part.advisory { Tone::Wait } else { Tone::Bad },
            format!("{failed} of {} failed", count(cases, "case")),
        ),
        _ if part.manual => (Tone::Quiet, "marked by hand".to_owned()),
        _ if counted().any(|case| case.reason.is_some()) => (Tone::Wait, "pending".to_owned()),
        _ => (Tone::Good, format!("{} passed", count(cases, "case"))),
    };
    if let Some(original) = part.original_score.filter(|&original| original != part.score) {
        state += &format!(" (it was {})", points(original));
    }
    let (earned, bonus) =
        (earned(part).unwrap_or("-".to_owned()), if part.bonus { " bonus" } else { "" });
    let score = if part.advisory {
        "no points".to_owned()
    } else {
        format!("{earned:>5} / {}{bonus}", points(part.max_score))
    };
    Line { name: part.name.clone(), score, state, tone }
}
