//! Divides a class among its markers.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use super::{Queue, QueuedGroup, Snapshot};
use crate::marks::is_same_name;
use crate::marks::log::{Share, Split};
use crate::workflow::batch::GradedClass;
use model::text::quote;

/// Who marks each part for each group.
#[derive(Default)]
pub struct Team {
    /// Empty if the class is not split.
    pub shares: Vec<Share>,
    /// The manual parts. With none, a group is one piece of work, which has an empty name.
    parts: Vec<String>,
    /// By a group's number: for each of `parts`, the place of its share.
    dealt: HashMap<usize, Vec<usize>>,
}

/// How far one marker has got.
pub struct Progress<'a> {
    pub marker: &'a str,
    pub done: usize,
    pub total: usize,
}

impl Team {
    /// Deals out the groups as `split` says.
    pub(super) fn new(class: &GradedClass, queue: &Queue, split: Option<&Split>) -> Team {
        let Some(Split { shares, order }) = split.filter(|it| !it.shares.is_empty()) else {
            return Team::default();
        };
        let places: HashMap<_, _> = order.iter().zip(0..).collect();
        let mut groups = Vec::from_iter(&queue.groups);
        groups.sort_by_key(|it| (places.get(&it.ids[0]).copied().unwrap_or(usize::MAX), it.number));
        let mut team = Team { shares: shares.clone(), parts: pieces(class), ..Team::default() };
        let mut turns = HashMap::new();
        for group in groups {
            let dealt = team.parts.iter().map(|part| {
                let mut takers = takers(shares, part, section_of(class, group));
                // A part or a section that is newer than the split goes to everyone.
                if takers.is_empty() {
                    takers.extend(0..shares.len());
                }
                let turn = turns.entry((part, takers.clone())).or_insert(0);
                *turn += 1;
                takers[(*turn - 1) % takers.len()]
            });
            team.dealt.insert(group.number, dealt.collect());
        }
        team
    }

    /// A hash of the shares. It is empty if the class is not split.
    pub fn key(&self) -> String {
        if self.shares.is_empty() { String::new() } else { model::fingerprint(&self.shares) }
    }

    /// Whether the split gives `marker` a share.
    pub fn has(&self, marker: &str) -> bool {
        self.shares.iter().any(|share| is_same_name(&share.marker, marker))
    }

    /// Each of a group's parts, with its marker.
    pub fn markers_of(&self, group: &QueuedGroup) -> impl Iterator<Item = (&str, &str)> {
        let dealt = self.dealt.get(&group.number).into_iter().flatten();
        self.parts.iter().zip(dealt).map(|(part, &at)| (part.as_str(), &*self.shares[at].marker))
    }

    /// The parts that `marker` has of a group.
    pub fn parts_for(&self, marker: &str, group: &QueuedGroup) -> Vec<&str> {
        let own = self.markers_of(group).filter(|(_, other)| is_same_name(other, marker));
        own.map(|(part, _)| part).collect()
    }

    /// Each marker's progress, in the order of the shares.
    pub fn progress(&self, queue: &Queue) -> Vec<Progress<'_>> {
        let mut all: Vec<Progress> = Vec::new();
        let mut row_of_share = Vec::new();
        for Share { marker, .. } in &self.shares {
            let earlier = all.iter().position(|it| is_same_name(it.marker, marker));
            row_of_share.push(earlier.unwrap_or(all.len()));
            all.extend(earlier.is_none().then_some(Progress { marker, done: 0, total: 0 }));
        }
        for group in &queue.groups {
            let mut is_done = HashMap::new();
            for (part, &share) in
                self.parts.iter().zip(self.dealt.get(&group.number).into_iter().flatten())
            {
                *is_done.entry(row_of_share[share]).or_insert(true) &= !group.needs_marks(&[part]);
            }
            for (row, is_done) in is_done {
                all[row].total += 1;
                all[row].done += usize::from(is_done);
            }
        }
        all
    }
}

impl Snapshot {
    /// The split with these shares. It fails if it would leave some work to nobody.
    pub(super) fn split(&self, shares: Vec<Share>) -> Result<Split> {
        for share in &shares {
            ensure!(!share.marker.is_empty(), "a row has sections or parts, but no marker's name");
        }
        for part in pieces(&self.class) {
            let mut sections = self.queue.groups.iter().map(|it| section_of(&self.class, it));
            if let Some(left) = sections.find(|it| takers(&shares, &part, *it).is_empty()) {
                let what = if part.is_empty() { "the work" } else { &part };
                match left {
                    Some(section) => bail!("nobody has {what} in section {}", quote(section)),
                    None => bail!("nobody has {what} for the students who are in no section"),
                }
            }
        }
        // What is left is dealt first, so that it is divided evenly too.
        let mut groups = Vec::from_iter(&self.queue.groups);
        let parts = pieces(&self.class);
        let parts = Vec::from_iter(parts.iter().map(String::as_str));
        groups.sort_by_key(|group| (!group.needs_marks(&parts), group.number));
        Ok(Split { shares, order: groups.iter().map(|group| group.ids[0].clone()).collect() })
    }

    /// The section of a group's first member who has one.
    pub fn section_of(&self, group: &QueuedGroup) -> Option<&str> {
        section_of(&self.class, group)
    }
}

/// The names of the pieces of work that each group is.
pub(super) fn pieces(class: &GradedClass) -> Vec<String> {
    let parts = Vec::from_iter(class.rubric().manual_parts(None).map(|part| part.name.clone()));
    if parts.is_empty() { vec![String::new()] } else { parts }
}

fn section_of<'a>(class: &'a GradedClass, group: &QueuedGroup) -> Option<&'a str> {
    group.ids.iter().find_map(|id| class.sections().get(id)).map(String::as_str)
}

/// The places of the shares that take a part in a section. One that names the part comes before one
/// that does not, and then one that names the section.
fn takers(shares: &[Share], part: &str, section: Option<&str>) -> Vec<usize> {
    let names = |list: &[String], wanted: Option<&str>| {
        let is_named = list.iter().any(|name| Some(name.as_str()) == wanted);
        (is_named || list.is_empty()).then_some(is_named)
    };
    let rank = |it: &Share| names(&it.parts, Some(part)).zip(names(&it.sections, section));
    let best = shares.iter().filter_map(rank).max();
    (0..shares.len()).filter(|&at| best.is_some() && rank(&shares[at]) == best).collect()
}
