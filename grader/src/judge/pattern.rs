//! Looks for a text or a regex in what a program printed.

use regex::{Regex, RegexBuilder};

use crate::model::{Execution, Outcome, Pattern, PatternKind, Pending};
use crate::text::{decode, quote};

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
        let printed = decode(&channel.of(execution).unwrap_or_default()).replace("\r\n", "\n");
        if self.regex.is_match(&printed) {
            return Outcome::passed();
        }
        let expected = match kind {
            PatternKind::Literal => format!("contain {}", quote(text)),
            PatternKind::Regex => format!("match the pattern {}", quote(text)),
        };
        let found = if printed.is_empty() { "empty".to_owned() } else { quote(&printed) };
        Outcome::wrong(format!("{channel} should {expected}, but it is {found}"))
    }
}
