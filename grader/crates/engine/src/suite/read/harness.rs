//! Reads `[build.harness]`, and the files that the instructor supplies for it.

use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::{split_command, split_commands};
use crate::suite::SuiteOverrides;
use crate::suite::schema::{HarnessSettings, SupplySettings};
use crate::suite::source::SuiteSource;
use model::text::list;
use model::{Harness, Tree, join};

/// The `pace` of a harness that does not state one.
const DEFAULT_PACE: u32 = 20;

/// The suite's harness, if it has one. A supply that was not found is listed in it as missing.
pub fn read(
    source: &SuiteSource,
    settings: Option<&HarnessSettings>,
    overrides: &SuiteOverrides,
) -> Result<Option<Harness>> {
    let Some(settings) = settings else {
        check_supply_names(&[], overrides)?;
        return Ok(None);
    };
    check_supply_names(&settings.supplies, overrides)?;
    let mut harness = Harness {
        file: settings.file.clone(),
        files: source.read_matching(settings.files.as_slice())?,
        build: split_commands(settings.build.as_slice())?,
        run: split_command(&settings.run)?,
        pace: settings.pace.unwrap_or(DEFAULT_PACE).max(1),
        time: settings.time.map(|seconds| Duration::from_secs(seconds.into())),
        supplied: Tree::default(),
        is_stand_in: false,
        stand_in_names: Vec::new(),
        missing: Vec::new(),
    };
    for supply in &settings.supplies {
        add_supply(&mut harness, source, supply, overrides)?;
    }
    // A starter folder holds a skeleton of the file that the student writes.
    harness.supplied.remove(&settings.file);
    Ok(Some(harness))
}

/// Fails if `--with` names a supply that the suite does not have.
fn check_supply_names(supplies: &[SupplySettings], overrides: &SuiteOverrides) -> Result<()> {
    let known: Vec<_> = supplies.iter().map(|supply| &supply.name).collect();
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
    supply: &SupplySettings,
    overrides: &SuiteOverrides,
) -> Result<()> {
    let files = if let Some(path) = supply_path(supply, overrides)? {
        if Path::new(&path).is_absolute() {
            read_supply(&SuiteSource::folder("/".into()), supply, &path)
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
fn supply_path(supply: &SupplySettings, overrides: &SuiteOverrides) -> Result<Option<String>> {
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

fn variable_name(supply: &SupplySettings) -> String {
    format!("PATHGRADE_{}", supply.name.to_uppercase())
}

/// This sentence is part of the suite's hash, so its wording must not change.
fn missing_message(supply: &SupplySettings) -> String {
    let SupplySettings { name, about, .. } = supply;
    format!("{about} is needed: give --with {name}=PATH, or set {}", variable_name(supply))
}

/// `path` is a folder that holds the files, or one file, which takes the first name in `files`.
fn read_supply(source: &SuiteSource, supply: &SupplySettings, path: &str) -> Result<Tree> {
    let names = supply.files.as_slice();
    if let Some(file) = source.on_disk(path)
        && file.is_file()
        && let Some(name) = names.first()
    {
        return Ok(Tree::from_iter([(name, fs::read(file)?)]));
    }
    let patterns: Vec<_> = names.iter().map(|name| join(path, name)).collect();
    source.read_matching(&patterns)
}
