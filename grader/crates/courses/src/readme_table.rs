//! The table of timings that a handout asks for in the README.

use std::collections::BTreeSet;

use model::text::decode;
use model::{EvidenceNotice, Tree, extension, file_name};

/// Looks for a table that has a filled-in row for each of `rows`. `None` if there is no README.
pub fn find(files: &Tree, rows: &[u32]) -> Option<EvidenceNotice> {
    let (readme, missing_rows) = files
        .files()
        .filter(|(path, _)| file_name(path).to_lowercase().starts_with("readme"))
        .map(|(path, bytes)| (path.to_owned(), missing_rows(&decode(bytes), rows)))
        .min_by_key(|(_, missing_rows)| missing_rows.len())?;
    Some(if missing_rows.is_empty() {
        EvidenceNotice::TableComplete { readme, rows: rows.len() }
    } else if ["pdf", "docx", "odt"].contains(&extension(&readme).as_str()) {
        EvidenceNotice::TableNotText { readme }
    } else if missing_rows.len() == rows.len() {
        EvidenceNotice::TableMissing { readme }
    } else {
        EvidenceNotice::TableIncomplete { readme, missing_rows }
    })
}

fn missing_rows(text: &str, rows: &[u32]) -> Vec<u32> {
    let found: BTreeSet<_> = text.lines().filter_map(row_label).collect();
    rows.iter().copied().filter(|row| !found.contains(row)).collect()
}

/// The first number on a line, if the line also holds a measurement.
fn row_label(line: &str) -> Option<u32> {
    // Students write the last row as 1,000.
    let line = line.replace("1,0", "10");
    let mut numbers =
        line.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|run| !run.is_empty());
    let label = numbers.next()?;
    let _measurement = numbers.next()?;
    label.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fact(text: &'static str) -> String {
        let notice = find(&Tree::from_iter([("readme.md", text)]), &[10, 1000]).unwrap();
        notice.to_string()
    }

    #[test]
    fn a_table_counts_only_when_it_is_filled_in() {
        assert_eq!(fact("| 10 | 0.01 |\r\n1,000\t2.5 s"), "readme.md has the 2-row table");
        assert_eq!(
            fact("| 10 | 0.01 |\n| 1000 | |"),
            "the table in readme.md lacks the rows for 1000"
        );
        assert_eq!(fact("Hello"), "readme.md has no table");
    }
}
