//! Digests of a suite: its hash, the keys of cached records, and the names of generated files.

use model::{CommandTests, Hints, LimitSettings, Part, Suite, SuiteProgram, fingerprint};
use serde::Serialize;

use super::write::SuiteCopy;

/// A digest of everything in a suite that can change what is run or how it is scored.
///
/// It is of the copy that a bundle would hold, so it is the same wherever the suite's files are.
pub fn hash(suite: &Suite) -> String {
    // A copy does not keep the order of the cases.
    let order = Vec::from_iter(suite.parts.iter().map(Part::check_names));
    let SuiteCopy { mut keys, files } = SuiteCopy::of(suite);
    keys.clear_unhashed_keys();
    let digest = fingerprint(&(sorted_keys(&keys), files, order));
    // The reference decides whether a failure stands.
    match &suite.reference {
        Some(reference) => fingerprint(&(digest, reference.files())),
        None => digest,
    }
}

/// A digest of the keys and files that every check of the suite depends on.
pub fn hash_of_shared_keys(suite: &Suite) -> String {
    hash(&Suite {
        parts: Vec::new(),
        // A saved failure is proved again without running the student's code.
        reference: None,
        // Each part has its limits already.
        own_limits: LimitSettings::default(),
        // These change only scores and reports.
        title: None,
        hints: Hints::default(),
        deductions: Vec::new(),
        ..suite.clone()
    })
}

/// A digest of the part's keys that can change the outcome of its checks.
pub fn hash_of_part_keys(part: &Part) -> String {
    let mut keys = part.clone();
    keys.declare_check();
    keys.clear_scoring_keys();
    keys.validator_args.clear();
    fingerprint(&sorted_keys(&keys))
}

/// The keys that are set, as JSON. Neither the order of the fields nor TOML's layout changes it.
fn sorted_keys(table: &impl Serialize) -> String {
    let table = toml::Table::try_from(table).expect("it was read from TOML");
    let mut json = serde_json::json!(table);
    json.sort_all_objects();
    json.to_string()
}

// Suites hold files that are named by the four digests below, so these must never change.

/// The seed of a part's generated case. `number` counts from 1 in each part.
pub fn case_seed(suite_seed: u64, part_name: &str, number: u32) -> u64 {
    let digits = eight_digits(&(suite_seed, part_name, number));
    // A generator in any language can be seeded with 31 bits.
    u64::from_str_radix(&digits, 16).expect("a fingerprint is in hex") >> 1
}

/// For a generated input's file name. `args` have the seed filled in.
pub fn input_version(generator: &SuiteProgram, args: &[String]) -> String {
    eight_digits(&(generator.files.get(&generator.main), args))
}

/// For the name of the file that lists a command's tests.
pub fn tests_version(tests: &CommandTests) -> String {
    let files = (Vec::from_iter(tests.files.files()), Vec::from_iter(tests.files.folders()));
    eight_digits(&(files, &tests.command, tests.report.setting()))
}

/// Where the answer to a call is. Two calls must never share a file, so its digest is longer.
pub fn answer_path(call: &[u8]) -> String {
    format!("generated/answer-{}.txt", &fingerprint(&call)[..16])
}

fn eight_digits(value: &impl Serialize) -> String {
    fingerprint(value)[..8].to_owned()
}
