//! An input as lines of words, to shrink or mutate it where a validator says what is valid.

mod shrink;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

use rand::Rng;
use rand::seq::IndexedRandom;

pub use shrink::{TextTrial, shrink};

/// Writing it out gives back the very text that was read.
#[derive(Clone)]
struct Text {
    lines: Vec<Vec<String>>,
    ends_with_line_feed: bool,
}

/// Where a word is.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    line: usize,
    word: usize,
}

/// A list that a text holds.
#[derive(Clone, Copy)]
enum List {
    Lines,
    /// The words of one line.
    Words(usize),
    /// The words of every line, after the first, that has this many.
    Columns(usize),
    /// Both the rows and the columns of a square matrix of this size, after the first line.
    Square(usize),
    /// Like `Square`, with the rows counted from the bottom.
    FlippedSquare(usize),
    Letters(Place),
    /// The letters of every line, after the first, that is one word of this length.
    LetterColumns(usize),
}

/// What to do with some items of a list.
#[derive(Clone, Copy)]
enum Edit {
    Remove,
    Repeat,
}

impl Text {
    fn parse(text: &str) -> Text {
        let body = text.strip_suffix('\n');
        let lines = body.unwrap_or(text).split('\n');
        Text {
            lines: lines.map(|line| line.split(' ').map(String::from).collect()).collect(),
            ends_with_line_feed: body.is_some(),
        }
    }

    fn places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for (line, words) in self.lines.iter().enumerate() {
            places.extend((0..words.len()).map(|word| Place { line, word }));
        }
        places
    }

    fn word(&self, place: Place) -> Option<&String> {
        self.lines.get(place.line)?.get(place.word)
    }

    fn number(&self, place: Place) -> Option<i128> {
        // The arithmetic on a number of this size cannot overflow.
        self.word(place)?.parse::<i64>().ok().map(i128::from)
    }

    fn set(&mut self, place: Place, word: impl ToString) {
        self.lines[place.line][place.word] = word.to_string();
    }

    /// The lists that cross several lines.
    fn wide_lists(&self) -> Vec<List> {
        let mut lists = vec![List::Lines];
        let mut widths = Vec::new();
        for pair in self.lines.windows(2).skip(1) {
            let [upper, lower] = [&pair[0], &pair[1]].map(|line| (line.len(), letter_count(line)));
            let is_alike = upper.0 == lower.0 && (upper.0 > 1 || upper.1 == lower.1);
            let width = (upper.0, if upper.0 > 1 { 0 } else { upper.1 });
            if is_alike && !widths.contains(&width) {
                widths.push(width);
                match width {
                    (1, letters) => lists.push(List::LetterColumns(letters)),
                    (words, _) => lists.extend(
                        [List::Square, List::FlippedSquare, List::Columns].map(|list| list(words)),
                    ),
                }
            }
        }
        lists
    }

    /// How many items the list has.
    fn len(&self, list: List) -> usize {
        match list {
            List::Lines => self.lines.len(),
            List::Words(line) => self.lines.get(line).map_or(0, Vec::len),
            List::Letters(place) => self.word(place).map_or(0, |word| word.chars().count()),
            List::Square(size) | List::FlippedSquare(size) if size >= self.lines.len() => 0,
            List::Columns(size)
            | List::Square(size)
            | List::FlippedSquare(size)
            | List::LetterColumns(size) => size,
        }
    }

    /// The text with `edit` made to some items of a list, and with their count changed to match.
    fn edited(&self, list: List, items: Range<usize>, edit: Edit, count: Option<Count>) -> Text {
        let mut text = self.clone();
        if let Some(count) = count {
            text.set(count.place, count.after(edit));
        }
        match list {
            List::Lines => edit.apply(&mut text.lines, items),
            List::Words(line) => edit.apply(&mut text.lines[line], items),
            List::Letters(place) => edit.spell(&mut text.lines[place.line][place.word], items),
            List::Columns(size) | List::Square(size) | List::FlippedSquare(size) => {
                for line in text.lines[1..].iter_mut().filter(|line| line.len() == size) {
                    edit.apply(line, items.clone());
                }
                if let List::Square(_) = list {
                    edit.apply(&mut text.lines, items.start + 1..items.end + 1);
                } else if let List::FlippedSquare(_) = list {
                    edit.apply(&mut text.lines, size + 1 - items.end..size + 1 - items.start);
                }
            }
            List::LetterColumns(size) => {
                for line in text.lines[1..].iter_mut().filter(|line| letter_count(line) == size) {
                    edit.spell(&mut line[0], items.clone());
                }
            }
        }
        text
    }
}

/// The length of a line that is one word, and 0 for any other.
fn letter_count(line: &[String]) -> usize {
    if let [word] = line { word.chars().count() } else { 0 }
}

impl Edit {
    fn apply<T: Clone>(self, list: &mut Vec<T>, items: Range<usize>) {
        let replacement = match self {
            Edit::Remove => Vec::new(),
            Edit::Repeat => [&list[items.clone()], &list[items.clone()]].concat(),
        };
        list.splice(items, replacement);
    }

    fn spell(self, word: &mut String, items: Range<usize>) {
        let mut letters = word.chars().collect();
        self.apply(&mut letters, items);
        *word = letters.into_iter().collect();
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.lines.iter().map(|words| words.join(" ")).collect();
        let ending = if self.ends_with_line_feed && !lines.is_empty() { "\n" } else { "" };
        write!(f, "{}{ending}", lines.join("\n"))
    }
}

/// How many guesses are made for one edit.
const MOST_GUESSES: usize = 4;
/// A count is among the first words of its line.
const FIRST_WORDS: usize = 4;

/// A number that must change when some items are removed or repeated.
#[derive(Clone, Copy)]
struct Count {
    place: Place,
    value: usize,
    /// How much those items add to it.
    share: usize,
}

impl Count {
    fn after(self, edit: Edit) -> usize {
        match edit {
            Edit::Remove => self.value - self.share,
            Edit::Repeat => self.value + self.share,
        }
    }
}

impl Text {
    /// The numbers that may count these items, the likeliest first. The validator checks the guess.
    fn counts(&self, list: List, items: &Range<usize>) -> Vec<Count> {
        let mut counts = Vec::new();
        for (place, value) in self.numbers_before(list, items) {
            let share = match list {
                List::Lines => self.share_of_lines(place, value, items),
                List::Words(line) if place.line == line => {
                    let is_inside = place.word < items.start && items.end <= place.word + value + 1;
                    (is_inside && place.word + value < self.len(list)).then_some(items.len())
                }
                // A space at the end of a line leaves an empty last word.
                List::Words(line) if self.lines[line].last().is_some_and(String::is_empty) => {
                    (value + 1 == self.len(list)).then_some(items.len())
                }
                _ => (value == self.len(list)).then_some(items.len()),
            };
            if let Some(share) = share.filter(|&share| share <= value) {
                counts.push(Count { place, value, share });
            }
            if counts.len() == MOST_GUESSES {
                break;
            }
        }
        counts
    }

    /// The positive numbers on the first line, and then on the lines just above the items.
    fn numbers_before(&self, list: List, items: &Range<usize>) -> Vec<(Place, usize)> {
        let lines = match list {
            List::Lines => 1..items.start,
            List::Words(line) | List::Letters(Place { line, .. }) => line.max(3) - 2..line + 1,
            _ => 1..2,
        };
        let mut numbers = Vec::new();
        for line in [0].into_iter().chain(lines.rev()) {
            for word in 0..FIRST_WORDS {
                let place = Place { line, word };
                let is_the_list = matches!(list, List::Letters(letters) if letters == place);
                let value = self.number(place).and_then(|value| usize::try_from(value).ok());
                if let Some(value @ 1..) = value.filter(|_| !is_the_list) {
                    numbers.push((place, value));
                }
            }
        }
        numbers
    }

    /// How many of the things that a number counts are in these lines.
    fn share_of_lines(&self, place: Place, value: usize, lines: &Range<usize>) -> Option<usize> {
        if lines.start <= place.line {
            return None;
        }
        let following = self.lines.len() - place.line - 1;
        let lines_each = following / value;
        if lines_each > 1
            && following.is_multiple_of(value)
            && lines.len().is_multiple_of(lines_each)
        {
            return Some(lines.len() / lines_each);
        }
        // A tree of n vertices has n - 1 lines of edges.
        let fits = value <= following + 1;
        let is_header = place.line == 0
            || self.lines[place.line].len() != self.lines[lines.start].len()
            || value == following;
        (fits && is_header).then_some(lines.len())
    }
}

const MOST_CHANGES: u32 = 3;

/// An input that differs from `input` by a few small changes. It may not be valid.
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
