//! Moodle: its zip of submissions, and its grading worksheet, which is both roster and upload.
//!
//! The zip has `<name>_<participant id>_assignsubmission_<kind>`, as a folder or before a file's
//! name.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::gradebook::{Gradebook, Table, to_csv_keeping};
use super::scale::{Scale, parse_number};
use super::upload::{Bonus, Format, FormatKind, Upload, UploadRequest, feedback_zip};
use super::{Adapter, NamedItem, Platform, if_most_names_fit, match_names};
use crate::roster::{Listed, Roster};
use engine::date::{Edge, Moment};
use engine::intake::{Attempt, Class, ClassItem, Entry, Piece};
use engine::table::Sheet;
use model::text::{list, points, quote};
use model::{Student, SubmissionResult};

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
    fn roster_student(&self, sheet: &Sheet, row: usize, student: Student) -> Option<Student> {
        let platform_id =
            sheet.cell(row, IDENTIFIER).chars().filter(char::is_ascii_digit).collect();
        Some(Student { platform_id, ..student })
    }

    /// The dates of each extension, and of each override that is later than someone else's date.
    fn extensions(&self, sheet: &Sheet) -> BTreeMap<usize, Vec<String>> {
        let due = |row| Some(Moment::parse(sheet.cell(row, DUE_DATE), Edge::End).ok()?.clock);
        let earliest = sheet.filled_rows().filter_map(due).min();
        let mut dates: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for row in sheet.filled_rows() {
            let mut add = |date: &str| dates.entry(row).or_default().push(date.to_owned());
            for fact in sheet.cell(row, STATUS).split(" - ") {
                if let Some((_, date)) = fact.split_once("Extension granted until") {
                    add(date.trim_start_matches(':').trim());
                }
            }
            if due(row) > earliest {
                add(sheet.cell(row, DUE_DATE));
            }
        }
        dates
    }

    /// Whether the student uploaded files, but did not press Submit.
    fn is_draft(&self, sheet: &Sheet, row: usize) -> bool {
        sheet.cell(row, STATUS).starts_with("Draft")
    }

    fn team_name(&self, sheet: &Sheet, row: usize) -> Option<String> {
        Some(as_folder_name(sheet.cell(row, "group"))).filter(|name| !name.is_empty())
    }

    /// A team's folder has the group's name and number, and only the worksheet has its members.
    fn team_members(&self, worksheet: &Roster, team: &str) -> Vec<Student> {
        worksheet.team(&as_folder_name(team)).map(|listed| listed.student.clone()).collect()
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
    let scale = scale(&mut gradebook)?;
    let is_locked = |row| sheet.cell(row, "grade can be changed").eq_ignore_ascii_case("no");
    let is_there = |row, result: &SubmissionResult| {
        let present = parse_number(&sheet.cells(row)[column]);
        present.is_some_and(|grade| (grade - scale.grade(result)).abs() < 0.005)
    };
    let locked = gradebook.take(|row, result| is_locked(row) && !is_there(row, result));
    gradebook.upload.cannot_hold(
        options,
        locked,
        "because Moodle has locked the grade",
        "unlock it or clear its override in Moodle's gradebook, and download the worksheet again",
    )?;
    let grades = gradebook.grades(scale)?;
    let table = fill_in(sheet, column, grades, options.is_partial);
    // Moodle reads the comments back, so a mark that guards against a formula would become part of one.
    Ok(to_csv_keeping(table, sheet.column("feedback comments")))
}

/// How scores become grades. Moodle silently skips a grade above its maximum, so this fails if
/// there is a bonus and the user has not said what to do with it.
fn scale(gradebook: &mut Gradebook) -> Result<Scale> {
    let (sheet, options) = (gradebook.sheet, gradebook.request.options);
    let mut maxima = sheet.filled_rows().map(|row| sheet.cell(row, "maximum grade"));
    let scale = Scale::read(maxima.find(|cell| !cell.is_empty()).unwrap_or_default(), &sheet.name)?;
    let usual = options.max_score;
    let maximum = scale.maximum().unwrap_or(usual);
    let results = || gradebook.graded.values().copied();
    let with_bonus = results().map(score_with_whole_bonus).fold(usual, f64::max);
    let is_raised = usual < maximum && (maximum <= with_bonus || options.kept_bonus);
    let above: Vec<_> = results()
        .filter(|result| scale.grade(result) > maximum)
        .map(|result| format!("{} ({})", result.id, points(scale.grade(result))))
        .collect();
    let [name, most, usual_text, raised] =
        [sheet.name.clone(), points(maximum), points(usual), points(with_bonus)];
    match options.bonus {
        None if is_raised => bail!(
            "the maximum in {name} is {most}, and the suite's is {usual_text}, or {raised} with its \
             bonus. Pass --bonus keep if you raised the maximum for the bonus, or --bonus cap to \
             scale the scores to {most}"
        ),
        None if !above.is_empty() => bail!(
            "Moodle silently skips a grade above its maximum of {most}, as for {}. Pass --bonus cap \
             to upload the maximum, or set it to {raised} in Moodle and pass --bonus keep",
            list(&above, 3)
        ),
        Some(Bonus::Cap) => {
            if !above.is_empty() {
                let note = format!("These grades are capped at {most}: {}.", list(&above, 5));
                gradebook.upload.notes.push(note);
            }
            Ok(scale.capped_at(maximum))
        }
        Some(Bonus::Keep) if with_bonus > usual => {
            // Such a maximum is not the suite's with room for a bonus. It is another scale.
            ensure!(
                (usual..=2.0 * with_bonus).contains(&maximum),
                "--bonus keep uploads the suite's own points, out of {usual_text}, but the maximum \
                 in {name} is {most}: set it to {raised} in Moodle and download the worksheet \
                 again, or pass --bonus cap to scale the scores"
            );
            let above: Vec<_> =
                results().filter(|it| it.score > maximum).map(|it| &it.id).collect();
            gradebook.upload.notes.push(format!(
                "With --bonus keep, the scores stay out of the suite's {usual_text}. The \
                 worksheet's maximum is {most}."
            ));
            if !above.is_empty() {
                let warning =
                    format!("raise the maximum first, or Moodle skips {}", list(above, 5));
                gradebook.upload.warnings.push(warning);
            }
            Ok(Scale::to(usual))
        }
        None | Some(Bonus::Keep) => Ok(scale),
    }
}

/// The most that the student could have scored.
fn score_with_whole_bonus(result: &SubmissionResult) -> f64 {
    let bonus: f64 = result.parts.iter().filter(|it| it.bonus).map(|it| it.max_score).sum();
    result.score.max(result.max_score + bonus)
}

/// The worksheet with each grade in `column`. A partial upload has only the graded rows.
fn fill_in(
    sheet: &Sheet,
    column: usize,
    mut grades: BTreeMap<usize, String>,
    is_partial: bool,
) -> Table {
    let mut table = vec![sheet.headings().to_vec()];
    for row in sheet.filled_rows() {
        let mut cells = sheet.cells(row);
        if let Some(grade) = grades.remove(&row) {
            cells[column] = grade;
        } else if is_partial {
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
