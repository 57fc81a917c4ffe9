//! Checks the answer that a student expects.

use bytes::Bytes;
use model::text::{decode, has_word};
use model::{Pending, Value};
use source::call::{self, Claim};

use crate::calls::steps_of;
use crate::judge::PreparedCase;
use crate::problem::Problem;

pub enum Expected {
    Output(Bytes),
    /// For each statement of a call. `None` where the student does not say.
    Values(Vec<Option<Claim>>),
}

impl Expected {
    /// Whether the suite's judge would take it for a right answer to `case`.
    pub fn fits(&self, case: &PreparedCase, problem: &Problem) -> Result<bool, Pending> {
        let claims = match self {
            Expected::Output(output) => return Ok(case.judge(problem, output)?.is_passed()),
            Expected::Values(claims) => claims,
        };
        // The reference's answer, with the student's values in the place of its own.
        let golden = decode(&case.golden);
        let blocks = format!("\n{golden}");
        let blocks = blocks.split("\n>>>").skip(1);
        let mut own = String::new();
        for ((block, claim), step) in blocks.zip(claims).zip(steps_of(&golden).unwrap_or_default())
        {
            own += &format!(">>>{block}\n");
            let answer = match claim {
                None => continue,
                Some(Claim::Truth(truth))
                    if step.raised.is_empty() && is_true(step.value.as_ref()) == *truth =>
                {
                    continue;
                }
                Some(Claim::Truth(_)) => return Ok(false),
                Some(Claim::Shows(answer)) => answer,
            };
            let says = |text: &str| text.trim().lines().map(str::trim).eq(answer.lines());
            let is_error = step.raised.iter().any(|kind| has_word(answer, kind));
            match value_of(answer) {
                _ if is_error || says(&step.printed) => {}
                // `print` shows a text without its quotes.
                None if matches!(&step.value, Some(Value::Text(text)) if says(text)) => {}
                Some(parsed) if step.raised.is_empty() => own += &format!("{parsed}\n"),
                _ => return Ok(false),
            }
        }
        Ok(case.judge(problem, own.as_bytes())?.is_passed())
    }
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
