//! The page for one student. It is made from that student's result alone.

use askama::Template;

use super::filters;
use crate::model::{CaseResult, PartResult, SubmissionResult, Verdict};
use crate::report::{rubric, svg, without_hidden};
use crate::text::list;

#[derive(Template)]
#[template(path = "feedback.html")]
struct Page<'a> {
    assignment: &'a str,
    result: &'a SubmissionResult,
    rubric: Vec<rubric::Line>,
    /// A drawing and its caption.
    figure: Option<(String, &'a str)>,
    groups: Vec<Group<'a>>,
}

struct Group<'a> {
    part: &'a PartResult,
    /// Cases in a row that ended alike are shown once, under all their names.
    unsettled: Vec<(String, &'a CaseResult)>,
    passed: Vec<&'a CaseResult>,
}

pub fn feedback(assignment: &str, result: &SubmissionResult) -> askama::Result<String> {
    let result = &without_hidden(result);
    let picture = result
        .explanation
        .as_ref()
        .filter(|found| !found.needs_size)
        .and_then(|found| found.picture.as_ref());
    let figure = picture
        .map(|picture| svg::draw(picture).map(|svg| (svg, picture.caption.as_str())))
        .transpose()?;
    let groups = result.parts.iter().filter(|part| !part.manual && !part.skipped).map(|part| {
        let (passed, others): (Vec<_>, Vec<_>) =
            result.cases_of(part).partition(|case| case.verdict == Verdict::Accepted);
        let alike = others.chunk_by(|a, b| {
            (a.outcome(), &a.diff, &a.stderr, &a.voided)
                == (b.outcome(), &b.diff, &b.stderr, &b.voided)
        });
        let unsettled =
            alike.map(|cases| (list(cases.iter().map(|case| &case.name), 2), cases[0])).collect();
        Group { part, unsettled, passed }
    });
    Page { assignment, result, rubric: rubric::lines(result), figure, groups: groups.collect() }
        .render()
}
