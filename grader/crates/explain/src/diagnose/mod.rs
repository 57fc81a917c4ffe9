//! Names the mistakes behind a program's failures.
//!
//! # Design
//!
//! A wrong name sends a student to the wrong place, so no name is better than a wrong name.
//!
//! A *model* is one way of making a mistake. Given an input and what the program did, it says
//! whether that run is what it predicts, contradicts it, or shows nothing. `runs` runs the
//! program on random inputs and the visible cases, and fits every model to every run.
//!
//! A pass that a model says is impossible rules the model out. A failure that it does not predict
//! may belong to another bug, so it only makes the model need more evidence. These rules are tried
//! in order, and then again on the failures that are still *open*, which no name explains yet:
//!
//! 1. A model explains every open failure. One that predicts the exact output needs few of them. A
//!    *condition*, which says only which inputs fail, needs more, and only random inputs count,
//!    because shrinking makes inputs that meet many conditions by chance.
//! 2. A model, or a pair of them, predicts many different wrong outputs exactly. They must be a
//!    third of the wrong answers, or all of those outside one condition.
//! 3. A condition explains every open crash.
//! 4. Two conditions together explain every open failure.
//!
//! If two mistakes fit equally well, the runs cannot tell them apart, and neither is named.

mod runs;

use std::collections::{BTreeMap, BTreeSet};

use engine::build::CannotRun;
use engine::problem::mistake::{Fit, Mistake, Model, ModelName, Precision};
use model::{Diagnosis, FailureKind};

use crate::search::InputSearch;

pub use runs::{FittedRuns, Observed};

const MOST_NAMES: usize = 3;
/// So many exact predictions confirm a model that explains every failure.
const FEW: usize = 3;
/// Anything else needs this many, because a third of random inputs may meet a condition by chance.
const MANY: usize = 8;
/// A model that leaves failures open must predict at least one in this many wrong answers.
const SMALLEST_SHARE: usize = 3;

/// The places, in the evidence, of some runs.
type Runs = BTreeSet<usize>;

/// A model that was confirmed.
pub struct Name {
    model: ModelName,
    /// If it explains only crashes.
    only_kind: Option<FailureKind>,
    pub diagnosis: Diagnosis,
    /// For a model of two mistakes at once.
    pub second: Option<Diagnosis>,
}

impl Name {
    /// Whether it explains a failure of `kind`, to which `models` were fitted.
    pub fn explains(&self, kind: FailureKind, models: &[Model]) -> bool {
        self.only_kind.is_none_or(|only| only == kind)
            && models.iter().any(|model| model.fit.explains() && model.name() == self.model)
    }
}

/// Gathers the evidence, and returns it with the names that it confirms.
pub fn name_mistakes(search: &mut InputSearch) -> Result<(FittedRuns, Vec<Name>), CannotRun> {
    let problem = search.prober.problem();
    if problem.course.is_none() {
        return Ok(Default::default());
    }
    let mut evidence = FittedRuns::gather(search)?;
    let mut names = confirmed(&evidence);
    if names.is_empty() && evidence.try_rare_conditions(search)? {
        names = confirmed(&evidence);
    }
    let is_complete = names.len() == 1 && open_failures(&evidence, &names).is_empty();
    if !is_complete && evidence.try_pairs(problem) {
        names = confirmed(&evidence);
    }
    Ok((evidence, names))
}

fn confirmed(evidence: &FittedRuns) -> Vec<Name> {
    let tallies = Tally::of_each_model(evidence);
    let mut names = Vec::new();
    while names.len() < MOST_NAMES {
        let round = Round {
            evidence,
            tallies: &tallies,
            open: open_failures(evidence, &names),
            is_first: names.is_empty(),
        };
        let found = round.names();
        if found.is_empty() {
            break;
        }
        names.extend(found);
    }
    names
}

fn open_failures(evidence: &FittedRuns, names: &[Name]) -> Runs {
    let mut open = Runs::new();
    for (place, run) in evidence.runs.iter().enumerate() {
        if let Some(kind) = run.sample.outcome.failure_kind()
            && !names.iter().any(|name| name.explains(kind, &run.models))
        {
            open.insert(place);
        }
    }
    open
}

/// One pass through the rules.
struct Round<'a> {
    evidence: &'a FittedRuns,
    tallies: &'a [Tally],
    open: Runs,
    is_first: bool,
}

impl Round<'_> {
    fn names(&self) -> Vec<Name> {
        let whole = self.explaining_all();
        if !whole.is_empty() {
            let best = best_by(&whole, |tally| tally.mistake.precision as usize);
            return Vec::from_iter(best.map(|tally| self.name(tally, None)));
        }
        let partial = self.predicting_many();
        if !partial.is_empty() {
            let best = best_by(&partial, |tally| self.outputs(tally));
            return Vec::from_iter(best.map(|tally| self.name(tally, None)));
        }
        if let Some(tally) = self.condition_of_crashes() {
            return vec![self.name(tally, Some(FailureKind::Crashed))];
        }
        self.two_conditions().into_iter().flatten().map(|tally| self.name(tally, None)).collect()
    }

    fn possible(&self) -> impl Iterator<Item = &Tally> {
        self.tallies.iter().filter(|tally| !tally.is_ruled_out)
    }

    fn conditions(&self) -> impl Iterator<Item = &Tally> {
        self.possible().filter(|tally| tally.mistake.precision == Precision::Condition)
    }

    /// Rule 1.
    fn explaining_all(&self) -> Vec<&Tally> {
        let singles = self.possible().filter(|tally| tally.second.is_none());
        let whole = singles.filter(|tally| tally.unexplained.is_disjoint(&self.open));
        whole
            .filter(|tally| match tally.mistake.precision {
                Precision::Condition => self.random(tally, &self.open) >= MANY,
                _ if self.is_first => tally.predicted.len() >= FEW,
                Precision::Exact => self.outputs(tally) >= MANY,
                // Its hint speaks of all the program's answers.
                Precision::Symptom => false,
            })
            .collect()
    }

    /// Rule 2. A pair counts only if it predicts many outputs more than any one mistake does.
    fn predicting_many(&self) -> Vec<&Tally> {
        let singles =
            self.tallies.iter().filter(|tally| tally.is_exact() && tally.second.is_none());
        let best_single = singles.map(|tally| self.outputs(tally)).max().unwrap_or(0);
        let wrong_answers = self.open_of_kind(FailureKind::WrongAnswer);
        let mut found = Vec::new();
        for tally in self.possible().filter(|tally| tally.is_exact()) {
            let needed = if tally.second.is_some() { best_single + MANY } else { MANY };
            let predicted = tally.predicted.intersection(&self.open).count();
            let missed = &tally.unexplained & &wrong_answers;
            let is_common = predicted * SMALLEST_SHARE >= predicted + missed.len();
            log::trace!("{:?}: predicts {predicted}, and misses {}", tally.name, missed.len());
            if self.outputs(tally) >= needed && (is_common || self.has_other_cause(tally, &missed))
            {
                found.push(tally);
            }
        }
        found
    }

    /// Whether one condition explains all that a model misses, and the model holds everywhere else.
    fn has_other_cause(&self, tally: &Tally, missed: &Runs) -> bool {
        self.conditions().any(|condition| {
            missed.is_subset(&condition.explained)
                && tally.predicted.difference(&condition.explained).count() >= MANY
        })
    }

    /// Rule 3.
    fn condition_of_crashes(&self) -> Option<&Tally> {
        let crashes = self.open_of_kind(FailureKind::Crashed);
        let whole = self.conditions().filter(|tally| tally.unexplained.is_disjoint(&crashes));
        let confirmed: Vec<_> = whole.filter(|it| self.random(it, &crashes) >= MANY).collect();
        best_by(&confirmed, |_| 0)
    }

    /// Rule 4. Each of the two must be confirmed on failures that the other does not explain.
    fn two_conditions(&self) -> Option<[&Tally; 2]> {
        let mut found = Vec::new();
        for (place, one) in self.conditions().enumerate() {
            for other in self.conditions().skip(place + 1) {
                let left_by_one = &self.open - &one.explained;
                let left_by_other = &self.open - &other.explained;
                if left_by_one.is_disjoint(&left_by_other)
                    && self.random(one, &left_by_other) >= MANY
                    && self.random(other, &left_by_one) >= MANY
                {
                    found.push([one, other]);
                }
            }
        }
        if found.len() == 1 { found.pop() } else { None }
    }

    fn open_of_kind(&self, kind: FailureKind) -> Runs {
        let mut runs = self.open.clone();
        runs.retain(|&run| self.evidence.runs[run].sample.outcome.failure_kind() == Some(kind));
        runs
    }

    /// How many of `runs` are random inputs whose failure the model predicts.
    fn random(&self, tally: &Tally, runs: &Runs) -> usize {
        tally.predicted.intersection(runs).filter(|&&run| self.evidence.runs[run].is_random).count()
    }

    /// How many different outputs of open failures the model predicts.
    fn outputs(&self, tally: &Tally) -> usize {
        let runs = tally.predicted.intersection(&self.open);
        runs.map(|&run| &self.evidence.runs[run].sample.output).collect::<BTreeSet<_>>().len()
    }

    fn name(&self, tally: &Tally, only_kind: Option<FailureKind>) -> Name {
        let mut failures = self.evidence.runs.iter().enumerate().filter(|(_, it)| {
            it.sample.fails()
                && only_kind.is_none_or(|kind| it.sample.outcome.failure_kind() == Some(kind))
        });
        let verb = if only_kind.is_some() { "crash" } else { "fail" };
        // Other inputs may fail too, and some that meet the condition may pass.
        let claim = match failures.all(|(run, _)| tally.explained.contains(&run)) {
            true => format!("Of the inputs that were tried, you {verb} only"),
            false => format!("You can {verb}"),
        };
        Name {
            model: tally.name.clone(),
            only_kind,
            diagnosis: diagnosis(tally.mistake, &claim),
            second: tally.second.map(|second| diagnosis(second, &claim)),
        }
    }
}

/// The one that scores highest. `None` if a model of another mistake scores as high.
fn best_by<'a>(tallies: &[&'a Tally], score: impl Fn(&Tally) -> usize) -> Option<&'a Tally> {
    let best = *tallies.iter().max_by_key(|tally| (score(tally), tally.explained.len()))?;
    let has_rival = tallies.iter().any(|other| {
        score(other) == score(best) && (other.mistake, other.second) != (best.mistake, best.second)
    });
    if has_rival { None } else { Some(best) }
}

/// `claim` says what the program does on the inputs of a condition.
fn diagnosis(mistake: &Mistake, claim: &str) -> Diagnosis {
    let Mistake { name, hint, when, .. } = mistake;
    let hint = match mistake.precision {
        Precision::Condition => format!("{claim} {when}. {hint}"),
        _ => hint.to_string(),
    };
    Diagnosis { name: name.to_string(), hint }
}

/// What all the runs say about one model.
struct Tally {
    name: ModelName,
    mistake: &'static Mistake,
    second: Option<&'static Mistake>,
    /// The failures that it predicts.
    predicted: Runs,
    /// Those, and the failures that it only expects.
    explained: Runs,
    /// The failures that contradict it.
    unexplained: Runs,
    /// Whether a pass contradicts it.
    is_ruled_out: bool,
}

impl Tally {
    /// A tally for each model that was fitted to any run.
    fn of_each_model(evidence: &FittedRuns) -> Vec<Tally> {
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
    fn is_exact(&self) -> bool {
        self.mistake.precision == Precision::Exact
    }

    /// Whether it explains some failure, and no run contradicts it.
    fn is_uncontradicted(&self) -> bool {
        !self.is_ruled_out && self.unexplained.is_empty() && !self.explained.is_empty()
    }
}
