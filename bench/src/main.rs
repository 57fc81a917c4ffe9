//! Times pathgrade's release programs as whole processes, and prints Markdown tables.

mod race;
mod sections;
mod table;
mod usage;
mod workshop;

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Result;
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::sections::SECTIONS;
use crate::workshop::Workshop;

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
        return usage::launch(program, args);
    }
    let workshop = Workshop::new()?;
    for (name, run) in SECTIONS {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            writeln!(io::stdout(), "## {name}\n\n{}", run(&workshop)?)?;
        }
    }
    Ok(())
}
