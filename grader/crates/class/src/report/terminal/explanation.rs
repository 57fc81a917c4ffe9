//! The smallest failing inputs, with the lines behind them and the commands that show them.

use model::FindingResult;

use super::{BAD, HEADING, PLAIN, QUIET, Screen, WAITING, picture};
use crate::report::view::{Explained, FailingInput};

/// Adds what a hunt found. `save_command` writes the first input to `failing.in`, if it is too
/// long to paste.
pub fn explanations(screen: &mut Screen, explained: &Explained, save_command: &str) {
    for (number, input) in explained.failures.iter().enumerate() {
        let found = input.explanation;
        let start = if number == 0 { "On this" } else { "Another failure, on this" };
        screen.heading(BAD, format!("{start} {}: {}", found.about, found.outcome()));
        failure(screen, input);
        if found.is_short() {
            screen.heading(QUIET, "To see it fail:");
            screen.block(0, &found.reproduction());
        } else if number == 0 {
            screen.heading(QUIET, "To see it fail:");
            screen.block(0, &format!("{save_command}\n{} < failing.in", found.command));
        }
    }
    for found in &explained.findings {
        finding(screen, found);
    }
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
        screen.heading(QUIET, "You print:");
        screen.block(2, if found.output.is_empty() { "(nothing)" } else { &found.output });
        screen.line(QUIET, "One right answer:");
        screen.block(2, &found.expected);
    }
}
