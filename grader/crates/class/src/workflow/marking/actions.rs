//! What a marker can do, and the changes to the log that each action makes.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::{QueuedGroup, Snapshot};
use crate::marks::log::{
    Basis, Change, Comment, Log, Mark, MarkingItem, Override, PartMark, Value, unique_id,
};
use crate::marks::parse_number;
use model::text::{points, quote};
use model::{Anchor, HoldKind, Patch, Versions};

/// The most characters in a comment, an item or a reason.
const LONGEST_TEXT: usize = 20_000;
const LONGEST_EXTENSION: f64 = 365.0;

/// An action, with what its marker had on the screen. Students are named by their handles.
#[derive(Deserialize)]
pub struct Request {
    pub marker: String,
    pub student: String,
    /// The ids of the values that the page showed.
    #[serde(default)]
    pub seen: Vec<String>,
    #[serde(default)]
    pub versions: Versions,
    /// Whether it is more of the same typing as the last request.
    #[serde(default)]
    pub continues: bool,
    pub action: Action,
}

/// Numbers come as the marker typed them. An empty one clears its mark.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Action {
    /// Gives or takes back a rubric item. With `lines`, it gives the item and shows it there.
    Toggle {
        person: String,
        item: String,
        lines: Option<Lines>,
    },
    Score {
        person: String,
        part: String,
        points: String,
    },
    /// Gives full points in each manual part that has no mark, or only in `part`.
    Finish {
        part: Option<String>,
    },
    /// With no `item`, it makes a new one and gives it to `person`.
    SaveItem {
        item: String,
        person: String,
        part: String,
        text: String,
        points: String,
    },
    DeleteItem {
        item: String,
    },
    /// With `together`, it is for every group that fails in the same way.
    Comment {
        id: String,
        text: String,
        lines: Option<Lines>,
        together: Option<bool>,
    },
    Override {
        part: String,
        points: String,
        reason: String,
    },
    Deduct {
        name: String,
        points: String,
    },
    Extend {
        days: String,
    },
    /// Changes one file in a copy of the code, and regrades that.
    Patch {
        person: String,
        file: String,
        text: String,
        reason: String,
    },
    /// The marks still hold after a resubmission.
    Confirm,
    /// Takes the similar pair with this key off the list, for good.
    Dismiss {
        pair: String,
    },
    /// Settles a conflict for the value with this id.
    Keep {
        value: String,
    },
    /// Clears the mark that has the value with this id.
    Remove {
        value: String,
    },
    Undo,
}

/// A range of lines in one member's file.
#[derive(Deserialize)]
pub struct Lines {
    person: String,
    file: String,
    /// A hash of the file that the page showed.
    hash: String,
    first: u32,
    last: u32,
}

/// Turns one request into marks.
struct Editor<'a> {
    snapshot: &'a Snapshot,
    group: &'a QueuedGroup,
    seen: Vec<&'a Arc<Value>>,
}

/// The changes that `request` makes. `regraded` is its patch, which has been graded.
pub(super) fn changes(
    snapshot: &Snapshot,
    log: &Log,
    request: &Request,
    regraded: Option<Patch>,
) -> Result<Vec<Change>> {
    let board = &snapshot.board;
    let seen = request.seen.iter().filter_map(|id| log.value(id));
    let (_, group) = snapshot.queue.find(&request.student)?;
    let editor = Editor { snapshot, group, seen: seen.collect() };
    if let Action::Confirm = request.action {
        ensure!(
            request.versions == group.versions(),
            "the student has resubmitted since this page was shown"
        );
    }
    let is_choice = matches!(request.action, Action::Keep { .. } | Action::Remove { .. });
    let mut changes = Vec::new();
    for mark in editor.marks(&request.action, regraded)? {
        if let Some(fault) = board.fault(&mark) {
            bail!("{} {fault}", board.subject(&mark));
        }
        let replaced = editor.seen_rivals(&mark);
        ensure!(
            is_choice || replaced.iter().all(|value| board.agree(value, replaced[0])),
            "{} has a conflict: choose the value to keep first",
            board.subject(&mark)
        );
        if mark.is_set() || !replaced.is_empty() {
            let replaces = replaced.iter().map(|value| value.id.clone()).collect();
            let basis =
                Basis::of(&mark, snapshot.class.rubric(), |part| group.automatic_score(part));
            changes.push(Change { basis, ..Change::new(mark, replaces) });
        }
    }
    Ok(changes)
}

impl Editor<'_> {
    fn marks(&self, action: &Action, regraded: Option<Patch>) -> Result<Vec<Mark>> {
        let student = self.group.ids[0].clone();
        let mark = match action {
            Action::Toggle { person, item, lines } => {
                return self.toggle(person, self.item(item)?, lines.as_ref());
            }
            Action::Score { person, part, points } => self.score(person, part, points)?,
            Action::Finish { part } => return Ok(self.finish(part.as_deref())),
            Action::SaveItem { item, person, part, text, points } => {
                return self.save_item(item, person, part, text, points);
            }
            Action::DeleteItem { item } => {
                let deleted = MarkingItem { is_deleted: true, ..self.item(item)? };
                Mark::Item { id: item.clone(), value: Some(deleted) }
            }
            Action::Comment { id, text, lines, together } => {
                self.comment(id, text, lines.as_ref(), *together)?
            }
            Action::Override { part, points, reason } => {
                let value = match number(points)? {
                    Some(points) => Some(Override { points, reason: words("a reason", reason)? }),
                    None => None,
                };
                Mark::Override { student, part: part.clone(), value }
            }
            Action::Deduct { name, points } => {
                Mark::Deduction { student, name: words("a reason", name)?, value: number(points)? }
            }
            Action::Extend { days } => {
                Mark::Extension { student, value: whole_days(days)?, follows_class: true }
            }
            Action::Patch { person, .. } => {
                Mark::Patch { student: self.id(person)?, value: regraded }
            }
            Action::Confirm => return self.confirm(),
            Action::Dismiss { pair } => {
                let listed = self.snapshot.similar().unwrap_or_default().listed;
                let group =
                    listed.iter().find(|it| it.key() == *pair).context("that pair is gone")?;
                return Ok(crate::workflow::similar::dismissal(group));
            }
            Action::Keep { value } => self.seen_value(value)?.clone(),
            Action::Remove { value } => self.seen_value(value)?.cleared(),
            Action::Undo => return Ok(Vec::new()),
        };
        Ok(vec![mark])
    }

    fn confirm(&self) -> Result<Vec<Mark>> {
        let doubts = self.snapshot.scores_of(self.group)?.doubts.into_iter();
        let doubts = doubts.filter(|doubt| doubt.kind == HoldKind::Resubmitted);
        Ok(doubts
            .filter_map(|it| Some(Mark::Accepted { doubt: it.key?, value: Some(it.message) }))
            .collect())
    }

    /// The values of this mark that the marker saw. Another marker may have replaced them since.
    fn seen_rivals(&self, mark: &Mark) -> Vec<&Arc<Value>> {
        let board = &self.snapshot.board;
        let key = board.key(mark);
        self.seen.iter().copied().filter(|value| board.key(&value.mark) == key).collect()
    }

    fn seen_value(&self, id: &str) -> Result<&Mark> {
        let value = self.seen.iter().find(|value| value.id == id);
        Ok(&value.context("that value is gone")?.mark)
    }

    fn id(&self, handle: &str) -> Result<String> {
        Ok(self.snapshot.queue.find(handle)?.0.clone())
    }

    fn item(&self, id: &str) -> Result<MarkingItem> {
        self.snapshot.board.item(id).cloned().context("that item has been deleted")
    }

    /// The mark for a part, as the page showed it.
    fn seen_part(&self, student: &str, part: &str) -> Option<PartMark> {
        match &self.seen_rivals(&part_mark(student, part, None)).first()?.mark {
            Mark::Part { value, .. } => value.clone(),
            _ => None,
        }
    }

    fn toggle(&self, person: &str, item: MarkingItem, lines: Option<&Lines>) -> Result<Vec<Mark>> {
        let student = self.id(person)?;
        let mut mark = self.seen_part(&student, &item.part).unwrap_or_default();
        let had_it = mark.items.iter().any(|chosen| chosen.id == item.id);
        mark.items.retain(|chosen| chosen.id != item.id);
        if !had_it || lines.is_some() {
            mark.items.push(item.clone());
        }
        let full = self.full_points(&item.part)?;
        mark.start.take_if(|start| *start > full && mark.items.is_empty());
        // Taking back the only item leaves the part as it was: not marked.
        let value = Some(mark).filter(|mark| *mark != PartMark::default());
        let mut marks = vec![part_mark(&student, &item.part, value)];
        if let Some(lines) = lines {
            let comment = Comment {
                students: vec![student],
                text: String::new(),
                anchor: Some(self.anchor(lines)?),
                item: Some(item.id),
            };
            marks.push(Mark::Comment { id: unique_id()?, value: Some(comment) });
        }
        Ok(marks)
    }

    fn full_points(&self, part: &str) -> Result<f64> {
        let found = self.snapshot.class.rubric().manual_parts(Some(part)).next();
        Ok(found.with_context(|| format!("{} is not a manual part", quote(part)))?.points)
    }

    /// A number from 0 to the part's points.
    fn points_in(&self, part: &str, typed: &str) -> Result<Option<f64>> {
        let full = self.full_points(part)?;
        let number = number(typed)?;
        ensure!(number.is_none_or(|it| it <= full), "{part} has only {} points", points(full));
        Ok(number)
    }

    fn score(&self, person: &str, part: &str, typed: &str) -> Result<Mark> {
        let student = self.id(person)?;
        let Some(score) = self.points_in(part, typed)? else {
            return Ok(part_mark(&student, part, None));
        };
        let mut mark = self.seen_part(&student, part).unwrap_or_default();
        let deducted: f64 = self.snapshot.board.items_in(&mark).map(|item| item.deduct).sum();
        mark.start = Some(score + deducted);
        Ok(part_mark(&student, part, Some(mark)))
    }

    fn finish(&self, only: Option<&str>) -> Vec<Mark> {
        let mut marks = Vec::new();
        for part in self.snapshot.class.rubric().manual_parts(only) {
            let people = if part.each_person { &self.group.ids[..] } else { &self.group.ids[..1] };
            for student in people {
                let full = part_mark(student, &part.name, Some(PartMark::default()));
                if self.seen_rivals(&full).iter().all(|value| !value.mark.is_set()) {
                    marks.push(full);
                }
            }
        }
        marks
    }

    fn save_item(
        &self,
        id: &str,
        person: &str,
        part: &str,
        text: &str,
        typed: &str,
    ) -> Result<Vec<Mark>> {
        // Markers often type the points that an item takes off with a minus.
        let deduct = self.points_in(part, typed.trim().trim_start_matches(['-', '−']))?;
        let item = MarkingItem {
            id: if id.is_empty() { unique_id()? } else { id.to_owned() },
            part: part.to_owned(),
            text: words("the item's words", text)?,
            deduct: deduct.context("type the points that the item takes off")?,
            is_deleted: false,
        };
        let mut marks = vec![Mark::Item { id: item.id.clone(), value: Some(item.clone()) }];
        if id.is_empty() {
            marks.extend(self.toggle(person, item, None)?);
        }
        Ok(marks)
    }

    /// An earlier comment keeps its lines, and its students unless `together` says otherwise.
    fn comment(
        &self,
        id: &str,
        text: &str,
        lines: Option<&Lines>,
        together: Option<bool>,
    ) -> Result<Mark> {
        let cleared = Mark::Comment { id: id.to_owned(), value: None };
        if text.trim().is_empty() {
            return Ok(cleared);
        }
        let mut comment = match self.seen_rivals(&cleared).first().map(|value| &value.mark) {
            Some(Mark::Comment { value: Some(earlier), .. }) => earlier.clone(),
            _ => Comment {
                students: self.group.ids[..1].to_vec(),
                text: String::new(),
                anchor: lines.map(|lines| self.anchor(lines)).transpose()?,
                item: None,
            },
        };
        comment.text = words("the comment", text)?;
        if let Some(is_together) = together.filter(|_| comment.anchor.is_none()) {
            let alike = self.snapshot.queue.failing_like(self.group).into_iter();
            let groups = alike.take(if is_together { usize::MAX } else { 1 });
            comment.students = groups.map(|group| group.ids[0].clone()).collect();
        }
        Ok(Mark::Comment { id: id.to_owned(), value: Some(comment) })
    }

    fn anchor(&self, lines: &Lines) -> Result<Anchor> {
        let Lines { person, file, hash, first, last } = lines;
        let student = self.id(person)?;
        ensure!(self.group.ids.contains(&student), "that file is another student's");
        ensure!((1..=*last).contains(first), "those lines are not a range");
        let stored = self.snapshot.class.file(self.snapshot.work(&student), file)?;
        let mut quoted = Vec::new();
        // After a resubmission that the page has not shown yet, the lines are not known.
        if stored.hash == *hash {
            let range = stored.text.lines().take(*last as usize).skip(*first as usize - 1);
            quoted.extend(range.map(String::from));
        }
        let file_hash = hash.clone();
        Ok(Anchor {
            student,
            file: file.clone(),
            file_hash,
            line: *first,
            last_line: *last,
            quoted,
        })
    }
}

fn part_mark(student: &str, part: &str, value: Option<PartMark>) -> Mark {
    Mark::Part { student: student.to_owned(), part: part.to_owned(), value }
}

/// `None` if nothing was typed.
fn number(typed: &str) -> Result<Option<f64>> {
    match parse_number(typed.trim()) {
        Some(number) if (0.0..=1e6).contains(&number) => Ok(Some(number)),
        _ if typed.trim().is_empty() => Ok(None),
        _ => bail!("{} should be a number, from 0 up", quote(typed)),
    }
}

fn whole_days(typed: &str) -> Result<Option<u32>> {
    let days = number(typed)?.filter(|&days| days > 0.0);
    ensure!(
        days.is_none_or(|days| days.fract() == 0.0 && days <= LONGEST_EXTENSION),
        "an extension is a whole number of days, up to {LONGEST_EXTENSION}"
    );
    Ok(days.map(|days| days as u32))
}

/// `what` names the text in an error.
pub(super) fn words(what: &str, text: &str) -> Result<String> {
    ensure!(!text.trim().is_empty(), "type {what}");
    ensure!(text.chars().count() <= LONGEST_TEXT, "that is over {LONGEST_TEXT} characters");
    Ok(text.trim().to_owned())
}
