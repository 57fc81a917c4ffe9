//! A short diff, from a golden file to an output.

use similar::TextDiff;

use crate::text::{clip, decode, one_line};

const SHOWN: usize = 12;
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
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            lines.push(format!("{} {}", change.tag(), one_line(&clip(change.value(), 100))));
        }
    }
    if lines.len() > SHOWN {
        lines.truncate(SHOWN);
        lines.push("[cut]".to_owned());
    }
    lines.join("\n")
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
        assert_eq!((shown.lines().count(), shown.ends_with("[cut]")), (SHOWN + 1, true));
    }
}
