//! Tests of reading, writing and hashing suites that use no built-in assignment.

mod samples;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use model::text::decode;
use model::{Case, Check, Digests, Rubric, Suite, Tree, fill_seed, fingerprint};
use samples::{EVERY_PART_KEY, LATER_KEYS, OWN_GENERATOR};
use tempfile::TempDir;

use super::write::{SuiteCopy, student_copy};
use super::{
    SETTINGS_FILE, SuiteOverrides, hash, hash_of_part_keys, hash_of_shared_keys, json_schema, load,
    load_unblessed, snapshot,
};
use crate::files::write_tree;
use crate::problem::Catalog;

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

fn staff_files(settings: &str) -> Tree {
    let folder = suite_folder(settings);
    snapshot(&empty_catalog(), folder.path(), &SuiteOverrides::default(), Vec::new()).unwrap().1
}

fn student_files(settings: &str) -> Tree {
    let (folder, overrides) = (suite_folder(settings), SuiteOverrides::default());
    let copy =
        student_copy(&empty_catalog(), folder.path(), &overrides, Vec::new(), &Digests::new());
    copy.unwrap().files
}

fn load_files(files: &Tree) -> Suite {
    let folder = TempDir::new().unwrap();
    write_tree(files, folder.path()).unwrap();
    load_folder(folder.path()).unwrap()
}

/// A written suite has its cases in the order of their names.
fn in_name_order(mut suite: Suite) -> Suite {
    for part in &mut suite.parts {
        if let Check::Output { cases, .. } = &mut part.check {
            cases.sort_by_key(|case| case.name.clone());
        }
    }
    suite
}

/// What grading reads from a suite. Unlike the hash, this does not use the writer.
fn what_is_graded(suite: &Suite) -> Vec<String> {
    let Suite { build, checker, tolerance, leniency, limits, rules, evidence, .. } = suite;
    let mut facts = vec![
        format!("{:?}", (Rubric::from(suite), tolerance, leniency, limits, rules, evidence)),
        format!("{:?}", (&suite.late, suite.small_cases, suite.hints, &suite.languages)),
        format!("{:?}", (&build.program, &build.command, &build.run, &build.compile, build.limits)),
        format!("{:?}", (checker, build.starter_files(), &build.languages, build.passes_args)),
    ];
    if let Some(it) = &build.harness {
        facts.push(format!("{:?}", (&it.files.tree, &it.build, &it.run, &it.supplied, it.time)));
        facts.push(format!("{:?}", (&it.file, it.pace, it.is_stand_in, &it.missing)));
    }
    for part in &suite.parts {
        facts.push(fingerprint(&(&part.check, part.limits, &part.interactor, &part.program)));
    }
    facts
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
        ("points = 20", "", "line 7, part \"Tests\": `points` is missing"),
        ("= 20", "= 20\nleaks = []", "line 9, part \"Tests\": `leaks` needs"),
        ("= 20", "= 20\nlimits.time = 1\ncheck = 1", "unknown field `check`"),
        ("out\n", "out\n[[part.case]]\nname = 'a'\nfolder = 'x'", "line 12, part \"Tests\", case"),
        ("\n\n", "\ntolerance = 1\nany_order = 1\n", "line 6"),
        ("\"tokens\" ", "'exact'\ntolerance = 1", "line 5: `tolerance` needs"),
        ("\n\n", "\n[checker]\nconvention = 'kattis'\nprogram = 'x'\n", "line 4: a [checker]"),
        ("\n\n", "\n[build]\nc = \"cc 'a\"\n", "line 6: the command"),
        ("\n\n", "\n[build]\ncxx = 'g++'\n", "line 6"),
        ("\n\n", "\n[build]\ncxx = 'g++'\n", "`limits`, `c`, `cpp`, `java`, `rust`"),
        ("\n\n", "\n[build]\ncompile = {}\n", "unknown field `compile`"),
        ("\n\n", "\n[[rule]]\nname = 'r'\nforbid_calls = 'a b'\n", "line 7, rule \"r\""),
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
fn a_new_key_changes_the_hash_of_no_suite_that_lacks_it() {
    for sample in samples::ALL {
        assert_eq!(hash(&load_text(sample.settings).unwrap()), sample.hash, "{}", sample.settings);
    }
}

#[test]
fn the_hash_changes_with_each_file_that_a_run_uses_and_with_no_other() {
    let mut used = BTreeSet::new();
    for sample in samples::ALL {
        let folder = suite_folder(sample.settings);
        let before = hash(&load_folder(folder.path()).unwrap());
        for (path, text) in samples::FILES {
            fs::write(folder.path().join(path), format!("{text} 1")).unwrap();
            if hash(&load_folder(folder.path()).unwrap()) != before {
                used.insert(*path);
            }
            fs::write(folder.path().join(path), text).unwrap();
        }
    }
    let unused = samples::FILES.iter().map(|(path, _)| *path).filter(|path| !used.contains(path));
    // The skeleton of the student's own file.
    assert_eq!(Vec::from_iter(unused), ["course/sum.sh"]);
}

#[test]
fn a_key_changes_the_hash_and_reruns_checks_only_if_it_can_matter() {
    let digests = |settings: &str| {
        let suite = load_text(settings).unwrap();
        [hash(&suite), hash_of_shared_keys(&suite), hash_of_part_keys(&suite.parts[0])]
    };
    let before = digests(SMALLEST);
    let (at_top, in_part) = ("\n\n", "out\n");
    for (place, key, changes) in [
        (at_top, "late.grace = 5", [false, false, false]),
        (at_top, "packages = ['ruby']", [false, false, false]),
        (at_top, "reference = 'gen.sh'", [true, false, false]),
        (at_top, "validator = 'gen.sh'", [false, false, false]),
        (at_top, "any_order = false", [false, false, false]),
        (at_top, "hints = 'none'", [true, false, false]),
        (at_top, "any_order = true", [true, true, false]),
        (at_top, "ignore_case = true", [true, true, false]),
        (at_top, "build.c = 'cc {sources}'", [true, true, false]),
        (at_top, "build.pass_args = false", [true, true, false]),
        (at_top, "build.provided = 'starter/*'", [true, true, false]),
        (in_part, "validator_args = ['x']", [false, false, false]),
        (in_part, "weights.t2 = 2", [true, false, false]),
        (in_part, "bonus = true", [true, false, false]),
        (in_part, "needs_harness = true", [true, false, true]),
        (in_part, "limits.time = 1", [true, false, true]),
    ] {
        let after = digests(&SMALLEST.replace(place, &format!("{place}{key}\n")));
        assert_eq!([0, 1, 2].map(|it| before[it] != after[it]), changes, "{key}");
    }
}

#[test]
fn a_cases_file_changes_the_hash_and_so_does_the_case_that_has_it() {
    let plain = load_text(SMALLEST).unwrap();
    let mut hashes = BTreeSet::from([hash(&plain)]);
    for index in 0..2 {
        let mut with_file = plain.clone();
        first_part_cases(&mut with_file)[index].run.files.insert("words.txt", "one");
        hashes.insert(hash(&with_file));
    }
    assert_eq!(hashes.len(), 3);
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
        let copy = load_files(&staff_files(sample.settings));
        let [copy, original] = [copy, original].map(in_name_order);
        assert_eq!(what_is_graded(&copy), what_is_graded(&original), "{}", sample.settings);
        assert_eq!(hash(&copy), hash(&original), "{}", sample.settings);
    }
}

#[test]
fn students_get_no_hidden_part_reference_or_late_rules() {
    let files = student_files(EVERY_PART_KEY.settings);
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
    let mut suite = load_text(SMALLEST).unwrap();
    first_part_cases(&mut suite)[1].run.env.insert("A".into(), "1".into());
    let error = SuiteCopy::of(&suite).finish().unwrap_err();
    let error = format!("{error:#}");
    assert!(error.contains("\"Tests\": the case \"t10\" sets environment variables"), "{error}");
}

/// A kit gets every key that `clear_staff_keys` leaves, so a new key must be put in one list here.
#[test]
fn each_key_is_known_to_be_public_or_is_kept_out_of_kits() {
    let public = "about advisory any_order args bonus build bytes c cap case cases checker \
        checker_args command convention cpp deduct deduction each_person endings evidence exit \
        file files files_from flags for forbid_calls forbid_includes format full_score generator \
        harness hints ignore_case ignore_prompts include interactor java judge language \
        languages leaks limits makefile manual max memory name needs_harness optional \
        other_programs output pace packages part pass_args path points pool processes program \
        protected provided provided_fallback report require_functions required requires rule run \
        rust scoring sizes small_cases sources stack stand_in stderr stderr_contains \
        stderr_matches stdin stdout stdout_contains stdout_matches supply table_rows tests time \
        title tolerance unit valgrind weights within writes calls doctest format_share signatures \
        values";
    let kept_out = "count deadline each extensions folder generate grace hidden inputs items late \
        only_own_files outputs penalty reference secrets seed size style text time_zone validator \
        validator_args attempt last_day max_penalty max_slip_days penalty_of slip_days \
        student_cases";
    let schema = json_schema().to_value();
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    for key in tables.filter_map(|table| table["properties"].as_object()).flat_map(|it| it.keys()) {
        assert!(public.split(' ').chain(kept_out.split(' ')).any(|known| known == key), "{key}");
    }
    for sample in samples::ALL {
        let settings = decode(student_files(sample.settings).get(SETTINGS_FILE).unwrap());
        for key in kept_out.split(' ') {
            let has_key = [" =", "]"].iter().any(|end| settings.contains(&format!("{key}{end}")));
            assert!(!has_key, "{key} is in {settings}");
        }
    }
}

#[test]
fn a_kit_has_only_the_prompts_of_its_own_cases() {
    let settings = decode(student_files(LATER_KEYS.settings).get(SETTINGS_FILE).unwrap());
    assert!(settings.contains("ignore_prompts = [\"Sum:\"]"), "{settings}");
}
