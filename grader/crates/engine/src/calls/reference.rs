//! Turns the reference's run of a call into its answer, and finds what its answers have in common.

use std::collections::BTreeMap;

use super::answer::{self, Step, label, steps_of};
use super::judge::{Callee, unfinished, unwanted};
use super::reply::{Reply, Reported, unreadable};
use super::{doctest, unusable};
use crate::judge::PreparedCase;
use model::text::{decode, has_word};
use model::{
    Case, Comparing, Execution, Failure, FailureKind, Habits, Language, Limits, RoutineKind,
    Signatures, Tolerance, Tree, TypeKind, Value,
};
use source::call::{self, Statement};

/// These show that a call does not fit, unless the reference names them itself.
const ACCIDENTS: [&str; 13] = [
    "TypeError",
    "NameError",
    "UnboundLocalError",
    "AttributeError",
    "RecursionError",
    "MemoryError",
    "EOFError",
    "ModuleNotFoundError",
    "SyntaxError",
    "NullPointerException",
    "ClassCastException",
    "StackOverflowError",
    "OutOfMemoryError",
];
/// A 32-bit float has about seven digits, and a sum loses a few.
const SINGLE_PRECISION: f64 = 1e-4;

/// Replaces the stdout of the reference's run with the call's answer. The error says why it has none.
pub fn answer_of_reference(
    callee: Callee,
    case: &PreparedCase,
    limits: &Limits,
    execution: &mut Execution,
) -> Result<(), Failure> {
    if matches!(case.expect.checking.comparing, Comparing::Doctest { .. }) {
        doctest::judge(callee, case, limits, execution);
        return Ok(());
    }
    let wrong = |why: String| Failure::new(FailureKind::WrongAnswer, why);
    let text = decode(&case.run().stdin);
    let statements = super::checked(callee.signatures, &text).map_err(wrong)?;
    let reply = Reply::read(&execution.stdout, statements.len());
    let mut steps = Vec::new();
    for (place, reported) in reply.steps.iter().enumerate() {
        let subject = format!("`{}`", label(&text, &statements[place]));
        if let Some(raised) =
            reported.raised.as_ref().filter(|it| is_accident(callee, &it.kinds[0]))
        {
            return Err(unwanted(&subject, raised, ""));
        }
        unusable::failure(callee, reported).map_or(Ok(()), Err)?;
        if statements[place].target.is_some()
            && reported.raised.is_some()
            && place + 1 < statements.len()
        {
            return Err(wrong(format!(
                "{subject} raises an exception, so it must be the call's last line"
            )));
        }
        steps.push(
            step(callee.signatures, reported, &statements, place)
                .map_err(|why| wrong(format!("{subject} {why}")))?,
        );
    }
    unfinished(&reply, statements.len(), execution, limits, None).map_or(Ok(()), Err)?;
    execution.stdout = answer::written(&text, &statements, &steps).into();
    Ok(())
}

fn is_accident(callee: Callee, kind: &str) -> bool {
    ACCIDENTS.contains(&kind) && !names_exception(callee.sources, kind)
}

/// Whether the reference's text has the exception's name, and so means to raise it.
pub(super) fn names_exception(reference: &Tree, kind: &str) -> bool {
    let name = kind.rsplit(':').next().unwrap_or_default();
    reference.files().any(|(_, text)| has_word(&decode(text), name))
}

fn step(
    signatures: &Signatures,
    reported: &Reported,
    statements: &[Statement],
    place: usize,
) -> Result<Step, String> {
    let mut step = Step::of(reported, statements, place, signatures.language != Language::Python);
    let name = statements[place].call().map_or("", |call| &call.name);
    let named = || signatures.routines.iter().filter(|it| it.name == name);
    let returns_nothing =
        named().next().is_some() && named().all(|it| it.result.kind == TypeKind::Nothing);
    step.value.take_if(|value| returns_nothing && *value == Value::Nothing);
    if let Some(class) = &reported.opaque {
        let is_made = named().any(|it| it.kind == RoutineKind::Constructor);
        // A method may return its own object, so that calls can be chained.
        let is_chained = place + 1 < statements.len() && named().any(|it| it.class == *class);
        if !is_made && !is_chained {
            return Err(format!(
                "gives a {class}, and right programs may give that other fields: keep it in a \
                 variable, and call its methods"
            ));
        }
        step.value = None;
    }
    if let Some(why) = step.value.iter().chain(step.changed.values()).find_map(unreadable) {
        return Err(format!("gives a value that {why}"));
    }
    if reported.is_unwatched && step == Step::default() {
        return Err("has an argument that is too large to compare".to_owned());
    }
    Ok(step)
}

/// The name under which a statement's habits are kept.
pub(super) fn habits_key(statement: &Statement) -> &str {
    statement.call().map_or("", |call| &call.name)
}

fn answered<'a>(cases: impl Iterator<Item = &'a Case>) -> Vec<(Statement, Step)> {
    let mut all = Vec::new();
    for case in cases.filter(|case| !case.is_doctest()) {
        let golden = case.answer().and_then(|golden| golden.bytes.as_deref()).unwrap_or_default();
        let statements = call::parse(&decode(&case.run.stdin)).unwrap_or_default();
        all.extend(statements.into_iter().zip(steps_of(&decode(golden)).unwrap_or_default()));
    }
    all
}

/// What each function does in any of `cases`. `tolerance` is the suite's, if it sets one.
pub fn habits<'a>(
    signatures: &Signatures,
    cases: impl Iterator<Item = &'a Case>,
    tolerance: Option<f64>,
) -> BTreeMap<String, Habits> {
    let mut all: BTreeMap<String, (Habits, f64)> = BTreeMap::new();
    for (statement, step) in answered(cases) {
        let (habits, largest) = all.entry(habits_key(&statement).to_owned()).or_default();
        habits.prints |= !step.printed.is_empty();
        habits.changes.extend(step.changed.keys());
        let numbers = step
            .value
            .iter()
            .chain(step.changed.values())
            .flat_map(Value::walk)
            .filter_map(Value::number);
        *largest =
            numbers.filter(|it| it.is_finite()).fold(*largest, |most, it| most.max(it.abs()));
    }
    let with_tolerance = |(name, (habits, largest)): (String, (Habits, f64))| {
        let routines = signatures.routines.iter().filter(|it| it.name == name || name.is_empty());
        let mut types =
            routines.flat_map(|it| it.parameters.iter().map(|it| &it.of).chain([&it.result]));
        let is_single = types.any(|of| of.any(&|it| it.kind == TypeKind::Float { bits: 32 }));
        let mut usual = Tolerance::default();
        if is_single {
            usual = Tolerance { relative: SINGLE_PRECISION, absolute: SINGLE_PRECISION / 10.0 };
        }
        // Where every answer is tiny, as in physics, 0 is not close enough.
        usual.absolute *= if largest > 0.0 { largest.min(1.0) } else { 1.0 };
        let tolerance = tolerance.map_or(usual, |it| Tolerance { relative: it, absolute: it });
        (name, Habits { tolerance, ..habits })
    };
    all.into_iter().map(with_tolerance).collect()
}

/// What the answers to a part's calls ask of students that its author may not mean.
/// It is an error if they ask nothing.
pub fn doubts_about(cases: &[Case]) -> Result<Vec<String>, String> {
    let all = answered(cases.iter());
    if !all.is_empty() && all.iter().all(|(_, step)| *step == Step::default()) {
        return Err(
            "no call returns, prints, changes or raises anything, so any function with the \
                    right name would pass: add a line that shows the result"
                .to_owned(),
        );
    }
    let mut doubts = Vec::new();
    for (statement, step) in all {
        let name = habits_key(&statement);
        if let Some(kind) = step.raised.first() {
            doubts.push(format!("`{name}` raises {kind} on a call, so a student's must too"));
        }
        if step.value.is_some() && !step.printed.is_empty() {
            doubts.push(format!("`{name}` prints as well as returning, so a student's must too"));
        }
        if let Some(place) = step.changed.keys().next().filter(|_| step.value.is_some()) {
            doubts.push(format!(
                "`{name}` changes argument {} as well as returning, so a student's must too",
                place + 1
            ));
        }
    }
    doubts.sort();
    doubts.dedup();
    Ok(doubts)
}
