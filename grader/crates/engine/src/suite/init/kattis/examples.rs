//! Turns `submissions/` into examples, with what `submissions.yaml` expects of each.

use anyhow::{Context, Result, bail, ensure};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::{Map, Value};

use super::SuiteDraft;
use super::keys::{parse, words};
use super::package::{Package, language};
use super::scores::{GroupPart, total};
use super::validators::{language_of, programs};
use model::text::list;
use model::{Language, Tree};

const SETTINGS: &str = "submissions/submissions.yaml";

/// The keys that say what a submission gets on some cases.
const RULE_KEYS: [&str; 5] = ["permitted", "required", "score", "message", "use_for_time_limit"];
const OTHER_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];

/// What the format expects in each folder, unless the package says otherwise.
const USUAL_RULES: &str = "
accepted: { permitted: [AC] }
rejected: { required: [RTE, TLE, WA] }
wrong_answer: { permitted: [AC, WA], required: [WA] }
time_limit_exceeded: { permitted: [AC, TLE], required: [TLE] }
run_time_error: { permitted: [AC, RTE], required: [RTE] }
brute_force: { permitted: [AC, RTE, TLE], required: [RTE, TLE] }
partially_accepted: { required: [RTE, TLE, WA] }
";

/// An example that must not run out of time, and so decides the time limit.
pub struct TimedExample {
    pub name: String,
    pub files: Tree,
    pub is_right: bool,
    cases: Vec<GlobMatcher>,
}

impl TimedExample {
    /// Whether its time counts on the case with this path.
    pub fn is_timed_on(&self, case: &str) -> bool {
        self.cases.iter().any(|glob| covers(glob, case.trim_start_matches("data/")))
    }
}

/// What `submissions.yaml` says about some submissions, on some cases.
struct VerdictRule {
    submissions: GlobMatcher,
    /// `None` for every case.
    cases: Option<GlobMatcher>,
    keys: Value,
}

impl VerdictRule {
    /// Whether the list of verdicts under `key` is there, and lacks `verdict`.
    fn excludes(&self, key: &str, verdict: &str) -> bool {
        !self.keys[key].is_null() && !words(&self.keys[key]).iter().any(|word| word == verdict)
    }

    /// The lowest and the highest score that it allows the whole submission.
    fn scores(&self) -> Option<(f64, f64)> {
        let score = &self.keys["score"];
        let range = score[0].as_f64().zip(score[1].as_f64());
        range.or(score.as_f64().map(|score| (score, score))).filter(|_| self.cases.is_none())
    }

    fn bounds_the_time(&self) -> bool {
        let choice = &self.keys["use_for_time_limit"];
        *choice == "lower" || (*choice != false && self.excludes("permitted", "TLE"))
    }
}

/// Adds each submission that the grader can build, and makes a right one the reference.
/// Returns those that decide the time limit, the right ones first.
pub fn add(
    draft: &mut SuiteDraft,
    package: &Package,
    parts: &[GroupPart],
) -> Result<Vec<TimedExample>> {
    let rules = read_rules(package, parts).context(SETTINGS)?;
    let allowed = package.languages()?;
    let has_scores = parts.iter().any(|part| part.full_score.is_some());
    let mut timed = Vec::new();
    let mut references = Vec::new();
    let mut left_out = Vec::new();
    for (path, files) in submissions(package)? {
        let rules: Vec<_> = rules.iter().filter(|rule| covers(&rule.submissions, &path)).collect();
        let language = language_used(&files, &rules).context(SETTINGS)?;
        let language = language.filter(|own| allowed.is_empty() || allowed.contains(own));
        let Some((language, is_right)) = language.zip(is_right(&rules, total(parts))) else {
            left_out.push(path);
            continue;
        };
        let expect = if is_right { "right" } else { "wrong" };
        let folder = draft.add_example(&path.replacen('/', "-", 1), expect, &files);
        // Where the validator gives scores, an accepted submission need not get them all.
        let is_full =
            |rule: &&VerdictRule| rule.scores().is_some_and(|(low, _)| low >= total(parts));
        if is_right && (!has_scores || rules.iter().any(is_full)) {
            let is_model = rules.iter().any(|rule| rule.keys["model_solution"] == true);
            references.push((!is_model, language, folder));
        }
        if !package.is_legacy() || is_right {
            let bounds = rules.iter().filter(|rule| rule.bounds_the_time());
            let cases = bounds.map(|rule| rule.cases.clone().map_or_else(|| glob("*"), Ok));
            timed.push(TimedExample {
                name: path,
                files,
                is_right,
                cases: cases.collect::<Result<_>>()?,
            });
        }
    }
    draft.set_some("reference", references.into_iter().min().map(|(_, _, folder)| folder));
    if !left_out.is_empty() {
        let names = list(left_out, 20);
        draft.remarks.push(format!("Left out, for their language or their folder: {names}."));
    }
    timed.sort_by_key(|example| !example.is_right);
    Ok(timed)
}

/// Each submission, with a path such as `accepted/sum.py`.
fn submissions(package: &Package) -> Result<Vec<(String, Tree)>> {
    let all = package.programs_in("submissions")?;
    let mut found = Vec::new();
    for folder in all.folders().filter(|folder| !folder.contains('/')) {
        let inside = programs(&all.subtree(folder)).into_iter();
        found.extend(inside.map(|(name, files)| (format!("{folder}/{name}"), files)));
    }
    Ok(found)
}

/// `None` if the grader cannot build it.
fn language_used(files: &Tree, rules: &[&VerdictRule]) -> Result<Option<Language>> {
    let by_ending = files.files().find_map(|(path, bytes)| language_of(path, bytes));
    match rules.iter().find_map(|rule| rule.keys["language"].as_str()) {
        Some(code) => Ok(language(code).context("`language`")?.and(by_ending)),
        None => Ok(by_ending),
    }
}

/// Whether it must get all `points`, or must not. `None` if the rules allow both.
fn is_right(rules: &[&VerdictRule], points: f64) -> Option<bool> {
    let must_lose = |rule: &&VerdictRule| {
        rule.excludes("required", "AC")
            || rule.excludes("permitted", "AC")
            || rule.scores().is_some_and(|(_, high)| high < points)
    };
    let must_pass =
        |rule: &&VerdictRule| rule.cases.is_none() && words(&rule.keys["permitted"]) == ["AC"];
    if rules.iter().any(must_lose) {
        Some(false)
    } else {
        rules.iter().any(must_pass).then_some(true)
    }
}

fn read_rules(package: &Package, parts: &[GroupPart]) -> Result<Vec<VerdictRule>> {
    let mut tables: Map<String, Value> = parse("the usual rules", USUAL_RULES.as_bytes())?;
    if let Some(path) = package.find(SETTINGS) {
        for (pattern, keys) in table_of(&parse("it is not valid", &package.source.read(path)?)?)? {
            let table = tables.entry(pattern).or_insert(Value::Null);
            for (key, value) in table_of(&keys)? {
                table[key] = value;
            }
        }
    }
    let cases = parts.iter().flat_map(|part| &part.cases);
    let cases: Vec<_> = cases.map(|case| case.base.trim_start_matches("data/")).collect();
    let mut rules = Vec::new();
    for (pattern, keys) in tables {
        let submissions = glob(&pattern)?;
        for (key, value) in table_of(&keys)? {
            if RULE_KEYS.contains(&key.as_str()) || OTHER_KEYS.contains(&key.as_str()) {
                continue;
            }
            let group = glob(&key)?;
            ensure!(
                key == "sample" || cases.iter().any(|case| covers(&group, case)),
                "{pattern} has `{key}`, which is neither a known key nor a test group"
            );
            for (inner, _) in table_of(&value)? {
                ensure!(RULE_KEYS.contains(&inner.as_str()), "{key} has the unknown key `{inner}`");
            }
            rules.push(VerdictRule {
                submissions: submissions.clone(),
                cases: Some(group),
                keys: value,
            });
        }
        rules.push(VerdictRule { submissions, cases: None, keys });
    }
    Ok(rules)
}

fn table_of(value: &Value) -> Result<Map<String, Value>> {
    match value {
        Value::Null => Ok(Map::new()),
        Value::Object(table) => Ok(table.clone()),
        _ => bail!("there should be keys in place of {}", words(value).join(" ")),
    }
}

fn glob(pattern: &str) -> Result<GlobMatcher> {
    let pattern = pattern.trim_end_matches('/');
    Ok(GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher())
}

/// Whether `glob` matches `path`, or a folder above it.
fn covers(glob: &GlobMatcher, path: &str) -> bool {
    glob.is_match(path) || path.match_indices('/').any(|(slash, _)| glob.is_match(&path[..slash]))
}
