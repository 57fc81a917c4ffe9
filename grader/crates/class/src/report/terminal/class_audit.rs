//! What a graded class shows about its suite.

use super::class::show_suspect_cases;
use super::screen::one_column;
use super::{BAD, GOOD, HEADING, PLAIN, QUIET, Screen, Verbosity, WAITING};
use crate::Results;
use crate::report::behaviour;
use model::text::{count, decode, excerpt, list};
use model::{CatchingInput, ClassAudit};

/// The report of `grader audit --class`, and whether it finds fault with the suite.
pub fn class_audit(audit: &ClassAudit, results: &Results, verbosity: Verbosity) -> (Screen, bool) {
    let mut screen = Screen::default();
    show_suspect_cases(&mut screen, results, verbosity);
    for input in audit.suspects.iter().take(verbosity.limit(1)) {
        show_suspect(&mut screen, input, audit.accepted, verbosity);
    }
    let faults: Vec<_> = audit.faults.iter().map(ToString::to_string).collect();
    screen.section(BAD, "Faults of the suite", one_column(&faults), usize::MAX);
    let not_hunted = audit.not_hunted.iter().map(|(id, why)| vec![id.clone(), why.clone()]);
    screen.section(WAITING, "Could not be hunted in", not_hunted.collect(), verbosity.limit(5));
    for (number, input) in (1..).zip(&audit.proposals) {
        let caught = count(input.catches.len(), "program");
        screen.heading(HEADING, format!("New case {number}, for {}, catches {caught}", input.part));
        screen.line(PLAIN, format!("  {}", list(&input.catches, verbosity.limit(5))));
        show_input(&mut screen, input, verbosity);
    }
    let accepted = count(audit.accepted, "program");
    if audit.wrong.is_empty() {
        let style = if audit.suspects.is_empty() { GOOD } else { WAITING };
        screen
            .heading(style, format!("Of {accepted} with full marks, none was shown to be wrong."));
    } else {
        let wrong = audit.wrong.len();
        screen.heading(BAD, format!("Wrong programs have full marks: {wrong} of {accepted}."));
        screen.line(PLAIN, list(&audit.wrong, usize::MAX));
    }
    if let Some(lack) = audit.lack {
        screen.line(WAITING, "Only the suite's own cases could be tried.");
        screen.line(WAITING, lack.to_string());
    }
    let is_sound = audit.wrong.is_empty()
        && audit.suspects.is_empty()
        && audit.faults.is_empty()
        && behaviour::suspect_cases(results).is_empty();
    (screen, !is_sound)
}

fn show_suspect(screen: &mut Screen, input: &CatchingInput, accepted: usize, verbosity: Verbosity) {
    let failing = input.catches.len();
    screen.heading(BAD, "The reference is the suspect");
    screen.line(PLAIN, format!("  {failing} of {accepted} with full marks disagree with it here."));
    screen.line(PLAIN, "  Check its answer, and that the handout allows this input.");
    screen.line(PLAIN, format!("  {}", list(&input.catches, verbosity.limit(5))));
    show_input(screen, input, verbosity);
}

fn show_input(screen: &mut Screen, input: &CatchingInput, verbosity: Verbosity) {
    let run = &input.case.run;
    let answer = input.case.answer().and_then(|golden| golden.bytes.clone()).unwrap_or_default();
    let mut texts = Vec::new();
    if !run.args.is_empty() {
        texts.push(("Arguments".to_owned(), run.args.join(" ")));
    }
    texts.push(("Input".to_owned(), decode(&run.stdin)));
    texts.push(("The reference's answer".to_owned(), decode(&answer)));
    if let Some((output, programs)) = &input.commonest {
        texts.push((format!("The answer of {}", count(*programs, "program")), output.clone()));
    }
    for (title, text) in texts {
        screen.line(QUIET, format!("  {title}:"));
        screen.block(4, &excerpt(&text, verbosity.limit(12)));
    }
}
