//! Names a mistake only when its model predicts several failures, and no run contradicts it.

use super::probe::{Prober, Sample};
use crate::model::{Diagnosis, Judgement};
use crate::problem::mistake::{Fit, Model, Precision};

/// The sizes of the random inputs that put the models to the test.
const SIZES: [u32; 6] = [2, 3, 4, 5, 7, 10];
/// Models are slow and plain, so they are spared the large inputs.
const LARGEST: usize = 1000;

const SLOW: u32 = 10;

fn failures_needed(precision: Precision) -> usize {
    // A third of random inputs may meet a condition by chance.
    if precision == Precision::Condition { 8 } else { 3 }
}

pub fn name(prober: &mut Prober, found: &Sample) -> Result<Option<Diagnosis>, Judgement> {
    let explains = |model: &Model| matches!(model.fit, Fit::Predicts | Fit::Expects);
    // For each model, the failures that it has predicted; `None` once it is ruled out.
    let suspects = models(found);
    let mut tally: Vec<_> = suspects.iter().map(|model| explains(model).then_some(0)).collect();
    let count = |tally: &mut Vec<Option<usize>>, sample: &Sample| {
        for (predicted, model) in tally.iter_mut().zip(models(sample)) {
            let counts = sample.is_independent || model.mistake.precision != Precision::Condition;
            *predicted = match model.fit {
                Fit::Contradicts => None,
                fit => predicted.map(|so_far| so_far + usize::from(fit == Fit::Predicts && counts)),
            };
        }
        tally.iter().any(Option::is_some)
    };
    let mut is_open = prober.samples.iter().all(|sample| count(&mut tally, sample));
    prober.allow(if prober.pace == 1 { 1.0 } else { 2.0 });
    let (mut cases, rounds) = (prober.visible_cases(), prober.hunt.budget / 30);
    for (number, size) in (0..rounds).flat_map(|number| SIZES.map(|size| (number, size))) {
        let inputs = [(prober.random(size, number), true), (cases.next(), false)];
        for (standard, is_independent) in inputs {
            let is_useful = |standard: &std::rc::Rc<crate::grade::PreparedCase>| {
                !prober.has_tried(standard)
                    && standard.problem.as_ref().is_some_and(|problem| problem.size() <= LARGEST)
            };
            if let Some(standard) =
                standard.filter(|it| is_open && !prober.is_spent() && is_useful(it))
            {
                is_open = count(&mut tally, &*prober.probe(standard, is_independent)?);
                is_open &= prober.pace < SLOW || !is_settled(&suspects, &tally);
            }
        }
    }
    let is_shown = |(model, predicted): &(&Model, Option<usize>)| {
        predicted.is_some_and(|n| n >= failures_needed(model.mistake.precision))
    };
    let shown: Vec<_> =
        suspects.iter().zip(tally).filter(is_shown).map(|(model, _)| model.mistake).collect();
    let Some(best) = shown.iter().max_by_key(|mistake| mistake.precision) else { return Ok(None) };
    let has_rival = shown.iter().any(|other| other.precision == best.precision && other != best);
    Ok((!has_rival).then(|| Diagnosis { name: best.name.to_owned(), hint: best.hint.to_owned() }))
}

/// Whether one mistake is left, with enough evidence that more is not worth a slow run.
fn is_settled(suspects: &[Model], tally: &[Option<usize>]) -> bool {
    let left = suspects.iter().zip(tally);
    let left: Vec<_> =
        left.filter_map(|(model, predicted)| Some((model.mistake, (*predicted)?))).collect();
    left.iter().all(|(mistake, _)| *mistake == left[0].0)
        && left.iter().any(|&(_, predicted)| predicted >= 10)
}

fn models(sample: &Sample) -> Vec<Model> {
    let problem = sample.standard.problem.as_ref().filter(|problem| problem.size() <= LARGEST);
    problem.map_or_else(Vec::new, |problem| problem.models(sample.behaviour()))
}
