//! Reads and writes the grader's own files. A crash or a full disk never leaves half of one.

use std::fs::{self, File, Permissions};
use std::io::{self, Cursor, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use model::text::{decode, size};
use model::{Tree, is_runnable};

/// The file that holds every fact of a batch's folder.
pub const STORE: &str = "pathgrade.sqlite";
/// Starts the name of a file that is still being written.
pub const UNFINISHED: &str = ".unfinished-";

/// Replaces the file in one step, making its folder if needed. An equal file is left alone.
pub fn write_whole(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, bytes.as_ref(), File::sync_data).with_context(|| cannot_write(path))
}

/// [`write_whole`] without the wait for the disk, for a file that the next run checks and remakes.
pub fn write_derived(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, bytes.as_ref(), |_| Ok(())).with_context(|| cannot_write(path))
}

/// Writes a temporary file in the same folder, calls `sync` on it, and renames it to `path`.
fn replace(path: &Path, bytes: &[u8], sync: fn(&File) -> io::Result<()>) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let folder = path.parent().context("it names no file")?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix(UNFINISHED)
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    file.write_all(bytes)?;
    sync(file.as_file())?;
    file.persist(path)?;
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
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

/// Reads a JSON file, in any encoding that [`decode`] knows.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).with_context(|| cannot_read(path))?;
    serde_json::from_str(&decode(&bytes)).with_context(|| cannot_read(path))
}

/// [`read_json`] for a file that is absent until there is something to store.
pub fn read_json_or_default<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    if path.exists() { read_json(path) } else { Ok(T::default()) }
}

/// Reads all of `source`, or fails if it holds more than `max_bytes`. `name` is for messages.
pub fn read_bounded(source: io::Result<impl Read>, name: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let source = source.with_context(|| cannot_read(name))?;
    let mut bytes = Vec::new();
    source.take(max_bytes + 1).read_to_end(&mut bytes).with_context(|| cannot_read(name))?;
    ensure!(
        bytes.len() as u64 <= max_bytes,
        "{} is over the limit of {}",
        name.display(),
        size(max_bytes)
    );
    Ok(bytes)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// Reads a table's file. Returns its name, for messages, and its bytes.
pub fn read_table(path: &Path) -> Result<(String, Vec<u8>)> {
    const MAX_BYTES: u64 = 32 << 20;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok((name, read_bounded(File::open(path), path, MAX_BYTES)?))
}

/// Makes a zip, which is always the same for the same files. Programs and scripts are executable.
pub fn zip(files: &Tree) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files.files() {
        let mode = if is_runnable(bytes) { 0o755 } else { 0o644 };
        archive.start_file(path, SimpleFileOptions::default().unix_permissions(mode))?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
