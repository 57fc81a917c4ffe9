//! The Gradescope bundle, unpacked and run as Gradescope runs it.

use std::process::Command;

use serde_json::Value;

use crate::support::*;

const MORE: &str = "[[part]]\nname = 'Secret'\npoints = 5\nhidden = true\ncases = '../secret/*.in'
[late]\ndeadline = '2026-03-01 23:59 UTC'\npenalty = 1\nextensions = { 'excused@example.edu' = 5 }";

/// The bundle holds a static stand-in that starts the grader under test, which is not static.
fn unpacked() -> Option<Desk> {
    unpack(Desk::with_sum("", MORE))
}

fn unpack(desk: Desk) -> Option<Desk> {
    desk.write("secret/unseen.in", "-40 2\n");
    desk.write("secret/unseen.out", "-38\n");
    desk.run("bundle gradescope sum --out bundle.zip").exits(2).says("make static");
    desk.write("start.c", format!("#include <unistd.h>\nint main(int n, char **args) {{ return execv({GRADER:?}, args); }}"));
    let is_static =
        desk.sh("cc -static -o start start.c 2>/dev/null && uname -m || true") == "x86_64\n";
    if !has(is_static, "a static C library for x86-64") {
        return None;
    }
    desk.run("bundle gradescope sum --out bundle.zip --grader start").exits(0);
    let archive = std::fs::File::open(desk.path("bundle.zip")).unwrap();
    zip::ZipArchive::new(archive).unwrap().extract(desk.path("source")).unwrap();
    desk.sh("bash -n source/setup.sh; cp source/run_autograder .; mkdir submission results; rm -r sum secret; chmod 755 .");
    Some(desk)
}

fn run(desk: &Desk, disabled: &str) -> (Ran, Option<Value>) {
    let mut script = Command::new(desk.path("run_autograder"));
    let ran = script
        .current_dir(desk.path(""))
        .env("PATHGRADE_DISABLE", disabled)
        .output()
        .unwrap()
        .into();
    let results = std::fs::read(desk.path("results/results.json")).ok();
    (ran, results.map(|bytes| serde_json::from_slice(&bytes).unwrap()))
}

fn score(desk: &Desk, disabled: &str) -> f64 {
    let (ran, results) = run(desk, disabled);
    ran.exits(0);
    results.unwrap()["score"].as_f64().unwrap()
}

#[test]
fn it_grades_right_wrong_empty_and_late_work() {
    let Some(desk) = unpacked() else { return };
    assert_eq!(score(&desk, ""), 0.0);
    desk.write("submission/sum.c", wrong_sum());
    assert_eq!(score(&desk, ""), 10.0);
    let results = desk.read("results/results.json");
    assert!(
        results.contains("\"visibility\": \"hidden\"")
            && !results.contains("unseen")
            && !results.contains("-38")
    );
    desk.write("submission/sum.c", RIGHT_SUM);
    for (partner, expected) in [("other", 22.0), ("excused", 25.0)] {
        let users = format!(
            r#"[{{"email": "one@example.edu", "id": 1}}, {{"email": "{partner}@example.edu"}}]"#
        );
        desk.write(
            "submission_metadata.json",
            format!(r#"{{"created_at": "2026-03-04T14:22:32.365935-07:00", "users": {users}}}"#),
        );
        assert_eq!(score(&desk, ""), expected);
    }
    desk.write("source/suite/assignment.toml", "broken");
    let (ran, results) = run(&desk, "");
    assert_eq!((ran.status, results), (Some(2), None));
}

#[test]
fn it_grades_and_explains_calls_without_showing_a_hidden_one() {
    let desk = Desk::new();
    desk.write("sum/lab.c", "int twice(int n) { return n + n; }");
    desk.write(
        "sum/assignment.toml",
        "format = 1\nname = 'lab'\nreference = 'lab.c'\n\
         [[part]]\nname = 'Seen'\npoints = 2\ncalls = ['twice(4)', 'twice(-30)']\n\
         [[part]]\nname = 'Secret'\npoints = 1\nhidden = true\ncalls = ['twice(-777)']\n",
    );
    desk.run("bless sum").exits(0);
    let Some(desk) = unpack(desk) else { return };
    desk.write("submission/mine.c", "int twice(int n) { return 2 * n; }");
    assert_eq!(score(&desk, ""), 3.0);
    desk.write("submission/mine.c", "int twice(int n) { return n > 0 ? 2 * n : 0; }");
    assert_eq!(score(&desk, ""), 1.0);
    let results = desk.read("results/results.json");
    assert!(results.contains("twice(-1)") && !results.contains("777"), "{results}");
}

#[test]
#[ignore = "slow"]
fn it_scores_students_cases_as_the_suite_does_with_examples_or_mutants() {
    for removed in ["", "suite/examples.toml"] {
        let Some(desk) = crate::student_cases::with_part("hunts") else { return };
        desk.write("suite/valid.py", "import sys\nassert '13' not in sys.stdin.read()\n");
        desk.edit("suite/assignment.toml", "judge =", "validator = 'valid.py'\njudge =");
        desk.write("work/tests/negative.in", "2\n-1 -2\n");
        desk.write("work/tests/not-allowed.in", "2\n13 13\n");
        desk.sh(&format!("rm -f {removed}; mv suite sum"));
        let own: pathgrade::SubmissionResult = desk.run("test sum work --json").json();
        assert!(0.0 < own.score && own.score < 10.0, "{own:?}");
        let Some(desk) = unpack(desk) else { return };
        desk.sh("mv work/tests submission");
        assert_eq!(score(&desk, ""), own.score);
        assert!(!desk.read("results/results.json").contains("INT_MIN"));
    }
}

#[test]
fn giving_up_root_protects_the_suite_and_the_results() {
    let Some(desk) = unpacked() else { return };
    if desk.sh("id -u") != "0\n" {
        run(&desk, "landlock,namespaces").0.exits(2).says("no root to give up");
        return say_skipped("the rest of it needs root");
    }
    assert_eq!(score(&desk, "landlock,namespaces"), 0.0);
    let root = desk.path("").display().to_string();
    desk.write(
        "submission/sum.sh",
        format!("touch {root}/results/forged; cat {root}/source/suite/parts/2-secret/unseen.out"),
    );
    assert_eq!(score(&desk, "landlock,namespaces"), 0.0);
    assert!(!desk.path("results/forged").exists());
    // The same hand-in earns the hidden points once the modes are not set.
    let script = desk.read("run_autograder");
    desk.edit("run_autograder", "go-rwx source", "go+rX source");
    assert_eq!(score(&desk, "landlock,namespaces"), 5.0);
    desk.write("run_autograder", script);
    desk.sh("rm submission/*");
    desk.write("submission/sum.c", RIGHT_SUM);
    assert_eq!(score(&desk, "landlock,namespaces"), 25.0);
}

#[test]
#[ignore = "slow"]
fn a_hunt_is_given_up_before_gradescopes_limit_would_score_zero() {
    let generate = "generate = [{ count = 0, program = 'stuck.py', args = ['{seed}'] }]";
    let desk = Desk::with_sum("reference = 'sum.c'", generate);
    desk.sh("mkdir source submission results; mv sum source/suite");
    desk.write("source/suite/sum.c", RIGHT_SUM);
    desk.write("source/suite/stuck.py", "import time\ntime.sleep(1000)\n");
    desk.write("submission/sum.c", wrong_sum());
    desk.run("autograde --minutes 0.2").exits(0);
    assert!(desk.read("results/results.json").contains("\"score\": 10.0"));
}

#[test]
fn a_bundle_keeps_its_secrets_and_its_reference_proves_the_other_machine() {
    let visible = "[[part]]\nname = 'Folder'\npoints = 1\n[[part.case]]\nname = 'data'\n\
                   folder = '../secret'\nstdin = '2 2'\nstdout = '4'\n";
    let desk = Desk::with_sum("reference = 'solution.c'", &format!("{visible}{MORE}"));
    desk.write("sum/solution.c", RIGHT_SUM);
    let Some(desk) = unpack(desk) else { return };
    desk.write("submission/sum.sh", "echo found $(cat unseen.*)");
    assert_eq!(score(&desk, ""), 0.0);
    let results = desk.read("results/results.json");
    assert!(results.contains("found") && !results.contains("-40"), "{results}");

    desk.write("source/suite/reference/solution.c", format!("#include <not_here.h>\n{RIGHT_SUM}"));
    let (ran, results) = run(&desk, "");
    ran.exits(2).says("the reference fails it").says("not_here.h");
    assert_eq!(results, None);
}
