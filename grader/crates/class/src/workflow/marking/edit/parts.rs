//! Marks for manual parts, and the rubric items that make them.

use anyhow::{Context, Result, ensure};

use super::Editor;
use crate::marks::log::{Comment, Mark, MarkingItem, PartMark, Value, unique_id};
use crate::workflow::marking::request::{Lines, number, taken_off, words};
use model::text::{points, quote};

impl Editor<'_> {
    pub(super) fn item(&self, id: &str) -> Result<MarkingItem> {
        self.board.item(id).cloned().context("that item has been deleted")
    }

    pub(super) fn set_item(
        &mut self,
        person: &str,
        item: MarkingItem,
        is_given: bool,
        lines: Option<&Lines>,
    ) -> Result<()> {
        let student = self.id(person)?;
        let unmarked = part_mark(&student, &item.part, None);
        // Points that another marker has just typed may already allow for this item.
        let current = self.board.current(&unmarked).filter(|it| self.knows_typed_points(it));
        let earlier = current.or(self.known(&unmarked).first().copied());
        let draft = PartMark { is_draft: true, ..PartMark::default() };
        let mut mark = earlier.and_then(|value| part_of(value)).cloned().unwrap_or(draft);
        mark.items.retain(|chosen| chosen.id != item.id);
        mark.items.extend(is_given.then(|| item.clone()));
        let full = self.full_points(&item.part)?;
        // Typed points stay typed, or a bonus part would fall to 0.
        if mark.items.is_empty() {
            mark.start = mark.start.map(|start| start.min(full));
        }
        let is_bonus = self.snapshot.class.rubric().part(&item.part).is_some_and(|it| it.bonus);
        mark.needs_item = is_bonus && mark.start.is_none();
        let value = Some(mark).filter(|mark| !mark.is_draft || !mark.items.is_empty());
        let mark = part_mark(&student, &item.part, value);
        if current.is_some() {
            self.combine(mark)?
        } else {
            self.set(mark)?
        }
        if let Some(lines) = lines.filter(|_| is_given) {
            let comment = Comment {
                students: vec![student],
                text: String::new(),
                anchor: Some(self.anchor(lines)?),
                item: Some(item.id),
            };
            self.set(Mark::Comment { id: unique_id()?, value: Some(comment) })?;
        }
        Ok(())
    }

    /// Whether the marker knows of the points that were typed for this value, if any were.
    fn knows_typed_points<'v>(&'v self, mut value: &'v Value) -> bool {
        let start = |value: &Value| part_of(value).and_then(|mark| mark.start);
        while start(value).is_some() && !self.knows(value) {
            match self.log.replaced_by(value).find(|earlier| start(earlier) == start(value)) {
                Some(earlier) => value = earlier,
                None => return false,
            }
        }
        true
    }

    fn full_points(&self, part: &str) -> Result<f64> {
        let found = self.snapshot.class.rubric().manual_parts(Some(part)).next();
        Ok(found.with_context(|| format!("{} is not a manual part", quote(part)))?.points)
    }

    fn check_fits(&self, part: &str, number: f64) -> Result<()> {
        let full = self.full_points(part)?;
        ensure!(number <= full, "{part} has only {} points", points(full));
        Ok(())
    }

    pub(super) fn score(&mut self, person: &str, part: &str, typed: &str) -> Result<()> {
        let student = self.id(person)?;
        let unmarked = part_mark(&student, part, None);
        let Some(score) = number(typed)? else { return self.set(unmarked) };
        self.check_fits(part, score)?;
        let current = self.board.current(&unmarked).and_then(|value| part_of(value));
        let agreeing = current.filter(|mark| self.board.score(part, mark) == score);
        let earlier = agreeing.or(self.known(&unmarked).first().and_then(|value| part_of(value)));
        let mut mark =
            PartMark { is_draft: false, needs_item: false, ..earlier.cloned().unwrap_or_default() };
        mark.start = Some(score + self.board.deducted(&mark));
        let mark = part_mark(&student, part, Some(mark));
        if agreeing.is_some() { self.combine(mark) } else { self.set(mark) }
    }

    pub(super) fn finish(&mut self, only: Option<&[String]>) -> Result<()> {
        if self.group.counted.is_empty() {
            self.said =
                format!("{} handed in nothing, so Finish gave no points.", self.group.names[0]);
            return Ok(());
        }
        let parts = self.snapshot.class.rubric().manual_parts(None);
        for part in parts.filter(|part| only.is_none_or(|only| only.contains(&part.name))) {
            let people = if part.each_person { &self.group.ids[..] } else { &self.group.ids[..1] };
            for student in people {
                let unmarked = part_mark(student, &part.name, None);
                let current = self.board.current(&unmarked);
                ensure!(
                    current.is_some() || self.board.rivals(&unmarked).is_empty(),
                    "{} has a conflict: choose the value to keep first",
                    part.name
                );
                let mark = match current.map(|value| (value, part_of(value))) {
                    None | Some((_, None)) => {
                        PartMark { needs_item: part.bonus, ..PartMark::default() }
                    }
                    // Saving a mark again would say that it is for the work on the screen.
                    Some((value, Some(mark))) if mark.is_draft && self.is_for_shown_work(value) => {
                        PartMark { is_draft: false, ..mark.clone() }
                    }
                    Some(_) => continue,
                };
                self.combine(part_mark(student, &part.name, Some(mark)))?;
            }
        }
        Ok(())
    }

    fn is_for_shown_work(&self, value: &Value) -> bool {
        value.entry.versions == self.snapshot.queue.versions_by_id(&self.request.versions)
    }

    pub(super) fn save_item(
        &mut self,
        id: &str,
        person: &str,
        part: &str,
        text: &str,
        typed: &str,
    ) -> Result<()> {
        let deduct = taken_off(typed, false)?.context("type the points that the item takes off")?;
        self.check_fits(part, deduct)?;
        let item = MarkingItem {
            id: if id.is_empty() { unique_id()? } else { id.to_owned() },
            part: part.to_owned(),
            text: words("the item's words", text)?,
            deduct,
            is_deleted: false,
        };
        self.set(Mark::Item { id: item.id.clone(), value: Some(item.clone()) })?;
        if id.is_empty() { self.set_item(person, item, true, None) } else { Ok(()) }
    }

    pub(super) fn delete_item(&mut self, id: &str) -> Result<()> {
        let deleted = MarkingItem { is_deleted: true, ..self.item(id)? };
        self.set(Mark::Item { id: id.to_owned(), value: Some(deleted) })
    }
}

fn part_mark(student: &str, part: &str, value: Option<PartMark>) -> Mark {
    Mark::Part { student: student.to_owned(), part: part.to_owned(), value }
}

fn part_of(value: &Value) -> Option<&PartMark> {
    match &value.mark {
        Mark::Part { value, .. } => value.as_ref(),
        _ => None,
    }
}
