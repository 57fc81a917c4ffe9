//! A CSV file as a spreadsheet saves it, kept whole so that it can be written back.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::model::MIB;
use crate::model::text::{csv, decode, size};

const LARGEST: u64 = 32 * MIB;

#[derive(Clone, PartialEq)]
pub struct Sheet {
    pub name: String,
    separator: u8,
    /// Every row, with any title above the header and any empty ones.
    rows: Vec<Vec<String>>,
    header: usize,
}

/// A heading without its letter case, its spacing, or the "(max 5)" that follows it.
pub fn plain(heading: &str) -> String {
    let heading = heading.trim_start_matches('\'').to_lowercase();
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
        }
    }

    /// The header is the first row with a cell that reads `key`. `None` if there is no file.
    pub fn read(path: &Path, key: &str) -> Result<Option<Sheet>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.with_context(|| format!("cannot read {}", path.display()))?,
        };
        ensure!(bytes.len() as u64 <= LARGEST, "{name} is over the limit of {}", size(LARGEST));
        let text = decode(&bytes);
        ensure!(
            !text.contains(['\u{fffd}', '\0']),
            "{name} is not UTF-8 text: in the spreadsheet, save it as \"CSV UTF-8\""
        );
        if text.trim().is_empty() {
            return Ok(None);
        }
        for separator in *b",;\t|" {
            let rows = rows(&text, separator)?;
            if let Some(header) =
                rows.iter().position(|row| row.iter().any(|cell| plain(cell) == key))
            {
                return Ok(Some(Sheet { name: name.into(), separator, rows, header }));
            }
        }
        bail!("{name} has no header row with a column called \"{key}\"")
    }

    pub fn headings(&self) -> &[String] {
        &self.rows[self.header]
    }

    pub fn column(&self, heading: &str) -> Option<usize> {
        self.headings().iter().position(|found| plain(found) == plain(heading))
    }

    /// The rows below the header that hold anything. A spreadsheet numbers each one higher.
    pub fn filled_rows(&self) -> impl Iterator<Item = usize> {
        (self.header + 1..self.rows.len())
            .filter(|&row| self.rows[row].iter().any(|cell| !cell.trim().is_empty()))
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
        let width = self.headings().len();
        let padded = self.rows.iter().map(|row| {
            row.iter()
                .cloned()
                .chain(std::iter::repeat_n(String::new(), width.saturating_sub(row.len())))
        });
        csv::write(padded, self.separator)
    }
}

fn rows(text: &str, separator: u8) -> Result<Vec<Vec<String>>> {
    let mut reader = ::csv::ReaderBuilder::new();
    let reader = reader.delimiter(separator).has_headers(false).flexible(true);
    let mut rows = Vec::new();
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record?;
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
