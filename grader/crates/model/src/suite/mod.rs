//! The tables of `assignment.toml`. Each key is declared once, as a field.
//!
//! Reading, kits, bundles, the suite's hash and the JSON schema all follow from that field. Give
//! it `skip_serializing_if`, unless it is an `Option`, so that it changes no older suite's hash.
//! The file that declares a table also has the table's other rules:
//!
//! | If the key | Add it to |
//! |---|---|
//! | can have a wrong value | `check_keys` |
//! | names files | `files_mut` or `programs_mut` |
//! | must not reach students | `clear_staff_keys` |
//! | changes no run and no score | `clear_unhashed_keys` |
//!
//! A field with `#[serde(skip)]` is not a key. The reader fills it in from keys and files.

mod build;
mod limits;
mod part;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
pub use build::*;
pub use limits::*;
pub use part::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::keys::{about, bad, check_amount, check_program_name, check_regex, is_default};
use crate::{
    AddedLanguage, Case, Hints, HuntSources, LateRules, Limits, Rubric, Rule, SecretFiles,
    Signatures, SuiteProgram, Tree,
};

/// The folder, in a student's own, that holds the suite for `make test`.
pub const KIT: &str = "pathgrade-kit";

/// The text in a generator's arguments that stands for the seed.
pub const SEED_PLACEHOLDER: &str = "{seed}";

/// The top level of `assignment.toml`: an assignment's rubric, its cases and its way of building.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    /// The version of the format.
    pub format: i64,
    /// The assignment's short name.
    pub name: String,
    /// A longer name. The default is `name`.
    pub title: Option<String>,
    /// The file that the build must produce. Required, if any part has cases.
    pub program: Option<String>,
    /// `exact`, `tokens`, `checker`, or the name of a built-in assignment. Required, if any case
    /// has an expected output.
    pub judge: Option<String>,
    /// For `exact` and `tokens`: whether letter case is ignored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore_case: bool,
    /// For `exact` and `tokens`: `true` to ignore what is printed before a read. A list does that
    /// too, and gives the golden files' prompts. A regex is removed from both outputs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore_prompts: PromptSetting,
    /// For `exact` and `tokens`: whether lines may come in any order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_order: bool,
    /// For `tokens` and for `calls`: the absolute or relative error allowed in a number.
    pub tolerance: Option<f64>,
    pub checker: Option<Checker>,
    /// The right solution that `bless` and hunts run: a file or a folder.
    #[serde(rename = "reference")]
    pub reference_path: Option<String>,
    /// A program that reads an input on stdin, and exits with 0 or 42 if the handout allows it.
    pub validator: Option<SuiteProgram>,
    /// A file of inputs and answers for hunts. The grader writes it into kits and bundles.
    #[serde(rename = "pool")]
    pub pool_path: Option<String>,
    /// A file that says which of the suite's files are secret. The grader writes it into bundles.
    #[serde(rename = "secrets")]
    pub secrets_path: Option<String>,
    /// A file with the reference's signatures. The grader writes it into kits and bundles.
    #[serde(rename = "signatures")]
    pub signatures_path: Option<String>,
    /// What students see of an explanation: `line`, `input` or `none`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hints: Hints,
    /// More Debian packages for a Gradescope autograder to install.
    #[serde(default, skip_serializing_if = "is_default")]
    pub packages: Vec<String>,
    /// Decides the generated cases.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: u64,
    /// Whether only the cases from `inputs` and `outputs` are scored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only_own_files: bool,
    #[serde(default)]
    pub build: BuildSpec,
    /// The limits of each case.
    #[serde(rename = "limits", default, skip_serializing_if = "is_default")]
    pub own_limits: LimitSettings,
    pub small_cases: Option<SmallCases>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub evidence: WantedEvidence,
    #[serde(default, skip_serializing_if = "LateRules::is_unset")]
    pub late: LateRules,
    #[serde(rename = "part")]
    pub parts: Vec<Part>,
    #[serde(rename = "deduction", default, skip_serializing_if = "is_default")]
    pub deductions: Vec<Deduction>,
    #[serde(rename = "rule", default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    #[serde(rename = "language", default, skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<AddedLanguage>,

    /// The limits of a case, unless its part has others.
    #[serde(skip)]
    pub limits: Limits,
    #[serde(skip)]
    pub leniency: Leniency,
    /// What its `calls` and doctests need a submission to define. `None` if it has neither.
    #[serde(skip)]
    pub signatures: Option<Arc<Signatures>>,
    /// The right solution. It gives the answers, and must pass a check before a student can fail it.
    #[serde(skip)]
    pub reference: Option<Reference>,
    /// Inputs that the suite's own generators write when it is blessed.
    #[serde(skip)]
    pub generated_inputs: Vec<GeneratedInput>,
    #[serde(skip)]
    pub hunt: HuntSources,
    /// The folders of its files, which student code must not see. Empty for a built-in suite.
    #[serde(skip)]
    pub folders: Vec<PathBuf>,
    /// Every file on disk that it was read from, but for the harness's [`OutsideSupply`] files.
    #[serde(skip)]
    pub files_read: Vec<PathBuf>,
    #[serde(skip)]
    pub secrets: SecretFiles,
}

impl Suite {
    /// Fails if a key at the top level has a wrong value, or does not fit the others.
    pub fn check_keys(&self) -> Result<()> {
        let judge = self.judge_name();
        if let Some(tolerance) = self.tolerance {
            ensure!(
                judge == "tokens" || self.parts.iter().any(|part| part.calls.is_some()),
                bad("tolerance", "`tolerance` needs `judge = \"tokens\"`, or a part with `calls`")
            );
            check_amount("tolerance", tolerance)?;
        }
        ensure!(
            self.checker.is_none() || judge == "checker",
            bad("judge", "a [checker] table needs `judge = \"checker\"`")
        );
        ensure!(
            self.checker.is_some() || judge != "checker",
            bad("judge", "`judge = \"checker\"` needs a [checker] table")
        );
        if let PromptSetting::Regex(pattern) = &self.ignore_prompts {
            check_regex(pattern).map_err(about("ignore_prompts"))?;
        }
        for (key, is_set) in [
            ("ignore_case", self.ignore_case),
            ("ignore_prompts", !is_default(&self.ignore_prompts)),
            ("any_order", self.any_order),
        ] {
            ensure!(
                matches!(judge, "exact" | "tokens") || !is_set,
                bad(key, format!("`{key}` needs the judge exact or tokens"))
            );
        }
        for name in &self.packages {
            ensure!(
                name.starts_with(|c: char| c.is_ascii_alphanumeric())
                    && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)),
                bad("packages", format!("{name:?} is not the name of a Debian package"))
            );
        }
        for Deduction { name, max } in &self.deductions {
            check_amount(&format!("the max of {name:?}"), *max)?;
        }
        self.small_cases.iter().try_for_each(SmallCases::check_keys)?;
        self.program.as_deref().map_or(Ok(()), check_program_name)
    }

    /// The programs that keys at the top level name, each with its key.
    pub fn programs_mut(&mut self) -> Vec<(&'static str, &mut SuiteProgram)> {
        let checker = self.checker.iter_mut().map(|checker| ("checker", &mut checker.program));
        checker.chain(self.validator.iter_mut().map(|program| ("validator", program))).collect()
    }

    /// Clears the keys that reading has used up, so that a copy does not apply them again.
    pub fn clear_spent_keys(&mut self) {
        // The cases hold what it gave.
        self.seed = 0;
        // The parts are rearranged.
        self.only_own_files = false;
        // The cases have passed it, unless students bring their own.
        if !self.parts.iter().any(|part| part.check.facts().runs_student_cases) {
            self.validator = None;
            self.parts.iter_mut().for_each(|part| part.validator_args.clear());
        }
        // The copy has these files in other places, if it has them at all.
        self.reference_path = None;
        self.pool_path = None;
        self.secrets_path = None;
        self.signatures_path = None;
    }

    /// Clears the keys that students must not get.
    pub fn clear_staff_keys(&mut self) {
        // Extensions name other students.
        self.late = LateRules::default();
        self.parts.iter_mut().for_each(Part::clear_staff_keys);
    }

    /// Clears the keys that change no run and no score before lateness.
    pub fn clear_unhashed_keys(&mut self) {
        self.late = LateRules::default();
        self.packages.clear();
    }

    /// The value of `judge`. A suite that compares no output does not have to name one.
    pub fn judge_name(&self) -> &str {
        self.judge.as_deref().unwrap_or("exact")
    }

    /// The built-in assignment whose rules it follows.
    pub fn assignment(&self) -> Option<&str> {
        Some(self.judge_name()).filter(|name| !matches!(*name, "exact" | "tokens" | "checker"))
    }

    /// Every case, with its part, in the rubric's order.
    pub fn cases(&self) -> impl Iterator<Item = (&Part, &Case)> {
        self.parts.iter().flat_map(|part| part.cases().iter().map(move |case| (part, case)))
    }

    /// The one check that a person means by `name` or `Part/name`.
    pub fn find_check(&self, wanted: &str) -> Result<(&Part, String), String> {
        let check = Rubric::from(self).find_check(wanted)?;
        let part = self.parts.iter().find(|part| part.name == check.part);
        Ok((part.expect("the rubric has the suite's parts"), check.name))
    }

    /// The arguments that the program gets in the first case.
    pub fn usual_args(&self) -> &[String] {
        match self.cases().next() {
            Some((_, case)) => self.build.passed(&case.run.args),
            None => &[],
        }
    }

    /// The programs on this machine that its own commands start with.
    pub fn tools(&self) -> Vec<String> {
        let mut tools = Vec::new();
        for language in &self.languages {
            tools.extend(language.build.iter().chain([&language.run]).map(|line| line[0].clone()));
        }
        for command in self.parts.iter().filter_map(|part| part.check.facts().command) {
            tools.extend(command.split_whitespace().next().map(String::from));
        }
        tools.retain(|tool| !tool.contains(['/', '{', '=']));
        tools
    }

    /// Whether `bless` must leave the case's answer alone. A package's may be a note for its checker.
    pub fn keeps_answer_of(&self, case: &Case) -> bool {
        matches!(self.checker, Some(Checker { convention: Convention::KattisPackage, .. }))
            && case.answer().is_some_and(|answer| answer.bytes.is_some())
    }

    /// The total of the parts' points, without the bonus parts.
    pub fn max_score(&self) -> f64 {
        self.parts.iter().filter(|part| !part.bonus).map(|part| part.points).sum()
    }
}

/// The values of `ignore_prompts`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false, a list of prompts or a regex")]
pub enum PromptSetting {
    Usual(bool),
    Regex(String),
    Listed(Vec<String>),
}

impl Default for PromptSetting {
    fn default() -> PromptSetting {
        PromptSetting::Usual(false)
    }
}

/// What the `exact` and `tokens` judges overlook.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Leniency {
    pub ignores_case: bool,
    /// Whether lines may come in any order.
    pub any_order: bool,
    pub prompts: Option<Prompts>,
}

/// Which text in an output is a prompt.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Prompts {
    /// What a program prints before it reads.
    BeforeReads(PromptList),
    /// Whatever matches this regex.
    Matching(String),
}

/// The prompts that a suite's golden files have.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PromptList {
    /// `{}` in one stands for a number or for words.
    pub texts: Vec<String>,
    /// Whether they are only what the golden files have in common, and so may be labels.
    pub is_guessed: bool,
    /// One line of each shape in the visible golden files.
    pub visible_lines: Vec<String>,
}

/// A right solution.
#[derive(Clone, Debug, Serialize)]
pub enum Reference {
    /// One source file or program, with the modules and headers that it imports.
    File(SuiteProgram),
    Folder(Tree),
}

impl Reference {
    /// All its files.
    pub fn files(&self) -> &Tree {
        match self {
            Reference::File(program) => &program.files,
            Reference::Folder(files) => files,
        }
    }
}

/// `[checker]` or `interactor`: the instructor's own judging program.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Checker {
    /// How it is called, and how it answers.
    pub convention: Convention,
    /// The path of its source, script or program.
    pub program: SuiteProgram,
    /// More arguments to give it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<String>,
}

/// How a checker is called, and how it answers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Convention {
    Kattis,
    /// As `kattis`, with the rules of a problem package for answer files and scores.
    #[serde(rename = "kattis-package")]
    KattisPackage,
    Testlib,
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

/// `[[deduction]]`: points that a marker may take off.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deduction {
    /// The name of its column in `marks.csv`.
    pub name: String,
    /// The most that it can take off.
    pub max: f64,
}

/// `[evidence]`: what to look for, to help the marker. It changes no score.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct WantedEvidence {
    /// Patterns for the files that a submission should have.
    #[serde(skip_serializing_if = "is_default")]
    pub required: Vec<String>,
    /// The first cell of each row that the README's table should have.
    #[serde(skip_serializing_if = "is_default")]
    pub table_rows: Vec<u32>,
}

/// `[[example]]` in `examples.toml`: a submission, and what the suite should give it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub name: String,
    #[serde(default)]
    pub about: String,
    pub expect: Expectation,
    /// Exactly the parts in which it loses points, where the suite says.
    pub loses: Option<Vec<String>>,
    /// The name that a diagnosis should give.
    pub mistake: Option<String>,
    /// What to tell a student whose program behaves like this one.
    pub hint: Option<String>,
    /// Whether a hunt is known not to name `mistake` yet.
    #[serde(default)]
    pub known_miss: bool,
    /// The line that a finding should give for its crash.
    pub crash_line: Option<u32>,
    /// The folder in `submissions/` that it starts from. The default is `name`.
    pub from: Option<String>,
    #[serde(default)]
    pub edits: Vec<ExampleEdit>,
    /// Its files, with the edits applied.
    #[serde(skip)]
    pub files: Tree,
}

/// Replaces a text that occurs exactly once in a file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExampleEdit {
    pub file: String,
    pub replace: String,
    pub with: String,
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
