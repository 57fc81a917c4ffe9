//! One student in one assignment: their deadline, and what lateness and slip days come to so far.
//!
//! Until the release, all of it is worked out from records that lack their hidden results.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use super::assignment::{Group, State};
use super::{Edition, LiveAssignment, LiveCourse, Refusal};
use crate::course::{Assignment, Person, ShowHidden, Standing};
use crate::roster::{Lateness, Works};
use crate::score::{Charge, GroupGrade, Marks, Records, SlipDays, Terms, without_hidden_results};
use crate::workflow::batch::read_slip_balances;
use crate::workflow::course::Shown;
use model::text::{count, points};
use model::{CountedAttempt, StudentMarks, SubmissionResult};

/// What one student has in one assignment, at one moment.
pub struct Coursework<'a> {
    pub(super) course: &'a LiveCourse,
    pub(super) edition: &'a Edition,
    pub(super) at: usize,
    pub person: &'a Person,
    /// Their id in the assignment's class.
    pub id: String,
    pub(super) group: Group,
    /// Their grade, once it is released to them.
    pub shown: Option<Shown>,
}

impl LiveCourse {
    /// The work of the student at the place `student`, in the assignment at the place `at`.
    pub fn coursework<'a>(
        &'a self,
        edition: &'a Edition,
        at: usize,
        student: usize,
    ) -> Result<Coursework<'a>> {
        // The words are those for a name that no assignment has.
        if !edition.term.course.assignments[at].is_open() {
            return Err(Refusal::NotFound("there is no such page".into()).into());
        }
        Coursework::new(self, edition, at, &edition.term.course.people[student])
    }
}

impl<'a> Coursework<'a> {
    fn new(
        course: &'a LiveCourse,
        edition: &'a Edition,
        at: usize,
        person: &'a Person,
    ) -> Result<Self> {
        let (id, group) = edition.assignments[at].with_state(|state| {
            let id = state.id_of(edition, person)?;
            Ok((id.clone(), state.group(&id)?))
        })?;
        Ok(Coursework {
            course,
            edition,
            at,
            person,
            id,
            group,
            // An extension makes missing work awaited again.
            shown: edition
                .term
                .shown_to(at, person)?
                .filter(|it| it.cell.standing != Standing::Awaited),
        })
    }

    pub fn assignment(&self) -> &'a Assignment {
        &self.edition.term.course.assignments[self.at]
    }

    /// The assignment's place in the course.
    pub fn place(&self) -> usize {
        self.at
    }

    /// Which attempt counts, in a sentence.
    pub fn rule(&self) -> &'static str {
        match self.group.enrolment.late.attempt {
            CountedAttempt::Last => {
                "The last attempt on time counts, or a later one if it scores more after its penalty."
            }
            CountedAttempt::Best => "The attempt that scores most after any penalty counts.",
        }
    }

    pub(super) fn live(&self) -> &'a Arc<LiveAssignment> {
        &self.edition.assignments[self.at]
    }

    /// How many attempts their group has.
    pub fn count_attempts(&self) -> usize {
        self.group.attempts().count()
    }

    pub fn is_excused(&self) -> bool {
        self.assignment().excused.contains(&self.person.id)
    }

    /// What they may see of the hidden parts.
    pub(super) fn sees(&self) -> ShowHidden {
        let has_feedback = self.shown.as_ref().is_some_and(Shown::has_feedback);
        if has_feedback { ShowHidden::Verdicts } else { self.assignment().show_hidden }
    }

    /// Their own deadline, in seconds since 1970.
    pub fn due(&self) -> Result<i64> {
        self.live().with_state(|state| Ok(due_of(state, &self.group, self.assignment())))
    }

    /// A time in seconds since 1970, on the course's clocks.
    pub fn time(&self, time: i64) -> String {
        let time = self.assignment().on_calendar(time);
        time.map(|time| time.strftime("%a %F %T %Z").to_string()).unwrap_or_default()
    }

    /// The slip days that the earlier assignments leave them, as far as they may know.
    pub fn slip_days_before(&self) -> Result<u32> {
        let mut left = self.edition.term.course.slip_days;
        for at in 0..self.at {
            if left == 0 {
                break;
            }
            match Coursework::new(self.course, self.edition, at, self.person) {
                Ok(earlier) => left = left.saturating_sub(earlier.slip_days_taken(left)?),
                // It is not ready, or they were not in the class then.
                Err(error) if error.is::<Refusal>() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(left)
    }

    /// How many of the `left` slip days this assignment takes, as far as they may know.
    pub fn slip_days_taken(&self, left: u32) -> Result<u32> {
        let is_late =
            self.group.attempts().any(|it| it.1.timing.assumed.days(self.group.extension()) > 0);
        match &self.shown {
            Some(shown) => Ok(shown.cell.slip_days),
            None if !is_late || self.is_excused() => Ok(0),
            None => Ok(self.own(self.grade_so_far(&self.read_visible()?, left)?).slip_days),
        }
    }

    /// Their group's files and records, without what they may not see.
    pub(super) fn read_visible(&self) -> Result<(Works, Records)> {
        let (works, mut records) = self.group.read(&self.live().store)?;
        if self.sees() == ShowHidden::Nothing {
            for record in records.values_mut() {
                *record = without_hidden_results(&self.group.run.rubric, record);
            }
        }
        Ok((works, records))
    }

    /// Their group's grade. Until the release it has no marks, and they have `slip_days` to spend.
    pub(super) fn grade_so_far(
        &self,
        read: &(Works, Records),
        slip_days: u32,
    ) -> Result<GroupGrade> {
        if self.shown.is_some() {
            return Ok(self.group.score(
                read,
                &self.group.marks,
                &self.live().store.read(read_slip_balances)?,
            ));
        }
        let Marks { students, voided } = &self.group.marks;
        let unmarked = students.iter().map(|(id, StudentMarks { extension, choice, .. })| {
            (
                id.clone(),
                StudentMarks {
                    extension: *extension,
                    choice: choice.clone(),
                    ..Default::default()
                },
            )
        });
        let marks = Marks { students: unmarked.collect(), voided: voided.clone() };
        let balances = students.keys().map(|id| (id.clone(), SlipDays::exactly(slip_days)));
        Ok(self.group.score(read, &marks, &balances.collect()))
    }

    /// This student's own result in their group's `grade`.
    pub(super) fn own(&self, grade: GroupGrade) -> SubmissionResult {
        let mut results = grade.results.into_iter().map(|grade| grade.result);
        results.find(|result| result.id == self.id).unwrap_or_default()
    }

    /// Whether work is still expected: it is not released, and would earn something.
    pub fn is_current(&self) -> Result<bool> {
        let (policy, extension) = (&self.group.enrolment.late, self.group.extension());
        let terms = Terms { policy, extension, slip_days: policy.slip_limit() };
        Ok(self.shown.is_none() && !terms.refuses(self.lateness_now()?))
    }

    fn lateness_now(&self) -> Result<Lateness> {
        self.live()
            .with_state(|state| Ok(state.hand_ins.lateness(self.group.first(), Timestamp::now())))
    }

    /// What lateness would cost work that is handed in now. `None` if that is on time.
    pub fn price_now(&self) -> Result<Option<String>> {
        let lateness = self.lateness_now()?;
        if lateness.days(self.group.extension()) == 0 {
            return Ok(None);
        }
        Ok(self.price(lateness, self.slip_days_before()?))
    }

    /// Such as "2 days late, which takes 2 of your 3 slip days". `None` if it is on time.
    ///
    /// It is what work with full points would pay, so it says nothing of any score.
    pub(super) fn price(&self, lateness: Lateness, slip_days: u32) -> Option<String> {
        let (policy, extension) = (&self.group.enrolment.late, self.group.extension());
        let overdue = Some(lateness.after(extension, 0)).filter(|overdue| overdue.days > 0)?;
        let late = match policy.counts_hours() {
            true => count(overdue.hours as usize, "hour"),
            false => count(overdue.days as usize, "day"),
        };
        let parts = self.group.run.rubric.parts.iter().filter(|part| !part.bonus && !part.advisory);
        let max_score = parts.map(|part| part.points).sum();
        let full = SubmissionResult { score: max_score, max_score, ..SubmissionResult::default() };
        let terms = Terms { policy, extension, slip_days: slip_days.min(policy.slip_limit()) };
        let Charge { slip_days: taken, of_earned: cost, .. } = terms.charge(lateness, &full);
        let takes = format!("takes {taken} of your {}", count(slip_days as usize, "slip day"));
        let costs = format!(
            "costs up to {} of its {} points",
            points(cost.min(max_score)),
            points(max_score)
        );
        Some(match (taken > 0, cost > 0.0) {
            _ if cost.is_infinite() => format!("{late} late, which is too late to earn anything"),
            (true, true) => format!("{late} late, which {takes} and {costs}"),
            (true, false) => format!("{late} late, which {takes}"),
            (false, true) => format!("{late} late, which {costs}"),
            (false, false) => format!("{late} late, which costs nothing"),
        })
    }
}

/// A group's deadline, with every extension. The class's is the one that has taken effect.
pub(super) fn due_of(state: &State, group: &Group, assignment: &Assignment) -> i64 {
    let class = state.hand_ins.deadline().unwrap_or(&assignment.due).timestamp().as_second();
    assignment.extended_from(class, group.first().due, group.extension()).unwrap_or(class)
}
