//! Copies a package's validators and example submissions.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::Draft;
use crate::build::sources::mentions_main;
use crate::model::{Language, Tree, is_header, parent};
use crate::suite::source::SuiteSource;
use crate::text::list;

/// The folders in `submissions/`, and what the programs in each should get.
const EXPECTATIONS: [(&str, &str); 6] = [
    ("accepted", "right"),
    ("wrong_answer", "wrong"),
    ("time_limit_exceeded", "wrong"),
    ("run_time_error", "wrong"),
    ("partially_accepted", "wrong"),
    ("rejected", "wrong"),
];

/// Adds each submission that is in a built-in language. The first accepted one is the reference.
pub fn add_examples(draft: &mut Draft, source: &SuiteSource) -> Result<()> {
    let mut programs: BTreeMap<(String, String), Tree> = BTreeMap::new();
    for (path, bytes) in files_in(source, "submissions")?.files() {
        let Some((verdict, rest)) = path.split_once('/') else { continue };
        let (name, inside) = rest.split_once('/').unwrap_or((rest, rest));
        programs
            .entry((verdict.to_owned(), name.to_owned()))
            .or_default()
            .insert(inside, bytes.clone());
    }
    let mut left_out = Vec::new();
    let mut reference = None;
    for ((verdict, name), files) in programs {
        match EXPECTATIONS.iter().find(|(folder, _)| *folder == verdict) {
            Some((_, expect)) if files.files().any(|(path, bytes)| can_build(path, bytes)) => {
                let folder = draft.add_example(&format!("{verdict}-{name}"), expect, &files);
                if *expect == "right" {
                    reference.get_or_insert(folder);
                }
            }
            _ => left_out.push(format!("{verdict}/{name}")),
        }
    }
    if let Some(folder) = reference {
        draft.set("reference", folder);
    }
    if !left_out.is_empty() {
        draft
            .remarks
            .push(format!("Left out, for their language or their folder: {}.", list(left_out, 20)));
    }
    Ok(())
}

/// Adds the first input validator that the grader can build. Returns whether there is one.
pub fn add_input_validator(draft: &mut Draft, source: &SuiteSource) -> Result<bool> {
    for folder in ["input_validators", "input_format_validators"] {
        let files = files_in(source, folder)?;
        let Some(main) = main_file(&files) else { continue };
        let path = copy(draft, &files, main, "validator");
        draft.set("validator", path);
        let others = files.paths().filter(|path| *path != main && !is_header(path));
        let others =
            list(others.filter(|path| parent(main).is_empty() || parent(path) != parent(main)), 8);
        if !others.is_empty() {
            draft
                .remarks
                .push(format!("A suite has one validator, so these are not used: {others}."));
        }
        return Ok(true);
    }
    Ok(false)
}

/// Copies the output validator, and returns the path of its main file.
pub fn add_output_validator(draft: &mut Draft, source: &SuiteSource) -> Result<Option<String>> {
    for folder in ["output_validator", "output_validators"] {
        let files = files_in(source, folder)?;
        match main_file(&files) {
            Some(main) => return Ok(Some(copy(draft, &files, main, "checker"))),
            None if files.is_empty() => {}
            None => bail!("{folder}/ has no program in C, C++, Java, Python 3 or Rust"),
        }
    }
    Ok(None)
}

fn files_in(source: &SuiteSource, folder: &str) -> Result<Tree> {
    let pattern = format!("{folder}/**");
    if source.matching(&pattern).is_err() {
        return Ok(Tree::default());
    }
    source.read_matching(&[pattern])
}

/// A script needs no `main`, so a file without one is the second choice.
fn main_file(files: &Tree) -> Option<&str> {
    let programs = files.files().filter(|(path, bytes)| can_build(path, bytes));
    programs.map(|(path, _)| path).min_by_key(|path| !mentions_main(files, path))
}

/// Copies `main` and the files beside it into `folder`, and returns its new path.
fn copy(draft: &mut Draft, files: &Tree, main: &str, folder: &str) -> String {
    let beside = if parent(main).is_empty() { files.clone() } else { files.subtree(parent(main)) };
    draft.files.graft(folder, &beside);
    format!("{folder}/{}", crate::model::file_name(main))
}

fn can_build(path: &str, bytes: &[u8]) -> bool {
    let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_python_2 =
        first_line.starts_with(b"#!") && first_line.trim_ascii_end().ends_with(b"python2");
    Language::of(path).is_some_and(|language| language != Language::Assembly) && !is_python_2
}
