//! Compares a graded class's sources, and keeps the staff's pages about them up to date.

mod inputs;
mod standing;
mod stored;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::batch::GradedClass;
use engine::problem::Catalog;
use model::{BuildSpec, LeftOut, Pair, SimilarityReport};
use source::similarity::{Comparison, Scores};
pub use standing::{current, dismissal};
pub use stored::{SIMILAR, last_report, page, update_pages};

const MOST_LISTED: usize = 50;

/// What else a class is compared with, and what is left out.
pub struct SimilarOptions {
    /// Other batches' folders, or plain classes.
    pub against: Vec<PathBuf>,
    /// Files or folders of code that anyone may have.
    pub base: Vec<PathBuf>,
}

impl SimilarOptions {
    fn flags(&self) -> Vec<String> {
        let flags = [("--against", &self.against), ("--base", &self.base)].into_iter();
        let each = flags.flat_map(|(flag, paths)| paths.iter().map(move |path| (flag, path)));
        each.map(|(flag, path)| model::shell::words([flag, &path.to_string_lossy()])).collect()
    }
}

/// What [`compare`] found, without anything that a marker has dismissed.
pub struct Findings {
    pub class: GradedClass,
    pub report: SimilarityReport,
    /// The likeliest is first.
    pub pairs: Vec<Pair>,
    pub left_out: Vec<LeftOut>,
    /// The flags that the last comparison had, and this one lacks.
    pub forgotten: Vec<String>,
}

impl Findings {
    /// How many of the first `pairs` score as high as the list goes.
    pub fn listed_pairs(&self) -> usize {
        let listed = &self.report.listed;
        let is_listed = |pair: &&Pair| {
            listed.last().is_some_and(|last| pair.score > last.score)
                || listed.iter().any(|group| group.has(pair))
        };
        self.pairs.iter().take_while(is_listed).count()
    }
}

/// Compares the class in `folder`, and writes the pages.
pub fn compare(
    catalog: &'static Catalog,
    folder: &Path,
    options: &SimilarOptions,
) -> Result<Findings> {
    let class = GradedClass::open(catalog, folder)?;
    let board = class.stored_board()?;
    let build = class.suite().map_or_else(|_| BuildSpec::plain(""), |it| it.build.clone());
    let course = inputs::course(&class, &build, &options.base)?;
    let reader = inputs::Reader { catalog, build: &build, course: &course };
    let own = reader.batch(&class, &board, "")?;
    let mut others = Vec::new();
    for path in &options.against {
        ensure!(
            fs::canonicalize(path).ok() != fs::canonicalize(folder).ok(),
            "--against names the class itself"
        );
        let found = reader.other_class(path, folder)?;
        ensure!(!found.is_empty(), "{} holds no code to compare with", path.display());
        others.extend(found);
    }

    let compared = own.len();
    let comparison = Comparison::new(own, others, &course);
    let Scores { mut pairs, histogram, groups, is_too_small } = comparison.scores();
    // Dismissed entries are kept too, so that a marker can undo a dismissal.
    let (mut listed, mut dismissed) = (Vec::new(), Vec::new());
    for mut group in groups {
        if listed.len() == MOST_LISTED + dismissed.len() {
            break;
        }
        group.versions = standing::versions(&class, &board, &group);
        dismissed.extend(standing::is_dismissed(&group, &board).then(|| group.clone()));
        listed.push(group);
    }
    pairs
        .retain(|pair| !board.is_dismissed(pair, None) && !dismissed.iter().any(|it| it.has(pair)));
    let report = SimilarityReport {
        compared,
        listed,
        histogram,
        is_too_small,
        flags: options.flags(),
        ..Default::default()
    };
    let mut forgotten = last_report(folder).map(|last| last.flags).unwrap_or_default();
    forgotten.retain(|flag| !report.flags.contains(flag));
    stored::save(&class, &report, &comparison)?;

    let report = standing::as_it_stands(report, &class, &board);
    stored::write_pages(&class, &report)?;
    Ok(Findings { class, report, pairs, left_out: comparison.left_out(), forgotten })
}
