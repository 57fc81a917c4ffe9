//! A build of a program that reports what it does, and can hold many edits at once.
//!
//! Each site calls a small runtime (`runtime.c`, `Runtime.java` or `runtime.py`). That counts
//! steps, so a hang ends cheaply and at the same place on every machine. Variables in the
//! environment choose one [`Change`] for a run, and turn on its `events`.

mod batch;
mod changes;
mod events;
mod render;
pub mod sources;
mod watch;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use batch::run_all;
pub use changes::Change;
use changes::Verdicts;
use engine::build::{self, Program};
use engine::grade::Runner;
use engine::judge::PreparedCase;
pub use events::{Piece, Step, Trace};
use model::text::excerpt;
use model::{Ending, Execution, Language, Limits, MIB};
use render::{Omitted, Purpose, Rendered};
use sandbox::Job;
use sources::{FileEdit, OwnSources};
use std::time::Duration;

/// Debug information would only slow the build.
const FLAGS: &str = "-g0 -O0 -w";
/// Each build after the first leaves out what did not compile.
const MOST_BUILDS: usize = 5;
/// The steps that a run may take, when compiled and when interpreted.
const STEPS: [u32; 2] = [500_000, 100_000];
/// The most CPU time for one run of a build that checks itself.
const LONGEST_RUN: Duration = Duration::from_secs(3);

/// A traced build. Threads may share it.
pub struct Traced<'a> {
    pub runner: &'a Runner<'a>,
    pub sources: Arc<OwnSources>,
    /// The edits that it can make. An edit's number in a run is its place here, plus 1.
    pub edits: Vec<FileEdit>,
    program: Program,
    omitted: Omitted,
    /// For each edit that no run can switch on, such as one of a macro: a build of its own.
    own_builds: BTreeMap<usize, OnceLock<Option<Program>>>,
    verdicts: Verdicts,
}

impl<'a> Traced<'a> {
    /// A build with no edits, which reports what each statement prints and each condition gives.
    pub fn for_coverage(runner: &'a Runner<'a>, sources: Arc<OwnSources>) -> Option<Traced<'a>> {
        Traced::build(runner, sources, Purpose::Coverage, Vec::new(), Omitted::default())
    }

    /// A build that can make each of `edits`.
    pub fn with_edits(&self, edits: Vec<FileEdit>) -> Option<Traced<'a>> {
        let (sources, omitted) = (self.sources.clone(), self.omitted.clone());
        Traced::build(self.runner, sources, Purpose::Edits, edits, omitted)
    }

    /// A build that reports each step, with the values of the variables.
    pub fn with_variables(&self) -> Option<Traced<'a>> {
        let (sources, omitted) = (self.sources.clone(), self.omitted.clone());
        let mut traced = Traced::build(self.runner, sources, Purpose::Watch, Vec::new(), omitted)?;
        traced.program.env.insert("PATHGRADE_WATCH".to_owned(), "1".to_owned());
        Some(traced)
    }

    fn build(
        runner: &'a Runner<'a>,
        sources: Arc<OwnSources>,
        purpose: Purpose,
        edits: Vec<FileEdit>,
        mut omitted: Omitted,
    ) -> Option<Traced<'a>> {
        sources.site(1)?;
        for _ in 0..MOST_BUILDS {
            let rendered = Rendered::new(&sources, purpose, &edits, &omitted);
            match compile(runner, &rendered) {
                Ok(program) => {
                    let own_builds = rendered.left_over.iter().map(|&it| (it, OnceLock::new()));
                    let (own_builds, verdicts) = (own_builds.collect(), Verdicts::default());
                    return Some(Traced {
                        runner,
                        sources,
                        edits,
                        program,
                        omitted,
                        own_builds,
                        verdicts,
                    });
                }
                Err(printed) => {
                    log::debug!("a traced build failed: {}", excerpt(&printed, 12));
                    if !rendered.omit_errors(&printed, &mut omitted) {
                        break;
                    }
                }
            }
        }
        None
    }

    /// Whether an edit needs no build, so that each run can have a source of its own.
    pub fn is_interpreted(&self) -> bool {
        self.sources.files.iter().all(|file| file.language == Language::Python)
    }

    /// Whether the edit at `index` is not known to break the build.
    pub fn has_edit(&self, index: usize) -> bool {
        !self.omitted.edits.contains(&index)
    }

    /// Whether the site reports its runs.
    pub fn has_site(&self, site: sources::SiteId) -> bool {
        !self.omitted.sites.contains(&site)
    }

    /// Traces each input. One on which the program reported nothing is left out.
    pub fn trace_each(&self, cases: &[Arc<PreparedCase>]) -> Vec<Trace> {
        let runs = cases.iter().map(|case| (case, Change::None));
        self.traces(runs.collect(), self.steps())
    }

    /// Traces one input, for so many steps.
    pub fn trace(&self, case: &Arc<PreparedCase>, change: Change, steps: u32) -> Option<Trace> {
        self.traces(vec![(case, change)], steps).pop()
    }

    fn traces(&self, runs: Vec<(&Arc<PreparedCase>, Change)>, steps: u32) -> Vec<Trace> {
        let limits =
            Limits { output: 32 * MIB, ..slow_build_limits(self.runner.grader.suite.limits) };
        let (mut cases, mut jobs) = (Vec::new(), Vec::new());
        for (case, change) in runs {
            let Some(program) = self.program_with(change, steps) else { continue };
            let mut job = self.runner.job(&program, case, limits);
            job.env.insert("PATHGRADE_EVENTS".to_owned(), "1".to_owned());
            cases.push(case);
            jobs.push(job);
        }
        let executions = run_all(&self.runner.grader.sandbox, &jobs);
        let runs = cases.into_iter().zip(jobs).zip(executions);
        runs.filter_map(|((case, job), execution)| self.judged(case, job, execution?)).collect()
    }

    fn judged(&self, case: &Arc<PreparedCase>, job: Job, mut run: Execution) -> Option<Trace> {
        let (trace, output) = events::read(case.clone(), &run.stdout);
        trace.reached.first()?;
        run.stdout = output.into();
        let has_ended = !is_out_of_steps(&run);
        let result = has_ended.then(|| self.runner.judge(case, job, run).ok()).flatten();
        let (outcome, run) = result.map(|result| (result.outcome, result.run)).unzip();
        let waits = run.flatten().and_then(|run| run.execution.waits);
        Some(Trace { outcome, waits, ..trace })
    }

    /// The most steps of an ordinary run.
    pub fn steps(&self) -> u32 {
        STEPS[usize::from(self.is_interpreted())]
    }
}

fn compile(runner: &Runner, rendered: &Rendered) -> Result<Program, String> {
    let program = runner.program().map_err(|_| String::new())?;
    build::rebuild(&runner.grader.sandbox, program, &rendered.files, FLAGS, runner.spec.limits)
}

/// The limits for a build that checks itself as it runs, and so needs more of everything.
pub fn slow_build_limits(limits: Limits) -> Limits {
    let memory = limits.memory.max(Limits::CASE.memory);
    Limits { memory, ..limits.with_time(LONGEST_RUN) }
}

/// Each runtime exits with this status when the steps are used up.
fn is_out_of_steps(execution: &Execution) -> bool {
    execution.ending == Ending::Exited(113)
}
