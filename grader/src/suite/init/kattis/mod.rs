//! Makes a suite from a Kattis problem package, in the legacy format or a later one.

mod groups;
mod programs;

use anyhow::{Context, Result, ensure};
use serde_norway::Value;

use super::Draft;
use crate::suite::source::SuiteSource;
use crate::text::decode;

/// The file that makes a folder a package.
pub const SETTINGS: &str = "problem.yaml";
/// In seconds. Kattis works a limit out from the accepted submissions, where a package has none.
const USUAL_TIME_LIMIT: f64 = 2.0;

/// The suite for the package in `source`, a folder called `name`.
pub fn convert(source: &SuiteSource, name: &str) -> Result<Draft> {
    let problem = read_yaml(source, SETTINGS)?;
    let kinds = [words(&problem["type"]), words(&problem["validation"])].concat();
    let has_kind = |kind: &str| kinds.iter().any(|word| word == kind);
    for kind in ["multi-pass", "submit-answer"] {
        ensure!(!has_kind(kind), "the grader cannot run a {kind} problem");
    }
    let mut draft = Draft::default();
    draft.start(name, name);
    if let Some(title) = problem["name"].as_str().or(problem["name"]["en"].as_str()) {
        draft.set("title", title);
    }
    programs::add_examples(&mut draft, source)?;
    let has_validator = programs::add_input_validator(&mut draft, source)?;
    let output_validator = programs::add_output_validator(&mut draft, source)?;
    let groups = groups::read(source, has_kind("scoring"))?;
    let flags =
        [words(&problem["validator_flags"]), groups::output_flags(&groups, &mut draft)].concat();
    let mut interactor = None;
    match output_validator {
        Some(program) if has_kind("interactive") => interactor = Some(table(&program, &flags)),
        Some(program) => {
            draft.set("judge", "checker");
            draft.line(&format!("checker = {}", table(&program, &flags)));
        }
        None => {
            ensure!(!has_kind("interactive") && !has_kind("custom"), "it has no output validator");
            add_default_judge(&mut draft, &flags)?;
        }
    }
    add_limits(&mut draft, source, &problem["limits"])?;
    groups::add_parts(&mut draft, source, &groups, interactor.as_deref(), has_validator)?;
    for folder in ["graders", "include"].into_iter().filter(|folder| source.is_folder(folder)) {
        draft.remarks.push(format!("The package's {folder}/ is not used."));
    }
    Ok(draft)
}

/// The settings in a file. A missing or empty file has none.
fn read_yaml(source: &SuiteSource, path: &str) -> Result<Value> {
    let text = decode(&source.read_optional(path)?.unwrap_or_default());
    serde_norway::from_str(&text).with_context(|| source.show(path))
}

/// The words of a setting that is a line or a list.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::String(line) => line.split_whitespace().map(String::from).collect(),
        Value::Number(number) => vec![number.to_string()],
        Value::Sequence(items) => items.iter().flat_map(words).collect(),
        _ => Vec::new(),
    }
}

fn table(program: &str, flags: &[String]) -> String {
    let mut keys = format!("convention = \"kattis\", program = {}", toml::Value::from(program));
    if !flags.is_empty() {
        keys += &format!(", args = {}", toml::Value::from(flags.to_vec()));
    }
    format!("{{ {keys} }}")
}

/// The judge that is nearest to Kattis's default output validator with these flags.
fn add_default_judge(draft: &mut Draft, flags: &[String]) -> Result<()> {
    let has = |flag: &str| flags.iter().any(|word| word == flag);
    let mut tolerance: Option<f64> = None;
    for pair in flags.windows(2).filter(|pair| pair[0].ends_with("_tolerance")) {
        let amount = pair[1].parse().with_context(|| format!("{} is not a number", pair[1]))?;
        tolerance = Some(tolerance.unwrap_or_default().max(amount));
    }
    let is_exact = has("space_change_sensitive") && tolerance.is_none();
    draft.set("judge", if is_exact { "exact" } else { "tokens" });
    if !has("case_sensitive") {
        draft.set("ignore_case", true);
    }
    if let Some(tolerance) = tolerance {
        draft.set("tolerance", tolerance);
        if !has("float_tolerance") {
            draft
                .remarks
                .push("`tolerance` allows both an absolute and a relative error.".to_owned());
        }
    }
    Ok(())
}

fn add_limits(draft: &mut Draft, source: &SuiteSource, limits: &Value) -> Result<()> {
    let mut time = limits["time_limit"].as_f64();
    for path in [".timelimit", "domjudge-problem.ini"] {
        let text = decode(&source.read_optional(path)?.unwrap_or_default());
        let stated = text
            .lines()
            .map(|line| line.trim_start_matches("timelimit").trim_matches([' ', '=', '\'', '"']));
        time = time.or(stated.into_iter().find_map(|number| number.parse().ok()));
    }
    if time.is_none() {
        draft
            .remarks
            .push(format!("The package states no time limit, so it is {USUAL_TIME_LIMIT} s."));
    }
    draft.line("\n[limits]");
    draft.set("time", time.unwrap_or(USUAL_TIME_LIMIT));
    for key in ["memory", "output"] {
        if let Some(mebibytes) = limits[key].as_i64() {
            draft.set(key, mebibytes);
        }
    }
    Ok(())
}
