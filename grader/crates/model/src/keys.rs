//! What the declarations of a suite's keys share: the forms of a value, and errors about a key.
//!
//! A type with `serialize` and `deserialize` is for `#[serde(with = "...")]`. It is also the key's
//! JSON schema.

use std::collections::HashSet;
use std::ops::{Deref, DerefMut};

use anyhow::{Context, Error, Result, ensure};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Tree;

/// A key at its default is not written, so a new key changes no older suite's hash.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The files that one key names.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Files {
    #[serde(with = "Strings")]
    pub patterns: Vec<String>,
    /// What the patterns match. It is empty until the suite is read.
    #[serde(skip)]
    pub tree: Tree,
}

/// A program that comes with a suite, as source or ready to run.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SuiteProgram {
    /// Its main file, among `files`. Until the suite is read, it is the path that the key gives.
    pub main: String,
    #[serde(skip)]
    pub files: Tree,
}

/// TOML gets the patterns, and a fingerprint gets the files.
impl Serialize for Files {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { self.patterns.serialize(to) } else { self.tree.serialize(to) }
    }
}

/// TOML gets the path, and a fingerprint gets the files too.
impl Serialize for SuiteProgram {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let SuiteProgram { main, files } = self;
        if to.is_human_readable() { main.serialize(to) } else { (main, files).serialize(to) }
    }
}

impl Deref for Files {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.tree
    }
}

impl DerefMut for Files {
    fn deref_mut(&mut self) -> &mut Tree {
        &mut self.tree
    }
}

/// One string, or a list of strings.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

/// One string, or a list of strings.
#[derive(JsonSchema)]
#[schemars(with = "OneOrMany")]
pub struct Strings;

impl Strings {
    pub fn serialize<S: Serializer>(strings: &[String], to: S) -> Result<S::Ok, S::Error> {
        strings.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
        Ok(match OneOrMany::deserialize(from)? {
            OneOrMany::One(one) => vec![one],
            OneOrMany::Many(many) => many,
        })
    }
}

/// A line of words, or a list of them.
#[derive(JsonSchema)]
#[schemars(with = "OneOrMany")]
pub struct Words;

impl Words {
    pub fn serialize<S: Serializer>(words: &[String], to: S) -> Result<S::Ok, S::Error> {
        words.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
        match OneOrMany::deserialize(from)? {
            OneOrMany::One(line) => split_command(&line),
            OneOrMany::Many(words) => Ok(words),
        }
    }
}

/// A command. It is split into words as a shell would split it.
#[derive(JsonSchema)]
#[schemars(with = "String")]
pub struct CommandLine;

impl CommandLine {
    pub fn serialize<S: Serializer>(words: &[String], to: S) -> Result<S::Ok, S::Error> {
        join_command(words).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
        split_command(&String::deserialize(from)?)
    }
}

/// A command, which may be left out.
#[derive(JsonSchema)]
#[schemars(with = "Option<String>")]
pub struct OptionalCommandLine;

impl OptionalCommandLine {
    pub fn serialize<S: Serializer>(words: &Option<Vec<String>>, to: S) -> Result<S::Ok, S::Error> {
        words.as_deref().map(join_command).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Vec<String>>, D::Error> {
        CommandLine::deserialize(from).map(Some)
    }
}

/// One command, or a list of commands.
#[derive(JsonSchema)]
#[schemars(with = "OneOrMany")]
pub struct CommandLines;

impl CommandLines {
    pub fn serialize<S: Serializer>(commands: &[Vec<String>], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(commands.iter().map(|words| join_command(words)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Vec<String>>, D::Error> {
        Strings::deserialize(from)?.iter().map(|line| split_command(line)).collect()
    }
}

fn split_command<E: de::Error>(line: &str) -> Result<Vec<String>, E> {
    match shlex::split(line) {
        Some(words) if !words.is_empty() => Ok(words),
        _ => Err(E::custom(format!("the command {line:?} is empty or has an open quote"))),
    }
}

/// A line that splits into these words. No shell runs it, so `{program}` needs no quotes.
pub(crate) fn join_command(words: &[String]) -> String {
    let quoted = |word: &String| {
        let reads_as_itself = shlex::split(word) == Some(vec![word.clone()]);
        if reads_as_itself { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    Vec::from_iter(words.iter().map(quoted)).join(" ")
}

/// An error about one key. The reader adds that key's line.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct BadKey {
    pub key: &'static str,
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

/// Fails if `value` is negative, huge or not a number. `what` names it in the message.
pub fn check_amount(what: &str, value: f64) -> Result<()> {
    ensure!((0.0..=1e6).contains(&value), "{what} should be from 0 to a million, not {value}");
    Ok(())
}

/// The regex, if it is valid.
pub fn check_regex(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).context("it is not a valid regex")
}

/// Fails unless the value of a `program` key is a plain file name.
pub(crate) fn check_program_name(program: &str) -> Result<()> {
    ensure!(
        !program.is_empty() && !program.contains('/') && !program.starts_with(['-', '.']),
        bad("program", format!("`program` should be a plain file name, not {program:?}"))
    );
    Ok(())
}

/// The first name that occurs a second time.
pub fn first_repeated(names: impl IntoIterator<Item = String>) -> Option<String> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(name.clone()))
}
