//! `grader run`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::args::OneSubmission;
use super::exit::Exit;
use super::streams::{read, show, style_of};
use class::report::terminal::Screen;
use class::report::terminal::whole_run;
use class::workflow::single;
use courses::catalog;
use engine::grade::{Grader, Runner};
use model::text::decode;
use model::{CheckResult, Outcome, ProgramRun};

/// Build a submission, run it on one input, and judge what it prints
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader run hexastar . < failing.in
  grader run prog5 submission.zip --input maze1.in -- astar
  grader run my-suite . --case 'Usage/no key'")]
pub struct Run {
    #[command(flatten)]
    work: OneSubmission,
    /// The input; - for stdin
    #[arg(long, value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// Run this case of the suite, as NAME or PART/NAME
    #[arg(long, value_name = "NAME", conflicts_with_all = ["input", "args"])]
    case: Option<String>,
    /// The case's arguments
    #[arg(last = true)]
    args: Vec<String>,
}

impl Run {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        if let Some(name) = &self.case {
            return run_case(&Runner::new(&grader, &submission), name);
        }
        let Grader { suite, problem, .. } = &grader;
        let case =
            single::case(catalog(), suite, problem, &self.input, read(&self.input)?, self.args)?;
        let result = Runner::new(&grader, &submission).run_case(&case, suite.limits);
        let CheckResult { outcome, run, .. } = result.unwrap_or_else(CheckResult::without_run);
        if let Outcome::Pending(pending) = outcome {
            bail!("{pending}");
        }
        let mut screen = Screen::default();
        if let Some(ProgramRun { execution, .. }) = run.as_deref() {
            screen.block(0, &decode(&execution.stderr));
            screen.block(
                0,
                &problem.readable(&case.input, &case.answer_in(execution)).unwrap_or_default(),
            );
        }
        screen.heading(style_of(&outcome), outcome.to_string());
        show(screen)?;
        Ok(Exit::failed_if(outcome.is_failure()))
    }
}

fn run_case(runner: &Runner, name: &str) -> Result<Exit> {
    let task = runner.grader.find_task(name)?;
    let part = runner.grader.part_of(task);
    ensure!(!part.hides(&task.name), "that case is hidden; the staff can use `grader replay`");
    let result = runner.check(task, part.limits);
    if let Outcome::Pending(pending) = &result.outcome {
        bail!("{pending}");
    }
    let case = runner.grader.case_of(task).transpose()?;
    show(whole_run(&result, case.as_deref()))?;
    Ok(Exit::failed_if(result.outcome.is_failure()))
}
