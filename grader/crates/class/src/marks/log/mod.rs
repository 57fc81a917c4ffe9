//! The log: all that people have entered, with who and when.
//!
//! # Design
//!
//! Entries are only added, and each has an id that no other machine makes. So the logs of several
//! copies of a folder can be joined, in any order and any number of times.
//!
//! Clocks decide nothing. A change names the values that its marker saw and replaces, and a value
//! that no change replaces is *live*. Two live values that differ are a conflict.

mod entry;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

pub use entry::*;

/// One value that a mark has had.
#[derive(Debug)]
pub struct Value {
    pub id: String,
    pub mark: Mark,
    pub basis: Basis,
    /// The entry that set it.
    pub entry: Arc<LogEntry>,
}

impl Value {
    /// Who set it, or the sheet that it was typed in.
    pub fn marker(&self) -> &str {
        &self.entry.by
    }
}

/// Every entry of a store.
#[derive(Default)]
pub struct Log {
    /// By id, which is also the order of time.
    entries: BTreeMap<String, Arc<LogEntry>>,
    values: HashMap<String, Arc<Value>>,
    replaced: HashSet<String>,
}

impl Log {
    /// Takes in an entry.
    pub fn add(&mut self, entry: &Arc<LogEntry>) {
        for (place, change) in entry.changes.iter().enumerate() {
            let value = Value {
                id: entry.value_id(place),
                mark: change.mark.clone(),
                basis: change.basis,
                entry: entry.clone(),
            };
            self.values.insert(value.id.clone(), Arc::new(value));
            self.replaced.extend(change.replaces.iter().cloned());
        }
        self.entries.insert(entry.id.clone(), entry.clone());
    }

    /// Whether a change replaces the value with this id.
    pub fn is_replaced(&self, id: &str) -> bool {
        self.replaced.contains(id)
    }

    /// The value with this id, live or not.
    pub fn value(&self, id: &str) -> Option<&Arc<Value>> {
        self.values.get(id)
    }

    /// Every value that any mark has had.
    pub fn values(&self) -> impl Iterator<Item = &Arc<Value>> {
        self.values.values()
    }

    /// The id of the latest entry.
    pub fn last_id(&self) -> Option<&String> {
        self.entries.keys().next_back()
    }

    /// The marker's latest entry that they have not undone.
    pub fn last_by(&self, marker: &str) -> Option<&LogEntry> {
        let own = self.entries.values().filter(|entry| entry.by == marker && !entry.is_from_sheet);
        let undone: HashSet<_> = own.clone().filter_map(|entry| entry.undoes.as_ref()).collect();
        own.rev()
            .find(|entry| entry.undoes.is_none() && !undone.contains(&entry.id))
            .map(|it| &**it)
    }
}
