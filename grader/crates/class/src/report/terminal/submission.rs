//! One student's grade: what went wrong, then the rubric.

use anstyle::Style;

use super::{BAD, GOOD, HEADING, PLAIN, QUIET, Screen, Verbosity, WAITING, picture};
use crate::report::rubric::{self, Tone};
use crate::report::view::{Explained, FailingInput, StudentView};
use model::text::{count, excerpt, points};
use model::{CaseResult, FindingResult, StepTable, Verdict, shell};

/// How many lines of a diff or a build log are shown without `--verbose`.
const EXCERPT_LINES: usize = 10;

/// Lines for staff to print beside a student's view. The caller chooses which ones to give.
#[derive(Default)]
pub struct StaffNotes<'a> {
    /// Printed with the student's notes.
    pub flags: &'a [String],
    /// Facts for the marker. Only a verbose report prints them.
    pub evidence: &'a [String],
}

/// The report of `grader test`. See [`explanations`] for `save_command`.
pub fn submission(
    view: &StudentView,
    staff: &StaffNotes,
    verbosity: Verbosity,
    save_command: &str,
) -> Screen {
    let mut screen = Screen::default();
    explanations(&mut screen, &view.explained(), save_command);
    screen.gap();
    match verbosity {
        Verbosity::Normal => show_first_failures(&mut screen, view),
        Verbosity::Verbose => {
            show_every_case(&mut screen, view);
            for fact in staff.evidence {
                screen.line(PLAIN, format!("for the marker: {fact}"));
            }
        }
    }
    screen.gap();
    screen.table(rubric::lines(view).into_iter().map(rubric_row));
    screen.gap();
    for note in staff.flags.iter().chain(&view.notes) {
        screen.line(QUIET, format!("note: {note}"));
    }
    screen.heading(HEADING, total(view));
    screen
}

fn total(view: &StudentView) -> String {
    let mut total = format!("{}: {} of {}", view.id, points(view.score), points(view.max_score));
    if view.pending > 0.0 {
        total += &format!(", {} pending", points(view.pending));
    }
    total
}

fn show_every_case(screen: &mut Screen, view: &StudentView) {
    screen.block(0, &view.build_log);
    screen.gap();
    for case in &view.cases {
        show_headline(screen, case);
        show_details(screen, case, usize::MAX);
    }
    screen.gap();
}

/// Only the first failure is shown in detail.
fn show_first_failures(screen: &mut Screen, view: &StudentView) {
    let failures = first_failures(view);
    let Some((first, others)) = failures.split_first() else {
        return;
    };
    show_headline(screen, first);
    if first.verdict == Verdict::BuildFailed {
        screen.block(4, &excerpt(&view.build_log, EXCERPT_LINES));
    } else if view.explanation.is_none() {
        show_details(screen, first, EXCERPT_LINES);
    }
    for case in others {
        show_headline(screen, case);
    }
    let with_commands = failures.iter().filter(|case| !case.command.is_empty());
    let (memory, others): (Vec<&&CaseResult>, _) =
        with_commands.partition(|case| case.verdict == Verdict::MemoryError);
    if let Some(case) = memory.first() {
        show_command(screen, HEADING, "To see the memory error", &case.command);
    }
    for case in others {
        show_command(screen, HEADING, &format!("To see {} fail", case.part), &case.command);
    }
}

/// Each part's first case that failed or was not run, with each cause only once.
/// Bonus and advisory parts come last.
fn first_failures(view: &StudentView) -> Vec<&CaseResult> {
    let mut firsts = Vec::new();
    for part in &view.parts {
        if let Some(case) = view.cases_of(part).find(|case| failed_or_did_not_run(case)) {
            firsts.push(case);
        }
    }
    firsts.sort_by_key(|case| (case.advisory, case.bonus));
    let mut distinct: Vec<&CaseResult> = Vec::new();
    for case in firsts {
        if !distinct.iter().any(|earlier| earlier.outcome() == case.outcome()) {
            distinct.push(case);
        }
    }
    distinct
}

fn failed_or_did_not_run(case: &CaseResult) -> bool {
    case.verdict.is_failure() || case.verdict == Verdict::NotRun
}

fn show_headline(screen: &mut Screen, case: &CaseResult) {
    let style = match case.verdict {
        Verdict::Accepted => GOOD,
        Verdict::Skipped => QUIET,
        _ if case.costs_points() => BAD,
        _ => WAITING,
    };
    screen.line(style, format!("{}/{}: {}", case.part, case.name, case.outcome()));
}

fn show_details(screen: &mut Screen, case: &CaseResult, max_lines: usize) {
    screen.block(4, &case.details);
    screen.block(4, &excerpt(&case.diff, max_lines));
    if !case.stderr.is_empty() {
        screen.line(QUIET, "    on stderr:");
        screen.block(4, &excerpt(&case.stderr, max_lines / 2));
    }
}

fn rubric_row(line: rubric::Line) -> (Style, Vec<String>) {
    let style = match line.tone {
        Tone::Good => GOOD,
        Tone::Bad => BAD,
        Tone::Wait => WAITING,
        Tone::Quiet => QUIET,
    };
    (style, vec![line.name, line.score, line.state])
}

/// Adds what a hunt found. `save_command` writes the first input to `failing.in`, if it is too
/// long to paste.
pub fn explanations(screen: &mut Screen, explained: &Explained, save_command: &str) {
    for (number, input) in explained.failures.iter().enumerate() {
        let found = input.explanation;
        let start = if number == 0 { "On this" } else { "Another failure, on this" };
        screen.heading(BAD, format!("{start} {}: {}", found.about, found.outcome()));
        failure(screen, input);
        // For a reader who has the grader, saving a large input is plainer than unpacking it.
        let can_save = number == 0 && shell::needs(save_command).is_none();
        let prefers_saving = can_save && found.needs_size && !found.is_short();
        let whole = found.reproduction().filter(|it| !shell::is_long(it) && !prefers_saving);
        if let Some(command) = whole {
            show_command(screen, QUIET, &found.reproduction_heading(), &command);
        } else if number == 0 {
            show_command(screen, QUIET, "To see it fail", &found.command_after(save_command));
        }
    }
    for found in &explained.findings {
        finding(screen, found);
    }
}

fn show_command(screen: &mut Screen, style: Style, heading: &str, command: &str) {
    screen.heading(style, format!("{heading}:"));
    screen.block(0, command);
}

fn finding(screen: &mut Screen, found: &FindingResult) {
    let Some((file, line)) = found.place() else { return };
    let style = if found.symptom { WAITING } else { HEADING };
    screen.heading(style, format!("{file}:{line}: {}", found.message));
    if let Some(code) = found.code.iter().find(|code| code.number == line) {
        screen.block(2, &format!("{} | {}", code.number, code.text.trim()));
    }
}

fn failure(screen: &mut Screen, input: &FailingInput) {
    let found = input.explanation;
    if found.needs_size {
        screen.line(PLAIN, "It needs a large input: no small one that was tried fails.");
    }
    for mistake in found.mistakes() {
        screen.line(HEADING, &mistake.hint);
    }
    for found in &input.findings {
        finding(screen, found);
    }
    if let Some(drawing) = input.picture {
        picture::draw(screen, drawing);
    } else if !found.needs_size && !found.expected.is_empty() {
        screen.heading(QUIET, format!("{}:", found.output_heading()));
        screen.block(2, if found.output.is_empty() { "(nothing)" } else { &found.output });
        screen.line(QUIET, "One right answer:");
        screen.block(2, &found.expected);
    }
    if let Some(table) = &found.steps {
        steps(screen, table);
    }
}

fn steps(screen: &mut Screen, table: &StepTable) {
    screen.heading(QUIET, format!("{}:", StepTable::HEADING));
    let cells = |first: &str, code: &str, values: &[String], last: &str| {
        [&[format!("  {first}"), code.to_owned()], values, &[last.to_owned()]].concat()
    };
    let gap =
        |words: &str| (QUIET, cells("...", words, &vec![String::new(); table.variables.len()], ""));
    let mut rows = vec![(QUIET, cells("line", "step", &table.variables, ""))];
    for row in &table.rows {
        rows.extend((row.skipped > 0).then(|| gap(&count(row.skipped, "more step"))));
        rows.push((PLAIN, cells(&table.place(row), &row.code, &row.values, &row.result)));
    }
    rows.extend(table.goes_on.then(|| gap("and so on")));
    screen.table(rows);
}
