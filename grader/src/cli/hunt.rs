//! `grader hunt`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Exit;
use super::args::OneSubmission;
use super::streams::{Bar, emit_json, show, tell};
use class::report::terminal::{self, BAD, GOOD, QUIET, Screen, WAITING};
use class::report::view::{Explained, shown_findings};
use engine::build::CannotRun;
use engine::files::write_whole;
use engine::grade::Runner;
use engine::problem::Scope;
use explain::locate::{self, Context, Effort};
use explain::{Hunted, OwnPrograms, Viewer};
use model::text::count;
use model::{Explanation, Feedback, FindingResult, Hints, Lack, LocatedFinding, StepTable};

/// Find a smallest input that a submission gets wrong, and the line behind it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader hunt dijkstras
  grader hunt prog5 submission.zip --save failing.in")]
pub struct Hunt {
    #[command(flatten)]
    work: OneSubmission,
    /// Print the input, its arguments, the mistakes and the findings as JSON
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
struct Report {
    input: Option<String>,
    args: Vec<String>,
    /// The first of `mistakes`.
    mistake: Option<String>,
    hint: Option<String>,
    message: Option<String>,
    needs_size: bool,
    /// How many different inputs were run.
    tried: usize,
    mistakes: Vec<String>,
    findings: Vec<FindingResult>,
    other_explanations: Vec<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<StepTable>,
}

impl Hunt {
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        let runner = Runner::new(&grader, &submission);
        let hints = grader.suite.hints;
        let mut screen = Screen::default();
        let mut report = Report::default();
        let lack = explain::lack(&grader.suite, Viewer::Student);
        let explained = Bar::spin("hunting", || self.explain(&runner));
        match &explained {
            Ok((hunted, _)) if hunted.failures.is_empty() => {
                say_none_fails(&mut screen, hunted.tried.len(), lack);
                if self.save.is_some() {
                    screen.line(QUIET, "Nothing was saved.");
                }
            }
            Ok(_) if hints == Hints::None => {
                let message = "An input fails. This suite does not show which.";
                screen.line(BAD, message);
                report.message = Some(message.to_owned());
            }
            Ok((hunted, feedback)) => {
                report = Report::of(hunted, findings(&feedback.findings, hints));
                if let (Some(path), Some(input)) = (&self.save, &report.input) {
                    write_whole(&std::path::absolute(path)?, input)?;
                }
                let failures = hunted.failures.iter().map(|found| &found.explanation);
                let explained = Explained::new(failures, &report.findings, hints);
                terminal::explanations(&mut screen, &explained, &self.save_command());
                if let Some(lack) = lack {
                    screen.heading(QUIET, "This is the shortest of the suite's cases that fails.");
                    screen.line(QUIET, lack.to_string());
                }
            }
            Err(CannotRun::BuildFailed(failure)) => {
                screen.line(BAD, failure.to_string());
                report.message = Some(failure.to_string());
                report.findings = findings(locate::build_error(&runner, failure).as_slice(), hints);
                let explained = Explained::new([].into_iter(), &report.findings, hints);
                terminal::explanations(&mut screen, &explained, "");
            }
            Err(CannotRun::Pending(pending)) => bail!("{pending}"),
        }
        if let Ok((hunted, _)) = &explained {
            report.tried = hunted.tried.len();
            tell_faults(hunted);
        }
        if self.json {
            emit_json(&report)?;
        } else {
            show(screen)?;
        }
        Ok(Exit::failed_if(!explained.is_ok_and(|(hunted, _)| hunted.failures.is_empty())))
    }

    fn explain(&self, runner: &Runner) -> Result<(Hunted, Feedback), CannotRun> {
        let scope = if self.advisory { Scope::Advisory } else { Scope::Scored };
        let hunt =
            explain::Hunt { seed: self.seed, budget: self.budget, scope, viewer: Viewer::Student };
        let own = &OwnPrograms::new(runner.grader);
        let mut hunted = hunt.in_every_part(runner, own)?;
        let effort =
            if runner.grader.suite.hints.shows_lines() { Effort::Full } else { Effort::Inputs };
        let context = Context {
            runner,
            own,
            hunt,
            record: None,
            effort,
            uses_hidden_cases: true,
            points: class::score::points,
        };
        let feedback = locate::locate(context, &mut hunted.failures);
        Ok((hunted, feedback))
    }

    /// A command that repeats this hunt, and saves the input.
    fn save_command(&self) -> String {
        let Hunt { seed, budget, .. } = self;
        let advisory = if self.advisory { " --advisory" } else { "" };
        format!("{} --seed {seed} --budget {budget}{advisory}", self.work.save_command())
    }
}

impl Report {
    /// `hunted` must have a failure.
    fn of(hunted: &Hunted, findings: Vec<FindingResult>) -> Report {
        let explanations: Vec<_> =
            hunted.failures.iter().map(|it| it.explanation.clone()).collect();
        let first = &explanations[0];
        let mistake = explanations.iter().find_map(|found| found.mistake.as_ref());
        Report {
            input: Some(first.input.clone()),
            args: first.args.clone(),
            mistake: hunted.mistakes.first().cloned(),
            hint: mistake.map(|mistake| mistake.hint.clone()),
            message: Some(first.outcome()),
            needs_size: first.needs_size,
            tried: 0,
            mistakes: hunted.mistakes.clone(),
            findings,
            other_explanations: explanations[1..].to_vec(),
            steps: first.steps.clone(),
        }
    }
}

fn findings(located: &[LocatedFinding], hints: Hints) -> Vec<FindingResult> {
    let findings: Vec<_> = located.iter().cloned().map(FindingResult::from).collect();
    shown_findings(&findings, hints)
}

fn tell_faults(hunted: &Hunted) {
    for fault in &hunted.faults {
        let culprit = fault.culprit;
        tell(format!(
            "The suite's {culprit} failed, so the hunt left some inputs out. That is not this \
             program's fault. `grader audit --hunt` tells the staff more."
        ));
    }
}

fn say_none_fails(screen: &mut Screen, tried: usize, lack: Option<Lack>) {
    let Some(lack) = lack else {
        screen.line(GOOD, format!("No input that was tried fails ({}).", count(tried, "input")));
        return;
    };
    let cases = count(tried, "existing case");
    screen.line(WAITING, format!("Only the suite's {cases} could be tried, and none fails."));
    screen.line(QUIET, lack.to_string());
}
