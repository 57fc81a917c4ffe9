//! Reads the two forms that an output takes: whole numbers, and labelled lines.

use model::text::{decode, quote};

/// An output's numbers, however they were spaced.
pub struct Numbers {
    /// The numbers, in the order that they were printed.
    pub values: Vec<i128>,
    text: String,
}

impl Numbers {
    /// Parses an output. The error is a sentence that quotes the first line with other text.
    pub fn read(output: &[u8]) -> Result<Numbers, String> {
        let text = decode(output);
        let mut values = Vec::new();
        for (index, line) in text.lines().enumerate() {
            for word in line.split_whitespace() {
                let Ok(value) = word.parse() else {
                    let number = index + 1;
                    let line = quote(line);
                    return Err(format!("line {number} should hold only whole numbers: {line}"));
                };
                values.push(value);
            }
        }
        if values.is_empty() {
            return Err("nothing was printed on stdout".to_owned());
        }
        Ok(Numbers { values, text })
    }

    /// A sentence about the first line that has too many or too few numbers.
    ///
    /// `expected` takes a line's position, from 0 and without blank lines. It returns how many
    /// numbers belong there, and what they mean. A wrong layout alone fails nobody, but it is the
    /// likeliest cause of an answer that is wrong.
    pub fn odd_line(&self, expected: impl Fn(usize) -> (usize, &'static str)) -> Option<String> {
        let mut position = 0;
        for (index, line) in self.text.lines().enumerate() {
            if line.trim().is_empty() {
                continue;
            }
            let (count, meaning) = expected(position);
            if line.split_whitespace().count() != count {
                let number = index + 1;
                return Some(format!("line {number} should be {meaning}, but is {}", quote(line)));
            }
            position += 1;
        }
        None
    }
}

/// The value on each `label: value` line, in order. Blank lines are ignored.
///
/// The error is a sentence about the first line that is missing, wrong or extra.
pub fn labelled<const N: usize>(output: &[u8], labels: [&str; N]) -> Result<[String; N], String> {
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
