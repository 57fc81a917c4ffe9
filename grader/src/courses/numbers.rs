//! Reads an output that should hold only whole numbers.

use crate::text::{decode, quote};

/// An output's numbers, in order, however they were spaced.
pub struct Numbers {
    pub values: Vec<i128>,
    text: String,
}

impl Numbers {
    /// Fails with a sentence that quotes the first line holding anything else.
    pub fn read(output: &[u8]) -> Result<Numbers, String> {
        let text = decode(output);
        let mut values = Vec::new();
        for (index, line) in text.lines().enumerate() {
            for word in line.split_whitespace() {
                values.push(word.parse().map_err(|_| {
                    format!("line {} should hold only whole numbers: {}", index + 1, quote(line))
                })?);
            }
        }
        if values.is_empty() {
            return Err("nothing was printed on stdout".to_owned());
        }
        Ok(Numbers { values, text })
    }

    /// Describes the first line that does not hold as many numbers as `expected` says for it.
    /// Layout alone fails nobody, but a stray line is the likeliest cause of what did.
    pub fn odd_line(&self, expected: impl Fn(usize) -> (usize, &'static str)) -> Option<String> {
        let lines = self.text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
        lines.enumerate().find_map(|(position, (index, line))| {
            let (count, meaning) = expected(position);
            (line.split_whitespace().count() != count)
                .then(|| format!("line {} should be {meaning}, but is {}", index + 1, quote(line)))
        })
    }
}
