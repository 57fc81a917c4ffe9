use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::common::{Bar, Exit, SuiteArg, emit, read, tell};
use crate::grade::Grader;
use crate::grade::bench::{self, Contestant, Measure};
use crate::model::Progress;
use crate::{courses, intake};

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
        let grader = Grader::new(self.suite.load()?, [])?;
        let args = if self.args.is_empty() { grader.suite.usual_args() } else { &self.args };
        let mut entrants = Vec::new();
        if !self.reference {
            entrants.push((intake::submission(&self.submission, &grader.suite.build)?, Vec::new()));
        }
        if self.reference || self.compare {
            entrants.push(bench::reference(&grader)?);
        }
        let contestants: Vec<_> =
            entrants.iter().map(|entrant| Contestant::new(&grader, entrant)).collect();
        let mut rows =
            vec![["N", "Elapsed Time (s)", "Memory Usage (KB)"].map(String::from).to_vec()];
        rows[0].extend(
            ["Reference Time (s)", "Reference Memory (KB)"]
                .map(String::from)
                .into_iter()
                .filter(|_| self.compare),
        );
        let (bar, sizes) = (Bar::new(), bench::sizes(&grader)?);
        bar.begin("timing", sizes.len());
        let measured = sizes.into_iter().try_for_each(|size| {
            let standard = bench::input(&grader, size, args)
                .map_err(|error| (size, crate::model::Pending::fault(error).into()))?;
            let mut row = vec![size.to_string()];
            for contestant in &contestants {
                let Measure { elapsed, peak_memory } =
                    contestant.measure(&standard).map_err(|why| (size, why))?;
                row.extend([
                    format!("{:.4}", elapsed.as_secs_f64()),
                    (peak_memory / 1024).to_string(),
                ]);
            }
            rows.push(row);
            bar.advance();
            Ok(())
        });
        bar.end();
        if rows.len() > 1 {
            emit(markdown(&rows))?;
        }
        match measured {
            Err((_, judgement)) if !judgement.verdict.is_failure() => {
                bail!("{}", judgement.message)
            }
            Err((size, judgement)) => tell(format!("at N = {size}: {judgement}")),
            Ok(()) => return Ok(Exit::Ok),
        }
        Ok(Exit::Failed)
    }
}

fn markdown(rows: &[Vec<String>]) -> String {
    let widths: Vec<_> = rows[0].iter().map(|heading| heading.len().max(4)).collect();
    let rule = widths.iter().map(|width| format!("{}:", "-".repeat(width - 1))).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    [&rows[0], &rule].into_iter().chain(&rows[1..]).map(line).collect()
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
        let assignment = courses::find(&self.assignment).context("there is no such assignment")?;
        emit(assignment.read(&read(Path::new("-"))?, &self.args)?.answer())?;
        Ok(Exit::Ok)
    }
}
