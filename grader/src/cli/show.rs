//! `grader show`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::args::SuiteArg;
use super::exit::Exit;
use super::streams::{read, show, style_of};
use class::report::svg;
use class::report::terminal::{Screen, picture};
use class::workflow::single;
use courses::catalog;
use engine::files::write_whole;

/// Draw a map, an output's path and a best path
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader show dijkstras map.in my.out
  ./dijkstras < map.in | grader show dijkstras map.in - --svg map.svg
  grader show prog5 maze1.in")]
pub struct Show {
    #[command(flatten)]
    suite: SuiteArg,
    /// The program's input; - for stdin
    input: PathBuf,
    /// What the program printed; - for stdin
    output: Option<PathBuf>,
    /// Also write the picture to a file
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "picture.svg")]
    svg: Option<PathBuf>,
    /// The most cells to show each way. A larger map is cropped to where the paths part
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..=200))]
    window: u16,
    /// The arguments that the program ran with
    #[arg(last = true)]
    args: Vec<String>,
}

impl Show {
    /// Runs the command.
    pub fn run(self) -> Result<Exit> {
        let suite = self.suite.load()?;
        let args = if self.output.is_none() && self.args.is_empty() {
            suite.usual_args().to_vec()
        } else {
            self.args
        };
        let problem = single::problem(catalog(), &suite)?;
        let case =
            single::case(catalog(), &suite, &problem, &self.input, read(&self.input)?, args)?;
        let course = problem.course.context("only a built-in judge can draw its inputs")?;
        let output = self.output.as_deref().map(read).transpose()?;
        let drawing = case.input.puzzle(course)?.picture(output.as_deref(), self.window);
        let mut screen = Screen::default();
        if let Some(output) = &output {
            let outcome = case.judge(&problem, output)?;
            screen.line(style_of(&outcome), outcome.to_string());
        }
        picture::draw(&mut screen, &drawing);
        if let Some(path) = &self.svg {
            write_whole(&std::path::absolute(path)?, svg::draw(&drawing)?)?;
        }
        show(screen)?;
        Ok(Exit::Ok)
    }
}
