//! Moodle's offline grading worksheet, with the grades filled in.

use anyhow::{Context, Result, bail, ensure};

use crate::platform::gradebook::{Gradebook, Table, parse_number, to_csv_keeping};
use crate::platform::upload::{Bonus, Options, Upload};
use crate::roster::Roster;
use model::text::{list, points, quote};
use model::{Platform, Results};

/// The file's bytes. Warnings, and the students who are left out, go into `upload`.
pub fn write(
    results: &Results,
    roster: Option<&Roster>,
    options: &Options,
    upload: &mut Upload,
) -> Result<Vec<u8>> {
    let Some(roster) = roster else {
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
    let mut gradebook = Gradebook::new(results, roster, upload)?;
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
        .unwrap_or(gradebook.results.max_score())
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
fn fill_in(gradebook: &Gradebook, column: usize, options: &Options) -> Table {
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
