//! Turns a package's test groups into parts.

use anyhow::{Result, ensure};
use serde_norway::Value;

use super::{Draft, read_yaml, words};
use crate::model::{extension, parent};
use crate::suite::source::SuiteSource;

const SAMPLE: &str = "data/sample";
const SECRET: &str = "data/secret";
const TOTAL_POINTS: f64 = 100.0;
/// What the samples are worth in a problem that has no scores of its own.
const SAMPLE_POINTS: f64 = 10.0;

/// A folder of cases that becomes a part.
pub struct Group {
    folder: String,
    /// Whether the cases in its subfolders are its own too.
    is_recursive: bool,
    /// Its settings, and then those that it inherits.
    settings: Vec<Value>,
    /// `None` for an advisory part.
    points: Option<f64>,
    is_all_or_nothing: bool,
}

impl Group {
    /// The words of the nearest setting that has one of these names.
    fn flags(&self, names: [&str; 2]) -> Vec<String> {
        let mut values =
            self.settings.iter().flat_map(|settings| names.map(|name| &settings[name]));
        values.find(|value| !value.is_null()).map(words).unwrap_or_default()
    }

    /// The most that it scores, if the package says.
    fn stated_points(&self, cases: usize) -> Option<f64> {
        let own = &self.settings[0];
        let top_of_range = words(&own["range"]).get(1).and_then(|top| top.parse().ok());
        let each_case = self.settings.iter().find_map(|settings| settings["accept_score"].as_f64());
        let accepted = each_case
            .map(|score| if self.is_all_or_nothing { score } else { score * cases as f64 });
        let stated = own["max_score"].as_f64().or(own["scoring"]["score"].as_f64());
        stated.or(top_of_range.filter(|top: &f64| top.is_finite())).or(accepted)
    }

    fn takes_the_minimum(&self) -> bool {
        let own = &self.settings[0];
        let rules = [
            words(&own["score_aggregation"]),
            words(&own["scoring"]["aggregation"]),
            self.flags(["grader_flags"; 2]),
        ];
        match rules
            .concat()
            .iter()
            .find(|rule| ["min", "pass-fail", "sum", "avg"].contains(&rule.as_str()))
        {
            Some(rule) => rule == "min" || rule == "pass-fail",
            // The later formats make a subgroup pass or fail, and the legacy one adds up.
            None => self.folder != SECRET && self.flags(["accept_score"; 2]).is_empty(),
        }
    }
}

/// The samples, and each group of secret cases. `has_scores` is for a problem of type `scoring`.
pub fn read(source: &SuiteSource, has_scores: bool) -> Result<Vec<Group>> {
    let inputs = source.matching("data/**/*.in")?;
    let mut groups = Vec::new();
    let mut sizes: Vec<usize> = Vec::new();
    for input in &inputs {
        let Some(folder) = group_folder(input) else { continue };
        if let Some(place) = groups.iter().position(|group: &Group| group.folder == folder) {
            sizes[place] += 1;
            continue;
        }
        let mut group = Group {
            settings: settings_of(source, &folder)?,
            is_recursive: folder != SECRET,
            folder,
            points: None,
            is_all_or_nothing: false,
        };
        group.is_all_or_nothing = has_scores && group.folder != SAMPLE && group.takes_the_minimum();
        groups.push(group);
        sizes.push(1);
    }
    let samples = groups.iter().filter(|group| group.folder == SAMPLE).count();
    ensure!(groups.len() > samples, "{SECRET} has no .in files");
    let mut shared = TOTAL_POINTS;
    let mut sharing = Vec::new();
    for (group, cases) in groups.iter_mut().zip(sizes) {
        group.points = match (group.folder == SAMPLE, has_scores) {
            (true, true) => continue,
            (true, false) => Some(SAMPLE_POINTS),
            (false, true) => group.stated_points(cases),
            (false, false) => None,
        };
        shared -= group.points.unwrap_or_default();
        if group.points.is_none() {
            sharing.push(group);
        }
    }
    let each = shared.max(0.0) / sharing.len() as f64;
    for group in sharing {
        group.points = Some(each);
    }
    Ok(groups)
}

/// `data/sample`, `data/secret`, or a folder directly in that.
fn group_folder(input: &str) -> Option<String> {
    let names: Vec<_> = parent(input).split('/').take(3).collect();
    match names[..] {
        [_, "sample", ..] => Some(SAMPLE.to_owned()),
        [_, "secret", ..] => Some(names.join("/")),
        _ => None,
    }
}

fn settings_of(source: &SuiteSource, mut folder: &str) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    while !folder.is_empty() {
        let newer = read_yaml(source, &format!("{folder}/test_group.yaml"))?;
        all.push(if newer.is_null() {
            read_yaml(source, &format!("{folder}/testdata.yaml"))?
        } else {
            newer
        });
        folder = parent(folder);
    }
    Ok(all)
}

/// The flags of the output validator. A suite has one judge, so those of the last group are used.
pub fn output_flags(groups: &[Group], draft: &mut Draft) -> Vec<String> {
    let mut all: Vec<_> = groups
        .iter()
        .map(|group| group.flags(["output_validator_flags", "output_validator_args"]))
        .collect();
    all.dedup();
    if all.len() > 1 {
        draft.remarks.push(
            "The groups have different output validator flags. All of them get the last group's."
                .to_owned(),
        );
    }
    all.pop().unwrap_or_default()
}

/// Adds a part for each group, and copies its cases.
pub fn add_parts(
    draft: &mut Draft,
    source: &SuiteSource,
    groups: &[Group],
    interactor: Option<&str>,
    has_validator: bool,
) -> Result<()> {
    for group in groups {
        let files = format!("{}/{}*", group.folder, if group.is_recursive { "**/" } else { "" });
        for path in source.matching(&files)? {
            if matches!(extension(&path).as_str(), "in" | "ans") {
                draft.files.insert(&path, source.read(&path)?);
            }
        }
        draft.line("\n[[part]]");
        draft.set("name", group.folder.trim_start_matches("data/").trim_start_matches("secret/"));
        match group.points {
            Some(points) => draft.line(&format!("points = {points}")),
            None => draft.set("advisory", true),
        }
        if group.is_all_or_nothing {
            draft.set("scoring", "all-or-nothing");
        }
        if group.folder != SAMPLE {
            draft.set("hidden", true);
        }
        draft.set("cases", format!("{files}.in"));
        // To Kattis, any other status is a run-time error.
        draft.set("exit", 0);
        let validator_args = group.flags(["input_validator_flags", "input_validator_args"]);
        if has_validator && !validator_args.is_empty() {
            draft.set("validator_args", validator_args);
        }
        if let Some(interactor) = interactor {
            draft.line(&format!("interactor = {interactor}"));
        }
    }
    Ok(())
}
