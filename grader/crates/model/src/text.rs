//! Decodes text, makes untrusted text safe to show, and formats numbers for messages.

pub mod contrast;

use std::io::Read;
use std::time::Duration;

use bytes::Bytes;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Decodes a file as UTF-8, or as UTF-16 when its byte-order mark says so.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Like [`decode`], but invalid UTF-8 is kept. For data that is compared, or given to a program.
pub fn as_utf8(bytes: &[u8]) -> Bytes {
    let mut decoded = Vec::with_capacity(bytes.len());
    let mut reader = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    reader.read_to_end(&mut decoded).expect("reading from memory cannot fail");
    decoded.into()
}

/// Whether two files differ only in their white space or encoding.
pub fn same_words(one: &[u8], other: &[u8]) -> bool {
    decode(one).split_whitespace().eq(decode(other).split_whitespace())
}

/// Escapes control codes and text-direction overrides, so that they have no effect.
/// Line feeds and tabs stay.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character == '\n' || character == '\t' {
            shown.push(character);
        } else if character.is_ascii_control() {
            shown.extend((character as u8).escape_ascii().map(char::from));
        } else if character.is_control() || changes_text_direction(character) {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn changes_text_direction(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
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
    let mut clipped: String = text.chars().take(width.saturating_sub(1)).collect();
    clipped.push('…');
    clipped
}

/// A short quotation for use inside a sentence. It shows the characters that have no look.
pub fn quote(text: &str) -> String {
    let clipped = clip(text.trim_ascii(), 60);
    format!("\"{}\"", contrast::show_line(clipped.as_bytes(), usize::MAX))
}

/// The first `max_lines` lines, each of bounded length, and a line that says how many were cut.
pub fn excerpt(text: &str, max_lines: usize) -> String {
    let mut lines = text.lines();
    let mut shown = Vec::new();
    for line in lines.by_ref().take(max_lines) {
        shown.push(visible(&clip(line, 200)));
    }
    let cut = lines.count();
    if cut > 0 {
        shown.push(format!("[cut: {}]", count(cut, "more line")));
    }
    shown.join("\n")
}

/// A number with its noun: "1 case", "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// The first `max_items` items, and how many more there are: "a, b and 3 more".
pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>, max_items: usize) -> String {
    let mut items = items.into_iter();
    let mut shown = Vec::new();
    for item in items.by_ref().take(max_items) {
        shown.push(one_line(item.as_ref()));
    }
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A time, to the nearest millisecond: "5 s", "0.25 s".
pub fn seconds(time: Duration) -> String {
    format!("{} s", (time.as_secs_f64() * 1000.0).round() / 1000.0)
}

/// A size in the largest unit that fits, to one decimal place: "256 MiB", "1.5 KiB".
pub fn size(bytes: u64) -> String {
    for (unit_bytes, unit) in [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")] {
        if bytes >= unit_bytes {
            let amount = bytes as f64 / unit_bytes as f64;
            return format!("{} {unit}", (amount * 10.0).round() / 10.0);
        }
    }
    format!("{bytes} B")
}

/// A number of points: "4", "3.33". Scores are rounded once, in `score`. This only removes the
/// floating-point error of a sum.
pub fn points(value: f64) -> String {
    let rounded = (value * 1e6).round() / 1e6;
    // Adding zero turns -0 into 0.
    (rounded + 0.0).to_string()
}

/// [`as_utf8`], with each CRLF made a line feed.
pub fn with_unix_line_ends(text: &[u8]) -> Vec<u8> {
    let text = as_utf8(text);
    let lines = text.split(|&byte| byte == b'\n');
    let lines: Vec<_> = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
    lines.join(&b'\n')
}

/// A source file's text, with the line ends of Windows and of old Macs made line feeds.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A regex that is written in our own source.
pub fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("the pattern is valid")
}

/// `text` without the codes that colour it on a terminal.
pub fn without_colours(text: &str) -> String {
    // An unfinished code would otherwise take all the later lines with it.
    let lines = text.split('\n').map(|line| anstream::adapter::strip_str(line).to_string());
    lines.collect::<Vec<_>>().join("\n")
}

/// Whether `text` has `word`, and not only as a piece of a longer name.
pub fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(is_name_character)
            && !text[start + word.len()..].starts_with(is_name_character)
    })
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether XML that student code could have written is safe to parse. Deep nesting could overflow
/// the parser's stack.
pub fn is_shallow_xml(xml: &str) -> bool {
    const DEEPEST_ELEMENT: usize = 32;
    // A comment, an instruction or quoted text could hold end tags that end nothing.
    const TAG: &str =
        r#"(?s)<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<(?:"[^"<]*"|'[^'<]*'|[^<>"'])*>"#;
    let mut depth: usize = 0;
    for tag in pattern(TAG).find_iter(xml).map(|tag| tag.as_str()) {
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with("<!") && !tag.starts_with("<?") && !tag.ends_with("/>") {
            depth += 1;
        }
        if depth > DEEPEST_ELEMENT {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_are_shown_and_not_obeyed() {
        assert_eq!(one_line("a\x1b[2J\r\n\u{9b}\u{202e}é"), r"a\x1b[2J\r\n\u{9b}\u{202e}é");
    }

    #[test]
    fn a_size_uses_the_largest_unit_that_fits() {
        let sizes = [0, 1023, 1536, 256 << 20, 1 << 30].map(size);
        assert_eq!(sizes, ["0 B", "1023 B", "1.5 KiB", "256 MiB", "1 GiB"]);
    }

    #[test]
    fn cuts_are_announced() {
        assert_eq!(excerpt("a\nb\nc\n", 1), "a\n[cut: 2 more lines]");
        assert_eq!(clip("abcd", 3), "ab…");
        assert_eq!(clip("abc", 3), "abc");
        assert_eq!(list(["a", "b", "c"], 2), "a, b and 1 more");
    }
}
