//! What markers enter: the marking page's logs, `marks*.csv` for students, and `void*.csv` for
//! cases. [`MarkStore`] is the one way to read them, and to change the sheets.
//!
//! A marker may save a sheet at any time, and a spreadsheet takes no lock. So each edit names the
//! revision that it is based on, and it is refused if the sheets have changed since. The marking
//! page only adds to its own logs, and so needs neither a lock nor a revision.

mod board;
mod columns;
mod files;
pub mod log;
mod read;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use self::log::{Log, LogWriter};
use crate::Results;
use crate::roster::Enrolment;
pub use board::Board;
use board::MarkProblem;
pub use columns::parse_number;
use columns::{COMMENT, Column, ColumnKind, ID, REASON, VERSION, columns};
use engine::files::{UNFINISHED, write_whole};
use engine::table::Sheet;
use files::{Changes, SheetFiles, VOID};
pub use files::{CopyHashes, MARKS, Revision, SheetCopies, revision};
use model::text::excerpt;
use model::{Marks, Rubric, SubmissionResult, version_label};
use read::{Parsed, parse};

/// How many times [`retry_on_conflict`] tries.
const MAX_ATTEMPTS: usize = 5;

/// The marks in a batch's folder. A caller that applies edits must hold the folder's lock.
pub struct MarkStore<'a> {
    folder: &'a Path,
    rubric: &'a Rubric,
    ids: Vec<String>,
}

/// What a process that keeps reading the marks has read so far. It is for one rubric and class.
#[derive(Default)]
pub struct MarkCache {
    pub log: Log,
    pub writer: LogWriter,
    /// The sheets' hash, with their marks or their error.
    sheets: Option<(String, Result<Marks, String>)>,
    board: Option<Arc<Board>>,
}

impl MarkCache {
    /// Makes the next reading fit a new rubric or class.
    pub fn forget_class(&mut self) {
        self.sheets = None;
    }
}

/// The sheets have changed since the revision that an edit is based on.
#[derive(Debug, thiserror::Error)]
#[error("the marks in {} changed while the grader was using them", folder.display())]
pub struct Conflict {
    folder: PathBuf,
}

impl<'a> MarkStore<'a> {
    /// The marks in `folder`. `ids` are all the students who were ever graded into it.
    pub fn new(folder: &'a Path, rubric: &'a Rubric, ids: Vec<String>) -> MarkStore<'a> {
        MarkStore { folder, rubric, ids }
    }

    /// The marks, and the revision of the very bytes that they were read from.
    pub fn snapshot(&self, enrolment: &Enrolment) -> Result<(Marks, Revision)> {
        let files = SheetFiles::read(self.folder)?;
        let sheets = self.parse(&files)?.marks;
        let log = Log::read(self.folder)?;
        let revision = Revision { sheets: files.hash(), logs: log.revision() };
        if log.is_empty() {
            return Ok((sheets, revision));
        }
        let board = Board::new(self.rubric, enrolment, &self.ids, sheets, &log);
        let problems: Vec<_> = board.problems.iter().map(|it| board.describe_problem(it)).collect();
        ensure!(
            problems.is_empty(),
            "{}\nTo settle this, run `grader mark {}`",
            excerpt(&problems.join("\n"), 20),
            shlex::try_quote(&self.folder.to_string_lossy())?
        );
        Ok((board.marks(&self.ids), revision))
    }

    /// Every mark as it is now, with any problems among them. It reads only what has changed.
    pub fn board(&self, enrolment: &Enrolment, cache: &mut MarkCache) -> Result<Arc<Board>> {
        if cache.log.update(self.folder)? {
            cache.board = None;
        }
        let files = SheetFiles::read(self.folder)?;
        let hash = files.hash();
        if cache.sheets.take_if(|(old, _)| *old != hash).is_some() || cache.sheets.is_none() {
            cache.board = None;
        }
        let (_, sheets) = cache.sheets.get_or_insert_with(|| {
            let parsed = self.parse(&files);
            (hash, parsed.map(|parsed| parsed.marks).map_err(|error| format!("{error:#}")))
        });
        let board = cache.board.get_or_insert_with(|| {
            let marks = sheets.clone().unwrap_or_default();
            let mut board = Board::new(self.rubric, enrolment, &self.ids, marks, &cache.log);
            if let Err(error) = sheets {
                let message = format!("no sheet is counted until this is fixed: {error}");
                board.problems.push(MarkProblem { student: None, message, values: Vec::new() });
            }
            Arc::new(board)
        });
        Ok(board.clone())
    }

    /// What the sheets alone hold.
    pub fn sheet_marks(&self) -> Result<Marks> {
        Ok(self.parse(&SheetFiles::read(self.folder)?)?.marks)
    }

    /// Gives `marks.csv` its columns and a row for each student, and makes an empty `void.csv`.
    ///
    /// `before` is the last run's results.
    pub fn update_template(
        &self,
        before: &Results,
        now: &Results,
        base: Revision,
    ) -> Result<Revision> {
        self.edit(base, |files| {
            let mut changes = Changes::new();
            let parsed = self.parse(files)?;
            let sheet = updated_sheet(&parsed, self.rubric, before, now);
            if parsed.main_sheet.as_ref() != Some(&sheet) {
                changes.insert(MARKS.to_owned(), Some(sheet.to_bytes()));
            }
            if files.get(VOID).is_none() {
                changes.insert(VOID.to_owned(), Some(EMPTY_VOID_SHEET.into()));
            }
            Ok(changes)
        })
    }

    /// Brings the copies of the shards' sheets up to date. `last` is what the last merge copied.
    pub fn update_copies(
        &self,
        copies: &SheetCopies,
        last: &CopyHashes,
        base: Revision,
    ) -> Result<Revision> {
        self.edit(base, |files| copies.changes(files, last))
    }

    /// Makes an edit, or fails with a [`Conflict`]. No edit changes what a marker typed.
    ///
    /// It returns the revision of `base` with this edit, and never includes a marker's later save.
    fn edit(
        &self,
        base: Revision,
        edit: impl FnOnce(&SheetFiles) -> Result<Changes>,
    ) -> Result<Revision> {
        let mut files = SheetFiles::read(self.folder)?;
        self.check_unchanged(&files.hash(), &base.sheets)?;
        let mut changes = edit(&files)?;
        changes.retain(|name, bytes| files.get(name) != bytes.as_deref());
        if !changes.is_empty() {
            self.write(&changes, &files)?;
        }
        for (name, bytes) in changes {
            files.set(name, bytes);
        }
        Ok(Revision { sheets: files.hash(), ..base })
    }

    /// Adds the sheets of this folder, which is shard `number`, to `copies`. Returns their marks.
    pub fn copy_for_merge(&self, number: usize, copies: &mut SheetCopies) -> Result<Marks> {
        let files = SheetFiles::read(self.folder)?;
        let marks = self.parse(&files)?.marks;
        copies.add(number, &files, &marks);
        Ok(marks)
    }

    fn parse(&self, files: &SheetFiles) -> Result<Parsed> {
        parse(files, self.rubric, &self.ids)
    }

    fn check_unchanged(&self, current: &str, base: &str) -> Result<(), Conflict> {
        if current == base { Ok(()) } else { Err(Conflict { folder: self.folder.to_owned() }) }
    }

    /// Waiting for the disk is slow, and a marker may save meanwhile. So this writes the new
    /// sheets aside, checks the revision again, and only then moves them into place.
    fn write(&self, changes: &Changes, base: &SheetFiles) -> Result<()> {
        let aside = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .tempdir_in(self.folder)
            .with_context(|| format!("cannot write to {}", self.folder.display()))?;
        for (name, bytes) in changes {
            if let Some(bytes) = bytes {
                write_whole(&aside.path().join(name), bytes)?;
            }
        }
        self.check_unchanged(&SheetFiles::read(self.folder)?.hash(), &base.hash())?;
        for (name, bytes) in changes {
            let path = self.folder.join(name);
            let is_done = match bytes {
                Some(_) => replace_if_unchanged(&aside.path().join(name), &path, base.get(name)),
                None => fs::remove_file(&path).map(|()| true),
            };
            if !is_done.with_context(|| format!("cannot write {}", path.display()))? {
                return Err(Conflict { folder: self.folder.to_owned() }.into());
            }
        }
        Ok(())
    }
}

/// Moves `new` to `path`, and returns true, unless `path` holds something other than `expected`.
///
/// It swaps the files and then reads the old one, so that a save at the last moment is seen.
fn replace_if_unchanged(new: &Path, path: &Path, expected: Option<&[u8]>) -> io::Result<bool> {
    let flags = if expected.is_some() { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE };
    match renameat_with(CWD, new, CWD, path, flags) {
        Ok(()) => {}
        Err(Errno::EXIST) => return Ok(false),
        // Some file systems have only the plain rename.
        Err(_) => return fs::rename(new, path).map(|()| true),
    }
    if let Some(expected) = expected
        && fs::read(new).is_ok_and(|old| old != expected)
    {
        fs::rename(new, path)?;
        return Ok(false);
    }
    Ok(true)
}

/// Runs `attempt` again after each conflict, a few times. It must read the revision anew each time.
pub fn retry_on_conflict<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..MAX_ATTEMPTS {
        match attempt() {
            Err(error) if error.is::<Conflict>() => ::log::info!("{error}; trying again"),
            outcome => return outcome,
        }
    }
    attempt().map_err(|error| match error.downcast::<Conflict>() {
        Ok(conflict) => anyhow!("{conflict}, {MAX_ATTEMPTS} times in a row: run the command again"),
        Err(error) => error,
    })
}

/// A `void.csv` that voids nothing.
const EMPTY_VOID_SHEET: &str = "case,reason\n";

/// A column that the grader fills in, to inform the marker.
#[derive(Clone, Copy)]
struct Fact {
    heading: &'static str,
    text: fn(&SubmissionResult) -> String,
}

const NAME: Fact = Fact { heading: "name", text: |result| result.student.name.clone() };
const PARTNERS: Fact = Fact { heading: "partners", text: |result| result.partners.join(", ") };
const EVIDENCE: Fact = Fact { heading: "evidence", text: |result| result.evidence.join("; ") };

/// `marks.csv` with every column of the rubric, and a row for every student in `now`. It changes
/// nothing that a marker typed.
///
/// `before` is the last run's results, which tell our own cells from edited ones.
fn updated_sheet(parsed: &Parsed, rubric: &Rubric, before: &Results, now: &Results) -> Sheet {
    let mut sheet = parsed.main_sheet.clone().unwrap_or_else(|| Sheet::new(MARKS, ID));
    // The name and the partners get a column only if some student has them.
    let mut labels = vec![NAME, PARTNERS];
    labels.retain(|fact| now.submissions.iter().any(|result| !(fact.text)(result).is_empty()));
    add_columns(&mut sheet, &labels, &columns(rubric));
    let earlier_results: HashMap<_, _> =
        before.submissions.iter().map(|result| (&result.id, result)).collect();
    for result in &now.submissions {
        let row = match parsed.main_rows.get(&result.id) {
            Some(&row) => row,
            None => add_row(&mut sheet, &result.id),
        };
        let earlier = earlier_results.get(&result.id).copied();
        for &fact in labels.iter().chain(&[EVIDENCE]) {
            update_fact(&mut sheet, row, fact, earlier, result);
        }
        update_version(&mut sheet, row, &parsed.marks, result);
    }
    sheet
}

/// Adds the columns that the sheet lacks. Overrides are rare, so they come after the evidence.
fn add_columns(sheet: &mut Sheet, labels: &[Fact], columns: &[Column]) {
    for label in labels {
        sheet.add_column(label.heading);
    }
    add_number_columns(sheet, columns, ColumnKind::Manual);
    add_number_columns(sheet, columns, ColumnKind::Deduction);
    sheet.add_column(COMMENT);
    sheet.add_column(EVIDENCE.heading);
    add_number_columns(sheet, columns, ColumnKind::Override);
    sheet.add_column(REASON);
    sheet.add_column(VERSION);
}

fn add_number_columns(sheet: &mut Sheet, columns: &[Column], kind: ColumnKind) {
    for column in columns {
        if column.kind == kind && column.heading_in(sheet).is_none() {
            sheet.add_column(&column.heading);
        }
    }
}

fn add_row(sheet: &mut Sheet, id: &str) -> usize {
    let row = sheet.add_row();
    sheet.set(row, ID, id);
    row
}

/// Writes a fact, unless the marker has edited its cell.
fn update_fact(
    sheet: &mut Sheet,
    row: usize,
    fact: Fact,
    earlier: Option<&SubmissionResult>,
    result: &SubmissionResult,
) {
    let cell = sheet.cell(row, fact.heading).trim_start_matches('\'');
    let is_ours = cell.is_empty() || earlier.is_some_and(|earlier| (fact.text)(earlier) == cell);
    let text = (fact.text)(result);
    if is_ours && text != cell {
        sheet.set(row, fact.heading, &text);
    }
}

/// A marked student's row keeps the version that was marked, so that a resubmission is noticed.
fn update_version(sheet: &mut Sheet, row: usize, marks: &Marks, result: &SubmissionResult) {
    let version = version_label(&result.version);
    let cell = sheet.cell(row, VERSION);
    let is_marked = marks.students.contains_key(&result.id)
        || result.partners.iter().any(|id| marks.students.contains_key(id));
    if cell != version && (cell.is_empty() || !is_marked) {
        sheet.set(row, VERSION, &version);
    }
}
