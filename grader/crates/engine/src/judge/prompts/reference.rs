//! Learns the golden files' prompts from runs of the reference.
//!
//! A reference that answers as it reads prints its answers before reads too. To take one for a
//! prompt would pass wrong programs. So a line is a prompt only if the input does not decide it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bytes::Bytes;

use super::golden::{GoldenPrompts, any_of};
use super::pieces::turns;
use super::shape::{
    PLACEHOLDER, asks, comparable, has_letter, is_number, shape, values, values_in,
};
use super::{Spacing, lines, without};
use model::Wait;
use model::text::decode;

/// The list stops at so many prompts.
const MOST_PROMPTS: usize = 200;

/// What the reference did on one input.
pub struct ReferenceRun {
    pub input: Bytes,
    pub output: Bytes,
    pub waits: Vec<Wait>,
}

/// One printing of a line before a read.
struct Sighting {
    run: usize,
    /// The next line of input, counted from the start and from the end, each with the next word in it.
    places: [(usize, usize); 2],
    /// Its numbers, each with whether the input had it.
    numbers: Vec<(String, bool)>,
    is_last: bool,
    has_more_input: bool,
    /// Whether it leads up to a prompt that this run had not printed before.
    leads_to_new_prompt: bool,
}

/// The texts that the reference prompts with.
pub fn of_reference(runs: &[ReferenceRun]) -> Vec<String> {
    let mut prompts = opening_prompts(runs);
    let prompts_at_first = !prompts.is_empty();
    let data = words_from_input(runs);
    let shape_of = |line: &[u8]| shape(&as_listed(line).into_bytes(), |word| data.contains(word));
    let mut after_last_read = HashSet::new();
    let mut sightings: BTreeMap<String, Vec<Sighting>> = BTreeMap::new();
    let mut places_read: Vec<[HashSet<_>; 2]> = Vec::new();
    for (number, run) in runs.iter().enumerate() {
        let end = run.waits.last().map_or(0, |wait| wait.printed);
        if run.waits.len() < Wait::MOST {
            after_last_read.extend(lines(&run.output[end..]).map(shape_of));
        }
        // A run that has no more input may have left its loop, so that read shows nothing.
        let answered = run.waits.iter().filter(|it| it.given < run.input.trim_ascii_end().len());
        let places: Vec<_> = answered.map(|wait| places(&run.input, wait.given)).collect();
        places_read.push([0, 1].map(|way| places.iter().map(|place| place[way]).collect()));
        for (shape, sighting) in sightings_in(number, run, &shape_of) {
            sightings.entry(shape).or_default().push(sighting);
        }
    }
    for (shape, seen) in sightings {
        let is_answer = after_last_read.contains(&shape) || has_computed_number(&seen);
        let is_asked = asks(shape.as_bytes()) && seen.iter().any(|it| it.is_last);
        let is_fixed = || {
            prompts_at_first
                && may_be_unasked_prompt(&shape, &seen)
                && [0, 1].into_iter().any(|way| is_always_there(&seen, &places_read, way))
        };
        let has_own_text = shape.replace(PLACEHOLDER, "").contains(|it: char| !it.is_whitespace());
        if !is_answer && has_own_text && (is_asked || is_fixed()) {
            prompts.insert(shape);
        }
    }
    if prompts_at_first {
        let fixed = fixed_dialogue(runs).into_iter();
        prompts.extend(fixed.filter(|line| !after_last_read.contains(&shape_of(line.as_bytes()))));
    }
    let prompts: Vec<_> = prompts.into_iter().take(MOST_PROMPTS).collect();
    // A reference that prints all its answer and only then reads has no prompts to speak of.
    let leaves_an_answer = GoldenPrompts::new(&prompts, false).is_ok_and(|found| {
        let mut all = runs.iter().flat_map(|run| lines(&run.output));
        all.any(|line| !found.answers_in(line).is_empty())
    });
    if leaves_an_answer { prompts } else { Vec::new() }
}

/// The reference's output without the questions that `listed` lacks, as a new input may bring out.
pub fn without_unlisted(run: &ReferenceRun, listed: &[String]) -> Bytes {
    let listed = any_of(listed, r"^[ \t]*").ok().flatten();
    let mut unlisted = Vec::new();
    for turn in turns(&run.output, &run.waits) {
        unlisted.extend(turn.lines.last().cloned().filter(|span| {
            let line = &run.output[span.clone()];
            asks(line)
                && !line.iter().any(u8::is_ascii_digit)
                && !listed.as_ref().is_some_and(|regex| regex.is_match(line))
        }));
    }
    without(&run.output, &unlisted, Spacing::RestOfLine).0.into()
}

/// What comes before the first read. Arguments and files can change that, and then it is an answer.
fn opening_prompts(runs: &[ReferenceRun]) -> BTreeSet<String> {
    let mut openings: Vec<Vec<String>> = Vec::new();
    for run in runs.iter().filter(|run| !run.waits.is_empty()) {
        let first = turns(&run.output, &run.waits[..1]).pop();
        let spans = first.map(|turn| turn.lines).unwrap_or_default();
        openings.push(spans.into_iter().map(|span| as_listed(&run.output[span])).collect());
    }
    let mut shared: BTreeSet<_> = openings.first().into_iter().flatten().cloned().collect();
    shared.retain(|line| !line.trim().is_empty() && openings.iter().all(|it| it.contains(line)));
    shared
}

/// The lines before the last read, if every run has the same, and only what follows differs.
fn fixed_dialogue(runs: &[ReferenceRun]) -> Vec<String> {
    let Some(first) = runs.first() else { return Vec::new() };
    let dialogue =
        |run: &ReferenceRun| run.output.slice(..run.waits.last().map_or(0, |wait| wait.printed));
    if runs.iter().any(|run| dialogue(run) != dialogue(first))
        || runs.iter().all(|run| run.output == first.output)
    {
        return Vec::new();
    }
    let spans = turns(&first.output, &first.waits).into_iter().flat_map(|turn| turn.lines);
    let texts = spans.map(|span| as_listed(&first.output[span]));
    texts.filter(|text| has_letter(text.as_bytes())).collect()
}

/// A line as the list has it: with at most one line end.
fn as_listed(line: &[u8]) -> String {
    if line.contains(&b'\n') {
        decode(line.trim_ascii()) + "\n"
    } else {
        decode(line.trim_ascii_start())
    }
}

/// The words that the reference prints only when its input has them, such as a name.
fn words_from_input(runs: &[ReferenceRun]) -> HashSet<String> {
    let mut echoed = HashSet::new();
    let mut own = HashSet::new();
    for run in runs {
        let given = values_in(&run.input);
        for word in values_in(&run.output) {
            if given.contains(&word) { &mut echoed } else { &mut own }.insert(word);
        }
    }
    &echoed - &own
}

fn sightings_in(
    number: usize,
    run: &ReferenceRun,
    shape_of: &impl Fn(&[u8]) -> String,
) -> Vec<(String, Sighting)> {
    let in_input = values_in(&run.input);
    let mut asked = HashSet::new();
    let mut found = Vec::new();
    for turn in turns(&run.output, &run.waits) {
        let mut leads_to_new_prompt = false;
        for (place, span) in turn.lines.into_iter().rev().enumerate() {
            let line = &run.output[span];
            let shape = shape_of(line);
            leads_to_new_prompt |= place == 0 && asked.insert(comparable(&shape));
            let numbers = values(line).into_iter().filter(|value| is_number(value));
            let sighting = Sighting {
                run: number,
                places: places(&run.input, turn.given),
                numbers: numbers.map(|value| (value.clone(), in_input.contains(&value))).collect(),
                is_last: place == 0,
                has_more_input: turn.given < run.input.trim_ascii_end().len(),
                leads_to_new_prompt,
            };
            found.push((shape, sighting));
        }
    }
    found
}

fn places(input: &[u8], given: usize) -> [(usize, usize); 2] {
    let count_lines = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
    let (before, after) = input.split_at(given);
    let on_this_line = before.iter().rev().take_while(|&&byte| byte != b'\n');
    let word = on_this_line.filter(|byte| byte.is_ascii_whitespace()).count();
    [(count_lines(before), word), (count_lines(after), word)]
}

/// Whether the line has a number that neither counts its printings nor repeats the input.
fn has_computed_number(seen: &[Sighting]) -> bool {
    let mut first_of_its_turn: HashMap<usize, &Sighting> = HashMap::new();
    seen.chunk_by(|a, b| a.run == b.run).flat_map(|own| own.iter().enumerate()).any(
        |(turn, one)| {
            let other = first_of_its_turn.entry(turn).or_insert(one);
            let mut pairs = one.numbers.iter().zip(&other.numbers);
            pairs.any(|((a, a_is_given), (b, b_is_given))| a != b && !(*a_is_given && *b_is_given))
        },
    )
}

/// Whether a line that is not a question stands where a prompt would.
fn may_be_unasked_prompt(shape: &str, seen: &[Sighting]) -> bool {
    let has_data = shape.contains(PLACEHOLDER);
    let is_finished = shape.ends_with('\n');
    // One run cannot show that the input does not decide a whole line, or a value in it.
    let is_in_two_runs = seen.iter().any(|it| it.run != seen[0].run);
    // "Hello Ada" on a line of its own answers the name.
    let repeats_words = has_data && seen.iter().any(|it| it.numbers.is_empty());
    let is_placed = if seen.iter().all(|it| it.is_last) {
        !(is_finished && repeats_words)
    } else {
        !has_data && seen.iter().all(|it| it.leads_to_new_prompt)
    };
    has_letter(shape.as_bytes())
        && is_placed
        && seen.iter().any(|it| it.has_more_input)
        && (is_in_two_runs || !(is_finished || has_data))
}

/// Whether every run that reads at one of the line's places prints the line there.
fn is_always_there(seen: &[Sighting], read: &[[HashSet<(usize, usize)>; 2]], way: usize) -> bool {
    let printed: HashSet<_> = seen.iter().map(|it| (it.run, it.places[way])).collect();
    seen.iter().filter(|it| it.has_more_input).all(|it| {
        let place = it.places[way];
        let mut runs = read.iter().enumerate().filter(|(_, own)| own[way].contains(&place));
        runs.all(|(run, _)| printed.contains(&(run, place)))
    })
}
