//! The page for one student. It is made from that student's view alone.

use askama::Template;

use super::listing::{self, Line, Listing};
use super::mask::Mask;
use super::{Head, Site, filters};
use crate::report::view::{Explained, FailingInput, StudentView};
use crate::report::{rubric, svg};
use model::text::list;
use model::{
    AnnotatedFile, Annotation, CaseResult, Explanation, FindingResult, PartResult, StepTable,
    Verdict, shell,
};

/// The style sheet of a student's results.
pub const FEEDBACK_STYLE: &str = include_str!("../../../templates/feedback.css");

#[derive(Template)]
#[template(path = "feedback.html")]
struct Page<'a> {
    assignment: &'a str,
    view: &'a StudentView,
    /// `None` inside a page that has its own heading.
    name: Option<String>,
    /// On the staff's site, the addresses at which to mark the student and to read their code.
    staff_links: Option<(String, String)>,
    obstacle: Option<Obstacle>,
    rubric: Vec<rubric::Line>,
    /// Each failing input, with its picture as SVG.
    failures: Vec<(FailingInput<'a>, Option<String>)>,
    findings: Vec<&'a FindingResult>,
    files: Vec<CommentedFile<'a>>,
    sections: Vec<Section<'a>>,
}

/// Why the work was not run.
struct Obstacle {
    heading: &'static str,
    reason: String,
    /// Whether the build's log shows it.
    is_logged: bool,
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
    let known_as = if view.student.name.is_empty() { &view.id } else { &view.student.name };
    let (title, style) = (&site.name(&view.id, known_as), FEEDBACK_STYLE);
    let name = Some(site.name(&view.id, &view.display_name()));
    site.page(
        Head { title, root: "../", style, ..Head::default() },
        &Page { name, ..page(site, view)? },
    )
}

/// The same as a piece of another page, which needs [`FEEDBACK_STYLE`].
pub fn results(site: &Site, view: &StudentView) -> askama::Result<String> {
    site.render(&page(site, view)?)
}

fn page<'a>(site: &'a Site, view: &'a StudentView) -> askama::Result<Page<'a>> {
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
    let staff_links = site.marking_address(&view.id).map(|mark| (mark, site.stem(&view.id)));
    let obstacle = obstacle(view);
    Ok(Page {
        assignment,
        view,
        name: None,
        staff_links,
        obstacle,
        rubric,
        failures,
        findings,
        files,
        sections,
    })
}

fn obstacle(view: &StudentView) -> Option<Obstacle> {
    if let Some(reason) = view.unopened.clone() {
        let heading = "What you handed in could not be opened";
        return Some(Obstacle { heading, reason, is_logged: false });
    }
    let cases = || view.cases.iter().filter(|case| case.verdict != Verdict::Skipped);
    let is_unbuilt = |case: &CaseResult| case.verdict == Verdict::BuildFailed;
    let has_run = cases().any(|case| !is_unbuilt(case) && case.verdict != Verdict::NotRun);
    let (heading, verdict) = match (cases().any(|it| is_unbuilt(it) && it.costs_points()), has_run)
    {
        (true, false) => ("Your work could not be built", Verdict::BuildFailed),
        (true, true) => ("Some of your work could not be built", Verdict::BuildFailed),
        (false, false) if cases().any(|case| case.verdict == Verdict::NotRun) => {
            ("Your work has not been run yet", Verdict::NotRun)
        }
        (false, _) => return None,
    };
    // A hidden case has no message, but the build's log is not hidden.
    let told = cases().find(|case| case.verdict == verdict && !case.message.is_empty());
    let is_error = |line: &&str| verdict == Verdict::BuildFailed && line.contains("error:");
    let logged = view.build_log.lines().find(is_error);
    let reason = told.map(|case| case.message.as_str()).or(logged).unwrap_or_default().to_owned();
    Some(Obstacle { heading, reason, is_logged: logged.is_some() })
}

/// What to know before pasting the command for a run that ended in `verdict`.
fn cautions(view: &StudentView, command: &str, verdict: &Verdict) -> Vec<String> {
    let is_endless =
        matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit);
    let cautions = [
        (command.contains("valgrind --leak-check"), "You need valgrind for this command."),
        (view.patch.is_some(), "First make the marker's change to your code."),
        (is_endless, "Your computer sets no limit, so press Ctrl+C if the program does not end."),
    ];
    let others = cautions.into_iter().filter(|it| it.0).map(|(_, words)| words.to_owned());
    shell::needs(command).into_iter().chain(others).collect()
}

fn depends_on_machine(input: &FailingInput) -> bool {
    input.findings.iter().any(|finding| finding.depends_on_machine())
}

/// The commands for an input that is too large for the page.
fn search_again(found: &Explanation) -> String {
    found.command_after(shell::SAVE_WITH_KIT) + "\n"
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
