//! Says what kind of case would catch a wrong program, without a word of its code.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use model::Hints;
use model::text::{decode, pattern};
use regex::Regex;
use source::edits::EditKind;

use super::wrong::{Origin, Targets, Wrong};
use crate::judge::PreparedCase;

const MOST_ADVICE: usize = 3;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?\b[0-9]+(?:\.[0-9]+)?"));

/// An input's text, and the numbers in it.
struct Shape {
    text: String,
    numbers: Vec<f64>,
}

type Trait = fn(&Shape) -> bool;

/// What an input can have. The likelier to matter are first.
const TRAITS: [(&str, Trait); 9] = [
    ("an empty list or string", |it| {
        ["[]", "()", "\"\"", "''"].iter().any(|empty| it.text.contains(empty))
    }),
    ("a negative number", |it| it.numbers.iter().any(|number| *number < 0.0)),
    ("equal numbers", |it| {
        it.numbers.iter().map(|it| it.to_bits()).collect::<HashSet<_>>().len() < it.numbers.len()
    }),
    ("a zero", |it| it.numbers.contains(&0.0)),
    ("a number that is not whole", |it| it.numbers.iter().any(|number| number.fract() != 0.0)),
    ("a very large number", |it| it.numbers.iter().any(|number| number.abs() >= 1e6)),
    ("a capital letter", |it| it.text.contains(char::is_uppercase)),
    ("a number that is smaller than the one before it", |it| !it.numbers.is_sorted()),
    ("a number that is larger than the one before it", |it| !it.numbers.iter().rev().is_sorted()),
];

/// A few different sentences for the wrong programs that `cases` miss.
pub fn for_missed(
    missed: &[&Wrong],
    targets: &Targets,
    cases: &[Arc<PreparedCase>],
    hints: Hints,
) -> Vec<String> {
    let own = Vec::from_iter(cases.iter().map(|case| shape(case)));
    let mut advice = Vec::new();
    for wrong in missed.iter().filter(|_| !cases.is_empty()) {
        let visible =
            wrong.caught_by.iter().map(|&it| &targets.known[it]).filter(|it| !it.is_hidden);
        let catching = Vec::from_iter(visible.map(|known| shape(&known.case)));
        let sentence = match (&wrong.origin, lacking(&catching, &own)) {
            (Origin::Example { advice: Some(advice), .. }, _) if hints != Hints::None => {
                format!("one that you miss: {}", advice.trim_end_matches('.'))
            }
            (_, Some(lacked)) => format!("try a case {lacked}"),
            (Origin::Mutant(_, EditKind::Comparison), None) => {
                "try values on each side of a boundary, and just on it".to_owned()
            }
            _ => "try a case for each rule of the task, and its smallest input".to_owned(),
        };
        if !advice.contains(&sentence) && advice.len() < MOST_ADVICE {
            advice.push(sentence);
        }
    }
    advice
}

/// What all the inputs that are known to catch a program have, and none of the student's has.
fn lacking(catching: &[Shape], own: &[Shape]) -> Option<String> {
    catching.first()?;
    let is_lacked = |has: &&(&str, Trait)| catching.iter().all(has.1) && !own.iter().any(has.1);
    if let Some((name, _)) = TRAITS.iter().find(is_lacked) {
        return Some(format!("with {name}"));
    }
    let words = |shape: &Shape| shape.text.split_whitespace().count();
    let all = |is: fn(usize, usize) -> bool| {
        catching.iter().all(|it| own.iter().all(|other| is(words(it), words(other))))
    };
    let size =
        [(all(|known, own| known < own), "shorter"), (all(|known, own| known > own), "longer")];
    size.iter().find(|it| it.0).map(|(_, word)| format!("that is {word} than any of yours"))
}

fn shape(case: &PreparedCase) -> Shape {
    let text = decode(&case.run().stdin);
    let numbers = NUMBER.find_iter(&text).filter_map(|it| it.as_str().parse().ok()).collect();
    Shape { text, numbers }
}
