//! One check in full: what the program was given, and what it did.

use super::{BAD, GOOD, HEADING, QUIET, Screen};
use engine::judge::PreparedCase;
use model::text::{decode, seconds, size};
use model::{Channel, CheckResult, ProgramRun};

/// One check, with all that the program was given, all that it did, and the outcome.
pub fn whole_run(result: &CheckResult, case: Option<&PreparedCase>) -> Screen {
    let mut screen = Screen::default();
    if let Some(run) = &result.run {
        screen.line(
            QUIET,
            format!(
                "$ {}",
                shlex::try_join(run.argv.iter().map(String::as_str)).unwrap_or_default()
            ),
        );
        match case {
            Some(case) => show_case(&mut screen, case),
            None => show_if_any(&mut screen, "Details", result.details.as_bytes()),
        }
        show_run(&mut screen, run);
    }
    let style = if result.outcome.is_failure() { BAD } else { GOOD };
    screen.heading(style, result.outcome.to_string());
    screen
}

fn show_case(screen: &mut Screen, case: &PreparedCase) {
    show_if_any(screen, "Input", &case.run().stdin);
    for (path, bytes) in case.run().files.files() {
        show_if_any(screen, &format!("Input file {path}"), bytes);
    }
    for golden in &case.expect.goldens {
        let title = match &golden.channel {
            Channel::Stdout => "Golden output".to_owned(),
            other => format!("Expected for {other}"),
        };
        show_if_any(screen, &title, golden.bytes.as_deref().unwrap_or_default());
    }
}

fn show_run(screen: &mut Screen, run: &ProgramRun) {
    let execution = &run.execution;
    screen.heading(HEADING, "Output");
    screen.block(0, &decode(&execution.stdout));
    for (path, bytes) in execution.written.files() {
        show_if_any(screen, &format!("Written to {path}"), bytes);
    }
    show_if_any(screen, "Stderr", &execution.stderr);
    let memory = size(execution.peak_memory);
    screen.heading(QUIET, format!("It used {} of CPU time and {memory}", seconds(execution.cpu)));
}

fn show_if_any(screen: &mut Screen, title: &str, bytes: &[u8]) {
    if !bytes.is_empty() {
        screen.heading(HEADING, title);
        screen.block(0, &decode(bytes));
    }
}
