//! Reads the sheets into the store: each cell that differs from the last reading becomes an entry.
//!
//! | Since the last reading | The mark is |
//! |---|---|
//! | a cell was filled in or changed | given, for the work that the reports showed |
//! | a cell was emptied, or a voided case's row was removed | taken back |
//! | its row or column went | kept. It is put back in `marks.csv`, and is a doubt in any other sheet |
//! | its sheet went | kept |

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::MarkedClass;
use super::board::Board;
use super::columns::{COMMENT, VERSION};
use super::files::MARKS;
use super::log::{Change, Log, LogEntry, Mark};
use super::read::{Cell, Parsed, cell_key, number_in};
use crate::holds::Doubt;
use crate::store::{Facts, Kind};
use model::text::{list, points};
use model::{HoldKind, Versions, Work, fingerprint, version_label};

/// The key of the [`Reading`].
pub const READING: &str = "cells";
/// The key of the [`Versions`] that the folder's reports show.
pub const SHOWN: &str = "shown";

/// Each mark that a folder's sheets have given, and not taken back. Merging leaves it behind.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub cells: Vec<ReadCell>,
    /// The hash of a copy of each sheet, by name, as it was when a cell last changed.
    pub copies: BTreeMap<String, String>,
}

/// One mark that was typed in a sheet.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ReadCell {
    /// The id of its value in the log.
    pub value: String,
    /// The sheets that had it.
    pub sheets: Vec<String>,
    /// Whether none has it now, though nobody emptied its cell.
    pub is_gone: bool,
}

/// Compares the sheets with the last reading.
pub struct Import<'a> {
    pub class: &'a MarkedClass,
    pub parsed: &'a Parsed,
    pub log: &'a Log,
    pub board: &'a Board,
    pub shown: Versions,
    pub entries: Vec<LogEntry>,
}

impl Import<'_> {
    /// The cells that follow `last`. Their new values are in `entries`.
    pub fn cells_after(&mut self, last: &Reading) -> Result<Vec<ReadCell>> {
        let known = last
            .cells
            .iter()
            .filter_map(|it| Some((cell_key(&self.log.value(&it.value)?.mark), it)));
        let mut known: BTreeMap<_, _> = known.collect();
        let mut cells = BTreeMap::new();
        for (key, cell) in &self.parsed.cells {
            let value = self.value_for(cell, known.remove(key))?;
            cells.insert(
                key.clone(),
                ReadCell { value, sheets: cell.sheets.clone(), is_gone: false },
            );
        }
        for (key, old) in known {
            let Some(mark) = self.log.value(&old.value).map(|value| &value.mark) else { continue };
            if let Some(sheet) = old.sheets.iter().find(|sheet| self.is_emptied(sheet, mark)) {
                self.add_entry(
                    sheet,
                    Change::new(mark.cleared(), self.cells_against(mark)),
                    Versions::new(),
                )?;
            } else if !self.log.is_replaced(&old.value) {
                cells.insert(key, ReadCell { is_gone: true, ..old.clone() });
            }
        }
        Ok(cells.into_values().collect())
    }

    /// The id of the cell's value, which is a new one if the cell has changed.
    fn value_for(&mut self, cell: &Cell, old: Option<&ReadCell>) -> Result<String> {
        let old = old.and_then(|old| self.log.value(&old.value));
        let mut change = Change::new(cell.mark.clone(), self.cells_against(&cell.mark));
        let mut versions = self.versions_for(cell);
        match old {
            Some(old) if is_same(&old.mark, &cell.mark) => return Ok(old.id.clone()),
            // A new reason is no new look at the work.
            Some(old)
                if number_in(&old.mark).is_some_and(|it| number_in(&cell.mark) == Some(it)) =>
            {
                if self.log.is_replaced(&old.id) {
                    return Ok(old.id.clone());
                }
                versions.clone_from(&old.entry.versions);
            }
            Some(old) => change.replaces.push(old.id.clone()),
            None => {
                let id = format_2_id(&cell.mark);
                change.value_id =
                    id.filter(|id| self.log.is_replaced(id) && self.log.value(id).is_none());
            }
        }
        self.add_entry(&cell.sheets[0], change, versions)
    }

    /// The live values that sheets gave for the same cell, here or in a folder that was merged.
    fn cells_against(&self, mark: &Mark) -> Vec<String> {
        let rivals = self.board.rivals(mark).iter().filter(|rival| rival.entry.is_from_sheet);
        rivals.filter(|it| cell_key(&it.mark) == cell_key(mark)).map(|it| it.id.clone()).collect()
    }

    /// The work of the cell's group that the marker had before them.
    fn versions_for(&self, cell: &Cell) -> Versions {
        let enrolment = &self.class.enrolment;
        let Some(owner) = cell.mark.students().first().and_then(|id| enrolment.member(id)) else {
            return Versions::new();
        };
        let mut versions = Versions::new();
        for member in enrolment.group_of(owner) {
            let mut ids = [&member.id].into_iter().chain(member.former_ids.iter().rev());
            let own = cell.version.clone().filter(|_| member.id == owner.id);
            let shown = own.or_else(|| ids.find_map(|id| self.shown.get(id).cloned()));
            let latest = || {
                let work =
                    member.attempts.last().map(|it| self.class.works[&it.work].version.clone());
                version_label(&work.unwrap_or_else(|| Work::Absent.version()))
            };
            versions.insert(
                member.id.clone(),
                shown.or_else(|| self.listed_version(&member.id)).unwrap_or_else(latest),
            );
        }
        versions
    }

    /// The version that `marks.csv` lists, in a folder whose reports an earlier release wrote.
    fn listed_version(&self, id: &str) -> Option<String> {
        let (sheet, rows) = self.parsed.sheets.get(MARKS)?;
        Some(sheet.cell(*rows.get(id)?, VERSION).to_lowercase()).filter(|it| !it.is_empty())
    }

    /// Whether the sheet still has a place for the mark.
    fn is_emptied(&self, sheet: &str, mark: &Mark) -> bool {
        let Some((sheet, rows)) = self.parsed.sheets.get(sheet) else { return false };
        let has_column = match self.parsed.columns.iter().find(|column| column.holds(mark)) {
            Some(column) => column.heading_in(sheet).is_some(),
            None if matches!(mark, Mark::Comment { .. }) && sheet.name == MARKS => {
                sheet.column(COMMENT).is_some()
            }
            // It is a voided case, another sheet's comment, or for a part that the suite has lost.
            None => return true,
        };
        let member = self.class.enrolment.member(&mark.students()[0]);
        let mut ids = member.iter().flat_map(|it| it.former_ids.iter().chain([&it.id]));
        has_column && ids.any(|id| rows.contains_key(id))
    }

    fn add_entry(&mut self, sheet: &str, change: Change, versions: Versions) -> Result<String> {
        let entry =
            LogEntry { versions, is_from_sheet: true, ..LogEntry::new(sheet, vec![change])? };
        let id = entry.value_id(0);
        self.entries.push(entry);
        Ok(id)
    }
}

fn is_same(old: &Mark, new: &Mark) -> bool {
    match (old, new) {
        (Mark::Comment { value: old, .. }, Mark::Comment { value: new, .. }) => old == new,
        _ => old == new,
    }
}

/// The id by which a log of format 2 replaces this cell.
fn format_2_id(mark: &Mark) -> Option<String> {
    let (Mark::Part { student, part: name, .. }
    | Mark::Override { student, part: name, .. }
    | Mark::Deduction { student, name, .. }) = mark
    else {
        return None;
    };
    Some(format!("cell-{}", fingerprint(&(student, name, number_in(mark)?))))
}

impl Reading {
    /// The last one.
    pub fn last(facts: &Facts) -> Result<Reading> {
        Ok(facts.get(Kind::Sheets, READING)?.unwrap_or_default())
    }

    /// The cells that are gone from their sheets, and still count.
    pub fn gone<'a>(&'a self, log: &'a Log) -> impl Iterator<Item = (&'a ReadCell, &'a Mark)> {
        let gone = self.cells.iter().filter(|cell| cell.is_gone && !log.is_replaced(&cell.value));
        gone.filter_map(|cell| Some((cell, &log.value(&cell.value)?.mark)))
    }

    /// A marker may have removed a row to take its marks back, or may have lost it.
    pub fn doubts(&self, parsed: &Parsed, log: &Log, board: &Board) -> Vec<Doubt> {
        let mut doubts = Vec::new();
        for (cell, mark) in
            self.gone(log).filter(|(cell, _)| !cell.sheets.iter().any(|it| it == MARKS))
        {
            if let Some(sheet) = cell.sheets.iter().find(|name| parsed.sheets.contains_key(*name))
                && let Some(number) = number_in(mark)
            {
                let message = format!(
                    "{} ({}) is kept, though its row or column is gone from {sheet}. To take it \
                     back, put that back with the cell empty. To keep it, accept the grade",
                    board.subject(mark),
                    points(number)
                );
                let group = board.group(&mark.students()[0]);
                doubts.push(Doubt::new(HoldKind::Marks, message).about(&cell.value).of(group));
            }
        }
        doubts
    }

    /// What a person who looks at the sheets would not expect.
    pub fn notes(&self, parsed: &Parsed, log: &Log, board: &Board) -> Vec<String> {
        let gone = self.gone(log).flat_map(|(cell, _)| &cell.sheets);
        let gone: BTreeSet<_> = gone.filter(|name| !parsed.sheets.contains_key(*name)).collect();
        let mut notes = Vec::new();
        if !gone.is_empty() {
            notes.push(format!(
                "the marks from {} still count, though the file is gone or empty",
                list(gone, 3)
            ));
        }
        let replaced = self.cells.iter().filter(|it| !it.is_gone && log.is_replaced(&it.value));
        let replaced = replaced.filter_map(|cell| log.value(&cell.value));
        notes.extend(replaced.filter_map(|cell| board.replaced_cell_note(cell)));
        notes
    }
}
