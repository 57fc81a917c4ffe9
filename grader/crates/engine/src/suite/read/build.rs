//! Reads `[build]`.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::place::about;
use super::{check_program_name, harness, languages, limits, split_command, split_commands};
use crate::suite::SuiteOverrides;
use crate::suite::schema::BuildSettings;
use crate::suite::source::SuiteSource;
use model::{AddedLanguage, BuildSpec, LANGUAGES, Language, Limits, Tree};

/// How to build `program`, with the starter files and the harness that the settings name.
pub fn read(
    source: &SuiteSource,
    program: &str,
    settings: &BuildSettings,
    added_languages: Vec<AddedLanguage>,
    overrides: &SuiteOverrides,
) -> Result<BuildSpec> {
    check_program_name(program)?;
    Ok(BuildSpec {
        program: program.to_owned(),
        compile: compile_lines(settings)?,
        command: settings.command.clone(),
        run: settings.run.as_deref().map(split_command).transpose()?,
        makefile: settings.makefile,
        languages: languages::accepted(&settings.languages, &added_languages)?,
        added_languages,
        other_programs: settings.other_programs.clone(),
        provided: source.read_matching(settings.provided.as_slice())?,
        provided_fallback: source.read_matching(settings.provided_fallback.as_slice())?,
        protected: source.read_matching(settings.protected.as_slice())?,
        included: included(source, settings).map_err(about("include"))?,
        limits: limits::read(&settings.limits, Limits::BUILD)?,
        passes_args: settings.pass_args.unwrap_or(true),
        harness: harness::read(source, settings.harness.as_ref(), overrides)?,
    })
}

fn included(source: &SuiteSource, settings: &BuildSettings) -> Result<Tree> {
    let Some(root) = &settings.include else { return Ok(Tree::default()) };
    let files = source.read_matching(&[format!("{}/**", root.trim_end_matches('/'))])?;
    for path in files.paths() {
        let folder = path.split_once('/').map_or("", |(folder, _)| folder);
        ensure!(
            folder == "default" || LANGUAGES.iter().any(|spec| spec.language.key() == folder),
            "{path} should be in a folder called c, cpp, java, python, rust, shell or default"
        );
    }
    Ok(files)
}

fn compile_lines(settings: &BuildSettings) -> Result<BTreeMap<Language, Vec<Vec<String>>>> {
    let mut compile = BTreeMap::new();
    for (language, lines) in [
        (Language::C, settings.c.as_slice()),
        (Language::Cpp, settings.cpp.as_slice()),
        (Language::Java, settings.java.as_slice()),
        (Language::Rust, settings.rust.as_slice()),
    ] {
        if !lines.is_empty() {
            compile.insert(language, split_commands(lines)?);
        }
    }
    Ok(compile)
}
