//! Makes sure that a shortened limit stopped only a program that hangs, and not one that is slow.
//!
//! After three time-outs in a row, cases get a short limit, which keeps an endless loop cheap. A
//! sample of each part's cases that the short limit stopped is then run with the full limit. If one
//! finishes, all of them are. So a part that the program would pass always gets its points.

use super::{Grader, Runner, Task};
use crate::model::{CaseRecord, GradingNotice, Notice, Part, Record};
use crate::sandbox::fair::{self, TimeoutStreak};

/// Runs again, with the full limit, the cases in `records` whose time-out is in doubt.
pub fn confirm(runner: &Runner, records: &mut [CaseRecord]) {
    let grader = runner.grader;
    let tasks = grader.tasks();
    let stopped: Vec<usize> = (0..tasks.len())
        .filter(|&index| is_in_doubt(grader, &tasks[index], &records[index]))
        .collect();
    let is_slow =
        tasks.iter().zip(&*records).any(|(task, case)| was_slow(grader.part_of(task), case));
    for in_part in stopped.chunk_by(|&a, &b| tasks[a].part == tasks[b].part) {
        let mut has_finished = is_slow;
        for index in sample(grader, in_part) {
            records[index] = grader.run(runner, &tasks[index], &TimeoutStreak::default());
            has_finished |= !records[index].timed_out();
        }
        for &index in in_part {
            if has_finished && records[index].shortened {
                records[index] = grader.run(runner, &tasks[index], &TimeoutStreak::default());
            }
        }
    }
}

/// Flags a record in which a short limit still decides a scored case.
pub fn flag_if_unconfirmed(grader: &Grader, record: &mut Record) {
    let flag = Notice::from(GradingNotice::UnconfirmedTimeouts);
    record.notices.retain(|notice| *notice != flag);
    let mut cases = grader.tasks().iter().zip(&record.cases);
    if cases.any(|(task, case)| is_in_doubt(grader, task, case)) {
        record.notices.push(flag);
    }
}

fn is_in_doubt(grader: &Grader, task: &Task, case: &CaseRecord) -> bool {
    let part = grader.part_of(task);
    case.shortened
        && case.timed_out()
        && !part.advisory
        && fair::shortened(part.limits) != part.limits
}

/// Whether the case finished, but needed much of what a short limit would allow.
fn was_slow(part: &Part, case: &CaseRecord) -> bool {
    let short_share = fair::shortened(part.limits).time.div_duration_f64(part.limits.time);
    !case.was_stopped && case.limit_usage > short_share / 2.0
}

/// The cases with the shortest, the middle and the longest input. In a tie, the later case is longer.
fn sample(grader: &Grader, indexes: &[usize]) -> Vec<usize> {
    let mut by_length = indexes.to_vec();
    by_length.sort_by_key(|&index| {
        let task = &grader.tasks()[index];
        task.case_in(grader.part_of(task)).map(|case| case.run.stdin.len())
    });
    let last = by_length.len() - 1;
    let mut chosen = vec![by_length[0], by_length[last / 2], by_length[last]];
    chosen.dedup();
    chosen
}
