//! `grader bench`.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Exit;
use super::args::SuiteArg;
use super::streams::{Bar, emit, read, tell};
use class::workflow::bench::{
    Row, Subject, Table, measure_all, own_reference_and_cases, typical_case,
};
use courses::catalog;
use engine::grade::Grader;
use engine::problem::Input;
use engine::{intake, judge};
use model::{Invocation, Progress};

/// Print the handout's Markdown table of time and memory
///
/// Each row is the mean of five trials, and every answer is checked.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  grader bench dijkstras >> README.md
  grader bench dijkstras ./dijkstras --compare
  grader bench prog5 --reference -- astar")]
pub struct Bench {
    #[command(flatten)]
    suite: SuiteArg,
    /// A folder, an archive, a source file or a built program
    #[arg(default_value = ".")]
    submission: PathBuf,
    /// Add the reference program's columns
    #[arg(long)]
    compare: bool,
    /// Time the reference program alone
    #[arg(long, conflicts_with_all = ["compare", "submission"])]
    reference: bool,
    /// The arguments to run the program with
    #[arg(last = true)]
    args: Vec<String>,
}

impl Bench {
    pub fn run(self) -> Result<Exit> {
        let grader = Grader::new(catalog(), self.suite.load()?, [])?;
        let mut subjects = Vec::new();
        if !self.reference {
            let submission = intake::submission(&self.submission, &grader.suite.build)?;
            subjects.push(Subject::submission(&grader, &submission));
        }
        let bar = Bar::new();
        let table = self.measure(&grader, subjects, &bar);
        bar.end();
        let Table { rows, stopped } = table?;
        let size_name = if grader.suite.assignment().is_some() { "N" } else { "Input (bytes)" };
        if !rows.is_empty() {
            emit(markdown(size_name, &rows))?;
        }
        let Some((size, outcome)) = stopped else { return Ok(Exit::Ok) };
        if !outcome.is_failure() {
            bail!("{}", outcome.message());
        }
        tell(format!("at {size_name} = {size}: {outcome}"));
        Ok(Exit::Failed)
    }

    fn measure(&self, grader: &Grader, mut subjects: Vec<Subject>, bar: &Bar) -> Result<Table> {
        let has_reference = self.reference || self.compare;
        if grader.suite.assignment().is_none() {
            let (reference, cases) = own_reference_and_cases(grader)?;
            if has_reference {
                subjects.push(reference);
            }
            bar.begin("timing", cases.len());
            return measure_all(grader, &subjects, cases.into_iter().map(Ok), || bar.advance());
        }
        let assignment = judge::built_in(&grader.suite, catalog())?;
        if has_reference {
            subjects.push(Subject::built_in_reference(grader, assignment)?);
        }
        let args = if self.args.is_empty() { grader.suite.usual_args() } else { &self.args };
        let mut sizes = SIZES.to_vec();
        sizes.retain(|&size| size <= assignment.largest_size());
        bar.begin("timing", sizes.len());
        let cases = sizes.iter().map(|&size| typical_case(grader, size, args));
        measure_all(grader, &subjects, cases, || bar.advance())
    }
}

/// The rows of the handouts' table of timings.
const SIZES: [u32; 7] = [10, 20, 50, 100, 200, 500, 1000];

const HEADINGS: [&str; 4] =
    ["Elapsed Time (s)", "Memory Usage (KB)", "Reference Time (s)", "Reference Memory (KB)"];

fn markdown(size_name: &str, rows: &[Row]) -> String {
    let headings = &[&[size_name], &HEADINGS[..2 * rows[0].measures.len()]].concat();
    let widths: Vec<_> = headings.iter().map(|heading| heading.len().max(4)).collect();
    let rule: Vec<_> = widths.iter().map(|width| format!("{}:", "-".repeat(width - 1))).collect();
    let mut text = markdown_line(headings, &widths) + &markdown_line(&rule, &widths);
    for row in rows {
        let mut cells = vec![row.size.to_string()];
        for measure in &row.measures {
            cells.push(format!("{:.4}", measure.elapsed.as_secs_f64()));
            cells.push((measure.peak_memory / 1024).to_string());
        }
        text += &markdown_line(&cells, &widths);
    }
    text
}

fn markdown_line(cells: &[impl Display], widths: &[usize]) -> String {
    let cells: Vec<_> =
        cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
    format!("| {} |\n", cells.join(" | "))
}

/// Acts as a reference program, where `grader` is installed without them.
#[derive(clap::Args)]
pub struct Reference {
    assignment: String,
    #[arg(allow_hyphen_values = true)]
    args: Vec<String>,
}

impl Reference {
    pub fn run(self) -> Result<Exit> {
        let assignment = catalog().find(&self.assignment).context("there is no such assignment")?;

        let input = Input::new(Invocation::new(&self.args, read(Path::new("-"))?));
        emit(input.puzzle(assignment)?.answer())?;
        Ok(Exit::Ok)
    }
}
