//! Tells the course's code from the students' own, and takes it out of the comparison.
//!
//! A count of holders cannot tell them apart, because a ring of copiers has a count too. So code
//! is the course's only on evidence: the suite or `--base` has it, most of the class has it, or it
//! is a separate program that the suite does not ask for.

use std::collections::BTreeMap;
use std::hash::Hash;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::document::{Document, Feature, File};
use super::family::{Family, SMALLEST_FILE};
use super::score::MOST_HOLDERS;
use model::text::{decode, has_word};
use model::{LeftOutReason, Tree, extension, file_name, stem};

/// In a tiny class, a few copiers would be most of it.
const FEWEST_FOR_MOST: usize = 5;
/// Another version of a course's file has fewer new long runs than this. It is a few lines' worth.
const MOST_EDITED_RUNS: usize = 80;
/// How much of each example is read.
const EXAMPLE_BYTES: usize = 4096;

/// What the course is known to have given to everyone.
#[derive(Default)]
pub struct Course {
    /// The names of the programs that students have to write. The main one is first.
    programs: Vec<String>,
    features: FxHashSet<Feature>,
    example_words: FxHashSet<String>,
}

/// What most of the class has.
pub struct Common {
    pub features: FxHashSet<Feature>,
    /// The hashes of the files.
    files: FxHashSet<u64>,
}

impl Common {
    pub fn of(class: &[Document]) -> Common {
        let most = (class.len() * 2 / 3 + 1).clamp(FEWEST_FOR_MOST, MOST_HOLDERS + 1);
        let features = class.par_iter().flat_map_iter(|it| FxHashSet::from_iter(it.features()));
        let hashes = |it: &Document| FxHashSet::from_iter(it.files.iter().map(|file| file.hash));
        Common {
            features: repeated(features.collect(), most),
            files: repeated(class.iter().flat_map(hashes).collect(), most),
        }
    }
}

impl Course {
    /// A course that asks for these programs, the main one first.
    pub fn new(programs: Vec<String>) -> Course {
        Course { programs, ..Course::default() }
    }

    /// Adds code that anyone may have. `is_added` is as for [`Document::new`].
    pub fn add_code(&mut self, tree: &Tree, is_added: &dyn Fn(&str) -> bool) {
        let files = Document::new(String::new(), tree, is_added, &Course::default()).files;
        self.features.extend(files.into_iter().flat_map(|file| file.features));
    }

    /// Adds an input or an output that students can see.
    pub fn add_example(&mut self, bytes: &[u8]) {
        let text = decode(&bytes[..bytes.len().min(EXAMPLE_BYTES)]);
        self.example_words.extend(text.split_whitespace().map(str::to_owned));
    }

    /// Whether a string or a number only repeats words of the examples, as a prompt or a table does.
    pub(super) fn has_constant(&self, constant: &str) -> bool {
        let text = constant.trim_matches(['"', '\'']).replace("\\n", " ").replace("\\t", " ");
        let mut words = text.split_whitespace().peekable();
        words.peek().is_some() && words.all(|word| self.example_words.contains(word))
    }

    /// Takes out what the suite or `--base` has, and the files that most of the class has.
    pub(super) fn remove_given(&self, documents: &mut [Document], common: &Common) {
        let removed = documents.par_iter_mut().flat_map_iter(|document| {
            let paths = self.given_files(document, common);
            document.remove_files(LeftOutReason::HandedOut, |file| paths.contains(&file.path))
        });
        // What is left of those files in other submissions must not look rare now.
        let features = removed.flat_map_iter(|file| file.features);
        let mut given: FxHashSet<_> = features.filter(|it| common.features.contains(it)).collect();
        given.extend(&self.features);
        let files = documents.par_iter_mut().flat_map(|document| &mut document.files);
        files.for_each(|file| file.features.retain(|feature| !given.contains(feature)));
    }

    /// The paths of the files that are the course's, or differ from it by a few lines.
    fn given_files(&self, document: &Document, common: &Common) -> Vec<String> {
        let mut versions = Vec::new();
        for file in &document.files {
            let mut runs = file.long_runs();
            let all = runs.len();
            runs.retain(|run| !self.features.contains(run));
            let is_untouched = runs.is_empty() || common.files.contains(&file.hash);
            runs.retain(|run| !common.features.contains(run));
            if all >= SMALLEST_FILE && runs.len() < MOST_EDITED_RUNS && 4 * runs.len() <= all {
                versions.push((file, is_untouched));
            }
        }
        // In a skeleton that students fill in, a small edit is all of their work.
        let has_other_work = versions.len() < document.files.len();
        versions.retain(|&(file, is_untouched)| {
            is_untouched || (has_other_work && !self.asks_for(file))
        });
        versions.into_iter().map(|(file, _)| file.path.clone()).collect()
    }

    /// Takes out each family of files that most of its holders keep beside their work.
    pub(super) fn remove_tools(&self, documents: &mut [Document], families: &[Family]) {
        let mut given = FxHashSet::default();
        let mut tools = FxHashSet::default();
        for family in families {
            let mut is_spare_for = BTreeMap::new();
            for &(holder, file) in &family.files {
                let document = &documents[holder];
                *is_spare_for.entry(holder).or_insert(true) &=
                    self.is_spare(&document.files[file], document);
            }
            let is_graded =
                family.files.iter().any(|&(at, file)| documents[at].files[file].is_graded);
            if !is_graded
                && 2 * is_spare_for.values().filter(|&&it| it).count() > is_spare_for.len()
            {
                // What they share counts for nothing in a version that was edited further, either.
                let mut held = Vec::new();
                for &(holder, file) in &family.files {
                    let file = &documents[holder].files[file];
                    held.extend(FxHashSet::from_iter(file.features.iter().copied()));
                    tools.insert((holder, file.path.clone()));
                }
                given.extend(repeated(held, 2));
            }
        }
        documents.par_iter_mut().enumerate().for_each(|(place, document)| {
            document.remove_files(LeftOutReason::NotAskedFor, |file| {
                tools.contains(&(place, file.path.clone()))
            });
            document.keep_new_features(&given);
        });
    }

    fn asks_for(&self, file: &File) -> bool {
        file.is_graded || self.programs.iter().any(|name| file.is_named(name))
    }

    /// Whether `file` is a program of its own, in a submission that is complete without it.
    fn is_spare(&self, file: &File, document: &Document) -> bool {
        let named = |name: &String| document.files.iter().find(|file| file.is_named(name));
        let Some(main) = self.programs.first().and_then(named) else { return false };
        let ending = extension(&file.path);
        let is_foreign_script = ["py", "sh"].contains(&&*ending) && ending != extension(&main.path);
        let is_used = document.files.iter().any(|other| {
            other.path != file.path
                && extension(&other.path) == ending
                && has_word(&other.text, stem(&file.path))
        });
        // A stub or a wrapper leaves the work to another file, in any language.
        let is_wrapped =
            main.long_runs().len() < SMALLEST_FILE || main.text.contains(file_name(&file.path));
        (file.has_main || is_foreign_script)
            && !is_wrapped
            && !is_used
            && !self.asks_for(file)
            && self.programs.iter().all(|name| named(name).is_some())
    }
}

/// The values that are in `all` at least `times` times.
fn repeated<T: Copy + Ord + Hash + Send>(mut all: Vec<T>, times: usize) -> FxHashSet<T> {
    all.par_sort_unstable();
    all.chunk_by(|a, b| a == b).filter(|same| same.len() >= times).map(|same| same[0]).collect()
}
