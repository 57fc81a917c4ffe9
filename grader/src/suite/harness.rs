//! `[build.harness]`, and the files that the instructor supplies for it.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::SuiteOverrides;
use super::home::SuiteSource;
use super::settings::{Strings, words};
use crate::model::{Harness, Tree, join};
use crate::text::list;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HarnessSettings {
    #[serde(rename = "for")]
    file: String,
    files: Strings,
    build: Strings,
    run: String,
    pace: Option<u32>,
    time: Option<u16>,
    #[serde(default, rename = "supply")]
    supplies: Vec<Supply>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Supply {
    name: String,
    about: String,
    files: Strings,
    path: Option<String>,
    /// Files of the suite's own, for when the real ones are not given.
    stand_in: Option<String>,
}

impl Supply {
    fn variable(&self) -> String {
        format!("PATHGRADE_{}", self.name.to_uppercase())
    }

    /// The flag wins over the variable, and that over the setting.
    fn place(&self, given: &SuiteOverrides) -> Result<Option<String>> {
        let flag = given
            .supplies
            .iter()
            .rfind(|(name, _)| *name == self.name)
            .map(|(_, path)| path.clone());
        let named = flag.or_else(|| {
            env::var_os(self.variable()).filter(|path| !path.is_empty()).map(PathBuf::from)
        });
        let whole = named.map(std::path::absolute).transpose()?;
        Ok(whole.map(|path| path.to_string_lossy().into_owned()).or(self.path.clone()))
    }

    fn gather(&self, home: &SuiteSource, place: &str) -> Result<Tree> {
        match home.on_disk(place).filter(|path| path.is_file()).zip(self.files.first()) {
            Some((path, name)) => Ok(Tree::from_iter([(name, fs::read(path)?)])),
            None => home
                .gather(&self.files.iter().map(|pattern| join(place, pattern)).collect::<Vec<_>>()),
        }
    }
}

pub fn read(
    home: &SuiteSource,
    settings: Option<&HarnessSettings>,
    given: &SuiteOverrides,
) -> Result<Option<Harness>> {
    let names =
        || settings.into_iter().flat_map(|settings| &settings.supplies).map(|supply| &supply.name);
    for (name, _) in &given.supplies {
        ensure!(
            names().any(|known| known == name),
            "--with names {name:?}, but this suite takes: {}",
            list(names(), 9)
        );
    }
    let Some(settings) = settings else { return Ok(None) };
    let mut harness = Harness {
        file: settings.file.clone(),
        files: home.gather(&settings.files)?,
        build: settings.build.iter().map(words).collect::<Result<_>>()?,
        run: words(&settings.run)?,
        pace: settings.pace.unwrap_or(20).max(1),
        time: settings.time.map(|seconds| Duration::from_secs(seconds.into())),
        supplied: Tree::default(),
        is_stand_in: false,
        missing: Vec::new(),
    };
    for supply in &settings.supplies {
        let Supply { name, about, .. } = supply;
        let files = match (supply.place(given)?, &supply.stand_in) {
            (Some(place), _) if Path::new(&place).is_absolute() => {
                supply.gather(&SuiteSource::folder("/".into()), &place)
            }
            (Some(place), _) => supply.gather(home, &place),
            (None, Some(stand_in)) => {
                harness.is_stand_in = true;
                supply.gather(home, stand_in)
            }
            (None, None) => {
                harness.missing.push(format!(
                    "{about} is needed: give --with {name}=PATH, or set {}",
                    supply.variable()
                ));
                continue;
            }
        };
        harness.supplied.graft("", &files.with_context(|| format!("cannot read {about}"))?);
    }
    // A starter folder holds a skeleton of the very file that the student writes.
    harness.supplied.remove(&settings.file);
    Ok(Some(harness))
}
