//! Makes a suite from a Kattis problem package, in the legacy format or a later one.
//!
//! A setting that can change a grade is either obeyed or refused by name. It is never dropped.

mod examples;
mod groups;
mod keys;
mod limits;
mod package;
mod parts;
mod scores;
mod validators;

use anyhow::{Context, Result};
use groups::{PackageCase, SAMPLE};
use package::Package;

use super::SuiteDraft;
use crate::problem::Catalog;
use crate::suite::source::SuiteSource;
use model::text::list;
use model::{Tree, stem};

/// The file that makes a folder a package.
pub const SETTINGS: &str = "problem.yaml";

/// The suite for the package in `source`, a folder called `name`.
pub fn convert(catalog: &'static Catalog, source: &SuiteSource, name: &str) -> Result<SuiteDraft> {
    let package = Package::open(source)?;
    limits::check(&package)?;
    let mut ignored = Vec::new();
    let data = groups::read(&package, &mut ignored)?;
    let cases = data.all_cases();
    let included = included_files(&package)?;

    let mut draft = SuiteDraft::default();
    // An included `Main.java` or `__main__.py` is where each submission starts.
    let has_driver = included.paths().any(|path| ["Main", "__main__"].contains(&stem(path)));
    draft.start(name, if has_driver { "main" } else { name });
    let titles = &package.problem.name;
    draft.set_some("title", titles.as_str().or(titles["en"].as_str()));
    let output_validator = validators::add_output_validator(&mut draft, &package)?;
    let parts = scores::parts(&package, &data, output_validator.is_some())?;
    let timed = examples::add(&mut draft, &package, &parts)?;
    let input_validator = validators::add_input_validator(&mut draft, &package, &parts)?;
    let judging = validators::add_judge(&mut draft, &package, output_validator.as_deref(), &cases)?;
    add_build(&mut draft, &package, &included)?;
    parts::copy_cases(&mut draft, &package, &cases)?;
    add_remarks(&mut draft, &package, &cases, &ignored);

    let with_time = |time: f64| {
        let mut draft = draft.clone();
        limits::add(&mut draft, &package, time);
        for part in &parts {
            parts::add(&mut draft, part, &judging, input_validator.as_ref());
        }
        draft
    };
    if let Some(time) = limits::stated_time(&package)? {
        return Ok(with_time(time));
    }
    let slowest = limits::measure(catalog, &with_time(limits::MEASURING_TIME), &parts, &timed)?;
    let time = slowest.map_or(limits::USUAL_TIME, |slowest| limits::time_for(&package, slowest));
    let why = match slowest {
        Some(slowest) => format!("its slowest example takes {:.2} s", slowest.as_secs_f64()),
        None => "no accepted example could be run".to_owned(),
    };
    let mut draft = with_time(time);
    draft.remarks.push(format!("The package states no time limit, and {why}, so it is {time} s."));
    Ok(draft)
}

/// The files of `include/`, in folders with the suite's names for their languages.
fn included_files(package: &Package) -> Result<Tree> {
    let mut included = Tree::default();
    for (path, bytes) in package.programs_in("include")?.files() {
        let (code, name) = path
            .split_once('/')
            .with_context(|| format!("include/{path} should be in a folder, such as default/"))?;
        if code == "default" {
            included.insert(path, bytes.clone());
        } else if let Some(language) = package::language(code).context("include/")? {
            included.insert(format!("{}/{name}", language.key()), bytes.clone());
        }
    }
    Ok(included)
}

fn add_build(draft: &mut SuiteDraft, package: &Package, included: &Tree) -> Result<()> {
    let languages: Vec<_> = package.languages()?.iter().map(|language| language.key()).collect();
    if !languages.is_empty() || !included.is_empty() {
        draft.line("\n[build]");
    }
    if !languages.is_empty() {
        if languages.len() < package.problem.languages.0.len() {
            let names = list(&languages, usize::MAX);
            draft.remarks.push(format!("Of its `languages`, the grader builds only {names}."));
        }
        draft.set("languages", languages);
    }
    if !included.is_empty() {
        draft.files.graft("include", included);
        draft.set("include", "include");
    }
    Ok(())
}

/// Names what is left out because it changes no grade.
fn add_remarks(
    draft: &mut SuiteDraft,
    package: &Package,
    cases: &[&PackageCase],
    ignored: &[String],
) {
    if !ignored.is_empty() {
        let names = list(ignored, 8);
        draft.remarks.push(format!("Left out, because the format forbids their names: {names}."));
    }
    if cases.iter().any(|case| case.has_feedback && !case.base.starts_with(SAMPLE)) {
        let remark = "Secret cases stay hidden, so `full_feedback` and `hint` are not used.";
        draft.remarks.push(remark.to_owned());
    }
    if !package.paths_in("attachments").is_empty() {
        draft.remarks.push("Hand out attachments/ yourself, with the statement.".to_owned());
    }
}
