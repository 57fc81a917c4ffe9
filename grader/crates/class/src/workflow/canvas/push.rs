//! Sends a planned push. Each step first asks Canvas what it has, so any step can be repeated.

use anyhow::{Context, Result};

use super::plan::{Delivery, Push, comment_for, has_comment};
use crate::platform::canvas::api::with_retries;
use engine::files::write_whole;
use model::Progress;

impl Push {
    /// Sends every delivery. Returns how many were sent, and adds the others to `left_alone`.
    pub fn send(&mut self, progress: &dyn Progress) -> Result<usize> {
        let mut sent = 0;
        progress.begin("sending", self.deliveries.len());
        for mut delivery in std::mem::take(&mut self.deliveries) {
            let mut ours = vec![delivery.old_score];
            let objection = with_retries(|| self.deliver(&mut delivery, &mut ours))
                .with_context(|| format!("cannot send the grade of {}", delivery.result.id))?;
            match objection {
                Some(why) => self.left_alone.push((delivery.result.display_name(), why)),
                None => sent += 1,
            }
            progress.advance();
        }
        progress.end();
        Ok(sent)
    }

    /// Returns why it was not sent. `ours` are the scores that it may replace.
    fn deliver(
        &mut self,
        delivery: &mut Delivery,
        ours: &mut Vec<Option<f64>>,
    ) -> Result<Option<String>> {
        let mut now = self.api.submission(delivery.user)?;
        // A partner's delivery may have set this student's score too.
        ours.extend(self.journal.get(&delivery.user).into_iter().flatten());
        if let Some(why) = delivery.objection(&now, ours) {
            return Ok(Some(why));
        }
        // The score goes first, because only Canvas's answer to it may show that it takes a penalty.
        loop {
            if now.points_deducted > Some(0.0) {
                self.leave_penalty_to_canvas(delivery, &now);
            }
            let score = delivery.result.score;
            if delivery.has_score(&now) {
                break;
            }
            ours.push(Some(score));
            self.remember(delivery, &[now.given_score(), Some(score)])?;
            let comments = now.submission_comments;
            now = self.api.update(delivery.user, Some(score), None)?;
            now.submission_comments = comments;
            anyhow::ensure!(delivery.has_score(&now), "Canvas did not keep the score");
        }
        self.remember(delivery, &[Some(delivery.result.score)])?;
        let page = delivery.page(&self.assignment)?;
        if !has_comment(&now, &page) {
            let file = self.api.upload_page(delivery.user, "feedback.html", &page)?;
            self.api.update(delivery.user, None, Some((&comment_for(&page), file)))?;
        }
        Ok(None)
    }

    /// Saves the scores that Canvas may have because of us, before a kill could leave that unknown.
    fn remember(&mut self, delivery: &Delivery, scores: &[Option<f64>]) -> Result<()> {
        for &user in delivery.sharers.iter().chain([&delivery.user]) {
            self.journal.insert(user, scores.to_vec());
        }
        write_whole(&self.journal_path, serde_json::to_vec(&self.journal)?)
    }
}
