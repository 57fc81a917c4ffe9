//! Moodle: its zip of submissions, and its grading worksheet, which is both roster and upload.
//!
//! The zip has `<name>_<participant id>_assignsubmission_<kind>`, as a folder or before a file's
//! name.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::gradebook::{Gradebook, Table, parse_number, to_csv_keeping};
use super::upload::{
    Bonus, Format, FormatKind, Upload, UploadOptions, UploadRequest, feedback_zip,
};
use super::{Adapter, NamedItem, Platform, if_most_names_fit, match_names};
use crate::roster::{Listed, Roster, student_in};
use engine::date::{Edge, Moment};
use engine::intake::{Attempt, Class, ClassItem, Entry, Piece};
use engine::table::Sheet;
use model::Student;
use model::text::{list, points, quote};

const NAMES: &str =
    r"^(?<prefix>(?<name>.+?)(?:_(?<id>[0-9]+))?_assignsubmission_[a-z]+)(?:_(?<file>.*))?$";

/// The heading of the column whose cells read `Participant 12`.
const IDENTIFIER: &str = "identifier";
/// The heading of the column that has facts such as `Submitted for grading`, with ` - ` between.
const STATUS: &str = "status";
/// The heading of the column that a worksheet has when some student or group has an override.
const DUE_DATE: &str = "due date";

pub struct Moodle;

impl Adapter for Moodle {
    fn name(&self) -> &'static str {
        "Moodle"
    }

    fn formats(&self) -> &'static [Format] {
        &[
            Format {
                name: "moodle",
                help: "The offline grading worksheet, filled in",
                kind: FormatKind::Gradebook,
                write: write_upload,
            },
            Format {
                name: "moodle-feedback",
                help: "A zip of feedback pages, for Upload multiple feedback files",
                kind: FormatKind::FeedbackZip,
                write: write_feedback,
            },
        ]
    }

    fn read_download(&self, items: &[ClassItem]) -> Result<Option<Class>> {
        let (fitting, mut strays) = match_names(items, NAMES);
        let mut students: BTreeMap<String, (Student, Attempt)> = BTreeMap::new();
        for named in &fitting {
            let path = named.part("file");
            if path.is_empty() && !named.item.is_folder() {
                strays.push(named.item.clone());
                continue;
            }
            let (student, attempt) = students.entry(entry_name(named)).or_default();
            student.name = named.part("name").to_owned();
            student.platform_id = named.part("id").to_owned();
            if student.return_prefix.is_empty() {
                student.return_prefix = return_prefix(named);
            }
            attempt.pieces.push(Piece { path: path.to_owned(), item: named.item.clone() });
        }
        let mut entries = Vec::new();
        for (name, (student, attempt)) in students {
            entries.push(Entry::new(&name, student, vec![attempt]));
        }
        Ok(if_most_names_fit(entries, strays))
    }

    fn roster_key_headings(&self) -> &'static [&'static str] {
        &[IDENTIFIER]
    }

    /// Whether the sheet is a grading worksheet in English.
    fn is_own_roster(&self, sheet: &Sheet) -> bool {
        let has = |heading| sheet.column(heading).is_some();
        has(IDENTIFIER) && (has("grade") || has("full name") || has("last modified (grade)"))
    }

    /// A student's platform id is their participant number.
    fn roster_student(&self, sheet: &Sheet, row: usize) -> Option<Student> {
        let platform_id =
            sheet.cell(row, IDENTIFIER).chars().filter(char::is_ascii_digit).collect();
        Some(Student { platform_id, ..student_in(sheet, row) })
    }

    /// The dates of the row's extension, and of an override that is later than someone else's date.
    fn extensions<'a>(&self, sheet: &'a Sheet, row: usize) -> Vec<&'a str> {
        let mut dates = Vec::new();
        for fact in sheet.cell(row, STATUS).split(" - ") {
            if let Some((_, date)) = fact.split_once("Extension granted until") {
                dates.push(date.trim_start_matches(':').trim());
            }
        }
        if let Some(own) = due_date(sheet, row) {
            let mut others = sheet.filled_rows().filter_map(|other| due_date(sheet, other));
            if others.any(|other| other.clock < own.clock) {
                dates.push(sheet.cell(row, DUE_DATE));
            }
        }
        dates
    }

    /// Whether the student uploaded files, but did not press Submit.
    fn is_draft(&self, sheet: &Sheet, row: usize) -> bool {
        sheet.cell(row, STATUS).starts_with("Draft")
    }

    /// A team's folder has the group's name and number, and only the worksheet has its members.
    fn team_members(&self, worksheet: &Roster, team: &str) -> Vec<Student> {
        let mut members = Vec::new();
        for listed in &worksheet.people {
            if as_folder_name(worksheet.sheet.cell(listed.row, "group")) == as_folder_name(team)
                && !team.is_empty()
            {
                members.push(listed.student.clone());
            }
        }
        members
    }

    /// Whether a submission with the number of `listed` is a team's. Only a worksheet for teams has groups.
    fn is_a_team(&self, sheet: &Sheet, listed: &Listed, submitted: &Student) -> bool {
        let is_anonymous = listed.student.name.is_empty();
        let is_own_name =
            as_folder_name(&submitted.name).ends_with(&as_folder_name(&listed.student.name));
        !sheet.cell(listed.row, "group").is_empty() && !is_anonymous && !is_own_name
    }
}

fn entry_name(named: &NamedItem) -> String {
    if named.part("id").is_empty() {
        named.part("name").to_owned()
    } else {
        format!("{}_{}", named.part("name"), named.part("id"))
    }
}

/// Feedback goes back in the same layout as the download: in a folder, or after a prefix.
fn return_prefix(named: &NamedItem) -> String {
    if named.part("file").is_empty() {
        format!("{}/", named.item.name)
    } else {
        format!("{}_", named.part("prefix"))
    }
}

fn due_date(sheet: &Sheet, row: usize) -> Option<Moment> {
    Moment::parse(sheet.cell(row, DUE_DATE), Edge::End).ok()
}

/// A name without what Moodle takes out of it for a folder.
fn as_folder_name(name: &str) -> String {
    let cleaned = name.replace([':', '&', '<', '>', '"', '\'', '|', '\\', '/', '`'], "");
    cleaned.replace('_', " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn write_upload(request: &UploadRequest, upload: &mut Upload) -> Result<Vec<u8>> {
    let options = request.options;
    let Some(roster) = request.roster else {
        bail!(
            "the Moodle export needs the grading worksheet: download it, and name it with --roster"
        )
    };
    let sheet = &roster.sheet;
    ensure!(
        roster.platform == Some(Platform::Moodle),
        "{} is not a Moodle grading worksheet in English, which has an Identifier column",
        sheet.name
    );
    ensure!(
        sheet.column("scale").is_none(),
        "{} is graded on a scale, and Moodle would skip every number: set the assignment's grade \
         type to Point, and download the worksheet again",
        sheet.name
    );
    let mut gradebook = Gradebook::new(request, roster, upload)?;
    let heading = options.column.as_deref().unwrap_or("Grade");
    let column = sheet
        .column(heading)
        .with_context(|| format!("{} has no {} column", sheet.name, quote(heading)))?;
    gradebook.leave_out_rows(
        |row| sheet.cell(row, "grade can be changed").eq_ignore_ascii_case("no"),
        "because Moodle has locked the grade",
    );
    check_scores_above_maximum(&mut gradebook, options.bonus)?;
    if let Some(&row) = gradebook.graded.keys().next() {
        gradebook.check_maximum(maximum(&gradebook, row));
    }
    // Moodle reads the comments back, so a mark that guards against a formula would become part of one.
    Ok(to_csv_keeping(fill_in(&gradebook, column, options), sheet.column("feedback comments")))
}

/// The row's maximum grade or, if it has none, the suite's.
fn maximum(gradebook: &Gradebook, row: usize) -> f64 {
    parse_number(gradebook.sheet.cell(row, "maximum grade"))
        .unwrap_or(gradebook.request.results.max_score())
}

/// Fails if a score is above the maximum and the user has not said what to do with it.
fn check_scores_above_maximum(gradebook: &mut Gradebook, bonus: Option<Bonus>) -> Result<()> {
    let mut above = Vec::new();
    for (&row, result) in &gradebook.graded {
        if result.score > maximum(gradebook, row) {
            above.push(format!("{} ({})", result.id, points(result.score)));
        }
    }
    if above.is_empty() {
        return Ok(());
    }
    let warning = match bonus {
        None => bail!(
            "Moodle silently skips a grade above its maximum, as for {}. Pass --bonus cap to \
             upload the maximum, or raise it in Moodle and pass --bonus keep",
            list(&above, 3)
        ),
        Some(Bonus::Cap) => format!("these scores are capped at the maximum: {}", list(&above, 5)),
        Some(Bonus::Keep) => {
            format!("raise the maximum first, or Moodle skips {}", list(&above, 5))
        }
    };
    gradebook.upload.warnings.push(warning);
    Ok(())
}

/// The worksheet with each score in `column`. A partial upload has only the graded rows.
fn fill_in(gradebook: &Gradebook, column: usize, options: &UploadOptions) -> Table {
    let sheet = gradebook.sheet;
    let mut table = vec![sheet.headings().to_vec()];
    for row in sheet.filled_rows() {
        let mut cells = sheet.cells(row);
        if let Some(result) = gradebook.graded.get(&row) {
            let mut score = result.score;
            if options.bonus == Some(Bonus::Cap) {
                score = score.min(maximum(gradebook, row));
            }
            cells[column] = points(score);
        } else if options.is_partial {
            continue;
        }
        table.push(cells);
    }
    table
}

fn write_feedback(request: &UploadRequest, upload: &mut Upload) -> Result<Vec<u8>> {
    let advice = "upload the worksheet first. This zip changes each grade's time, and Moodle then \
                  skips the worksheet's grades as outdated";
    feedback_zip(request, upload, advice)
}
