//! A smallest failing input, with the way to see it fail.

use super::{BAD, HEADING, PLAIN, QUIET, Screen, picture};
use crate::model::Explanation;

/// `save` is a command that writes the input to `failing.in`, for one too long to paste.
pub fn explanation(screen: &mut Screen, found: &Explanation, save: &str) {
    screen.heading(BAD, format!("On this {}: {}", found.about, found.outcome()));
    if found.needs_size {
        screen.line(PLAIN, "It needs a large input: no small one that was tried fails.");
    }
    if let Some(mistake) = &found.mistake {
        screen.line(HEADING, &mistake.hint);
    }
    if let Some(drawing) = found.picture.as_ref().filter(|_| !found.needs_size) {
        picture::draw(screen, drawing);
    }
    screen.heading(QUIET, "To see it fail:");
    if found.is_short() {
        screen.block(0, &found.reproduction());
    } else {
        screen.block(0, &format!("{save}\n{} < failing.in", found.command));
    }
}
