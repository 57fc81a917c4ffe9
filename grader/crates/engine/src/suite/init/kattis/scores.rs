//! Turns a package's test groups into parts that score as the groups do.

use anyhow::{Context, Result, bail, ensure};

use super::groups::{Folder, PackageCase, SAMPLE, SECRET};
use super::keys::{Aggregation, GroupKeys, OnReject, Words};
use super::package::Package;

const TOTAL_POINTS: f64 = 100.0;
/// What the samples are worth in a problem that has no scores of its own.
const SAMPLE_POINTS: f64 = 10.0;

/// The legacy format's `grader_flags` for a group's score, and for its verdict.
const SCORE_FLAGS: [&str; 4] = ["sum", "avg", "min", "max"];
const VERDICT_FLAGS: [&str; 4] = ["worst_error", "first_error", "no_errors", "always_accept"];
const OTHER_FLAGS: [&str; 2] = ["ignore_sample", "accept_if_any_accepted"];

/// One part of the suite.
pub struct GroupPart<'a> {
    /// The folder that its cases are under.
    pub folder: &'a str,
    pub cases: Vec<&'a PackageCase>,
    /// `None` for an advisory part.
    pub points: Option<f64>,
    pub aggregation: Aggregation,
    /// The most that the output validator may give a case, if its scores count.
    pub full_score: Option<f64>,
    /// The folders of the parts that must be passed first.
    pub requires: Vec<&'a str>,
}

impl<'a> GroupPart<'a> {
    /// A part in which each of `cases` earns an equal share.
    fn new(folder: &'a Folder, cases: Vec<&'a PackageCase>, points: Option<f64>) -> GroupPart<'a> {
        let aggregation = Aggregation::Sum;
        let requires = Vec::new();
        GroupPart { folder: &folder.path, cases, points, aggregation, full_score: None, requires }
    }

    /// Its name in the suite.
    pub fn name(&self) -> &'a str {
        name_of(self.folder)
    }
}

/// The name of the part for a folder. It is without `secret/`, unless another part has that name.
pub fn name_of(folder: &str) -> &str {
    let name = folder.trim_start_matches("data/");
    let short = name.strip_prefix("secret/");
    short.filter(|short| !["sample", "secret"].contains(short)).unwrap_or(name)
}

/// The points of all of `parts`.
pub fn total(parts: &[GroupPart]) -> f64 {
    parts.iter().filter_map(|part| part.points).sum()
}

/// The parts for `data`. `has_validator` says whether the package has its own output validator.
pub fn parts<'a>(
    package: &Package,
    data: &'a Folder,
    has_validator: bool,
) -> Result<Vec<GroupPart<'a>>> {
    for folder in data.all_folders() {
        check_keys_fit(package, folder).context(folder.place())?;
    }
    let can_score = has_validator && (package.is("score") || !package.is_legacy());
    let scorer = Scorer { is_legacy: package.is_legacy(), can_score };
    let secret = data.child(SECRET).expect("a package has secret cases");
    if !package.is("scoring") {
        return Ok(scorer.pass_fail(data, secret));
    }
    let mut parts = Vec::new();
    if let Some(sample) = data.child(SAMPLE) {
        let is_scored = sample.keys.accept_score.is_some_and(|score| score > 0.0);
        if is_scored && !flags(data).has("ignore_sample") {
            ensure!(
                last_flag(data, SCORE_FLAGS) == "sum",
                "{}: `grader_flags` must have sum or ignore_sample",
                data.place()
            );
            parts.push(scorer.legacy_cases(sample, sample.all_cases()).context(sample.place())?);
        } else {
            parts.push(GroupPart::new(sample, sample.all_cases(), None));
        }
    }
    parts.extend(scorer.group(secret)?);
    let has_samples = data.child(SAMPLE).is_some();
    for part in parts.iter_mut().filter(|part| part.folder != SAMPLE) {
        part.requires.retain(|folder| *folder != SAMPLE || has_samples);
        if has_samples && data.keys.on_reject == Some(OnReject::Break) {
            part.requires.push(SAMPLE);
        }
        part.requires.sort();
        part.requires.dedup();
    }
    Ok(parts)
}

/// The first key of the later formats that says how this very folder is scored.
fn later_key(keys: &GroupKeys) -> Option<&'static str> {
    first_set([
        ("max_score", keys.max_score.is_some()),
        ("score_aggregation", keys.score_aggregation.is_some()),
        ("require_pass", keys.require_pass.is_some()),
    ])
}

fn first_set<const N: usize>(keys: [(&'static str, bool); N]) -> Option<&'static str> {
    keys.into_iter().find(|&(_, is_set)| is_set).map(|(key, _)| key)
}

/// Fails if a folder has a key that means nothing there.
fn check_keys_fit(package: &Package, folder: &Folder) -> Result<()> {
    let keys = &folder.keys;
    for flag in flags(folder).0 {
        let known = [&SCORE_FLAGS[..], &VERDICT_FLAGS, &OTHER_FLAGS].concat();
        ensure!(known.contains(&flag.as_str()), "`grader_flags` has the unknown flag {flag:?}");
    }
    let legacy_key =
        first_set([("accept_score", keys.accept_score.is_some()), ("range", keys.range.is_some())]);
    let needs_scores = later_key(keys).or(legacy_key);
    if let Some(key) = needs_scores.or(accepts_failures(folder).then_some("grader_flags")) {
        ensure!(package.is("scoring"), "`{key}` needs `type: scoring` in problem.yaml");
    }
    if let Some(key) = later_key(keys) {
        ensure!(folder.path.starts_with(SECRET), "`{key}` is only for {SECRET} and its groups");
        if let Some(other) = first_set([
            ("accept_score", keys.accept_score.is_some()),
            ("grader_flags", keys.grader_flags.is_some()),
        ]) {
            bail!("`{key}` cannot be used with the legacy format's `{other}`");
        }
    }
    Ok(())
}

fn flags(folder: &Folder) -> Words {
    folder.keys.grader_flags.clone().unwrap_or_default()
}

/// The last of the folder's `grader_flags` that is one of `choices`. The first is the default.
fn last_flag(folder: &Folder, choices: [&'static str; 4]) -> &'static str {
    let mut flags = flags(folder).0.into_iter().rev();
    flags.find_map(|flag| choices.into_iter().find(|choice| *choice == flag)).unwrap_or(choices[0])
}

/// Whether a legacy group is accepted, and so keeps its score, when some of its cases fail.
fn accepts_failures(folder: &Folder) -> bool {
    last_flag(folder, VERDICT_FLAGS) == "always_accept"
        || flags(folder).has("accept_if_any_accepted")
}

struct Scorer {
    /// Whether the package says that it is in the legacy format.
    is_legacy: bool,
    /// Whether the output validator may give scores.
    can_score: bool,
}

impl Scorer {
    /// Kattis gives such a problem no score, so the groups share the points equally.
    fn pass_fail<'a>(&self, data: &'a Folder, secret: &'a Folder) -> Vec<GroupPart<'a>> {
        let sample_points = (!flags(data).has("ignore_sample")).then_some(SAMPLE_POINTS);
        let samples =
            data.child(SAMPLE).map(|it| GroupPart::new(it, it.all_cases(), sample_points));
        let mut parts = Vec::from_iter(samples);
        let mut groups = Vec::new();
        if self.has_groups(secret) {
            groups.push((secret, secret.cases.iter().collect()));
            groups.extend(secret.folders.iter().map(|folder| (folder, folder.all_cases())));
        } else {
            groups.push((secret, secret.all_cases()));
        }
        groups.retain(|(_, cases): &(_, Vec<_>)| !cases.is_empty());
        let each = (TOTAL_POINTS - total(&parts)) / groups.len() as f64;
        parts.extend(
            groups.into_iter().map(|(folder, cases)| GroupPart::new(folder, cases, Some(each))),
        );
        parts
    }

    /// Real packages mix the formats, so a folder's keys count for more than the stated version.
    fn follows_legacy(&self, folder: &Folder) -> bool {
        let GroupKeys { on_reject, grader_flags, accept_score, range, .. } = &folder.keys;
        let has_legacy_key = on_reject.is_some()
            || grader_flags.is_some()
            || accept_score.is_some()
            || range.is_some();
        later_key(&folder.keys).is_none() && (self.is_legacy || has_legacy_key)
    }

    /// In the later formats, only a folder with its own settings is a group.
    fn has_groups(&self, folder: &Folder) -> bool {
        folder.folders.iter().any(|inner| inner.file.is_some() || self.follows_legacy(folder))
    }

    fn group<'a>(&self, folder: &'a Folder) -> Result<Vec<GroupPart<'a>>> {
        if self.follows_legacy(folder) {
            self.legacy_group(folder)
        } else if folder.path == SECRET && self.has_groups(folder) {
            self.later_groups(folder)
        } else {
            for inner in &folder.all_folders()[1..] {
                ensure!(inner.file.is_none(), "{}: a group cannot be in a group", inner.place());
            }
            Ok(vec![self.later_cases(folder).context(folder.place())?])
        }
    }

    /// A group of cases, or `secret` when it has no groups.
    fn later_cases<'a>(&self, folder: &'a Folder) -> Result<GroupPart<'a>> {
        let points = max_score(folder)?.context(
            "it needs a number for `max_score`, because a part cannot have unbounded points",
        )?;
        let usual = if folder.path == SECRET { Aggregation::Sum } else { Aggregation::PassFail };
        let mut part = GroupPart::new(folder, folder.all_cases(), Some(points));
        part.aggregation = folder.keys.score_aggregation.unwrap_or(usual);
        if folder.path == SECRET {
            part.requires = required(folder, &[SAMPLE])?;
        }
        part.full_score = match part.aggregation {
            _ if !self.can_score || points == 0.0 => None,
            Aggregation::PassFail => None,
            Aggregation::Sum => Some(points / part.cases.len() as f64),
            Aggregation::Min => Some(points),
        };
        Ok(part)
    }

    /// `secret`, when it is made of groups.
    fn later_groups<'a>(&self, secret: &'a Folder) -> Result<Vec<GroupPart<'a>>> {
        let plain = secret.folders.iter().find(|folder| folder.file.is_none());
        let stray = secret.cases.first().map(|case| &case.base).or(plain.map(|it| &it.path));
        if let Some(stray) = stray {
            bail!("{SECRET} has groups, so {stray} must be in a folder with a test_group.yaml");
        }
        let aggregation = secret.keys.score_aggregation.unwrap_or(Aggregation::Sum);
        let for_all = required(secret, &[SAMPLE]).context(secret.place())?;
        let mut parts: Vec<GroupPart> = Vec::new();
        for group in &secret.folders {
            // A case with a score of its own can be accepted without passing in full.
            let passable = parts.iter().filter(|part| part.full_score.is_none());
            let earlier: Vec<_> = passable.map(|part| part.folder).chain([SAMPLE]).collect();
            let requires = required(group, &earlier).context(group.place())?;
            let own = match aggregation {
                Aggregation::PassFail => vec![GroupPart::new(group, group.all_cases(), None)],
                _ => self.group(group)?,
            };
            for mut part in own {
                part.requires.extend(requires.iter().chain(&for_all));
                parts.push(part);
            }
        }
        let most = max_score(secret).context(secret.place())?;
        match aggregation {
            Aggregation::Sum => {}
            Aggregation::Min => {
                let lowest = lowest(secret, parts).context("`score_aggregation: min`");
                parts = vec![lowest.context(secret.place())?];
            }
            Aggregation::PassFail => {
                let requires = outer_requirements(&parts);
                parts = vec![GroupPart {
                    requires,
                    ..self.later_cases(secret).context(secret.place())?
                }];
            }
        }
        if let Some(most) = most.filter(|&most| total(&parts) > most) {
            let (place, total) = (secret.place(), total(&parts));
            bail!("{place}: its groups can score {total}, and its `max_score` is {most}");
        }
        Ok(parts)
    }

    fn legacy_group<'a>(&self, folder: &'a Folder) -> Result<Vec<GroupPart<'a>>> {
        let mut parts = Vec::new();
        if !folder.cases.is_empty() {
            let cases = folder.cases.iter().collect();
            parts.push(self.legacy_cases(folder, cases).context(folder.place())?);
        }
        if folder.folders.is_empty() {
            return Ok(parts);
        }
        let rule = last_flag(folder, SCORE_FLAGS);
        let stops = folder.keys.on_reject == Some(OnReject::Break) && rule != "min";
        let place = folder.place();
        ensure!(
            rule != "max" && (parts.is_empty() || rule != "avg"),
            "{place}: the grader cannot score this group with {rule} in `grader_flags`"
        );
        let can_be_required = |inner: &&Folder| !accepts_failures(inner) && !self.can_score;
        ensure!(
            !stops || parts.is_empty() && folder.all_folders()[1..].iter().all(can_be_required),
            "{place}: the grader cannot score this group with `on_reject: break`; use continue"
        );
        for inner in &folder.folders {
            let earlier: Vec<_> = parts.iter().map(|part| part.folder).collect();
            let named = required(inner, &[&earlier[..], &[SAMPLE]].concat());
            let requires = if stops { earlier } else { Vec::new() };
            let requires = [requires, named.context(inner.place())?].concat();
            for mut part in self.group(inner)? {
                part.requires.extend(&requires);
                if rule == "avg" {
                    part.points = part.points.map(|points| points / folder.folders.len() as f64);
                }
                parts.push(part);
            }
        }
        if rule == "min" {
            return Ok(vec![
                lowest(folder, parts).context("min in `grader_flags`").context(place)?,
            ]);
        }
        Ok(parts)
    }

    fn legacy_cases<'a>(
        &self,
        folder: &'a Folder,
        cases: Vec<&'a PackageCase>,
    ) -> Result<GroupPart<'a>> {
        let rule = last_flag(folder, SCORE_FLAGS);
        ensure!(rule != "max", "the grader cannot score a group with max in `grader_flags`");
        let count = if rule == "sum" { cases.len() as f64 } else { 1.0 };
        let points = match self.can_score {
            true => top_of_range(folder).context("the validator's scores need a finite `range`")?,
            false => folder.keys.accept_score.unwrap_or(1.0) * count,
        };
        ensure!(
            points.is_finite() && points >= 0.0,
            "`accept_score` and `range` must be 0 or more"
        );
        let is_whole = rule == "min" || !(self.can_score || accepts_failures(folder));
        let stops = match folder.keys.on_reject {
            Some(choice) => choice == OnReject::Break,
            None => is_whole && folder.path != SECRET,
        };
        ensure!(
            is_whole || !stops,
            "the grader cannot score only the cases before a failure, as `on_reject: break` does \
             here; use continue"
        );
        Ok(GroupPart {
            aggregation: if rule == "min" || stops { Aggregation::Min } else { Aggregation::Sum },
            full_score: (self.can_score && points > 0.0).then_some(points / count),
            ..GroupPart::new(folder, cases, Some(points))
        })
    }
}

/// `None` if it is unbounded.
fn max_score(folder: &Folder) -> Result<Option<f64>> {
    match folder.keys.max_score.as_deref() {
        None => Ok((folder.path == SECRET).then_some(TOTAL_POINTS)),
        Some("unbounded") => Ok(None),
        Some(text) => match text.parse() {
            Ok(points @ 0.0..=1e6) => Ok(Some(points)),
            _ => bail!("`max_score` should be from 0 to a million, not {text:?}"),
        },
    }
}

fn top_of_range(folder: &Folder) -> Option<f64> {
    folder.keys.range.as_ref()?.0.get(1)?.parse().ok().filter(|top: &f64| top.is_finite())
}

/// The folders that `require_pass` names. Each must be one of `allowed`.
fn required<'a>(folder: &Folder, allowed: &[&'a str]) -> Result<Vec<&'a str>> {
    let Words(names) = folder.keys.require_pass.clone().unwrap_or_default();
    let find = |name: &String| {
        let found = allowed.iter().find(|path| path.strip_prefix("data/") == Some(name));
        found.copied().with_context(|| {
            format!(
                "`require_pass` names {name:?}, which is not sample or an earlier pass-fail group"
            )
        })
    };
    names.iter().map(find).collect()
}

/// What `parts` require, apart from each other.
fn outer_requirements<'a>(parts: &[GroupPart<'a>]) -> Vec<&'a str> {
    let is_inside = |path: &str| parts.iter().any(|part| part.folder == path);
    parts.iter().flat_map(|part| part.requires.clone()).filter(|path| !is_inside(path)).collect()
}

/// One part that scores what the lowest of `parts` does.
fn lowest<'a>(folder: &'a Folder, parts: Vec<GroupPart<'a>>) -> Result<GroupPart<'a>> {
    let points = parts.iter().filter_map(|part| part.points).reduce(f64::min);
    let full_score = parts[0].full_score;
    let fits = |part: &GroupPart| {
        (part.aggregation != Aggregation::Sum || part.cases.len() == 1)
            && part.full_score == full_score
            && (full_score.is_none() || part.points == points)
    };
    ensure!(
        parts.iter().all(fits),
        "the grader can take the lowest only of pass-fail groups, or of equal groups that each \
         take their lowest case"
    );
    let requires = outer_requirements(&parts);
    let whole = GroupPart::new(folder, folder.all_cases(), points);
    Ok(GroupPart { aggregation: Aggregation::Min, full_score, requires, ..whole })
}
