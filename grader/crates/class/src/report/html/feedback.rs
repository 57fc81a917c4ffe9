//! The page for one student. It is made from that student's view alone.

use askama::Template;

use super::listing::{self, Line, Listing};
use super::mask::Mask;
use super::{Head, Site, filters};
use crate::report::view::{Explained, FailingInput, StudentView};
use crate::report::{rubric, svg};
use model::text::list;
use model::{AnnotatedFile, Annotation, CaseResult, FindingResult, PartResult, Verdict};

#[derive(Template)]
#[template(path = "feedback.html")]
struct Page<'a> {
    assignment: &'a str,
    view: &'a StudentView,
    rubric: Vec<rubric::Line>,
    /// Each failing input, with its picture as SVG.
    failures: Vec<(FailingInput<'a>, Option<String>)>,
    findings: Vec<&'a FindingResult>,
    files: Vec<CommentedFile<'a>>,
    sections: Vec<Section<'a>>,
}

struct CommentedFile<'a> {
    path: &'a str,
    lines: Vec<Line>,
    /// The comments whose lines a resubmission no longer has.
    gone: Vec<&'a Annotation>,
}

/// The cases of one part.
struct Section<'a> {
    part: &'a PartResult,
    /// Neighbouring cases that ended in the same way are shown once, under all their names.
    not_passed: Vec<(String, &'a CaseResult)>,
    passed: Vec<&'a CaseResult>,
}

/// The feedback page for one student.
pub fn feedback(site: &Site, view: &StudentView) -> askama::Result<String> {
    let Explained { failures: inputs, findings } = view.explained();
    let mut failures = Vec::new();
    for input in inputs {
        let svg = input.picture.map(svg::draw).transpose()?;
        failures.push((input, svg));
    }
    let mut sections = Vec::new();
    for part in &view.parts {
        if !part.manual && !part.skipped {
            sections.push(section(view, part));
        }
    }
    let files = view.annotated.iter().map(commented_file).collect();
    let (assignment, rubric) = (&site.assignment, rubric::lines(view));
    let style = include_str!("../../../templates/feedback.css");
    let head = Head { title: &view.id, root: "../", style, ..Head::default() };
    site.page(head, &Page { assignment, view, rubric, failures, findings, files, sections })
}

fn commented_file(file: &AnnotatedFile) -> CommentedFile<'_> {
    let mut lines = listing::lines(&file.path, &file.text, &Mask::default());
    let mut gone = Vec::new();
    for comment in &file.comments {
        let range = comment.line.saturating_sub(1) as usize..comment.last_line as usize;
        match lines.get_mut(range).filter(|_| comment.gone.is_none()) {
            Some([earlier @ .., last]) => {
                earlier.iter_mut().for_each(|line| line.is_marked = true);
                last.is_marked = true;
                last.notes.push(comment.text.clone());
            }
            _ => gone.push(comment),
        }
    }
    CommentedFile { path: &file.path, lines, gone }
}

fn section<'a>(view: &'a StudentView, part: &'a PartResult) -> Section<'a> {
    let (passed, others): (Vec<_>, Vec<_>) =
        view.cases_of(part).partition(|case| case.verdict == Verdict::Accepted);
    let mut not_passed = Vec::new();
    for cases in others.chunk_by(|one, other| ended_the_same(one, other)) {
        let names = list(cases.iter().map(|case| &case.name), 2);
        not_passed.push((names, cases[0]));
    }
    Section { part, not_passed, passed }
}

fn ended_the_same(one: &CaseResult, other: &CaseResult) -> bool {
    one.verdict == other.verdict
        && one.message == other.message
        && one.diff == other.diff
        && one.stderr == other.stderr
        && one.voided == other.voided
}
