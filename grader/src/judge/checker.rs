//! An instructor's own checker, in the Kattis or the testlib convention.

use super::{LazySandbox, OutsideProgram, failure};
use crate::model::{Checker, Convention, Ending, Invocation, Limits, Outcome, Pending, Tree};
use crate::problem::{Input, Judge};
use crate::text::{clip, decode, one_line};

const INPUT: &str = "case/input";
const OUTPUT: &str = "case/output";
const ANSWER: &str = "case/answer";
const FEEDBACK: &str = "case/feedback";

const KATTIS_ACCEPTED: i32 = 42;
const KATTIS_WRONG: i32 = 43;

/// Judges by running the suite's checker.
pub struct CheckerJudge {
    convention: Convention,
    args: Vec<String>,
    program: OutsideProgram,
}

impl CheckerJudge {
    /// The checker is built when it is first needed.
    pub fn new(checker: &Checker, sandbox: &LazySandbox) -> CheckerJudge {
        CheckerJudge {
            convention: checker.convention,
            args: checker.args.clone(),
            program: OutsideProgram::new(&checker.program, sandbox),
        }
    }

    fn invocation(&self, input: &Input, output: &[u8], golden: &[u8]) -> Invocation {
        let paths = match self.convention {
            Convention::Kattis => [INPUT, ANSWER, &format!("{FEEDBACK}/")].map(String::from),
            Convention::Testlib => [INPUT, OUTPUT, ANSWER].map(String::from),
        };
        let mut run = Invocation::new(&[&paths[..], &self.args].concat(), output.to_vec());
        run.files.insert(INPUT, input.run().stdin.clone());
        run.files.insert(ANSWER, golden.to_vec());
        run.files.insert(OUTPUT, run.stdin.clone());
        run.files.insert_folder(FEEDBACK);
        run
    }
}

impl Judge for CheckerJudge {
    fn judge(&self, input: &Input, output: &[u8], golden: &[u8]) -> Result<Outcome, Pending> {
        let (execution, files) = self.program.run(&self.invocation(input, output, golden))?;
        let Ending::Exited(status) = execution.ending else {
            let why = failure(&execution, &Limits::BUILD).map(|failure| failure.message());
            let why = why.unwrap_or_default();
            return Err(Pending::fault(format!("the suite's checker failed: {why}")));
        };
        let stderr = decode(&execution.stderr);
        let outcome = match self.convention {
            Convention::Kattis => kattis(status, &files.subtree(FEEDBACK)),
            Convention::Testlib => testlib(status, stderr.trim()),
        };
        outcome.ok_or_else(|| {
            let said = sentence(stderr.trim().lines().next_back().unwrap_or("it said nothing"));
            Pending::fault(format!(
                "the suite's checker gave no valid verdict (status {status}): {said}"
            ))
        })
    }
}

/// `judgemessage.txt` is for the staff alone, so it never becomes a message.
fn kattis(status: i32, feedback: &Tree) -> Option<Outcome> {
    let message = feedback.get("teammessage.txt").map(|bytes| sentence(&decode(bytes)));
    match (status, feedback.get("score_multiplier.txt")) {
        (KATTIS_ACCEPTED, None) => Some(Outcome::passed().noting(&message.unwrap_or_default())),
        (KATTIS_ACCEPTED, Some(share)) => {
            partly_right(decode(share).trim(), &message.unwrap_or_default())
        }
        (KATTIS_WRONG, _) => {
            Some(Outcome::wrong(message.as_deref().unwrap_or("the checker rejected it")))
        }
        _ => None,
    }
}

fn testlib(status: i32, stderr: &str) -> Option<Outcome> {
    // An interpreter that stops on an uncaught exception exits with 1 too.
    let is_exception = stderr.contains("Traceback (most recent call last)")
        || stderr.contains("Exception in thread");
    match status {
        0 => Some(Outcome::passed()),
        1 if is_exception => None,
        1 | 2 | 4 | 8 => Some(Outcome::wrong(sentence(stderr.trim_start_matches("wrong answer")))),
        7 => {
            let after_word = sentence(stderr.trim_start_matches("points"));
            partly_right(after_word.split(' ').next()?, &sentence(stderr))
        }
        _ => None,
    }
}

/// `None` unless `share` is a number from 0 to 1.
fn partly_right(share: &str, message: &str) -> Option<Outcome> {
    let share = share.parse().ok().filter(|share| (0.0..=1.0).contains(share))?;
    if share == 1.0 {
        return Some(Outcome::passed().noting(message));
    }
    let remark = format!("it earns {share} of the case");
    Some(Outcome::wrong(message).noting(&remark).with_credit(share))
}

fn sentence(text: &str) -> String {
    one_line(&clip(text.trim(), 300))
}
