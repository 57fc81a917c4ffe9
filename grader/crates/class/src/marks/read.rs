//! Turns the sheets' cells into marks, or into errors that name each faulty row.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use super::MarkedClass;
use super::columns::{
    COMMENT, Column, ColumnKind, ID, REASON, VERSION, check_headings, column_with_marks, columns,
};
use super::files::{SheetFiles, misnamed};
use super::log::{Comment, Mark, Override, PartMark};
use crate::roster::Ids;
use engine::table::{Sheet, plain_heading};
use model::CheckId;
use model::text::{excerpt, quote};

/// What a marker may write in the id cell of a row that sums up the others.
const SUMMARY_ROWS: [&str; 4] = ["total", "sum", "average", "mean"];

/// What a folder's sheets hold.
#[derive(Default)]
pub struct Parsed {
    /// By [`cell_key`].
    pub cells: BTreeMap<String, Cell>,
    /// Each sheet that is not empty, by name, with the row of each student's id.
    pub sheets: BTreeMap<String, (Sheet, HashMap<String, usize>)>,
    pub columns: Vec<Column>,
}

/// One mark, in one sheet or in several that agree.
pub struct Cell {
    pub mark: Mark,
    pub sheets: Vec<String>,
    /// The version in its row.
    pub version: Option<String>,
    /// Its first sheet and row, for messages.
    place: String,
}

/// What a cell is about, whatever it holds.
pub fn cell_key(mark: &Mark) -> String {
    match mark {
        Mark::Comment { id, value: Some(comment) } => {
            // Its id names the sheet, and then the student by the id that they had.
            format!("{}/{}", id.split('/').next().unwrap_or_default(), comment.students[0])
        }
        _ => serde_json::to_string(&mark.cleared()).unwrap_or_default(),
    }
}

/// The number that gives this mark in a sheet.
pub fn number_in(mark: &Mark) -> Option<f64> {
    match mark {
        Mark::Part { value: Some(PartMark { start, .. }), .. } => *start,
        Mark::Override { value: Some(Override { points, .. }), .. } => Some(*points),
        Mark::Deduction { value, .. } => *value,
        Mark::Extension { value, .. } => value.map(f64::from),
        _ => None,
    }
}

/// Reads every sheet. Every faulty row is reported at once.
pub fn parse(files: &SheetFiles, class: &MarkedClass) -> Result<Parsed> {
    let members = class.enrolment.members.iter();
    let ids = members.flat_map(|member| member.former_ids.iter().chain([&member.id]));
    let columns = columns(&class.rubric, &class.names);
    check_distinct(&columns)?;
    let mut reader = SheetReader {
        class,
        columns: &columns,
        ids: Ids::new(ids.map(String::as_str)),
        parsed: Parsed::default(),
        errors: Vec::new(),
    };
    for (name, bytes) in &files.other_tables {
        // A copy of grades.csv has a column for each part too.
        if let Ok(Some(sheet)) = Sheet::parse(name, bytes, &[ID])
            && sheet.column("max_score").is_none()
            && let Some(heading) = column_with_marks(&sheet, &columns)
        {
            reader.errors.push(format!(
                "{} has the column {}, but {}",
                place(&sheet, sheet.header_row()),
                quote(heading),
                misnamed("it")
            ));
        }
    }
    for (name, bytes) in files.marks_sheets() {
        let Some(sheet) = Sheet::parse(name, bytes, &[ID])? else { continue };
        let rows = reader.read_marks_sheet(&sheet);
        reader.parsed.sheets.insert(name.to_owned(), (sheet, rows));
    }
    for (name, bytes) in files.void_sheets() {
        let Some(sheet) = Sheet::parse(name, bytes, &["case"])? else { continue };
        for row in sheet.filled_rows() {
            if let Err(error) = reader.read_void_row(&sheet, row) {
                reader.errors.push(format!("{}: {error}", place(&sheet, row)));
            }
        }
        reader.parsed.sheets.insert(name.to_owned(), (sheet, HashMap::new()));
    }
    let SheetReader { parsed, errors, .. } = reader;
    if !errors.is_empty() {
        bail!("{}", excerpt(&errors.join("\n"), 20));
    }
    Ok(Parsed { columns, ..parsed })
}

struct SheetReader<'a> {
    class: &'a MarkedClass,
    columns: &'a [Column],
    ids: Ids<'a>,
    parsed: Parsed,
    errors: Vec<String>,
}

impl SheetReader<'_> {
    /// Returns the row of each id, as the sheet has it.
    fn read_marks_sheet(&mut self, sheet: &Sheet) -> HashMap<String, usize> {
        self.errors.extend(check_headings(sheet, self.columns));
        let id_cells: HashSet<_> = sheet.filled_rows().map(|row| sheet.cell(row, ID)).collect();
        let mut rows = HashMap::new();
        for row in sheet.filled_rows() {
            if let Err(error) = self.read_row(sheet, row, &id_cells, &mut rows) {
                self.errors.push(format!("{}: {error}", place(sheet, row)));
            }
        }
        rows
    }

    /// Adds one row to the cells, and to `rows`.
    fn read_row(
        &mut self,
        sheet: &Sheet,
        row: usize,
        id_cells: &HashSet<&str>,
        rows: &mut HashMap<String, usize>,
    ) -> Result<(), String> {
        if sheet.overflows(row) {
            return Err(
                "it has more cells than the header; put quotes around any that hold a comma".into(),
            );
        }
        let Some(id) = self.student_id(sheet, row, id_cells)? else { return Ok(()) };
        if let Some(earlier) = rows.insert(id.clone(), row) {
            return Err(format!("{} is also in row {}", quote(&id), earlier + 1));
        }
        let id = self.class.names.id(&id);
        let reason = sheet.cell(row, REASON);
        for column in self.columns {
            let cell = column.cell(sheet, row);
            if cell.is_empty() {
                continue;
            }
            let (name, number) = (&column.name, column.number(cell)?);
            if column.kind == ColumnKind::Override && reason.is_empty() {
                return Err(format!("the override of {name} needs an {REASON}"));
            }
            // Two sheets may repeat a mark, but not disagree on it.
            let cell = self.add(column.mark(id, number, reason), sheet, row);
            if let Some(earlier) = number_in(&cell.mark).filter(|&earlier| earlier != number) {
                return Err(format!(
                    "conflict: {name} for {} is {number} here, but {earlier} in {}",
                    quote(id),
                    cell.place
                ));
            }
        }
        let text = sheet.cell(row, COMMENT).to_owned();
        if !text.is_empty() {
            let value =
                Some(Comment { students: vec![id.to_owned()], text, anchor: None, item: None });
            // The `!` puts it before the page's comments.
            self.add(Mark::Comment { id: format!("!{}/{id}", sheet.name), value }, sheet, row);
        }
        Ok(())
    }

    /// Returns the cell, which has the first mark that any sheet gave for it.
    fn add(&mut self, mark: Mark, sheet: &Sheet, row: usize) -> &Cell {
        let place = place(sheet, row);
        let cell = self.parsed.cells.entry(cell_key(&mark));
        let cell = cell.or_insert(Cell { mark, sheets: Vec::new(), version: None, place });
        cell.sheets.push(sheet.name.clone());
        let version = sheet.cell(row, VERSION).to_lowercase();
        if cell.version.is_none() && !version.is_empty() {
            cell.version = Some(version);
        }
        cell
    }

    /// `None` for a row of the marker's own, such as a total, or a note with no id and no marks.
    fn student_id(
        &self,
        sheet: &Sheet,
        row: usize,
        id_cells: &HashSet<&str>,
    ) -> Result<Option<String>, String> {
        let cell = sheet.cell(row, ID);
        if cell.is_empty() {
            if self.columns.iter().any(|column| !column.cell(sheet, row).is_empty()) {
                return Err("it has marks but no id".to_owned());
            }
            return Ok(None);
        }
        match self.ids.find(cell, id_cells) {
            Ok(id) => Ok(Some(id.to_owned())),
            Err(_) if SUMMARY_ROWS.contains(&plain_heading(cell).as_str()) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn read_void_row(&mut self, sheet: &Sheet, row: usize) -> Result<(), String> {
        let CheckId { part, name } = self.class.find_check(sheet.cell(row, "case"))?;
        let reason = sheet.cell(row, "reason");
        if reason.is_empty() {
            return Err("it needs a reason".to_owned());
        }
        self.add(Mark::Void { part, name, value: Some(reason.to_owned()) }, sheet, row);
        Ok(())
    }
}

/// Two columns that a heading cannot tell apart would each get the other's marks.
fn check_distinct(columns: &[Column]) -> Result<()> {
    for (index, column) in columns.iter().enumerate() {
        for earlier in &columns[..index] {
            let is_same = plain_heading(&earlier.heading) == plain_heading(&column.heading)
                || (column.kind != ColumnKind::Override
                    && earlier.is_named(&plain_heading(&column.name)));
            ensure!(
                !is_same,
                "a sheet cannot tell {} from {}: rename one of them in the suite",
                quote(&earlier.heading),
                quote(&column.heading)
            );
        }
    }
    Ok(())
}

/// A row as a message names it, with the number that a spreadsheet shows.
fn place(sheet: &Sheet, row: usize) -> String {
    format!("{}, row {}", sheet.name, row + 1)
}
