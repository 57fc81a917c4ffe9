//! Reads `data/`: its folders and cases, each with the settings that it has or inherits.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::keys::{CaseKeys, GroupKeys, parse};
use super::package::Package;
use model::{Invocation, extension, stem};

pub const SAMPLE: &str = "data/sample";
pub const SECRET: &str = "data/secret";
const SETTINGS_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];

/// A folder of cases. It may be a test group, or only a way to keep files tidy.
pub struct Folder {
    pub path: String,
    /// The path of its own settings, if it has any.
    pub file: Option<String>,
    /// Its own settings, and those that it inherits.
    pub keys: GroupKeys,
    pub cases: Vec<PackageCase>,
    /// In the order of their names. Each has a case somewhere in it.
    pub folders: Vec<Folder>,
}

/// One test case.
pub struct PackageCase {
    /// The path of its files, without their endings.
    pub base: String,
    pub args: Vec<String>,
    pub output_validator_args: Vec<String>,
    pub input_validator_args: Value,
    /// Whether it has a folder of files for the program.
    pub has_files: bool,
    /// Whether a student who fails it is to be shown the case, or a hint.
    pub has_feedback: bool,
}

impl Folder {
    /// Its cases, and those of the folders in it.
    pub fn all_cases(&self) -> Vec<&PackageCase> {
        self.cases.iter().chain(self.folders.iter().flat_map(Folder::all_cases)).collect()
    }

    /// Itself, and every folder under it.
    pub fn all_folders(&self) -> Vec<&Folder> {
        [self].into_iter().chain(self.folders.iter().flat_map(Folder::all_folders)).collect()
    }

    /// The folder directly in it that has this path.
    pub fn child(&self, path: &str) -> Option<&Folder> {
        self.folders.iter().find(|folder| folder.path == path)
    }

    /// Where its settings are, or would be, for a message.
    pub fn place(&self) -> String {
        self.file.as_ref().unwrap_or(&self.path).clone()
    }
}

/// Reads `data/`. Files whose names the format does not allow are added to `ignored`.
pub fn read(package: &Package, ignored: &mut Vec<String>) -> Result<Folder> {
    let mut data = settings_of(package, "data", &GroupKeys::default())?;
    for path in [SAMPLE, SECRET] {
        data.folders.extend(read_folder(package, path, &data.keys, ignored)?);
    }
    ensure!(data.child(SECRET).is_some(), "{SECRET} has no .in files");
    Ok(data)
}

/// `None` if there is no case in it.
fn read_folder(
    package: &Package,
    path: &str,
    inherited: &GroupKeys,
    ignored: &mut Vec<String>,
) -> Result<Option<Folder>> {
    let mut folder = settings_of(package, path, inherited)?;
    let inside = package.paths_in(path).into_iter();
    let names: BTreeSet<_> = inside
        .map(|rest| rest.split_once('/').map_or((rest, false), |(name, _)| (name, true)))
        .collect();
    for (name, is_folder) in names {
        let child = format!("{path}/{name}");
        let base = format!("{path}/{}", stem(name));
        let has_input = package.find(&format!("{base}.in")).is_some();
        let is_settings = SETTINGS_FILES.iter().any(|file| file.eq_ignore_ascii_case(name));
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)) {
            ignored.push(child);
            continue;
        }
        match (extension(name).as_str(), is_folder) {
            ("in", false) => folder.cases.push(read_case(package, base, &folder.keys)?),
            ("yaml", false) if is_settings => {}
            ("yml", false) => bail!("{child} should end in .yaml"),
            ("yaml", false) | ("files", true) => {
                ensure!(has_input, "{child} belongs to no case, because there is no {base}.in");
            }
            (_, true) => {
                folder.folders.extend(read_folder(package, &child, &folder.keys, ignored)?);
            }
            _ => {}
        }
    }
    if !folder.cases.is_empty() || !folder.folders.is_empty() {
        return Ok(Some(folder));
    }
    ensure!(folder.keys.max_score.is_none(), "{} has a `max_score`, and no cases", folder.place());
    Ok(None)
}

/// The folder at `path`, with only its settings.
fn settings_of(package: &Package, path: &str, inherited: &GroupKeys) -> Result<Folder> {
    let mut files =
        SETTINGS_FILES.iter().filter_map(|name| package.find(&format!("{path}/{name}")));
    let file = files.next();
    ensure!(files.next().is_none(), "{path} has both {}", SETTINGS_FILES.join(" and "));
    let mut keys = GroupKeys::default();
    if let Some(file) = file {
        keys = parse(file, &package.read_with_constants(file)?)?;
        check_can_be_obeyed(&keys).context(file.to_owned())?;
    }
    if let Some(draft) = keys.scoring.take() {
        keys.max_score = keys.max_score.or(draft.score);
        keys.score_aggregation = keys.score_aggregation.or(draft.aggregation);
        keys.require_pass = keys.require_pass.or(draft.require_pass);
    }
    let above = inherited.clone();
    keys.on_reject = keys.on_reject.or(above.on_reject);
    keys.grader_flags = keys.grader_flags.or(above.grader_flags);
    keys.accept_score = keys.accept_score.or(above.accept_score);
    keys.range = keys.range.or(above.range);
    keys.args = keys.args.or(above.args);
    keys.input_validator_args = keys.input_validator_args.or(above.input_validator_args);
    keys.output_validator_args = keys.output_validator_args.or(above.output_validator_args);
    keys.full_feedback = keys.full_feedback.or(above.full_feedback);
    let (path, file) = (path.to_owned(), file.map(String::from));
    Ok(Folder { path, file, keys, cases: Vec::new(), folders: Vec::new() })
}

fn check_can_be_obeyed(keys: &GroupKeys) -> Result<()> {
    for (key, is_set) in [
        ("static_validation_score", keys.static_validation_score.is_some()),
        ("static_validator_args", keys.static_validator_args.is_some()),
    ] {
        ensure!(!is_set, "`{key}`: the grader runs no static validator; a [[rule]] may do instead");
    }
    ensure!(
        keys.grading.as_deref().is_none_or(|grading| grading == "default"),
        "`grading` must be default, because the grader does not run a package's graders/"
    );
    ensure!(
        keys.reject_score.is_none_or(|score| score == 0.0),
        "`reject_score` must be 0, because a failed case earns nothing in a suite"
    );
    Ok(())
}

fn read_case(package: &Package, base: String, group: &GroupKeys) -> Result<PackageCase> {
    let own: CaseKeys = match package.find(&format!("{base}.yaml")) {
        Some(file) => parse(file, &package.source.read(file)?)?,
        None => CaseKeys::default(),
    };
    let group = group.clone();
    let args = own.args.or(group.args).unwrap_or_default().0;
    ensure!(
        Invocation::new(&args, "").filled_args() == args,
        "{base}: `args` cannot hold {{input}} or {{output}}, which stand for files in a suite"
    );
    let shows_case = own.full_feedback.or(group.full_feedback).is_some_and(|value| value == true);
    let output_validator_args = own.output_validator_args.or(group.output_validator_args);
    let input_validator_args = own.input_validator_args.or(group.input_validator_args);
    Ok(PackageCase {
        args,
        output_validator_args: output_validator_args.unwrap_or_default().0,
        input_validator_args: input_validator_args.unwrap_or_default(),
        has_files: !package.paths_in(&format!("{base}.files")).is_empty(),
        has_feedback: shows_case
            || own.hint.is_some()
            || package.find(&format!("{base}.hint")).is_some(),
        base,
    })
}
