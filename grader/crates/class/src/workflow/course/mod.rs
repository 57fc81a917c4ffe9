//! Runs a term. Each assignment is a batch, in its own scope of the course's store.
//!
//! Nothing about the whole term is stored, apart from what was released. Every command goes through
//! the assignments in the order of their deadlines, and gives each the slip days that are left.

mod absent;
pub mod backup;
mod changes;
mod column;
mod export;
mod grade;
mod identity;
mod inputs;
pub mod links;
mod misplaced;
pub mod outages;
mod publish;
mod release;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::batch::{self, GradedClass, Refreshed, Upkeep};
use crate::course::{Assignment, COURSE_FILE, Column, Course, Gradebook};
use crate::store::{Kind, Store};
pub use changes::Change;
use engine::grade::hash_of_this_program;
use engine::problem::Catalog;
pub use export::TermExport;
pub use grade::GradeOptions;
use grade::Reading;
use identity::Scopes;
pub use inputs::stamp;
use model::Student;
use model::text::{list, quote};
pub use publish::{Editor, Published, TERM_PAGE};
pub use release::{ReleaseCount, Shown};

/// The folder in a course's that holds its store and the staff's reports.
pub const GRADES: &str = "grades";
/// The folder in a course's that holds what each student may see.
pub const RELEASED: &str = "released";
/// The key of the fact that lists everyone who was ever on the roster.
const STUDENTS: &str = "students";

/// A course, with its store.
#[derive(Clone)]
pub struct Term {
    pub course: Arc<Course>,
    /// What was done to follow a renamed or removed assignment.
    pub notes: Vec<String>,
    /// Whether course.toml or the roster has changed since, and cannot be read. A server then goes on.
    pub has_broken_files: bool,
    catalog: &'static Catalog,
    pub store: Arc<Store>,
    /// Each assignment's part of it.
    pub stores: Vec<Arc<Store>>,
    /// See [`Scopes::lookalikes`].
    lookalikes: Vec<Vec<(String, Arc<Store>)>>,
    grader_hash: String,
    upkeep: Upkeep,
}

/// The grades of the first assignments, or of all.
pub struct TermGrades {
    pub book: Gradebook,
    /// `None` for an assignment that is not graded yet.
    pub columns: Vec<Option<Column>>,
}

/// Whether `folder` is a course's.
pub fn is_a_course(folder: &Path) -> bool {
    folder.join(COURSE_FILE).is_file() && !batch::is_a_batch(folder)
}

/// The folder of the course that the user names by `path`, which may be its file.
pub fn course_folder(path: &Path) -> Result<&Path> {
    let folder = match path.parent().filter(|_| path.ends_with(COURSE_FILE)) {
        Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
        parent => parent.unwrap_or(path),
    };
    ensure!(
        folder.join(COURSE_FILE).is_file(),
        "{} has no {COURSE_FILE}; `grader init course DIR` writes one",
        folder.display()
    );
    Ok(folder)
}

/// The store of the course in `folder`, if it has one yet.
pub fn find_store(folder: &Path) -> Result<Option<Arc<Store>>> {
    let grades = folder.join(GRADES);
    Store::exists(&grades).then(|| Store::open(&grades).map(Arc::new)).transpose()
}

/// [`batch::refresh`], for any batch's folder. An assignment's gets what its course knows too.
pub fn refresh(catalog: &'static Catalog, folder: &Path) -> Result<Refreshed> {
    let Some(scope) = Store::scope_of(folder) else { return batch::refresh(catalog, folder) };
    let term = Term::open(catalog, &fs::canonicalize(folder.join("../.."))?)?;
    let at = term.stores.iter().position(|store| store.scope() == scope);
    term.refresh(at.with_context(|| format!("{} is no longer in {COURSE_FILE}", folder.display()))?)
}

impl Term {
    /// Reads the course in `folder`. It makes the store if there is none.
    pub fn open(catalog: &'static Catalog, folder: &Path) -> Result<Term> {
        let folder = course_folder(folder)?;
        let found = find_store(folder)?;
        Term::with_store(catalog, folder, &Course::text(folder)?, found, Upkeep::Whole)
    }

    /// The course in `folder`, with `text` as its file. `found` is its store, if it has one.
    pub fn with_store(
        catalog: &'static Catalog,
        folder: &Path,
        text: &str,
        found: Option<Arc<Store>>,
        upkeep: Upkeep,
    ) -> Result<Term> {
        let known = found.as_ref().map(|it| it.read(|facts| facts.get(Kind::Course, STUDENTS)));
        let known: Option<Vec<Student>> = known.transpose()?.flatten();
        let course = Course::parse(folder, text, known.as_deref().unwrap_or_default())?;
        let store = identity::own_store(found, &folder.join(GRADES), known.is_some())?;
        remember_students(&store, &course, known)?;
        let Scopes { stores, lookalikes, notes } = identity::scopes(catalog, &course, &store)?;
        let grader_hash = hash_of_this_program()?;
        Ok(Term {
            course: Arc::new(course),
            notes,
            has_broken_files: false,
            catalog,
            store,
            stores,
            lookalikes,
            grader_hash,
            upkeep,
        })
    }

    /// The place of the assignment called `name`. A course of one assignment needs no name.
    pub fn find(&self, name: Option<&str>) -> Result<usize> {
        let all = &self.course.assignments;
        let names = list(all.iter().map(|it| quote(it.name())), 20);
        ensure!(!all.is_empty(), "{COURSE_FILE} has no [[assignment]]");
        let Some(name) = name else {
            ensure!(all.len() == 1, "name an assignment with --assignment: the course has {names}");
            return Ok(0);
        };
        match all.iter().position(|it| it.name().to_lowercase() == name.to_lowercase()) {
            Some(at) => Ok(at),
            None => bail!("the course has no assignment {}; it has {names}", quote(name)),
        }
    }

    /// The folder of an assignment's reports and sheets, which any command opens as a batch's. Its
    /// slip days are first brought up to date.
    pub fn graded_folder(&self, at: usize) -> Result<&Path> {
        self.check_is_graded(at)?;
        self.make_folder(at)?;
        let class = GradedClass::read(self.catalog, self.stores[at].clone())?;
        self.save_slip_days(at, class.enrolment(), &self.grades_before(at)?.book)?;
        Ok(&self.stores[at].folder)
    }

    /// The folder of the staff's reports.
    pub fn grades_folder(&self) -> PathBuf {
        self.course.folder.join(GRADES)
    }

    /// Everyone's grades, with any new marks. It reads no new submissions.
    pub fn grades(&self) -> Result<TermGrades> {
        self.grades_before(self.stores.len())
    }

    /// One assignment's grades, with the slip days that the earlier ones leave.
    pub fn refresh(&self, at: usize) -> Result<Refreshed> {
        self.check_is_graded(at)?;
        self.refreshed(at, Some(&self.grades_before(at)?.book)).map(|(grades, _)| grades)
    }

    fn check_is_graded(&self, at: usize) -> Result<()> {
        let name = quote(self.assignment(at).name());
        let was_read = Reading::last(&self.stores[at])?.is_some();
        ensure!(was_read, "{name} is not graded yet: run `grader course grade`");
        Ok(())
    }

    fn grades_before(&self, end: usize) -> Result<TermGrades> {
        let mut grades = TermGrades { book: Gradebook::new(&self.course), columns: Vec::new() };
        (0..end).try_for_each(|_| self.add_next(&mut grades))?;
        Ok(grades)
    }

    fn add_next(&self, grades: &mut TermGrades) -> Result<()> {
        let at = grades.columns.len();
        let reading = Reading::last(&self.stores[at])?;
        let column = reading.as_ref().map(|_| self.column(at, &grades.book)).transpose();
        let column = column.with_context(|| self.assignment(at).name().to_owned())?;
        let read = column.as_ref().zip(reading.map(|it| it.time()));
        grades.book.add(&self.course, read, self.is_released(at)?);
        grades.columns.push(column);
        Ok(())
    }

    fn assignment(&self, at: usize) -> &Assignment {
        &self.course.assignments[at]
    }
}

/// So that course.toml may go on naming a student who has left.
fn remember_students(store: &Store, course: &Course, known: Option<Vec<Student>>) -> Result<()> {
    let listed = course.roster.people.iter().map(|it| &it.student);
    let mut all = Vec::from_iter(known.iter().flatten().chain(listed));
    all.sort_by_key(|it| [&it.name, &it.email, &it.student_id, &it.login, &it.platform_id]);
    all.dedup();
    if known.as_ref().is_some_and(|known| known.len() == all.len()) {
        return Ok(());
    }
    store.write(|facts| facts.add(Kind::Course, STUDENTS, &all))
}
