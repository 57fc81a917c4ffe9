//! Runs the lines of one case of calls. A line that is at fault costs only itself, and the later
//! lines that may depend on it. Those would be a test that the student never wrote. A wrong answer
//! also costs the lines that led up to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use model::Value;
use model::text::{clip, count, has_word, one_line};
use source::call::Claim;

use super::answers::{Expected, value_of};
use super::fault::Fault;
use super::oracle::{Answered, NOT_RIGHT, Oracle};
use super::vocabulary::Vocabulary;
use crate::grade::Grader;
use crate::judge::PreparedCase;

/// After so many searches for a line at fault, each of a student's cases ends at its next. A search takes several runs.
pub const MOST_SEARCHES: usize = 20;

/// One statement of a file.
#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub claim: Option<Claim>,
    /// The variable that it sets.
    pub target: Option<String>,
    /// Why it cannot be run, if that shows without a run.
    pub fault: Option<String>,
}

pub struct Script<'a> {
    pub grader: &'a Grader,
    pub oracle: &'a Oracle,
    pub vocabulary: &'a Vocabulary,
    /// The file's name, as a note shows it.
    pub file: &'a str,
    pub lines: Vec<Line>,
}

impl Script<'_> {
    /// The case that the sound lines make. It adds a note for each of the others, and counts down `searches`.
    pub fn sound_part(
        &mut self,
        notes: &mut Vec<String>,
        searches: &mut usize,
    ) -> Result<Vec<Arc<PreparedCase>>, Fault> {
        while let Some((place, why)) =
            self.lines.iter().enumerate().find_map(|(at, it)| Some((at, it.fault.clone()?)))
        {
            notes.push(self.remove(place, &why));
        }
        while !self.lines.is_empty() {
            let mut why = match self.run(self.lines.len())? {
                Ok(cases) => return Ok(cases),
                Err(why) => why,
            };
            // So many lines are known to be sound, and so many not to be.
            let (mut sound, mut unsound) = (0_usize, self.lines.len());
            while unsound - sound > 1 {
                let middle = sound.midpoint(unsound);
                match self.run(middle)? {
                    Ok(_) => sound = middle,
                    Err(own) => (unsound, why) = (middle, own),
                }
            }
            *searches = searches.saturating_sub(usize::from(self.lines.len() > 1));
            if *searches == 0 && self.lines.len() > unsound {
                self.lines.truncate(unsound);
                notes.insert(
                    0,
                    format!(
                        "{MOST_SEARCHES} of your lines are at fault, so the end of {} is not run",
                        self.file
                    ),
                );
            }
            notes.push(self.remove(sound, &why));
        }
        Ok(Vec::new())
    }

    /// How many of its lines call the suite's functions.
    pub fn calls(&self) -> usize {
        self.lines.iter().filter(|it| self.vocabulary.is_called_in(&it.text)).count()
    }

    /// The case of the first few lines.
    fn run(&self, count: usize) -> Result<Answered, Fault> {
        let lines = &self.lines[..count];
        let text = String::from_iter(lines.iter().flat_map(|it| [&it.text, "\n"]));
        // Taking out a line may have left a variable unset.
        if let Some(why) = self.vocabulary.objection(&text, &BTreeSet::new()) {
            return Ok(Err(why));
        }
        if !self.vocabulary.is_called_in(&text) {
            return Ok(Ok(Vec::new()));
        }
        let expected = Expected::Values(lines.iter().map(|it| it.claim.clone()).collect());
        self.oracle.answer(self.grader, &text.into(), Some(&expected))
    }

    /// Takes out a line, with those that depend on it, and gives the note for that.
    fn remove(&mut self, place: usize, why: &str) -> String {
        let later = self.lines.split_off(place + 1);
        let line = self.lines.remove(place);
        // A call cannot change a number or a text, but other code can.
        let may_change = |it: &&Line| {
            let is_constant = |it: Value| it.number().is_some() || matches!(it, Value::Text(_));
            it.target.is_some()
                && (line.fault.is_some() || !value_of(it.value()).is_some_and(is_constant))
        };
        let changeable = self.lines.iter().chain(&later).filter(may_change);
        let variables = BTreeSet::from_iter(changeable.filter_map(|it| it.target.clone()));
        let (mut doubted, mut lost) = (line.names(&variables), 0);
        let mut unanswered = doubted.clone();
        // A wrong answer is about all that was done since the last right one.
        for at in (0..self.lines.len()).rev().filter(|_| why == NOT_RIGHT) {
            let names = self.lines[at].names(&variables);
            if self.vocabulary.has_state || !names.is_disjoint(&unanswered) {
                if self.lines[at].claim.is_some() {
                    break;
                }
                let earlier = self.lines.remove(at);
                unanswered.extend(names.clone());
                unanswered.retain(|it| {
                    earlier.target.as_ref() != Some(it) || has_word(earlier.value(), it)
                });
                doubted.extend(names);
            }
        }
        for other in later {
            if self.vocabulary.has_state || doubted.iter().any(|it| has_word(other.value(), it)) {
                doubted.extend(other.names(&variables));
                lost += 1;
            } else {
                doubted.retain(|it| other.target.as_ref() != Some(it));
                self.lines.push(other);
            }
        }
        let first = one_line(&clip(line.text.lines().next().unwrap_or_default(), 60));
        let note = format!("`{first}` in {} catches nothing: {why}", self.file);
        match lost {
            0 => note,
            _ => format!(
                "{note}. It takes with it {} that may depend on it",
                count(lost, "later line")
            ),
        }
    }
}

impl Line {
    /// Its text, without the variable that it sets.
    fn value(&self) -> &str {
        let after_target = self.target.as_ref().and_then(|_| self.text.split_once('='));
        after_target.map_or(&self.text, |it| it.1.trim())
    }

    /// The variable that it sets, and those of `variables` that it has.
    fn names(&self, variables: &BTreeSet<String>) -> BTreeSet<String> {
        let used = variables.iter().filter(|it| has_word(&self.text, it));
        used.chain(&self.target).cloned().collect()
    }
}
