//! `course grade`: reads each assignment whose inputs have changed, and grades what is new in it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::identity::check_has_not_moved;
use super::inputs::suite_path;
use super::{Editor, Term, TermGrades};
use crate::Summary;
use crate::course::{Assignment, Gradebook};
use crate::store::{Facts, Kind, Store};
use crate::workflow::batch::{
    Batch, BatchOptions, InCourse, Settings, Upkeep, check_has_every_mark,
};
use engine::suite::{SuiteOverrides, is_new_or_empty};
use model::{HoldKind, PendingReason, Progress};

/// What the user asked `course grade` to do.
pub struct GradeOptions {
    /// The place of the one assignment to read. The default is all of them.
    pub only: Option<usize>,
    /// Regrades everyone.
    pub fresh: bool,
    pub hunts: bool,
    pub allow_unsandboxed: bool,
}

/// That an assignment's submissions were read. The store holds it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reading {
    /// When they were downloaded, in seconds since 1970. It is 0 for a download that is not there yet.
    at: i64,
    /// Whether all of them are handed in on the server, and so are read as they come.
    #[serde(default)]
    is_continuous: bool,
    /// See [`Assignment::terms`].
    pub terms: String,
    /// The numbers of the batch's facts.
    pub batch: [i64; 2],
    /// Of its inputs. `None` if a change to them could go unnoticed.
    stamp: Option<String>,
    /// The number of the last fact from a server that was graded. `None` if a batch might give more.
    #[serde(default)]
    graded_up_to: Option<i64>,
    has_hunts: bool,
    /// `None` if no batch was needed.
    pub editor: Option<Editor>,
}

/// Where an assignment's work is. What its server has received always counts too.
pub enum Source {
    Download(PathBuf),
    ServerOnly,
}

impl Reading {
    /// Adds it to the store, as that of the last batch there.
    fn save(self, store: &Store) -> Result<()> {
        store.write(|it| it.add(Kind::Reading, "", &Reading { batch: last_batch(it)?, ..self }))
    }

    /// The last one of an assignment.
    pub fn last(store: &Store) -> Result<Option<Reading>> {
        store.read(|facts| facts.get(Kind::Reading, ""))
    }

    /// The time up to which it has all the work, in seconds since 1970.
    pub fn time(&self) -> i64 {
        if self.is_continuous { Timestamp::now().as_second() } else { self.at }
    }

    /// Whether the store's last batch is this one, and had the keys that the assignment has now.
    pub fn is_of(&self, assignment: &Assignment, store: &Store) -> Result<bool> {
        Ok(self.terms == assignment.terms && self.batch == store.read(last_batch)?)
    }
}

fn last_batch(facts: &Facts) -> Result<[i64; 2]> {
    Ok([facts.last_number(Kind::Start)?, facts.last_number(Kind::Run)?])
}

impl Term {
    /// Grades the assignments in turn. `done` gets the outcome of each that needed a batch: an error
    /// in one does not stop the others.
    pub fn grade(
        &self,
        options: &GradeOptions,
        editor: &Editor,
        progress: &dyn Progress,
        mut done: impl FnMut(usize, Result<Summary>),
    ) -> Result<TermGrades> {
        let mut grades = self.grades_before(0)?;
        let mut failure = None;
        for at in 0..self.stores.len() {
            if options.only.is_none_or(|only| only == at)
                && let Some(outcome) =
                    self.read(at, &grades.book, options, editor, progress).transpose()
            {
                done(at, outcome);
            }
            if let Err(error) = self.add_next(&mut grades) {
                failure.get_or_insert(error);
                grades.book.add(&self.course, None, false);
                grades.columns.push(None);
            }
        }
        failure.map_or(Ok(grades), Err)
    }

    /// `None` if there is nothing new to read. `earlier` has the assignments before this one.
    fn read(
        &self,
        at: usize,
        earlier: &Gradebook,
        options: &GradeOptions,
        editor: &Editor,
        progress: &dyn Progress,
    ) -> Result<Option<Summary>> {
        let (assignment, store) = (self.assignment(at), &self.stores[at]);
        if let Some((url, class)) = assignment.canvas_address().zip(self.class_path(at)) {
            if !assignment.is_open() {
                return Ok(None);
            }
            pull(url, &class, progress)?;
        }
        let Some(source) = self.source(at)? else { return Ok(None) };
        let mut reading = self.new_reading(at, &source, editor)?;
        let last_hand_in = Some(store.read(|facts| facts.last_number(Kind::HandIn))?);
        if let Some(last) = self.same_reading(at, &reading)?
            && last.graded_up_to == last_hand_in
            && (last.has_hunts || !options.hunts)
            && !options.fresh
        {
            let again = Reading { at: reading.at, editor: None, ..last };
            store.write(|facts| facts.add(Kind::Reading, "", &again))?;
            return Ok(None);
        }
        self.make_folder(at)?;
        let batch = Batch::open(self.catalog, self.batch_options(at, source, options)?)?;
        self.save_slip_days(at, batch.enrolment(), earlier)?;
        let summary = batch.run(progress)?;
        reading.graded_up_to = last_hand_in.filter(|_| is_finished(&summary));
        reading.has_hunts = options.hunts;
        reading.save(store).map(|()| Some(summary))
    }

    /// For a server: checks the assignment's inputs, and makes them the ones that count. It grades
    /// nothing. Returns whether any had changed. After an error, the last good ones still count.
    pub fn take_in(&self, at: usize, editor: &Editor) -> Result<bool> {
        let Some(source) = self.source(at)? else { return Ok(false) };
        let reading = self.new_reading(at, &source, editor)?;
        self.make_folder(at)?;
        if self.same_reading(at, &reading)?.is_some() {
            return Ok(false);
        }
        let options =
            GradeOptions { only: None, fresh: false, hunts: false, allow_unsandboxed: false };
        let batch = Batch::open(self.catalog, self.batch_options(at, source, &options)?)?;
        batch.save_ungraded()?;
        reading.save(&self.stores[at]).map(|()| true)
    }

    /// Where a batch would find the assignment's work. `None` if there is none to read.
    pub(super) fn source(&self, at: usize) -> Result<Option<Source>> {
        let named = self.class_path(at);
        if let Some(download) = named.clone().filter(|it| has_work(it)) {
            return Ok(Some(Source::Download(download)));
        }
        let last: Option<Settings> = self.stores[at].read(|facts| facts.get(Kind::Start, ""))?;
        let is_served = self.upkeep == Upkeep::ScoresOnly;
        let has_server = match last {
            // The grades from a download that has gone stay as they are.
            Some(last) if last.download().is_some() => is_served && named.is_none(),
            last => is_served || last.is_some(),
        };
        Ok(has_server.then_some(Source::ServerOnly))
    }

    /// That of a batch that is about to begin.
    fn new_reading(&self, at: usize, source: &Source, editor: &Editor) -> Result<Reading> {
        let now = Timestamp::now();
        let read_at = match source {
            // An archive has nothing that was handed in after it was made.
            Source::Download(path) => {
                let made = fs::metadata(path).ok().filter(|it| it.is_file());
                let made = made.and_then(|it| Timestamp::try_from(it.modified().ok()?).ok());
                made.map_or(now, |made| made.min(now)).as_second()
            }
            Source::ServerOnly => 0,
        };
        Ok(Reading {
            at: read_at,
            is_continuous: self.class_path(at).is_none(),
            terms: self.assignment(at).terms.clone(),
            batch: [0; 2],
            stamp: self.stamp(at)?,
            graded_up_to: None,
            has_hunts: false,
            editor: Some(editor.clone()),
        })
    }

    /// The last reading, if it had the same inputs as `new`.
    fn same_reading(&self, at: usize, new: &Reading) -> Result<Option<Reading>> {
        let last = Reading::last(&self.stores[at])?;
        let Some(last) = last.filter(|it| it.stamp.is_some() && it.stamp == new.stamp) else {
            return Ok(None);
        };
        Ok(last.is_of(self.assignment(at), &self.stores[at])?.then_some(last))
    }

    /// Makes the assignment's folder, unless it has one.
    pub(super) fn make_folder(&self, at: usize) -> Result<()> {
        let store = &self.stores[at];
        if Store::scope_of(&store.folder).as_deref() != Some(store.scope()) {
            check_has_not_moved(&self.store, store)?;
            let folder = store.folder.display();
            ensure!(is_new_or_empty(&store.folder), "{folder} holds other files: move it away");
            store.claim_folder()?;
        }
        check_has_every_mark(store)
    }

    fn batch_options(
        &self,
        at: usize,
        source: Source,
        asked: &GradeOptions,
    ) -> Result<BatchOptions> {
        let (course, assignment) = (&self.course, self.assignment(at));
        let (keys, store) = (&assignment.keys, self.stores[at].clone());
        let folder = std::path::absolute(&course.folder)?;
        let supplies = keys.with.iter().map(|(name, path)| (name.clone(), folder.join(path)));
        Ok(BatchOptions {
            suite: suite_path(self.catalog, course, assignment),
            overrides: SuiteOverrides {
                course_late: assignment.late.clone(),
                last_commit: keys.last_commit,
                ..SuiteOverrides::supplies(supplies.collect())
            },
            class: if let Source::Download(path) = source { Some(path) } else { None },
            out: store.folder.clone(),
            roster: Some(course.roster_path.clone()),
            groups: keys.groups.as_ref().map(|path| course.folder.join(path)),
            forget: Vec::new(),
            shard: None,
            only: Vec::new(),
            fresh: asked.fresh,
            full_limits: false,
            hunts: asked.hunts,
            allow_unsandboxed: asked.allow_unsandboxed,
            course: Some(InCourse {
                name: keys.name.clone(),
                store,
                times: keys.times.as_ref().map(|path| course.folder.join(path)),
                files: self.secrets(),
                proves_suite: self.upkeep == Upkeep::ScoresOnly,
            }),
        })
    }
}

/// Whether the download is there, and anyone has handed in.
fn has_work(class: &Path) -> bool {
    if let Ok(pulled) = crate::platform::canvas::pulled::PulledClass::read(class) {
        return pulled.students.iter().any(|student| !student.attempts.is_empty());
    }
    let is_shown = |it: &fs::DirEntry| !it.file_name().as_encoded_bytes().starts_with(b".");
    fs::read_dir(class).map_or(class.exists(), |all| all.flatten().any(|it| is_shown(&it)))
}

/// False if the machine kept some work from being graded.
fn is_finished(summary: &Summary) -> bool {
    let results = &summary.results;
    let reasons = [PendingReason::Fault, PendingReason::MissingTool];
    !results.submissions.iter().any(|it| reasons.iter().any(|&reason| it.waits_for(reason)))
        && !results.holds.iter().any(|hold| hold.kind == HoldKind::Outdated)
}

#[cfg(feature = "canvas")]
fn pull(url: &str, out: &Path, progress: &dyn Progress) -> Result<()> {
    crate::workflow::canvas::pull(url, out, progress).map(drop).context("cannot pull from Canvas")
}

#[cfg(not(feature = "canvas"))]
fn pull(_: &str, _: &Path, _: &dyn Progress) -> Result<()> {
    None.context("this grader was built without Canvas")
}
