//! Puts a failing run into the form that a student is shown.

use super::inputs::makes_inputs;
use super::probe::Sample;
use super::search::InputSearch;

use engine::calls;
use engine::grade::Runner;
use engine::judge::PreparedCase;
use model::text::contrast::excerpt_both;
use model::text::decode;
use model::{Explanation, shell};

/// The most cells that a picture shows each way.
const WINDOW: u16 = 12;
/// How many lines of an output are kept.
const OUTPUT_LINES: usize = 20;

/// The explanation of a failure, with no mistake named.
pub fn describe(search: &InputSearch, found: &Sample) -> Explanation {
    let runner = search.prober.runner;
    let problem = &runner.grader.problem;
    let input = &found.case.input;
    let args = &input.run().args;
    let output = found.case.readable(problem, &found.output).unwrap_or_default();
    let [output, expected] = excerpt_both(&output, &found.case.golden, OUTPUT_LINES);
    let stdin = &input.run().stdin[..];
    let text = decode(stdin);
    let mut explanation = Explanation {
        about: if found.case.is_call() { "call" } else { "input" }.to_owned(),
        packed_input: (text.as_bytes() != stdin).then(|| shell::pack(stdin)).flatten(),
        input: text,
        args: args.clone(),
        command: command(runner, &found.case),
        paste: runner.spec.signatures.as_ref().and_then(|signatures| {
            calls::paste(
                signatures,
                &found.case,
                &found.outcome.message(),
                &runner.own_main_file()?,
            )
        }),
        verdict: found.outcome.verdict(),
        message: found.outcome.message(),
        output,
        expected,
        needs_size: needs_size(search, found),
        mistake: None,
        second_mistake: None,
        picture: None,
        steps: None,
    };
    if let Some(puzzle) = problem.puzzle(input) {
        explanation.about = puzzle.describe();
        if let Some(comparison) = puzzle.compare(&found.output) {
            let (found, expected) = (comparison.found.as_bytes(), comparison.expected.as_bytes());
            [explanation.output, explanation.expected] =
                excerpt_both(found, expected, OUTPUT_LINES);
        }
        explanation.picture = Some(puzzle.picture(Some(&found.output), WINDOW));
    }
    explanation
}

/// Whether the input is too large to read, although smaller ones were made and tried.
fn needs_size(search: &InputSearch, found: &Sample) -> bool {
    let (prober, large) = (&search.prober, search.inputs.tuning.large);
    found.size > large
        && makes_inputs(&prober.grader().suite, prober.part)
        && prober.samples.iter().any(|sample| sample.size <= large)
}

/// The command with which the student can run their program on an input. It reads that on stdin.
fn command(runner: &Runner, case: &PreparedCase) -> String {
    let own = runner.program().ok().and_then(|program| runner.own_command(program, &[], case));
    own.unwrap_or_else(|| match (name_if_whole(runner, case), &case.run().args[..]) {
        (Some(name), _) => runner.grader_command(&["--case", &name]),
        (None, []) => runner.grader_command(&[]),
        (None, args) => {
            let args = args.iter().map(String::as_str);
            runner.grader_command(&Vec::from_iter(["--"].into_iter().chain(args)))
        }
    })
}

/// The full name of the suite's own case, if an input and arguments alone would not repeat it.
fn name_if_whole(runner: &Runner, case: &PreparedCase) -> Option<String> {
    let mut cases = runner
        .grader
        .suite
        .cases()
        .filter(|(part, own)| !part.hides(&own.name) && runner.is_for(part));
    let (part, own) = cases.find(|(_, own)| engine::judge::as_given(&own.run) == *case.run())?;
    if own.is_plain() && (part.program.is_none() || part.calls_functions() && !own.is_doctest()) {
        return None;
    }
    Some(format!("{}/{}", part.name, own.name))
}
