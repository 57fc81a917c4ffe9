//! Makes the small inputs, with their answers, that a kit or a bundle hunts with.

use std::collections::HashSet;

use super::fresh::FreshInputs;
use super::{OwnPrograms, Viewer};
use crate::is_plain_run;
use engine::grade::Grader;
use engine::judge::{PreparedCase, as_given};
use model::{Part, PoolCase, SuiteFault};

/// The most bytes that an input and its answer may have together.
const LARGEST_CASE: usize = 4096;
/// How many inputs may be made for each one that is wanted, since many are repeats.
const TRIES_PER_CASE: u32 = 2;

/// Up to `size` inputs from the visible parts, the shortest first, and the suite's faults.
pub fn make_pool(grader: &Grader, size: u32) -> (Vec<PoolCase>, Vec<SuiteFault>) {
    let suite = &grader.suite;
    let own = OwnPrograms::new(grader);
    let mut faults = Vec::new();
    let mut sources = Vec::new();
    for part in suite.parts.iter().filter(|part| is_plain_run(part)) {
        if !part.hidden && !part.advisory {
            match FreshInputs::new(grader, &own, part, Viewer::Student, 0) {
                Ok(source) => sources.extend(source),
                Err(fault) => faults.push(fault),
            }
        }
    }
    // A generated case is secret even in a visible part, and a kit has the other cases already.
    let mut taken: HashSet<_> = suite.cases().map(|(_, case)| as_given(&case.run)).collect();
    let mut pool = Vec::new();
    let share = size.div_ceil(sources.len().max(1) as u32);
    for mut source in sources {
        let total = share * TRIES_PER_CASE;
        let mut cases = Vec::new();
        let mut cost = 0;
        // Every second input comes first, so that the pool has each style even if it fills early.
        for number in (0..total).step_by(2).chain((1..total).step_by(2)) {
            cost += source.take_cost();
            if cases.len() == share as usize || cost > 10 * total * source.answer_cost {
                break;
            }
            let candidate = source.next(number, total);
            let candidate = candidate.filter(|it| it.input.text.len() <= LARGEST_CASE);
            if let Some(case) = candidate.and_then(|candidate| source.admit(&candidate))
                && taken.insert(case.run().clone())
            {
                cases.extend(pool_case(source.part, &case));
            }
        }
        pool.extend(cases);
        faults.extend(source.faults);
    }
    pool.sort_by(|a, b| (a.input.len(), &a.input).cmp(&(b.input.len(), &b.input)));
    pool.truncate(size as usize);
    (pool, faults)
}

fn pool_case(part: &Part, case: &PreparedCase) -> Option<PoolCase> {
    let run = case.run();
    if run.stdin.len() + case.golden.len() > LARGEST_CASE {
        return None;
    }
    Some(PoolCase {
        program: part.program.clone(),
        args: run.args.clone(),
        input: String::from_utf8(run.stdin.to_vec()).ok()?,
        answer: String::from_utf8(case.golden.to_vec()).ok()?,
    })
}
