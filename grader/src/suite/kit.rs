//! Adds what `make test` needs to a course's starter folder. No file of the course is replaced.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use super::SuiteOverrides;
use super::init::is_new_or_empty;
use super::source::SuiteSource;
use super::write::{self, Recipient, snapshot};
use crate::files::{write_tree, write_whole};
use crate::model::{BuildSpec, KIT, Language, Tree};
use crate::problem::Catalog;
use crate::text::decode;

const TEST_TARGET: &str = include_str!("../../templates/kit/test.mk");
const README: &str = include_str!("../../templates/kit/README.md");

/// The names that make looks for, in its order.
const MAKEFILE_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// Writes the students' kit into `folder`. Returns what the instructor must still do, if anything.
pub fn write_kit(
    catalog: &Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
    folder: &Path,
) -> Result<Option<String>> {
    let (suite, mut kit) = snapshot(catalog, name, overrides, Recipient::Students)?;
    kit.insert("README.md", README);
    let starter = if is_new_or_empty(folder) {
        // A suite does not have to have starter files.
        SuiteSource::find(catalog, name)?.read_matching(&["starter/**"]).unwrap_or_default()
    } else {
        Tree::default()
    };
    write_files(&starter, &kit, folder)
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    add_test_target(&suite.build, folder)
}

fn write_files(starter: &Tree, kit: &Tree, folder: &Path) -> io::Result<()> {
    write_tree(starter, folder)?;
    let kit_folder = folder.join(KIT);
    // An earlier kit may hold a case that has since been hidden. A grader beside it stays.
    for name in write::FOLDERS {
        let old = kit_folder.join(name);
        if old.exists() {
            fs::remove_dir_all(old)?;
        }
    }
    write_tree(kit, &kit_folder)
}

/// Gives the Makefile a `test` target. If it has another one, returns what the instructor must do.
fn add_test_target(build: &BuildSpec, folder: &Path) -> Result<Option<String>> {
    let Some(path) = find_makefile(folder) else {
        write_whole(&folder.join("Makefile"), build_rules(build) + TEST_TARGET)?;
        return Ok(None);
    };
    let mut bytes = fs::read(&path)?;
    let text = decode(&bytes);
    let already_uses_kit = text.contains(KIT);
    if already_uses_kit {
        return Ok(None);
    }
    if text.lines().any(is_test_rule) {
        let path = path.display();
        return Ok(Some(format!(
            "{path} already has a `test` target. Replace it with:\n{TEST_TARGET}"
        )));
    }
    bytes.push(b'\n');
    bytes.extend(TEST_TARGET.as_bytes());
    write_whole(&path, bytes)?;
    Ok(None)
}

fn find_makefile(folder: &Path) -> Option<PathBuf> {
    MAKEFILE_NAMES.iter().map(|name| folder.join(name)).find(|path| path.exists())
}

/// Whether a line of a Makefile starts a rule for the target `test`.
fn is_test_rule(line: &str) -> bool {
    let Some((targets, rest)) = line.split_once(':') else { return false };
    let is_recipe_or_comment = line.starts_with(['\t', '#']);
    let sets_a_variable = rest.starts_with('=');
    if is_recipe_or_comment || sets_a_variable {
        return false;
    }
    targets.split_whitespace().any(|target| target == "test")
}

/// Leaves the compiling to make's own rules, with the flags of the suite's compile lines.
fn build_rules(build: &BuildSpec) -> String {
    let c = compile_flags(build, Language::C);
    let cpp = compile_flags(build, Language::Cpp);
    format!(
        "VPATH = src\nCFLAGS ={}\nCXXFLAGS ={}\nLDLIBS ={}\n\n.PHONY: all\nall: {}\n",
        c.options, cpp.options, c.libraries, build.program
    )
}

/// The flags of a compile line, each with a space before it.
#[derive(Default)]
struct CompileFlags {
    options: String,
    libraries: String,
}

/// The flags of the suite's first compile line for `language`, without `-o`.
fn compile_flags(build: &BuildSpec, language: Language) -> CompileFlags {
    let mut flags = CompileFlags::default();
    let Some(line) = build.compile.get(&language).and_then(|lines| lines.first()) else {
        return flags;
    };
    for word in line {
        if word.starts_with("-l") {
            flags.libraries += &format!(" {word}");
        } else if word.starts_with('-') && word != "-o" {
            flags.options += &format!(" {word}");
        }
    }
    flags
}
