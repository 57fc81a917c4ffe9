//! Finds a list of prompts in a golden file.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use regex::bytes::Regex;

use super::shape::{PLACEHOLDER, comparable, has_letter, question_length};
use super::{is_blank, lines};
use model::Pending;
use model::text::decode;

/// What a placeholder matches: a number, or as few words as will do.
const VALUES: &str = r"(?-u:-?[\w\x80-\xff]+(?:\.\d+)?(?: -?[\w\x80-\xff]+(?:\.\d+)?)*?)";
/// How many of a line's last prompts may turn out to be labels.
const MOST_LABELS: usize = 4;
/// A guess stops at so many prompts.
const MOST_GUESSED: usize = 200;

/// The texts that a golden file may have, and that an output need not have.
pub struct GoldenPrompts {
    at_start: Option<Regex>,
    /// For a prompt that follows an answer on its line.
    anywhere: Option<Regex>,
    is_guessed: bool,
}

impl GoldenPrompts {
    /// `is_guessed` means that some of `texts` may really be labels.
    pub fn new(texts: &[String], is_guessed: bool) -> Result<GoldenPrompts, Pending> {
        let wordy = texts.iter().filter(|text| !is_guessed && has_letter(text.as_bytes()));
        Ok(GoldenPrompts {
            at_start: any_of(texts, r"^[ \t]*")?,
            anywhere: any_of(wordy, "")?,
            is_guessed,
        })
    }

    /// The answer on a golden file's line. After a guessed prompt, also that with it as a label.
    pub fn answers_in<'a>(&self, line: &'a [u8]) -> Vec<&'a [u8]> {
        let cuts = self.cuts(line);
        let starts = cuts.iter().rev().take(if self.is_guessed { 2 } else { 1 });
        let has_answer = !is_blank(&line[cuts[cuts.len() - 1]..]);
        starts.filter(|_| has_answer).map(|&start| &line[start..]).collect()
    }

    /// The prompts of `golden`, in order. Text that `answer` has too is a label there, and stays.
    pub fn find(&self, golden: &[u8], answer: &[u8], may_ask_again: bool) -> Vec<Range<usize>> {
        if self.at_start.is_none() {
            return Vec::new();
        }
        let simple = |text: &[u8]| comparable(&decode(text));
        let answer_lines: BTreeSet<_> = lines(answer).map(simple).collect();
        let starts_a_line = |text: String| {
            answer_lines.range(text.clone()..).next().is_some_and(|line| line.starts_with(&text))
        };
        let in_answer: HashSet<_> =
            self.later_prompts(answer, 0).map(|span| simple(&answer[span])).collect();
        let mut asked_first = HashSet::new();
        let mut has_answered = false;
        let mut prompts = Vec::new();
        let mut line_start = 0;
        for line in lines(golden) {
            let mut cuts = self.cuts(line);
            let mut texts = cuts.windows(2).map(|pair| simple(&line[pair[0]..pair[1]]));
            if !has_answered {
                asked_first.extend(texts);
            } else if self.is_guessed && !may_ask_again {
                let repeats = texts.by_ref().take_while(|text| asked_first.contains(text)).count();
                cuts.truncate(repeats + 1);
            }
            let last = cuts[cuts.len() - 1];
            let has_answer = !is_blank(&line[last..]);
            has_answered |= has_answer;
            let mut tried = cuts[cuts.len().saturating_sub(MOST_LABELS + 1)..].iter().copied();
            let same_line = tried.clone().find(|&cut| answer_lines.contains(&simple(&line[cut..])));
            let same_label =
                || tried.find(|&cut| has_answer && starts_a_line(simple(&line[cut..last])));
            let cut = same_line.or_else(same_label).unwrap_or(last);
            let later = self.later_prompts(line, last);
            let later = later.filter(|span| !in_answer.contains(&simple(&line[span.clone()])));
            let spans = (cut > 0).then_some(0..cut).into_iter().chain(later);
            prompts.extend(spans.map(|span| line_start + span.start..line_start + span.end));
            line_start += line.len();
        }
        prompts
    }

    /// 0, and the end of each prompt that the line starts with.
    fn cuts(&self, line: &[u8]) -> Vec<usize> {
        let mut cuts = vec![0];
        let mut position = 0;
        while let Some(found) = self.at_start.as_ref().and_then(|it| it.find(&line[position..])) {
            position += found.end();
            cuts.push(position);
        }
        cuts
    }

    fn later_prompts(&self, text: &[u8], start: usize) -> impl Iterator<Item = Range<usize>> {
        let found = self.anywhere.iter().flat_map(move |regex| regex.find_iter(&text[start..]));
        found.map(move |found| start + found.start()..start + found.end())
    }
}

/// A regex for the longest of `texts` that follows the pattern `start`. It never matches nothing.
pub fn any_of<'a>(
    texts: impl IntoIterator<Item = &'a String>,
    start: &str,
) -> Result<Option<Regex>, Pending> {
    let mut texts: Vec<_> = texts.into_iter().filter(|text| !is_blank(text.as_bytes())).collect();
    if texts.is_empty() {
        return Ok(None);
    }
    texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
    let choices: Vec<_> = texts.into_iter().map(|text| pattern_for(text)).collect();
    let regex = Regex::new(&format!("(?i){start}(?:{})", choices.join("|")));
    regex.map(Some).map_err(|error| Pending::fault(format!("`ignore_prompts`: {error}")))
}

/// An editor may have changed a golden file's line ends, or cut the spaces before them.
fn pattern_for(text: &str) -> String {
    let words = text
        .split_ascii_whitespace()
        .map(|word| word.split(PLACEHOLDER).map(regex::escape).collect::<Vec<_>>().join(VALUES));
    let words = words.collect::<Vec<_>>().join(r"[ \t]+");
    let spaces = &text[text.trim_ascii_end().len()..];
    if spaces.contains('\n') {
        return format!(r"{words}[ \t\r]*(?:\n|$)");
    }
    format!(r"{words}[ \t]{{0,{}}}", spaces.len())
}

/// Whether one of `goldens` has the prompt `text`.
pub fn occurs_in(text: &str, goldens: &[&[u8]]) -> bool {
    let regex = any_of([&text.to_owned()], "").ok().flatten();
    regex.is_some_and(|regex| goldens.iter().any(|golden| regex.is_match(golden)))
}

/// What may be the prompts of `goldens`, where nothing says: text that cannot depend on the input.
/// That is each question that all of them have, and the lines of words that they all start with.
pub fn shared_by<'a>(goldens: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    let goldens: BTreeSet<_> = goldens.filter(|golden| !is_blank(golden)).collect();
    let Some(first) = goldens.first() else { return Vec::new() };
    let mut shared = questions_in(first);
    for golden in &goldens {
        let own: HashSet<_> = questions_in(golden).iter().map(|text| comparable(text)).collect();
        shared.retain(|text| own.contains(&comparable(text)));
    }
    for (number, line) in lines(first).enumerate().filter(|(_, line)| !is_blank(line)) {
        let is_shared = goldens.iter().all(|golden| {
            lines(golden).nth(number).is_some_and(|own| own.trim_ascii() == line.trim_ascii())
        });
        if goldens.len() == 1 || !is_shared || !has_letter(line) || shared.len() >= MOST_GUESSED {
            break;
        }
        shared.insert(format!("{}\n", decode(line.trim_ascii())));
    }
    shared.into_iter().take(MOST_GUESSED).collect()
}

fn questions_in(golden: &[u8]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for mut line in lines(golden) {
        while let Some(length) = question_length(line) {
            found.insert(format!("{} ", decode(line[..length].trim_ascii())));
            line = &line[length..];
        }
    }
    found
}
