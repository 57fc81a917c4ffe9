//! Finds the student that a cell means, after a spreadsheet or a typist has had their way with it.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::model::text::{csv, list, quote};

pub struct Ids<'a>(HashMap<String, Vec<&'a str>>);

fn loose(id: &str) -> String {
    let id: String =
        id.trim().trim_start_matches('\'').nfc().flat_map(char::to_lowercase).collect();
    if id.bytes().all(|byte| byte.is_ascii_digit()) {
        id.trim_start_matches('0').to_owned()
    } else {
        id
    }
}

impl<'a> Ids<'a> {
    pub fn new(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut by_loose: HashMap<_, Vec<_>> = HashMap::new();
        for id in ids {
            by_loose.entry(loose(&csv::inert(id))).or_default().push(id);
        }
        Ids(by_loose)
    }

    /// `column` is every id cell of the sheet, which shows whether it has kept its leading zeros.
    pub fn find(&self, cell: &str, column: &[&str]) -> Result<&'a str, String> {
        let written = |id: &str| csv::inert(id).trim().to_owned();
        let alike = self.0.get(&loose(cell)).map_or(&[][..], Vec::as_slice);
        let is_settled =
            |id: &str| written(id).len() <= cell.len() || column.contains(&written(id).as_str());
        let exact = alike.iter().find(|id| written(id) == cell);
        match (alike, exact) {
            ([], _) => Err(format!("no submission has the id {}", quote(cell))),
            ([only], _) => Ok(only),
            (_, Some(exact)) if alike.iter().all(|id| is_settled(id)) => Ok(exact),
            _ => Err(format!(
                "the id {} could be any of {}: format the column as text, and write the id exactly",
                quote(cell),
                list(alike, 5)
            )),
        }
    }
}
