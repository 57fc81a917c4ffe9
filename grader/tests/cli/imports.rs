//! `grader init` on a Kattis package, and on a plain folder.

use pathgrade::Verdict;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

const ADDS: &str = "read a b; echo $((a + b))\n";

fn package(problem: &str) -> Desk {
    let desk = Desk::new();
    desk.write("add/problem.yaml", problem);
    for (name, input, answer) in [
        ("sample/1", "1 1", "2"),
        ("secret/small/1", "1 2", "3"),
        ("secret/large/1", "1 20", "21"),
        ("secret/large/deep/2", "30 1", "31"),
    ] {
        desk.write(&format!("add/data/{name}.in"), format!("{input}\n"));
        desk.write(&format!("add/data/{name}.ans"), answer);
    }
    desk.write("add/submissions/accepted/adds.sh", ADDS);
    desk.write("add/submissions/accepted/adds.hs", "");
    desk.write("add/submissions/run_time_error/fails-after.sh", format!("{ADDS}exit 1"));
    desk.write("add/submissions/wrong_answer/one-digit/main.sh", "read a b; echo $((a + b % 10))");
    desk
}

#[test]
fn a_packages_groups_limits_and_examples_carry_over() {
    let desk = package(
        "\u{feff}name: {en: Add}\r\ntype: scoring\r\nlimits: {time_limit: 0.5, memory: 64}\r\n",
    );
    desk.write("add/data/secret/small/testdata.yaml", "accept_score: 30\ngrader_flags: min\n");
    desk.write("add/data/secret/large/test_group.yaml", "max_score: 70\n");
    desk.run("init add suite").exits(0).says("accepted/adds.hs");
    desk.run("audit suite").exits(0).says("3 of 3 examples");
    assert_eq!(desk.test("suite add/submissions/wrong_answer/one-digit").score, 30.0);
    let settings = desk.read("suite/assignment.toml");
    assert!(settings.contains("time = 0.5\nmemory = 64") && settings.contains("title = \"Add\""));
}

#[test]
fn a_packages_validators_are_used_with_their_flags() {
    let desk = package("validation: custom\nvalidator_flags: loose\n");
    desk.write(
        "add/output_validators/v/check.sh",
        r#"[ $4 = loose ] && [ $(cat) = $(cat $2) ] && exit 42; exit 43"#,
    );
    desk.write(
        "add/input_validators/valid.sh",
        "read a b; [ $a -le $1 ] && exit 42; echo too large; exit 43",
    );
    desk.write("add/data/testdata.yaml", "input_validator_flags: 50\n");
    desk.run("init add suite").exits(0);
    desk.run("audit suite").exits(0);
    assert_eq!(desk.test("suite add/submissions/accepted/adds.sh").score, 100.0);
    desk.edit("suite/assignment.toml", "\"50\"", "\"9\"");
    desk.run("audit suite")
        .exits(1)
        .says("large/deep/2: the validator rejects the input: too large");
}

/// A package in the 2025-09 format, with more `keys` and `files`. Each case's input is its answer.
fn later_package(keys: &str, cases: &[(&str, &str)], files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.yaml", format!("problem_format_version: 2025-09\nname: Echo\n{keys}\n"));
    for (name, text) in cases {
        desk.write(&format!("p/data/{name}.in"), format!("{text}\n"));
        desk.write(&format!("p/data/{name}.ans"), format!("{text}\n"));
    }
    for (path, text) in files {
        desk.write(&format!("p/{path}"), text);
    }
    desk
}

/// The points that a shell script earns from `suite`, and those that are pending.
#[track_caller]
fn points_of(desk: &Desk, suite: &str, script: &str) -> (f64, f64) {
    desk.write("work/p.sh", script);
    let result = desk.test(&format!("{suite} work"));
    (result.score, result.pending)
}

/// Rejects the output "no", and gives any other as the score.
const SCORES_THE_OUTPUT: &str =
    r#"read score; [ "$score" = no ] && exit 43; echo $score > $3score.txt; exit 42"#;

#[test]
fn each_case_gets_its_own_arguments_and_files_or_else_its_groups() {
    let desk = later_package(
        "constants: {word: {value: 0, long: wide}}",
        &[("sample/1", "wide"), ("secret/1", "0.50 a  b"), ("secret/2", "wide more")],
        &[
            ("data/test_group.yaml", "args: [{{word.long}}]"),
            ("data/secret/1.yaml", "args: [0.50, 'a  b']\r\ndescription: Keeps its spelling"),
            ("data/secret/2.files/deep/not-a-case.in", "more"),
            // This is for the statement, and is not the answer.
            ("data/sample/1.out", "other"),
        ],
    );
    desk.run("init p suite").exits(0);
    let script = "[ $# -le 2 ] && echo $@ $(cat deep/not-a-case.in); exit 0";
    assert_eq!(points_of(&desk, "suite", script), (100.0, 0.0));
    assert_eq!(points_of(&desk, "suite", "echo $@"), (55.0, 0.0));
}

#[test]
#[ignore = "slow"]
fn random_packages_score_as_the_format_says() {
    let mut random = ChaCha8Rng::seed_from_u64(2025);
    for _ in 0..8 {
        let desk = later_package("type: scoring", &[], &[]);
        desk.write("p/output_validator/check.sh", SCORES_THE_OUTPUT);
        // The submission prints its input, which is the case's score.
        let mut add_case = |name: &str, full: u32| {
            let score = random.random_bool(0.8).then(|| random.random_range(0..=full));
            let input = score.map_or("no".to_owned(), |score| score.to_string());
            desk.write(&format!("p/data/{name}.in"), input);
            desk.write(&format!("p/data/{name}.ans"), "no");
            score
        };
        let mut last_pass_fail = ("sample".to_owned(), add_case("sample/1", 1).is_some());
        let mut expected = 0;
        for (number, rule) in ["pass-fail", "sum", "pass-fail", "min", "sum"].iter().enumerate() {
            let group = format!("secret/g{number}");
            let full = if *rule == "sum" { 10 } else { 20 };
            let [a, b] = ["a", "deep/b"].map(|name| add_case(&format!("{group}/{name}"), full));
            let mut keys = format!("max_score: 20\nscore_aggregation: {rule}\n");
            let is_run = number % 2 == 1 || last_pass_fail.1;
            if number % 2 == 0 {
                keys += &format!("require_pass: {}", last_pass_fail.0);
            }
            desk.write(&format!("p/data/{group}/test_group.yaml"), keys);
            let is_accepted = is_run && a.is_some() && b.is_some();
            expected += match *rule {
                _ if !is_run => 0,
                "sum" => a.unwrap_or(0) + b.unwrap_or(0),
                "min" => a.min(b).unwrap_or(0),
                _ => 20 * u32::from(is_accepted),
            };
            if *rule == "pass-fail" {
                last_pass_fail = (group, is_accepted);
            }
        }
        desk.run("init p suite").exits(0);
        assert_eq!(points_of(&desk, "suite", "cat"), (expected.into(), 0.0));
    }
}

#[test]
#[ignore = "slow"]
fn groups_combine_by_their_settings_in_either_format() {
    let cases =
        [("secret/a/1", "no"), ("secret/a/2", "4"), ("secret/b/1", "4"), ("secret/b/2", "4")];
    let [a, b] = ["max_score: 30\nscore_aggregation: sum", "max_score: 60"];
    let partly = "accept_score: 10\non_reject: continue\ngrader_flags: accept_if_any_accepted";
    for (file, [secret, a, b], scores) in [
        ("test_group.yaml", ["", "", ""], [75.0, 100.0]),
        ("test_group.yaml", ["max_score: 8", "", ""], [6.0, 8.0]),
        ("test_group.yaml", ["", a, b], [75.0, 90.0]),
        ("test_group.yaml", ["score_aggregation: min", "max_score: 70", b], [0.0, 60.0]),
        ("test_group.yaml", ["score_aggregation: pass-fail", "#", "#"], [0.0, 100.0]),
        ("testdata.yaml", ["accept_score: 10", "", ""], [20.0, 40.0]),
        ("testdata.yaml", [partly, "", "grader_flags: min"], [20.0, 30.0]),
        ("testdata.yaml", ["grader_flags: avg", partly, "accept_score: 40"], [25.0, 30.0]),
        ("testdata.yaml", ["accept_score: 10\non_reject: break", "", ""], [0.0, 40.0]),
    ] {
        let desk = later_package("type: scoring", &cases, &[]);
        for (folder, keys) in [("secret", secret), ("secret/a", a), ("secret/b", b)] {
            if !keys.is_empty() {
                desk.write(&format!("p/data/{folder}/{file}"), keys);
            }
        }
        desk.run("init p suite").exits(0);
        let found = ["echo 4", "cat"].map(|script| points_of(&desk, "suite", script).0);
        assert_eq!(found, scores, "{secret:?}, {a:?}, {b:?}");
    }
}

#[test]
fn a_score_over_a_cases_maximum_is_pending_and_a_rounded_one_is_full() {
    let cases = [("secret/1", "1"), ("secret/2", "1"), ("secret/3", "1")];
    let files = [("output_validator/check.sh", SCORES_THE_OUTPUT)];
    let desk = later_package("type: scoring", &cases, &files);
    desk.run("init p suite").exits(0);
    assert_eq!(points_of(&desk, "suite", "echo 33.3333"), (100.0, 0.0));
    assert_eq!(points_of(&desk, "suite", "echo 34"), (0.0, 100.0));
}

#[test]
fn the_default_validators_flags_are_obeyed_case_by_case() {
    let desk = later_package("", &[], &[]);
    let table = [
        ("float_relative_tolerance, 0.01", "100", "100.9", true),
        ("float_relative_tolerance, 0.01", "0.001", "0.002", false),
        ("float_absolute_tolerance, 0.01", "0.001", "2e-3", true),
        ("float_absolute_tolerance, 0.01", "100", "100.9", false),
        ("float_tolerance, 1e-2", "Yes 16", "yES\n16.1", true),
        ("float_tolerance, 1e-2", "16", "0x10", false),
        ("float_tolerance, 1e-2", "x=1.0", "x=1.00", false),
        ("case_sensitive", "Yes", "yes", false),
        ("space_change_sensitive", "a b", "A b", true),
        ("space_change_sensitive", "a b", "a b ", false),
        ("", "1 2", "1", false),
        ("", "1", "1 2", false),
    ];
    for (number, (flags, answer, output, _)) in table.iter().enumerate() {
        desk.write(&format!("p/data/secret/{number:02}.in"), output);
        desk.write(&format!("p/data/secret/{number:02}.ans"), answer);
        let keys = format!("output_validator_args: [{flags}]");
        desk.write(&format!("p/data/secret/{number:02}.yaml"), keys);
    }
    desk.run("init p suite").exits(0);
    desk.sh("cc -Wall -Wextra -Werror -fsyntax-only suite/checker/default_validator.c");
    desk.write("echo.sh", "cat");
    let expected = table.map(|row| if row.3 { Verdict::Accepted } else { Verdict::WrongAnswer });
    assert_eq!(verdicts(&desk.test("suite echo.sh")), expected);
}

#[test]
#[ignore = "slow"]
fn included_files_go_by_language_and_a_kit_keeps_every_new_setting() {
    let desk = later_package(
        "type: scoring\nlanguages: [c, bash, go]\nconstants: {n: 7}",
        &[("sample/1", "7"), ("secret/1", "7")],
        &[
            (
                "include/c/driver.c",
                "#include <stdio.h>\nint f(void);\nint main() { printf(\"%d\", f() + {{n}}); }",
            ),
            ("include/default/n.txt", "{{n}}"),
            ("data/secret/test_group.yaml", "require_pass: sample\nscore_aggregation: min"),
            ("data/sample/1.yaml", "output_validator_args: [sample]"),
            ("output_validator/main.c", "int check(void);\nint main() { return check(); }"),
            (
                "output_validator/check.c",
                "#include <stdio.h>\nint check(void) { return getchar() == '{{n}}' ? 42 : 43; }",
            ),
            ("submissions/accepted/zero.c", "int f(void) { return {{n}} - 7; }"),
            ("submissions/other/one.c", "int f(void) { return 1; }"),
            ("submissions/submissions.yaml", "other/*:\n  secret: {required: [WA]}\n  authors: A"),
        ],
    );
    desk.sh("tar czf p.kpp p");
    desk.run("init p.kpp suite").exits(0).says("builds only c, shell");
    desk.run("audit suite").exits(0).says("2 of 2 examples");
    desk.write("work/n.txt", "8");
    assert_eq!(points_of(&desk, "suite", "cat n.txt"), (100.0, 0.0));
    desk.write("seven.cpp", "#include <cstdio>\nint main() { puts(\"7\"); }");
    assert_eq!(desk.test("suite seven.cpp").score, 0.0);

    desk.edit("suite/assignment.toml", "hidden = true", "");
    desk.run("init suite kit --public").exits(0);
    assert_eq!(points_of(&desk, "kit/pathgrade-kit", "cat n.txt"), (100.0, 0.0));
    let settings = desk.read("kit/pathgrade-kit/assignment.toml");
    for key in ["requires = [\"sample\"]", "\"lowest\"", "full_score = 100", "checker_args"] {
        assert!(settings.contains(key), "{settings}");
    }
}

#[test]
fn an_answer_file_may_be_a_note_for_the_validator_and_bless_keeps_it() {
    let files = [
        ("output_validator/check.sh", "read _ most < $2; [ $(cat) -le $most ] && exit 42; exit 43"),
        ("submissions/accepted/one.sh", "echo 1"),
    ];
    let keys = "type: Pass-Fail\nlimits: {time_limit: '5'}";
    let desk = later_package(keys, &[("secret/1", "most 5")], &files);
    desk.run("init p suite").exits(0);
    desk.run("bless suite").exits(0);
    assert_eq!(points_of(&desk, "suite", "echo 5"), (100.0, 0.0));
    assert_eq!(points_of(&desk, "suite", "echo 6"), (0.0, 0.0));
}

#[test]
fn words_that_look_like_yaml_values_keep_their_spelling() {
    let keys = "constants: {a: no, b: 007, c: 1_000}\nlimits:\n  time_limit: 1";
    let files = [("data/secret/test_group.yaml", "args: ['{{a}}', '{{b}}', '{{c}}', null, 0x1F]")];
    let desk = later_package(keys, &[("secret/1", "1")], &files);
    desk.run("init p suite").exits(0);
    let settings = desk.read("suite/assignment.toml");
    assert!(settings.contains(r#"args = ["no", "007", "1_000", "null", "0x1F"]"#), "{settings}");
}

#[test]
fn a_time_limit_that_is_not_stated_is_a_multiple_of_the_resolution() {
    let files = [("submissions/accepted/echo.sh", "cat")];
    let desk = later_package("limits: {time_resolution: 45}", &[("secret/1", "1")], &files);
    desk.run("init p suite").exits(0).says("its slowest example takes");
    assert!(desk.read("suite/assignment.toml").contains("time = 45.0"));
}

#[test]
fn a_setting_that_is_unknown_or_cannot_be_obeyed_is_refused_by_name() {
    let group = "data/secret/g/test_group.yaml";
    for (file, text, name) in [
        ("problem.yaml", "colour: red", "`colour`"),
        ("problem.yaml", "problem_format_version: 2031-01", "`problem_format_version`"),
        ("problem.yaml", "type: [scoring, multi-pass]", "multi-pass"),
        ("problem.yaml", "type: pass-fail", "`max_score` needs `type: scoring`"),
        ("problem.yaml", "limits: {stack: 8}", "`stack`"),
        ("problem.yaml", "limits:\n  memory: lots", "line 2, column 11, in \"memory: lots\""),
        ("problem.yaml", "limits: {code: 8}", "`code`"),
        ("problem.yaml", "limits: {validation_time: 600}", "`validation_time`"),
        ("problem.yaml", "grading: {objective: min}", "`objective`"),
        ("problem.yaml", "type: scoring\nlanguages: [go]", "`languages`"),
        (group, "maxscore: 5", "`maxscore`"),
        (group, "max_score: unbounded", "`max_score`"),
        (group, "max_score: 101", "`max_score`"),
        (group, "max_score: 5\nscore_aggregation: avg", "score_aggregation"),
        (group, "max_score: 5\nrequire_pass: secret/h", "`require_pass`"),
        (group, "static_validation_score: 5", "`static_validation_score`"),
        (group, "grading: custom", "`grading`"),
        (group, "reject_score: 1", "`reject_score`"),
        (group, "grader_flags: max", "`grader_flags`"),
        (group, "on_reject: break\ngrader_flags: always_accept", "`on_reject: break`"),
        ("data/secret/g/1.yaml", "points: 5", "`points`"),
        ("data/secret/g/1.yaml", "output_validator_args: [loose]", "`loose`"),
        ("data/secret/g/2.yaml", "args: [x]", "2.yaml belongs to no case"),
        ("data/secret/g/deep/test_group.yml", "max_score: 5", "test_group.yml"),
        ("submissions/submissions.yaml", "accepted: {verdict: AC}", "`verdict`"),
        ("include/python/lib.py", "", "\"python\""),
        ("output_validator/build", "#!/bin/sh", "`build`"),
    ] {
        let files = [(group, "max_score: 5"), (file, text)];
        let desk = later_package("type: scoring", &[("secret/g/1", "1")], &files);
        desk.run("init p suite").exits(2).says(name);
        assert!(!desk.path("suite").exists());
    }
}

#[test]
fn a_plain_folders_files_are_paired_however_they_are_named() {
    for [input, output] in [
        ["N.in", "N.out"],
        ["inputN.txt", "outputN.txt"],
        ["in/N.txt", "expected/N.txt"],
        ["infileN.txt", "model-outfileN.txt"],
        ["testN/Input.TXT", "testN/expected_output.txt"],
    ] {
        let desk = Desk::new();
        desk.write("old/sum.c", RIGHT_SUM);
        for (number, numbers) in [("1", "1 2"), ("2", "3 4")] {
            desk.write(&format!("old/{}", input.replace('N', number)), numbers);
        }
        desk.write(&format!("old/{}", output.replace('N', "1")), "3");
        desk.run("init old suite").exits(0).says("No output file was found for 1 input");
        desk.run("bless suite").exits(0);
        let result = desk.test("suite old/sum.c");
        assert_eq!((result.score, result.cases.len()), (100.0, 2), "{input}");
    }
    let desk = Desk::new();
    desk.write("old/sum.c", RIGHT_SUM);
    desk.run("init old suite").exits(2).says("no input files");
    assert!(!desk.path("suite").exists());
}

#[test]
fn the_default_validator_ignores_the_case_of_a_to_z_only() {
    let desk = later_package("", &[], &[]);
    for (number, output) in ["ÉTé", "été"].into_iter().enumerate() {
        desk.write(&format!("p/data/secret/{number}.in"), output);
        desk.write(&format!("p/data/secret/{number}.ans"), "Été");
    }
    desk.run("init p suite").exits(0);
    desk.write("echo.sh", "cat");
    assert_eq!(verdicts(&desk.test("suite echo.sh")), [Verdict::Accepted, Verdict::WrongAnswer]);
}
