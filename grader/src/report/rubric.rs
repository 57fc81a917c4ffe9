//! One student's rubric, in the words that every report uses.

use std::fmt;

use crate::model::{CaseResult, PartResult, SubmissionResult};
use crate::text::{count, points};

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
    let parts = result.parts.iter().map(|part| line(result, part));
    parts.chain(adjustments(result).map(|(line, _)| line)).collect()
}

/// Each deduction and any late penalty, with the points that it takes.
pub fn adjustments(result: &SubmissionResult) -> impl Iterator<Item = (Line, f64)> {
    let taken = |name: &str, amount, state| {
        (
            Line {
                name: name.to_owned(),
                score: format!("-{}", points(amount)),
                state,
                tone: Tone::Bad,
            },
            amount,
        )
    };
    let deductions =
        result.deductions.iter().map(move |it| taken(&it.name, it.points, "deducted".to_owned()));
    deductions.chain(result.late_penalty.as_ref().map(|late| {
        let (days, before) = (count(late.days as usize, "day"), points(late.score_before));
        let rule = if late.accepted { "" } else { ", which is not accepted" };
        taken("Late", late.points, format!("{days} late{rule} (the score was {before})"))
    }))
}

/// Nothing for a part that nobody has marked, to tell it from one that earned 0.
pub fn earned(part: &PartResult) -> Option<String> {
    let is_open = part.skipped || (part.pending > 0.0 && part.score == 0.0);
    (!is_open).then(|| points(part.score))
}

pub fn line(result: &SubmissionResult, part: &PartResult) -> Line {
    let counted = || result.cases_of(part).filter(|case| case.voided.is_none());
    let (cases, failed) =
        (counted().count(), counted().filter(|case| case.verdict.is_failure()).count());
    let (tone, mut state) = match &part.override_reason {
        Some(reason) => (Tone::Wait, format!("set by the marker: {reason}")),
        _ if part.skipped => {
            (Tone::Quiet, counted().next().map_or("skipped".to_owned(), CaseResult::outcome))
        }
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
