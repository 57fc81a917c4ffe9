//! Reads the rubric: each `[[part]]`, checked and filled with its cases or its tests.

use anyhow::{Result, bail, ensure};
use model::keys::{about, bad, check_regex, first_repeated};
use model::text::decode;
use model::{
    CALLS_PROGRAM, Case, Channel, Check, Checking, CommandTests, Comparing, Convention,
    GeneratedInput, Golden, Invocation, LeakKind, Limits, Part, ReportFormat, Signatures, Suite,
    SuiteGenerator, Tree, Valgrind, join,
};

use super::cases::CaseReader;
use super::own_files::{self, PartWithOwnCases};
use super::{SuiteReader, are_written, calls, inside_working_folder, whole_cases};
use crate::suite::hash;
use crate::suite::source::SuiteSource;

/// The kinds of leak that fail a part with no `leaks` key.
const DEFAULT_LEAKS: [LeakKind; 2] = [LeakKind::Definite, LeakKind::Indirect];
const DEFAULT_FORMAT_SHARE: f64 = 0.1;

/// Fills in the suite's parts, and the inputs that its own generators write.
pub fn read_all(
    reader: &SuiteReader,
    suite: &mut Suite,
    signatures: Option<&Signatures>,
) -> Result<()> {
    let mut parts = Vec::new();
    for (index, part) in reader.settings.parts.iter().enumerate() {
        let cases = CaseReader { suite: reader, source: &reader.source, part, index };
        let read = check_requires(part, &parts).and_then(|()| read_part(suite, &cases, signatures));
        parts.push(reader.placed("part", index, &part.name, read)?);
    }
    suite.parts = if suite.only_own_files {
        own_files::score_only(parts)?
    } else {
        parts.into_iter().map(|read| read.part).collect()
    };
    check_rubric_names(suite)?;
    ensure!(!suite.parts.is_empty(), "a suite needs at least one [[part]]");
    Ok(())
}

fn read_part(
    suite: &mut Suite,
    reader: &CaseReader,
    signatures: Option<&Signatures>,
) -> Result<PartWithOwnCases> {
    let mut part = reader.part.clone();
    let lacks_points = || reader.suite.span_of_part_key(reader.index, "points").is_none();
    ensure!(part.points != 0.0 || part.advisory || !lacks_points(), "`points` is missing");
    part.check_keys()?;
    // A command may have to compile its tests first.
    let usual_limits = if part.command.is_some() { Limits::BUILD } else { suite.limits };
    part.limits = part.own_limits.applied_to(usual_limits)?;
    part.program.take_if(|program| *program == suite.build.program);
    reader.suite.read_programs(part.programs_mut())?;
    ensure!(
        part.generator.is_none() || suite.assignment().is_some(),
        "`generator` needs a built-in judge"
    );
    let own_cases = with_part_settings(reader.own()?, &part);
    let check = match (part.declared_checks().pop(), &part.command) {
        (Some(check), _) => check,
        (None, Some(command)) => Check::Command(command_tests(reader.source, &part, command)?),
        (None, None) => match signatures.filter(|_| part.calls.is_some() || part.doctest.is_some())
        {
            Some(signatures) => {
                part.program = Some(CALLS_PROGRAM.to_owned());
                let is_native = signatures.language.spec().has_headers;
                ensure!(
                    is_native || !part.valgrind,
                    bad("valgrind", "`valgrind` is for C and C++")
                );
                let cases = calls::cases(
                    reader,
                    signatures,
                    suite.reference.as_ref(),
                    &mut part,
                    &mut suite.generated_inputs,
                )?;
                Check::Output { cases, valgrind: valgrind(&part) }
            }
            None => output_check(reader, &own_cases, &mut suite.generated_inputs)?,
        },
    };
    let part = part.with_check(check);
    check_cases_fit(&part, suite)?;
    check_checking_fits(&part, suite)?;
    if part.interactor.is_none() {
        suite.hunt.generators.extend(generators(reader)?);
    }
    if let Some(name) = first_repeated(part.check_names()) {
        bail!("two of its cases are called {name:?}");
    }
    // Until `bless` has written the generated inputs, the part may lack some of its cases.
    let awaits_list = reader.part.tests.is_none() && matches!(part.check, Check::Command(_));
    if are_written(&suite.generated_inputs) && !(awaits_list && part.check_names().is_empty()) {
        check_has_its_cases(&part)?;
    }
    Ok(PartWithOwnCases { part, own_cases })
}

fn output_check(
    reader: &CaseReader,
    own_cases: &[Case],
    generated_inputs: &mut Vec<GeneratedInput>,
) -> Result<Check> {
    let mut cases = own_cases.to_vec();
    cases.extend(reader.listed()?);
    cases.extend(reader.generated(generated_inputs)?);
    cases.extend(whole_cases::read(reader)?);
    Ok(Check::Output {
        cases: with_part_settings(cases, reader.part),
        valgrind: valgrind(reader.part),
    })
}

fn valgrind(part: &Part) -> Option<Valgrind> {
    part.valgrind.then(|| Valgrind { leaks: part.leaks.clone().unwrap_or(DEFAULT_LEAKS.to_vec()) })
}

/// Gives each case the part's `full_score` and `values`, and its `exit` if the case has none of its own.
fn with_part_settings(mut cases: Vec<Case>, settings: &Part) -> Vec<Case> {
    for case in &mut cases {
        case.expect.checking.full_score = settings.full_score;
        if let Some(pattern) = settings.values.clone() {
            let format_share = settings.format_share.unwrap_or(DEFAULT_FORMAT_SHARE);
            case.expect.checking.comparing = Comparing::Values { pattern, format_share };
        }
        if let Some(status) = settings.exit
            && case.expect.golden(&Channel::ExitStatus).is_none()
        {
            let bytes = Some(format!("{status}\n").into());
            case.expect.goldens.push(Golden { channel: Channel::ExitStatus, bytes, path: None });
        }
    }
    cases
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
                part: settings.name.clone(),
                program: reader.source.read_program(program)?,
                args: item.args.clone(),
                template: template.clone(),
            });
        }
    }
    Ok(generators)
}

/// The tests that `command` runs.
fn command_tests(source: &SuiteSource, settings: &Part, command: &str) -> Result<CommandTests> {
    ensure!(!command.trim().is_empty(), bad("command", "the command is empty"));
    let mut tests = CommandTests {
        files: command_files(source, settings).map_err(about("files"))?,
        command: command.to_owned(),
        report: report(settings.report.as_deref()).map_err(about("report"))?,
        tests: settings.tests.clone().unwrap_or_default(),
        list_path: None,
    };
    if tests.report == ReportFormat::Exit {
        let message = "`tests` needs a `report` that names them, such as \"tap\" or \"junit\"";
        ensure!(settings.tests.is_none(), bad("tests", message));
    } else if settings.tests.is_none() {
        // The name changes with the tests, so a stale list is never used.
        let path = format!("generated/tests-{}.txt", hash::tests_version(&tests));
        let list = decode(&source.read_optional(&path)?.unwrap_or_default());
        tests.tests = list.lines().filter(|line| !line.is_empty()).map(String::from).collect();
        tests.list_path = source.on_disk(&path);
    }
    Ok(tests)
}

fn command_files(source: &SuiteSource, settings: &Part) -> Result<Tree> {
    let root = settings.files_root();
    let mut files = Tree::default();
    for pattern in &settings.files {
        let pattern = inside_working_folder(pattern)?;
        for path in source.matching(&join(root, &pattern))? {
            files.insert(path[root.len()..].trim_start_matches('/'), source.read(&path)?);
        }
    }
    Ok(files)
}

fn report(setting: Option<&str>) -> Result<ReportFormat> {
    let report = setting.map_or(ReportFormat::Exit, ReportFormat::from_setting);
    if let ReportFormat::Pattern(pattern) = &report {
        ensure!(
            check_regex(pattern)?.captures_len() > 1,
            "it should be exit, tap, junit, unittest, or a regex with a group for the test's \
             name, such as 'Test (.+): PASSED'"
        );
    }
    Ok(report)
}

/// Only an earlier part can be required, so no parts can wait for each other.
fn check_requires(settings: &Part, earlier: &[PartWithOwnCases]) -> Result<()> {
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
    let checker = part.interactor.as_ref().or(suite.checker.as_ref());
    let convention = checker.map(|checker| checker.convention);
    for Checking { args, full_score, .. } in part.cases().iter().map(|case| &case.expect.checking) {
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
