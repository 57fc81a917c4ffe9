//! The CSV file for the Import button of Canvas's gradebook.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::platform::grade_column::GradeColumn;
use crate::platform::gradebook::{
    Gradebook, Table, likely_login, parse_number, text_row, to_csv, warn_of_unknown_ids,
};
use crate::platform::upload::{Options, Upload};
use crate::roster::Roster;
use engine::table::{Sheet, plain_heading};
use model::text::{list, points};
use model::{Platform, Results};

const POINTS_POSSIBLE: &str = "Points Possible";

/// The file's bytes. Warnings, and the students who are left out, go into `upload`.
pub fn write(
    results: &Results,
    roster: Option<&Roster>,
    options: &Options,
    upload: &mut Upload,
) -> Result<Vec<u8>> {
    let table = match roster {
        Some(roster) => with_roster(results, roster, options, upload)?,
        None => without_roster(results, options, upload),
    };
    warn_of_uneven_groups(results, upload);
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

fn with_roster(
    results: &Results,
    roster: &Roster,
    options: &Options,
    upload: &mut Upload,
) -> Result<Table> {
    let sheet = &roster.sheet;
    ensure!(
        roster.platform == Some(Platform::Canvas),
        "{} is not a Canvas gradebook export, which has Student, ID and Section columns",
        sheet.name
    );
    let mut gradebook = Gradebook::new(results, roster, upload)?;
    let column = GradeColumn::find(&mut gradebook, "section", options)?;
    let maximum = points_possible(sheet, &column).unwrap_or(options.max_score);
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

fn without_roster(results: &Results, options: &Options, upload: &mut Upload) -> Table {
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
            table.push(text_row(&[
                name,
                "",
                &student.student_id,
                likely_login(result),
                "",
                &score,
            ]));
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
