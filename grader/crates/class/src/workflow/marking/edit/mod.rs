//! Turns an action into changes to the log.
//!
//! A change replaces only the values that its marker knew of. Any other stays beside it, as a
//! conflict. Changes that cannot contradict each other, such as two rubric items, are combined.

mod adjustments;
mod comments;
mod parts;

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::request::{Action, Request};
use super::{QueuedGroup, Snapshot};
use crate::marks::Board;
use crate::marks::log::{Basis, Change, Log, Mark, Value};
use model::{HoldKind, Patch};

/// One request, while it is turned into changes.
pub(super) struct Editor<'a> {
    snapshot: &'a Snapshot,
    board: &'a Board,
    log: &'a Log,
    request: &'a Request,
    group: &'a QueuedGroup,
    pub changes: Vec<Change>,
    /// The value that settles a conflict. It is still for the work that its own marker saw.
    pub kept: Option<&'a Arc<Value>>,
    /// What the marker may not expect.
    pub said: String,
}

impl<'a> Editor<'a> {
    /// Does what `request` asks. `regraded` is its patch, which has been graded.
    pub fn run(
        snapshot: &'a Snapshot,
        log: &'a Log,
        request: &'a Request,
        regraded: Option<Patch>,
    ) -> Result<Editor<'a>> {
        let (_, group) = snapshot.queue.find(&request.student)?;
        let (board, changes, said) = (&*snapshot.board, Vec::new(), String::new());
        let mut editor = Editor { snapshot, board, log, request, group, changes, kept: None, said };
        editor.act(regraded)?;
        Ok(editor)
    }

    fn act(&mut self, regraded: Option<Patch>) -> Result<()> {
        match &self.request.action {
            Action::Item { person, item, is_given, lines } => {
                self.set_item(person, self.item(item)?, *is_given, lines.as_ref())
            }
            Action::Score { person, part, points } => self.score(person, part, points),
            Action::Finish { parts } => self.finish(parts.as_deref()),
            Action::SaveItem { item, person, part, text, points } => {
                self.save_item(item, person, part, text, points)
            }
            Action::DeleteItem { item } => self.delete_item(item),
            Action::Comment { id, text, lines, together } => {
                self.comment(id, text, lines.as_ref(), *together)
            }
            Action::Override { part, points, reason } => self.override_part(part, points, reason),
            Action::Deduct { name, points, adds } => self.adjust(name, points, false, *adds),
            Action::Bonus { name, points, adds } => self.adjust(name, points, true, *adds),
            Action::Extend { days } => self.extend(days),
            Action::Patch { person, .. } => {
                self.set(Mark::Patch { student: self.id(person)?, value: regraded })
            }
            Action::Confirm => self.confirm(),
            Action::Dismiss { group } => {
                self.snapshot.dismissal(group)?.into_iter().try_for_each(|it| self.combine(it))
            }
            Action::Keep { value } => self.keep(self.shown_value(value)?),
            Action::Remove { value } => self.choose(self.shown_value(value)?.mark.cleared()),
            Action::Undo => Ok(()),
        }
    }

    fn keep(&mut self, value: &'a Arc<Value>) -> Result<()> {
        self.choose(value.mark.clone())?;
        self.changes.iter_mut().for_each(|change| change.basis = value.basis);
        self.kept = Some(value);
        Ok(())
    }

    fn confirm(&mut self) -> Result<()> {
        ensure!(
            self.request.versions == self.group.versions(),
            "the student has resubmitted since this page was shown"
        );
        for doubt in self.snapshot.scores_of(self.group)?.doubts {
            if let (HoldKind::Resubmitted, Some(key)) = (doubt.kind, doubt.key) {
                self.combine(Mark::Accepted { doubt: key, value: Some(doubt.message) })?;
            }
        }
        Ok(())
    }

    /// Gives `mark` in place of what the marker knew.
    fn set(&mut self, mark: Mark) -> Result<()> {
        let known = self.known_live(&mark);
        ensure!(
            known.iter().all(|value| self.board.agree(value, known[0])),
            "{} has a conflict: choose the value to keep first",
            self.board.subject(&mark)
        );
        self.choose(mark)
    }

    /// The same, but it may settle a conflict.
    fn choose(&mut self, mark: Mark) -> Result<()> {
        // A mark that someone has cleared says nothing against a new one.
        let cleared = self.board.rivals(&mark).iter().filter(|value| !value.mark.is_set());
        let replaced = Vec::from_iter(self.known(&mark).into_iter().chain(cleared));
        self.push(mark, &replaced)
    }

    /// Gives `mark`, which was made from the current value, in place of that.
    fn combine(&mut self, mark: Mark) -> Result<()> {
        let replaced = Vec::from_iter(self.board.rivals(&mark));
        self.push(mark, &replaced)
    }

    fn push(&mut self, mark: Mark, replaced: &[&Arc<Value>]) -> Result<()> {
        if let Some(fault) = self.board.fault(&mark) {
            bail!("{} {fault}", self.board.subject(&mark));
        }
        if mark.is_set() || replaced.iter().any(|value| value.mark.is_set()) {
            let mut replaces = Vec::from_iter(replaced.iter().map(|value| value.id.clone()));
            replaces.sort();
            replaces.dedup();
            let automatic = |part: &str| self.group.automatic_score(part);
            let basis = Basis::of(&mark, self.snapshot.class.rubric(), automatic);
            self.changes.push(Change { basis, ..Change::new(mark, replaces) });
        }
        Ok(())
    }

    fn knows(&self, value: &Value) -> bool {
        value.entry.is_by(&self.request.sender.marker) || self.request.seen.contains(&value.id)
    }

    fn known_live(&self, mark: &Mark) -> Vec<&'a Arc<Value>> {
        self.board.rivals(mark).iter().filter(|value| self.knows(value)).collect()
    }

    /// The values of this mark as the marker last knew it. Another may have replaced them since.
    fn known(&self, mark: &Mark) -> Vec<&'a Arc<Value>> {
        let mut known = self.known_live(mark);
        let mut unknown = Vec::from_iter(self.board.rivals(mark));
        while known.is_empty() && !unknown.is_empty() {
            unknown = unknown.iter().flat_map(|value| self.log.replaced_by(value)).collect();
            unknown.sort_by_key(|value| &value.id);
            unknown.dedup_by_key(|value| &value.id);
            known.extend(unknown.iter().filter(|value| self.knows(value)));
        }
        known
    }

    fn shown_value(&self, id: &str) -> Result<&'a Arc<Value>> {
        let value = self.log.value(id).filter(|value| self.knows(value));
        let value = value.context("that value is gone")?;
        let rivals = self.board.rivals(&value.mark);
        ensure!(
            !self.log.is_replaced(id) || rivals.iter().all(|rival| self.knows(rival)),
            "another marker has just changed {}",
            self.board.subject(&value.mark)
        );
        Ok(value)
    }

    /// The id of the group's member who has this handle.
    fn id(&self, handle: &str) -> Result<String> {
        let (id, _) = self.snapshot.queue.find(handle)?;
        ensure!(self.group.ids.contains(id), "that student is no longer in this group");
        Ok(id.clone())
    }

    /// The id under which the group's shared marks are kept.
    fn student(&self) -> String {
        self.group.ids[0].clone()
    }
}
