//! Writes a course's reports: the gradebook for the staff, and each student's released pages.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::release::Shown;
use super::{RELEASED, Term, TermGrades};
use crate::Move;
use crate::course::{Cell, Heading, Person, Total};
use crate::report::html::term::{self, Viewer};
use crate::report::{FEEDBACK, gradebook, html};
use engine::files::{read_json, write_derived};
use model::text::list;

/// The file among the staff's reports that has what the last gradebook showed.
const LAST_TOTALS: &str = ".totals.json";

/// The page in a student's folder that has their whole term.
pub const TERM_PAGE: &str = "index.html";

/// Who runs a command, and the reason that they give. The store holds it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Editor {
    pub by: String,
    pub why: String,
}

/// What writing the reports found.
pub struct Published {
    /// One for each student.
    pub totals: Vec<Total>,
    /// The totals that differ from the last gradebook's.
    pub moves: Vec<Move>,
    /// How many released grades changed.
    pub changes: usize,
}

/// A student's total, and their score in each assignment that has one.
type Sums = (Option<f64>, BTreeMap<String, f64>);

impl Term {
    /// Writes every report, and releases what has become final in the released assignments.
    pub fn publish(&self, grades: &TermGrades, editor: &Editor) -> Result<Published> {
        let (course, book, folder) = (&self.course, &grades.book, self.grades_folder());
        let (mut shown, mut changes) = (Vec::new(), 0);
        for (at, heading) in book.headings.iter().enumerate() {
            let update = heading.is_released.then(|| self.update_release(at, grades, editor));
            let (latest, changed) = update.transpose()?.unwrap_or_default();
            shown.push(latest);
            changes += changed;
        }
        let totals = book.totals(course);
        write_derived(&folder.join(gradebook::CSV), gradebook::csv(course, book, &totals))?;
        let page = html::gradebook::page(course, book, &grades.columns, &totals)?;
        write_derived(&folder.join(gradebook::PAGE), page)?;
        course.people.par_iter().zip(&book.rows).try_for_each(|(person, row)| {
            let page = term::page(
                course,
                person,
                &book.headings,
                &row.cells,
                Viewer::Staff(&grades.columns),
            )?;
            write_derived(
                &folder.join(term::STAFF_FOLDER).join(format!("{}.html", person.id)),
                page,
            )?;
            self.write_released_term(person, &book.headings, &row.cells, &shown)
        })?;
        self.withdraw_pages_of_leavers(&shown);
        let moves = self.moves(grades, &totals)?;
        Ok(Published { totals, moves, changes })
    }

    /// Their id may have been a mistake, and be someone else's. The pages come back if they do.
    fn withdraw_pages_of_leavers(&self, shown: &[HashMap<String, Shown>]) {
        let present =
            HashSet::<_>::from_iter(self.course.people.iter().map(|it| it.id.to_lowercase()));
        let ids = shown.iter().flat_map(HashMap::keys);
        for id in ids.filter(|id| !present.contains(&id.to_lowercase())) {
            let folder = self.course.folder.join(RELEASED).join(id);
            remove_other_pages(&folder.join(FEEDBACK), &[]);
            let _ = fs::remove_file(folder.join(TERM_PAGE));
            // A folder in which the staff have put something stays.
            let _ = fs::remove_dir(folder.join(FEEDBACK));
            let _ = fs::remove_dir(folder);
        }
    }

    /// It is made of released grades alone. `now` only says whether one of them is in doubt.
    fn write_released_term(
        &self,
        person: &Person,
        headings: &[Heading],
        now: &[Cell],
        shown: &[HashMap<String, Shown>],
    ) -> Result<()> {
        let folder = self.released_folder(person);
        if !headings.iter().any(|it| it.is_released) && !folder.exists() {
            return Ok(());
        }
        let (mut own_headings, mut cells, mut pages) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (heading, now)) in headings.iter().zip(now).enumerate() {
            let own = shown[at].get(&person.id);
            let max_score = own.map_or(0.0, |it| it.max_score);
            own_headings.push(Heading { max_score, is_released: own.is_some(), read_at: None });
            let mut cell =
                own.map_or(Cell { due: now.due, ..Cell::default() }, |it| it.cell.clone());
            // A hold's message is for the staff.
            cell.holds.extend((heading.is_released && !now.is_final()).then(String::new));
            cells.push(cell);
            pages.push(own.map(|_| self.released_page(at, person)).filter(|page| page.exists()));
        }
        // Those of an assignment that was renamed or removed.
        remove_other_pages(&folder.join(FEEDBACK), &pages);
        let has_feedback = Vec::from_iter(pages.iter().map(Option::is_some));
        let viewer = Viewer::Student { has_feedback: &has_feedback };
        let page = term::page(&self.course, person, &own_headings, &cells, viewer)?;
        write_derived(&folder.join(TERM_PAGE), page)
    }

    fn moves(&self, grades: &TermGrades, totals: &[Total]) -> Result<Vec<Move>> {
        let path = self.grades_folder().join(LAST_TOTALS);
        let before: BTreeMap<String, Sums> = read_json(&path).unwrap_or_default();
        let (mut now, mut moves) = (BTreeMap::new(), Vec::new());
        for ((person, row), total) in self.course.people.iter().zip(&grades.book.rows).zip(totals) {
            let scores = self.course.assignments.iter().zip(&row.cells);
            let scores = scores.filter_map(|(it, cell)| Some((it.name().to_owned(), cell.score?)));
            let scores = BTreeMap::from_iter(scores);
            if let Some((Some(old), old_scores)) = before.get(&person.id)
                && Some(*old) != total.percent
            {
                let gone = old_scores.keys().filter(|name| !scores.contains_key(*name));
                let moved = scores.keys().filter(|it| old_scores.get(*it) != scores.get(*it));
                let why = match list(moved.chain(gone), 3) {
                    none if none.is_empty() => "the weights or the drops".to_owned(),
                    names => names,
                };
                moves.push(Move { id: person.id.clone(), old: *old, new: total.percent, why });
            }
            now.insert(&person.id, (total.percent, scores));
        }
        write_derived(&path, serde_json::to_vec(&now)?)?;
        Ok(moves)
    }
}

fn remove_other_pages(folder: &Path, kept: &[Option<PathBuf>]) {
    for page in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = page.path();
        if path.extension().is_some_and(|it| it == "html") && !kept.contains(&Some(path)) {
            let _ = fs::remove_file(page.path());
        }
    }
}
