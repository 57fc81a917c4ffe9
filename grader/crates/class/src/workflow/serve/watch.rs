//! Follows a served course's files. A change is checked first, and a broken one changes nothing.

use std::path::Path;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::{Edition, LiveCourse, lock};
use crate::course::{COURSE_FILE, Course};
use crate::panics::without_panic;
use crate::store::{Kind, Store};
use crate::workflow::batch::Upkeep;
use crate::workflow::course::{Editor, Term, find_store, stamp};
use engine::problem::Catalog;
use model::text::quote;

/// The key of the fact that has the last course.toml that took effect.
const LAST_GOOD_FILE: &str = "served";
/// Files are read once they have stayed the same for this long, so that a copy can finish.
const SETTLING_TIME: Duration = Duration::from_millis(500);
/// What failed may work later with the same files, and some changes show in no stamp.
const RETRY_TIME: Duration = Duration::from_secs(60);

/// Who makes the changes that nobody asked the server for.
pub fn the_server() -> Editor {
    Editor { by: "the server".to_owned(), why: String::new() }
}

/// The course to start with, and what is wrong with its file if that is not the one on the disk.
pub fn first_term(catalog: &'static Catalog, folder: &Path) -> Result<(Term, Vec<String>)> {
    let store = find_store(folder)?;
    let open =
        |text: &str| Term::with_store(catalog, folder, text, store.clone(), Upkeep::ScoresOnly);
    let error = match Course::text(folder).and_then(|text| open(&text)) {
        Ok(term) => return Ok((term, Vec::new())),
        Err(error) => error,
    };
    match store.as_deref().and_then(last_good_file).and_then(|text| open(&text).ok()) {
        Some(term) => Ok((term, vec![format!("{error:#}")])),
        None => Err(error),
    }
}

fn last_good_file(store: &Store) -> Option<String> {
    store.read(|facts| facts.get(Kind::Course, LAST_GOOD_FILE)).ok()?
}

fn stamp_of_files(course: &Course) -> Option<String> {
    let stamp_at =
        |path: &Path| std::fs::canonicalize(path).map_or(Some(String::new()), |it| stamp(&it));
    Some(stamp_at(&course.folder.join(COURSE_FILE))? + &stamp_at(&course.roster_path)?)
}

impl LiveCourse {
    /// Looks at the files until the process ends.
    pub(super) fn watch(&self) {
        let (mut last, mut taken_in, mut tried) = (Vec::new(), Vec::new(), Instant::now());
        loop {
            let (began, edition) = (Instant::now(), self.edition());
            let each =
                (0..edition.assignments.len()).map(|at| edition.term.stamp(at).ok().flatten());
            let stamps = Vec::from_iter(each.chain([stamp_of_files(&edition.term.course)]));
            // Large downloads take a while to look through.
            let pause = SETTLING_TIME.max(20 * began.elapsed());
            let may_differ = !edition.problems.is_empty() || stamps.contains(&None);
            if stamps == last && (stamps != taken_in || may_differ && tried.elapsed() > RETRY_TIME)
            {
                self.reload();
                (taken_in, tried) = (stamps.clone(), Instant::now());
            }
            last = stamps;
            sleep(pause);
        }
    }

    /// The course, with any change to its file or its roster that has not been looked at yet.
    pub fn newest_edition(&self) -> Arc<Edition> {
        let is_current = || {
            let edition = self.edition();
            edition.stamp.is_some() && edition.stamp == stamp_of_files(&edition.term.course)
        };
        if !is_current() {
            let _turn = lock(&self.reloading);
            if !is_current() {
                self.take_in_files();
            }
        }
        self.edition()
    }

    /// Reads the files again.
    pub(super) fn reload(&self) {
        let _turn = lock(&self.reloading);
        self.take_in_files();
    }

    fn take_in_files(&self) {
        // Folders may move.
        let _turn = lock(&self.settling);
        let last = self.edition();
        let stamp = stamp_of_files(&last.term.course);
        let mut problems = Vec::new();
        let term = self.read_term(&mut problems).unwrap_or_else(|error| {
            problems.push(format!("the course goes on as it was, because {error:#}"));
            let mut term = last.term.clone();
            term.has_broken_files = true;
            term
        });
        let known = |problem: &&String| last.problems.contains(problem);
        problems.iter().filter(|it| !known(it)).for_each(|problem| self.log.warn(problem));
        let edition = Edition { problems, stamp, ..Edition::new(self.catalog, term, Some(&last)) };
        *lock(&self.edition) = Arc::new(edition);
    }

    /// An assignment that cannot be taken in is one of the `problems`, and does not stop the others.
    fn read_term(&self, problems: &mut Vec<String>) -> Result<Term> {
        let (text, store) = (Course::text(&self.folder)?, Some(self.store.clone()));
        let term = Term::with_store(self.catalog, &self.folder, &text, store, Upkeep::ScoresOnly)?;
        ensure!(!term.course.people.is_empty(), "the roster has no students");
        if last_good_file(&self.store).as_ref() != Some(&text) {
            self.store.write(|facts| facts.add(Kind::Course, LAST_GOOD_FILE, &text))?;
        }
        term.notes.iter().for_each(|note| self.log.note(note));
        for (at, assignment) in term.course.assignments.iter().enumerate() {
            let name = quote(assignment.name());
            let taken = without_panic(|| term.take_in(at, &the_server()));
            match taken.map_err(anyhow::Error::msg).flatten() {
                Ok(false) => {}
                Ok(true) => self.log.note(format!("the files of {name} have taken effect")),
                Err(error) => {
                    let has_run = term.stores[at].read(|facts| facts.last_number(Kind::Run))? > 0;
                    let state = match has_run {
                        true => "goes on with its last good suite, deadline and class",
                        false => "takes no work yet",
                    };
                    problems.push(format!("{name} {state}, because {error:#}"));
                }
            }
        }
        Ok(term)
    }
}
