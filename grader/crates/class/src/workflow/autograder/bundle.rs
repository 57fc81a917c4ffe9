//! The zip that Gradescope builds an autograder from.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use elf::abi::{EM_X86_64, PT_INTERP};
use elf::endian::AnyEndian;

use engine::files::zip;
use engine::problem::Catalog;
use engine::suite::{self, SuiteOverrides};
use model::{LANGUAGES, Language, PoolCase, Suite, Tree};

const SETUP: &str = include_str!("../../../templates/setup.sh");
const RUN: &str = include_str!("../../../templates/run_autograder.sh");

/// The zip for the suite `name`, with the static program at `grader` inside it.
/// `minutes` is the autograder's time limit.
pub fn bundle(
    catalog: &Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
    pool: Vec<PoolCase>,
    grader: &Path,
    minutes: f64,
) -> Result<Vec<u8>> {
    let (suite, suite_files) = suite::snapshot(catalog, name, overrides, pool)?;
    let missing = suite.build.harness.iter().flat_map(|harness| harness.missing.clone());
    let missing = missing.collect::<Vec<_>>().join("; ");
    ensure!(missing.is_empty(), "{missing}");
    suite.build.harness.iter().try_for_each(engine::harness::check_is_current)?;
    let program = fs::read(grader).with_context(|| format!("cannot read {}", grader.display()))?;
    ensure!(
        is_static(&program),
        "{} is not a static program for x86-64 Linux, so it may not run on Gradescope. \
         In pathgrade's source folder run `make static`, then pass --grader dist/grader",
        grader.display()
    );
    let mut files = Tree::from_iter([
        ("setup.sh", SETUP.replace("@MORE@", &more_tools(&suite))),
        ("run_autograder", format!("{} --minutes {minutes}\n", RUN.trim_end())),
    ]);
    files.insert("grader", program);
    files.graft(super::SUITE, &suite_files);
    zip(&files)
}

fn is_static(program: &[u8]) -> bool {
    elf::ElfBytes::<AnyEndian>::minimal_parse(program).is_ok_and(|file| {
        let needs_a_loader =
            file.segments().into_iter().flatten().any(|segment| segment.p_type == PT_INTERP);
        file.ehdr.e_machine == EM_X86_64 && !needs_a_loader
    })
}

/// The tools that `setup.sh` does not always install, each as `PROGRAM:PACKAGE`.
fn more_tools(suite: &Suite) -> String {
    let mut tools = Vec::new();
    if suite.parts.iter().any(|part| part.check.facts().needs_valgrind) {
        tools.push("valgrind:valgrind".to_owned());
    }
    for spec in LANGUAGES.iter().filter(|spec| needs(suite, spec.language)) {
        tools.extend(spec.tools.iter().map(|tool| format!("{}:{}", tool.name, tool.package)));
    }
    tools.retain(|tool| !SETUP.contains(tool));
    tools.dedup_by(|one, other| one.split(':').nth(1) == other.split(':').nth(1));
    tools.extend(suite.packages.iter().map(|package| format!("{package}:{package}")));
    tools.join(" ")
}

/// A suite that names no language accepts any. The reference's language is needed too.
fn needs(suite: &Suite, language: Language) -> bool {
    let is_in = |files: &Tree| files.paths().any(|path| Language::of(path) == Some(language));
    match &suite.build.harness {
        // A harness may run a jar, with no Java source of its own.
        Some(harness) => language == Language::Java || is_in(&harness.files),
        None => {
            suite.build.compile.is_empty()
                || suite.build.compile.contains_key(&language)
                || suite.reference.iter().any(|reference| is_in(reference.files()))
        }
    }
}
