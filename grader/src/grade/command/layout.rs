//! Work that is not where the reference has it, such as `src/Vec.py` for `vec.py`.

use crate::model::{BuildSpec, Tree, is_header, join};

/// `sources`, with each such file in its place. `None` if there is none, or only rival copies.
pub fn like_reference(sources: &Tree, reference: &Tree, spec: &BuildSpec) -> Option<Tree> {
    let mut moved = sources.clone();
    for wanted in reference.paths().filter(|path| spec.is_source(path) || is_header(path)) {
        let is_starter = |bytes| spec.provided.get(wanted) == Some(bytes);
        if moved.get(wanted).is_some_and(|bytes| !is_starter(bytes)) {
            continue;
        }
        let copies = moved.files().filter(|(_, bytes)| !is_starter(bytes));
        let copies: Vec<_> = copies.filter_map(|(path, _)| split(path, wanted)).collect();
        let [(folder, name)] = &copies[..] else { continue };
        // What lies beside it may be imported by it.
        if !folder.is_empty() {
            let beside = moved.subtree(folder);
            beside.paths().for_each(|path| drop(moved.remove(&join(folder, path))));
            moved.graft("", &beside);
        }
        let bytes = moved.remove(name)?;
        moved.insert(wanted, bytes);
    }
    (moved != *sources).then_some(moved)
}

/// The folder in which `path` is `wanted`, in any letter case, and its spelling there.
fn split(path: &str, wanted: &str) -> Option<(String, String)> {
    let (folder, name) = path.split_at_checked(path.len().checked_sub(wanted.len())?)?;
    let folder = if folder.is_empty() { folder } else { folder.strip_suffix('/')? };
    name.eq_ignore_ascii_case(wanted).then(|| (folder.to_owned(), name.to_owned()))
}
