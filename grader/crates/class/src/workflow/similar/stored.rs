//! The folder `similar/`: what a comparison found, as JSON, and the pages that are made from it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::standing::{current, latest_versions};
use crate::marks::Board;
use crate::report::html::{self, Site};
use crate::workflow::batch::GradedClass;
use engine::files::{read_json, write_derived};
use model::{LeftOut, SimilarGroup, SimilarityReport, extension, stem};
use source::similarity::Comparison;

/// The folder of the pages, in a batch's folder.
pub const SIMILAR: &str = "similar";
const INDEX: &str = "index.html";
const REPORT: &str = "report.json";
const WHOLE_CLASS: &str = "class.json";

/// What only the index needs. It grows with the class, so the report does not hold it.
#[derive(Default, Serialize, Deserialize)]
struct WholeClass {
    left_out: Vec<LeftOut>,
    /// A hash of each student's latest code, at the time of the comparison.
    versions: BTreeMap<String, String>,
}

/// The report of the last comparison in a batch's folder, with every entry that it had.
pub fn last_report(folder: &Path) -> Option<SimilarityReport> {
    read_json(&folder.join(SIMILAR).join(REPORT)).ok()
}

/// The report is written last, so a reader never finds an entry without its evidence.
pub(super) fn save(
    class: &GradedClass,
    report: &SimilarityReport,
    comparison: &Comparison,
) -> Result<()> {
    let folder = class.folder().join(SIMILAR);
    report.listed.par_iter().try_for_each(|group| {
        write_derived(
            &evidence_path(class, group),
            serde_json::to_vec(&comparison.evidence(group))?,
        )
    })?;
    let whole = WholeClass { left_out: comparison.left_out(), versions: latest_versions(class) };
    write_derived(&folder.join(WHOLE_CLASS), serde_json::to_vec(&whole)?)?;
    write_derived(&folder.join(REPORT), serde_json::to_vec(report)?)?;
    remove_unlisted(&folder, report, "json");
    Ok(())
}

/// The page called `name`: `index.html`, or `KEY.html` for one of the report's entries.
pub fn page(
    site: &Site,
    class: &GradedClass,
    report: &SimilarityReport,
    name: &str,
) -> Result<Option<String>> {
    let pages = html::similar::Pages { site, enrolment: class.enrolment(), report };
    // Any derived file may be deleted. The pages then do without it.
    if name == INDEX {
        let path = class.folder().join(SIMILAR).join(WHOLE_CLASS);
        let then: WholeClass = read_json(&path).unwrap_or_default();
        let mut latest = latest_versions(class);
        latest.retain(|id, version| then.versions.get(id) != Some(version));
        return Ok(Some(pages.index(&then.left_out, &Vec::from_iter(latest.into_keys()))?));
    }
    let Some(group) = report.listed.iter().find(|it| page_name(it) == name) else {
        return Ok(None);
    };
    Ok(Some(pages.group(group, read_json(&evidence_path(class, group)).ok().as_ref())?))
}

/// Brings the pages that are files up to date. The class page links to them before there is a comparison.
pub fn update_pages(class: &GradedClass, board: &Board) -> Result<()> {
    let index = class.folder().join(SIMILAR).join(INDEX);
    match current(class, board) {
        Some(report) => write_pages(class, &report),
        None if index.exists() => Ok(()),
        None => {
            write_derived(&index, html::similar::none(&Site::of_files(&class.settings.assignment))?)
        }
    }
}

/// Writes the pages of `report` as files, and removes those of any other entry.
pub(super) fn write_pages(class: &GradedClass, report: &SimilarityReport) -> Result<()> {
    let site = &Site::of_files(&class.settings.assignment);
    let folder = class.folder().join(SIMILAR);
    let names = Vec::from_iter(report.listed.iter().map(page_name).chain([INDEX.to_owned()]));
    names.par_iter().try_for_each(|name| {
        write_derived(&folder.join(name), page(site, class, report, name)?.unwrap_or_default())
    })?;
    remove_unlisted(&folder, report, "html");
    Ok(())
}

fn page_name(group: &SimilarGroup) -> String {
    format!("{}.html", group.key())
}

fn evidence_path(class: &GradedClass, group: &SimilarGroup) -> PathBuf {
    class.folder().join(SIMILAR).join(format!("{}.json", group.key()))
}

/// Removes each file with this ending that is named like a key, and is for no entry of `report`.
fn remove_unlisted(folder: &Path, report: &SimilarityReport, ending: &str) {
    let keys: HashSet<_> = report.listed.iter().map(SimilarGroup::key).collect();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let key = stem(&name);
        let is_key = key.len() == 16 && key.bytes().all(|it| it.is_ascii_hexdigit());
        if is_key && extension(&name) == ending && !keys.contains(key) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
