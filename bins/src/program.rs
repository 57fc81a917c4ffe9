//! What every reference program does alike: find its input, print, and choose an exit status.

use std::fmt::Display;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::InputError;
use crate::random::{Random, seeded};

/// A command line that can be run.
pub trait Program: clap::Parser {
    /// Does the work. Nothing may be printed until the whole input has been accepted.
    fn run(self) -> Result<(), Failure>;

    /// The program's `main`: exits 0 on an answer, and 2 with a message otherwise.
    fn main() -> ExitCode {
        match Self::parse().run() {
            Ok(()) => ExitCode::SUCCESS,
            Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => {
                ExitCode::SUCCESS
            }
            Err(Failure::Interrupted) => ExitCode::from(130),
            Err(failure) => {
                tell(format_args!("{}: {failure}", Self::command().get_name()));
                ExitCode::from(2)
            }
        }
    }
}

/// Why a program gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The input is bad.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The input file is missing or forbidden.
    #[error("cannot open {0:?}: {1}")]
    Open(PathBuf, io::Error),
    /// Stdout is closed or full.
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    /// What was asked cannot be done.
    #[error("{0}")]
    Refused(String),
    /// The user pressed Ctrl-C.
    #[error("interrupted")]
    Interrupted,
}

/// The argument that names a program's input.
#[derive(Debug, clap::Args)]
pub struct Input {
    /// The file to read; standard input if left out or "-"
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: Option<PathBuf>,
}

impl Input {
    /// Opens the input. `what` tells someone at a terminal what to type, as in "a map".
    pub fn open(&self, what: &str) -> Result<Box<dyn Read>, Failure> {
        if let Some(path) = self.file.clone().filter(|path| path.as_os_str() != "-") {
            let file = File::open(&path).map_err(|error| Failure::Open(path, error))?;
            return Ok(Box::new(file));
        }
        if io::stdin().is_terminal() {
            tell(format_args!(
                "Waiting for {what} on standard input. End it with Ctrl-D, or see --help."
            ));
        }
        Ok(Box::new(io::stdin().lock()))
    }
}

/// The argument that makes a generator repeat itself.
#[derive(Debug, clap::Args)]
pub(crate) struct Seed {
    /// Gives the same map on every run and machine [default: a new one each run]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Seed {
    pub fn random(&self) -> Random {
        let fresh_seed = || RandomState::new().hash_one(());
        seeded(self.seed.unwrap_or_else(fresh_seed))
    }
}

pub(crate) fn pair(text: &str) -> Result<(usize, usize), &'static str> {
    let pair =
        text.split_once(',').and_then(|(a, b)| a.trim().parse().ok().zip(b.trim().parse().ok()));
    pair.ok_or("expected two whole numbers, as in 2,9")
}

pub(crate) fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()).map_err(Failure::Output)
}

/// Writes `output` to stdout.
pub fn print(output: impl Display) -> Result<(), Failure> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write!(stdout, "{output}").and_then(|()| stdout.flush()).map_err(Failure::Output)
}

/// Like `eprintln!`, but a closed stderr is no reason to panic.
pub(crate) fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}
