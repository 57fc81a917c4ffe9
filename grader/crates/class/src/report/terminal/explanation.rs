//! The smallest failing inputs, with the lines behind them and the commands that show them.

use super::{BAD, HEADING, PLAIN, QUIET, Screen, WAITING, picture};
use crate::report::view::{Explained, ExplanationView, FindingView};

/// Adds what a hunt found. `save_command` writes the first input to `failing.in`, if it is too
/// long to paste.
pub fn explanations(screen: &mut Screen, explained: &Explained, save_command: &str) {
    for (number, found) in explained.failures.iter().enumerate() {
        let start = if number == 0 { "On this" } else { "Another failure, on this" };
        screen.heading(BAD, format!("{start} {}: {}", found.about, found.outcome));
        failure(screen, found);
        if let Some(command) = &found.reproduction {
            screen.heading(QUIET, "To see it fail:");
            screen.block(0, command);
        } else if number == 0 {
            screen.heading(QUIET, "To see it fail:");
            screen.block(0, &format!("{save_command}\n{} < failing.in", found.command));
        }
    }
    for found in &explained.findings {
        finding(screen, found);
    }
}

fn finding(screen: &mut Screen, found: &FindingView) {
    let style = if found.is_symptom { WAITING } else { HEADING };
    screen.heading(style, format!("{}:{}: {}", found.file, found.line, found.message));
    if let Some(code) = found.code.iter().find(|code| code.number == found.line) {
        screen.block(2, &format!("{} | {}", code.number, code.text.trim()));
    }
}

fn failure(screen: &mut Screen, found: &ExplanationView) {
    if found.needs_size {
        screen.line(PLAIN, "It needs a large input: no small one that was tried fails.");
    }
    for hint in &found.hints {
        screen.line(HEADING, hint);
    }
    for found in &found.findings {
        finding(screen, found);
    }
    if let Some(drawing) = &found.picture {
        picture::draw(screen, drawing);
    } else if !found.needs_size && !found.expected.is_empty() {
        screen.heading(QUIET, "You print:");
        screen.block(2, if found.output.is_empty() { "(nothing)" } else { &found.output });
        screen.line(QUIET, "One right answer:");
        screen.block(2, &found.expected);
    }
}
