//! Makes an edit in the real source, and tests what it is worth.

use std::sync::Arc;

use engine::build::{self, Program, SANITIZER_FLAGS};
use engine::grade::Runner;
use engine::judge::{PreparedCase, sanitizer};
use model::text::clip;
use model::{CheckResult, FailureKind, Part, Record, Repair, Rubric, Tree};
use rayon::prelude::*;
use sandbox::fair;
use source::edits::spread;

use super::{Context, Locator, run_sanitized};
use crate::parts::{is_alike, is_plain_run};
use crate::search::InputSearch;
use crate::traced::sources::FileEdit;
use crate::{Found, Hunt, Viewer, length};

/// A program that is slow to start has to survive this share of a hunt.
const HUNT_SHARE: u32 = 3;
/// How many of each part's inputs also run under the sanitizers: the longest, and of all sizes.
const SANITIZED_INPUTS: [usize; 2] = [12, 48];
const LONGEST_SHOWN: usize = 600;

/// What an edit that mends the failing input does to the rest. An input comes with the news, if
/// students may see it.
pub enum Proof {
    /// It survives everything. For each later failure, whether it cures that.
    Right(Repair, Vec<bool>),
    /// It breaks something that worked.
    Harms(Option<Arc<PreparedCase>>),
    /// It breaks nothing, and is not shown to be right.
    Helps(Rest, Option<Arc<PreparedCase>>),
}

/// Why an edit that helps is no repair.
#[derive(Clone, Copy, PartialEq)]
pub enum Rest {
    StillWrong,
    /// It was not shown to fail, as where the sanitizers do not work.
    Unchecked,
}

/// Hunts in the edited program with every generator, runs it under the sanitizers, and grades it.
pub fn in_full(locator: &Locator, edit: &FileEdit, found: &Found, later: &[Found]) -> Proof {
    let proof = with_edit(locator, edit, |edited| {
        if !is_right_on(edited, found) {
            return Proof::Harms(None);
        }
        let failed = found.part_in(&edited.grader.suite);
        let (hunted, sanitized) = std::thread::scope(|scope| {
            let sanitized = scope.spawn(|| sanitized(edited.for_part(failed)));
            (hunt(locator, edited, found), sanitized.join().unwrap_or(Some(None)))
        });
        let tried = match hunted {
            Ok(tried) => tried,
            Err(proof) => return proof,
        };
        if let Some(Some(program)) = &sanitized
            && let Some(proof) = undefined_behaviour(locator, program, &tried)
        {
            return proof;
        }
        let record = edited.grader.grade(edited, None, &|| ());
        if let Some(proof) = failed_case(locator, failed, &record) {
            return proof;
        }
        if matches!(sanitized, Some(None)) {
            return Proof::Helps(Rest::Unchecked, None);
        }
        let file = &locator.sources.files[edit.file];
        let [before, after] = edit.edit.lines(&file.text).map(|it| clip(&it, LONGEST_SHOWN));
        let score = (locator.context.points)(&Rubric::from(&edited.grader.suite), &record);
        let repair =
            Repair { file: file.submitted_as.clone(), line: edit.edit.line, before, after, score };
        Proof::Right(repair, later.iter().map(|it| is_right_on(edited, it)).collect())
    });
    proof.unwrap_or(Proof::Harms(None))
}

/// For each later failure, whether the edit cures it. `None` unless it truly mends `found`.
pub fn on_one_input(
    locator: &Locator,
    edit: &FileEdit,
    found: &Found,
    later: &[Found],
) -> Option<Vec<bool>> {
    with_edit(locator, edit, |edited| {
        let part = found.part_in(&edited.grader.suite);
        let is_by_luck = || {
            let program = sanitized(edited.for_part(part)).flatten();
            program.is_some_and(|it| is_reported(locator.runner, &it, part, &found.case))
        };
        (is_right_on(edited, found) && !is_by_luck())
            .then(|| later.iter().map(|it| is_right_on(edited, it)).collect())
    })?
}

fn with_edit<T>(locator: &Locator, edit: &FileEdit, work: impl FnOnce(&Runner) -> T) -> Option<T> {
    let runner = locator.context.runner;
    let file = &locator.sources.files[edit.file];
    log::debug!("testing an edit of {}:{}", file.path.escape_debug(), edit.edit.line);
    let submission = locator.sources.submission_with(runner, edit)?;
    Some(work(&Runner::new(runner.grader, &submission)))
}

/// `None` for a language with no sanitizers, and `Some(None)` if they cannot be built here.
fn sanitized(runner: &Runner) -> Option<Option<Program>> {
    let program = runner.program().ok().filter(|it| it.native_code().is_some())?;
    let (sandbox, limits) = (&runner.grader.sandbox, runner.spec.limits);
    let built = build::rebuild(sandbox, program, &Tree::default(), SANITIZER_FLAGS, limits).ok();
    // A Makefile that gives the compiler's whole path builds without our flags.
    Some(built.filter(|it| it.native_code() != program.native_code()))
}

/// The inputs to run under the sanitizers, each with its part. The error is about one that fails.
fn hunt<'a>(
    locator: &Locator<'a>,
    edited: &Runner,
    found: &Found,
) -> Result<Vec<(&'a Part, Arc<PreparedCase>)>, Proof> {
    let Context { runner, own, hunt, uses_hidden_cases, .. } = locator.context;
    let suite = &runner.grader.suite;
    let failed = found.part_in(suite);
    let viewer = if uses_hidden_cases { Viewer::Staff } else { Viewer::Student };
    let alike = suite
        .parts
        .iter()
        .filter(|it| is_like(it, failed) && hunt.covers(it) && runner.applies(it));
    let (parts, shares) = Hunt { viewer, ..hunt }.parts_with_new_inputs(suite, alike.collect());
    let share = if locator.program.launch_cost() > 1 { HUNT_SHARE } else { 1 };
    let budget = hunt.budget.div_ceil(share * shares.clamp(1, crate::MOST_SHARES));
    let mut tried = vec![(failed, found.case.clone())];
    for part in parts {
        let viewer = if part.hidden { viewer } else { Viewer::Student };
        let search = |half| {
            let mut search =
                InputSearch::new(edited, own, part, Hunt { budget, viewer, ..hunt }).ok()?;
            let failure =
                search.prober.allow_for_slowness().and_then(|()| search.any_failure(half)).ok()?;
            Some((failure, Vec::from_iter(search.prober.samples.iter().map(|it| it.case.clone()))))
        };
        let halves = std::thread::scope(|scope| {
            let second = scope.spawn(|| search(1));
            search(0).zip(second.join().ok()?)
        });
        let ((first, mut cases), (second, more)) = halves.ok_or(Proof::Harms(None))?;
        if let Some(case) = first.or(second) {
            let result = locator.runner.run_case(&case, fair::shortened(part.limits));
            // A hidden part's input can reject an edit, and never helps to choose one.
            let case = Some(case).filter(|_| !part.hidden || suite.assignment().is_some());
            return Err(match result.is_ok_and(|it| it.outcome.is_failure()) {
                true => Proof::Helps(Rest::StillWrong, case),
                false => Proof::Harms(case),
            });
        }
        cases.extend(more);
        cases.retain(|case| length(case) <= crate::probe::SHORT_INPUT);
        cases.sort_by_key(|case| length(case));
        let longest = cases.split_off(cases.len().saturating_sub(SANITIZED_INPUTS[0]));
        tried.extend(
            longest.into_iter().chain(spread(cases, SANITIZED_INPUTS[1])).map(|it| (part, it)),
        );
    }
    Ok(tried)
}

fn undefined_behaviour(
    locator: &Locator,
    edited: &Program,
    tried: &[(&Part, Arc<PreparedCase>)],
) -> Option<Proof> {
    let runner = locator.runner;
    let (part, case) =
        tried.par_iter().find_first(|(part, case)| is_reported(runner, edited, part, case))?;
    let was_there =
        locator.sanitized().is_some_and(|before| is_reported(runner, before, part, case));
    Some(if was_there { Proof::Helps(Rest::StillWrong, None) } else { Proof::Harms(None) })
}

fn is_reported(runner: &Runner, sanitized: &Program, part: &Part, case: &PreparedCase) -> bool {
    run_sanitized(runner, sanitized, case, part)
        .is_some_and(|run| sanitizer::Report::of(&run).is_some())
}

/// `None` if the edited program answers every case of the failing parts, and breaks no other.
fn failed_case(locator: &Locator, failed: &Part, edited: &Record) -> Option<Proof> {
    let suite = &locator.runner.grader.suite;
    let mut proof = None;
    for case in edited.cases.iter().filter(|case| case.outcome.is_failure()) {
        let part = suite.parts.iter().find(|part| part.name == case.part)?;
        if part.advisory || (part.hides(&case.name) && !locator.context.uses_hidden_cases) {
            continue;
        }
        if !failed_before(locator.context, case) {
            return Some(Proof::Harms(None));
        }
        // A leak that a wrong answer used to hide is another fault, and the answer is right now.
        if is_like(part, failed) && case.outcome.failure_kind() != Some(FailureKind::MemoryError) {
            proof = Some(Proof::Helps(Rest::StillWrong, None));
        }
    }
    proof
}

fn failed_before(Context { runner, record, .. }: Context, case: &CheckResult) -> bool {
    if let Some(record) = record {
        return record.cases.iter().any(|old| old.key == case.key && old.outcome.is_failure());
    }
    let Ok(task) = runner.grader.find_task(&format!("{}/{}", case.part, case.name)) else {
        return false;
    };
    let limits = fair::shortened(runner.grader.part_of(task).limits);
    runner.check(task, limits).outcome.is_failure()
}

fn is_right_on(runner: &Runner, found: &Found) -> bool {
    let part = found.part_in(&runner.grader.suite);
    let result = runner.for_part(part).run_case(&found.case, part.limits);
    result.is_ok_and(|result| result.outcome.is_passed())
}

/// Whether `part` runs the program in the same way as `failed`.
fn is_like(part: &Part, failed: &Part) -> bool {
    part.name == failed.name || (is_plain_run(part) && is_alike(failed, part))
}
