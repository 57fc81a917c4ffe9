//! `grader init` on a Kattis package, and on a plain folder.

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
