//! Checks the answer that a student expects.

use std::sync::LazyLock;

use bytes::Bytes;
use model::text::{decode, has_word, pattern};
use model::{Pending, Value};
use regex::Regex;
use source::call::{self, Claim};

use super::calls::MOST_LINES;
use crate::calls::{Step, steps_of};
use crate::judge::PreparedCase;
use crate::problem::Problem;

static SENTENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Za-z]+,? [A-Za-z]"));

pub enum Expected {
    Output(Bytes),
    /// For each statement of a call. `None` where the student does not say.
    Values {
        claims: Vec<Option<Claim>>,
        is_python: bool,
    },
}

impl Expected {
    /// Whether the suite's judge would take it for a right answer to `case`.
    pub fn fits(&self, case: &PreparedCase, problem: &Problem) -> Result<bool, Pending> {
        let (claims, is_python) = match self {
            Expected::Output(output) => return Ok(case.judge(problem, output)?.is_passed()),
            Expected::Values { claims, is_python } => (claims, *is_python),
        };
        // The reference's answer, with the student's values in the place of its own.
        let golden = decode(&case.golden);
        let blocks = format!("\n{golden}");
        let blocks = blocks.split("\n>>>").skip(1);
        let mut own = String::new();
        for ((block, claim), mut step) in
            blocks.zip(claims).zip(steps_of(&golden).unwrap_or_default())
        {
            own += &format!(">>>{block}\n");
            // In Python, an answer is never about an argument.
            step.changed.retain(|_, _| !is_python);
            match claim.as_ref().map_or(Reading::Right, |claim| read(claim, &step)) {
                Reading::Right => {}
                Reading::Value(value) => own += &format!("{value}\n"),
                Reading::Wrong => return Ok(false),
            }
        }
        Ok(case.judge(problem, own.as_bytes())?.is_passed())
    }
}

/// What a claim comes to, beside what the reference did.
enum Reading {
    Right,
    Wrong,
    /// The suite's judge decides whether it is the reference's value.
    Value(Value),
}

fn read(claim: &Claim, step: &Step) -> Reading {
    let is_right = match claim {
        Claim::Shows(answer) => return read_answer(answer, step),
        _ if !step.raised.is_empty() => false,
        Claim::Returns => true,
        Claim::Truth(truth) => is_true(step.value.as_ref()) == *truth,
        Claim::Compares(orders, other) => {
            let value = step.value.as_ref().unwrap_or(&Value::Nothing);
            let numbers =
                as_number(value).zip(as_number(other)).and_then(|(one, two)| one.partial_cmp(&two));
            orders.contains(&numbers.unwrap_or_else(|| value.compare(&other.clone().sorted())))
        }
    };
    if is_right { Reading::Right } else { Reading::Wrong }
}

/// An answer has what is printed, and then the value or the error. Prose may follow it.
fn read_answer(answer: &str, step: &Step) -> Reading {
    let lines = Vec::from_iter(answer.lines());
    let rest = after(&lines, &step.printed).unwrap_or(&lines);
    let is_prose = |line: &str| {
        let is_heading = line.ends_with(':') && !line.starts_with("Traceback");
        // With nothing to expect, a sentence is no answer.
        let is_silent = step.value.is_none() && step.printed.is_empty() && step.raised.is_empty();
        is_heading
            || (is_silent && SENTENCE.is_match(line))
            || line.starts_with("//")
            || line.starts_with('#')
    };
    let is_named = |kind: &String| {
        has_word(answer, kind.rsplit([':', '.']).next().unwrap_or(kind)) || answer == "Exception"
    };
    let is_done = |rest: &[&str]| rest.first().is_none_or(|line| is_prose(line));
    // `print` shows a text without its quotes.
    let is_text =
        matches!(&step.value, Some(Value::Text(text)) if after(rest, text).is_some_and(is_done));
    let value = (1..=rest.len().min(MOST_LINES)).find_map(|count| {
        let text = rest[..count].join("\n");
        let without_comment = || text.rsplit_once("//").or(text.rsplit_once('#'));
        value_of(&text).or_else(|| value_of(without_comment()?.0.trim()))
    });
    match value {
        _ if is_text || step.raised.iter().any(is_named) || is_done(rest) => Reading::Right,
        // In C, 1 and `true` are the same.
        Some(value) if step.value.as_ref().is_some_and(|it| is_same_truth(it, &value)) => {
            Reading::Right
        }
        Some(value) if step.value.is_some() => Reading::Value(value),
        Some(Value::Nothing) if step.raised.is_empty() => Reading::Right,
        // A function that gives nothing may leave its result in an argument.
        Some(value) if step.changed.values().any(|it| it.compare(&value).is_eq()) => Reading::Right,
        _ => Reading::Wrong,
    }
}

/// What is left of `lines`, if they start with those of `text`.
fn after<'a>(lines: &'a [&'a str], text: &'a str) -> Option<&'a [&'a str]> {
    lines.strip_prefix(&Vec::from_iter(text.trim().lines().map(str::trim))[..])
}

fn is_same_truth(one: &Value, other: &Value) -> bool {
    [one, other].iter().any(|it| matches!(it, Value::Bool(_))) && as_number(one) == as_number(other)
}

fn as_number(value: &Value) -> Option<f64> {
    if let Value::Bool(truth) = value { Some(f64::from(*truth)) } else { value.number() }
}

/// A value in Python's spelling, or one of the other languages' words.
pub fn value_of(text: &str) -> Option<Value> {
    call::parse_value(call::in_python(text).unwrap_or(text))
}

fn is_true(value: Option<&Value>) -> bool {
    match value {
        None | Some(Value::Nothing | Value::Bool(false)) => false,
        Some(value) => value.number() != Some(0.0) && value.length() != Some(0),
    }
}
