//! The command line: its subcommands, its help and its exit statuses.

mod args;
mod audit;
mod batch;
mod bench;
#[cfg(feature = "canvas")]
mod canvas;
mod course;
mod doctor;
mod export;
#[cfg(fuzzing)]
pub mod fuzz;
mod holds;
mod hunt;
mod inputs;
mod manuals;
mod mark;
#[cfg(feature = "serve")]
mod serve;
mod similar;
mod streams;
mod submit;
mod suites;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use class::workflow::bench::REFERENCE_ARGUMENT;
use sandbox::{SUPERVISOR_ARGUMENT, supervise};
use streams::tell;

/// Build, run and score students' programs
#[derive(Parser)]
#[command(name = "grader", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Test(test::Test),
    Hunt(hunt::Hunt),
    Submit(submit::Submit),
    Run(inputs::Run),
    Check(inputs::Check),
    Show(inputs::Show),
    Generate(inputs::Generate),
    Bench(bench::Bench),
    Batch(batch::Batch),
    Mark(mark::Mark),
    Similar(similar::Similar),
    Holds(holds::Holds),
    Attempts(holds::Attempts),
    Export(export::Export),
    #[cfg(feature = "canvas")]
    Canvas(canvas::Canvas),
    Replay(batch::Replay),
    Merge(batch::Merge),
    Course(course::Course),
    #[cfg(feature = "serve")]
    Serve(serve::Serve),
    List(doctor::List),
    Init(suites::Init),
    Bless(suites::Bless),
    Audit(audit::Audit),
    Bundle(suites::Bundle),
    Doctor(doctor::Doctor),
    Completions(manuals::Completions),
    Man(manuals::Man),
    Schema(manuals::Schema),
    #[command(hide = true)]
    Autograde(suites::Autograde),
    #[command(name = REFERENCE_ARGUMENT, hide = true)]
    Reference(bench::Reference),
    #[cfg(feature = "serve")]
    #[command(name = class::workflow::serve::slurm::NODE_ARGUMENT, hide = true)]
    Node,
}

/// The whole of the `grader` program.
pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == SUPERVISOR_ARGUMENT) {
        return supervise();
    }
    start_log();
    let exit = run(parse().command).unwrap_or_else(|error| {
        tell(format!("grader: {error:#}"));
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

fn parse() -> Cli {
    let matches = with_grouped_help(Cli::command()).get_matches();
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
        Command::Holds(command) => command.run(),
        Command::Attempts(command) => command.run(),
        Command::Export(command) => command.run(),
        #[cfg(feature = "canvas")]
        Command::Canvas(command) => command.run(),
        Command::Merge(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Course(command) => command.run(),
        #[cfg(feature = "serve")]
        Command::Serve(command) => command.run(),
        #[cfg(feature = "serve")]
        Command::Node => serve::grade_on_node(),
        Command::Submit(command) => command.run(),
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

/// An exit status. When several apply, the greatest is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Ok = 0,
    /// The work under test is wrong.
    Failed = 1,
    /// The command could not do its job.
    Error = 2,
}

impl Exit {
    pub fn failed_if(has_failed: bool) -> Exit {
        if has_failed { Exit::Failed } else { Exit::Ok }
    }
}

/// The end of the help.
const EXAMPLES: &str = "\
Examples:
  grader test dijkstras                        grade the work in this folder
  grader batch dijkstras class/ --out grades   grade a whole class
  grader export canvas grades > upload.csv     hand its grades back
  grader init course term                      start a course, with a gradebook
  grader serve term                            let its students hand in
  grader init custom my-suite                  start a suite of your own

Exit status: 0 all is well, 1 the work under test is wrong, 2 the command could not do its job.";

/// The help groups the commands by who uses them.
const GROUPS: [(&str, &[&str]); 4] = [
    ("For students", &["test", "hunt", "submit", "run", "check", "show", "generate", "bench"]),
    (
        "For TAs",
        &["batch", "mark", "similar", "holds", "attempts", "export", "canvas", "replay", "merge"],
    ),
    ("For instructors", &["course", "serve", "init", "bless", "audit", "bundle", "schema"]),
    ("For anyone", &["list", "doctor", "completions", "man"]),
];

/// clap lists all subcommands under one heading, so the list is written into its template.
fn with_grouped_help(grader: clap::Command) -> clap::Command {
    let heading = *grader.get_styles().get_header();
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (users, names) in GROUPS {
        template += &format!("\n{heading}{users}:{heading:#}\n");
        for command in names.iter().filter_map(|name| grader.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            template += &format!("  {:<12} {about}\n", command.get_name());
        }
    }
    template += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    grader.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_listed_once() {
        let grader = Cli::command();
        grader.clone().debug_assert();
        let help = with_grouped_help(grader.clone()).render_help().to_string();
        for command in grader.get_subcommands().filter(|command| !command.is_hide_set()) {
            let line = format!("\n  {} ", command.get_name());
            assert_eq!(help.matches(&line).count(), 1, "{line} in {help}");
        }
    }
}
