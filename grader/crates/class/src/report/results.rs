//! Puts a grade into words, in the form that `results.json` has.

use model::text::{points, quote};
use model::{
    Audience, CaseResult, CheckGrade, Finding, FindingResult, Grade, Judgement, LocatedFinding,
    Notice, Outcome, PartResult, Repair, SubmissionResult, Violation,
};

/// The released form of a grade.
pub fn submission(grade: Grade) -> SubmissionResult {
    let mut result = SubmissionResult {
        id: grade.id,
        student: grade.student,
        score: grade.score,
        pending: grade.pending,
        max_score: grade.max_score,
        submitted: grade.submitted,
        late: grade.late,
        late_penalty: grade.late_penalty,
        partners: grade.partners,
        deductions: grade.deductions,
        comment: grade.comments.join("\n"),
        explanation: grade.explanation,
        other_explanations: grade.feedback.other_failures,
        findings: grade.feedback.findings.into_iter().map(finding).collect(),
        repair: grade.feedback.repair,
        hints: grade.feedback.hints,
        build_log: grade.build_logs.join("\n"),
        sources: grade.sources,
        version: grade.submission_hash,
        sandbox: grade.sandbox.iter().map(|layer| layer.name()).collect(),
        ..SubmissionResult::default()
    };
    for notice in &grade.notices {
        add_notice(&mut result, notice);
    }
    for violation in &grade.violations {
        add_violation(&mut result, violation);
    }
    for part in grade.parts {
        for check in part.checks {
            result.cases.push(case(&part.result, check));
        }
        result.parts.push(part.result);
    }
    result
}

fn add_notice(result: &mut SubmissionResult, notice: &Notice) {
    let sentence = notice.sentence();
    match notice.audience() {
        Audience::Student => add_note(result, sentence),
        Audience::Staff if result.flags.contains(&sentence) => {}
        Audience::Staff => result.flags.push(sentence),
        Audience::Marker => result.evidence.push(sentence),
        Audience::StudentAndMarker => {
            result.evidence.push(sentence.clone());
            add_note(result, sentence);
        }
    }
}

/// The student reads each place, and the staff get one flag for each rule.
fn add_violation(result: &mut SubmissionResult, violation: &Violation) {
    let Violation { rule, finding } = violation;
    let place = finding.at.as_ref().map(|at| format!("{}:{} ", at.file, at.line));
    let place = place.unwrap_or_default();
    add_note(result, format!("{rule}: {place}{}", finding.message));
    let flag = format!("it breaks the rule {}", quote(rule));
    if !result.flags.contains(&flag) {
        result.flags.push(flag);
    }
    let finding = Finding { message: format!("{rule}: {}", finding.message), ..finding.clone() };
    result.findings.push(self::finding(LocatedFinding {
        finding,
        code: Vec::new(),
        failure: None,
    }));
}

/// The released form of a finding.
pub fn finding(located: LocatedFinding) -> FindingResult {
    let LocatedFinding { finding: Finding { kind, message, at }, code, failure } = located;
    FindingResult {
        kind: kind.name(),
        message,
        line: at.as_ref().map(|at| at.line),
        file: at.map(|at| at.file),
        symptom: kind.is_symptom(),
        code,
        failure,
    }
}

/// A repair, as evidence for the marker.
pub fn repair(repair: &Repair) -> String {
    let Repair { file, line, before, after, score } = repair;
    let score = points(*score);
    format!(
        "one edit would earn {score} automatic points: at {file}:{line}, `{before}` becomes `{after}`"
    )
}

/// Many cases may give the same note, and the student should read it once.
fn add_note(result: &mut SubmissionResult, note: String) {
    if !result.notes.contains(&note) {
        result.notes.push(note);
    }
}

fn case(part: &PartResult, check: CheckGrade) -> CaseResult {
    let judgement = Judgement::from(&check.outcome);
    let judge_message = match check.outcome {
        Outcome::Failed(failure) => failure.staff_message,
        _ => String::new(),
    };
    CaseResult {
        name: check.name,
        part: part.name.clone(),
        verdict: judgement.verdict,
        message: judgement.message,
        credit: judgement.credit,
        reason: judgement.reason,
        advisory: part.advisory,
        bonus: part.bonus,
        hidden: check.hidden,
        voided: check.voided,
        diff: check.diff,
        details: check.details,
        input: check.input,
        command: check.command,
        stderr: check.stderr,
        judge_message,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use model::{BuildNotice, EvidenceNotice, GradingNotice, ScoreNotice};

    #[test]
    fn notices_go_to_their_audience_in_order_and_a_note_appears_once() {
        let notices = vec![
            EvidenceNotice::TableMissing { readme: "README".to_owned() }.into(),
            BuildNotice::FromHarness("used a stand-in".to_owned()).into(),
            GradingNotice::NonZeroExit(1).into(),
            GradingNotice::HuntFailed("disk full".to_owned()).into(),
            GradingNotice::NonZeroExit(1).into(),
            ScoreNotice::Late { days: 2 }.into(),
        ];
        let result = submission(Grade { notices, ..Grade::default() });
        let exit = "the program exits with status 1 after a right answer";
        assert_eq!(result.notes, ["used a stand-in", exit, "submitted 2 days late"]);
        assert_eq!(result.flags, ["the hunt for a smallest failing input failed: disk full"]);
        assert_eq!(result.evidence, ["README has no table", "used a stand-in"]);
    }
}
