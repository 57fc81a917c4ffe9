//! An input to a problem, parsed at most once.

use std::any::Any;
use std::sync::OnceLock;

use model::{Checking, Invocation};

/// An invocation, and the form that a problem's capabilities parsed it into.
///
/// Parsing and solving a large input is slow, and several capabilities need the result, so the
/// first one keeps it here for the others.
pub struct Input {
    run: Invocation,
    /// What its case tells a checker.
    pub checking: Checking,
    parsed: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Input {
    /// An input that has not been parsed yet.
    pub fn new(run: Invocation) -> Input {
        Input { run, checking: Checking::default(), parsed: OnceLock::new() }
    }

    /// An input whose parsed form is already known.
    pub fn with_parsed(run: Invocation, parsed: impl Any + Send + Sync) -> Input {
        let parsed = OnceLock::from(Box::new(parsed) as Box<dyn Any + Send + Sync>);
        Input { parsed, ..Input::new(run) }
    }

    /// How a program is run on this input.
    pub fn run(&self) -> &Invocation {
        &self.run
    }

    /// The parsed form, from `parse` if it is not known yet.
    ///
    /// # Panics
    ///
    /// If another problem has parsed this input into another type.
    pub fn parsed<T: Any + Send + Sync, E>(
        &self,
        parse: impl FnOnce(&Invocation) -> Result<T, E>,
    ) -> Result<&T, E> {
        let parsed = match self.parsed.get() {
            Some(parsed) => parsed,
            None => {
                let parsed = parse(&self.run)?;
                self.parsed.get_or_init(|| Box::new(parsed))
            }
        };
        Ok(parsed.downcast_ref().expect("an input belongs to one problem"))
    }
}
