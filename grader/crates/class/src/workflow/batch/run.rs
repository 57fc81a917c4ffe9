//! What a batch that graded everyone leaves in the store, and the records that go with it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::copies::moved_along;
use super::settings::Settings;
use super::staleness::EnrolmentInputs;
use crate::marks::Rename;
use crate::roster::{Calendar, Enrolment, HandIns, Shard, Works};
use crate::score::{AuthorRule, Records, SlipBalances};
use crate::store::{Facts, Kind};
use engine::grade::hash_of_this_program;
use model::{Record, Rubric};

/// With the records and the log, it is all that a grade depends on. Its fields never change.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub settings: Settings,
    /// The records that count are stored under it. Another release hashes the suite differently.
    pub suite_hash: String,
    /// A hash of the grader that ran. Empty for format 1.
    pub grader_hash: String,
    pub sandbox: Vec<String>,
    /// What the class is scored with, whatever becomes of the suite.
    pub rubric: Rubric,
    pub renames: Vec<Rename>,
    /// Whether a reference or a built-in assignment shows that each case can be passed.
    pub is_proven: bool,
    /// As the batch read it, without what is handed in on a server.
    pub enrolment: Enrolment,
    /// What the attempts from a course's server are timed with. `None` outside a course.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calendar: Option<Calendar>,
    /// `None` for format 1.
    pub enrolment_inputs: Option<EnrolmentInputs>,
    pub shard: Option<Shard>,
    pub author_rule: AuthorRule,
    /// The students whom `--only` left out, and who are not graded with this suite.
    pub left_out: Vec<String>,
    /// The folders that were merged into this one.
    pub merged: Vec<PathBuf>,
    /// `None` unless an earlier format's folder held this run.
    pub migrated: Option<Migrated>,
}

/// What is known of a run that was migrated.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Migrated {
    /// When it began, in nanoseconds since 1970. `None` if the folder may be a copy.
    pub began: Option<u64>,
}

impl Run {
    /// The last one in a store.
    pub fn last(facts: &Facts) -> Result<Option<Run>> {
        facts.get(Kind::Run, "")
    }

    /// Makes it the last one, and its settings those that the folder remembers.
    pub fn save(&self, facts: &Facts) -> Result<()> {
        facts.add(Kind::Start, "", &self.settings)?;
        facts.add(Kind::Class, "", &self.enrolment)?;
        facts.add(Kind::Run, "", self)
    }

    /// What has been handed in on the course's server, for this run's class.
    pub fn hand_ins(&self, facts: &Facts) -> Result<HandIns> {
        let mut hand_ins = HandIns::new(&self.enrolment, self.calendar.as_ref())?;
        hand_ins.update(facts).map(|()| hand_ins)
    }

    /// Where the folders that were merged into this one are, now that it is at `folder`.
    pub fn merged_folders(&self, folder: &Path) -> Vec<PathBuf> {
        let here = fs::canonicalize(folder).unwrap_or_default();
        let moved = self.merged.iter().map(|path| {
            Some(moved_along(path, &self.settings.folder, &here))
                .filter(|new| new.exists())
                .unwrap_or(path.clone())
        });
        moved.filter(|path| *path != here).collect()
    }

    /// Whether the class was graded by a program other than this one.
    pub fn is_from_another_release(&self) -> Result<bool> {
        Ok(self.grader_hash != hash_of_this_program()?)
    }
}

/// The files of every attempt.
pub fn read_works(facts: &Facts) -> Result<Works> {
    facts
        .since(Kind::Work, 0)?
        .into_par_iter()
        .map(|row| Ok((row.key.clone(), row.parse()?)))
        .collect()
}

/// What a course last said of its students' slip days.
pub fn read_slip_balances(facts: &Facts) -> Result<SlipBalances> {
    Ok(facts.get(Kind::SlipDays, "")?.unwrap_or_default())
}

/// Adds a record. `key` is its [`crate::score::record_key`].
pub fn save_record(facts: &Facts, key: &str, suite_hash: &str, record: &Record) -> Result<()> {
    facts.add(Kind::Record, &stored_key(key, suite_hash), record)
}

/// What a record is stored under.
pub fn stored_key(key: &str, suite_hash: &str) -> String {
    format!("{key}@{suite_hash}")
}

/// The records under `suite_hash`. Work that has none there gets its latest under another suite,
/// if its student `may_be_outdated`.
pub fn read_records(
    facts: &Facts,
    suite_hash: &str,
    may_be_outdated: impl Fn(&str) -> bool,
) -> Result<Records> {
    let keys = facts.keys(Kind::Record)?;
    let in_order: BTreeMap<_, _> = keys.iter().map(|(key, number)| (number, key)).collect();
    let mut chosen = HashMap::new();
    for stored in in_order.into_values() {
        let Some((key, suite)) = stored.rsplit_once('@') else { continue };
        let is_current = suite == suite_hash;
        let student = key.split('/').next().unwrap_or_default();
        if is_current || (may_be_outdated(student) && !matches!(chosen.get(key), Some((_, true)))) {
            chosen.insert(key, (stored, is_current));
        }
    }
    let mut rows = Vec::new();
    for (key, (stored, _)) in chosen {
        rows.extend(facts.row(Kind::Record, stored)?.map(|row| (key, row)));
    }
    let records = rows.into_par_iter().map(|(key, row)| {
        let mut record: Record = row.parse()?;
        // A hunt under another suite may show a case that has since been hidden.
        record.hunt.take_if(|hunt| hunt.suite_hash != suite_hash);
        Ok((key.to_owned(), record))
    });
    records.collect()
}
