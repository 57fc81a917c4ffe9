//! Marks that cannot be counted until a person decides: conflicts, and marks that no longer fit.

use std::collections::HashSet;
use std::sync::Arc;

use super::Board;
use crate::marks::log::{Log, Mark, Value};
use model::text::{count, list, points, quote};

/// Something that stops an export.
pub struct MarkProblem {
    /// The student whom it is about. `None` if it is about the whole class.
    pub student: Option<String>,
    pub message: String,
    /// The values to choose from.
    pub values: Vec<Arc<Value>>,
}

impl Board {
    pub(super) fn find_problems(&self, ids: &[String], log: &Log) -> Vec<MarkProblem> {
        let known: HashSet<_> = ids.iter().collect();
        let mut problems = Vec::new();
        for message in log.damage.iter().cloned() {
            problems.push(MarkProblem { student: None, message, values: Vec::new() });
        }
        for values in self.live.values() {
            let Some(mark) = values.iter().map(|it| &it.mark).find(|it| it.is_set()) else {
                continue;
            };
            let stranger = mark.students().iter().find(|id| !known.contains(id));
            let message = if let Some(id) = stranger {
                format!("{} is for {}, who is not in this batch", self.subject(mark), quote(id))
            } else if self.settled(values).is_none() {
                format!("conflict: {} has different values", self.subject(mark))
            } else if let Some(fault) = self.fault(mark) {
                format!("{} {fault}", self.subject(mark))
            } else {
                continue;
            };
            let student = mark.students().first().filter(|_| stranger.is_none()).cloned();
            problems.push(MarkProblem { student, message, values: values.clone() });
        }
        problems
    }

    /// The problems of the student's group, and those of the whole class.
    pub fn problems_of<'a>(&'a self, student: &'a String) -> impl Iterator<Item = &'a MarkProblem> {
        let group = self.group(student);
        self.problems.iter().filter(|it| it.student.as_ref().is_none_or(|id| group.contains(id)))
    }

    /// A problem with its values, for a terminal.
    pub fn describe_problem(&self, problem: &MarkProblem) -> String {
        let mut sentence = problem.message.clone();
        if let Some(id) = &problem.student {
            sentence = format!("{}: {sentence}", quote(id));
        }
        if !problem.values.is_empty() {
            sentence +=
                &format!(": {}", list(problem.values.iter().map(|it| self.describe(it)), 4));
        }
        sentence
    }

    /// Why a mark does not fit the rubric.
    pub fn fault(&self, mark: &Mark) -> Option<String> {
        let (given, most) = match mark {
            Mark::Part { part, value: Some(mark), .. } => {
                let Some(part) = self.rubric.part(part).filter(|part| part.manual) else {
                    return Some("is not a manual part of the suite".to_owned());
                };
                (mark.start.filter(|_| mark.items.is_empty())?, part.points)
            }
            Mark::Override { part, value: Some(mark), .. } => {
                let Some(part) = self.rubric.part(part).filter(|part| !part.manual) else {
                    return Some("is not for an automatic part of the suite".to_owned());
                };
                (mark.points, part.points)
            }
            Mark::Deduction { name, value: Some(points), .. } => {
                if self.rubric.part(name).is_some() {
                    return Some("has the name of a part".to_owned());
                }
                let foreseen = self.rubric.deductions.iter().find(|it| it.name == *name);
                (*points, foreseen.map_or(f64::MAX, |deduction| deduction.max))
            }
            _ => return None,
        };
        if given < 0.0 {
            Some("should not be below 0".to_owned())
        } else if given > most {
            Some(format!("should be at most {}, not {}", points(most), points(given)))
        } else {
            None
        }
    }

    /// What a mark is about, such as "the override of Tests".
    pub fn subject(&self, mark: &Mark) -> String {
        match mark {
            Mark::Item { .. } => "a rubric item".to_owned(),
            Mark::Part { part, .. } => part.clone(),
            Mark::Override { part, .. } => format!("the override of {part}"),
            Mark::Deduction { name, .. } => format!("the deduction {}", quote(name)),
            Mark::Extension { .. } => "the extension".to_owned(),
            Mark::Comment { .. } => "a comment".to_owned(),
            Mark::Patch { .. } => "the patch".to_owned(),
            Mark::Confirmed { .. } => "the check after a resubmission".to_owned(),
            Mark::Dismissed { .. } => "a dismissed pair".to_owned(),
        }
    }

    /// A value, with who gave it and when.
    pub fn describe(&self, value: &Value) -> String {
        let words = match &value.mark {
            Mark::Item { value: Some(item), .. } if !item.is_deleted => {
                format!("{} for -{}", quote(&item.text), points(item.deduct))
            }
            Mark::Part { part, value: Some(mark), .. } => {
                let mut words = points(self.score(part, mark));
                for item in self.items_in(mark) {
                    words += &format!(" {}", quote(&item.text));
                }
                words
            }
            Mark::Override { value: Some(mark), .. } => {
                format!("{} {}", points(mark.points), quote(&mark.reason))
            }
            Mark::Deduction { value: Some(taken), .. } => points(*taken),
            Mark::Extension { value: Some(days), .. } => count(*days as usize, "day"),
            Mark::Comment { value: Some(comment), .. } => format!("\"{}\"", comment.text),
            Mark::Patch { value: Some(patch), .. } => quote(&patch.reason),
            _ => "removed".to_owned(),
        };
        match &value.entry {
            Some(entry) => format!("{words} (by {}, {})", entry.by, entry.at),
            None => format!("{words} (in a marks sheet)"),
        }
    }

    /// Says that a number in a sheet is not the one that counts.
    pub(super) fn replaced_cell_warning(&self, cell: &Value) -> Option<String> {
        let current = self.rivals(&cell.mark).iter().find(|it| !self.agree(it, cell))?;
        Some(format!(
            "{}: {} is {}, which replaces {}",
            quote(cell.mark.students().first()?),
            self.subject(&cell.mark),
            self.describe(current),
            self.describe(cell)
        ))
    }
}
