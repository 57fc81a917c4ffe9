//! What students have been shown. The store keeps each grade that was released, so the same facts
//! are the log of changes after release.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::changes::{Basis, Causes, Checked};
use super::{Editor, RELEASED, Term, TermGrades};
use crate::course::{Cell, Column, Earned, Entry, Person, Standing};
use crate::report::FEEDBACK;
use crate::report::html::{self, Site};
use crate::report::view::StudentView;
use crate::store::{Kind, Row};
use crate::workflow::batch::Refreshed;
use engine::files::write_derived;
use model::Student;
use model::text::{count, one_line};

/// The key of the fact that the assignment is released, and that of [`Checked`]. No id is like them.
const ASSIGNMENT: &str = "";
const CHECKED: &str = "/";

/// Whether a fact of [`Kind::Release`] is a [`Shown`].
pub fn is_a_student(row: &Row) -> bool {
    ![ASSIGNMENT, CHECKED].contains(&row.key.as_str())
}

/// One student's grade, as it was released. The store holds it.
#[derive(Serialize, Deserialize)]
pub struct Shown {
    /// Whose it is. A corrected roster may give their id to someone else.
    student: Student,
    pub cell: Cell,
    pub max_score: f64,
    /// A hash of their feedback. Empty if they have none.
    page: String,
    /// Of the work that counts.
    pub version: String,
    /// Who changed it, and why. `None` unless it is a change that a student would care about.
    pub change: Option<Editor>,
}

impl Shown {
    /// Whether it has their hidden verdicts. A 0 for missing work has none.
    pub fn has_feedback(&self) -> bool {
        !self.page.is_empty()
    }
}

/// How many students have a released grade in an assignment, and who has none.
pub struct ReleaseCount {
    pub released: usize,
    /// Those whose grade is held or pending.
    pub not_final: Vec<String>,
    /// Those who may still hand in on time.
    pub awaited: Vec<String>,
    /// See [`Term::behind_earlier`].
    pub behind: Vec<String>,
}

impl Term {
    /// Whether `course release` has been run for the assignment.
    pub fn is_released(&self, at: usize) -> Result<bool> {
        Ok(self.stores[at].read(|facts| facts.row(Kind::Release, ASSIGNMENT))?.is_some())
    }

    /// Releases the assignment. [`Term::publish`] then shows each grade, as soon as it is final.
    pub fn release(&self, at: usize, final_only: bool, by: &Editor) -> Result<TermGrades> {
        self.check_is_graded(at)?;
        let mut grades = self.grades()?;
        let open = self.cells(at, &grades).filter(|(_, cell)| !cell.is_final());
        let open = Vec::from_iter(open.map(|(person, cell)| {
            let why = cell.holds.first().map_or("points are pending", String::as_str);
            one_line(&format!("{}: {why}", person.id))
        }));
        ensure!(
            open.is_empty() || final_only,
            "nothing was released, because of {} that must be settled:\n  {}\nRun `grader holds` or \
             `grader mark`. --final-only releases the others",
            count(open.len(), "grade"),
            open[..open.len().min(10)].join("\n  ")
        );
        self.stores[at].write(|facts| facts.add(Kind::Release, ASSIGNMENT, by))?;
        grades.book.headings[at].is_released = true;
        Ok(grades)
    }

    /// Who has been shown their grade in the assignment.
    pub fn count_released(&self, at: usize, grades: &TermGrades) -> Result<ReleaseCount> {
        let shown = self.shown(at)?;
        let left_out = self.cells(at, grades).filter(|(person, _)| !shown.contains_key(&person.id));
        let (awaited, not_final): (Vec<_>, Vec<_>) = left_out.partition(|it| it.1.is_final());
        let released = self.course.people.len() - awaited.len() - not_final.len();
        let ids = |all: Vec<(&Person, _)>| all.into_iter().map(|it| it.0.id.clone()).collect();
        let behind = self.behind_earlier(at, &grades.columns)?;
        let (behind, awaited) = awaited.into_iter().partition(|it| behind.contains(&it.0.id));
        Ok(ReleaseCount {
            released,
            not_final: ids(not_final),
            awaited: ids(awaited),
            behind: ids(behind),
        })
    }

    /// Those who are late here, and in earlier work on the server that they have not been shown. The
    /// slip days that it leaves them would give its hidden results away.
    pub(super) fn behind_earlier(
        &self,
        at: usize,
        columns: &[Option<Column>],
    ) -> Result<HashSet<String>> {
        let late_in = |at: usize| {
            let takes_days = self.assignment(at).rules.policy.slip_limit() > 0;
            let entries = columns[at].iter().flat_map(|column| &column.entries);
            HashSet::from_iter(entries.filter(|it| takes_days && it.1.most_late > 0).map(|it| it.0))
        };
        let (late_here, mut behind): (HashSet<_>, _) = (late_in(at), HashSet::new());
        for earlier in (0..at).filter(|&it| !self.assignment(it).shows_hidden_scores()) {
            if columns[earlier].as_ref().is_some_and(|it| it.has_hidden_hand_ins) {
                let (shown, late) = (self.shown(earlier)?, &late_in(earlier) & &late_here);
                let is_unshown = |id: &&String| !shown.get(*id).is_some_and(Shown::has_feedback);
                behind.extend(late.into_iter().filter(is_unshown).cloned());
            }
        }
        Ok(behind)
    }

    fn cells<'a>(
        &'a self,
        at: usize,
        grades: &'a TermGrades,
    ) -> impl Iterator<Item = (&'a Person, &'a Cell)> {
        self.course.people.iter().zip(grades.book.rows.iter().map(move |row| &row.cells[at]))
    }

    /// What each student was last shown of the assignment, by id.
    pub(super) fn shown(&self, at: usize) -> Result<HashMap<String, Shown>> {
        let rows = self.stores[at].read(|facts| facts.since(Kind::Release, 0))?;
        let each =
            rows.into_iter().filter(is_a_student).map(|row| Ok((row.key.clone(), row.parse()?)));
        let mut shown: HashMap<String, Shown> = each.collect::<Result<_>>()?;
        for Person { id, student, .. } in &self.course.people {
            if shown.get(id).is_some_and(|it| is_someone_else(&it.student, student)) {
                shown.remove(id);
            }
        }
        Ok(shown)
    }

    /// What one student was last shown of the assignment.
    pub fn shown_to(&self, at: usize, person: &Person) -> Result<Option<Shown>> {
        let shown: Option<Shown> = self.stores[at].read(|it| it.get(Kind::Release, &person.id))?;
        Ok(shown.filter(|shown| !is_someone_else(&shown.student, &person.student)))
    }

    /// The ids in `column`'s class of those who have been shown nothing, and may still hand in.
    pub(super) fn with_time_left(&self, at: usize, column: &Column) -> Result<Vec<String>> {
        let (assignment, now) = (self.assignment(at), Timestamp::now().as_second());
        let mut waiting = Vec::from_iter(column.entries.iter().filter(|(_, it)| {
            it.earned.is_some() && it.due.is_some_and(|due| assignment.has_time_left(due, now))
        }));
        if !waiting.is_empty() {
            let shown = self.shown(at)?;
            waiting.retain(|(id, _)| !shown.get(*id).is_some_and(Shown::has_feedback));
        }
        Ok(waiting.into_iter().map(|(_, entry)| entry.member.clone()).collect())
    }

    /// The folder of what one student may see.
    pub fn released_folder(&self, person: &Person) -> PathBuf {
        self.course.folder.join(RELEASED).join(&person.id)
    }

    /// Where a student's released feedback on the assignment is.
    pub fn released_page(&self, at: usize, person: &Person) -> PathBuf {
        let name = format!("{}.html", self.assignment(at).name());
        self.released_folder(person).join(FEEDBACK).join(name)
    }

    /// Releases each grade of a released assignment that is new or has changed, if it is final.
    /// Returns what the students are now shown, and how many changes it logged.
    pub(super) fn update_release(
        &self,
        at: usize,
        grades: &TermGrades,
        editor: &Editor,
    ) -> Result<(HashMap<String, Shown>, usize)> {
        let (mut shown, store) = (self.shown(at)?, &self.stores[at]);
        let Some(column) = &grades.columns[at] else { return Ok((shown, 0)) };
        let (last, number) = store.read(|facts| {
            let last: Checked = facts.get(Kind::Release, CHECKED)?.unwrap_or_default();
            Ok((last, facts.last_number(Kind::Action)?.max(facts.last_number(Kind::Reading)?)))
        })?;
        let open = self.cells(at, grades).filter(|it| !it.1.is_final()).map(|it| &it.0.id);
        let behind = open.filter(|id| shown.contains_key(*id));
        let checked = Checked {
            basis: Basis {
                number,
                suite: column.suite.clone(),
                terms: self.assignment(at).terms.clone(),
            },
            behind: behind.map(|id| (id.clone(), last.basis_of(id).clone())).collect(),
        };
        let mut due = self.due_for_release(at, grades, column, &shown);
        let behind = self.behind_earlier(at, &grades.columns)?;
        due.retain(|(Person { id, .. }, _)| {
            !behind.contains(id) || shown.get(id).is_some_and(Shown::has_feedback)
        });
        if !due.is_empty() {
            let (class, fresh) = self.refreshed(at, None)?;
            let causes = Causes::read(store, &class, &checked.basis, editor)?;
            due.par_iter_mut().try_for_each(|(person, new)| {
                let (id, entry) = (&person.id, column.entries.get(&person.id));
                ensure!(
                    entry == fresh.entries.get(id),
                    "{} changed while it was being read: run the command again",
                    self.assignment(at).name()
                );
                new.change =
                    shown.get(id).and_then(|old| causes.of(old, new, last.basis_of(id), entry));
                // The page comes first, so that the store never says that an old page is current.
                self.write_released_page(at, person, entry.filter(|_| !new.page.is_empty()), &class)
            })?;
        }
        if !due.is_empty() || checked != last {
            store.write(|facts| {
                due.iter()
                    .try_for_each(|(person, new)| facts.add(Kind::Release, &person.id, new))?;
                facts.add(Kind::Release, CHECKED, &checked)
            })?;
        }
        let changes = due.iter().filter(|(_, new)| new.change.is_some()).count();
        shown.extend(due.into_iter().map(|(person, new)| (person.id.clone(), new)));
        Ok((shown, changes))
    }

    /// The final grades that differ from those that are `shown`, or whose page has gone.
    fn due_for_release<'a>(
        &'a self,
        at: usize,
        grades: &'a TermGrades,
        column: &Column,
        shown: &HashMap<String, Shown>,
    ) -> Vec<(&'a Person, Shown)> {
        let now = Timestamp::now().as_second();
        let due =
            self.cells(at, grades).filter(|it| it.1.is_final()).filter_map(|(person, cell)| {
                let earned = column.entries.get(&person.id).and_then(|it| it.earned.clone());
                let Earned { page, version, .. } =
                    earned.filter(|_| cell.standing == Standing::Graded).unwrap_or_default();
                let max_score = column.max_score;
                // Their first feedback waits as anyone's does.
                let old = shown.get(&person.id).filter(|it| it.has_feedback() || page.is_empty());
                let is_due = match old {
                    Some(old) => {
                        (&old.cell, old.max_score, &old.page, &old.version)
                            != (cell, max_score, &page, &version)
                            || !(page.is_empty() || self.released_page(at, person).exists())
                    }
                    None => self.assignment(at).may_be_shown(cell, now),
                };
                is_due.then(|| {
                    let (student, cell) = (person.student.clone(), cell.clone());
                    (person, Shown { student, cell, max_score, page, version, change: None })
                })
            });
        due.collect()
    }

    fn write_released_page(
        &self,
        at: usize,
        person: &Person,
        entry: Option<&Entry>,
        class: &Refreshed,
    ) -> Result<()> {
        let (path, results) = (self.released_page(at, person), &class.scores.results);
        let Some(entry) = entry else {
            let _ = std::fs::remove_file(path);
            return Ok(());
        };
        let view =
            StudentView::new(results.submission(&entry.member).context("a result has gone")?);
        write_derived(&path, html::feedback(&Site::of_files(self.assignment(at).name()), &view)?)
    }
}

/// Whether two students with one id differ in all else that both have, a name or an address.
fn is_someone_else(one: &Student, other: &Student) -> bool {
    let details = |it: &Student| [&it.name, &it.email].map(|detail| detail.to_lowercase());
    let both = details(one).into_iter().zip(details(other));
    let mut both = both.filter(|(a, b)| !a.is_empty() && !b.is_empty()).peekable();
    both.peek().is_some() && both.all(|(a, b)| a != b)
}
