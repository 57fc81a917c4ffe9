//! CSV files as spreadsheets save and read them. A sheet is kept whole, so it can be written back.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use csv::ReaderBuilder;
use unicode_normalization::UnicodeNormalization;

use model::text::{list, one_line, quote};

const MAX_ROWS: usize = 100_000;
const MAX_COLUMNS: usize = 2000;
/// The separators that a file may use, the preferred one first.
const SEPARATORS: [u8; 4] = *b",;\t|";

/// A table with a header row. Rows are counted from 0; a spreadsheet shows each number one higher.
#[derive(Clone, PartialEq)]
pub struct Sheet {
    /// The file's name, for messages.
    pub name: String,
    separator: u8,
    /// Every row, with any title above the header and any empty ones.
    rows: Vec<Vec<String>>,
    header_row: usize,
    /// The first column under each plain heading.
    columns: HashMap<String, usize>,
}

/// A heading without its letter case, its spacing, or the "(max 5)" that follows it.
pub fn plain_heading(heading: &str) -> String {
    let heading = heading.trim_start_matches('\'').nfkc().collect::<String>().to_lowercase();
    let name = heading.rsplit_once("(max ").map_or(heading.as_str(), |(name, _)| name);
    let name = name.replace(':', ": ");
    name.split_whitespace().collect::<Vec<_>>().join(" ").replace(" :", ":")
}

impl Sheet {
    /// A sheet with only a header row, whose one heading is `key`.
    pub fn new(name: &str, key: &str) -> Sheet {
        Sheet::from_rows(name, b',', vec![vec![key.to_owned()]], 0)
    }

    fn from_rows(name: &str, separator: u8, rows: Vec<Vec<String>>, header_row: usize) -> Sheet {
        let mut columns = HashMap::new();
        for (column, heading) in rows[header_row].iter().enumerate() {
            columns.entry(plain_heading(heading)).or_insert(column);
        }
        Sheet { name: name.to_owned(), separator, rows, header_row, columns }
    }

    /// Reads a file whose header is the first row with one of `keys` in a cell.
    /// Returns `None` for an empty file.
    pub fn parse(name: &str, bytes: &[u8], keys: &[&str]) -> Result<Option<Sheet>> {
        let text = decode_table(name, bytes)?;
        if text.trim().is_empty() {
            return Ok(None);
        }
        for separator in SEPARATORS {
            let rows = parse_rows(name, &text, separator)?;
            if let Some(header_row) = rows.iter().position(|row| has_any_heading(row, keys)) {
                check_quotes(name, &text, separator)?;
                return Ok(Some(Sheet::from_rows(name, separator, rows, header_row)));
            }
        }
        let keys = list(keys.iter().map(|key| quote(key)), 4);
        bail!("{name} has no header row with a column called {keys}")
    }

    /// Reads a table of people, whose header has a cell for which `is_key` is true. Any lines above
    /// the header are skipped. Returns `None` for an empty file.
    pub fn parse_people(
        name: &str,
        bytes: &[u8],
        is_key: impl Fn(&str) -> bool,
    ) -> Result<Option<Sheet>> {
        let text = decode_table(name, bytes)?;
        if text.trim().is_empty() {
            return Ok(None);
        }
        let mut best: Option<(HeaderFit, Sheet)> = None;
        for separator in SEPARATORS {
            if separator != b',' && !text.contains(char::from(separator)) {
                continue;
            }
            let rows = parse_rows(name, &text, separator)?;
            if let Some((header_row, fit)) = find_header(&rows, &is_key)
                && best.as_ref().is_none_or(|(best, _)| fit > *best)
            {
                best = Some((fit, Sheet::from_rows(name, separator, rows, header_row)));
            }
        }
        let Some((_, sheet)) = best else {
            let rows = parse_rows(name, &text, most_common_separator(&text))?;
            let widest = rows.iter().rev().max_by_key(|row| filled_cells(row).count());
            bail!(
                "{name} has no header row with a column called \"id\", \"email\", \"username\" or \
                 \"name\": add one, or rename a heading. These were not used: {}",
                list(widest.into_iter().flat_map(|row| filled_cells(row)).map(quote), 20)
            )
        };
        check_quotes(name, &text, sheet.separator)?;
        Ok(Some(sheet))
    }

    /// Reads a table that may have no header, split by the separator that most of its rows hold.
    pub fn bare_rows(name: &str, bytes: &[u8]) -> Result<Vec<Vec<String>>> {
        let text = decode_table(name, bytes)?;
        let separator = most_common_separator(&text);
        check_quotes(name, &text, separator)?;
        parse_rows(name, &text, separator)
    }

    /// A row's cells, at least as many as the header has.
    pub fn cells(&self, row: usize) -> Vec<String> {
        let mut cells = self.rows[row].clone();
        pad(&mut cells, self.headings().len());
        cells
    }

    /// The line of the file on which a row starts, counted from 1.
    pub fn line(&self, row: usize) -> usize {
        let cells = self.rows[..row].iter().flatten();
        row + 1 + cells.map(|cell| cell.matches('\n').count()).sum::<usize>()
    }

    /// The number of the header row.
    pub fn header_row(&self) -> usize {
        self.header_row
    }

    /// The cells of the header row, as they were written.
    pub fn headings(&self) -> &[String] {
        &self.rows[self.header_row]
    }

    /// The first column with this heading. Headings are compared by [`plain_heading`].
    pub fn column(&self, heading: &str) -> Option<usize> {
        self.columns.get(&plain_heading(heading)).copied()
    }

    /// The rows below the header that hold something other than a Markdown code fence.
    pub fn filled_rows(&self) -> impl Iterator<Item = usize> {
        (self.header_row + 1..self.rows.len()).filter(|&row| is_filled(&self.rows[row]))
    }

    /// A cell's text, trimmed. It is empty if the sheet has no such column.
    pub fn cell(&self, row: usize, heading: &str) -> &str {
        let Some(column) = self.column(heading) else { return "" };
        self.rows[row].get(column).map_or("", |cell| cell.trim())
    }

    /// Whether the sheet has this column, and the row does not end before it.
    pub fn has_cell(&self, row: usize, heading: &str) -> bool {
        self.column(heading).is_some_and(|column| column < self.rows[row].len())
    }

    /// Whether a row has text beyond the last heading, as it does after an unquoted "1,5".
    pub fn overflows(&self, row: usize) -> bool {
        self.rows[row].iter().skip(self.headings().len()).any(|cell| !cell.trim().is_empty())
    }

    /// The column with this heading, which is added at the right if there is none.
    pub fn add_column(&mut self, heading: &str) -> usize {
        if let Some(column) = self.column(heading) {
            return column;
        }
        let column = self.headings().len();
        self.columns.insert(plain_heading(heading), column);
        self.rows[self.header_row].push(inert(heading));
        column
    }

    /// Gives the column under `old` the heading `new`.
    pub fn rename_column(&mut self, old: &str, new: &str) {
        if let Some(column) = self.columns.remove(&plain_heading(old)) {
            self.columns.insert(plain_heading(new), column);
            self.rows[self.header_row][column] = inert(new);
        }
    }

    /// Adds an empty row at the end, and returns its number.
    pub fn add_row(&mut self) -> usize {
        self.rows.push(Vec::new());
        self.rows.len() - 1
    }

    /// Sets a cell, as text and never as a formula. A missing column is added.
    pub fn set(&mut self, row: usize, heading: &str, text: &str) {
        let column = self.add_column(heading);
        let width = self.headings().len();
        pad(&mut self.rows[row], width);
        self.rows[row][column] = inert(text);
    }

    /// The sheet as a CSV file, with the separator that it was read with.
    pub fn to_bytes(&self) -> Vec<u8> {
        write_csv((0..self.rows.len()).map(|row| self.cells(row)), self.separator)
    }

    /// The row's first cell that is not empty, under any of `headings`. Empty if there is none.
    pub fn first_cell(&self, row: usize, headings: &[&str]) -> String {
        let mut cells = headings.iter().map(|heading| self.cell(row, heading));
        cells.find(|cell| !cell.is_empty()).unwrap_or_default().replace('\u{a0}', " ")
    }
}

fn has_any_heading(row: &[String], headings: &[&str]) -> bool {
    row.iter().any(|cell| headings.contains(&plain_heading(cell).as_str()))
}

/// How much a row looks like a header.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct HeaderFit {
    keys: usize,
    cells: usize,
}

/// The first row with a key. A registrar's list starts with lines such as `Name:,Algorithms`, so
/// a row a little further down wins if it has both more keys and more cells.
fn find_header(rows: &[Vec<String>], is_key: impl Fn(&str) -> bool) -> Option<(usize, HeaderFit)> {
    const MAX_TITLE_ROWS: usize = 30;
    let fit_of = |row: &[String]| HeaderFit {
        keys: filled_cells(row).filter(|cell| is_key(cell)).count(),
        cells: filled_cells(row).count(),
    };
    let first = rows.iter().position(|row| fit_of(row).keys > 0)?;
    let mut header = (first, fit_of(&rows[first]));
    for (index, row) in rows.iter().enumerate().skip(first + 1).take(MAX_TITLE_ROWS) {
        let fit = fit_of(row);
        if fit.keys > header.1.keys && fit.cells > header.1.cells {
            header = (index, fit);
        }
    }
    Some(header)
}

fn filled_cells(row: &[String]) -> impl Iterator<Item = &str> {
    row.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
}

fn is_filled(row: &[String]) -> bool {
    row.iter().any(|cell| !cell.trim().is_empty() && !cell.starts_with("```"))
}

/// Adds empty cells until there are at least `width`.
fn pad(cells: &mut Vec<String>, width: usize) {
    if cells.len() < width {
        cells.resize(width, String::new());
    }
}

/// The separator that is in the most lines, or a space if there is none.
/// In a tie, the earlier of [`SEPARATORS`] wins.
fn most_common_separator(text: &str) -> u8 {
    let mut best = b' ';
    let mut best_count = 0;
    for separator in SEPARATORS {
        let count = text.lines().filter(|line| line.trim().contains(char::from(separator))).count();
        if count > best_count {
            best = separator;
            best_count = count;
        }
    }
    best
}

fn decode_table(name: &str, bytes: &[u8]) -> Result<String> {
    // A replacement character is no fault: the grader writes one for a student's invalid byte.
    let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(bytes);
    ensure!(
        !has_invalid_bytes && !text.contains('\0'),
        "{name} is not UTF-8 text: in the spreadsheet, save it as \"CSV UTF-8\""
    );
    ensure!(text.lines().nth(MAX_ROWS).is_none(), "{name} is over the limit of {MAX_ROWS} rows");
    Ok(text.into_owned())
}

fn check_quotes(name: &str, text: &str, separator: u8) -> Result<()> {
    if let Some(line) = unclosed_quote(text, separator) {
        bail!("{name}, line {line}: a quote is not closed, so the rows after it would be lost");
    }
    Ok(())
}

fn parse_rows(name: &str, text: &str, separator: u8) -> Result<Vec<Vec<String>>> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        ensure!(record.len() <= MAX_COLUMNS, "{name} is over the limit of {MAX_COLUMNS} columns");
        // The reader drops blank lines, which a spreadsheet counts as rows.
        let offset = record.position().map_or(0, |position| position.byte() as usize);
        for _ in 0..blank_lines_at(text, offset) {
            rows.push(Vec::new());
        }
        rows.push(record.iter().map(String::from).collect());
    }
    Ok(rows)
}

/// How many blank lines the reader skips when it starts a record at the byte `offset`.
fn blank_lines_at(text: &str, offset: usize) -> usize {
    let (before, after) = text.as_bytes().split_at(offset);
    let line_ends = after.iter().take_while(|byte| b"\r\n".contains(byte));
    let line_feeds = line_ends.filter(|&&byte| byte == b'\n').count();
    // The reader stops between the two bytes of "\r\n". That line feed ends the previous row.
    if before.ends_with(b"\r") { line_feeds.saturating_sub(1) } else { line_feeds }
}

/// Where the scan for quotes is in a cell.
#[derive(Clone, Copy)]
enum Place {
    Start,
    Unquoted,
    Quoted,
    /// After a quote that closes the cell, unless another quote follows.
    AfterQuote,
}

/// The line, counted from 1, of the first quote that opens a cell and is not closed. A CSV reader
/// would take the rows after it for one cell.
fn unclosed_quote(text: &str, separator: u8) -> Option<usize> {
    let mut place = Place::Start;
    let mut line = 1;
    let mut opened_on = 1;
    for byte in text.bytes() {
        let ends_cell = byte == separator || byte == b'\n' || byte == b'\r';
        place = match place {
            Place::Start if byte == b'"' => {
                opened_on = line;
                Place::Quoted
            }
            Place::Quoted if byte == b'"' => Place::AfterQuote,
            Place::Quoted => Place::Quoted,
            Place::AfterQuote if byte == b'"' => Place::Quoted,
            _ if ends_cell => Place::Start,
            // Text follows the quote, so it was meant to open a cell in a later row.
            Place::AfterQuote if line != opened_on => return Some(opened_on),
            _ => Place::Unquoted,
        };
        if byte == b'\n' {
            line += 1;
        }
    }
    if matches!(place, Place::Quoted) { Some(opened_on) } else { None }
}

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A cell that a spreadsheet shows as text, and never evaluates as a formula.
pub fn inert(text: &str) -> String {
    let text = one_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// The bytes of a CSV file. Pass any text from students through [`inert`] first.
pub fn write_csv(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
    separator: u8,
) -> Vec<u8> {
    let separator = char::from(separator).to_string();
    let mut text = String::new();
    for row in rows {
        let cells: Vec<_> = row.into_iter().map(quote_if_needed).collect();
        text.push_str(&cells.join(&separator));
        text.push('\n');
    }
    // Without a byte-order mark, Excel misreads whatever is not ASCII.
    if !text.is_ascii() {
        text.insert(0, BYTE_ORDER_MARK);
    }
    text.into_bytes()
}

fn quote_if_needed(cell: String) -> String {
    // A spreadsheet may split on any of these separators, whichever one the file uses.
    if cell.contains([',', ';', '\t', '|', '"', '\n', '\r']) {
        format!("\"{}\"", cell.replace('"', "\"\""))
    } else {
        cell
    }
}
