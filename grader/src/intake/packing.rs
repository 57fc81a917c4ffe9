//! What folders and archives have in common: limits, litter, paths and links.

use std::io::Read;

use bytes::Bytes;
use unicode_normalization::UnicodeNormalization;

use crate::model::{KIT, MIB, Tree, join, parent};
use crate::text::{list, quote, size};

#[derive(Clone, Debug, thiserror::Error)]
pub enum IntakeError {
    /// The hand-in is at fault.
    #[error("{0}")]
    Refused(String),
    /// The work may be fine, but a person has to get at it.
    #[error("{0}")]
    Unreadable(String),
}

/// What may still be unpacked. It counts the bytes that arrive, never the bytes that are claimed.
#[derive(Clone)]
pub struct Budget {
    most_bytes: u64,
    most_files: usize,
    bytes: u64,
    files: usize,
}

impl Budget {
    pub const SUBMISSION: Budget = Budget::new(128 * MIB, 5000);
    pub const CLASS: Budget = Budget::new(2048 * MIB, 500_000);

    const fn new(most_bytes: u64, most_files: usize) -> Budget {
        Budget { most_bytes, most_files, bytes: 0, files: 0 }
    }

    pub fn count_file(&mut self) -> Result<(), IntakeError> {
        self.files += 1;
        if self.files > self.most_files {
            let most = self.most_files;
            return Err(IntakeError::Refused(format!(
                "it holds more than {most} files and folders"
            )));
        }
        Ok(())
    }

    pub fn count_bytes(&mut self, bytes: u64) -> Result<(), IntakeError> {
        self.expect(bytes)?;
        self.bytes += bytes;
        Ok(())
    }

    /// Refuses at once a file that says it is too large.
    pub fn expect(&self, bytes: u64) -> Result<(), IntakeError> {
        if bytes > self.room() {
            return Err(IntakeError::Refused(format!(
                "it holds more than {}",
                size(self.most_bytes)
            )));
        }
        Ok(())
    }

    pub fn room(&self) -> u64 {
        self.most_bytes - self.bytes
    }

    pub fn read(
        &mut self,
        source: impl Read,
        trouble: impl Fn(std::io::Error) -> IntakeError,
    ) -> Result<Bytes, IntakeError> {
        let mut bytes = Vec::new();
        source.take(self.room() + 1).read_to_end(&mut bytes).map_err(trouble)?;
        self.count_bytes(bytes.len() as u64)?;
        Ok(bytes.into())
    }
}

/// Files as they were packed, less the litter.
#[derive(Clone, Default)]
pub struct Unpacked {
    pub files: Tree,
    /// Each link's path, and its target from the link's own folder.
    pub links: Vec<(String, String)>,
    pub litter: Vec<String>,
}

impl From<Tree> for Unpacked {
    fn from(files: Tree) -> Self {
        Unpacked { files, ..Unpacked::default() }
    }
}

impl Unpacked {
    /// Whether the path is litter, which is then remembered for a note.
    pub fn skips(&mut self, path: &str) -> bool {
        let Some(name) = path.split('/').find(|name| is_litter(name)) else { return false };
        if name == "__MACOSX" && self.litter.is_empty() {
            self.litter.push(name.to_owned());
        }
        true
    }

    /// Puts a copy of its target in place of each link that stays inside.
    pub fn resolve(
        mut self,
        budget: &mut Budget,
        notes: &mut Vec<String>,
    ) -> Result<Tree, IntakeError> {
        let mut left_out = Vec::new();
        for (path, target) in self.links {
            let inside =
                (!target.starts_with('/')).then(|| safe_path(&join(parent(&path), &target)).ok());
            match inside.flatten().and_then(|target| self.files.get(&target).cloned()) {
                Some(bytes) => {
                    budget.count_bytes(bytes.len() as u64)?;
                    self.files.insert(path, bytes);
                }
                None => left_out.push(path),
            }
        }
        if !left_out.is_empty() {
            notes.push(format!("did not follow the link {}", list(left_out, 3)));
        }
        notes.extend(self.litter.iter().map(|name| format!("skipped {name}")));
        Ok(self.files)
    }
}

pub fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 13] = [
        KIT,
        "__macosx",
        ".ds_store",
        "thumbs.db",
        "desktop.ini",
        ".git",
        ".svn",
        ".vs",
        ".vscode",
        ".idea",
        "__pycache__",
        ".venv",
        "pax_global_header",
    ];
    let name = name.to_lowercase();
    NAMES.contains(&name.as_str()) || name.starts_with("._") || name.ends_with(".dsym")
}

/// A relative path with `/` between its names, and accents in one form. Empty for the top.
pub fn safe_path(raw: &str) -> Result<String, IntakeError> {
    const DEEPEST: usize = 32;
    let refuse = |why: &str| Err(IntakeError::Refused(format!("the path {} {why}", quote(raw))));
    if raw.starts_with(['/', '\\']) || matches!(raw.as_bytes(), [_, b':', b'/' | b'\\', ..]) {
        return refuse("leaves its folder");
    }
    let mut names: Vec<String> = Vec::new();
    for name in raw.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." if names.pop().is_none() => return refuse("leaves its folder"),
            ".." => {}
            _ => names.push(name.nfc().collect()),
        }
    }
    let path = names.join("/");
    if names.len() > DEEPEST || path.len() > 1024 || names.iter().any(|name| name.len() > 255) {
        return refuse(&format!("is too long, or more than {DEEPEST} folders deep"));
    }
    if path.contains('\0') { refuse("holds a null byte") } else { Ok(path) }
}
