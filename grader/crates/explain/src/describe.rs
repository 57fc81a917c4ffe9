//! Puts a failing run into the form that a student is shown.

use super::inputs::makes_inputs;
use super::probe::Sample;
use super::search::InputSearch;

use engine::calls;
use engine::grade::Runner;
use engine::judge::PreparedCase;
use model::text::contrast::excerpt_both;
use model::text::decode;
use model::{Channel, Explanation, INPUT_FILE};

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
    let mut explanation = Explanation {
        about: if found.case.is_call() { "call" } else { "input" }.to_owned(),
        input: decode(&input.run().stdin),
        args: args.clone(),
        command: command(runner, &found.case),
        paste: runner
            .spec
            .signatures
            .as_ref()
            .and_then(|it| calls::paste(it, &found.case, &found.outcome.message())),
        verdict: found.outcome.verdict(),
        message: found.outcome.message(),
        output,
        expected,
        needs_size: needs_size(search, found),
        mistake: None,
        second_mistake: None,
        picture: None,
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
    let run = case.run();
    let grader_run = ["grader", "run", &runner.grader.suite_argument, "."];
    let start = runner.shell_command().filter(|_| run.files.is_empty());
    let Some(start) = start else {
        let named = name_if_whole(runner, case);
        let mut words = grader_run.to_vec();
        if let Some(name) = &named {
            words.extend(["--case", name]);
        } else if !run.args.is_empty() {
            words.push("--");
            words.extend(run.args.iter().map(String::as_str));
        }
        return shlex::try_join(words).unwrap_or_default();
    };
    let args = run.filled_args();
    let args = shlex::try_join(runner.spec.passed(&args).iter().map(String::as_str));
    let mut command = format!("{start} {}", args.unwrap_or_default()).trim_end().to_owned();
    let Channel::File(output) = run.answer_channel() else {
        return if run.has_input_file() {
            format!("(cat > {INPUT_FILE} && {command})")
        } else {
            command
        };
    };
    if run.has_input_file() {
        command = format!("cat > {INPUT_FILE} && {command}");
    }
    format!("({command} && cat {output})")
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
