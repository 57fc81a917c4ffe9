//! Writes the parts, and copies their cases.

use anyhow::Result;

use super::SuiteDraft;
use super::groups::{PackageCase, SAMPLE};
use super::keys::Aggregation;
use super::package::Package;
use super::scores::{GroupPart, name_of};
use super::validators::{InputValidator, Judging};

/// Copies each case's input, answer and files.
pub fn copy_cases(draft: &mut SuiteDraft, package: &Package, cases: &[&PackageCase]) -> Result<()> {
    for PackageCase { base, .. } in cases {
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
pub fn add(
    draft: &mut SuiteDraft,
    part: &GroupPart,
    judging: &Judging,
    validator: Option<&InputValidator>,
) {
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
    draft.set_some("full_score", part.full_score);
    let requires: Vec<_> = part.requires.iter().map(|folder| name_of(folder).to_owned()).collect();
    draft.set_list("requires", &requires);
    if part.folder != SAMPLE {
        draft.set("hidden", true);
    }
    // To Kattis, any other status is a run-time error.
    draft.set("exit", 0);
    if let Some(validator) = validator {
        draft.set_list("validator_args", &validator.args(part.cases[0]));
    }
    draft.set_some("interactor", judging.interactor.clone());
    let args = &part.cases[0].args;
    let is_plain = |case: &&PackageCase| {
        case.args == *args && !case.has_files && judging.own_args(case).is_empty()
    };
    if part.cases.iter().all(is_plain) {
        let is_deep = part.cases.iter().any(|case| case_name(part, case).contains('/'));
        draft.set("cases", format!("{}/{}*.in", part.folder, if is_deep { "**/" } else { "" }));
        draft.set_list("args", args);
    } else {
        part.cases.iter().for_each(|case| add_case(draft, part, case, judging));
    }
}

/// The case's name in its part.
pub fn case_name<'a>(part: &GroupPart, case: &'a PackageCase) -> &'a str {
    &case.base[part.folder.len() + 1..]
}

fn add_case(draft: &mut SuiteDraft, part: &GroupPart, case: &PackageCase, judging: &Judging) {
    draft.line("\n[[part.case]]");
    draft.set("name", case_name(part, case));
    draft.set_list("args", &case.args);
    draft.set_list("checker_args", judging.own_args(case));
    for (key, ending) in [("stdin", "in"), ("stdout", "ans")] {
        let path = toml::Value::from(format!("{}.{ending}", case.base));
        draft.line(&format!("{key} = {{ file = {path} }}"));
    }
    if case.has_files {
        draft.set("folder", format!("{}.files", case.base));
    }
}
