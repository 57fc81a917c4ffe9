//! Compares what a doctest's examples showed with their answers, by `doctest`'s rules.

use std::collections::BTreeSet;

use super::{Example, examples};
use crate::calls::compare::agrees;
use crate::calls::judge::{Callee, prints_instead, unfinished, unwanted};
use crate::calls::reply::{Raised, Reply, Reported};
use crate::calls::unusable;
use crate::judge::PreparedCase;
use model::text::contrast::quote_both;
use model::text::{clip, decode, one_line, quote};
use model::{Comparing, Execution, Failure, FailureKind, Limits, Outcome, Tolerance, Value};
use source::call::{NameUses, parse_value};

const TRACEBACK: &str = "Traceback (most recent call last):\n";

/// Judges a run. Its stdout becomes the case's own examples, with what they showed.
pub fn judge(
    callee: Callee,
    case: &PreparedCase,
    limits: &Limits,
    execution: &mut Execution,
) -> Outcome {
    let [all, own] =
        [&case.run().stdin, &case.golden].map(|text| examples(&decode(text)).unwrap_or_default());
    let printers = callee.signatures.printers.as_deref().map(|it| with_variables(it, &all));
    let never_prints = |example: &Example| {
        let uses = NameUses::of(&example.source);
        printers.as_ref().is_some_and(|printers| !uses.mentioned().any(|it| printers.contains(it)))
    };
    let reply = Reply::read(&execution.stdout, all.len());
    let finished = reply.stopped_in().unwrap_or(reply.steps.len());
    let (earlier, later) =
        reply.steps[..finished].split_at(all.len().saturating_sub(own.len()).min(finished));
    let wants_silence = |example: &Example| {
        let comparing = &case.expect.checking.comparing;
        matches!(comparing, Comparing::Doctest { printing, .. } if example.wants_silence(printing))
    };
    let mut first = own.iter().zip(later).find_map(|(example, reported)| {
        let said =
            Some(&reported.printed).filter(|it| !it.trim().is_empty() && wants_silence(example));
        let noise = |said: &String| {
            let message = format!(
                "{} prints {}, but should print nothing",
                subject(example),
                quote(said.trim())
            );
            Failure::new(FailureKind::WrongAnswer, message)
        };
        difference(callee, example, reported, never_prints(example)).or(said.map(noise))
    });
    let last = reply.stopped_in().map(|at| one_line(&all[at].source));
    first = first.or_else(|| unfinished(&reply, all.len(), execution, limits, last));
    // An earlier example that could not run is the reason why a later one finds no variable.
    let cause = first
        .as_ref()
        .and_then(|_| earlier.iter().find_map(|reported| unusable::failure(callee, reported)));
    let shown = own.iter().zip(later).map(|(example, reported)| match &reported.raised {
        Some(raised) => format!("{}{TRACEBACK}{}", example.prompted(), headline(raised)),
        None if never_prints(example) => example.prompted() + &reported.shown,
        None => example.prompted() + &reported.printed,
    });
    execution.stdout = String::from_iter(shown).into();
    cause.or(first).map_or(Outcome::passed(), Outcome::Failed)
}

/// `printers`, and each name that an example makes from one.
fn with_variables(printers: &[String], examples: &[Example]) -> BTreeSet<String> {
    let mut all = BTreeSet::from_iter(printers.iter().cloned());
    if all.is_empty() {
        return all;
    }
    for uses in examples.iter().map(|example| NameUses::of(&example.source)) {
        if uses.mentioned().any(|name| all.contains(name)) {
            all.extend(uses.assigned.into_iter().chain(uses.defined));
        }
    }
    all
}

fn subject(example: &Example) -> String {
    format!("`{}`", one_line(&clip(&example.source, 60)))
}

fn headline(raised: &Raised) -> String {
    let colon = if raised.message.is_empty() { "" } else { ": " };
    format!("{}{colon}{}\n", raised.kinds[0], raised.message)
}

/// The exception that an example wants, without its module: the student's file may have any name.
fn wanted_exception(example: &Example) -> Option<&str> {
    let (heading, rest) = example.want.split_once('\n')?;
    let mut rest = Some(rest)
        .filter(|_| heading.starts_with("Traceback (") && heading.trim_end().ends_with("):"))?;
    while !rest.starts_with(|it: char| it.is_alphanumeric() || it == '_') {
        rest = rest.split_once('\n')?.1;
    }
    let name = rest.split([':', '\n']).next()?;
    Some(&rest[name.trim_end_matches('.').rfind('.').map_or(0, |dot| dot + 1)..])
}

fn difference(
    callee: Callee,
    example: &Example,
    reported: &Reported,
    never_prints: bool,
) -> Option<Failure> {
    let subject = subject(example);
    let wrong = |message: String| {
        Some(Failure::new(FailureKind::WrongAnswer, format!("{subject} {message}")))
    };
    let name = |headline: &str| headline.split([':', '\n']).next().map(String::from);
    match (wanted_exception(example), &reported.raised) {
        (Some(want), Some(raised)) if matches(example, want, &headline(raised)) => return None,
        (Some(want), Some(raised))
            if example.has_option("IGNORE_EXCEPTION_DETAIL")
                && name(want) == name(&headline(raised)) =>
        {
            return None;
        }
        _ if reported.unusable.is_some() || reported.broken.is_some() => {
            return unusable::failure(callee, reported);
        }
        (Some(want), Some(raised)) => {
            return Some(unwanted(
                &subject,
                raised,
                &format!(", but should raise {}", quote(want)),
            ));
        }
        (Some(want), None) => {
            return wrong(format!("raises nothing, but should raise {}", quote(want)));
        }
        (None, Some(raised)) => return Some(unwanted(&subject, raised, "")),
        (None, None) => {}
    }
    // What the student's own code prints is a debug line, unless the answer has it.
    let want = &example.want;
    if matches(example, want, &reported.shown)
        || (!never_prints && matches(example, want, &reported.printed))
    {
        return None;
    }
    let right = parse_value(want.trim()).filter(|_| never_prints && reported.shown.is_empty());
    if let Some(failure) =
        right.and_then(|right| prints_instead(&subject, &reported.printed, &Value::Nothing, &right))
    {
        return Some(failure);
    }
    if let Some(Value::Text(text)) = parse_value(reported.shown.trim())
        && matches(example, want, &text)
    {
        return wrong(format!("returns {}, but should print it", quote(&text)));
    }
    let found = if never_prints { &reported.shown } else { &reported.printed };
    let [own, right] =
        quote_both(found.trim_end_matches('\n').as_bytes(), want.trim_end_matches('\n').as_bytes());
    let or_nothing =
        |text: &str, quoted: String| if text.is_empty() { "nothing".to_owned() } else { quoted };
    wrong(format!("shows {}, but should show {}", or_nothing(found, own), or_nothing(want, right)))
}

fn matches(example: &Example, want: &str, got: &str) -> bool {
    // Nobody can see a space at the end of a line, in the file or on the screen.
    let trimmed =
        |text: &str| String::from_iter(text.lines().map(|it| format!("{}\n", it.trim_end())));
    let (mut want, mut got) = (trimmed(want), trimmed(got));
    if !example.has_option("DONT_ACCEPT_BLANKLINE") {
        want = String::from_iter(
            want.split_inclusive('\n').map(|it| if it == "<BLANKLINE>\n" { "\n" } else { it }),
        );
    }
    let is_truth = matches!((&*want, &*got), ("1\n", "True\n") | ("0\n", "False\n"));
    if is_same_value(&want, &got) || (is_truth && !example.has_option("DONT_ACCEPT_TRUE_FOR_1")) {
        return true;
    }
    if example.has_option("NORMALIZE_WHITESPACE") {
        [want, got] = [want, got].map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
    }
    want == got || (example.has_option("ELLIPSIS") && matches_with_dots(&want, &got))
}

/// Whether they differ only in the order of a set or a map, or in the last digits of a long float.
fn is_same_value(want: &str, got: &str) -> bool {
    let [Some(wanted), Some(found)] =
        [want, got].map(|text| parse_value(text.trim_end()).map(Value::sorted))
    else {
        return false;
    };
    let is_rounded = |it: &Value| matches!(it, Value::Float(_)) && it.to_string().len() > 14;
    let may_vary = |value: &Value| {
        value.walk().any(|it| matches!(it, Value::Set(_) | Value::Map(_)) || is_rounded(it))
    };
    let floats = |value: &Value| value.walk().filter(|it| matches!(it, Value::Float(_))).count();
    let tolerance = Tolerance { relative: 1e-12, absolute: 0.0 };
    (may_vary(&wanted) || may_vary(&found))
        && floats(&wanted) == floats(&found)
        && agrees(&found, &wanted, tolerance)
}

fn matches_with_dots(want: &str, got: &str) -> bool {
    let pieces: Vec<_> = want.split("...").collect();
    let [first, middle @ .., last] = &pieces[..] else { return false };
    let rest = got.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    rest.and_then(|rest| {
        middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))
    })
    .is_some()
}
