//! The error that every parser and constructor returns.

use std::fmt::{self, Display};

/// Why an input was refused: the place, what was expected and what was found.
///
/// Text quoted from the input is escaped and cut short, so the message is safe to print.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputError {
    place: Option<Place>,
    message: String,
}

/// A position in the input, as an editor shows it: in characters, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub line: u64,
    pub column: u64,
}

impl Place {
    pub fn error(self, message: impl Into<String>) -> InputError {
        InputError::new(message).at(self)
    }
}

impl InputError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { place: None, message: message.into() }
    }

    pub(crate) fn unreadable(error: std::io::Error) -> Self {
        Self::new(format!("cannot read the input: {error}"))
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    /// Adds the likely cause of a fault that showed only later.
    pub(crate) fn because(self, cause: impl Display) -> Self {
        Self { message: format!("{}; {cause}", self.message), ..self }
    }

    pub(crate) fn line(&self) -> Option<u64> {
        self.place.map(|place| place.line)
    }
}

impl Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { line, column }) = self.place {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for InputError {}
