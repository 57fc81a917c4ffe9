//! Takes back a marker's own last action, and says what that was.

use anyhow::{Context, Result};

use super::request::{Done, Sender};
use super::{Snapshot, State};
use crate::marks::Board;
use crate::marks::log::{Log, LogEntry, Mark};
use model::text::{clip, list, quote};

/// The most characters of a value that the marker is told.
const LONGEST_VALUE: usize = 80;

/// Cancels the action, with any earlier saves of the same typing.
pub(super) fn undo(state: &mut State, sender: &Sender) -> Result<Done> {
    let mut done = None;
    loop {
        let snapshot = state.snapshot()?;
        let log = &state.ledger.log;
        let last = log.last_by(&sender.marker).context("you have nothing to undo")?.clone();
        // An undo that cancels nothing lets the next one reach the action before this.
        let cancels = !is_built_on(&last, &snapshot.board, log);
        let undo = LogEntry { undoes: Some(last.id.clone()), cancels, ..sender.entry(Vec::new())? };
        let done = done.get_or_insert_with(|| outcome(&snapshot, log, &undo));
        state.append(undo)?;
        if !last.continues {
            return Ok(std::mem::take(done));
        }
    }
}

/// Whether someone has since replaced one of its values, or given an item that it made or edited.
fn is_built_on(entry: &LogEntry, board: &Board, log: &Log) -> bool {
    let is_given_since = |id: &String| {
        board.values().filter(|value| value.entry.id > entry.id).any(|value| match &value.mark {
            Mark::Part { value: Some(mark), .. } => mark.items.iter().any(|item| item.id == *id),
            _ => false,
        })
    };
    entry.changes.iter().enumerate().any(|(place, change)| match &change.mark {
        _ if log.is_replaced(&entry.value_id(place)) => true,
        Mark::Item { id, .. } => is_given_since(id),
        _ => false,
    })
}

/// What the entry `undo` undid, and for whom.
pub(super) fn outcome(snapshot: &Snapshot, log: &Log, undo: &LogEntry) -> Done {
    let Some(undone) = undo.undoes.as_ref().and_then(|id| log.entry(id)) else {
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
    let said = match undo.cancels {
        true => format!("Undid {what}."),
        false => format!("Not undone, because someone has changed or used it since: {what}."),
    };
    Done { student, said }
}
