//! Remembers which scores in Canvas are ours, so that a push replaces nobody else's.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use crate::store::{Kind, Store};

/// Its key among the store's exports.
const JOURNAL: &str = "canvas-api";

/// The scores that Canvas may have because of us. They are in Canvas's points.
pub struct Journal {
    by_user: BTreeMap<u64, Vec<Option<f64>>>,
    store: Arc<Store>,
}

impl Journal {
    /// The journal of a batch.
    pub fn read(store: Arc<Store>) -> Result<Journal> {
        let by_user = store.read(|facts| facts.get(Kind::Export, JOURNAL))?.unwrap_or_default();
        Ok(Journal { by_user, store })
    }

    /// `None` if nothing was ever sent to the user.
    pub fn scores(&self, user: u64) -> Option<&[Option<f64>]> {
        self.by_user.get(&user).map(Vec::as_slice)
    }

    /// Replaces these users' scores, and saves them.
    pub fn record(&mut self, scores: Vec<(u64, Vec<Option<f64>>)>) -> Result<()> {
        self.by_user.extend(scores);
        self.store.write(|facts| facts.add(Kind::Export, JOURNAL, &self.by_user))
    }
}
