//! `[[part]]`: its keys, the kinds of check that they declare, and what scoring keeps of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::keys::{
    Strings, Words, about, bad, check_amount, check_program_name, check_regex, first_repeated,
    is_default,
};
use crate::{
    Case, CaseSettings, Checker, LimitSettings, Limits, RubricItem, RubricPart, SuiteProgram, Tree,
};

/// The `program` of a part with `calls` or a `doctest`. No suite can give a program this name.
pub const CALLS_PROGRAM: &str = ".calls";

/// The name of the one check in a part with `student_cases`.
pub const STUDENT_CASES_CHECK: &str = "own cases";

/// `[[part]]`: one line of the rubric, with one kind of check.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// The part's name.
    pub name: String,
    /// Required, unless the part is advisory.
    #[serde(default)]
    pub points: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scoring: ScoringSetting,
    /// For `capped`: the largest share of the points that a part with a failure earns.
    pub cap: Option<f64>,
    /// Earlier parts that must be passed in full, or this one earns nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requires: Vec<String>,
    /// For a Kattis checker or interactor: the number in `score.txt` that earns a whole case.
    pub full_score: Option<f64>,
    /// Whether its points are left out of the maximum.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bonus: bool,
    /// Whether its cases are kept from students.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Whether it gives only feedback, and no points.
    #[serde(default, skip_serializing_if = "is_default")]
    pub advisory: bool,
    /// Whether a person marks it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub manual: bool,
    /// With `manual`: whether each member of a group has a mark of their own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub each_person: bool,
    /// With `manual`: the reasons for which a marker can take points off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub items: Vec<RubricItem>,
    /// Whether it is skipped for a submission that is a whole program.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_harness: bool,
    /// Replaces some of the suite's limits.
    #[serde(rename = "limits", default, skip_serializing_if = "is_default")]
    pub own_limits: LimitSettings,
    /// The weight of each case, by name. The default is 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weights: BTreeMap<String, f64>,
    /// Patterns for input files, each beside its golden file.
    #[serde(rename = "cases", with = "Strings", default, skip_serializing_if = "is_default")]
    pub case_patterns: Vec<String>,
    /// A pattern with one `*`, for the instructor's own input files.
    pub inputs: Option<String>,
    /// The pattern for their golden files. Its `*` stands for the same text.
    pub outputs: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generate: Vec<GenerateSettings>,
    /// Calls of the student's functions, spelled as in Python. `bless` records the answers.
    pub calls: Option<Vec<String>>,
    /// A file of `>>>` examples with their answers, for a submission in Python.
    pub doctest: Option<String>,
    /// A regex that captures the values in an output, so that other wording still earns points.
    pub values: Option<String>,
    /// With `values`: the share of a case that needs the exact wording. The default is 0.1.
    pub format_share: Option<f64>,
    /// The program that the cases run, if it is not the suite's.
    pub program: Option<String>,
    /// The exit status of every case that does not state its own.
    pub exit: Option<u8>,
    /// Talks with the program in each case, and judges it.
    pub interactor: Option<Checker>,
    /// The arguments of the suite's `validator`, for this part's inputs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub validator_args: Vec<String>,
    /// The arguments of every case. `{input}` and `{output}` stand for the names of files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<String>,
    /// Whether the cases must also pass valgrind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub valgrind: bool,
    /// With `valgrind`: the kinds of leak that fail.
    pub leaks: Option<Vec<LeakKind>>,
    pub unit: Option<UnitTests>,
    pub generator: Option<GeneratorTest>,
    /// A pattern for the student's own cases. They are scored by the wrong programs that they catch.
    pub student_cases: Option<String>,
    /// A shell command that runs the course's own tests.
    pub command: Option<String>,
    /// For `command`: patterns for the suite's files that are copied over the submission.
    #[serde(with = "Strings", default, skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    /// For `command`: the folder in which `files` are found. The default is the suite's.
    pub files_from: Option<String>,
    /// For `command`: `exit` (the default), `tap`, `junit`, `unittest`, or a regex for a test's line.
    pub report: Option<String>,
    /// For `command`: the names of the tests in the report. Without it, `bless` lists them.
    pub tests: Option<Vec<String>>,
    #[serde(rename = "case", default, skip_serializing_if = "is_default")]
    pub whole_cases: Vec<CaseSettings>,

    /// What it checks. See [`Part::with_check`].
    #[serde(skip)]
    pub check: Check,
    #[serde(skip)]
    pub limits: Limits,
    /// In a visible part, the cases that its pattern took from a hidden part. They stay hidden.
    #[serde(skip)]
    pub secret_cases: BTreeSet<String>,
    /// Where each of its `calls` is written, by the case's name.
    #[serde(skip)]
    pub call_lines: BTreeMap<String, usize>,
    /// The examples of its `doctest`, without the prose around them.
    #[serde(skip)]
    pub doctest_examples: String,
}

impl Part {
    /// Fails if a key has a wrong value, or does not fit the others.
    pub fn check_keys(&self) -> Result<()> {
        self.check_keys_fit()?;
        ensure!(!self.advisory || self.points == 0.0, "an advisory part has no points");
        check_amount("points", self.points)?;
        match (self.scoring, self.cap) {
            (ScoringSetting::Capped, Some(0.0..=1.0)) => {}
            (ScoringSetting::Capped, _) => {
                bail!("`scoring = \"capped\"` needs a `cap` from 0 to 1")
            }
            (_, Some(_)) => {
                bail!("`cap` needs `scoring = \"capped\"`; remove it for another scoring")
            }
            (_, None) => {}
        }
        for (name, &weight) in &self.weights {
            check_amount("a weight", weight)?;
            ensure!(weight > 0.0, "the weight of {name:?} should be above 0");
        }
        if let Some(pattern) = &self.values {
            check_regex(pattern).map_err(about("values"))?;
        }
        ensure!(
            self.format_share.is_none_or(|share| (0.0..1.0).contains(&share)),
            bad("format_share", "`format_share` should be at least 0, and below 1")
        );
        self.check_items().map_err(about("items"))?;
        self.program.as_deref().map_or(Ok(()), check_program_name)
    }

    /// Fails if a key is there without the one that it needs, or with one that it cannot work with.
    fn check_keys_fit(&self) -> Result<()> {
        let has_calls = self.calls.is_some() || self.doctest.is_some();
        let has_cases = self.inputs.is_some()
            || self.outputs.is_some()
            || !self.case_patterns.is_empty()
            || (!self.generate.is_empty() && self.calls.is_none())
            || !self.whole_cases.is_empty();
        let with_cases = (has_cases, if has_calls { "`cases`" } else { "cases to run" });
        let with_command = (self.command.is_some(), "a `command`");
        for (key, is_set, (is_met, need)) in [
            ("valgrind", self.valgrind && self.calls.is_none(), with_cases),
            ("values", self.values.is_some(), with_cases),
            ("format_share", self.format_share.is_some(), (self.values.is_some(), "`values`")),
            (
                "args",
                (has_calls || self.student_cases.is_some()) && !self.args.is_empty(),
                with_cases,
            ),
            ("program", self.program.is_some(), with_cases),
            ("exit", self.exit.is_some(), with_cases),
            ("full_score", self.full_score.is_some(), with_cases),
            ("requires", !self.requires.is_empty(), (!self.manual, "an automatic part")),
            ("interactor", self.interactor.is_some(), with_cases),
            ("validator_args", !self.validator_args.is_empty(), with_cases),
            ("files", !self.files.is_empty(), with_command),
            ("files_from", self.files_from.is_some(), with_command),
            ("report", self.report.is_some(), with_command),
            ("tests", self.tests.is_some(), with_command),
            ("leaks", self.leaks.is_some(), (self.valgrind, "`valgrind = true`")),
            ("items", !self.items.is_empty(), (self.manual, "`manual = true`")),
            ("each_person", self.each_person, (self.manual, "`manual = true`")),
        ] {
            ensure!(is_met || !is_set, bad(key, format!("`{key}` needs {need}")));
        }
        let kinds =
            [has_cases, self.calls.is_some(), self.doctest.is_some(), self.command.is_some()];
        ensure!(
            kinds.into_iter().filter(|&is_set| is_set).count() + self.declared_checks().len() == 1,
            "it needs exactly one of `cases`, `calls`, `doctest`, `command`, `unit`, `generator`, \
             `student_cases` and `manual = true`"
        );
        ensure!(
            self.command.is_none() || self.args.is_empty(),
            bad("args", "`args` cannot be used with a `command`: put them in the command")
        );
        ensure!(
            self.interactor.is_none() || !self.valgrind,
            bad("valgrind", "`valgrind` cannot be used with an `interactor`")
        );
        ensure!(
            self.interactor.is_none() || self.values.is_none(),
            bad("values", "`values` cannot be used with an `interactor`")
        );
        Ok(())
    }

    fn check_items(&self) -> Result<()> {
        for RubricItem { text, deduct } in &self.items {
            ensure!(!text.trim().is_empty(), "an item needs a `text`");
            ensure!(
                (0.0..=self.points).contains(deduct),
                "the item {text:?} should deduct from 0 to {} points",
                self.points
            );
        }
        if let Some(text) = first_repeated(self.items.iter().map(|item| item.text.clone())) {
            bail!("two of its items say {text:?}");
        }
        Ok(())
    }

    /// The programs that its keys name, each with its key.
    pub fn programs_mut(&mut self) -> Vec<(&'static str, &mut SuiteProgram)> {
        let talker = self.interactor.iter_mut().map(|talker| ("interactor", &mut talker.program));
        talker.chain(self.unit.iter_mut().map(|unit| ("unit", &mut unit.harness))).collect()
    }

    /// Each check that one key declares whole. The reader makes the others, from several keys.
    pub fn declared_checks(&self) -> Vec<Check> {
        let mut checks = Vec::from_iter(self.manual.then_some(Check::Manual));
        checks.extend(self.unit.clone().map(Check::Unit));
        checks.extend(self.generator.clone().map(Check::Generator));
        let student_cases = |pattern| StudentCases { pattern, ..StudentCases::default() };
        checks.extend(self.student_cases.clone().map(student_cases).map(Check::StudentCases));
        checks
    }

    /// The part with `check` in place of the keys that it was made from.
    pub fn with_check(self, check: Check) -> Part {
        Part {
            check,
            case_patterns: Vec::new(),
            inputs: None,
            outputs: None,
            generate: Vec::new(),
            calls: None,
            doctest: None,
            exit: None,
            args: Vec::new(),
            whole_cases: Vec::new(),
            unit: None,
            generator: None,
            student_cases: None,
            files: Vec::new(),
            files_from: None,
            tests: None,
            ..self
        }
    }

    /// Puts a check from [`Part::declared_checks`] back in its key, to be written.
    pub fn declare_check(&mut self) {
        match &self.check {
            Check::Unit(unit) => self.unit = Some(unit.clone()),
            Check::Generator(test) => self.generator = Some(test.clone()),
            Check::StudentCases(cases) => self.student_cases = Some(cases.pattern.clone()),
            Check::Manual | Check::Output { .. } | Check::Command(_) => {}
        }
    }

    pub(super) fn clear_staff_keys(&mut self) {
        // A rubric item may give away a written answer.
        self.items.clear();
    }

    /// Clears the keys that turn outcomes into points. If one changes, no check has to run again.
    pub fn clear_scoring_keys(&mut self) {
        self.points = 0.0;
        self.scoring = ScoringSetting::default();
        self.cap = None;
        self.requires.clear();
        self.bonus = false;
        self.weights.clear();
    }

    /// What `scoring` and `cap` say together.
    pub fn scoring(&self) -> Scoring {
        match self.scoring {
            ScoringSetting::Proportional => Scoring::Proportional,
            ScoringSetting::AllOrNothing => Scoring::AllOrNothing,
            ScoringSetting::Capped => Scoring::Capped { cap: self.cap.unwrap_or_default() },
            ScoringSetting::Lowest => Scoring::Lowest,
        }
    }

    /// The folder in which `files` are found, without a `/` at its end.
    pub fn files_root(&self) -> &str {
        self.files_from.as_deref().unwrap_or_default().trim_end_matches('/')
    }

    /// Whether its cases call the student's functions, from `calls` or a `doctest`.
    pub fn calls_functions(&self) -> bool {
        self.program.as_deref() == Some(CALLS_PROGRAM)
    }

    /// Whether its cases are from `calls`, and not from a `doctest`.
    pub fn lists_calls(&self) -> bool {
        self.calls_functions() && self.doctest_examples.is_empty()
    }

    /// Whether a check of it is kept from students.
    pub fn hides(&self, check: &str) -> bool {
        self.hidden || self.secret_cases.contains(check)
    }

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
            Check::StudentCases(_) => vec![STUDENT_CASES_CHECK.into()],
            Check::Command(tests) if tests.report == ReportFormat::Exit => vec!["command".into()],
            Check::Command(tests) => tests.tests.clone(),
            Check::Generator(generator) => {
                generator.sizes.iter().map(|n| format!("{}-{n}", generator.program)).collect()
            }
        }
    }
}

/// What a part checks. A new kind is declared in this file, and run in the engine's `grade/checks.rs`.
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
    /// The student's own cases are run on wrong programs.
    StudentCases(StudentCases),
}

/// `student_cases`, with what the reader adds from the rest of the suite.
#[derive(Clone, Debug, Default, Serialize)]
pub struct StudentCases {
    pub pattern: String,
    /// Whether they call functions, and are no program's input.
    pub are_calls: bool,
    /// Whether every input of the suite's own ends with a line end.
    pub ends_lines: bool,
    pub wrong_examples: Vec<WrongExample>,
    /// A hash of the cases and the validator, which decide what is scored too.
    pub depends_on: String,
}

/// An example that students' cases should catch.
#[derive(Clone, Debug, Serialize)]
pub struct WrongExample {
    pub name: String,
    pub files: Tree,
    /// Its hint, or else the name of its mistake.
    pub advice: Option<String>,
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
    /// Whether it runs the student's cases, and none of their code.
    pub runs_student_cases: bool,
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
            Check::StudentCases(_) => CheckFacts {
                skips_reference: true,
                shares_a_run: true,
                runs_student_cases: true,
                ..usual
            },
            Check::Command(tests) => CheckFacts {
                has_tests: true,
                shares_a_run: true,
                command: Some(&tests.command),
                files: Some(&tests.files),
                ..usual
            },
        }
    }

    /// The `harness` and the `files` of its facts, so that secrets can be taken out of them.
    pub fn harness_and_files_mut(&mut self) -> (Option<&mut SuiteProgram>, Option<&mut Tree>) {
        match self {
            Check::Unit(unit) => (Some(&mut unit.harness), None),
            Check::Command(tests) => (None, Some(&mut tests.files)),
            Check::Manual | Check::Output { .. } | Check::Generator(_) | Check::StudentCases(_) => {
                (None, None)
            }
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
    /// The check that earns the smallest share decides the part's share.
    Lowest,
}

/// The values of `scoring`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ScoringSetting {
    #[default]
    Proportional,
    AllOrNothing,
    Capped,
    Lowest,
}

/// One item of `generate`: random cases, from a built-in assignment or the suite's own program.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GenerateSettings {
    /// How many cases to make. With 0, only hunts use the generator.
    pub count: u16,
    /// For a built-in assignment: how large each input is.
    pub size: Option<u32>,
    /// For a built-in assignment: the kind of input.
    pub style: Option<String>,
    /// The suite's own generator, which `bless` and hunts run.
    pub program: Option<String>,
    /// The arguments of `program`. One of them must hold `{seed}`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
}

impl From<&Part> for RubricPart {
    fn from(part: &Part) -> RubricPart {
        RubricPart {
            name: part.name.clone(),
            points: part.points,
            scoring: part.scoring(),
            requires: part.requires.clone(),
            manual: matches!(part.check, Check::Manual),
            bonus: part.bonus,
            hidden: part.hidden,
            secret_checks: part.secret_cases.iter().cloned().collect(),
            advisory: part.advisory,
            each_person: part.each_person,
            checks: part.check_names(),
            weights: part.weights.clone(),
            items: part.items.clone(),
        }
    }
}
