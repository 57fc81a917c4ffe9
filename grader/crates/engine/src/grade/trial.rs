//! Chooses between readings of a submission by running each on the visible checks: between its
//! entry points, and between the names that a platform's files may have had.
//!
//! The one that has lost the least so far always runs next, and the first to finish wins. So the
//! result is that of running everything in full, but a program that hangs is run only until it has
//! lost more than the winner.

use std::cell::OnceCell;

use super::{Grader, Runner, Task};
use crate::build::numbered::other_readings;
use crate::build::{Candidate, CannotRun, Prepared, is_named, prepare_with_best_starter};
use model::{
    BuildNotice, GradingNotice, Notice, Outcome, Part, Pending, Record, Scoring, Submission, Suite,
    Tree, Work,
};

/// The place of the best of `candidates`, which are in order, the likeliest first.
pub fn choose_entry_point(runner: &Runner, candidates: &[Candidate]) -> Result<usize, Pending> {
    let grader = runner.grader;
    let runners: Vec<_> = candidates.iter().map(|_| OnceCell::new()).collect();
    let can_tell = |part: &Part| runner.is_for(part) && !part.cases().is_empty();
    let winner =
        best(grader, candidates.len(), can_tell, |place, task| match candidates[place].program() {
            Ok(program) => {
                let runner = runners[place].get_or_init(|| runner.with_program(program));
                runner.run_check(task, grader.part_of(task).limits).outcome
            }
            Err(error) => error.clone().into(),
        });
    // Where nothing passes, a compiler's error helps only in a file that is named as the program.
    let Candidate { file, .. } = &candidates[winner];
    if matches!(candidates[winner].program(), Err(CannotRun::BuildFailed(_)))
        && !is_named(file, &runner.spec.program)
        && !is_named(file, "main")
    {
        let builds = |other: &Candidate| other.is_plausible && other.program().is_ok();
        return Ok(candidates.iter().position(builds).unwrap_or(winner));
    }
    Ok(winner)
}

/// The file that was run, if the submission had others that could have been meant.
pub fn chosen_in(record: &Record) -> Option<&str> {
    record.notices.iter().find_map(|notice| match notice {
        Notice::Build(BuildNotice::ChoseEntryPoint { chosen, .. }) => Some(chosen.as_str()),
        _ => None,
    })
}

/// Flags a record that lost points in a file that the grader chose.
pub fn flag_if_costly(grader: &Grader, record: &mut Record) {
    let Some(chosen) = chosen_in(record) else { return };
    let flags = [GradingNotice::ChosenFileLostHiddenCalls, GradingNotice::ChosenFileLostPoints]
        .map(|flag| Notice::from(flag(chosen.to_owned())));
    record.notices.retain(|notice| !flags.contains(notice));
    let scored =
        || grader.suite.parts.iter().filter(|part| !part.advisory && !part.cases().is_empty());
    let has_failed = |part: &Part| {
        record.cases.iter().any(|case| case.outcome.is_failure() && case.part == part.name)
    };
    let calls = || scored().filter(|part| part.calls_functions());
    let [unseen, costly] = flags;
    if calls().any(|part| !part.hidden) && calls().any(|part| part.hidden && has_failed(part)) {
        record.notices.push(unseen);
    } else if scored().any(has_failed) {
        record.notices.push(costly);
    }
}

/// The submission's `files`, ready to build under the names with which they do best.
pub fn prepare_under_best_names(runner: &Runner, files: &Tree) -> Prepared {
    let grader = runner.grader;
    let prepare = |files| prepare_with_best_starter(&grader.sandbox, files, runner.spec);
    let others = other_readings(files, &runner.submission.notices, || text_of(&grader.suite));
    if others.is_empty() {
        return prepare(files);
    }
    let mut submissions = Vec::new();
    for files in std::iter::once(files).chain(others.iter().map(|reading| &reading.files)) {
        // With no notices, it has no other readings of its own.
        let (id, work) = (runner.submission.id.clone(), Work::Sources(files.clone()));
        submissions.push(Submission { id, work, notices: Vec::new() });
    }
    let runners: Vec<_> = submissions.iter().map(|it| Runner::new(grader, it)).collect();
    let can_tell = |part: &Part| runner.is_for(part);
    let winner = best(grader, runners.len(), can_tell, |place, task| {
        let part = grader.part_of(task);
        runners[place].for_part(part).run_check(task, part.limits).outcome
    });
    let Some(reading) = winner.checked_sub(1).map(|place| &others[place]) else {
        return prepare(files);
    };
    let mut prepared = prepare(&reading.files);
    prepared.notices.push(reading.notice.clone());
    prepared
}

/// Everything in the suite that can name one of the student's files.
fn text_of(suite: &Suite) -> Vec<u8> {
    let build = &suite.build;
    let mut words: Vec<&String> = build.command.iter().collect();
    words.extend(build.run.iter().chain(build.compile.values().flatten()).flatten());
    let mut trees = vec![&build.provided, &build.protected, &build.included];
    if let Some(harness) = &build.harness {
        words.extend(harness.build.iter().flatten().chain(&harness.run));
        trees.push(&harness.files);
    }
    let mut texts: Vec<&[u8]> = Vec::new();
    for part in &suite.parts {
        words.extend(&part.program);
        words.extend(part.cases().iter().flat_map(|case| &case.run.args));
        let facts = part.check.facts();
        words.extend(facts.sources);
        texts.extend(facts.command.map(str::as_bytes));
        trees.extend(facts.files);
    }
    texts.extend(words.iter().map(|word| word.as_bytes()));
    texts.extend(trees.iter().flat_map(|tree| tree.files()).map(|(_, bytes)| &bytes[..]));
    texts.join(&b'\n')
}

/// The place of the best of `count` contenders, on the parts that `can_tell` them apart.
/// In a tie, the first wins.
fn best(
    grader: &Grader,
    count: usize,
    can_tell: impl Fn(&Part) -> bool,
    run: impl Fn(usize, &Task) -> Outcome,
) -> usize {
    let tasks = deciding_tasks(grader, can_tell);
    let mut standings = vec![ContenderStanding::default(); count];
    loop {
        let leader = (0..count).min_by_key(|&place| standings[place].loss).unwrap_or(0);
        let next = tasks.get(standings[leader].tried).filter(|_| !grader.is_out_of_time());
        let Some(task) = next else { return unless_in_doubt(leader, &standings) };
        standings[leader].add(grader.part_of(task), task, &run(leader, task));
    }
}

/// The visible scored checks, or else the visible advisory ones.
///
/// Hidden checks decide only in a suite that has nothing else. The choice then tells a student
/// which of their files did best, but a choice by name could fail a right program.
fn deciding_tasks(grader: &Grader, can_tell: impl Fn(&Part) -> bool) -> Vec<&Task> {
    let rank =
        |task: &Task| (grader.part_of(task).hides(&task.name), grader.part_of(task).advisory);
    let mut tasks: Vec<_> =
        grader.tasks().iter().filter(|task| can_tell(grader.part_of(task))).collect();
    let first_rank = tasks.iter().map(|task| rank(task)).min();
    tasks.retain(|task| Some(rank(task)) == first_rank);
    tasks
}

/// A winner that fails a check cannot beat a likelier contender that this machine could not run.
/// That one is chosen, so the points are pending.
fn unless_in_doubt(winner: usize, standings: &[ContenderStanding]) -> usize {
    let unjudged = standings[..winner].iter().position(|standing| !standing.was_judged);
    unjudged.filter(|_| standings[winner].loss.failures > 0).unwrap_or(winner)
}

/// What a contender has lost. It only grows, and the first field matters most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Loss {
    /// In millionths, so that equal sums are equal.
    points: u64,
    /// In millionths too. It decides where the checks have no points.
    checks: u64,
    /// A pending check counts as lost above, but it is better than a failure.
    failures: usize,
}

/// How one contender has done so far.
#[derive(Clone, Default)]
struct ContenderStanding {
    tried: usize,
    was_judged: bool,
    loss: Loss,
    /// The part in which it last lost something, and the share of that part's weight.
    in_part: (usize, f64),
}

impl ContenderStanding {
    fn add(&mut self, part: &Part, task: &Task, outcome: &Outcome) {
        self.tried += 1;
        self.was_judged |= outcome.is_passed() || outcome.is_failure();
        if outcome.is_passed() || matches!(outcome, Outcome::Skipped(_)) {
            return;
        }
        let lost = 1.0 - outcome.credit();
        let weight = |name: &String| part.weights.get(name).copied().unwrap_or(1.0);
        let total: f64 = part.check_names().iter().map(weight).sum();
        let before = if self.in_part.0 == task.part { self.in_part.1 } else { 0.0 };
        let after = before + lost * weight(&task.name) / total.max(f64::MIN_POSITIVE);
        self.in_part = (task.part, after);
        self.loss.points += points_lost(part, after).saturating_sub(points_lost(part, before));
        self.loss.checks += millionths(lost);
        self.loss.failures += usize::from(outcome.is_failure());
    }
}

/// What it costs to fail this share of a part.
fn points_lost(part: &Part, share: f64) -> u64 {
    let least = match part.scoring() {
        _ if share == 0.0 => 0.0,
        Scoring::Proportional => 0.0,
        Scoring::Capped { cap } => 1.0 - cap,
        Scoring::AllOrNothing | Scoring::Lowest => 1.0,
    };
    millionths(part.points * share.max(least))
}

fn millionths(amount: f64) -> u64 {
    (amount * 1e6).round() as u64
}
