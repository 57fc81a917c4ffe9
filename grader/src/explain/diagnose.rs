//! Names the mistake behind a failure.
//!
//! # Design
//!
//! A wrong name sends a student to the wrong place, so no name is better than a wrong name.
//!
//! A *model* is one way of making a mistake. Given an input and what the program did, it says
//! whether that run is what it predicts, contradicts it, or shows nothing.
//!
//! 1. The *suspects* are the models that explain the smallest failing input.
//! 2. Every run so far is counted, and then more inputs are run: random ones of several sizes,
//!    and the suite's visible cases. One run that contradicts a suspect rules it out.
//! 3. A suspect is *confirmed* when it has predicted enough failures. A model that predicts the
//!    exact output needs few. A model that says only which inputs fail needs more, and only random
//!    inputs count for it, because shrinking makes inputs that meet many conditions by chance.
//! 4. Of the confirmed mistakes, the most precise one is named. If two are equally precise, the
//!    runs cannot tell them apart, and neither is named.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::probe::{Prober, Sample, Selection};
use crate::build::CannotRun;
use crate::judge::PreparedCase;
use crate::model::{Diagnosis, Pending};
use crate::problem::Problem;
use crate::problem::mistake::{Fit, Mistake, Model, ModelName, Precision};

/// The sizes of the random inputs that test the suspects.
const SIZES: [u32; 6] = [2, 3, 4, 5, 7, 10];
/// Models are slow, so they are not given inputs above this size.
const LARGEST: usize = 1000;
/// A program with at least this launch cost is run only until its mistake is clear.
const SLOW_LAUNCH: u32 = 10;
/// After this many predicted failures, another run of a slow program would add little.
const PLENTY_OF_FAILURES: usize = 10;

/// The mistake that explains `found`, if the evidence for one is strong enough.
pub fn name_mistake(prober: &mut Prober, found: &Sample) -> Result<Option<Diagnosis>, CannotRun> {
    let problem = prober.problem();
    let mut suspects = Suspects::explaining(models(problem, found)?);
    for sample in &prober.samples {
        if suspects.is_empty() {
            break;
        }
        suspects.count(models(problem, sample)?, sample.selection);
    }
    test_on_more_inputs(prober, &mut suspects)?;
    let mistake = suspects.most_precise_confirmed();
    Ok(mistake.map(|mistake| Diagnosis { name: mistake.name.into(), hint: mistake.hint.into() }))
}

/// Runs the program on random inputs of several sizes, as evidence for a mistake's name.
pub fn probe_more(prober: &mut Prober) -> Result<(), CannotRun> {
    prober.start_stage(1.0);
    for number in 0..prober.hunt.budget / 75 {
        for size in SIZES {
            if let Some(case) = prober.random(size, number)?.filter(|_| !prober.is_spent()) {
                prober.probe(case, Selection::Random)?;
            }
        }
    }
    Ok(())
}

fn test_on_more_inputs(prober: &mut Prober, suspects: &mut Suspects) -> Result<(), CannotRun> {
    prober.start_stage(if prober.launch_cost == 1 { 1.0 } else { 2.0 });
    let mut visible_cases = prober.visible_cases();
    for number in 0..prober.hunt.budget / 30 {
        for size in SIZES {
            let random = prober.random(size, number)?;
            let inputs = [(random, Selection::Random), (visible_cases.next(), Selection::Chosen)];
            for (case, selection) in inputs {
                if suspects.is_empty() || prober.is_spent() {
                    return Ok(());
                }
                let Some(case) = case else { continue };
                let was_run = test_on(prober, suspects, case, selection)?;
                if was_run && prober.launch_cost >= SLOW_LAUNCH && suspects.is_settled() {
                    return Ok(());
                }
            }
        }
    }
    Ok(())
}

/// Runs one case and counts it, unless it is too large or was run before. Returns whether it ran.
fn test_on(
    prober: &mut Prober,
    suspects: &mut Suspects,
    case: Arc<PreparedCase>,
    selection: Selection,
) -> Result<bool, CannotRun> {
    if prober.has_tried(&case) || prober.size_of(&case.input)? > LARGEST {
        return Ok(false);
    }
    let sample = prober.probe(case, selection)?;
    suspects.count(models(prober.problem(), &sample)?, sample.selection);
    Ok(true)
}

fn models(problem: &Problem, sample: &Sample) -> Result<Vec<Model>, Pending> {
    match &problem.diagnoser {
        Some(diagnoser) if sample.size <= LARGEST => {
            diagnoser.models(&sample.case.input, sample.behaviour())
        }
        _ => Ok(Vec::new()),
    }
}

/// The models that no run has contradicted.
struct Suspects(BTreeMap<ModelName, Suspect>);

struct Suspect {
    mistake: &'static Mistake,
    predicted_failures: usize,
}

impl Suspect {
    fn is_confirmed(&self) -> bool {
        // A third of random inputs may meet a condition by chance.
        let needed = if self.mistake.precision == Precision::Condition { 8 } else { 3 };
        self.predicted_failures >= needed
    }
}

impl Suspects {
    /// Those of `models` that explain the run that they were fitted to.
    fn explaining(models: Vec<Model>) -> Suspects {
        let mut suspects = BTreeMap::new();
        for model in models {
            if matches!(model.fit, Fit::Predicts | Fit::Expects) {
                let suspect = Suspect { mistake: model.mistake, predicted_failures: 0 };
                suspects.insert(model.name(), suspect);
            }
        }
        Suspects(suspects)
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Counts one run, given how each model fits it.
    fn count(&mut self, models: Vec<Model>, selection: Selection) {
        for model in models {
            let is_evidence =
                selection == Selection::Random || model.mistake.precision != Precision::Condition;
            if model.fit == Fit::Contradicts {
                self.0.remove(&model.name());
            } else if model.fit == Fit::Predicts
                && is_evidence
                && let Some(suspect) = self.0.get_mut(&model.name())
            {
                suspect.predicted_failures += 1;
            }
        }
    }

    /// Whether only one mistake is left, with plenty of evidence for it.
    fn is_settled(&self) -> bool {
        let Some(first) = self.0.values().next() else { return false };
        self.0.values().all(|suspect| suspect.mistake == first.mistake)
            && self.0.values().any(|suspect| suspect.predicted_failures >= PLENTY_OF_FAILURES)
    }

    /// `None` if no mistake is confirmed, or if two are equally precise.
    fn most_precise_confirmed(&self) -> Option<&'static Mistake> {
        let confirmed = self.0.values().filter(|suspect| suspect.is_confirmed());
        let mistakes: Vec<_> = confirmed.map(|suspect| suspect.mistake).collect();
        let best = *mistakes.iter().max_by_key(|mistake| mistake.precision)?;
        let has_rival =
            mistakes.iter().any(|&other| other.precision == best.precision && other != best);
        if has_rival { None } else { Some(best) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static REVERSED: Mistake = Mistake::exact("reversed", "");
    static SORTED: Mistake = Mistake::exact("sorted", "");
    static EMPTY: Mistake = Mistake::condition("empty-input", "");

    fn named(runs: &[Vec<Model>], selection: Selection) -> Option<&'static str> {
        let mut suspects = Suspects::explaining(runs[0].clone());
        for models in runs {
            suspects.count(models.clone(), selection);
        }
        suspects.most_precise_confirmed().map(|mistake| mistake.name)
    }

    #[test]
    fn evidence_follows_a_models_name_and_not_its_position() {
        let both = vec![REVERSED.fits(Fit::Predicts), SORTED.fits(Fit::Predicts)];
        let swapped = vec![SORTED.fits(Fit::Contradicts), REVERSED.fits(Fit::Predicts)];
        assert_eq!(named(&[both.clone(), swapped, both], Selection::Chosen), Some("reversed"));
    }

    #[test]
    fn two_mistakes_that_fit_equally_well_are_not_named() {
        let both = vec![REVERSED.fits(Fit::Predicts), SORTED.fits(Fit::Predicts)];
        assert_eq!(named(&vec![both; 5], Selection::Random), None);
    }

    #[test]
    fn only_random_inputs_confirm_a_condition() {
        let runs = vec![vec![EMPTY.fits(Fit::Predicts)]; 8];
        assert_eq!(named(&runs, Selection::Random), Some("empty-input"));
        assert_eq!(named(&runs[1..], Selection::Random), None);
        assert_eq!(named(&runs, Selection::Chosen), None);
    }
}
