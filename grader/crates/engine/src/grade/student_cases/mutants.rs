//! Chooses mutants of the reference for students' cases to catch.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use model::text::decode;
use model::{FailureKind, Language, Limits, Tree, Work};
use source::edits::{self, EditKind};

use super::fault::Fault;
use super::models::Known;
use super::oracle::{checked_build, failure_on};
use super::wrong::{Origin, Wrong};
use crate::grade::Runner;

/// How many mutants are tried, where a build is quick and where it is slow.
const CANDIDATES: [usize; 2] = [64, 24];
const MOST_MUTANTS: usize = 16;
/// On a short input, a mutant that takes longer has an endless loop.
const QUICK: Duration = Duration::from_millis(1500);

/// Those that fewest known inputs catch, and first one for each set of such inputs.
pub fn choose(
    reference: &Runner,
    known: &[Known],
    flags: &str,
    limits: Limits,
) -> Result<Vec<Wrong>, Fault> {
    let candidates = candidates(reference)?;
    if candidates.is_empty() {
        return Err(Fault::of_suite(
            "it has no wrong example that a case can catch, and its reference has nothing to mutate",
        ));
    }
    let try_one = |(files, kind): &(Tree, EditKind)| {
        let program = checked_build(reference, files, flags)?;
        let runner = reference.with_program(&program);
        let mut caught_by = Vec::new();
        for (place, known) in known.iter().enumerate() {
            match failure_on(&runner, &known.case, limits.with_time(QUICK)) {
                Ok(None) => {}
                Ok(Some(FailureKind::WrongAnswer | FailureKind::Crashed)) => caught_by.push(place),
                // Whether a slow one passes a limit would depend on the machine.
                Ok(Some(_)) => return None,
                Err(fault) => return Some(Err(fault)),
            }
        }
        (!caught_by.is_empty())
            .then_some(Ok(Wrong { origin: Origin::Mutant(program, *kind), caught_by }))
    };
    // The pool's threads may all be waiting for this choice.
    let mut all = std::thread::scope(|scope| {
        let shares =
            candidates.chunks(candidates.len().div_ceil(rayon::current_num_threads().min(8)));
        let threads = Vec::from_iter(
            shares.map(|share| scope.spawn(|| Vec::from_iter(share.iter().filter_map(try_one)))),
        );
        let done = threads
            .into_iter()
            .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        done.flatten().collect::<Result<Vec<_>, _>>()
    })?;
    if all.is_empty() {
        return Err(Fault::of_suite(
            "it has no wrong example that a case can catch, and no case of its own that catches a mutant of its reference",
        ));
    }
    let mut seen = HashSet::new();
    let mut ranked =
        Vec::from_iter(all.drain(..).map(|it| (!seen.insert(it.caught_by.clone()), it)));
    ranked.sort_by_key(|(is_repeat, it)| {
        (it.caught_by.len() == known.len(), *is_repeat, it.caught_by.len())
    });
    let subtle = ranked.iter().filter(|it| it.1.caught_by.len() < known.len()).count();
    // One that every input catches is worth having, so that any valid case earns something.
    all.extend(ranked.into_iter().map(|it| it.1));
    let easy = all.split_off(subtle);
    all.truncate(MOST_MUTANTS - 1);
    let room = if all.is_empty() { MOST_MUTANTS } else { 1 };
    all.extend(easy.into_iter().take(room));
    Ok(all)
}

/// The changed file of each mutant, from all over the reference.
fn candidates(reference: &Runner) -> Result<Vec<(Tree, EditKind)>, Fault> {
    let program = reference.program()?;
    let Work::Sources(own) = &reference.submission.work else { return Ok(Vec::new()) };
    let (mut all, mut is_slow) = (Vec::new(), false);
    for (path, bytes) in
        program.sources().files().filter(|(path, _)| own.find(model::file_name(path)).is_some())
    {
        let is_given = [&reference.spec.provided, &reference.spec.protected]
            .iter()
            .any(|it| it.get(path) == Some(bytes));
        let Some(language) = Language::of(path).filter(|_| !is_given) else { continue };
        is_slow |= matches!(language, Language::Cpp | Language::Java);
        let text = Arc::new(decode(bytes));
        let mutants = edits::mutants(language, &text).into_iter();
        // A wrong name or a missing statement is mostly caught by any input at all.
        let subtle =
            mutants.filter(|it| !matches!(it.kind, EditKind::Variable | EditKind::OffByOne));
        all.extend(subtle.map(|edit| (path, text.clone(), edit)));
    }
    let chosen = edits::spread(all, CANDIDATES[usize::from(is_slow)]).into_iter();
    Ok(chosen
        .map(|(path, text, edit)| (Tree::from_iter([(path, edit.apply_to(&text))]), edit.kind))
        .collect())
}
