//! Holds: no grade with a doubt is exported until a person has settled that doubt.
//!
//! | A doubt about | is raised in |
//! |---|---|
//! | attempts, times, and marks for other files | `score/doubts.rs` |
//! | something that a stage noticed | [`notices`] |
//! | the marks themselves | `marks/board/problems.rs` |
//! | the suite, from how the class did | [`compare`] |
//! | inputs that have changed | `workflow/batch/staleness.rs` |

pub mod compare;
pub mod notices;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use model::{Hold, HoldKind, WHOLE_CLASS, fingerprint};

/// From this many students, a doubt that most of the class has is one question.
const FEWEST_WHO_SHARE: usize = 3;

/// Something that is not certain about some students' grades.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub kind: HoldKind,
    pub message: String,
    /// The ids of those whose grades it holds. Empty means everyone.
    pub students: Vec<String>,
    /// Whether it is one question for the class, however few it holds.
    pub is_shared: bool,
    /// A hash of the facts behind it, which an acceptance names. If they change, it is a new doubt.
    /// `None` if there is no grade to accept until it is settled.
    pub key: Option<String>,
}

impl Doubt {
    /// A doubt about everyone's grade. `message` gives the reason, and what settles it.
    pub fn new(kind: HoldKind, message: impl Into<String>) -> Doubt {
        let key = Some(fingerprint(&serde_json::to_string(&kind).ok()));
        Doubt { kind, message: message.into(), students: Vec::new(), is_shared: false, key }
    }

    /// Adds to the facts behind it. They must not be a sentence of ours, whose words may change.
    pub fn about(self, facts: &impl Serialize) -> Doubt {
        let key = self.key.map(|key| fingerprint(&(key, serde_json::to_string(facts).ok())));
        Doubt { key, ..self }
    }

    /// The same doubt, about these students only.
    pub fn of(self, students: &[String]) -> Doubt {
        Doubt { students: students.to_vec(), ..self }
    }

    /// The same doubt, as one question for the class.
    pub fn shared(self) -> Doubt {
        Doubt { is_shared: true, ..self }
    }

    /// The same doubt, which cannot be accepted.
    pub fn firm(self) -> Doubt {
        Doubt { key: None, ..self }
    }

    /// Whether it holds this student's grade.
    pub fn holds(&self, id: &str) -> bool {
        self.students.is_empty() || self.students.iter().any(|student| student == id)
    }
}

/// One hold, and the doubts that it stands for.
pub struct Question {
    pub hold: Hold,
    pub doubts: Vec<Doubt>,
}

impl Question {
    /// A hash of all that it asks. A person who accepts it accepts nothing that came later.
    pub fn key(&self) -> String {
        let doubts = Vec::from_iter(self.doubts.iter().map(|it| (&it.key, &it.students)));
        fingerprint(&(&self.hold.id, &self.hold.message, doubts))
    }

    /// Whether there is a grade to accept.
    pub fn can_be_accepted(&self) -> bool {
        self.doubts.iter().all(|doubt| doubt.key.is_some())
    }

    /// Whether it holds this student's grade.
    pub fn holds(&self, id: &str) -> bool {
        self.doubts.iter().any(|doubt| doubt.holds(id))
    }
}

/// Turns the doubts of a class with `class_size` grades into holds. The class's own come first.
pub fn questions(doubts: Vec<Doubt>, class_size: usize) -> Vec<Question> {
    let mut alike: BTreeMap<_, Vec<Doubt>> = BTreeMap::new();
    for doubt in doubts {
        alike.entry((doubt.kind, doubt.message.clone())).or_default().push(doubt);
    }
    let (mut shared, mut personal) = (Vec::new(), BTreeMap::new());
    for ((kind, message), doubts) in alike {
        let held = BTreeSet::from_iter(doubts.iter().flat_map(|doubt| &doubt.students)).len();
        // Each marked student's new work needs its own look.
        let is_common =
            kind != HoldKind::Resubmitted && held >= FEWEST_WHO_SHARE && 2 * held > class_size;
        let hold = |id: &str| Hold { id: id.to_owned(), kind, message: message.clone() };
        if is_common || doubts.iter().any(|doubt| doubt.is_shared || doubt.students.is_empty()) {
            shared.push(Question { hold: hold(WHOLE_CLASS), doubts });
            continue;
        }
        for doubt in doubts {
            for id in &doubt.students {
                let question = || Question { hold: hold(id), doubts: Vec::new() };
                let entry = personal.entry((id.clone(), kind, message.clone()));
                entry
                    .or_insert_with(question)
                    .doubts
                    .push(doubt.clone().of(std::slice::from_ref(id)));
            }
        }
    }
    shared.into_iter().chain(personal.into_values()).collect()
}
