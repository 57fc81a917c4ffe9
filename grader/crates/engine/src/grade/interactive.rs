//! Checks in which the program talks with the suite's interactor.

use super::{Runner, Task, output};
use crate::build::{CannotRun, Program};
use crate::judge::{PreparedCase, failure};
use crate::problem::Author;
use model::text::clip;
use model::text::contrast::show_line;
use model::{CheckResult, Ending, Failure, FailureKind, Limit, Limits};
use sandbox::{Dialogue, Speaker, fair};

/// How many of a transcript's last lines are kept with a failure.
const KEPT_LINES: usize = 24;

/// Runs `program` on one case. The stdout of the result's run is the transcript.
pub fn check(
    runner: &Runner,
    program: &Program,
    task: &Task,
    case: &PreparedCase,
    limits: Limits,
) -> Result<CheckResult, CannotRun> {
    let grader = runner.grader;
    let interactor = grader.interactors[task.part].as_ref().expect("the part is interactive");
    let mut job = runner.job(program, case, limits);
    // The input is the interactor's secret.
    job.stdin.clear();
    let interactor_job = interactor.job(case, grader.part_of(task).limits)?;
    let dialogue = fair::run_dialogue(&grader.sandbox, &job, &interactor_job)?;
    let verdict = interactor.verdict(
        &grader.problem,
        case,
        &dialogue.interactor,
        &said_by_program(&dialogue),
    );
    let stop = match dialogue.program.ending {
        Ending::Exceeded(Limit::Waiting) => Some(deadlock(&dialogue)),
        _ => failure(&dialogue.program, &job.limits),
    };
    let stop = stop.or(output::exception_in(runner, program, &dialogue.program)?);
    // What goes wrong on one side usually brings the other down, so the first to end is the cause.
    let did_interactor_decide = dialogue.first_to_end == Speaker::Interactor
        || matches!(dialogue.interactor.ending, Ending::Exceeded(_));
    let outcome = match (stop, verdict) {
        (_, Err(pending)) if did_interactor_decide => pending.into(),
        (_, Ok(rejection)) if did_interactor_decide && rejection.credit() == 0.0 => rejection,
        (Some(stop), _) => stop.into(),
        (None, Err(pending)) => pending.into(),
        (None, Ok(verdict)) => {
            let rest = case.judge_run(&grader.problem, Author::Student, &dialogue.program)?.outcome;
            if rest.credit() < verdict.credit() { rest } else { verdict }
        }
    };
    let lines = transcript(&dialogue);
    let mut execution = dialogue.program;
    execution.stdout = lines.join("\n").into();
    Ok(CheckResult {
        details: last_lines(&lines),
        ..CheckResult::after(job.into_run(execution), outcome)
    })
}

fn said_by_program(dialogue: &Dialogue) -> Vec<u8> {
    let own = dialogue.turns.iter().filter(|(speaker, _)| *speaker == Speaker::Program);
    own.flat_map(|(_, text)| text).copied().collect()
}

/// Says who was waiting, from who spoke last.
fn deadlock(dialogue: &Dialogue) -> Failure {
    let message = match dialogue.turns.last() {
        _ if dialogue.first_to_end == Speaker::Interactor => {
            "the interactor had finished, but your program kept waiting"
        }
        Some((Speaker::Program, text)) if text.ends_with(b"\n") => {
            "deadlock: your program was waiting after its last line, and the interactor was \
             waiting for more from it"
        }
        Some((Speaker::Program, _)) => {
            "deadlock: the interactor was waiting for the end of your program's last line"
        }
        _ => {
            "deadlock: the interactor was waiting for your program's output, and your program was \
             waiting too. Flush stdout after each line"
        }
    };
    Failure::new(FailureKind::TimeLimit, message)
}

fn transcript(dialogue: &Dialogue) -> Vec<String> {
    let mut lines = Vec::new();
    for (speaker, text) in &dialogue.turns {
        let label = if *speaker == Speaker::Program { "you:       " } else { "interactor:" };
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            lines.push(format!("{label} {}", show_line(line, usize::MAX)));
        }
    }
    lines
}

fn last_lines(lines: &[String]) -> String {
    let skipped = lines.len().saturating_sub(KEPT_LINES);
    let mut kept: Vec<_> = lines[skipped..].iter().map(|line| clip(line, 120)).collect();
    if skipped > 0 {
        kept.insert(0, "[earlier lines are cut]".to_owned());
    }
    kept.join("\n")
}
