//! Runs a traced build with one change at a time, and judges it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use engine::build::{Program, SHIM_FOLDER};
use engine::judge::PreparedCase;
use model::{Ending, Execution, Limits, fingerprint};
use rayon::prelude::*;
use sandbox::Job;

use super::render::{self, Purpose, Rendered};
use super::sources::{FileEdit, SiteId};
use super::{Traced, compile, is_out_of_steps, run_all};

/// The time for a run of a native program, and of a slower one. Its steps run out long before.
const TIME: [Duration; 2] = [Duration::from_millis(250), Duration::from_millis(1500)];
/// Many edits hang, so a short run gets no more steps than this.
const FEW_STEPS: u32 = 20_000;

/// How one run differs from the program.
#[derive(Clone, Copy)]
pub enum Change {
    None,
    /// The edit at this place in [`Traced::edits`].
    Edit(usize),
    /// A variable that is declared with no value gets this one.
    FirstValue {
        site: SiteId,
        value: i32,
    },
    /// A condition gives the opposite.
    Flip(SiteId),
}

/// Whether each run that has been judged was right. Most edits print the same, and a checker is slow.
#[derive(Default)]
pub(super) struct Verdicts(Mutex<HashMap<String, bool>>);

impl Traced<'_> {
    /// The program with `change`, which ends after so many steps. `None` if it does not build.
    pub fn program_with(&self, change: Change, steps: u32) -> Option<Program> {
        let mut program = self.program.clone();
        let [mut edit, mut unset, mut value, mut flip] = [0; 4];
        match change {
            Change::None => {}
            Change::Edit(index) if self.is_interpreted() => {
                let file = self.sources.edited(&self.edits[index]);
                program.files.insert(&file.path, render::python(&file));
            }
            Change::Edit(index) => match self.own_builds.get(&index) {
                Some(built) => {
                    program = built.get_or_init(|| self.build_with(&self.edits[index])).clone()?
                }
                None => edit = index as i64 + 1,
            },
            Change::FirstValue { site, value: first } => {
                (unset, value) = (site as i64, first.into())
            }
            Change::Flip(site) => flip = site as i64,
        }
        let settings = [("EDIT", edit), ("UNSET", unset), ("VALUE", value), ("FLIP", flip)];
        for (name, number) in settings.into_iter().chain([("STEPS", steps.into())]) {
            // With one length for all, the stack starts at the same place in every run.
            program.env.insert(format!("PATHGRADE_{name}"), format!("{number:010}"));
        }
        program.env.insert("PYTHONPATH".to_owned(), SHIM_FOLDER.to_owned());
        Some(program)
    }

    /// Whether an edit that needs a build of its own compiles. Any other is taken to.
    pub fn builds(&self, edit: usize) -> bool {
        !self.own_builds.contains_key(&edit) || self.program_with(Change::Edit(edit), 0).is_some()
    }

    fn build_with(&self, edit: &FileEdit) -> Option<Program> {
        let rendered =
            Rendered::new(&self.sources.with_edit(edit), Purpose::Edits, &[], &self.omitted);
        compile(self.runner, &rendered).ok()
    }

    /// The steps that an edit needs at most on `case`, to judge by the program as it is.
    pub fn steps_for(&self, case: &PreparedCase) -> u32 {
        let ends_within = |steps| {
            self.run(&[(Change::None, case)], steps)
                .pop()
                .flatten()
                .is_some_and(|(_, it)| !is_out_of_steps(&it))
        };
        let all = self.steps();
        if !ends_within(FEW_STEPS / 4) && ends_within(all) { all } else { FEW_STEPS }
    }

    /// For each run, whether it gives a right answer in so many steps.
    pub fn pass(&self, runs: &[(Change, &PreparedCase)], steps: u32) -> Vec<bool> {
        let ran = runs.par_iter().zip(self.run(runs, steps));
        ran.map(|((_, case), run)| run.is_some_and(|(job, it)| self.is_right(case, job, it)))
            .collect()
    }

    /// Those of `edits` that give a right answer on all of `cases`.
    pub fn passing(
        &self,
        mut edits: Vec<usize>,
        cases: &[Arc<PreparedCase>],
        steps: u32,
    ) -> Vec<usize> {
        let (mut rest, mut size) = (cases, 1);
        // Most that fail do so at once.
        while !rest.is_empty() && !edits.is_empty() {
            let (now, later) = rest.split_at(size.min(rest.len()));
            let mut rows = self.table(&edits, now, steps).into_iter();
            edits.retain(|_| rows.next().is_some_and(|row| !row.contains(&false)));
            (rest, size) = (later, size * 2);
        }
        edits
    }

    /// For each of `edits`, whether it passes each of `cases`, which must not be empty.
    pub fn table(
        &self,
        edits: &[usize],
        cases: &[Arc<PreparedCase>],
        steps: u32,
    ) -> Vec<Vec<bool>> {
        let runs =
            edits.iter().flat_map(|&it| cases.iter().map(move |case| (Change::Edit(it), &**case)));
        self.pass(&Vec::from_iter(runs), steps).chunks(cases.len()).map(Vec::from).collect()
    }

    /// How a run with `change` ends, and what it answers.
    pub fn behaviour(&self, case: &PreparedCase, change: Change) -> Option<(Ending, Bytes)> {
        let (_, execution) = self.run(&[(change, case)], self.steps()).pop()??;
        Some((execution.ending.clone(), case.answer_in(&execution)))
    }

    fn is_right(&self, case: &PreparedCase, job: Job, run: Execution) -> bool {
        let seen = (&run.ending, &run.stdout, &run.stderr, &run.report, &run.written);
        let key = fingerprint(&(case.run(), &case.golden, seen));
        let verdicts = || self.verdicts.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&verdict) = verdicts().get(&key) {
            return verdict;
        }
        let verdict = !is_out_of_steps(&run)
            && self.runner.judge(case, job, run).is_ok_and(|it| it.outcome.is_passed());
        verdicts().insert(key, verdict);
        verdict
    }

    fn run(&self, runs: &[(Change, &PreparedCase)], steps: u32) -> Vec<Option<(Job, Execution)>> {
        let grader = self.runner.grader;
        let time = TIME[usize::from(self.program.launch_cost() > 1)];
        let job = |&(change, case): &(Change, &PreparedCase)| {
            let output = (64 << 10) + 4 * case.golden.len() as u64;
            let limits = Limits { output, ..grader.suite.limits.with_time(time) };
            Some(self.runner.job(&self.program_with(change, steps)?, case, limits))
        };
        let jobs: Vec<_> = runs.par_iter().map(job).collect();
        let built = Vec::from_iter(jobs.iter().flatten().cloned());
        let mut executions = run_all(&grader.sandbox, &built).into_iter();
        jobs.into_iter().map(|job| Some((job?, executions.next()??))).collect()
    }
}
