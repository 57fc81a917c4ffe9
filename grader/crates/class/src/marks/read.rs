//! Turns the sheets' cells into marks, or into errors that name each faulty row.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use super::columns::{COMMENT, Column, ColumnKind, ID, REASON, VERSION, check_headings, columns};
use super::files::{MARKS, SheetFiles, is_template};
use crate::roster::Ids;
use engine::table::{Sheet, plain_heading};
use model::text::{excerpt, quote};
use model::{Marks, Rubric, StudentMarks};

/// What a marker may write in the id cell of a row that sums up the others.
const SUMMARY_ROWS: [&str; 4] = ["total", "sum", "average", "mean"];

/// What a folder's sheets hold.
pub struct Parsed {
    pub marks: Marks,
    /// `marks.csv`, unless it is missing or empty.
    pub main_sheet: Option<Sheet>,
    /// Each student's row in `main_sheet`, by id.
    pub main_rows: HashMap<String, usize>,
}

/// Reads the marks of the students with these ids. Every faulty row is reported at once.
pub fn parse(files: &SheetFiles, rubric: &Rubric, ids: &[String]) -> Result<Parsed> {
    let mut reader = SheetReader {
        columns: columns(rubric),
        ids: Ids::new(ids.iter().map(String::as_str)),
        marks: Marks::default(),
        origins: HashMap::new(),
        marked_without_version: HashSet::new(),
        errors: Vec::new(),
    };
    check_distinct(&reader.columns)?;
    reader.marks.warnings = files.check_all_are_read()?;
    let mut main_sheet = None;
    let mut main_rows = HashMap::new();
    for (name, bytes) in files.marks_sheets() {
        let Some(sheet) = Sheet::parse(name, bytes, &[ID])? else { continue };
        let rows = reader.read_marks_sheet(&sheet, rubric);
        if name == MARKS {
            main_sheet = Some(sheet);
            main_rows = rows;
        }
    }
    reader.add_listed_versions();
    for (name, bytes) in files.void_sheets() {
        let Some(sheet) = Sheet::parse(name, bytes, &["case"])? else { continue };
        for row in sheet.filled_rows() {
            if let Err(error) = reader.read_void_row(&sheet, row, rubric) {
                reader.errors.push(format!("{}: {error}", place(&sheet, row)));
            }
        }
    }
    if !reader.errors.is_empty() {
        bail!("{}", excerpt(&reader.errors.join("\n"), 20));
    }
    Ok(Parsed { marks: reader.marks, main_sheet, main_rows })
}

struct SheetReader<'a> {
    columns: Vec<Column>,
    ids: Ids<'a>,
    marks: Marks,
    /// The sheet and row where each mark was first seen, by student id and index in `columns`.
    origins: HashMap<(String, usize), String>,
    /// The students who are marked in a marker's own sheet, in a row that has no version.
    marked_without_version: HashSet<String>,
    errors: Vec<String>,
}

impl SheetReader<'_> {
    /// Returns each student's row, by id.
    fn read_marks_sheet(&mut self, sheet: &Sheet, rubric: &Rubric) -> HashMap<String, usize> {
        let faults = check_headings(sheet, &self.columns, rubric);
        self.errors.extend(faults.errors);
        self.marks.warnings.extend(faults.warnings);
        let id_cells: HashSet<_> = sheet.filled_rows().map(|row| sheet.cell(row, ID)).collect();
        let mut rows = HashMap::new();
        for row in sheet.filled_rows() {
            if let Err(error) = self.read_row(sheet, row, &id_cells, &mut rows) {
                self.errors.push(format!("{}: {error}", place(sheet, row)));
            }
        }
        rows
    }

    /// A row with no version is for the version that `marks.csv` lists.
    fn add_listed_versions(&mut self) {
        for id in &self.marked_without_version {
            if let Some(marks) = self.marks.students.get_mut(id)
                && let Some(listed) = self.marks.listed_versions.get(id)
            {
                marks.versions.extend(listed.iter().cloned());
            }
        }
    }

    /// Adds one row to the marks, and to `rows`.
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
        let version = sheet.cell(row, VERSION);
        if is_template(&sheet.name) && !version.is_empty() {
            let listed = self.marks.listed_versions.entry(id.clone()).or_default();
            listed.insert(version.to_lowercase());
        }
        if self.has_marks(sheet, row) || !sheet.cell(row, COMMENT).is_empty() {
            if version.is_empty() && !is_template(&sheet.name) {
                self.marked_without_version.insert(id.clone());
            }
            self.read_numbers(sheet, row, &id)?;
            read_texts(sheet, row, self.marks.students.entry(id).or_default());
        }
        Ok(())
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
            if self.has_marks(sheet, row) {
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

    fn has_marks(&self, sheet: &Sheet, row: usize) -> bool {
        self.columns.iter().any(|column| !column.cell(sheet, row).is_empty())
    }

    /// Adds a row's marks and overrides. Two sheets may repeat a mark, but not disagree on it.
    fn read_numbers(&mut self, sheet: &Sheet, row: usize, id: &str) -> Result<(), String> {
        let marks = self.marks.students.entry(id.to_owned()).or_default();
        for (index, column) in self.columns.iter().enumerate() {
            let cell = column.cell(sheet, row);
            if cell.is_empty() {
                continue;
            }
            let name = &column.name;
            let value = column.number(cell)?;
            if column.kind == ColumnKind::Override && sheet.cell(row, REASON).is_empty() {
                return Err(format!("the override of {name} needs an {REASON}"));
            }
            let values = match column.kind {
                ColumnKind::Manual | ColumnKind::Deduction => &mut marks.points,
                ColumnKind::Override => &mut marks.overrides,
            };
            let origin =
                self.origins.entry((id.to_owned(), index)).or_insert_with(|| place(sheet, row));
            if let Some(earlier) = values.insert(name.clone(), value)
                && earlier != value
            {
                return Err(format!(
                    "conflict: {name} for {} is {value} here, but {earlier} in {origin}",
                    quote(id)
                ));
            }
        }
        Ok(())
    }

    fn read_void_row(&mut self, sheet: &Sheet, row: usize, rubric: &Rubric) -> Result<(), String> {
        let check = rubric.find_check(sheet.cell(row, "case"))?;
        let reason = sheet.cell(row, "reason");
        if reason.is_empty() {
            return Err("it needs a reason".to_owned());
        }
        self.marks.voided.insert(check, reason.to_owned());
        Ok(())
    }
}

/// Adds a row's override reason, comment and version, unless another sheet gave the same.
fn read_texts(sheet: &Sheet, row: usize, marks: &mut StudentMarks) {
    let reason = sheet.cell(row, REASON);
    if !marks.reason.contains(reason) {
        if !marks.reason.is_empty() {
            marks.reason.push_str("; ");
        }
        marks.reason.push_str(reason);
    }
    let comment = sheet.cell(row, COMMENT).to_owned();
    if !comment.is_empty() && !marks.comments.contains(&comment) {
        marks.comments.push(comment);
    }
    let version = sheet.cell(row, VERSION);
    if !version.is_empty() {
        marks.versions.insert(version.to_lowercase());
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
