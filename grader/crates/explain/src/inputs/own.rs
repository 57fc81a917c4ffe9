//! What an instructor's own suite has to make inputs with.

use std::collections::HashSet;

use bytes::Bytes;
use engine::grade::Grader;
use engine::judge::as_given;
use model::{Case, Lack, Part, Suite, fingerprint};

use super::{Answers, OwnGenerator};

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
    pub(super) answers: Option<Answers>,
    pub(super) hidden_inputs: HashSet<Bytes>,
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
    suite.assignment().is_some()
        || has_pool
        || (suite.reference.is_some() && (has_generator(suite, part) || can_mutate))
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
pub fn is_template(case: &Case) -> bool {
    case.answer().is_some() && case.run.files.is_empty()
}
