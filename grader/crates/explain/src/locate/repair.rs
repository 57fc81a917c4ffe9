//! Finds one small edit that makes a program right, or else one that mends its first fault.
//!
//! The edits are ranked by coverage, and all compiled into one traced build. Those that do well
//! there go to `proof`, which makes them in the real source.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use engine::judge::PreparedCase;
use model::text::decode;
use model::{FailureKind, Finding, FindingKind, Language, Repair};
use source::edits::{self, Edit, EditKind, Place};
use source::syntax::sites::Role;
use source::syntax::variables::Access;

use super::Locator;
use super::proof::{self, Proof, Rest};
use super::uninitialised::Unset;
use crate::Found;
use crate::traced::sources::FileEdit;
use crate::traced::{Change, Trace, Traced};

/// How many edited programs are built and tested in full.
const MOST_TRIALS: usize = 4;
/// How many edits are tried at a time, on all cores.
const WAVE: usize = 128;
/// An edit is scored by how many of this many failing inputs it mends.
const SCORED_INPUTS: usize = 16;
/// How many edits from one wave are scored. If more mend an input, that input tells little.
const MOST_SCORED: usize = 32;

/// How many edits a language gets at the usual budget: in all, of each kind in blocks, and
/// with a build each.
fn allowance(language: Language) -> [usize; 3] {
    match language {
        Language::C => [1500, 100, 30],
        Language::Cpp => [1200, 16, 4],
        Language::Python => [640, 640, 640],
        _ => [160, 16, 4],
    }
}

/// An edit that was shown to help.
pub struct Mended {
    pub finding: Finding,
    /// `None` unless it makes the program right.
    pub repair: Option<Repair>,
    /// For each later failure, whether the edit cures it too.
    pub cures: Vec<bool>,
}

/// One search for an edit.
struct EditSearch<'s, 'a> {
    locator: &'s Locator<'a>,
    found: &'s Found,
    later: &'s [Found],
    /// The small inputs that the program passes, and the others that it fails.
    passed: Vec<Arc<PreparedCase>>,
    failed: Vec<Arc<PreparedCase>>,
    trials: usize,
    /// The edits that mend `found` and break nothing, but are not repairs. They are in rank order.
    partial: Vec<Partial>,
}

struct Partial {
    edit: FileEdit,
    /// How many of the scored inputs it mends.
    mends: usize,
    rest: Rest,
}

/// `traces` are those around `found`, and `unset` the variables whose first value matters there.
pub fn find(
    locator: &Locator,
    traced: &Traced,
    found: &Found,
    traces: &[Trace],
    unset: &[Unset],
    later: &[Found],
) -> Option<Mended> {
    let (first, others) = traces.split_first()?;
    let cases = |has_passed| {
        let alike = others.iter().filter(|trace| trace.has_passed() == has_passed);
        alike.map(|trace| trace.case.clone()).collect()
    };
    let (passed, failed) = (cases(true), cases(false));
    let mut search =
        EditSearch { locator, found, later, passed, failed, trials: 0, partial: Vec::new() };
    if let Some(mended) = search.among_first_values(traced, unset) {
        return Some(mended);
    }
    // A failure that the traced build lacks comes from the compiler's flags or from chance.
    if first.has_passed() {
        return search.best_partial();
    }
    let edits = ranked_edits(locator, found, traces);
    if edits.is_empty() {
        return None;
    }
    search.among_edits(&traced.with_edits(edits)?).or_else(|| search.best_partial())
}

/// The edits that the failing run reaches. Likelier kinds are first, and within a kind the places
/// that passing runs reach least.
fn ranked_edits(locator: &Locator, found: &Found, traces: &[Trace]) -> Vec<FileEdit> {
    let sources = &locator.sources;
    let mut donors = crate::donors(&locator.runner.grader.suite);
    if !found.case.is_call() {
        donors.add_input(&decode(&found.case.run().stdin));
    }
    let mut ranked = Vec::new();
    for (file, own) in sources.files.iter().enumerate() {
        for edit in edits::edits(own.language, &own.text, &donors) {
            let edit = FileEdit { file, edit };
            let sites: Vec<_> = sources.sites_in(&edit).collect();
            let reaches = |trace: &&Trace| sites.iter().any(|(id, _)| trace.reached.contains(id));
            // A new `else` or a new last statement matters just where its neighbours do not run.
            let is_new_path = matches!(edit.edit.kind, EditKind::Layout | EditKind::Addition)
                && sources.site_around(&edit).is_none_or(|_| edit.edit.place == Place::After);
            if !sites.is_empty() && !reaches(&&traces[0]) && !is_new_path {
                continue;
            }
            // Every run uses a macro or a global's first value, though no trace records that.
            let is_global =
                sites.is_empty() && edit.edit.block.is_none() && own.language != Language::Python;
            let reaching = traces.iter().filter(|trace| is_global || reaches(trace));
            let (passes, fails): (Vec<_>, Vec<_>) = reaching.partition(|it| it.has_passed());
            // Under `ignore_prompts`, a prompt could be turned into the one answer that is missing.
            let prints_rightly =
                !passes.is_empty() && sites.iter().any(|it| it.1.role == Role::Print);
            if edit.edit.kind == EditKind::Text
                && prints_rightly
                && locator.runner.grader.suite.leniency.prompts.is_some()
            {
                continue;
            }
            // Reading two values in the other order hides a slip that is further on.
            let mut uses = sites.iter().flat_map(|(_, site)| &site.uses);
            let reads_input =
                edit.edit.kind == EditKind::Variable && uses.any(|it| it.access == Access::Lends);
            let tier = [EditKind::Layout, EditKind::Text, EditKind::Removal]
                .iter()
                .filter(|it| edit.edit.kind > **it)
                .count();
            let cost = sources.cost_of(&edit);
            // A larger array costs a build, and is seldom the cure for a wrong answer.
            if cost == 2
                && edit.edit.kind >= EditKind::Type
                && found.outcome.failure_kind() == Some(FailureKind::WrongAnswer)
            {
                continue;
            }
            let suspicion =
                (100 * fails.len()).checked_div(fails.len() + passes.len()).unwrap_or(100);
            ranked.push((
                (tier, cost == 2, reads_input, Reverse(suspicion), edit.edit.kind),
                cost,
                edit,
            ));
        }
    }
    ranked.sort_by_key(|(rank, ..)| *rank);
    let Some((.., first)) = ranked.first() else { return Vec::new() };
    let budget = locator.context.hunt.budget as usize;
    let allowed = allowance(sources.files[first.file].language)
        .map(|it| (it * budget).div_ceil(crate::BUDGET as usize));
    let mut taken = HashMap::new();
    let affordable = ranked.into_iter().filter(|(_, cost, edit)| {
        // Each kind has its own share of the blocks, so that moves do not crowd out the rest.
        let count = taken.entry((*cost, (*cost == 1).then_some(edit.edit.kind))).or_insert(0);
        *count += 1;
        *count <= allowed[*cost]
    });
    affordable.take(allowed[0]).map(|(.., edit)| edit).collect()
}

impl EditSearch<'_, '_> {
    fn among_first_values(&mut self, traced: &Traced, unset: &[Unset]) -> Option<Mended> {
        let mut sure = Vec::new();
        for &Unset { site, is_never_set, .. } in unset {
            let sources = &self.locator.sources;
            let (own, declared) = sources.site(site)?;
            let file = sources.files.iter().position(|it| it.path == own.path)?;
            for value in [0, 1] {
                let passes = |cases: &[Arc<PreparedCase>]| {
                    let runs = cases.iter().map(|it| (Change::FirstValue { site, value }, &**it));
                    !traced.pass(&Vec::from_iter(runs), traced.steps()).contains(&false)
                };
                if !passes(std::slice::from_ref(&self.found.case)) || !passes(&self.passed) {
                    continue;
                }
                let (span, with) = (declared.span.clone(), format!(" = {value}"));
                let (kind, place) = (EditKind::FirstValue, Place::On);
                let edit = FileEdit {
                    file,
                    edit: Edit { span, with, line: declared.line, kind, place, block: None },
                };
                let rest = if passes(&self.failed) { Rest::Unchecked } else { Rest::StillWrong };
                if rest == Rest::Unchecked
                    && let Some(mended) = self.try_in_full(edit.clone())
                {
                    return Some(mended);
                }
                // One that is set on other paths lacks a case, and a first value would only hide that.
                sure.extend(is_never_set.then_some(Partial { edit, mends: usize::MAX, rest }));
            }
        }
        self.partial = sure;
        None
    }

    fn among_edits(&mut self, traced: &Traced) -> Option<Mended> {
        let (few_steps, steps) = (traced.steps_for(&self.found.case), traced.steps());
        let indexes: Vec<_> = (0..traced.edits.len()).filter(|&it| traced.has_edit(it)).collect();
        log::debug!("trying {} edits", indexes.len());
        let scored = Vec::from_iter(self.failed.iter().take(SCORED_INPUTS).cloned());
        for wave in indexes.chunks(WAVE) {
            let curing =
                traced.passing(wave.to_vec(), std::slice::from_ref(&self.found.case), few_steps);
            let mut harmless = traced.passing(curing, &self.passed, steps);
            harmless.truncate(MOST_SCORED);
            let rows = match scored.is_empty() {
                true => vec![Vec::new(); harmless.len()],
                false => traced.table(&harmless, &scored, steps),
            };
            for (index, row) in harmless.into_iter().zip(rows) {
                let edit = traced.edits[index].clone();
                // A trial that fails adds its input, which may rule this edit out too.
                let others = &self.failed[scored.len()..];
                if row.contains(&false) || traced.passing(vec![index], others, steps).is_empty() {
                    self.keep_partial(edit, &scored, &row);
                } else if !traced.passing(vec![index], &self.passed, steps).is_empty()
                    && let Some(mended) = self.try_in_full(edit)
                {
                    return Some(mended);
                }
            }
            if self.trials == MOST_TRIALS {
                break;
            }
        }
        None
    }

    /// Keeps an edit that mends some inputs, unless it may well do so by chance.
    fn keep_partial(&mut self, edit: FileEdit, scored: &[Arc<PreparedCase>], row: &[bool]) {
        let mended =
            Vec::from_iter(scored.iter().zip(row).filter(|(_, passes)| **passes).map(|it| it.0));
        let share_mended = (mended.len() + 1) as f64 / (scored.len() + 1) as f64;
        let passing = self.passed.len() as f64 + share_mended * (self.failed.len() + 1) as f64;
        let is_mostly_right = 2.0 * passing >= (self.passed.len() + self.failed.len() + 1) as f64;
        let is_wild = edit.edit.kind >= EditKind::OffByOne && edit.edit.place == Place::On;
        let is_blind = edit.edit.kind == EditKind::Guess && edit.edit.place != Place::On;
        if is_mostly_right
            && !is_blind
            && (!is_wild || share_mended >= 0.5)
            && !(self.passed.is_empty() && is_one_answer(&mended))
        {
            self.partial.push(Partial { edit, mends: mended.len(), rest: Rest::StillWrong });
        }
    }

    fn try_in_full(&mut self, edit: FileEdit) -> Option<Mended> {
        if self.trials == MOST_TRIALS {
            return None;
        }
        self.trials += 1;
        match proof::in_full(self.locator, &edit, self.found, self.later) {
            Proof::Right(repair, cures) => {
                let rest = "gives the right answer on this input, and on all the others like it that were tried.";
                let finding = self.finding(FindingKind::OneEdit, &edit, rest);
                return Some(Mended { finding, repair: Some(repair), cures });
            }
            Proof::Harms(case) => self.passed.extend(case),
            Proof::Helps(rest, case) => {
                self.failed.extend(case);
                self.partial.push(Partial { edit, mends: SCORED_INPUTS + 1, rest });
            }
        }
        None
    }

    fn best_partial(&mut self) -> Option<Mended> {
        self.partial.sort_by_key(|partial| Reverse(partial.mends));
        self.partial.iter().take(MOST_TRIALS).find_map(|Partial { edit, rest, .. }| {
            let cures = proof::on_one_input(self.locator, edit, self.found, self.later)?;
            let more = if *rest == Rest::StillWrong {
                " Others still fail, so the line needs more, or there is a second fault."
            } else {
                ""
            };
            let words = format!(
                "gives the right answer on this input, and breaks no other that was tried.{more}"
            );
            let finding = self.finding(FindingKind::FirstEdit, edit, &words);
            Some(Mended { finding, repair: None, cures })
        })
    }

    fn finding(
        &self,
        kind: FindingKind,
        FileEdit { file, edit }: &FileEdit,
        rest: &str,
    ) -> Finding {
        let text = &self.locator.sources.files[*file].text;
        let [before, after] = edit.lines(text);
        log::debug!("the edit: {:?}", [&before, &after]);
        // A new type is shown where the variable is read, and that line may stay as it is.
        let shown = text.lines().nth(edit.line as usize - 1).unwrap_or_default().trim();
        let is_kept = before.contains('\n') && after.lines().any(|line| line.trim() == shown);
        let what = match edit.place {
            Place::On if is_kept => "One small change to what this line uses",
            Place::On => "One small change to this line",
            Place::Moved => "One small change to this line's place",
            Place::Before => "One small addition just before this line",
            Place::After => "One small addition just after this line",
        };
        Finding::at(kind, format!("{what} {rest}"), self.locator.sources.files[*file].at(edit.line))
    }
}

/// Whether all the cases have the same answer, which an edit could give whatever the input.
fn is_one_answer(cases: &[&Arc<PreparedCase>]) -> bool {
    cases.iter().all(|case| super::answer_of(case) == super::answer_of(cases[0]))
}
