//! Turns the live values into the marks that scoring reads.

use super::Board;
use crate::marks::log::{Comment, Mark, Override, Value};
use model::text::points;
use model::{LineComment, Marks, RubricItem, StudentMarks, is_write_up};

impl Board {
    /// The marks of these students. A mark with a conflict is left out.
    pub fn marks<'a>(&self, ids: impl IntoIterator<Item = &'a String>) -> Marks {
        let mut marks = Marks {
            voided: self.sheets.voided.clone(),
            warnings: self.sheets.warnings.clone(),
            ..Marks::default()
        };
        for id in ids {
            marks.students.insert(id.clone(), self.marks_of(id));
        }
        marks
    }

    /// One student's marks, with those that their group shares.
    pub fn marks_of(&self, id: &String) -> StudentMarks {
        let mut marks = self.without_numbers(id);
        let values = self.settled_for(id);
        for value in &values {
            self.apply(value, id, &mut marks);
        }
        // An item is shown at its lines only while the student has it, so comments come last.
        for value in &values {
            if let Mark::Comment { value: Some(comment), .. } = &value.mark {
                self.add_comment(comment, id, &mut marks);
            }
        }
        if let Some(confirmed) = values.iter().find(|it| matches!(it.mark, Mark::Confirmed { .. }))
        {
            marks.versions = version_in(confirmed, id).into_iter().collect();
        }
        marks
    }

    /// The comments that the sheets have for the student's group.
    pub fn sheet_comments(&self, id: &String) -> Vec<String> {
        let rows = self.group(id).iter().filter_map(|id| self.sheets.students.get(id));
        rows.flat_map(|marks| marks.comments.clone()).collect()
    }

    /// What the sheets have for the student, besides the numbers, which are among the live values.
    fn without_numbers(&self, id: &String) -> StudentMarks {
        let mut marks = self.sheets.students.get(id).cloned().unwrap_or_else(|| {
            let is_marked = self.group(id).iter().any(|id| self.sheets.students.contains_key(id));
            let listed = self.sheets.listed_versions.get(id).filter(|_| is_marked);
            StudentMarks { versions: listed.cloned().unwrap_or_default(), ..Default::default() }
        });
        marks.points.clear();
        marks.overrides.clear();
        marks
    }

    fn apply(&self, value: &Value, id: &String, marks: &mut StudentMarks) {
        match &value.mark {
            Mark::Part { student, part, value: Some(mark) } => {
                if (self.is_for_each_person(part) && student != id)
                    || self.fault(&value.mark).is_some()
                {
                    return;
                }
                marks.points.insert(part.clone(), self.score(part, mark));
                let items = self.items_in(mark);
                let items = items.map(|it| RubricItem { text: it.text.clone(), deduct: it.deduct });
                marks.items.insert(part.clone(), items.collect());
            }
            _ if self.fault(&value.mark).is_some() => return,
            Mark::Override { part, value: Some(Override { points, reason }), .. } => {
                marks.overrides.insert(part.clone(), *points);
                marks.reasons.insert(part.clone(), reason.clone());
            }
            Mark::Deduction { name, value: Some(points), .. } => {
                marks.points.insert(name.clone(), *points);
            }
            Mark::Extension { value: Some(days), .. } => return marks.extension = *days,
            Mark::Patch { student, value } if student == id => {
                return marks.patch.clone_from(value);
            }
            Mark::Comment { .. } => {}
            _ => return,
        }
        marks.versions.extend(version_in(value, id));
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
        Some(format!("{} ({}, -{})", item.text, item.part, points(item.deduct)))
    }
}

/// The version of the student's submission that the marker saw.
fn version_in(value: &Value, id: &str) -> Option<String> {
    value.entry.as_ref()?.versions.get(id).cloned()
}
