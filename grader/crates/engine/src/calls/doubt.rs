//! Finds a failure that may be the reference's doing, and not the student's.
//!
//! A reference may print a debug line, sort its argument, crash on a call that the handout rules
//! out, or have a helper of its own. Only the staff know whether the handout asks for that.

use super::answer::{Step, steps_of, written};
use super::judge::CallJudge;
use super::reference::{habits_key, helpers_in};
use crate::judge::PreparedCase;
use crate::problem::Judge;
use model::text::{decode, has_word};
use model::{Failure, FailureKind, FindingKind, Part, Suite, Value};
use source::call::{self, Expression, Statement};

/// What the reference does, if `failure` is only about that. `answer` is what the student's call did.
pub fn doubt_about(
    suite: &Suite,
    case: &PreparedCase,
    answer: &[u8],
    failure: &Failure,
) -> Option<String> {
    if failure.findings[0].kind == FindingKind::Signature {
        let calls = suite.parts.iter().filter(|part| part.lists_calls()).flat_map(Part::cases);
        let is_named = |name: &String| failure.message().contains(&format!("`{name}`"));
        let helper = helpers_in(suite.signatures.as_ref()?, calls).into_iter().find(is_named)?;
        return Some(format!("has a helper `{helper}`"));
    }
    if failure.kind == FailureKind::BuildFailed {
        return None;
    }
    let text = decode(&case.run().stdin);
    let statements = call::parse(&text).ok()?;
    let (mut found, mut wanted) = (steps_of(&decode(answer))?, steps_of(&decode(&case.golden))?);
    let mut doubt = None;
    for (statement, (own, right)) in statements.iter().zip(found.iter_mut().zip(&mut wanted)) {
        let habit = without_habit(suite, statement, own, right);
        doubt = doubt.or(habit.map(|it| format!("{it} in `{}`", habits_key(statement))));
    }
    let [found, wanted] = [found, wanted].map(|steps| written(&text, &statements, &steps));
    let rest = CallJudge.judge(&case.input, found.as_bytes(), wanted.as_bytes()).ok()?;
    doubt.filter(|_| rest.is_passed())
}

/// Takes what may be an accident out of both steps, and names it if they differ there.
fn without_habit(
    suite: &Suite,
    statement: &Statement,
    own: &mut Step,
    right: &mut Step,
) -> Option<String> {
    if let Some(kind) = right.raised.first().cloned() {
        let name = kind.rsplit(':').next().unwrap_or_default();
        let mut files = suite.reference.as_ref()?.files().files();
        if own.raised.contains(&kind) || files.any(|(_, text)| has_word(&decode(text), name)) {
            return None;
        }
        *own = right.clone();
        return Some(format!("happens to raise {kind}"));
    }
    right.value.as_ref()?;
    let prints = std::mem::take(&mut own.printed) != std::mem::take(&mut right.printed);
    // A number or a text that changes is there to get a result.
    let is_for_result = |place: &usize| {
        let argument = statement.call().and_then(|call| call.arguments.get(*place));
        matches!(
            argument,
            Some((_, Expression::Literal(Value::Int(_) | Value::Float(_) | Value::Text(_), _)))
        )
    };
    let changes = own.changed != right.changed;
    for step in [own, right] {
        step.changed.retain(|place, _| is_for_result(place));
    }
    match (prints, changes) {
        (true, _) => Some("prints as well as returning".to_owned()),
        (_, true) => Some("changes an argument as well as returning".to_owned()),
        _ => None,
    }
}
