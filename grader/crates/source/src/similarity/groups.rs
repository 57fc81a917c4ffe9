//! Chooses the pairs that are worth reading, and joins them into groups.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comparison, Scored};
use model::SimilarGroup;

/// A pair is listed from this score, if it also stands out from the class.
const LOWEST_LISTED: f32 = 0.35;
const TIMES_THE_MEDIAN: f32 = 2.0;
/// With fewer pairs than this, the median says little about chance.
const FEWEST_FOR_A_MEDIAN: u64 = 10;
/// A group takes in nobody who scores less than this share of its closest pair.
const LEAST_SHARE: f32 = 0.55;

/// On a small task, this many entries are listed, however little they stand out.
const MOST_WEAK: usize = 5;
const LOWEST_WEAK: f32 = 0.02;
/// Many pairs score much the same there, so only near equals make a group.
const LEAST_WEAK_SHARE: f32 = 0.9;

/// Submissions that are joined, by the places of their documents.
#[derive(Default)]
struct Cluster {
    members: Vec<usize>,
    links: Vec<Scored>,
}

impl Cluster {
    fn best(&self) -> f32 {
        self.links.iter().map(|link| link.score).fold(0.0, f32::max)
    }
}

impl Comparison {
    /// The entries of the list, the likeliest first, with no `versions`. `pairs` are in that order.
    pub(super) fn groups(
        &self,
        pairs: &[Scored],
        histogram: &[u64],
        is_too_small: bool,
    ) -> Vec<SimilarGroup> {
        let lowest = lowest_listed(histogram);
        let (strong, mut weak): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| {
            pair.score >= lowest && (!is_too_small || self.share_a_large_file(pair))
        });
        let strong = self.clusters(&strong, LEAST_SHARE);
        let mut groups = Vec::from_iter(strong.iter().map(|it| self.group(it, false)));
        if is_too_small {
            let listed = FxHashSet::from_iter(strong.iter().flat_map(|it| &it.members));
            weak.retain(|pair| {
                pair.score >= LOWEST_WEAK && !(listed.contains(&pair.a) && listed.contains(&pair.b))
            });
            let likeliest = self.clusters(&weak, LEAST_WEAK_SHARE);
            let room = MOST_WEAK.saturating_sub(groups.len());
            groups.extend(likeliest.iter().take(room).map(|it| self.group(it, true)));
        }
        groups
    }

    fn share_a_large_file(&self, pair: &Scored) -> bool {
        let families = |place: usize| self.documents[place].files.iter().filter_map(|it| it.family);
        families(pair.a).any(|own| families(pair.b).any(|other| own == other))
    }

    /// Two clusters become one if most pairs between them are alike. So a chain of loose
    /// likenesses does not make strangers a group.
    fn clusters(&self, pairs: &[Scored], least_share: f32) -> Vec<Cluster> {
        let scores = FxHashMap::from_iter(pairs.iter().map(|it| ((it.a, it.b), it.score)));
        let mut cluster_of = Vec::from_iter(0..self.documents.len());
        let alone = |&place: &usize| Cluster { members: vec![place], links: Vec::new() };
        let mut clusters = Vec::from_iter(cluster_of.iter().map(alone));
        let mut tried = FxHashSet::default();
        for pair in pairs {
            let (one, other) = (cluster_of[pair.a], cluster_of[pair.b]);
            let both = [&clusters[one], &clusters[other]];
            if one == other || !tried.insert((one, other, both.map(|it| it.members.len()))) {
                continue;
            }
            let lowest = least_share * both[0].best().max(both[1].best());
            if self.are_mostly_alike(both, |key| scores.get(&key).is_some_and(|&it| it >= lowest)) {
                let Cluster { members, links } = std::mem::take(&mut clusters[other]);
                members.iter().for_each(|&member| cluster_of[member] = one);
                clusters[one].members.extend(members);
                clusters[one].links.extend(links.into_iter().chain([*pair]));
            }
        }
        clusters.retain(|cluster| cluster.members.len() > 1);
        // The closest pair between two clusters that stay apart is an entry of its own.
        let mut bridged = FxHashSet::default();
        for pair in pairs {
            let (one, other) = (cluster_of[pair.a], cluster_of[pair.b]);
            if one != other && bridged.insert((one.min(other), one.max(other))) {
                clusters.push(Cluster { members: vec![pair.a, pair.b], links: vec![*pair] });
            }
        }
        clusters.sort_by(|a, b| b.best().total_cmp(&a.best()));
        clusters
    }

    fn are_mostly_alike(
        &self,
        [one, other]: [&Cluster; 2],
        is_alike: impl Fn((usize, usize)) -> bool,
    ) -> bool {
        let (mut alike, mut all) = (0, 0);
        for &a in &one.members {
            for &b in other.members.iter().filter(|&&b| self.is_compared(a, b)) {
                all += 1;
                alike += usize::from(is_alike((a.min(b), a.max(b))));
            }
        }
        2 * alike > all
    }

    fn group(&self, cluster: &Cluster, is_weak: bool) -> SimilarGroup {
        let mut members = cluster.members.clone();
        members.sort_unstable();
        let mut links = Vec::from_iter(cluster.links.iter().map(|link| self.pair(link)));
        links.sort_by(|a, b| b.score.total_cmp(&a.score));
        SimilarGroup {
            members: members.into_iter().map(|place| self.documents[place].id.clone()).collect(),
            score: links[0].score,
            links,
            is_weak,
            versions: BTreeMap::new(),
        }
    }
}

/// The score from which a pair stands out.
fn lowest_listed(histogram: &[u64]) -> f32 {
    let total: u64 = histogram.iter().sum();
    let mut below = 0;
    let steps_below_median = histogram.iter().take_while(|&&count| {
        below += count;
        2 * below < total
    });
    let median = steps_below_median.count() as f32 / histogram.len() as f32;
    let standing_out = if total < FEWEST_FOR_A_MEDIAN { 0.0 } else { median * TIMES_THE_MEDIAN };
    standing_out.max(LOWEST_LISTED)
}
