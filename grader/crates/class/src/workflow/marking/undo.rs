//! Takes back a marker's own last action, and says what that was.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::request::{Done, Sender};
use super::{Snapshot, State};
use crate::marks::Board;
use crate::marks::log::{Basis, Change, Log, LogEntry, Mark, Marker, Value};
use model::text::{clip, list, quote};

/// The most characters of a value that the marker is told.
const LONGEST_VALUE: usize = 80;

/// Adds the opposite of the action to the log.
pub(super) fn undo(state: &mut State, sender: &Sender) -> Result<Done> {
    let mut done = None;
    loop {
        let snapshot = state.snapshot()?;
        let log = &state.ledger.log;
        let last = log.last_by(&sender.marker).context("you have nothing to undo")?.clone();
        let mut opposite = LogEntry { undoes: Some(last.id.clone()), ..sender.entry(Vec::new())? };
        let mut changes = last.changes.iter();
        if !changes.all(|it| add_opposite(&snapshot.board, log, &sender.marker, it, &mut opposite))
        {
            // The entry that changes nothing lets the next Undo reach the action before this one.
            opposite.changes.clear();
        }
        let done = done.get_or_insert_with(|| outcome(&snapshot, log, &opposite));
        state.append(opposite)?;
        if !last.continues {
            return Ok(std::mem::take(done));
        }
    }
}

/// Brings back each value that `change` replaced. False if someone else has changed it since.
fn add_opposite(
    board: &Board,
    log: &Log,
    marker: &Marker,
    change: &Change,
    opposite: &mut LogEntry,
) -> bool {
    let is_own = |value: &&Arc<Value>| value.mark == change.mark && value.entry.is_by(marker);
    let (own, others): (Vec<_>, Vec<_>) = board.rivals(&change.mark).iter().partition(is_own);
    let replaces = Vec::from_iter(own.iter().map(|value| value.id.clone()));
    // Beside another marker's value, the earlier one would only make a new conflict.
    let mut restored = Vec::from_iter(others.into_iter().take(1));
    if restored.is_empty() {
        restored.extend(change.replaces.iter().filter_map(|id| log.value(id)));
    }
    let mut marks = Vec::new();
    for value in restored {
        marks.push((value.mark.clone(), value.basis));
        opposite.versions.extend(value.entry.versions.clone());
        opposite.author.clone_from(&value.entry.author);
    }
    if marks.is_empty() {
        marks.push((change.mark.cleared(), Basis::default()));
    }
    for (mark, basis) in marks {
        opposite.changes.push(Change { basis, ..Change::new(mark, replaces.clone()) });
    }
    !own.is_empty()
}

/// What the entry `opposite` undid, and for whom.
pub(super) fn outcome(snapshot: &Snapshot, log: &Log, opposite: &LogEntry) -> Done {
    let Some(undone) = opposite.undoes.as_ref().and_then(|id| log.entry(id)) else {
        return Done::default();
    };
    let board = &snapshot.board;
    let mut marks = Vec::from_iter(undone.changes.iter().map(|change| match &change.mark {
        Mark::Accepted { .. } | Mark::Dismissed { .. } | Mark::Split { .. } => {
            board.subject(&change.mark)
        }
        Mark::Item { value: Some(item), .. } if item.is_deleted => {
            format!("the deletion of the item {}", quote(&item.text))
        }
        mark => format!("{} ({})", board.subject(mark), clip(&board.words(mark), LONGEST_VALUE)),
    }));
    marks.dedup();
    let student = undone.versions.keys().next().cloned();
    let member = student.as_ref().and_then(|id| snapshot.class.member(id).ok());
    let is_for_all = undone.changes.iter().all(|it| matches!(it.mark, Mark::Item { .. }));
    let whose = member
        .filter(|_| !is_for_all)
        .map_or(String::new(), |member| format!(" for {}", member.name()));
    let what = format!("{}{whose}", list(marks, 4));
    let said = match opposite.changes.is_empty() {
        true => format!("Not undone, because another marker has changed it since: {what}."),
        false => format!("Undid {what}."),
    };
    Done { student, said }
}
