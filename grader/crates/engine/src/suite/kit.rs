//! Adds what `make test` needs to a course's starter folder. No file of the course is replaced.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use super::init::is_new_or_empty;
use super::source::SuiteSource;
use super::write::{self, case_folder, student_copy};
use super::{SuiteOverrides, secrets};
use crate::files::{write_tree, write_whole};
use crate::problem::Catalog;
use model::text::{count, decode};
use model::{BuildSpec, Digests, KIT, Language, PoolCase, Tree, join};

const TEST_TARGET: &str = include_str!("../../templates/kit/test.mk");
const README: &str = include_str!("../../templates/kit/README.md");

/// The names that make looks for, in its order.
const MAKEFILE_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// What was written for the students.
pub struct WrittenKit {
    /// A line for each file, and for each folder of cases.
    pub contents: Vec<String>,
    /// A sentence for each secret file that a pattern matches: whether students get it, and why.
    pub secrets: Vec<String>,
    /// What the instructor must still do.
    pub advice: Option<String>,
}

/// Writes the students' kit into `folder`, without the `withheld` files. It writes nothing if
/// students would still get a secret.
pub fn write_kit(
    catalog: &Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
    pool: Vec<PoolCase>,
    withheld: &Digests,
    folder: &Path,
) -> Result<WrittenKit> {
    let mut copy = student_copy(catalog, name, overrides, pool, withheld)?;
    copy.files.insert("README.md", README);
    // The usual .gitignore for C has `*.out`, which would keep the golden files out of a commit.
    copy.files.insert(".gitignore", "!*\n");
    // Git for Windows would turn each line end into CRLF, and so change the cases.
    copy.files.insert(".gitattributes", "* -text\n");
    let starter = if is_new_or_empty(folder) {
        // A suite does not have to have starter files.
        SuiteSource::find(catalog, name)?.read_folder("starter").unwrap_or_default()
    } else {
        Tree::default()
    };
    let mut beside = files_already_in(folder);
    beside.graft("", &starter);
    secrets::check_kit(catalog, name, &copy, &beside, withheld)?;
    write_files(&starter, &copy.files, folder)
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(WrittenKit {
        contents: list_contents(&starter, &copy.files),
        secrets: secrets::decisions(&copy.whole, withheld),
        advice: add_test_target(&copy.public.build, folder)?,
    })
}

/// The course's own starter files, which students get with the kit. An earlier kit is replaced.
fn files_already_in(folder: &Path) -> Tree {
    let source = SuiteSource::folder(folder.to_owned());
    let mut files = Tree::default();
    for path in source.matching("**").unwrap_or_default() {
        if !Path::new(&path).starts_with(KIT)
            && let Ok(bytes) = source.read(&path)
        {
            files.insert(path, bytes);
        }
    }
    files
}

fn list_contents(starter: &Tree, kit: &Tree) -> Vec<String> {
    let mut lines: Vec<String> = starter.paths().map(str::to_owned).collect();
    let mut case_files: BTreeMap<&str, usize> = BTreeMap::new();
    for path in kit.paths() {
        if let Some(folder) = case_folder(path) {
            *case_files.entry(folder).or_default() += 1;
        } else {
            lines.push(join(KIT, path));
        }
    }
    for (folder, files) in case_files {
        lines.push(format!("{KIT}/{folder}/ ({} for its cases)", count(files, "file")));
    }
    lines
}

fn write_files(starter: &Tree, kit: &Tree, folder: &Path) -> io::Result<()> {
    write_tree(starter, folder)?;
    let kit_folder = folder.join(KIT);
    // An earlier kit may hold a case that has since been hidden. A grader beside it stays.
    for name in write::folders() {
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
    let own = build.compile.get(&language).and_then(|lines| lines.first()).cloned();
    let usual = language.spec().compile.and_then(shlex::split);
    for word in own.or(usual).unwrap_or_default() {
        if word.starts_with("-l") {
            flags.libraries += &format!(" {word}");
        } else if word.starts_with('-') && word != "-o" {
            flags.options += &format!(" {word}");
        }
    }
    flags
}
