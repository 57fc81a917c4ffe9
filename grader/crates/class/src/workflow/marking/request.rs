//! What a marker can ask for.
//!
//! An action says what a value shall be, and names its student. So it means the same however long
//! it waits to be sent, and whatever the page shows by then.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::marks::log::Marker;
use crate::marks::parse_number;
use model::Versions;
use model::text::quote;

/// The most characters in a comment, an item or a reason.
const LONGEST_TEXT: usize = 20_000;
const LARGEST_NUMBER: f64 = 1e6;

/// Who asks.
#[derive(Clone, Deserialize)]
pub struct Sender {
    #[serde(flatten)]
    pub marker: Marker,
    /// A request that is sent again has the same id, and is done only once.
    #[serde(default)]
    pub id: String,
}

/// An action, with what its marker had on the screen. Students are named by their handles.
#[derive(Deserialize)]
pub struct Request {
    #[serde(flatten)]
    pub sender: Sender,
    pub student: String,
    /// The ids of the values that the marker saw. They also know those that they gave themselves.
    #[serde(default)]
    pub seen: Vec<String>,
    #[serde(default)]
    pub versions: Versions,
    /// Whether it is more of the same typing as the last request.
    #[serde(default)]
    pub continues: bool,
    pub action: Action,
}

/// Numbers come as the marker typed them. An empty one clears its mark.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Action {
    /// Gives a rubric item or takes it back. With `lines`, the student sees it there too.
    Item {
        person: String,
        item: String,
        is_given: bool,
        lines: Option<Lines>,
    },
    Score {
        person: String,
        part: String,
        points: String,
    },
    /// Gives full points in each of `parts` that has no mark, and none in a bonus part.
    Finish {
        parts: Option<Vec<String>>,
    },
    /// With no `item`, it makes a new one and gives it to `person`.
    SaveItem {
        item: String,
        person: String,
        part: String,
        text: String,
        points: String,
    },
    DeleteItem {
        item: String,
    },
    /// With `together`, it is for every group that fails in the same way. With no text, it is taken
    /// from this group.
    Comment {
        id: String,
        text: String,
        lines: Option<Lines>,
        together: Option<bool>,
    },
    Override {
        part: String,
        points: String,
        reason: String,
    },
    /// Points with a plus are a bonus. With `adds`, they join any that have the same reason.
    Deduct {
        name: String,
        points: String,
        #[serde(default)]
        adds: bool,
    },
    /// The same, but points with no sign are a bonus.
    Bonus {
        name: String,
        points: String,
        #[serde(default)]
        adds: bool,
    },
    Extend {
        days: String,
    },
    /// Changes one file in a copy of the code, and regrades that.
    Patch {
        person: String,
        file: String,
        text: String,
        reason: String,
        /// Whether the marker edited the text with its names hidden.
        #[serde(default)]
        hides_names: bool,
    },
    /// The marks still hold after a resubmission.
    Confirm,
    /// Takes the similar work with this key off the list.
    Dismiss {
        group: String,
    },
    /// Settles a conflict for the value with this id.
    Keep {
        value: String,
    },
    /// Clears the mark that has the value with this id, for all who share it.
    Remove {
        value: String,
    },
    Undo,
}

/// A range of lines in one member's file.
#[derive(Deserialize)]
pub struct Lines {
    pub(super) person: String,
    pub(super) file: String,
    /// A hash of the file that the page showed.
    pub(super) hash: String,
    pub(super) first: u32,
    pub(super) last: u32,
}

/// What came of a request.
#[derive(Default)]
pub struct Done {
    /// The id of the student to show, if that is not the request's own.
    pub student: Option<String>,
    /// What the marker may not expect.
    pub said: String,
}

/// A number from 0 up. `None` if nothing was typed.
pub(super) fn number(typed: &str) -> Result<Option<f64>> {
    match signed_number(typed) {
        Ok(None) => Ok(None),
        Ok(Some((None, number))) => Ok(Some(number)),
        Ok(Some((Some('+'), _))) => bail!("type it with no plus. To add points, give a bonus"),
        _ => bail!("{} should be a number, from 0 up", quote(typed)),
    }
}

/// The points to take off. A sign that was typed counts for more than `is_bonus`.
pub(super) fn taken_off(typed: &str, is_bonus: bool) -> Result<Option<f64>> {
    Ok(signed_number(typed)?.map(|(sign, number)| {
        if sign.map_or(is_bonus, |sign| sign == '+') { 0.0 - number } else { number }
    }))
}

fn signed_number(typed: &str) -> Result<Option<(Option<char>, f64)>> {
    let plain = typed.trim().nfkc().collect::<String>().replace(['−', '–'], "-");
    let sign = plain.chars().next().filter(|first| ['+', '-'].contains(first));
    let digits = plain[usize::from(sign.is_some())..].trim_start();
    match parse_number(digits).filter(|_| !digits.starts_with(['+', '-'])) {
        Some(number) if number <= LARGEST_NUMBER => Ok(Some((sign, number))),
        _ if plain.is_empty() => Ok(None),
        _ => bail!("{} should be a number", quote(typed)),
    }
}

/// `what` names the text in an error.
pub(super) fn words(what: &str, text: &str) -> Result<String> {
    ensure!(!text.trim().is_empty(), "type {what}");
    ensure!(text.chars().count() <= LONGEST_TEXT, "that is over {LONGEST_TEXT} characters");
    Ok(text.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plus_always_adds_and_a_minus_always_takes() {
        for (typed, deduction, bonus) in
            [("2", 2.0, -2.0), ("+2", -2.0, -2.0), ("＋ 1,5", -1.5, -1.5), (" −.5", 0.5, 0.5)]
        {
            let read = [false, true].map(|is_bonus| taken_off(typed, is_bonus).unwrap());
            assert_eq!(read, [Some(deduction), Some(bonus)], "{typed}");
        }
        for typed in ["+", "+-2", "--2", "NaN", "inf", "2 points", "1e7"] {
            assert!(taken_off(typed, false).is_err(), "{typed}");
        }
        assert!(number("+2").is_err() && number("-2").is_err());
    }
}
