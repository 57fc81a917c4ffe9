//! One student's points, and how a record's facts take the form that `results.json` has.

use crate::text::quote;
use crate::{
    Audience, CaseResult, CheckResult, Finding, FindingResult, IntakeNotice, Judgement,
    LocatedFinding, Notice, Outcome, Record, RubricPart, SubmissionResult, Violation, Voided,
};

/// One student's points. Its notices stay data until [`Grade::into_result`] puts them into words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grade {
    /// It has no notes, flags or evidence yet.
    pub result: SubmissionResult,
    /// The notices of every stage, in the order in which they are shown.
    pub notices: Vec<Notice>,
    /// Where the source breaks the suite's rules.
    pub violations: Vec<Violation>,
}

impl Grade {
    /// A grade with what `record` says of the whole submission, and with no checks or points.
    pub fn of(record: &Record) -> Grade {
        let feedback = record.hunt.as_ref().map(|hunt| hunt.feedback.clone()).unwrap_or_default();
        let result = SubmissionResult {
            id: record.id.clone(),
            explanation: record.explanation().cloned(),
            other_explanations: feedback.other_failures,
            findings: feedback.findings.into_iter().map(FindingResult::from).collect(),
            repair: feedback.repair,
            hints: feedback.hints,
            sources: record.sources.clone(),
            version: record.cache_key.submission.clone(),
            sandbox: record.cache_key.sandbox.iter().map(|layer| layer.name()).collect(),
            ..SubmissionResult::default()
        };
        let Record { notices, violations, .. } = record;
        Grade { result, notices: notices.clone(), violations: violations.clone() }
    }

    /// The result, with each notice under its audience's heading.
    pub fn into_result(self) -> SubmissionResult {
        let mut result = self.result;
        for notice in &self.notices {
            let sentence = notice.sentence();
            if let Notice::Intake(IntakeNotice::NotOpened(_)) = notice {
                result.unopened = Some(sentence.clone());
            }
            match notice.audience() {
                Audience::Student => add_once(&mut result.notes, sentence),
                Audience::Staff => add_once(&mut result.flags, sentence),
                Audience::Marker => result.evidence.push(sentence),
                Audience::StudentAndMarker => {
                    result.evidence.push(sentence.clone());
                    add_once(&mut result.notes, sentence);
                }
            }
        }
        // The student reads each place, and the staff get one flag for each rule.
        for Violation { rule, finding } in self.violations {
            let place = finding.at.as_ref().map(|at| format!("{}:{} ", at.file, at.line));
            let note = format!("{rule}: {}{}", place.unwrap_or_default(), finding.message);
            add_once(&mut result.notes, note);
            add_once(&mut result.flags, format!("it breaks the rule {}", quote(&rule)));
            let finding = Finding { message: format!("{rule}: {}", finding.message), ..finding };
            result
                .findings
                .push(LocatedFinding { finding, code: Vec::new(), failure: None }.into());
        }
        result
    }
}

/// Many cases may give the same sentence, and a person should read it once.
fn add_once(sentences: &mut Vec<String>, sentence: String) {
    if !sentences.contains(&sentence) {
        sentences.push(sentence);
    }
}

impl CheckResult {
    /// Its form in `results.json`, as a check of `part`.
    pub fn into_case(self, part: &RubricPart, voided: &Voided) -> CaseResult {
        let Judgement { verdict, credit, message, reason } = Judgement::from(&self.outcome);
        CaseResult {
            verdict,
            message,
            credit,
            reason,
            advisory: part.advisory,
            bonus: part.bonus,
            hidden: part.hides(&self.name),
            voided: voided.get(&self.id()).cloned(),
            name: self.name,
            part: self.part,
            diff: self.diff,
            details: self.details,
            input: self.input,
            command: self.command,
            stderr: self.stderr,
            judge_message: match self.outcome {
                Outcome::Failed(failure) => failure.staff_message,
                _ => String::new(),
            },
        }
    }
}

impl From<LocatedFinding> for FindingResult {
    fn from(located: LocatedFinding) -> FindingResult {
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BuildNotice, EvidenceNotice, GradingNotice, ScoreNotice};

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
        let result = Grade { notices, ..Grade::default() }.into_result();
        let exit = "the program exits with status 1 after a right answer";
        assert_eq!(result.notes, ["used a stand-in", exit, "submitted 2 days late"]);
        assert_eq!(result.flags, ["the hunt for a smallest failing input failed: disk full"]);
        assert_eq!(result.evidence, ["README has no table", "used a stand-in"]);
    }
}
