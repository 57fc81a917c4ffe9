//! The one folder that a command may write to.

use std::fs::{self, File, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use walkdir::WalkDir;

use super::protocol::Ran;
use crate::model::{Ending, Execution, Limit, Limits, MIB, Tree};

/// Every file gets this time, so that make finds none newer than another, or in the future.
const FILE_TIME: Duration = Duration::from_secs(1_000_000_000);

pub struct Scratch {
    root: PathBuf,
    limited: bool,
    /// The survey's digest when the files were laid out.
    pristine: Option<u64>,
}

impl Scratch {
    /// Takes over the empty folder `root`, and removes it when dropped.
    pub fn new(root: PathBuf, limited: bool) -> io::Result<Scratch> {
        let scratch = Scratch { root, limited, pristine: None };
        fs::create_dir(scratch.writable())?;
        Ok(scratch)
    }

    /// A scratch folder among the machine's temporary files.
    pub fn under(temp_folder: &Path, limited: bool) -> io::Result<Scratch> {
        let make = |parent: &Path| {
            let private = Permissions::from_mode(0o700);
            tempfile::Builder::new().prefix("pathgrade-").permissions(private).tempdir_in(parent)
        };
        // Once root is given up, root's own temporary folder may be out of reach.
        let folder =
            make(temp_folder).or_else(|error| make(Path::new("/tmp")).map_err(|_| error))?;
        Scratch::new(fs::canonicalize(folder.keep())?, limited)
    }

    pub fn writable(&self) -> PathBuf {
        self.root.join("run")
    }

    pub fn work(&self) -> PathBuf {
        self.root.join("run/work")
    }

    pub fn temp(&self) -> PathBuf {
        self.root.join("run/tmp")
    }

    /// Holds stdin, where a command can read it again by name but not change it.
    pub fn input(&self) -> PathBuf {
        self.root.join("stdin")
    }

    /// Lays out a run, and returns its stdin. Takes the data by value so that it is freed
    /// before the fork, where it would count as the command's memory.
    pub fn prepare(&mut self, files: Option<Tree>, stdin: Bytes) -> io::Result<File> {
        if let Some(files) = files {
            self.clear()?;
            fs::create_dir(self.work())?;
            fs::create_dir(self.temp())?;
            files.folders().try_for_each(|folder| fs::create_dir(self.work().join(folder)))?;
            for (path, bytes) in files.files() {
                // Archives often lose the execute bit, so every file has it.
                let mut file = File::options()
                    .write(true)
                    .create_new(true)
                    .mode(0o755)
                    .open(self.work().join(path))?;
                file.write_all(bytes)?;
                file.set_modified(SystemTime::UNIX_EPOCH + FILE_TIME)?;
            }
            self.pristine = self.survey();
        }
        // A new file each time: the last command may have changed the old one's mode, and
        // ext4 flushes a file that is truncated and rewritten.
        let _ = fs::remove_file(self.input());
        fs::write(self.input(), stdin)?;
        File::open(self.input())
    }

    pub fn is_overfull(&self) -> bool {
        self.survey().is_none()
    }

    /// Completes a run's story with what it did to the files.
    pub fn settle(&self, mut run: Execution) -> io::Result<Ran> {
        let survey = self.survey();
        let files_changed = survey.is_none() || survey != self.pristine;
        if survey.is_none() && self.limited {
            run.ending = Ending::Exceeded(Limit::Disk);
        } else if files_changed || run.ending != Ending::Exited(0) {
            let disk = rustix::fs::statvfs(&self.root)?;
            if disk.f_bavail.saturating_mul(disk.f_frsize) < MIB {
                return Err(io::Error::other(format!(
                    "the disk that holds {} is full",
                    self.root.display()
                )));
            }
        }
        Ok(Ran { run, files_changed })
    }

    /// The working folder. A link counts as a copy if it stays inside, and as nothing if not.
    pub fn save(&self) -> io::Result<Tree> {
        let work = self.work();
        let (mut tree, mut room) = (Tree::default(), Limits::DISK);
        for entry in WalkDir::new(&work).follow_root_links(false).min_depth(1).into_iter().flatten()
        {
            let Some(path) = entry.path().strip_prefix(&work).ok().and_then(Path::to_str) else {
                continue;
            };
            if entry.file_type().is_dir() {
                tree.insert_folder(path);
            } else if let Ok(target) = fs::canonicalize(entry.path())
                && target.starts_with(&work)
                && fs::metadata(&target).is_ok_and(|file| file.is_file() && file.len() <= room)
                && let Ok(bytes) = fs::read(&target)
            {
                room -= bytes.len() as u64;
                tree.insert(path, relocate(bytes, &work));
            }
        }
        Ok(tree)
    }

    /// A digest of every file's state, or `None` if they are over the limits or cannot be seen.
    fn survey(&self) -> Option<u64> {
        let mut digest = DefaultHasher::new();
        let (mut bytes, mut files) = (0u64, 0);
        for entry in WalkDir::new(self.writable()).follow_root_links(false) {
            let file = match entry.and_then(|entry| entry.metadata().map(|file| (entry, file))) {
                Ok((entry, file)) => {
                    entry.file_name().hash(&mut digest);
                    file
                }
                Err(error) if error.io_error()?.kind() == io::ErrorKind::NotFound => continue,
                Err(_) => return None,
            };
            (file.ino(), file.mode(), file.len(), file.mtime(), file.ctime(), file.ctime_nsec())
                .hash(&mut digest);
            (bytes, files) = (bytes.saturating_add(file.len()), files + 1);
            if bytes >= Limits::DISK || files > Limits::FILES {
                return None;
            }
        }
        Some(digest.finish())
    }

    fn clear(&self) -> io::Result<()> {
        unlock(&self.writable());
        for entry in fs::read_dir(self.writable())? {
            let entry = entry?;
            match entry.file_type()?.is_dir() {
                true => fs::remove_dir_all(entry.path())?,
                false => fs::remove_file(entry.path())?,
            }
        }
        Ok(())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.clear();
        let _ = fs::remove_dir_all(&self.root);
    }
}

/// Opens up folders that a command made unreadable, so that they can be removed.
fn unlock(root: &Path) {
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(0o755));
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        folders.extend(
            entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .map(|entry| entry.path()),
        );
    }
}

/// A launcher script that names the folder it was built in must also work in another.
fn relocate(bytes: Vec<u8>, work: &Path) -> Vec<u8> {
    match (bytes.starts_with(b"#!").then(|| str::from_utf8(&bytes)), work.to_str()) {
        (Some(Ok(script)), Some(work)) => script.replace(work, ".").into_bytes(),
        _ => bytes,
    }
}
