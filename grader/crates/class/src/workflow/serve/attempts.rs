//! A student's attempts, as they may see them. Looking at one puts what it lacks in the queue.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::assignment::subject;
use super::job::{Job, Stage, is_unfinished, read_record};
use super::queue::Place;
use super::{Coursework, Refusal};
use crate::course::ShowHidden;
use crate::report::view::StudentView;
use crate::roster::{Attempt, Member, Receipt, StoredWork};
use crate::score;
use crate::store::Kind;
use engine::grade::missing_files;
use model::{IntakeNotice, Record, StudentMarks, SubmissionResult, Tree};

/// How many characters of an attempt's hash its receipt shows.
const RECEIPT_LENGTH: usize = 12;

/// One attempt of a student's group.
#[derive(Clone, Serialize, Deserialize)]
pub struct AttemptView {
    /// It names the attempt for good. `number` may change when partners join.
    pub receipt: String,
    /// Counted from 1.
    pub number: usize,
    /// Empty if a download gave none.
    pub time: String,
    /// Who handed it in, unless that was this student.
    pub by: Option<String>,
    /// See [`Coursework::price`].
    pub late: Option<String>,
}

/// How far the server has got with an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Waiting {
        place: usize,
    },
    Grading,
    /// It has its results. With no `place`, the hunt for a failing input has begun.
    Explaining {
        place: Option<usize>,
    },
    Done,
    /// The server could not grade it, or some of it. That is never the student's fault.
    Failed,
}

/// All of a group's attempts.
pub struct Standing {
    /// The first is first. Each has its points so far and what those are out of, if it is graded.
    pub attempts: Vec<(AttemptView, Option<(f64, f64)>)>,
    /// The receipt of the one that counts.
    pub counts: Option<String>,
    /// What that takes, and how many they had for it.
    pub slip_days: (u32, u32),
}

impl Step {
    /// What a student is told of it.
    pub fn words(self) -> String {
        match self {
            Step::Waiting { place } => format!("It is number {place} in the queue."),
            Step::Grading => "It is being graded.".to_owned(),
            Step::Explaining { place: None } => "Looking for the smallest input that it gets wrong.".to_owned(),
            Step::Explaining { place: Some(place) } => {
                format!("The search for the smallest input that it gets wrong is number {place} in the queue.")
            }
            Step::Done => String::new(),
            Step::Failed => "The server could not grade all of it. That is not your fault: the attempt is \
                             kept with its time, is not counted against any limit, and is graded again later."
                .to_owned(),
        }
    }

    /// How long to wait before asking again, in milliseconds. `None` if nothing more will come soon.
    pub fn pause(self) -> Option<u64> {
        match self {
            Step::Waiting { place } | Step::Explaining { place: Some(place) } => {
                Some((place as u64 * 50).clamp(150, 15_000))
            }
            Step::Grading | Step::Explaining { place: None } => Some(150),
            Step::Done | Step::Failed => None,
        }
    }
}

pub(super) fn receipt_of(attempt: &Attempt) -> String {
    attempt.id()[..RECEIPT_LENGTH].to_owned()
}

impl Coursework<'_> {
    /// Every attempt, and which of them counts.
    pub fn standing(&self) -> Result<Standing> {
        let (read, left) = (self.read_visible()?, self.slip_days_before()?);
        let grade = self.grade_so_far(&read, left)?;
        let mut counted = grade.counted.iter();
        let counted =
            counted.find(|(id, _)| grade.graded.as_ref().is_none_or(|code| code.student == **id));
        let counts =
            counted.and_then(|(id, &place)| self.group.enrolment.member(id)?.attempts.get(place));
        // While a newer attempt is held, the released grade is that of an older one.
        let is_shown = |attempt: &&Attempt| {
            self.shown.as_ref().is_some_and(|shown| shown.version == read.0[&attempt.work].version)
        };
        let all = self.group.attempts().map(|(_, attempt)| attempt);
        let counts = counts.into_iter().chain(all.rev()).find(is_shown).or(counts);
        let attempts = self.group.attempts().enumerate().map(|(place, (member, attempt))| {
            let results = read.1.get(&subject(member, attempt).key()).map(|it| self.results(it));
            (self.describe(place, attempt, left), results.map(|it| (it.score, it.max_score)))
        });
        let (attempts, counts) = (attempts.collect(), counts.map(receipt_of));
        let taken = match &self.shown {
            Some(shown) => shown.cell.slip_days,
            None if self.is_excused() => 0,
            None => self.own(grade).slip_days,
        };
        Ok(Standing { attempts, counts, slip_days: (taken, left) })
    }

    pub(super) fn describe(&self, place: usize, attempt: &Attempt, slip_days: u32) -> AttemptView {
        let by =
            self.group.receipt(attempt).and_then(|Receipt { student, staff, .. }| match staff {
                Some(_) => Some("the staff".to_owned()),
                None if *student == self.id => None,
                None => Some(self.group.enrolment.member(student)?.name().to_owned()),
            });
        let time = attempt.moment().and_then(|it| it.pinned(&self.edition.term.course.zone));
        AttemptView {
            receipt: receipt_of(attempt),
            number: place + 1,
            time: time.map(|time| self.time(time.timestamp().as_second())).unwrap_or_default(),
            by,
            late: self.price(attempt.timing.assumed, slip_days),
        }
    }

    /// The attempt with this receipt, with its place and the member who holds it.
    pub(super) fn find(&self, receipt: &str) -> Result<(usize, &Member, &Attempt)> {
        let found = self.group.attempts().enumerate().find(|(_, it)| receipt_of(it.1) == receipt);
        let (place, (member, attempt)) =
            found.ok_or_else(|| Refusal::NotFound("there is no such attempt".into()))?;
        Ok((place, member, attempt))
    }

    /// How far the attempt has got, and its results so far.
    pub fn progress(&self, receipt: &str) -> Result<(Step, Option<StudentView>)> {
        let (_, member, attempt) = self.find(receipt)?;
        let (wanted, run) = (subject(member, attempt), &self.group.run);
        let is_newest = self.group.subjects().next_back().as_ref() == Some(&wanted);
        let stage = Stage::of_hunt(&run.rubric, self.sees() != ShowHidden::Nothing);
        let enqueue =
            |stage| self.course.enqueue(Job::new(self.live(), wanted.clone(), stage), is_newest);
        let Some(record) = self.live().store.read(|it| read_record(it, run, &wanted, stage))?
        else {
            let step = match enqueue(Stage::Grade) {
                Place::Waiting(place) => Step::Waiting { place },
                Place::Running => Step::Grading,
                Place::Failed => Step::Failed,
            };
            return Ok((step, None));
        };
        let step = if record.hunt.is_none()
            && explain::is_worthwhile(&*self.live().suite(run)?, &record)
        {
            match enqueue(stage) {
                Place::Waiting(place) => Step::Explaining { place: Some(place) },
                Place::Running => Step::Explaining { place: None },
                Place::Failed => Step::Done,
            }
        } else if is_unfinished(&record) {
            Step::Failed
        } else {
            Step::Done
        };
        Ok((step, Some(self.results(&record))))
    }

    /// What a record earns by itself. Marks and lateness are in the released grade.
    fn results(&self, record: &Record) -> StudentView {
        let (mut rubric, voided) = (self.group.run.rubric.clone(), &self.group.marks.voided);
        // They would be called unmarked, beside the grade that has their marks.
        rubric.parts.retain(|part| !part.manual || self.shown.is_none());
        let result = score::marked(&rubric, record, &StudentMarks::default(), voided).into_result();
        let (id, student) = (self.person.id.clone(), self.person.student.clone());
        StudentView::before_release(&SubmissionResult { id, student, ..result }, self.sees())
    }

    fn work(&self, receipt: &str) -> Result<StoredWork> {
        self.stored(&self.find(receipt)?.2.work)
    }

    fn stored(&self, key: &str) -> Result<StoredWork> {
        self.live().store.read(|facts| facts.get(Kind::Work, key))?.context("the work has gone")
    }

    /// The files of an attempt.
    pub fn files(&self, receipt: &str) -> Result<Tree> {
        let work = self.work(receipt)?;
        self.live().store.read(|facts| work.tree(facts))
    }

    /// The same, as they were sent: with any archives and built files.
    pub fn files_as_sent(&self, receipt: &str) -> Result<Tree> {
        let attempt = self.find(receipt)?.2;
        let work = self.stored(self.group.receipt(attempt).map_or(&attempt.work, |it| &it.sent))?;
        self.live().store.read(|facts| work.tree(facts))
    }

    /// The paths of an attempt's files, and a sentence for each thing that it seems to lack.
    pub fn contents(&self, receipt: &str) -> Result<(Vec<String>, Vec<String>)> {
        let StoredWork { files, notices, .. } = self.work(receipt)?;
        let paths = Vec::from_iter(files.into_keys());
        let suite = self.live().suite(&self.group.run)?;
        let names = Tree::from_iter(paths.iter().map(|path| (path, "")));
        let missing = missing_files(&suite, &names).into_iter();
        let mut lacks = Vec::from_iter(missing.map(|pattern| format!("{pattern} is missing")));
        if self.group.run.rubric.parts.iter().any(|part| !part.manual)
            && !paths.iter().any(|it| suite.build.is_source(it))
        {
            lacks.push("it has no source code".to_owned());
        }
        lacks.extend(IntakeNotice::ignored_archives(&notices).map(|archives| {
            let archives = model::text::list(archives, 5);
            format!("what is in {archives} is not graded, because there are source files beside it")
        }));
        // Each attempt stands alone, which someone who adds one forgotten file may not expect.
        let place = self.find(receipt)?.0;
        if let Some((_, before)) = place.checked_sub(1).and_then(|it| self.group.attempts().nth(it))
        {
            let mut gone = self.work(&receipt_of(before))?.files;
            gone.retain(|path, _| !paths.contains(path));
            lacks.extend((!gone.is_empty()).then(|| {
                let gone = model::text::list(gone.keys(), 5);
                format!("it lacks {gone}, which the attempt before it had: each attempt needs all your files")
            }));
        }
        Ok((paths, lacks))
    }
}
