//! Hunts in an instructor's own suite, with whatever that suite has.
//!
//! # Design
//!
//! An input is shown only if it is known to be valid. There are four ways to know that:
//!
//! - The suite's generator made it. `draws` shrinks the generator's random draws and not its
//!   text, so a smaller input is one that the generator could have made too.
//! - The suite's validator allows it. `text` then mutates and shrinks the text itself.
//! - It is in the pool, which was made in one of those ways.
//! - It is one of the suite's cases.

mod answers;
mod draws;
mod fresh;
mod pool;
mod search;
mod text;

use std::collections::HashSet;

use answers::{Answers, Refusal};
use bytes::Bytes;
pub use draws::OwnGenerator;
pub use pool::make_pool;
pub use search::Search;

use engine::grade::Grader;
use engine::judge::as_given;
use model::{Case, Lack, Part, Suite, fingerprint};

/// Who will see the inputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Viewer {
    /// Nothing comes from a hidden part, and no input is that of a secret case.
    Student,
    Staff,
}

/// The suite's programs that make and answer new inputs. All hunts in a class share them.
pub struct OwnPrograms {
    pub generators: Vec<OwnGenerator>,
    answers: Option<Answers>,
    hidden_inputs: HashSet<Bytes>,
}

impl OwnPrograms {
    /// Nothing is built until a hunt needs it.
    pub fn new(grader: &Grader) -> OwnPrograms {
        let suite = &grader.suite;
        let generators = suite.hunt.generators.iter().map(|spec| OwnGenerator::new(grader, spec));
        let inputs = |hidden| {
            let cases = suite.cases().filter(|(part, case)| part.hides(&case.name) == hidden);
            cases.map(|(_, case)| as_given(&case.run).stdin).collect::<HashSet<_>>()
        };
        OwnPrograms {
            generators: generators.collect(),
            answers: if suite.assignment().is_none() { Answers::of(grader) } else { None },
            hidden_inputs: if has_new_inputs(suite) {
                &inputs(true) - &inputs(false)
            } else {
                HashSet::new()
            },
        }
    }

    fn generators_of(&self, part: &Part) -> Vec<&OwnGenerator> {
        self.generators.iter().filter(|generator| generator.spec.part == part.name).collect()
    }
}

impl Viewer {
    /// Whether a hunt for this viewer may use the part.
    pub fn sees(self, part: &Part) -> bool {
        self == Viewer::Staff || !part.hidden
    }
}

/// Whether a hunt in `part` has any input besides the suite's cases.
pub fn makes_inputs(suite: &Suite, part: &Part) -> bool {
    let can_mutate = suite.validator.is_some() && part.cases().iter().any(is_template);
    let has_pool = suite.hunt.pool.iter().any(|case| case.program == part.program);
    has_pool || (suite.reference.is_some() && (has_generator(suite, part) || can_mutate))
}

/// Whether one of the suite's generators is for `part`.
pub fn has_generator(suite: &Suite, part: &Part) -> bool {
    suite.hunt.generators.iter().any(|generator| generator.part == part.name)
}

fn has_new_inputs(suite: &Suite) -> bool {
    suite.assignment().is_none() && suite.parts.iter().any(|part| makes_inputs(suite, part))
}

/// Why a hunt has only the suite's cases. `None` if it has more.
pub fn lack(suite: &Suite, viewer: Viewer) -> Option<Lack> {
    let mut parts = suite.parts.iter().filter(|part| viewer.sees(part));
    if suite.assignment().is_some() || parts.any(|part| makes_inputs(suite, part)) {
        return None;
    }
    Some(if suite.hunt.generators.is_empty() && suite.validator.is_none() {
        Lack::GeneratorOrValidator
    } else if suite.reference.is_none() {
        Lack::Reference
    } else if suite.hunt.generators.is_empty() {
        Lack::GeneratorOrValidator
    } else {
        Lack::VisibleGenerator
    })
}

/// A hash of all that the suite gives a hunt besides its cases. It is empty if that is nothing.
pub fn sources_hash(suite: &Suite) -> String {
    if !has_new_inputs(suite) && suite.hunt.mistakes.is_empty() {
        return String::new();
    }
    let validator_args: Vec<_> = suite.parts.iter().map(|part| &part.validator_args).collect();
    fingerprint(&(&suite.hunt, &suite.reference, &suite.validator, validator_args))
}

/// Whether another input can take the place of this case's. A validator sees only that one input.
fn is_template(case: &Case) -> bool {
    case.answer().is_some() && case.run.files.is_empty()
}
