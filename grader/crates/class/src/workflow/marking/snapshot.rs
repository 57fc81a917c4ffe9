//! A class and its marks, held in memory and kept up to date with its store.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{Queue, QueuedGroup, Team, handle};
use crate::marks::log::Mark;
use crate::marks::{Board, Ledger};
use crate::report::html::mask::Mask;
use crate::roster::StoredWork;
use crate::workflow::batch::{GradedClass, GroupScores};
use crate::workflow::similar;
use model::{SimilarityReport, Tree};

pub(super) struct State {
    pub class: Arc<GradedClass>,
    pub ledger: Ledger,
    queue: Arc<Queue>,
    team: Arc<Team>,
}

/// The class and its marks at one moment.
pub struct Snapshot {
    pub class: Arc<GradedClass>,
    pub queue: Arc<Queue>,
    pub team: Arc<Team>,
    pub board: Arc<Board>,
    /// Why nothing new is read from the sheets, if one cannot be counted.
    pub sheet_error: Option<String>,
}

impl State {
    pub fn new(class: GradedClass) -> Result<State> {
        let mut ledger = class.ledger()?;
        ledger.take_news();
        let queue = Queue::new(&class, &ledger.board, None)?;
        ensure!(!queue.groups.is_empty(), "{} has no students", class.folder().display());
        let team = Arc::new(Team::new(&class, &queue, ledger.board.split()));
        Ok(State { class: Arc::new(class), queue: Arc::new(queue), team, ledger })
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let newer = self.class.newer()?;
        if let Some(class) = newer.as_ref().filter(|class| !class.takes_same_marks(&self.class)) {
            self.ledger = class.ledger()?;
        }
        let mut is_all_new = newer.is_some();
        if let Some(class) = newer {
            self.class = Arc::new(class);
        }
        self.ledger.update(&self.class.store)?;
        let news = self.ledger.take_news();
        let mut touched = BTreeSet::new();
        for entry in news.iter().map(|entry| self.ledger.log.subject_of(entry)) {
            let marks = entry.changes.iter().map(|change| &change.mark);
            touched.extend(marks.clone().flat_map(Mark::students).chain(entry.versions.keys()));
            is_all_new |= marks.clone().any(|mark| match mark {
                Mark::Void { .. } | Mark::Split { .. } | Mark::Item { .. } => true,
                Mark::Accepted { .. } => entry.versions.is_empty(),
                _ => false,
            });
        }
        let board = self.ledger.board.clone();
        if is_all_new {
            self.queue = Arc::new(Queue::new(&self.class, &board, Some(&self.queue))?);
            self.team = Arc::new(Team::new(&self.class, &self.queue, board.split()));
        } else {
            for id in touched {
                Arc::make_mut(&mut self.queue).update(id, &self.class, &board)?;
            }
        }
        Ok(Snapshot {
            class: self.class.clone(),
            queue: self.queue.clone(),
            team: self.team.clone(),
            sheet_error: self.ledger.check_sheets().err().map(|error| error.to_string()),
            board,
        })
    }
}

impl Snapshot {
    /// A group's grades, with its marks as they are now.
    pub fn scores_of(&self, group: &QueuedGroup) -> Result<GroupScores> {
        self.class.score_group(self.class.member(&group.ids[0])?, &self.board)
    }

    /// The student's own work that counts.
    pub fn work(&self, id: &str) -> Option<&StoredWork> {
        self.class.counted_work(&self.queue.find(&handle(id)).ok()?.1.counted, id)
    }

    /// The student's own files.
    pub fn files(&self, id: &str) -> Result<Tree> {
        self.class.files(self.work(id))
    }

    /// What hides everyone's names on a page about the students `ids`.
    pub fn mask(&self, ids: &[String]) -> Mask {
        let members = ids.iter().filter_map(|id| self.class.member(id).ok());
        self.queue.mask.about(members.map(|member| (member.id.as_str(), &member.student)))
    }

    /// The last comparison of the class's sources, without what is dismissed or out of date.
    pub fn similar(&self) -> Option<SimilarityReport> {
        similar::current(&self.class, &self.board)
    }

    /// The marks that dismiss the similar work with this key.
    pub(super) fn dismissal(&self, key: &str) -> Result<Vec<Mark>> {
        let listed = self.similar().unwrap_or_default().listed;
        let found = listed.iter().find(|group| group.key() == key);
        Ok(similar::dismissal(found.context("that is no longer listed")?))
    }
}
