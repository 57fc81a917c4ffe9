//! What a server keeps in memory of one assignment, and one group's share of it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Edition, Refusal, lock};
use crate::course::Person;
use crate::marks::{Board, Ledger};
use crate::roster::{Attempt, Enrolment, HandIns, Member, Receipt, Works};
use crate::score::{GroupGrade, Marks, Records, Scorer, SlipBalances, Subject};
use crate::store::{Facts, Kind, Store};
use crate::workflow::batch::{Run, Settings, marked_class, stored_key};
use crate::workflow::pipeline::Pipeline;
use engine::grade::Grader;
use engine::problem::Catalog;
use model::Suite;

/// A pipeline is made anew after this long. Its caches only fill, and it knows only the tools it found.
const CACHE_LIFE: Duration = Duration::from_secs(3600);

/// One assignment of a served course.
pub struct LiveAssignment {
    catalog: &'static Catalog,
    pub store: Arc<Store>,
    state: Mutex<Option<State>>,
    /// It is apart from the pipeline, so that work is taken even while none can be run.
    suite: Cached<Suite>,
    pipeline: Cached<Pipeline>,
}

/// Something that is slow to make from a run.
struct Cached<T>(Mutex<Option<Made<T>>>);

/// It has the run that it was made from, and the time.
type Made<T> = (Arc<T>, Arc<Run>, Instant);

impl<T> Cached<T> {
    fn get(&self, run: &Arc<Run>, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut kept = lock(&self.0);
        match kept.as_ref().filter(|(_, made_from, _)| Arc::ptr_eq(made_from, run)) {
            Some((made, ..)) => Ok(made.clone()),
            None => Ok(kept.insert((Arc::new(make()?), run.clone(), Instant::now())).0.clone()),
        }
    }

    fn drop_if_old(&self) {
        lock(&self.0).take_if(|(.., made)| made.elapsed() > CACHE_LIFE);
    }
}

/// An assignment without its records and files, which stay in the store.
pub struct State {
    run_number: i64,
    pub run: Arc<Run>,
    pub hand_ins: HandIns,
    ledger: Ledger,
    /// The `last_grouping` that the ledger was made for.
    grouping: i64,
    /// The number of an edition, and each of its people's id here, by their row of the roster.
    ids: (u64, HashMap<usize, String>),
}

/// Students who work together, at one moment. Someone who works alone is a group of one.
pub struct Group {
    pub run: Arc<Run>,
    /// It has only them.
    pub enrolment: Enrolment,
    pub receipts: Vec<Receipt>,
    pub marks: Marks,
}

impl LiveAssignment {
    pub(super) fn new(catalog: &'static Catalog, store: Arc<Store>) -> LiveAssignment {
        let (suite, pipeline) = (Cached(Mutex::default()), Cached(Mutex::default()));
        LiveAssignment { catalog, store, state: Mutex::default(), suite, pipeline }
    }

    /// Its name, which is its folder's.
    pub fn name(&self) -> String {
        self.store.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether its files have ever taken effect.
    pub fn is_ready(&self) -> Result<bool> {
        self.with_state(|_| Ok(())).map(|()| true).or_else(|error| match error.is::<Refusal>() {
            true => Ok(false),
            false => Err(error),
        })
    }

    /// Calls `work` with all that the store has now. Nobody else hands in meanwhile.
    pub(super) fn with_state<T>(&self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let mut state = lock(&self.state);
        self.store.read(|facts| {
            let number = facts.last_number(Kind::Run)?;
            if state.as_ref().is_none_or(|state| state.run_number != number) {
                let run = Run::last(facts)?.filter(|run| run.calendar.is_some());
                *state = run.map(|run| State::new(run, number, facts)).transpose()?;
            }
            state.as_mut().map_or(Ok(()), |state| state.update(facts))
        })?;
        let not_ready = || Refusal::Invalid("this assignment is not ready: tell the staff".into());
        work(state.as_mut().ok_or_else(not_ready)?)
    }

    /// How many students have work here, and how many attempts the server has received.
    pub fn count(&self) -> Result<(usize, usize)> {
        self.with_state(|State { run, hand_ins, .. }| {
            let members = hand_ins.join(&run.enrolment).members;
            let students = members.iter().filter(|it| it.is_in_download && !it.has_left).count();
            Ok((students, hand_ins.receipts_of(members.iter().map(|member| &member.id)).len()))
        })
    }

    /// The suite of `run`, from its copy.
    pub(super) fn suite(&self, run: &Arc<Run>) -> Result<Arc<Suite>> {
        self.suite
            .get(run, || run.settings.at(&self.store.folder)?.load_suite(self.catalog, &self.store))
    }

    /// What runs students' code with that suite.
    pub(super) fn pipeline(&self, run: &Arc<Run>) -> Result<Arc<Pipeline>> {
        self.pipeline.get(run, || {
            let (suite, settings) =
                (Suite::clone(&*self.suite(run)?), run.settings.at(&self.store.folder)?);
            new_pipeline(self.catalog, suite, &settings, &run.suite_hash)
        })
    }

    pub(super) fn drop_old_caches(&self) {
        self.pipeline.drop_if_old();
        self.suite.drop_if_old();
    }
}

/// A pipeline for the suite that `settings` gave.
pub fn new_pipeline(
    catalog: &'static Catalog,
    suite: Suite,
    settings: &Settings,
    suite_hash: &str,
) -> Result<Pipeline> {
    let grader = Grader::new(catalog, suite, settings.secrets())?;
    super::safety::check_layers(&grader.sandbox)?;
    let mut pipeline = Pipeline::new(grader.with_grader_hash()?);
    suite_hash.clone_into(&mut pipeline.suite_hash);
    Ok(pipeline)
}

impl State {
    fn new(run: Run, run_number: i64, facts: &Facts) -> Result<State> {
        let hand_ins = run.hand_ins(facts)?;
        let ledger = Ledger::new(marked_class(&run, &hand_ins, Works::new()));
        let (grouping, ids) = (hand_ins.last_grouping, Default::default());
        Ok(State { run_number, run: Arc::new(run), hand_ins, ledger, grouping, ids })
    }

    fn update(&mut self, facts: &Facts) -> Result<()> {
        self.hand_ins.update(facts)?;
        if self.grouping != self.hand_ins.last_grouping {
            self.ledger = Ledger::new(marked_class(&self.run, &self.hand_ins, Works::new()));
            self.grouping = self.hand_ins.last_grouping;
        }
        self.ledger.read_entries(facts)?;
        self.ledger.take_news();
        Ok(())
    }

    pub fn board(&self) -> &Board {
        &self.ledger.board
    }

    /// The id here of one of the course's people.
    pub fn id_of(&mut self, edition: &Edition, person: &Person) -> Result<String> {
        if self.ids.0 != edition.number {
            let links = edition.term.course.links(&self.run.enrolment).into_iter();
            let ids = links.filter_map(|(row, link)| Some((row, link.one()?.id.clone())));
            self.ids = (edition.number, ids.collect());
        }
        let unknown =
            || format!("{} is not in this assignment's class: tell the staff", person.name());
        Ok(self.ids.1.get(&person.row).ok_or_else(|| Refusal::Invalid(unknown()))?.clone())
    }

    /// The group of the student with this id.
    pub fn group(&self, id: &str) -> Result<Group> {
        let listed = &self.run.enrolment;
        let member = listed.member(&self.hand_ins.id(id)).context("a student has gone")?;
        let members = self.hand_ins.group_of(listed, member);
        let ids = || members.iter().map(|member| &member.id);
        Ok(Group {
            run: self.run.clone(),
            receipts: self.hand_ins.receipts_of(ids()).into_iter().cloned().collect(),
            marks: self.ledger.board.marks(ids()),
            enrolment: Enrolment { members, late: listed.late.clone(), ..Enrolment::default() },
        })
    }
}

impl Group {
    /// What they have in common, such as their deadline.
    pub fn first(&self) -> &Member {
        &self.enrolment.members[0]
    }

    /// A marker's.
    pub fn extension(&self) -> model::Extension {
        self.marks.students[&self.first().id].extension
    }

    /// Each attempt, with the member who holds it.
    pub fn attempts(&self) -> impl DoubleEndedIterator<Item = (&Member, &Attempt)> {
        self.enrolment.members.iter().flat_map(|it| it.attempts.iter().map(move |own| (it, own)))
    }

    /// `None` if the attempt is from a download.
    pub fn receipt(&self, attempt: &Attempt) -> Option<&Receipt> {
        self.receipts.iter().find(|it| Some(it.received) == attempt.serial)
    }

    /// What the record of each attempt is of.
    pub fn subjects(&self) -> impl DoubleEndedIterator<Item = Subject> {
        self.attempts().map(|(member, attempt)| subject(member, attempt))
    }

    /// The files of every attempt, and the records that there are: of those, and of patched copies.
    pub fn read(&self, store: &Store) -> Result<(Works, Records)> {
        let (mut works, mut records) = (HashMap::new(), HashMap::new());
        store.read(|facts| {
            for (member, attempt) in self.attempts() {
                let patch = self.marks.students[&member.id].patch.clone();
                let own = subject(member, attempt);
                let archive = attempt.archive.clone().map(|work| Subject { work, ..own.clone() });
                let patched = patch.is_some().then(|| Subject { patch, ..own.clone() });
                for wanted in [own].into_iter().chain(archive).chain(patched) {
                    let work =
                        facts.row(Kind::Work, &wanted.work)?.context("some work has gone")?;
                    works.insert(wanted.work.clone(), work);
                    let key = stored_key(&wanted.key(), &self.run.suite_hash);
                    records.extend(facts.row(Kind::Record, &key)?.map(|row| (wanted.key(), row)));
                }
            }
            Ok(())
        })?;
        // Others wait while the store is read, so this comes after.
        let works = works.into_iter().map(|(key, row)| Ok((key, row.parse()?)));
        let records = records.into_iter().map(|(key, row)| Ok((key, row.parse()?)));
        Ok((works.collect::<Result<_>>()?, records.collect::<Result<_>>()?))
    }

    /// Their grades, as a batch would give them from these facts.
    pub fn score(
        &self,
        (works, records): &(Works, Records),
        marks: &Marks,
        slip_balances: &SlipBalances,
    ) -> GroupGrade {
        let Run { rubric, author_rule, .. } = &*self.run;
        let (enrolment, author_rule) = (&self.enrolment, *author_rule);
        Scorer { rubric, enrolment, works, records, author_rule, slip_balances }
            .group(self.first(), marks)
    }
}

/// What the record of a member's attempt is of.
pub fn subject(member: &Member, attempt: &Attempt) -> Subject {
    Subject { student: member.id.clone(), work: attempt.work.clone(), patch: None }
}
