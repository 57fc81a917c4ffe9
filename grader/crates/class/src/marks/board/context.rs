//! Marks that were given for another group, or out of other points, than those that hold now.

use std::sync::Arc;

use super::Board;
use crate::holds::Doubt;
use crate::marks::is_same_name;
use crate::marks::log::{Mark, Value};
use model::text::{list, points};
use model::{HoldKind, Work, version_label};

impl Board {
    /// The doubts of that kind about the student's group, of whom `with_work` handed some in.
    pub fn context_doubts(&self, student: &String, with_work: &[&String]) -> Vec<Doubt> {
        let group = self.group(student);
        let own = self.settled_for(student);
        let mut doubts: Vec<_> = own.iter().filter_map(|it| self.other_maximum(it)).collect();
        doubts.extend(own.iter().filter_map(|value| self.gone_from_suite(value)));
        doubts.extend(own.iter().filter_map(|value| self.other_group(value, group)));
        doubts.extend(own.iter().filter_map(|value| self.larger_group(value, with_work)));
        doubts.extend(own.iter().filter_map(|value| self.spelled_twice(value, &own)));
        for id in group {
            let keys = self.formerly_shared.get(id).into_iter().flatten();
            let values = keys.filter_map(|key| self.settled(self.live.get(key)?));
            doubts.extend(values.filter_map(|value| self.lost_with_group(value, id)));
        }
        doubts.into_iter().map(|doubt| doubt.of(group)).collect()
    }

    /// Those whose mark this was too, and who are no longer in its group.
    pub(super) fn former_sharers<'a>(&self, value: &'a Value) -> Vec<&'a String> {
        let owner = match &value.mark {
            Mark::Part { part, .. } if self.is_for_each_person(part) => return Vec::new(),
            Mark::Part { student, .. }
            | Mark::Override { student, .. }
            | Mark::Deduction { student, .. }
            | Mark::Extension { student, .. } => student,
            _ => return Vec::new(),
        };
        let sharers = value.entry.versions.keys().filter(|_| value.mark.is_set());
        sharers.filter(|id| !self.group(owner).contains(id)).collect()
    }

    fn other_maximum(&self, value: &Value) -> Option<Doubt> {
        let (name, number) = value.mark.part_and_points()?;
        let (then, now) = (value.basis.out_of?, self.rubric.part(name)?.points);
        let message = format!(
            "{name} was marked out of {}, and is now out of {}. Mark it again, or accept the same \
             numbers out of {1}",
            points(then),
            points(now)
        );
        (then != now && number != 0.0)
            .then(|| Doubt::new(HoldKind::Marks, message).about(&(&value.id, now)).shared())
    }

    /// Markers of two copies may each have taken it, in their own spelling.
    fn spelled_twice(&self, value: &Value, own: &[&Arc<Value>]) -> Option<Doubt> {
        let reason = |value: &Value| match &value.mark {
            Mark::Deduction { name, value: Some(taken), .. } if *taken != 0.0 => Some(name.clone()),
            _ => None,
        };
        let name = reason(value)?;
        let is_twin = |other: String| other < name && is_same_name(&other, &name);
        let twin = own.iter().find(|other| reason(other).is_some_and(is_twin))?;
        let message = format!(
            "{} and {} both count, and may be the same. Remove one, or accept both",
            self.subject(&twin.mark),
            self.subject(&value.mark)
        );
        Some(Doubt::new(HoldKind::Marks, message).about(&(&twin.id, &value.id)))
    }

    /// A rule that was reworded would cost its new points too, whatever the marker said.
    fn gone_from_suite(&self, value: &Value) -> Option<Doubt> {
        let Mark::Deduction { name, value: Some(_), .. } = &value.mark else { return None };
        let is_there = self.rubric.deductions.iter().any(|it| it.name == *name);
        let message = format!(
            "{}, {}, is no longer in the suite. Enter it under its new name and take this one back, \
             or accept it",
            self.subject(&value.mark),
            self.describe(value)
        );
        (value.basis.out_of.is_some() && !is_there)
            .then(|| Doubt::new(HoldKind::Marks, message).about(&value.id))
    }

    /// The mark may have been for the work of someone who has since left the group.
    fn other_group(&self, value: &Value, group: &[String]) -> Option<Doubt> {
        let versions = &value.entry.versions;
        let absent = version_label(&Work::Absent.version());
        let is_still_here = |label: &String| {
            *label == absent || group.iter().any(|id| versions.get(id) == Some(label))
        };
        let mut gone = self.former_sharers(value);
        gone.retain(|id| !is_still_here(&versions[*id]));
        let message = format!(
            "{} was given when {} was in the group, and may be for their work. Mark it again, or \
             accept it",
            self.subject(&value.mark),
            list(&gone, 3)
        );
        let is_for_work = !matches!(value.mark, Mark::Extension { .. });
        (is_for_work && !gone.is_empty())
            .then(|| Doubt::new(HoldKind::Marks, message).about(&(&value.id, group)))
    }

    /// A deduction or an override may be for what one student did, and not for a new partner.
    fn larger_group(&self, value: &Value, with_work: &[&String]) -> Option<Doubt> {
        let (Mark::Deduction { value: Some(_), .. } | Mark::Override { value: Some(_), .. }) =
            value.mark
        else {
            return None;
        };
        let versions = &value.entry.versions;
        let new = Vec::from_iter(with_work.iter().filter(|id| !versions.contains_key(**id)));
        let message = format!(
            "{}, {}, was given before {} joined the group. Take it back, or accept it for them too",
            self.subject(&value.mark),
            self.describe(value),
            list(&new, 3)
        );
        (!versions.is_empty() && !new.is_empty())
            .then(|| Doubt::new(HoldKind::Marks, message).about(&(&value.id, &new)))
    }

    /// The student `id` had this mark through a partner, and has none of their own in its place.
    fn lost_with_group(&self, value: &Value, id: &String) -> Option<Doubt> {
        let owner = value.mark.students().first()?;
        let mut own_key = self.key(&value.mark);
        own_key.owner.clone_from(self.leader(id));
        // A manual part with no mark is pending, which stops the export by itself.
        let is_settled =
            self.live.contains_key(&own_key) || matches!(value.mark, Mark::Part { .. });
        let message = format!(
            "{}, {}, no longer counts, because it was shared with {owner}. Enter it again, or \
             accept the grade without it",
            self.subject(&value.mark),
            self.describe(value)
        );
        let was_shared = self.former_sharers(value).contains(&id);
        (was_shared && !is_settled)
            .then(|| Doubt::new(HoldKind::Marks, message).about(&(&value.id, id)))
    }
}
