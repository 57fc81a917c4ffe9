//! One thing that a person did. The store holds these, so their names and fields never change.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::store::{Facts, Kind};
use model::{Anchor, AttemptChoice, Pair, Patch, Rubric, Versions};

/// One thing that a marker did. Its changes are saved together or not at all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogEntry {
    pub id: String,
    pub by: String,
    /// In RFC 3339.
    pub at: String,
    pub changes: Vec<Change>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: Versions,
    /// The member of the group whose code counted, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// The id of the entry that it takes back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    /// Whether that entry now counts as never made. In format 2, an undo has opposite changes instead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cancels: bool,
    /// Whether it is more of the same typing as the marker's entry before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
    /// Whether it was typed in a sheet, whose name is in `by`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_from_sheet: bool,
    /// The browser that it came from. It tells apart two markers who give the same name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub browser: String,
    /// The id of the page's request, which is sent again if its answer is lost.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub request: String,
}

/// One person at one browser.
#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Marker {
    #[serde(rename = "marker")]
    pub name: String,
    #[serde(default)]
    pub browser: String,
}

impl LogEntry {
    /// An entry that `by` makes now.
    pub fn new(by: &str, changes: Vec<Change>) -> Result<LogEntry> {
        Ok(LogEntry {
            id: unique_id()?,
            by: by.to_owned(),
            at: Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            changes,
            ..LogEntry::default()
        })
    }

    /// Whether `marker` made it.
    pub fn is_by(&self, marker: &Marker) -> bool {
        self.by == marker.name.trim() && self.browser == marker.browser && !self.is_from_sheet
    }

    /// Adds it to the store.
    pub fn save(&self, facts: &Facts) -> Result<()> {
        facts.add(Kind::Action, &self.id, self)
    }

    /// The versions that `mark` is about. An override is about the author's code alone.
    pub fn versions_for(&self, mark: &Mark) -> Versions {
        let mut versions = self.versions.clone();
        if let (Mark::Override { .. }, Some(author)) = (mark, &self.author) {
            versions.retain(|id, _| id == author);
        }
        versions
    }

    /// The id of the value that the change at `place` gives.
    pub fn value_id(&self, place: usize) -> String {
        self.changes[place].value_id.clone().unwrap_or_else(|| format!("{}.{place}", self.id))
    }
}

/// An id that no other machine makes. Later ones sort after earlier ones.
pub fn unique_id() -> Result<String> {
    Ok(format!("{:014x}{:08x}", Timestamp::now().as_microsecond(), getrandom::u32()?))
}

/// A new value for one mark.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    #[serde(flatten)]
    pub mark: Mark,
    /// The ids of the values that the marker saw, and replaced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    #[serde(flatten)]
    pub basis: Basis,
    /// The id by which a log of format 2 knows a sheet's cell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_id: Option<String>,
}

impl Change {
    /// Gives `mark` in place of the values with these ids.
    pub fn new(mark: Mark, replaces: Vec<String>) -> Change {
        Change { mark, replaces, basis: Basis::default(), value_id: None }
    }
}

/// What a marker who gave a number of points knew of the part, or of the suite's deduction.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Basis {
    /// Its maximum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out_of: Option<f64>,
    /// Its automatic score, if the mark is an override.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instead_of: Option<f64>,
}

impl Basis {
    /// That of `mark`, if it is given under `rubric`. `automatic` gives a part's score.
    pub fn of(mark: &Mark, rubric: &Rubric, automatic: impl Fn(&str) -> Option<f64>) -> Basis {
        if let Mark::Deduction { name, .. } = mark {
            let foreseen = rubric.deductions.iter().find(|it| it.name == *name);
            return Basis { out_of: foreseen.map(|it| it.max), instead_of: None };
        }
        let Some((name, _)) = mark.part_and_points() else { return Basis::default() };
        Basis {
            out_of: rubric.part(name).map(|part| part.points),
            instead_of: automatic(name).filter(|_| matches!(mark, Mark::Override { .. })),
        }
    }
}

/// Anything that a marker can set. A `value` of `None` clears it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Mark {
    /// A new rubric item, or a change to one of the suite's.
    Item {
        id: String,
        value: Option<MarkingItem>,
    },
    Part {
        student: String,
        part: String,
        value: Option<PartMark>,
    },
    Override {
        student: String,
        part: String,
        value: Option<Override>,
    },
    /// A negative one is a bonus.
    Deduction {
        student: String,
        name: String,
        value: Option<f64>,
    },
    /// In days.
    Extension {
        student: String,
        value: Option<u32>,
        /// See [`model::Extension`].
        #[serde(default)]
        follows_class: bool,
    },
    Comment {
        id: String,
        value: Option<Comment>,
    },
    Patch {
        student: String,
        value: Option<Patch>,
    },
    /// In format 2: the marks still hold for the versions in this entry.
    Confirmed {
        student: String,
        value: bool,
    },
    /// Two students' similar work is not a concern.
    Dismissed {
        student: String,
        other: String,
        value: bool,
        /// A hash of both students' code. With none, as in format 2, it holds for any code.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        code: Option<String>,
    },
    /// A check counts for nobody, for this reason.
    Void {
        part: String,
        name: String,
        value: Option<String>,
    },
    Attempt {
        student: String,
        value: Option<AttemptChoice>,
    },
    /// The grade stands despite the doubt with this key. The value is the hold's message.
    Accepted {
        doubt: String,
        value: Option<String>,
    },
    /// A mark may have been lost, or gone to the wrong student. The value is the hold's message.
    Lost {
        id: String,
        /// Empty if it is not known whose it was.
        students: Vec<String>,
        value: Option<String>,
    },
    Split {
        value: Option<Split>,
    },
}

/// How the class is divided among its markers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub shares: Vec<Share>,
    /// The ids in the order in which they are dealt out. Newcomers follow, so that nobody is moved.
    pub order: Vec<String>,
}

/// What one marker takes. Markers who take the same get even numbers of students.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub marker: String,
    /// Empty for those that nobody else names.
    pub sections: Vec<String>,
    /// The same.
    pub parts: Vec<String>,
}

/// A rubric item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkingItem {
    pub id: String,
    pub part: String,
    pub text: String,
    /// Negative for a bonus.
    pub deduct: f64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_deleted: bool,
}

/// The mark for a manual part: its starting points, less its items.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PartMark {
    /// `None` for the part's full points.
    pub start: Option<f64>,
    /// As they were when they were chosen. Only an item that has left the suite is read from here.
    pub items: Vec<MarkingItem>,
    /// Whether only its items make it a mark: nobody has finished the part, or typed its points.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_draft: bool,
    /// Whether it is a bonus part with no points typed. It gives 0 until an item takes from it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_item: bool,
}

/// A score that replaces an automatic one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub points: f64,
    pub reason: String,
}

/// A comment for one student, or for several at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub students: Vec<String>,
    pub text: String,
    /// `None` for a general comment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    /// The id of a rubric item, if the comment only shows where that applies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
}

impl Mark {
    /// The mark that dismisses a similar pair.
    pub fn dismissal(pair: &Pair, code: Option<String>) -> Mark {
        Mark::Dismissed { student: pair.a.clone(), other: pair.b.clone(), value: true, code }
    }

    /// The same mark, with no value.
    pub fn cleared(&self) -> Mark {
        let mut mark = self.clone();
        match &mut mark {
            Mark::Item { value, .. } => *value = None,
            Mark::Part { value, .. } => *value = None,
            Mark::Override { value, .. } => *value = None,
            Mark::Deduction { value, .. } => *value = None,
            Mark::Extension { value, .. } => *value = None,
            Mark::Comment { value, .. } => *value = None,
            Mark::Patch { value, .. } => *value = None,
            Mark::Attempt { value, .. } => *value = None,
            Mark::Split { value } => *value = None,
            Mark::Void { value, .. } | Mark::Accepted { value, .. } | Mark::Lost { value, .. } => {
                *value = None
            }
            Mark::Confirmed { value, .. } | Mark::Dismissed { value, .. } => *value = false,
        }
        mark
    }

    /// The part and the number, if it gives a part a number of points.
    pub fn part_and_points(&self) -> Option<(&String, f64)> {
        match self {
            Mark::Part { part, value, .. } => Some((part, value.as_ref()?.start?)),
            Mark::Override { part, value, .. } => Some((part, value.as_ref()?.points)),
            _ => None,
        }
    }

    /// Whether it has a value.
    pub fn is_set(&self) -> bool {
        *self != self.cleared()
    }

    /// The students that it names.
    pub fn students(&self) -> &[String] {
        match self {
            Mark::Item { .. }
            | Mark::Comment { value: None, .. }
            | Mark::Void { .. }
            | Mark::Split { .. }
            | Mark::Accepted { .. } => &[],
            Mark::Lost { students, .. } => students,
            Mark::Comment { value: Some(comment), .. } => &comment.students,
            Mark::Part { student, .. }
            | Mark::Override { student, .. }
            | Mark::Deduction { student, .. }
            | Mark::Extension { student, .. }
            | Mark::Patch { student, .. }
            | Mark::Attempt { student, .. }
            | Mark::Confirmed { student, .. }
            | Mark::Dismissed { student, .. } => std::slice::from_ref(student),
        }
    }
}
