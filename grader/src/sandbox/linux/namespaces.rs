//! A private machine: its own process ids, no network, and only the files in the view.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive,
    mount_change, mount_remount, unmount,
};
use rustix::process::{self, Signal, WaitOptions};

use crate::model::Limits;
use crate::sandbox::checked;
use crate::sandbox::view::View;

pub const DEVICES: [&str; 5] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
const SCRATCH: &str = "/box";
/// Where the real root hangs while the new one is furnished.
const HOST: &str = "/.host";
const INERT: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

/// Returns in a new process, the first of its namespace, with a folder to use as scratch.
/// When that process ends, the kernel ends all the others.
pub fn enter(view: &View, is_root: bool) -> io::Result<PathBuf> {
    let mut spaces =
        libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWNET | libc::CLONE_NEWIPC;
    let (user, group) = (process::geteuid().as_raw(), process::getegid().as_raw());
    if !is_root {
        spaces |= libc::CLONE_NEWUSER;
    }
    // SAFETY: the process has one thread, and keeps its table of open files.
    step("creating them", checked(unsafe { libc::unshare(spaces) }))?;
    if !is_root {
        let mapped = fs::write("/proc/self/setgroups", "deny")
            .and_then(|()| fs::write("/proc/self/uid_map", format!("{user} {user} 1")))
            .and_then(|()| fs::write("/proc/self/gid_map", format!("{group} {group} 1")));
        step("mapping the user", mapped)?;
    }
    // SAFETY: the process has one thread.
    if checked(unsafe { libc::fork() })? != 0 {
        while let Err(rustix::io::Errno::INTR) = process::wait(WaitOptions::empty()) {}
        std::process::exit(0);
    }
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    step("mounting", furnish(view))?;
    Ok(SCRATCH.into())
}

fn step<T>(doing: &str, result: io::Result<T>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("{doing}: {error}")))
}

fn furnish(view: &View) -> io::Result<()> {
    let on_host = |path: &Path| Path::new(HOST).join(path.strip_prefix("/").unwrap_or(path));
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    mount("tmpfs", "/tmp", "tmpfs", INERT, c"mode=755,size=1m")?;
    fs::create_dir(format!("/tmp{HOST}"))?;
    process::pivot_root("/tmp", format!("/tmp{HOST}"))?;
    env::set_current_dir("/")?;

    let expose = |path: &Path| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        if let Ok(target) = fs::read_link(on_host(path)) {
            return symlink(target, path);
        }
        fs::create_dir_all(path)?;
        mount_bind_recursive(on_host(path), path)?;
        make_read_only(path)
    };
    let (inside_hidden, in_the_open): (Vec<_>, Vec<_>) = view
        .readable
        .iter()
        .partition(|path| view.hidden.iter().any(|hidden| path.starts_with(hidden)));
    in_the_open.into_iter().try_for_each(|path| expose(path))?;

    fs::create_dir("/dev")?;
    for device in DEVICES.map(Path::new) {
        fs::write(device, "")?;
        mount_bind(on_host(device), device)?;
    }
    for (name, target) in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")] {
        symlink(format!("/proc/self/fd{target}"), format!("/dev/{name}"))?;
    }
    for path in &view.hidden {
        match path.is_dir() {
            true => mount("tmpfs", path, "tmpfs", INERT, c"mode=755,size=64k")?,
            false => mount_bind("/dev/null", path)?,
        }
    }
    inside_hidden.into_iter().try_for_each(|path| expose(path))?;
    for folder in view.hidden.iter().filter(|path| path.is_dir()) {
        mount_remount(folder, MountFlags::BIND | MountFlags::RDONLY | INERT, "")?;
    }

    // The kernel allows a new /proc only while the old one is still in sight.
    fs::create_dir("/proc")?;
    mount("proc", "/proc", "proc", INERT | MountFlags::NOEXEC | MountFlags::RDONLY, None)?;
    fs::create_dir(SCRATCH)?;
    let room = CString::new(format!(
        "mode=777,size={},nr_inodes={}",
        2 * Limits::DISK,
        2 * Limits::FILES
    ))?;
    mount("tmpfs", SCRATCH, "tmpfs", INERT, room.as_c_str())?;
    // A tool that lives under the real /tmp has already made this a folder.
    let _ = symlink(format!("{SCRATCH}/run/tmp"), "/tmp");
    unmount(HOST, UnmountFlags::DETACH)?;
    fs::remove_dir(HOST)?;
    Ok(mount_remount("/", MountFlags::BIND | MountFlags::RDONLY | INERT, "")?)
}

fn make_read_only(path: &Path) -> io::Result<()> {
    const READ_ONLY: u64 = 1;
    const AT_RECURSIVE: libc::c_uint = 0x8000;
    let name = CString::new(path.as_os_str().as_bytes())?;
    let attributes: [u64; 4] = [READ_ONLY, 0, 0, 0];
    // SAFETY: `attributes` has the layout of `struct mount_attr`, and both pointers outlive the call.
    let recursive = checked(unsafe {
        let size = size_of_val(&attributes);
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            name.as_ptr(),
            AT_RECURSIVE,
            attributes.as_ptr(),
            size,
        )
    });
    if recursive.is_err() {
        // Before Linux 5.12 only the top mount can be changed.
        mount_remount(path, MountFlags::BIND | MountFlags::RDONLY | INERT, "")?;
    }
    Ok(())
}
