//! Our own files, written so that no crash or full disk leaves half of one.

use std::fs::{self, File, Permissions};
use std::io::{self, Cursor, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

use crate::model::{Tree, is_runnable};
use crate::text::{decode, size};

/// Starts the name of a file that is still being written.
pub const UNFINISHED: &str = ".unfinished-";

/// Replaces the file in one step, making its folder if need be. An equal file is left alone.
pub fn write_whole(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, bytes.as_ref(), File::sync_data)
}

/// [`write_whole`] without the wait for the disk, for a file that the next run checks and remakes.
pub fn write_derived(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, bytes.as_ref(), |_| Ok(()))
}

fn replace(path: &Path, bytes: &[u8], settle: fn(&File) -> io::Result<()>) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let write = || -> Result<()> {
        let folder = path.parent().context("it names no file")?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        file.write_all(bytes)?;
        settle(file.as_file())?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Writes every file and folder of `tree` inside `root`.
pub fn write_tree(tree: &Tree, root: &Path) -> io::Result<()> {
    fs::create_dir_all(root)?;
    for folder in tree.folders() {
        fs::create_dir_all(root.join(folder))?;
    }
    for (path, bytes) in tree.files() {
        fs::write(root.join(path), bytes)?;
    }
    Ok(())
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_str(&decode(&fs::read(path)?))?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads all of `source`, unless it holds more than `most` bytes.
pub fn read_bounded(source: io::Result<impl Read>, name: &Path, most: u64) -> Result<Vec<u8>> {
    let (mut bytes, name) = (Vec::new(), name.display());
    let read = source.and_then(|source| source.take(most + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read {name}"))?;
    ensure!(length as u64 <= most, "{name} is over the limit of {}", size(most));
    Ok(bytes)
}

/// A table's name for messages, and its bytes.
pub fn read_table(path: &Path) -> Result<(String, Vec<u8>)> {
    const LARGEST: u64 = 32 << 20;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok((name, read_bounded(File::open(path), path, LARGEST)?))
}

/// The same files always give the same zip. Programs and scripts are executable in it.
pub fn zip(files: &Tree) -> Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files.files() {
        let mode = if is_runnable(bytes) { 0o755 } else { 0o644 };
        archive
            .start_file(path, zip::write::SimpleFileOptions::default().unix_permissions(mode))?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
