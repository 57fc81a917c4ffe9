//! Marks follow a student whose id changes, and a part that is renamed.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::log::{LogEntry, Mark, unique_id};
use crate::roster::Enrolment;
use model::Rubric;

/// A part or a deduction that has another name now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rename {
    from: String,
    to: String,
    /// An id from that moment. If the old name is used again, later entries mean the new part.
    when: String,
}

/// What was renamed between two rubrics: of the lines that went and came, those worth the same.
pub fn renames(old: &Rubric, new: &Rubric) -> Result<Vec<Rename>> {
    let (old, new) = (lines(old), lines(new));
    let has = |lines: &[Line], name: &str| lines.iter().any(|line| line.name == name);
    let gone: Vec<_> = old.iter().filter(|line| !has(&new, line.name)).collect();
    let come: Vec<_> = new.iter().filter(|line| !has(&old, line.name)).collect();
    let mut renames = Vec::new();
    for line in &gone {
        let alike = |other: &&&Line| other.worth == line.worth;
        let is_only_pair =
            gone.iter().filter(alike).count() == 1 && come.iter().filter(alike).count() == 1;
        // Among several that are worth the same, only a word in its name can tell which it is.
        let is_namesake = |other: &Line| {
            let mut rivals = gone.iter().filter(alike).filter(|it| shares_a_word(it, other));
            rivals.next().is_some_and(|it| it.name == line.name)
                && rivals.next().is_none()
                && come.iter().filter(alike).filter(|it| shares_a_word(line, it)).count() == 1
        };
        if let Some(to) = come.iter().filter(alike).find(|other| is_only_pair || is_namesake(other))
        {
            renames.push(Rename {
                from: line.name.to_owned(),
                to: to.name.to_owned(),
                when: unique_id()?,
            });
        }
    }
    Ok(renames)
}

struct Line<'a> {
    name: &'a str,
    /// Whether it is manual and for each person, or `None` for a deduction; its points; its checks.
    worth: (Option<(bool, bool)>, f64, &'a [String]),
}

fn lines(rubric: &Rubric) -> Vec<Line<'_>> {
    let parts = rubric.parts.iter().map(|it| Line {
        name: &it.name,
        worth: (Some((it.manual, it.each_person)), it.points, &it.checks),
    });
    let deductions =
        rubric.deductions.iter().map(|it| Line { name: &it.name, worth: (None, it.max, &[]) });
    parts.chain(deductions).collect()
}

fn shares_a_word(one: &Line, other: &Line) -> bool {
    let words = |line: &Line| {
        let words = line.name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        HashSet::<String>::from_iter(words.map(str::to_lowercase))
    };
    !words(one).is_disjoint(&words(other))
}

/// Whether two reasons, or two markers' names, differ only in letter case and spacing.
pub fn is_same_name(one: &str, other: &str) -> bool {
    one.to_lowercase().split_whitespace().eq(other.to_lowercase().split_whitespace())
}

/// Gives today's names for those that were stored.
#[derive(Clone, Default)]
pub struct Names {
    /// Each student's id, by a former one.
    ids: HashMap<String, String>,
    /// In order, each with whether the rubric has its old name again.
    renames: Vec<(Rename, bool)>,
}

impl Names {
    /// The names of a class that has had these `renames`.
    pub fn new(enrolment: &Enrolment, rubric: &Rubric, renames: &[Rename]) -> Names {
        let members = enrolment.members.iter();
        let ids =
            members.flat_map(|it| it.former_ids.iter().map(|old| (old.clone(), it.id.clone())));
        let is_used = |name: &str| lines(rubric).iter().any(|line| line.name == name);
        let renames = renames.iter().map(|rename| (rename.clone(), is_used(&rename.from)));
        Names { ids: ids.collect(), renames: renames.collect() }
    }

    /// The id that a student has now.
    pub fn id<'a>(&'a self, id: &'a str) -> &'a str {
        self.ids.get(id).map_or(id, String::as_str)
    }

    /// The names that a part has had and that nothing else has taken, the latest first.
    pub fn former_names<'a>(&'a self, mut name: &'a str) -> Vec<&'a str> {
        let mut names = Vec::new();
        for (rename, is_reused) in self.renames.iter().rev() {
            if rename.to == name {
                name = &rename.from;
                names.extend((!is_reused).then_some(name));
            }
        }
        names
    }

    /// Gives an entry today's names.
    pub fn update_entry(&self, entry: &mut LogEntry) {
        for change in &mut entry.changes {
            self.update(&mut change.mark, &entry.id);
        }
        entry.author = entry.author.take().map(|id| self.id(&id).to_owned());
        let versions = std::mem::take(&mut entry.versions).into_iter();
        entry.versions = versions.map(|(id, label)| (self.id(&id).to_owned(), label)).collect();
    }

    /// Gives today's names to a mark from the entry with the id `when`.
    pub fn update(&self, mark: &mut Mark, when: &str) {
        let (ids, parts) = names_in(mark);
        for id in ids {
            *id = self.id(id).to_owned();
        }
        for part in parts {
            for (rename, is_reused) in &self.renames {
                if *part == rename.from && (!is_reused || when < rename.when.as_str()) {
                    part.clone_from(&rename.to);
                }
            }
        }
    }
}

/// The students' ids in a mark, and its parts and deductions.
fn names_in(mark: &mut Mark) -> (Vec<&mut String>, Vec<&mut String>) {
    match mark {
        Mark::Item { value, .. } => (vec![], value.iter_mut().map(|item| &mut item.part).collect()),
        Mark::Part { student, part, value } => {
            let items = value.iter_mut().flat_map(|mark| &mut mark.items);
            (vec![student], items.map(|item| &mut item.part).chain([part]).collect())
        }
        Mark::Override { student, part: name, .. } | Mark::Deduction { student, name, .. } => {
            (vec![student], vec![name])
        }
        Mark::Comment { value: Some(comment), .. } => {
            let anchor = comment.anchor.iter_mut().map(|anchor| &mut anchor.student);
            (comment.students.iter_mut().chain(anchor).collect(), vec![])
        }
        Mark::Extension { student, .. }
        | Mark::Patch { student, .. }
        | Mark::Confirmed { student, .. }
        | Mark::Attempt { student, .. } => (vec![student], vec![]),
        Mark::Dismissed { student, other, .. } => (vec![student, other], vec![]),
        Mark::Void { part, .. } => (vec![], vec![part]),
        Mark::Lost { students, .. } => (students.iter_mut().collect(), vec![]),
        Mark::Split { value: Some(split) } => {
            let parts = split.shares.iter_mut().flat_map(|share| &mut share.parts);
            (split.order.iter_mut().collect(), parts.collect())
        }
        Mark::Comment { value: None, .. } | Mark::Accepted { .. } | Mark::Split { value: None } => {
            (vec![], vec![])
        }
    }
}
