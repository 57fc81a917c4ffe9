//! What a student may read of a result. A field is private unless it is copied here by name.

mod explained;
#[cfg(test)]
mod tests;

pub use explained::{Explained, ExplanationView, FindingView, shown_findings};

use model::text::points;
use model::{
    AnnotatedFile, CaseResult, DeductionResult, Hints, Judgement, LatePenalty, PartResult,
    RubricItem, SubmissionResult, Verdict,
};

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
    /// The files that have comments on their lines.
    pub annotated: Vec<AnnotatedFile>,
    /// The diff of a marker's patch.
    pub patch: Option<String>,
    pub explained: Explained,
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
    pub cap: Option<f64>,
    pub items: Vec<RubricItem>,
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
    pub input: String,
    pub command: String,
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

impl StudentView {
    /// The view for the student. A hidden case keeps only its verdict.
    pub fn new(result: &SubmissionResult) -> StudentView {
        StudentView::with_cases(result, &cases_for_students(result), result.hints)
    }

    /// The view for staff who ask to see the hidden cases in full.
    pub fn showing_hidden_cases(result: &SubmissionResult) -> StudentView {
        StudentView::with_cases(result, &result.cases, Hints::Line)
    }

    fn with_cases(result: &SubmissionResult, cases: &[CaseResult], hints: Hints) -> StudentView {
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
            annotated: result.annotated.clone(),
            patch: result.patch.as_ref().map(|patch| patch.diff.clone()),
            explained: Explained::new(result.explanations(), &result.findings, hints),
            build_log: result.build_log.clone(),
        }
    }

    /// The cases of one part, in order.
    pub fn cases_of<'a>(&'a self, part: &'a PartView) -> impl Iterator<Item = &'a CaseView> {
        self.cases.iter().filter(|case| case.part == part.name)
    }
}

/// The result without what the suite keeps from students. The staff's flags and evidence stay.
pub fn result_for_students(result: &SubmissionResult) -> SubmissionResult {
    let mut shown = SubmissionResult {
        cases: cases_for_students(result),
        findings: shown_findings(&result.findings, result.hints),
        repair: None,
        ..result.clone()
    };
    // A flag may quote why a hidden check waits for a person.
    for case in result.cases.iter().filter(|case| case.hidden && case.reason.is_some()) {
        for flag in shown.flags.iter_mut().filter(|_| !case.message.is_empty()) {
            *flag = flag.replace(&case.message, "the reason is hidden");
        }
    }
    if result.hints == Hints::None {
        shown.explanation = None;
        shown.other_explanations.clear();
    }
    shown
}

/// The result's cases, with each hidden case reduced to a number and its verdict.
fn cases_for_students(result: &SubmissionResult) -> Vec<CaseResult> {
    let mut cases = Vec::new();
    let mut hidden_count = 0;
    for case in &result.cases {
        if case.hidden {
            hidden_count += 1;
            cases.push(verdict_only(case, hidden_count));
        } else if result.hints == Hints::None {
            let (judge_message, input, command) = Default::default();
            cases.push(CaseResult { judge_message, input, command, ..case.clone() });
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
        input: String::new(),
        command: String::new(),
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
            cap: part.cap,
            items: part.items.clone(),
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
            input: case.input.clone(),
            command: case.command.clone(),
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
