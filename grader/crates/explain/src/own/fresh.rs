//! New inputs for one part, from its generators or by mutating its cases.

use std::sync::Arc;

use bytes::Bytes;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::answers::{Answers, fault};
use super::draws::{Generated, Style};
use super::{OwnGenerator, OwnPrograms, Refusal, Viewer, is_template, text};
use engine::grade::Grader;
use engine::judge::{PreparedCase, as_given};
use model::{Case, Culprit, Part, SuiteFault};

/// Each style of draw, with its share of a search in percent. Small inputs come first.
const SCHEDULE: [(Style, u32); 6] = [
    (Style::Within(1), 3),
    (Style::Within(3), 12),
    (Style::Within(10), 10),
    (Style::Uniform, 20),
    (Style::Edges, 20),
    (Style::Uniform, 35),
];
/// A longer case is not mutated, unless there is no shorter one.
const LONGEST_PARENT: usize = 4096;
/// Making an input costs one more run for each this many bytes or draws.
const BYTES_PER_RUN: usize = 4096;
const DRAWS_PER_RUN: usize = 200;
/// What it costs, in runs, when one of the suite's programs hangs or the generator fails.
const SLOW_FAULT_COST: u32 = 500;
const GENERATOR_FAULT_COST: u32 = 20;

/// A new input that has not been validated or answered yet.
#[derive(Clone)]
pub struct Candidate<'a> {
    pub input: Generated,
    pub template: &'a Case,
    /// The generator that made it, and the seed in its arguments.
    pub origin: Option<(&'a OwnGenerator, u64)>,
}

/// Makes inputs, and keeps count of their cost and of the suite's faults.
pub struct FreshInputs<'a> {
    pub grader: &'a Grader,
    pub part: &'a Part,
    own: &'a OwnPrograms,
    answers: &'a Answers,
    viewer: Viewer,
    generators: Vec<&'a OwnGenerator>,
    /// The valid inputs to mutate, each with its template.
    parents: Vec<(&'a Case, String)>,
    random: ChaCha8Rng,
    /// What validating and answering one input costs.
    pub answer_cost: u32,
    /// Whether a generator has made an input with no draws to shrink.
    pub has_unrecorded_inputs: bool,
    /// The runs that have been used since [`FreshInputs::take_cost`].
    cost: u32,
    /// The first fault of each culprit.
    pub faults: Vec<SuiteFault>,
}

impl<'a> FreshInputs<'a> {
    /// `None` if the suite cannot make inputs for `part`. An error if its reference is not right.
    pub fn new(
        grader: &'a Grader,
        own: &'a OwnPrograms,
        part: &'a Part,
        viewer: Viewer,
        seed: u64,
    ) -> Result<Option<Self>, SuiteFault> {
        let generators = own.generators_of(part);
        let parents = if grader.suite.validator.is_some() { parents_in(part) } else { Vec::new() };
        let has_source = !generators.is_empty() || !parents.is_empty();
        let Some(answers) = own.answers.as_ref().filter(|_| has_source) else { return Ok(None) };
        let cost =
            answers.cost(grader, part).map_err(|why| fault(Culprit::Reference, why, None))?;
        Ok(Some(FreshInputs {
            grader,
            part,
            own,
            answers,
            viewer,
            generators,
            parents,
            random: ChaCha8Rng::seed_from_u64(seed),
            answer_cost: cost + u32::from(grader.suite.validator.is_some()),
            has_unrecorded_inputs: false,
            cost: 0,
            faults: Vec::new(),
        }))
    }

    /// The `number`th of the `total` inputs that a search plans. `None` if the generator failed.
    pub fn next(&mut self, number: u32, total: u32) -> Option<Candidate<'a>> {
        let style = style_at(number * 100 / total);
        let mutates = style == Style::Edges && number.is_multiple_of(2);
        if self.generators.is_empty() || (mutates && !self.parents.is_empty()) {
            return self.mutant();
        }
        let generator = self.generators[number as usize % self.generators.len()];
        // A generator in any language can be seeded with 31 bits.
        let seed = u64::from(self.random.random::<u32>() >> 1);
        match generator.fresh(self.grader, seed, style) {
            Ok(input) => {
                self.charge_for_making(generator, &input);
                self.has_unrecorded_inputs |= input.draws.is_empty();
                let template = &generator.spec.template;
                Some(Candidate { input, template, origin: Some((generator, seed)) })
            }
            Err(why) => {
                self.cost += GENERATOR_FAULT_COST;
                let why = format!("{}: {why}", generator.spec.program.main);
                self.note(fault(Culprit::Generator, why, None));
                None
            }
        }
    }

    fn mutant(&mut self) -> Option<Candidate<'a>> {
        let (template, parent) = self.parents.choose(&mut self.random)?;
        let text = text::mutate(parent, &mut self.random).into();
        Some(Candidate { input: Generated { text, draws: Vec::new() }, template, origin: None })
    }

    /// Charges for one run of a generator.
    pub fn charge_for_making(&mut self, generator: &OwnGenerator, input: &Generated) {
        let size = input.text.len() / BYTES_PER_RUN + input.draws.len() / DRAWS_PER_RUN;
        self.cost += generator.cost().unwrap_or(1) - 1 + size as u32;
    }

    /// The case for a candidate. A valid mutant becomes a parent, so that changes can add up.
    pub fn admit(&mut self, candidate: &Candidate<'a>) -> Option<Arc<PreparedCase>> {
        let text = &candidate.input.text;
        match self.answer(candidate.template, text.clone()) {
            Ok(case) => {
                if candidate.origin.is_none() && text.len() <= LONGEST_PARENT {
                    self.parents.push((candidate.template, model::text::decode(text)));
                }
                Some(case)
            }
            Err(Some(why)) if candidate.origin.is_some() => {
                let why = format!("the validator rejects it: {why}");
                self.note(fault(Culprit::Generator, why, Some(text)));
                None
            }
            Err(_) => None,
        }
    }

    /// The case for an input. The error holds the validator's reason, if it was the one to refuse.
    pub fn answer(
        &mut self,
        template: &Case,
        input: Bytes,
    ) -> Result<Arc<PreparedCase>, Option<String>> {
        self.cost += self.answer_cost + (input.len() / BYTES_PER_RUN) as u32;
        let case = match self.answers.case(self.grader, self.part, template, input) {
            Ok(case) => case,
            Err(Refusal::NotValid(why)) => return Err(Some(why)),
            Err(Refusal::Fault(fault)) => {
                self.note(fault);
                return Err(None);
            }
            Err(Refusal::SlowFault(fault)) => {
                self.cost += SLOW_FAULT_COST;
                self.note(fault);
                return Err(None);
            }
        };
        let is_hidden = self.own.hidden_inputs.contains(&case.run().stdin);
        if is_hidden && self.viewer == Viewer::Student { Err(None) } else { Ok(case) }
    }

    /// Keeps a fault, unless its culprit has one already.
    pub fn note(&mut self, fault: SuiteFault) {
        if self.faults.iter().all(|earlier| earlier.culprit != fault.culprit) {
            self.faults.push(fault);
        }
    }

    /// The runs that have been used since this was last called.
    pub fn take_cost(&mut self) -> u32 {
        std::mem::take(&mut self.cost)
    }
}

fn style_at(percent: u32) -> Style {
    let mut reached = 0;
    for (style, share) in SCHEDULE {
        reached += share;
        if percent < reached {
            return style;
        }
    }
    Style::Uniform
}

fn parents_in(part: &Part) -> Vec<(&Case, String)> {
    let mut parents = Vec::new();
    for case in part
        .cases()
        .iter()
        .filter(|case| is_template(case) && !part.secret_cases.contains(&case.name))
    {
        if let Ok(text) = String::from_utf8(as_given(&case.run).stdin.into()) {
            parents.push((case, text));
        }
    }
    let shortest = parents.iter().map(|(_, text)| text.len()).min().unwrap_or_default();
    parents.retain(|(_, text)| text.len() <= LONGEST_PARENT.max(shortest));
    parents
}
