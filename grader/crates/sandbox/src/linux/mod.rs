//! Confinement on Linux: which layers go on, in what order, and what is left to do for each run.

mod broker;
mod cgroup;
mod chance;
mod landlock;
mod launchers;
mod namespaces;
mod own_files;
mod processes;
mod seccomp;

use std::ffi::CString;
use std::os::fd::BorrowedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::{Path, PathBuf};
use std::{fs, io};

use ::landlock::ABI;
use libc::c_int;
use rustix::io::retry_on_intr;
use rustix::process::{self, DumpableBehavior, Gid, Pid, Signal, Uid, WaitOptions};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::protocol::{Protection, Setup};
use super::scratch::Scratch;
use super::supervisor::PROCESS_NAME;
use super::{check_errno, has_printed};
use broker::{Broker, Listener};
pub use cgroup::Container;
use launchers::Launchers;
use model::{Ending, Execution, Layer, Limit, Refusal};
use own_files::OwnFiles;
pub use processes::{activity, kill_descendants, sample_usage, tasks_left_for_user};
use seccomp::{Exposure, Signals};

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
    pub protection: Protection,
    landlock: Option<landlock::Rules>,
    broker: Option<Broker>,
    blind_spots: BlindSpots,
    /// Keeps other supervisors from taking our user id.
    _user_claim: Option<UnixDatagram>,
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
        let user = (is_root && setup.wants(Layer::User)).then(claim_user_id);
        let tasks_on_machine = processes::tasks_on_machine();
        let _ = thread::set_name(&CString::new(PROCESS_NAME)?);
        // If memory runs out, the kernel should end a command, and never the grader.
        let _ = fs::write("/proc/self/oom_score_adj", "1000");
        keep_heap_small();
        chance::fix_addresses();

        let mut layers = Vec::new();
        let has_namespaces = setup.wants(Layer::Namespaces);
        if has_namespaces {
            namespaces::enter(&setup.view)?;
            layers.push(Layer::Namespaces);
        }
        // The switch fails for root in a container that maps no other user.
        let has_own_user = user.as_ref().is_some_and(|(id, _)| switch_user(*id).is_ok());
        if has_own_user {
            layers.push(Layer::User);
        }
        drop_privileges()?;
        process::set_child_subreaper(Some(process::getpid()))?;

        let scratch = if has_namespaces {
            Scratch::new(namespaces::SCRATCH.into(), setup)?
        } else {
            Scratch::in_temp_folder(setup)?
        };

        let mut landlock = None;
        if setup.wants(Layer::Landlock) {
            // With namespaces, mounts already cover the hidden paths.
            let hidden: &[PathBuf] = if has_namespaces { &[] } else { &setup.view.hidden };
            landlock = landlock::Rules::new(&setup.view.readable, hidden, &scratch);
        }
        if landlock.is_some() {
            layers.push(Layer::Landlock);
        }

        let exposure = exposure(&layers, landlock.as_ref());
        let mut broker = None;
        let mut has_seccomp = false;
        if setup.wants(Layer::Seccomp) {
            broker = Broker::new(exposure);
            has_seccomp = seccomp::filter_supervisor(exposure, broker.is_some()).is_ok();
        }
        if has_seccomp {
            layers.push(Layer::Seccomp);
        }

        let blind_spots = BlindSpots {
            signals: has_seccomp && broker.is_none() && exposure.signals == Signals::AllOfTheUsers,
            files: broker.is_none() && exposure.temp_folders,
            moves: landlock.as_ref().is_some_and(|rules| rules.version == ABI::V1),
        };
        let mut confinement = Confinement {
            protection: Protection { layers, remarks: Vec::new() },
            landlock,
            broker,
            blind_spots,
            _user_claim: user.and_then(|(_, claim)| claim),
            stops_children: in_child(|| chance::stop_after_exec().is_ok()),
            other_tasks: if has_own_user { 0 } else { tasks_on_machine + SPARE_TASKS },
        };
        confinement.protection.remarks = confinement.remarks(exposure);
        Ok((confinement, scratch))
    }

    fn remarks(&self, exposure: Exposure) -> Vec<String> {
        let BlindSpots { signals, files, moves } = self.blind_spots;
        let lacks = [
            (exposure.temp_folders, "programs cannot write in /tmp or /dev/shm, only in TMPDIR"),
            (signals, "programs cannot signal their own processes"),
            (files && exposure.files, "programs cannot use chmod or truncate"),
            (moves, "programs cannot move a file to another folder"),
            (!self.stops_children, "without ptrace, a script that goes on after a crash hides it"),
        ];
        let lacks = lacks.iter().filter(|(applies, _)| *applies).map(|(_, lack)| lack.to_string());
        self.landlock.iter().filter_map(landlock::Rules::remark).chain(lacks).collect()
    }

    /// The most tasks that the kernel should let this user have, if a command may have `allowed`.
    pub fn max_tasks(&self, allowed: u32) -> u64 {
        self.other_tasks + 2 * u64::from(allowed)
    }

    /// Runs in the supervisor after a child's exec, and lets the child start.
    pub fn release_child(
        &self,
        child: Pid,
        is_launcher: bool,
        scratch: &Scratch,
    ) -> io::Result<Escort> {
        let listener = self.broker.as_ref().map(|broker| broker.listener(OwnFiles::new(scratch)));
        let listener = listener.transpose()?;
        let mut launchers = None;
        if self.stops_children && chance::wait_for_exec(child)? {
            let pid = child.as_raw_nonzero().get();
            chance::fix_random_bytes(pid);
            if is_launcher {
                launchers = Launchers::follow(child, scratch.writable_folder())?;
            } else {
                ptrace(libc::PTRACE_DETACH, pid, 0)?;
            }
        }
        Ok(Escort { listener, is_listening: true, launchers, blind_spots: self.blind_spots })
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
        if self.blind_spots.signals {
            seccomp::deny_signals(self.landlock.is_some())?;
        }
        self.broker.as_ref().map_or(Ok(()), Broker::filter_child)
    }
}

/// What is left to seccomp by the `layers` that took effect.
fn exposure(layers: &[Layer], landlock: Option<&landlock::Rules>) -> Exposure {
    let has_namespaces = layers.contains(&Layer::Namespaces);
    let has_own_user = layers.contains(&Layer::User);
    // With neither layer, a command can write the user's files anyway.
    let has_only_landlock = !has_namespaces && landlock.is_some();
    let signals = if has_namespaces || landlock.is_some_and(|rules| rules.scopes_signals) {
        Signals::OwnProcesses
    } else if has_own_user {
        Signals::AlsoSupervisor
    } else {
        Signals::AllOfTheUsers
    };
    Exposure {
        processes: !has_namespaces,
        signals,
        files: has_only_landlock && !has_own_user,
        // If a tool is installed under the real /tmp, ours is a folder that only holds that tool.
        temp_folders: has_only_landlock || (has_namespaces && !Path::new("/tmp").is_symlink()),
    }
}

/// Whether `attempt` returns true in a child process. This tries a step that cannot be undone.
fn in_child(attempt: impl FnOnce() -> bool) -> bool {
    // SAFETY: the process has one thread.
    let Ok(child) = check_errno(unsafe { libc::fork() }) else { return false };
    if child == 0 {
        // SAFETY: this ends the child without running the parent's destructors.
        unsafe { libc::_exit(i32::from(!attempt())) };
    }
    let ended = retry_on_intr(|| process::waitpid(Pid::from_raw(child), WaitOptions::empty()));
    matches!(ended, Ok(Some((_, status))) if status.exit_status() == Some(0))
}

/// glibc and musl give `ptrace`'s requests different types.
#[cfg(target_env = "gnu")]
type PtraceRequest = libc::c_uint;
#[cfg(not(target_env = "gnu"))]
type PtraceRequest = libc::c_int;

/// A request that takes a number, and uses none of our memory.
fn ptrace(request: PtraceRequest, pid: i32, number: usize) -> io::Result<()> {
    // SAFETY: no caller makes a request that takes an address.
    check_errno(unsafe { libc::ptrace(request, pid, 0_usize, number) })?;
    Ok(())
}

/// An id from the range that systemd sets aside for short-lived users. Each supervisor has
/// its own, so that two students' programs have no rights over each other.
///
/// The claim is a socket's name, which only one process can hold, and which ends with it.
fn claim_user_id() -> (u32, Option<UnixDatagram>) {
    const FIRST_ID: u32 = 61184;
    const ID_COUNT: u32 = 4096;
    let id_for = |attempt| FIRST_ID + (std::process::id() + attempt) % ID_COUNT;
    for id in (0..ID_COUNT).map(id_for) {
        let name = SocketAddr::from_abstract_name(format!("pathgrade-user-{id}"));
        match name.and_then(|name| UnixDatagram::bind_addr(&name)) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
            claim => return (id, claim.ok()),
        }
    }
    (id_for(0), None)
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

/// The refusals that the supervisor cannot see here. Only their effects show them.
#[derive(Clone, Copy)]
struct BlindSpots {
    /// Without a broker, seccomp denies signals to a command's own processes.
    signals: bool,
    /// Without a broker, nothing notes a change of mode that was ignored, or a write in `/tmp`.
    files: bool,
    /// Landlock's first version lets no file move to another folder.
    moves: bool,
}

/// What the supervisor does for one running command, besides holding it to its limits: it answers
/// its system calls, and follows its launchers.
pub struct Escort {
    listener: Option<Listener>,
    is_listening: bool,
    launchers: Option<Launchers>,
    blind_spots: BlindSpots,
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
