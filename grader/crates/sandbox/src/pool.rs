//! The idle supervisors. One that already has a job's files runs it much sooner.

use std::collections::VecDeque;

use super::handle::SupervisorHandle;
use model::Tree;

/// How many sets of replaced files are remembered.
const REMEMBERED: usize = 3;
/// With this many idle supervisors, no more are started.
const MOST_IDLE: usize = 8;

/// The supervisor that has been idle longest is first.
pub struct Pool {
    idle: VecDeque<SupervisorHandle>,
    replaced_files: VecDeque<Tree>,
}

impl Pool {
    /// A pool that starts with one supervisor.
    pub fn of(supervisor: SupervisorHandle) -> Pool {
        Pool { idle: VecDeque::from([supervisor]), replaced_files: VecDeque::new() }
    }

    /// A supervisor for a job with `files`. `None` if a new one should start.
    pub fn take(&mut self, files: &Tree) -> Option<SupervisorHandle> {
        if let Some(index) = self.idle.iter().position(|idle| idle.has_loaded(files)) {
            return self.idle.remove(index);
        }
        if let Some(index) = self.idle.iter().position(|idle| idle.loaded_files.is_none()) {
            return self.idle.remove(index);
        }
        // Programs that take turns, as a submission and a reference do, each get their own.
        let is_taking_turns = self.replaced_files.iter().any(|old| old.is_clone_of(files));
        if is_taking_turns && self.idle.len() < MOST_IDLE {
            self.replaced_files.clear();
            return None;
        }
        let supervisor = self.idle.pop_front()?;
        self.replaced_files.truncate(REMEMBERED - 1);
        if let Some(old) = &supervisor.loaded_files {
            self.replaced_files.push_front(old.clone());
        }
        Some(supervisor)
    }

    /// Ends every idle supervisor.
    pub fn clear(&mut self) {
        self.idle.clear();
    }

    /// Takes back a supervisor that has finished a job.
    pub fn put_back(&mut self, supervisor: SupervisorHandle) {
        self.idle.push_back(supervisor);
    }
}
