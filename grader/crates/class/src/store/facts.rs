//! Reads and adds a store's facts and files, inside one transaction.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Damage;
use model::{file_name, fingerprint};

/// What a fact is about. Stores hold these names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The settings of a batch that began, with a copy of each input.
    Start,
    /// The class as a batch last read it, with every attempt. That batch may not have finished.
    Class,
    /// A batch that graded everyone: its settings, its rubric and its class.
    Run,
    /// The files of an attempt, by their hash.
    Work,
    /// The outcomes of one attempt under one suite.
    Record,
    /// One thing that a person did, by its id.
    Action,
    /// What the sheets of marks held when they were read.
    Sheets,
    /// What has been sent, by the format.
    Export,
    /// What a course knows of its assignments and its students. It is in no scope.
    Course,
    /// That `course grade` read an assignment's submissions.
    Reading,
    /// What late students had left when an assignment was due.
    SlipDays,
    /// A grade that was released, by the student's id in the course.
    Release,
    /// An attempt that a course's server received, or a change of partners there.
    HandIn,
    /// A hunt that knew nothing of the hidden checks, by the key of its record.
    Preview,
    /// A student's request for a regrade, with its answer once it has one.
    Regrade,
    /// A sign-in link or a session, by the hash of its secret. Like the next, it is in no scope.
    Credential,
    /// A time when the server took no work.
    Outage,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Start => "start",
            Kind::Class => "class",
            Kind::Run => "run",
            Kind::Work => "work",
            Kind::Record => "record",
            Kind::Action => "action",
            Kind::Sheets => "sheets",
            Kind::Export => "export",
            Kind::Course => "course",
            Kind::Reading => "reading",
            Kind::SlipDays => "slip_days",
            Kind::Release => "release",
            Kind::HandIn => "hand_in",
            Kind::Preview => "preview",
            Kind::Regrade => "regrade",
            Kind::Credential => "credential",
            Kind::Outage => "outage",
        }
    }
}

/// One fact, with its JSON still unread.
pub struct Row {
    /// Counted from 1 in each store.
    pub number: i64,
    pub key: String,
    /// When it was first added to a store, in RFC 3339.
    pub at: String,
    /// Of its kind, key and body. It is the same in every store and scope.
    pub hash: String,
    body: String,
}

impl Row {
    /// What it says.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.body)
            .with_context(|| format!("fact {} in the store is from a later release", self.number))
    }
}

/// One scope of a store, while it is being read or written.
pub struct Facts<'a>(pub(super) &'a Connection, pub(super) &'a str);

impl Facts<'_> {
    /// What the table has for a kind in this scope.
    fn name_of(&self, kind: Kind) -> String {
        if self.1.is_empty() {
            kind.name().to_owned()
        } else {
            format!("{}/{}", self.1, kind.name())
        }
    }

    /// Adds a fact, unless the current one under its key says the same.
    pub fn add(&self, kind: Kind, key: &str, fact: &impl Serialize) -> Result<()> {
        let body = serde_json::to_string(fact)?;
        let hash = fingerprint(&(kind.name(), key, &body));
        let at = format!("{:.6}", Timestamp::now());
        self.copy(kind, &Row { number: 0, key: key.to_owned(), at, hash, body })
    }

    /// [`Facts::add`] for a fact from another store.
    pub fn copy(&self, kind: Kind, row: &Row) -> Result<()> {
        let sql =
            "INSERT INTO fact (kind, key, at, hash, body) SELECT ?1, ?2, ?3, ?4, ?5 WHERE ?4 IS NOT
            (SELECT hash FROM fact WHERE kind = ?1 AND key = ?2 ORDER BY number DESC LIMIT 1)";
        self.0.execute(sql, params![self.name_of(kind), row.key, row.at, row.hash, row.body])?;
        Ok(())
    }

    /// The current fact under a key.
    pub fn row(&self, kind: Kind, key: &str) -> Result<Option<Row>> {
        let condition = "kind = ?1 AND key = ?2 ORDER BY number DESC LIMIT 1";
        Ok(self.rows(condition, params![self.name_of(kind), key])?.pop())
    }

    /// What the current fact under a key says.
    pub fn get<T: DeserializeOwned>(&self, kind: Kind, key: &str) -> Result<Option<T>> {
        self.row(kind, key)?.map(|row| row.parse()).transpose()
    }

    /// Every fact of a kind that came after the one with the number `after`, in order.
    pub fn since(&self, kind: Kind, after: i64) -> Result<Vec<Row>> {
        self.rows("kind = ?1 AND number > ?2 ORDER BY number", params![self.name_of(kind), after])
    }

    /// The number of the last fact of a kind. It is 0 if there is none.
    pub fn last_number(&self, kind: Kind) -> Result<i64> {
        let sql = "SELECT coalesce(max(number), 0) FROM fact WHERE kind = ?1";
        Ok(self.0.query_row(sql, [self.name_of(kind)], |row| row.get(0))?)
    }

    /// Every key of a kind, with the number of its current fact.
    pub fn keys(&self, kind: Kind) -> Result<HashMap<String, i64>> {
        let mut query =
            self.0.prepare("SELECT key, max(number) FROM fact WHERE kind = ?1 GROUP BY key")?;
        let rows = query.query_map([self.name_of(kind)], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Whether the store has ever had this very fact.
    pub fn has(&self, kind: Kind, row: &Row) -> Result<bool> {
        let sql = "SELECT count(*) > 0 FROM fact WHERE kind = ?1 AND key = ?2 AND hash = ?3";
        Ok(self.0.query_row(sql, [&self.name_of(kind), &row.key, &row.hash], |row| row.get(0))?)
    }

    fn rows(&self, condition: &str, values: impl Params) -> Result<Vec<Row>> {
        let sql = format!("SELECT number, key, at, hash, body FROM fact WHERE {condition}");
        let mut query = self.0.prepare(&sql)?;
        let rows = query.query_map(values, |row| {
            Ok(Row {
                number: row.get(0)?,
                key: row.get(1)?,
                at: row.get(2)?,
                hash: row.get(3)?,
                body: row.get(4)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Keeps some bytes, and returns their hash.
    pub fn add_file(&self, bytes: &[u8]) -> Result<String> {
        let hash = Facts::file_hash(bytes);
        self.0.execute("INSERT OR IGNORE INTO file VALUES (?1, ?2)", params![hash, bytes])?;
        Ok(hash)
    }

    /// The hash under which these bytes are kept.
    pub fn file_hash(bytes: &[u8]) -> String {
        blake3::hash(bytes).to_hex()[..32].to_owned()
    }

    /// The bytes with this hash.
    pub fn file(&self, hash: &str) -> Result<Vec<u8>> {
        let sql = "SELECT bytes FROM file WHERE hash = ?1";
        match self.0.query_row(sql, [hash], |row| row.get::<_, Vec<u8>>(0)).optional()? {
            Some(bytes) if Facts::file_hash(&bytes) == hash => Ok(bytes),
            _ => bail!(Damage(format!("the file {hash} is missing, or has changed"))),
        }
    }

    /// The hash of every file.
    pub fn file_hashes(&self) -> Result<Vec<String>> {
        let mut query = self.0.prepare("SELECT hash FROM file")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Fails if any fact differs from what was written. A file is checked when it is read.
    pub(super) fn check_hashes(&self) -> Result<()> {
        let mut query = self.0.prepare("SELECT number, kind, key, body, hash FROM fact")?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let text = |column| row.get::<_, String>(column);
            let kind = text(1)?;
            if fingerprint(&(file_name(&kind), text(2)?, text(3)?)) != text(4)? {
                bail!(Damage(format!("fact {} has changed", row.get::<_, i64>(0)?)));
            }
        }
        Ok(())
    }
}
