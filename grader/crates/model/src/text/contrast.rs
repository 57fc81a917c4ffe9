//! Shows a program's output beside the right one, so that two different texts never look alike.
//!
//! What has no look of its own is escaped: `\t`, `\x80`, `\u{200b}`. Where the texts first differ,
//! a letter outside ASCII has its number too, as in `а[U+0430]`, since a font may draw it like
//! another. A long text is cut around that place.

use unicode_normalization::char::is_combining_mark;
use unicode_width::UnicodeWidthChar;

use super::count;

/// How many characters a quotation has at most, and a line of an output.
const QUOTE_WIDTH: usize = 60;
const LINE_WIDTH: usize = 160;
/// How many characters at a difference get their numbers. Two show an accent after its letter.
const NUMBERED: usize = 2;

/// A character, or a byte that is not UTF-8.
type Unit = Result<char, u8>;

/// Both texts in quotes, with `·` for a space.
pub fn quote_both(found: &[u8], wanted: &[u8]) -> [String; 2] {
    both(found, wanted, QUOTE_WIDTH, '·').map(|text| format!("\"{text}\""))
}

/// One text in quotes, with `·` for a space.
pub fn quote_output(text: &[u8]) -> String {
    let [quoted, _] = quote_both(text, text);
    quoted
}

/// One line of an output, with nothing in it hidden.
pub fn show_line(line: &[u8], width: usize) -> String {
    show(&units(line), 0, 0..0, width, ' ')
}

/// `line`, so that it differs visibly from the most similar of `others`.
pub fn line_among(line: &[u8], others: &[&[u8]], width: usize) -> String {
    let [shown, _] = both(line, most_similar(line, others).unwrap_or(line), width, ' ');
    shown
}

/// The first of `others` that has most in common with `line` at its two ends.
pub fn most_similar<'a>(line: &[u8], others: &[&'a [u8]]) -> Option<&'a [u8]> {
    others.iter().rev().copied().max_by_key(|other| {
        let (start, end) = shared_ends(line, other);
        start + end
    })
}

/// Up to `max_lines` lines of each output. They include the first line on which the two differ.
pub fn excerpt_both(found: &[u8], wanted: &[u8], max_lines: usize) -> [String; 2] {
    let [found, wanted] = [found, wanted].map(trimmed_lines);
    let (same, _) = shared_ends(&found, &wanted);
    let is_late = same >= max_lines && found != wanted;
    let skipped = if is_late { same - max_lines / 2 } else { 0 };
    [(&found, &wanted), (&wanted, &found)].map(|(lines, others)| {
        let mut shown = Vec::new();
        if skipped > 0 {
            shown.push(format!("[cut: {}]", count(skipped, "earlier line")));
        }
        for (index, line) in lines.iter().enumerate().skip(skipped).take(max_lines) {
            shown.push(line_among(line, others.get(index..=index).unwrap_or_default(), LINE_WIDTH));
        }
        if let Some(cut @ 1..) = lines.len().checked_sub(skipped + max_lines) {
            shown.push(format!("[cut: {}]", count(cut, "more line")));
        }
        shown.join("\n")
    })
}

/// The lines of an output, without the white space at their ends and at its end.
pub fn trimmed_lines(text: &[u8]) -> Vec<&[u8]> {
    let text = text.trim_ascii_end();
    if text.is_empty() {
        return Vec::new();
    }
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).collect()
}

/// Whether a character has no look of its own, or looks like a plain space.
fn is_unseen(character: char) -> bool {
    let has_no_width = character.width().is_none_or(|width| width == 0);
    (character.is_whitespace() && character != ' ')
        || (has_no_width && !is_combining_mark(character))
}

/// Writes a character as a Rust or Python programmer would.
fn escape(character: char) -> String {
    match u8::try_from(character) {
        Ok(byte) if byte.is_ascii() => byte.escape_ascii().to_string(),
        _ => character.escape_unicode().to_string(),
    }
}

/// Both texts, each in about `width` characters, with `space` for a space.
pub fn both(found: &[u8], wanted: &[u8], width: usize, space: char) -> [String; 2] {
    let texts = [found, wanted].map(units);
    let (same, same_at_end) = shared_ends(&texts[0], &texts[1]);
    let mut start = 0;
    let width_up_to_difference = |start: usize| -> usize {
        texts[0][start..same].iter().map(|&unit| spell(unit, false, space).chars().count()).sum()
    };
    if found != wanted && (same > width || width_up_to_difference(0) > width / 2) {
        start = same.saturating_sub(width / 4);
        while width_up_to_difference(start) > width / 4 {
            start += 1;
        }
    }
    // A backslash that is really there must not pass for the start of an escape.
    let is_escaped = |text: &Vec<Unit>| {
        text.get(same).is_some_and(|&it| it != Ok('\\') && spell(it, true, space).starts_with('\\'))
    };
    let has_escape = texts.iter().any(is_escaped);
    texts.map(|mut text| {
        let differing = same..(text.len() - same_at_end).min(same + NUMBERED);
        if has_escape && text.get(same) == Some(&Ok('\\')) {
            text.insert(same, Ok('\\'));
        }
        show(&text, start, differing, width, space)
    })
}

/// The units from `start` on, as far as they fit. The `differing` ones are always there.
fn show(
    text: &[Unit],
    start: usize,
    differing: std::ops::Range<usize>,
    width: usize,
    space: char,
) -> String {
    let mut shown = if start > 0 { "…".to_owned() } else { String::new() };
    let mut used = shown.chars().count();
    for (index, &unit) in text.iter().enumerate().skip(start) {
        let next = spell(unit, differing.contains(&index), space);
        used += next.chars().count();
        if index >= differing.end && used > width {
            return shown + "…";
        }
        shown += &next;
    }
    shown
}

fn spell(unit: Unit, differs: bool, space: char) -> String {
    match unit {
        Err(byte) => byte.escape_ascii().to_string(),
        Ok(' ') => space.to_string(),
        Ok(it) if is_unseen(it) || (differs && is_combining_mark(it)) => escape(it),
        Ok(it) if differs && !it.is_ascii() => format!("{it}[U+{:04X}]", u32::from(it)),
        Ok(it) => it.to_string(),
    }
}

fn units(bytes: &[u8]) -> Vec<Unit> {
    let mut units = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        units.extend(chunk.valid().chars().map(Ok));
        units.extend(chunk.invalid().iter().copied().map(Err));
    }
    units
}

/// How many items two lists share at their start, and then at the end of what is left.
fn shared_ends<T: PartialEq>(one: &[T], other: &[T]) -> (usize, usize) {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let ends = one[start..].iter().rev().zip(other[start..].iter().rev());
    (start, ends.take_while(|(a, b)| a == b).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_hidden_difference_is_spelled_out() {
        for (found, wanted, shown) in [
            (&b"ab\x81"[..], &b"ab\x80"[..], r#""ab\x81" "ab\x80""#),
            ("a\u{a0}b".as_bytes(), b"a b", r#""a\u{a0}b" "a·b""#),
            ("a\u{200b}".as_bytes(), b"a", r#""a\u{200b}" "a""#),
            ("c\u{430}t".as_bytes(), b"cat", "\"c\u{430}[U+0430]t\" \"cat\""),
            ("e\u{301}".as_bytes(), "é".as_bytes(), r#""e\u{301}" "é[U+00E9]""#),
            (b"a\tb", br"a\tb", r#""a\tb" "a\\tb""#),
            ("né 1".as_bytes(), "né 2".as_bytes(), r#""né·1" "né·2""#),
        ] {
            assert_eq!(quote_both(found, wanted).join(" "), shown);
        }
    }

    #[test]
    fn an_excerpt_reaches_the_first_line_that_differs() {
        let [found, wanted] = ["3", "4"].map(|last| "1\n".repeat(50) + "2\n" + last);
        let shown = excerpt_both(found.as_bytes(), wanted.as_bytes(), 4);
        assert_eq!(shown, ["3", "4"].map(|last| format!("[cut: 49 earlier lines]\n1\n2\n{last}")));
    }
}
