//! The judges for suites that have one right answer to each case.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::problem::{Input, Judge};
use model::text::contrast::{quote_both, quote_output, trimmed_lines};
use model::text::{as_utf8, decode};
use model::{Outcome, Pending};

/// One piece of a word: a date or a time, a number or a version, a name, or any other byte.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?sx-u)
        \d+ (?: [-:/] \d+ ){2,}
        | [-+]? \.? \d+ (?: \. \d+ )* (?: [eE] [-+]? \d+ )?
        | [A-Za-z_] \w*
        | .";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Compares an output with the golden output line by line.
pub struct ExactJudge;

/// Compares an output with the golden output word by word.
pub struct TokenJudge {
    /// The absolute or relative error that a number may have.
    pub tolerance: Option<f64>,
}

impl Judge for ExactJudge {
    fn only_compares(&self) -> bool {
        true
    }

    fn judge(&self, _input: &Input, output: &[u8], golden: &[u8]) -> Result<Outcome, Pending> {
        Ok(exact(&as_utf8(output), golden))
    }
}

impl Judge for TokenJudge {
    fn only_compares(&self) -> bool {
        true
    }

    fn judge(&self, _input: &Input, output: &[u8], golden: &[u8]) -> Result<Outcome, Pending> {
        if output == golden {
            return Ok(Outcome::passed());
        }
        Ok(tokens(&as_utf8(output), golden, self.tolerance))
    }
}

/// Compares line by line. Line ends, trailing spaces and blank lines at the end do not count.
fn exact(output: &[u8], golden: &[u8]) -> Outcome {
    let output = trimmed_lines(output);
    let golden = trimmed_lines(golden);
    for index in 0..output.len().max(golden.len()) {
        let number = index + 1;
        let fault = match (output.get(index), golden.get(index)) {
            (Some(found), Some(wanted)) if found != wanted => {
                let [found, wanted] = quote_both(found, wanted);
                format!("line {number} is {found}, but should be {wanted}")
            }
            (Some(extra), None) => format!("line {number} is extra: {}", quote_output(extra)),
            (None, Some(wanted)) => {
                format!("the output ends before line {number}, {}", quote_output(wanted))
            }
            _ => continue,
        };
        return Outcome::wrong(fault);
    }
    Outcome::passed()
}

/// Compares word by word. Numbers may differ by `tolerance`, absolutely or relatively.
fn tokens(output: &[u8], golden: &[u8], tolerance: Option<f64>) -> Outcome {
    let mut found = words(output);
    for (_, wanted) in words(golden) {
        let Some((line, word)) = found.next() else {
            return Outcome::wrong(format!(
                "the output ends where {} should be",
                quote_output(wanted)
            ));
        };
        if word != wanted && !tolerance.is_some_and(|most| words_agree(word, wanted, most)) {
            let [word, wanted] = quote_both(word, wanted);
            return Outcome::wrong(format!("line {line} has {word} where {wanted} should be"));
        }
    }
    match found.next() {
        Some((line, extra)) => {
            Outcome::wrong(format!("line {line} has extra text: {}", quote_output(extra)))
        }
        None => Outcome::passed(),
    }
}

/// Whether two words differ only in their numbers, and those are close: `x=0.33,` and `x=0.333,`.
fn words_agree(found: &[u8], wanted: &[u8], tolerance: f64) -> bool {
    if is_close(found, wanted, tolerance) {
        return true;
    }
    let mut found_pieces = PIECE.find_iter(found);
    for wanted in PIECE.find_iter(wanted) {
        let Some(found) = found_pieces.next() else { return false };
        if !pieces_agree(found.as_bytes(), wanted.as_bytes(), tolerance) {
            return false;
        }
    }
    found_pieces.next().is_none()
}

fn pieces_agree(found: &[u8], wanted: &[u8], tolerance: f64) -> bool {
    if is_padded(found) || is_padded(wanted) {
        return found == wanted;
    }
    found == wanted || is_close(found, wanted, tolerance)
}

/// Digits such as those after the mark in `12:05` or `1,050` are not a number of their own.
fn is_padded(piece: &[u8]) -> bool {
    matches!(piece, [b'0', b'0'..=b'9', ..])
}

fn is_close(found: &[u8], wanted: &[u8], tolerance: f64) -> bool {
    let Some((found, wanted)) = number(found).zip(number(wanted)) else { return false };
    // 0.31 is within 0.01 of 0.30 on paper, and a rounding error further in binary.
    let slack = wanted.abs().max(1.0) * (tolerance + 4.0 * f64::EPSILON);
    (found - wanted).abs() <= slack
}

fn number(word: &[u8]) -> Option<f64> {
    decode(word).parse::<f64>().ok().filter(|value| value.is_finite())
}

/// Each word, with the number of its line.
fn words(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    (1..).zip(text.split(|&byte| byte == b'\n')).flat_map(|(number, line)| {
        let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        words.map(move |word| (number, word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_forgives_only_what_cannot_be_seen() {
        assert_eq!(exact(b"a b \r\nc", b"a b\nc\n\n").credit(), 1.0);
        assert_eq!(exact(b"a  b", b"a b").message(), r#"line 1 is "a··b", but should be "a·b""#);
        assert_eq!(exact(b"a\nb", b"a").message(), r#"line 2 is extra: "b""#);
        assert_eq!(exact(b"", b"a").message(), r#"the output ends before line 1, "a""#);
    }

    #[test]
    fn bytes_that_are_not_text_are_still_told_apart() {
        assert_eq!(exact(b"\xff", b"\xfe").credit(), 0.0);
        assert_eq!(tokens(b"\xff", b"\xfe", None).credit(), 0.0);
    }

    #[test]
    fn tokens_ignores_layout_but_not_extra_text() {
        assert_eq!(tokens(b" 1\r\n\t2 ", b"1 2\n", None).credit(), 1.0);
        assert_eq!(
            tokens(b"1 2\ndone", b"1 2", None).message(),
            r#"line 2 has extra text: "done""#
        );
        assert_eq!(tokens(b"1.0", b"1", None).credit(), 0.0);
    }

    #[test]
    fn tolerance_reaches_a_number_beside_punctuation_but_not_a_name_or_a_date() {
        for (found, wanted) in [
            ("x=3.14159,", "x=3.1416,"),
            ("(2,-0.0)", "(2.000,0.0001)"),
            ("1.5.", "1.5000."),
            ("1e3m", "1000.1m"),
        ] {
            assert!(words_agree(found.as_bytes(), wanted.as_bytes(), 0.001), "{found}");
        }
        for (found, wanted) in [
            ("y=3.1416", "x=3.1416"),
            ("3.1416", "3.1416,"),
            ("3.1416,,", "3.1416,"),
            ("(-1.5)", "(1.5)"),
            ("3.2,", "3.1,"),
            ("node5001", "node5000"),
            ("2025-11-15", "2024-11-15"),
            ("1.2.30", "1.2.3"),
            ("1,50", "1,050"),
        ] {
            assert!(!words_agree(found.as_bytes(), wanted.as_bytes(), 0.001), "{found}");
        }
    }

    #[test]
    fn tolerance_is_absolute_or_relative_and_never_takes_nan() {
        let passes = |found: &str, wanted: &str| {
            tokens(found.as_bytes(), wanted.as_bytes(), Some(0.01)).credit() == 1.0
        };
        assert!(passes("0.31", "0.30") && passes("1005", "1e3"));
        assert!(!passes("0.32", "0.30") && !passes("nan", "1") && !passes("inf", "1"));
    }
}
