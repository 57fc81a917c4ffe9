//! What a server does unasked: it finds work that lacks a record, keeps the released grades up to
//! date, and notes that it is up.

use std::collections::{HashMap, HashSet};
use std::fs::{File, OpenOptions, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;

use super::job::{Job, Stage, is_unfinished};
use super::watch::the_server;
use super::{Edition, LiveCourse, lock};
use crate::marks::hash_of_sheets;
use crate::panics::without_panic;
use crate::store::Kind;
use crate::workflow::batch::read_slip_balances;
use crate::workflow::course::Editor;
use crate::workflow::course::outages::{HEARTBEAT, Outage};
use model::fingerprint;

const PAUSE: Duration = Duration::from_secs(1);
const BETWEEN_BEATS: Duration = Duration::from_secs(5);
/// In seconds. Deadlines pass, and the machine's faults go, without any new fact.
const BETWEEN_SETTLINGS: i64 = 300;
const BETWEEN_SEARCHES: i64 = 3600;

/// The kernel releases the lock however this process ends.
pub fn lock_heartbeat(grades: &Path) -> Result<File> {
    let path = grades.join(HEARTBEAT);
    let file = OpenOptions::new().write(true).create(true).truncate(false).open(&path);
    let file = file.with_context(|| format!("cannot write {}", path.display()))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        bail!("another `grader serve` has this course");
    }
    Ok(file)
}

impl LiveCourse {
    pub(super) fn keep_beating(&self) {
        loop {
            sleep(BETWEEN_BEATS);
            // The machine may have been asleep.
            lock(&self.outages).extend(Outage::until_now(&self.store.folder));
            let _ = self.beat();
        }
    }

    /// While the store cannot be written, the silence goes on.
    pub(super) fn beat(&self) -> Result<()> {
        let mut outages = lock(&self.outages);
        if !outages.is_empty() {
            self.store.write(|facts| outages.iter().try_for_each(|outage| outage.save(facts)))?;
            outages.clear();
        }
        Ok(self
            .heartbeat
            .write_all_at(format!("{:12}\n", Timestamp::now().as_second()).as_bytes(), 0)?)
    }

    /// An attempt was refused at `time`, through no fault of the student's.
    pub fn note_refusal(&self, time: Timestamp) {
        let (mut outages, to) = (lock(&self.outages), time.as_second());
        match outages.last_mut() {
            Some(last) => (last.to, last.is_brief) = (last.to.max(to), false),
            None => outages.push(Outage { from: to, to, is_brief: false }),
        }
    }

    /// Whether all that was to be saved has been.
    pub fn is_healthy(&self) -> bool {
        lock(&self.outages).is_empty() && self.store.read(|it| it.last_number(Kind::Course)).is_ok()
    }

    pub(super) fn keep(&self) {
        let (mut searched, mut settled) = (HashMap::new(), String::new());
        loop {
            let began = Instant::now();
            let kept = without_panic(|| self.keep_once(&mut searched, &mut settled));
            let problem = kept.map_err(anyhow::Error::msg).flatten().err();
            let problem = problem.map(|error| format!("the grades cannot be summed up: {error:#}"));
            if std::mem::replace(&mut *lock(&self.unsettled), problem.clone()) != problem {
                problem.iter().for_each(|problem| self.log.warn(problem));
            }
            // Students come first.
            sleep(PAUSE.max(5 * began.elapsed()));
        }
    }

    /// `searched` and `settled` have a hash of what each of those was last done for.
    fn keep_once(
        &self,
        searched: &mut HashMap<String, String>,
        settled: &mut String,
    ) -> Result<()> {
        let (edition, now) = (self.edition(), Timestamp::now().as_second());
        let (mut facts_so_far, mut shown, mut sheets) = (Vec::new(), String::new(), Vec::new());
        for (at, assignment) in edition.assignments.iter().enumerate() {
            assignment.drop_old_caches();
            if !assignment.is_ready()? {
                continue;
            }
            let store = &assignment.store;
            let numbers = [Kind::Run, Kind::Action, Kind::HandIn, Kind::Record];
            let numbers: Vec<_> =
                store.read(|it| numbers.iter().map(|&kind| it.last_number(kind)).collect())?;
            let is_released = edition.term.is_released(at)?;
            let is_closed = is_released
                || edition.term.course.assignments[at].due.timestamp().as_second() < now;
            let grouping = assignment.with_state(|state| Ok(state.hand_ins.last_grouping))?;
            let marks = if is_released { numbers[1] } else { 0 };
            let key =
                fingerprint(&(numbers[0], marks, grouping, is_closed, now / BETWEEN_SEARCHES));
            let (last, name) =
                (searched.entry(store.scope().to_owned()).or_default(), assignment.name());
            // The records that were missing may show that more are needed.
            if *last != key && !(*last == format!("after {key}") && self.queue.has_grades_of(&name))
            {
                let has_found = self.search(&edition, at, is_closed, !last.ends_with(&key))?;
                *last = if has_found { format!("after {key}") } else { key };
            }
            // An earlier assignment decides the slip days of a released one.
            facts_so_far.push(numbers);
            if is_released {
                shown = fingerprint(&(&facts_so_far, now / BETWEEN_SETTLINGS));
            }
            sheets.push(hash_of_sheets(&store.folder));
        }
        let key = fingerprint(&(edition.number, shown, sheets));
        if *settled != key {
            self.settle(&the_server())?;
            *settled = key;
        }
        Ok(())
    }

    /// Brings the gradebook, and all that is released, up to date.
    pub fn settle(&self, editor: &Editor) -> Result<()> {
        let _turn = lock(&self.settling);
        let Edition { term, .. } = &*self.edition();
        term.publish(&term.grades()?, editor).map(drop)
    }

    /// Queues what the assignment's grades lack. Returns whether any record was missing.
    ///
    /// Once it `is_closed`, the code that counts gets the whole hunt, for its marker and its release.
    fn search(&self, edition: &Edition, at: usize, is_closed: bool, retries: bool) -> Result<bool> {
        let assignment = &edition.assignments[at];
        let (store, mut has_found) = (&assignment.store, false);
        let (stored, balances) =
            store.read(|it| Ok((it.keys(Kind::Record)?, read_slip_balances(it)?)))?;
        let ever_graded =
            HashSet::<_>::from_iter(stored.keys().filter_map(|it| Some(it.rsplit_once('@')?.0)));
        let run = assignment.with_state(|state| Ok(state.run.clone()))?;
        for member in &run.enrolment.members {
            let group = assignment.with_state(|state| state.group(&member.id))?;
            if group.first().id != member.id || group.attempts().next().is_none() {
                continue;
            }
            let read = group.read(store)?;
            let grade = group.score(&read, &group.marks, &balances);
            let newest = group.subjects().next_back();
            let received =
                group.subjects().filter(|it| group.receipts.iter().any(|own| own.work == it.work));
            let never_graded =
                Vec::from_iter(received.filter(|it| !ever_graded.contains(&*it.key())));
            let needed = grade.ungraded.into_iter().chain(grade.graded.clone());
            for subject in never_graded.iter().cloned().chain(needed).chain(newest.clone()) {
                let record = read.1.get(&subject.key());
                if record.is_none_or(|record| retries && is_unfinished(record)) {
                    let is_newest =
                        newest.as_ref() == Some(&subject) && never_graded.contains(&subject);
                    self.enqueue(Job::new(assignment, subject, Stage::Grade), is_newest);
                    has_found = true;
                }
            }
            let unexplained = grade.graded.filter(|code| {
                let record = read.1.get(&code.key()).filter(|record| record.hunt.is_none());
                is_closed
                    && record
                        .is_some_and(|it| it.cases.iter().any(|case| case.outcome.is_failure()))
            });
            if let Some(subject) = unexplained {
                self.enqueue(Job::new(assignment, subject, Stage::Explain), false);
            }
        }
        Ok(has_found)
    }
}
