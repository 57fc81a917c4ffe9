//! The live values of every mark, and what scoring reads of them. Each new entry updates it in place.

mod context;
mod problems;
mod read;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::log::{Comment, Log, LogEntry, Mark, MarkingItem, PartMark, Split, Value};
use super::names::Names;
use crate::roster::Enrolment;
use model::{Pair, Rubric, RubricItem, fingerprint};
pub use problems::MarkProblem;

/// What a mark is about. Values with the same key compete.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The student, or the first in their group if the group shares the mark. Otherwise empty.
    owner: String,
    kind: &'static str,
    name: String,
}

/// All that is marked in a class.
#[derive(Clone)]
pub struct Board {
    rubric: Rubric,
    /// The ids in the group of everyone who is or was in the class.
    groups: HashMap<String, Vec<String>>,
    live: BTreeMap<Key, Vec<Arc<Value>>>,
    /// The keys of the comments for each student.
    comment_keys: HashMap<String, BTreeSet<Key>>,
    /// The keys of the marks that each student had through a former partner.
    formerly_shared: HashMap<String, BTreeSet<Key>>,
    /// The keys of the marks for people who were never in the class.
    strangers: BTreeSet<Key>,
    suites_items: Vec<MarkingItem>,
    /// By id: each item that a live mark has, and how many have it.
    chosen_items: BTreeMap<String, (MarkingItem, usize)>,
    items: Vec<MarkingItem>,
}

impl Board {
    /// A board with no marks.
    pub fn new(rubric: &Rubric, enrolment: &Enrolment, names: &Names) -> Board {
        let groups = enrolment.members.iter().map(|it| (it.id.clone(), it.group_ids().to_vec()));
        let mut suites_items = Vec::new();
        for part in &rubric.parts {
            let first_name = names.former_names(&part.name).last().copied().unwrap_or(&part.name);
            for RubricItem { text, deduct } in part.items.iter().cloned() {
                let id = format!("suite-{}", &fingerprint(&(first_name, &text))[..12]);
                suites_items.push(MarkingItem {
                    id,
                    part: part.name.clone(),
                    text,
                    deduct,
                    is_deleted: false,
                });
            }
        }
        Board {
            rubric: rubric.clone(),
            groups: groups.collect(),
            live: BTreeMap::new(),
            comment_keys: HashMap::new(),
            formerly_shared: HashMap::new(),
            strangers: BTreeSet::new(),
            chosen_items: BTreeMap::new(),
            items: suites_items.clone(),
            suites_items,
        }
    }

    /// Takes in entries that `log` has just gained.
    pub fn apply(&mut self, entries: &[Arc<LogEntry>], log: &Log) {
        for entry in entries.iter().map(|entry| log.subject_of(entry)) {
            for (place, change) in entry.changes.iter().enumerate() {
                let own = entry.value_id(place);
                for value in change.replaces.iter().chain([&own]).filter_map(|id| log.value(id)) {
                    // An emptied cell takes back its own number, and says nothing against a marker's.
                    let counts = value.mark.is_set() || !value.entry.is_from_sheet;
                    if counts && !log.is_replaced(&value.id) {
                        self.add(value.clone());
                    } else {
                        self.remove(value);
                    }
                }
            }
        }
        self.items = self.collect_items();
    }

    fn add(&mut self, value: Arc<Value>) {
        self.remove(&value);
        let key = self.key(&value.mark);
        for student in value.mark.students() {
            if !self.groups.contains_key(student) {
                self.strangers.insert(key.clone());
            } else if key.kind == "comment" {
                self.comment_keys.entry(student.clone()).or_default().insert(key.clone());
            }
        }
        for id in self.former_sharers(&value) {
            self.formerly_shared.entry(id.clone()).or_default().insert(key.clone());
        }
        for item in items_of(&value) {
            self.chosen_items.entry(item.id.clone()).or_insert((item.clone(), 0)).1 += 1;
        }
        let rivals = self.live.entry(key).or_default();
        rivals.push(value);
        // If a sheet and the page agree, the page's mark is first: it also has the rubric items.
        rivals.sort_by(|a, b| (a.entry.is_from_sheet, &a.id).cmp(&(b.entry.is_from_sheet, &b.id)));
    }

    fn remove(&mut self, value: &Value) {
        let key = self.key(&value.mark);
        let Some(rivals) = self.live.get_mut(&key) else { return };
        let Some(place) = rivals.iter().position(|rival| rival.id == value.id) else { return };
        rivals.remove(place);
        if rivals.is_empty() {
            self.live.remove(&key);
        }
        for item in items_of(value) {
            self.chosen_items.entry(item.id.clone()).and_modify(|(_, count)| *count -= 1);
        }
    }

    /// What `mark` is about.
    pub fn key(&self, mark: &Mark) -> Key {
        let (owner, kind, name): (&str, _, &str) = match mark {
            Mark::Item { id, .. } => ("", "item", id),
            Mark::Comment { id, .. } => ("", "comment", id),
            Mark::Part { student, part, .. } if self.is_for_each_person(part) => {
                (student, "part", part)
            }
            Mark::Part { student, part, .. } => (self.leader(student), "part", part),
            Mark::Override { student, part, .. } => (self.leader(student), "override", part),
            Mark::Deduction { student, name, .. } => (self.leader(student), "deduction", name),
            Mark::Extension { student, .. } => (self.leader(student), "extension", ""),
            Mark::Confirmed { student, .. } => (self.leader(student), "confirmed", ""),
            Mark::Patch { student, .. } => (student, "patch", ""),
            Mark::Dismissed { student, other, .. } => (student, "dismissed", other),
            Mark::Attempt { student, .. } => (student, "attempt", ""),
            Mark::Accepted { doubt, .. } => ("", "accepted", doubt),
            Mark::Lost { id, students, .. } => {
                (students.first().map_or("", |id| self.leader(id)), "lost", id)
            }
            Mark::Split { .. } => ("", "split", ""),
            Mark::Void { part, name, .. } => ("", "void", &format!("{part}/{name}")),
        };
        Key { owner: owner.to_owned(), kind, name: name.to_owned() }
    }

    fn is_for_each_person(&self, part: &str) -> bool {
        self.rubric.part(part).is_some_and(|part| part.each_person)
    }

    fn leader<'a>(&'a self, student: &'a String) -> &'a String {
        &self.group(student)[0]
    }

    /// Someone who works alone is a group of one.
    pub fn group<'a>(&'a self, student: &'a String) -> &'a [String] {
        self.groups.get(student).map_or(std::slice::from_ref(student), Vec::as_slice)
    }

    /// The live values that compete with `mark`.
    pub fn rivals(&self, mark: &Mark) -> &[Arc<Value>] {
        self.live.get(&self.key(mark)).map_or(&[], Vec::as_slice)
    }

    /// The value of the mark that `mark` is about. `None` if it has none, or has a conflict.
    pub fn current(&self, mark: &Mark) -> Option<&Arc<Value>> {
        self.settled(self.rivals(mark))
    }

    /// The one value that counts. `None` if they disagree.
    fn settled<'a>(&self, values: &'a [Arc<Value>]) -> Option<&'a Arc<Value>> {
        let first = values.first()?;
        let mut pairs = values.iter().flat_map(|one| values.iter().map(move |other| (one, other)));
        if values.len() == 1 || pairs.all(|(one, other)| self.agree(one, other)) {
            Some(first)
        } else {
            None
        }
    }

    /// Whether choosing between two values would change nothing.
    pub fn agree(&self, one: &Value, other: &Value) -> bool {
        let has_cell = one.entry.is_from_sheet || other.entry.is_from_sheet;
        match (&one.mark, &other.mark) {
            (Mark::Part { part, value: Some(a), .. }, Mark::Part { value: Some(b), .. }) => {
                self.score(part, a) == self.score(part, b)
                    && (has_cell || self.items_in(a).eq(self.items_in(b)))
            }
            (Mark::Override { value: Some(a), .. }, Mark::Override { value: Some(b), .. }) => {
                a.points == b.points && (has_cell || a.reason == b.reason)
            }
            (Mark::Deduction { value: a, .. }, Mark::Deduction { value: b, .. }) => a == b,
            (Mark::Extension { value: a, .. }, Mark::Extension { value: b, .. }) => a == b,
            (
                Mark::Confirmed { .. }
                | Mark::Dismissed { .. }
                | Mark::Accepted { .. }
                | Mark::Void { .. },
                _,
            ) => true,
            (a, b) => a == b || (!a.is_set() && !b.is_set()),
        }
    }

    /// The live values of each mark of one kind that belongs to no student.
    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Vec<Arc<Value>>> {
        let first = Key { owner: String::new(), kind, name: String::new() };
        let found = self.live.range(first..);
        found.take_while(move |(key, _)| key.owner.is_empty() && key.kind == kind).map(|it| it.1)
    }

    fn owned_by(&self, owner: &str) -> impl Iterator<Item = &Vec<Arc<Value>>> {
        let first = Key { owner: owner.to_owned(), kind: "", name: String::new() };
        let owned = self.live.range(first..).take_while(move |(key, _)| key.owner == owner);
        owned.map(|(_, values)| values)
    }

    /// The live values of each mark and comment of the student's group.
    fn of_group<'a>(&'a self, student: &'a String) -> Vec<&'a Vec<Arc<Value>>> {
        let group = self.group(student);
        let comments = group.iter().filter_map(|id| self.comment_keys.get(id)).flatten();
        let comments =
            BTreeSet::from_iter(comments).into_iter().filter_map(|key| self.live.get(key));
        // A comment that was for several students may since have been narrowed.
        let comments = comments.filter(|values| {
            values.iter().flat_map(|value| value.mark.students()).any(|id| group.contains(id))
        });
        group.iter().flat_map(|id| self.owned_by(id)).chain(comments).collect()
    }

    /// The live values of the student's group, with those in a conflict.
    pub fn values_for<'a>(&'a self, student: &'a String) -> impl Iterator<Item = &'a Arc<Value>> {
        self.of_group(student).into_iter().flatten()
    }

    /// The ids of the live values that a marker sees with this student.
    pub fn ids_seen_with(&self, student: &String) -> Vec<String> {
        let mut values: Vec<_> = self.values_for(student).collect();
        values.extend(self.of_kind("item").flatten());
        let problems = self.class_problems();
        values.extend(problems.iter().flat_map(|problem| &problem.values));
        values.into_iter().map(|value| value.id.clone()).collect()
    }

    /// The marks of the student's group that have one value.
    pub fn settled_for<'a>(&'a self, student: &'a String) -> Vec<&'a Arc<Value>> {
        let settled = self.of_group(student).into_iter().filter_map(|values| self.settled(values));
        settled.filter(|value| value.mark.is_set()).collect()
    }

    /// Whether a marker has said that a similar pair is no concern: with this `code`, or with any.
    pub fn is_dismissed(&self, pair: &Pair, code: Option<String>) -> bool {
        let marks = [Mark::dismissal(pair, None), Mark::dismissal(pair, code)];
        self.rivals(&marks[0]).iter().any(|value| marks.contains(&value.mark))
    }

    /// Whether a person has accepted the doubt with this key.
    pub fn is_accepted(&self, doubt: &str) -> bool {
        let mark = Mark::Accepted { doubt: doubt.to_owned(), value: None };
        self.rivals(&mark).iter().any(|value| value.mark.is_set())
    }

    /// How the class is divided. It bears on no grade, so of two splits the later counts.
    pub fn split(&self) -> Option<&Split> {
        match &self.of_kind("split").flatten().last()?.mark {
            Mark::Split { value } => value.as_ref(),
            _ => None,
        }
    }

    /// Every live value.
    pub fn values(&self) -> impl Iterator<Item = &Arc<Value>> {
        self.live.values().flatten()
    }

    /// Every comment, the oldest first.
    pub fn comments(&self) -> impl Iterator<Item = &Comment> {
        self.of_kind("comment").flatten().filter_map(|value| match &value.mark {
            Mark::Comment { value, .. } => value.as_ref(),
            _ => None,
        })
    }

    /// The suite's items, and then the markers' own, each with its latest words and points.
    fn collect_items(&self) -> Vec<MarkingItem> {
        let mut items = self.suites_items.clone();
        // An item that has left the suite stays for those who have it.
        let chosen = self.chosen_items.iter().filter(|(_, (_, count))| *count > 0);
        let mut others: BTreeMap<_, _> = chosen.map(|(id, (item, _))| (id, item)).collect();
        for values in self.of_kind("item") {
            if let Mark::Item { id, value: Some(edited) } = &values[0].mark {
                match items.iter_mut().find(|item| item.id == *id) {
                    Some(item) => item.clone_from(edited),
                    None => drop(others.insert(id, edited)),
                }
            }
        }
        others.retain(|id, _| items.iter().all(|item| item.id != **id));
        items.extend(others.into_values().cloned());
        items.retain(|item| !item.is_deleted);
        items
    }

    /// Every item that can be chosen, in the order in which they are numbered.
    pub fn items(&self) -> &[MarkingItem] {
        &self.items
    }

    /// The item with this id.
    pub fn item(&self, id: &str) -> Option<&MarkingItem> {
        self.items.iter().find(|item| item.id == id)
    }

    /// A mark's items, as they are now.
    pub fn items_in<'a>(&'a self, mark: &'a PartMark) -> impl Iterator<Item = &'a MarkingItem> {
        self.items.iter().filter(|item| mark.items.iter().any(|chosen| chosen.id == item.id))
    }

    /// What a mark's items take from its part. A bonus is outside the part.
    pub fn deducted(&self, mark: &PartMark) -> f64 {
        self.items_in(mark).map(|item| item.deduct.max(0.0)).sum()
    }

    /// The points that a mark gives in the part called `part`.
    pub fn score(&self, part: &str, mark: &PartMark) -> f64 {
        let full = self.rubric.part(part).map_or(f64::MAX, |part| part.points);
        if mark.needs_item && self.items_in(mark).all(|item| item.deduct < 0.0) {
            return 0.0;
        }
        let deducted = self.deducted(mark);
        let score = (mark.start.unwrap_or(full) - deducted).clamp(0.0, full);
        // This removes the floating-point error of the sum.
        if deducted == 0.0 { score } else { (score * 1e6).round() / 1e6 }
    }
}

fn items_of(value: &Value) -> &[MarkingItem] {
    match &value.mark {
        Mark::Part { value: Some(mark), .. } => &mark.items,
        _ => &[],
    }
}
