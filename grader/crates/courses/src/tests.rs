//! Properties that every built-in assignment must have.

use std::collections::{BTreeSet, HashSet};

use pathgrade_bins::internal::random::{Random, below, seeded};

use super::{Course, Puzzle, all};
use engine::problem::mistake::{Behaviour, ModelName};
use engine::problem::{Recipe, Scope};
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

/// One simpler input, chosen at random. `None` at the end of a chain.
///
/// A hunt never runs an input twice, so a candidate that equals `puzzle` is not a step.
fn random_step(puzzle: &dyn Puzzle, random: &mut Random) -> Option<Box<dyn Puzzle>> {
    let text = puzzle.text();
    let mut candidates: Vec<_> = puzzle.simpler().collect();
    while !candidates.is_empty() {
        let candidate = candidates.swap_remove(below(candidates.len(), random));
        if candidate.text() != text {
            return Some(candidate);
        }
    }
    None
}

fn assert_valid(course: &dyn Course, args: &[String], puzzle: &dyn Puzzle) {
    let name = course.name();
    let text = puzzle.text();
    let parsed = match course.read(text.as_bytes(), args) {
        Ok(parsed) => parsed,
        Err(error) => panic!("{name} cannot read its own input: {error}\n{text}"),
    };
    assert_eq!(parsed.text(), text, "{name} reads its own input as another one");
    let outcome = parsed.judge(puzzle.answer().as_bytes(), None);
    assert!(outcome.is_passed(), "{name} {args:?} rejects its own answer: {outcome}\n{text}");
}

#[test]
fn no_two_models_have_the_same_name() {
    let mut repeated = BTreeSet::new();
    for &course in all() {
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
    for &course in all() {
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
    for &course in all() {
        let mut steps = 0;
        for Sample { recipe, seed, mut puzzle } in samples(course) {
            let origin = format!("{}, {recipe:?}, seed {seed}", course.name());
            let mut random = seeded(seed);
            let mut chain = HashSet::from([puzzle.text()]);
            while let Some(next) = random_step(&*puzzle, &mut random) {
                assert!(next.size() <= puzzle.size(), "{origin}: a step makes the input larger");
                assert!(chain.insert(next.text()), "{origin}: returns to\n{}", next.text());
                assert!(chain.len() <= LONGEST_CHAIN, "{origin}: the chain does not end");
                puzzle = next;
                steps += 1;
            }
        }
        assert!(steps > 0, "{} never shrinks an input", course.name());
    }
}

#[test]
fn every_simpler_input_is_valid() {
    for &course in all() {
        for Sample { recipe, seed, mut puzzle } in samples(course) {
            assert_valid(course, &recipe.args, &*puzzle);
            // Later steps reach inputs that the generator never makes.
            let mut random = seeded(seed);
            for _ in 0..LONGEST_CHAIN {
                for candidate in puzzle.simpler() {
                    assert_valid(course, &recipe.args, &*candidate);
                }
                let Some(next) = random_step(&*puzzle, &mut random) else { break };
                puzzle = next;
            }
        }
    }
}
