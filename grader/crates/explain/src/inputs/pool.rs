//! Makes the small inputs, with their answers, that a kit or a bundle hunts with.

use std::collections::HashSet;

use engine::grade::Grader;
use engine::judge::{PreparedCase, as_given};
use model::{Part, PoolCase, SuiteFault};

use super::{Inputs, OwnPrograms};
use crate::Hunt;
use crate::parts::is_plain_run;

/// The most bytes that an input and its answer may have together.
const LARGEST_CASE: usize = 4096;
/// How many inputs may be made for each one that is wanted, since many are repeats.
const TRIES_PER_CASE: u32 = 2;

/// Up to `size` inputs from the visible parts, the shortest first, and the suite's faults.
pub fn make_pool(grader: &Grader, size: u32) -> (Vec<PoolCase>, Vec<SuiteFault>) {
    let suite = &grader.suite;
    let own = OwnPrograms::new(grader);
    let parts =
        suite.parts.iter().filter(|part| is_plain_run(part) && !part.hidden && !part.advisory);
    let mut sources: Vec<_> =
        parts.map(|part| Inputs::new(grader, &own, part, Hunt::default())).collect();
    // A generated case is secret even in a visible part, and a kit has the other cases already.
    let mut taken: HashSet<_> = suite.cases().map(|(_, case)| as_given(&case.run)).collect();
    let mut pool = Vec::new();
    let share = size.div_ceil(sources.iter().filter(|it| it.has_source()).count().max(1) as u32);
    let total = share * TRIES_PER_CASE;
    for source in &mut sources {
        let full = pool.len() + share as usize;
        let mut cost = 0;
        // Every second input comes first, so that the pool has each style even if it fills early.
        let styles = source.plan(total);
        for &style in styles.iter().step_by(2).chain(styles.iter().skip(1).step_by(2)) {
            cost += source.take_cost();
            if pool.len() == full || cost > 10 * total * source.answer_cost {
                break;
            }
            if let Some(input) = source.next(style, LARGEST_CASE)
                && taken.insert(input.case.run().clone())
            {
                pool.extend(pool_case(source.part, &input.case));
            }
        }
    }
    pool.sort_by(|a, b| (a.input.len(), &a.input).cmp(&(b.input.len(), &b.input)));
    pool.truncate(size as usize);
    (pool, sources.into_iter().flat_map(|source| source.faults).collect())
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
