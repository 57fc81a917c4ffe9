//! Doubts about students who seem to have handed in nothing. A batch gives them no grade, but a
//! course gives them 0.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use crate::Results;
use crate::course::{Course, Entry, Link, Person};
use crate::holds::Doubt;
use crate::platform::Platform;
use crate::platform::canvas::pulled::PulledClass;
use crate::roster::{Match, Member, is_same_name, mailbox};
use crate::workflow::batch::{Copies, Prefer, Refreshed};
use model::text::quote;
use model::{EnrolmentNotice, HoldKind, Student, StudentMarks, WHOLE_CLASS};

/// A shorter word in a file's name may be there by chance.
const SHORTEST_NAME: usize = 3;

/// What is known of an assignment's students besides their work.
pub struct Absences {
    pub doubts: Vec<Doubt>,
    /// What Canvas says of each, by their row of the roster.
    in_canvas: HashMap<usize, InCanvas>,
}

struct InCanvas {
    is_excused: bool,
    due: Option<i64>,
    is_fetched: bool,
}

impl Absences {
    pub fn new(course: &Course, grades: &Refreshed) -> Result<Absences> {
        let class = &grades.class;
        let copies = Copies::new()?;
        let copy = copies.path_of(&class.settings.class, Prefer::Copy, Some(&class.store))?;
        let copy = copy.filter(|_| class.settings.download().is_some());
        let pulled = copy.and_then(|path| PulledClass::read(&path).ok());
        let in_canvas = pulled.as_ref().map(|it| in_canvas(course, it)).unwrap_or_default();
        let absent = HashSet::<_>::from_iter(grades.scores.absent.iter().map(|it| &it.id));
        let mut doubts = Vec::new();
        for (row, link) in course.links(class.enrolment()) {
            let Link::One(member) = link else { continue };
            let known = in_canvas.get(&row);
            if absent.contains(&member.id) && !known.is_some_and(|it| it.is_excused) {
                let doubt = doubt(member, grades, pulled.is_some().then_some(known));
                let ids = std::slice::from_ref(&member.id);
                doubts.extend(doubt.map(|doubt| doubt.about(&member.id).of(ids)));
            }
        }
        doubts.sort_by(|a, b| a.students.cmp(&b.students));
        Ok(Absences { doubts, in_canvas })
    }

    /// The start of a student's entry.
    pub fn entry(&self, person: &Person) -> Entry {
        let known = self.in_canvas.get(&person.row);
        Entry {
            is_excused: known.is_some_and(|it| it.is_excused),
            due: known.and_then(|it| it.due),
            ..Entry::default()
        }
    }

    /// Until these are settled, anyone who has no work may turn out to have some.
    pub fn holds_on_unclaimed_work(
        results: &Results,
        links: &HashMap<usize, Link<&Member>>,
    ) -> Vec<String> {
        let claimed = HashSet::<_>::from_iter(links.values().filter_map(|it| Some(&it.one()?.id)));
        let holds = results.holds.iter().filter(|hold| {
            matches!(hold.kind, HoldKind::Outdated | HoldKind::Roster)
                && !claimed.contains(&hold.id)
        });
        let messages = holds.map(|hold| match hold.id.as_str() {
            WHOLE_CLASS => hold.message.clone(),
            id => format!("the submission {} is held, and may be theirs", quote(id)),
        });
        messages.collect()
    }
}

/// `in_canvas` is `None` unless the class was pulled.
fn doubt(
    member: &Member,
    grades: &Refreshed,
    in_canvas: Option<Option<&InCanvas>>,
) -> Option<Doubt> {
    let doubt = |kind, fact: &str, fix: &str| {
        Some(Doubt::new(kind, format!("{fact}. {fix}, or accept that their work is missing")))
    };
    if in_canvas.flatten().is_some_and(|it| !it.is_fetched) {
        let message =
            "their files could not be fetched from Canvas: run `grader course grade` again";
        return Some(Doubt::new(HoldKind::Files, message).firm());
    }
    if let Some(None) = in_canvas {
        return doubt(HoldKind::Roster, "Canvas does not give them this assignment", "Excuse them");
    }
    if member.notices.contains(&EnrolmentNotice::MissingFromDownload.into()) {
        let fact = "the table of times says that they handed in, but the download has nothing";
        return doubt(HoldKind::Files, fact, "Download the class again");
    }
    if member.has_lost_partner {
        let fact = "a partner's work counted for them, and they are no longer in that group";
        return doubt(HoldKind::Roster, fact, "Put them back in it");
    }
    let has_marks = |it: &Member| grades.ledger.board.marks_of(&it.id) != StudentMarks::default();
    let mut left = grades.class.enrolment().members.iter().filter(|it| it.has_left);
    if let Some(former) = left.find(|it| {
        is_same_name(it.name(), member.name()) && (!it.attempts.is_empty() || has_marks(it))
    }) {
        let fact = format!(
            "{}, who has left the roster, has their name, and has work or marks",
            quote(&former.id)
        );
        let fix = match former.attempts.iter().any(|it| it.on_server.is_some()) {
            true => {
                "If that is the same student, put their old row back, and change one cell of it at a time"
            }
            false => "If that is the same student, mark them again",
        };
        return doubt(HoldKind::Roster, &fact, fix);
    }
    let stray =
        grades.scores.results.strays.iter().find(|name| may_be_of(name, &member.student))?;
    let fact = format!("{} is in no submission, and may be theirs", quote(stray));
    doubt(HoldKind::Files, &fact, "Put it in a folder of their own").map(|it| it.about(stray))
}

fn may_be_of(file: &str, student: &Student) -> bool {
    let file = file.to_lowercase();
    let mailbox = mailbox(&student.email);
    let words = student.name.split(|c: char| !c.is_alphanumeric());
    let labels = words.chain([&student.student_id, &student.login, &student.platform_id, mailbox]);
    labels.filter(|it| it.len() >= SHORTEST_NAME).any(|it| file.contains(&it.to_lowercase()))
}

fn in_canvas(course: &Course, pulled: &PulledClass) -> HashMap<usize, InCanvas> {
    let class = Vec::from_iter(pulled.students.iter().map(|it| (it.id.as_str(), &it.student)));
    let rows =
        pulled.students.iter().zip(course.roster.match_class(&class, Some(Platform::Canvas)));
    let known = rows.filter_map(|(student, found)| {
        let Match::Row(listed) = found else { return None };
        let due = student.due.as_ref().and_then(|it| it.parse().ok()).map(Timestamp::as_second);
        let is_fetched = student.fetch_error.is_none();
        Some((listed.row, InCanvas { is_excused: student.is_excused, due, is_fetched }))
    });
    known.collect()
}
