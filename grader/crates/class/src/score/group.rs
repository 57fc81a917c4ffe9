//! What the members of a group share: the code of the member whose copy is best, and most marks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::submission::{marked, unmarked};
use super::{late, without_float_error};
use crate::roster::Member;
use model::text::list;
use model::{
    Audience, Contents, Marks, Notice, Penalty, Pending, Record, Rubric, ScoreNotice, StudentMarks,
    Voided,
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

/// How the copies of a group are compared. A batch's folder stores it, so that its grades stay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthorRule {
    /// By the score before marks, voided checks and the late penalty, as in format 1.
    #[default]
    BeforePenalty,
    /// By the score that the group would get.
    AfterPenalty,
}

/// What the copies of a group are compared with.
pub struct AuthorChoice<'a> {
    pub rule: AuthorRule,
    pub rubric: &'a Rubric,
    /// The marks that the group shares.
    pub marks: &'a StudentMarks,
    pub voided: &'a Voided,
    pub penalty: Option<Penalty>,
}

/// How good a copy is. Fields are compared in order, and more is better.
#[derive(Default, PartialEq, PartialOrd)]
struct Rank {
    /// After the penalty, with pending points: a copy that may be the best has to be waited for.
    possible_score: f64,
    /// After the penalty.
    earned_score: f64,
    /// The days late, as a negative number.
    earliness: i64,
    unmarked_score: f64,
}

impl AuthorChoice<'_> {
    /// The member with the best copy, if anyone submitted code. In a tie, the first one wins.
    pub fn choose<'a>(&self, group: &[Person<'a>]) -> Option<Person<'a>> {
        let mut author = None;
        let mut best_rank = Rank::default();
        for &person in group {
            if !person.has_code() {
                continue;
            }
            let rank = self.rank(person);
            if author.is_none() || rank > best_rank {
                author = Some(person);
                best_rank = rank;
            }
        }
        author
    }

    fn rank(&self, person: Person) -> Rank {
        let unmarked_score = unmarked(self.rubric, person.record).score;
        if self.rule == AuthorRule::BeforePenalty {
            return Rank { unmarked_score, ..Rank::default() };
        }
        let result = marked(self.rubric, person.record, self.marks, self.voided).result;
        let days = person.member.days_late;
        // These may be below 0, because each person's own marks are still to be added.
        let earned_score = match self.penalty {
            Some(Penalty::NotAccepted) if days > 0 => f64::NEG_INFINITY,
            Some(Penalty::NotAccepted) | None => result.score,
            Some(penalty) => {
                without_float_error(result.score - late::full_cost(&result, days, penalty))
            }
        };
        Rank {
            possible_score: without_float_error(earned_score + result.pending),
            earned_score,
            earliness: -i64::from(days),
            unmarked_score,
        }
    }
}
