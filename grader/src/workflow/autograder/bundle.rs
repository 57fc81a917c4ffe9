//! The zip that Gradescope builds an autograder from.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use elf::abi::{EM_X86_64, PT_INTERP};
use elf::endian::AnyEndian;

use crate::files::zip;
use crate::model::{Check, Language, Suite, Tree};
use crate::suite::{self, Recipient, SuiteOverrides};

const SETUP: &str = include_str!("../../../templates/setup.sh");
const RUN: &str = include_str!("../../../templates/run_autograder.sh");

pub fn bundle(name: &Path, given: &SuiteOverrides, grader: &Path) -> Result<Vec<u8>> {
    let (suite, suite_files) =
        suite::snapshot(crate::courses::catalog(), name, given, Recipient::Staff)?;
    let missing = suite.build.harness.iter().flat_map(|harness| harness.missing.clone());
    let missing = missing.collect::<Vec<_>>().join("; ");
    ensure!(missing.is_empty(), "{missing}");
    let program = fs::read(grader).with_context(|| format!("cannot read {}", grader.display()))?;
    ensure!(
        is_static(&program),
        "{} is not a static program for x86-64 Linux, so it may not run on Gradescope. \
         In pathgrade's source folder run `make static`, then pass --grader dist/grader",
        grader.display()
    );
    let mut files = Tree::from_iter([
        ("setup.sh", SETUP.replace("@MORE@", &more_tools(&suite))),
        ("run_autograder", RUN.to_owned()),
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

/// A suite that names no language takes any, so it gets every compiler.
fn more_tools(suite: &Suite) -> String {
    let build = &suite.build;
    let takes = |language| build.compile.is_empty() || build.compile.contains_key(&language);
    let tools = [
        (
            suite
                .parts
                .iter()
                .any(|part| matches!(part.check, Check::Output { valgrind: Some(_), .. })),
            "valgrind:valgrind",
        ),
        (takes(Language::Java) || build.harness.is_some(), "javac:default-jdk-headless"),
        (takes(Language::Rust) && build.harness.is_none(), "rustc:rustc"),
    ];
    tools
        .into_iter()
        .filter_map(|(is_needed, pair)| is_needed.then_some(pair))
        .collect::<Vec<_>>()
        .join(" ")
}
