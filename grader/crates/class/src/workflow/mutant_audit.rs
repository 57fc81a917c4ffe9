//! Mutants test the tests: which wrong versions of the reference pass, and which cases to add.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use model::{MutantAudit, Progress};

use super::cover;
use super::pipeline::Pipeline;

/// The audit has only the fewest inputs that catch every survivor that any input catches.
pub fn audit_mutants(pipeline: &Pipeline, progress: &dyn Progress) -> Result<MutantAudit> {
    let grader = &pipeline.grader;
    if let Some(fault) = grader.reference_faults().first() {
        bail!(
            "the suite is at fault: its reference is not deterministic, or its golden files are out \
             of date. {fault}"
        );
    }
    let mut audit = match explain::mutants::audit(grader, &pipeline.own_programs, progress) {
        Ok(audit) => audit,
        Err(fault) => bail!("the suite cannot be audited: {fault}"),
    };
    let is_needed = |place: &usize| !audit.survivors[*place].is_repeat;
    let sets =
        audit.inputs.iter().map(|input| input.catches.iter().copied().filter(is_needed).collect());
    let sets: Vec<BTreeSet<_>> = sets.collect();
    audit.inputs = cover::fewest(&sets).into_iter().map(|it| audit.inputs[it].clone()).collect();
    for input in &mut audit.inputs {
        input.part = engine::suite::part_for_new_case(&grader.suite, &input.part, &input.case);
    }
    audit.survivors.retain(|survivor| !survivor.is_repeat);
    Ok(audit)
}
