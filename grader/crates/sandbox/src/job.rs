//! What a caller asks the sandbox to run.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use model::{Execution, Limits, ProgramRun, Tree};

/// The environment variable that holds the path of the report channel.
pub const REPORT_VARIABLE: &str = "PATHGRADE_REPORT";

/// The environment variable from which `java` takes more options.
pub const JAVA_OPTIONS_VARIABLE: &str = "JDK_JAVA_OPTIONS";

/// A command, with the files that it finds in its working folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub files: Tree,
    /// `./name` is one of `files`; anything else is a tool on this machine.
    pub argv: Vec<String>,
    pub stdin: Bytes,
    /// Gives stdin through a pipe, so that it is in no file and can be read only once.
    /// It must fit in the pipe, which may hold as little as 4 KiB.
    pub stdin_is_pipe: bool,
    /// Gives stdin a little at a time, for [`Execution::waits`](model::Execution).
    pub paces_stdin: bool,
    pub limits: Limits,
    /// Whether Java's heap was sized by the memory limit, so that a full heap passes that limit.
    pub heap_follows_limit: bool,
    /// Whether the command is a script that may start the real program. If that program crashes,
    /// the run ends as [`Signalled`](model::Ending::Signalled), whatever the script does.
    pub is_launcher: bool,
    /// Sends stderr to stdout, as for a build log.
    pub merge_stderr: bool,
    /// Environment variables to set. One with the name of a sandbox's own variable replaces it.
    pub env: BTreeMap<String, String>,
    /// Opens the pipe on which a harness reports. [`REPORT_VARIABLE`] holds its path.
    pub has_report_channel: bool,
    /// The files to read back after the run, for [`Execution::written`](model::Execution).
    pub collects: Vec<String>,
}

impl Job {
    /// A job with empty stdin, no variables of its own and no report channel.
    pub fn new(
        files: &Tree,
        argv: impl IntoIterator<Item = impl Into<String>>,
        limits: Limits,
    ) -> Job {
        Job {
            files: files.clone(),
            argv: argv.into_iter().map(Into::into).collect(),
            stdin: Bytes::new(),
            stdin_is_pipe: false,
            paces_stdin: false,
            limits,
            heap_follows_limit: false,
            is_launcher: false,
            merge_stderr: false,
            env: BTreeMap::new(),
            has_report_channel: false,
            collects: Vec::new(),
        }
    }

    /// What a check keeps of this job and its `execution`.
    pub fn into_run(self, execution: Execution) -> ProgramRun {
        ProgramRun { argv: self.argv, limits: self.limits, execution, mismatch: None }
    }

    /// The tool that the job runs. `None` if it runs one of its own files.
    pub(super) fn tool(&self) -> Option<&str> {
        let program = self.argv.first()?;
        if program.starts_with("./") { None } else { Some(program) }
    }
}
