//! What an instructor's own suite has to make inputs with, and the pool that is made from that.

use std::collections::HashSet;

use bytes::Bytes;
use engine::calls::doctest;
use engine::grade::Grader;
use engine::judge::{PreparedCase, as_given};
use model::text::decode;
use model::{Case, Invocation, Lack, Part, PoolCase, Suite, SuiteFault, fingerprint};

use super::{Answers, Inputs, OwnGenerator};
use crate::Hunt;
use crate::calls::Shared;
use crate::parts::is_plain_run;

/// Who will see the inputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Viewer {
    /// Nothing comes from a hidden part, and no input is that of a secret case.
    Student,
    Staff,
}

/// The suite's programs that make and answer new inputs. All hunts in a class share them.
pub struct OwnPrograms {
    pub generators: Vec<OwnGenerator>,
    pub(super) answers: Option<Answers>,
    pub(super) hidden_inputs: HashSet<Bytes>,
    pub(super) shared_by_calls: Shared,
}

impl OwnPrograms {
    /// Nothing is built until a hunt needs it.
    pub fn new(grader: &Grader) -> OwnPrograms {
        let suite = &grader.suite;
        let generators = suite.hunt.generators.iter().map(|spec| OwnGenerator::new(grader, spec));
        let inputs = |hidden| {
            let cases = suite.cases().filter(|(part, case)| part.hides(&case.name) == hidden);
            cases.flat_map(|(part, case)| identities(part, case)).collect::<HashSet<_>>()
        };
        OwnPrograms {
            generators: generators.collect(),
            shared_by_calls: Shared::of(suite),
            answers: if suite.assignment().is_none() { Answers::of(grader) } else { None },
            hidden_inputs: if has_new_inputs(suite) {
                &inputs(true) - &inputs(false)
            } else {
                HashSet::new()
            },
        }
    }
}

/// What two inputs have in common if they are the same one. A call has many spellings.
pub(super) fn identity(part: &Part, input: &Bytes) -> Bytes {
    let gist = part.calls_functions().then(|| source::call::gist(&decode(input))).flatten();
    gist.map_or_else(|| input.clone(), Bytes::from)
}

/// Each of a doctest's examples is a call too.
fn identities(part: &Part, case: &Case) -> Vec<Bytes> {
    let input = as_given(&case.run).stdin;
    let examples = if case.is_doctest() { doctest::sources(&decode(&input)) } else { Vec::new() };
    let script = examples.join("\n");
    let all = examples.into_iter().chain(case.is_doctest().then_some(script)).map(Bytes::from);
    all.chain([input]).map(|input| identity(part, &input)).collect()
}

impl Viewer {
    /// Whether a hunt for this viewer may use the part.
    pub fn sees(self, part: &Part) -> bool {
        self == Viewer::Staff || !part.hidden
    }
}

/// Whether a hunt in `part` has any input besides the suite's cases.
pub fn makes_inputs(suite: &Suite, part: &Part) -> bool {
    let can_mutate = (suite.validator.is_some() || part.calls_functions())
        && part.cases().iter().any(is_template);
    let has_pool = suite.hunt.pool.iter().any(|case| case.is_for(part));
    suite.assignment().is_some()
        || has_pool
        || (suite.reference.is_some() && (has_generator(suite, part) || can_mutate))
}

/// Whether one of the suite's generators is for `part`.
pub fn has_generator(suite: &Suite, part: &Part) -> bool {
    suite.hunt.generators.iter().any(|generator| generator.part == part.name)
}

fn has_new_inputs(suite: &Suite) -> bool {
    suite.assignment().is_none() && suite.parts.iter().any(|part| makes_inputs(suite, part))
}

/// Why a hunt has only the suite's cases. `None` if it has more.
pub fn lack(suite: &Suite, viewer: Viewer) -> Option<Lack> {
    let mut parts = suite.parts.iter().filter(|part| viewer.sees(part));
    if suite.assignment().is_some() || parts.any(|part| makes_inputs(suite, part)) {
        return None;
    }
    Some(if suite.hunt.generators.is_empty() && suite.validator.is_none() {
        Lack::GeneratorOrValidator
    } else if suite.reference.is_none() {
        Lack::Reference
    } else if suite.hunt.generators.is_empty() {
        Lack::GeneratorOrValidator
    } else {
        Lack::VisibleGenerator
    })
}

/// A hash of all that the suite gives a hunt besides its cases. It is empty if that is nothing.
pub fn sources_hash(suite: &Suite) -> String {
    if !has_new_inputs(suite) && suite.hunt.mistakes.is_empty() {
        return String::new();
    }
    let validator_args: Vec<_> = suite.parts.iter().map(|part| &part.validator_args).collect();
    fingerprint(&(&suite.hunt, &suite.reference, &suite.validator, validator_args))
}

/// Whether another input can take the place of this case's. A validator sees only that one input.
pub fn is_template(case: &Case) -> bool {
    case.answer().is_some() && case.run.files.is_empty() && !case.is_doctest()
}

/// The most bytes that an input and its answer may have together.
const LARGEST_CASE: usize = 4096;
/// How many inputs may be made for each one that is wanted, since many are repeats.
const TRIES_PER_CASE: u32 = 2;

/// The small inputs, with their answers, that a kit or a bundle hunts with.
///
/// Up to `size` inputs from the visible parts, the shortest first, and the suite's faults.
pub fn make_pool(grader: &Grader, size: u32) -> (Vec<PoolCase>, Vec<SuiteFault>) {
    let suite = &grader.suite;
    let own = OwnPrograms::new(grader);
    let parts =
        suite.parts.iter().filter(|part| is_plain_run(part) && !part.hidden && !part.advisory);
    let mut sources: Vec<_> =
        parts.map(|part| Inputs::new(grader, &own, part, Hunt::default())).collect();
    // A generated case is secret even in a visible part, and a kit has the other cases already.
    let key = |part, run: Invocation| Invocation { stdin: identity(part, &run.stdin), ..run };
    let mut taken: HashSet<_> =
        suite.cases().map(|(part, case)| key(part, as_given(&case.run))).collect();
    let mut pool = Vec::new();
    let share = size.div_ceil(sources.iter().filter(|it| it.has_source()).count().max(1) as u32);
    let total = share * TRIES_PER_CASE;
    for source in &mut sources {
        let full = pool.len() + share as usize;
        let mut cost = 0;
        // Every second input comes first, so that the pool has each style even if it fills early.
        let styles = source.plan(total);
        for &style in styles.iter().step_by(2).chain(styles.iter().skip(1).step_by(2)) {
            cost += source.take_cost();
            if pool.len() == full || cost > 10 * total * source.answer_cost {
                break;
            }
            if let Some(input) = source.next(style, LARGEST_CASE)
                && taken.insert(key(source.part, input.case.run().clone()))
            {
                pool.extend(pool_case(source.part, &input.case));
            }
        }
    }
    pool.sort_by(|a, b| (a.input.len(), &a.input).cmp(&(b.input.len(), &b.input)));
    pool.truncate(size as usize);
    (pool, sources.into_iter().flat_map(|source| source.faults).collect())
}

fn pool_case(part: &Part, case: &PreparedCase) -> Option<PoolCase> {
    let run = case.run();
    if run.stdin.len() + case.golden.len() > LARGEST_CASE {
        return None;
    }
    Some(PoolCase {
        program: part.program.clone(),
        part: part.calls_functions().then(|| part.name.clone()),
        args: run.args.clone(),
        input: String::from_utf8(run.stdin.to_vec()).ok()?,
        answer: String::from_utf8(case.golden.to_vec()).ok()?,
    })
}
