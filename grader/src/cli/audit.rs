//! `grader audit`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Exit;
use super::args::{Jobs, PendingPolicy, SuiteArg};
use super::streams::{Bar, emit_json, show, tell};
use class::report::terminal;
use class::workflow::audit::{Depth, audit};
use class::workflow::batch::GradedClass;
use class::workflow::class_audit::audit_class;
use class::workflow::mutant_audit::audit_mutants;
use class::workflow::pipeline::Pipeline;
use courses::catalog;
use engine::grade::Grader;
use engine::suite::{self, NewCase};
use model::{Example, Suite};

/// Run a suite on its example submissions: does it tell right from wrong?
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader audit my-suite
  grader audit dijkstras --only wrong-charges --verbose
  grader audit my-suite --class grades
  grader audit my-suite --mutants --add-cases")]
#[command(group = clap::ArgGroup::new("proposing").args(["class", "mutants"]))]
pub struct Audit {
    #[command(flatten)]
    suite: SuiteArg,
    /// Use another suite's examples [default: its own, or else its judge's]
    #[arg(long, value_name = "SUITE")]
    examples: Option<PathBuf>,
    /// Run only the examples whose names hold this text
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Also hunt in each example, and check the name that its mistake is given
    #[arg(long)]
    hunt: bool,
    /// Hunt in the programs that got full marks in this batch's folder, and propose new cases
    #[arg(long, value_name = "DIR", conflicts_with_all = ["examples", "only"])]
    class: Option<PathBuf>,
    /// Run the scored cases on small wrong versions of the reference, and propose new cases
    #[arg(long, conflicts_with_all = ["examples", "only", "hunt"])]
    mutants: bool,
    /// With --mutants: print the mutants that pass as JSON
    #[arg(long, requires = "mutants", conflicts_with = "class")]
    json: bool,
    /// Add the proposed cases to the suite. No grade moves until you run the batch again
    #[arg(long, requires = "proposing")]
    add_cases: bool,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    pending: PendingPolicy,
    /// Name every case that catches each example, and count each case's catches
    #[arg(long, short)]
    verbose: bool,
}

impl Audit {
    pub fn run(self) -> Result<Exit> {
        self.jobs.apply()?;
        let suite = self.suite.load()?;
        ensure!(
            !self.add_cases || !suite::is_built_in(catalog(), &self.suite.suite),
            "a built-in suite cannot change: copy it with `grader init`, and audit the copy"
        );
        if self.mutants {
            return self.audit_mutants(suite);
        }
        if let Some(folder) = &self.class {
            return self.audit_class(suite, folder);
        }
        let examples = self.chosen_examples(&suite)?;
        let pipeline = Pipeline::new(Grader::new(catalog(), suite, [])?);
        let depth = if self.hunt { Depth::ScoresAndHunts } else { Depth::Scores };
        let audit = audit(&pipeline, &examples, depth, &Bar::new());
        show(terminal::audit(&audit, terminal::Verbosity::from_flag(self.verbose)))?;
        if audit.has_failed() {
            return Ok(Exit::Failed);
        }
        Ok(self.pending.exit(audit.examples.iter().map(|example| &example.result)))
    }

    fn audit_class(&self, suite: Suite, folder: &Path) -> Result<Exit> {
        let class = GradedClass::open(catalog(), folder)?;
        let (scores, secrets) =
            (class.score(&class.ledger()?, Vec::new())?, class.settings.secrets());
        let pipeline = Pipeline::new(Grader::with_every_file(catalog(), suite, secrets)?);
        let audit = audit_class(&pipeline, &class, &scores, &Bar::new())?;
        let verbosity = terminal::Verbosity::from_flag(self.verbose);
        let (screen, finds_fault) = terminal::class_audit(&audit, &scores.results, verbosity);
        show(screen)?;
        let new = audit.proposals.iter().map(|it| NewCase {
            part: &it.part,
            case: &it.case,
            origin: "class",
        });
        self.propose(&Vec::from_iter(new))?;
        ensure!(finds_fault || audit.not_hunted.is_empty(), "the audit is incomplete");
        Ok(Exit::failed_if(finds_fault))
    }

    fn audit_mutants(&self, suite: Suite) -> Result<Exit> {
        let pipeline = Pipeline::new(Grader::with_every_file(catalog(), suite, [])?);
        let audit = audit_mutants(&pipeline, &Bar::new())?;
        if self.json {
            emit_json(&audit)?;
            audit.faults.iter().for_each(|fault| tell(fault.to_string()));
        } else {
            show(terminal::mutant_audit(&audit, terminal::Verbosity::from_flag(self.verbose)))?;
        }
        let new = audit.inputs.iter().map(|it| NewCase {
            part: &it.part,
            case: &it.case,
            origin: "mutant",
        });
        self.propose(&Vec::from_iter(new))?;
        Ok(Exit::failed_if(!audit.inputs.is_empty() || !audit.faults.is_empty()))
    }

    fn propose(&self, cases: &[NewCase]) -> Result<()> {
        if self.add_cases && !cases.is_empty() {
            let paths = suite::add_cases(catalog(), &self.suite.suite, cases)?;
            for same in paths.chunk_by(|one, other| one == other) {
                let calls = if same.len() > 1 {
                    format!("{} calls to ", same.len())
                } else {
                    String::new()
                };
                tell(format!("Added {calls}{}", same[0].display()));
            }
            tell("No grade has moved. To regrade, run `grader batch` again.");
        } else if !cases.is_empty() {
            tell("To add the new cases to the suite, run this again with --add-cases.");
        }
        Ok(())
    }

    fn chosen_examples(&self, suite: &Suite) -> Result<Vec<Example>> {
        let own = &self.suite.suite;
        let mut lender = self.examples.clone();
        if lender.is_none() && !suite::has_examples(catalog(), own)? {
            lender = suite.assignment().map(PathBuf::from);
        }
        // Its mutants can still be checked.
        let scores_cases = suite.parts.iter().any(|part| part.check.facts().runs_student_cases);
        if lender.is_none() && scores_cases && !suite::has_examples(catalog(), own)? {
            return Ok(Vec::new());
        }
        let mut examples = suite::examples(catalog(), lender.as_ref().unwrap_or(own))?;
        if !self.only.is_empty() {
            examples.retain(|example| self.only.iter().any(|text| example.name.contains(text)));
        }
        ensure!(!examples.is_empty(), "there is no such example");
        if lender.is_some() {
            // The parts that an example loses are those of the suite that it came with.
            for example in &mut examples {
                example.loses = None;
            }
        }
        Ok(examples)
    }
}
