//! The contents of a folder or an archive, before links are followed.

use bytes::Bytes;

use super::archive::is_archive;
use super::budget::{Budget, Scope};
use super::paths::{ToolFolders, is_junk, safe_path, unresolved_path};
use model::{IntakeError, IntakeNotice, Tree, join, parent};

/// Files as they were packed, without the junk files.
#[derive(Clone, Default)]
pub struct Unpacked {
    pub files: Tree,
    pub links: Vec<Link>,
    /// What a class's archive has at a path that is very long or has a `..`. The path is checked
    /// once it is known whose folder it is in, so that it affects nobody else.
    unchecked: Vec<(String, Node)>,
    /// The skipped junk that the student is told about.
    junk_to_report: Vec<String>,
}

/// What an archive holds at one path.
#[derive(Clone)]
pub enum Node {
    File(Bytes),
    Folder,
    /// The link's target.
    Link(String),
}

/// A symbolic link or a hard link.
#[derive(Clone)]
pub struct Link {
    pub path: String,
    /// Relative to the link's own folder.
    pub target: String,
}

impl From<Tree> for Unpacked {
    fn from(files: Tree) -> Self {
        Unpacked { files, ..Unpacked::default() }
    }
}

impl Unpacked {
    /// Whether the path is junk, or inside junk. A `__MACOSX` folder is remembered for a notice.
    pub fn skip_if_junk(&mut self, path: &str) -> bool {
        let Some(name) = path.split('/').find(|name| is_junk(name)) else { return false };
        if name == "__MACOSX" && self.junk_to_report.is_empty() {
            self.junk_to_report.push(name.to_owned());
        }
        true
    }

    /// Records that a folder that a tool filled was skipped.
    pub fn report_skipped(&mut self, folder: &str) {
        if !self.junk_to_report.iter().any(|reported| reported == folder) {
            self.junk_to_report.push(folder.to_owned());
        }
    }

    /// The path for what an archive calls `raw_path`. `None` if it is skipped.
    pub fn admit(
        &mut self,
        raw_path: &str,
        tool_folders: &ToolFolders,
        scope: Scope,
    ) -> Result<Option<String>, IntakeError> {
        let unresolved = unresolved_path(raw_path);
        if let Some(folder) = tool_folders.holding(&unresolved) {
            self.report_skipped(folder);
            return Ok(None);
        }
        if scope == Scope::TrimmedSubmission && self.skip_if_junk(&unresolved) {
            return Ok(None);
        }
        let path = if scope == Scope::Class { unresolved } else { safe_path(raw_path)? };
        if path.is_empty() || self.skip_if_junk(&path) {
            return Ok(None);
        }
        Ok(Some(path))
    }

    /// Adds `contents` at a path from [`Unpacked::admit`].
    pub fn add(&mut self, path: String, contents: Node) {
        if !safe_path(&path).is_ok_and(|safe| safe == path) {
            self.unchecked.push((path, contents));
            return;
        }
        match contents {
            Node::File(bytes) => self.files.insert(path, bytes),
            Node::Folder => self.files.insert_folder(&path),
            Node::Link(target) => self.links.push(Link { path, target }),
        }
    }

    /// All that it holds, with paths that may not be checked yet.
    pub fn everything(&self) -> Vec<(&str, Node)> {
        let mut all = Vec::new();
        for path in self.files.folders() {
            all.push((path, Node::Folder));
        }
        for (path, bytes) in self.files.files() {
            all.push((path, Node::File(bytes.clone())));
        }
        for link in &self.links {
            all.push((&link.path, Node::Link(link.target.clone())));
        }
        for (path, contents) in &self.unchecked {
            all.push((path, contents.clone()));
        }
        all
    }

    /// Adds everything in `other`, inside `folder` (empty for the top).
    pub fn graft(&mut self, folder: &str, other: Unpacked) {
        self.files.graft(folder, &other.files);
        for link in other.links {
            self.links.push(Link { path: join(folder, &link.path), target: link.target });
        }
        self.junk_to_report.extend(other.junk_to_report);
    }

    /// Without the files that lie beside its archives.
    pub fn only_archives(self) -> Unpacked {
        let archives = self.files.files().filter(|(path, bytes)| is_archive(path, bytes));
        Unpacked { files: archives.map(|(path, bytes)| (path, bytes.clone())).collect(), ..self }
    }

    /// The files, with a copy of its target in place of each link that stays inside.
    pub fn resolve_links(
        mut self,
        budget: &mut Budget,
        notices: &mut Vec<IntakeNotice>,
    ) -> Result<Tree, IntakeError> {
        let mut not_followed = Vec::new();
        for link in self.links {
            match link.target_in(&self.files) {
                Some(bytes) => {
                    budget.count_bytes(bytes.len() as u64)?;
                    self.files.insert(link.path, bytes);
                }
                None => not_followed.push(link.path),
            }
        }
        if !not_followed.is_empty() {
            notices.push(IntakeNotice::LinksNotFollowed(not_followed));
        }
        notices.extend(self.junk_to_report.into_iter().map(IntakeNotice::SkippedJunk));
        Ok(self.files)
    }
}

impl Link {
    /// The contents of the target, if it is one of `files`.
    fn target_in(&self, files: &Tree) -> Option<Bytes> {
        if self.target.starts_with('/') {
            return None;
        }
        let path = safe_path(&join(parent(&self.path), &self.target)).ok()?;
        files.get(&path).cloned()
    }
}
