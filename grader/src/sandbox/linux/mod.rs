//! Confinement on Linux: which layers go on, and in what order.

mod landlock;
mod namespaces;
mod processes;
mod seccomp;

use std::io;
use std::path::PathBuf;

use rustix::process::{self, DumpableBehavior, Gid, Signal, Uid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::protocol::Setup;
use super::scratch::Scratch;
use crate::model::Layer;
pub use processes::{census, kill_descendants};

/// Linux counts `ru_maxrss` in KiB.
pub const MAX_RSS_UNIT: u64 = 1024;

/// This still names the running program after its file has been replaced.
pub fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// The state of a supervisor that has confined itself, and what is left for each child to do.
pub struct Confinement {
    pub layers: Vec<Layer>,
    landlock: Option<landlock::Rules>,
    denies_signals: bool,
    /// Tasks that are not ours, but that the kernel counts against our process limit.
    other_tasks: u64,
}

impl Confinement {
    pub fn enter(setup: &Setup) -> io::Result<(Confinement, Scratch)> {
        let wants = |layer| setup.layers.contains(&layer);
        let is_root = process::geteuid().is_root();
        let user = throwaway_user();
        let tasks_here = processes::tasks_on_machine();
        let _ = thread::set_name(c"pathgrade-cell");
        keep_heap_small();

        let mut layers = Vec::new();
        let private_folder = wants(Layer::Namespaces)
            .then(|| namespaces::enter(&setup.view, is_root))
            .transpose()?;
        let isolated = private_folder.is_some();
        layers.extend(isolated.then_some(Layer::Namespaces));
        // Root in a container that maps no other user has nobody to become.
        let own_user = is_root && wants(Layer::User) && become_user(user).is_ok();
        layers.extend(own_user.then_some(Layer::User));
        let none = CapabilitySet::empty();
        thread::set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?;
        thread::set_no_new_privs(true)?;
        // Keeps commands out of our memory and our entries in /proc.
        process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        process::set_child_subreaper(Some(process::getpid()))?;

        let scratch = match private_folder {
            Some(folder) => Scratch::new(folder, wants(Layer::Limits))?,
            None => Scratch::under(&setup.temp_folder, wants(Layer::Limits))?,
        };
        let landlock =
            wants(Layer::Landlock).then(|| landlock::Rules::new(&setup.view, &scratch, isolated));
        let landlock = landlock.transpose()?.flatten();
        layers.extend(landlock.is_some().then_some(Layer::Landlock));

        let exposure = seccomp::Exposure { processes: !isolated, files: !isolated && !own_user };
        let filtered = wants(Layer::Seccomp) && seccomp::filter_supervisor(exposure).is_ok();
        layers.extend(filtered.then_some(Layer::Seccomp));

        let scoped = landlock.as_ref().is_some_and(|rules| rules.scopes_signals);
        let confinement = Confinement {
            layers,
            landlock,
            denies_signals: filtered && !isolated && !scoped,
            // The slack is for other supervisors' commands, which share the count.
            other_tasks: if own_user { 0 } else { tasks_here + 1024 },
        };
        Ok((confinement, scratch))
    }

    /// The most tasks that the kernel should let this user have.
    pub fn process_ceiling(&self, allowed: u32) -> u64 {
        self.other_tasks + 2 * u64::from(allowed)
    }

    /// Runs between fork and exec.
    pub fn restrict_child(&self) -> io::Result<()> {
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if let Some(rules) = &self.landlock {
            rules.enforce()?;
        }
        if self.denies_signals {
            seccomp::deny_signals()?;
        }
        Ok(())
    }
}

/// An id from the range that systemd sets aside for short-lived users. Each supervisor has
/// its own, so that two students' programs have no rights over each other.
fn throwaway_user() -> u32 {
    61184 + std::process::id() % 4096
}

fn become_user(id: u32) -> io::Result<()> {
    let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
    thread::set_thread_groups(&[])?;
    thread::set_thread_res_gid(group, group, group)?;
    Ok(thread::set_thread_res_uid(user, user, user)?)
}

/// A child's peak memory starts at its parent's size, so large buffers must go back to the
/// kernel when they are freed. Left alone, glibc learns to keep them.
fn keep_heap_small() {
    #[cfg(target_env = "gnu")]
    // SAFETY: this only sets a threshold in the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}
