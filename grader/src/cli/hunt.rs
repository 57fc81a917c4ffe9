//! `grader hunt`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::OneSubmission;
use super::exit::Exit;
use super::progress::Bar;
use super::streams::{emit_json, show, tell};
use crate::build::CannotRun;
use crate::explain::{self, Found, Hunted, OwnPrograms, Viewer};
use crate::files::write_whole;
use crate::grade::Runner;
use crate::model::{Explanation, Lack};
use crate::problem::Scope;
use crate::report::notices;
use crate::report::terminal::{self, BAD, GOOD, QUIET, Screen, WAITING};
use crate::text::count;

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
    /// How many different inputs were run.
    tried: usize,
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
            tried: 0,
        }
    }
}

impl Hunt {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        let scope = if self.advisory { Scope::Advisory } else { Scope::Scored };
        let hunt =
            explain::Hunt { seed: self.seed, budget: self.budget, scope, viewer: Viewer::Student };
        let runner = Runner::new(&grader, &submission);
        let own = OwnPrograms::new(&grader);
        let hunted = Bar::spin("hunting", || hunt.in_every_part(&runner, &own));
        let mut screen = Screen::default();
        let mut report = Report::default();
        let lack = explain::lack(&grader.suite, Viewer::Student);
        match &hunted {
            Ok(Hunted { found: None, tried, .. }) => say_none_fails(&mut screen, tried.len(), lack),
            Ok(Hunted { found: Some(Found { explanation: found, .. }), .. }) => {
                if let Some(path) = &self.save {
                    write_whole(&std::path::absolute(path)?, &found.input)?;
                }
                terminal::explanation(&mut screen, found, &self.save_command());
                if let Some(lack) = lack {
                    screen.heading(QUIET, "This is the shortest of the suite's cases that fails.");
                    screen.line(QUIET, notices::lack(lack));
                }
                report = Report::of(found);
            }
            Err(CannotRun::BuildFailed(failure)) => {
                screen.line(BAD, failure.to_string());
                report.message = Some(failure.to_string());
            }
            Err(CannotRun::Pending(pending)) => bail!("{pending}"),
        }
        if let Ok(hunted) = &hunted {
            report.tried = hunted.tried.len();
            for fault in &hunted.faults {
                let culprit = notices::culprit(fault.culprit);
                tell(format!(
                    "The suite's {culprit} failed, so the hunt left some inputs out. That is not \
                     this program's fault. `grader audit --hunt` tells the staff more."
                ));
            }
        }
        if self.json {
            emit_json(&report)?;
        } else {
            show(screen)?;
        }
        Ok(Exit::failed_if(!matches!(hunted, Ok(Hunted { found: None, .. }))))
    }

    /// A command that repeats this hunt, and saves the input.
    fn save_command(&self) -> String {
        let Hunt { seed, budget, .. } = self;
        let advisory = if self.advisory { " --advisory" } else { "" };
        format!("{} --seed {seed} --budget {budget}{advisory}", self.work.save_command())
    }
}

fn say_none_fails(screen: &mut Screen, tried: usize, lack: Option<Lack>) {
    let Some(lack) = lack else {
        screen.line(GOOD, format!("No input that was tried fails ({}).", count(tried, "input")));
        return;
    };
    let cases = count(tried, "existing case");
    screen.line(WAITING, format!("Only the suite's {cases} could be tried, and none fails."));
    screen.line(QUIET, notices::lack(lack));
}
