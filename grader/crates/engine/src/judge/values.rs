//! Gives most of a case's points to an output that has the right values in other words.

use regex::{Regex, RegexBuilder};

use crate::problem::{Input, Judge};
use model::text::{clip, decode, list, with_line_feeds};
use model::{Failure, Outcome, Pending};

/// A part's `values`, ready to search with.
pub struct ValuesPattern {
    regex: Regex,
    format_share: f64,
}

impl ValuesPattern {
    /// `^` and `$` match at each line.
    pub fn new(pattern: &str, format_share: f64) -> Result<ValuesPattern, Pending> {
        let regex = RegexBuilder::new(pattern).multi_line(true).build().map_err(Pending::fault)?;
        Ok(ValuesPattern { regex, format_share })
    }

    /// What the groups capture in each match, or the whole match if there are no groups.
    pub fn values_in(&self, text: &[u8]) -> Vec<String> {
        let text = with_line_feeds(&decode(text));
        let first = usize::from(self.regex.captures_len() > 1);
        let mut values = Vec::new();
        for found in self.regex.captures_iter(&text) {
            values
                .extend(found.iter().skip(first).flatten().map(|group| group.as_str().to_owned()));
        }
        values.retain(|value| !value.trim().is_empty());
        values
    }

    /// The outcome of an output that `judge` has failed as a whole.
    pub fn soften(
        &self,
        judge: &dyn Judge,
        input: &Input,
        texts: [&[u8]; 2],
        mut failure: Failure,
    ) -> Outcome {
        let [found, wanted] = texts.map(|text| self.values_in(text));
        if wanted.is_empty() {
            return failure.into();
        }
        let ignores_case = self.regex.as_str().contains("(?i");
        let agrees = |(own, right): (&String, &String)| {
            plain_number(own) == plain_number(right)
                || (ignores_case && own.to_lowercase() == right.to_lowercase())
                || judge
                    .judge(input, own.as_bytes(), right.as_bytes())
                    .is_ok_and(|it| it.is_passed())
        };
        if found.len() != wanted.len() || !found.iter().zip(&wanted).all(agrees) {
            let own = if found.is_empty() {
                "none was found".to_owned()
            } else {
                format!("it has {}", listed(&found))
            };
            return failure
                .noting(&format!("the values should be {}, and {own}", listed(&wanted)))
                .into();
        }
        if self.format_share == 0.0 {
            return Outcome::passed();
        }
        failure.findings[0].message.insert_str(0, "the values are right, but not the wording: ");
        Outcome::Failed(Failure { credit: 1.0 - self.format_share, ..failure })
    }
}

fn listed(values: &[String]) -> String {
    list(values.iter().map(|value| clip(value, 40)), 8)
}

/// `4.50` and `4.5` are one value in two formats. A float would lose a long number's last digits.
fn plain_number(text: &str) -> &str {
    let is_decimal =
        text.contains('.') && text.parse::<f64>().is_ok() && !text.contains(['e', 'E']);
    if is_decimal { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}
