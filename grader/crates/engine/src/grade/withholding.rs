//! Decides which secret files visible runs do without, and makes sure that this costs no point.
//!
//! `suite::secrets` has the design.

use anyhow::{Result, ensure};

use super::{Grader, Runner, Task};
use crate::intake;
use crate::suite::secrets;
use model::text::{list, quote};
use model::{CheckResult, ContentDigest, Digests, Failure, Outcome, Pending, Tree, fingerprint};

const NO_DETAILS: &str =
    "the details are not shown, because this check needs a hidden part's files";

/// What a grader's visible runs lack.
pub struct Withholding {
    /// The grader that lacks nothing.
    pub whole: Grader,
    pub files: Digests,
    /// For each part, whether a student's work might need one of `files` after all.
    is_unsure: Vec<bool>,
}

/// A grader like `whole`, whose visible runs get no secret file that they can do without.
pub fn apply(whole: Grader) -> Result<Grader> {
    refuse_given_solution(&whole)?;
    let suite = &whole.suite;
    let mut files = secrets::all_in_doubt(suite);
    if files.is_empty() {
        return Ok(whole);
    }
    let mut is_unsure = vec![false; suite.parts.len()];
    for (place, part) in suite.parts.iter().enumerate().filter(|(_, part)| !part.hidden) {
        let in_doubt = secrets::in_doubt(suite, part);
        if in_doubt.is_empty() {
            continue;
        }
        let tasks = whole.tasks.iter().filter(|task| task.part == place && !part.hides(&task.name));
        let passed: Vec<_> = tasks.filter(|task| whole.reference_passes(task)).collect();
        is_unsure[place] = passed.is_empty();
        let needed = if passed.is_empty() {
            secrets::named_by(suite, part)
        } else {
            let mut spare = Digests::new();
            find_spare(&whole, &passed, &Vec::from_iter(in_doubt.iter().cloned()), &mut spare);
            &in_doubt - &spare
        };
        files = &files - &needed;
    }
    if files.is_empty() {
        return Ok(whole);
    }
    for (part, is_unsure) in suite.parts.iter().zip(&mut is_unsure) {
        *is_unsure = (*is_unsure && !secrets::in_doubt(suite, part).is_disjoint(&files))
            || secrets::has_library(suite, part, &files);
    }
    let mut grader = whole.without(&files);
    grader.cache_key.rules = fingerprint(&(&whole.cache_key.rules, &files, &is_unsure));
    grader.withholding = Some(Box::new(Withholding { whole, files, is_unsure }));
    Ok(grader)
}

/// Fails if the files of a solution that runs still get pass a check with no work at all.
fn refuse_given_solution(whole: &Grader) -> Result<()> {
    let suspects = &whole.suite.secrets.suspects;
    if suspects.is_empty() {
        return Ok(());
    }
    let files = suspects.keys().cloned().collect();
    let without = whole.with_suite(secrets::without_anywhere(&whole.suite, &files));
    let files = Tree::from_iter([("README", "no work\n")]);
    let empty = intake::from_files("empty", files, &whole.suite.build);
    let runners = [whole, &without].map(|grader| Runner::new(grader, &empty));
    for task in &whole.tasks {
        let part = whole.part_of(task);
        let passes = |runner: &Runner| {
            let task = &runner.grader.tasks[task.number];
            runner.for_part(part).run_check(task, part.limits).outcome.is_passed()
        };
        let is_scored = !part.advisory && !part.check.facts().skips_reference;
        ensure!(
            !is_scored || !passes(&runners[0]) || passes(&runners[1]),
            "an empty submission passes {}, because it gets these files of a solution: \
             {}. Give students only the files that they do not have to write",
            quote(&format!("{}/{}", part.name, task.name)),
            list(suspects.values(), 8)
        );
    }
    Ok(())
}

/// Adds to `spare` each of `files` that the reference does not need in order to pass `tasks`.
fn find_spare(whole: &Grader, tasks: &[&Task], files: &[ContentDigest], spare: &mut Digests) {
    let fewer: Digests = spare.iter().chain(files).cloned().collect();
    let passes = || {
        let trial = whole.without(&fewer);
        tasks.iter().all(|task| trial.reference_passes(&trial.tasks[task.number]))
    };
    // One run that fails by chance must not publish a secret.
    if passes() || (files.len() == 1 && passes()) {
        *spare = fewer;
    } else if files.len() > 1 {
        for half in files.chunks(files.len().div_ceil(2)) {
            find_spare(whole, tasks, half, spare);
        }
    }
}

/// The result of a visible check, where `first` is that of the run without the withheld files.
///
/// If that run may have failed for lack of one, the check is run again as a hidden one is: with
/// every file, and for its verdict alone.
pub fn settle(
    grader: &Grader,
    task: &Task,
    first: CheckResult,
    with_every_file: impl FnOnce() -> CheckResult,
) -> CheckResult {
    let is_unsure = grader.withholding.as_ref().is_some_and(|it| it.is_unsure[task.part]);
    if !is_unsure || matches!(first.outcome, Outcome::Passed { .. } | Outcome::Skipped(_)) {
        return first;
    }
    let second = with_every_file().outcome;
    if (second.verdict(), second.credit()) == (first.outcome.verdict(), first.outcome.credit()) {
        return first;
    }
    CheckResult::without_run(match second {
        Outcome::Passed { .. } => Outcome::passed(),
        Outcome::Failed(Failure { kind, credit, .. }) => {
            Outcome::failed(kind, NO_DETAILS).with_credit(credit)
        }
        Outcome::Pending(Pending { reason, .. }) => {
            Pending { reason, message: NO_DETAILS.to_owned() }.into()
        }
        skipped @ Outcome::Skipped(_) => skipped,
    })
}
