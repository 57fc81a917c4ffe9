//! Finds a pattern for the values in outputs that are sentences.

use std::collections::BTreeSet;

use model::text::pattern;

const NUMBER: &str = r"-?\d+(?:\.\d+)?";
/// An output with fewer words than this is no sentence.
const FEWEST_WORDS: usize = 3;
/// More different words than this are data, and not a choice among answers.
const MOST_CHOICES: usize = 12;
const MOST_NUMBERS: usize = 6;
/// These change with the answer, and are not it.
const GRAMMAR: [&str; 10] = ["a", "an", "the", "is", "are", "has", "have", "was", "were", "of"];

/// A pattern for `values` that tells the `outputs` apart, if they are sentences and there is one.
///
/// It reads from the end where it can, so that a prompt or an earlier debug line does not count.
pub fn values_pattern(outputs: &[String]) -> Option<String> {
    let outputs = Vec::from_iter(BTreeSet::from_iter(outputs.iter().map(|it| it.trim())));
    let word = pattern(r"[^\W\d_]+");
    let words = Vec::from_iter(
        outputs.iter().map(|it| Vec::from_iter(word.find_iter(it).map(|it| it.as_str()))),
    );
    if outputs.len() < 2 || words.iter().any(|it| it.len() < FEWEST_WORDS) {
        return None;
    }
    let tells_apart = |candidate: &String| {
        let regex = pattern(candidate);
        let values = |text| {
            Vec::from_iter(regex.captures_iter(text).flat_map(|it| {
                Vec::from_iter(it.iter().skip(1).flatten().map(|it| it.as_str().to_lowercase()))
            }))
        };
        let all = BTreeSet::from_iter(outputs.iter().map(|it| values(it)));
        all.len() == outputs.len() && all.iter().all(|it| !it.is_empty())
    };
    // Numbers that every output starts with are in a prompt.
    let number = pattern(NUMBER);
    let numbers = Vec::from_iter(
        outputs.iter().map(|it| Vec::from_iter(number.find_iter(it).map(|it| it.as_str()))),
    );
    let is_shared = |place: &usize| {
        numbers
            .iter()
            .all(|it| it.get(*place).is_some() && it.get(*place) == numbers[0].get(*place))
    };
    let prompted = (0..).take_while(is_shared).count();
    let count = numbers[0].len() - prompted;
    let mut candidates = Vec::new();
    if (1..=MOST_NUMBERS).contains(&count) && numbers.iter().all(|it| it.len() == numbers[0].len())
    {
        candidates.push(vec![format!("({NUMBER})"); count].join(r"\D+?") + r"\D*\z");
    }
    candidates.push(format!("({NUMBER})"));
    let choices = choices(&words);
    if !choices.is_empty() && choices.len() <= MOST_CHOICES {
        // A lone capital, such as the grade A, must not be taken for the word "a".
        let each = Vec::from_iter(
            choices
                .iter()
                .map(|it| if it.len() > 1 { format!("(?i:{it})") } else { (*it).to_owned() }),
        )
        .join("|");
        if numbers.iter().all(|it| it.len() == prompted) {
            candidates.push(format!(r"(?s).*\b({each})\b"));
        }
        candidates.push(format!(r"({NUMBER}|\b(?:{each})\b)"));
    }
    candidates.into_iter().find(tells_apart)
}

/// For each output, the first word in which it parts from the others.
fn choices<'a>(words: &[Vec<&'a str>]) -> BTreeSet<&'a str> {
    let kept = Vec::from_iter(
        words
            .iter()
            .map(|it| Vec::from_iter(it.iter().copied().filter(|word| !GRAMMAR.contains(word)))),
    );
    let shared = (0..)
        .take_while(|&place| {
            kept.iter().all(|it| it.get(place).is_some() && it.get(place) == kept[0].get(place))
        })
        .count();
    kept.iter().filter_map(|it| it.get(shared).copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(outputs: &[&str], student: &str) -> Option<Vec<String>> {
        let found = values_pattern(&Vec::from_iter(outputs.iter().map(|it| it.to_string())))?;
        Some(crate::judge::ValuesPattern::new(&found, 0.1).unwrap().values_in(student.as_bytes()))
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
    fn bare_numbers_and_free_text_get_no_pattern() {
        assert_eq!(values(&["3", "4 5"], ""), None);
        assert_eq!(
            values(&["It reads: one two", "It reads: one three", "It reads: two one"], ""),
            None
        );
    }
}
