//! Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`, all in one folder.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::intake::archive::is_archive;
use crate::intake::entry::{Entry, Item, Upload};
use crate::model::{Language, Student, Tree, is_header, is_makefile, is_write_up, stem};
use crate::platform::download::{Sorted, split};
use crate::text::list;

const NAMES: &str = r"(?x)^ (?: (?<early_flag>LATE_)? anon_(?<anonymous>[[:alnum:]]+)
                             | (?<name>\w*?) (?<flag>_LATE|_late)? _(?<user>[0-9]+) )
                       _ (?: (?<attachment>[0-9]+)_(?<file>.+) | (?<entry>text\.html|link\.html) ) $";

pub fn sort(items: &[Item]) -> Sorted {
    let (mut fitting, left_over) = split(items, NAMES);
    fitting.sort_by_key(|(_, parts)| parts.get("attachment").parse::<u64>().ok());
    let mut students: BTreeMap<_, (Student, Upload)> = BTreeMap::new();
    for (item, parts) in fitting {
        let (name, user) = (parts.get("name"), parts.get("user"));
        let id = if user.is_empty() {
            format!("anon_{}", parts.get("anonymous"))
        } else {
            format!("{name}_{user}")
        };
        let (student, upload) = students.entry(id).or_default();
        (student.name, student.platform_id) = (name.to_owned(), user.to_owned());
        if !parts.get("file").is_empty() {
            student.return_prefix =
                item.name[..item.name.len() - parts.get("file").len()].to_owned();
        }
        upload.flagged_late = !(parts.get("flag").is_empty() && parts.get("early_flag").is_empty());
        upload.is_renumbered = true;
        upload.pieces.push(([parts.get("file"), parts.get("entry")].concat(), item.clone()));
    }
    // Names such as ada_2026_03_hw.zip fit the pattern too, but share their "user id".
    let mut users: Vec<_> = students
        .values()
        .map(|(student, _)| &student.platform_id)
        .filter(|id| !id.is_empty())
        .collect();
    users.sort();
    if users.chunk_by(|a, b| a == b).filter(|alike| alike.len() > 1).map(<[_]>::len).sum::<usize>()
        * 2
        > users.len()
    {
        return Sorted { entries: Vec::new(), left_over: items.to_vec() };
    }
    let entries =
        students.into_iter().map(|(id, (student, upload))| Entry::of(&id, student, vec![upload]));
    Sorted { entries: entries.collect(), left_over }
}

static COUNTER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(.+?)(?:-[0-9]{1,3}|-[[:xdigit:]]{8}-[[:xdigit:]-]{27})+(\.[^/]*)?$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Takes off the `-1` that Canvas adds to a name that a student has used before.
/// `order` is the files' names, from the earliest upload to the latest.
pub fn restore_names(
    files: &mut Tree,
    order: &[&str],
    notes: &mut Vec<String>,
    flags: &mut Vec<String>,
) {
    let before = files.clone();
    let is_mentioned = |name: &str| {
        let object = format!("{}.o", stem(name));
        let mut code =
            before.files().filter(|(path, _)| is_makefile(path) || Language::of(path).is_some());
        code.any(|(path, text)| {
            let holds = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
            path != name && (holds(name) || holds(&object))
        })
    };
    let mut versions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &name in order.iter().filter(|name| before.get(name).is_some()) {
        let original = if is_mentioned(name) { name.into() } else { COUNTER.replace(name, "$1$2") };
        let names = versions.entry(original.into_owned()).or_default();
        names.retain(|&other| other != name);
        names.push(name);
    }
    let mut renamed = Vec::new();
    for (original, names) in versions {
        let Some((&latest, earlier)) = names.split_last() else { continue };
        let bytes = before.get(latest).cloned().unwrap_or_default();
        let is_work = Language::of(&original).is_some()
            || is_header(&original)
            || is_makefile(&original)
            || is_write_up(&original)
            || is_archive(&original, &bytes);
        // map-10.txt and map-20.txt are two files, and not two versions of one.
        if !earlier.is_empty() && !is_work {
            continue;
        }
        if !earlier.is_empty() {
            flags.push(format!(
                "several versions were uploaded: used {}, and not {}",
                list([latest], 1),
                list(earlier, 3)
            ));
        }
        names.iter().for_each(|name| drop(files.remove(name)));
        renamed.extend((latest != original).then(|| format!("{latest} as {original}")));
        files.insert(original, bytes);
    }
    notes.extend(
        (!renamed.is_empty())
            .then(|| format!("Canvas renames files, so read {}", list(renamed, 5))),
    );
}
