//! Reads an output of `label: value` lines.

use crate::text::{decode, quote};

/// Each label's value, in order. Fails with a sentence about the first line that is out of place.
pub fn read<const N: usize>(output: &[u8], labels: [&str; N]) -> Result<[String; N], String> {
    let text = decode(output);
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let mut values = labels.map(|_| String::new());
    for (label, value) in labels.into_iter().zip(&mut values) {
        let missing = || {
            if text.trim().is_empty() {
                "nothing was printed on stdout".to_owned()
            } else {
                format!("the \"{label}:\" line is missing")
            }
        };
        let (number, line) = lines.next().ok_or_else(missing)?;
        let found = line.split_once(':').filter(|(found, _)| found.trim() == label);
        *value = found
            .ok_or_else(|| {
                format!("line {number} should begin \"{label}:\", but is {}", quote(line))
            })?
            .1
            .trim()
            .to_owned();
    }
    lines.next().map_or(Ok(values), |(number, line)| {
        Err(format!("line {number} is extra: {}", quote(line)))
    })
}
