//! An instructor's own checker, in the Kattis or the testlib convention.

mod exception;
mod interactor;
mod reply;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{LazySandbox, OutsideProgram, failure};
use crate::problem::{Input, Judge};
pub use interactor::Interactor;
use model::text::decode;
use model::{
    Checker, Convention, Ending, Execution, Invocation, Limits, Outcome, Pending, Tree, fingerprint,
};
use reply::{Reply, Score, sentence};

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
