//! The groups in the order in which they are marked, and which of them are left.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::marks::Board;
use crate::report::behaviour::failure_key;
use crate::report::html::handle;
use crate::report::html::mask::{ALIAS, Mask};
use crate::roster::Member;
use crate::workflow::batch::{GradedClass, GroupScores};
use model::{HoldKind, Versions, fingerprint};

/// Students who are marked together. Someone who works alone is a group of one.
#[derive(Clone)]
pub struct QueuedGroup {
    pub ids: Vec<String>,
    /// For each member, their name or else their id.
    pub names: Vec<String>,
    /// Counted from 1, in an order that says nothing about the names.
    pub number: usize,
    /// The index of the attempt that counts for each member who has one, by id.
    pub counted: BTreeMap<String, usize>,
    /// The first member's score, and the points that are still pending.
    pub score: f64,
    pub pending: f64,
    pub has_conflict: bool,
    pub is_held: bool,
    /// The member whose code counts.
    author: Option<String>,
    /// The same for groups that fail in the same way.
    failure: Option<String>,
    /// The label of each member's work.
    versions: Versions,
    /// Each part's name and automatic score.
    scores: Vec<(String, f64)>,
    /// The manual parts that have no mark.
    unmarked: Vec<String>,
    /// Whether an automatic part waits for a person.
    is_undecided: bool,
    /// Whether it has a conflict, or marks that were given for other files.
    is_troubled: bool,
}

/// A class's groups.
#[derive(Clone)]
pub struct Queue {
    /// In the order of their ids. Those who handed in nothing are last.
    pub groups: Vec<QueuedGroup>,
    /// The id and the place in `groups` of each student, by their [`handle`].
    students: Arc<HashMap<String, (String, usize)>>,
    /// What calls each student by their group's number.
    pub(super) mask: Mask,
}

impl Queue {
    /// The groups of a class. Those that the `earlier` queue had keep their order of numbers.
    pub fn new(class: &GradedClass, board: &Board, earlier: Option<&Queue>) -> Result<Queue> {
        let groups =
            class.leaders().into_par_iter().map(|leader| QueuedGroup::new(class, leader, board));
        let mut groups = groups.collect::<Result<Vec<_>>>()?;
        groups.sort_by_key(|group| group.counted.is_empty());
        let mut shuffled: Vec<_> = groups.iter_mut().collect();
        shuffled.sort_by_cached_key(|group| {
            let known = earlier.and_then(|queue| queue.find(&handle(&group.ids[0])).ok());
            let by_chance = fingerprint(&(&class.settings.assignment, &group.ids));
            (known.map_or(usize::MAX, |(_, it)| it.number), group.counted.is_empty(), by_chance)
        });
        for (number, group) in (1..).zip(shuffled) {
            group.number = number;
        }
        let mut students = HashMap::new();
        for (place, group) in groups.iter().enumerate() {
            students.extend(group.ids.iter().map(|id| (handle(id), (id.clone(), place))));
        }
        let mask = mask(class, &groups);
        Ok(Queue { groups, students: Arc::new(students), mask })
    }

    /// Looks again at the group of the student `id`, whose marks have changed.
    pub fn update(&mut self, id: &str, class: &GradedClass, board: &Board) -> Result<()> {
        if let Some(&(_, place)) = self.students.get(&handle(id)) {
            let number = self.groups[place].number;
            self.groups[place] =
                QueuedGroup { number, ..QueuedGroup::new(class, class.member(id)?, board)? };
        }
        Ok(())
    }

    /// The id of the student with this handle, and their group.
    pub fn find(&self, handle: &str) -> Result<(&String, &QueuedGroup)> {
        let (id, place) = self.students.get(handle).context("that student is not in the class")?;
        Ok((id, &self.groups[*place]))
    }

    /// The groups that fail as `group` does, with `group` itself first.
    pub fn failing_like<'a>(&'a self, group: &'a QueuedGroup) -> Vec<&'a QueuedGroup> {
        let alike = self.groups.iter().filter(|other| {
            group.failure.is_some() && other.failure == group.failure && other.ids != group.ids
        });
        [group].into_iter().chain(alike).collect()
    }

    /// The member whose code counts for the student with this handle.
    pub(super) fn author_for(&self, handle: &str) -> Option<String> {
        self.find(handle).ok()?.1.author.clone()
    }

    pub(super) fn versions_by_id(&self, by_handle: &Versions) -> Versions {
        let mut versions = Versions::new();
        for (handle, version) in by_handle {
            if let Ok((id, _)) = self.find(handle) {
                versions.insert(id.clone(), version.clone());
            }
        }
        versions
    }
}

/// Partners are 7a and 7b. Those who have left the class are numbered after it.
fn mask(class: &GradedClass, groups: &[QueuedGroup]) -> Mask {
    let mut aliases = HashMap::new();
    for QueuedGroup { ids, number, .. } in groups {
        for (id, letter) in ids.iter().zip(('a'..='z').cycle()) {
            let letter = if ids.len() > 1 { letter.to_string() } else { String::new() };
            aliases.insert(id, format!("{ALIAS} {number}{letter}"));
        }
    }
    let mut last = groups.len();
    Mask::new(class.enrolment().members.iter().map(|member| {
        let alias = aliases.remove(&member.id).unwrap_or_else(|| {
            last += 1;
            format!("{ALIAS} {last}")
        });
        (member.id.as_str(), &member.student, alias)
    }))
}

impl QueuedGroup {
    fn new(class: &GradedClass, member: &Member, board: &Board) -> Result<QueuedGroup> {
        let GroupScores { results, graded, counted, versions, doubts, .. } =
            class.score_group(member, board)?;
        // Late work that is not accepted earns nothing, so it needs no marks.
        let is_refused = results[0].late_penalty.as_ref().is_some_and(|late| !late.accepted);
        let present = results
            .iter()
            .filter(|it| !is_refused && class.member(&it.id).is_ok_and(|it| !it.has_left));
        let parts = present.clone().flat_map(|result| &result.parts);
        let unmarked = parts.filter(|part| part.manual && !part.advisory && part.reason.is_some());
        let is_in_doubt = !is_refused
            && doubts.iter().any(|doubt| {
                [HoldKind::Resubmitted, HoldKind::Marks, HoldKind::Conflict].contains(&doubt.kind)
            });
        Ok(QueuedGroup {
            ids: member.group_ids().to_vec(),
            names: class
                .enrolment()
                .group_of(member)
                .iter()
                .map(|it| it.name().to_owned())
                .collect(),
            number: 0,
            score: results[0].score,
            pending: results[0].pending,
            has_conflict: doubts.iter().any(|doubt| doubt.kind == HoldKind::Conflict),
            is_held: !doubts.is_empty(),
            failure: failure_key(&results[0]).filter(|_| !counted.is_empty()),
            scores: results[0]
                .parts
                .iter()
                .map(|it| (it.name.clone(), it.automatic_score))
                .collect(),
            unmarked: unmarked.map(|part| part.name.clone()).collect(),
            is_undecided: present.clone().any(|result| result.undecided_parts().next().is_some()),
            is_troubled: is_in_doubt,
            author: graded.map(|code| code.student),
            counted,
            versions,
        })
    }

    pub(super) fn automatic_score(&self, part: &str) -> Option<f64> {
        self.scores.iter().find(|(name, _)| name == part).map(|&(_, score)| score)
    }

    /// The label of each member's work, by their handle.
    pub fn versions(&self) -> Versions {
        self.versions.iter().map(|(id, label)| (handle(id), label.clone())).collect()
    }

    /// Whether it needs a marker who has these parts. A doubt about it is for each of its markers.
    pub(super) fn needs_marks(&self, parts: &[&str]) -> bool {
        let has_gap = self.unmarked.iter().any(|part| parts.contains(&part.as_str()));
        has_gap || self.is_undecided || self.is_troubled
    }
}
