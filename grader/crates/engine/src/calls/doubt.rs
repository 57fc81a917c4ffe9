//! Finds a failure that may be the reference's doing, and not the student's.
//!
//! A reference may print a debug line, sort its argument, crash on a call that the handout rules
//! out, or have a helper of its own. Only the staff know whether the handout asks for that.

use std::collections::BTreeSet;

use super::answer::{Step, steps_of, written};
use super::judge::CallJudge;
use super::reference::{habits_key, names_exception};
use crate::judge::PreparedCase;
use crate::problem::Judge;
use model::text::decode;
use model::{Failure, FailureKind, FindingKind, Part, RoutineKind, Signatures, Suite, Value};
use source::call::{self, Call, Expression, Statement};

/// What the reference does, if `failure` is only about that. `answer` is what the student's call did.
pub fn doubt_about(
    suite: &Suite,
    case: &PreparedCase,
    answer: &[u8],
    failure: &Failure,
) -> Option<String> {
    let text = decode(&case.run().stdin);
    if failure.findings[0].kind == FindingKind::Signature {
        let mut suspects = roles_in(suite.signatures.as_ref()?, &text).for_arguments;
        suspects.retain(|name| failure.message().contains(&format!("`{name}`")));
        // Most calls have no suspect, so the suite's other calls are seldom read.
        let helper = suspects.into_iter().find(|name| helpers_in(suite).contains(name))?;
        return Some(format!("has a helper `{helper}`"));
    }
    if failure.kind == FailureKind::BuildFailed {
        return None;
    }
    let statements = call::parse(&text).ok()?;
    let (mut found, mut wanted) = (steps_of(&decode(answer))?, steps_of(&decode(&case.golden))?);
    let mut doubt = None;
    for (statement, (own, right)) in statements.iter().zip(found.iter_mut().zip(&mut wanted)) {
        let habit = without_habit(suite, statement, own, right);
        doubt = doubt.or(habit.map(|it| format!("{it} in `{}`", habits_key(statement))));
    }
    let doubt = doubt?;
    let [found, wanted] = [found, wanted].map(|steps| written(&text, &statements, &steps));
    let rest = CallJudge.judge(&case.input, found.as_bytes(), wanted.as_bytes()).ok()?;
    rest.is_passed().then_some(doubt)
}

/// Takes what may be an accident out of both steps, and names it if they differ there.
fn without_habit(
    suite: &Suite,
    statement: &Statement,
    own: &mut Step,
    right: &mut Step,
) -> Option<String> {
    if let Some(kind) = right.raised.first().cloned() {
        if own.raised.contains(&kind) || names_exception(suite.reference.as_ref()?.files(), &kind) {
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

/// The reference's names that the suite's calls use only to make another function's arguments.
pub fn helpers_in(suite: &Suite) -> BTreeSet<String> {
    let Some(signatures) = &suite.signatures else { return BTreeSet::new() };
    let mut all = Roles::default();
    for case in suite.parts.iter().filter(|part| part.lists_calls()).flat_map(Part::cases) {
        let own = roles_in(signatures, &decode(&case.run.stdin));
        all.tested.extend(own.tested);
        all.for_arguments.extend(own.for_arguments);
    }
    &all.for_arguments - &all.tested
}

/// The reference's functions and constants, by how calls use them.
#[derive(Default)]
struct Roles {
    tested: BTreeSet<String>,
    for_arguments: BTreeSet<String>,
}

fn roles_in(signatures: &Signatures, call: &str) -> Roles {
    let is_own = |name: &str| {
        signatures.routines.iter().any(|it| {
            it.name == name && it.kind != RoutineKind::Constructor && it.top_level_name() == name
        })
    };
    let name_of = |it: &Expression| match it {
        Expression::Name(name) | Expression::Call(Call { name, .. }) if is_own(name) => {
            Some(name.clone())
        }
        _ => None,
    };
    let statements = call::parse(call).unwrap_or_default();
    let expressions = statements.iter().flat_map(|it| it.expression.walk());
    let arguments = expressions.filter_map(Expression::as_call).flat_map(|it| &it.arguments);
    let passed = Vec::from_iter(arguments.flat_map(|(_, it)| it.walk()));
    let is_passed = |variable: &String| {
        passed.iter().any(|it| matches!(it, Expression::Name(name) if name == variable))
    };
    let mut roles = Roles::default();
    for statement in &statements {
        let mut names = statement.expression.walk().into_iter().filter_map(name_of);
        if !statement.target.as_ref().is_some_and(is_passed) {
            roles.tested.extend(names.next());
        }
        roles.for_arguments.extend(names);
    }
    roles
}
