//! A short diff, from a golden file to an output.

use similar::{DiffTag, TextDiff};

use crate::text::{around_difference, decode, one_line};

const SHOWN: usize = 12;
/// How many lines of one change are shown on each side, so that both sides fit.
const SHOWN_EACH_SIDE: usize = 3;
/// Lines compared past the first difference. A bound keeps it quick and the same on every machine.
const WINDOW: usize = 200;

/// The first differences, with two lines of context. Trailing spaces and line ends are ignored.
pub fn diff(golden: &[u8], output: &[u8]) -> String {
    let golden = decode(golden);
    let output = decode(output);
    let pairs = golden.lines().zip(output.lines());
    let skipped = pairs.take_while(|(a, b)| a.trim_end() == b.trim_end()).count().saturating_sub(2);
    let [old, new] = [&golden, &output]
        .map(|text| text.lines().skip(skipped).take(WINDOW).map(str::trim_end).collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&old, &new);
    let mut lines = Vec::new();
    for group in diff.grouped_ops(2) {
        lines.push(format!("@@ line {}", skipped + group[0].new_range().start + 1));
        for op in group {
            let (tag, old_range, new_range) = op.as_tag_tuple();
            let (removed, added) = (&old[old_range], &new[new_range]);
            if tag == DiffTag::Equal {
                add_lines(&mut lines, ' ', removed, &[]);
            } else {
                add_lines(&mut lines, '-', removed, added);
                add_lines(&mut lines, '+', added, removed);
            }
        }
    }
    if lines.len() > SHOWN {
        lines.truncate(SHOWN);
        lines.push("[cut]".to_owned());
    }
    lines.join("\n")
}

/// Adds the first of `side`, each line cut so that its difference from its counterpart shows.
fn add_lines(lines: &mut Vec<String>, sign: char, side: &[&str], counterparts: &[&str]) {
    let shown = if side.len() > SHOWN_EACH_SIDE + 1 { SHOWN_EACH_SIDE } else { side.len() };
    for (index, line) in side[..shown].iter().enumerate() {
        let counterpart = counterparts.get(index).copied().unwrap_or_default();
        lines.push(format!("{sign} {}", one_line(&around_difference(line, counterpart, 100))));
    }
    if shown < side.len() {
        lines.push(format!("{sign} [cut: more lines]"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_look_the_same_are_never_shown_as_different() {
        assert_eq!(
            diff(b"1\n2\n3\n4\n5\n", b"1 \r\n2\r\n3 \n4\n5\r\x1b"),
            "@@ line 3\n  3\n  4\n- 5\n+ 5\\r\\x1b"
        );
    }

    #[test]
    fn a_flood_is_cut() {
        let shown = diff(b"1\n", "x\n".repeat(100_000).as_bytes());
        assert_eq!(shown, "@@ line 1\n- 1\n+ x\n+ x\n+ x\n+ [cut: more lines]");
        let shown = diff("a\nb\n".repeat(99).as_bytes(), "a\nc\n".repeat(99).as_bytes());
        assert_eq!((shown.lines().count(), shown.ends_with("[cut]")), (SHOWN + 1, true));
    }

    #[test]
    fn both_sides_show_when_every_line_differs() {
        let shown = diff("a\n".repeat(50).as_bytes(), "b\n".repeat(50).as_bytes());
        let first_ten: Vec<_> = shown.lines().take(10).collect();
        assert!(first_ten.contains(&"- a") && first_ten.contains(&"+ b"), "{shown}");
    }

    #[test]
    fn a_difference_far_along_a_line_shows() {
        let start = "x".repeat(300);
        let shown = diff(format!("{start}1").as_bytes(), format!("{start}2").as_bytes());
        assert!(shown.contains("x1\n") && shown.ends_with("x2"), "{shown}");
    }
}
