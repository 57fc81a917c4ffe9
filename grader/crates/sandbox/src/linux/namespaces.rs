//! Namespaces: a supervisor gets its own process ids, no network, and only the files in the view.

use std::{fs, io};

use rustix::io::Errno;
use rustix::process::{self, Gid, Signal, Uid, WaitOptions};

use super::mounts;
use crate::check_errno;
use crate::view::View;

/// Creates the namespaces, and returns in a new process, the first of its namespace.
/// When that process ends, the kernel ends all the others.
pub fn enter(view: &View) -> io::Result<()> {
    // A new user namespace changes what these calls return, so they come first.
    let user = process::geteuid();
    let group = process::getegid();
    let mut flags =
        libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWNET | libc::CLONE_NEWIPC;
    if !user.is_root() {
        flags |= libc::CLONE_NEWUSER;
    }
    // SAFETY: the process has one thread, and keeps its table of open files.
    check_errno(unsafe { libc::unshare(flags) })
        .map_err(|error| cannot("create namespaces", error))?;
    if !user.is_root() {
        map_own_ids(user, group).map_err(|error| cannot("map the user id", error))?;
    }
    continue_in_child()?;
    mounts::build_root(view).map_err(|error| cannot("mount the sandbox's folders", error))
}

fn cannot(action: &str, cause: io::Error) -> io::Error {
    io::Error::other(format!("cannot {action}: {cause}"))
}

/// Gives this process the same ids inside its new user namespace as it has outside.
fn map_own_ids(user: Uid, group: Gid) -> io::Result<()> {
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
    fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))
}

/// Forks, because only children enter a new PID namespace. The parent waits, and never returns.
fn continue_in_child() -> io::Result<()> {
    // SAFETY: the process has one thread.
    let is_parent = check_errno(unsafe { libc::fork() })? != 0;
    if is_parent {
        while let Err(Errno::INTR) = process::wait(WaitOptions::empty()) {}
        std::process::exit(0);
    }
    Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)
}
