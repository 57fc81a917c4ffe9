//! Finds the line of `assignment.toml` that an error is about.

use anyhow::Error;
use toml::de::{DeTable, DeValue};

/// An error about one key.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct BadKey {
    key: &'static str,
    message: String,
}

/// An error about `key`, in the table that is being read.
pub fn bad(key: &'static str, message: impl Into<String>) -> Error {
    BadKey { key, message: message.into() }.into()
}

/// Makes any error one about `key`.
pub fn about(key: &'static str) -> impl Fn(Error) -> Error {
    move |error| bad(key, format!("`{key}`: {error:#}"))
}

/// An error that names its line already.
#[derive(Debug, thiserror::Error)]
#[error("line {line}, {table}")]
struct Placed {
    line: usize,
    table: String,
}

/// Adds the line to an error in a table. `anchor` is the offset of a value in that table, and
/// `table` says which table it is.
pub fn in_table(text: &str, anchor: usize, table: String, error: Error) -> Error {
    if error.is::<Placed>() {
        return error;
    }
    let offset = key_offset(text, Some(anchor), &error).unwrap_or(anchor);
    error.context(Placed { line: line_at(text, offset), table })
}

/// Adds the line to an error about a key at the top level.
pub fn at_top(text: &str, error: Error) -> Error {
    match key_offset(text, None, &error) {
        Some(offset) if !error.is::<Placed>() => {
            error.context(format!("line {}", line_at(text, offset)))
        }
        _ => error,
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

fn key_offset(text: &str, anchor: Option<usize>, error: &Error) -> Option<usize> {
    let key = error.downcast_ref::<BadKey>()?.key;
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let table = match anchor {
        Some(anchor) => table_with_value_at(&root, anchor)?,
        None => root.as_table()?,
    };
    table.keys().find(|name| name.get_ref() == key).map(|name| name.span().start)
}

fn table_with_value_at<'a, 'i>(value: &'a DeValue<'i>, anchor: usize) -> Option<&'a DeTable<'i>> {
    match value {
        DeValue::Table(table) if table.values().any(|value| value.span().start == anchor) => {
            Some(table)
        }
        DeValue::Table(table) => {
            table.values().find_map(|value| table_with_value_at(value.get_ref(), anchor))
        }
        DeValue::Array(items) => {
            items.iter().find_map(|item| table_with_value_at(item.get_ref(), anchor))
        }
        _ => None,
    }
}
