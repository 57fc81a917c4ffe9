//! The grader's exit statuses.

use model::{PendingReason, SubmissionResult};

/// An exit status. When several apply, the greatest is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Ok = 0,
    /// The work under test is wrong.
    Failed = 1,
    /// The command could not do its job.
    Error = 2,
}

impl Exit {
    /// [`Exit::Failed`] or [`Exit::Ok`].
    pub fn failed_if(has_failed: bool) -> Exit {
        if has_failed { Exit::Failed } else { Exit::Ok }
    }
}

/// Which pending points make a command exit with an error.
#[derive(clap::Args)]
pub struct PendingPolicy {
    /// Treat points that wait for a missing tool as a warning
    #[arg(long)]
    allow_missing_tools: bool,
}

impl PendingPolicy {
    /// [`Exit::Error`] if any of `results` has points pending for a reason that is not allowed.
    pub fn exit<'a>(&self, results: impl IntoIterator<Item = &'a SubmissionResult>) -> Exit {
        for result in results {
            let lacks_tool = result.waits_for(PendingReason::MissingTool);
            if result.waits_for(PendingReason::Fault) || (lacks_tool && !self.allow_missing_tools) {
                return Exit::Error;
            }
        }
        Exit::Ok
    }
}
