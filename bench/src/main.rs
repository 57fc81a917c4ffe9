//! Times pathgrade's release programs as whole processes, and prints Markdown tables.

mod calls;
mod class;
mod explanations;
mod marking;
mod peers;
mod race;
mod server;
mod solvers;
mod term;
mod workshop;

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Result;
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::workshop::Workshop;

/// Takes its measurements, checks the answers that it timed, and returns Markdown.
type Section = fn(&Workshop) -> Result<String>;

const SECTIONS: &[(&str, Section)] = &[
    ("peers", peers::peers),
    ("frameworks", peers::frameworks),
    ("calls", calls::calls),
    ("class", class::mixed),
    ("scale", class::scale),
    ("term", term::term),
    ("server", server::rush),
    ("kills", server::kills),
    ("marking", marking::marking),
    ("similar", class::similar),
    ("hunts", peers::hunts),
    ("explanations", explanations::explanations),
    ("mutants", explanations::mutants),
    ("dijkstras", solvers::dijkstras),
    ("prog5", solvers::prog5),
    ("hexastar", solvers::hexastar),
    ("micromouse", solvers::micromouse),
    ("pathfinder", solvers::pathfinder),
];

/// Time pathgrade's release programs against textbook solutions and other graders
#[derive(Parser)]
struct Cli {
    /// The sections to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(SECTIONS.iter().map(|(name, _)| name)))]
    names: Vec<String>,

    /// Runs this command instead, and prints what it used
    #[arg(long, hide = true, num_args = 1.., allow_hyphen_values = true)]
    peak_of: Vec<OsString>,
}

fn main() -> Result<()> {
    let Cli { names, peak_of } = Cli::parse();
    if let [program, args @ ..] = peak_of.as_slice() {
        return race::launch(program, args);
    }
    let workshop = Workshop::new()?;
    for (name, run) in SECTIONS {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            writeln!(io::stdout(), "## {name}\n\n{}", run(&workshop)?)?;
        }
    }
    Ok(())
}
