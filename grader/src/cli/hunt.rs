use std::path::PathBuf;

use anyhow::{Result, bail};

use super::common::{Bar, Exit, OneSubmission, emit_json, show};
use crate::explain;
use crate::files::write_whole;
use crate::grade::Attempt;
use crate::model::Explanation;
use crate::problem::Scope;
use crate::report::terminal::{self, BAD, GOOD, Screen};

/// Find a smallest input that a submission gets wrong
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader hunt dijkstras
  grader hunt prog5 hand-in.zip --save failing.in")]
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
            mistake: mistake.map(|it| it.name.as_str()),
            hint: mistake.map(|it| it.hint.as_str()),
            message: Some(found.outcome()),
            needs_size: found.needs_size,
        }
    }
}

impl Hunt {
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        let scope = if self.advisory { Scope::Advisory } else { Scope::Scored };
        let hunt = explain::Hunt { seed: self.seed, budget: self.budget, scope };
        let hunted = Bar::spin("hunting", || hunt.everywhere(&Attempt::new(&grader, &submission)));
        let (mut screen, mut report) = (Screen::default(), Report::default());
        match &hunted {
            Ok(None) => screen.line(GOOD, "No input that was tried fails."),
            Ok(Some(found)) => {
                self.save
                    .iter()
                    .try_for_each(|path| write_whole(&std::path::absolute(path)?, &found.input))?;
                let advisory = if self.advisory { " --advisory" } else { "" };
                let save = format!(
                    "{} --seed {} --budget {}{advisory}",
                    self.work.save_command(),
                    self.seed,
                    self.budget
                );
                terminal::explanation(&mut screen, found, &save);
                report = Report::of(found);
            }
            Err(judgement) if judgement.verdict.is_failure() => {
                screen.line(BAD, judgement.to_string());
                report.message = Some(judgement.to_string());
            }
            Err(judgement) => bail!("{}", judgement.message),
        }
        if self.json {
            emit_json(&report)?
        } else {
            show(screen)?
        }
        Ok(Exit::wrong_if(!matches!(hunted, Ok(None))))
    }
}
