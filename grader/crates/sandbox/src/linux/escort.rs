//! What the supervisor does for a running command, besides holding it to its limits.

use std::os::fd::BorrowedFd;

use libc::c_int;

use super::broker::Listener;
use super::launchers::Launchers;
use super::ptrace;
use crate::has_printed;
use model::{Ending, Execution, Limit, Refusal};

/// The refusals that the supervisor cannot see here. Only their effects show them.
#[derive(Clone, Copy)]
pub struct BlindSpots {
    /// Without a broker, seccomp denies signals to a command's own processes.
    pub signals: bool,
    /// Without a broker, nothing notes a change of mode that was ignored, or a write in `/tmp`.
    pub files: bool,
    /// Landlock's first version lets no file move to another folder.
    pub moves: bool,
}

/// Answers one command's system calls, and follows its launchers.
pub struct Escort {
    pub(super) listener: Option<Listener>,
    pub(super) is_listening: bool,
    pub(super) launchers: Option<Launchers>,
    pub(super) blind_spots: BlindSpots,
}

impl Escort {
    /// It is readable while a system call waits for [`Escort::answer_call`].
    pub fn calls(&self) -> Option<BorrowedFd<'_>> {
        self.listener.as_ref().filter(|_| self.is_listening).map(Listener::descriptor)
    }

    /// Answers the system call that waits.
    pub fn answer_call(&mut self) {
        if let Some(listener) = &mut self.listener {
            let _ = listener.answer();
        }
    }

    /// After this, [`Escort::calls`] is `None`.
    pub fn stop_listening(&mut self) {
        self.is_listening = false;
    }

    /// Takes what `wait` said about a process. One that has stopped is let go on.
    pub fn note_status(&mut self, pid: i32, status: c_int) {
        let signal = libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status));
        let _ = match (&mut self.launchers, libc::WIFSTOPPED(status)) {
            (Some(launchers), true) => launchers.resume(pid, status),
            (Some(launchers), false) => return launchers.note_end(pid, signal),
            // It has asked us to trace it.
            (None, true) => ptrace(libc::PTRACE_DETACH, pid, libc::WSTOPSIG(status) as usize),
            (None, false) => Ok(()),
        };
    }

    /// Whether [`Escort::crash`] knows of every crash behind a launcher.
    pub fn sees_crashes(&self) -> bool {
        self.launchers.is_some()
    }

    /// The signal of the first crash behind a launcher.
    pub fn crash(&self) -> Option<c_int> {
        self.launchers.as_ref()?.crash
    }

    /// What the command was refused. `had_children` is whether it was seen to have any.
    pub fn refusal(self, execution: &Execution, had_children: bool) -> Option<Refusal> {
        let BlindSpots { signals, files, moves } = self.blind_spots;
        let has_hung = matches!(execution.ending, Ending::Exceeded(Limit::Time | Limit::Waiting));
        let printed = |words| has_printed(execution, words);
        let lack = if signals && (has_hung && had_children || printed(&["not permitted", "ptrace"]))
        {
            "lets no program signal or trace its own processes"
        } else if files && printed(&["permission denied", "accessdenied"]) {
            "lets no program use chmod, truncate, /tmp or /dev/shm"
        } else if moves && printed(&["cross-device link"]) {
            "lets no file move to another folder, which needs Linux 5.19"
        } else {
            return self.listener?.refusal;
        };
        Some(Refusal::ByMachine(format!("this machine's sandbox {lack} (see `grader doctor`)")))
    }
}
