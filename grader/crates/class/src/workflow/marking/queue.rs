//! The groups in the order in which they are marked, and which of them are left.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Snapshot;
use crate::marks::log::Versions;
use crate::report::behaviour::failure_key;
use crate::workflow::batch::GradedClass;
use model::{Marks, SubmissionResult, fingerprint, version_label};

/// Students who are marked together. Someone who works alone is a group of one.
pub struct QueuedGroup {
    pub ids: Vec<String>,
    /// For each member, their name or else their id.
    pub names: Vec<String>,
    /// Counted from 1, in an order that says nothing about the names.
    pub number: usize,
    /// The same for groups that fail in the same way.
    failure: Option<String>,
    /// For each member, the label of their submission.
    versions: Vec<String>,
    /// The automatic parts that wait for a person.
    undecided: Vec<String>,
    /// Whether it is late, and late work earns nothing.
    is_refused: bool,
}

/// A class's groups.
pub struct Queue {
    /// In the order of their ids.
    pub groups: Vec<QueuedGroup>,
    /// The id and the place in `groups` of each student, by their [`handle`].
    students: HashMap<String, (String, usize)>,
}

/// Where to go from one group.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    #[default]
    Stay,
    Previous,
    Next,
    NextUnmarked,
}

/// What stands for a student's id in the page and its address, so that names can be hidden.
pub fn handle(id: &str) -> String {
    fingerprint(&id)[..16].to_owned()
}

impl Queue {
    /// The groups of a class.
    pub fn new(class: &GradedClass) -> Result<Queue> {
        let mut groups = Vec::new();
        for result in class.results(&Marks::default())?.submissions {
            if result.partners.iter().all(|partner| *partner > result.id) {
                groups.push(QueuedGroup::new(class, &result)?);
            }
        }
        let mut shuffled: Vec<_> = groups.iter_mut().collect();
        shuffled.sort_by_cached_key(|group| fingerprint(&(&class.manifest.assignment, &group.ids)));
        for (number, group) in (1..).zip(shuffled) {
            group.number = number;
        }
        let mut students = HashMap::new();
        for (place, group) in groups.iter().enumerate() {
            students.extend(group.ids.iter().map(|id| (handle(id), (id.clone(), place))));
        }
        Ok(Queue { groups, students })
    }

    /// The id of the student with this handle, and their group.
    pub fn find(&self, handle: &str) -> Result<(&String, &QueuedGroup)> {
        let (id, place) = self.students.get(handle).context("that student is not in the class")?;
        Ok((id, &self.groups[*place]))
    }

    /// The groups by name, or by number if names are hidden.
    pub fn in_order(&self, hides_names: bool) -> Vec<&QueuedGroup> {
        let mut groups: Vec<_> = self.groups.iter().collect();
        if hides_names {
            groups.sort_by_key(|group| group.number);
        }
        groups
    }

    /// The groups that fail as `group` does, with `group` itself first.
    pub fn failing_like<'a>(&'a self, group: &'a QueuedGroup) -> Vec<&'a QueuedGroup> {
        let alike = self.groups.iter().filter(|other| {
            group.failure.is_some() && other.failure == group.failure && other.ids != group.ids
        });
        [group].into_iter().chain(alike).collect()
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

impl QueuedGroup {
    fn new(class: &GradedClass, first: &SubmissionResult) -> Result<QueuedGroup> {
        let ids = [std::slice::from_ref(&first.id), &first.partners].concat();
        let mut versions = Vec::new();
        let mut names = Vec::new();
        let enrolment = class.enrolment();
        for id in &ids {
            let name = enrolment.place_of(id).map(|place| &enrolment.members[place].student.name);
            names.push(name.filter(|name| !name.is_empty()).unwrap_or(id).clone());
            versions.push(version_label(&class.record(id)?.cache_key.submission));
        }
        Ok(QueuedGroup {
            ids,
            names,
            number: 0,
            failure: failure_key(first),
            versions,
            undecided: first.undecided_parts().map(String::from).collect(),
            is_refused: first.late_penalty.as_ref().is_some_and(|late| !late.accepted),
        })
    }

    /// The label of each member's submission, by their handle.
    pub fn versions(&self) -> BTreeMap<String, String> {
        self.ids.iter().map(|id| handle(id)).zip(self.versions.iter().cloned()).collect()
    }
}

impl Snapshot {
    /// The numbers of the groups that still need a marker, in `part` or else in any.
    pub fn unmarked(&self, part: Option<&str>) -> HashSet<usize> {
        let troubled: HashSet<_> = self.board.problems.iter().flat_map(|it| &it.student).collect();
        let groups = self.queue.groups.iter().filter(|group| {
            group.ids.iter().any(|id| troubled.contains(id)) || self.needs_marks(group, part)
        });
        groups.map(|group| group.number).collect()
    }

    fn needs_marks(&self, group: &QueuedGroup, only: Option<&str>) -> bool {
        for id in &group.ids {
            let marks = self.board.marks_of(id);
            if group.is_refused && marks.extension == 0 {
                return false;
            }
            let mut manual = self.class.rubric.manual_parts(only);
            let mut undecided = group.undecided.iter().filter(|_| only.is_none());
            if manual.any(|part| !marks.points.contains_key(&part.name))
                || undecided.any(|part| !marks.overrides.contains_key(part))
            {
                return true;
            }
        }
        self.has_resubmitted(group)
    }

    /// Whether the group has marks that were given for another version of its work.
    pub fn has_resubmitted(&self, group: &QueuedGroup) -> bool {
        let mut members = group.ids.iter().zip(&group.versions);
        members.any(|(id, now)| self.board.marks_of(id).versions.iter().any(|seen| seen != now))
    }
}

impl Step {
    /// The group after this step through `order`. With no `from`, it starts before the first.
    pub fn take<'a>(
        self,
        from: Option<&QueuedGroup>,
        order: &[&'a QueuedGroup],
        unmarked: &HashSet<usize>,
    ) -> &'a QueuedGroup {
        let last = order.len() - 1;
        let here = from.and_then(|from| order.iter().position(|group| group.ids == from.ids));
        let after = here.map_or(0, |here| here + 1);
        match (self, here) {
            (Step::Stay, Some(here)) => order[here],
            (Step::Previous, Some(here)) => order[here.saturating_sub(1)],
            (Step::Next, Some(_)) => order[after.min(last)],
            _ => {
                let mut round = order[after..].iter().chain(&order[..after]);
                let next = round.find(|group| unmarked.contains(&group.number));
                next.unwrap_or(&order[here.unwrap_or(0)])
            }
        }
    }
}
