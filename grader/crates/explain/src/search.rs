//! Finds a failing input, and makes it as small as possible.

use std::rc::Rc;

use super::LARGE;
use super::probe::{Prober, Sample, Selection, Timing};
use engine::build::CannotRun;
use model::Pending;

/// Each size of random input, with its share of the budget in thousandths. Larger inputs come
/// only from the suite, whose cases are known to leave a slow program enough time.
const SCHEDULE: [(u32, u32); 7] =
    [(1, 10), (2, 120), (3, 270), (4, 370), (6, 120), (10, 70), (20, 20)];

/// How many simpler inputs are tried for one step of shrinking.
const MOST_CANDIDATES: usize = 3000;

/// How many random inputs are made at a time, for idle cores to share.
const BATCH: usize = 32;

/// An input of at most this size is small enough.
const TINY: usize = 12;

/// How many other failures are shrunk when the first does not become tiny.
const RESTARTS: usize = 2;

/// Says whether a run shows the same bug as the one that is being shrunk.
pub type IsSame<'a> = &'a dyn Fn(&Sample) -> Result<bool, Pending>;

/// A failure as it was first seen, and after shrinking.
pub struct Failing {
    pub first: Rc<Sample>,
    pub shrunk: Rc<Sample>,
}

/// A failure of a built-in assignment's program. `None` if no input fails.
pub fn built_in(prober: &mut Prober) -> Result<Option<Failing>, CannotRun> {
    let Some(first) = first_failure(prober)? else { return Ok(None) };
    prober.wanted = first.outcome.failure_kind();
    Ok(Some(Failing { shrunk: shrink_with_restarts(prober, first.clone())?, first }))
}

/// The smallest failing input that `find` gives, run once more. `None` if no input fails.
pub fn smallest<'a>(
    prober: &mut Prober<'a>,
    find: &mut dyn FnMut(&mut Prober<'a>) -> Result<Option<Failing>, CannotRun>,
) -> Result<Option<Sample>, CannotRun> {
    let wanted = prober.wanted;
    let failing = find(prober)?;
    prober.wanted = wanted;
    let Some(Failing { first, shrunk }) = failing else { return Ok(None) };
    // The failure must also happen under the suite's own time limit.
    let mut candidates = vec![&shrunk, &first];
    candidates.dedup_by(|a, b| Rc::ptr_eq(a, b));
    for candidate in candidates {
        let again = prober.rerun(candidate)?;
        if again.fails() {
            return Ok(Some(again));
        }
    }
    if prober.timing == Timing::Short && first.timed_out() {
        prober.use_full_time();
        return smallest(prober, find);
    }
    // A failure that comes and goes is still a failure.
    let remark = "it does not fail on every run, so look for uninitialised memory";
    let mut unsteady = Sample::clone(&shrunk);
    unsteady.outcome = unsteady.outcome.noting(remark);
    Ok(Some(unsteady))
}

/// Shrinking can stop at an input that is not small, where another failure would go further.
fn shrink_with_restarts(prober: &mut Prober, first: Rc<Sample>) -> Result<Rc<Sample>, CannotRun> {
    let mut best = shrink(prober, first, &|_| Ok(true))?;
    for _ in 0..RESTARTS {
        if best.size <= TINY || best.size > LARGE {
            break;
        }
        if let Some(other) = first_failure(prober)? {
            let other = shrink(prober, other, &|_| Ok(true))?;
            if other.size < best.size {
                best = other;
            }
        }
    }
    Ok(best)
}

/// Tries random inputs from small to large, and then the suite's visible cases.
pub fn first_failure(prober: &mut Prober) -> Result<Option<Rc<Sample>>, CannotRun> {
    prober.start_stage(1.1);
    for (size, share) in SCHEDULE {
        let count = (prober.hunt.budget / prober.launch_cost * share).div_ceil(1000);
        let numbers: Vec<_> = (0..count).collect();
        for numbers in numbers.chunks(BATCH) {
            if let Some(failure) = try_random(prober, size, numbers)? {
                return Ok(Some(failure));
            }
        }
    }
    for visible in prober.visible_cases() {
        let sample = prober.probe(visible.case, Selection::Chosen)?;
        if prober.is_wanted(&sample) {
            return Ok(Some(sample));
        }
    }
    Ok(None)
}

fn try_random(
    prober: &mut Prober,
    size: u32,
    numbers: &[u32],
) -> Result<Option<Rc<Sample>>, CannotRun> {
    let mut cases = Vec::new();
    for &number in numbers {
        cases.extend(prober.random(size, number)?);
    }
    prober.run_ahead(&cases);
    for case in cases {
        if prober.is_spent() || prober.has_tried(&case) {
            continue;
        }
        let sample = prober.probe(case, Selection::Random)?;
        if prober.is_wanted(&sample) {
            return Ok(Some(sample));
        }
    }
    Ok(None)
}

/// Makes a failure smaller, for as long as it is of the wanted kind and `is_same` holds.
pub fn shrink(
    prober: &mut Prober,
    mut smallest: Rc<Sample>,
    is_same: IsSame,
) -> Result<Rc<Sample>, CannotRun> {
    prober.start_stage(2.0);
    while let Some(simpler) = simpler_failure(prober, &smallest, is_same)? {
        smallest = simpler;
    }
    Ok(smallest)
}

/// The first input that is one step simpler than `sample` and still fails.
fn simpler_failure(
    prober: &mut Prober,
    sample: &Sample,
    is_same: IsSame,
) -> Result<Option<Rc<Sample>>, CannotRun> {
    let Some(shrinker) = &prober.problem().shrinker else { return Ok(None) };
    for input in shrinker.simpler(&sample.case.input)?.take(MOST_CANDIDATES) {
        if prober.is_spent() {
            break;
        }
        prober.charge_for_making(&input)?;
        let Some(case) = prober.admit(input)? else { continue };
        if prober.has_tried(&case) {
            continue;
        }
        let candidate = prober.probe(case, Selection::Chosen)?;
        if prober.is_wanted(&candidate) && is_same(&candidate)? {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}
