//! The panel of what the grader found out about a group.

use askama::Template;

use super::view::Shown;
use class::report::html::filters;
use class::report::html::listing::url_path;
use class::report::view::StudentView;
use class::report::{rubric, svg};
use model::{CaseResult, Explanation, PartResult, Repair, SubmissionResult};

#[derive(Template)]
#[template(path = "marking/facts.html")]
struct Facts<'a> {
    result: &'a SubmissionResult,
    view: &'a StudentView,
    flags: Vec<String>,
    evidence: Vec<String>,
    /// The key and the score of each set of similar work that has this group, and the others' names.
    similar: Vec<(String, f64, String)>,
    /// Each automatic part, with its cases. Those that did not pass are first.
    parts: Vec<(&'a PartResult, rubric::Line, Vec<&'a CaseResult>)>,
    /// Each failing input, with its picture as an address.
    failures: Vec<(&'a Explanation, Option<String>)>,
    feedback_url: String,
    is_held: bool,
}

pub(super) fn render(shown: &Shown) -> askama::Result<String> {
    let result = shown.authors_result();
    let view = &StudentView::showing_hidden_cases(result);
    let everyone = shown.grades.results.iter();
    // The panel of marks shows the problems.
    let problems = shown.snapshot.board.problems_of(&shown.group.ids[0]);
    let doubts = shown
        .grades
        .doubts
        .iter()
        .filter(|doubt| problems.iter().all(|it| !doubt.message.starts_with(&it.message)));
    let holds = Vec::from_iter(doubts.map(|doubt| format!("held: {}", doubt.message)));
    let flags = everyone
        .flat_map(|result| &result.flags)
        .filter(|flag| holds.iter().all(|it| !it.contains(*flag)));
    let flags = holds.iter().chain(flags);
    let repair = result.repair.as_ref().map(Repair::to_string);
    let mut facts = Facts {
        result,
        view,
        flags: distinct(flags),
        evidence: distinct(repair.iter().chain(&result.evidence).chain(&result.notes)),
        similar: similar_work(shown),
        parts: Vec::new(),
        failures: Vec::new(),
        feedback_url: format!("feedback/{}.html", shown.site.stem(&result.id)),
        is_held: !holds.is_empty(),
    };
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
    shown.site.render(&facts)
}

fn similar_work(shown: &Shown) -> Vec<(String, f64, String)> {
    let mut found = Vec::new();
    for group in shown.snapshot.similar().unwrap_or_default().listed {
        let (own, others): (Vec<_>, Vec<_>) =
            group.members.iter().partition(|id| shown.group.ids.contains(id));
        if !own.is_empty() {
            let names = model::text::list(others.iter().map(|id| shown.name_of(id)), 3);
            found.push((group.key(), group.score, names));
        }
    }
    found
}

fn distinct<'a>(sentences: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut kept = Vec::new();
    for sentence in sentences {
        if !kept.contains(sentence) {
            kept.push(sentence.clone());
        }
    }
    kept
}
