//! Runs the commands of one build, and keeps what they said.

use super::{Artifact, BuildPlan, CannotRun, Program};
use crate::harness::Report;
use crate::judge::failure;
use model::text::{clip, decode, one_line};
use model::{BuildNotice, Ending, Execution, Failure, FailureKind, Pending, SourceSpan, Tree};
use sandbox::{Job, Sandbox};

const LINKER_ERRORS: [&str; 2] = ["undefined reference", "multiple definition"];
const OTHER_ERRORS: [&str; 4] = ["error:", "error[", "not found", "***"];

/// One build in progress.
pub struct Session<'a> {
    pub sandbox: &'a Sandbox,
    pub plan: &'a BuildPlan,
    pub log: String,
    pub notices: Vec<BuildNotice>,
    /// The file that was chosen as the program.
    pub entry_point: Option<String>,
}

/// A command that did not succeed.
pub struct CommandError {
    /// Its first error.
    pub failure: Failure,
    /// Its exit status. `None` if it crashed or passed a limit.
    pub status: Option<i32>,
    /// All that it printed.
    pub output: String,
}

/// How a command ended. The outer error means that it could not be run at all.
pub type CommandResult<T = ()> = Result<Result<T, CommandError>, Pending>;

impl From<CommandError> for CannotRun {
    fn from(error: CommandError) -> CannotRun {
        CannotRun::BuildFailed(error.failure)
    }
}

/// The error for work that does not build.
pub fn build_failed(message: impl Into<String>) -> CannotRun {
    CannotRun::BuildFailed(Failure::new(FailureKind::BuildFailed, message))
}

impl<'a> Session<'a> {
    pub fn new(sandbox: &'a Sandbox, plan: &'a BuildPlan) -> Session<'a> {
        Session { sandbox, plan, log: String::new(), notices: Vec::new(), entry_point: None }
    }

    /// A build of the same plan, whose log and notices stay out of this one's.
    pub fn apart(&self) -> Session<'a> {
        Session::new(self.sandbox, self.plan)
    }

    /// Runs one command in `folder`, which then holds what the command left.
    pub fn run(&mut self, folder: &mut Tree, argv: &[impl AsRef<str>]) -> CommandResult {
        let job = self.job(folder, argv);
        Ok(self.run_job(folder, &job)?.map(drop))
    }

    /// Runs commands in `folder`, until one fails.
    pub fn run_all(&mut self, folder: &mut Tree, commands: &[Vec<String>]) -> CommandResult {
        for command in commands {
            if let Err(error) = self.run(folder, command)? {
                return Ok(Err(error));
            }
        }
        Ok(Ok(()))
    }

    /// Tries commands on copies of `files`. Returns the first that succeeds, with the folder that it
    /// left, or else the first error.
    pub fn run_any(
        &mut self,
        files: &Tree,
        commands: impl Iterator<Item = Vec<String>>,
    ) -> CommandResult<(Vec<String>, Tree)> {
        let mut first_error = None;
        for command in commands {
            let mut folder = files.clone();
            match self.run(&mut folder, &command)? {
                Ok(()) => return Ok(Ok((command, folder))),
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        Ok(Err(first_error.expect("a compiled language has a compile line")))
    }

    /// Like [`Session::run`], for a harness's command, which may report notes.
    pub fn run_harness(&mut self, folder: &mut Tree, argv: &[String]) -> CommandResult<Report> {
        let job = Job { has_report_channel: true, ..self.job(folder, argv) };
        Ok(self.run_job(folder, &job)?.map(|execution| Report::of_program(&execution)))
    }

    /// What one of the machine's tools prints about `folder`. If it fails, we are at fault.
    pub fn output(&self, folder: &Tree, argv: &[impl AsRef<str>]) -> Result<String, Pending> {
        let job = Job { merge_stderr: false, ..self.job(folder, argv) };
        let execution = self.sandbox.run(&job)?;
        if execution.ending != Ending::Exited(0) {
            let said = one_line(&clip(decode(&execution.stderr).trim(), 200));
            let tool = &job.argv[0];
            return Err(Pending::fault(format!("{tool} could not inspect the sources: {said}")));
        }
        Ok(decode(&execution.stdout))
    }

    /// Ends the build with this result.
    pub fn finish(self, program: Result<Program, CannotRun>) -> Artifact {
        let Session { plan, notices, log, entry_point, .. } = self;
        Artifact { program, entry_point, folder: plan.files.clone(), notices, log }
    }

    fn job(&self, folder: &Tree, argv: &[impl AsRef<str>]) -> Job {
        let argv = argv.iter().map(AsRef::as_ref);
        Job { merge_stderr: true, ..Job::new(folder, argv, self.plan.limits) }
    }

    fn run_job(&mut self, folder: &mut Tree, job: &Job) -> CommandResult<Execution> {
        let (execution, after) = self.sandbox.run_and_keep(job)?;
        *folder = after;
        let printed = decode(&execution.stdout);
        log::debug!("`{}` ended as {:?}", job.argv.join(" ").escape_debug(), execution.ending);
        self.log += &format!("$ {}\n{printed}", job.argv.join(" "));
        if execution.ending != Ending::Exited(0)
            && let Some(fault) = execution.machine_fault()
        {
            return Err(fault);
        }
        if let Some(stop) = failure(&execution, &job.limits) {
            let message = format!("the build {}", stop.message());
            self.log += &format!("[{message}]\n");
            let failure = Failure::new(FailureKind::BuildFailed, message);
            return Ok(Err(CommandError { failure, status: None, output: printed }));
        }
        match execution.ending {
            Ending::Exited(status) if status != 0 => {
                let failure = first_error(&job.argv[0], &printed);
                Ok(Err(CommandError { failure, status: Some(status), output: printed }))
            }
            _ => Ok(Ok(execution)),
        }
    }
}

/// The first error of a compiler, a linker or make, which printed `log` and failed.
pub fn first_error(tool: &str, log: &str) -> Failure {
    let line = log.lines().find(|line| is_error(line));
    let Some(line) = line.or_else(|| log.lines().rfind(|line| !line.trim().is_empty())) else {
        return Failure::new(FailureKind::BuildFailed, format!("{tool} failed and said nothing"));
    };
    // The linker names temporary files, which differ from run to run.
    let start = LINKER_ERRORS.iter().find_map(|error| line.find(error)).unwrap_or(0);
    let line = line[start..].split("; /").next().unwrap_or_default();
    let message = one_line(&clip(line.trim().trim_start_matches("make: *** "), 200));
    Failure::new(FailureKind::BuildFailed, message).at(place(line))
}

fn is_error(line: &str) -> bool {
    LINKER_ERRORS.iter().chain(&OTHER_ERRORS).any(|sign| line.contains(sign))
}

/// The place in a line that starts `FILE:LINE:`.
fn place(line: &str) -> Option<SourceSpan> {
    let (file, rest) = line.split_once(':')?;
    let (number, _) = rest.split_once(':')?;
    Some(SourceSpan { file: file.trim_start_matches("./").to_owned(), line: number.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compile_error_has_its_file_and_line() {
        let log = "sum.c:2:9: warning: unused\n./src/sum.c:3:5: error: expected ';'\n";
        let at = first_error("cc", log).findings.remove(0).at;
        assert_eq!(at, Some(SourceSpan { file: "src/sum.c".to_owned(), line: 3 }));
    }

    #[test]
    fn a_link_error_does_not_name_a_temporary_file() {
        let failure = first_error("cc", "/tmp/cc12.o:(.text+0x5): undefined reference to `f'\n");
        assert_eq!(failure.message(), "undefined reference to `f'");
        assert_eq!(failure.findings[0].at, None);
    }
}
