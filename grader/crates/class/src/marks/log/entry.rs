//! One line of a marker's log. Logs are stored, so these names and fields never change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use model::{Anchor, Pair, Patch};

/// The label of the submission that the marker saw, by the student's id.
pub type Versions = BTreeMap<String, String>;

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
    /// The id of the entry that it takes back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    /// Whether it is more of the same typing as the marker's entry before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
}

/// A new value for one mark.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    #[serde(flatten)]
    pub mark: Mark,
    /// The ids of the values that the marker saw, and replaced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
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
    Deduction {
        student: String,
        name: String,
        value: Option<f64>,
    },
    /// In days.
    Extension {
        student: String,
        value: Option<u32>,
    },
    Comment {
        id: String,
        value: Option<Comment>,
    },
    Patch {
        student: String,
        value: Option<Patch>,
    },
    /// The marks still hold for the versions in this entry.
    Confirmed {
        student: String,
        value: bool,
    },
    /// Two students' similar work is not a concern.
    Dismissed {
        student: String,
        other: String,
        value: bool,
    },
}

/// A rubric item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkingItem {
    pub id: String,
    pub part: String,
    pub text: String,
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
    pub fn dismissal(pair: &Pair) -> Mark {
        Mark::Dismissed { student: pair.a.clone(), other: pair.b.clone(), value: true }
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
            Mark::Confirmed { value, .. } | Mark::Dismissed { value, .. } => *value = false,
        }
        mark
    }

    /// Whether it has a value.
    pub fn is_set(&self) -> bool {
        match self {
            Mark::Item { value, .. } => value.is_some(),
            Mark::Part { value, .. } => value.is_some(),
            Mark::Override { value, .. } => value.is_some(),
            Mark::Deduction { value, .. } => value.is_some(),
            Mark::Extension { value, .. } => value.is_some(),
            Mark::Comment { value, .. } => value.is_some(),
            Mark::Patch { value, .. } => value.is_some(),
            Mark::Confirmed { value, .. } | Mark::Dismissed { value, .. } => *value,
        }
    }

    /// The students that it names.
    pub fn students(&self) -> &[String] {
        match self {
            Mark::Item { .. } | Mark::Comment { value: None, .. } => &[],
            Mark::Comment { value: Some(comment), .. } => &comment.students,
            Mark::Part { student, .. }
            | Mark::Override { student, .. }
            | Mark::Deduction { student, .. }
            | Mark::Extension { student, .. }
            | Mark::Patch { student, .. }
            | Mark::Confirmed { student, .. }
            | Mark::Dismissed { student, .. } => std::slice::from_ref(student),
        }
    }
}
