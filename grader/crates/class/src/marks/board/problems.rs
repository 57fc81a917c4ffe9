//! Marks that cannot be counted until a person decides: conflicts, and marks that no longer fit.

use std::sync::Arc;

use super::Board;
use crate::holds::Doubt;
use crate::marks::log::{Mark, Value};
use crate::report::rubric::signed_points;
use model::HoldKind;
use model::text::{count, list, points, quote};

/// Something in the marks that holds a grade.
pub struct MarkProblem {
    pub kind: HoldKind,
    pub message: String,
    /// The values to choose from.
    pub values: Vec<Arc<Value>>,
}

impl Board {
    /// The problems of the student's group.
    pub fn problems_of(&self, student: &String) -> Vec<MarkProblem> {
        self.of_group(student).into_iter().filter_map(|values| self.problem_in(values)).collect()
    }

    /// The problems that are no one student's.
    pub fn class_problems(&self) -> Vec<MarkProblem> {
        let shared = self.of_kind("item").chain(self.of_kind("lost"));
        let strangers = self.strangers.iter().filter_map(|key| self.live.get(key));
        shared.chain(strangers).filter_map(|values| self.problem_in(values)).collect()
    }

    fn problem_in(&self, values: &[Arc<Value>]) -> Option<MarkProblem> {
        let mark = values.iter().map(|it| &it.mark).find(|it| it.is_set())?;
        let (kind, message) = if let Mark::Lost { value, .. } = mark {
            (HoldKind::Marks, value.clone()?)
        } else if let Some(id) = mark.students().iter().find(|id| !self.groups.contains_key(*id)) {
            let message =
                format!("{} is for {}, who is not in this batch", self.subject(mark), quote(id));
            (HoldKind::Marks, message)
        } else if self.settled(values).is_none() {
            (HoldKind::Conflict, format!("conflict: {} has different values", self.subject(mark)))
        } else {
            (HoldKind::Marks, format!("{} {}", self.subject(mark), self.fault(mark)?))
        };
        Some(MarkProblem { kind, message, values: values.to_vec() })
    }

    /// The doubt that a problem raises.
    pub fn doubt(&self, problem: &MarkProblem) -> Doubt {
        let MarkProblem { kind, message, values } = problem;
        let ids = Vec::from_iter(values.iter().map(|value| &value.id));
        let described = list(values.iter().map(|it| self.describe(it)), 4);
        match (kind, &values[0].mark) {
            (HoldKind::Conflict, _) => {
                Doubt::new(*kind, format!("{message}: {described}. Keep one in `grader mark`"))
                    .firm()
            }
            (_, Mark::Lost { .. }) => Doubt::new(*kind, message).about(&ids),
            _ => Doubt::new(
                *kind,
                format!("{message}. Mark it again, or accept the grade without it"),
            )
            .about(&ids),
        }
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
                // Only one that the suite does not name can be a bonus.
                (*points, foreseen?.max)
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
            Mark::Deduction { name, value: Some(taken), .. } if *taken < 0.0 => {
                format!("the bonus {}", quote(name))
            }
            Mark::Deduction { name, .. } => format!("the deduction {}", quote(name)),
            Mark::Extension { .. } => "the extension".to_owned(),
            Mark::Comment { .. } => "a comment".to_owned(),
            Mark::Patch { .. } => "the patch".to_owned(),
            Mark::Confirmed { .. } => "the check after a resubmission".to_owned(),
            Mark::Dismissed { .. } => "a dismissed pair".to_owned(),
            Mark::Void { part, name, .. } => format!("the voiding of {part}/{name}"),
            Mark::Attempt { .. } => "the choice of an attempt".to_owned(),
            Mark::Accepted { .. } => "an accepted hold".to_owned(),
            Mark::Lost { .. } => "a lost mark".to_owned(),
            Mark::Split { .. } => "the split of the class".to_owned(),
        }
    }

    /// A mark's value, such as `4 "No comments"`.
    pub fn words(&self, mark: &Mark) -> String {
        match mark {
            Mark::Item { value: Some(item), .. } if !item.is_deleted => {
                format!("{} for {}", quote(&item.text), signed_points(item.deduct))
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
            Mark::Deduction { value: Some(taken), .. } => points(taken.abs()),
            Mark::Extension { value: Some(days), .. } => count(*days as usize, "day"),
            Mark::Comment { value: Some(comment), .. } => format!("\"{}\"", comment.text),
            Mark::Patch { value: Some(patch), .. } => quote(&patch.reason),
            Mark::Attempt { value: Some(choice), .. } => {
                let place = choice.among.iter().position(|id| choice.attempt.as_ref() == Some(id));
                let otherwise =
                    if choice.among.is_empty() { "the best attempt" } else { "no attempt" };
                place.map_or(otherwise.to_owned(), |place| format!("attempt {}", place + 1))
            }
            mark if mark.is_set() => self.subject(mark),
            _ => "removed".to_owned(),
        }
    }

    /// A value, with who gave it and when.
    pub fn describe(&self, value: &Value) -> String {
        format!("{} ({})", self.words(&value.mark), value.origin())
    }

    /// Says that a number in a sheet is not the one that counts.
    pub fn replaced_cell_note(&self, cell: &Value) -> Option<String> {
        let current = self.current(&cell.mark).filter(|it| !self.agree(it, cell))?;
        Some(format!(
            "{}: {} is {}, which replaces {}",
            quote(cell.mark.students().first()?),
            self.subject(&cell.mark),
            self.describe(current),
            self.describe(cell)
        ))
    }
}
