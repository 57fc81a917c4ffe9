//! The class tests the tests: hunts in the programs that a batch gave all the automatic points.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::batch::{ClassScores, GradedClass};
use super::cover;
use super::pipeline::Pipeline;
use crate::Results;
use engine::build::CannotRun;
use engine::grade::Runner;
use explain::{Found, Hunt, Hunted, Viewer};
use model::text::{decode, excerpt};
use model::{CatchingInput, ClassAudit, FailureKind, Progress, SubmissionResult, Verdict};

/// Fewer programs than this do not outvote the reference.
const FEWEST_VOTES: usize = 3;
/// How many of the failing inputs every accepted program is run on, the shortest first.
const MOST_INPUTS: usize = 200;

/// What one program printed on each input that it fails. A crash has no output.
type Failures = BTreeMap<usize, Option<String>>;

/// Audits the suite with a graded class, whose grades are `scores`.
pub fn audit_class(
    pipeline: &Pipeline,
    graded: &GradedClass,
    scores: &ClassScores,
    progress: &dyn Progress,
) -> Result<ClassAudit> {
    let results = &scores.results;
    let suite = &pipeline.grader.suite;
    ensure!(
        results.assignment == suite.name,
        "{} holds the grades for {}, and not for {}",
        graded.folder().display(),
        results.assignment,
        suite.name
    );
    let class = Class { pipeline, graded, works: &scores.works, progress };
    let mut accepted = accepted_ids(results);
    let mut audit = ClassAudit {
        accepted: accepted.len(),
        lack: explain::lack(suite, Viewer::Staff),
        ..ClassAudit::default()
    };
    let hunt = Hunt { viewer: Viewer::Staff, ..Hunt::default() };
    let hunts = class.for_each("hunting", &accepted, |runner| {
        let hunted = hunt.in_every_part(runner, &pipeline.own_programs)?;
        // A large class's inputs would not fit in memory.
        Ok(Hunted { tried: HashSet::new(), ..hunted })
    });
    let mut found = Vec::new();
    for (id, hunted) in hunts {
        match hunted {
            Ok(hunted) => {
                found.extend(hunted.failures.into_iter().map(|found| (id, found)));
                hunted.faults.into_iter().for_each(|fault| fault.add_to(&mut audit.faults));
            }
            Err(why) => audit.not_hunted.push((id.to_owned(), why)),
        }
    }
    accepted.retain(|id| audit.not_hunted.iter().all(|(other, _)| other != id));
    let inputs = class.try_on_everyone(&accepted, found);
    let (suspects, catching): (Vec<_>, Vec<_>) =
        inputs.into_iter().partition(|input| is_suspect(input, accepted.len()));
    let wrong: BTreeSet<_> = catching.iter().flat_map(|input| input.catches.clone()).collect();
    let sets: Vec<_> = catching.iter().map(|input| input.catches.iter().collect()).collect();
    audit.proposals = cover::fewest(&sets).into_iter().map(|it| catching[it].clone()).collect();
    for input in &mut audit.proposals {
        input.part =
            engine::suite::part_for_new_case(&pipeline.grader.suite, &input.part, &input.case);
    }
    audit.wrong = wrong.into_iter().collect();
    audit.suspects = suspects;
    Ok(audit)
}

/// The students with every automatic point. Of partners, only the one who handed in the code.
fn accepted_ids(results: &Results) -> Vec<&str> {
    let mut graded = HashSet::new();
    let mut ids = Vec::new();
    for result in &results.submissions {
        let is_shared = result.partners.iter().any(|id| graded.contains(&(id, &result.version)));
        if has_every_point(result) && !is_shared {
            graded.insert((&result.id, &result.version));
            ids.push(result.id.as_str());
        }
    }
    ids
}

fn has_every_point(result: &SubmissionResult) -> bool {
    let mut required = result.cases.iter().filter(|case| !case.bonus && !case.advisory);
    required.clone().any(|case| case.verdict == Verdict::Accepted)
        && !required.any(|case| case.costs_points())
}

/// Whether most of the accepted programs fail it.
fn is_suspect(input: &CatchingInput, accepted: usize) -> bool {
    input.catches.len() >= FEWEST_VOTES && 2 * input.catches.len() > accepted
}

/// The sources that a batch kept.
struct Class<'a> {
    pipeline: &'a Pipeline,
    graded: &'a GradedClass,
    /// The key of each student's work.
    works: &'a BTreeMap<String, String>,
    progress: &'a dyn Progress,
}

impl Class<'_> {
    /// Does `work` with each student's program. An error says why it could not be done.
    fn for_each<'i, T: Send>(
        &self,
        doing: &'static str,
        ids: &[&'i str],
        work: impl Fn(&Runner) -> Result<T, CannotRun> + Sync,
    ) -> Vec<(&'i str, Result<T, String>)> {
        let grader = &self.pipeline.grader;
        let with_runner = |id: &str| {
            let key = self.works.get(id).ok_or("they handed in nothing")?;
            let submission =
                self.graded.store.read(|facts| self.graded.works()[key].submission(id, facts));
            let submission = submission.map_err(|error| format!("{error:#}"))?;
            work(&Runner::new(grader, &submission)).map_err(|error| match error {
                CannotRun::Pending(pending) => pending.message,
                CannotRun::BuildFailed(failure) => failure.message(),
            })
        };
        self.progress.begin(doing, ids.len());
        let each = ids.iter().par_bridge().map(|&id| (id, with_runner(id)));
        let mut done: Vec<_> = each.inspect(|_| self.progress.advance()).collect();
        self.progress.end();
        done.sort_by_key(|&(id, _)| id);
        done
    }

    /// Each different input that was found, the shortest first, with all the programs that fail it.
    fn try_on_everyone(&self, ids: &[&str], mut found: Vec<(&str, Found)>) -> Vec<CatchingInput> {
        found.sort_by_key(|(_, it)| (it.case.run().stdin.len(), it.case.run().stdin.clone()));
        let mut seen = HashSet::new();
        found.retain(|(_, it)| seen.insert((it.part.clone(), it.case.run().clone())));
        let shared = &found[..found.len().min(MOST_INPUTS)];
        let failures = self.for_each("comparing", ids, |runner| failures_on(runner, shared));
        let mut inputs = Vec::new();
        for (index, (finder, Found { part, case, .. })) in found.iter().enumerate() {
            let mut catches = BTreeSet::from([finder.to_string()]);
            let mut outputs: BTreeMap<&String, usize> = BTreeMap::new();
            for (id, failures) in &failures {
                let Some(output) = failures.as_ref().ok().and_then(|it| it.get(&index)) else {
                    continue;
                };
                catches.insert(id.to_string());
                if let Some(output) = output {
                    *outputs.entry(output).or_default() += 1;
                }
            }
            let commonest = outputs.into_iter().max_by_key(|&(_, programs)| programs);
            inputs.push(CatchingInput {
                part: part.clone(),
                case: case.as_case(),
                catches: catches.into_iter().collect(),
                commonest: commonest.map(|(output, programs)| (output.clone(), programs)),
            });
        }
        inputs
    }
}

fn failures_on(runner: &Runner, inputs: &[(&str, Found)]) -> Result<Failures, CannotRun> {
    let mut failures = Failures::new();
    for (index, (_, found)) in inputs.iter().enumerate() {
        let part = found.part_in(&runner.grader.suite);
        let result = runner.for_part(part).run_case(&found.case, part.limits)?;
        if let Some(kind) = result.outcome.failure_kind() {
            let run = result.run.filter(|_| kind == FailureKind::WrongAnswer);
            let output = run.map(|run| decode(&found.case.answer_in(&run.execution)));
            failures.insert(index, output.map(|output| excerpt(output.trim_end(), 20)));
        }
    }
    Ok(failures)
}
