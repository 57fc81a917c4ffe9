//! The CSV file for the Upload button of Blackboard's Grade Center.

use anyhow::{Result, ensure};

use crate::platform::grade_column::GradeColumn;
use crate::platform::gradebook::{
    Gradebook, Table, likely_login, parse_number, text_row, to_csv, warn_of_unknown_ids,
};
use crate::platform::upload::{Options, Upload};
use crate::roster::Roster;
use model::text::points;
use model::{Platform, Results};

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
    Ok(to_csv(table))
}

fn with_roster(
    results: &Results,
    roster: &Roster,
    options: &Options,
    upload: &mut Upload,
) -> Result<Table> {
    ensure!(
        roster.platform == Some(Platform::Blackboard),
        "{} is not a Blackboard download, which has a Username column",
        roster.sheet.name
    );
    let mut gradebook = Gradebook::new(results, roster, upload)?;
    let column = GradeColumn::find(&mut gradebook, "username", options)?;
    if let Some(maximum) = maximum_in_heading(&column.heading) {
        gradebook.check_maximum(maximum);
    }
    let mut table = vec![column.header(&roster.sheet)];
    table.extend(column.student_rows(&mut gradebook));
    Ok(table)
}

/// The 45 in `Sum [Total Pts: 45 Score] |123`.
fn maximum_in_heading(heading: &str) -> Option<f64> {
    let (_, rest) = heading.split_once("Pts: ")?;
    parse_number(rest.split([' ', ']']).next()?)
}

fn without_roster(results: &Results, options: &Options, upload: &mut Upload) -> Table {
    let title = options.column_title(results);
    upload.column = Some(title.to_owned());
    let mut table = vec![text_row(&["Username", title])];
    for result in &results.submissions {
        table.push(text_row(&[likely_login(result), &points(result.score)]));
    }
    if results.platform != Some(Platform::Blackboard) {
        warn_of_unknown_ids(upload);
    }
    if !title.contains('|') {
        let warning = "the column's heading has no id, so Blackboard will make a new text column; \
                       pass --roster to fill in the existing column";
        upload.warnings.push(warning.to_owned());
    }
    table
}
