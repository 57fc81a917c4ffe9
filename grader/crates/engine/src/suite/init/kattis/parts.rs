//! Writes the parts, and copies their cases.

use anyhow::Result;

use super::Draft;
use super::groups::{Case, SAMPLE};
use super::keys::Aggregation;
use super::package::Package;
use super::scores::{Part, name_of};
use super::validators::{InputValidator, Judging};

/// Copies each case's input, answer and files.
pub fn copy_cases(draft: &mut Draft, package: &Package, cases: &[&Case]) -> Result<()> {
    for Case { base, .. } in cases {
        for path in [format!("{base}.in"), format!("{base}.ans")] {
            match package.find(&path) {
                Some(found) => draft.files.insert(path, package.source.read(found)?),
                // Otherwise `bless` writes the answer.
                None if package.is("interactive") => draft.files.insert(path, ""),
                None => {}
            }
        }
        for name in package.paths_in(&format!("{base}.files")) {
            let path = format!("{base}.files/{name}");
            draft.files.insert(&path, package.source.read(&path)?);
        }
    }
    Ok(())
}

/// Adds a `[[part]]`.
pub fn add(draft: &mut Draft, part: &Part, judging: &Judging, validator: Option<&InputValidator>) {
    draft.line("\n[[part]]");
    draft.set("name", part.name());
    match part.points {
        Some(points) => draft.line(&format!("points = {points}")),
        None => draft.set("advisory", true),
    }
    match (part.aggregation, part.full_score) {
        (Aggregation::Sum, _) => {}
        (Aggregation::Min, Some(_)) => draft.set("scoring", "lowest"),
        _ => draft.set("scoring", "all-or-nothing"),
    }
    if let Some(score) = part.full_score {
        draft.set("full_score", score);
    }
    let requires: Vec<_> = part.requires.iter().map(|folder| name_of(folder).to_owned()).collect();
    set_list(draft, "requires", &requires);
    if part.folder != SAMPLE {
        draft.set("hidden", true);
    }
    // To Kattis, any other status is a run-time error.
    draft.set("exit", 0);
    if let Some(validator) = validator {
        set_list(draft, "validator_args", &validator.args(part.cases[0]));
    }
    if let Some(interactor) = &judging.interactor {
        draft.line(&format!("interactor = {interactor}"));
    }
    let args = &part.cases[0].args;
    let is_plain =
        |case: &&Case| case.args == *args && !case.has_files && judging.own_args(case).is_empty();
    if part.cases.iter().all(is_plain) {
        let is_deep = part.cases.iter().any(|case| case_name(part, case).contains('/'));
        draft.set("cases", format!("{}/{}*.in", part.folder, if is_deep { "**/" } else { "" }));
        set_list(draft, "args", args);
    } else {
        part.cases.iter().for_each(|case| add_case(draft, part, case, judging));
    }
}

/// The case's name in its part.
pub fn case_name<'a>(part: &Part, case: &'a Case) -> &'a str {
    &case.base[part.folder.len() + 1..]
}

fn add_case(draft: &mut Draft, part: &Part, case: &Case, judging: &Judging) {
    draft.line("\n[[part.case]]");
    draft.set("name", case_name(part, case));
    set_list(draft, "args", &case.args);
    set_list(draft, "checker_args", judging.own_args(case));
    for (key, ending) in [("stdin", "in"), ("stdout", "ans")] {
        let path = toml::Value::from(format!("{}.{ending}", case.base));
        draft.line(&format!("{key} = {{ file = {path} }}"));
    }
    if case.has_files {
        draft.set("folder", format!("{}.files", case.base));
    }
}

fn set_list(draft: &mut Draft, key: &str, items: &[String]) {
    if !items.is_empty() {
        draft.set(key, items.to_vec());
    }
}
