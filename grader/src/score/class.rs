//! Scores a whole class: a group shares its code and its marks, and late work pays for it.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::{Marks, StudentMarks, exact, hundredths, submission, unmarked};
use crate::model::{
    Audience, Contents, Enrolment, LatePenalty, Member, Notice, Penalty, Pending, Record,
    SubmissionResult, Suite,
};
use crate::text::{count, list, quote};

pub const PARTNERS_CODE: &str = "graded on the code that a partner handed in";
pub const NO_CODE: &str =
    "a write-up and no code: name the partner in --groups, or override the parts";

type Person<'a> = (&'a Member, &'a Record);

/// A result for each member who has a record.
pub fn class(
    suite: &Suite,
    register: &Enrolment,
    records: &[Record],
    marks: &Marks,
) -> Result<Vec<SubmissionResult>> {
    let records: HashMap<_, _> = records.iter().map(|record| (&record.id, record)).collect();
    let person = |id: &String| Some((&register.members[register.place_of(id)?], *records.get(id)?));
    let score = |own: Person| {
        let group = if own.0.group.is_empty() {
            vec![own]
        } else {
            own.0.group.iter().filter_map(person).collect()
        };
        let author = author(suite, &group);
        let (record, typed) =
            (shared_record(own, author, &group), shared_marks(suite, own.0, marks)?);
        let mut result = submission(suite, &record, &typed, &marks.voided);
        describe(&mut result, own.0);
        charge(&mut result, author.unwrap_or(own).0.days_late, register.penalty);
        Ok(result)
    };
    register.members.iter().filter_map(|member| person(&member.id)).map(score).collect()
}

fn has_code(person: &&Person) -> bool {
    person.1.contents == Contents::Code
}

/// Whose code counts: the best, where there is more than one.
fn author<'a>(suite: &Suite, group: &[Person<'a>]) -> Option<Person<'a>> {
    let points = |person: &Person| unmarked(suite, person.1).score;
    group.iter().rev().filter(has_code).max_by(|a, b| points(a).total_cmp(&points(b))).copied()
}

fn shared_record((member, own): Person, author: Option<Person>, group: &[Person]) -> Record {
    let Some((author, code)) = author else { return awaiting_a_person(own) };
    let mut record = code.clone();
    if author.id != member.id {
        (record.id, record.sources) = (own.id.clone(), own.sources.clone());
        record.notices.retain(|it| it.audience() != Audience::Staff);
        record
            .notices
            .extend(own.notices.iter().filter(|it| it.audience() == Audience::Staff).cloned());
        record.cache_key.submission.clone_from(&own.cache_key.submission);
        record.notices.insert(
            0,
            Notice::Stored { audience: Audience::Student, text: PARTNERS_CODE.to_owned() },
        );
        if member.days_late > author.days_late {
            flag(
                &mut record,
                format!(
                    "{} late, but the group's code was not as late",
                    count(member.days_late as usize, "day")
                ),
            );
        }
    }
    if group
        .iter()
        .filter(has_code)
        .any(|(_, other)| other.cache_key.submission != code.cache_key.submission)
    {
        flag(
            &mut record,
            format!("the group handed in different code, and that of {} counts", quote(&author.id)),
        );
    }
    record
}

fn awaiting_a_person(own: &Record) -> Record {
    let mut record = Record { build_log: String::new(), ..own.clone() };
    record.notices.retain(|it| it.audience() == Audience::Staff);
    for case in &mut record.cases {
        case.log.clear();
        case.outcome = Pending::manual("no code was handed in").into();
    }
    flag(&mut record, NO_CODE.to_owned());
    record
}

/// A mark in any partner's row is the group's, except in a part that is marked for each person.
fn shared_marks(suite: &Suite, member: &Member, marks: &Marks) -> Result<StudentMarks> {
    let mut own = marks.students.get(&member.id).cloned().unwrap_or_default();
    let is_shared =
        |name: &String| !suite.parts.iter().any(|part| part.name == *name && part.each_person);
    for theirs in member.group.iter().filter_map(|id| marks.students.get(id)) {
        for (ours, others) in
            [(&mut own.points, &theirs.points), (&mut own.overrides, &theirs.overrides)]
        {
            for (name, &value) in others.iter().filter(|(name, _)| is_shared(name)) {
                if let Some(other) =
                    ours.insert(name.clone(), value).filter(|&other| other != value)
                {
                    bail!(
                        "conflict: {name} is marked once for {}, but is both {other} and {value}",
                        list(&member.group, 5)
                    );
                }
            }
        }
        if own.reason.is_empty() {
            own.reason.clone_from(&theirs.reason);
        }
    }
    Ok(own)
}

fn describe(result: &mut SubmissionResult, member: &Member) {
    (result.student, result.submitted) = (member.student.clone(), member.submitted.clone());
    result.partners = member.group.iter().filter(|id| **id != member.id).cloned().collect();
    result.late = member.flagged_late;
    result.notes.extend(crate::report::notices::sentences(
        &member.notices,
        crate::model::Audience::Student,
    ));
    result.notes.extend(member.flagged_late.then(|| "the platform marks it as late".to_owned()));
    result
        .flags
        .extend(crate::report::notices::sentences(&member.notices, crate::model::Audience::Staff));
}

fn charge(result: &mut SubmissionResult, days: u32, penalty: Option<Penalty>) {
    if days == 0 {
        return;
    }
    result.late = true;
    result.notes.push(format!("handed in {} late", count(days as usize, "day")));
    let points = match penalty {
        None => return,
        Some(Penalty::PointsEachDay(points)) => hundredths(points * f64::from(days)),
        Some(Penalty::PercentEachDay(percent)) => {
            hundredths(result.max_score * percent * f64::from(days) / 100.0)
        }
        Some(Penalty::NotAccepted) => {
            result.pending = 0.0;
            result.score
        }
    };
    let (score_before, accepted) = (result.score, penalty != Some(Penalty::NotAccepted));
    let points = points.min(score_before);
    result.score = exact(score_before - points);
    result.late_penalty = Some(LatePenalty { days, points, score_before, accepted });
}

fn flag(record: &mut Record, text: String) {
    record.notices.push(Notice::Stored { audience: Audience::Staff, text });
}
