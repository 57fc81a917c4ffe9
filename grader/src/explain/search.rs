//! Finds a failing input, and makes it as small as it will go.

use std::rc::Rc;

use super::probe::{Prober, Sample};
use crate::model::{Judgement, Verdict};

/// Each size of random input, with its share of the budget in thousandths. Larger inputs are left
/// to the suite, whose cases are known to give a slow program room.
const SCHEDULE: [(u32, u32); 7] =
    [(1, 10), (2, 120), (3, 270), (4, 370), (6, 120), (10, 70), (20, 20)];

/// Simpler inputs that may be passed over in a row, as not valid or not new, before giving up.
const PATIENCE: usize = 3000;

/// How many random inputs are made at a time, for idle cores to share.
const HANDFUL: usize = 32;

const TINY: usize = 12;
const FRESH_STARTS: usize = 2;

pub fn smallest(prober: &mut Prober) -> Result<Option<Sample>, Judgement> {
    let Some(first) = first_failure(prober)? else { return Ok(None) };
    let mut shrunk = shrink(prober, first.clone())?;
    // Shrinking can end in a dead end that another failure would not lead to.
    for _ in 0..FRESH_STARTS {
        if (TINY + 1..=super::LARGE).contains(&shrunk.size())
            && let Some(other) = first_failure(prober)?
        {
            shrunk = std::cmp::min_by_key(shrunk, shrink(prober, other)?, |sample| sample.size());
        }
    }
    for candidate in [Some(&shrunk), Some(&first).filter(|first| !Rc::ptr_eq(first, &shrunk))]
        .into_iter()
        .flatten()
    {
        if let Some(confirmed) = prober.confirm(candidate)? {
            return Ok(Some(confirmed));
        }
    }
    if prober.is_hasty && first.judgement.verdict == Verdict::TimeLimit {
        prober.is_hasty = false;
        prober.forget_timeouts();
        return smallest(prober);
    }
    // A failure that comes and goes is still a failure, and the user is told that it does.
    let judgement = shrunk
        .judgement
        .clone()
        .noting("it does not fail on every run, so look for uninitialised memory");
    Ok(Some(Sample {
        judgement,
        standard: shrunk.standard.clone(),
        output: shrunk.output.clone(),
        is_independent: false,
        is_withheld: shrunk.is_withheld,
    }))
}

fn first_failure(prober: &mut Prober) -> Result<Option<Rc<Sample>>, Judgement> {
    prober.allow(1.1);
    for (size, share) in SCHEDULE {
        let numbers: Vec<_> =
            (0..(prober.hunt.budget / prober.pace * share).div_ceil(1000)).collect();
        for numbers in numbers.chunks(HANDFUL) {
            let handful: Vec<_> =
                numbers.iter().filter_map(|&number| prober.random(size, number)).collect();
            prober.run_ahead(&handful);
            for standard in handful {
                if prober.is_spent() || prober.has_tried(&standard) {
                    continue;
                }
                let sample = prober.probe(standard, true)?;
                if sample.fails() {
                    return Ok(Some(sample));
                }
            }
        }
    }
    for standard in prober.visible_cases() {
        let sample = prober.probe(standard, false)?;
        if sample.fails() {
            return Ok(Some(sample));
        }
    }
    Ok(None)
}

fn shrink(prober: &mut Prober, mut smallest: Rc<Sample>) -> Result<Rc<Sample>, Judgement> {
    prober.allow(2.0);
    'restart: while let Some(problem) = &smallest.clone().standard.problem {
        for simpler in problem.simpler().take(PATIENCE) {
            if prober.is_spent() {
                break;
            }
            prober.charge_for_making(&*simpler);
            let Some(standard) =
                prober.admit(simpler).filter(|standard| !prober.has_tried(standard))
            else {
                continue;
            };
            let sample = prober.probe(standard, false)?;
            if sample.fails() {
                smallest = sample;
                continue 'restart;
            }
        }
        break;
    }
    Ok(smallest)
}
