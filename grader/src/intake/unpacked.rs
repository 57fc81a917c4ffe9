//! The contents of a folder or an archive, before links are followed.

use bytes::Bytes;

use super::budget::Budget;
use super::paths::{is_junk, safe_path};
use crate::model::{IntakeError, IntakeNotice, Tree, join, parent};

/// Files as they were packed, without the junk files.
#[derive(Clone, Default)]
pub struct Unpacked {
    pub files: Tree,
    pub links: Vec<Link>,
    /// The skipped junk that the student is told about.
    junk_to_report: Vec<String>,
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

    /// Adds everything in `other`, inside `folder` (empty for the top).
    pub fn graft(&mut self, folder: &str, other: Unpacked) {
        self.files.graft(folder, &other.files);
        for link in other.links {
            self.links.push(Link { path: join(folder, &link.path), target: link.target });
        }
        self.junk_to_report.extend(other.junk_to_report);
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
