//! Keeps `marks.csv` ready for the marker. It adds rows and columns, and changes nothing typed.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::read::{MARKS, Marks, REASON, VOID, columns, version};
use crate::files::write_whole;
use crate::model::{Results, SubmissionResult, Suite};
use crate::table::Sheet;

/// What we write in a column that is there to inform the marker.
type Fact = fn(&SubmissionResult) -> String;

/// `before` is the last run's results, which tell our own evidence cells from edited ones.
pub fn update_sheets(
    folder: &Path,
    suite: &Suite,
    marks: &Marks,
    before: &Results,
    now: &Results,
) -> Result<()> {
    let (mut sheet, rows) =
        marks.main.clone().unwrap_or_else(|| (Sheet::new(MARKS, "id"), Default::default()));
    let labels: [(_, Fact); 2] =
        [("name", |it| it.student.name.clone()), ("partners", |it| it.partners.join(", "))];
    let is_known = |label: Fact| now.submissions.iter().any(|it| !label(it).is_empty());
    let labels: Vec<_> = labels.into_iter().filter(|&(_, label)| is_known(label)).collect();
    for (heading, _) in &labels {
        sheet.add_column(heading);
    }
    let before: HashMap<_, _> = before.submissions.iter().map(|old| (&old.id, old)).collect();
    let (overrides, by_hand): (Vec<_>, Vec<_>) =
        columns(suite).into_iter().partition(|column| column.is_override);
    let [overrides, by_hand] =
        [&overrides, &by_hand].map(|all| all.iter().map(|column| column.heading.as_str()));
    for heading in
        by_hand.chain(["comment", "evidence"]).chain(overrides).chain([REASON, "version"])
    {
        let bare = heading.strip_prefix("deduct: ").unwrap_or(heading);
        if sheet.column(bare).is_none() {
            sheet.add_column(heading);
        }
    }
    for result in &now.submissions {
        let row = rows.get(&result.id).copied().unwrap_or_else(|| {
            let row = sheet.add_row();
            sheet.set(row, "id", &result.id);
            row
        });
        for &(heading, fact) in labels.iter().chain(&[("evidence", evidence as _)]) {
            let cell = sheet.cell(row, heading).trim_start_matches('\'');
            let is_untouched =
                cell.is_empty() || before.get(&result.id).is_some_and(|old| fact(old) == cell);
            if is_untouched && fact(result) != cell {
                sheet.set(row, heading, &fact(result));
            }
        }
        let is_marked = marks.students.contains_key(&result.id);
        let cell = sheet.cell(row, "version");
        if cell != version(result) && (cell.is_empty() || !is_marked) {
            sheet.set(row, "version", &version(result));
        }
    }
    if marks.main.as_ref().is_none_or(|(old, _)| *old != sheet) {
        write_whole(&folder.join(MARKS), sheet.to_bytes())?;
    }
    if !folder.join(VOID).exists() {
        write_whole(&folder.join(VOID), "case,reason\n")?;
    }
    Ok(())
}

fn evidence(result: &SubmissionResult) -> String {
    result.evidence.join("; ")
}
