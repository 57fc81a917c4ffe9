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
use super::oracle::{Answered, NOT_COMPARED, NOT_RIGHT, Oracle};
use super::vocabulary::Vocabulary;
use crate::grade::Grader;
use crate::judge::PreparedCase;

/// After so many searches for a line at fault, each of a student's cases ends at its next. A search takes several runs.
const MOST_SEARCHES: usize = 20;

/// One statement of a file.
#[derive(Clone, Default)]
pub struct Line {
    pub text: String,
    pub claim: Option<Claim>,
    /// The variable that it sets.
    pub target: Option<String>,
    /// Why it cannot be run, if that shows without a run.
    pub fault: Option<String>,
    /// Whether it may be a right test, in a form that we cannot run.
    pub is_beyond_us: bool,
    pub expects_error: bool,
    /// Tells the lines of one block that should raise an error from all others.
    pub block: Option<usize>,
    /// What it is tried as if it fails, such as the line at which its block raises.
    pub second_reading: Option<Box<Line>>,
}

/// What was left out of a student's cases.
#[derive(Default)]
pub struct LeftOut {
    /// For the student: each case or line that catches nothing, and why.
    pub notes: Vec<String>,
    /// The first that may have been right, and so may have cost points that were earned.
    pub doubt: Option<String>,
    searches: usize,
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
    /// The case that the sound lines make. It adds each of the others to `left_out`.
    pub fn sound_part(&mut self, left_out: &mut LeftOut) -> Result<Vec<Arc<PreparedCase>>, Fault> {
        while let Some((place, why)) =
            self.lines.iter().enumerate().find_map(|(at, it)| Some((at, it.fault.clone()?)))
        {
            self.remove(place, &why, left_out);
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
            left_out.searches += usize::from(self.lines.len() > 1);
            if left_out.searches >= MOST_SEARCHES && self.lines.len() > unsound {
                self.lines.truncate(unsound);
                left_out.doubt.get_or_insert_with(|| format!("the end of {}", self.file));
                left_out.notes.insert(
                    0,
                    format!(
                        "{MOST_SEARCHES} of your lines are at fault, so the end of {} is not run",
                        self.file
                    ),
                );
            }
            if let Some(mut second) = self.lines[sound].second_reading.take() {
                // Its answer may have been read after it.
                second.claim = second.claim.or(self.lines[sound].claim.take());
                let later = self.lines[sound + 1..].iter();
                let unreached =
                    later.take_while(|it| it.block.is_some() && it.block == second.block).count();
                self.lines
                    .splice(sound..=sound + unreached, [Line { second_reading: None, ..*second }]);
                continue;
            }
            let raises_another = why == NOT_RIGHT && self.raises_another(sound)?;
            let line = &mut self.lines[sound];
            line.is_beyond_us = match why.as_str() {
                NOT_COMPARED => true,
                NOT_RIGHT => raises_another || line.has_loose_answer(),
                _ => self.vocabulary.has_own_code(&line.text),
            };
            // A look at an object changes nothing, and is no fault.
            if why == NOT_COMPARED && !line.text.contains('(') && !line.has_answer() {
                self.lines.remove(sound);
            } else {
                self.remove(sound, &why, left_out);
            }
        }
        Ok(Vec::new())
    }

    /// Whether a line that expects an error gets one. It may name that by a parent class or a variable.
    fn raises_another(&mut self, place: usize) -> Result<bool, Fault> {
        if !self.lines[place].expects_error {
            return Ok(false);
        }
        self.lines[place].claim = Some(Claim::Shows("Exception".to_owned()));
        Ok(self.run(place + 1)?.is_ok())
    }

    /// How many of its lines call the suite's functions.
    pub fn calls(&self) -> usize {
        self.lines.iter().filter(|it| self.vocabulary.is_named_in(&it.text)).count()
    }

    /// The case of the first few lines.
    fn run(&self, count: usize) -> Result<Answered, Fault> {
        let lines = &self.lines[..count];
        let text = String::from_iter(lines.iter().flat_map(|it| [&it.text, "\n"]));
        // Taking out a line may have left a variable unset.
        if let Some(why) = self.vocabulary.objection(&text, &BTreeSet::new()) {
            return Ok(Err(why));
        }
        if !self.vocabulary.is_named_in(&text) {
            return Ok(Ok(Vec::new()));
        }
        let expected = Expected::Values {
            claims: lines.iter().map(|it| it.claim.clone()).collect(),
            is_python: self.vocabulary.is_python,
        };
        self.oracle.answer(self.grader, &text.into(), Some(&expected))
    }

    /// Takes out a line, with those that depend on it, and notes that.
    fn remove(&mut self, place: usize, why: &str, left_out: &mut LeftOut) {
        let later = self.lines.split_off(place + 1);
        let line = self.lines.remove(place);
        // A call cannot change a constant, but other code can.
        let may_change =
            |it: &&Line| it.target.is_some() && (line.fault.is_some() || it.constant().is_none());
        let changeable = self.lines.iter().chain(&later).filter(may_change);
        let variables = BTreeSet::from_iter(changeable.filter_map(|it| it.target.clone()));
        let (mut doubted, mut lost) = (line.names(&variables), 0);
        let mut unanswered = doubted.clone();
        // A wrong answer is about all that was done since the last right one.
        for at in (0..self.lines.len()).rev().filter(|_| why == NOT_RIGHT) {
            let names = self.lines[at].names(&variables);
            if self.vocabulary.has_state || !names.is_disjoint(&unanswered) {
                if self.lines[at].has_answer() {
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
        let place = format!("`{first}` in {}", self.file);
        let note = format!("{place} catches nothing: {why}");
        if line.is_beyond_us || (line.fault.is_some() && lost > 0) {
            left_out.doubt.get_or_insert(place);
        }
        left_out.notes.push(match lost {
            0 => note,
            _ => format!(
                "{note}. It takes with it {} that may depend on it",
                count(lost, "later line")
            ),
        });
    }
}

impl Line {
    /// The value that it sets its variable to, if no call can change that.
    pub fn constant(&self) -> Option<Value> {
        let value = self.target.as_ref().and_then(|_| value_of(self.value()))?;
        (value.number().is_some()
            || matches!(value, Value::Text(_) | Value::Bool(_) | Value::Nothing))
        .then_some(value)
    }

    /// Whether it says what its value is. `is not None` and the like say too little.
    pub fn has_answer(&self) -> bool {
        match self.claim {
            Some(Claim::Shows(_)) => true,
            Some(Claim::Truth(_)) => self.text.contains([' ', '(']),
            Some(Claim::Compares(..) | Claim::Returns) | None => false,
        }
    }

    /// Whether its answer has an ellipsis or an object, which Python may match with a value that we do not.
    fn has_loose_answer(&self) -> bool {
        let Some(Claim::Shows(answer)) = &self.claim else { return false };
        !answer.starts_with("Traceback")
            && (answer.contains("...") || value_of(answer).is_some_and(|it| it.has_object()))
    }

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
