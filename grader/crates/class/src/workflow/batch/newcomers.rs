//! With no roster, a renamed folder looks like one student who left and another who joined.

use anyhow::Result;

use crate::marks::Board;
use crate::marks::log::{Change, LogEntry, Mark, unique_id};
use crate::roster::{Enrolment, Member};
use model::text::list;
use model::{EnrolmentNotice, Student, StudentMarks};

/// A doubt for each newcomer who has, or may be owed, the marks of someone who has just gone.
pub fn doubts(last: &Enrolment, now: &Enrolment, board: &Board) -> Result<Vec<LogEntry>> {
    // Renaming work that is on no roster is how its hold is settled.
    let is_nameless = |it: &Member| {
        it.student == Student::default()
            && !it.has_left
            && !it.notices.contains(&EnrolmentNotice::NotOnRoster.into())
    };
    let was_here = |id: &&String| last.member(id).is_some_and(is_nameless);
    let is_marked = |member: &Member| board.marks_of(&member.id) != StudentMarks::default();
    let gone = now.members.iter().filter(|it| it.has_left && was_here(&&it.id) && is_marked(it));
    let gone: Vec<_> = gone.map(|member| &member.id).collect();
    let mut entries = Vec::new();
    for member in now.members.iter().filter(|it| it.is_in_download && last.member(&it.id).is_none())
    {
        let mut guessed = member.former_ids.iter().filter(was_here);
        let message = match guessed.find(|id| id.to_lowercase() != member.id.to_lowercase()) {
            Some(id) if is_marked(member) => format!(
                "it has the same files as {id}, who has gone, and so it has their marks. Accept the \
                 grade if that is the same student, and else mark it again first"
            ),
            None if member.former_ids.is_empty() && !gone.is_empty() => format!(
                "it is new, and {} went with marks at the same time. Enter those again if that is \
                 the same student, and accept the grade",
                list(&gone, 3)
            ),
            _ => continue,
        };
        let mark = Mark::Lost {
            id: unique_id()?,
            students: vec![member.id.clone()],
            value: Some(message),
        };
        entries.push(LogEntry::new("the grader", vec![Change::new(mark, Vec::new())])?);
    }
    Ok(entries)
}
