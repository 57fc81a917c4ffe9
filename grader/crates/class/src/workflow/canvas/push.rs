//! Decides what a push sends, and sends it. Each step first asks Canvas what it has, so any step
//! can be repeated.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::Results;
use crate::platform::canvas::api::{Api, Assignment, CanvasSubmission, with_retries};
use crate::platform::canvas::pulled::{PulledClass, PulledStudent};
use crate::report::html;
use crate::report::view::StudentView;
use crate::workflow::batch::{BatchManifest, check_can_be_exported};
use engine::files::{read_json_or_default, write_whole};
use model::text::{list, points, quote};
use model::{Progress, SubmissionResult, fingerprint};

/// The file, in a batch's folder, that holds the scores that are ours in Canvas.
const JOURNAL: &str = "exported/canvas-api.json";
/// Starts the last line of each of our comments. The rest of the line is a hash of the page.
const REFERENCE: &str = "Feedback reference: ";

/// A push that is planned. Nothing has been sent yet.
pub struct Push {
    api: Api,
    assignment: String,
    /// By user id: the scores that Canvas may have because of us.
    journal: BTreeMap<u64, Vec<Option<f64>>>,
    journal_path: PathBuf,
    pub deliveries: Vec<Delivery>,
    /// Each student's name, and why they are left alone.
    pub left_alone: Vec<(String, String)>,
    /// How many already have their grade and their page.
    pub up_to_date: usize,
    pub warnings: Vec<String>,
    pub is_seen_at_once: bool,
    _lock: File,
}

/// One student's grade and page.
pub struct Delivery {
    pub result: SubmissionResult,
    user: u64,
    /// Who else gets the score if Canvas shares it.
    sharers: Vec<u64>,
    /// The time of the attempt that was graded.
    submitted: Option<String>,
    /// The score in Canvas when the push was planned.
    pub old_score: Option<f64>,
}

impl Push {
    /// Compares `results` with Canvas. The students in `forced` get their grade even if theirs changed.
    pub fn plan(folder: &Path, results: Results, forced: &[String]) -> Result<Push> {
        check_can_be_exported(&results, folder)?;
        for id in forced {
            let is_known = results.submissions.iter().any(|it| it.id == *id);
            ensure!(is_known, "the class has no {}", quote(id));
        }
        let class = BatchManifest::read(folder)?.class;
        let class = PulledClass::read(&class).with_context(|| {
            format!("{} was not written by `grader canvas pull`", class.display())
        })?;
        let lock = File::create(folder.join(".push.lock"))?;
        if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another push from {} is running", folder.display());
        }
        let api = Api::new(&class.url)?;
        let assignment = api.assignment()?;
        let live = api.submissions("submission_comments")?;
        let journal_path = folder.join(JOURNAL);
        let mut push = Push {
            assignment: results.assignment.clone(),
            journal: read_json_or_default(&journal_path)?,
            journal_path,
            deliveries: Vec::new(),
            left_alone: Vec::new(),
            up_to_date: 0,
            warnings: check_scale(&assignment, &results)?,
            is_seen_at_once: assignment.post_manually != Some(true),
            _lock: lock,
            api,
        };
        push.add_students(results, &class, &live, &assignment, forced)?;
        Ok(push)
    }

    fn add_students(
        &mut self,
        results: Results,
        class: &PulledClass,
        live: &[CanvasSubmission],
        assignment: &Assignment,
        forced: &[String],
    ) -> Result<()> {
        let deducts = self.api.deducts_for_lateness();
        let mut by_user = BTreeMap::new();
        for result in results.submissions {
            by_user.insert(result.student.platform_id.clone(), result);
        }
        let mut wanted = Vec::new();
        for now in live {
            let result = by_user.remove(&now.user_id.to_string());
            let pulled =
                class.students.iter().find(|it| it.student.platform_id == now.user_id.to_string());
            match (result, pulled) {
                _ if now.is_excused() => self.leave(now, "they are excused"),
                (Some(result), Some(pulled)) => {
                    let mut delivery = Delivery::new(result, pulled, now);
                    if assignment.shares_grades() {
                        delivery.sharers = teammates(now, live).map(|it| it.user_id).collect();
                    }
                    if deducts || now.points_deducted > Some(0.0) {
                        self.leave_penalty_to_canvas(&mut delivery, now);
                    }
                    let ours = self.journal.get(&now.user_id).cloned();
                    let mut ours = ours.unwrap_or_else(|| vec![None, pulled.first_score]);
                    ours.extend(forced.contains(&delivery.result.id).then_some(now.given_score()));
                    let objection = delivery.objection(now, &ours);
                    wanted.push((delivery, now, objection));
                }
                _ if now.submitted_at.is_some() => {
                    self.leave(now, "they submitted after the last pull")
                }
                _ => {}
            }
        }
        for result in by_user.into_values() {
            self.left_alone.push((result.display_name(), "Canvas no longer lists them".to_owned()));
        }
        self.sort_out(wanted)
    }

    fn sort_out(
        &mut self,
        wanted: Vec<(Delivery, &CanvasSubmission, Option<String>)>,
    ) -> Result<()> {
        let scores: HashMap<_, _> =
            wanted.iter().map(|(it, ..)| (it.user, it.result.score)).collect();
        let uneven = wanted.iter().map(|(it, ..)| it).filter(|it| {
            let mut shared = it.sharers.iter().filter_map(|user| scores.get(user));
            shared.any(|&score| score != it.result.score)
        });
        let uneven: Vec<_> = uneven.map(|it| &it.result.id).collect();
        ensure!(
            uneven.is_empty(),
            "partners have different scores ({}), but Canvas would give each group one. Turn on \
             \"Assign Grades to Each Student Individually\" in the assignment",
            list(uneven, 4)
        );
        let free: Vec<_> =
            wanted.iter().filter(|it| it.2.is_none()).map(|(it, ..)| it.user).collect();
        for (delivery, now, objection) in wanted {
            if let Some(why) = objection {
                self.leave(now, &why);
            } else if !delivery.sharers.iter().all(|user| free.contains(user)) {
                self.leave(now, "Canvas would also give the grade to a partner who is left alone");
            } else if delivery.has_score(now) && has_comment(now, &delivery.page(&self.assignment)?)
            {
                self.up_to_date += 1;
            } else {
                self.is_seen_at_once |= now.posted_at.is_some();
                self.deliveries.push(delivery);
            }
        }
        Ok(())
    }

    fn leave(&mut self, submission: &CanvasSubmission, why: &str) {
        self.left_alone.push((submission.name().to_owned(), why.to_owned()));
    }

    /// For a course that takes its own late penalty.
    fn leave_penalty_to_canvas(&mut self, delivery: &mut Delivery, now: &CanvasSubmission) {
        if now.late != Some(true) && now.points_deducted.is_none_or(|it| it == 0.0) {
            return;
        }
        let result = &mut delivery.result;
        let warning = match result.late_penalty.take_if(|late| late.accepted) {
            Some(late) => {
                result.score = late.score_before;
                result.notes.push("Canvas takes the late penalty from this score".to_owned());
                "Canvas takes its own late penalty, so ours is left out".to_owned()
            }
            None if result.late => return,
            None => format!("{} is on time here, but Canvas takes its own late penalty", result.id),
        };
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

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
            ensure!(delivery.has_score(&now), "Canvas did not keep the score");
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

/// The others in the student's group whom a shared grade reaches.
fn teammates<'a>(
    own: &'a CanvasSubmission,
    all: &'a [CanvasSubmission],
) -> impl Iterator<Item = &'a CanvasSubmission> {
    let others = all.iter().filter(|it| it.user_id != own.user_id && !it.is_excused());
    others.filter(|it| own.group_id().is_some() && it.group_id() == own.group_id())
}

/// Fails if the assignment takes no points. Returns warnings.
fn check_scale(assignment: &Assignment, results: &Results) -> Result<Vec<String>> {
    ensure!(
        !matches!(assignment.grading_type.as_deref(), Some("pass_fail" | "not_graded")),
        "{} is not graded in points in Canvas",
        quote(assignment.name.as_deref().unwrap_or_default())
    );
    let differing = assignment.points_possible.filter(|&most| most != results.max_score());
    let suites = points(results.max_score());
    Ok(Vec::from_iter(differing.map(|most| {
        format!(
            "Canvas's maximum is {} and the suite's is {suites}; scores are not scaled",
            points(most)
        )
    })))
}

impl Delivery {
    fn new(result: SubmissionResult, pulled: &PulledStudent, now: &CanvasSubmission) -> Delivery {
        Delivery {
            result,
            user: now.user_id,
            sharers: Vec::new(),
            submitted: pulled.attempts.last().map(|attempt| attempt.submitted.clone()),
            old_score: now.given_score(),
        }
    }

    /// Why it must not be sent. `ours` are the scores that may be replaced.
    fn objection(&self, now: &CanvasSubmission, ours: &[Option<f64>]) -> Option<String> {
        let current = now.given_score();
        if now.is_excused() {
            Some("they are excused".to_owned())
        } else if now.submitted_at != self.submitted {
            Some("they have resubmitted: pull and grade again".to_owned())
        } else if self.has_score(now) || ours.iter().any(|&score| is_same(score, current)) {
            None
        } else {
            let current = current.map_or("nothing".to_owned(), points);
            Some(format!(
                "someone changed the grade in Canvas to {current}; --force {} replaces it",
                self.result.id
            ))
        }
    }

    fn has_score(&self, now: &CanvasSubmission) -> bool {
        is_same(now.given_score(), Some(self.result.score))
    }

    fn page(&self, assignment: &str) -> Result<String> {
        Ok(html::feedback(assignment, &StudentView::new(&self.result))?)
    }
}

/// Canvas keeps two decimals.
fn is_same(one: Option<f64>, other: Option<f64>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => (one - other).abs() < 0.0051,
        _ => one == other,
    }
}

/// The words that go with a page.
fn comment_for(page: &str) -> String {
    format!("Your feedback is attached. Save it, and open it in a browser.\n{}", reference(page))
}

fn reference(page: &str) -> String {
    format!("{REFERENCE}{}", &fingerprint(&page)[..12])
}

/// Whether our latest comment has this page. Canvas itself is asked, so a lost reply cannot double one.
fn has_comment(now: &CanvasSubmission, page: &str) -> bool {
    let texts = now.submission_comments.iter().flatten().filter_map(|it| it.comment.as_ref());
    let latest = texts.rev().find(|text| text.contains(REFERENCE));
    latest.is_some_and(|text| text.contains(&reference(page)))
}
