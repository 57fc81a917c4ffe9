//! Facts for the person who marks style, format and the write-up.

use std::collections::BTreeSet;

use globset::GlobBuilder;

use crate::build::Prepared;
use crate::model::{Evidence, Tree, extension, file_name};
use crate::text::{clip, count, decode, list, one_line};

pub fn gather(wanted: &Evidence, hand_in: &Tree, prepared: &Prepared, log: &str) -> Vec<String> {
    let mut facts = Vec::new();
    let missing: Vec<_> = wanted.required.iter().filter(|name| !holds(hand_in, name)).collect();
    if !missing.is_empty() {
        facts.push(format!("missing: {}", list(missing, 10)));
    }
    if !prepared.replaced.is_empty() {
        facts.push(format!("differs from the instructor's: {}", list(&prepared.replaced, 10)));
    }
    let warnings: BTreeSet<_> = log.lines().filter(|line| line.contains(": warning: ")).collect();
    if let Some(first) = warnings.first() {
        let first = one_line(&clip(first, 160));
        facts.push(format!("{}, such as {first}", count(warnings.len(), "compiler warning")));
    }
    if !wanted.table_rows.is_empty() {
        facts.extend(table(hand_in, &wanted.table_rows));
    }
    facts
}

fn holds(files: &Tree, pattern: &str) -> bool {
    let Ok(glob) = GlobBuilder::new(pattern).case_insensitive(true).build() else { return false };
    let glob = glob.compile_matcher();
    files.paths().any(|path| glob.is_match(path) || glob.is_match(file_name(path)))
}

fn table(files: &Tree, rows: &[u32]) -> Option<String> {
    let readmes =
        files.files().filter(|(path, _)| file_name(path).to_lowercase().starts_with("readme"));
    let lacking = |(path, bytes): (&str, &bytes::Bytes)| {
        let found: BTreeSet<_> = decode(bytes).lines().filter_map(row_label).collect();
        (
            rows.iter().filter(|row| !found.contains(row)).map(u32::to_string).collect::<Vec<_>>(),
            path.to_owned(),
        )
    };
    let (missing, path) = readmes.map(lacking).min_by_key(|(missing, _)| missing.len())?;
    let name = one_line(&path);
    Some(match missing.len() {
        0 => format!("{name} has the {}-row table", rows.len()),
        _ if ["pdf", "docx", "odt"].contains(&extension(&path).as_str()) => {
            format!("{name} is not plain text: look for the table in it")
        }
        n if n == rows.len() => format!("{name} has no table"),
        _ => format!("the table in {name} lacks the rows for {}", list(missing, 10)),
    })
}

/// The first number on a line, where that line also holds a measurement.
fn row_label(line: &str) -> Option<u32> {
    let line = line.replace("1,0", "10");
    let mut numbers =
        line.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|run| !run.is_empty());
    let label = numbers.next()?.parse().ok();
    numbers.next().and(label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_counts_only_when_it_is_filled_in() {
        let fact = |text: &'static str| {
            table(&Tree::from_iter([("readme.md", text)]), &[10, 1000]).unwrap()
        };
        assert_eq!(fact("| 10 | 0.01 |\r\n1,000\t2.5 s"), "readme.md has the 2-row table");
        assert_eq!(
            fact("| 10 | 0.01 |\n| 1000 | |"),
            "the table in readme.md lacks the rows for 1000"
        );
        assert_eq!(fact("Hello"), "readme.md has no table");
    }
}
