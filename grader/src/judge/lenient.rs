//! The `exact` and `tokens` judges, when they overlook letter case, prompts or the order of lines.

use regex::{Regex, RegexBuilder};

use super::{any_order, prompts};
use crate::model::{Leniency, Outcome, Pending, Prompts};
use crate::problem::{Input, Judge};
use crate::text::decode;

/// Gives another judge the two texts without what is to be overlooked.
pub struct LenientJudge {
    strict: Box<dyn Judge>,
    leniency: Leniency,
    prompt_pattern: Option<Regex>,
}

impl LenientJudge {
    /// `strict` must judge an output by comparing it with the golden output.
    pub fn new(strict: Box<dyn Judge>, leniency: &Leniency) -> Result<LenientJudge, Pending> {
        let mut prompt_pattern = None;
        if let Some(Prompts::Matching(pattern)) = &leniency.prompts {
            let mut builder = RegexBuilder::new(pattern);
            builder.multi_line(true).case_insensitive(leniency.ignores_case);
            prompt_pattern = Some(builder.build().map_err(Pending::fault)?);
        }
        Ok(LenientJudge { strict, leniency: leniency.clone(), prompt_pattern })
    }

    fn simplify(&self, output: &[u8], golden: &[u8]) -> [String; 2] {
        let mut texts = [output, golden].map(|bytes| decode(bytes).replace("\r\n", "\n"));
        if let Some(pattern) = &self.prompt_pattern {
            texts = texts.map(|text| pattern.replace_all(&text, "").into_owned());
        }
        if let Some(Prompts::Usual { in_goldens }) = &self.leniency.prompts {
            texts = prompts::remove(&texts[0], &texts[1], in_goldens);
        }
        if self.leniency.prompts.is_some() {
            // Many programs end a prompt's line themselves, since a file does not echo Enter.
            texts = texts.map(|text| text.trim_start_matches('\n').to_owned());
        }
        if self.leniency.ignores_case { texts.map(|text| text.to_lowercase()) } else { texts }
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
        let [output, golden] = self.simplify(output, golden);
        let outcome = if self.leniency.any_order {
            any_order::judge(&output, &golden, |found, wanted| {
                let outcome = self.strict.judge(input, found.as_bytes(), wanted.as_bytes());
                outcome.is_ok_and(|outcome| outcome.is_passed())
            })
        } else {
            self.strict.judge(input, output.as_bytes(), golden.as_bytes())?
        };
        Ok(if outcome.is_passed() { outcome } else { outcome.noting(&self.what_is_ignored()) })
    }

    fn as_compared(&self, output: &[u8], golden: &[u8]) -> Option<[String; 2]> {
        let texts = self.simplify(output, golden);
        if self.leniency.any_order {
            return Some(texts.map(|text| any_order::sorted_lines(&text).join("\n")));
        }
        Some(texts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::plain::ExactJudge;
    use crate::model::Invocation;

    fn passes(leniency: &Leniency, output: &str, golden: &str) -> bool {
        let judge = LenientJudge::new(Box::new(ExactJudge), leniency).unwrap();
        let input = Input::new(Invocation::default());
        judge.judge(&input, output.as_bytes(), golden.as_bytes()).unwrap().is_passed()
    }

    #[test]
    fn prompts_are_ignored_but_a_label_that_depends_on_the_input_is_not() {
        let goldens = ["Change owed: Dimes: 4\n", "Change owed: Pennies: 1\n"];
        let in_goldens = prompts::shared_by(goldens.iter().map(|golden| golden.as_bytes()));
        let leniency =
            Leniency { prompts: Some(Prompts::Usual { in_goldens }), ..Leniency::default() };
        for output in ["Dimes: 4", "How much? Dimes: 4", "Enter 1 amount:\n> Again: Dimes: 4\n"] {
            assert!(passes(&leniency, output, goldens[0]), "{output}");
        }
        for output in ["Change: Nickels: 4", "Change: 4", "Change: Dimes: 5"] {
            assert!(!passes(&leniency, output, goldens[0]), "{output}");
        }
        assert!(!passes(&leniency, "12:30", "30"));
    }

    #[test]
    fn a_prompts_pattern_letter_case_and_order_work_together() {
        let prompts = Some(Prompts::Matching("enter a word".to_owned()));
        let leniency = Leniency { ignores_case: true, any_order: true, prompts };
        assert!(passes(&leniency, "ENTER A WORD\nÉ\nb", "B\né"));
        assert!(!passes(&leniency, "Type a word\né\nb", "B\né"));
    }
}
