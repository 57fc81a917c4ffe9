//! A short diff, from a golden file to an output.

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use model::text::as_utf8;
use model::text::contrast::{line_among, trimmed_lines};

const SHOWN: usize = 12;
/// How many lines of one change are shown on each side, so that both sides fit.
const SHOWN_EACH_SIDE: usize = 3;
/// Lines compared past the first difference. A bound keeps it quick and the same on every machine.
const WINDOW: usize = 200;

/// The first differences, with two lines of context. Trailing spaces and line ends are ignored.
pub fn diff(golden: &[u8], output: &[u8]) -> String {
    let texts = [golden, output].map(as_utf8);
    let [golden, output] = [&texts[0], &texts[1]].map(|text| trimmed_lines(text));
    let skipped = golden.iter().zip(&output).take_while(|(a, b)| a == b).count().saturating_sub(2);
    let [old, new] = [&golden, &output].map(|all| &all[skipped..all.len().min(skipped + WINDOW)]);
    let changes = capture_diff_slices(Algorithm::Myers, old, new);
    let mut lines = Vec::new();
    for group in group_diff_ops(changes, 2) {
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

/// Adds the first of `side`, each line cut so that its difference from the other side shows.
fn add_lines(lines: &mut Vec<String>, sign: char, side: &[&[u8]], counterparts: &[&[u8]]) {
    let shown = if side.len() > SHOWN_EACH_SIDE + 1 { SHOWN_EACH_SIDE } else { side.len() };
    let counterparts = &counterparts[..counterparts.len().min(SHOWN_EACH_SIDE + 1)];
    for line in &side[..shown] {
        lines.push(format!("{sign} {}", line_among(line, counterparts, 100)));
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
