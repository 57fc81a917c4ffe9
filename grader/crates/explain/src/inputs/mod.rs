//! Where a hunt gets new inputs.
//!
//! # Design
//!
//! An input is shown only if it is known to be valid. There are five ways to know that:
//!
//! - A generator made it: a built-in assignment's, or the suite's own. `draws` shrinks the
//!   generator's choices and not its text, so the generator could have made a smaller input too.
//! - The suite's validator allows it. `text` then mutates and shrinks the text itself.
//! - It is a call that keeps what the suite's own calls share. `calls` changes and shrinks those.
//! - It is in the pool, which was made in one of those ways.
//! - It is one of the suite's cases.

mod answers;
mod generator;
mod own;

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use engine::grade::Grader;
use engine::judge::{PreparedCase, as_given};
use engine::problem::{Draw, Input, Recipe};
use model::{Case, Culprit, Invocation, Part, SuiteFault};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::calls::{self, Shared};
use crate::draws::Generated;
use crate::probe::BYTES_PER_RUN;
use crate::{Hunt, text};
pub use answers::fault;
use answers::{Answers, Refusal};
pub use generator::{OwnGenerator, Style};
pub use own::{
    OwnPrograms, Viewer, has_generator, is_template, lack, make_pool, makes_inputs, sources_hash,
};

/// The numbers of a search that depend on what makes its inputs.
pub struct Tuning {
    /// Each style of input, with its share of a search in percent. Small inputs come first.
    schedule: &'static [(Style, u32)],
    /// How many inputs are made at a time, for idle cores to share.
    pub batch: usize,
    /// A search plans as if no input cost more runs than this.
    pub dearest: u32,
    /// A search may cost this many times what it planned.
    pub slack: f64,
    /// The share of the budget for finding another failure to shrink.
    pub restart_share: f64,
    /// An input of at most this size needs no second try at shrinking.
    pub tiny: usize,
    /// After a failing input above this size, the other parts are tried for a smaller one.
    pub small: usize,
    /// An input above this size is too large to read, so its size is part of the failure.
    pub large: usize,
    /// After so many parts have shown a failure, no other is tried.
    pub most_parts: usize,
}

/// Sizes are in cells. Larger maps come only from the suite, whose cases are known to leave a slow
/// program enough time.
const BUILT_IN: Tuning = Tuning {
    schedule: &[
        (Style::Within(1), 1),
        (Style::Within(2), 12),
        (Style::Within(3), 27),
        (Style::Within(4), 37),
        (Style::Within(6), 12),
        (Style::Within(10), 7),
        (Style::Within(20), 2),
    ],
    batch: 32,
    dearest: u32::MAX,
    slack: 1.1,
    restart_share: 1.0,
    tiny: 12,
    small: usize::MAX,
    large: 100,
    most_parts: 3,
};

/// Sizes are in bytes. Each input costs a run of the reference, so none is made ahead.
const OWN: Tuning = Tuning {
    schedule: &[
        (Style::Within(1), 3),
        (Style::Within(3), 12),
        (Style::Within(10), 10),
        (Style::Uniform, 20),
        (Style::Edges, 20),
        (Style::Uniform, 35),
    ],
    batch: 1,
    dearest: 10,
    slack: 1.5,
    restart_share: 0.2,
    tiny: 16,
    small: crate::SMALL_TEXT,
    large: 2000,
    most_parts: 4,
};

/// A longer case is not mutated, unless there is no shorter one.
const LONGEST_PARENT: usize = 4096;
/// The most items in a list of a changed call, where the style has no size.
const USUAL_CALL_SIZE: usize = 8;
/// Making an input costs one more run for each this many draws.
const PYTHON_DRAWS_PER_RUN: usize = 200;
const BUILT_IN_DRAWS_PER_RUN: usize = 2000;
/// What it costs, in runs, when one of the suite's programs hangs or the generator fails.
const SLOW_FAULT_COST: u32 = 500;
const GENERATOR_FAULT_COST: u32 = 20;

/// A valid input with its answer.
#[derive(Clone)]
pub struct NewInput<'a> {
    pub case: Arc<PreparedCase>,
    /// How one of the suite's own generators made it, if one did.
    pub origin: Option<Origin<'a>>,
}

/// One run of one of the suite's own generators.
#[derive(Clone)]
pub struct Origin<'a> {
    generator: &'a OwnGenerator,
    /// The seed in its arguments.
    seed: u64,
    pub draws: Vec<Draw>,
}

/// Makes inputs for one part, and keeps count of their cost and of the suite's faults.
pub struct Inputs<'a> {
    grader: &'a Grader,
    part: &'a Part,
    own: &'a OwnPrograms,
    hunt: Hunt,
    pub tuning: &'static Tuning,
    /// `None` unless the suite's own programs make inputs for this part.
    answers: Option<&'a Answers>,
    generators: Vec<&'a OwnGenerator>,
    /// The valid inputs to mutate, each with its template.
    parents: Vec<(&'a Case, String)>,
    random: ChaCha8Rng,
    /// How many inputs of each style have been made.
    made: HashMap<Style, u32>,
    /// What validating and answering one input costs.
    pub answer_cost: u32,
    /// The runs that have been used since [`Inputs::take_cost`].
    cost: u32,
    /// The first fault of each culprit.
    pub faults: Vec<SuiteFault>,
}

impl<'a> Inputs<'a> {
    /// If the suite's reference is not right, that is the first fault, and no input is made.
    pub fn new(grader: &'a Grader, own: &'a OwnPrograms, part: &'a Part, hunt: Hunt) -> Self {
        let has_validator = grader.suite.validator.is_some() && !part.calls_functions();
        let mut inputs = Inputs {
            grader,
            part,
            own,
            hunt,
            tuning: if grader.problem.course.is_some() { &BUILT_IN } else { &OWN },
            answers: None,
            generators: own.generators.iter().filter(|it| it.spec.part == part.name).collect(),
            parents: if has_validator || part.calls_functions() {
                parents_in(part)
            } else {
                Vec::new()
            },
            random: ChaCha8Rng::seed_from_u64(hunt.seed),
            made: HashMap::new(),
            answer_cost: 0,
            cost: 0,
            faults: Vec::new(),
        };
        let has_source = !inputs.generators.is_empty() || !inputs.parents.is_empty();
        if let Some(answers) = own.answers.as_ref().filter(|_| has_source) {
            match answers.cost(grader, part) {
                Ok(cost) => {
                    inputs.answers = Some(answers);
                    inputs.answer_cost = cost + u32::from(has_validator);
                }
                Err(why) => fault(Culprit::Reference, why, None).add_to(&mut inputs.faults),
            }
        }
        inputs
    }

    /// Whether it can make any input.
    pub fn has_source(&self) -> bool {
        self.grader.problem.course.is_some() || self.answers.is_some()
    }

    /// Whether the suite's validator can allow a text that no generator made.
    pub fn can_validate(&self) -> bool {
        self.answers.is_some()
            && self.grader.suite.validator.is_some()
            && !self.part.calls_functions()
    }

    /// What a changed call has to keep. `None` if the part has no calls, or none can be answered.
    pub fn shared_by_calls(&self) -> Option<&'a Shared> {
        (self.answers.is_some() && self.part.calls_functions()).then_some(&self.own.shared_by_calls)
    }

    /// The styles of about `total` inputs, the small ones first.
    pub fn plan(&self, total: u32) -> Vec<Style> {
        let mut styles = Vec::new();
        for &(style, percent) in self.tuning.schedule.iter().filter(|_| self.has_source()) {
            styles.extend(std::iter::repeat_n(style, (total * percent).div_ceil(100) as usize));
        }
        styles
    }

    /// Another input. `None` if the one that was made is not valid, or if the suite's reference
    /// would have to answer more than `longest` bytes.
    pub fn next(&mut self, style: Style, longest: usize) -> Option<NewInput<'a>> {
        let number = *self.made.entry(style).and_modify(|made| *made += 1).or_default();
        if let (Some(_), Style::Within(size)) = (self.grader.problem.course, style) {
            return Some(NewInput { case: self.built_in(size, number)?, origin: None });
        }
        let mutates = style == Style::Edges && number.is_multiple_of(2);
        if self.generators.is_empty() || (mutates && !self.parents.is_empty()) {
            return Some(NewInput { case: self.mutant(style, longest)?, origin: None });
        }
        self.generated(self.generators[number as usize % self.generators.len()], style, longest)
    }

    /// Leaves an input out, so that a generator's later ones are those that it would have made.
    pub fn skip(&mut self, style: Style) {
        self.made.entry(style).and_modify(|made| *made += 1).or_default();
        self.random.random::<u32>();
    }

    /// A built-in assignment's `number`th random input of a size. `None` if it is not valid.
    pub fn built_in(&self, size: u32, number: u32) -> Option<Arc<PreparedCase>> {
        let course = self.grader.problem.course?;
        let recipe = Recipe {
            size,
            style: style_for(course.styles(), number).to_owned(),
            args: self.part.cases()[0].run.args.clone(),
            scope: self.hunt.scope,
        };
        let puzzle = course.generate(&recipe, seed_for(self.hunt.seed, size, number)).ok()?;
        self.solved(Input::of(puzzle, &recipe.args))
    }

    fn generated(
        &mut self,
        generator: &'a OwnGenerator,
        style: Style,
        longest: usize,
    ) -> Option<NewInput<'a>> {
        // A generator in any language can be seeded with 31 bits.
        let seed = u64::from(self.random.random::<u32>() >> 1);
        let input = match generator.fresh(self.grader, seed, style) {
            Ok(input) => input,
            Err(why) => {
                self.cost += GENERATOR_FAULT_COST;
                let why = format!("{}: {why}", generator.spec.program.main);
                fault(Culprit::Generator, why, None).add_to(&mut self.faults);
                return None;
            }
        };
        self.charge_for_making(generator, &input);
        if input.text.len() > longest {
            return None;
        }
        let case = self.answer_generated(generator, input.text)?;
        Some(NewInput { case, origin: Some(Origin { generator, seed, draws: input.draws }) })
    }

    /// A valid mutant becomes a parent, so that changes can add up.
    fn mutant(&mut self, style: Style, longest: usize) -> Option<Arc<PreparedCase>> {
        let &(template, ref parent) = self.parents.choose(&mut self.random)?;
        let text = match (self.shared_by_calls(), style) {
            (Some(shared), Style::Within(size)) => {
                calls::mutate(parent, shared, size as usize + 1, &mut self.random)?
            }
            (Some(shared), _) => calls::mutate(parent, shared, USUAL_CALL_SIZE, &mut self.random)?,
            (None, _) => text::mutate(parent, &mut self.random),
        };
        let text = Some(text).filter(|it| it.len() <= longest)?;
        let case = self.answer_changed(template, &text).ok()?;
        if text.len() <= LONGEST_PARENT {
            self.parents.push((template, text));
        }
        Some(case)
    }

    /// The valid inputs that put one of `numbers`, or a neighbour of it, into one of the shortest cases.
    pub fn with_numbers(&mut self, numbers: &[String], most: usize) -> Vec<Arc<PreparedCase>> {
        let mut parents = self.parents.clone();
        parents.sort_by_key(|(_, text)| text.len());
        let number = model::text::pattern(r"\b[0-9]+\b");
        // One parent for each function, or each kind of input.
        let mut kinds = std::collections::HashSet::new();
        parents.retain(|(_, text)| kinds.insert(number.replace_all(text, "").replace('-', "")));
        let values = numbers.iter().filter_map(|it| it.parse::<i32>().ok()).map(i64::from);
        let values =
            std::collections::BTreeSet::from_iter(values.flat_map(|it| [it, it - 1, it + 1]));
        let mut texts = Vec::new();
        for (template, parent) in &parents {
            for (old, new) in number
                .find_iter(parent)
                .take(4)
                .flat_map(|old| values.iter().map(move |new| (old, new)))
            {
                texts.push((
                    *template,
                    format!("{}{new}{}", &parent[..old.start()], &parent[old.end()..]),
                ));
            }
        }
        texts.retain(|(_, text)| self.shared_by_calls().is_none_or(|shared| shared.allows(text)));
        let texts = source::edits::spread(texts, most).into_iter();
        texts.filter_map(|(template, text)| self.answer_changed(template, &text).ok()).collect()
    }

    /// The input that other draws make, in the generator behind `like`.
    pub fn replay(&mut self, like: &NewInput, draws: &[Draw]) -> Option<Generated> {
        let Some(Origin { generator, seed, .. }) = like.origin else {
            self.cost += (draws.len() / BUILT_IN_DRAWS_PER_RUN) as u32;
            return Generated::like(self.grader.problem.puzzle(&like.case.input)?, draws);
        };
        self.cost += 1;
        // Simple draws can keep a loop that rejects repeats from ending, which is nobody's fault.
        let input = generator.replay(self.grader, seed, draws).ok()?;
        self.charge_for_making(generator, &input);
        Some(input)
    }

    /// The case for a text from [`Inputs::replay`]. `None` if it is not valid.
    pub fn answer_replayed(&mut self, like: &NewInput, text: Bytes) -> Option<Arc<PreparedCase>> {
        match &like.origin {
            Some(origin) => self.answer_generated(origin.generator, text),
            None => self.solved(Input::new(Invocation::new(&like.case.run().args, text))),
        }
    }

    /// A built-in assignment's input with its answer. `None` if it is not in the hunt's scope.
    fn solved(&self, input: Input) -> Option<Arc<PreparedCase>> {
        let problem = &self.grader.problem;
        if problem.objection(&input, self.hunt.scope).is_some() {
            return None;
        }
        PreparedCase::answered(problem, input).ok().map(Arc::new)
    }

    fn charge_for_making(&mut self, generator: &OwnGenerator, input: &Generated) {
        let size = input.text.len() / BYTES_PER_RUN + input.draws.len() / PYTHON_DRAWS_PER_RUN;
        self.cost += generator.cost().unwrap_or(1) - 1 + size as u32;
    }

    /// If the validator rejects the text, that is the generator's fault.
    fn answer_generated(&mut self, by: &OwnGenerator, text: Bytes) -> Option<Arc<PreparedCase>> {
        let answer = self.answer(&by.spec.template, text.clone(), None);
        if let Err(Some(why)) = &answer {
            let why = format!("the validator rejects it: {why}");
            fault(Culprit::Generator, why, Some(&text)).add_to(&mut self.faults);
        }
        answer.ok()
    }

    /// The case for a text that was made by changing another.
    pub fn answer_changed(
        &mut self,
        template: &Case,
        text: &str,
    ) -> Result<Arc<PreparedCase>, Option<String>> {
        self.answer(template, text.to_owned().into(), self.shared_by_calls())
    }

    /// The case for an input. The error holds the validator's reason, if it was the one to refuse.
    fn answer(
        &mut self,
        template: &Case,
        input: Bytes,
        shared: Option<&Shared>,
    ) -> Result<Arc<PreparedCase>, Option<String>> {
        self.cost += self.answer_cost + (input.len() / BYTES_PER_RUN) as u32;
        let case =
            match self.answers.ok_or(None)?.case(self.grader, self.part, template, input, shared) {
                Ok(case) => case,
                Err(Refusal::NotValid(why)) => return Err(Some(why)),
                Err(Refusal::Fault { fault, was_slow }) => {
                    self.cost += if was_slow { SLOW_FAULT_COST } else { 0 };
                    fault.add_to(&mut self.faults);
                    return Err(None);
                }
            };
        let is_hidden =
            self.own.hidden_inputs.contains(&own::identity(self.part, &case.run().stdin));
        if is_hidden && self.hunt.viewer == Viewer::Student { Err(None) } else { Ok(case) }
    }

    /// The runs that have been used since this was last called.
    pub fn take_cost(&mut self) -> u32 {
        std::mem::take(&mut self.cost)
    }
}

/// Every second input has the last style, which varies most. The others take the styles in turn.
fn style_for(styles: &[&'static str], number: u32) -> &'static str {
    let turn = number as usize / 2 % styles.len();
    styles[if number.is_multiple_of(2) { styles.len() - 1 } else { turn }]
}

/// A seed that differs for each hunt, size and number.
fn seed_for(hunt_seed: u64, size: u32, number: u32) -> u64 {
    let within_hunt = (u64::from(size) << 24) | u64::from(number);
    (hunt_seed << 40).wrapping_add(within_hunt) ^ (hunt_seed >> 24)
}

fn parents_in(part: &Part) -> Vec<(&Case, String)> {
    let mut parents = Vec::new();
    for case in part.cases() {
        if is_template(case)
            && !part.secret_cases.contains(&case.name)
            && let Ok(text) = String::from_utf8(as_given(&case.run).stdin.into())
        {
            parents.push((case, text));
        }
    }
    let shortest = parents.iter().map(|(_, text)| text.len()).min().unwrap_or_default();
    parents.retain(|(_, text)| text.len() <= LONGEST_PARENT.max(shortest));
    parents
}
