//! Namespaces: a supervisor gets its own process ids, no network, and only the files in the view.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rustix::io::Errno;
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive,
    mount_change, mount_remount, unmount,
};
use rustix::process::{self, Gid, Signal, Uid, WaitOptions, pivot_root};

use crate::check_errno;
use crate::view::View;
use model::Limits;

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
    build_root(view).map_err(|error| cannot("mount the sandbox's folders", error))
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

/// The devices that commands may use.
pub const DEVICES: [&str; 5] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/// The empty, writable folder that [`build_root`] makes for use as scratch.
pub const SCRATCH: &str = "/box";
/// Where the machine's real root is mounted while the new one is built.
const OLD_ROOT: &str = "/.host";
const NO_SUID_OR_DEVICES: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

/// Replaces this process's root by a read-only one with the view, `/dev`, `/proc` and [`SCRATCH`].
fn build_root(view: &View) -> io::Result<()> {
    switch_to_empty_root()?;
    mount_view_and_devices(view)?;
    // The kernel allows a new /proc only while the old one is still mounted.
    mount_proc()?;
    mount_scratch()?;
    unmount(OLD_ROOT, UnmountFlags::DETACH)?;
    fs::remove_dir(OLD_ROOT)?;
    remount_read_only(Path::new("/"))
}

/// Makes a new tmpfs the root, with the real root at [`OLD_ROOT`] inside it.
fn switch_to_empty_root() -> io::Result<()> {
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    mount("tmpfs", "/tmp", "tmpfs", NO_SUID_OR_DEVICES, c"mode=755,size=1m")?;
    let old_root = format!("/tmp{OLD_ROOT}");
    fs::create_dir(&old_root)?;
    pivot_root("/tmp", &old_root)?;
    env::set_current_dir("/")
}

/// A readable path may be inside a hidden one, such as a compiler in the home folder. It is
/// mounted after the hidden path has been covered, and before that cover becomes read-only.
fn mount_view_and_devices(view: &View) -> io::Result<()> {
    let mut inside_hidden = Vec::new();
    for path in &view.readable {
        if view.hidden.iter().any(|hidden| path.starts_with(hidden)) {
            inside_hidden.push(path);
        } else {
            bind_read_only(path)?;
        }
    }
    // `cover` needs /dev/null.
    mount_devices()?;
    for path in &view.hidden {
        cover(path)?;
    }
    for path in inside_hidden {
        bind_read_only(path)?;
    }
    for path in &view.hidden {
        if path.is_dir() {
            remount_read_only(path)?;
        }
    }
    Ok(())
}

fn in_old_root(path: &Path) -> PathBuf {
    Path::new(OLD_ROOT).join(path.strip_prefix("/").unwrap_or(path))
}

/// Shows one of the machine's files or folders at the same path in the new root. A link is copied.
fn bind_read_only(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let source = in_old_root(path);
    if let Ok(target) = fs::read_link(&source) {
        return symlink(target, path);
    }
    if source.is_dir() {
        fs::create_dir_all(path)?;
    } else {
        fs::write(path, "")?;
    }
    mount_bind_recursive(&source, path)?;
    make_read_only_recursively(path)
}

/// Hides a folder under an empty one, or a file under `/dev/null`.
fn cover(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        mount("tmpfs", path, "tmpfs", NO_SUID_OR_DEVICES, c"mode=755,size=64k")?;
    } else {
        mount_bind("/dev/null", path)?;
    }
    Ok(())
}

fn mount_devices() -> io::Result<()> {
    fs::create_dir("/dev")?;
    for device in DEVICES.map(Path::new) {
        fs::write(device, "")?;
        mount_bind(in_old_root(device), device)?;
    }
    // Named semaphores are files here. In scratch, they are counted and cleared like any other.
    symlink(format!("{SCRATCH}/run/tmp"), "/dev/shm")?;
    symlink("/proc/self/fd", "/dev/fd")?;
    symlink("/proc/self/fd/0", "/dev/stdin")?;
    symlink("/proc/self/fd/1", "/dev/stdout")?;
    symlink("/proc/self/fd/2", "/dev/stderr")
}

fn mount_proc() -> io::Result<()> {
    fs::create_dir("/proc")?;
    let flags = NO_SUID_OR_DEVICES | MountFlags::NOEXEC | MountFlags::RDONLY;
    Ok(mount("proc", "/proc", "proc", flags, None)?)
}

fn mount_scratch() -> io::Result<()> {
    fs::create_dir(SCRATCH)?;
    let max_bytes = 2 * Limits::DISK;
    let max_files = 2 * Limits::FILES;
    let options = CString::new(format!("mode=777,size={max_bytes},nr_inodes={max_files}"))?;
    // Access times would tell a command which files the last one read.
    let flags = NO_SUID_OR_DEVICES | MountFlags::NOATIME;
    mount("tmpfs", SCRATCH, "tmpfs", flags, options.as_c_str())?;
    // This fails if a tool is installed under the real /tmp, which is then a folder here.
    let _ = symlink(format!("{SCRATCH}/run/tmp"), "/tmp");
    Ok(())
}

/// Changes one mount, and not those below it.
fn remount_read_only(path: &Path) -> io::Result<()> {
    Ok(mount_remount(path, MountFlags::BIND | MountFlags::RDONLY | NO_SUID_OR_DEVICES, "")?)
}

fn make_read_only_recursively(path: &Path) -> io::Result<()> {
    const MOUNT_ATTR_RDONLY: u64 = 1;
    const AT_RECURSIVE: libc::c_uint = 0x8000;
    let c_path = CString::new(path.as_os_str().as_bytes())?;
    let attributes: [u64; 4] = [MOUNT_ATTR_RDONLY, 0, 0, 0];
    // SAFETY: `attributes` has the layout of `struct mount_attr`, and both pointers outlive the call.
    let result = check_errno(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            c_path.as_ptr(),
            AT_RECURSIVE,
            attributes.as_ptr(),
            size_of_val(&attributes),
        )
    });
    if result.is_err() {
        // Before Linux 5.12 only the top mount can be changed.
        remount_read_only(path)?;
    }
    Ok(())
}
