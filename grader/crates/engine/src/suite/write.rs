//! Writes a suite out so that it needs no generator or seed: every case is a file.
//!
//! The copy is made from the loaded suite, and not from its folder, so that no file gets in by
//! accident. Its keys are the suite's own, with each path changed to where the copy has the file.

use std::mem;
use std::path::Path;

use anyhow::{Result, ensure};
use bytes::Bytes;
use model::text::decode;
use model::{
    BuildSpec, Case, CaseSettings, Channel, Check, Digests, Harness, OrFile, Part, PoolCase,
    PromptSetting, Reference, ReportFormat, Suite, SuiteProgram, Supply, Tree, extension, join,
};

use super::hash::answer_path;
use super::read::SuiteReader;
use super::{SETTINGS_FILE, SuiteOverrides, check_blessed, examples, secrets};
use crate::judge::prompts::occurs_in;
use crate::problem::Catalog;

const PARTS: &str = "parts";
const INCLUDE: &str = "include";
const SUPPLIED: &str = "supplied";
const POOL_FILE: &str = "pool/inputs.json";
const REFERENCE: &str = "reference";
const SIGNATURES_FILE: &str = "signatures.json";
const SECRETS_FILE: &str = "secrets.json";
/// The folder, in a part's own, that has a folder for each whole case.
const WHOLE_CASES: &str = "whole-cases";
/// The folder, in a part's own, that holds the files of its command.
const COMMAND_FILES: &str = "command-files";

/// Every folder that a suite for students can have.
pub fn folders() -> Vec<&'static str> {
    let mut folders = vec![PARTS, INCLUDE, SUPPLIED, "checker", "harness", "pool", "generated"];
    folders.extend(BuildSpec::default().files_mut().into_iter().map(|(folder, _)| folder));
    folders
}

/// The seed of the students' generated cases. It is too large for TOML, so no suite has it.
const PUBLIC_SEED: u64 = u64::MAX;

/// Loads a suite, and writes it out whole, for the staff. Returns the suite and the copy's files.
pub fn snapshot(
    catalog: &Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
    pool: Vec<PoolCase>,
) -> Result<(Suite, Tree)> {
    let mut suite = super::load(catalog, name, overrides)?;
    suite.hunt.pool = pool;
    let mut copy = SuiteCopy::of(&suite);
    // The copy grades on another machine, where the reference must prove it again.
    if let Some(reference) = &suite.reference {
        copy.files.graft(REFERENCE, reference.files());
        copy.keys.reference_path = Some(match reference {
            Reference::File(program) => join(REFERENCE, &program.main),
            Reference::Folder(_) => REFERENCE.to_owned(),
        });
    }
    // The copy has other patterns, so its secrets cannot be found from those.
    copy.files.insert(SECRETS_FILE, serde_json::to_string_pretty(&suite.secrets)?);
    copy.keys.secrets_path = Some(SECRETS_FILE.to_owned());
    Ok((suite, copy.finish()?))
}

/// A suite as it is written for students, and what it was made from.
pub struct StudentCopy {
    /// The staff's suite.
    pub whole: Suite,
    /// The students' suite.
    pub public: Suite,
    /// The files of the students' suite.
    pub files: Tree,
}

/// Loads a suite, and writes out its visible parts without the `withheld` files. Students get
/// nothing that is made from the suite's seed.
pub fn student_copy(
    catalog: &Catalog,
    name: &Path,
    overrides: &SuiteOverrides,
    pool: Vec<PoolCase>,
    withheld: &Digests,
) -> Result<StudentCopy> {
    let mut reader = SuiteReader::open(catalog, name)?;
    let whole = reader.read(overrides)?;
    check_blessed(&whole, name)?;
    reader.settings.seed = PUBLIC_SEED;
    let mut public = secrets::for_students(&reader.read(overrides)?, withheld);
    public.hunt.pool = pool;
    ensure!(
        !public.parts.is_empty(),
        "a kit of {} would have no parts, because each part is hidden or has only cases from the \
         suite's own generator: add a visible part with a few cases",
        name.display()
    );
    let mut copy = SuiteCopy::of(&public);
    // A prompt that only a hidden case brings out is a secret.
    if let PromptSetting::Listed(texts) = &mut copy.keys.ignore_prompts {
        let goldens = public.cases().filter_map(|(_, case)| case.expect.golden(&Channel::Stdout));
        let mut answers: Vec<_> = goldens.filter_map(|golden| golden.bytes.as_deref()).collect();
        answers.extend(public.hunt.pool.iter().map(|case| case.answer.as_bytes()));
        texts.retain(|text| occurs_in(text, &answers));
    }
    Ok(StudentCopy { whole, files: copy.finish()?, public })
}

/// The folder of cases that a file of a written suite is in, if it is one of a case's files.
pub fn case_folder(path: &str) -> Option<&str> {
    if path.starts_with("generated/") {
        return Some("generated");
    }
    if path.split('/').next() != Some(PARTS) {
        return None;
    }
    let (end, _) = path.match_indices('/').nth(1)?;
    let is_case_file = match path[end + 1..].split('/').next()? {
        WHOLE_CASES => true,
        COMMAND_FILES => false,
        _ => matches!(extension(path).as_str(), "in" | "out"),
    };
    if is_case_file { Some(&path[..end]) } else { None }
}

/// A suite's keys, and the files that they name.
pub struct SuiteCopy {
    pub keys: Suite,
    pub files: Tree,
}

impl SuiteCopy {
    /// All that is needed to grade with `suite`. It has no reference or generator.
    pub fn of(suite: &Suite) -> SuiteCopy {
        let mut keys = suite.clone();
        let mut files = Tree::default();
        keys.clear_spent_keys();
        for (folder, program) in keys.programs_mut() {
            add_program(&mut files, folder, program);
        }
        add_build(&mut files, &mut keys.build);
        if let Some(signatures) = &suite.signatures {
            files.insert(SIGNATURES_FILE, format!("{:#}\n", serde_json::json!(signatures)));
            keys.signatures_path = Some(SIGNATURES_FILE.to_owned());
        }
        for (number, part) in (1..).zip(&mut keys.parts) {
            // A kit lacks the hidden parts.
            part.requires.retain(|name| suite.parts.iter().any(|other| other.name == *name));
            add_part(&mut files, number, part);
        }
        SuiteCopy { keys, files }
    }

    /// The files, with the pool and `assignment.toml`. All else that a hunt uses is secret.
    pub fn finish(self) -> Result<Tree> {
        let SuiteCopy { mut keys, mut files } = self;
        for (part, Case { name, run, .. }) in keys.cases() {
            ensure!(
                run.env.is_empty(),
                "cannot write the part {:?}: the case {name:?} sets environment variables, and \
                 there is no key for them",
                part.name
            );
        }
        if !keys.hunt.pool.is_empty() {
            files.insert(POOL_FILE, serde_json::to_string_pretty(&keys.hunt.pool)?);
            keys.pool_path = Some(POOL_FILE.to_owned());
        }
        files.insert(SETTINGS_FILE, toml::to_string(&keys)?);
        Ok(files)
    }
}

fn add_program(files: &mut Tree, folder: &str, program: &mut SuiteProgram) {
    files.graft(folder, &program.files);
    program.main = join(folder, &program.main);
}

fn add_build(files: &mut Tree, build: &mut BuildSpec) {
    for (folder, named) in build.files_mut() {
        files.graft(folder, named);
        // A pattern that matches nothing is an error.
        named.patterns = if named.is_empty() { Vec::new() } else { vec![join(folder, "**")] };
    }
    files.graft(INCLUDE, &build.included);
    build.include = (!build.included.is_empty()).then(|| INCLUDE.to_owned());
    if let Some(harness) = &mut build.harness {
        add_supplies(files, harness);
    }
}

fn add_supplies(files: &mut Tree, harness: &mut Harness) {
    let supplied = mem::take(&mut harness.supplied);
    if supplied.is_empty() || !harness.missing.is_empty() {
        // The copy does not hold them, so its user must say where they are.
        for supply in &mut harness.supplies {
            supply.path = None;
            supply.stand_in = None;
        }
        return;
    }
    files.graft(SUPPLIED, &supplied);
    // One supply stands for the files of all the original ones.
    harness.supplies = vec![Supply {
        name: "course".to_owned(),
        about: "the course's files".to_owned(),
        files: vec!["**".to_owned()],
        path: (!harness.is_stand_in).then(|| SUPPLIED.to_owned()),
        stand_in: harness.is_stand_in.then(|| SUPPLIED.to_owned()),
    }];
}

/// `number` is the part's place in the rubric, counted from 1.
fn add_part(files: &mut Tree, number: usize, part: &mut Part) {
    let mut short_name = part.name.to_lowercase();
    short_name.retain(|c| c.is_ascii_alphanumeric());
    let folder = format!("{PARTS}/{number}-{short_name}");
    // A part can have lost cases, to `only_own_files` or to the public seed.
    let names = part.check_names();
    part.weights.retain(|name, _| names.contains(name));
    part.declare_check();
    for (_, program) in part.programs_mut() {
        add_program(files, &folder, program);
    }
    if let Check::StudentCases(cases) = &part.check {
        examples::write(&cases.wrong_examples, files);
    }
    if let Check::Command(tests) = &part.check {
        part.tests = (tests.report != ReportFormat::Exit).then(|| tests.tests.clone());
        if !tests.files.is_empty() {
            let root = join(&folder, COMMAND_FILES);
            files.graft(&root, &tests.files);
            part.files = vec!["**".to_owned()];
            part.files_from = Some(root);
        }
    }
    if part.calls_functions() {
        add_calls(files, &folder, part);
    } else {
        add_cases(files, &folder, part);
    }
}

fn add_calls(files: &mut Tree, folder: &str, part: &mut Part) {
    part.program = None;
    if !part.doctest_examples.is_empty() {
        let path = join(folder, "doctest.txt");
        files.insert(&path, part.doctest_examples.clone());
        part.doctest = Some(path);
        return;
    }
    for case in part.cases() {
        if let Some(answer) = case.answer().and_then(|golden| golden.bytes.clone()) {
            files.insert(answer_path(&case.run.stdin), answer);
        }
    }
    part.calls =
        Some(part.cases().iter().map(|it| decode(&it.run.stdin).trim_end().into()).collect());
}

/// Writes pairs of `.in` and `.out` files if those can hold the cases, and else a table for each.
fn add_cases(files: &mut Tree, folder: &str, part: &mut Part) {
    let Check::Output { cases, .. } = &part.check else { return };
    let Some(first) = cases.first() else { return };
    // With `only_own_files`, a part can have another's cases.
    part.full_score = first.expect.checking.full_score;
    let fits_a_pair = |case: &Case| {
        case.is_plain()
            && case.keys == CaseSettings::default()
            && case.run.args == first.run.args
            && is_path(&case.name)
    };
    if cases.iter().all(fits_a_pair) {
        part.case_patterns = vec![format!("{folder}/**/*.in")];
        part.args = first.run.args.clone();
        for Case { name, run, expect, .. } in cases {
            files.insert(format!("{folder}/{name}.in"), run.stdin.clone());
            if let Some(answer) = &expect.goldens[0].bytes {
                files.insert(format!("{folder}/{name}.out"), answer.clone());
            }
        }
    } else {
        for (number, case) in (1..).zip(cases) {
            let own_folder = format!("{folder}/{WHOLE_CASES}/{number}");
            part.whole_cases.push(whole_case(files, &own_folder, case));
        }
    }
}

fn whole_case(files: &mut Tree, folder: &str, case: &Case) -> CaseSettings {
    let Case { name, run, expect, keys } = case;
    // A golden file is missing until the suite is blessed.
    let mut add = |name: &str, bytes: Option<&Bytes>| {
        let path = join(folder, name);
        if let Some(bytes) = bytes {
            files.insert(&path, bytes.clone());
        }
        path
    };
    let mut table = CaseSettings {
        name: Some(name.clone()),
        args: Some(OrFile::Value(run.args.clone())),
        stdin: Some(OrFile::File { file: add("stdin", Some(&run.stdin)) }),
        ..keys.clone()
    };
    for (path, bytes) in run.files.files() {
        let file = add(&join("files", path), Some(bytes));
        table.files.insert(path.to_owned(), OrFile::File { file });
    }
    for golden in &expect.goldens {
        let bytes = golden.bytes.as_ref();
        match &golden.channel {
            Channel::Stdout => table.stdout = Some(OrFile::File { file: add("stdout", bytes) }),
            Channel::Stderr => table.stderr = Some(OrFile::File { file: add("stderr", bytes) }),
            Channel::ExitStatus => table.exit = Some(OrFile::File { file: add("exit", bytes) }),
            Channel::File(path) => {
                let file = add(&join("writes", path), bytes);
                table.writes.insert(path.clone(), OrFile::File { file });
            }
        }
    }
    table
}

/// Whether a pattern would find a file with this name again. A name in a table can be any text.
fn is_path(name: &str) -> bool {
    name.len() < 200
        && !name.contains(char::is_control)
        && name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}
