//! Scores a whole class: a group shares its code and its marks, and late work loses points.

use std::collections::HashMap;

use super::group::{self, AuthorChoice, AuthorRule, GroupMarksDiffer, Person};
use super::{late, submission};
use crate::roster::{Enrolment, Member};
use model::{Grade, Marks, Notice, Penalty, Record, Rubric, ScoreNotice};

/// A grade for each member who has a record, in the enrolment's order.
pub fn class(
    rubric: &Rubric,
    enrolment: &Enrolment,
    records: &[Record],
    marks: &Marks,
    rule: AuthorRule,
) -> Result<Vec<Grade>, GroupMarksDiffer> {
    let mut enrolment = enrolment.clone();
    for member in &mut enrolment.members {
        if let Some(own) = marks.students.get(&member.id) {
            late::extend(member, own.extension);
        }
    }
    let people = people_by_id(&enrolment, records);
    let mut grades = Vec::new();
    for member in &enrolment.members {
        if let Some(&person) = people.get(member.id.as_str()) {
            let group = group_of(person, &people);
            grades.push(score_person(rubric, person, &group, marks, enrolment.penalty, rule)?);
        }
    }
    Ok(grades)
}

fn people_by_id<'a>(
    enrolment: &'a Enrolment,
    records: &'a [Record],
) -> HashMap<&'a str, Person<'a>> {
    let mut people = HashMap::new();
    for record in records {
        if let Some(place) = enrolment.place_of(&record.id) {
            people.insert(record.id.as_str(), Person { member: &enrolment.members[place], record });
        }
    }
    people
}

/// Someone who works alone is a group of one.
fn group_of<'a>(person: Person<'a>, people: &HashMap<&str, Person<'a>>) -> Vec<Person<'a>> {
    if person.member.group.is_empty() {
        return vec![person];
    }
    person.member.group.iter().filter_map(|id| people.get(id.as_str())).copied().collect()
}

fn score_person(
    rubric: &Rubric,
    person: Person,
    group: &[Person],
    marks: &Marks,
    penalty: Option<Penalty>,
    rule: AuthorRule,
) -> Result<Grade, GroupMarksDiffer> {
    // One member's marks are used for all, so that everyone gets the same author.
    let group_marks = group::shared_marks(rubric, group[0].member, marks)?;
    let choice = AuthorChoice { rule, rubric, marks: &group_marks, voided: &marks.voided, penalty };
    let author = choice.choose(group);
    let record = match author {
        Some(author) => group::shared_record(person, author, group),
        None => group::record_without_code(person.record),
    };
    let own_marks = group::shared_marks(rubric, person.member, marks)?;
    let mut grade = submission::marked(rubric, &record, &own_marks, &marks.voided);
    // Once a marker has overridden the automatic parts, the missing code needs no more attention.
    if !has_automatic_points_pending(&grade) {
        grade.notices.retain(|notice| *notice != Notice::Score(ScoreNotice::NoCode));
    }
    grade.author = author.map(|author| author.member.id.clone());
    add_member(&mut grade, person.member);
    // Everyone in a group is as late as the code that counts.
    let days_late = author.unwrap_or(person).member.days_late;
    late::apply_penalty(&mut grade, days_late, penalty);
    Ok(grade)
}

fn has_automatic_points_pending(grade: &Grade) -> bool {
    grade.result.parts.iter().any(|part| part.pending > 0.0 && !part.manual)
}

/// Adds what the enrolment knows of the student.
fn add_member(grade: &mut Grade, member: &Member) {
    grade.result.student = member.student.clone();
    grade.result.submitted.clone_from(&member.submitted);
    grade.result.partners = member.group.iter().filter(|id| **id != member.id).cloned().collect();
    grade.notices.extend_from_slice(&member.notices);
    if member.flagged_late {
        grade.result.late = true;
        grade.notices.push(ScoreNotice::FlaggedLate.into());
    }
}
