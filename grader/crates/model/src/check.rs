//! The kinds of automatic check that a part can have.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Case, SuiteProgram, Tree};
use crate::keys::{Words, is_default};

/// What a part checks.
#[derive(Clone, Debug, Default, Serialize)]
pub enum Check {
    /// A person marks it.
    #[default]
    Manual,
    /// The program runs on each case, and its output is judged.
    Output { cases: Vec<Case>, valgrind: Option<Valgrind> },
    /// The student's functions are called.
    Unit(UnitTests),
    /// The student's input generator is run.
    Generator(GeneratorTest),
    /// The course's own tests are run by a command.
    Command(CommandTests),
}

/// What the rest of the grader knows of a check. Only the code that runs it needs its kind.
#[derive(Default)]
pub struct CheckFacts<'a> {
    /// Whether it runs the student's whole program on cases.
    pub runs_cases: bool,
    /// Whether it is made of tests that call the student's code.
    pub has_tests: bool,
    /// Whether the suite's reference is not the work that it checks, and so proves nothing.
    pub skips_reference: bool,
    /// Whether its checks may share one run. They then run in turn, and with their full limits.
    pub shares_a_run: bool,
    pub needs_valgrind: bool,
    /// The student's files that it names.
    pub sources: &'a [String],
    /// The suite's program that is built with the student's code.
    pub harness: Option<&'a SuiteProgram>,
    /// A shell command that builds and runs all that it needs.
    pub command: Option<&'a str>,
    /// The suite's files that it copies over the submission.
    pub files: Option<&'a Tree>,
}

impl Check {
    /// Its facts. Secrets are kept out of runs and kits only in the files that are listed here.
    pub fn facts(&self) -> CheckFacts<'_> {
        let usual = CheckFacts::default();
        match self {
            Check::Manual => CheckFacts { skips_reference: true, ..usual },
            Check::Output { valgrind, .. } => {
                CheckFacts { runs_cases: true, needs_valgrind: valgrind.is_some(), ..usual }
            }
            Check::Unit(unit) => CheckFacts {
                has_tests: true,
                sources: &unit.sources,
                harness: Some(&unit.harness),
                ..usual
            },
            Check::Generator(_) => {
                CheckFacts { skips_reference: true, shares_a_run: true, ..usual }
            }
            Check::Command(tests) => CheckFacts {
                has_tests: true,
                shares_a_run: true,
                command: Some(&tests.command),
                files: Some(&tests.files),
                ..usual
            },
        }
    }
}

/// What valgrind must not find, besides memory errors.
#[derive(Clone, Debug, Serialize)]
pub struct Valgrind {
    /// The kinds of leak that fail, in valgrind's words.
    pub leaks: Vec<LeakKind>,
}

/// A kind of memory leak, as valgrind names it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LeakKind {
    Definite,
    Indirect,
    Possible,
    Reachable,
}

/// `unit`: tests in C or C++ that call the student's functions.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnitTests {
    /// The path of the file that holds the tests.
    pub harness: SuiteProgram,
    /// The student's files under test.
    pub sources: Vec<String>,
    /// The names of the tests.
    pub tests: Vec<String>,
    /// More flags for the compiler and the linker, as a line or a list.
    #[serde(with = "Words", default, skip_serializing_if = "is_default")]
    pub flags: Vec<String>,
}

/// `generator`: a check of the student's own input generator.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GeneratorTest {
    /// The name of the student's generator.
    pub program: String,
    /// The sizes of input to ask it for.
    pub sizes: Vec<u32>,
    /// Whether the part is skipped, and not failed, while there is no such program.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
}

/// A course's own tests, which one shell command runs.
#[derive(Clone, Debug, Serialize)]
pub struct CommandTests {
    /// The suite's files, which are copied over the submission.
    pub files: Tree,
    pub command: String,
    pub report: ReportFormat,
    /// The names of the tests. Empty if the report is the exit status, or until `bless` lists them.
    pub tests: Vec<String>,
    /// Where `bless` writes the names, if the suite does not state them.
    #[serde(skip)]
    pub list_path: Option<PathBuf>,
}

/// How a command says which of its tests passed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum ReportFormat {
    /// It is one test, which passes if the command exits with status 0.
    Exit,
    /// The Test Anything Protocol, on stdout.
    Tap,
    /// JUnit's XML, in a file.
    Junit,
    /// What `python3 -m unittest -v` prints.
    Unittest,
    /// A regex for a line of its output. The first group is the test's name.
    Pattern(String),
}

impl ReportFormat {
    /// The format that the key `report` names. Any other text is a pattern.
    pub fn from_setting(text: &str) -> ReportFormat {
        match text.to_lowercase().as_str() {
            "exit" => ReportFormat::Exit,
            "tap" => ReportFormat::Tap,
            "junit" => ReportFormat::Junit,
            "unittest" => ReportFormat::Unittest,
            _ => ReportFormat::Pattern(text.to_owned()),
        }
    }

    /// The value of the key `report`.
    pub fn setting(&self) -> &str {
        match self {
            ReportFormat::Exit => "exit",
            ReportFormat::Tap => "tap",
            ReportFormat::Junit => "junit",
            ReportFormat::Unittest => "unittest",
            ReportFormat::Pattern(pattern) => pattern,
        }
    }
}
