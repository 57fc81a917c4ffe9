//! Requests for a regrade of one part, and their answers.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Coursework, Edition, LiveAssignment, LiveCourse, lock, require};
use crate::marks::log::{Mark, Marker, unique_id};
use crate::store::Kind;
use crate::workflow::batch::read_slip_balances;
use crate::workflow::course::Editor;
use crate::workflow::marking::{Action, Marking, Request, Sender, handle};
use model::text::points;
use model::{Versions, fingerprint};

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
    /// Of the work that counted then.
    pub versions: Versions,
    pub answer: Option<Answer>,
}

/// What a request is about, as it is now.
pub struct Disputed {
    pub points: f64,
    pub out_of: f64,
    /// Of the work that counts.
    pub versions: Versions,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub by: String,
    pub text: String,
    pub at: i64,
    /// What the request's `points` were just before it, and after.
    pub points: [f64; 2],
}

impl Disputed {
    /// A form carries it, so that nobody changes points which they have not seen.
    pub fn stamp(&self) -> String {
        fingerprint(&(points(self.points), points(self.out_of), &self.versions))
    }
}

impl Regrade {
    /// What came of it, in a sentence.
    pub fn outcome(&self) -> String {
        let [before, after] = self.answer.as_ref().map_or([self.points; 2], |answer| answer.points);
        // A marker may make the change first, and then answer.
        match if before == after { self.points } else { before } {
            old if old == after => format!("The points stay at {}.", points(old)),
            old => format!("The points went from {} to {}.", points(old), points(after)),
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

    /// What a student has now in `part`, or in all if it is empty.
    pub fn disputed(&self, student: &str, part: &str) -> Result<Disputed> {
        let group = self.with_state(|state| state.group(student))?;
        let balances = self.store.read(read_slip_balances)?;
        let grade = group.score(&group.read(&self.store)?, &group.marks, &balances);
        let mut results = grade.results.iter().map(|it| &it.result);
        let own = results.find(|it| it.id == student).context("they have no grade")?;
        let part = own.parts.iter().find(|it| it.name == part);
        let (points, out_of) =
            part.map_or((own.score, own.max_score), |it| (it.score, it.max_score));
        Ok(Disputed { points, out_of, versions: grade.versions })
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
        let Disputed { points, versions, .. } = self.live().disputed(&self.id, part)?;
        let regrade = Regrade {
            id: unique_id()?,
            student: self.id.clone(),
            part: part.to_owned(),
            text: text.to_owned(),
            asked: Timestamp::now().as_second(),
            marker: self.marker_of(part)?,
            points,
            versions,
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
    /// The [`Disputed::stamp`] on their page.
    pub seen: &'a str,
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
        let (assignment, turn) = (&edition.assignments[at], lock(&self.answering));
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
        let before = assignment.disputed(&regrade.student, &regrade.part)?;
        if let Some(typed) = reply.points {
            let now = points(before.points);
            let why_not =
                format!("this has changed, and now has {now}: reload the page, and look again");
            require(before.stamp() == reply.seen, why_not)?;
            marking.act(&new_points(marking, &regrade, reply.by, typed)?)?;
        }
        regrade.answer = Some(Answer {
            by: reply.by.to_owned(),
            text: reply.text.to_owned(),
            at: Timestamp::now().as_second(),
            points: [before.points, assignment.disputed(&regrade.student, &regrade.part)?.points],
        });
        assignment.store.write(|facts| facts.add(Kind::Regrade, &regrade.id, &regrade))?;
        drop(turn);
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
