//! An assignment's rubric, its cases and its way of building.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Case, Language, LateRules, Limits, Tree, stem};
use crate::text::{list, quote};

/// The folder, in a student's own, that holds the suite for `make test`.
pub const KIT: &str = "pathgrade-kit";

/// The text in a generator's arguments that stands for the seed.
pub const SEED_PLACEHOLDER: &str = "{seed}";

/// An assignment's rubric and cases, checked and held in memory.
#[derive(Clone, Debug, Serialize)]
pub struct Suite {
    pub name: String,
    pub title: String,
    pub judge: JudgeSpec,
    pub build: BuildSpec,
    /// The limits of a case, unless its part has others.
    pub limits: Limits,
    pub parts: Vec<Part>,
    pub deductions: Vec<Deduction>,
    pub evidence: Evidence,
    /// These are not in the suite's hash, because an extension changes nothing that was run.
    #[serde(skip)]
    pub late: LateRules,
    /// The program that `bless` runs, where the judge is not a built-in assignment.
    #[serde(skip)]
    pub reference: Option<SuiteProgram>,
    /// Inputs that the suite's own generators write when it is blessed.
    #[serde(skip)]
    pub generated_inputs: Vec<GeneratedInput>,
    /// The folders of its files, which student code must not see. Empty for a built-in suite.
    #[serde(skip)]
    pub folders: Vec<PathBuf>,
}

impl Suite {
    /// Every case, with its part, in the rubric's order.
    pub fn cases(&self) -> impl Iterator<Item = (&Part, &Case)> {
        self.parts.iter().flat_map(|part| part.cases().iter().map(move |case| (part, case)))
    }

    /// The one check that a person means by `name` or `Part/name`.
    pub fn find_check(&self, wanted: &str) -> Result<(&Part, String), String> {
        let mut found = Vec::new();
        let mut full_names = Vec::new();
        for part in &self.parts {
            for name in part.check_names() {
                let full_name = format!("{}/{name}", part.name);
                if name.eq_ignore_ascii_case(wanted) || full_name.eq_ignore_ascii_case(wanted) {
                    found.push((part, name));
                    full_names.push(full_name);
                }
            }
        }
        match found.len() {
            0 => Err(format!("the suite has no case called {}", quote(wanted))),
            1 => Ok(found.remove(0)),
            _ => Err(format!("{} could be any of {}", quote(wanted), list(full_names, 8))),
        }
    }

    /// The arguments that the program gets in the first case.
    pub fn usual_args(&self) -> &[String] {
        match self.cases().next() {
            Some((_, case)) => self.build.passed(&case.run.args),
            None => &[],
        }
    }

    /// The built-in assignment whose rules it follows.
    pub fn assignment(&self) -> Option<&str> {
        match &self.judge {
            JudgeSpec::Assignment(name) => Some(name),
            _ => None,
        }
    }

    /// The total of the parts' points, without the bonus parts.
    pub fn max_score(&self) -> f64 {
        self.parts.iter().filter(|part| !part.bonus).map(|part| part.points).sum()
    }
}

/// How an output is judged.
#[derive(Clone, Debug, Serialize)]
pub enum JudgeSpec {
    /// It must equal the golden output, apart from line ends and trailing space.
    Exact,
    /// It must have the golden output's words. Numbers may differ by `tolerance`.
    Tokens { tolerance: Option<f64> },
    /// The built-in assignment with this name judges it.
    Assignment(String),
    /// The suite's own program judges it.
    Checker(Checker),
}

/// An instructor's own judging program.
#[derive(Clone, Debug, Serialize)]
pub struct Checker {
    pub convention: Convention,
    pub program: SuiteProgram,
    pub args: Vec<String>,
}

/// How a checker is called, and how it answers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Convention {
    Kattis,
    Testlib,
}

/// A program that comes with a suite, as source or ready to run.
#[derive(Clone, Debug, Serialize)]
pub struct SuiteProgram {
    /// Its main file, among `files`.
    pub main: String,
    pub files: Tree,
}

/// An input file that is whatever `generator` prints when run with `args`.
#[derive(Clone, Debug)]
pub struct GeneratedInput {
    /// Where `bless` writes it.
    pub path: PathBuf,
    pub generator: SuiteProgram,
    /// The arguments, with `{seed}` still in them. See [`fill_seed`].
    pub args: Vec<String>,
    /// The seed of this input.
    pub seed: u64,
}

/// A generator's arguments, with `seed` in place of each `{seed}`.
pub fn fill_seed(args: &[String], seed: u64) -> Vec<String> {
    args.iter().map(|arg| arg.replace(SEED_PLACEHOLDER, &seed.to_string())).collect()
}

/// An example submission, and what the suite should give it.
#[derive(Clone, Debug)]
pub struct Example {
    pub name: String,
    pub about: String,
    pub files: Tree,
    pub expect: Expectation,
    /// Exactly the parts in which it loses points, where the suite says.
    pub loses: Option<Vec<String>>,
    /// The name that a diagnosis should give.
    pub mistake: Option<String>,
    /// Whether a hunt is known not to name `mistake` yet.
    pub known_miss: bool,
}

/// The result that an example should get.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    /// Full points.
    Right,
    /// Less than full points.
    Wrong,
    /// Full points, and a failed advisory case.
    Advisory,
}

/// How a submission becomes a program.
#[derive(Clone, Debug, Serialize)]
pub struct BuildSpec {
    /// The file that the build must produce.
    pub program: String,
    /// A shell command that replaces the student's Makefile.
    pub command: Option<String>,
    /// How to start what `command` built, if not as `./program`.
    pub run: Option<Vec<String>>,
    /// Whether the handout asks for a Makefile, so that a build without one is a fallback.
    pub makefile: bool,
    /// Compile lines to try in turn, with `{program}` and `{sources}` still to be filled in.
    pub compile: BTreeMap<Language, Vec<Vec<String>>>,
    /// The other programs in a submission, whose sources are not this one's.
    pub other_programs: Vec<String>,
    /// Starter files that are added where a submission lacks them.
    pub provided: Tree,
    /// Another version of `provided`, for C or C++ work that was written for that one.
    pub provided_fallback: Tree,
    /// Starter files that replace a student's copies.
    pub protected: Tree,
    pub limits: Limits,
    /// Whether a case's arguments go to the program. If not they go only to the judge, and cases
    /// with the same input share one run.
    pub passes_args: bool,
    pub harness: Option<Harness>,
    /// The languages that a submission may be in. Empty for all of them.
    pub languages: Vec<Language>,
}

/// The instructor's `main`, for students who write only some functions or a class.
#[derive(Clone, Debug, Serialize)]
pub struct Harness {
    /// It is used for a submission that has this file.
    pub file: String,
    /// Its own sources.
    pub files: Tree,
    /// The commands that build it.
    pub build: Vec<Vec<String>>,
    /// The command that runs it.
    pub run: Vec<String>,
    /// Roughly what one run costs, where a native program's costs 1.
    pub pace: u32,
    /// Replaces every case's time limit, for a harness that is slow and has a limit of its own.
    pub time: Option<Duration>,
    /// The instructor's files, which replace a student's copies.
    pub supplied: Tree,
    /// Whether `supplied` holds the suite's stand-ins, because the course's files were not named.
    pub is_stand_in: bool,
    /// The names of the supplies that have stand-ins in their place.
    pub stand_in_names: Vec<String>,
    /// A sentence for each supply that is missing. The suite's hash includes these.
    pub missing: Vec<String>,
}

impl BuildSpec {
    /// The arguments that the program gets, in a case that has `args`.
    pub fn passed<'a>(&self, args: &'a [String]) -> &'a [String] {
        if self.passes_args { args } else { &[] }
    }

    /// Whether the file is named for one of the `other_programs`.
    pub fn is_another_program(&self, path: &str) -> bool {
        self.other_programs.iter().any(|name| stem(path).eq_ignore_ascii_case(name))
    }

    /// How to build `program` when every setting is at its default.
    pub fn plain(program: &str) -> BuildSpec {
        BuildSpec {
            program: program.to_owned(),
            command: None,
            run: None,
            makefile: false,
            compile: BTreeMap::new(),
            other_programs: Vec::new(),
            provided: Tree::default(),
            provided_fallback: Tree::default(),
            protected: Tree::default(),
            limits: Limits::BUILD,
            passes_args: true,
            harness: None,
            languages: Vec::new(),
        }
    }
}

/// One line of the rubric.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    /// Whether its points are left out of the maximum.
    pub bonus: bool,
    /// Whether its cases are kept from students.
    pub hidden: bool,
    /// Whether it gives only feedback, and no points.
    pub advisory: bool,
    /// Whether each member of a group has a mark of their own.
    pub each_person: bool,
    /// Whether it is skipped for a submission that is a whole program.
    pub needs_harness: bool,
    pub limits: Limits,
    /// By check name. A check that is not listed weighs 1.
    pub weights: BTreeMap<String, f64>,
    pub check: Check,
}

impl Part {
    /// Its cases. Only a part that checks output has any.
    pub fn cases(&self) -> &[Case] {
        match &self.check {
            Check::Output { cases, .. } => cases,
            _ => &[],
        }
    }

    /// The name of each automatic check, in order.
    pub fn check_names(&self) -> Vec<String> {
        match &self.check {
            Check::Manual => Vec::new(),
            Check::Output { cases, .. } => cases.iter().map(|case| case.name.clone()).collect(),
            Check::Unit(unit) => unit.tests.clone(),
            Check::Generator(generator) => {
                generator.sizes.iter().map(|n| format!("{}-{n}", generator.program)).collect()
            }
        }
    }
}

/// How the results of a part's checks become its points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// Each check earns its share.
    #[default]
    Proportional,
    /// The points are earned only if every check passes.
    AllOrNothing,
    /// In proportion, but with any failure at most `cap` of the points.
    Capped { cap: f64 },
}

/// What a part checks.
#[derive(Clone, Debug, Serialize)]
pub enum Check {
    /// A person marks it.
    Manual,
    /// The program runs on each case, and its output is judged.
    Output { cases: Vec<Case>, valgrind: Option<Valgrind> },
    /// The student's functions are called.
    Unit(UnitTests),
    /// The student's input generator is run.
    Generator(GeneratorTest),
}

/// What valgrind must not find, besides memory errors.
#[derive(Clone, Debug, Serialize)]
pub struct Valgrind {
    /// The kinds of leak that fail, in valgrind's words.
    pub leaks: Vec<LeakKind>,
}

/// A kind of memory leak, as valgrind names it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LeakKind {
    Definite,
    Indirect,
    Possible,
    Reachable,
}

/// Tests in C that are linked with the student's sources.
#[derive(Clone, Debug, Serialize)]
pub struct UnitTests {
    pub harness: SuiteProgram,
    /// The student's files under test.
    pub sources: Vec<String>,
    /// The names of the tests.
    pub tests: Vec<String>,
}

/// A check of the student's own input generator.
#[derive(Clone, Debug, Serialize)]
pub struct GeneratorTest {
    pub program: String,
    /// The sizes of input to ask it for.
    pub sizes: Vec<u32>,
    /// Whether the part is skipped, rather than failed, while there is no such program.
    pub optional: bool,
}

/// Points that a marker may take off, up to a cap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deduction {
    pub name: String,
    pub max: f64,
}

/// What to look for, to help the marker. It changes no score.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Evidence {
    /// File names, which may hold wildcards.
    pub required: Vec<String>,
    /// The first cell of each row that the README's table must have.
    pub table_rows: Vec<u32>,
}
