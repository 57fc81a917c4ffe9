//! Tables for Canvas, Moodle and Blackboard. A student with no grade gets no cell of ours.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::upload::{Bonus, Format, Options, Upload};
use crate::model::{Platform, Results, SubmissionResult};
use crate::roster::Roster;
use crate::table::{Sheet, csv, plain_heading};
use crate::text::{list, points, quote};

type Table = Vec<Vec<String>>;

pub fn table(
    format: Format,
    results: &Results,
    roster: Option<&Roster>,
    options: &Options,
    upload: &mut Upload,
) -> Result<Vec<u8>> {
    let table = match (roster, format) {
        (None, Format::Moodle) => {
            bail!("moodle fills in the grading worksheet: download it, and name it with --roster")
        }
        (None, _) => without_roster(format, results, options, upload),
        (Some(roster), _) => {
            let name = &roster.sheet.name;
            let shape = match format {
                Format::Canvas => {
                    "a Canvas gradebook export, which has Student, ID and Section columns"
                }
                Format::Moodle => {
                    "a Moodle grading worksheet in English, which has an Identifier column"
                }
                _ => "a Blackboard download, which has a Username column",
            };
            ensure!(roster.platform == format.platform(), "{name} is not {shape}");
            let mut book = Book {
                sheet: &roster.sheet,
                graded: match_rows(results, roster, upload)?,
                results,
                options,
                upload,
            };
            if format == Format::Moodle { book.worksheet()? } else { book.one_column(format)? }
        }
    };
    // A platform's own "-" and negative numbers must go back as they came.
    let harmless = |cell: String| match cell == "-" || cell.parse::<f64>().is_ok() {
        false if cell.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{cell}"),
        _ => cell,
    };
    Ok(csv::write(table.into_iter().map(|row| row.into_iter().map(harmless)), b','))
}

fn without_roster(
    format: Format,
    results: &Results,
    options: &Options,
    upload: &mut Upload,
) -> Table {
    let title = options.column.as_ref().unwrap_or(&results.assignment);
    let (has_ids, most) = (results.platform == format.platform(), points(results.max_score()));
    let row = |cells: &[&str]| cells.iter().map(|cell| csv::inert(cell)).collect();
    let mut table: Table = match format {
        Format::Canvas => vec![
            row(&["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]),
            row(&["Points Possible", "", "", "", "", &most]),
        ],
        _ => vec![row(&["Username", title])],
    };
    let mut anonymous = Vec::new();
    for result in &results.submissions {
        let (student, score) = (&result.student, points(result.score));
        let login = [&student.login, &student.email, &result.id]
            .into_iter()
            .find(|it| !it.is_empty())
            .map_or("", |it| it);
        let name = if student.name.is_empty() { &result.id } else { &student.name };
        match (format, has_ids) {
            (Format::Canvas, true) if student.platform_id.is_empty() => {
                anonymous.push(result.id.clone())
            }
            (Format::Canvas, true) => {
                table.push(row(&[name, &student.platform_id, "", "", "", &score]))
            }
            (Format::Canvas, false) => {
                table.push(row(&[name, "", &student.student_id, login, "", &score]))
            }
            _ => table.push(row(&[login, &score])),
        }
    }
    upload.leave_out(anonymous, "because the download gives no user id");
    if !has_ids {
        upload.warnings.push(
            "the platform's ids are not known, so rows go by login or name; --roster is surer"
                .to_owned(),
        );
    }
    if format == Format::Blackboard && !title.contains('|') {
        upload.warnings.push(
            "Blackboard makes a new text column of one without its id; --roster finds the real one"
                .to_owned(),
        );
    }
    table
}

/// The result for each row of the roster that has one.
fn match_rows<'a>(
    results: &'a Results,
    roster: &Roster,
    upload: &mut Upload,
) -> Result<BTreeMap<usize, &'a SubmissionResult>> {
    let (mut graded, mut unlisted) = (BTreeMap::new(), Vec::new());
    for result in &results.submissions {
        let Some(place) = roster.find(&result.id, &result.student, results.platform) else {
            unlisted.push(result.id.clone());
            continue;
        };
        let row = roster.people[place].0;
        if let Some(other) = graded.insert(row, result) {
            let (one, other) = (quote(&result.id), quote(&other.id));
            bail!(
                "{one} and {other} are both row {} of {}: take one out of the class",
                row + 1,
                roster.sheet.name
            );
        }
    }
    ensure!(
        !graded.is_empty() || unlisted.is_empty(),
        "nobody who was graded is on {}",
        roster.sheet.name
    );
    upload.leave_out(unlisted, "because the roster lacks them");
    Ok(graded)
}

struct Book<'a> {
    sheet: &'a Sheet,
    graded: BTreeMap<usize, &'a SubmissionResult>,
    results: &'a Results,
    options: &'a Options,
    upload: &'a mut Upload,
}

fn number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok()
}

impl Book<'_> {
    fn worksheet(&mut self) -> Result<Table> {
        let sheet = self.sheet;
        let heading = self.options.column.as_deref().unwrap_or("Grade");
        let grade = sheet
            .column(heading)
            .with_context(|| format!("{} has no {} column", sheet.name, quote(heading)))?;
        self.pass_over(
            |row| sheet.cell(row, "grade can be changed").eq_ignore_ascii_case("no"),
            "because Moodle has locked the grade",
        );
        let most =
            |row| number(sheet.cell(row, "maximum grade")).unwrap_or(self.results.max_score());
        let over = self.graded.iter().filter(|(row, result)| result.score > most(**row));
        let over: Vec<_> =
            over.map(|(_, result)| format!("{} ({})", result.id, points(result.score))).collect();
        match (over.is_empty(), self.options.bonus) {
            (true, _) => {}
            (_, None) => bail!(
                "Moodle silently skips a grade above its maximum, as for {}. Pass --bonus cap to upload the maximum, \
                 or raise it in Moodle and pass --bonus keep",
                list(&over, 3)
            ),
            (_, Some(Bonus::Cap)) => {
                self.upload.warnings.push(format!("capped at the maximum: {}", list(&over, 5)))
            }
            (_, Some(Bonus::Keep)) => self
                .upload
                .warnings
                .push(format!("raise the maximum first, or Moodle skips {}", list(&over, 5))),
        }
        let mut table = vec![sheet.headings().to_vec()];
        for row in sheet
            .filled_rows()
            .filter(|row| !self.options.is_partial || self.graded.contains_key(row))
        {
            let mut cells = sheet.cells(row);
            if let Some(result) = self.graded.get(&row) {
                let is_capped = self.options.bonus == Some(Bonus::Cap);
                cells[grade] =
                    points(if is_capped { result.score.min(most(row)) } else { result.score });
            }
            table.push(cells);
        }
        self.compare_maximum(self.graded.keys().next().map(|&row| most(row)));
        Ok(table)
    }

    /// The columns that say who a student is, and ours. Any other could undo a newer grade.
    fn one_column(&mut self, format: Format) -> Result<Table> {
        let (sheet, is_canvas) = (self.sheet, format.platform() == Some(Platform::Canvas));
        let last = if is_canvas { "section" } else { "username" };
        let identity = sheet.column(last).unwrap_or_default() + 1;
        let found = self.find_column(identity)?;
        let wanted = self.options.column.as_ref().unwrap_or(&self.results.assignment);
        let heading = found.map_or(wanted, |column| &sheet.headings()[column]);
        let with = |mut cells: Vec<String>, cell: String| {
            cells.truncate(identity);
            cells.push(cell);
            cells
        };
        let mut table = vec![with(sheet.headings().to_vec(), heading.clone())];
        let maxima = sheet
            .filled_rows()
            .find(|&row| plain_heading(&sheet.cells(row)[0]).contains("points possible"));
        let theirs = match is_canvas {
            true => maxima.zip(found).and_then(|(row, column)| number(&sheet.cells(row)[column])),
            false => heading
                .split_once("Pts: ")
                .and_then(|(_, rest)| number(rest.split([' ', ']']).next()?)),
        };
        if is_canvas {
            let mut cells = vec![String::new(); identity];
            cells[0] = "Points Possible".to_owned();
            table.push(with(cells, points(theirs.unwrap_or(self.results.max_score()))));
        }
        self.compare_maximum(theirs);
        let is_excused = |row| {
            found.is_some_and(|column| sheet.cells(row)[column].trim().eq_ignore_ascii_case("ex"))
        };
        self.pass_over(is_excused, "because the gradebook excuses them");
        table.extend(
            self.graded.iter().map(|(&row, result)| with(sheet.cells(row), points(result.score))),
        );
        Ok(table)
    }

    /// `None` where the gradebook has no column for the assignment yet.
    fn find_column(&mut self, from: usize) -> Result<Option<usize>> {
        let (headings, name) = (self.sheet.headings(), &self.sheet.name);
        let wanted = self.options.column.as_ref().unwrap_or(&self.results.assignment);
        let squeezed = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        // Canvas ends a heading with "(123)", and Blackboard with "[Total Pts: 45 Score] |123".
        let title = |heading: &str| {
            squeezed(heading.rsplit_once(['(', '[']).map_or(heading, |(title, _)| title))
        };
        let is_total = |heading: &str| {
            ["Current ", "Final ", "Override "].iter().any(|word| heading.contains(word))
                && !heading.ends_with(')')
        };
        let columns = || (from..headings.len()).filter(|&at| !is_total(&headings[at]));
        let mut fitting: Vec<_> = columns()
            .filter(|&at| {
                [title(&headings[at]), squeezed(&headings[at])].contains(&squeezed(wanted))
            })
            .collect();
        if fitting.is_empty() {
            fitting = columns()
                .filter(|&at| squeezed(&headings[at]).contains(&squeezed(wanted)))
                .collect();
        }
        let titles = |all: &[usize]| list(all.iter().map(|&at| quote(&headings[at])), 8);
        let assignments: Vec<_> = columns()
            .filter(|&at| headings[at].ends_with(')') || headings[at].contains('|'))
            .collect();
        match fitting[..] {
            [only] => return Ok(Some(only)),
            [] if self.options.column.is_none() && !assignments.is_empty() => {
                bail!(
                    "no column of {name} is called {}: choose one of {} with --column, or name a new one",
                    quote(wanted),
                    titles(&assignments)
                )
            }
            [] => self
                .upload
                .warnings
                .push(format!("{name} has no column {}, so the upload adds one", quote(wanted))),
            _ => bail!(
                "{} could be any of {}: choose with --column",
                quote(wanted),
                titles(&fitting)
            ),
        }
        Ok(None)
    }

    fn pass_over(&mut self, is_passed_over: impl Fn(usize) -> bool, why: &str) {
        let ids = self
            .graded
            .iter()
            .filter(|(row, _)| is_passed_over(**row))
            .map(|(_, result)| result.id.clone());
        self.upload.leave_out(ids.collect(), why);
        self.graded.retain(|&row, _| !is_passed_over(row));
    }

    fn compare_maximum(&mut self, theirs: Option<f64>) {
        let ours = self.results.max_score();
        if let Some(theirs) = theirs.filter(|&theirs| theirs != ours && !self.graded.is_empty()) {
            let (theirs, ours) = (points(theirs), points(ours));
            self.upload.warnings.push(format!("the gradebook is out of {theirs} and the suite out of {ours}; scores are not scaled"));
        }
    }
}
