//! What the markers typed: `marks*.csv` for students, and `void.csv` for cases.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

use crate::files::read_table;
use crate::model::{Check, SubmissionResult, Suite, fingerprint};
use crate::roster::Ids;
use crate::table::{Sheet, plain_heading};
use crate::text::{excerpt, points, quote};

pub const MARKS: &str = "marks.csv";
pub const VOID: &str = "void.csv";
pub const REASON: &str = "override reason";

/// Each voided case, by part and name, with the reason.
pub type Voided = BTreeMap<(String, String), String>;

#[derive(Default)]
pub struct Marks {
    pub students: BTreeMap<String, StudentMarks>,
    pub voided: Voided,
    /// What was passed over, and may not have been meant to be.
    pub warnings: Vec<String>,
    /// `marks.csv`, with each student's row in it.
    pub(super) main: Option<(Sheet, HashMap<String, usize>)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StudentMarks {
    /// By the name of a manual part or a deduction.
    pub points: BTreeMap<String, f64>,
    pub overrides: BTreeMap<String, f64>,
    pub reason: String,
    pub comments: Vec<String>,
    /// The hand-ins that were in front of the markers.
    pub versions: BTreeSet<String>,
}

/// A column that takes a number.
pub struct Column {
    pub heading: String,
    name: String,
    max: f64,
    pub is_override: bool,
}

pub fn columns(suite: &Suite) -> Vec<Column> {
    let column = |prefix: &str, name: &String, max| Column {
        heading: format!("{prefix}{name} (max {})", points(max)),
        name: name.clone(),
        max,
        is_override: prefix.starts_with("override"),
    };
    let parts = suite.parts.iter().filter(|part| !part.advisory);
    let (manual, automatic): (Vec<_>, Vec<_>) =
        parts.partition(|part| matches!(part.check, Check::Manual));
    let manual = manual.into_iter().map(|part| column("", &part.name, part.points));
    let deductions = suite.deductions.iter().map(|d| column("deduct: ", &d.name, d.max));
    let overrides = automatic.into_iter().map(|part| column("override: ", &part.name, part.points));
    manual.chain(deductions).chain(overrides).collect()
}

/// Starts with a letter, so that no spreadsheet takes it for a number.
pub fn version(result: &SubmissionResult) -> String {
    format!("v{}", result.version.get(..8).unwrap_or_default())
}

/// Every `marks*.csv` in the folder.
pub fn sheet_names(folder: &Path) -> Result<BTreeSet<String>> {
    let names =
        fs::read_dir(folder)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let is_marks = |name: &str| name.starts_with("marks") && name.ends_with(".csv");
    Ok(names.filter(|name| is_marks(&name.to_lowercase())).collect())
}

/// Changes whenever a marker saves something new.
pub fn sheets_version(folder: &Path) -> Result<String> {
    let names = sheet_names(folder)?.into_iter().chain([VOID.to_owned()]);
    Ok(fingerprint(&names.map(|name| fs::read(folder.join(name)).ok()).collect::<Vec<_>>()))
}

fn read_sheet(folder: &Path, name: &str, key: &str) -> Result<Option<Sheet>> {
    let path = folder.join(name);
    if path.exists() { Sheet::parse(name, &read_table(&path)?.1, &[key]) } else { Ok(None) }
}

impl Marks {
    /// `ids` are all that were ever graded into `folder`. Every faulty row is reported at once.
    pub fn read(folder: &Path, suite: &Suite, ids: &[String]) -> Result<Marks> {
        let mut reader = Reader {
            marks: Marks::default(),
            columns: columns(suite),
            ids: Ids::new(ids.iter().map(String::as_str)),
            origins: HashMap::new(),
            errors: Vec::new(),
        };
        for name in sheet_names(folder)? {
            if let Some(sheet) = read_sheet(folder, &name, "id")? {
                let rows = reader.sheet(&sheet);
                if name == MARKS {
                    reader.marks.main = Some((sheet, rows));
                }
            }
        }
        if let Some(sheet) = read_sheet(folder, VOID, "case")? {
            reader.void(&sheet, suite);
        }
        if !reader.errors.is_empty() {
            bail!("{}", excerpt(&reader.errors.join("\n"), 20));
        }
        Ok(reader.marks)
    }
}

struct Reader<'a> {
    marks: Marks,
    columns: Vec<Column>,
    ids: Ids<'a>,
    /// Where each student's mark in each column came from.
    origins: HashMap<(String, usize), String>,
    errors: Vec<String>,
}

impl Reader<'_> {
    fn sheet(&mut self, sheet: &Sheet) -> HashMap<String, usize> {
        self.check_headings(sheet);
        let cells: HashSet<_> = sheet.filled_rows().map(|row| sheet.cell(row, "id")).collect();
        let mut rows = HashMap::new();
        for row in sheet.filled_rows() {
            let place = format!("{}, row {}", sheet.name, row + 1);
            let read = self.student(sheet, row, &cells).and_then(|id| {
                let Some(id) = id else { return Ok(()) };
                if let Some(earlier) = rows.insert(id.clone(), row) {
                    return Err(format!("{} is also in row {}", quote(&id), earlier + 1));
                }
                self.row(sheet, row, &id, &place)
            });
            self.errors.extend(read.err().map(|error| format!("{place}: {error}")));
        }
        rows
    }

    fn check_headings(&mut self, sheet: &Sheet) {
        let ours = self.columns.iter().map(|column| column.heading.as_str());
        let ours: Vec<_> = ours.chain(["id", "comment", REASON]).map(plain_heading).collect();
        for (index, heading) in sheet.headings().iter().enumerate() {
            let (name, shown) = (&sheet.name, quote(heading));
            if ours.contains(&plain_heading(heading)) && sheet.column(heading) != Some(index) {
                self.errors.push(format!("{name}: two columns are called {shown}"));
            }
            let is_used = || sheet.filled_rows().any(|row| !sheet.cell(row, heading).is_empty());
            if heading.contains("(max ") && !ours.contains(&plain_heading(heading)) && is_used() {
                self.marks.warnings.push(format!(
                    "{name}: the suite has no {shown}, so that column is not counted"
                ));
            }
        }
    }

    /// `None` for a row of the marker's own, such as a total, or a note with no id and no marks.
    fn student(
        &self,
        sheet: &Sheet,
        row: usize,
        cells: &HashSet<&str>,
    ) -> Result<Option<String>, String> {
        if sheet.overflows(row) {
            return Err(
                "it has more cells than the header; put quotes around any that hold a comma".into(),
            );
        }
        let has_marks = || self.columns.iter().any(|column| !column.cell(sheet, row).is_empty());
        match sheet.cell(row, "id") {
            "" if has_marks() => Err("it has marks but no id".to_owned()),
            "" => Ok(None),
            cell => match self.ids.find(cell, cells) {
                Err(_)
                    if ["total", "sum", "average", "mean"]
                        .contains(&plain_heading(cell).as_str()) =>
                {
                    Ok(None)
                }
                found => Ok(Some(found?.to_owned())),
            },
        }
    }

    fn row(&mut self, sheet: &Sheet, row: usize, id: &str, place: &str) -> Result<(), String> {
        let (comment, reason) = (sheet.cell(row, "comment"), sheet.cell(row, REASON));
        let cells = self.columns.iter().map(|column| column.cell(sheet, row));
        if comment.is_empty() && cells.clone().all(str::is_empty) {
            return Ok(());
        }
        let marks = self.marks.students.entry(id.to_owned()).or_default();
        for ((index, column), cell) in
            self.columns.iter().enumerate().zip(cells).filter(|(_, cell)| !cell.is_empty())
        {
            let (name, value) = (&column.name, column.number(cell)?);
            if column.is_override && reason.is_empty() {
                return Err(format!("the override of {name} needs an {REASON}"));
            }
            let table = if column.is_override { &mut marks.overrides } else { &mut marks.points };
            let origin =
                self.origins.entry((id.to_owned(), index)).or_insert_with(|| place.to_owned());
            if let Some(other) = table.insert(name.clone(), value).filter(|&other| other != value) {
                return Err(format!(
                    "conflict: {name} for {} is {value} here, but {other} in {origin}",
                    quote(id)
                ));
            }
        }
        if !marks.reason.contains(reason) {
            marks.reason += &format!("{}{reason}", if marks.reason.is_empty() { "" } else { "; " });
        }
        if !comment.is_empty() && !marks.comments.iter().any(|other| other == comment) {
            marks.comments.push(comment.to_owned());
        }
        marks.versions.extend(
            Some(sheet.cell(row, "version").to_lowercase()).filter(|cell| !cell.is_empty()),
        );
        Ok(())
    }

    fn void(&mut self, sheet: &Sheet, suite: &Suite) {
        for row in sheet.filled_rows() {
            let reason = sheet.cell(row, "reason");
            let found = match suite.find_check(sheet.cell(row, "case")) {
                Ok(_) if reason.is_empty() => Err("it needs a reason".to_owned()),
                found => found,
            };
            match found {
                Ok((part, name)) => {
                    drop(self.marks.voided.insert((part.name.clone(), name), reason.to_owned()))
                }
                Err(error) => self.errors.push(format!("{VOID}, row {}: {error}", row + 1)),
            }
        }
    }
}

impl Column {
    /// A deduction's heading may have lost its prefix, in a sheet that a marker made.
    fn cell<'s>(&self, sheet: &'s Sheet, row: usize) -> &'s str {
        let is_bare = !self.is_override && sheet.column(&self.heading).is_none();
        sheet.cell(row, if is_bare { &self.name } else { &self.heading })
    }

    fn number(&self, cell: &str) -> Result<f64, String> {
        let value = cell
            .nfkc()
            .collect::<String>()
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|value| (0.0..=self.max).contains(value));
        let (name, max) = (&self.name, points(self.max));
        value.ok_or_else(|| {
            format!("{name} should be a number from 0 to {max}, not {}", quote(cell))
        })
    }
}
