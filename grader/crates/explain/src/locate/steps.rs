//! Makes a short table of one run, for a failure that has no known cause.

use model::text::{clip, decode, one_line};
use model::{Channel, FailureKind, Language, StepRow, StepTable};
use source::syntax::sites::Role;

use super::output::{Output, show};
use crate::Found;
use crate::traced::sources::OwnSources;
use crate::traced::{Change, Step, Trace, Traced};

/// How many steps are shown from the start, and from before the wrong output.
const ROWS: [usize; 2] = [4, 10];
const MOST_VARIABLES: usize = 6;
const LONGEST_CODE: usize = 48;
const LONGEST_VALUE: usize = 28;
/// The runtimes report no more steps than this.
const MOST_WATCHED: usize = 2000;

/// `None` unless a build with variables does just what the graded one did.
pub fn table(traced: &Traced, found: &Found) -> Option<StepTable> {
    let watched = traced.with_variables()?;
    let trace = watched.trace(&found.case, Change::None, watched.steps())?;
    if !is_same_run(&trace, found) {
        return None;
    }
    let output = Output::of(&watched, &trace);
    let wrong = output.and_then(|it| it.first_wrong_step());
    let is_cut = wrong.is_none() && trace.steps.len() >= MOST_WATCHED / 2;
    let sources = &watched.sources;
    let steps = trace.steps.iter().enumerate().take(wrong.map_or(usize::MAX, |it| it + 1));
    let mut steps = Vec::from_iter(steps.filter(|(_, step)| code(sources, step).is_some()));
    // One declaration may give several values.
    steps.dedup_by(|(_, later), (_, earlier)| {
        later.site > earlier.site && code(sources, later) == code(sources, earlier)
    });
    let most = ROWS[0] + ROWS[1];
    let skipped = if is_cut { 0 } else { steps.len().saturating_sub(most) };
    steps.drain(ROWS[0].min(steps.len())..(ROWS[0] + skipped).min(steps.len()));
    steps.truncate(most);

    let variables = columns(&watched, &steps);
    let mut rows = Vec::new();
    for (place, (number, step)) in steps.into_iter().enumerate() {
        let at = sources.place(step.site)?;
        let printed = trace.pieces.iter().filter(|piece| piece.step == Some(number));
        let printed: String = printed.map(|piece| piece.text.as_str()).collect();
        rows.push(StepRow {
            skipped: if place == ROWS[0] { skipped } else { 0 },
            file: at.file,
            line: at.line,
            code: clip(
                &Vec::from_iter(code(sources, step)?.split_whitespace()).join(" "),
                LONGEST_CODE,
            ),
            values: variables
                .iter()
                .map(|name| clip(&one_line(value(step, name)), LONGEST_VALUE))
                .collect(),
            result: match step.test {
                Some(value) => value.to_string(),
                None if printed.is_empty() => String::new(),
                None => format!("prints {}", show(&printed)),
            },
        });
    }
    (!rows.is_empty()).then_some(StepTable { variables, rows, goes_on: is_cut })
}

/// The text to show for a step. `None` for the clauses of a `for`, which its condition stands for.
fn code<'s>(sources: &'s OwnSources, step: &Step) -> Option<&'s str> {
    let (file, site) = sources.site(step.site)?;
    match site.role {
        Role::Statement | Role::Print | Role::Condition => Some(sources.text(step.site)),
        Role::Value => {
            let line = file.text.lines().nth(site.line as usize - 1)?.trim();
            Some(line)
                .filter(|it| file.language == Language::Python || !model::text::has_word(it, "for"))
        }
        _ => None,
    }
}

fn is_same_run(trace: &Trace, found: &Found) -> bool {
    let kind = trace.outcome.as_ref().map(|outcome| outcome.failure_kind());
    match found.outcome.failure_kind() {
        Some(FailureKind::WrongAnswer) if !found.case.is_call() && !found.output.is_empty() => {
            kind == Some(Some(FailureKind::WrongAnswer))
                && (trace.output() == decode(&found.output)
                    || found.case.run().answer_channel() != Channel::Stdout)
        }
        Some(FailureKind::WrongAnswer) => {
            trace.outcome.as_ref().is_some_and(|it| it.message() == found.outcome.message())
        }
        Some(own) if super::may_be_a_loop(own) => kind.is_none(),
        own => kind == Some(own),
    }
}

fn value<'s>(step: &'s Step, name: &str) -> &'s str {
    step.values.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
}

/// The variables that the steps name or change most, in the order in which they appear.
fn columns(traced: &Traced, steps: &[(usize, &Step)]) -> Vec<String> {
    let mut names: Vec<&String> = Vec::new();
    for (name, _) in steps.iter().flat_map(|(_, step)| &step.values) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let interest = |name: &str| {
        let named = steps
            .iter()
            .filter(|(_, it)| model::text::has_word(traced.sources.text(it.site), name));
        let changes =
            steps.windows(2).filter(|pair| value(pair[0].1, name) != value(pair[1].1, name));
        2 * named.count() + changes.count()
    };
    let mut best = names.clone();
    best.sort_by_key(|name| std::cmp::Reverse(interest(name)));
    best.truncate(MOST_VARIABLES);
    names.into_iter().filter(|name| best.contains(name)).cloned().collect()
}
