//! Tests of reading, writing and hashing suites that use no built-in assignment.

mod samples;

use std::fs;
use std::path::Path;

use anyhow::Result;
use samples::{EVERY_PART_KEY, OWN_GENERATOR};
use tempfile::TempDir;

use super::read::SuiteReader;
use super::{
    Recipient, SETTINGS_FILE, SuiteOverrides, hash, load, load_unblessed, snapshot, write,
};
use crate::files::write_tree;
use crate::problem::Catalog;
use model::text::decode;
use model::{Case, Check, Suite, Tree, fill_seed};

const SMALLEST: &str = r#"format = 1
name = "sum"
program = "sum"        # what the build must produce
judge = "tokens"       # "exact", "tokens", or a built-in suite's name

[[part]]
name = "Tests"
points = 20
cases = "cases/*.in"   # each beside its .out
"#;

fn empty_catalog() -> Catalog {
    Catalog { assignments: &[], suites: Tree::default(), find_readme_table: |_, _| None }
}

fn suite_folder(settings: impl AsRef<[u8]>) -> TempDir {
    let folder = TempDir::new().unwrap();
    write_tree(&samples::FILES.iter().copied().collect(), folder.path()).unwrap();
    fs::write(folder.path().join(SETTINGS_FILE), settings).unwrap();
    folder
}

fn load_folder(folder: &Path) -> Result<Suite> {
    load(&empty_catalog(), folder, &SuiteOverrides::default())
}

fn load_text(settings: impl AsRef<[u8]>) -> Result<Suite> {
    load_folder(suite_folder(settings).path())
}

fn written_files(settings: &str, recipient: Recipient) -> Tree {
    let folder = suite_folder(settings);
    snapshot(&empty_catalog(), folder.path(), &SuiteOverrides::default(), recipient, Vec::new())
        .unwrap()
        .1
}

fn load_files(files: &Tree) -> Suite {
    let folder = TempDir::new().unwrap();
    write_tree(files, folder.path()).unwrap();
    load_folder(folder.path()).unwrap()
}

/// The hash with the cases sorted, because a written suite has them in the order of their names.
fn hash_in_name_order(mut suite: Suite) -> String {
    for part in &mut suite.parts {
        if let Check::Output { cases, .. } = &mut part.check {
            cases.sort_by_key(|case| case.name.clone());
        }
    }
    hash(&suite)
}

fn first_part_cases(suite: &mut Suite) -> &mut [Case] {
    let Check::Output { cases, .. } = &mut suite.parts[0].check else { panic!("it has no cases") };
    cases
}

#[test]
fn the_smallest_suite_loads_however_it_was_saved() {
    let clean = load_text(SMALLEST).unwrap();
    assert_eq!(clean.max_score(), 20.0);
    assert_eq!(clean.parts[0].check_names(), ["t2", "t10"]);
    let windows = format!("\u{feff}{}", SMALLEST.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.into_bytes(), utf16] {
        assert_eq!(hash(&load_text(saved).unwrap()), hash(&clean));
    }
}

#[test]
fn each_mistake_in_the_settings_is_named() {
    for (from, to, says) in [
        ("points", "pionts", "line 8"),
        ("20", "-1", "line 7, part \"Tests\": points should be from 0"),
        ("20", "nan", "points should be from 0"),
        ("cases/*", "tests/*", "no file matches"),
        ("= 1\n", "= 2\nnew = 1\n", "needs a newer grader"),
        ("= \"tokens\"", "= \"diff\"", "there is no judge \"diff\""),
        ("= 20", "= 20\nmanual = true", "exactly one of"),
        ("= 20", "= 20\nweights = { t3 = 2 }", "not a case of it"),
        ("= 20", "= 20\nlimits = { time = 0 }", "time limit should be above 0"),
    ] {
        let error = format!("{:#}", load_text(SMALLEST.replace(from, to)).unwrap_err());
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn a_grader_with_no_suites_points_to_the_kit() {
    let error = load_folder(TempDir::new().unwrap().path()).unwrap_err();
    assert!(error.to_string().contains("pathgrade-kit"), "{error}");
}

#[test]
fn every_kind_of_suite_has_the_hash_that_the_first_release_gave_it() {
    for sample in samples::ALL {
        assert_eq!(hash(&load_text(sample.settings).unwrap()), sample.hash, "{}", sample.settings);
    }
}

#[test]
fn the_format_1_suite_has_the_hash_in_its_stored_results() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/format-1");
    let results = fs::read(fixtures.join("grades/results.json")).unwrap();
    let results: serde_json::Value = serde_json::from_slice(&results).unwrap();
    assert_eq!(results["suite"], hash(&load_folder(&fixtures.join("suite")).unwrap()));
}

#[test]
fn a_later_setting_changes_the_hash_and_so_does_the_case_that_has_it() {
    let plain = load_text(SMALLEST).unwrap();
    let mut hashes = vec![hash(&plain)];
    for index in 0..2 {
        let mut with_file = plain.clone();
        first_part_cases(&mut with_file)[index].run.files.insert("words.txt", "one");
        hashes.push(hash(&with_file));
        let mut with_variable = plain.clone();
        first_part_cases(&mut with_variable)[index].run.env.insert("A".into(), "1".into());
        hashes.push(hash(&with_variable));
    }
    hashes.sort();
    hashes.dedup();
    assert_eq!(hashes.len(), 5);
}

#[test]
fn generated_inputs_have_the_seeds_and_names_that_the_first_release_gave_them() {
    let folder = suite_folder(OWN_GENERATOR);
    let inputs = load_unblessed(&empty_catalog(), folder.path()).unwrap().generated_inputs;
    let released = [
        ("generated/random-1-e52ca13b.in", "981522814 9"),
        ("generated/random-2-0d0bdc68.in", "252453930 9"),
        ("generated/random-3-5a7ff4f5.in", "--seed=1849725066"),
    ];
    assert_eq!(inputs.len(), released.len());
    for (input, (path, args)) in inputs.iter().zip(released) {
        assert_eq!(input.path, folder.path().join(path));
        assert_eq!(fill_seed(&input.args, input.seed).join(" "), args);
    }
    assert_eq!(inputs[0].args, ["{seed}", "9"]);
}

#[test]
fn every_kind_of_suite_is_the_same_after_it_is_written_and_read() {
    for sample in samples::ALL {
        let original = load_text(sample.settings).unwrap();
        let copy = load_files(&written_files(sample.settings, Recipient::Staff));
        assert_eq!(format!("{:?}", copy.late), format!("{:?}", original.late));
        assert_eq!(hash_in_name_order(copy), hash_in_name_order(original), "{}", sample.settings);
    }
}

#[test]
fn students_get_no_hidden_part_reference_or_late_rules() {
    let files = written_files(EVERY_PART_KEY.settings, Recipient::Students);
    let settings = decode(files.get(SETTINGS_FILE).unwrap());
    for secret in ["Secret", "reference", "late", "ada"] {
        assert!(!settings.contains(secret), "{settings}");
    }
    assert_eq!(files.find("input1.in"), None);
    assert_eq!(files.find("gen.sh"), None);
    assert_eq!(load_files(&files).parts.len(), 5);
}

#[test]
fn a_case_that_the_format_cannot_hold_is_not_written() {
    let folder = suite_folder(SMALLEST);
    let catalog = empty_catalog();
    let reader = SuiteReader::open(&catalog, folder.path()).unwrap();
    let mut suite = reader.read(&SuiteOverrides::default()).unwrap();
    first_part_cases(&mut suite)[1].run.env.insert("A".into(), "1".into());
    let error = write::files(&suite, &reader.settings, Recipient::Staff).unwrap_err();
    let error = format!("{error:#}");
    assert!(error.contains("\"Tests\": the case \"t10\" sets environment variables"), "{error}");
}
