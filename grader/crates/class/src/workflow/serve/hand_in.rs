//! Takes an attempt. Its files and its receipt are saved together, before anyone is told of it.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::assignment::{Group, subject};
use super::attempts::receipt_of;
use super::job::{Job, Stage, is_unfinished, read_record};
use super::{AttemptView, Coursework, Refusal, require};
use crate::course::ShowHidden;
use crate::roster::{HandIn, Receipt, ReceiptNames, StoredWork};
use crate::score::Subject;
use engine::date::{Edge, Moment};
use engine::intake::upload::{self, Opened};
use model::text::{count, size};
use model::{IntakeError, MIB, Submission, Work};

/// The most attempts that a student or a group can have in one assignment, and their size in all.
const MOST_ATTEMPTS: usize = 500;
const MOST_STORED: u64 = 512 * MIB;

/// What was sent.
pub struct Upload {
    /// Each path, with its bytes unless it is a folder's.
    pub files: Vec<(String, Option<Bytes>)>,
    /// When its last byte came.
    pub received: Timestamp,
    /// An upload that is sent again has the same id, and is taken only once.
    pub request: String,
    /// The member of staff who hands it in for the student.
    pub staff: Option<String>,
    /// The time that they give it, as they typed it.
    pub time: Option<String>,
}

/// What a student is told at once.
#[derive(Serialize, Deserialize)]
pub struct Received {
    #[serde(flatten)]
    pub attempt: AttemptView,
    pub files: Vec<String>,
    /// See [`Coursework::contents`].
    pub lacks: Vec<String>,
    /// `None` if the course sets no limit.
    pub left_today: Option<usize>,
}

impl Coursework<'_> {
    /// Saves an attempt, and puts it in the queue.
    pub fn hand_in(mut self, upload: &Upload) -> Result<Received> {
        let suite = self.live().suite(&self.group.run)?;
        let Opened { work, archives, as_sent } =
            upload::open(&self.id, &upload.files, &suite.build).map_err(refusal)?;
        let stored = |it: Submission| (StoredWork::of(&it), it.work);
        let (work, as_sent) = (stored(work), stored(as_sent));
        let archives = archives.map(stored).filter(|it| it.0.has_other_code(&work.0, &suite.build));
        let all = Vec::from_iter([&work, &as_sent].into_iter().chain(&archives));
        let new = Receipt {
            student: self.id.clone(),
            names: ReceiptNames {
                name: self.person.student.name.clone(),
                email: self.person.student.email.clone(),
                suite: suite.name.clone(),
            },
            work: work.0.key(),
            sent: as_sent.0.key(),
            archive: archives.as_ref().map(|it| it.0.key()),
            partners: Vec::new(),
            received: upload.received.as_microsecond().try_into()?,
            time: self.time_of(upload)?,
            staff: upload.staff.clone(),
            is_after_release: upload.staff.is_none() && self.is_after_release()?,
            bytes: size_in_store(&all),
            request: upload.request.clone(),
        };
        let (group, receipt) = self.live().with_state(|state| {
            let group = state.group(&self.id)?;
            let is_same = |it: &&Receipt| {
                !it.request.is_empty() && (&it.request, &it.work) == (&new.request, &new.work)
            };
            if let Some(earlier) = group.receipts.iter().find(is_same).cloned() {
                return Ok((group, earlier));
            }
            if new.staff.is_none() {
                self.check_limits(&group, &new)?;
            }
            self.live().store.write(|facts| {
                all.iter().try_for_each(|(stored, files)| stored.save(files, facts))?;
                HandIn::Receipt(new.clone().into()).save(facts)
            })?;
            self.live().store.read(|facts| state.hand_ins.update(facts))?;
            Ok((state.group(&self.id)?, new))
        })?;
        self.group = group;
        let receipt = receipt_of(&receipt.attempt());
        let (place, member, attempt) = self.find(&receipt)?;
        let grade = |subject| Job::new(self.live(), subject, Stage::Grade);
        self.course.enqueue(grade(subject(member, attempt)), true);
        if let Some(work) = attempt.archive.clone() {
            self.course.enqueue(grade(Subject { work, ..subject(member, attempt) }), false);
        }
        let by = upload.staff.as_ref().map(|staff| format!(", from {staff}")).unwrap_or_default();
        self.course.log.note(format!(
            "{}: {}: receipt {receipt}{by}",
            self.assignment().name(),
            self.id
        ));
        let is_late = attempt.timing.assumed.days(self.group.extension()) > 0;
        let attempt =
            self.describe(place, attempt, if is_late { self.slip_days_before()? } else { 0 });
        let (files, lacks) = self.contents(&receipt)?;
        Ok(Received { attempt, files, lacks, left_today: self.left_today()? })
    }

    fn time_of(&self, upload: &Upload) -> Result<i64> {
        let received = upload.received.as_second();
        let Some(typed) = upload.time.as_ref() else { return Ok(received) };
        require(upload.staff.is_some(), "only the staff can give an attempt a time")?;
        let read = |edge| {
            let time = Moment::parse(typed, edge).map_err(Refusal::Invalid)?;
            let time = time.pinned(&self.edition.term.course.zone).context("that is no time")?;
            anyhow::Ok(time.timestamp().as_second())
        };
        let (start, end) = (read(Edge::Start)?, read(Edge::End)?);
        require(end - start < 60, "give the time of day too")?;
        require(start <= received, "that time has not come yet")?;
        // As in a deadline. So it comes after whatever the student sent in that minute.
        Ok(end.min(received))
    }

    /// Whether they, or a partner, have been shown a grade.
    fn is_after_release(&self) -> Result<bool> {
        let term = &self.edition.term;
        if self.shown.is_some()
            || self.group.first().group.is_empty()
            || !term.is_released(self.at)?
        {
            return Ok(self.shown.is_some());
        }
        for person in &term.course.people {
            let id = self.live().with_state(|state| state.id_of(self.edition, person));
            if id.is_ok_and(|id| self.group.enrolment.member(&id).is_some())
                && term.shown_to(self.at, person)?.is_some_and(|it| it.has_feedback())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn check_limits(&self, group: &Group, new: &Receipt) -> Result<()> {
        let stored: u64 = group.receipts.iter().chain([new]).map(|receipt| receipt.bytes).sum();
        if group.receipts.len() >= MOST_ATTEMPTS || stored > MOST_STORED {
            let limits = format!("{MOST_ATTEMPTS} attempts, of {} in all", size(MOST_STORED));
            bail!(Refusal::TooLarge(format!(
                "an assignment takes at most {limits}: ask the staff to hand it in"
            )));
        }
        if let Some(most) = self.assignment().attempts_per_day
            && self.left_on_day(group, new.time)? == Some(0)
        {
            let (most, zone) =
                (count(most.get() as usize, "attempt"), &self.edition.term.course.zone);
            let zone = zone.iana_name().unwrap_or("the course's time zone");
            bail!(Refusal::TooOften(format!(
                "the limit is {most} a day. The next day starts at midnight in {zone}"
            )));
        }
        Ok(())
    }

    /// How many more attempts they can hand in today. `None` if the course sets no limit.
    pub fn left_today(&self) -> Result<Option<usize>> {
        self.left_on_day(&self.group, Timestamp::now().as_second())
    }

    /// Neither an attempt that the server failed to grade, nor one from the staff, is counted.
    fn left_on_day(&self, group: &Group, time: i64) -> Result<Option<usize>> {
        let Some(most) = self.assignment().attempts_per_day else { return Ok(None) };
        let day = |time| self.assignment().on_calendar(time).map(|time| time.date());
        let stage = Stage::of_hunt(&group.run.rubric, self.sees() != ShowHidden::Nothing);
        let mut used = 0;
        for (member, attempt) in group.attempts() {
            let receipt = group.receipt(attempt);
            if receipt.is_some_and(|it| it.staff.is_none() && day(it.time) == day(time)) {
                let wanted = subject(member, attempt);
                let has_failed = match self
                    .live()
                    .store
                    .read(|it| read_record(it, &group.run, &wanted, stage))?
                {
                    Some(record) => is_unfinished(&record),
                    None => self
                        .course
                        .queue
                        .has_failed(&Job::new(self.live(), wanted, Stage::Grade).key()),
                };
                used += usize::from(!has_failed);
            }
        }
        Ok(Some((most.get() as usize).saturating_sub(used)))
    }
}

/// The store keeps each file's contents once.
fn size_in_store(works: &[&(StoredWork, Work)]) -> u64 {
    let mut sizes = HashMap::new();
    for (stored, work) in works {
        if let Work::Sources(tree) = work {
            sizes.extend(tree.files().map(|(path, it)| (&stored.files[path], it.len() as u64)));
        }
    }
    sizes.into_values().sum()
}

/// Work that cannot be opened is no attempt, so it cannot take the place of one that can.
fn refusal(error: IntakeError) -> Refusal {
    match error {
        IntakeError::TooManyBytes { .. } | IntakeError::TooManyFiles { .. } => {
            Refusal::TooLarge(error.to_string())
        }
        IntakeError::UnsupportedArchive { name, .. } | IntakeError::CannotUnpack { name, .. } => {
            Refusal::Invalid(format!(
                "{name} cannot be unpacked here: send a zip, or the files themselves"
            ))
        }
        _ => Refusal::Invalid(error.to_string()),
    }
}
