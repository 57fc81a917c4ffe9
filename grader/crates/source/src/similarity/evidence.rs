//! What a group shares: the matching passages, and the rare names, constants and comments.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Feature, Kind, Occurrence, features_of};
use super::{Comparison, Document, MOST_TOKENS};
use crate::syntax::normal;
use model::{ComparedFile, GroupEvidence, PairPassages, PassageLines, RareFeature, SimilarGroup};

/// A feature is shown if its weight is at least this.
const RARE: f32 = 0.6;
/// Runs that are at most this many lines apart, on both sides, are one passage.
const LARGEST_GAP: u32 = 3;
/// A passage with less weight is not shown.
const LIGHTEST_PASSAGE: f32 = 4.0;
const MOST_PASSAGES: usize = 60;
const MOST_FEATURES: usize = 16;
/// How many of a group's links are shown side by side.
const MOST_MATCHES: usize = 12;

/// Names from the standard libraries of C, C++, Java and Python. No student made them up.
static LIBRARY_NAMES: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("library_names.txt").split_whitespace().collect());

/// The kinds that are listed, the most telling first.
const LISTED_KINDS: [(Kind, &str); 4] = [
    (Kind::Comment, "comment"),
    (Kind::Constant, "constant"),
    (Kind::Output, "wrong output on"),
    (Kind::Name, "name"),
];

/// How a feature is spread over a group and the rest.
struct Spread {
    weight: f32,
    members: usize,
    others: usize,
}

/// The features that two or more members have, and few others.
type Rare = FxHashMap<Feature, Spread>;
/// A feature at its place, with the place of its file.
type Found<'a> = (usize, Occurrence<'a>);

impl Comparison {
    /// What the members of one of this comparison's groups share.
    pub fn evidence(&self, group: &SimilarGroup) -> GroupEvidence {
        let members: BTreeMap<_, _> =
            (0..).zip(&self.documents).filter(|(_, it)| group.members.contains(&it.id)).collect();
        let rare = self.rare_features(&members);
        let links = &group.links[..group.links.len().min(MOST_MATCHES)];
        let mut shown = Vec::from_iter(members.into_values());
        shown.retain(|it| links.iter().any(|link| link.a == it.id || link.b == it.id));
        let found = BTreeMap::from_iter(shown.iter().map(|it| (&it.id, occurrences(it, &rare))));
        let matches = links.iter().map(|pair| PairPassages {
            pair: pair.clone(),
            passages: passages(&found[&pair.a], &found[&pair.b], &rare),
        });
        let in_files = found.values().flatten().map(|(_, it)| (it.feature, it.text));
        let outputs = shown.iter().flat_map(|it| &it.outputs).map(|(it, case)| (*it, &**case));
        GroupEvidence {
            files: shown.iter().map(|it| (it.id.clone(), files_of(it))).collect(),
            matches: matches.collect(),
            shared: listed_features(in_files.chain(outputs), &rare, &shown, group.members.len()),
        }
    }

    /// Only those outside the group make a feature common, however large the group is.
    fn rare_features(&self, members: &BTreeMap<u32, &Document>) -> Rare {
        let mut rare = Rare::default();
        for feature in FxHashSet::from_iter(members.values().flat_map(|it| it.features())) {
            let (weight, holders) = self.index.look_up(feature);
            let inside = holders.iter().filter(|holder| members.contains_key(holder)).count();
            let others = holders.len() - inside;
            let weight = weight.max(self.index.weight(others + 2));
            if inside > 1 && weight >= RARE {
                rare.insert(feature, Spread { weight, members: inside, others });
            }
        }
        rare
    }
}

fn files_of(document: &Document) -> Vec<ComparedFile> {
    let files = document.files.iter();
    files.map(|file| ComparedFile { path: file.path.clone(), text: file.text.clone() }).collect()
}

/// Each place where a document has one of the rare features.
fn occurrences<'a>(document: &'a Document, rare: &Rare) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    for (place, file) in document.files.iter().enumerate() {
        let (mut words, _) = normal::words(&file.path, &file.text);
        words.truncate(MOST_TOKENS);
        let all = features_of(&words).into_iter();
        found.extend(all.filter(|it| rare.contains_key(&it.feature)).map(|it| (place, it)));
    }
    found
}

fn passages(own: &[Found], other: &[Found], rare: &Rare) -> Vec<[PassageLines; 2]> {
    let mut places: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for found in other {
        places.entry(found.1.feature).or_default().push(lines_of(found));
    }
    let mut passages: Vec<([PassageLines; 2], f32)> = Vec::new();
    // A run counts once, as it does in the score. So a table's rows do not add up to a passage.
    let mut counted = FxHashSet::default();
    for found in own.iter().filter(|(_, it)| it.feature.is(Kind::LongRun)) {
        let (here, feature) = (lines_of(found), found.1.feature);
        let Some(copies) = places.get(&feature) else { continue };
        let weight = if counted.insert(feature) { rare[&feature].weight } else { 0.0 };
        if let Some(([ours, theirs], total)) = passages.last_mut()
            && are_near(*ours, here)
            && let Some(&there) = copies.iter().find(|&&there| are_near(*theirs, there))
        {
            extend(ours, here);
            extend(theirs, there);
            *total += weight;
        } else {
            passages.push(([here, copies[0]], weight));
        }
    }
    passages.retain(|&(_, weight)| weight >= LIGHTEST_PASSAGE);
    passages.sort_by(|a, b| b.1.total_cmp(&a.1));
    passages.into_iter().take(MOST_PASSAGES).map(|(lines, _)| lines).collect()
}

/// The rare names, constants, comments and outputs that most of the group has.
fn listed_features<'a>(
    found: impl Iterator<Item = (Feature, &'a str)>,
    rare: &Rare,
    shown: &[&Document],
    group_size: usize,
) -> Vec<RareFeature> {
    let (mut seen_features, mut seen_texts) = (FxHashSet::default(), FxHashSet::default());
    let mut listed = Vec::new();
    for (feature, text) in found {
        if let Some(rank) = LISTED_KINDS.iter().position(|&(kind, _)| feature.is(kind))
            && let Some(&Spread { members, others, .. }) = rare.get(&feature)
            && 2 * members > group_size
            && !(feature.is(Kind::Name) && LIBRARY_NAMES.contains(text))
            && seen_features.insert(feature)
            && seen_texts.insert(text)
        {
            let (kind, text) = (LISTED_KINDS[rank].1.to_owned(), text.to_owned());
            listed.push((rank, RareFeature { kind, text, members, others }));
        }
    }
    // A comment is matched by its phrases, so the others may word the rest of it differently.
    for (_, it) in listed.iter_mut().filter(|(rank, _)| LISTED_KINDS[*rank].0 == Kind::Comment) {
        let has_it =
            |document: &&&Document| document.files.iter().any(|file| file.text.contains(&it.text));
        if shown.iter().filter(has_it).count() < 2 {
            it.kind = "words in the comment".to_owned();
        }
    }
    listed.sort_by_key(|(rank, it)| (it.others, Reverse(it.members), *rank));
    listed.into_iter().take(MOST_FEATURES).map(|(_, it)| it).collect()
}

fn lines_of((file, found): &Found) -> PassageLines {
    PassageLines { file: *file, first: found.first_line, last: found.last_line }
}

fn are_near(one: PassageLines, other: PassageLines) -> bool {
    one.file == other.file
        && other.first <= one.last + LARGEST_GAP
        && one.first <= other.last + LARGEST_GAP
}

fn extend(lines: &mut PassageLines, more: PassageLines) {
    lines.first = lines.first.min(more.first);
    lines.last = lines.last.max(more.last);
}
