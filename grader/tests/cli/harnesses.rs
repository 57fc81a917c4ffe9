//! Hand-ins that are only part of a program: Java classes and RISC-V functions.

use pathgrade::{PendingReason, Verdict};

use crate::support::*;

fn examples(suite: &str) -> Desk {
    let desk = Desk::new();
    desk.run(&format!("init {suite} class --examples")).exits(0);
    desk
}

#[test]
#[ignore = "slow"]
fn each_way_that_search_can_fail_has_its_own_message() {
    if !has_tool("javac") {
        return;
    }
    let desk = examples("hexastar");
    desk.write("open.in", "1 2\n2 2 -1 2\n0 0\n0 0\n0 1\n");
    desk.write("walled.in", "1 3\n2 2 -1 2\n0 2 0\n0 0\n0 2\n");
    let run = |example: &str, map: &str| {
        desk.run(&format!("run hexastar class/{example} --input {map}.in"))
    };
    run("wrong-links-form-a-cycle", "open").exits(1).says("form a cycle at (0, 0)");
    run("wrong-returns-null", "open").exits(1).says("search returned null");
    run("wrong-throws-when-there-is-no-path", "walled").exits(1).says("NullPointerException");
    run("wrong-exits-when-there-is-no-path", "walled").exits(1).says("System.exit was called");
    // It prints as it searches, and its copy of a starter file would not compile.
    desk.write("class/right-requeues/coord.java", "broken");
    run("right-requeues", "open").exits(0);
}

#[test]
fn without_rars_the_points_wait_and_the_message_says_what_to_supply() {
    let desk = examples("pathfinder");
    let mut test = desk.command("test pathfinder class/right-assembly --json");
    let ran = Ran::from(test.env_remove("PATHGRADE_RARS").output().unwrap())
        .exits(2)
        .says("--with rars=PATH");
    let result: pathgrade::SubmissionResult = ran.json();
    assert_eq!((result.score, result.pending), (0.0, 100.0));
    assert!(result.cases.iter().all(|case| case.reason == Some(PendingReason::MissingTool)));
}

#[test]
#[ignore = "slow"]
fn under_rars_a_right_solution_gets_every_automatic_point() {
    if ["PATHGRADE_RARS", "PATHGRADE_LAB"].iter().any(|name| std::env::var_os(name).is_none()) {
        return say_skipped("it needs PATHGRADE_RARS and PATHGRADE_LAB");
    }
    let result = examples("pathfinder").test("pathfinder class/right-assembly");
    assert!(verdicts(&result).iter().all(|&verdict| verdict == Verdict::Accepted));
    assert_eq!(result.score, 80.0);
}

#[test]
fn the_real_streams_get_the_right_verdicts() {
    let Some(real) = real_files("pathfinder") else { return };
    let check = |map: &str, kind: &str| {
        Desk::new().run(&format!("check pathfinder '{real}/{map}.txt' '{real}/{map}{kind}.stdout'"))
    };
    for map in ["gen-ties-11x14", "gen-ties-14x23", "gen-ties-8x7", "handout-5x5", "no-sol-small"] {
        check(map, "").exits(0);
    }
    check("handout-5x5", ".crashed").exits(1).says("crashed");
    check("handout-5x5", ".never-ends").exits(1).says("never ends");
    check("demo", ".C-locale").exits(2).says("encoding problem");
}

#[test]
fn a_harness_that_hides_its_printed_report_is_pending_and_a_comment_is_no_report() {
    let harness = "[build.harness]\nfor = 'add.sh'\nfiles = 'driver.sh'\nbuild = 'true'\nrun = 'sh driver.sh'";
    let desk = Desk::with_sum("", harness);
    desk.write("work/add.sh", "add() { echo $(($1 + $2)); }");
    let driver = ". ./add.sh; read a b; add $a $b\n";
    desk.write("sum/driver.sh", format!("{driver}# It once printed harness: wrong: lines.\n"));
    assert_eq!(desk.test("sum work").score, 20.0);
    desk.write("sum/driver.sh", format!("{driver}tag=harness; echo \"$tag: if wrong: add\"\n"));
    let result = desk.test("sum work");
    assert_eq!((result.score, result.pending), (0.0, 20.0));
}
