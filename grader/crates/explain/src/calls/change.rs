//! Changes the arguments of a call: to simpler ones, or at random.

use std::ops::Range;

use model::Value;
use rand::Rng;
use rand::seq::IndexedRandom;

/// In arguments with more values than this, only large runs of items are taken out.
const MOST_VALUES: usize = 400;
const MOST_RUNS: usize = 64;

/// The halves of `count` items, then the quarters, and so on. The last of each size is first.
pub fn runs(count: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(count).filter(|it| *it > 0), |&it| {
        (it > 1).then(|| it.div_ceil(2))
    });
    let all = sizes.flat_map(move |size| {
        (0..count).step_by(size).rev().map(move |at| at..count.min(at + size))
    });
    all.take(MOST_RUNS)
}

fn inside_mut(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::List(items) | Value::Tuple(items) | Value::Set(items) => items.iter_mut().collect(),
        Value::Map(pairs) => pairs.iter_mut().flat_map(|(key, value)| [key, value]).collect(),
        Value::Object { fields, .. } => fields.iter_mut().map(|(_, value)| value).collect(),
        _ => Vec::new(),
    }
}

/// Calls `change` on each value, the outer ones first. It gets each one's number too.
fn each_mut(values: &mut [Value], mut change: impl FnMut(usize, &mut Value)) {
    let mut unvisited = Vec::from_iter(values.iter_mut().rev());
    let mut number = 0;
    while let Some(value) = unvisited.pop() {
        change(number, value);
        number += 1;
        unvisited.extend(inside_mut(value).into_iter().rev());
    }
}

/// Each value, in the order of [`each_mut`].
fn all(values: &[Value]) -> Vec<&Value> {
    let mut found = Vec::new();
    let mut unvisited = Vec::from_iter(values.iter().rev());
    while let Some(value) = unvisited.pop() {
        found.push(value);
        unvisited.extend(value.inside().into_iter().rev());
    }
    found
}

fn edited(values: &[Value], change: impl FnMut(usize, &mut Value)) -> Vec<Value> {
    let mut values = values.to_vec();
    each_mut(&mut values, change);
    values
}

/// Takes out a run of items, or with `repeats` doubles it.
fn resize(value: &mut Value, run: &Range<usize>, repeats: bool) {
    fn apply<T: Clone>(items: &mut Vec<T>, run: &Range<usize>, repeats: bool) {
        let twice =
            if repeats { [&items[run.clone()], &items[run.clone()]].concat() } else { Vec::new() };
        items.splice(run.clone(), twice);
    }
    match value {
        Value::List(items) | Value::Tuple(items) | Value::Set(items) => apply(items, run, repeats),
        Value::Map(pairs) => apply(pairs, run, repeats),
        Value::Text(text) => {
            let mut letters = text.chars().collect();
            apply(&mut letters, run, repeats);
            *text = letters.into_iter().collect();
        }
        _ => {}
    }
}

/// The ways to resize the value at `number`: alone, with the arguments that count its items, and
/// with the other lists of its length, such as a matrix's other rows.
fn resized(
    values: &[Value],
    number: usize,
    length: usize,
    run: &Range<usize>,
    repeats: bool,
) -> Vec<Vec<Value>> {
    let alone = edited(values, |at, value| {
        if at == number {
            resize(value, run, repeats);
        }
    });
    let with_those = |is_wanted: &dyn Fn(&Value) -> bool| {
        edited(values, |_, value| {
            if value.length() == Some(length) && is_wanted(value) {
                resize(value, run, repeats);
            }
        })
    };
    let is_row = |value: &Value| value.inside().iter().all(|item| item.items().is_none());
    let new_length =
        Value::Int(if repeats { length + run.len() } else { length - run.len() } as i128);
    let mut ways = Vec::new();
    for way in [alone, with_those(&|_| true), with_those(&is_row)] {
        let mut counted = way.clone();
        counted
            .iter_mut()
            .filter(|it| **it == Value::Int(length as i128))
            .for_each(|it| *it = new_length.clone());
        for way in [counted, way] {
            if !ways.contains(&way) {
                ways.push(way);
            }
        }
    }
    ways
}

/// Arguments that have fewer items, or else smaller numbers.
pub fn simpler(values: &[Value]) -> Vec<Vec<Value>> {
    let each = all(values);
    let is_large = each.len() > MOST_VALUES;
    let mut found = Vec::new();
    let lists = each.iter().enumerate().filter_map(|(number, it)| Some((number, it.length()?)));
    for (number, length) in lists.take(if is_large { 2 } else { MOST_VALUES }) {
        let wide = runs(length).take(if is_large { 7 } else { MOST_RUNS });
        // Keeping one end gets past a size at which no half fails.
        let ends = [2..length, 0..length.saturating_sub(2)].into_iter().filter(|_| length > 4);
        found.extend(ends.chain(wide).flat_map(|run| resized(values, number, length, &run, false)));
    }
    if is_large {
        return found;
    }
    let whole = |value: &&Value| if let Value::Int(number) = value { Some(*number) } else { None };
    let mut numbers = Vec::from_iter(each.iter().filter_map(whole));
    numbers.sort_unstable();
    numbers.dedup();
    let weight = |values: &[Value]| {
        all(values).iter().filter_map(whole).map(|it| it.unsigned_abs() as f64).sum::<f64>()
    };
    // Small numbers in the same order and with the same signs usually fail in the same way.
    for first in [0, 1, 2] {
        let rank = |number: i128| match number {
            0 => 0,
            1.. => {
                first.max(i128::from(numbers.contains(&0)))
                    + numbers.iter().filter(|it| (1..number).contains(it)).count() as i128
            }
            _ => -(numbers.iter().filter(|it| (number..0).contains(it)).count() as i128),
        };
        let ranked = edited(values, |_, value| {
            if let Value::Int(number) = value {
                *number = rank(*number);
            }
        });
        found.extend(Some(ranked).filter(|ranked| weight(ranked) < weight(values)));
    }
    for (number, old) in each.iter().enumerate() {
        for new in simpler_numbers(old) {
            found.push(edited(values, |_, value| {
                if value == *old {
                    *value = new.clone();
                }
            }));
            found.push(edited(values, |at, value| {
                if at == number {
                    *value = new.clone();
                }
            }));
        }
    }
    found
}

fn simpler_numbers(value: &Value) -> Vec<Value> {
    match *value {
        Value::Int(old) => {
            let nearer =
                [0, 1, 2, -1, old.saturating_neg(), old / 2, old - old / 4, old - old.signum()];
            let is_simpler =
                |new: &i128| (new.unsigned_abs(), *new < 0) < (old.unsigned_abs(), old < 0);
            nearer.into_iter().filter(is_simpler).map(Value::Int).collect()
        }
        Value::Float(old) => {
            let is_simpler =
                |new: &f64| (new.to_string().len(), new.abs()) < (old.to_string().len(), old.abs());
            [0.0, 1.0, 2.0, 0.5, old.trunc(), (old * 10.0).round() / 10.0]
                .into_iter()
                .filter(is_simpler)
                .map(Value::Float)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Other arguments of the same types. Lists and numbers are mostly within `size`.
pub fn at_random(values: &[Value], size: usize, random: &mut impl Rng) -> Vec<Value> {
    let mut values = values.to_vec();
    for _ in 0..4 {
        let lists = Vec::from_iter(
            (0..)
                .zip(all(&values))
                .filter_map(|(at, it)| Some((at, it.length().filter(|it| *it > 0)?))),
        );
        let too_long = lists.iter().find(|(_, length)| *length > size);
        let Some(&(number, length)) =
            too_long.or(lists.choose(random).filter(|_| random.random_bool(0.3)))
        else {
            break;
        };
        let count = if length > size { length - random.random_range(0..=size) } else { 1 };
        let start = random.random_range(0..=length - count);
        let ways = resized(
            &values,
            number,
            length,
            &(start..start + count),
            length < size && random.random_bool(0.5),
        );
        values = ways.choose(random).cloned().unwrap_or(values);
    }
    let before = values.clone();
    let others = all(&before);
    let is_length = |number: i128| {
        others.iter().any(|it| it.length() == usize::try_from(number).ok() && it.length().is_some())
    };
    let (share, most) =
        (*[0.2, 0.5, 1.0].choose(random).unwrap_or(&1.0), size.min(1000) as i128 + 1);
    let least = if random.random_bool(0.5) { 0 } else { -most };
    each_mut(&mut values, |_, value| {
        let other = others
            .choose(random)
            .copied()
            .filter(|it| it.sort() == value.sort() && random.random_bool(0.4));
        match (&mut *value, other) {
            _ if !random.random_bool(share) => {}
            (Value::Int(number), _) if is_length(*number) && random.random_bool(0.7) => {}
            (Value::Int(number), Some(&Value::Int(other))) => {
                *number = other.saturating_add(random.random_range(-1..=1))
            }
            (Value::Int(number), _) => *number = random.random_range(least..=most),
            (Value::Float(number), _) => {
                *number = random.random_range(2 * least..=2 * most) as f64 / 2.0
            }
            (Value::Bool(truth), _) => *truth = !*truth,
            (Value::Text(text), Some(Value::Text(other))) if text != other => {
                text.clone_from(other)
            }
            (Value::Text(text), _) => {
                let letters = Vec::from_iter(text.chars());
                *text = letters
                    .iter()
                    .map(|own| {
                        letters.choose(random).filter(|_| random.random_bool(0.3)).unwrap_or(own)
                    })
                    .collect();
            }
            _ => {}
        }
    });
    if random.random_bool(0.5) {
        let was_sorted = others
            .iter()
            .filter_map(|it| it.items())
            .all(|it| it.is_sorted_by(|a, b| a.compare(b).is_le()));
        each_mut(&mut values, |_, value| {
            if let (Value::List(items) | Value::Tuple(items), true) = (value, was_sorted) {
                items.sort_by(Value::compare);
            }
        });
    }
    values
}
