//! What an instructor's own suite gives a hunt, and what a hunt learns about that suite.

use serde::{Deserialize, Serialize};

use super::{Case, Diagnosis, Part, SuiteProgram, Tree};
use crate::text::{clip, one_line, quote};

/// None of this changes a score.
#[derive(Clone, Debug, Default, Serialize)]
pub struct HuntSources {
    pub generators: Vec<SuiteGenerator>,
    /// The shortest input is first.
    pub pool: Vec<PoolCase>,
    pub mistakes: Vec<ExampleMistake>,
    /// Why `mistakes` could not be read. Grading goes on without them.
    pub examples_error: Option<String>,
}

/// One item of a part's `generate` that names a program.
#[derive(Clone, Debug, Serialize)]
pub struct SuiteGenerator {
    /// The name of its part.
    pub part: String,
    pub program: SuiteProgram,
    /// Its arguments, with `{seed}` still in them.
    pub args: Vec<String>,
    /// What each of its cases is like, apart from the input and the answer.
    pub template: Case,
}

/// A small input with its answer, for hunts in a copy of the suite that has no reference.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PoolCase {
    /// The program that it is for, if that is not the suite's.
    pub program: Option<String>,
    /// For a call, the name of its part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    pub args: Vec<String>,
    pub input: String,
    pub answer: String,
}

impl PoolCase {
    pub fn is_for(&self, part: &Part) -> bool {
        self.program == part.program && self.part.as_ref().is_none_or(|name| *name == part.name)
    }
}

/// A wrong example that has a name and a hint.
#[derive(Clone, Debug, Serialize)]
pub struct ExampleMistake {
    pub diagnosis: Diagnosis,
    pub files: Tree,
}

/// One of the suite's own programs failed during a hunt. Only the staff may see this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("the suite's {culprit} fails{}: {}", on_input(.input.as_deref()), one_line(&clip(.message, 300)))]
pub struct SuiteFault {
    pub culprit: Culprit,
    pub message: String,
    /// The start of the input, which the hunt then left out.
    pub input: Option<String>,
}

fn on_input(input: Option<&str>) -> String {
    let place = input.map(|it| format!(" on the input {}, which no student is shown", quote(it)));
    place.unwrap_or_default()
}

impl SuiteFault {
    /// Adds it to `faults`, unless its culprit has one there already.
    pub fn add_to(self, faults: &mut Vec<SuiteFault>) {
        if faults.iter().all(|earlier| earlier.culprit != self.culprit) {
            faults.push(self);
        }
    }
}

/// Which of the suite's programs is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Culprit {
    #[error("generator")]
    Generator,
    #[error("validator")]
    Validator,
    #[error("reference")]
    Reference,
    #[error("checker")]
    Checker,
    #[error("examples.toml")]
    Examples,
}

/// What a suite needs before a hunt can make new inputs for students.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Lack {
    #[error("To try new inputs, the suite needs a generator (`generate`) or a `validator`.")]
    GeneratorOrValidator,
    /// Its only generators are in hidden parts.
    #[error("To try new inputs, a visible part needs the generator too. `count = 0` adds no case.")]
    VisibleGenerator,
    #[error("To try new inputs, the suite needs a `reference` to answer them.")]
    Reference,
}

/// What a graded class shows about its suite.
#[derive(Default)]
pub struct ClassAudit {
    /// How many submissions have all the automatic points.
    pub accepted: usize,
    /// Those of them that fail another valid input.
    pub wrong: Vec<String>,
    /// The fewest inputs that catch all of `wrong`.
    pub proposals: Vec<CatchingInput>,
    /// Inputs that most accepted programs fail, so that the reference may be the one that is wrong.
    pub suspects: Vec<CatchingInput>,
    pub faults: Vec<SuiteFault>,
    /// Each submission that could not be hunted in, and why.
    pub not_hunted: Vec<(String, String)>,
    pub lack: Option<Lack>,
}

/// What `audit --mutants` found. Its JSON is what `--json` prints.
#[derive(Default, Serialize)]
pub struct MutantAudit {
    /// How many mutants were run.
    pub mutants: usize,
    pub survivors: Vec<Survivor>,
    #[serde(skip)]
    pub inputs: Vec<TellingInput>,
    #[serde(skip)]
    pub faults: Vec<SuiteFault>,
    /// Why no new input could be tried.
    #[serde(skip)]
    pub lack: Option<Lack>,
}

/// A mutant that passes every scored case.
#[derive(Serialize)]
pub struct Survivor {
    pub file: String,
    pub line: u32,
    pub before: String,
    pub after: String,
    /// The smallest input that was found to tell it from the reference.
    pub input: Option<String>,
    /// Whether it was caught, or has been listed, as part of another program.
    #[serde(skip)]
    pub is_repeat: bool,
}

/// An input, and the survivors that fail it.
#[derive(Clone)]
pub struct TellingInput {
    /// The name of the part that it is for.
    pub part: String,
    pub case: Case,
    /// Their places in the audit's list.
    pub catches: std::collections::BTreeSet<usize>,
}

/// An input, and the accepted programs that fail it.
#[derive(Clone)]
pub struct CatchingInput {
    /// The name of the part that it is for.
    pub part: String,
    pub case: Case,
    pub catches: Vec<String>,
    /// The commonest wrong output, and how many programs print it.
    pub commonest: Option<(String, usize)>,
}
