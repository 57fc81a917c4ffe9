//! Finds a pattern for the values in outputs that are sentences.

use std::collections::{BTreeSet, HashMap};

use regex::Regex;

use crate::judge::ValuesPattern;
use model::text::pattern;

const NUMBER: &str = r"-?\d+(?:\.\d+)?";
/// An output with fewer words than this is no sentence.
const FEWEST_WORDS: usize = 3;
/// More different words than this are data, and not a choice among answers.
const MOST_CHOICES: usize = 12;
const MOST_NUMBERS: usize = 6;
/// These change with the answer, and are not it.
const GRAMMAR: [&str; 10] = ["a", "an", "the", "is", "are", "has", "have", "was", "were", "of"];

/// A pattern for `values` that captures all that changes in the outputs, if they are sentences and
/// there is one. `cases` has each input with its output.
///
/// It reads from the end where it can, so that a prompt or an earlier debug line does not count.
pub fn values_pattern(cases: &[(String, String)]) -> Option<String> {
    let find = |regex: &Regex, text| Vec::from_iter(regex.find_iter(text).map(|it| it.as_str()));
    let (word, number) = (pattern(r"[^\W\d_]+"), pattern(NUMBER));
    let words = Vec::from_iter(cases.iter().map(|(_, output)| find(&word, output)));
    if cases.iter().all(|it| it.1 == cases[0].1) || words.iter().any(|it| it.len() < FEWEST_WORDS) {
        return None;
    }
    let words = Vec::from_iter(words.into_iter().map(|mut words| {
        words.retain(|word| !GRAMMAR.contains(word));
        words
    }));
    // A plural changes with a number, and is not the answer either.
    let wording =
        |place: usize| Vec::from_iter(words[place].iter().map(|it| it.trim_end_matches('s')));
    let words_vary = (0..cases.len()).any(|place| wording(place) != wording(0));
    let given = Vec::from_iter(cases.iter().map(|(input, _)| find(&number, input)));
    let mut numbers = Vec::from_iter(cases.iter().map(|(_, output)| find(&number, output)));
    // The first numbers may be a prompt's, or repeat the input.
    let is_shared = |place: usize| numbers.iter().all(|it| it.get(place) == numbers[0].get(place));
    let is_echo = |place: usize| {
        let is_same = |one: Option<&&str>, other: Option<&&str>| {
            one.zip(other).is_some_and(|(one, other)| one.parse::<f64>() == other.parse())
        };
        (0..given[0].len()).any(|at| {
            numbers.iter().zip(&given).all(|(it, given)| is_same(it.get(place), given.get(at)))
        })
    };
    let places = 0..numbers[0].len() - usize::from(!words_vary && !numbers[0].is_empty());
    let skipped = places.take_while(|&place| is_shared(place) || is_echo(place)).count();
    numbers.iter_mut().for_each(|it| drop(it.drain(..skipped)));
    let candidates = if words_vary { for_words(&words)? } else { for_numbers(&numbers) };
    // Outputs that differ in their words, or in their numbers, must differ so in their values.
    let tells_apart = |candidate: &String| {
        let Ok(values) = ValuesPattern::new(candidate, 0.0) else { return false };
        let (mut by_words, mut by_numbers) = (HashMap::new(), HashMap::new());
        cases.iter().enumerate().all(|(place, (_, output))| {
            let values = values.values_in(output.as_bytes());
            let is_found = !values.is_empty();
            let (own_numbers, own_words): (Vec<_>, Vec<_>) =
                values.into_iter().partition(|it| number.is_match(it));
            is_found
                && *by_words.entry(own_words).or_insert(wording(place)) == wording(place)
                && *by_numbers.entry(own_numbers).or_insert(&numbers[place]) == &numbers[place]
        })
    };
    candidates.into_iter().find(tells_apart)
}

/// The patterns to try where only the numbers change, the best first.
fn for_numbers(numbers: &[Vec<&str>]) -> Vec<String> {
    let count = numbers[0].len();
    let mut candidates = Vec::new();
    if (1..=MOST_NUMBERS).contains(&count) && numbers.iter().all(|it| it.len() == count) {
        candidates.push(vec![format!("({NUMBER})"); count].join(r"\D+?") + r"\D*\z");
    }
    candidates.push(format!("({NUMBER})"));
    candidates
}

/// The same where words change. `None` if too many do.
fn for_words(words: &[Vec<&str>]) -> Option<Vec<String>> {
    let shared = shared_start(words);
    // For each output, the first word in which it parts from the others.
    let first = BTreeSet::from_iter(words.iter().filter_map(|it| it.get(shared).copied()));
    let varies = |word: &&str| !words.iter().all(|it| it.contains(word));
    let each = one_of(&(&first | &words.iter().flatten().copied().filter(varies).collect()))?;
    let choice = format!(r"\b(?:{each})\b[+-]?");
    let mut candidates = vec![format!("({choice})"), format!("({NUMBER}|{choice})")];
    // A program that prints several choices is wrong, unless its prompt names them.
    if words[0][..shared].iter().any(|word| first.contains(word)) {
        candidates.insert(0, format!(r"(?s).*\b((?:{})\b[+-]?)", one_of(&first)?));
    }
    Some(candidates)
}

/// A pattern for any of `words`, if they are few.
fn one_of(words: &BTreeSet<&str>) -> Option<String> {
    // A lone capital, such as the grade A, must not be taken for the word "a".
    let spelled = |it: &&str| if it.len() > 1 { format!("(?i:{it})") } else { (*it).to_owned() };
    (1..=MOST_CHOICES)
        .contains(&words.len())
        .then(|| Vec::from_iter(words.iter().map(spelled)).join("|"))
}

/// How many words all the outputs start with.
fn shared_start(words: &[Vec<&str>]) -> usize {
    let is_shared = |place: &usize| words.iter().all(|it| it.get(*place) == words[0].get(*place));
    (0..words[0].len()).take_while(is_shared).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(outputs: &[&str], student: &str) -> Option<Vec<String>> {
        let case = |it: &&str| {
            it.split_once('|').map_or((String::new(), it.to_string()), |(input, output)| {
                (input.into(), output.into())
            })
        };
        let found = values_pattern(&Vec::from_iter(outputs.iter().map(case)))?;
        Some(ValuesPattern::new(&found, 0.1).unwrap().values_in(student.as_bytes()))
    }

    #[test]
    fn the_pattern_finds_the_values_among_other_words() {
        let sums = [
            "Give 2 numbers: The sum is 3, the mean 1.5.",
            "Give 2 numbers: The sum is -8, the mean -4.",
        ];
        assert_eq!(values(&sums, "got 7\nsum=-12 mean=-6.0\n").unwrap(), ["-12", "-6.0"]);
        let sizes = [
            "Sizes S or L? You need an S shirt",
            "Sizes S or L? You need a L shirt",
            "Sizes S or L? You need nothing",
        ];
        assert_eq!(values(&sizes, "S, L: take a size L.").unwrap(), ["L"]);
    }

    #[test]
    fn a_number_that_repeats_the_input_is_not_the_answer() {
        let sums = ["3 4|The sum of 3 and 4 is 7.", "1 1|The sum of 1 and 1 is 2."];
        assert_eq!(values(&sums, "Sum: 7").unwrap(), ["7"]);
        let grades = [
            "95|Score 95.0\nYour grade is A.",
            "91|Score 91.0\nYour grade is A.",
            "80|Score 80.0\nYour grade is B.",
        ];
        assert_eq!(values(&grades, "Score 95.0\nYour grade is B.").unwrap(), ["B"]);
        assert_eq!(values(&grades, "B+\nA").unwrap(), ["B+", "A"]);
        let primes = ["7|The number 7 is prime", "8|The number 8 is not prime"];
        assert_eq!(values(&primes, "8: not prime").unwrap(), ["not", "prime"]);
        let apples = ["2|You now have 1 apple", "4|You now have 3 apples"];
        assert_eq!(values(&apples, "3 left").unwrap(), ["3"]);
    }

    #[test]
    fn bare_numbers_and_free_text_get_no_pattern() {
        assert_eq!(values(&["3", "4 5"], ""), None);
        assert_eq!(
            values(
                &[
                    "It reads: one two three four five six seven",
                    "It reads: one b c d e f g h",
                    "It reads: b two"
                ],
                ""
            ),
            None
        );
    }
}
