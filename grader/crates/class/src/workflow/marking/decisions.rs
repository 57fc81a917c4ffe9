//! What the staff decide away from the marking page: holds, attempts, similar work and the split.

use anyhow::{Context, Result, ensure};

use super::request::Sender;
use super::{Marking, Snapshot, handle};
use crate::marks::log::{Change, Mark, Share};
use crate::workflow::batch::{ClassScores, Use, choice_of};
use crate::workflow::similar;

impl Marking {
    /// The grades and all of their holds, with those that only a course knows of.
    pub fn scores_now(&self, snapshot: &Snapshot) -> Result<ClassScores> {
        if snapshot.class.store.is_in_course() && snapshot.sheet_error.is_none() {
            return Ok((self.refresh)()?.scores);
        }
        snapshot.class.scores_now()
    }

    /// Accepts the hold whose question has this key.
    pub fn accept(&self, sender: &Sender, key: &str) -> Result<()> {
        self.decide(sender, |snapshot| {
            let questions = self.scores_now(snapshot)?.questions;
            let question = questions.iter().find(|question| question.key() == key);
            let question = question.context("this hold has changed or gone: reload the page")?;
            snapshot.class.acceptances(question, &question.hold.id)
        })
    }

    /// Chooses the attempt that counts for the student with this handle.
    pub fn choose_attempt(&self, sender: &Sender, student: &str, chosen: Use) -> Result<()> {
        let id = self.snapshot()?.queue.find(student)?.0.clone();
        self.decide(sender, |snapshot| Ok(vec![choice_of(&snapshot.class, &id, chosen)?]))?;
        self.grade_what_is_missing(&handle(&id));
        Ok(())
    }

    /// Takes the similar work with this key off the list.
    pub fn dismiss(&self, sender: &Sender, key: &str) -> Result<()> {
        self.decide(sender, |snapshot| snapshot.dismissal(key))?;
        self.update_similar_pages();
        Ok(())
    }

    /// The dismissal is saved. If this fails, the next command writes the pages.
    pub(super) fn update_similar_pages(&self) {
        if let Err(error) =
            self.snapshot().and_then(|it| similar::update_pages(&it.class, &it.board))
        {
            log::error!("{error:#}");
        }
    }

    /// Divides the class anew. With no shares, everyone has all of it. `seen` is the key of the
    /// split that this one is to replace.
    pub fn split(&self, sender: &Sender, shares: Vec<Share>, seen: &str) -> Result<()> {
        self.decide(sender, |snapshot| {
            ensure!(
                seen == snapshot.team.key(),
                "someone has saved another split: reload the page to see it"
            );
            let value = if shares.is_empty() { None } else { Some(snapshot.split(shares)?) };
            Ok(vec![Mark::Split { value }])
        })
    }

    /// `marks` may be slow, so the other markers do not wait for it.
    fn decide(
        &self,
        sender: &Sender,
        marks: impl FnOnce(&Snapshot) -> Result<Vec<Mark>>,
    ) -> Result<()> {
        if self.lock().already_done(sender)?.is_some() {
            return Ok(());
        }
        let marks = marks(&self.snapshot()?)?;
        let mut state = self.lock();
        let board = state.snapshot()?.board;
        let changes = marks.into_iter().map(|mark| {
            let replaces = board.rivals(&mark).iter().map(|value| value.id.clone()).collect();
            Change::new(mark, replaces)
        });
        state.append(sender.entry(changes.collect())?)
    }
}
