//! Decides what a push sends, and whom it leaves alone.

mod delivery;
mod journal;
mod scale;
mod send;

use std::collections::HashMap;
use std::fs::File;

use anyhow::{Context, Result, bail, ensure};

use crate::Results;
use crate::platform::canvas::api::{Api, Assignment, CanvasSubmission};
use crate::platform::canvas::pulled::PulledClass;
use crate::workflow::batch::{Copies, GradedClass, Prefer, Released};
pub use delivery::Delivery;
use delivery::has_comment;
use journal::Journal;
use model::text::{points, quote};
use scale::{Scale, has_only_skipped_parts, is_same};

const NOT_FINAL: &str = "their grade is not final";
const GRADE_INDIVIDUALLY: &str =
    "turn on \"Assign Grades to Each Student Individually\" in the assignment";

/// A push that is planned. Nothing has been sent yet.
pub struct Push {
    api: Api,
    assignment: String,
    journal: Journal,
    pub deliveries: Vec<Delivery>,
    /// Each student's name, and why they are left alone.
    pub left_alone: Vec<(String, String)>,
    /// The same for those whose grade should be in Canvas, which would not take it.
    pub failed: Vec<(String, String)>,
    /// How many already have their grade and their page.
    pub up_to_date: usize,
    /// How the scores that are sent differ from those in the results.
    pub notes: Vec<String>,
    pub is_seen_at_once: bool,
    _lock: File,
}

/// What a plan is made from, besides the results.
struct Facts<'a> {
    class: PulledClass,
    live: Vec<CanvasSubmission>,
    scale: Option<Scale>,
    /// Whether the course takes its own late penalty, if that is known.
    deducts: Option<bool>,
    /// The user ids in each group that Canvas gives one grade.
    groups: Vec<Vec<u64>>,
    forced: &'a [String],
    withheld: &'a [String],
}

impl Push {
    /// Compares the grades that may leave with Canvas.
    ///
    /// The students whose ids are in `forced` get their grade even if theirs changed. Those who are
    /// withheld get none, not even through a partner.
    pub fn plan(graded: &GradedClass, released: Released, forced: &[String]) -> Result<Push> {
        let Released { results, withheld } = released;
        let withheld = &Vec::from_iter(withheld.into_iter().map(|it| it.student.platform_id));
        let (folder, source) = (graded.folder(), &graded.settings.class);
        let copies = Copies::new()?;
        let class = copies.path_of(source, Prefer::Copy, Some(&graded.store))?.unwrap_or_default();
        let class = PulledClass::read(&class).ok().with_context(|| {
            format!("{} was not written by `grader canvas pull`", source.path.display())
        })?;
        for id in forced {
            let is_known = results.submissions.iter().any(|it| it.id == *id)
                || class.students.iter().any(|it| it.id == *id);
            ensure!(is_known, "the class has no {}", quote(id));
        }
        let lock = File::create(folder.join(".push.lock"))?;
        if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another push from {} is running", folder.display());
        }
        let api = Api::new(&class.url)?;
        let assignment = api.assignment()?;
        ensure!(
            assignment.published != Some(false),
            "Canvas takes no grades for an assignment that is not published: publish it first"
        );
        let facts = Facts {
            class,
            scale: Scale::find(&assignment, &results, withheld.is_empty())?,
            live: api.submissions("submission_comments")?,
            deducts: api.deducts_for_lateness()?,
            groups: sharing_groups(&api, &assignment)?,
            forced,
            withheld,
        };
        let mut push = Push {
            api,
            assignment: results.assignment.clone(),
            journal: Journal::read(graded.store.clone())?,
            deliveries: Vec::new(),
            left_alone: Vec::new(),
            failed: Vec::new(),
            up_to_date: 0,
            notes: Vec::from_iter(facts.scale.map(|Scale { here, there }| {
                format!(
                    "Scores are scaled from {} points to Canvas's {}.",
                    points(here),
                    points(there)
                )
            })),
            is_seen_at_once: assignment.post_manually != Some(true),
            _lock: lock,
        };
        let wanted = push.sort_out_students(results, &facts);
        push.sort_out_groups(wanted, &facts)?;
        Ok(push)
    }

    /// Returns the deliveries to which nothing in the student's own submission objects.
    fn sort_out_students<'a>(
        &mut self,
        results: Results,
        facts: &'a Facts,
    ) -> Vec<(Delivery, &'a CanvasSubmission)> {
        let pulled: HashMap<_, _> =
            facts.class.students.iter().map(|it| (&it.student.platform_id, it)).collect();
        let mut by_user: HashMap<_, _> =
            facts.live.iter().map(|it| (it.user_id.to_string(), None)).collect();
        for result in results.submissions {
            match by_user.get_mut(&result.student.platform_id) {
                Some(place @ None) => *place = Some(result),
                _ => self
                    .left_alone
                    .push((result.display_name(), "Canvas does not list them".to_owned())),
            }
        }
        let mut wanted = Vec::new();
        for now in &facts.live {
            let user = now.user_id.to_string();
            let pulled = pulled.get(&user).copied();
            let why = match by_user.remove(&user).flatten() {
                _ if now.is_excused() => "they are excused".to_owned(),
                _ if facts.withheld.contains(&user) => NOT_FINAL.to_owned(),
                _ if pulled.is_some_and(|it| it.fetch_error.is_some()) => {
                    "their files could not be fetched: pull and grade again".to_owned()
                }
                None if now.submitted_at.is_none() => continue,
                None if pulled.is_some_and(|it| !it.attempts.is_empty()) => {
                    "they handed in, but have no grade here: check the roster".to_owned()
                }
                None => "the last pull has no work of theirs: pull and grade again".to_owned(),
                Some(result) if has_only_skipped_parts(&result) => {
                    "every part was skipped for them: check what they handed in".to_owned()
                }
                Some(result) => {
                    let is_forced = facts.forced.contains(&result.id);
                    let mut delivery = Delivery::new(result, pulled, now, facts.scale, is_forced);
                    let Some(why) = self.check(&mut delivery, now, facts.deducts) else {
                        wanted.push((delivery, now));
                        continue;
                    };
                    why
                }
            };
            self.left_alone.push((now.name().to_owned(), why));
        }
        wanted
    }

    /// Settles who takes the late penalty. Returns why the delivery must not be sent.
    fn check(
        &mut self,
        delivery: &mut Delivery,
        now: &CanvasSubmission,
        deducts: Option<bool>,
    ) -> Option<String> {
        let may_deduct = deducts != Some(false) || now.is_penalised();
        let unfair_penalty = delivery.penalty_objection(now).filter(|_| may_deduct);
        if now.is_penalised() || (deducts == Some(true) && now.can_be_penalised()) {
            self.leave_penalty_to_canvas(delivery);
        }
        delivery.recipient.objection(now, delivery.score(), &self.journal).or(unfair_penalty)
    }

    /// Plans each delivery whose score is right for everyone whom it would reach.
    fn sort_out_groups(
        &mut self,
        wanted: Vec<(Delivery, &CanvasSubmission)>,
        facts: &Facts,
    ) -> Result<()> {
        let free: HashMap<_, _> = wanted
            .iter()
            .map(|(it, now)| (now.user_id, (it.recipient.clone(), it.score())))
            .collect();
        'students: for (mut delivery, now) in wanted {
            let name = now.name().to_owned();
            for (partner, partners_name) in facts.reached_through(now.user_id) {
                match free.get(&partner) {
                    Some((sharer, score)) if is_same(*score, delivery.score()) => {
                        delivery.sharers.push(sharer.clone());
                        continue;
                    }
                    Some(_) => self.failed.push((
                        name,
                        format!(
                            "partners have different scores, but Canvas would give {partners_name} \
                         the same one: {GRADE_INDIVIDUALLY}"
                        ),
                    )),
                    None => self.left_alone.push((name, reaches(partners_name, "is sent none"))),
                }
                continue 'students;
            }
            if delivery.is_graded(now) && has_comment(now, &delivery.page(&self.assignment)?) {
                self.up_to_date += 1;
            } else {
                self.is_seen_at_once |= now.posted_at.is_some();
                self.deliveries.push(delivery);
            }
        }
        Ok(())
    }

    /// Returns whether the delivery had a penalty of ours to take back.
    fn leave_penalty_to_canvas(&mut self, delivery: &mut Delivery) -> bool {
        let note = "Canvas takes its own late penalty, so ours is left out.".to_owned();
        let has_changed = delivery.leave_penalty_to_canvas();
        if has_changed && !self.notes.contains(&note) {
            self.notes.push(note);
        }
        has_changed
    }
}

impl Facts<'_> {
    /// The id and the name of each other student who would get a grade that is sent to `user`.
    fn reached_through(&self, user: u64) -> impl Iterator<Item = (u64, &str)> {
        let group = self.groups.iter().find(|group| group.contains(&user));
        group.into_iter().flatten().filter(move |&&other| other != user).filter_map(|&other| {
            match self.live.binary_search_by_key(&other, |it| it.user_id).map(|it| &self.live[it]) {
                Ok(now) => (!now.is_excused()).then_some((other, now.name())),
                // A group still lists a student who has left the course.
                Err(_) => {
                    self.withheld.contains(&other.to_string()).then_some((other, "a partner"))
                }
            }
        })
    }
}

/// Canvas gives a grade to the student's present group, whoever they handed in with.
fn sharing_groups(api: &Api, assignment: &Assignment) -> Result<Vec<Vec<u64>>> {
    let Some(set) = assignment.groups_that_share_grades() else { return Ok(Vec::new()) };
    api.groups(set).with_context(|| {
        format!(
            "cannot read the groups that would share a grade. Use a token that may manage groups, \
             or {GRADE_INDIVIDUALLY}"
        )
    })
}

fn reaches(partner: &str, fact: &str) -> String {
    format!(
        "Canvas would also give the grade to {partner}, who {fact}: settle that, or {GRADE_INDIVIDUALLY}"
    )
}
