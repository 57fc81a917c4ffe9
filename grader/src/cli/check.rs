//! `grader check`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::args::SuiteArg;
use super::exit::Exit;
use super::streams::{emit_json, read, show, style_of};
use class::report::terminal::Screen;
use class::workflow::single;
use courses::catalog;
use model::{Judgement, Outcome};

/// Judge one output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader check dijkstras map.in my.out
  ./prog5 astar < maze1.in | grader check prog5 maze1.in - -- astar")]
pub struct Check {
    #[command(flatten)]
    suite: SuiteArg,
    /// The program's input
    input: PathBuf,
    /// What the program printed; - for stdin
    output: PathBuf,
    /// Print the judgement as JSON
    #[arg(long)]
    json: bool,
    /// The arguments that the program ran with
    #[arg(last = true)]
    args: Vec<String>,
}

impl Check {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        ensure!(
            self.input != *"-" || self.output != *"-",
            "only one of INPUT and OUTPUT can be stdin"
        );
        let suite = self.suite.load()?;
        let problem = single::problem(catalog(), &suite)?;
        let case =
            single::case(catalog(), &suite, &problem, &self.input, read(&self.input)?, self.args)?;
        let output = read(&self.output)?;
        let outcome = case.judge(&problem, &output)?;
        if let Outcome::Pending(pending) = &outcome {
            bail!("{pending}");
        }
        if self.json {
            emit_json(&Judgement::from(&outcome))?;
        } else {
            let mut screen = Screen::default();
            screen.line(style_of(&outcome), outcome.to_string());
            if outcome.is_failure() {
                screen.block(2, &case.diff(&problem, &case.run().answer_channel(), &output, None));
            }
            show(screen)?;
        }
        Ok(Exit::failed_if(outcome.is_failure()))
    }
}
