//! Where only Landlock guards files: lets a command do in its scratch folder what it could do
//! with namespaces.
//!
//! Landlock does not guard modes and times, nor lengths before its third version. So the
//! supervisor opens the file, checks where it really is, and changes it through that descriptor.

use std::ffi::{CStr, CString, OsStr};
use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::{io, ptr};

use libc::{AT_FDCWD, c_char, c_int};
use rustix::fs::{Mode, OFlags, open};

use super::broker::{Answer, Call};
use super::seccomp::SYS_FCHMODAT2;
use crate::check_errno;
use crate::scratch::Scratch;
use model::{Limits, Refusal};

/// With namespaces these are private, and a command can write there.
const TEMP_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];

/// The folders of one command.
pub struct OwnFiles {
    writable: PathBuf,
    temp: PathBuf,
}

/// How a call names a file.
struct Name {
    /// A descriptor, or `AT_FDCWD`.
    folder: c_int,
    /// The address of a path. With 0, the file is `folder` itself.
    path: u64,
    flags: c_int,
}

enum Change {
    Mode(u64),
    Length(u64),
    /// The address of two times, or 0 for the present.
    Times(u64),
}

impl OwnFiles {
    pub fn new(scratch: &Scratch) -> OwnFiles {
        OwnFiles { writable: scratch.writable_folder(), temp: scratch.temp_folder() }
    }

    /// `None` if the call is not about a file.
    pub fn decide(&self, call: &Call) -> Option<Answer> {
        let [first, second, third, ..] = call.args;
        let by_path = Name { folder: AT_FDCWD, path: first, flags: 0 };
        let in_folder = |flags| Name { folder: call.int(0), path: second, flags };
        let (name, change) = match call.number {
            libc::SYS_openat => return Some(self.create(call, second, call.int(2))),
            libc::SYS_mkdirat => return Some(self.create(call, second, 0)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => return Some(self.create(call, first, call.int(1))),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_mkdir | libc::SYS_creat => return Some(self.create(call, first, 0)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => (by_path, Change::Mode(second)),
            libc::SYS_fchmod => (Name { path: 0, ..in_folder(0) }, Change::Mode(second)),
            libc::SYS_fchmodat => (in_folder(0), Change::Mode(third)),
            SYS_FCHMODAT2 => (in_folder(call.int(3)), Change::Mode(third)),
            libc::SYS_utimensat => (in_folder(call.int(3)), Change::Times(third)),
            libc::SYS_truncate => (by_path, Change::Length(second)),
            _ => return None,
        };
        Some(Answer::Done(self.change(call.thread, &name, &change)))
    }

    /// Landlock decides whether a file may be made. This only looks for the temporary folders.
    fn create(&self, call: &Call, address: u64, flags: c_int) -> Answer {
        let Ok(path) = read_path(call.thread, address) else { return Answer::Allow };
        // C's `tmpfile` ignores TMPDIR. Its file has no name, so it can be anywhere.
        if flags & libc::O_TMPFILE == libc::O_TMPFILE
            && path == Path::new("/tmp")
            && let Ok(file) = self.nameless_file()
        {
            return Answer::Opened(file);
        }
        let is_parent = |folder: &&str| {
            let is_private = fs::read_link(folder).is_ok_and(|target| target == self.temp);
            path.parent() == Some(Path::new(folder)) && !is_private
        };
        // `mkdir -p` tries each folder above the scratch folder. The JVM does without its file.
        let is_harmless =
            self.writable.starts_with(&path) || path.to_string_lossy().contains("/hsperfdata_");
        match TEMP_FOLDERS.into_iter().find(is_parent) {
            Some(folder) if !is_harmless => Answer::Refuse(
                libc::EACCES,
                Refusal::ByMachine(format!(
                    "the program tried to write in {folder}, which needs the sandbox's namespaces \
                     layer (see `grader doctor`), and no tool installed there"
                )),
            ),
            _ => Answer::Allow,
        }
    }

    fn nameless_file(&self) -> io::Result<OwnedFd> {
        let folder = open(&self.temp, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        if !self.holds(&folder) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(tempfile::tempfile_in(link_to(&folder))?.into())
    }

    fn holds(&self, file: &OwnedFd) -> bool {
        fs::read_link(link_to(file)).is_ok_and(|place| place.starts_with(&self.writable))
    }

    fn change(&self, thread: i32, name: &Name, change: &Change) -> io::Result<()> {
        let file = find(thread, name)?;
        if !self.holds(&file) {
            // A linker or a Makefile would stop if it could not set the mode of /dev/null.
            let is_length = matches!(change, Change::Length(_));
            return if is_length {
                Err(io::Error::from_raw_os_error(libc::EACCES))
            } else {
                Ok(())
            };
        }
        let link = CString::new(link_to(&file))?;
        let result = match *change {
            // SAFETY: the path outlives the call.
            Change::Mode(mode) => unsafe { libc::chmod(link.as_ptr(), mode as libc::mode_t) },
            Change::Length(length) if length > Limits::DISK => {
                return Err(io::Error::from_raw_os_error(libc::EFBIG));
            }
            // SAFETY: the path outlives the call.
            Change::Length(length) => unsafe { libc::truncate(link.as_ptr(), length as i64) },
            Change::Times(address) => return set_times(link.as_ptr(), thread, address),
        };
        check_errno(result).map(drop)
    }
}

fn set_times(path: *const c_char, thread: i32, address: u64) -> io::Result<()> {
    let mut times = [0; 2 * size_of::<libc::timespec>()];
    let mut pointer = ptr::null();
    if address != 0 {
        memory_of(thread)?.read_exact_at(&mut times, address)?;
        pointer = times.as_ptr();
    }
    // SAFETY: both pointers outlive the call, and the kernel needs no alignment.
    check_errno(unsafe { libc::syscall(libc::SYS_utimensat, AT_FDCWD, path, pointer, 0) })?;
    Ok(())
}

/// Opens the file that `thread` means, only as a place: this neither reads it nor waits.
fn find(thread: i32, name: &Name) -> io::Result<OwnedFd> {
    let process = PathBuf::from(format!("/proc/{thread}"));
    let mut place = match name.folder {
        AT_FDCWD => process.join("cwd"),
        descriptor => process.join(format!("fd/{descriptor}")),
    };
    let mut flags = OFlags::PATH | OFlags::CLOEXEC;
    let path = if name.path == 0 { PathBuf::new() } else { read_path(thread, name.path)? };
    if let Ok(rest) = path.strip_prefix("/proc/self") {
        place = process.join(rest);
    } else if !path.as_os_str().is_empty() {
        place.push(path);
        flags.set(OFlags::NOFOLLOW, name.flags & libc::AT_SYMLINK_NOFOLLOW != 0);
    }
    Ok(open(&place, flags, Mode::empty())?)
}

fn link_to(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn memory_of(thread: i32) -> io::Result<File> {
    File::open(format!("/proc/{thread}/mem"))
}

fn read_path(thread: i32, address: u64) -> io::Result<PathBuf> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    let length = memory_of(thread)?.read_at(&mut bytes, address)?;
    let path = CStr::from_bytes_until_nul(&bytes[..length])
        .map_err(|_| io::Error::from_raw_os_error(libc::ENAMETOOLONG))?;
    Ok(OsStr::from_bytes(path.to_bytes()).into())
}
