//! One run of a program, and what it should do.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bytes::Bytes;
use serde::Serialize;

use super::Tree;

/// One test of a whole program.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    pub name: String,
    pub run: Invocation,
    pub expect: Expect,
    /// Where `bless` writes the golden output. `None` for a case that is generated on loading.
    #[serde(skip)]
    pub golden_path: Option<PathBuf>,
}

/// Everything that a program is given for one run. Caches of runs use all of it as their key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Invocation {
    pub args: Vec<String>,
    pub stdin: Bytes,
    /// Files to place in the working folder.
    pub files: Tree,
    /// Environment variables to set.
    pub env: BTreeMap<String, String>,
}

impl Invocation {
    /// A run with only arguments and stdin.
    pub fn new(args: &[String], stdin: impl Into<Bytes>) -> Invocation {
        Invocation { args: args.to_vec(), stdin: stdin.into(), ..Invocation::default() }
    }
}

/// What a right program does in one run.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Expect {
    /// The golden output: one right answer. `None` until the suite is blessed.
    pub stdout: Option<Bytes>,
}
