//! The marks as scoring reads them. A mark with a problem is left out.

use std::sync::Arc;

use super::Board;
use crate::marks::log::{Comment, Mark, Override, Value};
use crate::report::rubric::signed_points;
use crate::score::Marks;
use model::{CheckId, Extension, LineComment, RubricItem, StudentMarks, Voided, is_write_up};

impl Board {
    /// The marks of these students.
    pub fn marks<'a>(&self, ids: impl IntoIterator<Item = &'a String>) -> Marks {
        let students = ids.into_iter().map(|id| (id.clone(), self.marks_of(id))).collect();
        Marks { students, voided: self.voided() }
    }

    fn voided(&self) -> Voided {
        let mut voided = Voided::new();
        for value in self.of_kind("void").flatten() {
            if let Mark::Void { part, name, value: Some(reason) } = value.mark.clone() {
                voided.insert(CheckId { part, name }, reason);
            }
        }
        voided
    }

    /// One student's marks, with those that their group shares.
    pub fn marks_of(&self, id: &String) -> StudentMarks {
        let mut marks = StudentMarks::default();
        let values = self.settled_for(id);
        for value in values.iter().filter(|value| self.fault(&value.mark).is_none()) {
            if let Some(name) = self.add_mark(&value.mark, id, &mut marks) {
                let is_confirmation = |it: &&&Arc<Value>| matches!(it.mark, Mark::Confirmed { .. });
                let witnesses = values.iter().filter(is_confirmation).copied();
                let witnesses = self.rivals(&value.mark).iter().chain(witnesses);
                let seen = witnesses.map(|it| it.entry.versions_for(&value.mark));
                marks.seen.insert(name.clone(), seen.collect());
                marks.overridden.extend(value.basis.instead_of.map(|it| (name.clone(), it)));
            }
        }
        // An item is shown at its lines only while the student has it, so comments come last.
        for value in &values {
            if let Mark::Comment { value: Some(comment), .. } = &value.mark {
                self.add_comment(comment, id, &mut marks);
            }
        }
        marks
    }

    /// Returns the name of the part or deduction, if the mark gives or takes points.
    fn add_mark<'m>(
        &self,
        mark: &'m Mark,
        id: &String,
        marks: &mut StudentMarks,
    ) -> Option<&'m String> {
        match mark {
            Mark::Part { student, part, .. } if self.is_for_each_person(part) && student != id => {}
            Mark::Part { part, value: Some(mark), .. } => {
                marks.points.insert(part.clone(), self.score(part, mark));
                let items = self.items_in(mark);
                let items = items.map(|it| RubricItem { text: it.text.clone(), deduct: it.deduct });
                marks.items.insert(part.clone(), items.collect());
                return Some(part);
            }
            Mark::Override { part, value: Some(Override { points, reason }), .. } => {
                marks.overrides.insert(part.clone(), *points);
                marks.reasons.insert(part.clone(), reason.clone());
                return Some(part);
            }
            Mark::Deduction { name, value: Some(points), .. } => {
                marks.points.insert(name.clone(), *points);
                return Some(name);
            }
            &Mark::Extension { value: Some(days), follows_class, .. } => {
                marks.extension = Extension { days, follows_class };
            }
            Mark::Patch { student, value } if student == id => marks.patch.clone_from(value),
            Mark::Attempt { student, value } if student == id => marks.choice.clone_from(value),
            _ => {}
        }
        None
    }

    fn add_comment(&self, comment: &Comment, id: &String, marks: &mut StudentMarks) {
        let Some(text) = self.words_of(comment, marks) else { return };
        match &comment.anchor {
            None if marks.comments.contains(&text) => {}
            None => marks.comments.push(text),
            // Partners share their code, and write their own answers.
            Some(anchor) if anchor.student != *id && is_write_up(&anchor.file) => {}
            Some(anchor) => marks.line_comments.push(LineComment { text, anchor: anchor.clone() }),
        }
    }

    /// What a comment says. `None` if it places an item that is not among `marks`.
    pub fn words_of(&self, comment: &Comment, marks: &StudentMarks) -> Option<String> {
        let Some(id) = &comment.item else { return Some(comment.text.clone()) };
        let item = self.item(id)?;
        marks.items.get(&item.part)?.iter().find(|chosen| chosen.text == item.text)?;
        Some(format!("{} ({}, {})", item.text, item.part, signed_points(item.deduct)))
    }
}
