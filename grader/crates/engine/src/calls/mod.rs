//! Cases that call a student's functions.
//!
//! # Design
//!
//! A call is an ordinary case. Its input is the call's text, and its golden output is an `answer`.
//! So hunts, valgrind, kits and the rest treat it as any other. Only two steps differ:
//!
//! - [`job`] puts the call in a file for the driver that `build::calls` made. In Java, C and C++,
//!   `typed` first fits it to the reference's signatures.
//! - [`judge`] reads the driver's `reply`, and compares it with the answer.
//!
//! The driver shares a process with the student's code, so a reply is only a claim. It gets no
//! answer, and nothing in a reply can make a check pending.

mod answer;
mod compare;
pub mod doctest;
mod doubt;
mod judge;
mod paste;
mod reference;
mod reply;
mod typed;
mod unusable;

use std::collections::BTreeSet;

pub use answer::{Step, steps_of};
pub use doubt::{doubt_about, helpers_in};
pub use judge::{CallJudge, Callee, judge};
use model::text::{decode, with_line_feeds};
use model::{Case, Comparing, Language, Limits, Pending, RoutineKind, Signatures, Tree};
pub(crate) use paste::c_string;
pub use paste::paste;
pub use reference::{answer_of_reference, doubts_about, habits};
use sandbox::Job;
use source::call::{self, NameUses, Statement};

use crate::build::Program;
use crate::build::calls::CALL_FILE;
use crate::judge::PreparedCase;

/// Each is a variable for the Python driver, which must not change a reference's answer, and what
/// it means if it does.
pub const VARIATIONS: [(&str, &str, &str); 2] = [
    (
        "PATHGRADE_REVERSE_SETS",
        "1",
        "depends on the order of a set, or on chance, so right programs would fail it. If any \
         order is right, write the call as `sorted(f(...))`",
    ),
    (
        "PATHGRADE_TOP_LEVEL",
        "import",
        "depends on whether all the code at the top of the reference runs. Put its tests under \
         `if __name__ == \"__main__\":`, and its set-up in assignments",
    ),
];

/// A call as a case has it: without the indentation that its lines share, and with a line end.
pub fn tidy(text: &str) -> String {
    let text = with_line_feeds(text);
    let filled = text.lines().filter(|line| !line.trim().is_empty());
    let indent = filled.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min();
    let lines = text.lines().map(|line| line.get(indent.unwrap_or(0)..).unwrap_or_default());
    Vec::from_iter(lines).join("\n").trim().to_owned() + "\n"
}

/// The places of the routines that a call uses. The error says why the reference cannot take it.
pub fn routines_used(signatures: &Signatures, text: &str) -> Result<BTreeSet<usize>, String> {
    routines_in(signatures, text, &call::parse(text)?)
}

/// The statements of a call that the reference can take.
fn checked(signatures: &Signatures, text: &str) -> Result<Vec<Statement>, String> {
    let statements = call::parse(text)?;
    routines_in(signatures, text, &statements)?;
    Ok(statements)
}

fn routines_in(
    signatures: &Signatures,
    text: &str,
    statements: &[Statement],
) -> Result<BTreeSet<usize>, String> {
    if signatures.language != Language::Python {
        return Ok(typed::bind(signatures, text, statements)?.routines());
    }
    let used = python_routines(signatures, text);
    if used.is_empty() {
        let name = statements.iter().find_map(|it| it.call()).map_or("", |call| &call.name);
        return Err(unusable::not_in_reference(signatures, name));
    }
    Ok(used)
}

fn python_routines(signatures: &Signatures, text: &str) -> BTreeSet<usize> {
    let uses = NameUses::of(text);
    let is_used = |routine: &model::Routine| match routine.kind {
        RoutineKind::Method => uses.attributes.contains(&routine.name),
        _ if uses.imported.contains(&routine.name) || uses.attributes.contains(&routine.name) => {
            routine.kind != RoutineKind::Field
        }
        _ => uses.used.contains(&routine.name) && !uses.assigned.contains(&routine.name),
    };
    (0..).zip(&signatures.routines).filter(|(_, it)| is_used(it)).map(|(place, _)| place).collect()
}

/// `all`, with only what `cases` use. So a kit does not tell of the reference's helpers.
pub fn signatures_for<'a>(all: &Signatures, cases: impl Iterator<Item = &'a Case>) -> Signatures {
    let mut used = BTreeSet::new();
    let (mut names, mut words) = (BTreeSet::new(), BTreeSet::new());
    for case in cases {
        let text = decode(&case.run.stdin);
        if case.is_doctest() {
            let code = doctest::sources(&text).join("\n");
            used.extend(python_routines(all, &code));
            names.extend(doctest::names_needed(&code));
            words.extend(NameUses::of(&code).mentioned().cloned());
        } else {
            used.extend(routines_used(all, &text).unwrap_or_default());
        }
    }
    let routines = used.into_iter().map(|place| all.routines[place].clone()).collect();
    let mut printers = all.printers.clone();
    printers.iter_mut().for_each(|printers| printers.retain(|name| words.contains(name)));
    Signatures { routines, doctest_names: names.into_iter().collect(), printers, ..all.clone() }
}

/// The job in which `program` makes the call of `case`.
pub fn job(signatures: &Signatures, program: &Program, case: &PreparedCase, limits: Limits) -> Job {
    let text = decode(&case.run().stdin);
    let mut job = program.job(&model::Invocation::default(), limits);
    job.env.extend(case.run().env.clone());
    job.env.insert("PATHGRADE_MODULE".to_owned(), signatures.file.clone());
    let required = Vec::from_iter(signatures.routines.iter().map(model::Routine::top_level_name));
    job.env.insert("PATHGRADE_REQUIRED".to_owned(), required.join(" "));
    let mut called = Vec::from_iter(signatures.routines.iter().map(|it| it.name.as_str()));
    called.extend(signatures.doctest_names.iter().map(String::as_str));
    job.env.insert("PATHGRADE_CALLED".to_owned(), called.join(" "));
    // `judge` reports a call that is not valid, whatever the driver then does.
    let file = match &case.expect.checking.comparing {
        Comparing::Doctest { .. } => {
            Ok([vec!["doctest".into()], doctest::sources(&text)].concat().join("\0"))
        }
        _ => call_file(signatures, &text),
    };
    job.files.graft("", &Tree::from_iter([(CALL_FILE, file.unwrap_or_default())]));
    job
}

fn call_file(signatures: &Signatures, text: &str) -> Result<String, String> {
    let statements = call::parse(text)?;
    if signatures.language == Language::Python {
        let sources = statements.iter().map(|statement| &text[statement.span.clone()]);
        return Ok(Vec::from_iter(["call"].into_iter().chain(sources)).join("\0"));
    }
    Ok(typed::wire(signatures, &typed::bind(signatures, text, &statements)?, text.len()))
}

fn not_valid(why: String) -> Pending {
    Pending::fault(format!("the call is not valid: {why}"))
}
