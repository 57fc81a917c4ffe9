//! Reads the files of `[build]`, and those that the instructor supplies for its harness.

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use model::keys::{about, bad};
use model::text::list;
use model::{
    AddedLanguage, Harness, LANGUAGES, Language, Limits, OutsideSupply, Suite, Supply, Tree, join,
};
use serde::Deserialize;

use crate::suite::SuiteOverrides;
use crate::suite::source::SuiteSource;

/// Fills in the suite's build. A supply that was not found is listed in the harness as missing.
pub fn read(source: &SuiteSource, suite: &mut Suite, overrides: &SuiteOverrides) -> Result<()> {
    let build = &mut suite.build;
    if let Some(program) = &suite.program {
        build.program.clone_from(program);
    }
    build.added_languages = suite.languages.clone();
    build.languages = accepted(&build.language_names, &suite.languages)?;
    for (_, files) in build.files_mut() {
        files.tree = source.read_matching(&files.patterns)?;
    }
    if let Some(folder) = &build.include {
        build.included = included(source, folder).map_err(about("include"))?;
    }
    build.limits = build.own_limits.applied_to(Limits::BUILD)?;
    check_supply_names(build.harness.as_ref(), overrides)?;
    if let Some(harness) = &mut build.harness {
        harness.pace = harness.pace.max(1);
        for supply in harness.supplies.clone() {
            add_supply(harness, source, &supply, overrides)?;
        }
        // A starter folder holds a skeleton of the file that the student writes.
        harness.supplied.remove(&harness.file);
    }
    Ok(())
}

/// Puts a `[[language]]`'s endings in lower case, without their dots.
pub fn tidy_endings(language: &mut AddedLanguage) -> Result<()> {
    let endings = &mut language.endings;
    for ending in endings.iter_mut() {
        *ending = ending.trim_start_matches(['*', '.']).to_lowercase();
    }
    ensure!(
        !endings.is_empty() && endings.iter().all(|end| !end.is_empty() && !end.contains('.')),
        bad("endings", "`endings` should list file endings, such as [\"rb\"]")
    );
    Ok(())
}

/// The languages that `names` mean.
fn accepted(names: &[String], added: &[AddedLanguage]) -> Result<Vec<Language>> {
    let mut languages = Vec::new();
    for name in names {
        if added.iter().any(|language| language.name.eq_ignore_ascii_case(name)) {
            languages.push(Language::Added);
        } else if let Ok(language) = Language::deserialize(toml::Value::from(name.to_lowercase())) {
            languages.push(language);
        } else {
            bail!(
                "`languages` names {name:?}, which is not {} or the name of a [[language]]",
                built_in_keys()
            );
        }
    }
    languages.dedup();
    Ok(languages)
}

fn built_in_keys() -> String {
    let built_in = LANGUAGES.iter().filter(|spec| spec.language != Language::Added);
    Vec::from_iter(built_in.map(|spec| spec.language.key())).join(", ")
}

fn included(source: &SuiteSource, folder: &str) -> Result<Tree> {
    let files = source.read_folder(folder)?;
    for path in files.paths() {
        let folder = path.split_once('/').map_or("", |(folder, _)| folder);
        ensure!(
            folder == "default" || LANGUAGES.iter().any(|spec| spec.language.key() == folder),
            "{path} should be in a folder called {} or default",
            built_in_keys()
        );
    }
    Ok(files)
}

/// Fails if `--with` names a supply that the suite does not have.
fn check_supply_names(harness: Option<&Harness>, overrides: &SuiteOverrides) -> Result<()> {
    let supplies = harness.into_iter().flat_map(|harness| &harness.supplies);
    let known: Vec<_> = supplies.map(|supply| &supply.name).collect();
    for (name, _) in &overrides.supplies {
        ensure!(!known.is_empty(), "--with names {name:?}, but this suite takes no supplies");
        ensure!(
            known.contains(&name),
            "--with names {name:?}, but this suite takes: {}",
            list(&known, 9)
        );
    }
    Ok(())
}

fn add_supply(
    harness: &mut Harness,
    source: &SuiteSource,
    supply: &Supply,
    overrides: &SuiteOverrides,
) -> Result<()> {
    let files = if let Some(path) = supply_path(supply, overrides)? {
        if Path::new(&path).is_absolute() {
            let root = SuiteSource::folder("/".into());
            let files = read_supply(&root, supply, &path);
            let name = supply.name.clone();
            let files_read = root.files_read();
            harness.outside.push(OutsideSupply { name, path: path.into(), files_read });
            files
        } else {
            read_supply(source, supply, &path)
        }
    } else if let Some(stand_in) = &supply.stand_in {
        harness.is_stand_in = true;
        harness.stand_in_names.push(supply.name.clone());
        read_supply(source, supply, stand_in)
    } else {
        harness.missing.push(missing_message(supply));
        return Ok(());
    };
    let files = files.with_context(|| format!("cannot read {}", supply.about))?;
    harness.supplied.graft("", &files);
    Ok(())
}

/// Where a supply is. The flag wins over the environment variable, and that over the `path` key.
fn supply_path(supply: &Supply, overrides: &SuiteOverrides) -> Result<Option<String>> {
    if let Some((_, path)) = overrides.supplies.iter().rfind(|(name, _)| *name == supply.name) {
        return Ok(Some(absolute(path)?));
    }
    if let Some(path) = env::var_os(variable_name(supply))
        && !path.is_empty()
    {
        return Ok(Some(absolute(&PathBuf::from(path))?));
    }
    Ok(supply.path.clone())
}

fn absolute(path: &Path) -> Result<String> {
    Ok(path::absolute(path)?.to_string_lossy().into_owned())
}

fn variable_name(supply: &Supply) -> String {
    format!("PATHGRADE_{}", supply.name.to_uppercase())
}

fn missing_message(supply: &Supply) -> String {
    let Supply { name, about, .. } = supply;
    format!("{about} is needed: give --with {name}=PATH, or set {}", variable_name(supply))
}

/// `path` is a folder that holds the files, or one file, which takes the first name in `files`.
fn read_supply(source: &SuiteSource, supply: &Supply, path: &str) -> Result<Tree> {
    let names = &supply.files;
    if let Some(file) = source.on_disk(path)
        && file.is_file()
        && let Some(name) = names.first()
    {
        return Ok(Tree::from_iter([(name, source.read(path)?)]));
    }
    let patterns: Vec<_> = names.iter().map(|name| join(path, name)).collect();
    source.read_matching(&patterns)
}
