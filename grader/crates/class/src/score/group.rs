//! What the members of a group share: one submission's code, and most marks.

use std::collections::BTreeMap;

use model::text::list;
use model::{
    Audience, Contents, Marks, Member, Notice, Pending, Record, Rubric, ScoreNotice, StudentMarks,
};

/// A member of the class, and the record of their own submission.
#[derive(Clone, Copy)]
pub struct Person<'a> {
    pub member: &'a Member,
    pub record: &'a Record,
}

/// Two members of a group have different marks for something that the group shares.
#[derive(Debug, thiserror::Error)]
#[error("conflict: {name} is marked once for {}, but is both {first} and {second}", list(group, 5))]
pub struct GroupMarksDiffer {
    /// The part or the deduction.
    name: String,
    group: Vec<String>,
    first: f64,
    second: f64,
}

impl Person<'_> {
    /// Whether their own submission has code.
    pub fn has_code(self) -> bool {
        self.record.contents == Contents::Code
    }

    fn has_other_code_than(self, other: Person) -> bool {
        self.has_code() && self.record.cache_key.submission != other.record.cache_key.submission
    }
}

/// The record that `person` is scored on, when the code of `author` counts.
pub fn shared_record(person: Person, author: Person, group: &[Person]) -> Record {
    let mut record = if author.member.id == person.member.id {
        person.record.clone()
    } else {
        partners_record(person, author)
    };
    if group.iter().any(|other| other.has_other_code_than(author)) {
        record.notices.push(ScoreNotice::DifferentCode { author: author.member.id.clone() }.into());
    }
    record
}

/// The author's outcomes, with the person's own id, files and notices for the staff.
fn partners_record(person: Person, author: Person) -> Record {
    let mut notices = vec![ScoreNotice::PartnersCode.into()];
    notices.extend(author.record.notices.iter().filter(|notice| !is_for_staff(notice)).cloned());
    notices.extend(person.record.notices.iter().filter(|notice| is_for_staff(notice)).cloned());
    if person.member.days_late > author.member.days_late {
        notices.push(ScoreNotice::LaterThanGroup { days: person.member.days_late }.into());
    }
    let mut record = author.record.clone();
    record.id.clone_from(&person.record.id);
    record.sources.clone_from(&person.record.sources);
    record.cache_key.submission.clone_from(&person.record.cache_key.submission);
    record.notices = notices;
    record
}

/// The record to score when nobody in the group submitted code. Every check waits for a person.
pub fn record_without_code(own: &Record) -> Record {
    let mut record = own.clone();
    record.build_log.clear();
    record.notices.retain(is_for_staff);
    record.notices.push(ScoreNotice::NoCode.into());
    for case in &mut record.cases {
        case.log.clear();
        case.outcome = Pending::manual("no code was submitted").into();
    }
    record
}

fn is_for_staff(notice: &Notice) -> bool {
    notice.audience() == Audience::Staff
}

/// A mark in any partner's row is the group's, except in a part that is marked for each person.
///
/// Comments are shared too. A member with no override reason of their own gets the first one in the group.
pub fn shared_marks(
    rubric: &Rubric,
    member: &Member,
    marks: &Marks,
) -> Result<StudentMarks, GroupMarksDiffer> {
    let mut own = marks.students.get(&member.id).cloned().unwrap_or_default();
    for id in &member.group {
        let Some(partner) = marks.students.get(id) else { continue };
        copy_shared(rubric, member, &partner.points, &mut own.points)?;
        copy_shared(rubric, member, &partner.overrides, &mut own.overrides)?;
        if own.reason.is_empty() {
            own.reason.clone_from(&partner.reason);
        }
        for comment in &partner.comments {
            if !own.comments.contains(comment) {
                own.comments.push(comment.clone());
            }
        }
        // A partner's marks are also for this member's submission, which may be replaced.
        if !marks.students.contains_key(&member.id) {
            own.versions = marks.listed_versions.get(&member.id).cloned().unwrap_or_default();
        }
    }
    Ok(own)
}

fn copy_shared(
    rubric: &Rubric,
    member: &Member,
    from: &BTreeMap<String, f64>,
    to: &mut BTreeMap<String, f64>,
) -> Result<(), GroupMarksDiffer> {
    for (name, &value) in from {
        if rubric.part(name).is_some_and(|part| part.each_person) {
            continue;
        }
        if let Some(earlier) = to.insert(name.clone(), value)
            && earlier != value
        {
            return Err(GroupMarksDiffer {
                name: name.clone(),
                group: member.group.clone(),
                first: earlier,
                second: value,
            });
        }
    }
    Ok(())
}
