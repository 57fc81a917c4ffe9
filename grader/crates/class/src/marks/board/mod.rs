//! The sheets and the logs together: the live values of every mark, and what scoring reads of them.

mod problems;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::log::{Comment, Log, Mark, MarkingItem, Override, PartMark, Value};
use crate::roster::Enrolment;
use model::text::points;
use model::{LineComment, Marks, Pair, Rubric, RubricItem, StudentMarks, fingerprint, is_write_up};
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
pub struct Board {
    rubric: Rubric,
    /// The ids in the group of each student who has one.
    groups: HashMap<String, Vec<String>>,
    sheets: Marks,
    /// The sheets' cells by id, with those that a log replaces.
    cells: HashMap<String, Arc<Value>>,
    live: BTreeMap<Key, Vec<Arc<Value>>>,
    /// The keys of the comments for each student.
    comment_keys: HashMap<String, BTreeSet<Key>>,
    items: Vec<MarkingItem>,
    /// What has to be settled before the class can be exported.
    pub problems: Vec<MarkProblem>,
}

impl Board {
    /// `ids` are all the students who were ever graded into the folder.
    pub fn new(
        rubric: &Rubric,
        enrolment: &Enrolment,
        ids: &[String],
        sheets: Marks,
        log: &Log,
    ) -> Board {
        let grouped = enrolment.members.iter().filter(|member| !member.group.is_empty());
        let mut board = Board {
            rubric: rubric.clone(),
            groups: grouped.map(|member| (member.id.clone(), member.group.clone())).collect(),
            sheets,
            cells: HashMap::new(),
            live: BTreeMap::new(),
            comment_keys: HashMap::new(),
            items: Vec::new(),
            problems: Vec::new(),
        };
        for value in log.live() {
            board.add(value.clone());
        }
        board.items = board.collect_items();
        for cell in board.sheet_cells() {
            if log.is_replaced(&cell.id) {
                let warning = board.replaced_cell_warning(&cell);
                board.sheets.warnings.extend(warning);
            } else {
                board.add(cell.clone());
            }
            board.cells.insert(cell.id.clone(), cell);
        }
        board.problems = board.find_problems(ids, log);
        board
    }

    fn add(&mut self, value: Arc<Value>) {
        let key = self.key(&value.mark);
        if let Mark::Comment { value: Some(comment), .. } = &value.mark {
            for student in &comment.students {
                self.comment_keys.entry(student.clone()).or_default().insert(key.clone());
            }
        }
        self.live.entry(key).or_default().push(value);
    }

    /// A cell's id holds its number, so typing another number there makes a new live value.
    fn sheet_cells(&self) -> Vec<Arc<Value>> {
        let mut cells = Vec::new();
        for (id, own) in &self.sheets.students {
            let numbers = own.points.iter().chain(&own.overrides);
            for (name, &points) in numbers {
                let student = id.clone();
                let mark = match self.rubric.part(name) {
                    None => Mark::Deduction { student, name: name.clone(), value: Some(points) },
                    Some(part) if part.manual => {
                        let value = Some(PartMark { start: Some(points), items: Vec::new() });
                        Mark::Part { student, part: name.clone(), value }
                    }
                    Some(_) => {
                        let value = Some(Override { points, reason: own.reason.clone() });
                        Mark::Override { student, part: name.clone(), value }
                    }
                };
                let id = format!("cell-{}", fingerprint(&(id, name, points)));
                cells.push(Arc::new(Value { id, mark, entry: None }));
            }
        }
        cells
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
    fn group<'a>(&'a self, student: &'a String) -> &'a [String] {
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

    /// The one value that counts. Of equal ones it is a log's, which may have items.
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
        let has_cell = one.entry.is_none() || other.entry.is_none();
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
            (Mark::Confirmed { .. } | Mark::Dismissed { .. }, _) => true,
            (a, b) => a == b || (!a.is_set() && !b.is_set()),
        }
    }

    /// The sheet's cell with this id.
    pub fn cell(&self, id: &str) -> Option<&Arc<Value>> {
        self.cells.get(id)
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
        let comments = BTreeSet::from_iter(comments).into_iter().map(|key| &self.live[key]);
        group.iter().flat_map(|id| self.owned_by(id)).chain(comments).collect()
    }

    /// The ids of the live values that a marker sees with this student.
    pub fn ids_seen_with(&self, student: &String) -> Vec<String> {
        let mut values: Vec<_> = self.of_group(student).into_iter().flatten().collect();
        values.extend(self.item_values().flatten());
        values.extend(self.problems_of(student).flat_map(|problem| &problem.values));
        values.into_iter().map(|value| value.id.clone()).collect()
    }

    /// The marks of the student's group that have one value.
    pub fn settled_for<'a>(&'a self, student: &'a String) -> Vec<&'a Arc<Value>> {
        let settled = self.of_group(student).into_iter().filter_map(|values| self.settled(values));
        settled.filter(|value| value.mark.is_set()).collect()
    }

    /// Whether a marker has said that a similar pair is no concern.
    pub fn is_dismissed(&self, pair: &Pair) -> bool {
        self.rivals(&Mark::dismissal(pair)).iter().any(|value| value.mark.is_set())
    }

    /// Every comment, the oldest first.
    pub fn comments(&self) -> impl Iterator<Item = &Comment> {
        self.owned_by("").flatten().filter_map(|value| match &value.mark {
            Mark::Comment { value, .. } => value.as_ref(),
            _ => None,
        })
    }

    /// The suite's items, and then the markers' own, each with its latest words and points.
    fn collect_items(&self) -> Vec<MarkingItem> {
        let mut items = Vec::new();
        for part in &self.rubric.parts {
            for RubricItem { text, deduct } in part.items.iter().cloned() {
                let id = format!("suite-{}", &fingerprint(&(&part.name, &text))[..12]);
                items.push(MarkingItem {
                    id,
                    part: part.name.clone(),
                    text,
                    deduct,
                    is_deleted: false,
                });
            }
        }
        // An item that has left the suite stays for those who have it.
        let mut others = BTreeMap::new();
        for value in self.live.values().flatten() {
            if let Mark::Part { value: Some(mark), .. } = &value.mark {
                others.extend(mark.items.iter().map(|item| (&item.id, item)));
            }
        }
        for values in self.item_values() {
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

    fn item_values(&self) -> impl Iterator<Item = &Vec<Arc<Value>>> {
        self.owned_by("").filter(|values| matches!(values[0].mark, Mark::Item { .. }))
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

    /// The points that a mark gives in the part called `part`.
    pub fn score(&self, part: &str, mark: &PartMark) -> f64 {
        let full = self.rubric.part(part).map_or(f64::MAX, |part| part.points);
        let deducted: f64 = self.items_in(mark).map(|item| item.deduct).sum();
        let score = (mark.start.unwrap_or(full) - deducted).clamp(0.0, full);
        // This removes the floating-point error of the sum.
        if deducted == 0.0 { score } else { (score * 1e6).round() / 1e6 }
    }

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
