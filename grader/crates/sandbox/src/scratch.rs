//! The one folder that a command may write to.
//!
//! ```text
//! stdin       readable
//! run/work/   the working folder, writable
//! run/tmp/    HOME, TMPDIR and /dev/shm, writable
//! ```
//!
//! The two inner folders are made again after a command has changed them. The two outer ones
//! cannot be, because mounts and Landlock's rules refer to them. A change there spoils the scratch
//! folder, and the next command gets a new supervisor.

use std::fs::{self, File, Metadata, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::mem;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{Access, OFlags, access, fcntl_setfl, llistxattr, statvfs};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use super::Job;
use super::protocol::{RunReply, Setup};
use model::{Ending, Execution, Layer, Limit, Limits, MIB, Tree};

/// Every file gets this time, so that make finds none newer than another, or in the future.
const FILE_TIME: Duration = Duration::from_secs(1_000_000_000);

/// Where a scratch folder may go if `TMPDIR` cannot be used. After giving up root, we may have no
/// access to root's own temporary folder, and some machines let no program run from `/tmp`.
const OTHER_TEMP_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// One supervisor's scratch folder. Dropping this removes the folder.
pub struct Scratch {
    root: PathBuf,
    has_disk_limit: bool,
    /// What [`Scratch::digest`] gave just after the files were written.
    initial_digest: Option<u64>,
    /// What [`Scratch::outer_digest`] gave just before the last run.
    initial_outer_digest: Option<u64>,
}

impl Scratch {
    /// Uses the empty folder `root`.
    pub fn new(root: PathBuf, setup: &Setup) -> io::Result<Scratch> {
        let has_disk_limit = setup.wants(Layer::Limits);
        let scratch =
            Scratch { root, has_disk_limit, initial_digest: None, initial_outer_digest: None };
        fs::create_dir(scratch.writable_folder())?;
        Ok(scratch)
    }

    /// Makes a scratch folder among the machine's temporary files.
    pub fn in_temp_folder(setup: &Setup) -> io::Result<Scratch> {
        let mut folder = make_private_folder(&setup.temp_folder);
        for other in OTHER_TEMP_FOLDERS {
            folder =
                folder.or_else(|error| make_private_folder(Path::new(other)).map_err(|_| error));
        }
        let folder = folder.map_err(|error| {
            io::Error::other(format!(
                "the temporary folder {} cannot be used ({error}): set TMPDIR to a folder in \
                 which programs can be written and run",
                setup.temp_folder.display()
            ))
        })?;
        Scratch::new(fs::canonicalize(folder.keep())?, setup)
    }

    /// The folder that holds everything that a command may change.
    pub fn writable_folder(&self) -> PathBuf {
        self.root.join("run")
    }

    pub fn work_folder(&self) -> PathBuf {
        self.root.join("run/work")
    }

    /// A command's `HOME` and `TMPDIR`.
    pub fn temp_folder(&self) -> PathBuf {
        self.root.join("run/tmp")
    }

    /// The file that holds stdin. A command can open it again by name, but not change it.
    pub fn stdin_file(&self) -> PathBuf {
        self.root.join("stdin")
    }

    /// Writes the job's files, unless it `has_files` already, and returns its stdin. Both are taken
    /// out of the job, and so are freed before the fork, where they would count as its memory.
    pub fn prepare(&mut self, job: &mut Job, has_files: bool) -> io::Result<OwnedFd> {
        let (files, stdin) = (mem::take(&mut job.files), mem::take(&mut job.stdin));
        if !has_files {
            self.replace_files(&files)?;
        }
        // A new file each time: the last command may have changed the old one's mode, and
        // ext4 flushes a file that is truncated and rewritten.
        let _ = fs::remove_file(self.stdin_file());
        let source = if job.stdin_is_pipe {
            filled_pipe(&stdin)?
        } else {
            fs::write(self.stdin_file(), stdin)?;
            File::open(self.stdin_file())?.into()
        };
        self.initial_outer_digest = self.outer_digest().ok();
        Ok(source)
    }

    fn replace_files(&mut self, files: &Tree) -> io::Result<()> {
        self.clear()?;
        let work = self.work_folder();
        fs::create_dir(&work)?;
        fs::create_dir(self.temp_folder())?;
        for folder in files.folders() {
            fs::create_dir(work.join(folder))?;
        }
        for (path, bytes) in files.files() {
            // Archives often lose the execute bit, so every file has it.
            let mut file =
                File::options().write(true).create_new(true).mode(0o755).open(work.join(path))?;
            file.write_all(bytes)?;
            file.set_modified(SystemTime::UNIX_EPOCH + FILE_TIME)?;
        }
        self.initial_digest = self.digest();
        Ok(())
    }

    /// Whether the files are too large or too many, or cannot be counted.
    pub fn is_over_limit(&self) -> bool {
        self.digest().is_none()
    }

    /// Checks the files after a run: whether they changed, and whether they passed the disk limit.
    pub fn check_after_run(&self, mut execution: Execution) -> io::Result<RunReply> {
        let digest = self.digest();
        let files_changed = digest.is_none() || digest != self.initial_digest;
        if digest.is_none() && self.has_disk_limit {
            execution.ending = Ending::Exceeded(Limit::Disk);
        } else if files_changed || execution.ending != Ending::Exited(0) {
            // A full disk may have spoiled the run, and that is not the student's fault.
            self.ensure_disk_has_space()?;
        }
        let outer_digest = self.outer_digest().ok();
        let is_spoiled = outer_digest.is_none() || outer_digest != self.initial_outer_digest;
        Ok(RunReply { execution, files_changed, is_spoiled })
    }

    fn ensure_disk_has_space(&self) -> io::Result<()> {
        let disk = statvfs(&self.root)?;
        if disk.f_bavail.saturating_mul(disk.f_frsize) < MIB {
            let folder = self.root.display();
            return Err(io::Error::other(format!("the disk that holds {folder} is full")));
        }
        Ok(())
    }

    /// Reads the working folder. A link to a file inside it becomes a copy of that file.
    /// Any other link is left out.
    pub fn read_files(&self) -> Tree {
        let work = self.work_folder();
        let mut tree = Tree::default();
        let mut bytes_left = Limits::DISK;
        let entries = WalkDir::new(&work).follow_root_links(false).min_depth(1);
        for entry in entries.into_iter().flatten() {
            let Some(path) = entry.path().strip_prefix(&work).ok().and_then(Path::to_str) else {
                continue;
            };
            if entry.file_type().is_dir() {
                tree.insert_folder(path);
            } else if let Some(bytes) = read_file_inside(&work, entry.path(), bytes_left) {
                bytes_left -= bytes.len() as u64;
                tree.insert(path, make_script_relative(bytes, &work));
            }
        }
        tree
    }

    /// A digest of every file's name and metadata. `None` if the files are over the limits, or
    /// cannot be listed.
    fn digest(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        let mut total_bytes: u64 = 0;
        let mut file_count = 0;
        for entry in WalkDir::new(self.writable_folder()).follow_root_links(false) {
            let (entry, file) = match entry.and_then(with_metadata) {
                Ok(found) => found,
                // A running command may remove a file while we list them.
                Err(error) if is_not_found(&error) => continue,
                Err(_) => return None,
            };
            hash_metadata(entry.path(), &file, &mut hasher);
            total_bytes = total_bytes.saturating_add(file.len());
            file_count += 1;
            if total_bytes >= Limits::DISK || file_count > Limits::FILES {
                return None;
            }
        }
        Some(hasher.finish())
    }

    /// A digest of the two outer folders' metadata, and of the names in them.
    fn outer_digest(&self) -> io::Result<u64> {
        let mut hasher = DefaultHasher::new();
        for folder in [self.root.clone(), self.writable_folder()] {
            hash_metadata(&folder, &fs::symlink_metadata(&folder)?, &mut hasher);
            for entry in fs::read_dir(&folder)? {
                entry?.file_name().hash(&mut hasher);
            }
        }
        Ok(hasher.finish())
    }

    /// Empties the writable folder.
    fn clear(&self) -> io::Result<()> {
        restore_folder_permissions(&self.writable_folder());
        for entry in fs::read_dir(self.writable_folder())? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())?;
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        restore_folder_permissions(&self.root);
        let _ = fs::remove_dir_all(&self.root);
    }
}

/// Makes a folder in `parent`. It is an error if programs cannot run from there.
fn make_private_folder(parent: &Path) -> io::Result<TempDir> {
    let owner_only = Permissions::from_mode(0o700);
    let folder =
        tempfile::Builder::new().prefix("pathgrade-").permissions(owner_only).tempdir_in(parent)?;
    let program = folder.path().join("program");
    File::options().write(true).create_new(true).mode(0o755).open(&program)?;
    if access(&program, Access::EXEC_OK).is_err() {
        return Err(io::Error::other("it is mounted noexec"));
    }
    fs::remove_file(program)?;
    Ok(folder)
}

/// The reading end of a pipe that holds `bytes`, and then ends.
fn filled_pipe(bytes: &[u8]) -> io::Result<OwnedFd> {
    let (reader, mut writer) = io::pipe()?;
    // Nothing reads yet, so too many bytes must be an error and not an endless wait.
    fcntl_setfl(&writer, OFlags::NONBLOCK)?;
    writer.write_all(bytes)?;
    Ok(reader.into())
}

/// The change time is not enough, because on older kernels it moves only every few milliseconds.
fn hash_metadata(path: &Path, file: &Metadata, hasher: &mut DefaultHasher) {
    path.file_name().hash(hasher);
    (file.ino(), file.mode(), file.len()).hash(hasher);
    (file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()).hash(hasher);
    let size_of_attribute_names = llistxattr(path, &mut [0_u8; 0]).ok();
    size_of_attribute_names.hash(hasher);
}

fn with_metadata(entry: DirEntry) -> walkdir::Result<(DirEntry, Metadata)> {
    let metadata = entry.metadata()?;
    Ok((entry, metadata))
}

fn is_not_found(error: &walkdir::Error) -> bool {
    error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::NotFound)
}

/// Reads `path`, if it leads to a regular file of at most `max_bytes` inside `folder`.
fn read_file_inside(folder: &Path, path: &Path, max_bytes: u64) -> Option<Vec<u8>> {
    let target = fs::canonicalize(path).ok()?;
    if !target.starts_with(folder) {
        return None;
    }
    let metadata = fs::metadata(&target).ok()?;
    if !metadata.is_file() || metadata.len() > max_bytes {
        return None;
    }
    fs::read(&target).ok()
}

/// A command can make a folder unreadable. This undoes that, so that the folder can be removed.
fn restore_folder_permissions(root: &Path) {
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(0o755));
        let Ok(entries) = fs::read_dir(&folder) else { continue };
        for entry in entries.flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            }
        }
    }
}

/// Replaces the path `work` by `.` in a script. A build may write a launcher script that names
/// the folder where it was built, and that script must also work in another scratch folder.
fn make_script_relative(bytes: Vec<u8>, work: &Path) -> Vec<u8> {
    if bytes.starts_with(b"#!")
        && let Ok(script) = str::from_utf8(&bytes)
        && let Some(work) = work.to_str()
    {
        return script.replace(work, ".").into_bytes();
    }
    bytes
}
