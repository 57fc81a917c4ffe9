//! What two submissions share: the matching passages, and the rare names, constants and comments.

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Feature, Kind, Occurrence, features_of};
use super::score::Index;
use super::{Document, MOST_TOKENS};
use crate::syntax::normal;

/// A feature is shown if its weight is at least this.
const RARE: f32 = 0.6;
/// Runs that are at most this many lines apart, on both sides, are one passage.
const LARGEST_GAP: u32 = 3;
/// A passage with less weight is not shown.
const LIGHTEST_PASSAGE: f32 = 4.0;
const MOST_PASSAGES: usize = 60;
const MOST_FEATURES: usize = 40;

/// The evidence for one pair.
pub struct PairEvidence<'a> {
    /// For each of the two, the path and the text of each file.
    pub files: [Vec<(&'a str, &'a str)>; 2],
    /// The heaviest is first.
    pub passages: Vec<[Lines; 2]>,
    /// The rarest is first.
    pub shared: Vec<Shared>,
}

/// A range of lines in one of a submission's files.
#[derive(Clone, Copy)]
pub struct Lines {
    /// The file's place in [`PairEvidence::files`].
    pub file: usize,
    pub first: u32,
    pub last: u32,
}

/// A rare feature that both have.
pub struct Shared {
    /// Such as "name".
    pub kind: &'static str,
    pub text: String,
    /// How many other submissions have it.
    pub others: usize,
}

impl<'a> PairEvidence<'a> {
    pub(super) fn new(pair: [&'a Document; 2], index: &Index) -> PairEvidence<'a> {
        let theirs: FxHashSet<_> = pair[1].features().collect();
        let mut common: FxHashSet<_> = pair[0].features().collect();
        common.retain(|it| theirs.contains(it) && index.look_up(*it).0 >= RARE);
        let [own, other] = pair.map(|document| occurrences(document, &common));
        PairEvidence {
            files: pair.map(|it| it.files.iter().map(|file| (&*file.path, &*file.text)).collect()),
            passages: passages(&own, &other, index),
            shared: shared_features(pair[0], &own, &common, index),
        }
    }
}

/// Each place where a document has one of the `wanted` features, with the place of its file.
fn occurrences<'a>(
    document: &'a Document,
    wanted: &FxHashSet<Feature>,
) -> Vec<(usize, Occurrence<'a>)> {
    let mut found = Vec::new();
    for (place, file) in document.files.iter().enumerate() {
        let (mut words, _) = normal::words(&file.path, &file.text);
        words.truncate(MOST_TOKENS);
        let all = features_of(&words).into_iter();
        found.extend(all.filter(|it| wanted.contains(&it.feature)).map(|it| (place, it)));
    }
    found
}

fn passages(
    own: &[(usize, Occurrence)],
    other: &[(usize, Occurrence)],
    index: &Index,
) -> Vec<[Lines; 2]> {
    let mut places: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for found in other {
        places.entry(found.1.feature).or_default().push(Lines::of(found));
    }
    let mut passages: Vec<([Lines; 2], f32)> = Vec::new();
    for found in own.iter().filter(|(_, it)| it.feature.is(Kind::LongRun)) {
        let here = Lines::of(found);
        let Some(copies) = places.get(&found.1.feature) else { continue };
        let weight = index.look_up(found.1.feature).0;
        if let Some(([ours, theirs], total)) = passages.last_mut()
            && ours.is_near(here)
            && let Some(&there) = copies.iter().find(|&&there| theirs.is_near(there))
        {
            ours.extend(here);
            theirs.extend(there);
            *total += weight;
        } else {
            passages.push(([here, copies[0]], weight));
        }
    }
    passages.retain(|&(_, weight)| weight >= LIGHTEST_PASSAGE);
    passages.sort_by(|a, b| b.1.total_cmp(&a.1));
    passages.into_iter().take(MOST_PASSAGES).map(|(lines, _)| lines).collect()
}

fn shared_features(
    document: &Document,
    own: &[(usize, Occurrence)],
    common: &FxHashSet<Feature>,
    index: &Index,
) -> Vec<Shared> {
    let in_files = own.iter().map(|(_, it)| (it.feature, it.text));
    let outputs = document.outputs.iter().filter(|(feature, _)| common.contains(feature));
    let mut seen = FxHashSet::default();
    let mut shared = Vec::new();
    for (feature, text) in in_files.chain(outputs.map(|(feature, case)| (*feature, case.as_str())))
    {
        let kinds = [
            (Kind::Comment, "comment"),
            (Kind::Constant, "constant"),
            (Kind::Output, "wrong output on"),
            (Kind::Name, "name"),
        ];
        if let Some(rank) = kinds.iter().position(|&(kind, _)| feature.is(kind))
            && seen.insert(text)
        {
            let others = index.look_up(feature).1.len().saturating_sub(2);
            shared.push((rank, Shared { kind: kinds[rank].1, text: text.to_owned(), others }));
        }
    }
    shared.sort_by_key(|(rank, it)| (it.others, *rank));
    shared.into_iter().take(MOST_FEATURES).map(|(_, it)| it).collect()
}

impl Lines {
    fn of((file, found): &(usize, Occurrence)) -> Lines {
        Lines { file: *file, first: found.first_line, last: found.last_line }
    }

    fn is_near(self, other: Lines) -> bool {
        self.file == other.file
            && other.first <= self.last + LARGEST_GAP
            && self.first <= other.last + LARGEST_GAP
    }

    fn extend(&mut self, other: Lines) {
        self.first = self.first.min(other.first);
        self.last = self.last.max(other.last);
    }
}
