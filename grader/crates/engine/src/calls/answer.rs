//! What a call does, and the text that holds that: a golden file, or what a student is shown.
//!
//! ```text
//! >>> take_first([4, 5])
//! 4
//! prints "took 4\n"
//! changes argument 1 to [5]
//! >>> take_first([])
//! raises IndexError
//! ```

use std::collections::BTreeMap;
use std::fmt::Write;

use super::reply::Reported;
use model::Value;
use model::text::{clip, one_line};
use source::call::{Expression, Statement, parse_value};

/// What one statement does. What it does not name is not compared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub value: Option<Value>,
    pub printed: String,
    /// By the argument's place, counted from 0.
    pub changed: BTreeMap<usize, Value>,
    /// The exception's class. A student's also has the classes above it.
    pub raised: Vec<String>,
}

impl Step {
    /// What the statement at `place` did. With `takes_part`, the driver has reported the whole of
    /// a value that the statement takes an item or a slice of.
    pub(super) fn of(
        reported: &Reported,
        statements: &[Statement],
        place: usize,
        takes_part: bool,
    ) -> Step {
        let statement = &statements[place];
        let mut value = reported.returned.clone();
        if takes_part {
            value = value.map(|whole| part_of(whole, &statement.expression));
        }
        // A call that reads a variable later says itself what matters about it.
        let is_read_later = |argument: &Expression| {
            let mut later = statements[place + 1..].iter().filter(|it| it.is_shown);
            argument
                .variable()
                .is_some_and(|name| later.any(|it| it.expression.variable() == Some(name)))
        };
        let arguments = statement.call().map_or(&[][..], |call| &call.arguments);
        let mut changed = reported.changed.clone();
        changed.retain(|&at, _| arguments.get(at).is_some_and(|(_, it)| !is_read_later(it)));
        let raised = reported.raised.as_ref().map(|it| it.kinds.clone()).unwrap_or_default();
        Step { value, printed: reported.printed.clone(), changed, raised }
    }
}

fn part_of(whole: Value, expression: &Expression) -> Value {
    let (of, from, to) = match expression {
        Expression::Item(of, place) => (of, Some(*place), Some(place + 1).filter(|end| *end != 0)),
        Expression::Slice(of, from, to) => (of, *from, *to),
        _ => return whole,
    };
    let whole = part_of(whole, of);
    let Some(length) = whole.length().map(|length| length as i128) else { return whole };
    let end = |at: i128| (if at < 0 { at + length } else { at }).clamp(0, length) as usize;
    let (from, to) = (end(from.unwrap_or(0)), end(to.unwrap_or(length)));
    match (&whole, whole.items().and_then(|items| items.get(from..to.max(from)))) {
        (Value::Text(text), _) => Value::Text(text.chars().take(to).skip(from).collect()),
        (_, Some([item])) if matches!(expression, Expression::Item(..)) => item.clone(),
        (_, Some(items)) => Value::List(items.to_vec()),
        (_, None) => whole,
    }
}

/// The statement's text, short and on one line.
pub fn label(text: &str, statement: &Statement) -> String {
    one_line(&clip(&text[statement.span.clone()], 200))
}

/// The text for `steps`, which are those of the call `text`.
pub fn written(text: &str, statements: &[Statement], steps: &[Step]) -> String {
    let mut written = String::new();
    for (statement, step) in statements.iter().zip(steps) {
        let _ = writeln!(written, ">>> {}", label(text, statement));
        if let Some(value) = &step.value {
            let _ = writeln!(written, "{value}");
        }
        if !step.printed.is_empty() {
            let _ = writeln!(written, "prints {}", Value::Text(step.printed.clone()));
        }
        for (place, value) in &step.changed {
            let _ = writeln!(written, "changes argument {} to {value}", place + 1);
        }
        if let Some(kind) = step.raised.first() {
            let _ = writeln!(written, "raises {kind}");
        }
    }
    written
}

/// The steps in an answer. `None` if it is not one.
pub fn steps_of(answer: &str) -> Option<Vec<Step>> {
    let mut steps: Vec<Step> = Vec::new();
    for line in answer.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        if word == ">>>" {
            steps.push(Step::default());
            continue;
        }
        let step = steps.last_mut()?;
        match word {
            "raises" => step.raised.push(rest.to_owned()),
            "prints" => {
                let Value::Text(printed) = parse_value(rest)? else { return None };
                step.printed = printed;
            }
            "changes" => {
                let (place, value) = rest.strip_prefix("argument ")?.split_once(" to ")?;
                let place = place.parse::<usize>().ok()?.checked_sub(1)?;
                step.changed.insert(place, parse_value(value)?.sorted());
            }
            _ => step.value = Some(parse_value(line)?.sorted()),
        }
    }
    Some(steps)
}
