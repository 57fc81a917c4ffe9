//! The rubric: each `[[part]]`, checked and filled with its cases.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::cases::CaseReader;
use super::home::SuiteSource;
use super::settings::{PartSettings, Settings, check_amount};
use crate::courses;
use crate::model::{Case, Check, LeakKind, Part, Scoring, Suite, UnitTests, Valgrind};

pub fn add_all(
    suite: &mut Suite,
    home: &SuiteSource,
    settings: &Settings,
    text: &str,
) -> Result<()> {
    let assignment = suite.assignment().and_then(courses::find);
    let mut own_files = Vec::new();
    for part in &settings.parts {
        let reader = CaseReader { home, part, assignment, seed: settings.seed };
        let line = text[..part.name.span().start].matches('\n').count() + 1;
        let place = || format!("line {line}, part {:?}", part.name.get_ref());
        let own = reader.own().with_context(place)?;
        let part = read(suite, &reader, &own).with_context(place)?;
        suite.parts.push(part);
        own_files.push(own);
    }
    if settings.only_own_files {
        score_only(suite, own_files)?;
    }
    let parts = suite.parts.iter().map(|part| &part.name);
    let names = parts.chain(suite.deductions.iter().map(|deduction| &deduction.name));
    if let Some(name) = repeated(names.map(|name| name.trim().to_lowercase())) {
        bail!("two parts or deductions are called {name:?}");
    }
    ensure!(!suite.parts.is_empty(), "a suite needs at least one [[part]]");
    Ok(())
}

fn read(suite: &mut Suite, reader: &CaseReader, own: &[Case]) -> Result<Part> {
    let settings = reader.part;
    let points = match (settings.points, settings.advisory) {
        (None | Some(0.0), true) => 0.0,
        (Some(_), true) => bail!("an advisory part has no points"),
        (points, false) => check_amount("points", points.context("`points` is missing")?)?,
    };
    let part = Part {
        name: settings.name.get_ref().clone(),
        points,
        scoring: settings.scoring,
        bonus: settings.bonus,
        hidden: settings.hidden,
        advisory: settings.advisory,
        each_person: settings.each_person,
        needs_harness: settings.needs_harness,
        limits: settings.limits.over(suite.limits)?,
        weights: settings.weights.clone(),
        check: check(suite, reader, own)?,
    };
    ensure!(settings.manual || !settings.each_person, "`each_person` needs `manual = true`");
    let names = part.check_names();
    if let Some(name) = repeated(names.iter().cloned()) {
        bail!("two of its cases are called {name:?}");
    }
    let is_awaited = !suite.generated_inputs.iter().all(|order| order.path.exists());
    ensure!(settings.manual || is_awaited || !names.is_empty(), "it has nothing to run");
    for (name, &weight) in &part.weights {
        ensure!(
            is_awaited || names.contains(name),
            "`weights` names {name:?}, which is not a case of it"
        );
        ensure!(
            check_amount("a weight", weight)? > 0.0,
            "the weight of {name:?} should be above 0"
        );
    }
    Ok(part)
}

fn check(suite: &mut Suite, reader: &CaseReader, own: &[Case]) -> Result<Check> {
    let PartSettings { manual, unit, generator, cases, generate, valgrind, leaks, .. } =
        reader.part;
    let has_cases = !(cases.is_empty() && generate.is_empty() && own.is_empty());
    ensure!(has_cases || !valgrind, "`valgrind` needs cases to run");
    ensure!(*valgrind || leaks.is_none(), "`leaks` needs `valgrind = true`");
    Ok(match (manual, unit, generator, has_cases) {
        (true, None, None, false) => Check::Manual,
        (false, Some(unit), None, false) => Check::Unit(UnitTests {
            harness: reader.home.helper(&unit.harness)?,
            sources: unit.sources.clone(),
            tests: unit.tests.clone(),
        }),
        (false, None, Some(generator), false) => {
            ensure!(reader.assignment.is_some(), "`generator` needs a built-in judge");
            Check::Generator(generator.clone())
        }
        (false, None, None, true) => {
            let usual = || vec![LeakKind::Definite, LeakKind::Indirect];
            Check::Output {
                cases: [own, &reader.listed()?, &reader.generated(&mut suite.generated_inputs)?]
                    .concat(),
                valgrind: valgrind.then(|| Valgrind { leaks: leaks.clone().unwrap_or_else(usual) }),
            }
        }
        _ => bail!("it needs exactly one of `cases`, `unit`, `generator` and `manual = true`"),
    })
}

/// Scores the instructor's own files and makes every other case advisory, keeping the total.
fn score_only(suite: &mut Suite, own_files: Vec<Vec<Case>>) -> Result<()> {
    let first_own = own_files.iter().find(|own| !own.is_empty()).cloned();
    let first_own =
        first_own.context("`only_own_files` needs a part with `inputs` and `outputs`")?;
    let (mut scored, mut advisory, mut heirs, mut freed) =
        (Vec::new(), Vec::new(), Vec::new(), 0.0);
    for (mut part, own) in std::mem::take(&mut suite.parts).into_iter().zip(own_files) {
        let (Check::Output { cases, valgrind }, false) = (&mut part.check, part.advisory) else {
            scored.push(part);
            continue;
        };
        let ours = Check::Output { cases: cases.split_off(own.len()), valgrind: valgrind.clone() };
        if valgrind.is_some() && own.is_empty() {
            cases.clone_from(&first_own);
        } else if !own.is_empty() && valgrind.is_none() {
            part.scoring = Scoring::Proportional;
            heirs.extend((!part.bonus).then_some(scored.len()));
        }
        let name = format!("{} (advisory)", part.name);
        advisory.push(Part {
            name,
            points: 0.0,
            bonus: false,
            advisory: true,
            check: ours,
            ..part.clone()
        });
        if !part.cases().is_empty() {
            scored.push(part);
        } else if !part.bonus {
            freed += part.points;
        }
    }
    ensure!(freed == 0.0 || !heirs.is_empty(), "`only_own_files` needs own files in a scored part");
    heirs.iter().for_each(|&heir| scored[heir].points += freed / heirs.len() as f64);
    advisory.retain(|part| !part.cases().is_empty());
    suite.parts = [scored, advisory].concat();
    Ok(())
}

fn repeated(mut names: impl Iterator<Item = String>) -> Option<String> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(name.clone()))
}
