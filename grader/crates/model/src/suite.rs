//! An assignment's rubric, its cases and its way of building.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AddedLanguage, Case, Check, Hints, HuntSources, Language, LateRules, Limits, ReportFormat,
    RubricItem, Rule, SecretFiles, SmallCases, Tree, extension, stem,
};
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
    pub leniency: Leniency,
    pub build: BuildSpec,
    /// The limits of a case, unless its part has others.
    pub limits: Limits,
    pub small_cases: Option<SmallCases>,
    pub parts: Vec<Part>,
    pub deductions: Vec<Deduction>,
    pub rules: Vec<Rule>,
    pub evidence: Evidence,
    pub hints: Hints,
    /// The Debian packages that an autograder installs for it.
    #[serde(skip)]
    pub packages: Vec<String>,
    /// These are not in the suite's hash, because an extension changes nothing that was run.
    #[serde(skip)]
    pub late: LateRules,
    /// The right solution. It gives the answers, and must pass a check before a student can fail it.
    #[serde(skip)]
    pub reference: Option<Reference>,
    /// The program that says whether an input is one that the handout allows.
    #[serde(skip)]
    pub validator: Option<SuiteProgram>,
    /// Inputs that the suite's own generators write when it is blessed.
    #[serde(skip)]
    pub generated_inputs: Vec<GeneratedInput>,
    #[serde(skip)]
    pub hunt: HuntSources,
    /// The folders of its files, which student code must not see. Empty for a built-in suite.
    #[serde(skip)]
    pub folders: Vec<PathBuf>,
    #[serde(skip)]
    pub secrets: SecretFiles,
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

    /// The programs on this machine that its own commands start with.
    pub fn tools(&self) -> Vec<String> {
        let mut tools = Vec::new();
        for language in &self.build.added_languages {
            tools.extend(language.build.iter().chain([&language.run]).map(|line| line[0].clone()));
        }
        for part in &self.parts {
            if let Check::Command(tests) = &part.check {
                tools.extend(tests.command.split_whitespace().next().map(String::from));
            }
        }
        tools.retain(|tool| !tool.contains(['/', '{', '=']));
        tools
    }

    /// The built-in assignment whose rules it follows.
    pub fn assignment(&self) -> Option<&str> {
        match &self.judge {
            JudgeSpec::Assignment(name) => Some(name),
            _ => None,
        }
    }

    /// Whether `bless` must leave the case's answer alone. A package's may be a note for its checker.
    pub fn keeps_answer_of(&self, case: &Case) -> bool {
        let JudgeSpec::Checker(checker) = &self.judge else { return false };
        matches!(checker.convention, Convention::KattisPackage)
            && case.answer().is_some_and(|answer| answer.bytes.is_some())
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

/// An instructor's own judging program, or interactor.
#[derive(Clone, Debug, Serialize)]
pub struct Checker {
    pub convention: Convention,
    pub program: SuiteProgram,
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
    /// The line that a finding should give for its crash.
    pub crash_line: Option<u32>,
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
    /// More protected files, in a folder for each language. `default` is for any other.
    pub included: Tree,
    pub limits: Limits,
    /// Whether a case's arguments go to the program. If not they go only to the judge, and cases
    /// with the same input share one run.
    pub passes_args: bool,
    pub harness: Option<Harness>,
    /// The languages that a submission may be in. Empty for all of them.
    pub languages: Vec<Language>,
    /// The suite's own languages. Each takes its file endings from any built-in one.
    pub added_languages: Vec<AddedLanguage>,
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

    /// The suite's own language that a file is in.
    pub fn added_language(&self, path: &str) -> Option<&AddedLanguage> {
        let ending = extension(path);
        self.added_languages.iter().find(|language| language.endings.contains(&ending))
    }

    /// Whether a file is in a built-in language or one of the suite's own.
    pub fn is_source(&self, path: &str) -> bool {
        Language::of(path).is_some() || self.added_language(path).is_some()
    }

    /// The included files for a submission with these files, if it starts in `main`.
    pub fn included_for(&self, files: &Tree, main: Option<&str>) -> Tree {
        let language = main.into_iter().chain(files.paths()).find_map(Language::of);
        let own = language.map(|language| self.included.subtree(&language.key()));
        own.filter(|own| !own.is_empty()).unwrap_or_else(|| self.included.subtree("default"))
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
            included: Tree::default(),
            limits: Limits::BUILD,
            passes_args: true,
            harness: None,
            languages: Vec::new(),
            added_languages: Vec::new(),
        }
    }
}

/// One line of the rubric.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    /// Earlier parts that must be passed in full, or this one earns nothing.
    pub requires: Vec<String>,
    /// Whether its points are left out of the maximum.
    pub bonus: bool,
    /// Whether its cases are kept from students.
    pub hidden: bool,
    /// In a visible part, the cases that its pattern took from a hidden part. They stay hidden.
    pub secret_cases: BTreeSet<String>,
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
    /// The program that its cases run, if that is not the suite's.
    pub program: Option<String>,
    /// Talks with the program in each case, and judges it.
    pub interactor: Option<Checker>,
    /// The arguments of the suite's validator, for this part's inputs.
    pub validator_args: Vec<String>,
    /// What a marker can choose from, in a manual part.
    pub items: Vec<RubricItem>,
}

impl Part {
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
            Check::Command(tests) if tests.report == ReportFormat::Exit => vec!["command".into()],
            Check::Command(tests) => tests.tests.clone(),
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
    /// The check that earns the smallest share decides the part's share.
    Lowest,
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
