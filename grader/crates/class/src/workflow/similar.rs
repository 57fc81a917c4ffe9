//! Compares a graded class's sources, and writes the staff's pages about them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::batch::{GradedClass, is_a_batch};
use crate::report::html;
use engine::files::{read_json, write_derived};
use engine::intake;
use engine::problem::Catalog;
use model::{BuildSpec, Pair, SimilarityReport, Tree, Work};
use source::similarity::{Comparison, Document, Scores};

/// The folder of the pages, in a batch's folder.
pub const SIMILAR: &str = "similar";
const REPORT: &str = "report.json";
/// A pair is listed from this score, if it also stands out from the class.
const LOWEST_LISTED: f64 = 0.35;
const TIMES_THE_MEDIAN: f64 = 2.0;
/// With fewer pairs than this, the median says little about chance.
const FEWEST_FOR_A_MEDIAN: u64 = 10;
const MOST_LISTED: usize = 50;

/// What else a class is compared with, and what is left out.
pub struct SimilarOptions {
    /// Other batches' folders, or plain classes.
    pub against: Vec<PathBuf>,
    /// Files or folders of code that anyone may have.
    pub base: Vec<PathBuf>,
}

/// Compares the class in `folder`. Returns the short list, and the pairs that nobody has dismissed.
pub fn compare(
    catalog: &'static Catalog,
    folder: &Path,
    options: &SimilarOptions,
) -> Result<(SimilarityReport, Vec<Pair>)> {
    let class = GradedClass::open(catalog, folder)?;
    let build = class.suite().map_or_else(|_| BuildSpec::plain(""), |it| it.build.clone());
    let own = documents_of_batch(&class, "", &build)?;
    let mut others = Vec::new();
    for path in &options.against {
        ensure!(
            fs::canonicalize(path).ok() != fs::canonicalize(folder).ok(),
            "--against names the class itself"
        );
        let found = other_documents(catalog, path, &build, folder)?;
        ensure!(!found.is_empty(), "{} holds no code to compare with", path.display());
        others.extend(found);
    }
    let base =
        options.base.iter().map(|path| read_base(path, &build)).collect::<Result<Vec<_>>>()?;
    let mut starters = class.starter_files();
    starters
        .extend(base.iter().chain(build.harness.iter().flat_map(|it| [&it.files, &it.supplied])));
    let programs = [std::slice::from_ref(&build.program), &build.other_programs].concat();

    let compared = own.len();
    let comparison = Comparison::new(own, others, &starters, &programs);
    let Scores { mut pairs, histogram } = comparison.scores();
    let board = class.stored_board()?;
    pairs.retain(|pair| !board.is_dismissed(pair));
    let is_too_small = comparison.is_too_small();
    let report = SimilarityReport {
        assignment: class.settings.assignment.clone(),
        compared,
        listed: if is_too_small { Vec::new() } else { short_list(&pairs, &histogram) },
        histogram,
        is_too_small,
        left_out: comparison.left_out(),
    };
    write_pages(folder, &report, &comparison)?;
    Ok((report, pairs))
}

/// The report of the last comparison in a batch's folder.
pub fn last_report(folder: &Path) -> Option<SimilarityReport> {
    read_json(&folder.join(SIMILAR).join(REPORT)).ok()
}

/// The file that has a listed pair side by side.
pub fn page_of(folder: &Path, pair: &Pair) -> PathBuf {
    folder.join(SIMILAR).join(format!("{}.html", pair.key()))
}

fn short_list(pairs: &[Pair], histogram: &[u64]) -> Vec<Pair> {
    let total: u64 = histogram.iter().sum();
    let mut below = 0;
    let steps_below_median = histogram.iter().take_while(|&&count| {
        below += count;
        2 * below < total
    });
    let median = steps_below_median.count() as f64 / histogram.len() as f64;
    let lowest = if total < FEWEST_FOR_A_MEDIAN { 0.0 } else { median * TIMES_THE_MEDIAN };
    let standing_out = pairs.iter().take_while(|it| it.score >= lowest.max(LOWEST_LISTED));
    standing_out.take(MOST_LISTED).cloned().collect()
}

/// Partners who submitted the same code count once, so that it does not look common.
fn documents_of_batch(
    class: &GradedClass,
    prefix: &str,
    build: &BuildSpec,
) -> Result<Vec<Document>> {
    let works = class.score_with(&*class.stored_board()?, Vec::new())?.works;
    let documents = works.par_iter().map(|(id, work)| {
        let mut document =
            document(format!("{prefix}{id}"), &class.files(class.works().get(work))?, build);
        if let Some(record) = class.record(id, work) {
            document.add_outputs(record);
        }
        document.partners.clone_from(&class.member(id)?.group);
        Ok(document)
    });
    let mut documents = documents.collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    documents.retain(|it| {
        !it.is_empty() && (it.partners.is_empty() || seen.insert((it.partners.clone(), it.hash())))
    });
    Ok(documents)
}

fn document(id: String, files: &Tree, build: &BuildSpec) -> Document {
    Document::new(id, files, &|path| build.added_language(path).is_some())
}

fn other_documents(
    catalog: &'static Catalog,
    path: &Path,
    build: &BuildSpec,
    out: &Path,
) -> Result<Vec<Document>> {
    let prefix = format!("{}/", path.to_string_lossy().trim_end_matches('/'));
    let mut documents;
    if is_a_batch(path) {
        documents = documents_of_batch(&GradedClass::open(catalog, path)?, &prefix, build)?;
    } else {
        let entries = intake::class(path, build, out, crate::platform::recognise_download)?.entries;
        let loaded = entries.par_iter().filter_map(|entry| match entry.load(build).work {
            Work::Sources(files) => Some(document(format!("{prefix}{}", entry.id), &files, build)),
            _ => None,
        });
        documents = loaded.filter(|document| !document.is_empty()).collect();
    }
    // An id of that class may also be one of ours.
    documents.iter_mut().for_each(|document| document.partners.clear());
    Ok(documents)
}

fn read_base(path: &Path, build: &BuildSpec) -> Result<Tree> {
    match intake::submission(path, build)?.work {
        Work::Sources(files) => Ok(files),
        _ => bail!("--base {} holds no source code that can be read", path.display()),
    }
}

fn write_pages(folder: &Path, report: &SimilarityReport, comparison: &Comparison) -> Result<()> {
    let pages = folder.join(SIMILAR);
    let site = &html::Site { has_similar: true, ..html::Site::of_files(&report.assignment) };
    for old in last_report(folder).iter().flat_map(|last| &last.listed) {
        let _ = fs::remove_file(page_of(folder, old));
    }
    report.listed.par_iter().try_for_each(|pair| {
        let evidence = comparison.evidence(pair).context("a pair has no documents")?;
        write_derived(&page_of(folder, pair), html::similar::pair(site, report, pair, &evidence)?)
    })?;
    write_derived(&pages.join("index.html"), html::similar::index(site, report)?)?;
    write_derived(&pages.join(REPORT), serde_json::to_vec(report)?)
}
