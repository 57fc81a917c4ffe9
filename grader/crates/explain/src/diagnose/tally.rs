//! Counts the runs for and against each model.

use std::collections::BTreeMap;

use super::{FittedRuns, Runs};
use engine::problem::mistake::{Fit, Mistake, ModelName, Precision};

/// What all the runs say about one model.
pub struct Tally {
    pub name: ModelName,
    pub mistake: &'static Mistake,
    pub second: Option<&'static Mistake>,
    /// The failures that it predicts.
    pub predicted: Runs,
    /// Those, and the failures that it only expects.
    pub explained: Runs,
    /// The failures that contradict it.
    pub unexplained: Runs,
    /// Whether a pass contradicts it.
    pub is_ruled_out: bool,
}

impl Tally {
    /// A tally for each model that was fitted to any run.
    pub fn of_each_model(evidence: &FittedRuns) -> Vec<Tally> {
        let mut tallies = BTreeMap::new();
        for (place, run) in evidence.runs.iter().enumerate() {
            for model in &run.models {
                let tally = tallies.entry(model.name()).or_insert_with(|| Tally {
                    name: model.name(),
                    mistake: model.mistake,
                    second: model.second,
                    predicted: Runs::new(),
                    explained: Runs::new(),
                    unexplained: Runs::new(),
                    is_ruled_out: false,
                });
                if model.fit == Fit::Predicts {
                    tally.predicted.insert(place);
                }
                if model.fit.explains() {
                    tally.explained.insert(place);
                } else if model.fit == Fit::Contradicts && run.sample.fails() {
                    tally.unexplained.insert(place);
                } else if model.fit == Fit::Contradicts {
                    tally.is_ruled_out = true;
                }
            }
        }
        tallies.into_values().collect()
    }

    /// Whether it says what is printed.
    pub fn is_exact(&self) -> bool {
        self.mistake.precision == Precision::Exact
    }

    /// Whether it explains some failure, and no run contradicts it.
    pub fn is_uncontradicted(&self) -> bool {
        !self.is_ruled_out && self.unexplained.is_empty() && !self.explained.is_empty()
    }
}
