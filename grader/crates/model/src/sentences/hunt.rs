//! The words for what a hunt learns about a suite.

use crate::text::{clip, one_line, quote};
use crate::{Culprit, Lack, SuiteFault};

/// A sentence for the staff, with the input.
pub fn suite_fault(fault: &SuiteFault) -> String {
    let place = match &fault.input {
        Some(input) => format!(" on the input {}, which no student is shown", quote(input)),
        None => String::new(),
    };
    let why = one_line(&clip(&fault.message, 300));
    format!("the suite's {} fails{place}: {why}", culprit(fault.culprit))
}

/// What the suite's author calls it.
pub fn culprit(culprit: Culprit) -> &'static str {
    match culprit {
        Culprit::Generator => "generator",
        Culprit::Validator => "validator",
        Culprit::Reference => "reference",
        Culprit::Checker => "checker",
        Culprit::Examples => "examples.toml",
    }
}

/// What the suite's author can add.
pub fn lack(lack: Lack) -> &'static str {
    match lack {
        Lack::GeneratorOrValidator => {
            "To try new inputs, the suite needs a generator (`generate`) or a `validator`."
        }
        Lack::VisibleGenerator => {
            "To try new inputs, a visible part needs the generator too. `count = 0` adds no case."
        }
        Lack::Reference => "To try new inputs, the suite needs a `reference` to answer them.",
    }
}
