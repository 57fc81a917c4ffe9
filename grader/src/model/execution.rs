use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

pub const MIB: u64 = 1 << 20;

/// What one run may use. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// CPU time, summed over the process tree.
    pub time: Duration,
    /// Resident memory, summed over the process tree.
    pub memory: u64,
    pub output: u64,
    pub stack: u64,
    /// Processes and threads together.
    pub processes: u32,
}

impl Limits {
    /// All the files in a run's scratch folder together.
    pub const DISK: u64 = 256 * MIB;
    pub const FILES: u64 = 10_000;

    pub const CASE: Limits = Limits {
        time: Duration::from_secs(5),
        memory: 1024 * MIB,
        output: 8 * MIB,
        stack: 256 * MIB,
        processes: 128,
    };

    pub const BUILD: Limits =
        Limits { time: Duration::from_secs(60), memory: 2048 * MIB, ..Limits::CASE };

    pub fn with_time(self, time: Duration) -> Limits {
        Limits { time, ..self }
    }
}

/// What a sandboxed command did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Execution {
    pub ending: Ending,
    pub stdout: Bytes,
    /// Its two ends, if it was long.
    pub stderr: Bytes,
    /// What a harness wrote on the report channel. Its two ends, if it was long.
    pub report: Bytes,
    pub cpu: Duration,
    pub wall: Duration,
    pub peak_memory: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Exceeded(Limit),
    /// The kernel would not execute the file.
    Unstartable(String),
}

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

/// One of the sandbox's guards.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Landlock,
    Seccomp,
    Namespaces,
    /// Root is given up for a user that owns nothing.
    User,
    /// Memory, disk, output and process limits.
    Limits,
    /// Every descendant is ended with the run.
    Sweep,
}

impl Layer {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Layer::Landlock => "only system folders can be read, and only scratch written",
            Layer::Seccomp => "no sockets, mounts or other risky system calls",
            Layer::Namespaces => "a private view of files and processes, with no network",
            Layer::User => "root is given up",
            Layer::Limits => "memory, output, disk and process limits",
            Layer::Sweep => "no process outlives its case",
        }
    }
}

/// A digest of whatever decides an outcome, to tell whether a saved one still holds.
pub fn fingerprint(value: &impl Serialize) -> String {
    let mut hasher = blake3::Hasher::new();
    postcard::to_io(value, &mut hasher)
        .expect("plain data always serialises, and hashing cannot fail");
    hasher.finalize().to_hex()[..32].to_owned()
}
