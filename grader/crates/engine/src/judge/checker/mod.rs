//! An instructor's own checker or interactor, in the Kattis or the testlib convention.

mod exception;
mod reply;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{LazySandbox, OutsideProgram, PreparedCase, failure};
use crate::problem::{Input, Judge, Problem};
use model::text::decode;
use model::{
    Checker, Convention, Ending, Execution, Invocation, Limits, Outcome, Pending, Tree,
    fingerprint, join,
};
use reply::{KATTIS_FILES, Reply, Score, sentence};
use sandbox::Job;

const INPUT: &str = "case/input";
const OUTPUT: &str = "case/output";
const ANSWER: &str = "case/answer";
const FEEDBACK: &str = "case/feedback";

/// A reply that the first thread to need it asks for.
type SharedReply = Arc<OnceLock<Result<Reply, Pending>>>;

/// Judges by running the suite's checker.
pub struct CheckerJudge {
    convention: Convention,
    args: Vec<String>,
    program: OutsideProgram,
    /// What it said of each golden file, by a hash of the input and the file.
    golden_replies: Mutex<HashMap<String, SharedReply>>,
}

impl CheckerJudge {
    /// The checker is built when it is first needed.
    pub fn new(checker: &Checker, sandbox: &LazySandbox) -> CheckerJudge {
        CheckerJudge {
            convention: checker.convention,
            args: checker.args.clone(),
            program: OutsideProgram::new(&checker.program, sandbox),
            golden_replies: Mutex::default(),
        }
    }

    /// Runs the checker on `output`.
    fn ask(&self, input: &Input, output: &[u8], golden: &[u8]) -> Result<Reply, Pending> {
        let run = invocation(self.convention, &self.args, input, output, golden);
        let (execution, files) = match self.convention {
            Convention::Kattis | Convention::KattisPackage => self.program.run(&run)?,
            Convention::Testlib => exception::run(&self.program, run)?,
        };
        read_reply("checker", self.convention, &execution, &files, output)?.scaled(
            "checker",
            self.convention,
            &input.checking,
        )
    }

    /// Runs the checker on the golden file itself, once for each case.
    fn ask_about_golden(&self, input: &Input, golden: &[u8]) -> Result<Reply, Pending> {
        let key = fingerprint(&(input.run(), &input.checking, golden));
        let mut replies = self.golden_replies.lock().unwrap_or_else(PoisonError::into_inner);
        let reply = replies.entry(key).or_default().clone();
        drop(replies);
        reply.get_or_init(|| self.ask(input, golden, golden)).clone()
    }

    /// The share of the case that `score` earns.
    fn share(&self, score: Score, input: &Input, golden: &[u8]) -> Result<f64, Pending> {
        let points = match score {
            Score::Rejected => return Ok(0.0),
            Score::Share(share) => return Ok(share),
            Score::Points(points) => points,
        };
        // The part has no `full_score`, so the golden file's score stands for it.
        let highest = match self.ask_about_golden(input, golden)?.score {
            Score::Points(golden_points) => golden_points.max(1.0),
            _ => 1.0,
        };
        if points > highest {
            return Err(Pending::fault(format!(
                "the suite's checker gave a score of {points}, and a full score is {highest}: \
                 make it write a share from 0 to 1 in score_multiplier.txt"
            )));
        }
        Ok(points / highest)
    }
}

impl Judge for CheckerJudge {
    fn judge(&self, input: &Input, output: &[u8], golden: &[u8]) -> Result<Outcome, Pending> {
        let reply = if output == golden {
            self.ask_about_golden(input, golden)?
        } else {
            self.ask(input, output, golden)?
        };
        Ok(reply.outcome(self.share(reply.score, input, golden)?))
    }

    fn judge_golden(&self, input: &Input, golden: &[u8]) -> Result<Outcome, Pending> {
        // A package's answer file may be only a note for its validator.
        if matches!(self.convention, Convention::KattisPackage) {
            return Ok(Outcome::passed());
        }
        let outcome = self.judge(input, golden, golden)?;
        // Where answers are scored by their quality, the golden one need not be the best.
        Ok(if outcome.credit() > 0.0 { Outcome::passed() } else { outcome })
    }

    fn runs_a_program(&self) -> bool {
        true
    }
}

/// One part's interactor. It talks with the student's program, and then judges as a checker does.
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

/// What a checker or an interactor, as `role` calls it, said about `output`.
fn read_reply(
    role: &str,
    convention: Convention,
    execution: &Execution,
    files: &Tree,
    output: &[u8],
) -> Result<Reply, Pending> {
    let Ending::Exited(status) = execution.ending else {
        let why = failure(execution, &Limits::BUILD).map(|failure| failure.message());
        let why = why.unwrap_or_default();
        return Err(Pending::fault(format!("the suite's {role} failed: {why}")));
    };
    let stderr = decode(&execution.stderr);
    let reply = match convention {
        Convention::Kattis | Convention::KattisPackage => {
            reply::kattis(role, status, &files.subtree(FEEDBACK))
        }
        Convention::Testlib => reply::testlib(status, stderr.trim(), output),
    };
    reply.ok_or_else(|| {
        let said = sentence(stderr.trim().lines().next_back().unwrap_or("it said nothing"));
        Pending::fault(if status == exception::STATUS {
            format!("the suite's {role} stopped with an error, and must be fixed: {said}")
        } else {
            format!("the suite's {role} gave no valid verdict (status {status}): {said}")
        })
    })
}

/// How a checker or an interactor is run. The case's own files are in its working folder.
fn invocation(
    convention: Convention,
    args: &[String],
    input: &Input,
    output: &[u8],
    golden: &[u8],
) -> Invocation {
    let paths = match convention {
        Convention::Kattis | Convention::KattisPackage => {
            [INPUT, ANSWER, &format!("{FEEDBACK}/")].map(String::from)
        }
        Convention::Testlib => [INPUT, OUTPUT, ANSWER].map(String::from),
    };
    let mut run =
        Invocation::new(&[&paths[..], args, &input.checking.args].concat(), output.to_vec());
    run.files = input.run().files.clone();
    run.files.insert(INPUT, input.run().stdin.clone());
    run.files.insert(ANSWER, golden.to_vec());
    run.files.insert(OUTPUT, run.stdin.clone());
    run.files.insert_folder(FEEDBACK);
    run
}
