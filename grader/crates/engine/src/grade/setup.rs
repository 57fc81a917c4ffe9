//! Proves that this machine can build and run a right program, before a failure can cost a point.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use crate::build::{self, CannotRun, Program};
use crate::judge::failure;
use model::text::{clip, decode, one_line, quote};
use model::{
    BuildNotice, BuildSpec, Ending, FailureKind, Invocation, LANGUAGES, Language, Limits, Pending,
    PendingReason, Suite, Tree, extension, is_header, is_makefile,
};
use sandbox::{Sandbox, fair};

const NAME: &str = "Proof";
const INPUT: &str = "20\n";
const ANSWER: &str = "21";

/// Tries each language at most once, when it is first asked about.
pub struct SetupProof {
    /// The suite's settings that apply to any program.
    spec: BuildSpec,
    /// The suite's headers and libraries, which its compile lines may need.
    support_files: Tree,
    limits: Limits,
    /// One for each row of [`LANGUAGES`].
    results: Vec<OnceLock<Result<(), Pending>>>,
}

impl SetupProof {
    /// A proof with the default compile lines and limits.
    pub fn without_suite() -> SetupProof {
        SetupProof {
            spec: BuildSpec::plain(NAME),
            support_files: Tree::default(),
            limits: Limits::CASE,
            results: LANGUAGES.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// A proof with the suite's compile lines and limits.
    pub fn new(suite: &Suite) -> SetupProof {
        let mut proof = SetupProof { limits: widest_limits(suite), ..SetupProof::without_suite() };
        proof.spec.limits = suite.build.limits;
        for (&language, lines) in &suite.build.compile {
            if lines.iter().all(|line| builds_any_program(line, language, &suite.build)) {
                proof.spec.compile.insert(language, lines.clone());
            }
        }
        for (path, bytes) in suite.build.provided.files().chain(suite.build.protected.files()) {
            if Language::of(path).is_none() && !is_makefile(path) {
                proof.support_files.insert(path, bytes.clone());
            }
        }
        proof
    }

    /// Every language that has a proof.
    pub fn languages() -> Vec<Language> {
        LANGUAGES.iter().filter(|spec| spec.sample.is_some()).map(|spec| spec.language).collect()
    }

    /// Builds and runs a right program in `language`. The error has the cause and the fix.
    pub fn prove(&self, sandbox: &Sandbox, language: Language) -> Result<(), Pending> {
        let Some(source) = language.spec().sample else { return Ok(()) };
        let row = LANGUAGES.iter().position(|spec| spec.language == language);
        let result = &self.results[row.expect("every language has a row")];
        let result = result.get_or_init(|| {
            let program = self.build(sandbox, language, source)?;
            self.run(sandbox, language, &program)
        });
        result.clone()
    }

    /// Proves each of `languages` that is installed. A build that needs another says so itself.
    pub fn prove_installed(
        &self,
        sandbox: &Sandbox,
        languages: &BTreeSet<Language>,
    ) -> Result<(), Pending> {
        for &language in languages {
            if let Err(pending) = self.prove(sandbox, language)
                && pending.reason != PendingReason::MissingTool
            {
                return Err(pending);
            }
        }
        Ok(())
    }

    fn build(
        &self,
        sandbox: &Sandbox,
        language: Language,
        source: &'static str,
    ) -> Result<Program, Pending> {
        let mut files = self.support_files.clone();
        files.insert(format!("{NAME}.{}", language.spec().endings[0]), source);
        let artifact = build::build_once(sandbox, &build::plan(&files, &self.spec));
        // The fallback line lacks the suite's flags and libraries, so it proves nothing.
        for notice in &artifact.notices {
            if let BuildNotice::NeedsFallbackFlags { error } = notice {
                return Err(self.does_not_build(language, error));
            }
        }
        artifact.program.map_err(|error| match error {
            CannotRun::BuildFailed(failure) => self.does_not_build(language, &failure.message()),
            CannotRun::Pending(pending) => pending,
        })
    }

    fn does_not_build(&self, language: Language, error: &str) -> Pending {
        let fix = if self.spec.compile.contains_key(&language) {
            "fix the suite's compile line under [build], or install what it needs".to_owned()
        } else {
            reinstall(language)
        };
        fault(language, &format!("does not build ({error})"), &fix)
    }

    fn run(&self, sandbox: &Sandbox, language: Language, program: &Program) -> Result<(), Pending> {
        let job = program.job(&Invocation::new(&[], INPUT), self.limits);
        let execution = fair::run(sandbox, &job)?;
        if let Some(failure) = failure(&execution, &self.limits) {
            let fix = match failure.kind {
                FailureKind::TimeLimit | FailureKind::MemoryLimit => {
                    "raise the suite's [limits], or list the `languages` that it is for".to_owned()
                }
                _ => format!("{}, and check that programs can run in TMPDIR", reinstall(language)),
            };
            return Err(fault(language, &format!("fails ({})", failure.message()), &fix));
        }
        // A runtime's own text on stdout would spoil every student's answer too.
        let stdout = decode(&execution.stdout);
        if stdout.trim() == ANSWER && execution.ending == Ending::Exited(0) {
            return Ok(());
        }
        let stderr = decode(&execution.stderr);
        let cause = match stderr.trim() {
            "" => format!("it printed {} and should print {ANSWER}", quote(&stdout)),
            said => one_line(&clip(said, 200)),
        };
        Err(fault(language, &format!("fails ({cause})"), &reinstall(language)))
    }
}

/// The languages that a suite names in its settings.
pub fn named_languages(spec: &BuildSpec) -> BTreeSet<Language> {
    spec.languages.iter().chain(spec.compile.keys()).copied().collect()
}

/// The languages that building and running `files` can depend on.
pub(super) fn languages_of(files: &Tree, spec: &BuildSpec) -> BTreeSet<Language> {
    let mut languages: BTreeSet<_> = files.paths().filter_map(Language::of).collect();
    if !spec.languages.is_empty() {
        languages.retain(|language| spec.languages.contains(language));
    }
    if let Some(harness) = &spec.harness
        && files.find(&harness.file).is_some()
    {
        languages.extend(harness.files.paths().filter_map(Language::of));
    }
    languages
}

fn fault(language: Language, fact: &str, fix: &str) -> Pending {
    let name = language.name();
    Pending::fault(format!("a right {name} program {fact} on this machine: {fix}"))
}

fn reinstall(language: Language) -> String {
    format!("repair or replace the {} tools that `grader doctor` lists", language.name())
}

/// False for a line that names one of the assignment's own files, or decides where output goes.
fn builds_any_program(line: &[String], language: Language, spec: &BuildSpec) -> bool {
    let names_output = line.iter().any(|word| word.contains("{program}"));
    let runs_as_usual = language == Language::Java && spec.run.is_none();
    (names_output || runs_as_usual)
        && line.iter().any(|word| word == "{sources}")
        && !line.iter().any(|word| is_code_file(word))
}

fn is_code_file(word: &str) -> bool {
    Language::of(word).is_some() || is_header(word) || extension(word) == "o"
}

/// The most that any of the suite's cases may use.
fn widest_limits(suite: &Suite) -> Limits {
    let mut widest = Limits { output: Limits::CASE.output, ..suite.limits };
    for part in &suite.parts {
        widest.time = widest.time.max(part.limits.time);
        widest.memory = widest.memory.max(part.limits.memory);
        widest.stack = widest.stack.max(part.limits.stack);
        widest.processes = widest.processes.max(part.limits.processes);
    }
    if let Some(time) = suite.build.harness.as_ref().and_then(|harness| harness.time_limit()) {
        widest.time = widest.time.max(time);
    }
    widest
}
