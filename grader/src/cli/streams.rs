//! Standard input, output and error.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anstyle::Style;
use anyhow::Result;
use bytes::Bytes;

use class::report::terminal::{BAD, GOOD};
use engine::files::read_bounded;
use model::text::visible;
use model::{Limits, Outcome};

/// Reads a file, or stdin for `-`.
pub fn read(path: &Path) -> Result<Bytes> {
    let bytes = if path == "-" {
        read_bounded(Ok(io::stdin()), path, Limits::DISK)?
    } else {
        read_bounded(File::open(path), path, Limits::DISK)?
    };
    Ok(bytes.into())
}

/// Prints text that may hold our own colours.
pub fn show(text: impl Display) -> Result<()> {
    unless_reader_left(anstream::stdout().write_all(text.to_string().as_bytes()))
}

/// Prints data, byte for byte.
pub fn emit(bytes: impl AsRef<[u8]>) -> Result<()> {
    unless_reader_left(io::stdout().write_all(bytes.as_ref()))
}

/// A reader that stops early, as `head` does, must not change the command's exit status.
fn unless_reader_left(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => Ok(other?),
    }
}

/// Prints a value as JSON.
pub fn emit_json(value: &impl serde::Serialize) -> Result<()> {
    emit(serde_json::to_string_pretty(value)? + "\n")
}

/// Writes a line to stderr, which may be closed.
pub fn tell(message: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", visible(message.as_ref()));
}

/// The colour in which to show an outcome.
pub fn style_of(outcome: &Outcome) -> Style {
    if outcome.is_failure() { BAD } else { GOOD }
}
