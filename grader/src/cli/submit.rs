//! `grader submit`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Exit;
use super::streams::{emit_json, show, tell};
use class::report::terminal::{self, StaffNotes, Verbosity};
use class::report::view::StudentView;
use class::workflow::serve::{Received, Step};
use class::workflow::submit::{self, Client, Greeting, Report};
use model::text::{count, list, points};
use model::{CaseResult, KIT};

/// Hand in your work to the course's server, and wait for its results
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader submit lab1 --link 'https://...'   the first time, with the link that the staff sent you
  grader submit lab1                        the work in this folder
  grader submit lab1 work.zip")]
pub struct Submit {
    /// The assignment [default: the only one that takes work]
    name: Option<String>,
    /// A folder, an archive or files [default: this folder]
    work: Vec<PathBuf>,
    /// Your sign-in link, which is then remembered. With -, it is read from stdin
    #[arg(long)]
    link: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Show every case, and the build log
    #[arg(long, short)]
    verbose: bool,
}

impl Submit {
    pub fn run(self) -> Result<Exit> {
        let link = self.link()?;
        let client = Client::new(&link)?;
        let greeting = client.greet(|why| tell(format!("{why}. Trying for two minutes.")))?;
        if let Err(error) = submit::remember_link(&link) {
            tell(format!("note: the link could not be remembered: {error:#}"));
        }
        let (name, work) = self.assignment_and_work(&greeting)?;
        let work = submit::read_work(&work).context("nothing was handed in")?;
        let received = client.hand_in(name, &work.files)?;
        tell_receipt(&greeting, name, &received);
        if !work.left_out.is_empty() {
            let paths = list(&work.left_out, 8);
            tell(format!("warning: private files, and links to no file, are left out: {paths}"));
        }
        let mut told = None;
        let Report { step, result } = client.wait(name, &received.attempt.receipt, |report| {
            let kind = Some(std::mem::discriminant(&report.step));
            if kind != std::mem::replace(&mut told, kind) {
                let so_far = report
                    .result
                    .as_ref()
                    .map(|it| format!("{} of {}. ", points(it.score), points(it.max_score)));
                tell(so_far.unwrap_or_default() + &report.step.words());
            }
        })?;
        let Some(result) = result else { bail!(step.words()) };
        if self.json {
            emit_json(&result)?;
        } else {
            let (verbosity, save) = (
                Verbosity::from_flag(self.verbose),
                format!("grader hunt {KIT} --save failing.in"),
            );
            show(terminal::submission(
                &StudentView::new(&result),
                &StaffNotes::default(),
                verbosity,
                &save,
            ))?;
        }
        // No part of the results has this, since every one is hidden.
        if result.parts.iter().all(|it| it.manual) && !result.cases.is_empty() {
            tell(format!("Your work does not build.\n{}", result.build_log.trim_end()));
        }
        ensure!(step != Step::Failed, step.words());
        let fails = |case: &CaseResult| case.costs_points() && !case.bonus;
        let has_lost = result.parts.iter().any(|it| {
            it.hidden && !it.bonus && !it.skipped && it.score + it.pending < it.max_score
        });
        Ok(Exit::failed_if(
            result.cases.iter().any(fails) || has_lost || !result.deductions.is_empty(),
        ))
    }

    fn link(&self) -> Result<String> {
        let known = self.link.clone().or_else(submit::remembered_link);
        if let Some(link) = known.clone().filter(|link| link != "-") {
            return Ok(link);
        }
        let is_asked = io::stdin().is_terminal();
        ensure!(
            known.is_some() || is_asked,
            "give --link, with the sign-in link that the staff sent you"
        );
        if is_asked {
            tell("Paste the sign-in link that the staff sent you:");
        }
        Ok(io::stdin().lines().next().context("no link was given")??)
    }

    /// A first argument that is no assignment's name may be work.
    fn assignment_and_work<'a>(
        &'a self,
        greeting: &'a Greeting,
    ) -> Result<(&'a str, Vec<&'a Path>)> {
        let named = greeting.choose(self.name.as_deref());
        let work = Vec::from_iter(self.work.iter().map(PathBuf::as_path));
        // Before other work, a folder is more likely named for an assignment that is not open.
        let is_work = |path: &Path| path.is_file() || (path.is_dir() && work.is_empty());
        match (&self.name, &work[..]) {
            (Some(path), _) if named.is_err() && is_work(Path::new(path)) => {
                Ok((greeting.choose(None)?, [&[Path::new(path)], &work[..]].concat()))
            }
            // The folder of that name is more likely the work than all that is around it.
            (Some(name), []) if Path::new(name).is_dir() => bail!(
                "nothing was handed in, because {name} is an assignment and a folder here. For that folder, \
                 run `grader submit {name} {name}`. For this one, run `grader submit {name} .`"
            ),
            (_, []) => Ok((named?, vec![Path::new(".")])),
            _ => Ok((named?, work)),
        }
    }
}

fn tell_receipt(greeting: &Greeting, name: &str, received: &Received) {
    let Received { attempt, files, lacks, left_today } = received;
    let Greeting { course, account, .. } = greeting;
    tell(format!("Handed in to {course}, {name}, as {account}: {}", list(files, 8)));
    let late = attempt.late.as_deref().unwrap_or("on time");
    tell(format!(
        "Attempt {} has the receipt {}, {}. It is {late}.",
        attempt.number, attempt.receipt, attempt.time
    ));
    lacks.iter().for_each(|lack| tell(format!("warning: {lack}")));
    if let Some(left) = left_today {
        tell(format!("You have {} left today.", count(*left, "attempt")));
    }
}
