//! Looks for a text or a regex in what a program printed.

use memchr::memmem;
use regex::{Regex, RegexBuilder};

use super::prepared::with_line_feeds;
use model::text::contrast::{quote_both, show_line};
use model::text::{as_utf8, decode, quote};
use model::{Execution, Outcome, Pattern, PatternKind, Pending};

/// A pattern that is ready to search with.
pub struct PreparedPattern {
    pattern: Pattern,
    regex: Regex,
}

impl PreparedPattern {
    /// In a regex, `^` and `$` match at each line.
    pub fn new(pattern: &Pattern) -> Result<PreparedPattern, Pending> {
        let source = match pattern.kind {
            PatternKind::Literal => regex::escape(&pattern.text.replace("\r\n", "\n")),
            PatternKind::Regex => pattern.text.clone(),
        };
        let mut builder = RegexBuilder::new(&source);
        let regex = builder.multi_line(true).case_insensitive(pattern.ignores_case).build();
        Ok(PreparedPattern { pattern: pattern.clone(), regex: regex.map_err(Pending::fault)? })
    }

    /// Right if the pattern is found anywhere on its channel.
    pub fn judge(&self, execution: &Execution) -> Outcome {
        let Pattern { channel, kind, text, .. } = &self.pattern;
        let bytes = with_line_feeds(&as_utf8(&channel.of(execution).unwrap_or_default()));
        let printed = decode(&bytes).replace("\r\n", "\n");
        if self.regex.is_match(&printed) {
            return Outcome::passed();
        }
        let literal = text.replace("\r\n", "\n");
        let expected = match kind {
            PatternKind::Literal => format!("contain {}", quote(&literal)),
            PatternKind::Regex => format!("match the pattern {}", quote(text)),
        };
        let found = match nearest_miss(&bytes, literal.as_bytes()) {
            Some(nearest) if *kind == PatternKind::Literal => {
                let [found, wanted] = quote_both(nearest, literal.as_bytes());
                return Outcome::wrong(format!(
                    "{channel} should contain {wanted}, but it has {found}"
                ));
            }
            _ if printed.is_empty() => "empty".to_owned(),
            _ => format!("\"{}\"", show_line(bytes.trim_ascii(), 60)),
        };
        Outcome::wrong(format!("{channel} should {expected}, but it is {found}"))
    }
}

/// The text in `printed` that could be taken for `wanted`, up to the end of its line.
fn nearest_miss<'a>(printed: &'a [u8], wanted: &[u8]) -> Option<&'a [u8]> {
    let find = |piece: &[u8]| memmem::find(printed, piece);
    let lengths: Vec<_> = (1..=wanted.len()).collect();
    let head = lengths.partition_point(|&length| find(&wanted[..length]).is_some());
    let tail = lengths.partition_point(|&length| find(&wanted[wanted.len() - length..]).is_some());
    let starts_a_character = |byte: &u8| byte & 0xc0 != 0x80;
    let (start, known_end) = if head.max(tail) < wanted.len().min(8).div_ceil(2) {
        // So little is shared that only a look-alike or an unseen character could mislead.
        (printed.iter().position(|byte| !byte.is_ascii())?, 0)
    } else if head >= tail {
        find(&wanted[..head]).map(|at| (at, at + head))?
    } else {
        let (missing, shared) = wanted.split_at(wanted.len() - tail);
        let at = find(shared)?;
        let before = (0..at).rev().filter(|&index| starts_a_character(&printed[index]));
        let start = before.take(missing.iter().filter(|it| starts_a_character(it)).count()).last();
        (start.unwrap_or(at), at + tail)
    };
    let from = known_end.max(start);
    let line_end = printed[from..].iter().position(|&byte| byte == b'\n');
    Some(&printed[start..line_end.map_or(printed.len(), |length| from + length)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_only_looks_like_the_wanted_text_is_found() {
        for (printed, wanted, nearest) in [
            ("Hi\nUsage:\u{a0}sum N\nBye", "Usage: sum", Some("Usage:\u{a0}sum N")),
            ("Hi\nthe \u{441}ount is 3", "count", Some("\u{441}ount is 3")),
            ("It is \u{410}\n", "A", Some("\u{410}")),
            ("No such thing", "Usage", None),
        ] {
            let found = nearest_miss(printed.as_bytes(), wanted.as_bytes());
            assert_eq!(found, nearest.map(str::as_bytes), "{printed}");
        }
    }
}
