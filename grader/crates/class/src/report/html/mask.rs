//! Hides students' names in what a marker reads.
//!
//! Text is compared a word at a time, without case or accents. So `Ada_King.py`, `AdaKing` and
//! `King, Ada` are all one name.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use similar::{ChangeTag, TextDiff};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use model::Student;

/// An alias is this and a number.
pub const ALIAS: &str = "Student";
/// What stands for a part of a name.
const BLANK: &str = "●●●";
/// A shorter word, or a shorter number, would match too much else.
const SHORTEST_WORD: usize = 3;
const SHORTEST_NUMBER: usize = 5;
/// A shorter name in code is more likely a variable.
const SHORTEST_IN_CODE: usize = 6;
const MOST_WORDS_IN_A_NAME: usize = 10;

/// Replaces the words that name students. The default replaces nothing.
#[derive(Clone, Default)]
pub struct Mask {
    class: Option<Arc<Aliases>>,
    /// The names, ids and addresses of those whom a page is about.
    own_names: HashSet<String>,
    /// Each word of their names.
    own_words: HashSet<String>,
}

#[derive(Default)]
struct Aliases {
    by_id: HashMap<String, String>,
    /// `None` for a name that two students have.
    by_name: HashMap<String, Option<String>>,
}

impl Mask {
    /// Hides whole names, ids and addresses. Each student comes with their id and their alias.
    pub fn new<'a>(class: impl Iterator<Item = (&'a str, &'a Student, String)>) -> Mask {
        let mut aliases = Aliases::default();
        for (id, student, alias) in class {
            for name in whole_names(id, student) {
                let entry = aliases.by_name.entry(name).or_insert(Some(alias.clone()));
                entry.take_if(|earlier| *earlier != alias);
            }
            aliases.by_id.insert(id.to_owned(), alias);
        }
        Mask { class: Some(Arc::new(aliases)), ..Mask::default() }
    }

    /// The same for a page about these students. It also hides each word of their names.
    pub fn about<'a>(&self, students: impl Iterator<Item = (&'a str, &'a Student)>) -> Mask {
        let mut mask = self.clone();
        for (id, student) in students {
            mask.own_names.extend(whole_names(id, student));
            let words = [id, &student.name].into_iter().flat_map(folded_words);
            mask.own_words.extend(words.filter(|word| is_long_enough(word)));
        }
        mask
    }

    /// Whether it hides anything.
    pub fn is_on(&self) -> bool {
        self.class.is_some()
    }

    /// What the student is called in place of their name.
    pub fn alias(&self, id: &str) -> Option<&str> {
        Some(self.class.as_ref()?.by_id.get(id).map_or("Someone else", String::as_str))
    }

    /// `text` without the names.
    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let Some(class) = &self.class else { return text.into() };
        replace(text, |name| match class.by_name.get(name) {
            Some(alias) => Some(alias.as_deref().unwrap_or(BLANK)),
            None => self.own_words.contains(name).then_some(BLANK),
        })
    }

    /// The same for code outside comments and strings, where only a whole name is hidden.
    pub fn apply_to_code<'a>(&self, code: &'a str) -> Cow<'a, str> {
        if !self.is_on() {
            return code.into();
        }
        let is_hidden =
            |name: &str| name.len() >= SHORTEST_IN_CODE && self.own_names.contains(name);
        replace(code, |name| is_hidden(name).then_some(BLANK))
    }

    /// `original` with each name blanked, for a marker to edit.
    pub fn blank_lines(&self, original: &str) -> String {
        let is_own = |name: &str| self.own_names.contains(name) || self.own_words.contains(name);
        replace(original, |name| is_own(name).then_some(BLANK)).into_owned()
    }

    /// Puts the names back into an edited copy of [`Mask::blank_lines`].
    pub fn restore_lines(&self, original: &str, edited: &str) -> Result<String> {
        let blanked = self.blank_lines(original);
        let [lines, shown, edited] =
            [original, &blanked, edited].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let mut restored = String::new();
        for change in TextDiff::from_slices(&shown, &edited).iter_all_changes() {
            match (change.tag(), change.old_index(), change.new_index()) {
                (ChangeTag::Equal, Some(old), _) => restored += lines[old],
                (ChangeTag::Insert, _, Some(new)) => {
                    ensure!(
                        !edited[new].contains(BLANK),
                        "line {} has a hidden name, so it can be changed only while names are shown",
                        new + 1
                    );
                    restored += edited[new];
                }
                _ => {}
            }
        }
        Ok(restored)
    }
}

/// Each way to write a student's whole name, id or address, with its words folded and joined.
fn whole_names(id: &str, student: &Student) -> Vec<String> {
    let mailbox = student.email.split('@').next().unwrap_or_default();
    let ids = student.ids().map(String::as_str).chain([id, mailbox]);
    let mut names = Vec::from_iter(ids.map(|id| folded_words(id).concat()));
    let mut words = folded_words(&student.name);
    for _ in 0..words.len() {
        words.rotate_left(1);
        names.push(words.concat());
        // A middle name is often left out.
        names.extend((words.len() > 2).then(|| words[..2].concat()));
        names.extend((words.len() > 2).then(|| [&*words[1], &*words[0]].concat()));
    }
    let has_letter_and_digit =
        |name: &str| name.contains(char::is_alphabetic) && name.contains(char::is_numeric);
    names.retain(|name| is_long_enough(name) || has_letter_and_digit(name) || !name.is_ascii());
    names
}

fn is_long_enough(word: &str) -> bool {
    let is_number = word.chars().all(char::is_numeric);
    word.len() >= if is_number { SHORTEST_NUMBER } else { SHORTEST_WORD }
}

/// Replaces each longest run of words, on one line, for which `instead` has something.
fn replace<'a, 'b>(text: &'a str, instead: impl Fn(&str) -> Option<&'b str>) -> Cow<'a, str> {
    let words = words(text);
    let folded = Vec::from_iter(words.iter().map(|word| fold(&text[word.clone()])));
    let gap = |at: usize| &text[words[at - 1].end..words[at].start];
    let (mut replaced, mut copied, mut first) = (String::new(), 0, 0);
    while first < words.len() {
        let rest = &text[words[first].start..];
        let after_alias = rest.strip_prefix(ALIAS).and_then(|rest| rest.strip_prefix(' '));
        if after_alias.is_some_and(|rest| rest.starts_with(char::is_numeric)) {
            first += 2;
            continue;
        }
        let (mut name, mut found) = (String::new(), None);
        for last in (first..words.len()).take(MOST_WORDS_IN_A_NAME) {
            if last > first && (gap(last).chars().count() > 2 || gap(last).contains('\n')) {
                break;
            }
            name += &folded[last];
            found = instead(&name).map(|with| (last, with)).or(found);
        }
        if let Some((last, with)) = found {
            replaced += &text[copied..words[first].start];
            replaced += with;
            (copied, first) = (words[last].end, last);
        }
        first += 1;
    }
    if copied == 0 { text.into() } else { (replaced + &text[copied..]).into() }
}

/// Where the words are. A capital after a small letter starts one, and so does a number.
fn words(text: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut before = ' ';
    for (at, letter) in text.char_indices() {
        if letter.is_alphanumeric() || is_combining_mark(letter) {
            let starts_one = letter.is_numeric() != before.is_numeric()
                || (letter.is_uppercase() && before.is_lowercase());
            match words.last_mut().filter(|word| word.end == at && !starts_one) {
                Some(word) => word.end += letter.len_utf8(),
                None => words.push(at..at + letter.len_utf8()),
            }
        }
        before = letter;
    }
    words
}

fn folded_words(text: &str) -> Vec<String> {
    words(text).into_iter().map(|word| fold(&text[word])).collect()
}

/// A word as a plain keyboard types it.
fn fold(word: &str) -> String {
    let letters = word.nfkd().filter(|it| !is_combining_mark(*it)).flat_map(char::to_lowercase);
    let plain = letters.map(|letter| match letter {
        'ł' => 'l',
        'ø' => 'o',
        'đ' => 'd',
        'ı' => 'i',
        other => other,
    });
    plain.collect::<String>().replace('ß', "ss")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask() -> Mask {
        let student = |name: &str, email: &str| Student {
            name: name.to_owned(),
            email: email.to_owned(),
            ..Student::default()
        };
        let own = student("Samplé, Łone Middle", "lone7@example.edu");
        let other = student("Other Coder", "");
        let class = [("lsample", &own, "Student 2"), ("student2", &other, "Student 1")];
        Mask::new(class.into_iter().map(|(id, student, alias)| (id, student, alias.to_owned())))
            .about([("lsample", &own)].into_iter())
    }

    #[test]
    fn a_name_is_hidden_however_it_is_written() {
        for (text, shown) in [
            ("By Lone Sample <LONE7@example.edu>", "By Student 2 <Student 2>"),
            ("sample_lone_lab3.py, LoneSampleLab.java", "Student 2_lab3.py, Student 2Lab.java"),
            ("the same as lsample, student2", "the same as Student 2, Student 1"),
            ("Łone, with Coder, Other", "●●●, with Student 1"),
            ("Student 2 is alone in samples 7", "Student 2 is alone in samples 7"),
        ] {
            assert_eq!(mask().apply(text), shown);
        }
        assert_eq!(
            mask().apply_to_code("class LoneSample { int lone; }"),
            "class ●●● { int lone; }"
        );
    }

    #[test]
    fn an_edit_with_names_hidden_keeps_the_names() {
        let (mask, original) = (mask(), "// Lone Sample\nint x\nputs(\"Lone\");");
        let shown = mask.blank_lines(original);
        assert!(!shown.contains("Lone"));
        let restored = mask.restore_lines(original, &shown.replace("int x", "int x;\nint y;"));
        assert_eq!(restored.unwrap(), original.replace("int x", "int x;\nint y;"));
        assert!(mask.restore_lines(original, &shown.replace("puts", "printf")).is_err());
    }
}
