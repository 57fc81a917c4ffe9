//! Makes new calls by changing the suite's own, for a part that has no generator.
//!
//! Nothing says which arguments the handout allows. So a new call is used only if it keeps what
//! all the visible calls have in common (`shared`), and the reference returns from it normally.

mod change;
mod shared;

use std::collections::HashSet;
use std::ops::Range;

use model::Value;
use rand::Rng;
use rand::seq::IndexedRandom;
pub use shared::Shared;
use source::call::{self, Expression, Statement};

use crate::text::TextTrial;

/// So many changes are tried for one that keeps what the calls share. They cost no run.
const MOST_TRIES: usize = 40;
/// A call that spells out more than this is no use to a reader.
const LONGEST_CALL: usize = 4096;

/// A call, with the arguments that can be changed.
struct Editable<'a> {
    text: &'a str,
    statements: Vec<Statement>,
    spans: Vec<Range<usize>>,
    values: Vec<Value>,
}

impl<'a> Editable<'a> {
    fn of(text: &'a str) -> Option<Editable<'a>> {
        let statements = call::parse(text).ok()?;
        // Its author chose a slice to fit these very arguments. Beyond it, anything is right.
        let mut all = statements.iter().flat_map(|it| it.expression.walk());
        if all.any(|it| matches!(it, Expression::Slice(..) | Expression::Item(..))) {
            return None;
        }
        let mut literals = Vec::new();
        for statement in &statements {
            let calls = statement.expression.walk().into_iter().filter_map(Expression::as_call);
            let arguments = calls.flat_map(|call| call.arguments.iter().map(|(_, it)| it));
            let assigned = statement.target.as_ref().map(|_| &statement.expression);
            for argument in arguments.chain(assigned) {
                if let Expression::Literal(value, span) = argument {
                    literals.push((span.clone(), value.clone()));
                }
            }
        }
        literals.sort_by_key(|(span, _)| span.start);
        let (spans, values) = literals.into_iter().unzip();
        Some(Editable { text, statements, spans, values })
    }

    fn with_values(&self, values: &[Value]) -> String {
        let mut text = self.text.to_owned();
        for ((span, old), new) in self.spans.iter().zip(&self.values).zip(values).rev() {
            if old != new {
                text.replace_range(span.clone(), &new.to_string());
            }
        }
        text
    }

    fn with_statements(&self, places: impl Iterator<Item = usize>) -> String {
        places.map(|at| format!("{}\n", &self.text[self.statements[at].span.clone()])).collect()
    }

    /// Every simpler call, those that take out most first.
    fn simpler(&self) -> impl Iterator<Item = String> {
        let count = self.statements.len();
        let shorter = change::runs(count).filter(move |run| run.len() < count);
        let shorter =
            shorter.map(move |run| self.with_statements((0..count).filter(|at| !run.contains(at))));
        shorter.chain(change::simpler(&self.values).into_iter().map(|it| self.with_values(&it)))
    }

    fn changed(&self, size: usize, random: &mut impl Rng) -> String {
        let count = self.statements.len();
        if count > 1 && random.random_bool(0.4) {
            let mut places = Vec::from_iter(0..count);
            match random.random_range(0..3) {
                0 => drop(places.remove(random.random_range(1..count))),
                _ => places.insert(random.random_range(1..=count), random.random_range(1..count)),
            }
            return self.with_statements(places.into_iter());
        }
        self.with_values(&change::at_random(&self.values, size, random))
    }
}

/// A call like `parent`, whose lists and numbers are mostly within `size`.
pub fn mutate(parent: &str, shared: &Shared, size: usize, random: &mut impl Rng) -> Option<String> {
    let editable = Editable::of(parent)?;
    let change = |_| {
        let once = editable.changed(size, random);
        let twice = Editable::of(&once)?.changed(size, random);
        [once, twice].choose(random).filter(|it| *it != parent && shared.allows(it)).cloned()
    };
    (0..MOST_TRIES).find_map(change)
}

/// Makes a failing call simpler for as long as it fails.
pub fn shrink(trial: &mut impl TextTrial, shared: &Shared, failing: &str) {
    let mut best = failing.to_owned();
    let mut tried = HashSet::from([best.clone()]);
    while let Some(simpler) = Editable::of(&best).and_then(|editable| {
        editable.simpler().find(|text| {
            !trial.is_spent()
                && text.len() <= LONGEST_CALL.max(best.len())
                && tried.insert(text.clone())
                && shared.allows(text)
                && trial.fails(text)
        })
    }) {
        best = simpler;
    }
}
