//! Checks that a suite can be used on this machine.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use engine::grade::{Grader, Runner, SetupProof, named_languages};
use engine::problem::Catalog;
use engine::suite::SuiteOverrides;
use engine::{intake, suite};
use model::text::list;
use model::{Harness, Language, Limits, Outcome, Pending, PendingReason, Tree};
use sandbox::Sandbox;

/// One thing that was tried on work that is known to be right.
pub struct Proof {
    pub subject: String,
    pub state: ProofState,
}

/// How a [`Proof`] ended.
pub enum ProofState {
    Works,
    /// A tool is missing, and the suite does not ask for it.
    NotInstalled,
    /// It failed, for this reason.
    Failed(String),
}

/// Builds and runs a right program in each language, with the default compile lines.
pub fn prove_machine(sandbox: &Sandbox) -> Vec<Proof> {
    let setup = SetupProof::without_suite();
    let mut proofs = Vec::new();
    for language in SetupProof::languages() {
        proofs.push(language_proof(language, setup.prove(sandbox, language), Need::Optional));
    }
    proofs
}

/// Tries each language that a suite accepts, its judge on each golden file, and its reference.
pub fn prove_suite(
    catalog: &'static Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
) -> Result<Vec<Proof>> {
    let grader = Grader::new(catalog, suite::load(catalog, name, overrides)?, [])?;
    let setup = SetupProof::new(&grader.suite);
    let accepted = &grader.suite.build.languages;
    let named = named_languages(&grader.suite.build);
    let mut proofs = Vec::new();
    for language in SetupProof::languages() {
        if accepted.is_empty() || accepted.contains(&language) {
            let need = if named.contains(&language) { Need::Required } else { Need::Optional };
            proofs.push(language_proof(language, setup.prove(&grader.sandbox, language), need));
        }
    }
    let state = match prove_golden_files(&grader) {
        Ok(()) => ProofState::Works,
        Err(error) => ProofState::Failed(format!("{error:#}")),
    };
    proofs.push(Proof { subject: "the judge".to_owned(), state });
    if grader.suite.reference.is_some() {
        let faults = grader.reference_faults();
        let faults = list(faults.iter().map(|fault| &fault.message), 3);
        let state = if faults.is_empty() { ProofState::Works } else { ProofState::Failed(faults) };
        proofs.push(Proof { subject: "the reference".to_owned(), state });
    }
    Ok(proofs)
}

/// Fails if the suite's judge refuses a golden file, or its reference fails a case.
pub fn check_suite(grader: &Grader) -> Result<()> {
    prove_golden_files(grader)?;
    // Points that wait for a tool are pending, and nothing in the suite can change that.
    let mut faults = grader.reference_faults();
    faults.retain(|fault| fault.reason == PendingReason::Fault);
    ensure!(faults.is_empty(), list(faults.iter().map(|fault| &fault.message), 3));
    Ok(())
}

/// The most of each thing that any part of a suite may use. `None` if the suite cannot be read.
pub fn largest_limits(
    catalog: &'static Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
) -> Option<Limits> {
    let suite = suite::load(catalog, name, overrides).ok()?;
    suite.parts.iter().map(|part| part.limits).reduce(|most, limits| Limits {
        time: most.time.max(limits.time),
        memory: most.memory.max(limits.memory),
        output: most.output.max(limits.output),
        stack: most.stack.max(limits.stack),
        processes: most.processes.max(limits.processes),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Required,
    Optional,
}

fn language_proof(language: Language, result: Result<(), Pending>, need: Need) -> Proof {
    let state = match result {
        Ok(()) => ProofState::Works,
        Err(pending) if pending.reason == PendingReason::MissingTool && need == Need::Optional => {
            ProofState::NotInstalled
        }
        Err(pending) => ProofState::Failed(pending.message),
    };
    Proof { subject: language.name(), state }
}

fn prove_golden_files(grader: &Grader) -> Result<()> {
    for task in grader.tasks() {
        if let Some(case) = grader.case_of(task) {
            case?.prove_golden(&grader.problem).with_context(|| task.name.clone())?;
        }
    }
    Ok(())
}

/// Builds a suite's harness around an empty file, which shows whether its course files fit.
/// `None` if the suite has no harness.
pub fn try_harness(
    catalog: &'static Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
) -> Result<Option<Harness>> {
    let suite = suite::load(catalog, name, overrides)?;
    let Some(harness) = suite.build.harness.clone() else { return Ok(None) };
    let empty = intake::from_files("empty", Tree::from_iter([(&harness.file, "\n")]), &suite.build);
    let grader = Grader::new(catalog, suite, [])?;
    if let Err(error) = Runner::new(&grader, &empty).program() {
        bail!("{}", Outcome::from(error).message());
    }
    Ok(Some(harness))
}
