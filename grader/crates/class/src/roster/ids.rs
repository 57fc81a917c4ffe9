//! Finds the submission that a cell means, even after a spreadsheet or a typist changed its id.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use engine::table::csv;
use model::text::{list, quote};

/// The ids of a class's submissions.
pub struct Ids<'a> {
    by_normal_form: HashMap<String, Vec<&'a str>>,
}

/// An id without what a spreadsheet may change: letter case, a leading `'` and leading zeros.
pub fn normal_form(id: &str) -> String {
    let id: String =
        id.trim().trim_start_matches('\'').nfc().flat_map(char::to_lowercase).collect();
    if id.bytes().all(|byte| byte.is_ascii_digit()) {
        id.trim_start_matches('0').to_owned()
    } else {
        id
    }
}

/// The id as the grader writes it in a sheet.
fn as_written(id: &str) -> String {
    csv::inert(id).trim().to_owned()
}

/// Whether `cell` could be `id` after a spreadsheet removed its leading zeros.
fn may_have_been_shortened(id: &str, cell: &str, column: &HashSet<&str>) -> bool {
    let written = as_written(id);
    written.len() > cell.len() && !column.contains(written.as_str())
}

impl<'a> Ids<'a> {
    /// Indexes the ids.
    pub fn new(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut by_normal_form: HashMap<_, Vec<_>> = HashMap::new();
        for id in ids {
            by_normal_form.entry(normal_form(&csv::inert(id))).or_default().push(id);
        }
        Ids { by_normal_form }
    }

    /// The id that `cell` means, or a sentence that says why there is not exactly one.
    ///
    /// `column` is every id cell of the sheet, which shows whether it has kept its leading zeros.
    pub fn find(&self, cell: &str, column: &HashSet<&str>) -> Result<&'a str, String> {
        let Some(candidates) = self.by_normal_form.get(&normal_form(cell)) else {
            return Err(format!("no submission has the id {}", quote(cell)));
        };
        if let [only] = candidates[..] {
            return Ok(only);
        }
        let is_in_doubt = candidates.iter().any(|id| may_have_been_shortened(id, cell, column));
        match candidates.iter().find(|id| as_written(id) == cell) {
            Some(exact) if !is_in_doubt => Ok(exact),
            _ => Err(format!(
                "the id {} could be any of {}: format the column as text, and write the id exactly",
                quote(cell),
                list(candidates, 5)
            )),
        }
    }
}
