//! An instructor's own checker, in the Kattis or the testlib convention.

use super::PreparedCase;
use crate::build::Program;
use crate::judge::failure;
use crate::model::{Checker, Convention, Ending, Execution, Judgement, Limits, Pending, Tree};
use crate::sandbox::Sandbox;
use crate::text::{clip, decode, one_line};

const INPUT: &str = "case/input";
const OUTPUT: &str = "case/output";
const ANSWER: &str = "case/answer";
const FEEDBACK: &str = "case/feedback";

pub fn judge(
    sandbox: &Sandbox,
    checker: &Checker,
    program: &Program,
    standard: &PreparedCase,
    output: &[u8],
) -> Result<Judgement, Pending> {
    let feedback = format!("{FEEDBACK}/");
    let paths = match checker.convention {
        Convention::Kattis => [INPUT, ANSWER, &feedback],
        Convention::Testlib => [INPUT, OUTPUT, ANSWER],
    };
    let args: Vec<_> = paths.into_iter().chain(checker.args.iter().map(String::as_str)).collect();
    let mut job = program.job(&args, Limits::BUILD).stdin(output.to_vec());
    job.files.insert(INPUT, standard.input.clone());
    job.files.insert(ANSWER, standard.golden.clone());
    job.files.insert(OUTPUT, job.stdin.clone());
    job.files.insert_folder(FEEDBACK);
    let (run, files) = sandbox.run_and_keep(&job)?;
    let Ending::Exited(status) = run.ending else {
        let why = failure(&run, &job.limits).map(|failure| failure.message).unwrap_or_default();
        return Err(Pending::fault(format!("the suite's checker failed: {why}")));
    };
    let judgement = match checker.convention {
        Convention::Kattis => kattis(status, &files.subtree(FEEDBACK)),
        Convention::Testlib => testlib(status, &run),
    };
    judgement.ok_or_else(|| {
        let said = decode(&run.stderr);
        let said = sentence(said.trim().lines().next_back().unwrap_or("it said nothing"));
        Pending::fault(format!(
            "the suite's checker gave no valid verdict (status {status}): {said}"
        ))
    })
}

/// `judgemessage.txt` is for staff alone, so it never becomes a message.
fn kattis(status: i32, feedback: &Tree) -> Option<Judgement> {
    let read = |name: &str| feedback.get(name).map(|bytes| decode(bytes));
    let message = read("teammessage.txt").map(|text| sentence(&text));
    match (status, read("score_multiplier.txt")) {
        (42, None) => Some(Judgement::accepted(message.unwrap_or_default())),
        (42, Some(share)) => partly(share.trim(), message.unwrap_or_default()),
        (43, _) => {
            Some(Judgement::wrong(message.unwrap_or_else(|| "the checker rejected it".to_owned())))
        }
        _ => None,
    }
}

fn testlib(status: i32, run: &Execution) -> Option<Judgement> {
    let said = decode(&run.stderr);
    let after = |word: &str| sentence(said.trim().trim_start_matches(word));
    match status {
        0 => Some(Judgement::accepted("")),
        // An interpreter that dies of an uncaught exception exits 1 too.
        1 if said.contains("Traceback (most recent call last)")
            || said.contains("Exception in thread") =>
        {
            None
        }
        1 | 2 | 4 | 8 => Some(Judgement::wrong(after("wrong answer"))),
        7 => partly(after("points").split(' ').next()?, after("")),
        _ => None,
    }
}

fn partly(share: &str, message: String) -> Option<Judgement> {
    let share = share.parse().ok().filter(|share| (0.0..=1.0).contains(share))?;
    if share == 1.0 {
        return Some(Judgement::accepted(message));
    }
    Some(
        Judgement::wrong(message)
            .noting(&format!("it earns {share} of the case"))
            .with_credit(share),
    )
}

fn sentence(text: &str) -> String {
    one_line(&clip(text.trim(), 300))
}
