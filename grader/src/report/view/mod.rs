//! What a student may read of a result. A field is private unless it is copied here by name.

#[cfg(test)]
mod tests;

use crate::model::{
    CaseResult, DeductionResult, Explanation, Judgement, LatePenalty, PartResult, Picture,
    SubmissionResult, Verdict,
};
use crate::text::points;

/// One student's grade, as that student may see it. Every report for students is made from this.
pub struct StudentView {
    pub id: String,
    /// The student's name with the id, or the id alone.
    pub display_name: String,
    pub score: f64,
    pub pending: f64,
    pub max_score: f64,
    pub parts: Vec<PartView>,
    pub cases: Vec<CaseView>,
    pub deductions: Vec<DeductionView>,
    pub late_penalty: Option<LatePenaltyView>,
    pub notes: Vec<String>,
    /// The marker's comment.
    pub comment: String,
    pub explanation: Option<ExplanationView>,
    pub build_log: String,
}

/// One line of the rubric. The fields mean the same as in [`PartResult`].
pub struct PartView {
    pub name: String,
    pub score: f64,
    pub pending: f64,
    pub max_score: f64,
    pub manual: bool,
    pub bonus: bool,
    pub hidden: bool,
    pub advisory: bool,
    pub skipped: bool,
    pub original_score: Option<f64>,
    pub override_reason: Option<String>,
}

/// One automatic check. The fields mean the same as in [`CaseResult`].
pub struct CaseView {
    pub name: String,
    pub part: String,
    pub verdict: Verdict,
    pub message: String,
    /// Whether it could not be judged yet.
    pub is_pending: bool,
    /// Whether it failed, and that cost points or a bonus.
    pub costs_points: bool,
    pub advisory: bool,
    pub bonus: bool,
    pub voided: Option<String>,
    pub diff: String,
    pub details: String,
    pub stderr: String,
}

/// Points that the marker took off.
pub struct DeductionView {
    pub name: String,
    pub points: f64,
}

/// What being late cost. The fields mean the same as in [`LatePenalty`].
pub struct LatePenaltyView {
    pub days: u32,
    pub points: f64,
    pub score_before: f64,
    pub accepted: bool,
}

/// A smallest failing input. The fields mean the same as in [`Explanation`].
pub struct ExplanationView {
    pub about: String,
    /// The verdict and its message.
    pub outcome: String,
    pub needs_size: bool,
    /// What to look at, where the mistake is known.
    pub hint: Option<String>,
    /// `None` where the input is too large for a picture to help.
    pub picture: Option<Picture>,
    pub input: String,
    pub command: String,
    /// A shell command that holds the input, where the input is short enough to paste.
    pub reproduction: Option<String>,
    pub output: String,
    pub expected: String,
}

impl StudentView {
    /// The view for the student. A hidden case keeps only its verdict.
    pub fn new(result: &SubmissionResult) -> StudentView {
        StudentView::with_cases(result, &cases_for_students(result))
    }

    /// The view for staff who ask to see the hidden cases in full.
    pub fn showing_hidden_cases(result: &SubmissionResult) -> StudentView {
        StudentView::with_cases(result, &result.cases)
    }

    fn with_cases(result: &SubmissionResult, cases: &[CaseResult]) -> StudentView {
        StudentView {
            id: result.id.clone(),
            display_name: result.display_name(),
            score: result.score,
            pending: result.pending,
            max_score: result.max_score,
            parts: result.parts.iter().map(PartView::new).collect(),
            cases: cases.iter().map(CaseView::new).collect(),
            deductions: result.deductions.iter().map(DeductionView::new).collect(),
            late_penalty: result.late_penalty.as_ref().map(LatePenaltyView::new),
            notes: result.notes.clone(),
            comment: result.comment.clone(),
            explanation: result.explanation.as_ref().map(ExplanationView::new),
            build_log: result.build_log.clone(),
        }
    }

    /// The cases of one part, in order.
    pub fn cases_of<'a>(&'a self, part: &'a PartView) -> impl Iterator<Item = &'a CaseView> {
        self.cases.iter().filter(|case| case.part == part.name)
    }
}

/// The result's cases, with each hidden case reduced to a number and its verdict.
pub fn cases_for_students(result: &SubmissionResult) -> Vec<CaseResult> {
    let mut cases = Vec::new();
    let mut hidden_count = 0;
    for case in &result.cases {
        if case.hidden {
            hidden_count += 1;
            cases.push(verdict_only(case, hidden_count));
        } else {
            cases.push(CaseResult { judge_message: String::new(), ..case.clone() });
        }
    }
    cases
}

/// Every field is named here, so that a new one does not compile until someone decides about it.
fn verdict_only(case: &CaseResult, number: usize) -> CaseResult {
    CaseResult {
        name: format!("hidden case {number}"),
        part: case.part.clone(),
        verdict: case.verdict,
        message: String::new(),
        credit: case.credit,
        reason: case.reason,
        advisory: case.advisory,
        bonus: case.bonus,
        hidden: case.hidden,
        // The reason for voiding a case may describe the case.
        voided: if case.voided.is_some() { Some(String::new()) } else { None },
        diff: String::new(),
        details: String::new(),
        stderr: String::new(),
        judge_message: String::new(),
    }
}

impl PartView {
    /// What a student may see of `part`.
    pub fn new(part: &PartResult) -> PartView {
        PartView {
            name: part.name.clone(),
            score: part.score,
            pending: part.pending,
            max_score: part.max_score,
            manual: part.manual,
            bonus: part.bonus,
            hidden: part.hidden,
            advisory: part.advisory,
            skipped: part.skipped,
            original_score: part.original_score,
            override_reason: part.override_reason.clone(),
        }
    }

    /// The score as text. `None` for a part with no score yet, to tell it from one that earned 0.
    pub fn earned(&self) -> Option<String> {
        let has_no_score = self.skipped || (self.pending > 0.0 && self.score == 0.0);
        if has_no_score { None } else { Some(points(self.score)) }
    }
}

impl CaseView {
    fn new(case: &CaseResult) -> CaseView {
        CaseView {
            name: case.name.clone(),
            part: case.part.clone(),
            verdict: case.verdict,
            message: case.message.clone(),
            is_pending: case.reason.is_some(),
            costs_points: case.costs_points(),
            advisory: case.advisory,
            bonus: case.bonus,
            voided: case.voided.clone(),
            diff: case.diff.clone(),
            details: case.details.clone(),
            stderr: case.stderr.clone(),
        }
    }

    /// The verdict and its message, as one line.
    pub fn outcome(&self) -> String {
        Judgement::describe(self.verdict, &self.message)
    }
}

impl DeductionView {
    fn new(deduction: &DeductionResult) -> DeductionView {
        DeductionView { name: deduction.name.clone(), points: deduction.points }
    }
}

impl LatePenaltyView {
    fn new(late: &LatePenalty) -> LatePenaltyView {
        LatePenaltyView {
            days: late.days,
            points: late.points,
            score_before: late.score_before,
            accepted: late.accepted,
        }
    }
}

impl ExplanationView {
    /// What a student may see of `found`.
    pub fn new(found: &Explanation) -> ExplanationView {
        ExplanationView {
            about: found.about.clone(),
            outcome: found.outcome(),
            needs_size: found.needs_size,
            hint: found.mistake.as_ref().map(|mistake| mistake.hint.clone()),
            picture: if found.needs_size { None } else { found.picture.clone() },
            input: found.input.clone(),
            command: found.command.clone(),
            reproduction: if found.is_short() { Some(found.reproduction()) } else { None },
            output: found.output.clone(),
            expected: found.expected.clone(),
        }
    }
}
