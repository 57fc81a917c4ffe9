//! `grader hunt`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::OneSubmission;
use super::exit::Exit;
use super::progress::Bar;
use super::streams::{emit_json, show};
use crate::build::CannotRun;
use crate::explain;
use crate::files::write_whole;
use crate::grade::Runner;
use crate::model::Explanation;
use crate::problem::Scope;
use crate::report::terminal::{self, BAD, GOOD, Screen};

/// Find a smallest input that a submission gets wrong
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader hunt dijkstras
  grader hunt prog5 submission.zip --save failing.in")]
pub struct Hunt {
    #[command(flatten)]
    work: OneSubmission,
    /// Print the input, its arguments and the mistake as JSON
    #[arg(long)]
    json: bool,
    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// About how many random inputs to try; fewer for Java or a script
    #[arg(long, value_name = "N", default_value_t = explain::BUDGET, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    budget: u32,
    /// Also try what the handout neither promises nor rules out
    #[arg(long)]
    advisory: bool,
    /// Write the failing input to a file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

/// What `--json` prints.
#[derive(Default, serde::Serialize)]
struct Report<'a> {
    input: Option<&'a str>,
    args: &'a [String],
    mistake: Option<&'a str>,
    hint: Option<&'a str>,
    message: Option<String>,
    needs_size: bool,
}

impl<'a> Report<'a> {
    fn of(found: &'a Explanation) -> Self {
        let mistake = found.mistake.as_ref();
        Report {
            input: Some(&found.input),
            args: &found.args,
            mistake: mistake.map(|mistake| mistake.name.as_str()),
            hint: mistake.map(|mistake| mistake.hint.as_str()),
            message: Some(found.outcome()),
            needs_size: found.needs_size,
        }
    }
}

impl Hunt {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        let scope = if self.advisory { Scope::Advisory } else { Scope::Scored };
        let hunt = explain::Hunt { seed: self.seed, budget: self.budget, scope };
        let runner = Runner::new(&grader, &submission);
        let hunted = Bar::spin("hunting", || hunt.in_every_part(&runner));
        let mut screen = Screen::default();
        let mut report = Report::default();
        match &hunted {
            Ok(None) => screen.line(GOOD, "No input that was tried fails."),
            Ok(Some(found)) => {
                if let Some(path) = &self.save {
                    write_whole(&std::path::absolute(path)?, &found.input)?;
                }
                terminal::explanation(&mut screen, found, &self.save_command());
                report = Report::of(found);
            }
            Err(CannotRun::BuildFailed(failure)) => {
                screen.line(BAD, failure.to_string());
                report.message = Some(failure.to_string());
            }
            Err(CannotRun::Pending(pending)) => bail!("{pending}"),
        }
        if self.json {
            emit_json(&report)?;
        } else {
            show(screen)?;
        }
        Ok(Exit::failed_if(!matches!(hunted, Ok(None))))
    }

    /// A command that repeats this hunt, and saves the input.
    fn save_command(&self) -> String {
        let Hunt { seed, budget, .. } = self;
        let advisory = if self.advisory { " --advisory" } else { "" };
        format!("{} --seed {seed} --budget {budget}{advisory}", self.work.save_command())
    }
}
