//! What the machine found out about a group's work.

use askama::Template;

use super::Shown;
use class::report::html::filters;
use class::report::html::listing::url_path;
use class::report::view::StudentView;
use class::report::{rubric, svg};
use model::{CaseResult, Explanation, Pair, PartResult, Repair, SubmissionResult};

#[derive(Template)]
#[template(path = "marking/facts.html")]
struct Facts<'a> {
    result: &'a SubmissionResult,
    view: &'a StudentView,
    flags: Vec<String>,
    evidence: Vec<String>,
    /// The listed pairs that have this group, each with what the other is called.
    similar: Vec<(Pair, String)>,
    /// Each automatic part, with its cases. Those that did not pass are first.
    parts: Vec<(&'a PartResult, rubric::Line, Vec<&'a CaseResult>)>,
    /// Each failing input, with its picture as an address.
    failures: Vec<(&'a Explanation, Option<String>)>,
    /// `None` while names are hidden.
    feedback_url: Option<String>,
}

pub(super) fn render(shown: &Shown) -> askama::Result<String> {
    let result = shown.authors_result();
    let view = &StudentView::showing_hidden_cases(result);
    let everyone = shown.grades.results.iter();
    let flags = everyone.flat_map(|result| &result.flags).chain(&shown.grades.warning);
    let repair = result.repair.as_ref().map(Repair::to_string);
    let mut facts = Facts {
        result,
        view,
        flags: distinct(shown, flags),
        evidence: distinct(shown, repair.iter().chain(&result.evidence).chain(&result.notes)),
        similar: similar_pairs(shown),
        parts: Vec::new(),
        failures: Vec::new(),
        feedback_url: None,
    };
    if !shown.settings.hides_names {
        facts.feedback_url = Some(format!("feedback/{}.html", url_path(&result.id)));
    }
    for part in view.parts.iter().filter(|part| !part.manual) {
        let mut cases: Vec<_> = view.cases_of(part).collect();
        cases.sort_by_key(|case| !case.verdict.is_failure() && case.reason.is_none());
        facts.parts.push((part, rubric::line(view, part), cases));
    }
    for input in view.explained().failures {
        let drawing = input.picture.map(svg::draw).transpose()?;
        let address = drawing.map(|svg| format!("data:image/svg+xml,{}", url_path(&svg)));
        facts.failures.push((input.explanation, address));
    }
    facts.render()
}

fn similar_pairs(shown: &Shown) -> Vec<(Pair, String)> {
    let mut pairs = Vec::new();
    for pair in shown.snapshot.similar().unwrap_or_default().listed {
        let other = match [&pair.a, &pair.b].map(|id| shown.group.ids.contains(id)) {
            [false, false] => continue,
            _ if shown.settings.hides_names => "another submission",
            [true, _] => &pair.b,
            [false, true] => &pair.a,
        };
        pairs.push((pair.clone(), other.to_owned()));
    }
    pairs
}

fn distinct<'a>(shown: &Shown, sentences: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut kept = Vec::new();
    for sentence in sentences.map(|sentence| shown.mask.apply(sentence).into_owned()) {
        if !kept.contains(&sentence) {
            kept.push(sentence);
        }
    }
    kept
}
