//! Turning untrusted or awkward text into something fit to show.

use std::io::Read;
use std::time::Duration;

use bytes::Bytes;

/// Decodes a file as UTF-8, or as UTF-16 when its byte-order mark says so.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// [`decode`] for what is compared or fed to a program, where bytes that are not text must stay.
pub fn as_utf8(bytes: &[u8]) -> Bytes {
    let mut plain = Vec::with_capacity(bytes.len());
    let mut reader = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    reader.read_to_end(&mut plain).expect("reading from memory cannot fail");
    plain.into()
}

/// Whether two files differ only in their white space or encoding.
pub fn same_words(one: &[u8], other: &[u8]) -> bool {
    decode(one).split_whitespace().eq(decode(other).split_whitespace())
}

/// Shows control codes and text-direction overrides instead of letting them act.
/// Line feeds and tabs stay.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            '\0'..='\x7f' if c.is_control() => {
                shown.extend((c as u8).escape_ascii().map(char::from))
            }
            '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.extend(c.escape_unicode());
            }
            _ => shown.push(c),
        }
    }
    shown
}

/// [`visible`], for text that must also stay on its line.
pub fn one_line(text: &str) -> String {
    visible(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// At most `width` characters, ending in an ellipsis if some were cut.
pub fn clip(text: &str, width: usize) -> String {
    if text.chars().nth(width).is_none() {
        return text.to_owned();
    }
    let kept = text.chars().take(width.saturating_sub(1));
    kept.chain(['…']).collect()
}

/// A short quotation for use inside a sentence.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", one_line(&clip(text.trim(), 60)))
}

/// The first `lines` lines, each of bounded length, saying how many were cut.
pub fn excerpt(text: &str, lines: usize) -> String {
    let mut all = text.lines();
    let kept = all.by_ref().take(lines);
    let mut shown: Vec<_> = kept.map(|line| visible(&clip(line, 200))).collect();
    match all.count() {
        0 => {}
        cut => shown.push(format!("[cut: {}]", count(cut, "more line"))),
    }
    shown.join("\n")
}

/// "1 case", "2 cases".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(most).map(|item| one_line(item.as_ref())).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// "5 s", "0.25 s".
pub fn seconds(time: Duration) -> String {
    format!("{} s", (time.as_secs_f64() * 1000.0).round() / 1000.0)
}

/// "256 MiB", "1.5 KiB".
pub fn size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    let (shift, unit) = units.into_iter().find(|(shift, _)| bytes >> shift > 0).unwrap_or((0, "B"));
    format!("{} {unit}", (bytes as f64 / f64::from(1 << shift) * 10.0).round() / 10.0)
}

/// "4", "3.33". Scores are rounded once, in `score`; this only drops the noise of a sum.
pub fn points(value: f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_are_shown_and_not_obeyed() {
        assert_eq!(one_line("a\x1b[2J\r\n\u{9b}\u{202e}é"), r"a\x1b[2J\r\n\u{9b}\u{202e}é");
    }

    #[test]
    fn cuts_are_announced() {
        assert_eq!(excerpt("a\nb\nc\n", 1), "a\n[cut: 2 more lines]");
        assert_eq!(clip("abcd", 3), "ab…");
        assert_eq!(clip("abc", 3), "abc");
        assert_eq!(list(["a", "b", "c"], 2), "a, b and 1 more");
    }
}
