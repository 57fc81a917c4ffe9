//! The order in which a server's work is done. It knows nothing of what a job is.
//!
//! Jobs go by [`Priority`]. Within one, students take turns: each has one place in the line, for
//! their newest job, and goes to the back when it starts. So nobody gains by handing in often, and
//! nobody loses their place by handing in again.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::lock;

/// A job that could not be done is not taken again for this long.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(30);

/// The first comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// The grade of a student's newest attempt.
    Newest,
    OtherGrade,
    /// The explanation of a student's newest attempt.
    Explanation,
    OtherExplanation,
}

/// A job, with what decides its place.
#[derive(Clone)]
pub struct Ticket<J> {
    /// It is the same for jobs that would do the same.
    pub key: String,
    pub student: String,
    pub assignment: String,
    pub priority: Priority,
    /// Whether a cluster has failed to do it.
    pub stays_here: bool,
    pub job: J,
}

/// Who asks for a job.
#[derive(Clone, Copy, PartialEq)]
pub enum Worker {
    Local,
    /// It gets only what no local worker is free for.
    Cluster,
}

/// Where a job is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// Counted from 1.
    Waiting(usize),
    Running,
    Failed,
}

/// The queue at one moment, for the staff.
pub struct QueueReport {
    pub running: Vec<Line>,
    /// The first comes first.
    pub waiting: Vec<Line>,
}

/// One job in a [`QueueReport`].
pub struct Line {
    pub student: String,
    pub assignment: String,
    pub is_grade: bool,
    pub is_on_cluster: bool,
    /// Since it began to wait, or to run.
    pub time: Duration,
}

/// Any number of threads may share one.
pub struct Queue<J> {
    /// How many local ones there are.
    pub workers: usize,
    state: Mutex<State<J>>,
    changed: Condvar,
}

struct State<J> {
    waiting: Vec<Entry<J>>,
    running: Vec<(Entry<J>, Worker)>,
    failed: HashMap<String, Instant>,
    /// It counts up, and gives out turns.
    clock: u64,
}

#[derive(Clone)]
struct Entry<J> {
    ticket: Ticket<J>,
    /// The same for all of one student's jobs with one priority.
    turn: u64,
    added: u64,
    since: Instant,
}

impl QueueReport {
    /// How many of the jobs that wait are grades.
    pub fn count_grades(&self) -> usize {
        self.waiting.iter().filter(|job| job.is_grade).count()
    }
}

impl Priority {
    fn is_grade(self) -> bool {
        self <= Priority::OtherGrade
    }
}

impl<J> Entry<J> {
    fn order(&self) -> (Priority, u64, std::cmp::Reverse<u64>) {
        (self.ticket.priority, self.turn, std::cmp::Reverse(self.added))
    }

    fn is_in_line_with(&self, other: &Ticket<J>) -> bool {
        self.ticket.priority == other.priority && self.ticket.student == other.student
    }
}

impl<J: Clone> Queue<J> {
    pub fn new(workers: usize) -> Queue<J> {
        let (waiting, running, failed) = Default::default();
        let state = Mutex::new(State { waiting, running, failed, clock: 0 });
        Queue { workers, state, changed: Condvar::new() }
    }

    /// Adds a job, unless it is there already with this priority or a better one.
    pub fn add(&self, ticket: Ticket<J>) -> Place {
        let state = &mut *lock(&self.state);
        state.failed.retain(|_, when| when.elapsed() < REST_AFTER_FAILURE);
        if state.failed.contains_key(&ticket.key) {
            return Place::Failed;
        }
        if state.running.iter().any(|(entry, _)| entry.ticket.key == ticket.key) {
            return Place::Running;
        }
        let is_same = |it: &Entry<J>| it.ticket.key == ticket.key;
        let known =
            state.waiting.iter().find(|it| is_same(it) && it.ticket.priority <= ticket.priority);
        let order = match known {
            Some(known) => known.order(),
            None => {
                state.waiting.retain(|entry| !is_same(entry));
                self.changed.notify_all();
                state.insert(ticket)
            }
        };
        Place::Waiting(1 + state.waiting.iter().filter(|other| other.order() < order).count())
    }

    /// Waits for the next job. The worker must then call [`Queue::finish`] or [`Queue::put_back`].
    pub fn take(&self, worker: Worker) -> Ticket<J> {
        let mut state = lock(&self.state);
        loop {
            if let Some(ticket) = state.take(worker, self.workers) {
                self.changed.notify_all();
                return ticket;
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// A job has ended.
    pub fn finish(&self, key: &str, is_done: bool) {
        let mut state = lock(&self.state);
        state.running.retain(|(entry, _)| entry.ticket.key != key);
        state.failed.extend((!is_done).then(|| (key.to_owned(), Instant::now())));
        self.changed.notify_all();
    }

    /// A cluster has not done a job. It gets its place back, and waits for a local worker.
    pub fn put_back(&self, key: &str) {
        let state = &mut *lock(&self.state);
        for (mut entry, _) in state.running.extract_if(.., |(entry, _)| entry.ticket.key == key) {
            entry.ticket.stays_here = true;
            state.waiting.push(entry);
        }
        self.changed.notify_all();
    }

    /// Whether the job with this key could not be done just now.
    pub fn has_failed(&self, key: &str) -> bool {
        lock(&self.state).failed.contains_key(key)
    }

    /// Whether any grade of the assignment waits or runs.
    pub fn has_grades_of(&self, assignment: &str) -> bool {
        let state = lock(&self.state);
        let mut all = state.waiting.iter().chain(state.running.iter().map(|(entry, _)| entry));
        all.any(|Entry { ticket, .. }| {
            ticket.priority.is_grade() && ticket.assignment == assignment
        })
    }

    pub fn report(&self) -> QueueReport {
        let state = lock(&self.state);
        let line = |Entry { ticket, since, .. }: &Entry<J>, is_on_cluster| Line {
            student: ticket.student.clone(),
            assignment: ticket.assignment.clone(),
            is_grade: ticket.priority.is_grade(),
            is_on_cluster,
            time: since.elapsed(),
        };
        let mut waiting = Vec::from_iter(&state.waiting);
        waiting.sort_by_key(|entry| entry.order());
        QueueReport {
            running: state
                .running
                .iter()
                .map(|(it, by)| line(it, *by == Worker::Cluster))
                .collect(),
            waiting: waiting.into_iter().map(|entry| line(entry, false)).collect(),
        }
    }
}

impl<J: Clone> State<J> {
    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    fn turn_for(&mut self, ticket: &Ticket<J>) -> u64 {
        let own = self.waiting.iter().find(|entry| entry.is_in_line_with(ticket));
        own.map(|entry| entry.turn).unwrap_or_else(|| self.tick())
    }

    /// A student's newest attempt takes the place of the one before it, which then waits longer.
    fn insert(&mut self, ticket: Ticket<J>) -> (Priority, u64, std::cmp::Reverse<u64>) {
        let turn = self.turn_for(&ticket);
        let lower = match ticket.priority {
            Priority::Newest => Some(Priority::OtherGrade),
            Priority::Explanation => Some(Priority::OtherExplanation),
            _ => None,
        };
        let is_older = |it: &Entry<J>| {
            it.is_in_line_with(&ticket) && it.ticket.assignment == ticket.assignment
        };
        if let Some((priority, at)) = lower.zip(self.waiting.iter().position(is_older)) {
            let mut older = self.waiting.swap_remove(at);
            older.ticket.priority = priority;
            older.turn = self.turn_for(&older.ticket);
            self.waiting.push(older);
        }
        let entry = Entry { ticket, turn, added: self.tick(), since: Instant::now() };
        let order = entry.order();
        self.waiting.push(entry);
        order
    }

    fn take(&mut self, worker: Worker, workers: usize) -> Option<Ticket<J>> {
        let local = self.running.iter().filter(|(_, by)| *by == Worker::Local);
        let is_free_here = local.clone().count() < workers;
        // An explanation can take minutes, so one worker is kept for grades.
        let explaining = local.filter(|(entry, _)| !entry.ticket.priority.is_grade()).count();
        let can_explain_here = explaining < workers.saturating_sub(1).max(1);
        let can_start = |(_, Entry { ticket, .. }): &(usize, &Entry<J>)| {
            let is_grade = ticket.priority.is_grade();
            let can_start_here = is_free_here && (is_grade || can_explain_here);
            let is_served = self.running.iter().any(|(Entry { ticket: other, .. }, _)| {
                other.student == ticket.student && other.priority.is_grade() == is_grade
            });
            !is_served
                && match worker {
                    Worker::Local => can_start_here,
                    Worker::Cluster => !can_start_here && !ticket.stays_here,
                }
        };
        let (at, _) =
            self.waiting.iter().enumerate().filter(can_start).min_by_key(|it| it.1.order())?;
        let (entry, back) = (self.waiting.swap_remove(at), self.tick());
        for other in self.waiting.iter_mut().filter(|other| other.is_in_line_with(&entry.ticket)) {
            other.turn = back;
        }
        let ticket = entry.ticket.clone();
        self.running.push((Entry { since: Instant::now(), ..entry }, worker));
        Some(ticket)
    }
}

#[cfg(test)]
mod tests {
    use super::Priority::*;
    use super::*;

    /// A key is its student's letter, and then a number.
    fn add(queue: &Queue<()>, key: &str, priority: Priority) -> Place {
        let (key, student, assignment) = (key.to_owned(), key[..1].to_owned(), String::new());
        queue.add(Ticket { key, student, assignment, priority, stays_here: false, job: () })
    }

    fn next(queue: &Queue<()>, worker: Worker) -> Option<String> {
        lock(&queue.state).take(worker, queue.workers).map(|ticket| ticket.key)
    }

    fn drain(queue: &Queue<()>) -> String {
        let each = std::iter::from_fn(|| {
            next(queue, Worker::Local).inspect(|key| queue.finish(key, true))
        });
        Vec::from_iter(each).join(" ")
    }

    #[test]
    fn students_take_turns_with_their_newest_attempt_first_and_explanations_last() {
        let queue = Queue::new(1);
        add(&queue, "z1", Explanation);
        for key in ["a1", "a2", "b1", "a3", "c1", "b2", "b3"] {
            add(&queue, key, Newest);
        }
        assert_eq!(add(&queue, "a3", Newest), Place::Waiting(1));
        assert_eq!(add(&queue, "c1", OtherGrade), Place::Waiting(3));
        assert_eq!(drain(&queue), "a3 b3 c1 a2 b2 a1 b1 z1");
    }

    #[test]
    fn neither_one_student_nor_explanations_take_every_worker() {
        let queue = Queue::new(3);
        for (key, priority) in [("x1", Explanation), ("y1", Explanation), ("z1", Explanation)] {
            add(&queue, key, priority);
        }
        let start = || next(&queue, Worker::Local);
        assert_eq!([start(), start(), start()], [Some("x1".into()), Some("y1".into()), None]);
        queue.finish("x1", true);
        for key in ["a1", "a2"] {
            add(&queue, key, Newest);
        }
        assert_eq!([start(), start(), start()], [Some("a2".into()), Some("z1".into()), None]);
    }

    #[test]
    fn a_cluster_gets_only_the_overflow_and_what_it_fails_keeps_its_place() {
        let queue = Queue::new(1);
        for key in ["a1", "b1", "c1"] {
            add(&queue, key, Newest);
        }
        assert_eq!(next(&queue, Worker::Cluster), None);
        assert_eq!(next(&queue, Worker::Local).unwrap(), "a1");
        assert_eq!(next(&queue, Worker::Cluster).unwrap(), "b1");
        queue.put_back("b1");
        assert_eq!(add(&queue, "b1", Newest), Place::Waiting(1));
        assert_eq!(next(&queue, Worker::Cluster).unwrap(), "c1");
        queue.finish("a1", false);
        assert_eq!(add(&queue, "a1", Newest), Place::Failed);
        assert_eq!(drain(&queue), "b1");
    }
}
