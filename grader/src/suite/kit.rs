//! What a course's starter folder needs for `make test`. Nothing of the course's own is replaced.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::SuiteOverrides;
use super::home::SuiteSource;
use super::snapshot::{Recipient, snapshot};
use crate::files::write_whole;
use crate::model::{BuildSpec, KIT, Language, Tree};
use crate::text::decode;

const TEST_TARGET: &str = include_str!("../../templates/kit/test.mk");
const README: &str = include_str!("../../templates/kit/README.md");

/// Returns what is left for the instructor to do, if anything.
pub fn write_kit(
    _catalog: &crate::problem::Catalog,
    name: &Path,
    given: &SuiteOverrides,
    folder: &Path,
) -> Result<Option<String>> {
    let (suite, mut kit) = snapshot(crate::courses::catalog(), name, given, Recipient::Students)?;
    kit.insert("README.md", README);
    let cannot = || format!("cannot write to {}", folder.display());
    if super::init::is_free(folder) {
        let starter = SuiteSource::find(name)?.gather(&["starter/**".to_owned()]);
        crate::files::write_tree(&starter.unwrap_or_default(), folder).with_context(cannot)?;
    }
    // An earlier kit may hold a case that has since been hidden. A grader beside it stays.
    for old in ["parts", "checker", "provided", "protected", "harness", "supplied"]
        .map(|it| folder.join(KIT).join(it))
    {
        if old.exists() {
            fs::remove_dir_all(old).with_context(cannot)?;
        }
    }
    crate::files::write_tree(&kit, &folder.join(KIT)).with_context(cannot)?;
    add_test_target(&suite.build, folder)
}

fn add_test_target(build: &BuildSpec, folder: &Path) -> Result<Option<String>> {
    let existing = ["GNUmakefile", "makefile", "Makefile"]
        .map(|name| folder.join(name))
        .into_iter()
        .find(|path| path.exists());
    let Some(path) = existing else {
        return write_whole(&folder.join("Makefile"), build_rule(build) + TEST_TARGET)
            .map(|()| None);
    };
    let bytes = fs::read(&path)?;
    let text = decode(&bytes);
    let makes_test = |line: &str| {
        let rule = line
            .split_once(':')
            .filter(|(_, rest)| !line.starts_with(['\t', '#']) && !rest.starts_with('='));
        rule.is_some_and(|(targets, _)| targets.split_whitespace().any(|target| target == "test"))
    };
    if text.contains(KIT) {
        return Ok(None);
    }
    if text.lines().any(makes_test) {
        return Ok(Some(format!(
            "{} already has a `test` target. Replace it with:\n{TEST_TARGET}",
            path.display()
        )));
    }
    write_whole(&path, [&bytes, &b"\n"[..], TEST_TARGET.as_bytes()].concat()).map(|()| None)
}

/// Leaves the compiling to make's own rules, with the flags of the course's compile lines.
fn build_rule(build: &BuildSpec) -> String {
    let options = |language, is_library: bool| {
        let line =
            build.compile.get(&language).and_then(|lines| lines.first()).into_iter().flatten();
        let is_wanted = |word: &&String| {
            word.starts_with('-') && *word != "-o" && word.starts_with("-l") == is_library
        };
        line.filter(is_wanted).map(|word| format!(" {word}")).collect::<String>()
    };
    let (c, cpp, libraries) =
        (options(Language::C, false), options(Language::Cpp, false), options(Language::C, true));
    format!(
        "VPATH = src\nCFLAGS ={c}\nCXXFLAGS ={cpp}\nLDLIBS ={libraries}\n\n.PHONY: all\nall: {}\n",
        build.program
    )
}
