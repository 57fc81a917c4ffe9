//! The `exact` and `tokens` judges, when they overlook letter case, prompts or the order of lines.

use regex::bytes::{Regex, RegexBuilder};

use super::any_order;
use super::prompts::PromptRules;
use crate::problem::{Input, Judge, Unprompted};
use model::text::{as_utf8, with_unix_line_ends};
use model::{Leniency, Outcome, Pending, Prompts, Wait};

/// Gives another judge the two texts without what is to be overlooked.
pub struct LenientJudge {
    strict: Box<dyn Judge>,
    leniency: Leniency,
    prompt_pattern: Option<Regex>,
    prompt_rules: Option<PromptRules>,
}

impl LenientJudge {
    /// `strict` must judge an output by comparing it with the golden output.
    pub fn new(strict: Box<dyn Judge>, leniency: &Leniency) -> Result<LenientJudge, Pending> {
        let mut prompt_pattern = None;
        let mut prompt_rules = None;
        match &leniency.prompts {
            Some(Prompts::Matching(pattern)) => {
                let mut builder = RegexBuilder::new(pattern);
                builder.multi_line(true).case_insensitive(leniency.ignores_case);
                prompt_pattern = Some(builder.build().map_err(Pending::fault)?);
            }
            Some(Prompts::BeforeReads(list)) => prompt_rules = Some(PromptRules::new(list)?),
            None => {}
        }
        Ok(LenientJudge { strict, leniency: leniency.clone(), prompt_pattern, prompt_rules })
    }

    fn simplify(&self, text: &[u8]) -> Vec<u8> {
        let mut text = with_unix_line_ends(text);
        if let Some(pattern) = &self.prompt_pattern {
            text = pattern.replace_all(&text, b"").into_owned();
        }
        if self.leniency.prompts.is_some() {
            // Many programs end a prompt's line themselves, since a file does not echo Enter.
            text.drain(..text.iter().take_while(|&&byte| byte == b'\n').count());
        }
        if self.leniency.ignores_case { in_lower_case(&text) } else { text }
    }

    fn what_is_ignored(&self) -> String {
        let mut ignored = Vec::new();
        for (is_set, what) in [
            (self.leniency.ignores_case, "letter case"),
            (self.leniency.prompts.is_some(), "prompts"),
            (self.leniency.any_order, "the order of lines"),
        ] {
            if is_set {
                ignored.push(what);
            }
        }
        format!("this ignores {}", ignored.join(" and "))
    }
}

impl Judge for LenientJudge {
    fn only_compares(&self) -> bool {
        true
    }

    fn judge(&self, input: &Input, output: &[u8], golden: &[u8]) -> Result<Outcome, Pending> {
        let [output, golden] = [output, golden].map(|text| self.simplify(text));
        let outcome = if self.leniency.any_order {
            any_order::judge(&output, &golden, |found, wanted| {
                self.strict.judge(input, found, wanted).is_ok_and(|outcome| outcome.is_passed())
            })
        } else {
            self.strict.judge(input, &output, &golden)?
        };
        Ok(if outcome.is_passed() { outcome } else { outcome.noting(&self.what_is_ignored()) })
    }

    fn without_prompts(
        &self,
        input: &Input,
        output: &[u8],
        waits: Option<&[Wait]>,
        golden: &[u8],
    ) -> Option<Unprompted> {
        let rules = self.prompt_rules.as_ref()?;
        let accepts = |output: &[u8], golden: &[u8]| {
            self.judge(input, output, golden).is_ok_and(|outcome| outcome.is_passed())
        };
        if accepts(output, golden) {
            return Some(Unprompted {
                output: output.into(),
                golden: golden.into(),
                removed: Vec::new(),
            });
        }
        // A saved output may have a byte-order mark. A run's waits count its bytes as they are.
        let output = if waits.is_some() { output.to_vec().into() } else { as_utf8(output) };
        Some(rules.remove(&input.run().stdin, &output, waits, golden, accepts))
    }

    fn as_compared(&self, output: &[u8], golden: &[u8]) -> Option<[Vec<u8>; 2]> {
        let texts = [output, golden].map(|text| self.simplify(text));
        if self.leniency.any_order {
            return Some(texts.map(|text| any_order::sorted_lines(&text).join(&b'\n')));
        }
        Some(texts)
    }
}

/// Bytes that are not UTF-8 stay as they are, and so stay different.
fn in_lower_case(text: &[u8]) -> Vec<u8> {
    let mut lower = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        lower.extend(chunk.valid().to_lowercase().bytes());
        lower.extend(chunk.invalid());
    }
    lower
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::plain::ExactJudge;
    use model::Invocation;

    fn passes(leniency: &Leniency, output: &str, golden: &str) -> bool {
        let judge = LenientJudge::new(Box::new(ExactJudge), leniency).unwrap();
        let input = Input::new(Invocation::default());
        judge.judge(&input, output.as_bytes(), golden.as_bytes()).unwrap().is_passed()
    }

    #[test]
    fn a_prompts_pattern_letter_case_and_order_work_together() {
        let prompts = Some(Prompts::Matching("enter a word".to_owned()));
        let leniency = Leniency { ignores_case: true, any_order: true, prompts };
        assert!(passes(&leniency, "ENTER A WORD\nÉ\nb", "B\né"));
        assert!(!passes(&leniency, "Type a word\né\nb", "B\né"));
    }
}
