//! Comments: general ones, shared ones, and those on lines.

use anyhow::{Result, ensure};

use super::Editor;
use crate::marks::log::{Comment, Mark, Value};
use crate::workflow::marking::request::{Lines, words};
use model::Anchor;

impl Editor<'_> {
    /// An earlier comment keeps its lines, and its students unless `together` says otherwise.
    pub(super) fn comment(
        &mut self,
        id: &str,
        text: &str,
        lines: Option<&Lines>,
        together: Option<bool>,
    ) -> Result<()> {
        let mark = |value| Mark::Comment { id: id.to_owned(), value };
        let known = self.known(&mark(None)).first().and_then(|value| comment_of(value)).cloned();
        let current = self.board.current(&mark(None)).and_then(|value| comment_of(value));
        // It may have been taken from some other student since, which changes nothing for this one.
        let current = current.filter(|now| known.as_ref().is_some_and(|it| it.text == now.text));
        let mut comment = match current.cloned().or(known) {
            Some(earlier) => earlier,
            None => Comment {
                students: vec![self.student()],
                text: String::new(),
                anchor: lines.map(|lines| self.anchor(lines)).transpose()?,
                item: None,
            },
        };
        if text.trim().is_empty() {
            comment.students.retain(|id| !self.group.ids.contains(id));
        } else {
            comment.text = words("the comment", text)?;
            if let Some(is_together) = together.filter(|_| comment.anchor.is_none()) {
                let alike = self.snapshot.queue.failing_like(self.group).into_iter();
                let groups = alike.take(if is_together { usize::MAX } else { 1 });
                comment.students = groups.map(|group| group.ids[0].clone()).collect();
            }
        }
        let mark = mark(Some(comment).filter(|comment| !comment.students.is_empty()));
        if current.is_some() { self.combine(mark) } else { self.set(mark) }
    }

    pub(super) fn anchor(&self, lines: &Lines) -> Result<Anchor> {
        let Lines { person, file, hash, first, last } = lines;
        let student = self.id(person)?;
        ensure!((1..=*last).contains(first), "those lines are not a range");
        let class = &self.snapshot.class;
        let mut quoted = Vec::new();
        // The page may still show an earlier attempt.
        for attempt in class.member(&student)?.attempts.iter().rev() {
            let stored = class.file(class.works().get(&attempt.work), file)?;
            if stored.hash == *hash {
                let range = stored.text.lines().take(*last as usize).skip(*first as usize - 1);
                quoted.extend(range.map(String::from));
                break;
            }
        }
        let (file, file_hash) = (file.clone(), hash.clone());
        Ok(Anchor { student, file, file_hash, line: *first, last_line: *last, quoted })
    }
}

fn comment_of(value: &Value) -> Option<&Comment> {
    match &value.mark {
        Mark::Comment { value, .. } => value.as_ref(),
        _ => None,
    }
}
