//! Says why a function cannot be called: it is missing, misspelt, declared otherwise, or broken.

use super::judge::Callee;
use super::reply::{Broken, Reported};
use crate::build::calls::{Cut, Manifest};
use model::text::{clip, has_word, list};
use model::{
    Failure, FailureKind, FindingKind, Language, Routine, RoutineKind, Signatures, SourceSpan,
};
use source::call::Statement;
use source::definitions::{Definition, definitions};

/// The failure of a statement whose function could not be run at all.
pub fn failure(callee: Callee, reported: &Reported) -> Option<Failure> {
    if reported.broken.is_none() && reported.unusable.is_none() {
        return None;
    }
    let cuts = Manifest::of(callee.program).cuts;
    match &reported.broken {
        Some(Broken::Cut(number)) => return cuts.get(*number).map(Cut::failure),
        Some(Broken::Error(message, at)) => {
            return Some(
                Cut { name: String::new(), message: message.clone(), at: at.clone() }.failure(),
            );
        }
        None => {}
    }
    let (name, why) = reported.unusable.as_ref()?;
    if let Some(cut) = cuts.iter().find(|cut| cut.name == *name) {
        return Some(cut.failure());
    }
    let (message, at) = describe(callee, name, why);
    // What was blanked may be the reason, and then its error is what the student has to see.
    if let Some(cut) = cuts
        .iter()
        .find(|cut| cut.name.is_empty())
        .filter(|_| !["", "parameters"].contains(&why.as_str()))
    {
        return Some(cut.failure());
    }
    let mut failure = Failure::new(FailureKind::WrongAnswer, message).at(at);
    failure.findings[0].kind = FindingKind::Signature;
    Some(failure)
}

/// Each of the student's definitions, those in the file that has `name` first.
fn own_definitions(callee: Callee, name: &str) -> Vec<(Definition, SourceSpan)> {
    let homes = Manifest::of(callee.program).homes;
    let mut files = Vec::from_iter(callee.sources.files());
    files.retain(|(path, _)| callee.signatures.language.has_file(path));
    files.sort_by_key(|(path, _)| {
        (homes.get(name).is_none_or(|home| home != path), homes.values().all(|home| home != path))
    });
    let placed =
        |path: &str, it: Definition| (SourceSpan { file: path.to_owned(), line: it.line }, it);
    let all = files.into_iter().flat_map(|(path, text)| {
        definitions(path, text).into_iter().map(move |it| placed(path, it))
    });
    all.map(|(at, definition)| (definition, at)).collect()
}

fn describe(callee: Callee, name: &str, why: &str) -> (String, Option<SourceSpan>) {
    let routines = &callee.signatures.routines;
    let routine = routines.iter().find(|it| it.name == name);
    let own = own_definitions(callee, name);
    let class = routine.map_or("", |it| if it.has_receiver() { it.class.as_str() } else { "" });
    let is_python = callee.signatures.language == Language::Python;
    let is_constructor = routine.is_some_and(|it| it.kind == RoutineKind::Constructor);
    let is_it = |it: &Definition| match is_constructor {
        true => it.class == name && (it.name == name || it.name == "__init__"),
        false => it.name == name && (is_python || class.is_empty() || it.class == class),
    };
    let mut same = Vec::from_iter(own.iter().filter(|(it, _)| is_it(it)));
    same.extend(own.iter().filter(|(it, _)| it.name == name && !it.is_function));
    // In Python, the last definition in a file is the one that counts.
    let found = same
        .iter()
        .rfind(|it| is_python && it.1.file == same[0].1.file && it.0.is_function)
        .or(same.first());
    let should = routine
        .map(|it| format!(", and it should be `{}`", clip(&it.header, 120)))
        .unwrap_or_default();
    let is_declared_alike = |own: &Definition| routine.is_some_and(|it| it.header == own.header);
    let is_unknown = |own: &Definition| {
        let words = ["not been declared", "not declared", "not name a type", "unknown type name"];
        own.name == name && has_word(why, name) && words.iter().any(|it| why.contains(it))
    };
    match found {
        Some((it, at)) if why == "parameters" && is_declared_alike(it) => (
            format!(
                "`{name}` cannot take the call's arguments: check the names of their types and fields, and what their classes extend"
            ),
            Some(at.clone()),
        ),
        Some((it, at)) if why == "parameters" => (
            format!(
                "`{name}` takes other parameters: yours is `{}`{should}",
                clip(&it.header, 120)
            ),
            Some(at.clone()),
        ),
        Some((it, at)) if !why.is_empty() && !is_unknown(it) => (
            format!(
                "`{name}` is declared in another way ({why}): yours is `{}`{should}",
                clip(&it.header, 120)
            ),
            Some(at.clone()),
        ),
        Some((_, at)) => (
            format!(
                "`{name}` is inside another function, class or namespace, where the call cannot reach it"
            ),
            Some(at.clone()),
        ),
        None => missing(routines, routine, name, why, &own),
    }
}

fn missing(
    routines: &[Routine],
    routine: Option<&Routine>,
    name: &str,
    why: &str,
    own: &[(Definition, SourceSpan)],
) -> (String, Option<SourceSpan>) {
    let what = match routine.map(|it| it.kind) {
        Some(RoutineKind::Constructor) => "class",
        Some(RoutineKind::Method) => "method",
        Some(RoutineKind::Function) => "function",
        Some(RoutineKind::Field) | None => "name",
    };
    let is_alike = |it: &Definition| what == "name" || it.is_function == (what != "class");
    let is_spare = |it: &Definition| routines.iter().all(|wanted| wanted.name != it.name);
    let spare = own.iter().filter(|(it, _)| is_alike(it) && is_spare(it));
    match nearest(name, spare.map(|found| (found.0.name.as_str(), found))) {
        Some((it, at)) => (
            format!(
                "there is no {what} `{name}`, but `{}` is nearly that name: rename it",
                it.name
            ),
            Some(at.clone()),
        ),
        // A method may be inherited, or declared and never defined.
        None if routine.is_some_and(Routine::has_receiver)
            && !["", "parameters"].contains(&why) =>
        {
            (format!("there is no {what} `{name}` that fits the call ({why})"), None)
        }
        None => (format!("there is no {what} `{name}`"), None),
    }
}

/// What has the name that is most like `wanted`, if a slip could explain the difference.
fn nearest<'a, T>(wanted: &str, named: impl Iterator<Item = (&'a str, T)>) -> Option<T> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let wanted = plain(wanted);
    let most = if wanted.len() < 6 { 1 } else { 2 };
    let distance = |name: &str| match plain(name) {
        name if name.len().min(wanted.len()) >= 4
            && (name.contains(&wanted) || wanted.contains(&name))
            && name != wanted =>
        {
            most
        }
        name => strsim::osa_distance(&name, &wanted),
    };
    named
        .map(|(name, it)| (distance(name), it))
        .filter(|(distance, _)| *distance <= most)
        .min_by_key(|it| it.0)
        .map(|it| it.1)
}

/// Gives a failure that is about a whole function the line of its definition.
pub fn at_definition(callee: Callee, statement: &Statement, failure: Failure) -> Failure {
    let Some(call) = statement.call().filter(|_| failure.findings[0].kind == FindingKind::NoReturn)
    else {
        return failure;
    };
    let own = own_definitions(callee, &call.name);
    failure.at(own.into_iter().find(|(it, _)| it.name == call.name).map(|(_, at)| at))
}

/// The error for a call of something that the reference lacks.
pub fn not_in_reference(signatures: &Signatures, name: &str) -> String {
    let mut names = Vec::from_iter(signatures.routines.iter().map(|it| it.name.as_str()));
    names.dedup();
    match nearest(name, names.iter().map(|it| (*it, *it))) {
        _ if name.is_empty() => "it calls nothing that the reference defines".to_owned(),
        Some(near) if near == name => {
            format!("`{name}` is a method: make an object first, and call it on that")
        }
        Some(near) => format!("the reference has no `{name}`: did you mean `{near}`?"),
        None => format!("the reference has no `{name}`; it has {}", list(names, 8)),
    }
}
