//! Compares what a call did with its answer, and puts the first difference into words.

use std::collections::BTreeMap;

use super::answer::{self, Step, label, steps_of};
use super::compare::{agrees, remark, shown};
use super::reply::{Raised, Reply};
use super::{doctest, not_valid, unusable};
use crate::build::Program;
use crate::judge::{ExactJudge, PreparedCase, failure};
use crate::problem::{Input, Judge};
use model::text::{clip, decode, one_line, quote};
use model::{
    Comparing, Ending, Execution, Failure, FailureKind, FindingKind, Habits, Language, Limits,
    Outcome, Pending, Signatures, Tree, Value,
};
use source::call::{self, Statement};

/// One submission, as its calls are judged.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub signatures: &'a Signatures,
    pub program: &'a Program,
    /// The student's files, with nothing cut out.
    pub sources: &'a Tree,
    /// It compares what is printed.
    pub text_judge: &'a dyn Judge,
}

/// Judges a run of `case`. Its stdout becomes the text of what the call did.
pub fn judge(
    callee: Callee,
    case: &PreparedCase,
    limits: &Limits,
    execution: &mut Execution,
) -> Result<Outcome, Pending> {
    let (text, golden) = (decode(&case.run().stdin), decode(&case.golden));
    let habits = match &case.expect.checking.comparing {
        Comparing::Call(habits) => habits,
        _ => return Ok(doctest::judge(callee, case, limits, execution)),
    };
    let statements = super::checked(callee.signatures, &text).map_err(not_valid)?;
    let wanted = steps_of(&golden).filter(|steps| steps.len() == statements.len());
    let wanted = wanted
        .ok_or_else(|| Pending::fault("the call's answer is damaged: bless the suite again"))?;
    let reply = Reply::read(&execution.stdout, statements.len());
    let comparer = Comparer { input: &case.input, habits, text_judge: callee.text_judge };
    let mut steps = Vec::new();
    let mut first = None;
    for (place, reported) in reply.steps.iter().enumerate() {
        let (statement, wanted) = (&statements[place], &wanted[place]);
        let found =
            Step::of(reported, &statements, place, callee.signatures.language != Language::Python);
        let subject = subject(&text, &statements, place);
        let is_cut_off = reply.stopped_in() == Some(place);
        let fault = unusable::failure(callee, reported).or_else(|| match is_cut_off {
            true => None,
            false => {
                comparer.difference(&subject, statement, &found, reported.raised.as_ref(), wanted)
            }
        });
        first = first.or(fault.map(|fault| unusable::at_definition(callee, statement, fault)));
        steps.push(comparer.as_compared(statement, found, wanted));
    }
    let last = reply.stopped_in().filter(|_| statements.len() > 1);
    let ending = || {
        unfinished(
            &reply,
            statements.len(),
            execution,
            limits,
            last.map(|it| label(&text, &statements[it])),
        )
    };
    let outcome = first.or_else(ending).map_or(Outcome::passed(), Outcome::Failed);
    execution.stdout = answer::written(&text, &statements, &steps).into();
    Ok(outcome)
}

/// What a message calls the statement at `place`.
fn subject(text: &str, statements: &[Statement], place: usize) -> String {
    match statements {
        [_] => "it".to_owned(),
        _ => format!("`{}` in step {}", clip(&label(text, &statements[place]), 60), place + 1),
    }
}

/// The failure of a run that crashed, passed a limit or exited. `last` is the statement it was in.
pub(super) fn unfinished(
    reply: &Reply,
    statements: usize,
    execution: &Execution,
    limits: &Limits,
    last: Option<String>,
) -> Option<Failure> {
    let failure = failure(execution, limits).or_else(|| match execution.ending {
        _ if reply.is_complete && reply.steps.len() == statements => None,
        Ending::Exited(status) => Some(Failure::new(
            FailureKind::Crashed,
            format!("it ends the program, with status {status}, and does not return"),
        )),
        _ => None,
    })?;
    Some(match last {
        _ if reply.steps.is_empty() => {
            failure.noting("that was in code outside your functions, before the call")
        }
        Some(last) => failure.noting(&format!("that was in or after `{}`", clip(&last, 60))),
        None => failure,
    })
}

/// The failure for an exception that should not be raised. `instead` is what should happen.
pub(super) fn unwanted(subject: &str, raised: &Raised, instead: &str) -> Failure {
    let kind = match raised.kinds[0].as_str() {
        "MemoryError" | "OutOfMemoryError" | "std::bad_alloc" => FailureKind::MemoryLimit,
        _ => FailureKind::Crashed,
    };
    let what = match (raised.kinds[0].as_str(), one_line(&clip(&raised.message, 120))) {
        ("SystemExit", _) => "ends the program".to_owned(),
        ("EOFError" | "NoSuchElementException", said)
            if said.contains("EOF") || said == "No line found" =>
        {
            "reads input, and a call gives it only arguments".to_owned()
        }
        (name, said) if said.is_empty() => format!("raises {name}"),
        (name, said) => format!("raises {name} ({said})"),
    };
    let mut failure =
        Failure::new(kind, format!("{subject} {what}{instead}")).at(raised.at.clone());
    if ["NameError", "UnboundLocalError"].contains(&raised.kinds[0].as_str()) {
        failure.findings[0].kind = FindingKind::Uninitialised;
    }
    failure
}

struct Comparer<'a> {
    input: &'a Input,
    habits: &'a BTreeMap<String, Habits>,
    text_judge: &'a dyn Judge,
}

impl Comparer<'_> {
    fn habits_in(&self, statement: &Statement) -> Habits {
        self.habits.get(super::reference::habits_key(statement)).cloned().unwrap_or_default()
    }

    /// `found`, without what is not compared.
    fn as_compared(&self, statement: &Statement, mut found: Step, wanted: &Step) -> Step {
        let habits = self.habits_in(statement);
        // A function that only prints is wrong to print where the reference says nothing.
        let only_prints = habits.prints && wanted.value.is_none() && wanted.raised.is_empty();
        if wanted.printed.is_empty() && !only_prints {
            found.printed.clear();
        }
        found.value.take_if(|_| wanted.value.is_none() && wanted.raised.is_empty());
        found.changed.retain(|place, _| {
            habits.changes.contains(place) || wanted.changed.contains_key(place)
        });
        found
    }

    fn difference(
        &self,
        subject: &str,
        statement: &Statement,
        all: &Step,
        raised: Option<&Raised>,
        wanted: &Step,
    ) -> Option<Failure> {
        let found = self.as_compared(statement, all.clone(), wanted);
        let tolerance = self.habits_in(statement).tolerance;
        let wrong = |message: String| {
            Failure::new(FailureKind::WrongAnswer, format!("{subject} {message}"))
        };
        let [does, should] =
            if statement.call().is_some() { ["returns", "return"] } else { ["is", "be"] };
        match (wanted.raised.first(), raised) {
            (Some(kind), _) if found.raised.contains(kind) => {}
            (Some(kind), Some(raised)) => {
                return Some(unwanted(subject, raised, &format!(", but should raise {kind}")));
            }
            (Some(kind), None) => {
                let did = found
                    .value
                    .as_ref()
                    .map_or("raises nothing".to_owned(), |it| format!("{does} {}", shown(it)));
                return Some(wrong(format!("{did}, but should raise {kind}")));
            }
            (None, Some(raised)) => {
                let instead =
                    wanted.value.as_ref().map(|it| format!(", but should {should} {}", shown(it)));
                return Some(unwanted(subject, raised, &instead.unwrap_or_default()));
            }
            (None, None) => {}
        }
        if let Some(right) = &wanted.value {
            let Some(own) = &found.value else {
                return Some(wrong(format!(
                    "gives no value, but should {should} {}",
                    shown(right)
                )));
            };
            if !agrees(own, right, tolerance) {
                let failure =
                    wrong(format!("{does} {}, but should {should} {}", shown(own), shown(right)));
                let instead = prints_instead(subject, &all.printed, own, right)
                    .filter(|_| wanted.printed.is_empty());
                return Some(instead.unwrap_or(failure.noting(&remark(own, right, tolerance))));
            }
        }
        if let Ok(Outcome::Failed(failure)) =
            self.text_judge.judge(self.input, found.printed.as_bytes(), wanted.printed.as_bytes())
        {
            let right = shown(&Value::Text(wanted.printed.trim_end().to_owned()));
            return Some(
                match all
                    .value
                    .as_ref()
                    .filter(|it| **it != Value::Nothing && wanted.value.is_none())
                {
                    _ if wanted.printed.is_empty() => {
                        wrong(format!("prints {}, but should print nothing", quote(&found.printed)))
                    }
                    Some(value) if found.printed.is_empty() => {
                        wrong(format!("returns {}, but should print {right}", shown(value)))
                    }
                    _ if found.printed.is_empty() => {
                        wrong(format!("prints nothing, but should print {right}"))
                    }
                    _ => wrong(format!("prints the wrong text: {}", failure.message())),
                },
            );
        }
        wanted.changed.keys().chain(found.changed.keys()).find_map(|place| {
            let argument = format!("argument {}", place + 1);
            match (found.changed.get(place), wanted.changed.get(place)) {
                (Some(own), Some(right)) if agrees(own, right, tolerance) => None,
                (Some(own), Some(right)) => {
                    let failure = wrong(format!(
                        "changes {argument} to {}, but should change it to {}",
                        shown(own),
                        shown(right)
                    ));
                    Some(failure.noting(&remark(own, right, tolerance)))
                }
                (Some(own), None) => Some(wrong(format!(
                    "changes {argument} to {}, but should leave it as it is",
                    shown(own)
                ))),
                (None, right) => Some(wrong(format!(
                    "leaves {argument} as it is, but should change it to {}",
                    shown(right?)
                ))),
            }
        })
    }
}

/// The failure of a function that prints where it should return.
pub(super) fn prints_instead(
    subject: &str,
    printed: &str,
    own: &Value,
    right: &Value,
) -> Option<Failure> {
    let words = |text: &str| {
        let words = text.split(|it: char| !it.is_alphanumeric() && !"-.".contains(it));
        Vec::from_iter(
            words.map(|it| it.trim_end_matches('.').to_lowercase()).filter(|it| !it.is_empty()),
        )
    };
    let last_line = printed.trim_end().lines().last()?;
    let answer = words(&match right {
        Value::Text(text) => text.clone(),
        other => other.to_string(),
    });
    let has_answer =
        words(printed).ends_with(&answer) && (!answer.is_empty() || last_line == right.to_string());
    let (said, right) = (quote(last_line), shown(right));
    let mut failure = Failure::new(
        FailureKind::WrongAnswer,
        match own {
            Value::Nothing if has_answer => format!(
                "{subject} prints {said}, but should return {right}: use `return` in place of printing"
            ),
            Value::Nothing => {
                format!("{subject} prints {said} and returns nothing, but should return {right}")
            }
            _ if has_answer => format!(
                "{subject} prints {said} and returns {}, but should return {right}",
                shown(own)
            ),
            _ => return None,
        },
    );
    if has_answer && *own == Value::Nothing {
        failure.findings[0].kind = FindingKind::NoReturn;
    }
    Some(failure)
}

/// Compares two answers as text, as `grader check` and a hunt's proof of the reference do.
pub struct CallJudge;

impl Judge for CallJudge {
    fn judge(&self, input: &Input, output: &[u8], golden: &[u8]) -> Result<Outcome, Pending> {
        let (text, [found, wanted]) =
            (decode(&input.run().stdin), [output, golden].map(|it| steps_of(&decode(it))));
        let (Comparing::Call(habits), Ok(statements), Some(found), Some(wanted)) =
            (&input.checking.comparing, call::parse(&text), found, wanted)
        else {
            return ExactJudge.judge(input, output, golden);
        };
        let comparer = Comparer { input, habits, text_judge: &ExactJudge };
        let mut steps = statements.iter().zip(&wanted).enumerate();
        let first = steps.find_map(|(place, (statement, wanted))| {
            let found = found.get(place).cloned().unwrap_or_default();
            let raised = Raised { kinds: found.raised.clone(), message: String::new(), at: None };
            let raised = Some(&raised).filter(|it| !it.kinds.is_empty());
            comparer.difference(
                &subject(&text, &statements, place),
                statement,
                &found,
                raised,
                wanted,
            )
        });
        Ok(first.map_or(Outcome::passed(), Outcome::Failed))
    }
}
