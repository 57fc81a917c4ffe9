//! Sends what a push planned. Each step first asks Canvas what it has, so any step can be repeated.

use anyhow::{Context, Result, ensure};

use super::delivery::{Delivery, comment_for, has_comment};
use super::{Push, reaches};
use crate::platform::canvas::api::{CanvasSubmission, Refused, Triage, with_retries};
use model::Progress;
use model::text::points;

impl Push {
    /// Sends every delivery. Returns how many were sent, and adds the others to `left_alone` or `failed`.
    pub fn send(&mut self, progress: &dyn Progress) -> Result<usize> {
        let mut sent = 0;
        let mut triage = Triage::default();
        progress.begin("sending", self.deliveries.len());
        for mut delivery in std::mem::take(&mut self.deliveries) {
            let name = delivery.result.display_name();
            let outcome = triage.sort(with_retries(|| self.deliver(&mut delivery)));
            match outcome.with_context(|| format!("cannot send the grade of {name}"))? {
                Ok(None) => sent += 1,
                Ok(Some(why)) => self.left_alone.push((name, why)),
                Err(error) => self.failed.push((name, format!("{error:#}"))),
            }
            progress.advance();
        }
        progress.end();
        Ok(sent)
    }

    /// Returns why it was not sent.
    fn deliver(&mut self, delivery: &mut Delivery) -> Result<Option<String>> {
        let user = delivery.recipient.user;
        let now = self.api.submission(user)?;
        if now.is_penalised() {
            self.leave_penalty_to_canvas(delivery);
        }
        if let Some(why) = delivery.recipient.objection(&now, delivery.score(), &self.journal) {
            return Ok(Some(why));
        }
        if delivery.is_graded(&now) {
            self.journal.record(vec![(user, vec![Some(delivery.score())])])?;
        } else if let Some(why) = self.sharers_objection(delivery)? {
            return Ok(Some(why));
        } else {
            // The score goes before the page, because only Canvas's answer may show its penalty.
            let answer = self.send_score(delivery)?;
            if answer.is_penalised() && self.leave_penalty_to_canvas(delivery) {
                self.send_score(delivery)?;
            }
        }
        self.send_page(delivery, &now).context("Canvas has the score, but not the feedback")?;
        Ok(None)
    }

    fn sharers_objection(&self, delivery: &Delivery) -> Result<Option<String>> {
        for sharer in &delivery.sharers {
            let now = self.api.submission(sharer.user)?;
            if !now.is_excused()
                && sharer.objection(&now, delivery.score(), &self.journal).is_some()
            {
                return Ok(Some(reaches(&sharer.name, "is left alone")));
            }
        }
        Ok(None)
    }

    fn send_score(&mut self, delivery: &Delivery) -> Result<CanvasSubmission> {
        let score = delivery.score();
        let reached = || delivery.sharers.iter().chain([&delivery.recipient]);
        // After a kill or a lost reply, Canvas may have either the old score or the new one.
        let either = reached().map(|student| {
            let mut scores = student.our_scores(&self.journal);
            scores.retain(|&old| old != Some(score));
            scores.push(Some(score));
            (student.user, scores)
        });
        self.journal.record(either.collect())?;
        let answer = self.api.set_score(delivery.recipient.user, score).map_err(explain)?;
        let kept = answer.given_score().map_or("nothing".to_owned(), points);
        ensure!(
            delivery.has_score(&answer),
            Refused::Other(format!(
                "Canvas was sent {}, but stored {kept}: correct it there",
                points(score)
            ))
        );
        self.journal
            .record(reached().map(|student| (student.user, vec![Some(score)])).collect())?;
        Ok(answer)
    }

    fn send_page(&self, delivery: &Delivery, now: &CanvasSubmission) -> Result<()> {
        let page = delivery.page(&self.assignment)?;
        if has_comment(now, &page) {
            return Ok(());
        }
        let file = self.api.upload_page(now.user_id, "feedback.html", &page)?;
        self.api.add_comment(now, &comment_for(&page), file)
    }
}

/// Canvas gives no reason when it forbids one student's grade.
fn explain(error: anyhow::Error) -> anyhow::Error {
    let why = "Canvas refused the grade: check that their grading period is open, and that you \
               may grade their section";
    match error.downcast_ref() {
        Some(Refused::Forbidden) => Refused::Other(why.to_owned()).into(),
        _ => error,
    }
}
