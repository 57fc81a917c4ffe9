//! Canvas: its zip of submissions, and its gradebook's export and import. `api` is its client.
//!
//! The zip has `<name>[_LATE]_<user id>_<attachment id>_<file>`, all in one folder.

#[cfg(feature = "canvas")]
pub mod api;
pub mod pulled;

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};

use super::gradebook::{
    GradeColumn, Gradebook, Table, likely_login, parse_number, text_row, to_csv,
    warn_of_unknown_ids,
};
use super::upload::{Format, FormatKind, Upload, UploadRequest, feedback_zip};
use super::{Adapter, NamedItem, Platform, if_most_names_fit, match_names};
use crate::Results;
use crate::roster::{Roster, student_ignoring_id_column};
use engine::build::numbered::{is_code, possible_names};
use engine::intake::{Attempt, Class, ClassItem, Entry, Piece, is_archive};
use engine::table::{Sheet, plain_heading};
use model::text::{decode, has_word, list, points};
use model::{BuildSpec, EnrolmentNotice, IntakeNotice, RestoredName, Student, Tree, stem};
use source::imports::imported_files;

const NAMES: &str = r"(?x)^ (?: (?<late_anonymous>LATE_)? anon_(?<anonymous>[[:alnum:]]+)
                             | (?<name>\w*?) (?<late>_LATE|_late)? _(?<user>[0-9]+) )
                       _ (?: (?<attachment>[0-9]+)_(?<file>.+) | (?<typed>text\.html|link\.html) ) $";

/// The same, where the name ends with a number, as that of the group `Team_1` does.
const NUMBERED_NAMES: &str = r"(?x)^ (?<name>\w*?_[0-9]+) (?<late>_LATE|_late)? _(?<user>[0-9]+)
                                _(?<attachment>[0-9]+)_(?<file>.+) $";
/// The account with which a teacher tries the student's view.
const TEST_STUDENT: &str = "studenttest";
const POINTS_POSSIBLE: &str = "Points Possible";

/// The adapter for Canvas.
pub struct Canvas;

impl Adapter for Canvas {
    fn name(&self) -> &'static str {
        "Canvas"
    }

    fn formats(&self) -> &'static [Format] {
        &[
            Format {
                name: "canvas",
                help: "A CSV file for the gradebook's Import",
                kind: FormatKind::Gradebook,
                write: write_upload,
            },
            Format {
                name: "canvas-feedback",
                help: "A zip of feedback pages, for Re-Upload Submissions",
                kind: FormatKind::FeedbackZip,
                write: write_feedback,
            },
        ]
    }

    fn read_download(&self, items: &[ClassItem]) -> Result<Option<Class>> {
        let (files, strays) = match_names(items, NAMES);
        let entries = entries(files);
        Ok(if most_share_a_user_id(&entries) { None } else { if_most_names_fit(entries, strays) })
    }

    /// `team_1_1001_501_sum.py` may be user 1's or user 1001's. The roster says which.
    fn fit_to_roster(&self, class: &mut Class, roster: Option<&Roster>) {
        let is_listed = |id: &str| {
            roster.is_some_and(|it| it.people.iter().any(|it| it.student.platform_id == id))
        };
        let mut regrouped = Vec::new();
        let mut ambiguous = Vec::new();
        class.entries.retain(|entry| {
            let pieces = entry.attempts.iter().flat_map(|attempt| &attempt.pieces);
            let items: Vec<_> = pieces.map(|piece| piece.item.clone()).collect();
            let (other_reading, rest) = match_names(&items, NUMBERED_NAMES);
            let Some(user) =
                other_reading.first().map(|it| it.part("user")).filter(|_| rest.is_empty())
            else {
                return true;
            };
            let own = &entry.student.platform_id;
            if is_listed(user) && !(is_listed(own) && has_name_on(roster, &entry.student)) {
                regrouped.extend(entries(other_reading));
                return false;
            }
            if roster.is_none() && own.len() < user.len() && own.len() <= 2 {
                ambiguous.push(entry.id.clone());
            }
            true
        });
        class.entries.extend(regrouped);
        class.entries.sort_by(|a, b| a.id.cmp(&b.id));
        if !ambiguous.is_empty() {
            class.warnings.push(EnrolmentNotice::AmbiguousFileNames(ambiguous));
        }
    }

    fn is_own_roster(&self, sheet: &Sheet) -> bool {
        let has_names = sheet.column("student").is_some() || sheet.column("lastname").is_some();
        has_names && sheet.column("id").is_some() && sheet.column("section").is_some()
    }

    /// `None` for a row of Canvas's own, such as "Points Possible".
    fn roster_student(&self, sheet: &Sheet, row: usize) -> Option<Student> {
        let mut student = student_ignoring_id_column(sheet, row);
        student.platform_id = sheet.first_cell(row, &["id"]);
        let has_only_a_name = student.platform_id.is_empty() && student.label() == student.name;
        if has_only_a_name || is_test_student(&student.name) { None } else { Some(student) }
    }

    fn ids_match_other_rosters(&self) -> bool {
        true
    }

    /// A heading ends like `(123)`.
    fn column_title<'a>(&self, heading: &'a str) -> Option<&'a str> {
        let (title, id) = heading.rsplit_once('(')?;
        id.trim().strip_suffix(')')?.parse::<u64>().is_ok().then_some(title)
    }
}

/// Whether the name is that of the account with which a teacher tries the student's view.
fn is_test_student(name: &str) -> bool {
    ["Student, Test", "Test Student"].contains(&name)
}

fn has_name_on(roster: Option<&Roster>, student: &Student) -> bool {
    let by_name = Student { name: student.name.clone(), ..Student::default() };
    roster.is_some_and(|roster| roster.find("", &by_name, None).is_some())
}

fn entries(mut files: Vec<NamedItem>) -> Vec<Entry> {
    files.retain(|file| file.part("name") != TEST_STUDENT);
    // A later upload has a higher attachment id.
    files.sort_by_key(|file| file.part("attachment").parse::<u64>().ok());
    let mut students: BTreeMap<String, (Student, Attempt)> = BTreeMap::new();
    for file in &files {
        let (student, attempt) = students.entry(entry_name(file)).or_default();
        add_file(file, student, attempt);
    }
    students
        .into_iter()
        .map(|(name, (student, attempt))| Entry::new(&name, student, vec![attempt]))
        .collect()
}

fn entry_name(file: &NamedItem) -> String {
    if file.part("user").is_empty() {
        format!("anon_{}", file.part("anonymous"))
    } else {
        format!("{}_{}", file.part("name"), file.part("user"))
    }
}

fn add_file(file: &NamedItem, student: &mut Student, attempt: &mut Attempt) {
    student.name = file.part("name").to_owned();
    student.platform_id = file.part("user").to_owned();
    let mut path = file.part("file");
    if path.is_empty() {
        // The student typed a text or a link, so there is no attachment to reply to.
        path = file.part("typed");
    } else {
        let name = &file.item.name;
        student.return_prefix = name[..name.len() - path.len()].to_owned();
    }
    attempt.flagged_late = !file.part("late").is_empty() || !file.part("late_anonymous").is_empty();
    attempt.restore_names = Some(restore_names);
    attempt.pieces.push(Piece { path: path.to_owned(), item: file.item.clone() });
}

/// Names such as `ada_2026_03_hw.zip` fit the pattern too, but share their "user id".
fn most_share_a_user_id(entries: &[Entry]) -> bool {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for entry in entries {
        if !entry.student.platform_id.is_empty() {
            *counts.entry(&entry.student.platform_id).or_default() += 1;
        }
    }
    let with_an_id: usize = counts.values().sum();
    let sharing: usize = counts.values().filter(|&&count| count > 1).sum();
    sharing * 2 > with_an_id
}

fn write_upload(request: &UploadRequest, upload: &mut Upload) -> Result<Vec<u8>> {
    let table = match request.roster {
        Some(roster) => with_roster(request, roster, upload)?,
        None => without_roster(request, upload),
    };
    warn_of_uneven_groups(request.results, upload);
    let starts_with_last_name = table[0][0].eq_ignore_ascii_case("lastname");
    let bytes = to_csv(table);
    // Canvas compares this heading exactly, and refuses it after a byte-order mark.
    match bytes.strip_prefix("\u{feff}".as_bytes()).filter(|_| starts_with_last_name) {
        Some(plain) => Ok(plain.to_vec()),
        None => Ok(bytes),
    }
}

fn warn_of_uneven_groups(results: &Results, upload: &mut Upload) {
    let scores: HashMap<_, _> = results.submissions.iter().map(|it| (&it.id, it.score)).collect();
    let uneven = results.submissions.iter().filter(|result| {
        result.partners.iter().any(|id| scores.get(id).is_some_and(|&score| score != result.score))
    });
    let ids: Vec<_> = uneven.map(|result| &result.id).collect();
    if !ids.is_empty() {
        upload.warnings.push(format!(
            "partners have different scores ({}). In a group assignment, turn on \"Assign Grades to \
             Each Student Individually\" first, or Canvas gives them all the last one",
            list(ids, 4)
        ));
    }
}

fn with_roster(request: &UploadRequest, roster: &Roster, upload: &mut Upload) -> Result<Table> {
    let sheet = &roster.sheet;
    ensure!(
        roster.platform == Some(Platform::Canvas),
        "{} is not a Canvas gradebook export, which has Student, ID and Section columns",
        sheet.name
    );
    let mut gradebook = Gradebook::new(request, roster, upload)?;
    let column = GradeColumn::find(&mut gradebook, "section")?;
    let maximum = points_possible(sheet, &column).unwrap_or(request.options.max_score);
    gradebook.check_maximum(maximum);
    let mut table =
        vec![column.header(sheet), column.row(vec![POINTS_POSSIBLE.to_owned()], points(maximum))];
    table.extend(column.student_rows(&mut gradebook));
    Ok(table)
}

/// The column's maximum, which Canvas puts in a row above the students.
fn points_possible(sheet: &Sheet, column: &GradeColumn) -> Option<f64> {
    let index = column.index?;
    for row in sheet.filled_rows() {
        let cells = sheet.cells(row);
        if plain_heading(&cells[0]).contains("points possible") {
            return parse_number(&cells[index]);
        }
    }
    None
}

fn without_roster(request: &UploadRequest, upload: &mut Upload) -> Table {
    let UploadRequest { results, options, .. } = request;
    let title = options.column_title(results);
    upload.column = Some(title.to_owned());
    let mut table = vec![
        text_row(&["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]),
        text_row(&[POINTS_POSSIBLE, "", "", "", "", &points(options.max_score)]),
    ];
    let has_canvas_ids = results.platform == Some(Platform::Canvas);
    let mut anonymous = Vec::new();
    for result in &results.submissions {
        let student = &result.student;
        let name = if student.name.is_empty() { &result.id } else { &student.name };
        let score = points(result.score);
        if !has_canvas_ids {
            let login = likely_login(result);
            table.push(text_row(&[name, "", &student.student_id, login, "", &score]));
        } else if student.platform_id.is_empty() {
            anonymous.push(result.id.clone());
        } else {
            table.push(text_row(&[name, &student.platform_id, "", "", "", &score]));
        }
    }
    upload.leave_out(anonymous, "because the download gives no user id");
    if !has_canvas_ids {
        warn_of_unknown_ids(upload);
    }
    table
}

fn write_feedback(request: &UploadRequest, upload: &mut Upload) -> Result<Vec<u8>> {
    let advice = "Canvas gives each page the name of the student's own file, so they have to \
                  rename it to .html. `grader canvas push` sends it under its own name";
    feedback_zip(request, upload, advice)
}

/// Removes the `-1` that Canvas adds to a file name that a student has used before.
///
/// The number may also be the student's own. So no file is dropped here, and the notices let the
/// grader try the other names. `pieces` go from the earliest to the latest.
pub fn restore_names(files: &mut Tree, pieces: &[Piece], build: &BuildSpec) -> Vec<IntakeNotice> {
    let downloaded = files.clone();
    let mut families: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for piece in pieces.iter().filter(|piece| downloaded.get(&piece.path).is_some()) {
        let plain = possible_names(&piece.path).pop().unwrap_or_default();
        let family = families.entry(plain).or_default();
        family.retain(|other| *other != piece.path);
        family.push(piece.path.clone());
    }
    let mut renamed = Vec::new();
    let mut notices = Vec::new();
    for (plain, family) in families {
        let mut uploads = Vec::new();
        for name in &family {
            let original = likeliest_name(name, &family, &downloaded, build);
            if files.get(&original).is_none()
                && let Some(bytes) = files.remove(name)
            {
                files.insert(&original, bytes);
                renamed.push(RestoredName { downloaded: name.clone(), original });
            } else if *name == plain || !is_asked_for(name, name, &downloaded, build) {
                uploads.push(name.clone());
            }
        }
        // map-1.txt and map-2.txt are two files, unless something opens map.txt.
        let is_work = is_code(&plain) || is_archive(&plain, &[]);
        if uploads.len() > 1 && (is_work || is_asked_for(&plain, "", &downloaded, build)) {
            notices.push(IntakeNotice::PossibleVersions { name: plain, uploads });
        }
    }
    if !renamed.is_empty() {
        notices.insert(0, IntakeNotice::RestoredNames(renamed));
    }
    notices
}

/// The longest name that something asks for, or else the shortest that no other file could have.
fn likeliest_name(name: &str, family: &[String], files: &Tree, build: &BuildSpec) -> String {
    let others = family.iter().filter(|other| *other != name);
    let taken: Vec<_> = others.flat_map(|other| possible_names(other)).collect();
    // As random.py, a file that imports `random` would import itself.
    let imported = imported_files(name, files.get(name).map_or(&[][..], |bytes| bytes));
    let mut likeliest = name.to_owned();
    for shorter in possible_names(name).into_iter().skip(1) {
        if is_asked_for(&likeliest, name, files, build)
            || taken.contains(&shorter)
            || imported.contains(&shorter)
        {
            break;
        }
        likeliest = shorter;
    }
    likeliest
}

/// Whether the suite, or a file other than `own`, names this file or its object file.
fn is_asked_for(name: &str, own: &str, files: &Tree, build: &BuildSpec) -> bool {
    let is_suites = stem(name).eq_ignore_ascii_case(&build.program)
        || build.is_another_program(name)
        || build.harness.as_ref().is_some_and(|harness| harness.file.eq_ignore_ascii_case(name))
        || [&build.provided, &build.protected].iter().any(|given| given.find(name).is_some());
    let words = [name.to_owned(), format!("{}.o", stem(name))];
    let mut code = files.files().filter(|(path, _)| *path != own && is_code(path));
    is_suites || code.any(|(_, text)| words.iter().any(|word| has_word(&decode(text), word)))
}
