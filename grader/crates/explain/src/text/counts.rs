//! Guesses which number says how many items a list has. The validator then checks the guess.

use std::ops::Range;

use super::{Edit, List, Place, Text};

/// How many guesses are made for one edit.
const MOST_GUESSES: usize = 4;
/// A count is among the first words of its line.
const FIRST_WORDS: usize = 4;

/// A number that must change when some items are removed or repeated.
#[derive(Clone, Copy)]
pub(super) struct Count {
    pub place: Place,
    value: usize,
    /// How much those items add to it.
    share: usize,
}

impl Count {
    pub fn after(self, edit: Edit) -> usize {
        match edit {
            Edit::Remove => self.value - self.share,
            Edit::Repeat => self.value + self.share,
        }
    }
}

impl Text {
    /// The numbers that may count these items, the likeliest first.
    pub(super) fn counts(&self, list: List, items: &Range<usize>) -> Vec<Count> {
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
