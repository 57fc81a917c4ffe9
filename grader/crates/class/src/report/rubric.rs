//! One student's rubric, in the words that every report uses.

use super::view::StudentView;
use model::text::{count, points};
use model::{CaseResult, LatePenalty, PartResult, RubricItem};

/// One row of the rubric, as text.
pub struct Line {
    pub name: String,
    /// Such as "4 / 5" or "-2".
    pub score: String,
    /// Such as "1 of 5 cases failed".
    pub state: String,
    pub tone: Tone,
    /// The rubric items that the marker chose.
    pub items: Vec<RubricItem>,
}

/// Whether a line is good or bad news. Each report chooses a colour by it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Good,
    Bad,
    Wait,
    Quiet,
}

impl Tone {
    /// Its class in the pages' style sheet.
    pub fn css_class(self) -> &'static str {
        match self {
            Tone::Good => "good",
            Tone::Bad => "bad",
            Tone::Wait => "wait",
            Tone::Quiet => "quiet",
        }
    }
}

/// Points that were added to the total, or taken off it.
pub struct Adjustment {
    pub name: String,
    /// Those taken off. It is negative for a bonus.
    pub points: f64,
    /// Such as "2 days late".
    pub state: String,
}

/// A line for each part, and then one for each adjustment.
pub fn lines(view: &StudentView) -> Vec<Line> {
    let mut lines = Vec::new();
    for part in &view.parts {
        lines.push(line(view, part));
    }
    for adjustment in adjustments(view) {
        lines.push(Line {
            name: adjustment.name,
            score: signed_points(adjustment.points),
            state: adjustment.state,
            tone: if adjustment.points < 0.0 { Tone::Good } else { Tone::Bad },
            items: Vec::new(),
        });
    }
    lines
}

/// Such as "-2" for 2 points taken off, and "+2" for a bonus.
pub fn signed_points(taken: f64) -> String {
    format!("{}{}", if taken < 0.0 { '+' } else { '-' }, points(taken.abs()))
}

/// Each bonus and deduction, and then the late penalty if there is one.
pub fn adjustments(view: &StudentView) -> Vec<Adjustment> {
    let mut adjustments = Vec::new();
    for bonus in &view.bonuses {
        let state = "a bonus".to_owned();
        adjustments.push(Adjustment { name: bonus.name.clone(), points: -bonus.points, state });
    }
    for deduction in &view.deductions {
        adjustments.push(Adjustment {
            name: deduction.name.clone(),
            points: deduction.points,
            state: "deducted".to_owned(),
        });
    }
    if let Some(late) = &view.late_penalty {
        adjustments.push(late_adjustment(late));
    }
    adjustments
}

fn late_adjustment(late: &LatePenalty) -> Adjustment {
    let length = late.length();
    let rule = if late.accepted { "" } else { ", which is not accepted" };
    let state = format!("{length} late{rule} (the score was {})", points(late.score_before));
    Adjustment { name: "Late".to_owned(), points: late.points, state }
}

/// The line for one part.
pub fn line(view: &StudentView, part: &PartResult) -> Line {
    let counted: Vec<_> = view.cases_of(part).filter(|case| case.voided.is_none()).collect();
    let (tone, mut state) = tone_and_state(part, &counted);
    if let Some(original) = part.original_score
        && original != part.score
    {
        state += &format!(" (it was {})", points(original));
    }
    Line {
        name: part.name.clone(),
        score: score_text(part),
        state,
        tone,
        items: part.items.clone(),
    }
}

/// `cases` are the part's cases that are not voided.
fn tone_and_state(part: &PartResult, cases: &[&CaseResult]) -> (Tone, String) {
    if let Some(reason) = &part.override_reason {
        return (Tone::Wait, format!("set by the marker: {reason}"));
    }
    if part.skipped {
        return match cases.first() {
            Some(case) => (Tone::Quiet, case.outcome()),
            None => (Tone::Quiet, "skipped".to_owned()),
        };
    }
    let failed = cases.iter().filter(|case| case.verdict.is_failure()).count();
    if let [only] = cases
        && only.name == model::STUDENT_CASES_CHECK
        && only.reason.is_none()
    {
        let summary = only.message.split(';').next().unwrap_or_default().to_owned();
        return (if failed > 0 { Tone::Bad } else { Tone::Good }, summary);
    }
    if failed > 0 {
        let tone = if part.advisory { Tone::Wait } else { Tone::Bad };
        return (
            tone,
            format!("{failed} of {} failed{}", count(cases.len(), "case"), cap_text(part)),
        );
    }
    if part.manual {
        let state = if part.pending > 0.0 { "not marked yet" } else { "marked by hand" };
        return (Tone::Quiet, state.to_owned());
    }
    if part.hidden && cases.is_empty() && part.original_score.is_none() {
        return (Tone::Quiet, "its cases are hidden until the release".to_owned());
    }
    if cases.iter().any(|case| case.reason.is_some()) {
        return (Tone::Wait, "pending".to_owned());
    }
    (Tone::Good, format!("{} passed", count(cases.len(), "case")))
}

/// Says why a part with a failure earned less than its share.
fn cap_text(part: &PartResult) -> String {
    match part.cap {
        Some(0.0) => "; this part is all or nothing".to_owned(),
        Some(cap) if part.score >= part.max_score * cap - 0.01 => {
            format!("; with any failure it earns at most {}", points(part.max_score * cap))
        }
        _ => String::new(),
    }
}

fn score_text(part: &PartResult) -> String {
    if part.advisory {
        return "no points".to_owned();
    }
    let earned = part.earned().unwrap_or("-".to_owned());
    let bonus = if part.bonus { " bonus" } else { "" };
    format!("{earned:>5} / {}{bonus}", points(part.max_score))
}
