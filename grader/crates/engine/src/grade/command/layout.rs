//! Work that is not where the reference has it, such as `src/Vec.py` for `vec.py`.

use model::{BuildSpec, Tree, is_header, join};

const MOST_LAYOUTS: usize = 8;

/// `sources`, with each such file in its place. Rival copies of a file give several layouts.
pub fn like_reference(sources: &Tree, reference: &Tree, spec: &BuildSpec) -> Vec<Tree> {
    let mut layouts = vec![sources.clone()];
    for wanted in reference.paths().filter(|path| spec.is_source(path) || is_header(path)) {
        let placed = layouts.iter().flat_map(|files| with_in_place(files, wanted, spec));
        layouts = placed.take(MOST_LAYOUTS).collect();
    }
    layouts.retain(|files| files != sources);
    layouts
}

fn with_in_place(files: &Tree, wanted: &str, spec: &BuildSpec) -> Vec<Tree> {
    let own = files.files().filter(|(_, bytes)| spec.provided.get(wanted) != Some(bytes));
    let copies: Vec<_> = own.filter_map(|(path, _)| split(path, wanted)).collect();
    if copies.is_empty() || copies.contains(&("", wanted)) {
        return vec![files.clone()];
    }
    let copies = copies.into_iter().take(MOST_LAYOUTS);
    copies.map(|(folder, name)| moved(files, folder, name, wanted)).collect()
}

fn moved(files: &Tree, folder: &str, name: &str, wanted: &str) -> Tree {
    let mut files = files.clone();
    // It may import what lies beside it.
    if !folder.is_empty() {
        let beside = files.subtree(folder);
        for path in beside.paths() {
            files.remove(&join(folder, path));
        }
        files.graft("", &beside);
    }
    if let Some(bytes) = files.remove(name) {
        files.insert(wanted, bytes);
    }
    files
}

/// The folder in which `path` is `wanted`, in any letter case, and its spelling there.
fn split<'a>(path: &'a str, wanted: &str) -> Option<(&'a str, &'a str)> {
    let (folder, name) = path.split_at_checked(path.len().checked_sub(wanted.len())?)?;
    let folder = if folder.is_empty() { folder } else { folder.strip_suffix('/')? };
    name.eq_ignore_ascii_case(wanted).then_some((folder, name))
}
