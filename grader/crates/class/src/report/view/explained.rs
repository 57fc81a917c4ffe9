//! What a student may read of the failing inputs, and of the lines behind them.

use model::{CodeLine, Explanation, FindingResult, Hints, Picture};

/// A submission's explanations, as far as the suite's `hints` allow.
pub struct Explained {
    /// The one that cost most is first.
    pub failures: Vec<ExplanationView>,
    /// The findings that come from a check, and not from one of `failures`.
    pub findings: Vec<FindingView>,
}

/// A smallest failing input. The fields mean the same as in [`Explanation`].
pub struct ExplanationView {
    pub about: String,
    /// The verdict and its message.
    pub outcome: String,
    pub needs_size: bool,
    /// What to look at, for each mistake that is known.
    pub hints: Vec<String>,
    pub findings: Vec<FindingView>,
    /// `None` where the input is too large for a picture to help.
    pub picture: Option<Picture>,
    pub input: String,
    pub command: String,
    /// A shell command that holds the input, where the input is short enough to paste.
    pub reproduction: Option<String>,
    pub output: String,
    pub expected: String,
}

/// One line of the student's, and what was found there.
pub struct FindingView {
    pub file: String,
    pub line: u32,
    pub message: String,
    pub is_symptom: bool,
    /// The line, with those around it.
    pub code: Vec<CodeLine>,
}

/// The findings that `hints` allow. A broken rule is always shown.
pub fn shown_findings(findings: &[FindingResult], hints: Hints) -> Vec<FindingResult> {
    findings.iter().filter(|finding| hints.shows_lines() || finding.is_rule()).cloned().collect()
}

impl Explained {
    /// Puts each finding with the input that shows it. Broken rules are among the notes.
    pub fn new<'a>(
        explanations: impl Iterator<Item = &'a Explanation>,
        findings: &[FindingResult],
        hints: Hints,
    ) -> Explained {
        let mut findings = shown_findings(findings, hints);
        findings.retain(|finding| !finding.is_rule());
        let shown_by = |failure| {
            let own = findings.iter().filter(|finding| finding.failure == failure);
            own.filter_map(FindingView::new).collect()
        };
        let mut failures = Vec::new();
        for (number, found) in explanations.enumerate().filter(|_| hints != Hints::None) {
            failures.push(ExplanationView::new(found, shown_by(Some(number))));
        }
        Explained { failures, findings: shown_by(None) }
    }
}

impl ExplanationView {
    fn new(found: &Explanation, findings: Vec<FindingView>) -> ExplanationView {
        ExplanationView {
            about: found.about.clone(),
            outcome: found.outcome(),
            needs_size: found.needs_size,
            hints: found.mistakes().map(|mistake| mistake.hint.clone()).collect(),
            findings,
            picture: if found.needs_size { None } else { found.picture.clone() },
            input: found.input.clone(),
            command: found.command.clone(),
            reproduction: if found.is_short() { Some(found.reproduction()) } else { None },
            output: found.output.clone(),
            expected: found.expected.clone(),
        }
    }
}

impl FindingView {
    fn new(finding: &FindingResult) -> Option<FindingView> {
        Some(FindingView {
            file: finding.file.clone()?,
            line: finding.line?,
            message: finding.message.clone(),
            is_symptom: finding.symptom,
            code: finding.code.clone(),
        })
    }
}
