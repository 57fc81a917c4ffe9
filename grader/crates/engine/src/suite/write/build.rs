//! Writes `[build]` and its harness.

use anyhow::{Result, bail};
use toml::Spanned;

use super::{
    HARNESS, INCLUDE, PROTECTED, PROVIDED, PROVIDED_FALLBACK, SUPPLIED, SuiteWriter,
    limit_settings, unless_default,
};
use crate::suite::schema::{
    BuildSettings, HarnessSettings, LanguageSettings, Strings, SupplySettings,
};
use model::{AddedLanguage, BuildSpec, Harness, Language, Limits};

impl SuiteWriter {
    /// Writes a build. `supplies` are those that the original suite lists.
    pub(super) fn build(
        &mut self,
        build: &BuildSpec,
        supplies: &[SupplySettings],
    ) -> Result<BuildSettings> {
        let BuildSpec {
            // This key is at the top level.
            program: _,
            command,
            run,
            makefile,
            compile,
            other_programs,
            provided,
            provided_fallback,
            protected,
            included,
            limits,
            passes_args,
            harness,
            languages,
            added_languages,
        } = build;
        let mut language_names = Vec::new();
        for &language in languages {
            match language {
                Language::Added => {
                    language_names.extend(added_languages.iter().map(|added| added.name.clone()));
                }
                _ => language_names.push(language.name().to_lowercase()),
            }
        }
        let mut settings = BuildSettings {
            command: command.clone(),
            languages: language_names,
            run: run.as_deref().map(join_command).transpose()?,
            makefile: *makefile,
            c: Strings::default(),
            cpp: Strings::default(),
            java: Strings::default(),
            rust: Strings::default(),
            other_programs: other_programs.clone(),
            provided: self.add_files(PROVIDED, provided),
            provided_fallback: self.add_files(PROVIDED_FALLBACK, provided_fallback),
            protected: self.add_files(PROTECTED, protected),
            include: (!included.is_empty()).then(|| INCLUDE.to_owned()),
            pass_args: unless_default(*passes_args, true),
            harness: harness.as_ref().map(|harness| self.harness(harness, supplies)).transpose()?,
            limits: limit_settings(*limits, Limits::BUILD),
        };
        if !included.is_empty() {
            self.files.graft(INCLUDE, included);
        }
        for (language, commands) in compile {
            let lines = join_commands(commands)?;
            match language {
                Language::C => settings.c = lines,
                Language::Cpp => settings.cpp = lines,
                Language::Java => settings.java = lines,
                Language::Rust => settings.rust = lines,
                other => bail!("[build] has no key for a compile line in {other:?}"),
            }
        }
        Ok(settings)
    }

    fn harness(
        &mut self,
        harness: &Harness,
        supplies: &[SupplySettings],
    ) -> Result<HarnessSettings> {
        let Harness {
            file,
            files,
            build,
            run,
            pace,
            time,
            supplied,
            is_stand_in,
            stand_in_names: _,
            missing,
        } = harness;
        let supplies = if missing.is_empty() && !supplied.is_empty() {
            self.files.graft(SUPPLIED, supplied);
            let mut supply = merged_supply();
            if *is_stand_in {
                supply.stand_in = Some(SUPPLIED.to_owned());
            } else {
                supply.path = Some(SUPPLIED.to_owned());
            }
            vec![supply]
        } else {
            supplies.iter().map(without_location).collect()
        };
        Ok(HarnessSettings {
            file: file.clone(),
            files: self.add_files(HARNESS, files),
            build: join_commands(build)?,
            run: join_command(run)?,
            pace: Some(*pace),
            time: time.map(|time| u16::try_from(time.as_secs())).transpose()?,
            supplies,
        })
    }
}

/// Writes a `[[language]]`.
pub fn language(language: &AddedLanguage) -> Result<LanguageSettings> {
    let AddedLanguage { name, endings, build, run } = language;
    Ok(LanguageSettings {
        name: Spanned::new(0..0, name.clone()),
        endings: Strings::Many(endings.clone()),
        build: join_commands(build)?,
        run: join_command(run)?,
    })
}

/// One supply that stands for the files of all the original ones.
fn merged_supply() -> SupplySettings {
    SupplySettings {
        name: "course".to_owned(),
        about: "the course's files".to_owned(),
        files: Strings::One("**".to_owned()),
        path: None,
        stand_in: None,
    }
}

/// A supply that the recipient must find for themselves, because the copy does not hold it.
fn without_location(supply: &SupplySettings) -> SupplySettings {
    let SupplySettings { name, about, files, path: _, stand_in: _ } = supply.clone();
    SupplySettings { name, about, files, path: None, stand_in: None }
}

fn join_commands(commands: &[Vec<String>]) -> Result<Strings> {
    let lines = commands.iter().map(|words| join_command(words)).collect::<Result<_>>()?;
    Ok(Strings::Many(lines))
}

/// A line that splits into these words. No shell runs it, so `{program}` needs no quotes.
fn join_command(words: &[String]) -> Result<String> {
    let mut written = Vec::new();
    for word in words {
        let reads_as_itself = shlex::split(word) == Some(vec![word.clone()]);
        if reads_as_itself {
            written.push(word.clone());
        } else {
            written.push(shlex::try_quote(word)?.into_owned());
        }
    }
    Ok(written.join(" "))
}
