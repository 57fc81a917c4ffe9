//! Confinement on Linux: which layers go on, and in what order.

mod activity;
mod chance;
mod landlock;
mod mounts;
mod namespaces;
mod processes;
mod seccomp;

use std::ffi::CString;
use std::io;
use std::path::PathBuf;

use rustix::process::{self, DumpableBehavior, Gid, Pid, Signal, Uid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::protocol::Setup;
use super::scratch::Scratch;
use super::supervisor::PROCESS_NAME;
use crate::model::Layer;
pub use activity::activity;
pub use processes::{kill_descendants, sample_usage};

/// Linux counts `ru_maxrss` in KiB.
pub const MAX_RSS_UNIT: u64 = 1024;

/// Room for other supervisors' commands, which count against the same user's process limit.
const SPARE_TASKS: u64 = 1024;

/// A path of the running program, which works even after its file has been replaced.
pub fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// The state of a supervisor that has confined itself, and what is left for each child to do.
pub struct Confinement {
    /// The layers that took effect.
    pub layers: Vec<Layer>,
    landlock: Option<landlock::Rules>,
    /// Whether each child needs a seccomp filter against signals, as no other layer stops them.
    denies_signals: bool,
    /// Whether each child stops after exec, to have its random bytes replaced.
    stops_children: bool,
    /// Tasks that are not ours, but that the kernel counts against our process limit.
    other_tasks: u64,
}

impl Confinement {
    /// Confines this process, and makes its scratch folder. With namespaces, it returns in a
    /// new process.
    ///
    /// The order matters. Mounting needs privileges, so it comes before they are dropped. The
    /// scratch folder comes after, so that the new user owns it. The seccomp filter comes last,
    /// because it forbids calls that the earlier steps make.
    pub fn enter(setup: &Setup) -> io::Result<(Confinement, Scratch)> {
        // A namespace has its own process ids and /proc, so these are read first.
        let is_root = process::geteuid().is_root();
        let user_id = unprivileged_user_id();
        let tasks_on_machine = processes::tasks_on_machine();
        let _ = thread::set_name(&CString::new(PROCESS_NAME)?);
        keep_heap_small();
        chance::fix_addresses();

        let mut layers = Vec::new();
        let has_namespaces = setup.wants(Layer::Namespaces);
        if has_namespaces {
            namespaces::enter(&setup.view)?;
            layers.push(Layer::Namespaces);
        }
        // The switch fails for root in a container that maps no other user.
        let has_own_user = is_root && setup.wants(Layer::User) && switch_user(user_id).is_ok();
        if has_own_user {
            layers.push(Layer::User);
        }
        drop_privileges()?;
        process::set_child_subreaper(Some(process::getpid()))?;

        let scratch = if has_namespaces {
            Scratch::new(mounts::SCRATCH.into(), setup)?
        } else {
            Scratch::in_temp_folder(setup)?
        };

        let mut landlock = None;
        if setup.wants(Layer::Landlock) {
            // With namespaces, mounts already cover the hidden paths.
            let hidden: &[PathBuf] = if has_namespaces { &[] } else { &setup.view.hidden };
            landlock = landlock::Rules::new(&setup.view.readable, hidden, &scratch)?;
        }
        if landlock.is_some() {
            layers.push(Layer::Landlock);
        }

        let exposure = seccomp::Exposure {
            processes: !has_namespaces,
            files: !has_namespaces && !has_own_user,
        };
        let has_seccomp =
            setup.wants(Layer::Seccomp) && seccomp::filter_supervisor(exposure).is_ok();
        if has_seccomp {
            layers.push(Layer::Seccomp);
        }

        let landlock_stops_signals = landlock.as_ref().is_some_and(|rules| rules.scopes_signals);
        let confinement = Confinement {
            layers,
            landlock,
            denies_signals: has_seccomp && !has_namespaces && !landlock_stops_signals,
            stops_children: chance::can_stop_children(),
            other_tasks: if has_own_user { 0 } else { tasks_on_machine + SPARE_TASKS },
        };
        Ok((confinement, scratch))
    }

    /// The most tasks that the kernel should let this user have, if a command may have `allowed`.
    pub fn max_tasks(&self, allowed: u32) -> u64 {
        self.other_tasks + 2 * u64::from(allowed)
    }

    /// Runs in the supervisor after a child's exec, and lets the child start.
    pub fn release_child(&self, child: Pid) -> io::Result<()> {
        if self.stops_children { chance::fix_random_bytes(child) } else { Ok(()) }
    }

    /// Runs between fork and exec.
    pub fn restrict_child(&self) -> io::Result<()> {
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if self.stops_children {
            chance::stop_after_exec()?;
        }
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
fn unprivileged_user_id() -> u32 {
    const FIRST_ID: u32 = 61184;
    const ID_COUNT: u32 = 4096;
    FIRST_ID + std::process::id() % ID_COUNT
}

/// Makes `id` this process's user and its only group.
fn switch_user(id: u32) -> io::Result<()> {
    let user = Uid::from_raw(id);
    let group = Gid::from_raw(id);
    thread::set_thread_groups(&[])?;
    thread::set_thread_res_gid(group, group, group)?;
    Ok(thread::set_thread_res_uid(user, user, user)?)
}

/// Gives up every capability, for this process and all that it starts.
fn drop_privileges() -> io::Result<()> {
    let none = CapabilitySet::empty();
    let capabilities = CapabilitySets { effective: none, permitted: none, inheritable: none };
    thread::set_capabilities(None, capabilities)?;
    thread::set_no_new_privs(true)?;
    // Keeps commands out of our memory and our entries in /proc.
    Ok(process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

/// A child's peak memory starts at its parent's size, so large buffers must go back to the
/// kernel when they are freed. By default, glibc raises this threshold and then keeps them.
fn keep_heap_small() {
    #[cfg(target_env = "gnu")]
    // SAFETY: this only sets a threshold in the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}
