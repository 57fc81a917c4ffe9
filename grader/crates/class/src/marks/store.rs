//! The one way to read and change a folder's marks.
//!
//! A marker may save a sheet at any time, and a spreadsheet takes no lock. So each edit names the
//! revision that it is based on, and it is refused if the sheets have changed since. The marking
//! page only adds to its own logs, and so needs neither a lock nor a revision.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use super::board::{Board, MarkProblem};
use super::copies::{Changes, CopyHashes, SheetCopies};
use super::files::{MARKS, Revision, SheetFiles, VOID};
use super::log::{Log, LogEntry, LogWriter};
use super::read::{Parsed, parse};
use super::template::{EMPTY_VOID_SHEET, updated_sheet};
use crate::Results;
use crate::roster::Enrolment;
use engine::files::{UNFINISHED, write_whole};
use model::text::excerpt;
use model::{Marks, Rubric};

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
    writer: LogWriter,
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

    /// Saves an entry in its marker's log. When this returns, the entry is on the disk.
    pub fn append(&self, entry: LogEntry, cache: &mut MarkCache) -> Result<()> {
        cache.writer.append(self.folder, entry)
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
    ///
    /// Sheets of marks are left out if nobody is marked, and those of voids if nothing is voided.
    pub fn copy_for_merge(&self, number: usize, copies: &mut SheetCopies) -> Result<Marks> {
        let files = SheetFiles::read(self.folder)?;
        let marks = self.parse(&files)?.marks;
        if !marks.students.is_empty() {
            copies.add_marks(number, &files);
        }
        if !marks.voided.is_empty() {
            copies.add_voids(number, &files);
        }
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
pub(super) fn replace_if_unchanged(
    new: &Path,
    path: &Path,
    expected: Option<&[u8]>,
) -> io::Result<bool> {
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
            Err(error) if error.is::<Conflict>() => log::info!("{error}; trying again"),
            outcome => return outcome,
        }
    }
    attempt().map_err(|error| match error.downcast::<Conflict>() {
        Ok(conflict) => anyhow!("{conflict}, {MAX_ATTEMPTS} times in a row: run the command again"),
        Err(error) => error,
    })
}
