//! The report of `grader audit --mutants`.

use model::text::{clip, count, decode, excerpt, quote};
use model::{MutantAudit, Survivor};

use super::{BAD, GOOD, HEADING, PLAIN, QUIET, Screen, Verbosity, WAITING};

/// The survivors, the cases that would catch them, and the verdict.
pub fn mutant_audit(audit: &MutantAudit, verbosity: Verbosity) -> Screen {
    let mut screen = Screen::default();
    let (wrong, unknown): (Vec<_>, Vec<_>) =
        audit.survivors.iter().partition(|it| it.input.is_some());
    let rows = |survivors: &[&Survivor]| survivors.iter().map(|it| row(it)).collect();
    screen.section(BAD, "Wrong, and no scored case catches it", rows(&wrong), verbosity.limit(12));
    if verbosity == Verbosity::Verbose {
        screen.section(
            QUIET,
            "No input that was tried tells it from the reference",
            rows(&unknown),
            usize::MAX,
        );
    }
    let faults = audit.faults.iter().map(|fault| vec![fault.to_string()]);
    screen.section(BAD, "Faults of the suite", faults.collect(), usize::MAX);
    for (number, input) in (1..).zip(&audit.inputs) {
        let caught = count(input.catches.len(), "mutant");
        screen.heading(HEADING, format!("New case {number}, for {}, catches {caught}", input.part));
        screen.block(2, &excerpt(&decode(&input.case.run.stdin), verbosity.limit(12)));
    }
    let caught = audit.mutants - audit.survivors.len();
    let verdict = match wrong.len() {
        0 => "None of the others was shown to be wrong.".to_owned(),
        wrong => format!("Of the others, {wrong} can be shown to be wrong."),
    };
    let style = if !wrong.is_empty() {
        BAD
    } else if audit.lack.is_some() && !unknown.is_empty() {
        WAITING
    } else {
        GOOD
    };
    let summary = format!("The scored cases catch {caught} of {}.", count(audit.mutants, "mutant"));
    screen.heading(
        style,
        if audit.survivors.is_empty() { summary } else { format!("{summary} {verdict}") },
    );
    match audit.lack {
        _ if unknown.is_empty() => {}
        Some(lack) => screen.line(WAITING, format!("No new input could be tried. {lack}")),
        None => screen.line(
            PLAIN,
            format!(
                "No input that was tried tells {} from the reference, so they are not held against the suite.",
                unknown.len()
            ),
        ),
    }
    screen
}

fn row(Survivor { file, line, after, input, .. }: &Survivor) -> Vec<String> {
    let on = input.as_ref().map(|input| format!("fails on {}", quote(&clip(input.trim_end(), 40))));
    vec![format!("{file}:{line}"), clip(after, 70), on.unwrap_or_default()]
}
