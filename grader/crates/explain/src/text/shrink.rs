//! Shrinks a failing input by its lines, words, letters and numbers.

use std::collections::{BTreeMap, HashSet};

use super::{Edit, List, Place, Text};

/// The validator and the program under test.
pub trait TextTrial {
    /// Whether the input is valid, and the program gets it wrong.
    fn fails(&mut self, input: &str) -> bool;
    /// Whether to stop.
    fn is_spent(&self) -> bool;
}

/// The shortest failing input that can be reached from `failing`.
pub fn shrink(trial: &mut impl TextTrial, failing: &str) -> String {
    let best = Text::parse(failing);
    let mut shrinker = Shrinker { trial, best, written: failing.to_owned(), tried: HashSet::new() };
    loop {
        let before = shrinker.written.clone();
        shrinker.remove_lines_and_columns();
        shrinker.remove_words();
        shrinker.simplify_words();
        if shrinker.written == before {
            return before;
        }
    }
}

struct Shrinker<'a, T> {
    trial: &'a mut T,
    best: Text,
    /// `best` as a string.
    written: String,
    tried: HashSet<blake3::Hash>,
}

impl<T: TextTrial> Shrinker<'_, T> {
    /// Returns whether `text` is the new best. Each is shorter, or earlier in the alphabet.
    fn attempt(&mut self, text: Text) -> bool {
        let written = text.to_string();
        let is_better = (written.len(), &written) < (self.written.len(), &self.written)
            && !self.trial.is_spent()
            && self.tried.insert(blake3::hash(written.as_bytes()))
            && self.trial.fails(&written);
        if is_better {
            self.best = Text::parse(&written);
            self.written = written;
        }
        is_better
    }

    fn remove_lines_and_columns(&mut self) {
        self.remove_items(List::Lines);
        // A list of columns is known by its width, which each removal changes.
        while self.best.wide_lists().into_iter().skip(1).any(|list| self.remove_once(list)) {}
    }

    fn remove_words(&mut self) {
        for line in 0..self.best.lines.len() {
            if self.best.len(List::Words(line)) > 1 {
                self.remove_items(List::Words(line));
            }
        }
    }

    /// Removes halves, then quarters and so on. It starts at the end, so a header is not in the way.
    fn remove_items(&mut self, list: List) {
        let mut size = self.best.len(list).div_ceil(2);
        while size > 0 {
            let mut end = self.best.len(list);
            while end >= size && !self.trial.is_spent() {
                self.remove(list, end - size, end);
                end = self.best.len(list).min(end - size);
            }
            size = if size == 3 { 2 } else { size / 2 };
        }
    }

    fn remove_once(&mut self, list: List) -> bool {
        let length = self.best.len(list);
        let mut size = length / 2;
        while size > 0 {
            if (0..length / size).any(|block| self.remove(list, block * size, (block + 1) * size)) {
                return true;
            }
            size /= 2;
        }
        false
    }

    fn remove(&mut self, list: List, start: usize, end: usize) -> bool {
        if self.trial.is_spent() {
            return false;
        }
        let counts = self.best.counts(list, &(start..end));
        let mut guesses = counts.into_iter().map(Some).chain([None]);
        guesses.any(|count| self.attempt(self.best.edited(list, start..end, Edit::Remove, count)))
    }

    fn simplify_words(&mut self) {
        let mut equal_words: BTreeMap<String, Vec<Place>> = BTreeMap::new();
        for place in self.best.places() {
            let word = self.best.word(place).cloned().unwrap_or_default();
            equal_words.entry(word).or_default().push(place);
        }
        // A failure may need two words to be equal, and a graph names a vertex many times.
        for places in equal_words.values().filter(|places| places.len() > 1) {
            self.simplify(places);
        }
        for place in self.best.places() {
            self.simplify(&[place]);
            if self.best.number(place).is_none() && self.best.len(List::Letters(place)) > 1 {
                self.remove_items(List::Letters(place));
            }
        }
    }

    /// Replaces the word at each of `places` with a simpler one.
    fn simplify(&mut self, places: &[Place]) {
        let Some(word) = self.best.word(places[0]).cloned() else { return };
        let Some(mut failing) = self.best.number(places[0]) else {
            let whole_part = word.split('.').next().unwrap_or_default();
            let first_letter: String = word.chars().take(1).collect();
            let simpler = if word.parse::<f64>().is_ok() {
                ["0", "1", whole_part]
            } else {
                ["a", "b", &first_letter]
            };
            simpler.into_iter().any(|simpler| self.replace(places, simpler));
            return;
        };
        if [0, 1, 2, 3, -1].into_iter().any(|small| self.replace(places, small)) {
            return;
        }
        if self.replace(places, failing.abs()) {
            failing = failing.abs();
        }
        let mut passing = 0;
        while (failing - passing).abs() > 1 && !self.trial.is_spent() {
            let middle = (failing + passing) / 2;
            if self.replace(places, middle) {
                failing = middle;
            } else {
                passing = middle;
            }
        }
    }

    fn replace(&mut self, places: &[Place], word: impl ToString) -> bool {
        if self.trial.is_spent() || places.iter().any(|&place| self.best.word(place).is_none()) {
            return false;
        }
        let mut text = self.best.clone();
        for &place in places {
            text.set(place, word.to_string());
        }
        self.attempt(text)
    }
}
