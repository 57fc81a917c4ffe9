//! Reads the markers' logs of format 2 into the store, and finds the marks that they have lost.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::marks::Ledger;
use crate::marks::log::{Basis, Change, LogEntry, Mark};
use crate::store::{Kind, Store};
use crate::workflow::batch::run::Run;
use engine::files::read_bounded;
use model::text::{decode, list, points};
use model::{SubmissionResult, fingerprint};

const LOGS: &str = "marking";
const LARGEST_LOG: u64 = 256 << 20;

/// Adds each entry of the folder's logs that the store lacks. A marker who still has the earlier
/// release may hand in their logs after the migration.
pub fn take_in_logs(store: &Store) -> Result<()> {
    let mut entries = read(&store.folder)?;
    if !entries.is_empty() {
        let known = store.read(|facts| facts.keys(Kind::Action))?;
        entries.retain(|id, _| !known.contains_key(id));
    }
    if entries.is_empty() {
        return Ok(());
    }
    store.write(|facts| {
        let rubric = Run::last(facts)?.map(|run| run.rubric).unwrap_or_default();
        entries.values_mut().try_for_each(|entry| {
            for change in &mut entry.changes {
                change.basis = Basis::of(&change.mark, &rubric, |_| None);
            }
            entry.save(facts)
        })
    })
}

/// By id. A line that is cut or damaged becomes a doubt, since it may have been anyone's mark.
pub fn read(folder: &Path) -> Result<BTreeMap<String, LogEntry>> {
    let logs = folder.join(LOGS);
    let mut entries = BTreeMap::new();
    // Every file that is not hidden counts, because a copy may have been given another name.
    for file in WalkDir::new(&logs).follow_links(true).into_iter().filter(|_| logs.is_dir()) {
        let file = file.with_context(|| format!("cannot read {}", logs.display()))?;
        if !file.file_type().is_file() || file.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        let text = decode(&read_bounded(File::open(file.path()), file.path(), LARGEST_LOG)?);
        let mut damaged = Vec::new();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            match serde_json::from_str::<LogEntry>(line) {
                Ok(entry) => drop(entries.insert(entry.id.clone(), entry)),
                Err(_) => damaged.push((number, line)),
            }
        }
        if let Some((number, _)) = damaged.first() {
            let name = file.file_name().to_string_lossy();
            let entry = lost(
                &fingerprint(&damaged),
                &[],
                format!("{LOGS}/{name}, line {number}, is cut or damaged, so a mark may be lost"),
            );
            entries.insert(entry.id.clone(), entry);
        }
    }
    Ok(entries)
}

fn lost(hash: &str, students: &[String], message: String) -> LogEntry {
    // It sorts before every marker's entry.
    let id = format!("-lost-{hash}");
    let message = format!("{message}. Enter it again if it should count, and accept the grade");
    let mark = Mark::Lost { id: id.clone(), students: students.to_vec(), value: Some(message) };
    LogEntry {
        id,
        by: "the migration".to_owned(),
        changes: vec![Change::new(mark, Vec::new())],
        ..LogEntry::default()
    }
}

/// An entry for each student whose `stored` result has a mark that no log or sheet has ever had.
///
/// `revision` is that of the marks in the results.
pub fn lost_marks(
    folder: &Path,
    revision: &str,
    stored: &[SubmissionResult],
    ledger: &Ledger,
) -> Result<Vec<LogEntry>> {
    let no_damage: Vec<String> = Vec::new();
    let logs_hash = fingerprint(&(Vec::from_iter(read(folder)?.into_keys()), no_damage));
    if revision.len() <= logs_hash.len() || revision.ends_with(&logs_hash) {
        return Ok(Vec::new());
    }
    let mut ever: BTreeMap<&String, Vec<&Mark>> = BTreeMap::new();
    for value in ledger.log.values() {
        value.mark.students().iter().for_each(|id| ever.entry(id).or_default().push(&value.mark));
    }
    let mut entries = Vec::new();
    for result in stored {
        let group = result.partners.iter().chain([&result.id]);
        let marks: Vec<_> = group.filter_map(|id| ever.get(id)).flatten().copied().collect();
        let gone = gone_from(result, &marks, ledger);
        if !gone.is_empty() {
            let message =
                format!("the last results had {}, which no log or sheet has", list(&gone, 5));
            entries.push(lost(&fingerprint(&result.id), std::slice::from_ref(&result.id), message));
        }
    }
    Ok(entries)
}

fn gone_from(result: &SubmissionResult, marks: &[&Mark], ledger: &Ledger) -> Vec<String> {
    let was_given = |wanted: &str, number: f64| {
        marks.iter().any(|mark| match mark {
            // The items' points may have been edited since.
            Mark::Part { part, value: Some(mark), .. } => {
                part == wanted
                    && (!mark.items.is_empty() || ledger.board.score(part, mark) == number)
            }
            Mark::Override { part, value: Some(mark), .. } => {
                part == wanted && mark.points == number
            }
            Mark::Deduction { name, value, .. } => name == wanted && *value == Some(number),
            _ => false,
        })
    };
    let by_hand = result.parts.iter().filter(|it| {
        it.override_reason.is_some()
            || (it.manual && it.pending == 0.0 && !it.skipped && !it.advisory)
    });
    let is_a_rule =
        |name: &str| result.findings.iter().any(|it| it.is_rule() && it.message.starts_with(name));
    let deductions = result.deductions.iter().filter(|it| !is_a_rule(&it.name));
    let numbers =
        by_hand.map(|it| (&it.name, it.score)).chain(deductions.map(|it| (&it.name, it.points)));
    let gone = numbers.filter(|(name, number)| !was_given(name, *number));
    let mut gone: Vec<_> =
        gone.map(|(name, number)| format!("{name} ({})", points(number))).collect();
    if result.patch.is_some() && !marks.iter().any(|mark| matches!(mark, Mark::Patch { .. })) {
        gone.push("a patch".to_owned());
    }
    // Format 2's results show a marker's extension only in these words.
    let is_extended =
        result.notes.iter().any(|note| note.starts_with("the marker gave an extension"));
    if is_extended && !marks.iter().any(|mark| matches!(mark, Mark::Extension { .. })) {
        gone.push("an extension".to_owned());
    }
    gone
}
