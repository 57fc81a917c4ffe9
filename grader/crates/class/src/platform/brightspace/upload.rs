//! The CSV file for the Import button of Brightspace's Grades.

use anyhow::{Context, Result};

use super::{GRADE_ENDING, LAST_HEADING};
use crate::platform::grade_column::GradeColumn;
use crate::platform::gradebook::{Gradebook, parse_number, to_csv};
use crate::platform::upload::{Options, Upload};
use crate::roster::Roster;
use model::{Platform, Results};

/// The file's bytes. Warnings, and the students who are left out, go into `upload`.
pub fn write(
    results: &Results,
    roster: Option<&Roster>,
    options: &Options,
    upload: &mut Upload,
) -> Result<Vec<u8>> {
    let roster = roster.filter(|it| it.platform == Some(Platform::Brightspace)).context(
        "the Brightspace export needs the students' ids: export Grades with names, and give that \
         file with --roster",
    )?;
    let sheet = &roster.sheet;
    let keys = ["orgdefinedid", "username"].into_iter().filter(|key| sheet.column(key).is_some());
    let last_key = keys.max_by_key(|key| sheet.column(key));
    let last_key =
        last_key.with_context(|| format!("{} has no OrgDefinedId or Username", sheet.name))?;
    let mut gradebook = Gradebook::new(results, roster, upload)?;
    let mut column = GradeColumn::find(&mut gradebook, last_key, options)?;
    if column.index.is_none() {
        column.heading += GRADE_ENDING;
    }
    if let Some((_, rest)) = column.heading.split_once("MaxPoints:")
        && let Some(maximum) = rest.split([' ', '>']).next().and_then(parse_number)
    {
        gradebook.check_maximum(maximum);
    }
    let mut table = vec![column.header(sheet)];
    table[0].push(LAST_HEADING.to_owned());
    for mut row in column.student_rows(&mut gradebook) {
        row.push("#".to_owned());
        table.push(row);
    }
    Ok(to_csv(table))
}
