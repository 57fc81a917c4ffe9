//! Names a mistake after the instructor's wrong example that behaves like the submission.
//!
//! The standard is that of `diagnose`. One input on which the two differ rules an example out, and
//! it takes several inputs on which both are wrong in the same way to confirm it.

use std::collections::HashSet;
use std::rc::Rc;

use super::probe::{Prober, Sample, Selection};
use super::search::InputSearch;
use engine::build::CannotRun;
use engine::grade::Runner;
use engine::intake;
use engine::problem::Problem;
use model::text::same_words;
use model::{Diagnosis, ExampleMistake, FailureKind};

/// So many different wrong outputs, each predicted exactly, confirm an example.
const DIFFERENT_OUTPUTS: usize = 3;
/// So do this many random inputs. A program that can only say yes or no needs this way.
const RANDOM_FAILURES: usize = 8;
/// How many inputs an example is run on.
const MOST_INPUTS: usize = 400;

/// The one mistake whose example fails `found`, and does what the submission did on every input.
pub fn mistake_behind(
    search: &mut InputSearch,
    found: &Sample,
) -> Result<Option<Diagnosis>, CannotRun> {
    let found = [Rc::new(found.clone())];
    let mut suspects: Vec<_> = search.prober.grader().suite.hunt.mistakes.iter().collect();
    suspects.retain(|example| behaves_alike(&search.prober, example, &found));
    if suspects.is_empty() {
        return Ok(None);
    }
    search.probe_more()?;
    Ok(confirmed(&search.prober, &suspects))
}

fn confirmed(prober: &Prober, suspects: &[&ExampleMistake]) -> Option<Diagnosis> {
    // The last inputs are those of shrinking, which are nearest to the edge of the failure.
    let samples = &prober.samples[prober.samples.len().saturating_sub(MOST_INPUTS)..];
    if !is_enough_evidence(samples) {
        return None;
    }
    let mut alike = suspects.iter().filter(|example| behaves_alike(prober, example, samples));
    let first = alike.next()?;
    let has_rival = alike.any(|other| other.diagnosis.name != first.diagnosis.name);
    if has_rival { None } else { Some(first.diagnosis.clone()) }
}

fn is_enough_evidence(samples: &[Rc<Sample>]) -> bool {
    let failures = samples.iter().filter(|sample| sample.fails());
    let wrong_answers = failures.clone().filter(|sample| is_wrong_answer(sample));
    let outputs: HashSet<_> = wrong_answers.map(|sample| sample.output.trim_ascii()).collect();
    let random = failures.filter(|sample| sample.selection == Selection::Random).count();
    // A program that always crashes, or always prints the same, is like many a wrong example.
    let has_a_pass = samples.iter().any(|sample| !sample.fails());
    outputs.len() >= DIFFERENT_OUTPUTS || (random >= RANDOM_FAILURES && has_a_pass)
}

fn is_wrong_answer(sample: &Sample) -> bool {
    sample.outcome.failure_kind() == Some(FailureKind::WrongAnswer)
}

/// An example that cannot be built or judged is like nothing. `audit` reports such an example.
fn behaves_alike(prober: &Prober, example: &ExampleMistake, samples: &[Rc<Sample>]) -> bool {
    let grader = prober.grader();
    let submission = intake::from_files("example", example.files.clone(), &grader.suite.build);
    let runner = Runner::new(grader, &submission);
    agrees(prober, runner.for_part(prober.part), samples).unwrap_or(false)
}

fn agrees(prober: &Prober, example: &Runner, samples: &[Rc<Sample>]) -> Result<bool, CannotRun> {
    let mut example = Prober::new(example, prober.part, prober.hunt)?;
    for sample in samples.iter().rev() {
        let its = example.probe(sample.case.clone(), sample.selection)?;
        let is_same = its.outcome.failure_kind() == sample.outcome.failure_kind()
            && (!is_wrong_answer(sample) || is_same_output(prober.problem(), sample, &its));
        if !is_same {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_same_output(problem: &Problem, one: &Sample, other: &Sample) -> bool {
    if !problem.judge.only_compares() {
        return same_words(&one.output, &other.output);
    }
    let [found, wanted] = [one, other].map(|it| {
        let texts = it.case.without_prompts(problem, &it.output, it.waits.as_deref());
        texts.map_or(it.output.clone(), |texts| texts.output.into())
    });
    let judged = problem.judge.judge(&one.case.input, &found, &wanted);
    judged.is_ok_and(|outcome| outcome.is_passed())
}
