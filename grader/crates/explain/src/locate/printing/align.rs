//! Finds a right answer's values in an output that has another form, and says how the form differs.
//!
//! A *value* is a number, or a word that differs among the right answers, such as `yes` and `no`.
//! A word that every right answer has is a label.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use model::text::{count, pattern};
use regex::Regex;

use super::{Fault, show_both};
use crate::locate::output::{Output, show};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?[0-9]+(?:\.[0-9]+)?|[^\W\d]+"));

/// The words of the right answers, in lower case.
pub struct Vocabulary {
    all: HashSet<String>,
    labels: HashSet<String>,
}

/// Where one value is in the output, and in the right answer.
pub struct Pair {
    pub found: Range<usize>,
    pub wanted: Range<usize>,
}

impl Vocabulary {
    /// The words of some right answers.
    pub fn of(goldens: impl Iterator<Item = String>) -> Vocabulary {
        let each: Vec<HashSet<_>> =
            goldens.map(|golden| words(&golden).map(str::to_lowercase).collect()).collect();
        let all: HashSet<_> = each.iter().flatten().cloned().collect();
        let mut labels = all.clone();
        labels.retain(|word| each.iter().all(|words| words.contains(word)));
        Vocabulary { all, labels }
    }

    /// Whether `text` has a word that no right answer has, and that is written in `source`.
    pub fn has_stray_word(&self, text: &str, source: &str) -> bool {
        words(text).any(|word| !self.all.contains(&word.to_lowercase()) && source.contains(word))
    }

    fn values_in(&self, text: &str) -> Vec<Range<usize>> {
        let tokens = TOKEN.find_iter(text).filter(|token| {
            let word = token.as_str().to_lowercase();
            number(&word).is_some() || (self.all.contains(&word) && !self.labels.contains(&word))
        });
        tokens.map(|token| token.range()).collect()
    }
}

/// Each value of the right answer, with its place in the output. `None` if the values differ.
pub fn values(output: &Output, vocabulary: &Vocabulary) -> Option<Vec<Pair>> {
    let mut wanted = vocabulary.values_in(&output.golden);
    let mut found = vocabulary.values_in(&output.text);
    if wanted.is_empty() {
        wanted = TOKEN.find_iter(&output.golden).map(|token| token.range()).collect();
        found = TOKEN.find_iter(&output.text).map(|token| token.range()).collect();
    }
    wanted.first()?;
    let pairs = among_tokens(output, &found, &wanted)
        .filter(|it| is_rest_only_form(output, vocabulary, it));
    pairs.or_else(|| {
        run_together(output, &wanted).filter(|it| is_rest_blank(output, vocabulary, it))
    })
}

/// Matches from the end, because a prompt that has a number comes before the answer.
fn among_tokens(
    output: &Output,
    found: &[Range<usize>],
    wanted: &[Range<usize>],
) -> Option<Vec<Pair>> {
    let mut pairs = Vec::new();
    let mut found = found.iter().rev();
    for wanted in wanted.iter().rev() {
        let value = &output.golden[wanted.clone()];
        let found = found.find(|&span| is_same_value(&output.text[span.clone()], value))?;
        pairs.push(Pair { found: found.clone(), wanted: wanted.clone() });
    }
    pairs.reverse();
    Some(pairs)
}

/// Finds values that have nothing between them, as in `123` for `1 2 3`.
fn run_together(output: &Output, wanted: &[Range<usize>]) -> Option<Vec<Pair>> {
    let mut pairs = Vec::new();
    let mut end = output.text.len();
    for wanted in wanted.iter().rev() {
        end = output.text[..end].rfind(&output.golden[wanted.clone()])?;
        pairs.push(Pair { found: end..end + wanted.len(), wanted: wanted.clone() });
    }
    pairs.reverse();
    Some(pairs)
}

/// Whether the rest of the output is fixed text, or belongs to a prompt or a label.
fn is_rest_only_form(output: &Output, vocabulary: &Vocabulary, pairs: &[Pair]) -> bool {
    rest(output, vocabulary, pairs).iter().all(|(source, text)| {
        vocabulary.values_in(text).is_empty() && words(text).all(|word| source.contains(word))
    })
}

fn is_rest_blank(output: &Output, vocabulary: &Vocabulary, pairs: &[Pair]) -> bool {
    rest(output, vocabulary, pairs).iter().all(|(_, text)| text.trim().is_empty())
}

/// The text around the values, with the source that printed it. Prompts and labels are left out.
fn rest<'a>(
    output: &'a Output,
    vocabulary: &Vocabulary,
    pairs: &[Pair],
) -> Vec<(&'a str, &'a str)> {
    let mut rest = Vec::new();
    for gap in gaps(pairs.iter().map(|pair| &pair.found), output.text.len()) {
        for (site, text) in output.parts(gap) {
            if site.is_none_or(|site| output.stray_text(site, vocabulary).is_none()) {
                rest.push((site.map_or("", |site| output.sources.text(site)), text));
            }
        }
    }
    rest
}

/// The spans before, between and after `values`, in a text of `length` bytes.
fn gaps<'a>(values: impl Iterator<Item = &'a Range<usize>>, length: usize) -> Vec<Range<usize>> {
    let mut gaps = Vec::new();
    let mut start = 0;
    for value in values {
        gaps.push(start..value.start);
        start = value.end;
    }
    gaps.push(start..length);
    gaps
}

/// Whether two tokens differ only in letter case, in leading zeros or in how they are rounded.
fn is_same_value(found: &str, wanted: &str) -> bool {
    let (Some(one), Some(other)) = (number(found), number(wanted)) else {
        return found.to_lowercase() == wanted.to_lowercase();
    };
    if decimals(found) == decimals(wanted) {
        return found.trim_start_matches('0') == wanted.trim_start_matches('0');
    }
    let fewest = decimals(found).min(decimals(wanted));
    (one - other).abs() <= 0.500_001 / 10_f64.powi(fewest as i32)
}

/// Whether `found` lacks digits that are not zeros, so that it cannot show a right value.
fn is_rounded(found: &str, wanted: &str) -> bool {
    decimals(found) < decimals(wanted) && number(found) != number(wanted)
}

/// A token's value, if it is a number.
pub fn number(token: &str) -> Option<f64> {
    if token.ends_with(|last: char| last.is_ascii_digit()) { token.parse().ok() } else { None }
}

/// How many digits a number has after its point.
fn decimals(number: &str) -> usize {
    number.split_once('.').map_or(0, |(_, digits)| digits.len())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    TOKEN.find_iter(text).map(|token| token.as_str()).filter(|token| number(token).is_none())
}

/// How many differences in one output are put to the judge.
const MOST_DIFFERENCES: usize = 12;

/// The differences that the judge minds, given where the values are.
pub fn differences(output: &Output, values: &[Pair]) -> Vec<Fault> {
    let found = gaps(values.iter().map(|pair| &pair.found), output.text.len());
    let wanted = gaps(values.iter().map(|pair| &pair.wanted), output.golden.len());
    let gaps: Vec<_> =
        found.into_iter().zip(wanted).map(|(found, wanted)| Pair { found, wanted }).collect();

    let mut faults = Vec::new();
    for pair in that_matter(output, values) {
        let (found, wanted) =
            (&output.text[pair.found.clone()], &output.golden[pair.wanted.clone()]);
        let what = of_value(found, wanted);
        let fault =
            |site| Fault { is_rounded: is_rounded(found, wanted), ..Fault::other(site, what) };
        faults.extend(output.site_at(pair.found.start).map(fault));
    }
    for pair in that_matter(output, &gaps) {
        faults.extend(of_gap(output, pair));
    }
    // A statement's wrong value says more than the space that pads it, so the sort is stable.
    faults.sort_by_key(|fault| output.pieces.iter().position(|it| it.site == Some(fault.site)));
    faults
}

/// The pairs whose text would make the right answer wrong.
fn that_matter<'a>(output: &Output, pairs: &'a [Pair]) -> Vec<&'a Pair> {
    let mut differing: Vec<_> = pairs.iter().collect();
    differing.retain(|pair| output.text[pair.found.clone()] != output.golden[pair.wanted.clone()]);
    differing.truncate(MOST_DIFFERENCES);
    differing.retain(|pair| {
        let mut changed = output.golden.clone();
        changed.replace_range(pair.wanted.clone(), &output.text[pair.found.clone()]);
        !output.is_accepted(&changed)
    });
    differing
}

fn of_value(found: &str, wanted: &str) -> String {
    if number(found).is_none() {
        return other_case(found, wanted);
    }
    if decimals(found) == decimals(wanted) {
        return format!("prints {found} where {wanted} should be: the leading zeros differ");
    }
    let has = count(decimals(found), "decimal");
    format!("prints {found}, with {has}, where {wanted} should be")
}

fn other_case(found: &str, wanted: &str) -> String {
    let [found, wanted] = show_both(found, wanted);
    format!("prints {found} where {wanted} should be: the letter case differs")
}

/// The faults in the text between two values.
fn of_gap(output: &Output, gap: &Pair) -> Vec<Fault> {
    let whole_found = &output.text[gap.found.clone()];
    let whole_wanted = &output.golden[gap.wanted.clone()];
    let (span, wanted) = without_shared_ends(output, gap);
    // Where several statements make a run of spaces together, no one of them is known to be wrong.
    let is_shared_blank =
        whole_found.trim().is_empty() && output.parts(gap.found.clone()).len() > 1;
    if span.is_empty() {
        if is_shared_blank && wanted.trim_matches([' ', '\t']).is_empty() {
            return Vec::new();
        }
        // Text is missing after what came before it, or else at the very start.
        let site = output.site_at(span.start.saturating_sub(1));
        let what = match wanted {
            "\n" => "does not end its line: a newline is missing".to_owned(),
            _ => format!("leaves out {}", show(wanted)),
        };
        return Vec::from_iter(site.map(|site| Fault::other(site, what)));
    }
    let mut parts = output.parts(span.clone());
    // One statement may print just what is wanted. Otherwise the one nearest to the next value should.
    let right = parts.iter().position(|(_, text)| *text == wanted);
    let is_replaced = !wanted.is_empty() && right.is_none();
    if is_replaced && is_shared_blank {
        return Vec::new();
    }
    let replaced = if is_replaced { parts.pop() } else { None };
    let start = gap.wanted.start + span.start - gap.found.start;
    let mut faults = Vec::new();
    for (place, &(site, text)) in parts.iter().enumerate().filter(|it| Some(it.0) != right) {
        let mut with_it = output.golden.clone();
        with_it.insert_str(
            start + if right.is_some_and(|it| it < place) { wanted.len() } else { 0 },
            text,
        );
        faults.extend(
            site.filter(|_| !output.is_accepted(&with_it)).map(|it| Fault::extra(it, text)),
        );
    }
    if let Some((Some(site), text)) = replaced {
        let is_between_values = gap.wanted.start > 0 && gap.wanted.end < output.golden.len();
        let what = if whole_found.to_lowercase() == whole_wanted.to_lowercase() {
            other_case(whole_found, whole_wanted)
        } else if is_between_values && !whole_found.contains(char::is_alphabetic) {
            let [found, wanted] = show_both(whole_found, whole_wanted);
            format!("separates the values with {found}, not with {wanted}")
        } else {
            let [found, wanted] = show_both(text, wanted);
            format!("prints {found} where {wanted} should be")
        };
        let extra = (!whole_found.contains(char::is_alphabetic)).then(|| text.to_owned());
        faults.push(Fault { extra, ..Fault::other(site, what) });
    }
    faults
}

/// The span of the output that differs, and the text that should be there. Words stay whole.
fn without_shared_ends<'a>(output: &'a Output, gap: &Pair) -> (Range<usize>, &'a str) {
    let mut span = gap.found.clone();
    let mut wanted = &output.golden[gap.wanted.clone()];
    while let Some(last) = wanted.split_inclusive(is_break).next_back()
        && output.text[span.clone()].ends_with(last)
    {
        span.end -= last.len();
        wanted = &wanted[..wanted.len() - last.len()];
    }
    while let Some(first) = wanted.split_inclusive(is_break).next()
        && output.text[span.clone()].starts_with(first)
    {
        span.start += first.len();
        wanted = &wanted[first.len()..];
    }
    (span, wanted)
}

fn is_break(character: char) -> bool {
    !character.is_alphabetic()
}
