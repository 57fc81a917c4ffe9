//! Reads the rubric: each `[[part]]`, checked and filled with its cases.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::cases::CaseReader;
use super::own_files::{self, PartWithOwnCases};
use super::{SuiteReader, are_written, check_amount, limits};
use crate::model::Scoring;
use crate::model::{
    Case, Check, GeneratedInput, GeneratorTest, LeakKind, Part, Suite, UnitTests, Valgrind,
};
use crate::problem::Problem;
use crate::suite::schema::ScoringSetting;
use crate::suite::schema::{GeneratorSettings, PartSettings, UnitSettings};
use crate::suite::source::SuiteSource;

/// The kinds of leak that fail a part with no `leaks` key.
const DEFAULT_LEAKS: [LeakKind; 2] = [LeakKind::Definite, LeakKind::Indirect];

/// Gives `suite` its parts, and the inputs that its own generators write.
pub fn add_all(reader: &SuiteReader, suite: &mut Suite) -> Result<()> {
    let assignment = suite.assignment().and_then(|name| reader.catalog.find(name));
    let mut parts = Vec::new();
    for settings in &reader.settings.parts {
        let cases = CaseReader {
            source: &reader.source,
            part: settings,
            problem: assignment.map(|assignment| &assignment.problem),
            seed: reader.settings.seed,
        };
        let line = reader.line_at(settings.name.span().start);
        let part = read_part(suite, &cases)
            .with_context(|| format!("line {line}, part {:?}", settings.name.get_ref()))?;
        parts.push(part);
    }
    suite.parts = if reader.settings.only_own_files {
        own_files::score_only(parts)?
    } else {
        parts.into_iter().map(|read| read.part).collect()
    };
    check_rubric_names(suite)?;
    ensure!(!suite.parts.is_empty(), "a suite needs at least one [[part]]");
    Ok(())
}

fn read_part(suite: &mut Suite, reader: &CaseReader) -> Result<PartWithOwnCases> {
    let settings = reader.part;
    let own_cases = reader.own()?;
    let part = Part {
        name: settings.name.get_ref().clone(),
        points: points(settings)?,
        scoring: scoring(settings)?,
        bonus: settings.bonus,
        hidden: settings.hidden,
        advisory: settings.advisory,
        each_person: settings.each_person,
        needs_harness: settings.needs_harness,
        limits: limits::read(&settings.limits, suite.limits)?,
        weights: settings.weights.clone(),
        check: read_check(reader, &own_cases, &mut suite.generated_inputs)?,
    };
    ensure!(settings.manual || !settings.each_person, "`each_person` needs `manual = true`");
    if let Some(name) = first_repeated(part.check_names()) {
        bail!("two of its cases are called {name:?}");
    }
    // Until `bless` has written the generated inputs, the part may lack some of its cases.
    if are_written(&suite.generated_inputs) {
        check_has_its_cases(&part)?;
    }
    for (name, &weight) in &part.weights {
        check_amount("a weight", weight)?;
        ensure!(weight > 0.0, "the weight of {name:?} should be above 0");
    }
    Ok(PartWithOwnCases { part, own_cases })
}

fn points(settings: &PartSettings) -> Result<f64> {
    if settings.advisory {
        ensure!(settings.points.unwrap_or(0.0) == 0.0, "an advisory part has no points");
        return Ok(0.0);
    }
    let points = settings.points.context("`points` is missing")?;
    check_amount("points", points)?;
    Ok(points)
}

fn read_check(
    reader: &CaseReader,
    own_cases: &[Case],
    generated_inputs: &mut Vec<GeneratedInput>,
) -> Result<Check> {
    let settings = reader.part;
    let has_cases = !own_cases.is_empty()
        || !settings.cases.as_slice().is_empty()
        || !settings.generate.is_empty();
    ensure!(has_cases || !settings.valgrind, "`valgrind` needs cases to run");
    ensure!(settings.valgrind || settings.leaks.is_none(), "`leaks` needs `valgrind = true`");
    let kinds = [has_cases, settings.unit.is_some(), settings.generator.is_some(), settings.manual];
    ensure!(
        kinds.into_iter().filter(|&is_set| is_set).count() == 1,
        "it needs exactly one of `cases`, `unit`, `generator` and `manual = true`"
    );

    if settings.manual {
        return Ok(Check::Manual);
    }
    if let Some(unit) = &settings.unit {
        return Ok(Check::Unit(unit_tests(reader.source, unit)?));
    }
    if let Some(generator) = &settings.generator {
        return Ok(Check::Generator(generator_test(reader.problem, generator)?));
    }
    let mut cases = own_cases.to_vec();
    cases.extend(reader.listed()?);
    cases.extend(reader.generated(generated_inputs)?);
    Ok(Check::Output { cases, valgrind: valgrind(settings) })
}

fn unit_tests(source: &SuiteSource, settings: &UnitSettings) -> Result<UnitTests> {
    Ok(UnitTests {
        harness: source.read_program(&settings.harness)?,
        sources: settings.sources.clone(),
        tests: settings.tests.clone(),
    })
}

fn generator_test(
    problem: Option<&Problem>,
    settings: &GeneratorSettings,
) -> Result<GeneratorTest> {
    ensure!(problem.is_some(), "`generator` needs a built-in judge");
    Ok(GeneratorTest {
        program: settings.program.clone(),
        sizes: settings.sizes.clone(),
        optional: settings.optional,
    })
}

fn valgrind(settings: &PartSettings) -> Option<Valgrind> {
    if !settings.valgrind {
        return None;
    }
    Some(Valgrind { leaks: settings.leaks.clone().unwrap_or(DEFAULT_LEAKS.to_vec()) })
}

/// Fails if an automatic part is empty, or if a weight names a case that the part lacks.
fn check_has_its_cases(part: &Part) -> Result<()> {
    let names = part.check_names();
    ensure!(matches!(part.check, Check::Manual) || !names.is_empty(), "it has nothing to run");
    for name in part.weights.keys() {
        ensure!(names.contains(name), "`weights` names {name:?}, which is not a case of it");
    }
    Ok(())
}

/// Fails if two parts or deductions have names that differ only in letter case or outer spaces.
fn check_rubric_names(suite: &Suite) -> Result<()> {
    let parts = suite.parts.iter().map(|part| &part.name);
    let deductions = suite.deductions.iter().map(|deduction| &deduction.name);
    let names = parts.chain(deductions).map(|name| name.trim().to_lowercase());
    if let Some(name) = first_repeated(names) {
        bail!("two parts or deductions are called {name:?}");
    }
    Ok(())
}

fn first_repeated(names: impl IntoIterator<Item = String>) -> Option<String> {
    let mut seen = HashSet::new();
    for name in names {
        if seen.contains(&name) {
            return Some(name);
        }
        seen.insert(name);
    }
    None
}

fn scoring(settings: &PartSettings) -> Result<Scoring> {
    Ok(match (settings.scoring, settings.cap) {
        (ScoringSetting::Proportional, None) => Scoring::Proportional,
        (ScoringSetting::AllOrNothing, None) => Scoring::AllOrNothing,
        (ScoringSetting::Capped, Some(cap)) if (0.0..=1.0).contains(&cap) => {
            Scoring::Capped { cap }
        }
        (ScoringSetting::Capped, _) => bail!("`scoring = \"capped\"` needs a `cap` from 0 to 1"),
        (_, Some(_)) => bail!("`cap` needs `scoring = \"capped\"`; remove it for another scoring"),
    })
}
