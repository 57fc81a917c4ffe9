//! Reads an output of `label: value` lines.

use model::text::{decode, quote};

/// The value of each label, in order. Blank lines are ignored.
///
/// The error is a sentence about the first line that is missing, wrong or extra.
pub fn read<const N: usize>(output: &[u8], labels: [&str; N]) -> Result<[String; N], String> {
    let text = decode(output);
    if text.trim().is_empty() {
        return Err("nothing was printed on stdout".to_owned());
    }
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let mut values = [const { String::new() }; N];
    for (index, label) in labels.into_iter().enumerate() {
        let Some((number, line)) = lines.next() else {
            return Err(format!("the \"{label}:\" line is missing"));
        };
        let Some(value) = value_after(label, line) else {
            return Err(format!("line {number} should begin \"{label}:\", but is {}", quote(line)));
        };
        values[index] = value.to_owned();
    }
    if let Some((number, line)) = lines.next() {
        return Err(format!("line {number} is extra: {}", quote(line)));
    }
    Ok(values)
}

/// The text after `label:`. `None` if the line does not begin with that label.
fn value_after<'a>(label: &str, line: &'a str) -> Option<&'a str> {
    let (found, value) = line.split_once(':')?;
    if found.trim() == label { Some(value.trim()) } else { None }
}
