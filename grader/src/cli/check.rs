use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::common::{Exit, SuiteArg, emit_json, read, show};
use crate::grade::single;
use crate::report::terminal::{BAD, GOOD, Screen};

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
    pub fn run(self) -> Result<Exit> {
        ensure!(
            self.input != *"-" || self.output != *"-",
            "only one of INPUT and OUTPUT can be stdin"
        );
        let suite = self.suite.load()?;
        let standard = single::standard(&suite, &self.input, read(&self.input)?, self.args)?;
        let output = read(&self.output)?;
        let judgement = single::judge(&suite, &standard, &output)?;
        ensure!(judgement.reason.is_none(), "{}", judgement.message);
        let is_wrong = judgement.verdict.is_failure();
        let mut screen = Screen::default();
        screen.line(if is_wrong { BAD } else { GOOD }, judgement.to_string());
        if is_wrong {
            screen.block(2, &standard.diff(&output));
        }
        if self.json {
            emit_json(&judgement)?
        } else {
            show(screen)?
        }
        Ok(Exit::wrong_if(is_wrong))
    }
}
