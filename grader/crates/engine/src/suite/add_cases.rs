//! Adds cases to a suite on disk, as files that their part's own patterns find.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;

use super::hash::answer_path;
use super::read::SuiteReader;
use super::{SETTINGS_FILE, SuiteOverrides};
use crate::calls::{routines_used, tidy};
use crate::files::write_whole;
use crate::problem::Catalog;
use model::text::{decode, quote};
use model::{Case, Part, Suite, extension, fingerprint};

/// A case to add.
pub struct NewCase<'a> {
    /// The name of its part.
    pub part: &'a str,
    pub case: &'a Case,
    /// What found it, such as `class`. Its name starts with this.
    pub origin: &'static str,
}

/// Files that have been written, each with what it held before.
#[derive(Default)]
struct Changes(Vec<(PathBuf, Option<Vec<u8>>)>);

/// The part for a case that was found for the part `name`. Where students' cases are scored, a
/// visible one could be handed back for points. So it is a hidden part that runs the case alike, if any does.
pub fn part_for_new_case(suite: &Suite, name: &str, case: &Case) -> String {
    let routines = |case: &Case| {
        let signatures = suite.signatures.as_ref()?;
        routines_used(signatures, &decode(&case.run.stdin)).ok()
    };
    let is_at_stake = suite.parts.iter().any(|it| it.check.facts().runs_student_cases);
    let own = suite.parts.iter().find(|it| it.name == name && !it.hidden && is_at_stake);
    let hidden = own.and_then(|own| {
        suite.cases().find(|(part, other)| {
            (part.hidden
                && !part.advisory
                && !part.bonus
                && part.lists_calls() == own.lists_calls())
                && (&part.program, &part.validator_args) == (&own.program, &own.validator_args)
                && (&part.args, part.exit, &part.values) == (&own.args, own.exit, &own.values)
                && other.run.args == case.run.args
                && (!own.lists_calls()
                    || routines(other)
                        .zip(routines(case))
                        .is_some_and(|it| !it.0.is_disjoint(&it.1)))
        })
    });
    hidden.map_or(name, |it| &it.0.name).to_owned()
}

/// Writes each input and its answer, and returns the inputs' paths. An error changes no file.
pub fn add_cases(catalog: &Catalog, name: &Path, inputs: &[NewCase]) -> Result<Vec<PathBuf>> {
    let mut changes = Changes::default();
    let added: Result<Vec<_>> =
        inputs.iter().map(|input| add_case(catalog, name, input, &mut changes)).collect();
    if added.is_err() {
        changes.undo()?;
    }
    added.context("no case was added, so add them by hand")
}

fn add_case(
    catalog: &Catalog,
    name: &Path,
    input: &NewCase,
    changes: &mut Changes,
) -> Result<PathBuf> {
    let reader = SuiteReader::open(catalog, name)?;
    let settings_path =
        reader.source.on_disk(SETTINGS_FILE).context("a built-in suite cannot change")?;
    let index = reader.settings.parts.iter().position(|part| part.name == input.part);
    let index = index.with_context(|| format!("there is no part {}", quote(input.part)))?;
    let answer = input.case.answer().and_then(|golden| golden.bytes.clone()).unwrap_or_default();
    if let Some(list) = reader.span_of_part_key(index, "calls") {
        let call = toml::Value::from(decode(&input.case.run.stdin).trim_end());
        let mut text = decode(&fs::read(&settings_path)?);
        let gap = if text[list.clone()].contains("\r\n") {
            "\r\n    "
        } else if text[list.clone()].contains('\n') {
            "\n    "
        } else {
            ""
        };
        text.insert_str(
            list.start + 1,
            &format!("{gap}{call},{}", if gap.is_empty() { " " } else { "" }),
        );
        changes.write(&settings_path, text.into())?;
        let path = settings_path
            .with_file_name(answer_path(tidy(&decode(&input.case.run.stdin)).as_bytes()));
        return changes.write(&path, answer).map(|()| settings_path);
    }
    let (inputs, outputs) = match patterns(&reader.settings.parts[index]) {
        Some(patterns) => patterns,
        None => {
            let folder = format!("from-{}/{}", input.origin, &fingerprint(&input.part)[..6]);
            let name_end = reader.span_of_part_key(index, "name").expect("a part has a name").end;
            let text = with_pattern(&decode(&fs::read(&settings_path)?), name_end, &folder);
            changes.write(&settings_path, text.into())?;
            (format!("{folder}/*.in"), format!("{folder}/*.out"))
        }
    };
    let case_name = format!("{}-{}", input.origin, &fingerprint(&input.case.run)[..6]);
    let [input_path, output_path] = [inputs, outputs]
        .map(|pattern| settings_path.with_file_name(pattern.replace('*', &case_name)));
    changes.write(&input_path, input.case.run.stdin.clone())?;
    changes.write(&output_path, answer)?;

    let suite = SuiteReader::open(catalog, name)?.read(&SuiteOverrides::default())?;
    ensure!(
        has_case(&suite, input),
        "the part {} would not run {} as the hunt did",
        quote(input.part),
        input_path.display()
    );
    Ok(input_path)
}

/// The part's patterns for inputs and for golden files, each with one `*`.
fn patterns(part: &Part) -> Option<(String, String)> {
    if let (Some(inputs), Some(outputs)) = (&part.inputs, &part.outputs) {
        return Some((inputs.clone(), outputs.clone()));
    }
    for pattern in &part.case_patterns {
        let inputs = pattern.replace("**/", "");
        let is_simple = inputs.matches('*').count() == 1 && !inputs.contains(['?', '[', '{']);
        if is_simple {
            let base = inputs[..inputs.len() - extension(&inputs).len()].trim_end_matches('.');
            let outputs = format!("{base}.out");
            return Some((inputs, outputs));
        }
    }
    None
}

/// The text of `assignment.toml`, with new patterns on the lines after the part's name.
fn with_pattern(text: &str, name_end: usize, folder: &str) -> String {
    let line_end = text[name_end..].find('\n').map_or(text.len(), |offset| name_end + offset + 1);
    let (before, after) = text.split_at(line_end);
    let ending = if before.ends_with("\r\n") { "\r\n" } else { "\n" };
    format!("{before}inputs = \"{folder}/*.in\"{ending}outputs = \"{folder}/*.out\"{ending}{after}")
}

fn has_case(suite: &Suite, input: &NewCase) -> bool {
    suite.cases().any(|(part, case)| part.name == input.part && case.run == input.case.run)
}

impl Changes {
    fn write(&mut self, path: &Path, bytes: Bytes) -> Result<()> {
        self.0.push((path.to_owned(), fs::read(path).ok()));
        write_whole(path, bytes)
    }

    fn undo(self) -> Result<()> {
        for (path, before) in self.0.into_iter().rev() {
            match before {
                Some(bytes) => write_whole(&path, bytes)?,
                None if path.exists() => fs::remove_file(path)?,
                None => {}
            }
        }
        Ok(())
    }
}
