//! The commands about one input: `grader run`, `check`, `show` and `generate`.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;

use super::Exit;
use super::args::{OneSubmission, SuiteArg};
use super::streams::{emit, emit_json, read, show, style_of};
use class::report::svg;
use class::report::terminal::{Screen, picture, whole_run};
use class::workflow::single;
use courses::catalog;
use engine::files::write_whole;
use engine::grade::{Grader, Runner};
use engine::judge;
use engine::problem::{Recipe, Scope};
use explain::OwnGenerator;
use model::text::decode;
use model::{CheckResult, HuntSources, Judgement, Outcome, ProgramRun, Suite};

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
    pub fn run(self) -> Result<Exit> {
        let (grader, submission) = self.work.open()?;
        if let Some(name) = &self.case {
            return run_case(&Runner::new(&grader, &submission), name);
        }
        let Grader { suite, problem, .. } = &grader;
        let case =
            single::case(catalog(), suite, problem, &self.input, read(&self.input)?, self.args)?;
        let runner = Runner::new(&grader, &submission);
        let result = match single::part_for_call(suite, &case.run().stdin) {
            Some(part) => runner.for_part(part).run_case(&case, part.limits),
            None => runner.run_case(&case, suite.limits),
        };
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

/// Print a random valid input
#[derive(clap::Args)]
#[command(after_help = "Example:\n  grader generate dijkstras --seed 7 --size 5 | ./dijkstras")]
pub struct Generate {
    #[command(flatten)]
    suite: SuiteArg,
    /// The same seed gives the same input on every machine [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The map's longer side, for a built-in assignment [default: 10]
    #[arg(long, value_name = "N")]
    size: Option<u32>,
    /// The kind of input; `grader list` names them [default: mixed, or your own suite's first]
    #[arg(long)]
    style: Option<String>,
    /// Allow what the handout neither promises nor rules out
    #[arg(long)]
    advisory: bool,
    /// The arguments that the program will run with
    #[arg(last = true)]
    args: Vec<String>,
}

impl Generate {
    pub fn run(self) -> Result<Exit> {
        let suite = self.suite.load()?;
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        if suite.assignment().is_none() {
            emit(self.own_input(suite, seed)?)?;
            return Ok(Exit::Ok);
        }
        let args = if self.args.is_empty() { suite.usual_args().to_vec() } else { self.args };
        let scope = if self.advisory { Scope::Advisory } else { Scope::Scored };
        let style = self.style.unwrap_or_else(|| "mixed".to_owned());
        let recipe = Recipe { size: self.size.unwrap_or(10), style, args, scope };
        let puzzle = judge::built_in(&suite, catalog())?.follow(&recipe, seed);
        emit(puzzle.map_err(model::Pending::from)?.text())?;
        Ok(Exit::Ok)
    }

    /// An input from one of the suite's own generators, or from a kit's pool.
    fn own_input(&self, suite: Suite, seed: u64) -> Result<Bytes> {
        ensure!(self.size.is_none(), "--size needs a built-in judge; a generator has its `args`");
        let HuntSources { generators, pool, .. } = &suite.hunt;
        if generators.is_empty() && !pool.is_empty() {
            return Ok(pool[seed as usize % pool.len()].input.clone().into());
        }
        ensure!(!generators.is_empty(), "this suite has no generator: give a part `generate`");
        let number = self.style.as_deref().unwrap_or("1").parse::<usize>().ok();
        let spec = number.and_then(|number| generators.get(number.checked_sub(1)?)).cloned();
        let most = generators.len();
        let spec =
            spec.with_context(|| format!("--style is a generator's number, from 1 to {most}"))?;
        // A generator in any language can be seeded with 31 bits.
        let seed = self.seed.unwrap_or(seed >> 33);
        let generator = OwnGenerator::new(&Grader::new(catalog(), suite, [])?, &spec);
        generator.plain_input(seed).context(spec.program.main)
    }
}
