//! Reads `[[language]]`, and the list of the languages that a suite accepts.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use super::place::{about, bad};
use super::{split_command, split_commands};
use crate::suite::schema::LanguageSettings;
use model::{AddedLanguage, Language};

/// One of the suite's own languages.
pub fn added(settings: &LanguageSettings) -> Result<AddedLanguage> {
    let endings = settings.endings.as_slice().iter();
    let endings: Vec<_> =
        endings.map(|ending| ending.trim_start_matches(['*', '.']).to_lowercase()).collect();
    ensure!(
        !endings.is_empty() && endings.iter().all(|end| !end.is_empty() && !end.contains('.')),
        bad("endings", "`endings` should list file endings, such as [\"rb\"]")
    );
    Ok(AddedLanguage {
        name: settings.name.get_ref().clone(),
        endings,
        build: split_commands(settings.build.as_slice()).map_err(about("build"))?,
        run: split_command(&settings.run).map_err(about("run"))?,
    })
}

/// The languages that `names` mean.
pub fn accepted(names: &[String], added: &[AddedLanguage]) -> Result<Vec<Language>> {
    let mut languages = Vec::new();
    for name in names {
        if added.iter().any(|language| language.name.eq_ignore_ascii_case(name)) {
            languages.push(Language::Added);
        } else if let Ok(language) = Language::deserialize(toml::Value::from(name.to_lowercase())) {
            languages.push(language);
        } else {
            bail!(
                "`languages` names {name:?}, which is not c, cpp, java, python, rust, shell, \
                 assembly or the name of a [[language]]"
            );
        }
    }
    languages.dedup();
    Ok(languages)
}
