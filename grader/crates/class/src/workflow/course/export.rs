//! One upload with a column for each released assignment, and one for the total if it is asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::{Term, TermGrades};
use crate::Results;
use crate::course::{Cell, Column, Earned, Person, Standing};
use crate::platform::Platform;
use crate::platform::gradebook::excused_rows;
use crate::platform::upload::{Upload, UploadOptions};
use crate::platform::whole_term;
use crate::roster::{Match, Roster, read_roster};
use crate::store::{Kind, Store};
use crate::workflow::batch::{ExportRequest, Exported};
use model::text::{count, list, one_line, quote};
use model::{Student, SubmissionResult};

/// An upload that is made, but not yet recorded as sent.
pub struct TermExport<'a> {
    pub bytes: Vec<u8>,
    /// What its sender should know, a sentence at a time.
    pub remarks: Vec<String>,
    format: &'static str,
    /// They already include this upload. Each assignment shares its own with `--assignment`.
    histories: Vec<(&'a Store, Exported)>,
}

/// One column of the upload.
struct UploadColumn<'a> {
    title: String,
    max_score: f64,
    /// `None` for the total's.
    graded: Option<&'a Column>,
    store: &'a Store,
    history: Exported,
    /// For each student: their id in the history, and their cell.
    cells: Vec<(String, Cell)>,
}

impl UploadColumn<'_> {
    /// Whether `upload` has a grade for the student `at` this place.
    fn is_in(&self, at: usize, upload: &Upload) -> bool {
        upload.sent.contains_key(&self.cells[at].0)
    }

    fn has_changed(&self, at: usize, upload: &Upload) -> bool {
        let id = &self.cells[at].0;
        self.is_in(at, upload) && upload.sent.get(id) != self.history.sent.get(id)
    }

    /// The ids of those for whom the platform has a grade, and who now have none.
    fn withdrawn(&self, wanted: &BTreeSet<usize>, upload: &Upload) -> Vec<String> {
        let cells = wanted.iter().filter(|&&at| !self.is_in(at, upload)).map(|&at| &self.cells[at]);
        let gone =
            cells.filter(|(id, it)| it.score.is_none() && self.history.sent.contains_key(id));
        gone.map(|(id, _)| id.clone()).collect()
    }
}

impl TermExport<'_> {
    /// Records the upload as sent. Call it once the upload is safely written.
    pub fn record(&self) -> Result<()> {
        let mut each = self.histories.iter();
        each.try_for_each(|(store, it)| {
            store.write(|facts| facts.add(Kind::Export, self.format, it))
        })
    }
}

impl Term {
    /// Makes the upload. It writes nothing. The request's column is the title of the total's.
    pub fn export<'a>(
        &'a self,
        request: &ExportRequest,
        grades: &'a TermGrades,
    ) -> Result<TermExport<'a>> {
        let format = request.format;
        ensure!(
            !request.release.allow_pending && request.options.bonus.is_none(),
            "--allow-pending and --bonus are for one assignment: name it with --assignment"
        );
        let named = request.roster.as_deref().map(read_roster).transpose()?;
        let own = Some(&self.course.roster).filter(|it| it.platform == format.platform());
        let roster = named.as_ref().or(own);
        let columns = self.upload_columns(request, grades)?;
        roster.map_or(Ok(()), |roster| self.check_excuses(roster, &columns))?;
        let mut remarks = Vec::new();
        let mut wanted = self.wanted(request, &columns, &mut remarks)?;
        let write_all = |wanted: &BTreeSet<usize>| -> Result<Vec<Upload>> {
            columns.iter().map(|it| self.write_column(it, wanted, request, roster)).collect()
        };
        let mut uploads = write_all(&wanted)?;
        let withdrawn = zip(&columns, &uploads).map(|(it, new)| it.withdrawn(&wanted, new));
        let withdrawn = Vec::from_iter(withdrawn);
        remarks.extend(remarks_on(&columns, &uploads, &withdrawn));
        if request.changed {
            // A blank may clear a grade, so a student with any change gets a whole row.
            wanted.retain(|&at| zip(&columns, &uploads).any(|(it, new)| it.has_changed(at, new)));
            uploads = write_all(&wanted)?;
        }
        let bytes = whole_term::join(format, &uploads, roster)?;

        let unreleased = self.course.assignments.iter().zip(&grades.book.headings);
        let unreleased = unreleased.filter(|(_, it)| it.read_at.is_some() && !it.is_released);
        remarks.extend(left_out("they are not released", unreleased.map(|it| it.0.name())));
        let has_row = |at: &&usize| zip(&columns, &uploads).any(|(it, new)| it.is_in(**at, new));
        let students = count(wanted.iter().filter(has_row).count(), "student");
        let titles = list(uploads.iter().flat_map(|it| &it.column).map(|it| quote(it)), 20);
        remarks.push(format!("Exported {students}, in {titles}."));

        let histories =
            zip(columns, zip(uploads, withdrawn)).map(|(mut column, (upload, gone))| {
                column.history.withdraw(&gone);
                column.history.sent.extend(upload.sent);
                column.history.column = upload.column;
                (column.store, column.history)
            });
        Ok(TermExport { bytes, remarks, format: format.name, histories: histories.collect() })
    }

    /// An excuse changes the total, so the course must know of each one that `gradebook` has.
    fn check_excuses(&self, gradebook: &Roster, columns: &[UploadColumn]) -> Result<()> {
        let people = &self.course.people;
        let class = Vec::from_iter(people.iter().map(|it| (it.id.as_str(), &it.student)));
        let matches = gradebook.match_class(&class, self.course.roster.platform);
        for column in columns.iter().filter(|it| it.graded.is_some()) {
            let rows = excused_rows(gradebook, &column.title);
            let counted =
                zip(people, zip(&matches, &column.cells)).filter(|(_, (found, (_, cell)))| {
                    cell.score.is_some()
                        && matches!(found, Match::Row(it) if rows.contains(&it.row))
                });
            let ids = one_line(&list(counted.map(|it| &it.0.id), 20));
            ensure!(
                ids.is_empty(),
                "{} excuses {ids} from {}, and the course counts that work: add them to its `excused`",
                gradebook.sheet.name,
                column.title
            );
        }
        Ok(())
    }

    fn upload_columns<'a>(
        &'a self,
        request: &ExportRequest,
        TermGrades { book, columns }: &'a TermGrades,
    ) -> Result<Vec<UploadColumn<'a>>> {
        let (course, now) = (&self.course, Timestamp::now().as_second());
        let history = |store: &Store, title: &str| -> Result<Exported> {
            let last = store.read(|facts| facts.get(Kind::Export, request.format.name))?;
            let last: Exported = last.unwrap_or_default();
            let (column, last_column) = (Some(title.to_owned()), last.column.clone());
            let options = UploadOptions { column, last_column, ..UploadOptions::default() };
            let unsent = Exported { column: last.column.clone(), ..Exported::default() };
            Ok(if options.changes_column(request.format) { unsent } else { last })
        };
        let mut all = Vec::new();
        let mut rows = vec![vec![Cell::default(); columns.len()]; course.people.len()];
        for (at, assignment) in course.assignments.iter().enumerate() {
            let Some(column) = columns[at].as_ref().filter(|_| book.headings[at].is_released)
            else {
                continue;
            };
            let (shown, behind) = (self.shown(at)?, self.behind_earlier(at, columns)?);
            let mut cells = Vec::new();
            for ((person, row), own) in course.people.iter().zip(&book.rows).zip(&mut rows) {
                let cell = &row.cells[at];
                if !cell.is_final()
                    || shown.contains_key(&person.id)
                    || (assignment.may_be_shown(cell, now) && !behind.contains(&person.id))
                {
                    own[at] = cell.clone();
                }
                let member = column.entries.get(&person.id).map(|it| &it.member);
                let id = member.filter(|it| !it.is_empty()).unwrap_or(&person.id);
                cells.push((id.clone(), own[at].clone()));
            }
            let (store, title) = (&*self.stores[at], assignment.keys.column().to_owned());
            let history = history(store, &title)?;
            all.push(UploadColumn {
                title,
                max_score: column.max_score,
                graded: Some(column),
                store,
                history,
                cells,
            });
        }
        ensure!(
            !all.is_empty(),
            "no assignment is released: run `grader course release`, or export one with --assignment"
        );
        if let Some(title) = &request.options.column {
            let cells = course.people.iter().zip(&rows).map(|(person, cells)| {
                let score = course.total(&book.headings, cells).percent;
                (person.id.clone(), Cell { score, ..Cell::default() })
            });
            let (store, history) = (&self.store, history(&self.store, title)?);
            all.push(UploadColumn {
                title: title.clone(),
                max_score: 100.0,
                graded: None,
                store,
                history,
                cells: cells.collect(),
            });
        }
        Ok(all)
    }

    /// The places of the students whose rows may leave.
    fn wanted(
        &self,
        request: &ExportRequest,
        columns: &[UploadColumn],
        remarks: &mut Vec<String>,
    ) -> Result<BTreeSet<usize>> {
        let people = &self.course.people;
        let only = request.release.only.iter().map(|label| Ok(self.course.person(label)?.row));
        let only = only.collect::<Result<Vec<_>>>()?;
        let asked =
            (0..people.len()).filter(|&at| only.is_empty() || only.contains(&people[at].row));
        let open_in = |at: usize| columns.iter().find(|column| !column.cells[at].1.is_final());
        let (wanted, open): (BTreeSet<_>, _) = asked.partition(|&at| open_in(at).is_none());
        let open = open
            .iter()
            .flat_map(|&at| Some(format!("{} in {}", people[at].id, open_in(at)?.title)));
        let open = Vec::from_iter(open);
        ensure!(
            open.is_empty() || request.release.final_only,
            "nothing was sent, because some grades are held or pending: {}. `grader holds` lists \
             the holds, and --final-only sends the other students",
            one_line(&list(&open, 10))
        );
        remarks.extend(left_out("a grade of theirs is not final", open.iter().map(String::as_str)));
        Ok(wanted)
    }

    fn write_column(
        &self,
        column: &UploadColumn,
        wanted: &BTreeSet<usize>,
        request: &ExportRequest,
        roster: Option<&Roster>,
    ) -> Result<Upload> {
        let mut results = Results {
            assignment: column.title.clone(),
            platform: self.course.roster.platform,
            ..Results::default()
        };
        let mut options = UploadOptions {
            column: Some(column.title.clone()),
            max_score: column.max_score,
            final_only: request.release.final_only,
            may_lack_students: request.roster.is_some(),
            history: column.history.sent.clone(),
            last_column: column.history.column.clone(),
            is_courses_column: column.graded.is_some(),
            download: column.graded.and_then(|it| it.download),
            ..UploadOptions::default()
        };
        // Only Canvas has a way to excuse a student in a file.
        let can_excuse = request.format.platform() == Some(Platform::Canvas);
        let mut to_excuse = Vec::new();
        for (at, (Person { id: person_id, student, .. }, (id, cell))) in
            self.course.people.iter().zip(&column.cells).enumerate()
        {
            let earned = column.graded.and_then(|it| it.entries.get(person_id)?.earned.clone());
            let Earned { partners, return_prefix, .. } = earned.unwrap_or_default();
            let result = SubmissionResult {
                id: id.clone(),
                student: Student { return_prefix, ..student.clone() },
                partners,
                score: cell.score.unwrap_or_default(),
                max_score: column.max_score,
                ..SubmissionResult::default()
            };
            let is_excused = cell.standing == Standing::Excused && wanted.contains(&at);
            to_excuse.extend(is_excused.then_some(person_id));
            options.excused.extend(is_excused.then(|| id.clone()));
            if (is_excused && can_excuse) || (cell.score.is_some() && wanted.contains(&at)) {
                results.submissions.push(result);
            } else {
                options.classmates.push(result);
            }
        }
        let mut upload = whole_term::write_column(request.format, &results, roster, &options)?;
        if !can_excuse && !to_excuse.is_empty() {
            let ids = list(to_excuse, 20);
            upload.warnings.push(format!("excuse {ids} from {} on the platform", column.title));
        }
        Ok(upload)
    }
}

/// The columns' warnings and notes. One that several columns share is given once.
fn remarks_on(
    columns: &[UploadColumn],
    uploads: &[Upload],
    withdrawn: &[Vec<String>],
) -> Vec<String> {
    let (mut warnings, mut notes) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
    for (column, (upload, gone)) in zip(columns, zip(uploads, withdrawn)) {
        warnings.extend(upload.warnings.iter().cloned());
        let ids = list(gone, 20);
        warnings.extend((!ids.is_empty()).then(|| {
            format!(
                "an earlier export had a grade in {} for {ids}, who now has none: remove it on the \
                 platform",
                column.title
            )
        }));
        upload.notes.iter().for_each(|note| notes.entry(note).or_default().push(&column.title));
    }
    let notes = notes.into_iter().map(|(note, titles)| format!("{}: {note}", list(titles, 20)));
    warnings.into_iter().map(|it| format!("warning: {it}")).chain(notes).collect()
}

fn left_out<'a>(why: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names = list(names, 20);
    (!names.is_empty()).then(|| one_line(&format!("Left out, because {why}: {names}.")))
}
