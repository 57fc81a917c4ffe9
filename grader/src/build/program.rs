//! Builds and runs untrusted code.

use crate::model::{Limits, Tree};
use crate::sandbox::Job;

/// Something that is ready to run, with the files around it.
#[derive(Clone, Debug)]
pub struct Program {
    pub files: Tree,
    pub argv: Vec<String>,
    /// Set where it is the suite's harness around the student's work.
    pub(super) harness_pace: Option<u32>,
}

/// Starts a line in which a harness speaks for itself.
pub const REMARK: &str = "harness: ";

impl Program {
    pub fn new(files: Tree, argv: Vec<String>) -> Program {
        Program { files, argv, harness_pace: None }
    }

    pub fn is_harnessed(&self) -> bool {
        self.harness_pace.is_some()
    }

    pub fn job(&self, args: &[impl AsRef<str>], limits: Limits) -> Job {
        let args = args.iter().map(|arg| arg.as_ref().to_owned());
        Job::new(&self.files, self.argv.iter().cloned().chain(args), limits)
    }

    /// Roughly what starting it costs, where a native program costs 1.
    pub fn pace(&self) -> u32 {
        self.harness_pace.unwrap_or(match self.argv.first().map(String::as_str) {
            _ if self.native_code().is_some() => 1,
            Some("java") => 20,
            _ => 6,
        })
    }

    /// Its machine code, unless it is a script or runs on a virtual machine.
    pub fn native_code(&self) -> Option<&[u8]> {
        let bytes = self.files.get(self.argv.first()?.strip_prefix("./")?)?;
        (!bytes.starts_with(b"#!")).then_some(bytes)
    }
}
