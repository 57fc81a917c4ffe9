//! A build of the student's program that reports what it does, and can hold many edits at once.
//!
//! Each site calls a small runtime (`runtime.c`, `Runtime.java` or `runtime.py`), which counts
//! steps and so ends a hang cheaply. Variables in the environment choose one edit for a run, and
//! turn on the events that it writes among its output.
//!
//! An event is the byte 0x1e, a letter, a site's number and the byte 0x1f:
//!
//! | Letter | Meaning |
//! |---|---|
//! | `r` | The site is reached for the first time. |
//! | `p` | The site starts to print. With the number 0, the last one that started has ended. |
//! | `w` | The steps are used up. From here, every site counts as new. |
//! | `x` | As many steps again are used up. |

mod render;

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::Bytes;
use engine::build::{self, Program};
use engine::grade::Runner;
use engine::judge::PreparedCase;
use model::text::{decode, excerpt};
use model::{Ending, Execution, Limits, MIB, Outcome, Wait};
use regex::bytes::Regex;
use sandbox::Job;
use source::syntax::sites::Edit;

use super::sources::{OwnSources, SiteId};
use super::{Locator, slow_build_limits};
use crate::Found;
use render::{Omitted, Rendered};

/// Debug information would only slow the build.
const FLAGS: &str = "-g0 -O0 -w";
/// Each build after the first leaves out what did not compile.
const MOST_BUILDS: usize = 4;
/// How many inputs are traced around a failing one, for a native program and for a slower one.
const MOST_TRACES: [usize; 2] = [24, 8];
/// The time that a run with a change may take, for the same two.
const TIME: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(1500)];
/// The steps that a run may take, when compiled and when interpreted.
const STEPS: [u32; 2] = [500_000, 100_000];

/// Most edits fail on the first input, and many hang there, so that input gets fewer steps.
const FEW_STEPS: u32 = 20_000;

/// A traced build.
pub struct Traced {
    program: Program,
    /// The edits that it can make. An edit's number is its place here, plus 1.
    pub edits: Vec<SiteEdit>,
    omitted: Omitted,
}

/// An edit, and the site that it is in.
#[derive(Clone)]
pub struct SiteEdit {
    pub site: SiteId,
    pub edit: Edit,
}

/// How one run differs from the student's program.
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
}

/// What the program did on one input.
pub struct Trace {
    pub case: Arc<PreparedCase>,
    /// Each site that ran, in the order of their first runs.
    pub reached: Vec<SiteId>,
    /// The sites that ran after the steps were used up. `None` if it did not go on for as long again.
    pub reached_late: Option<Vec<SiteId>>,
    /// Its stdout, by the statement that printed it.
    pub pieces: Vec<Piece>,
    /// `None` if it used up its steps.
    pub outcome: Option<Outcome>,
    /// Where it read in its stdout, if the suite's judge needed to know.
    pub waits: Option<Vec<Wait>>,
}

impl Trace {
    /// Whether the traced program gave a right answer.
    pub fn has_passed(&self) -> bool {
        self.outcome.as_ref().is_some_and(Outcome::is_passed)
    }
}

impl Traced {
    /// A build with no edits, which marks what each statement prints.
    pub fn for_coverage(locator: &Locator) -> Option<Traced> {
        Traced::build(locator, Vec::new(), Omitted::default())
    }

    /// A build that can make each of `edits`.
    pub fn with_edits(&self, locator: &Locator, edits: Vec<SiteEdit>) -> Option<Traced> {
        let omitted = self.omitted.clone();
        if self.is_interpreted() {
            return Some(Traced { program: self.program.clone(), edits, omitted });
        }
        Traced::build(locator, edits, omitted)
    }

    fn build(locator: &Locator, edits: Vec<SiteEdit>, mut omitted: Omitted) -> Option<Traced> {
        let grader = locator.runner.grader;
        let limits = locator.runner.spec.limits;
        locator.sources.site(1)?;
        for _ in 0..MOST_BUILDS {
            let rendered = Rendered::new(&locator.sources, &edits, &omitted);
            match build::rebuild(&grader.sandbox, locator.program, &rendered.files, FLAGS, limits) {
                Ok(program) => return Some(Traced { program, edits, omitted }),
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
        self.program.build_commands.is_empty()
    }

    /// Whether the edit at `index` compiled.
    pub fn has_edit(&self, index: usize) -> bool {
        !self.omitted.edits.contains(&index)
            && !self.omitted.sites.contains(&self.edits[index].site)
    }

    /// Traces the failing input, and then those near it. Empty if the first cannot be traced.
    pub fn trace_around(&self, locator: &Locator, found: &Found) -> Vec<Trace> {
        let Some(first) = self.trace_for(locator, &found.case, self.steps()) else {
            return Vec::new();
        };
        let most = MOST_TRACES[usize::from(self.program.launch_cost() > 1)];
        let mut seen = HashSet::from([found.case.run()]);
        let mut traces = vec![first];
        for case in found.nearby.iter().filter(|case| seen.insert(case.run())).take(most) {
            traces.extend(self.trace_for(locator, case, self.steps()));
        }
        traces
    }

    /// Traces one input. `None` if the program reported nothing.
    pub fn trace_for(
        &self,
        locator: &Locator,
        case: &Arc<PreparedCase>,
        steps: u32,
    ) -> Option<Trace> {
        let limits =
            Limits { output: 32 * MIB, ..slow_build_limits(locator.runner.grader.suite.limits) };
        let mut job = self.job(locator.runner, case, limits, steps);
        set(&mut job, "PATHGRADE_EVENTS", 1);
        let mut execution = locator.runner.grader.sandbox.run(&job).ok()?;
        let (trace, output) = read_events(case.clone(), &execution.stdout);
        trace.reached.first()?;
        execution.stdout = output.into();
        let has_ended = !is_out_of_steps(&execution);
        let result = has_ended.then(|| locator.runner.judge(case, job, execution).ok()).flatten();
        let (outcome, run) = result.map(|result| (result.outcome, result.run)).unzip();
        let waits = run.flatten().and_then(|run| run.execution.waits);
        Some(Trace { outcome, waits, ..trace })
    }

    /// How a run with `change` ends, and what it answers.
    pub fn behaviour(
        &self,
        locator: &Locator,
        case: &PreparedCase,
        change: Change,
    ) -> Option<(Ending, Bytes)> {
        let (_, execution) = self.runner(locator).run(case, change, self.steps())?;
        Some((execution.ending.clone(), case.answer_in(&execution)))
    }

    /// What runs this build. Threads may share it.
    pub fn runner<'t>(&'t self, locator: &'t Locator<'t>) -> ChangeRunner<'t> {
        ChangeRunner { traced: self, runner: locator.runner, sources: &locator.sources }
    }

    fn job(&self, runner: &Runner, case: &PreparedCase, limits: Limits, steps: u32) -> Job {
        let mut job = runner.job(&self.program, case, limits);
        set(&mut job, "PATHGRADE_STEPS", steps);
        set(&mut job, "PYTHONPATH", build::SHIM_FOLDER);
        job
    }

    fn steps(&self) -> u32 {
        STEPS[usize::from(self.is_interpreted())]
    }
}

/// Runs a traced build with one change at a time.
pub struct ChangeRunner<'t> {
    traced: &'t Traced,
    runner: &'t Runner<'t>,
    sources: &'t OwnSources,
}

impl ChangeRunner<'_> {
    /// Whether the program gives a right answer with `change`.
    pub fn passes(&self, case: &PreparedCase, change: Change) -> bool {
        self.passes_within(case, change, self.traced.steps())
    }

    /// The steps that an edit needs at most on `case`, to judge by the program as it is.
    pub fn steps_for(&self, case: &PreparedCase) -> u32 {
        let ends_within = |steps| {
            self.run(case, Change::None, steps).is_some_and(|(_, it)| !is_out_of_steps(&it))
        };
        let all = self.traced.steps();
        if !ends_within(FEW_STEPS / 4) && ends_within(all) { all } else { FEW_STEPS }
    }

    /// [`ChangeRunner::passes`], in so many steps.
    pub fn passes_within(&self, case: &PreparedCase, change: Change, steps: u32) -> bool {
        let Some((job, execution)) = self.run(case, change, steps) else { return false };
        !is_out_of_steps(&execution)
            && self.runner.judge(case, job, execution).is_ok_and(|it| it.outcome.is_passed())
    }

    fn run(&self, case: &PreparedCase, change: Change, steps: u32) -> Option<(Job, Execution)> {
        let Traced { program, edits, omitted } = self.traced;
        let grader = self.runner.grader;
        let output = (64 << 10) + 4 * case.golden.len() as u64;
        let time = TIME[usize::from(program.launch_cost() > 1)];
        let limits = Limits { output, ..grader.suite.limits.with_time(time) };
        let mut job = self.traced.job(self.runner, case, limits, steps);
        match change {
            Change::None => {}
            Change::Edit(index) if self.traced.is_interpreted() => {
                let (file, _) = self.sources.site(edits[index].site)?;
                job.files.insert(&file.path, render::python(file, Some(&edits[index]), omitted));
            }
            Change::Edit(index) => set(&mut job, "PATHGRADE_EDIT", index + 1),
            Change::FirstValue { site, value } => {
                set(&mut job, "PATHGRADE_UNSET", site);
                set(&mut job, "PATHGRADE_VALUE", value);
            }
        }
        let execution = grader.sandbox.run(&job).ok()?;
        Some((job, execution))
    }
}

fn set(job: &mut Job, variable: &str, value: impl ToString) {
    job.env.insert(variable.to_owned(), value.to_string());
}

/// Each runtime exits with this status when the steps are used up.
fn is_out_of_steps(execution: &Execution) -> bool {
    execution.ending == Ending::Exited(113)
}

static EVENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\x1e([rpwx])(\d{1,9})\x1f").expect("the pattern is valid"));

/// Some of a program's stdout.
pub struct Piece {
    /// The statement that printed it, if that is known.
    pub site: Option<SiteId>,
    pub text: String,
}

/// Separates the events from the output, which is returned with them. Nothing is judged yet.
fn read_events(case: Arc<PreparedCase>, stdout: &[u8]) -> (Trace, Vec<u8>) {
    let (mut reached, mut reached_late) = (Vec::new(), None);
    let (mut pieces, mut output) = (Vec::new(), Vec::new());
    let mut add_output = |site: Option<SiteId>, bytes: &[u8]| {
        if !bytes.is_empty() {
            output.extend_from_slice(bytes);
            pieces.push(Piece { site, text: decode(bytes) });
        }
    };
    let mut printing = Vec::new();
    let mut late = None;
    let mut position = 0;
    for event in EVENT.captures_iter(stdout) {
        let whole = event.get(0).expect("a match has a whole");
        add_output(printing.last().copied(), &stdout[position..whole.start()]);
        position = whole.end();
        let site: SiteId = decode(&event[2]).parse().unwrap_or_default();
        match event[1][0] {
            b'r' => late.as_mut().unwrap_or(&mut reached).push(site),
            b'p' if site == 0 => drop(printing.pop()),
            b'p' => printing.push(site),
            b'w' => late = Some(Vec::new()),
            _ => reached_late = late.take(),
        }
    }
    add_output(printing.last().copied(), &stdout[position..]);
    (Trace { case, reached, reached_late, pieces, outcome: None, waits: None }, output)
}
