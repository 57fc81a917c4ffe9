//! The `exact` and `tokens` judges, when they overlook letter case, prompts or the order of lines.

use std::collections::{HashMap, VecDeque};

use regex::bytes::{Regex, RegexBuilder};

use super::prompts::PromptRules;
use crate::problem::{Input, Judge, Unprompted};
use model::text::contrast::{most_similar, quote_both, quote_output, trimmed_lines};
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
            in_any_order(&output, &golden, |found, wanted| {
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
            return Some(texts.map(|text| sorted_lines(&text).join(&b'\n')));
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

/// Right if each line can be paired with its own line of the golden output, with which it `agrees`.
fn in_any_order(output: &[u8], golden: &[u8], agrees: impl Fn(&[u8], &[u8]) -> bool) -> Outcome {
    let [found, wanted] = [output, golden].map(sorted_lines);
    let mut pairs = Pairs::of_equal_lines(&found, &wanted);
    let mut missing = None;
    for index in std::mem::take(&mut pairs.unpaired_wanted) {
        if !pairs.add(index, |one, other| agrees(found[one], wanted[other])) {
            missing = Some(wanted[index]);
            break;
        }
    }
    let extras: Vec<_> = pairs.unpaired_found.iter().map(|&index| found[index]).collect();
    let extra = most_similar(missing.unwrap_or_default(), &extras);
    Outcome::wrong(match (missing, extra) {
        (None, None) => return Outcome::passed(),
        (Some(missing), Some(extra)) => {
            let [missing, extra] = quote_both(missing, extra);
            format!("the line {missing} is missing, and the output has {extra}")
        }
        (Some(missing), None) => format!("the line {} is missing", quote_output(missing)),
        (None, Some(extra)) => format!("the line {} is extra", quote_output(extra)),
    })
}

/// The lines that are not empty. Sorting puts each near those that it is likely to be paired with.
fn sorted_lines(text: &[u8]) -> Vec<&[u8]> {
    let mut lines = trimmed_lines(text);
    lines.retain(|line| !line.is_empty());
    lines.sort_by_cached_key(|line| {
        line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect::<Vec<_>>()
    });
    lines
}

/// A matching between the lines that were found and those that are wanted, by their indexes.
struct Pairs {
    /// For each found line, the wanted line that it is paired with.
    partners: Vec<Option<usize>>,
    unpaired_found: VecDeque<usize>,
    unpaired_wanted: Vec<usize>,
}

impl Pairs {
    fn of_equal_lines(found: &[&[u8]], wanted: &[&[u8]]) -> Pairs {
        let mut by_text: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (index, line) in found.iter().enumerate() {
            by_text.entry(line).or_default().push(index);
        }
        let mut partners = vec![None; found.len()];
        let mut unpaired_wanted = Vec::new();
        for (index, line) in wanted.iter().enumerate() {
            match by_text.get_mut(line).and_then(Vec::pop) {
                Some(found_index) => partners[found_index] = Some(index),
                None => unpaired_wanted.push(index),
            }
        }
        let unpaired_found = (0..found.len()).filter(|&index| partners[index].is_none()).collect();
        Pairs { partners, unpaired_found, unpaired_wanted }
    }

    /// Pairs one more wanted line. Under a tolerance, that may move other pairs along a chain, so
    /// this is a breadth-first search for an augmenting path.
    fn add(&mut self, wanted: usize, agree: impl Fn(usize, usize) -> bool) -> bool {
        // For each wanted line that would lose its partner: that partner, and the line that takes it.
        let mut taken_by: HashMap<usize, (usize, usize)> = HashMap::new();
        let mut queue = VecDeque::from([wanted]);
        while let Some(line) = queue.pop_front()
            && !self.unpaired_found.is_empty()
        {
            if let Some(place) = self.unpaired_found.iter().position(|&found| agree(found, line)) {
                let mut step = self.unpaired_found.remove(place).map(|found| (found, line));
                while let Some((found, taker)) = step {
                    self.partners[found] = Some(taker);
                    step = taken_by.get(&taker).copied();
                }
                return true;
            }
            for (found, &partner) in self.partners.iter().enumerate() {
                if let Some(partner) = partner
                    && !taken_by.contains_key(&partner)
                    && agree(found, line)
                {
                    taken_by.insert(partner, (found, line));
                    queue.push_back(partner);
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use pathfinding::prelude::{Matrix, kuhn_munkres};
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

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

    #[test]
    fn it_passes_exactly_when_a_perfect_matching_exists() {
        let is_close = |a: &[u8], b: &[u8]| a[0].abs_diff(b[0]) <= 1;
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut passes = 0;
        for _ in 0..500 {
            let size = random.random_range(1..6);
            let [found, wanted]: [Vec<String>; 2] = [(); 2]
                .map(|()| (0..size).map(|_| random.random_range(0..5).to_string()).collect());
            let close = Matrix::from_fn(size, size, |(a, b)| {
                i32::from(is_close(found[a].as_bytes(), wanted[b].as_bytes()))
            });
            let is_right = kuhn_munkres(&close).0 == size as i32;
            let outcome =
                in_any_order(found.join("\n").as_bytes(), wanted.join("\n").as_bytes(), is_close);
            assert_eq!(outcome.is_passed(), is_right, "{found:?} {wanted:?}");
            passes += usize::from(is_right);
        }
        assert!((100..400).contains(&passes));
    }

    #[test]
    fn a_repeated_line_must_come_as_often() {
        assert!(in_any_order(b"b\na\n\na", b"a\na\nb\n", <[u8]>::eq).is_passed());
        let message = in_any_order(b"b\nb\na", b"a\na\nb", <[u8]>::eq).message();
        assert_eq!(message, r#"the line "a" is missing, and the output has "b""#);
    }
}
