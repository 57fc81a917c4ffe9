//! The command line: one module for each subcommand.

mod args;
mod audit;
mod batch;
mod bench;
mod bless;
mod bundle;
#[cfg(feature = "canvas")]
mod canvas;
mod check;
mod doctor;
mod exit;
mod export;
#[cfg(fuzzing)]
pub mod fuzz;
mod generate;
mod help;
mod hunt;
mod init;
mod list;
mod manuals;
mod mark;
mod merge;
mod progress;
mod replay;
mod run;
mod show;
mod similar;
mod streams;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use class::workflow::bench::REFERENCE_ARGUMENT;
use exit::Exit;
use sandbox::{SUPERVISOR_ARGUMENT, supervise};
use streams::tell;

/// Build, run and score students' programs
#[derive(Parser)]
#[command(name = "grader", version, after_help = help::EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Test(test::Test),
    Hunt(hunt::Hunt),
    Run(run::Run),
    Check(check::Check),
    Show(show::Show),
    Generate(generate::Generate),
    Bench(bench::Bench),
    Batch(batch::Batch),
    Mark(mark::Mark),
    Similar(similar::Similar),
    Export(export::Export),
    #[cfg(feature = "canvas")]
    Canvas(canvas::Canvas),
    Replay(replay::Replay),
    Merge(merge::Merge),
    List(list::List),
    Init(init::Init),
    Bless(bless::Bless),
    Audit(audit::Audit),
    Bundle(bundle::Bundle),
    Doctor(doctor::Doctor),
    Completions(manuals::Completions),
    Man(manuals::Man),
    Schema(manuals::Schema),
    #[command(hide = true)]
    Autograde(bundle::Autograde),
    #[command(name = REFERENCE_ARGUMENT, hide = true)]
    Reference(bench::Reference),
}

/// The whole of the `grader` program.
pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == SUPERVISOR_ARGUMENT) {
        return supervise();
    }
    start_log();
    let exit = run(parse().command).unwrap_or_else(|error| report_error(&error));
    ExitCode::from(exit as u8)
}

fn parse() -> Cli {
    let matches = help::grouped(Cli::command()).get_matches();
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// `PATHGRADE_LOG=debug` writes each build and check to stderr, and `info` each hunt.
fn start_log() {
    let levels = env_logger::Env::new().filter_or("PATHGRADE_LOG", "off");
    let logger = env_logger::Builder::from_env(levels).build();
    log::set_max_level(logger.filter());
    let _ = log::set_boxed_logger(Box::new(OwnLog(logger)));
}

/// Leaves out the libraries' records, because the HTTP client's can hold a token.
struct OwnLog(env_logger::Logger);

impl log::Log for OwnLog {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME")) && self.0.enabled(metadata)
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            self.0.log(record);
        }
    }

    fn flush(&self) {}
}

fn run(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Test(command) => command.run(),
        Command::Hunt(command) => command.run(),
        Command::Show(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Generate(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Batch(command) => command.run(),
        Command::Mark(command) => command.run(),
        Command::Similar(command) => command.run(),
        Command::Export(command) => command.run(),
        #[cfg(feature = "canvas")]
        Command::Canvas(command) => command.run(),
        Command::Merge(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::List(command) => command.run(),
        Command::Init(command) => command.run(),
        Command::Bless(command) => command.run(),
        Command::Audit(command) => command.run(),
        Command::Bundle(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
        Command::Schema(command) => command.run(),
        Command::Autograde(command) => command.run(),
        Command::Doctor(command) => command.run(),
        Command::Reference(command) => command.run(),
    }
}

fn report_error(error: &anyhow::Error) -> Exit {
    tell(format!("grader: {error:#}"));
    Exit::Error
}
