use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Case, Language, LateRules, Limits, Tree, stem};
use crate::text::{list, quote};

/// The folder, in a student's own, that holds the suite for `make test`.
pub const KIT: &str = "pathgrade-kit";

/// An assignment's rubric and cases, checked and held in memory.
#[derive(Clone, Debug, Serialize)]
pub struct Suite {
    pub name: String,
    pub title: String,
    pub judge: JudgeSpec,
    pub build: BuildSpec,
    pub limits: Limits,
    pub parts: Vec<Part>,
    pub deductions: Vec<Deduction>,
    pub evidence: Evidence,
    /// Not in the fingerprint: an extension changes nothing that was run.
    #[serde(skip)]
    pub late: LateRules,
    /// The program that `bless` runs, where the judge is not a built-in assignment.
    #[serde(skip)]
    pub reference: Option<SuiteProgram>,
    /// Inputs that the suite's own generators write when it is blessed.
    #[serde(skip)]
    pub generated_inputs: Vec<GeneratedInput>,
    /// Where its files lie, which student code must not see. Empty for a built-in suite.
    #[serde(skip)]
    pub folders: Vec<PathBuf>,
}

impl Suite {
    pub fn cases(&self) -> impl Iterator<Item = (&Part, &Case)> {
        self.parts.iter().flat_map(|part| part.cases().iter().map(move |case| (part, case)))
    }

    /// The one check that a person means by `name` or `Part/name`.
    pub fn find_check(&self, wanted: &str) -> Result<(&Part, String), String> {
        let whole = |(part, name): &(&Part, String)| format!("{}/{name}", part.name);
        let all = self
            .parts
            .iter()
            .flat_map(|part| part.check_names().into_iter().map(move |name| (part, name)));
        let is_meant = |check: &(&Part, String)| {
            check.1.eq_ignore_ascii_case(wanted) || whole(check).eq_ignore_ascii_case(wanted)
        };
        let mut found: Vec<_> = all.filter(is_meant).collect();
        match found.len() {
            0 => Err(format!("the suite has no case called {}", quote(wanted))),
            1 => Ok(found.remove(0)),
            _ => Err(format!(
                "{} could be any of {}",
                quote(wanted),
                list(found.iter().map(whole), 8)
            )),
        }
    }

    /// The arguments of its first case, where they are the program's.
    pub fn usual_args(&self) -> &[String] {
        self.cases().next().map_or(&[], |(_, case)| self.build.passed(&case.run.args))
    }

    /// The built-in assignment whose rules it follows.
    pub fn assignment(&self) -> Option<&str> {
        match &self.judge {
            JudgeSpec::Assignment(name) => Some(name),
            _ => None,
        }
    }

    /// The points on offer, without the bonus.
    pub fn max_score(&self) -> f64 {
        self.parts.iter().filter(|part| !part.bonus).map(|part| part.points).sum()
    }
}

#[derive(Clone, Debug, Serialize)]
pub enum JudgeSpec {
    Exact,
    Tokens { tolerance: Option<f64> },
    Assignment(String),
    Checker(Checker),
}

/// An instructor's own judging program.
#[derive(Clone, Debug, Serialize)]
pub struct Checker {
    pub convention: Convention,
    pub program: SuiteProgram,
    pub args: Vec<String>,
}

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
    pub path: PathBuf,
    pub generator: SuiteProgram,
    pub args: Vec<String>,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expectation {
    Right,
    Wrong,
    /// Full points, and a failed advisory case.
    Advisory,
}

/// How a submission becomes a program.
#[derive(Clone, Debug, Serialize)]
pub struct BuildSpec {
    pub program: String,
    /// A shell command that replaces the student's Makefile.
    pub command: Option<String>,
    /// How to start what `command` built, if not as `./program`.
    pub run: Option<Vec<String>>,
    /// Whether the handout asks for a Makefile, so that doing without one is a rescue.
    pub makefile: bool,
    /// Compile lines to try in turn, with `{program}` and `{sources}` still to be filled in.
    pub compile: BTreeMap<Language, Vec<Vec<String>>>,
    /// The other programs in a submission, whose sources are not this one's.
    pub other_programs: Vec<String>,
    /// Starter files that are added where a submission lacks them.
    pub provided: Tree,
    /// Starter files that replace a student's copies.
    pub protected: Tree,
    pub limits: Limits,
    /// Whether a case's arguments go to the program. If not they go only to the judge, and cases
    /// with the same input share one run.
    pub passes_args: bool,
    pub harness: Option<Harness>,
}

/// What makes a program of a hand-in that is only part of one.
#[derive(Clone, Debug, Serialize)]
pub struct Harness {
    /// It is used for a hand-in that has this file.
    pub file: String,
    pub files: Tree,
    pub build: Vec<Vec<String>>,
    pub run: Vec<String>,
    /// Roughly what one run costs, where a native program's costs 1.
    pub pace: u32,
    /// Replaces every case's time limit, for a harness that is slow and has a limit of its own.
    pub time: Option<Duration>,
    /// The instructor's files, which replace a student's copies.
    pub supplied: Tree,
    /// Whether those are the suite's own, for want of the course's.
    pub is_stand_in: bool,
    /// A sentence for each supply that was not given.
    pub missing: Vec<String>,
}

impl BuildSpec {
    /// Those of a case's arguments that reach the program.
    pub fn passed<'a>(&self, args: &'a [String]) -> &'a [String] {
        if self.passes_args { args } else { &[] }
    }

    /// Whether the file is named for one of the `other_programs`.
    pub fn is_another_program(&self, path: &str) -> bool {
        self.other_programs.iter().any(|name| stem(path).eq_ignore_ascii_case(name))
    }

    /// The way to build `program` when nothing is said.
    pub fn plain(program: &str) -> BuildSpec {
        BuildSpec {
            program: program.to_owned(),
            command: None,
            run: None,
            makefile: false,
            compile: BTreeMap::new(),
            other_programs: Vec::new(),
            provided: Tree::default(),
            protected: Tree::default(),
            limits: Limits::BUILD,
            passes_args: true,
            harness: None,
        }
    }
}

/// One line of the rubric.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    pub bonus: bool,
    pub hidden: bool,
    pub advisory: bool,
    /// Whether each member of a group has a mark of their own.
    pub each_person: bool,
    /// Whether it is skipped for a whole program.
    pub needs_harness: bool,
    pub limits: Limits,
    /// By check name. A check that is not listed weighs 1.
    pub weights: BTreeMap<String, f64>,
    pub check: Check,
}

impl Part {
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    #[default]
    Proportional,
    AllOrNothing,
}

#[derive(Clone, Debug, Serialize)]
pub enum Check {
    Manual,
    Output { cases: Vec<Case>, valgrind: Option<Valgrind> },
    Unit(UnitTests),
    Generator(GeneratorTest),
}

#[derive(Clone, Debug, Serialize)]
pub struct Valgrind {
    /// The kinds of leak that fail, in valgrind's words.
    pub leaks: Vec<LeakKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LeakKind {
    Definite,
    Indirect,
    Possible,
    Reachable,
}

#[derive(Clone, Debug, Serialize)]
pub struct UnitTests {
    pub harness: SuiteProgram,
    /// The student's files under test.
    pub sources: Vec<String>,
    pub tests: Vec<String>,
}

/// A check of the student's own input generator.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GeneratorTest {
    pub program: String,
    pub sizes: Vec<u32>,
    /// Whether the part is skipped, rather than failed, while there is no such program.
    #[serde(default)]
    pub optional: bool,
}

/// Points that a marker may take off, up to a cap.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deduction {
    pub name: String,
    pub max: f64,
}

/// What to look for on the marker's behalf. It changes no score.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Evidence {
    /// File names, which may hold wildcards.
    pub required: Vec<String>,
    /// The first cell of each row that the README's table must have.
    pub table_rows: Vec<u32>,
}
