//! Says how the form of an output differs from that of the right answer.

use std::ops::Range;

use super::align::{Pair, decimals, gaps, number};
use super::{Fault, Output, show, show_both};
use model::text::count;

/// How many differences in one output are put to the judge.
const MOST_DIFFERENCES: usize = 12;

/// The differences that the judge minds, given where the values are.
pub fn find(output: &Output, values: &[Pair]) -> Vec<Fault> {
    let found = gaps(values.iter().map(|pair| &pair.found), output.text.len());
    let wanted = gaps(values.iter().map(|pair| &pair.wanted), output.golden.len());
    let gaps: Vec<_> =
        found.into_iter().zip(wanted).map(|(found, wanted)| Pair { found, wanted }).collect();

    let mut faults = Vec::new();
    for pair in that_matter(output, values) {
        let what = of_value(&output.text[pair.found.clone()], &output.golden[pair.wanted.clone()]);
        faults.extend(output.site_at(pair.found.start).map(|site| Fault { site, what }));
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
    if span.is_empty() {
        // Text is missing after what came before it, or else at the very start.
        let site = output.site_at(span.start.saturating_sub(1));
        let what = match wanted {
            "\n" => "does not end its line: a newline is missing".to_owned(),
            _ => format!("leaves out {}", show(wanted)),
        };
        return Vec::from_iter(site.map(|site| Fault { site, what }));
    }
    let mut parts = output.parts(span.clone());
    // The statement nearest to the next value is the one that should have printed `wanted`.
    let replaced = if wanted.is_empty() { None } else { parts.pop() };
    let mut faults: Vec<_> =
        parts.iter().filter_map(|&(site, text)| Some(Fault::extra(site?, text))).collect();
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
        faults.push(Fault { site, what });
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
