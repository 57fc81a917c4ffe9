//! Hides students' names in what a marker reads.

use std::borrow::Cow;

use regex::{Regex, RegexBuilder};

use model::Student;

/// A shorter word would match too much else.
const SHORTEST_WORD: usize = 3;

/// Replaces the words that name some students. The default replaces nothing.
#[derive(Default)]
pub struct Mask(Option<Regex>);

impl Mask {
    /// A mask for these students, each with their id.
    pub fn new<'a>(students: impl Iterator<Item = (&'a str, &'a Student)>) -> Mask {
        let mut words = Vec::new();
        for (id, student) in students {
            words.extend([id, &student.email, &student.login, &student.student_id]);
            for name in [id, &student.name] {
                words.extend(name.split(|it: char| !it.is_alphabetic()));
            }
        }
        words.retain(|word| word.chars().count() >= SHORTEST_WORD);
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let choices: Vec<_> = words.into_iter().map(regex::escape).collect();
        if choices.is_empty() {
            return Mask::default();
        }
        let pattern = format!(r"(\b|_)(?:{})(\b|_)", choices.join("|"));
        Mask(RegexBuilder::new(&pattern).case_insensitive(true).build().ok())
    }

    /// Whether it hides anything.
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// What the student is called in place of their name.
    pub fn alias(&self, _id: &str) -> Option<&str> {
        self.0.as_ref().map(|_| "A student")
    }

    /// `text` without the names.
    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match &self.0 {
            Some(names) => names.replace_all(text, "${1}●●●${2}"),
            None => text.into(),
        }
    }
}
