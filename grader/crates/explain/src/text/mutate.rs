//! Makes a new input from an old one, by a few small changes.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Edit, List, Place, Text};

const MOST_CHANGES: u32 = 3;

/// An input that is like `input`. It may not be valid.
pub fn mutate(input: &str, random: &mut impl Rng) -> String {
    let mut text = Text::parse(input);
    for _ in 0..random.random_range(1..=MOST_CHANGES) {
        let places = text.places();
        let (Some(&place), Some(&other)) = (places.choose(random), places.choose(random)) else {
            break;
        };
        match random.random_range(0..10) {
            0..5 => text.set(place, changed_word(&text, place, random)),
            5 => text.set(place, text.word(other).cloned().unwrap_or_default()),
            6 => {
                let words = [place, other].map(|place| text.word(place).cloned());
                for (place, word) in [other, place].into_iter().zip(words) {
                    text.set(place, word.unwrap_or_default());
                }
            }
            _ => text = resized(&text, place, random),
        }
    }
    text.to_string()
}

fn changed_word(text: &Text, place: Place, random: &mut impl Rng) -> String {
    if let Some(number) = text.number(place) {
        let near = random.random_range(0..=2 * number.abs() + 10);
        let power_of_ten = 10i128.pow(random.random_range(1..=9));
        let numbers = [0, 1, -number, number - 1, number + 1, near, -near, power_of_ten];
        return numbers[random.random_range(0..numbers.len())].to_string();
    }
    let mut letters: Vec<char> = text.word(place).into_iter().flat_map(|it| it.chars()).collect();
    if !letters.is_empty() {
        let index = random.random_range(0..letters.len());
        letters[index] = match random.random_range(0..4) {
            0 if letters[index].is_ascii_digit() => random.random_range('0'..='9'),
            0 => random.random_range('a'..='z'),
            1 => letters[index].to_ascii_uppercase(),
            _ => letters[random.random_range(0..letters.len())],
        };
    }
    letters.into_iter().collect()
}

/// Removes or repeats some items of a list.
fn resized(text: &Text, place: Place, random: &mut impl Rng) -> Text {
    let mut lists = text.wide_lists();
    lists.extend([List::Words(place.line), List::Words(place.line), List::Letters(place)]);
    lists.retain(|&list| text.len(list) > 0);
    let Some(&list) = lists.choose(random) else { return text.clone() };
    let start = random.random_range(0..text.len(list));
    let longest = if random.random_bool(0.5) { start + 1 } else { text.len(list) };
    let items = start..random.random_range(start + 1..=longest);
    let count = text.counts(list, &items).choose(random).copied();
    let edit = if random.random_bool(0.5) { Edit::Remove } else { Edit::Repeat };
    text.edited(list, items, edit, count.filter(|_| random.random_bool(0.8)))
}
