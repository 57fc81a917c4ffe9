//! What all of a suite's visible calls have in common. The handout may require any of it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::discriminant;

use engine::calls::steps_of;
use model::text::decode;
use model::{Suite, Value};
use source::call::{self, Expression};

/// A length or a value that so many calls share is no coincidence.
const ENOUGH_CALLS: usize = 3;
/// Larger arguments are slow to check, and there to test speed.
const MOST_VALUES: usize = 5000;

/// Each holds for a new value, if it holds for all the suite's values in that place.
const NUMBER_FACTS: [fn(f64) -> bool; 6] =
    [|it| it >= 0.0, |it| it > 0.0, |it| it >= 2.0, |it| it <= 0.0, |it| it < 0.0, |it| it != 0.0];
const LIST_FACTS: [fn(&[&Value]) -> bool; 7] = [
    |items| items.is_sorted_by(|a, b| a.compare(b).is_le()),
    |items| items.is_sorted_by(|a, b| a.compare(b).is_ge()),
    |items| BTreeSet::from_iter(items.iter().map(|it| it.to_string())).len() == items.len(),
    |rows| rows.iter().all(|row| row.length() == rows[0].length()),
    |rows| rows.iter().all(|row| row.length() == Some(rows.len())),
    is_symmetric,
    // As in a permutation, or a graph's lists of neighbours.
    |items| {
        items
            .iter()
            .flat_map(|it| it.walk())
            .filter_map(Value::number)
            .all(|it| it < items.len() as f64)
    },
];
/// The same for two arguments of one call.
const PAIR_FACTS: [fn(&Value, &Value) -> bool; 5] = [
    |one, other| measure(one) <= measure(other),
    |one, other| measure(one) < measure(other),
    |one, other| one != other,
    |one, other| other.walk().any(|it| it == one),
    |one, other| measure(one) == other.inside().first().and_then(|row| Some(row.length()? as f64)),
];

/// One use of a function. An argument is `None` unless it is a literal, or a variable that is one.
struct Use {
    name: String,
    arguments: Vec<Option<Value>>,
    /// How often each function was used before it, in the same call.
    earlier: BTreeMap<String, i32>,
}

pub struct Shared {
    uses: Vec<Use>,
    /// For each function, the sorts of value that it returns.
    results: BTreeSet<(String, &'static str)>,
}

fn uses_in(text: &str) -> Option<Vec<Use>> {
    let mut variables = HashMap::new();
    let (mut uses, mut earlier) = (Vec::new(), BTreeMap::new());
    for statement in call::parse(text).ok()? {
        for call in statement.expression.walk().into_iter().rev().filter_map(Expression::as_call) {
            let value = |(_, argument): &(String, Expression)| match argument {
                Expression::Literal(value, _) => Some(value.clone()),
                Expression::Name(name) => variables.get(name).cloned(),
                _ => None,
            };
            uses.push(Use {
                name: call.name.clone(),
                arguments: call.arguments.iter().map(value).collect(),
                earlier: earlier.clone(),
            });
            *earlier.entry(call.name.clone()).or_default() += 1;
        }
        if let (Some(name), Expression::Literal(value, _)) =
            (statement.target, statement.expression)
        {
            variables.insert(name, value);
        }
    }
    Some(uses)
}

/// The sort of each value that an answer has, with its function.
fn results_in(text: &str, answer: &[u8]) -> Option<Vec<(String, &'static str)>> {
    let mut results = Vec::new();
    for (statement, step) in call::parse(text).ok()?.iter().zip(steps_of(&decode(answer))?) {
        let name = statement.call().map(|call| call.name.clone()).unwrap_or_default();
        results.push((
            name,
            if step.raised.is_empty() {
                step.value.as_ref().map_or("", Value::sort)
            } else {
                "raised"
            },
        ));
    }
    Some(results)
}

impl Shared {
    pub fn of(suite: &Suite) -> Shared {
        let mut shared = Shared { uses: Vec::new(), results: BTreeSet::new() };
        for (_, case) in suite.cases().filter(|(part, case)| {
            part.calls_functions() && !part.hidden && !part.advisory && !case.is_doctest()
        }) {
            let text = decode(&case.run.stdin);
            let is_small = |it: &Use| {
                it.arguments.iter().flatten().flat_map(Value::walk).nth(MOST_VALUES).is_none()
            };
            let mut uses = uses_in(&text).unwrap_or_default();
            if !uses.iter().all(is_small)
                && uses.iter().all(|new| shared.uses.iter().any(|it| it.name == new.name))
            {
                uses.clear();
            }
            shared.uses.extend(uses);
            let answer =
                case.answer().and_then(|golden| golden.bytes.as_deref()).unwrap_or_default();
            shared.results.extend(results_in(&text, answer).unwrap_or_default());
        }
        shared
    }

    /// Whether the call keeps all that the suite's calls share.
    pub fn allows(&self, text: &str) -> bool {
        uses_in(text)
            .is_some_and(|uses| !uses.is_empty() && uses.iter().all(|it| self.allows_use(it)))
    }

    /// Whether the reference returned normally, and with sorts of value that it returns in the suite.
    pub fn allows_answer(&self, text: &str, answer: &[u8]) -> bool {
        let is_usual =
            |result: &(String, &'static str)| result.1 != "raised" && self.results.contains(result);
        results_in(text, answer).is_some_and(|results| results.iter().all(is_usual))
    }

    fn allows_use(&self, new: &Use) -> bool {
        let old = Vec::from_iter(
            self.uses
                .iter()
                .filter(|it| it.name == new.name && it.arguments.len() == new.arguments.len()),
        );
        let given = || {
            new.arguments.iter().enumerate().filter_map(|(place, it)| Some((place, it.as_ref()?)))
        };
        let each_keeps = given().all(|(place, value)| {
            keeps(&Vec::from_iter(old.iter().filter_map(|it| it.arguments[place].as_ref())), value)
        });
        let pairs_keep = given().all(|(first, one)| {
            given().filter(|(second, _)| *second != first).all(|(second, other)| {
                let pairs = || {
                    old.iter().filter_map(|it| {
                        it.arguments[first].as_ref().zip(it.arguments[second].as_ref())
                    })
                };
                PAIR_FACTS.iter().all(|holds| {
                    holds(one, other) || !pairs().all(|(one, other)| holds(one, other))
                })
            })
        });
        !old.is_empty() && each_keeps && pairs_keep && keeps_order(&old, new)
    }
}

/// If every `pop` in the suite follows more pushes than pops, a new one must too.
fn keeps_order(old: &[&Use], new: &Use) -> bool {
    let names = BTreeSet::from_iter(
        old.iter().chain([&new]).flat_map(|it| it.earlier.keys().map(String::as_str)),
    );
    let count = |it: &Use, name: &str| it.earlier.get(name).copied().unwrap_or_default();
    let pairs =
        old[0].earlier.keys().flat_map(|more| names.iter().chain([&""]).map(move |it| (more, *it)));
    // A constructor must come first, but it does not limit how often a method is called.
    let is_constructor = |name: &str| name.starts_with(char::is_uppercase);
    let mut pairs = pairs.filter(|(more, fewer)| {
        fewer.is_empty() || !(is_constructor(more) || is_constructor(fewer))
    });
    pairs.all(|(more, fewer)| {
        let holds = |it: &Use| count(it, more) > count(it, fewer);
        holds(new) || !old.iter().all(|it| holds(it))
    })
}

fn measure(value: &Value) -> Option<f64> {
    value.number().or(value.length().map(|length| length as f64))
}

fn is_symmetric(rows: &[&Value]) -> bool {
    let cell = |row: usize, column: usize| rows[row].items().and_then(|it| it.get(column));
    rows.iter().all(|row| row.items().is_some())
        && (0..rows.len()).all(|row| (0..row).all(|column| cell(row, column) == cell(column, row)))
}

/// Whether `new` is like the `old` values in its place.
fn keeps(old: &[&Value], new: &Value) -> bool {
    if old.contains(&new) {
        return true;
    }
    let alike =
        Vec::from_iter(old.iter().copied().filter(|it| discriminant(*it) == discriminant(new)));
    // A function that takes both lists and tuples takes the same items in each.
    let kin = Vec::from_iter(
        old.iter().copied().filter(|it| it.items().is_some() && new.items().is_some()),
    );
    let old = if kin.is_empty() { &alike } else { &kin };
    if alike.is_empty() || (old.len() >= ENOUGH_CALLS && old.iter().all(|it| *it == old[0])) {
        return false;
    }
    if let Some(number) = new.number() {
        let numbers = || old.iter().filter_map(|it| it.number());
        return numbers().any(|it| it.abs() >= number.abs())
            && NUMBER_FACTS.iter().all(|holds| holds(number) || !numbers().all(holds));
    }
    let lengths = BTreeSet::from_iter(old.iter().filter_map(|it| it.length()));
    let is_mixed = |it: &Value| it.inside().windows(2).any(|pair| pair[0].sort() != pair[1].sort());
    let is_fixed = lengths.len() == 1
        && (old.len() >= ENOUGH_CALLS
            || (matches!(new, Value::Tuple(_)) && (old.len() > 1 || is_mixed(old[0]))));
    if let (Some(length), Some(&least), Some(&most)) =
        (new.length(), lengths.first(), lengths.last())
        && !(if is_fixed { least } else { least.min(2) }..=most).contains(&length)
    {
        return false;
    }
    let pooled = |first: usize, step: usize| {
        let pool = Vec::from_iter(
            old.iter().flat_map(|it| it.inside().into_iter().skip(first).step_by(step)),
        );
        new.inside().into_iter().skip(first).step_by(step).all(|item| keeps(&pool, item))
    };
    let by_place = || (0..new.inside().len()).all(|place| pooled(place, usize::MAX));
    match new {
        Value::Text(text) => keeps_text(old, text),
        Value::Object { .. } => by_place(),
        Value::Map(pairs) => {
            let keys = |it: &Value| {
                BTreeSet::from_iter(it.inside().into_iter().step_by(2).map(Value::to_string))
            };
            // As in a graph, whose neighbours are all keys.
            let is_closed = |it: &Value| {
                let (own, mut values) =
                    (keys(it), it.inside().into_iter().skip(1).step_by(2).flat_map(Value::walk));
                values.all(|inner| {
                    inner.sort() != it.inside()[0].sort() || own.contains(&inner.to_string())
                })
            };
            let has_fields = old.len() > 1 && old.iter().all(|it| keys(it) == keys(old[0]));
            keys(new).len() == pairs.len()
                && (is_closed(new) || !old.iter().all(|it| is_closed(it)))
                && if has_fields {
                    keys(new) == keys(old[0]) && by_place()
                } else {
                    pooled(0, 2) && pooled(1, 2)
                }
        }
        _ => {
            let holds_in = |holds: &fn(&[&Value]) -> bool, value: &Value| holds(&value.inside());
            LIST_FACTS
                .iter()
                .all(|holds| holds_in(holds, new) || !old.iter().all(|it| holds_in(holds, it)))
                && if is_fixed && matches!(new, Value::Tuple(_)) {
                    by_place()
                } else {
                    pooled(0, 1)
                }
        }
    }
}

fn keeps_text(old: &[&Value], new: &str) -> bool {
    let old = Vec::from_iter(
        old.iter()
            .filter_map(|it| if let Value::Text(text) = it { Some(text.as_str()) } else { None }),
    );
    // As "0-0-0" for a date, or "a a" for two words.
    let shape = |text: &str| {
        let class = |it: char| {
            if it.is_numeric() {
                '0'
            } else if it.is_alphabetic() {
                'a'
            } else {
                it
            }
        };
        let mut classes = Vec::from_iter(text.chars().map(class));
        classes.dedup_by(|next, last| next == last && last.is_alphanumeric());
        classes
    };
    let is_trim = |text: &str| text.trim() == text && !text.contains("  ");
    let is_one_of_few = old.len() > 1 && 2 * BTreeSet::from_iter(&old).len() <= old.len();
    !is_one_of_few
        && new.chars().all(|letter| old.iter().any(|it| it.contains(letter)))
        && (is_trim(new) || !old.iter().all(|it| is_trim(it)))
        && (shape(new) == shape(old[0]) || old.iter().any(|it| shape(it) != shape(old[0])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(calls: &[&str], allowed: &[&str], refused: &[&str]) {
        let uses = calls.iter().flat_map(|call| uses_in(call).unwrap()).collect();
        let shared = Shared { uses, results: BTreeSet::new() };
        allowed.iter().for_each(|call| assert!(shared.allows(call), "{call}"));
        refused.iter().for_each(|call| assert!(!shared.allows(call), "{call}"));
    }

    #[test]
    fn types_signs_order_and_lengths_are_kept() {
        check(
            &["f([1, 4, 9], 3, 4)", "f([2, 3], 2, 7)", "f([1, 5, 6, 8], 4, 1)"],
            &["f([1, 2], 2, 1)", "f([2, 3, 4], 3, 2)"],
            &[
                "f([2, 1], 2, 1)",
                "f([1, 1], 2, 1)",
                "f([0, 1], 2, 1)",
                "f([1, 2], 3, 1)",
                "f([1], 1, 1)",
                "f([1, 2.0], 2, 1)",
                "f([1, 2], 2, 99)",
            ],
        );
    }

    #[test]
    fn the_form_of_a_text_or_a_matrix_is_kept() {
        check(
            &["f('2020-01-15')", "f('99-2-3')"],
            &["f('1-2-3')"],
            &["f('1-2')", "f('1-2-7')", "f('1--2-3')"],
        );
        check(
            &["f([[1, 2], [3, 4]])", "f([[5]])"],
            &["f([[1]])"],
            &["f([[1, 2]])", "f([[1, 2], [3]])"],
        );
    }

    #[test]
    fn nothing_is_taken_from_a_stack_that_the_suite_never_has_empty() {
        check(
            &["s = Stack()\ns.push(1)\ns.push(2)\ns.pop()\ns.pop()"],
            &["s = Stack()\ns.push(1)\ns.pop()"],
            &[
                "s = Stack()\ns.pop()",
                "s = Stack()\ns.push(1)\ns.pop()\ns.pop()",
                "s.push(1)\ns.pop()",
            ],
        );
    }
}
