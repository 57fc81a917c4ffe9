//! Reads the rubric: each `[[part]]`, checked and filled with its cases.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::cases::CaseReader;
use super::own_files::{self, PartWithOwnCases};
use super::place::{about, bad};
use super::{
    SuiteReader, are_written, check_amount, check_program_name, command, judge, limits, whole_cases,
};
use crate::problem::Course;
use crate::suite::schema::{
    GeneratorSettings, PartSettings, ScoringSetting, Strings, UnitSettings,
};
use crate::suite::source::SuiteSource;
use model::{
    Case, Channel, Check, Checking, Convention, GeneratedInput, GeneratorTest, Golden, Invocation,
    JudgeSpec, LeakKind, Limits, Part, Scoring, Suite, SuiteGenerator, UnitTests, Valgrind,
};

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
            course: assignment,
            seed: reader.settings.seed,
            ignores_case: reader.settings.ignore_case,
            text: &reader.text,
        };
        let read = check_requires(settings, &parts).and_then(|()| read_part(suite, &cases));
        parts.push(reader.placed("part", &settings.name, read)?);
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
    check_keys_fit(settings)?;
    let own_cases = with_part_settings(reader.own()?, settings);
    // A command may have to compile its tests first.
    let usual_limits = if settings.command.is_some() { Limits::BUILD } else { suite.limits };
    let interactor =
        settings.interactor.as_ref().map(|talker| judge::checker(reader.source, talker));
    let part = Part {
        name: settings.name.get_ref().clone(),
        points: points(settings)?,
        scoring: scoring(settings)?,
        requires: settings.requires.clone(),
        bonus: settings.bonus,
        hidden: settings.hidden,
        secret_cases: Default::default(),
        advisory: settings.advisory,
        each_person: settings.each_person,
        needs_harness: settings.needs_harness,
        limits: limits::read(&settings.limits, usual_limits)?,
        weights: settings.weights.clone(),
        check: read_check(reader, &own_cases, &mut suite.generated_inputs)?,
        program: settings.program.clone().filter(|program| *program != suite.build.program),
        interactor: interactor.transpose().map_err(about("interactor"))?,
        validator_args: settings.validator_args.clone(),
        items: settings.items.clone(),
    };
    check_items(&part).map_err(about("items"))?;
    check_cases_fit(&part, suite)?;
    check_checking_fits(&part, suite)?;
    if part.interactor.is_none() {
        suite.hunt.generators.extend(generators(reader)?);
    }
    if let Some(name) = first_repeated(part.check_names()) {
        bail!("two of its cases are called {name:?}");
    }
    // Until `bless` has written the generated inputs, the part may lack some of its cases.
    let awaits_list = settings.tests.is_none() && matches!(part.check, Check::Command(_));
    if are_written(&suite.generated_inputs) && !(awaits_list && part.check_names().is_empty()) {
        check_has_its_cases(&part)?;
    }
    for (name, &weight) in &part.weights {
        check_amount("a weight", weight)?;
        ensure!(weight > 0.0, "the weight of {name:?} should be above 0");
    }
    Ok(PartWithOwnCases { part, own_cases })
}

/// Only an earlier part can be required, so no parts can wait for each other.
fn check_requires(settings: &PartSettings, earlier: &[PartWithOwnCases]) -> Result<()> {
    for name in &settings.requires {
        let mut parts = earlier.iter().map(|read| &read.part);
        ensure!(
            parts.any(|part| part.name == *name && !matches!(part.check, Check::Manual)),
            bad(
                "requires",
                format!("`requires` names {name:?}, which is no earlier automatic part")
            )
        );
    }
    Ok(())
}

/// Fails if a case has settings for a checker, and no checker would use them.
fn check_checking_fits(part: &Part, suite: &Suite) -> Result<()> {
    let suites = if let JudgeSpec::Checker(checker) = &suite.judge { Some(checker) } else { None };
    let convention = part.interactor.as_ref().or(suites).map(|checker| checker.convention);
    for Checking { args, full_score } in part.cases().iter().map(|case| &case.expect.checking) {
        ensure!(
            args.is_empty() || convention.is_some(),
            bad("checker_args", "`checker_args` needs a checker or an interactor")
        );
        let Some(score) = *full_score else { continue };
        ensure!(
            matches!(convention, Some(Convention::Kattis | Convention::KattisPackage)),
            bad("full_score", "`full_score` needs a Kattis checker or interactor")
        );
        ensure!(
            score > 0.0 && score.is_finite(),
            bad("full_score", "`full_score` should be above 0")
        );
    }
    Ok(())
}

fn check_items(part: &Part) -> Result<()> {
    for item in &part.items {
        ensure!(!item.text.trim().is_empty(), "an item needs a `text`");
        ensure!(
            (0.0..=part.points).contains(&item.deduct),
            "the item {:?} should deduct from 0 to {} points",
            item.text,
            part.points
        );
    }
    if let Some(text) = first_repeated(part.items.iter().map(|item| item.text.clone())) {
        bail!("two of its items say {text:?}");
    }
    Ok(())
}

/// The part's own generator programs.
fn generators(reader: &CaseReader) -> Result<Vec<SuiteGenerator>> {
    let settings = reader.part;
    let template = Case::new(String::new(), Invocation::new(&settings.args, ""), None);
    let template = with_part_settings(vec![template], settings).remove(0);
    let mut generators = Vec::new();
    for item in &settings.generate {
        if let Some(program) = &item.program {
            generators.push(SuiteGenerator {
                part: settings.name.get_ref().clone(),
                program: reader.source.read_program(program)?,
                args: item.args.clone(),
                template: template.clone(),
            });
        }
    }
    Ok(generators)
}

fn has_cases(settings: &PartSettings) -> bool {
    settings.inputs.is_some()
        || settings.outputs.is_some()
        || !settings.cases.as_slice().is_empty()
        || !settings.generate.is_empty()
        || !settings.whole_cases.is_empty()
}

/// Fails if a key is there without the one that it needs, or with one that it cannot work with.
fn check_keys_fit(settings: &PartSettings) -> Result<()> {
    let with_cases = (has_cases(settings), "cases to run");
    let with_command = (settings.command.is_some(), "a `command`");
    for (key, is_set, (is_met, need)) in [
        ("valgrind", settings.valgrind, with_cases),
        ("program", settings.program.is_some(), with_cases),
        ("exit", settings.exit.is_some(), with_cases),
        ("full_score", settings.full_score.is_some(), with_cases),
        ("requires", !settings.requires.is_empty(), (!settings.manual, "an automatic part")),
        ("interactor", settings.interactor.is_some(), with_cases),
        ("validator_args", !settings.validator_args.is_empty(), with_cases),
        ("files", !settings.files.as_slice().is_empty(), with_command),
        ("files_from", settings.files_from.is_some(), with_command),
        ("report", settings.report.is_some(), with_command),
        ("tests", settings.tests.is_some(), with_command),
        ("leaks", settings.leaks.is_some(), (settings.valgrind, "`valgrind = true`")),
        ("items", !settings.items.is_empty(), (settings.manual, "`manual = true`")),
        ("each_person", settings.each_person, (settings.manual, "`manual = true`")),
    ] {
        ensure!(is_met || !is_set, bad(key, format!("`{key}` needs {need}")));
    }
    let kinds = [
        has_cases(settings),
        settings.command.is_some(),
        settings.unit.is_some(),
        settings.generator.is_some(),
        settings.manual,
    ];
    ensure!(
        kinds.into_iter().filter(|&is_set| is_set).count() == 1,
        "it needs exactly one of `cases`, `command`, `unit`, `generator` and `manual = true`"
    );
    ensure!(
        settings.command.is_none() || settings.args.is_empty(),
        bad("args", "`args` cannot be used with a `command`: put them in the command")
    );
    ensure!(
        settings.interactor.is_none() || !settings.valgrind,
        bad("valgrind", "`valgrind` cannot be used with an `interactor`")
    );
    settings.program.as_deref().map_or(Ok(()), check_program_name)
}

/// Fails if a case expects something that its part or suite cannot give.
fn check_cases_fit(part: &Part, suite: &Suite) -> Result<()> {
    for case in part.cases() {
        let names_files = case.run.filled_args() != case.run.args;
        ensure!(
            suite.build.passes_args || !names_files,
            bad("args", "{input} and {output} cannot be used with `pass_args = false`")
        );
        if part.interactor.is_none() {
            continue;
        }
        let has_pattern = case.expect.patterns.iter().any(|text| text.channel == Channel::Stdout);
        let message = "the interactor has the program's stdin and stdout, so a case cannot use \
                       {input}, {output}, `stdout_contains` or `stdout_matches`";
        ensure!(!names_files && !has_pattern, bad("interactor", message));
    }
    Ok(())
}

/// Gives each case the part's `full_score`, and its `exit` if the case has none of its own.
fn with_part_settings(mut cases: Vec<Case>, settings: &PartSettings) -> Vec<Case> {
    for case in &mut cases {
        case.expect.checking.full_score = settings.full_score;
        if let Some(status) = settings.exit
            && case.expect.golden(&Channel::ExitStatus).is_none()
        {
            let bytes = Some(format!("{status}\n").into());
            case.expect.goldens.push(Golden { channel: Channel::ExitStatus, bytes, path: None });
        }
    }
    cases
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
    if let Some(line) = &settings.command {
        return Ok(Check::Command(command::read(reader.source, settings, line)?));
    }
    if settings.manual {
        return Ok(Check::Manual);
    }
    if let Some(unit) = &settings.unit {
        return Ok(Check::Unit(unit_tests(reader.source, unit)?));
    }
    if let Some(generator) = &settings.generator {
        return Ok(Check::Generator(generator_test(reader.course, generator)?));
    }
    let mut cases = own_cases.to_vec();
    cases.extend(reader.listed()?);
    cases.extend(reader.generated(generated_inputs)?);
    cases.extend(whole_cases::read(reader)?);
    Ok(Check::Output { cases: with_part_settings(cases, settings), valgrind: valgrind(settings) })
}

fn unit_tests(source: &SuiteSource, settings: &UnitSettings) -> Result<UnitTests> {
    Ok(UnitTests {
        harness: source.read_program(&settings.harness)?,
        sources: settings.sources.clone(),
        tests: settings.tests.clone(),
        flags: match &settings.flags {
            Strings::One(line) => super::split_command(line).map_err(about("unit"))?,
            Strings::Many(flags) => flags.clone(),
        },
    })
}

fn generator_test(
    course: Option<&dyn Course>,
    settings: &GeneratorSettings,
) -> Result<GeneratorTest> {
    ensure!(course.is_some(), "`generator` needs a built-in judge");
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
    let rules = suite.rules.iter().map(|rule| &rule.name);
    let names = parts.chain(deductions).chain(rules).map(|name| name.trim().to_lowercase());
    if let Some(name) = first_repeated(names) {
        bail!("two parts, deductions or rules are called {name:?}");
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
        (ScoringSetting::Lowest, None) => Scoring::Lowest,
        (ScoringSetting::Capped, Some(cap)) if (0.0..=1.0).contains(&cap) => {
            Scoring::Capped { cap }
        }
        (ScoringSetting::Capped, _) => bail!("`scoring = \"capped\"` needs a `cap` from 0 to 1"),
        (_, Some(_)) => bail!("`cap` needs `scoring = \"capped\"`; remove it for another scoring"),
    })
}
