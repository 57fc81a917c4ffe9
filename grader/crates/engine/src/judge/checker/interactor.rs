//! An instructor's program that talks with the student's, and then judges it as a checker does.

use super::reply::{KATTIS_FILES, Score};
use super::{FEEDBACK, OUTPUT, exception, invocation, read_reply};
use crate::judge::{LazySandbox, OutsideProgram, PreparedCase};
use crate::problem::Problem;
use model::text::decode;
use model::{Checker, Convention, Execution, Limits, Outcome, Pending, join};
use sandbox::Job;

/// One part's interactor.
pub struct Interactor {
    convention: Convention,
    args: Vec<String>,
    program: OutsideProgram,
}

impl Interactor {
    /// It is built when it is first needed.
    pub fn new(settings: &Checker, sandbox: &LazySandbox) -> Interactor {
        Interactor {
            convention: settings.convention,
            args: settings.args.clone(),
            program: OutsideProgram::new(&settings.program, sandbox),
        }
    }

    /// The job that runs it for `case`, beside a program that has `limits`.
    pub fn job(&self, case: &PreparedCase, limits: Limits) -> Result<Job, Pending> {
        let mut run = invocation(self.convention, &self.args, &case.input, &[], &case.golden);
        exception::add_python_hook(&mut run);
        let time = 2 * limits.time + Limits::CASE.time;
        let own_limits = Limits { output: Limits::DISK, ..Limits::BUILD.with_time(time) };
        let mut job = self.program.program()?.job(&run, own_limits);
        job.collects = KATTIS_FILES.map(|name| join(FEEDBACK, name)).to_vec();
        job.collects.push(OUTPUT.to_owned());
        Ok(job)
    }

    /// The verdict of the interactor's own run. `heard` is what the student's program said.
    pub fn verdict(
        &self,
        problem: &Problem,
        case: &PreparedCase,
        execution: &Execution,
        heard: &[u8],
    ) -> Result<Outcome, Pending> {
        // To testlib, the status of an uncaught Java exception means a wrong answer.
        let exception = "Exception in thread";
        if decode(&execution.stderr).contains(exception) && !decode(heard).contains(exception) {
            return Err(Pending::fault(
                "the suite's interactor stopped with an uncaught exception",
            ));
        }
        let reply =
            read_reply("interactor", self.convention, execution, &execution.written, heard)?;
        let reply = reply.scaled("interactor", self.convention, &case.input.checking)?;
        let outcome = reply.outcome(match reply.score {
            Score::Rejected => 0.0,
            Score::Share(share) | Score::Points(share @ ..=1.0) => share,
            Score::Points(points) => {
                return Err(Pending::fault(format!(
                    "the suite's interactor gave a score of {points}: make it write a share from \
                     0 to 1 in score_multiplier.txt"
                )));
            }
        });
        // In testlib, the interactor writes a file for the checker to judge.
        let has_checker =
            matches!(self.convention, Convention::Testlib) && problem.judge.runs_a_program();
        if !outcome.is_passed() || !has_checker {
            return Ok(outcome);
        }
        let written = execution.written.get(OUTPUT).cloned().unwrap_or_default();
        problem.judge.judge(&case.input, &written, &case.golden)
    }
}
