//! Tests a suite's cases on small wrong versions of its reference.
//!
//! All the mutants are in one traced build. One that passes every scored case *survives*. It is
//! then run on inputs of every style, and the first that tells it from the reference is shrunk.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use engine::grade::{Grader, ReferenceSolution, Runner, Task};
use engine::judge::PreparedCase;
use model::{Check, MutantAudit, Part, Pending, Progress, Reference, Survivor, TellingInput, join};
use rayon::prelude::*;
use source::edits::{self, EditKind};

use crate::inputs::NewInput;
use crate::parts::is_plain_run;
use crate::probe::SHORT_INPUT;
use crate::search::InputSearch;
use crate::traced::sources::{FileEdit, OwnSources};
use crate::traced::{Change, Trace, Traced};
use crate::{Hunt, OwnPrograms, Viewer, length};

/// By what a start of the program costs: how many mutants are made, and how many new inputs.
const SIZES: [(u32, [usize; 2]); 3] = [(1, [600, 300]), (10, [300, 100]), (u32::MAX, [80, 30])];
/// A slow program still gets this many inputs with the reference's own numbers in them.
const FEWEST_AT_BOUNDARIES: usize = 100;
/// How many mutants may need a build of their own.
const MOST_BUILDS: usize = 16;
/// The budget for shrinking one input.
const SHRINKING_BUDGET: u32 = 200;
const NOT_DETERMINISTIC: &str =
    "the reference is not deterministic: it gives two answers to one input";

/// The error is a fault of the suite or of the machine.
pub fn audit(
    grader: &Grader,
    own: &OwnPrograms,
    progress: &dyn Progress,
) -> Result<MutantAudit, Pending> {
    let reference = ReferenceSolution::of(grader).ok_or_else(|| {
        Pending::fault("mutants are made from the suite's `reference`, and it has none")
    })?;
    let mut programs = HashSet::new();
    let mut audit =
        MutantAudit { lack: crate::lack(&grader.suite, Viewer::Staff), ..MutantAudit::default() };
    // A file may have both a whole program and functions, and then either's cases may catch a mutant.
    let (mut all, mut caught) = (HashSet::new(), HashSet::new());
    for part in scored_parts(grader).filter(|part| programs.insert(&part.program)) {
        let Ok(runner) = reference.runner(part) else { continue };
        let Some(mutants) = Mutants::of(&runner, own)? else { continue };
        let alive = mutants.survivors(progress)?;
        for index in mutants.built() {
            let Survivor { file, line, after, .. } = mutants.describe(index);
            if !alive.contains(&index) {
                caught.insert((file.clone(), line, after.clone()));
            }
            all.insert((file, line, after));
        }
        mutants.tell_apart(&alive, &mut audit, progress)?;
    }
    if all.is_empty() {
        return Err(Pending::fault(
            "the reference has nothing to mutate: that needs scored cases, and source in C, C++, Java \
             or Python with an operator, a constant or a condition",
        ));
    }
    audit.mutants = all.len();
    for survivor in &mut audit.survivors {
        survivor.is_repeat =
            !caught.insert((survivor.file.clone(), survivor.line, survivor.after.clone()));
    }
    Ok(audit)
}

fn scored_parts(grader: &Grader) -> impl Iterator<Item = &Part> {
    grader.suite.parts.iter().filter(|part| is_plain_run(part) && !part.advisory)
}

/// The mutants of one of the reference's programs.
struct Mutants<'a> {
    own: &'a OwnPrograms,
    coverage: Traced<'a>,
    traced: Traced<'a>,
    new_inputs: usize,
}

impl<'a> Mutants<'a> {
    /// `None` if there are none.
    fn of(runner: &'a Runner<'a>, own: &'a OwnPrograms) -> Result<Option<Mutants<'a>>, Pending> {
        let program =
            runner.program().map_err(|_| Pending::fault("the reference does not build"))?;
        let Some(sources) = OwnSources::of(runner, program).map(Arc::new) else { return Ok(None) };
        let [most, new_inputs] =
            SIZES.iter().find(|it| program.launch_cost() <= it.0).map_or([0; 2], |it| it.1);
        let mut all = Vec::new();
        for (file, own) in sources.files.iter().enumerate() {
            all.extend(
                edits::mutants(own.language, &own.text)
                    .into_iter()
                    .map(|edit| FileEdit { file, edit }),
            );
        }
        let (dear, all): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| sources.cost_of(it) == 2);
        // Wrong names are the most numerous, and say least about a suite.
        let (names, mut all): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.edit.kind == EditKind::Variable);
        all.extend(edits::spread(names, most.saturating_sub(all.len()).max(most / 8)));
        let mut all = [edits::spread(all, most), edits::spread(dear, MOST_BUILDS)].concat();
        all.sort_by_key(|it| (it.file, it.edit.span.start));
        if all.is_empty() {
            return Ok(None);
        }
        let unbuilt =
            || Pending::fault("the reference does not build with the grader's tracing in it");
        let coverage = Traced::for_coverage(runner, sources).ok_or_else(unbuilt)?;
        let traced = coverage.with_edits(all).ok_or_else(unbuilt)?;
        Ok(Some(Mutants { own, coverage, traced, new_inputs }))
    }

    /// The mutants that compile.
    fn built(&self) -> Vec<usize> {
        let all = (0..self.traced.edits.len()).into_par_iter();
        all.filter(|&it| self.traced.has_edit(it) && self.traced.builds(it)).collect()
    }

    /// The mutants that pass every scored check.
    fn survivors(&self, progress: &dyn Progress) -> Result<Vec<usize>, Pending> {
        let runner = self.traced.runner;
        let grader = runner.grader;
        let mut tasks = Vec::from_iter(grader.tasks().iter().filter(|task| {
            let part = grader.part_of(task);
            runner.is_for(part) && !part.advisory && !part.check.facts().skips_reference
        }));
        let case_of =
            |task: &Task| grader.case_of(task)?.ok().filter(|it| length(it) <= SHORT_INPUT);
        let short = Vec::from_iter(
            tasks.iter().filter(|it| is_plain_run(grader.part_of(it))).filter_map(|it| case_of(it)),
        );
        let mut traces = self.right_traces(&short)?;
        traces.sort_by_key(|trace| length(&trace.case));
        let mut alive = self.built();
        progress.begin("mutating", 1);
        let failures = self.first_failures(&alive, &traces);
        progress.end();
        alive =
            alive.into_iter().zip(failures).filter(|it| it.1.is_none()).map(|it| it.0).collect();

        // A traced build is too slow for a large case, and is not what valgrind or a unit test runs.
        tasks.retain(|task| {
            let is_traced = case_of(task)
                .is_some_and(|case| traces.iter().any(|it| Arc::ptr_eq(&it.case, &case)));
            !is_traced
                || !matches!(grader.part_of(task).check, Check::Output { valgrind: None, .. })
        });
        if !tasks.is_empty() {
            progress.begin("grading mutants", alive.len());
            let passing = alive
                .into_par_iter()
                .filter(|&it| self.passes_in_full(it, &tasks))
                .inspect(|_| progress.advance());
            alive = passing.collect();
            progress.end();
        }
        Ok(alive)
    }

    /// The traces of the `cases` that the traced reference gets right.
    fn right_traces(&self, cases: &[Arc<PreparedCase>]) -> Result<Vec<Trace>, Pending> {
        let runner = self.traced.runner;
        let (right, others): (Vec<_>, Vec<_>) =
            self.coverage.trace_each(cases).into_iter().partition(Trace::has_passed);
        for trace in others.iter().filter(|trace| trace.outcome.is_some()) {
            let again = || runner.run_case(&trace.case, runner.grader.suite.limits);
            if (0..3).any(|_| again().is_ok_and(|it| it.outcome.is_failure())) {
                return Err(Pending::fault(NOT_DETERMINISTIC));
            }
        }
        Ok(right)
    }

    /// For each mutant, the place of the first trace whose input it fails.
    fn first_failures(&self, mutants: &[usize], traces: &[Trace]) -> Vec<Option<usize>> {
        let mut firsts = vec![None; mutants.len()];
        let (mut start, mut size) = (0, 1);
        while start < traces.len() {
            let round = start..traces.len().min(start + size);
            let open = (0..mutants.len()).filter(|&it| firsts[it].is_none());
            let pairs = open.flat_map(|mutant| round.clone().map(move |place| (mutant, place)));
            let pairs = Vec::from_iter(
                pairs.filter(|&(mutant, place)| self.may_differ(mutants[mutant], &traces[place])),
            );
            let runs = Vec::from_iter(
                pairs.iter().map(|&(it, place)| (Change::Edit(mutants[it]), &*traces[place].case)),
            );
            for (&(mutant, place), passes) in
                pairs.iter().zip(self.traced.pass(&runs, self.traced.steps() * 4))
            {
                firsts[mutant] = firsts[mutant].or((!passes).then_some(place));
            }
            (start, size) = (round.end, (size * 2).min(32));
        }
        firsts
    }

    /// A mutant does what the reference does until the run reaches it.
    fn may_differ(&self, mutant: usize, trace: &Trace) -> bool {
        let edit = &self.traced.edits[mutant];
        let site = self.traced.sources.site_around(edit).filter(|it| self.coverage.has_site(it.0));
        site.is_none_or(|(id, _)| trace.reached.contains(&id))
    }

    fn passes_in_full(&self, mutant: usize, tasks: &[&Task]) -> bool {
        let Traced { runner, sources, edits, .. } = &self.traced;
        let Some(submission) = sources.submission_with(runner, &edits[mutant]) else {
            return false;
        };
        let edited = runner.for_other(&submission);
        !tasks
            .iter()
            .any(|task| edited.check(task, runner.grader.part_of(task).limits).outcome.is_failure())
    }

    /// Adds each survivor to the audit, with its smallest input if it has one.
    fn tell_apart(
        &self,
        alive: &[usize],
        audit: &mut MutantAudit,
        progress: &dyn Progress,
    ) -> Result<(), Pending> {
        let runner = self.traced.runner;
        let hunt = Hunt { viewer: Viewer::Staff, budget: SHRINKING_BUDGET, ..Hunt::default() };
        let parts = Vec::from_iter(scored_parts(runner.grader).filter(|part| runner.is_for(part)));
        let (parts, shares) = hunt.parts_with_new_inputs(&runner.grader.suite, parts);
        let mut inputs: Vec<(&Part, NewInput)> = Vec::new();
        let mut numbers = crate::donors(&runner.grader.suite).numbers().to_vec();
        for &mutant in alive {
            let line = self.describe(mutant).before;
            numbers.extend(line.split(|it: char| !it.is_alphanumeric()).map(String::from));
        }
        for part in parts.into_iter().filter(|_| !alive.is_empty()) {
            let Ok(mut search) = InputSearch::new(runner, self.own, part, hunt) else { continue };
            let count = self.new_inputs.div_ceil(shares.clamp(1, crate::MOST_SHARES) as usize);
            inputs.extend(search.new_inputs(count).into_iter().map(|input| (part, input)));
            // A boundary such as 400 is seldom drawn, but the reference names it.
            let at_boundaries =
                search.inputs.with_numbers(&numbers, (2 * count).max(FEWEST_AT_BOUNDARIES));
            inputs.extend(
                at_boundaries.into_iter().map(|case| (part, NewInput { case, origin: None })),
            );
            search.inputs.faults.into_iter().for_each(|fault| fault.add_to(&mut audit.faults));
        }
        inputs.sort_by_key(|(_, input)| length(&input.case));
        let mut seen = HashSet::new();
        inputs.retain(|(_, input)| seen.insert(input.case.run().clone()));
        let traces =
            self.right_traces(&Vec::from_iter(inputs.iter().map(|it| it.1.case.clone())))?;

        progress.begin("hunting in mutants", alive.len());
        let shrunk =
            alive.par_iter().zip(self.first_failures(alive, &traces)).map(|(&mutant, first)| {
                progress.advance();
                let case = &traces[first?].case;
                let (part, input) = inputs.iter().find(|it| Arc::ptr_eq(&it.1.case, case))?;
                let program =
                    self.traced.program_with(Change::Edit(mutant), self.traced.steps() * 4)?;
                let runner = runner.with_program(&program);
                let smaller = InputSearch::new(&runner, self.own, part, hunt)
                    .ok()?
                    .smallest_like(input.clone());
                Some((*part, smaller.ok().flatten().unwrap_or_else(|| case.clone())))
            });
        let shrunk: Vec<_> = shrunk.collect();
        progress.end();

        let mut distinct = Vec::from_iter(shrunk.iter().flatten().cloned());
        distinct.sort_by_key(|(_, case)| (length(case), case.run().stdin.clone()));
        distinct.dedup_by(|a, b| a.1.run() == b.1.run());
        let first = audit.survivors.len();
        for (&mutant, own) in alive.iter().zip(&shrunk) {
            let input = own.as_ref().map(|(_, case)| model::text::decode(&case.run().stdin));
            audit.survivors.push(Survivor { input, ..self.describe(mutant) });
        }
        let told = Vec::from_iter((0..alive.len()).filter(|&it| shrunk[it].is_some()));
        for (part, case) in distinct {
            let runs = Vec::from_iter(told.iter().map(|&it| (Change::Edit(alive[it]), &*case)));
            let failing = told
                .iter()
                .zip(self.traced.pass(&runs, self.traced.steps() * 4))
                .filter(|it| !it.1);
            let catches = BTreeSet::from_iter(failing.map(|(place, _)| first + place));
            // Another survivor's input may be smaller than the one that shrinking reached.
            for &place in &catches {
                let own = audit.survivors[place].input.get_or_insert_default();
                if length(&case) < own.len() {
                    *own = model::text::decode(&case.run().stdin);
                }
            }
            audit.inputs.push(TellingInput {
                part: part.name.clone(),
                case: case.as_case(),
                catches,
            });
        }
        Ok(())
    }

    fn describe(&self, mutant: usize) -> Survivor {
        let FileEdit { file, edit } = &self.traced.edits[mutant];
        let own = &self.traced.sources.files[*file];
        let suite = &self.traced.runner.grader.suite;
        let path = suite.reference_path.as_deref().unwrap_or_default().trim_end_matches('/');
        // One file may have been built under the name that students give theirs.
        let file = match &suite.reference {
            Some(Reference::File(program))
                if program.main == own.submitted_as
                    || program.files.get(&own.submitted_as).is_none() =>
            {
                path.to_owned()
            }
            Some(Reference::File(_)) => join(model::parent(path), &own.submitted_as),
            _ => join(path, &own.submitted_as),
        };
        let [before, after] = edit.lines(&own.text);
        let line = own.text[..edit.span.start].matches('\n').count() as u32 + 1;
        Survivor { file, line, before, after, input: None, is_repeat: false }
    }
}
