//! Properties that every built-in assignment must have.

use std::collections::{BTreeSet, HashSet};

use pathgrade_bins::internal::random::{below, seeded};

use super::ASSIGNMENTS;
use engine::problem::mistake::{Behaviour, ModelName};
use engine::problem::{Course, Draw, Draws, Puzzle, Recipe, Scope};
use explain::draws::{self, DrawTrial, Generated};
use model::Verdict;

const SIZES: [u32; 4] = [1, 2, 4, 7];

/// Far more steps than any chain from an input of one of the [`SIZES`] needs.
const LONGEST_CHAIN: usize = 2000;

/// A random input, and how it was made.
struct Sample {
    recipe: Recipe,
    seed: u64,
    puzzle: Box<dyn Puzzle>,
}

/// One input for each style, size and scope. The lists of arguments are used in turn.
fn samples(course: &'static dyn Course) -> Vec<Sample> {
    let arguments = argument_lists(course);
    let mut samples = Vec::new();
    for &style in course.styles() {
        for scope in [Scope::Scored, Scope::Advisory] {
            for size in SIZES {
                // Dividing by 3 gives each size several different lists.
                let args = arguments[samples.len() / 3 % arguments.len()].clone();
                let recipe = Recipe { size, style: style.to_owned(), args, scope };
                let seed = samples.len() as u64;
                let puzzle = course.follow(&recipe, seed).unwrap();
                samples.push(Sample { recipe, seed, puzzle });
            }
        }
    }
    samples
}

fn argument_lists(course: &dyn Course) -> Vec<Vec<String>> {
    let arguments: &[&str] = match course.name() {
        "prog5" => &["bfs", "astar"],
        "pathfinder" => &["overall", "buildMap", "expansions", "drawSoln", "open", "aStar"],
        _ => return vec![Vec::new()],
    };
    arguments.iter().map(|&argument| vec![argument.to_owned()]).collect()
}

/// The names of the models, once for each of several things that a program might do.
fn model_names(puzzle: &dyn Puzzle) -> Vec<Vec<ModelName>> {
    let answer = puzzle.answer();
    let behaviours = [
        Behaviour { printed: answer.as_bytes(), verdict: Verdict::Accepted },
        Behaviour { printed: answer.as_bytes(), verdict: Verdict::Crashed },
        Behaviour { printed: b"", verdict: Verdict::WrongAnswer },
        Behaviour { printed: b"7\n0 0\n1 1\n", verdict: Verdict::WrongAnswer },
    ];
    let mut lists = Vec::new();
    for seen in behaviours {
        lists.push(puzzle.models(seen).iter().map(|model| model.name()).collect());
    }
    lists
}

/// The hunt's shrinker, with a function in place of a program.
pub struct Shrinking<F> {
    fails: F,
    /// The input that it began with, and then each that it kept.
    pub chain: Vec<Box<dyn Puzzle>>,
    /// The text of each other input that it tried.
    pub tried: Vec<String>,
    made: Option<Box<dyn Puzzle>>,
}

/// Shrinks `puzzle`, for a program that gets an input wrong if `fails` says so.
pub fn shrink<F: FnMut(&dyn Puzzle) -> bool>(puzzle: Box<dyn Puzzle>, fails: F) -> Shrinking<F> {
    let start = Generated { text: puzzle.text().into(), draws: puzzle.draws() };
    let mut trial = Shrinking { fails, chain: vec![puzzle], tried: Vec::new(), made: None };
    draws::shrink(&mut trial, start);
    trial
}

impl<F: FnMut(&dyn Puzzle) -> bool> DrawTrial for Shrinking<F> {
    fn make(&mut self, draws: &[Draw]) -> Option<Generated> {
        let best = self.chain.last()?;
        self.made = best.redraw(&mut Draws::replaying(draws)).ok();
        Generated::like(best.as_ref(), draws)
    }

    fn fails(&mut self, input: &mut Generated) -> bool {
        let made = self.made.take().unwrap();
        let is_new = made.text() != self.chain.last().unwrap().text();
        if is_new {
            self.tried.push(made.text());
            if !(self.fails)(&*made) {
                return false;
            }
        }
        input.draws = made.draws();
        self.chain.extend(is_new.then_some(made));
        true
    }

    fn is_spent(&self) -> bool {
        self.chain.len() > LONGEST_CHAIN
    }
}

fn assert_valid(course: &dyn Course, args: &[String], puzzle: &dyn Puzzle) {
    let name = course.name();
    let text = puzzle.text();
    let parsed = match course.read(text.as_bytes(), args) {
        Ok(parsed) => parsed,
        Err(error) => panic!("{name} cannot read its own input: {error:?}\n{text}"),
    };
    assert_eq!(parsed.text(), text, "{name} reads its own input as another one");
    let outcome = parsed.judge(puzzle.answer().as_bytes(), None);
    assert!(outcome.is_passed(), "{name} {args:?} rejects its own answer: {outcome}\n{text}");
}

#[test]
fn no_two_models_have_the_same_name() {
    let mut repeated = BTreeSet::new();
    for &course in ASSIGNMENTS {
        for sample in samples(course) {
            for names in model_names(&*sample.puzzle) {
                let mut seen = HashSet::new();
                for name in names {
                    if !seen.insert(name.clone()) {
                        repeated.insert((course.name(), name));
                    }
                }
            }
        }
    }
    assert!(repeated.is_empty(), "these models need variants: {repeated:?}");
}

#[test]
fn every_input_has_the_same_models() {
    for &course in ASSIGNMENTS {
        let mut sets = BTreeSet::new();
        for sample in samples(course) {
            for names in model_names(&*sample.puzzle) {
                assert!(!names.is_empty(), "{} has no models", course.name());
                sets.insert(BTreeSet::from_iter(names));
            }
        }
        assert_eq!(sets.len(), 1, "{} has several sets of models: {sets:?}", course.name());
    }
}

#[test]
fn every_chain_of_simpler_inputs_ends() {
    for &course in ASSIGNMENTS {
        let mut steps = 0;
        for Sample { recipe, seed, puzzle } in samples(course) {
            let origin = format!("{}, {recipe:?}, seed {seed}", course.name());
            let mut random = seeded(seed);
            let chain = shrink(puzzle, |_| below(4, &mut random) == 0).chain;
            let texts: HashSet<_> = chain.iter().map(|puzzle| puzzle.text()).collect();
            let is_descending = chain.is_sorted_by(|a, b| a.size() >= b.size());
            assert!(is_descending, "{origin}: a step makes the input larger");
            assert_eq!(texts.len(), chain.len(), "{origin}: it returns to an input");
            assert!(chain.len() <= LONGEST_CHAIN, "{origin}: the chain does not end");
            steps += chain.len() - 1;
        }
        assert!(steps > 0, "{} never shrinks an input", course.name());
    }
}

#[test]
fn every_simpler_input_is_valid() {
    for &course in ASSIGNMENTS {
        for Sample { recipe, seed, puzzle } in samples(course) {
            assert_valid(course, &recipe.args, &*puzzle);
            // Later steps reach inputs that no seed makes.
            let mut random = seeded(seed);
            shrink(puzzle, |candidate| {
                assert_valid(course, &recipe.args, candidate);
                below(4, &mut random) == 0
            });
        }
    }
}

/// The order of pathfinder's water is not drawn, so the words of each line are sorted.
#[test]
fn the_draws_of_an_input_make_that_input() {
    let words = |puzzle: &dyn Puzzle| -> Vec<BTreeSet<String>> {
        puzzle.text().lines().map(|line| line.split(' ').map(String::from).collect()).collect()
    };
    for &course in ASSIGNMENTS {
        for Sample { puzzle, .. } in samples(course) {
            let again = puzzle.redraw(&mut Draws::replaying(&puzzle.draws())).unwrap();
            assert_eq!((words(&*again), again.answer()), (words(&*puzzle), puzzle.answer()));
            assert!(again.text() == puzzle.text() || course.name() == "pathfinder");
        }
    }
}

#[test]
fn a_large_input_with_a_long_answer_shrinks_to_a_few_cells() {
    for &course in ASSIGNMENTS {
        let (style, args) = (course.styles()[0].to_owned(), argument_lists(course).remove(0));
        let recipe = Recipe { size: 12, style, args, scope: Scope::Scored };
        for seed in 0..5 {
            let puzzle = course.follow(&recipe, seed).unwrap();
            let shortest =
                shrink(course.follow(&recipe, seed).unwrap(), |it| it.objection().is_none());
            let length = shortest.chain.last().unwrap().answer().len();
            let fails = |it: &dyn Puzzle| it.objection().is_none() && it.answer().len() > length;
            if fails(&*puzzle) {
                let shrunk = shrink(puzzle, fails).chain.pop().unwrap();
                assert!(shrunk.size() <= 16, "{}, seed {seed}:\n{}", course.name(), shrunk.text());
            }
        }
    }
}
