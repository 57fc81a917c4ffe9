//! A CSV file as a spreadsheet saves it, kept whole so that it can be written back.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use unicode_normalization::UnicodeNormalization;

use super::csv;
use crate::text::{decode, list, quote};

const MOST_ROWS: usize = 100_000;
const MOST_COLUMNS: usize = 2000;

#[derive(Clone, PartialEq)]
pub struct Sheet {
    pub name: String,
    separator: u8,
    /// Every row, with any title above the header and any empty ones.
    rows: Vec<Vec<String>>,
    header: usize,
    /// The first column under each plain heading.
    columns: HashMap<String, usize>,
}

/// A heading without its letter case, its spacing, or the "(max 5)" that follows it.
pub fn plain_heading(heading: &str) -> String {
    let heading = heading.trim_start_matches('\'').nfkc().collect::<String>().to_lowercase();
    let bare = heading.rsplit_once("(max ").map_or(heading.as_str(), |(bare, _)| bare);
    bare.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Sheet {
    pub fn new(name: &str, key: &str) -> Sheet {
        Sheet {
            name: name.to_owned(),
            separator: b',',
            rows: vec![vec![key.to_owned()]],
            header: 0,
            columns: HashMap::from([(plain_heading(key), 0)]),
        }
    }

    /// The header is the first row with one of `keys` in a cell. `None` for an empty file.
    pub fn parse(name: &str, bytes: &[u8], keys: &[&str]) -> Result<Option<Sheet>> {
        let text = text(name, bytes)?;
        if text.trim().is_empty() {
            return Ok(None);
        }
        let is_header =
            |row: &Vec<String>| row.iter().any(|cell| keys.contains(&plain_heading(cell).as_str()));
        for separator in *b",;\t|" {
            let rows = rows(name, &text, separator)?;
            if let Some(header) = rows.iter().position(is_header) {
                let mut sheet =
                    Sheet { name: name.into(), separator, rows, header, columns: HashMap::new() };
                for (column, heading) in sheet.rows[header].iter().enumerate() {
                    sheet.columns.entry(plain_heading(heading)).or_insert(column);
                }
                return Ok(Some(sheet));
            }
        }
        bail!(
            "{name} has no header row with a column called {}",
            list(keys.iter().map(|key| quote(key)), 4)
        )
    }

    /// A table that may have no header, split by whichever separator most of its rows hold.
    pub fn bare_rows(name: &str, bytes: &[u8]) -> Result<Vec<Vec<String>>> {
        let text = text(name, bytes)?;
        let rows_with = |separator: &u8| {
            text.lines().filter(|line| line.trim().contains(char::from(*separator))).count()
        };
        let separator =
            b"|\t;,".iter().copied().max_by_key(rows_with).filter(|best| rows_with(best) > 0);
        rows(name, &text, separator.unwrap_or(b' '))
    }

    /// A row's cells, at least as many as the header has.
    pub fn cells(&self, row: usize) -> Vec<String> {
        let mut cells = self.rows[row].clone();
        cells.resize(cells.len().max(self.headings().len()), String::new());
        cells
    }

    pub fn headings(&self) -> &[String] {
        &self.rows[self.header]
    }

    pub fn column(&self, heading: &str) -> Option<usize> {
        self.columns.get(&plain_heading(heading)).copied()
    }

    /// The rows below the header that hold more than a code fence. A spreadsheet numbers each one higher.
    pub fn filled_rows(&self) -> impl Iterator<Item = usize> {
        (self.header + 1..self.rows.len()).filter(|&row| {
            self.rows[row].iter().any(|cell| !cell.trim().is_empty() && !cell.starts_with("```"))
        })
    }

    pub fn cell(&self, row: usize, heading: &str) -> &str {
        self.column(heading)
            .and_then(|column| self.rows[row].get(column))
            .map_or("", |cell| cell.trim())
    }

    /// Whether a row runs past the header, as it does after an unquoted "1,5".
    pub fn overflows(&self, row: usize) -> bool {
        self.rows[row].iter().skip(self.headings().len()).any(|cell| !cell.trim().is_empty())
    }

    pub fn add_column(&mut self, heading: &str) -> usize {
        self.column(heading).unwrap_or_else(|| {
            self.columns.insert(plain_heading(heading), self.rows[self.header].len());
            self.rows[self.header].push(csv::inert(heading));
            self.headings().len() - 1
        })
    }

    pub fn add_row(&mut self) -> usize {
        self.rows.push(Vec::new());
        self.rows.len() - 1
    }

    pub fn set(&mut self, row: usize, heading: &str, text: &str) {
        let (column, width) = (self.add_column(heading), self.headings().len());
        let cells = &mut self.rows[row];
        cells.resize(cells.len().max(width), String::new());
        cells[column] = csv::inert(text);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        csv::write((0..self.rows.len()).map(|row| self.cells(row)), self.separator)
    }
}

fn text(name: &str, bytes: &[u8]) -> Result<String> {
    let text = decode(bytes);
    let advice = "in the spreadsheet, save it as \"CSV UTF-8\"";
    ensure!(!text.contains(['\u{fffd}', '\0']), "{name} is not UTF-8 text: {advice}");
    ensure!(text.lines().nth(MOST_ROWS).is_none(), "{name} is over the limit of {MOST_ROWS} rows");
    Ok(text)
}

fn rows(name: &str, text: &str, separator: u8) -> Result<Vec<Vec<String>>> {
    let mut reader = ::csv::ReaderBuilder::new();
    let reader = reader.delimiter(separator).has_headers(false).flexible(true);
    let mut rows = Vec::new();
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record?;
        ensure!(record.len() <= MOST_COLUMNS, "{name} is over the limit of {MOST_COLUMNS} columns");
        // The reader drops blank lines, which a spreadsheet counts as rows.
        let from = record.position().map_or(0, |position| position.byte() as usize);
        let skipped = text.as_bytes()[from..].iter().take_while(|byte| b"\r\n".contains(byte));
        let ends_last_row = usize::from(text.as_bytes()[..from].ends_with(b"\r"));
        let blank = skipped.filter(|&&byte| byte == b'\n').count().saturating_sub(ends_last_row);
        rows.extend(std::iter::repeat_n(Vec::new(), blank));
        rows.push(record.iter().map(String::from).collect());
    }
    Ok(rows)
}
