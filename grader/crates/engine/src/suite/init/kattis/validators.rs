//! Copies a package's input and output validators, and chooses the suite's judge.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::SuiteDraft;
use super::groups::PackageCase;
use super::keys::words;
use super::package::Package;
use super::scores::GroupPart;
use crate::build::sources::mentions_main;
use model::text::{as_utf8, list};
use model::{Checker, Convention, Language, SuiteProgram, Tree, depth, is_write_up, parent, stem};

const DEFAULT_VALIDATOR: &str = include_str!("default_validator.c");
const DEFAULT_VALIDATOR_PATH: &str = "checker/default_validator.c";
const TOLERANCES: [&str; 3] =
    ["float_tolerance", "float_absolute_tolerance", "float_relative_tolerance"];

/// How the suite judges its cases.
pub struct Judging {
    /// The value of each part's `interactor`.
    pub interactor: Option<toml::Value>,
    /// Whether the cases differ in their `output_validator_args`.
    args_differ: bool,
}

impl Judging {
    /// The arguments that this case adds to those of the checker.
    pub fn own_args<'a>(&self, case: &'a PackageCase) -> &'a [String] {
        if self.args_differ { &case.output_validator_args } else { &[] }
    }
}

/// The input validator that the suite uses.
pub struct InputValidator {
    /// What the package calls it.
    name: String,
}

impl InputValidator {
    /// The arguments that it gets for a case.
    pub fn args(&self, case: &PackageCase) -> Vec<String> {
        let setting = &case.input_validator_args;
        let is_own = |name: &str| stem(name) == stem(&self.name);
        let own = match setting.as_object() {
            None => Some(setting),
            // The legacy format's map has the keys `name` and `flags`.
            Some(map) if setting["name"].as_str().is_some_and(is_own) => map.get("flags"),
            Some(map) => map.iter().find(|(name, _)| is_own(name)).map(|(_, args)| args),
        };
        [own.map(words).unwrap_or_default(), case.args.clone()].concat()
    }
}

/// Each program in a folder, by name: a file, or a folder of files.
pub fn programs(files: &Tree) -> BTreeMap<String, Tree> {
    let mut programs: BTreeMap<String, Tree> = BTreeMap::new();
    for (path, bytes) in files.files() {
        let (name, inside) = path.split_once('/').unwrap_or((path, path));
        programs.entry(name.to_owned()).or_default().insert(inside, bytes.clone());
    }
    programs
}

/// The language of a source file, if the grader can build it.
pub fn language_of(path: &str, bytes: &[u8]) -> Option<Language> {
    let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_python_2 =
        first_line.starts_with(b"#!") && first_line.trim_ascii_end().ends_with(b"python2");
    Language::of(path).filter(|&language| language != Language::Assembly && !is_python_2)
}

/// Adds the first input validator that the suite can run.
pub fn add_input_validator(
    draft: &mut SuiteDraft,
    package: &Package,
    parts: &[GroupPart],
) -> Result<Option<InputValidator>> {
    let mut files = package.programs_in("input_format_validators")?;
    files.graft("", &package.programs_in("input_validators")?);
    let mut used = None;
    let mut unused = Vec::new();
    for (name, program) in programs(&files) {
        let validator = InputValidator { name };
        // A suite gives its validator the same arguments for every case of a part.
        let suits = |part: &GroupPart| {
            part.cases.iter().all(|case| validator.args(case) == validator.args(part.cases[0]))
        };
        match as_suite_program(program) {
            Ok(SuiteProgram { main, files: own }) if used.is_none() && parts.iter().all(suits) => {
                // A program of one file may use a header or a module beside it.
                if files.get(&validator.name).is_some() {
                    draft.files.graft("validator", &files);
                }
                draft.files.graft("validator", &own);
                draft.set("validator", format!("validator/{main}"));
                used = Some(validator);
            }
            _ => unused.push(validator.name),
        }
    }
    if !unused.is_empty() {
        draft.remarks.push(format!("These input validators are not run: {}.", list(unused, 8)));
    }
    Ok(used)
}

/// Copies the output validator, and returns the path of its main file.
pub fn add_output_validator(draft: &mut SuiteDraft, package: &Package) -> Result<Option<String>> {
    let mut folders = ["output_validator", "output_validators"].into_iter();
    let Some(folder) = folders.find(|folder| !package.paths_in(folder).is_empty()) else {
        let is_needed = package.is("interactive") || package.is("custom");
        ensure!(!is_needed, "it has no output validator");
        return Ok(None);
    };
    if package.is("default") {
        return Ok(None);
    }
    let mut files = package.programs_in(folder)?;
    let code: Vec<_> = files.paths().filter(|path| !is_write_up(path)).collect();
    if let Some(inner) = code.first().map(|path| parent(path)).filter(|inner| !inner.is_empty())
        && code.iter().all(|path| parent(path) == inner)
    {
        files = files.subtree(inner);
    }
    let SuiteProgram { main, files } =
        as_suite_program(files).with_context(|| format!("cannot make one checker of {folder}/"))?;
    draft.files.graft("checker", &files);
    Ok(Some(format!("checker/{main}")))
}

/// A validator as a suite has it: one main file, with its headers or modules beside it.
fn as_suite_program(mut files: Tree) -> Result<SuiteProgram> {
    let has_only_run = files.paths().filter(|path| !is_write_up(path)).eq(["run"]);
    if has_only_run && files.get("run").is_some_and(|script| script.starts_with(b"#!")) {
        return Ok(SuiteProgram { main: "run".to_owned(), files });
    }
    if let Some(script) = ["build", "run"].into_iter().find(|name| files.get(name).is_some()) {
        bail!("the grader does not run its `{script}` script: remove it, if the sources need none");
    }
    let sources = files.files().filter(|(path, bytes)| language_of(path, bytes).is_some());
    let sources: Vec<_> = sources.map(|(path, _)| path.to_owned()).collect();
    ensure!(!sources.is_empty(), "it has no program in C, C++, Java, Python 3 or Rust");
    // The only source file may get its `main` from a header.
    let is_main = |path: &&String| sources.len() == 1 || mentions_main(&files, path);
    let mut mains: Vec<_> = sources.iter().filter(is_main).collect();
    if mains.len() > 1 {
        mains.retain(|path| ["__main__.py", "main.py"].contains(&path.as_str()));
    }
    let names = list(&sources, 8);
    let [main] = mains[..] else { bail!("exactly one of these should be its main file: {names}") };
    let language = Language::of(main);
    let is_native = matches!(language, Some(Language::C | Language::Cpp));
    let can_join = sources.len() == 1 || is_native || language == Some(Language::Python);
    ensure!(
        can_join && sources.iter().all(|path| depth(path) == 0 && Language::of(path) == language),
        "several source files must be in one folder, and all in C, C++ or Python: {names}"
    );
    if is_native {
        include_in(main, &sources, &mut files);
    }
    Ok(SuiteProgram { main: main.clone(), files })
}

/// Makes each other source file a header, which `main` includes.
fn include_in(main: &str, sources: &[String], files: &mut Tree) {
    let mut text = files.get(main).cloned().unwrap_or_default().to_vec();
    for path in sources.iter().filter(|path| *path != main) {
        let bytes = files.remove(path).unwrap_or_default();
        files.insert(format!("{path}.h"), bytes);
        text.extend(format!("\n#include \"{path}.h\"\n").bytes());
    }
    files.insert(main, text);
}

/// Sets the suite's judge. `validator` is the package's own output validator.
pub fn add_judge(
    draft: &mut SuiteDraft,
    package: &Package,
    validator: Option<&str>,
    cases: &[&PackageCase],
) -> Result<Judging> {
    let first = &cases[0].output_validator_args;
    let args_differ = cases.iter().any(|case| case.output_validator_args != *first);
    let mut judging = Judging { interactor: None, args_differ };
    let mut args = package.problem.validator_flags.0.clone();
    if !args_differ {
        args.extend_from_slice(first);
    }
    let checker = match validator {
        Some(program) => table(Convention::KattisPackage, program, args)?,
        None => {
            for case in cases {
                let flags = [&args, judging.own_args(case)].concat();
                check_default_flags(&flags).context(case.base.clone())?;
            }
            // Kattis ignores the case of A to Z only, and `ignore_case` that of every letter.
            if !args_differ
                && args.iter().all(|flag| flag == "case_sensitive")
                && (!args.is_empty() || has_only_ascii_answers(package, cases)?)
            {
                draft.set("judge", "tokens");
                draft.set("ignore_case", args.is_empty());
                return Ok(judging);
            }
            // The built-in judges forgive more than these flags do.
            draft.files.insert(DEFAULT_VALIDATOR_PATH, DEFAULT_VALIDATOR);
            table(Convention::Kattis, DEFAULT_VALIDATOR_PATH, args)?
        }
    };
    if package.is("interactive") {
        judging.interactor = Some(checker);
    } else {
        draft.set("judge", "checker");
        draft.set("checker", checker);
    }
    Ok(judging)
}

fn has_only_ascii_answers(package: &Package, cases: &[&PackageCase]) -> Result<bool> {
    for case in cases {
        if let Some(path) = package.find(&format!("{}.ans", case.base))
            && !as_utf8(&package.source.read(path)?).is_ascii()
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The value of `checker` or `interactor`.
fn table(convention: Convention, main: &str, args: Vec<String>) -> Result<toml::Value> {
    let program = SuiteProgram { main: main.to_owned(), files: Tree::default() };
    Ok(toml::Value::try_from(Checker { convention, program, args })?)
}

fn check_default_flags(flags: &[String]) -> Result<()> {
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        if TOLERANCES.contains(&flag.as_str()) {
            let amount = flags.next().and_then(|amount| amount.parse().ok());
            ensure!(matches!(amount, Some(0.0..f64::INFINITY)), "`{flag}` needs a number after it");
        } else if flag != "case_sensitive" && flag != "space_change_sensitive" {
            bail!("the default output validator has no flag `{flag}`");
        }
    }
    Ok(())
}
