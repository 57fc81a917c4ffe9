//! A smallest failing input, with the command that shows the failure.

use super::{BAD, HEADING, PLAIN, QUIET, Screen, picture};
use crate::model::Explanation;
use crate::report::view::ExplanationView;

/// Adds what a hunt found. See [`explanation_view`] for `save_command`.
pub fn explanation(screen: &mut Screen, found: &Explanation, save_command: &str) {
    explanation_view(screen, &ExplanationView::new(found), save_command);
}

/// Adds a failing input. `save_command` writes it to `failing.in`, if it is too long to paste.
pub fn explanation_view(screen: &mut Screen, found: &ExplanationView, save_command: &str) {
    screen.heading(BAD, format!("On this {}: {}", found.about, found.outcome));
    if found.needs_size {
        screen.line(PLAIN, "It needs a large input: no small one that was tried fails.");
    }
    if let Some(hint) = &found.hint {
        screen.line(HEADING, hint);
    }
    if let Some(drawing) = &found.picture {
        picture::draw(screen, drawing);
    } else if !found.needs_size && !found.expected.is_empty() {
        screen.heading(QUIET, "You print:");
        screen.block(2, if found.output.is_empty() { "(nothing)" } else { &found.output });
        screen.line(QUIET, "One right answer:");
        screen.block(2, &found.expected);
    }
    screen.heading(QUIET, "To see it fail:");
    match &found.reproduction {
        Some(command) => screen.block(0, command),
        None => screen.block(0, &format!("{save_command}\n{} < failing.in", found.command)),
    }
}
