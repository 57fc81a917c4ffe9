//! Takes back a marker's last action, by adding its opposite to the log.

use anyhow::{Context, Result, ensure};

use super::State;
use crate::marks::Board;
use crate::marks::log::{Change, Log, LogEntry};

/// Undoes the marker's last action. Returns the id of the student whom it was for.
pub(super) fn last_action(state: &mut State, marker: &str) -> Result<Option<String>> {
    loop {
        let board = state.snapshot()?.board;
        let log = &state.cache.log;
        let last = log.last_by(marker).context("you have nothing to undo")?.clone();
        let mut opposite = LogEntry {
            by: marker.to_owned(),
            undoes: Some(last.id.clone()),
            ..LogEntry::default()
        };
        for change in &last.changes {
            add_opposite(&board, log, change, &mut opposite)?;
        }
        state.append(opposite)?;
        if !last.continues {
            return Ok(last.versions.into_keys().next());
        }
    }
}

/// Brings back each value that `change` replaced.
fn add_opposite(board: &Board, log: &Log, change: &Change, opposite: &mut LogEntry) -> Result<()> {
    let rivals = board.rivals(&change.mark).iter();
    let own = rivals.filter(|value| value.mark == change.mark && value.entry.is_some());
    let replaces: Vec<_> = own.map(|value| value.id.clone()).collect();
    ensure!(
        !replaces.is_empty(),
        "another marker has changed {} since, so it cannot be undone",
        board.subject(&change.mark)
    );
    let earlier = change.replaces.iter().filter_map(|id| log.value(id).or_else(|| board.cell(id)));
    let mut marks = Vec::new();
    for value in earlier {
        marks.push(value.mark.clone());
        opposite.versions.extend(value.entry.iter().flat_map(|entry| entry.versions.clone()));
    }
    if marks.is_empty() {
        marks.push(change.mark.cleared());
    }
    for mark in marks {
        opposite.changes.push(Change { mark, replaces: replaces.clone() });
    }
    Ok(())
}
