//! A graded class on one screen: what needs the TA first, then how the class did.

use std::path::Path;

use super::screen::one_column;
use super::{BAD, HEADING, PLAIN, Screen, Verbosity, WAITING};
use crate::report::behaviour::{FailureGroup, SharedFailure};
use crate::report::overview::{self, Concern};
use crate::report::{GRADES, INDEX, behaviour};
use crate::{Move, Results, Summary};
use model::text::{clip, count, list, points, seconds};
use model::{CaseResult, Hold, PendingReason};

/// The report on a batch whose files are in `folder`.
pub fn class(summary: &Summary, folder: &Path, verbosity: Verbosity) -> Screen {
    let results = &summary.results;
    let mut screen = Screen::default();
    show_concerns(&mut screen, summary, verbosity);
    let moves = move_rows(&summary.moves, verbosity);
    screen.section(HEADING, "Scores that moved", moves, verbosity.limit(20));
    let lowest = lowest_score_rows(results, verbosity);
    screen.section(HEADING, "Lowest scores", lowest, verbosity.limit(3));
    screen.section(HEADING, "Commonest mistakes", mistake_rows(results, verbosity), usize::MAX);
    if verbosity == Verbosity::Verbose {
        screen.section(HEADING, "Full points", full_points_rows(results), usize::MAX);
    }
    show_totals(&mut screen, summary, verbosity);
    show_next_steps(&mut screen, results, folder);
    screen
}

fn show_concerns(screen: &mut Screen, summary: &Summary, verbosity: Verbosity) {
    let results = &summary.results;
    let max_rows = verbosity.limit(5);
    let mut shared = overview::shared_failures(results);
    if !shared.is_empty() {
        shared.push(overview::SHARED_FAILURE_ADVICE.to_owned());
    }
    let title = "Nearly the whole class fails in the same way";
    screen.section(BAD, title, one_column(&shared), usize::MAX);

    show_suspect_cases(screen, results, verbosity);

    screen.section(
        BAD,
        "Held, and not exported until it is settled",
        hold_rows(&results.holds, verbosity),
        max_rows,
    );

    let ungraded = concern_lines(&overview::ungraded(results), verbosity);
    screen.section(BAD, "Could not be graded", one_column(&ungraded), max_rows);

    let mut lines = concern_lines(&overview::needing_a_look(results), verbosity);
    lines.extend(overview::unmatched(results, verbosity.limit(3)));
    lines.extend_from_slice(&summary.warnings);
    screen.section(WAITING, "Needs a look", one_column(&lines), max_rows);

    let late = concern_lines(&overview::late(results), verbosity);
    screen.section(WAITING, "Late", one_column(&late), max_rows);
}

/// Adds the cases on which the class outvotes the golden file.
pub(super) fn show_suspect_cases(screen: &mut Screen, results: &Results, verbosity: Verbosity) {
    let suspects = Vec::from_iter(behaviour::suspect_cases(results).into_iter().map(|it| it.1));
    screen.section(BAD, "A golden file may be wrong", one_column(&suspects), verbosity.limit(3));
    if !suspects.is_empty() {
        screen.line(PLAIN, format!("  {}", behaviour::SUSPECT_ADVICE));
    }
}

fn hold_rows(holds: &[Hold], verbosity: Verbosity) -> Vec<Vec<String>> {
    let lines =
        holds.iter().map(|it| format!("{}: {}", clip(&it.id, verbosity.limit(32)), it.message));
    one_column(&Vec::from_iter(lines))
}

/// Every hold of the batch in `folder`, and how to accept one.
pub fn holds(results: &Results, folder: &Path) -> Screen {
    let mut screen = Screen::default();
    for Hold { id, message, .. } in &results.holds {
        screen.line(PLAIN, format!("{id}: {message}."));
    }
    let held = results.submissions.iter().filter(|result| !result.holds.is_empty()).count();
    if results.holds.is_empty() {
        screen.line(HEADING, "No grade is held.");
    } else {
        let (holds, grades) = (count(results.holds.len(), "hold"), count(held, "grade"));
        screen.heading(
            HEADING,
            format!(
                "{holds}, on {grades}. To accept one as it stands: grader holds {} --accept ID",
                quoted(folder)
            ),
        );
    }
    let pending = results.submissions.iter().filter(|result| result.pending > 0.0).count();
    if pending > 0 {
        screen.line(PLAIN, format!("Points are still pending for {}.", count(pending, "student")));
    }
    screen
}

/// The scores that moved, each with its reason.
pub fn moves(moves: &[Move]) -> Screen {
    let mut screen = Screen::default();
    screen.section(HEADING, "Scores that moved", move_rows(moves, Verbosity::Normal), 20);
    screen
}

fn quoted(folder: &Path) -> String {
    shlex::try_quote(&folder.to_string_lossy()).unwrap_or_default().into_owned()
}

fn concern_lines(concerns: &[Concern], verbosity: Verbosity) -> Vec<String> {
    let mut lines = Vec::new();
    for concern in concerns {
        let ids = concern.students.iter().map(|result| clip(&result.id, verbosity.limit(32)));
        lines.push(format!("{}: {}", list(ids, verbosity.limit(2)), concern.cause));
    }
    lines
}

fn move_rows(moves: &[Move], verbosity: Verbosity) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for moved in moves {
        let new = match moved.new {
            Some(score) => points(score),
            None => "none".to_owned(),
        };
        let change = format!("{} -> {new}", points(moved.old));
        rows.push(vec![clip(&moved.id, verbosity.limit(32)), change, moved.why.clone()]);
    }
    rows
}

/// A row for each student whom a case cost points, the lowest score first.
fn lowest_score_rows(results: &Results, verbosity: Verbosity) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for result in overview::lowest_scores(results) {
        if let Some(case) = result.cases.iter().find(|case| case.costs_points()) {
            rows.push(vec![
                clip(&result.id, verbosity.limit(28)),
                points(result.score),
                clip(&case.outcome(), verbosity.limit(42)),
            ]);
        }
    }
    rows
}

fn mistake_rows(results: &Results, verbosity: Verbosity) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for FailureGroup { kind, students, .. } in behaviour::failure_groups(results) {
        let is_telling = match kind {
            SharedFailure::Mistake(..) => true,
            SharedFailure::Input(_) => students.len() > 1,
            SharedFailure::Case(_) => false,
        };
        if is_telling && rows.len() < verbosity.limit(3) {
            rows.push(vec![kind.title(), students.len().to_string()]);
        }
    }
    rows
}

/// For each automatic part, how many students earned all of its points.
fn full_points_rows(results: &Results) -> Vec<Vec<String>> {
    let class = &results.submissions;
    let mut rows = Vec::new();
    for part in overview::rubric_parts(results) {
        if part.manual || part.advisory {
            continue;
        }
        let passed = class.iter().filter(|result| result.cases_of(part).all(keeps_points)).count();
        rows.push(vec![part.name.clone(), passed.to_string(), format!("of {}", class.len())]);
    }
    rows
}

/// Whether the case neither cost points nor left them pending.
fn keeps_points(case: &CaseResult) -> bool {
    !case.costs_points() && case.reason.is_none()
}

fn show_totals(screen: &mut Screen, summary: &Summary, verbosity: Verbosity) {
    let submissions = count(summary.results.submissions.len(), "submission");
    let average = overview::average(&summary.results);
    screen.heading(HEADING, format!("{submissions} ({} run now): {average}", summary.regraded));
    if !summary.remembered.is_empty() {
        screen.line(
            PLAIN,
            format!("As in the last batch: {}. --forget drops one.", summary.remembered.join(", ")),
        );
    }
    if verbosity == Verbosity::Verbose {
        let time = seconds(summary.students_cpu);
        screen.line(PLAIN, format!("Builds and runs took {time} of CPU time."));
    }
}

fn show_next_steps(screen: &mut Screen, results: &Results, folder: &Path) {
    screen.line(PLAIN, format!("See {} and {GRADES} beside it.", folder.join(INDEX).display()));
    let folder = quoted(folder);
    if !results.holds.is_empty() {
        screen.line(
            PLAIN,
            format!(
                "{} to settle: run `grader holds {folder}`.",
                count(results.holds.len(), "hold")
            ),
        );
    }
    let unmarked =
        results.submissions.iter().filter(|result| result.waits_for(PendingReason::Manual)).count();
    if unmarked > 0 {
        screen.line(
            PLAIN,
            format!("{unmarked} to mark: run `grader mark {folder}`, or fill in marks.csv."),
        );
    }
}
