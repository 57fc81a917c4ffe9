//! Finds one small edit that makes a program right.
//!
//! The edits are ranked by coverage, and all compiled into one traced build. One that passes the
//! small inputs there is then made in the real source, which is hunted in and graded.

use std::sync::Arc;

use rayon::prelude::*;

use super::sources::{self, OwnFile};
use super::traced::{Change, SiteEdit, Trace, Traced};
use super::uninitialised::Unset;
use super::{Context, Locator};
use crate::parts::{is_alike, is_plain_run};
use crate::search::InputSearch;
use crate::{Found, Hunt};
use engine::grade::Runner;
use engine::judge::PreparedCase;
use model::text::clip;
use model::{
    CheckResult, FailureKind, Finding, FindingKind, Part, Record, Repair, Rubric, Submission, Work,
};
use sandbox::fair;
use source::syntax::sites::{Access, Edit, EditKind};

/// However slow a program is to start, this share of the hunt's budget is tried in edits.
const SLOWEST_LAUNCH: u32 = 10;
/// How many edited programs are built and tested in full.
const MOST_TRIALS: usize = 4;
/// The share of the hunt's budget that an edited program has to survive.
const HUNT_SHARE: u32 = 3;
/// How many edits are tried at a time, on all cores.
const BATCH: usize = 32;

/// An edit that was shown to make the program right.
pub struct Repaired {
    pub finding: Finding,
    pub repair: Repair,
    /// The places of the later failures that it cures too.
    pub cured: Vec<usize>,
}

/// One search for a repair.
struct EditSearch<'s, 'a> {
    locator: &'s Locator<'a>,
    found: &'s Found,
    later: &'s [Found],
    /// The small inputs that an edit has to pass, those that fail now first.
    cases: Vec<Arc<PreparedCase>>,
    trials: usize,
}

/// `traces` are those around `found`, and `unset` the variables whose first value matters there.
pub fn find(
    locator: &Locator,
    traced: &Traced,
    found: &Found,
    traces: &[Trace],
    unset: &[Unset],
    later: &[Found],
) -> Option<Repaired> {
    let mut traces: Vec<_> = traces.iter().collect();
    traces.sort_by_key(|trace| trace.has_passed());
    let cases = traces.iter().map(|trace| trace.case.clone()).collect();
    let mut search = EditSearch { locator, found, later, cases, trials: 0 };
    if let Some(repaired) = search.among_first_values(traced, unset) {
        return Some(repaired);
    }
    // A failure that the traced build lacks comes from the compiler's flags or from chance.
    if traces.first()?.has_passed() {
        return None;
    }
    let edits = ranked_edits(locator, &traces);
    if edits.is_empty() {
        return None;
    }
    search.among_edits(&traced.with_edits(locator, edits)?)
}

/// The edits at the sites that every failing run reaches. Those that fewer passing runs reach are first.
fn ranked_edits(locator: &Locator, traces: &[&Trace]) -> Vec<SiteEdit> {
    let (passing, failing): (Vec<&Trace>, Vec<&Trace>) =
        traces.iter().partition(|it| it.has_passed());
    let mut ranked = Vec::new();
    for &id in &failing[0].reached {
        if let Some((_, site)) = locator.sources.site(id)
            && failing.iter().all(|trace| trace.reached.contains(&id))
        {
            let passes = passing.iter().filter(|trace| trace.reached.contains(&id)).count();
            // Reading two values in the other order hides a slip that is further on.
            let reads_input = site.uses.iter().any(|it| it.access == Access::Lends);
            for edit in &site.edits {
                let rank = (edit.kind > EditKind::Constant, reads_input, passes, edit.kind);
                ranked.push((rank, SiteEdit { site: id, edit: edit.clone() }));
            }
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let most = locator.context.hunt.budget / locator.program.launch_cost().min(SLOWEST_LAUNCH);
    ranked.into_iter().take(most as usize).map(|(_, edit)| edit).collect()
}

impl EditSearch<'_, '_> {
    fn among_first_values(&mut self, traced: &Traced, unset: &[Unset]) -> Option<Repaired> {
        let runner = traced.runner(self.locator);
        for &Unset { site, .. } in unset {
            let (file, declared) = self.locator.sources.site(site)?;
            for value in [0, 1] {
                let edit = Edit {
                    span: declared.span.clone(),
                    with: format!(" = {value}"),
                    line: declared.line,
                    kind: EditKind::FirstValue,
                };
                let change = Change::FirstValue { site, value };
                if self.cases.iter().all(|case| runner.passes(case, change))
                    && let Some(repaired) = self.try_in_full(file, &edit)
                {
                    return Some(repaired);
                }
            }
        }
        None
    }

    fn among_edits(&mut self, traced: &Traced) -> Option<Repaired> {
        let runner = traced.runner(self.locator);
        let passes = |cases: &[Arc<PreparedCase>], index| {
            cases.iter().all(|case| runner.passes(case, Change::Edit(index)))
        };
        let steps = runner.steps_for(&self.found.case);
        let cures = |index| runner.passes_within(&self.found.case, Change::Edit(index), steps);
        let indexes: Vec<_> = (0..traced.edits.len()).filter(|&it| traced.has_edit(it)).collect();
        log::debug!("trying {} edits", indexes.len());
        for batch in indexes.chunks(BATCH) {
            let cases = self.cases.clone();
            let survivors: Vec<_> =
                batch.par_iter().filter(|&&it| cures(it) && passes(&cases, it)).collect();
            for &index in survivors {
                let SiteEdit { site, edit } = &traced.edits[index];
                let (file, _) = self.locator.sources.site(*site)?;
                // A trial that fails adds its input, which may rule this edit out too.
                if passes(&self.cases[cases.len()..], index)
                    && let Some(repaired) = self.try_in_full(file, edit)
                {
                    return Some(repaired);
                }
            }
            if self.trials == MOST_TRIALS {
                break;
            }
        }
        None
    }

    /// Builds the edited source as a submission, hunts in it and grades it.
    fn try_in_full(&mut self, file: &OwnFile, edit: &Edit) -> Option<Repaired> {
        if self.trials == MOST_TRIALS {
            return None;
        }
        self.trials += 1;
        let context = self.locator.context;
        let grader = context.runner.grader;
        let part = self.found.part_in(&grader.suite);
        let text = edit.apply(&file.text, &(0..file.text.len()));
        let mut files = sources::submitted(context.runner)?.clone();
        files.insert(&file.submitted_as, text.clone());
        let submission =
            Submission { work: Work::Sources(files), ..context.runner.submission.clone() };
        let runner = Runner::new(grader, &submission);
        log::debug!("testing an edit of {}:{} in full", file.path.escape_debug(), edit.line);

        if !is_right_on(&runner, self.found) {
            return None;
        }
        let hunt = Hunt { budget: context.hunt.budget.div_ceil(HUNT_SHARE), ..context.hunt };
        let mut search = InputSearch::new(&runner, context.own, part, hunt).ok()?;
        if let Some(case) = search.any_failure().ok()? {
            self.cases.push(case);
            return None;
        }
        let record = grader.grade(&runner, None, &|| ());
        if !self.is_repaired(part, &record) {
            return None;
        }

        let message = "One small change to this line gives the right answer on this input, and on \
                       all the others like it that were tried.";
        let repair = Repair {
            file: file.submitted_as.clone(),
            line: edit.line,
            before: line_of(&file.text, edit.line),
            after: line_of(&text, edit.line),
            score: (context.points)(&Rubric::from(&grader.suite), &record),
        };
        let cured = (0..self.later.len()).filter(|&it| is_right_on(&runner, &self.later[it]));
        let finding = Finding::at(FindingKind::OneEdit, message, file.at(edit.line));
        Some(Repaired { finding, repair, cured: cured.collect() })
    }

    /// Whether the edited program answers every case of the failing parts, and breaks no other.
    fn is_repaired(&self, failed: &Part, edited: &Record) -> bool {
        let grader = self.locator.runner.grader;
        let Context { uses_hidden_cases, .. } = self.locator.context;
        let mut still_failing = Vec::new();
        for case in edited.cases.iter().filter(|case| case.outcome.is_failure()) {
            let part = grader.suite.parts.iter().find(|part| part.name == case.part);
            match part {
                Some(part) if part.advisory => {}
                Some(part) if part.hides(&case.name) && !uses_hidden_cases => {}
                Some(part) if is_like(part, failed) && !is_memory_error(case) => return false,
                _ => still_failing.push(case),
            }
        }
        still_failing.iter().all(|case| self.failed_before(case))
    }

    fn failed_before(&self, case: &CheckResult) -> bool {
        let Context { runner, record, .. } = self.locator.context;
        if let Some(record) = record {
            return record.cases.iter().any(|old| old.key == case.key && old.outcome.is_failure());
        }
        let Ok(task) = runner.grader.find_task(&format!("{}/{}", case.part, case.name)) else {
            return false;
        };
        let limits = fair::shortened(runner.grader.part_of(task).limits);
        runner.check(task, limits).outcome.is_failure()
    }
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

/// A leak that a wrong answer used to hide is another fault, and the answer is right now.
fn is_memory_error(case: &CheckResult) -> bool {
    case.outcome.failure_kind() == Some(FailureKind::MemoryError)
}

fn line_of(text: &str, line: u32) -> String {
    clip(text.lines().nth(line as usize - 1).unwrap_or_default().trim(), 200)
}
