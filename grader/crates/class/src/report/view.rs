//! The students' allow-list. A field of a result is private unless it is copied here by name.

#[cfg(test)]
mod tests;

use std::ops::Deref;

use crate::course::ShowHidden;
use crate::score::to_hundredths;
use model::text::points;
use model::{
    CaseResult, DeductionResult, Explanation, FindingResult, Hints, LatePenalty, PartResult,
    PatchResult, Picture, Student, SubmissionResult, Verdict,
};

/// A result that has only what its student may see. Every report for students is made from this.
pub struct StudentView(SubmissionResult);

impl StudentView {
    /// The view for the student. A hidden case keeps only its verdict.
    pub fn new(result: &SubmissionResult) -> StudentView {
        let shows_inputs = result.hints != Hints::None;
        let mut explanations =
            result.explanations().filter(|_| shows_inputs).map(|it| explanation(it, result.hints));
        StudentView(SubmissionResult {
            id: result.id.clone(),
            student: Student { name: result.student.name.clone(), ..Student::default() },
            score: result.score,
            pending: result.pending,
            max_score: result.max_score,
            parts: result.parts.iter().map(part).collect(),
            cases: cases(result),
            deductions: result.deductions.iter().map(deduction).collect(),
            bonuses: result.bonuses.iter().map(deduction).collect(),
            late_penalty: result.late_penalty.as_ref().map(late_penalty),
            slip_days: result.slip_days,
            notes: result.notes.clone(),
            comment: result.comment.clone(),
            annotated: result.annotated.clone(),
            patch: result.patch.as_ref().map(patch),
            explanation: explanations.next(),
            other_explanations: explanations.collect(),
            findings: shown_findings(&result.findings, result.hints),
            hints: result.hints,
            build_log: result.build_log.clone(),
            unopened: result.unopened.clone(),
            ..SubmissionResult::default()
        })
    }

    /// The view for the student before the release. Unless `show` allows the hidden parts' score,
    /// `result` must be that of a record [without them](crate::score::without_hidden_results).
    pub fn before_release(result: &SubmissionResult, show: ShowHidden) -> StudentView {
        let StudentView(mut view) = StudentView::new(result);
        let is_unbuilt =
            view.cases.iter().all(|it| it.hidden && it.verdict == Verdict::BuildFailed);
        view.cases.retain(|case| !case.hidden || is_unbuilt || show == ShowHidden::Verdicts);
        if show == ShowHidden::Nothing {
            let (mut pending, mut hidden) = (0.0, 0.0);
            for part in view.parts.extract_if(.., |part| part.hidden) {
                view.score = to_hundredths(view.score - part.score).max(0.0);
                pending += part.pending;
                hidden += if part.bonus || part.skipped { 0.0 } else { part.max_score };
            }
            view.pending = to_hundredths(view.pending - pending);
            view.max_score = to_hundredths(view.max_score - hidden);
            view.notes.extend((hidden > 0.0).then(|| {
                format!(
                    "hidden parts are worth {} more, and are shown at the release",
                    points(hidden)
                )
            }));
        }
        StudentView(view)
    }

    /// The view for staff who ask to see the hidden cases in full. It leaves nothing out.
    pub fn showing_hidden_cases(result: &SubmissionResult) -> StudentView {
        StudentView(SubmissionResult { hints: Hints::Line, ..result.clone() })
    }

    /// Its failing inputs, each with the lines behind it.
    pub fn explained(&self) -> Explained<'_> {
        Explained::new(self.explanations(), &self.findings, self.hints)
    }
}

impl Deref for StudentView {
    type Target = SubmissionResult;

    fn deref(&self) -> &SubmissionResult {
        &self.0
    }
}

/// What `grader test --json` prints: the student's view, and what the grader saw in their files.
pub fn result_for_students(result: &SubmissionResult) -> SubmissionResult {
    let mut flags = result.flags.clone();
    // A flag may quote why a hidden check waits for a person.
    for case in result.cases.iter().filter(|case| case.hidden && case.reason.is_some()) {
        for flag in flags.iter_mut().filter(|_| !case.message.is_empty()) {
            *flag = flag.replace(&case.message, "the reason is hidden");
        }
    }
    SubmissionResult {
        flags,
        evidence: result.evidence.clone(),
        sources: result.sources.clone(),
        version: result.version.clone(),
        sandbox: result.sandbox.clone(),
        ..StudentView::new(result).0
    }
}

fn cases(result: &SubmissionResult) -> Vec<CaseResult> {
    let mut cases = Vec::new();
    let mut hidden_count = 0;
    for case in &result.cases {
        let mut shown = CaseResult {
            part: case.part.clone(),
            verdict: case.verdict,
            credit: case.credit,
            reason: case.reason,
            advisory: case.advisory,
            bonus: case.bonus,
            hidden: case.hidden,
            ..CaseResult::default()
        };
        if case.hidden {
            hidden_count += 1;
            shown.name = format!("hidden case {hidden_count}");
            // The reason for voiding a case may describe the case.
            shown.voided = case.voided.as_ref().map(|_| String::new());
        } else {
            shown.name.clone_from(&case.name);
            shown.message.clone_from(&case.message);
            shown.voided.clone_from(&case.voided);
            shown.diff.clone_from(&case.diff);
            shown.details.clone_from(&case.details);
            shown.stderr.clone_from(&case.stderr);
            if result.hints != Hints::None {
                shown.input.clone_from(&case.input);
                shown.command.clone_from(&case.command);
            }
        }
        cases.push(shown);
    }
    cases
}

// Each of these names every field, so that a new one does not compile until someone decides.

fn part(part: &PartResult) -> PartResult {
    PartResult {
        name: part.name.clone(),
        score: part.score,
        pending: part.pending,
        max_score: part.max_score,
        reason: part.reason,
        manual: part.manual,
        bonus: part.bonus,
        hidden: part.hidden,
        advisory: part.advisory,
        skipped: part.skipped,
        original_score: part.original_score,
        automatic_score: 0.0,
        override_reason: part.override_reason.clone(),
        cap: part.cap,
        items: part.items.clone(),
    }
}

fn deduction(deduction: &DeductionResult) -> DeductionResult {
    DeductionResult { name: deduction.name.clone(), points: deduction.points }
}

fn late_penalty(late: &LatePenalty) -> LatePenalty {
    let LatePenalty { days, hours, points, score_before, accepted } = *late;
    LatePenalty { days, hours, points, score_before, accepted }
}

fn patch(patch: &PatchResult) -> PatchResult {
    PatchResult { by: String::new(), reason: String::new(), diff: patch.diff.clone() }
}

fn explanation(found: &Explanation, hints: Hints) -> Explanation {
    Explanation {
        about: found.about.clone(),
        input: found.input.clone(),
        packed_input: found.packed_input.clone(),
        args: found.args.clone(),
        command: found.command.clone(),
        paste: found.paste.clone(),
        verdict: found.verdict,
        message: found.message.clone(),
        output: found.output.clone(),
        expected: found.expected.clone(),
        needs_size: found.needs_size,
        mistake: found.mistake.clone(),
        second_mistake: found.second_mistake.clone(),
        picture: found.picture.clone(),
        steps: found.steps.clone().filter(|_| hints.shows_lines()),
    }
}

/// The findings that `hints` allow. A broken rule is always shown.
pub fn shown_findings(findings: &[FindingResult], hints: Hints) -> Vec<FindingResult> {
    let allowed = findings.iter().filter(|finding| hints.shows_lines() || finding.is_rule());
    let shown = allowed.map(|finding| FindingResult {
        kind: finding.kind.clone(),
        message: finding.message.clone(),
        file: finding.file.clone(),
        line: finding.line,
        symptom: finding.symptom,
        code: finding.code.clone(),
        failure: finding.failure,
    });
    shown.collect()
}

/// Failing inputs and their lines, as far as the suite's `hints` allow.
pub struct Explained<'a> {
    /// The one that cost most is first.
    pub failures: Vec<FailingInput<'a>>,
    /// The findings that come from a check, and not from one of `failures`.
    pub findings: Vec<&'a FindingResult>,
}

/// A smallest failing input, with the findings that it shows.
pub struct FailingInput<'a> {
    pub explanation: &'a Explanation,
    /// `None` where the input is too large for a picture to help.
    pub picture: Option<&'a Picture>,
    pub findings: Vec<&'a FindingResult>,
}

impl<'a> Explained<'a> {
    /// Puts each finding with the input that shows it. Broken rules are among the notes.
    pub fn new(
        explanations: impl Iterator<Item = &'a Explanation>,
        findings: &'a [FindingResult],
        hints: Hints,
    ) -> Explained<'a> {
        let shown_by = |failure| {
            let own = findings.iter().filter(|finding| finding.failure == failure);
            own.filter(|finding| hints.shows_lines() && !finding.is_rule()).collect()
        };
        let mut failures = Vec::new();
        for (number, explanation) in explanations.enumerate().filter(|_| hints != Hints::None) {
            let picture = explanation.picture.as_ref().filter(|_| !explanation.needs_size);
            failures.push(FailingInput { explanation, picture, findings: shown_by(Some(number)) });
        }
        Explained { failures, findings: shown_by(None) }
    }
}
