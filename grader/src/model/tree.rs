use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// A folder held in memory: plain files under relative `/`-separated paths.
///
/// Student work travels in this form, so no stage can follow a link or change a hand-in.
/// Clones share their contents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tree(Arc<Contents>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Contents {
    files: BTreeMap<String, Bytes>,
    /// Kept even when empty, because a Makefile may expect its `obj/` to exist.
    folders: BTreeSet<String>,
}

impl Tree {
    /// Adds a file, replacing whatever stands in its way.
    pub fn insert(&mut self, path: impl Into<String>, bytes: impl Into<Bytes>) {
        let path = path.into();
        if let Some((parent, _)) = path.rsplit_once('/') {
            self.insert_folder(parent);
        }
        let contents = Arc::make_mut(&mut self.0);
        if contents.folders.remove(&path) {
            let inside = format!("{path}/");
            contents.files.retain(|file, _| !file.starts_with(&inside));
            contents.folders.retain(|folder| !folder.starts_with(&inside));
        }
        contents.files.insert(path, bytes.into());
    }

    pub fn insert_folder(&mut self, path: &str) {
        let contents = Arc::make_mut(&mut self.0);
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
            contents.files.remove(&path[..end]);
            contents.folders.insert(path[..end].to_owned());
        }
    }

    /// Lays `other` over this tree, inside `folder` (empty for the top).
    pub fn graft(&mut self, folder: &str, other: &Tree) {
        for path in other.folders() {
            self.insert_folder(&join(folder, path));
        }
        for (path, bytes) in other.files() {
            self.insert(join(folder, path), bytes.clone());
        }
    }

    pub fn remove(&mut self, path: &str) -> Option<Bytes> {
        Arc::make_mut(&mut self.0).files.remove(path)
    }

    pub fn get(&self, path: &str) -> Option<&Bytes> {
        self.0.files.get(path)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &Bytes)> {
        self.0.files.iter().map(|(path, bytes)| (path.as_str(), bytes))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.files.keys().map(String::as_str)
    }

    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.folders.iter().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.files.is_empty()
    }

    /// The least deep file called `name`, in any letter case; the exact case wins a tie.
    pub fn find(&self, name: &str) -> Option<&str> {
        self.paths()
            .filter(|path| file_name(path).eq_ignore_ascii_case(name))
            .min_by_key(|path| (depth(path), file_name(path) != name))
    }

    /// What lies inside `folder`.
    pub fn subtree(&self, folder: &str) -> Tree {
        let prefix = format!("{folder}/");
        let inside = |path: &str| path.strip_prefix(&prefix).map(str::to_owned);
        let files = self.files().filter_map(|(path, bytes)| Some((inside(path)?, bytes.clone())));
        Tree(Arc::new(Contents {
            files: files.collect(),
            folders: self.folders().filter_map(inside).collect(),
        }))
    }

    /// Whether one is an unchanged clone of the other. Takes constant time.
    pub fn is_clone_of(&self, other: &Tree) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<P: Into<String>, B: Into<Bytes>> FromIterator<(P, B)> for Tree {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        let mut tree = Tree::default();
        for (path, bytes) in files {
            tree.insert(path, bytes);
        }
        tree
    }
}

pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(name, |(stem, _)| stem)
}

/// In lower case, without its dot; empty if there is none.
pub fn extension(path: &str) -> String {
    file_name(path)[stem(path).len()..].trim_start_matches('.').to_lowercase()
}

pub fn depth(path: &str) -> usize {
    path.matches('/').count()
}
