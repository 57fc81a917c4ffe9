//! Copies a store while others write to it.
//!
//! SQLite's own ways either keep writers out until the copy is done, or start again after each
//! write. Rows here are only added, so all that were there at one moment can be copied bit by bit.

use std::path::Path;

use anyhow::Result;
use rusqlite::params_from_iter;
use rusqlite::types::Value;

use super::{Facts, Store};

/// About how much is read while a writer waits.
const BYTES_AT_ONCE: usize = 8 << 20;
const TABLES: [(&str, &str); 2] = [("file", "?, ?"), ("fact", "?, ?, ?, ?, ?, ?")];

impl Store {
    /// Makes a store in `folder`, with all that this one has now, in every scope.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        let ends: Vec<i64> = self.read(|Facts(connection, _)| {
            let last = |table| format!("SELECT coalesce(max(rowid), 0) FROM {table}");
            let each =
                TABLES.map(|(table, _)| connection.query_row(&last(table), [], |it| it.get(0)));
            Ok(each.into_iter().collect::<Result<_, _>>()?)
        })?;
        let fill = |copy: &Store| {
            for ((table, places), end) in TABLES.into_iter().zip(ends) {
                let (insert, mut done) = (format!("INSERT INTO {table} VALUES ({places})"), 0);
                while done < end {
                    let rows = self.read(|facts| next_rows(facts, table, &mut done, end))?;
                    copy.write(|Facts(connection, _)| {
                        let mut insert = connection.prepare(&insert)?;
                        Ok(rows
                            .iter()
                            .try_for_each(|row| insert.execute(params_from_iter(row)).map(drop))?)
                    })?;
                }
            }
            Ok(())
        };
        Store::create(folder, fill).map(drop)
    }
}

/// Some of the rows after `done`, which moves on past them.
fn next_rows(facts: &Facts, table: &str, done: &mut i64, end: i64) -> Result<Vec<Vec<Value>>> {
    let sql =
        format!("SELECT rowid, * FROM {table} WHERE rowid > ?1 AND rowid <= ?2 ORDER BY rowid");
    let mut query = facts.0.prepare(&sql)?;
    let columns = query.column_count();
    let (mut found, mut rows, mut bytes) = (query.query([*done, end])?, Vec::new(), 0);
    while bytes < BYTES_AT_ONCE {
        let Some(row) = found.next()? else {
            *done = end;
            break;
        };
        *done = row.get(0)?;
        // The last column is the large one.
        bytes += row.get_ref(columns - 1)?.as_bytes()?.len();
        rows.push((1..columns).map(|column| row.get(column)).collect::<Result<_, _>>()?);
    }
    Ok(rows)
}
