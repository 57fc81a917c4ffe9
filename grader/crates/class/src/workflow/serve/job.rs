//! One piece of a server's work: grading or explaining one attempt, as a batch would.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::queue::{Place, Priority, Ticket, Worker};
use super::{LiveAssignment, LiveCourse};
use crate::panics::without_panic;
use crate::roster::StoredWork;
use crate::score::{Subject, without_hidden_results};
use crate::store::{Facts, Kind};
use crate::workflow::batch::{Run, grading, save_record, stored_key};
use crate::workflow::pipeline::{HuntPlan, Pipeline};
use model::{HuntRecord, Outcome, PendingReason, Record, Rubric, Submission};

/// What is to be done to an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    Grade,
    /// A hunt that knows nothing of the hidden results.
    Preview,
    Explain,
}

#[derive(Clone)]
pub struct Job {
    assignment: Arc<LiveAssignment>,
    subject: Subject,
    stage: Stage,
}

/// All that a job needs, as the store has it when the job starts.
pub struct Task {
    pub run: Arc<Run>,
    pub pipeline: Arc<Pipeline>,
    pub subject: Subject,
    pub work: StoredWork,
    pub stage: Stage,
    /// For a preview, it is without its hidden results.
    pub record: Option<Record>,
}

impl Stage {
    /// The hunt for a student who may, or may not, know how the hidden checks ended.
    pub fn of_hunt(rubric: &Rubric, knows_hidden: bool) -> Stage {
        if rubric.has_hidden_checks() && !knows_hidden { Stage::Preview } else { Stage::Explain }
    }

    /// What this stage makes of a submission and its earlier `record`.
    pub fn perform(self, pipeline: &Pipeline, work: Submission, record: Option<Record>) -> Record {
        let plan = match self {
            Stage::Grade => {
                let grade = |saved| pipeline.grade(&work.id, || work.clone(), saved, &|| ()).record;
                let first = grade(record.as_ref());
                // A fault of the machine is often gone at once.
                return if waits_for(&first, &[PendingReason::Fault]) {
                    grade(Some(&first))
                } else {
                    first
                };
            }
            Stage::Preview => HuntPlan::VisibleFailures,
            Stage::Explain => HuntPlan::FailedParts,
        };
        let mut record = record.unwrap_or_default();
        grading::hunt(pipeline, work, &mut record, plan);
        record
    }
}

/// Whether the machine or the suite kept some check from being judged.
pub fn is_unfinished(record: &Record) -> bool {
    waits_for(record, &[PendingReason::Fault, PendingReason::MissingTool])
}

fn waits_for(record: &Record, reasons: &[PendingReason]) -> bool {
    let mut outcomes = record.cases.iter().map(|case| &case.outcome);
    outcomes.any(|it| matches!(it, Outcome::Pending(pending) if reasons.contains(&pending.reason)))
}

/// The record that a hunt of this `stage` starts from, with that hunt if it has been done.
pub fn read_record(facts: &Facts, run: &Run, of: &Subject, stage: Stage) -> Result<Option<Record>> {
    let key = stored_key(&of.key(), &run.suite_hash);
    let record: Option<Record> = facts.get(Kind::Record, &key)?;
    let Some(whole) = record.as_ref().filter(|_| stage == Stage::Preview) else {
        return Ok(record);
    };
    let hunt = facts.get(Kind::Preview, &key)?;
    Ok(Some(Record { hunt, ..without_hidden_results(&run.rubric, whole) }))
}

impl Job {
    pub fn new(assignment: &Arc<LiveAssignment>, subject: Subject, stage: Stage) -> Job {
        Job { assignment: assignment.clone(), subject, stage }
    }

    pub fn key(&self) -> String {
        format!("{}/{}/{:?}", self.assignment.store.scope(), self.subject.key(), self.stage)
    }

    /// `None` if it has been done meanwhile.
    pub fn task(&self) -> Result<Option<Task>> {
        let Job { assignment, subject, stage } = self.clone();
        let run = assignment.with_state(|state| Ok(state.run.clone()))?;
        let pipeline = assignment.pipeline(&run)?;
        let (work, record) = assignment.store.read(|facts| {
            let work = facts.get(Kind::Work, &subject.work)?.context("the work has gone")?;
            Ok((work, read_record(facts, &run, &subject, stage)?))
        })?;
        let is_due = match stage {
            Stage::Grade => record.as_ref().is_none_or(is_unfinished),
            _ => record.as_ref().is_some_and(|record| pipeline.needs_hunt(record)),
        };
        Ok(is_due.then_some(Task { run, pipeline, subject, work, stage, record }))
    }

    pub fn submission(&self, task: &Task) -> Result<Submission> {
        grading::submission(&self.assignment.store, &task.work, &task.subject)
    }

    pub fn assignment(&self) -> &LiveAssignment {
        &self.assignment
    }

    /// Adds what the task gave to the store.
    pub fn save(&self, task: &Task, record: &Record) -> Result<()> {
        let (key, suite) = (task.subject.key(), &task.run.suite_hash);
        let hunt: Option<&HuntRecord> = record.hunt.as_ref();
        self.assignment.store.write(|facts| match task.stage {
            Stage::Grade => save_record(facts, &key, suite, record),
            Stage::Preview => facts.add(Kind::Preview, &stored_key(&key, suite), &hunt),
            // A batch may have graded it again meanwhile.
            Stage::Explain => {
                let current = read_record(facts, &task.run, &task.subject, Stage::Explain)?;
                let current = current.context("the record has gone")?;
                save_record(facts, &key, suite, &Record { hunt: hunt.cloned(), ..current })
            }
        })
    }
}

impl LiveCourse {
    /// Puts a job in the queue, unless it is there. `is_newest` is about its attempt.
    pub(super) fn enqueue(&self, job: Job, is_newest: bool) -> Place {
        let priority = match (job.stage, is_newest) {
            (Stage::Grade, true) => Priority::Newest,
            (Stage::Grade, false) => Priority::OtherGrade,
            (_, true) => Priority::Explanation,
            (_, false) => Priority::OtherExplanation,
        };
        let (student, assignment) = (job.subject.student.clone(), job.assignment.name());
        self.queue.add(Ticket {
            key: job.key(),
            student,
            assignment,
            priority,
            stays_here: false,
            job,
        })
    }

    /// Does jobs on this machine until the process ends.
    pub(super) fn work_here(&self) {
        loop {
            let ticket = self.queue.take(Worker::Local);
            let done = without_panic(|| {
                let Some(task) = ticket.job.task()? else { return Ok(None) };
                let work = ticket.job.submission(&task)?;
                let record = task.stage.perform(&task.pipeline, work, task.record.clone());
                ticket.job.save(&task, &record).map(|()| Some((task, record)))
            });
            self.finish(ticket, done.map_err(anyhow::Error::msg).flatten());
        }
    }

    /// Ends a job, and adds what follows from it.
    pub(super) fn finish(&self, ticket: Ticket<Job>, done: Result<Option<(Task, Record)>>) {
        let Ticket { key, student, assignment, priority, job, .. } = ticket;
        self.queue.finish(&key, done.is_ok());
        let follow = |(task, record): (Task, Record)| {
            self.log.note(format!("{assignment}: {student}: {:?} done", task.stage).to_lowercase());
            if task.stage == Stage::Grade && waits_for(&record, &[PendingReason::Fault]) {
                self.log
                    .warn(format!("{assignment}: some checks of {student} could not be judged"));
            }
            let suite = job.assignment.with_state(|state| Ok(state.run.suite_hash.clone()))?;
            if suite != task.run.suite_hash {
                self.enqueue(Job { stage: Stage::Grade, ..job }, priority == Priority::Newest);
            } else if task.stage == Stage::Grade {
                self.explain_after_grading(&job, &task, priority == Priority::Newest)?;
            }
            Ok(())
        };
        if let Err(error) = done.and_then(|done| done.map_or(Ok(()), follow)) {
            self.log.warn(format!("{assignment}: the work of {student} waits, because {error:#}"));
        }
    }

    /// An older attempt is explained only if someone looks at it.
    fn explain_after_grading(&self, graded: &Job, task: &Task, is_newest: bool) -> Result<()> {
        let edition = self.edition();
        let mut assignments = edition.assignments.iter();
        let Some(at) = assignments.position(|it| Arc::ptr_eq(it, &graded.assignment)) else {
            return Ok(());
        };
        let shows_hidden = edition.term.course.assignments[at].shows_hidden_scores();
        let stage = Stage::of_hunt(&task.run.rubric, shows_hidden || edition.term.is_released(at)?);
        let job = Job { stage, ..graded.clone() };
        if is_newest && job.task()?.is_some() {
            self.enqueue(job, true);
        }
        Ok(())
    }
}
