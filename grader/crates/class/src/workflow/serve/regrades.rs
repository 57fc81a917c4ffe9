//! Requests for a regrade of one part, and their answers.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Coursework, Edition, LiveAssignment, LiveCourse, require};
use crate::marks::log::{Mark, Marker, unique_id};
use crate::store::Kind;
use crate::workflow::batch::read_slip_balances;
use crate::workflow::course::Editor;
use crate::workflow::marking::{Action, Marking, Request, Sender, handle};
use model::text::points;

/// The most characters in a request or an answer.
pub const LONGEST_REGRADE_TEXT: usize = 4000;
const MOST_FOR_ONE_PART: usize = 3;

/// One request. The store holds it, and again with its answer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Regrade {
    pub id: String,
    /// Their id in the assignment's class.
    pub student: String,
    /// Empty if it is about lateness, or a deduction.
    pub part: String,
    pub text: String,
    /// In seconds since 1970.
    pub asked: i64,
    /// Who marked that part, or else another of this student's. `None` if nobody has.
    pub marker: Option<String>,
    /// The points of the part when it was asked, or else of the whole.
    pub points: f64,
    pub answer: Option<Answer>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub by: String,
    pub text: String,
    pub at: i64,
    /// What the request's `points` had become.
    pub points: f64,
}

impl Regrade {
    /// What came of it, in a sentence.
    pub fn outcome(&self) -> String {
        match self.answer.as_ref().map(|answer| answer.points).filter(|&now| now != self.points) {
            Some(now) => {
                format!("The points went from {} to {}.", points(self.points), points(now))
            }
            None => format!("The points stay at {}.", points(self.points)),
        }
    }
}

impl LiveAssignment {
    /// Every request, the oldest first.
    pub fn regrades(&self) -> Result<Vec<Regrade>> {
        let rows = self.store.read(|facts| facts.since(Kind::Regrade, 0))?;
        let current = BTreeMap::from_iter(rows.iter().map(|row| (&row.key, row)));
        let mut all = current.values().map(|row| row.parse()).collect::<Result<Vec<Regrade>>>()?;
        if !all.is_empty() {
            self.with_state(|state| {
                all.iter_mut()
                    .for_each(|regrade| regrade.student = state.hand_ins.id(&regrade.student));
                Ok(())
            })?;
        }
        Ok(all)
    }

    /// The points that a student has now in `part`, or in all if it is empty.
    fn points(&self, student: &str, part: &str) -> Result<f64> {
        let group = self.with_state(|state| state.group(student))?;
        let balances = self.store.read(read_slip_balances)?;
        let grades = group.score(&group.read(&self.store)?, &group.marks, &balances).results;
        let own = grades.iter().find(|it| it.result.id == student).context("they have no grade")?;
        Ok(own
            .result
            .parts
            .iter()
            .find(|it| it.name == part)
            .map_or(own.result.score, |it| it.score))
    }
}

impl Coursework<'_> {
    /// The student's own requests. A partner's are private, as their marks may be.
    pub fn regrades(&self) -> Result<Vec<Regrade>> {
        let all = if self.shown.is_some() { self.live().regrades()? } else { Vec::new() };
        Ok(all.into_iter().filter(|regrade| regrade.student == self.id).collect())
    }

    /// The names of the parts about which they can ask. Empty until the release.
    pub fn parts(&self) -> Vec<&str> {
        let parts =
            self.group.run.rubric.parts.iter().filter(|it| !it.advisory && self.shown.is_some());
        parts.map(|part| part.name.as_str()).collect()
    }

    pub fn ask_for_regrade(&self, part: &str, text: &str) -> Result<()> {
        require(self.shown.is_some(), "your grade is not released yet")?;
        require(part.is_empty() || self.parts().contains(&part), "there is no such part")?;
        check_text(text, "say what you think is wrong")?;
        let mut earlier = self.regrades()?;
        earlier.retain(|regrade| regrade.part == part);
        match earlier.iter().find(|regrade| regrade.answer.is_none()) {
            Some(open) => {
                return require(
                    open.text == text,
                    "you have asked about that, and it is not answered yet",
                );
            }
            None => require(
                earlier.len() < MOST_FOR_ONE_PART,
                "you have asked about that too often: talk to the staff",
            )?,
        }
        let regrade = Regrade {
            id: unique_id()?,
            student: self.id.clone(),
            part: part.to_owned(),
            text: text.to_owned(),
            asked: Timestamp::now().as_second(),
            marker: self.marker_of(part)?,
            points: self.live().points(&self.id, part)?,
            answer: None,
        };
        self.live().store.write(|facts| facts.add(Kind::Regrade, &regrade.id, &regrade))
    }

    fn marker_of(&self, wanted: &str) -> Result<Option<String>> {
        self.live().with_state(|state| {
            let marks = state.board().values_for(&self.id).filter_map(|value| match &value.mark {
                Mark::Part { part, .. } | Mark::Override { part, .. } => {
                    Some((part == wanted, &value.entry))
                }
                Mark::Deduction { .. } => Some((wanted.is_empty(), &value.entry)),
                _ => None,
            });
            let latest = marks.max_by_key(|(is_wanted, entry)| (*is_wanted, &entry.id));
            Ok(latest.map(|(_, entry)| entry.by.clone()))
        })
    }
}

/// What one of the staff says to a request.
pub struct Reply<'a> {
    pub request: &'a str,
    pub by: &'a str,
    pub text: &'a str,
    /// The part's new points, as they were typed.
    pub points: Option<&'a str>,
}

impl LiveCourse {
    /// Answers a request in the assignment at the place `at`, and releases any change that it makes.
    pub fn answer(
        &self,
        edition: &Edition,
        at: usize,
        marking: &Marking,
        reply: &Reply,
    ) -> Result<()> {
        let assignment = &edition.assignments[at];
        let mut all = assignment.regrades()?.into_iter();
        let mut regrade =
            all.find(|it| it.id == reply.request).context("there is no such request")?;
        if let Some(Answer { by, text, .. }) = &regrade.answer {
            return require(
                by == reply.by && text == reply.text,
                format!("{by} has just answered this"),
            );
        }
        check_text(reply.text, "type an answer")?;
        if let Some(points) = reply.points {
            marking.act(&new_points(marking, &regrade, reply.by, points)?)?;
        }
        regrade.answer = Some(Answer {
            by: reply.by.to_owned(),
            text: reply.text.to_owned(),
            at: Timestamp::now().as_second(),
            points: assignment.points(&regrade.student, &regrade.part)?,
        });
        assignment.store.write(|facts| facts.add(Kind::Regrade, &regrade.id, &regrade))?;
        // The answer is saved. If this fails, the keeper says why, and tries again.
        let _ = self.settle(&Editor { by: reply.by.to_owned(), why: String::new() });
        Ok(())
    }
}

/// What the marking page would send to give the part these points.
fn new_points(marking: &Marking, regrade: &Regrade, by: &str, points: &str) -> Result<Request> {
    let (snapshot, student) = (marking.snapshot()?, handle(&regrade.student));
    let (part, points) = (regrade.part.clone(), points.to_owned());
    let is_manual = snapshot.class.rubric().part(&part).map(|part| part.manual);
    let action = match is_manual
        .context("this is not about a part: change it on the marking page")?
    {
        true => Action::Score { person: student.clone(), part, points },
        false => {
            Action::Override { part, points, reason: "after a request for a regrade".to_owned() }
        }
    };
    Ok(Request {
        sender: Sender {
            marker: Marker { name: by.to_owned(), browser: String::new() },
            id: String::new(),
        },
        seen: snapshot.board.ids_seen_with(&regrade.student),
        versions: snapshot.queue.find(&student)?.1.versions(),
        continues: false,
        student,
        action,
    })
}

fn check_text(text: &str, if_empty: &str) -> Result<()> {
    require(!text.is_empty(), if_empty)?;
    require(
        text.chars().count() <= LONGEST_REGRADE_TEXT,
        format!("that is over {LONGEST_REGRADE_TEXT} characters"),
    )
}
