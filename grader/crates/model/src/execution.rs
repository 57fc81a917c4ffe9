//! The limits on a sandboxed command, and what the command did.

use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Outcome, Pending, Tree};

/// The bytes in a mebibyte.
pub const MIB: u64 = 1 << 20;

/// What one run may use. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// CPU time, summed over the process tree.
    pub time: Duration,
    /// Resident memory, summed over the process tree.
    pub memory: u64,
    /// The size of stdout.
    pub output: u64,
    pub stack: u64,
    /// Processes and threads together.
    pub processes: u32,
}

impl Limits {
    /// The most bytes that the files in a run's scratch folder may hold together.
    pub const DISK: u64 = 256 * MIB;
    /// The most files and folders that a run's scratch folder may hold.
    pub const FILES: u64 = 10_000;

    /// The default limits for one case.
    pub const CASE: Limits = Limits {
        time: Duration::from_secs(5),
        memory: 1024 * MIB,
        output: 8 * MIB,
        stack: 256 * MIB,
        processes: 128,
    };

    /// The limits for a build.
    pub const BUILD: Limits =
        Limits { time: Duration::from_secs(60), memory: 2048 * MIB, ..Limits::CASE };

    /// The same limits with another CPU time.
    pub fn with_time(self, time: Duration) -> Limits {
        Limits { time, ..self }
    }
}

/// What a sandboxed command did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Execution {
    pub ending: Ending,
    pub stdout: Bytes,
    /// If it was long, only its start and its end are kept.
    pub stderr: Bytes,
    /// What a harness wrote on the report channel. It is cut like `stderr`.
    pub report: Bytes,
    /// Those of the files that the job asked for that were there at the end.
    #[serde(skip)]
    pub written: Tree,
    /// CPU time, summed over the process tree.
    pub cpu: Duration,
    pub wall: Duration,
    /// The most resident memory that was in use at once, in bytes.
    pub peak_memory: u64,
    /// Each time that it waited for input. `None` if that was not watched.
    pub waits: Option<Vec<Wait>>,
    /// Something that it was refused, which may be why it failed.
    pub refusal: Option<Refusal>,
}

impl Execution {
    /// Why a failure of this run would not be the program's fault.
    pub fn machine_fault(&self) -> Option<Pending> {
        match &self.refusal {
            Some(Refusal::ByMachine(why)) => Some(Pending::fault(why)),
            _ => None,
        }
    }

    /// The outcome of this run, allowing for what it was refused. A pass stays a pass.
    pub fn excuse(&self, outcome: Outcome) -> Outcome {
        match self.refusal.as_ref().filter(|_| outcome.is_failure()) {
            Some(Refusal::ByMachine(why)) => Pending::fault(why).into(),
            Some(Refusal::ByRule(thing)) => {
                outcome.noting(&format!("the sandbox does not allow {thing}"))
            }
            None => outcome,
        }
    }
}

/// Something that a command was not given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Refusal {
    /// No machine allows this thing.
    ByRule(String),
    /// Another machine would have allowed it. This says why this one did not.
    ByMachine(String),
}

/// A moment at which a command was blocked reading its stdin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    /// How many bytes it had printed on stdout.
    pub printed: usize,
    /// How many bytes of its input it had been given.
    pub given: usize,
}

impl Wait {
    /// After this many, a command gets all the rest of its input, and no more are noted.
    pub const MOST: usize = 2000;
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// It exited with this status.
    Exited(i32),
    /// This signal ended it.
    Signalled(i32),
    /// It passed this limit.
    Exceeded(Limit),
    /// `exec` failed, for this reason.
    Unstartable(String),
}

/// A limit that a command can pass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Limit {
    Time,
    /// Asleep or blocked for longer than the time limit.
    Waiting,
    Memory,
    Output,
    Disk,
    Processes,
}

/// One of the sandbox's protections. [`Layer::purpose`] says what each one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Landlock,
    Seccomp,
    Namespaces,
    /// When root runs the grader, commands use an unprivileged user id.
    User,
    /// Memory, disk, output and process limits.
    Limits,
    /// Every descendant is ended with the run.
    Sweep,
}

impl Layer {
    /// Every layer, in the order in which they are shown.
    pub const ALL: [Layer; 6] = [
        Layer::Landlock,
        Layer::Seccomp,
        Layer::Namespaces,
        Layer::User,
        Layer::Limits,
        Layer::Sweep,
    ];

    /// The layer with this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Layer> {
        Layer::ALL.into_iter().find(|layer| layer.name().eq_ignore_ascii_case(name))
    }

    /// The name that users read and type, in lower case.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What the layer does, for `grader doctor`.
    pub fn purpose(self) -> &'static str {
        match self {
            Layer::Landlock => "only system folders can be read, and only scratch written",
            Layer::Seccomp => "no sockets, mounts or other risky system calls",
            Layer::Namespaces => "a private view of files and processes, with no network",
            Layer::User => "commands use an unprivileged user id, not root",
            Layer::Limits => "memory, output, disk and process limits",
            Layer::Sweep => "no process outlives its case",
        }
    }
}

/// A digest of `value`'s postcard form. It tells whether the inputs of a saved result have changed.
pub fn fingerprint(value: &impl Serialize) -> String {
    let mut hasher = blake3::Hasher::new();
    postcard::to_io(value, &mut hasher)
        .expect("plain data always serialises, and hashing cannot fail");
    hasher.finalize().to_hex()[..32].to_owned()
}
