//! `bless` writes everything or nothing, and keeps the answers from a reference that did not run.

use crate::support::*;

const SUM: &str = "read a b; echo $((a + b))\n";
const GENERATE: &str = "generate = [{ count = 2, program = 'make.sh', args = ['{seed}'] }]";

fn with_reference(source: &str, tables: &str) -> Desk {
    let desk = Desk::with_sum("reference = 'solution.sh'", tables);
    desk.write("sum/solution.sh", source);
    desk.write("sum/make.sh", "echo $1 1");
    desk
}

fn every_file(desk: &Desk) -> String {
    desk.sh("find sum -type f | sort | xargs cksum")
}

#[test]
fn a_reference_that_did_not_really_run_changes_no_file() {
    for (source, why) in [
        ("true", "left stdout empty"),
        ("read a b; echo $a; exit 1", "exited with status 1"),
        ("read a b; cat table.txt; echo $a", "could not open a file"),
        ("read a b; echo Cannot open $a", "could not open a file"),
        ("read a b; no_such_tool; echo $a", "wrote to stderr"),
        ("echo usage: sum FILE", "gave every case the same answer"),
        ("read a b; [ $b != 1 ] || kill -SEGV $$; echo $a", "crashed"),
    ] {
        let desk = with_reference(source, GENERATE);
        let before = every_file(&desk);
        desk.run("bless sum").exits(2).says(why).says("changed nothing");
        assert_eq!(every_file(&desk), before, "{source}");
    }
}

#[test]
fn a_reference_that_runs_only_without_its_harness_changes_no_file() {
    let harness =
        "[build.harness]\nfor = 'add.sh'\nfiles = 'make.sh'\nbuild = 'false'\nrun = 'true'";
    let desk = with_reference("read a b; echo self-test $a", harness);
    desk.run("bless sum").exits(2).says("without the suite's harness");
    assert_eq!(desk.read("sum/cases/positive.out"), "3\n");
}

#[test]
fn a_silent_reference_writes_no_first_answers_either() {
    let desk = with_reference("true", "");
    desk.sh("rm sum/cases/*.out");
    desk.run("bless sum").exits(2).says("printed nothing");
    desk.write("sum/solution.sh", "read a b; [ $a = 5 ] || echo 3");
    desk.run("bless sum").exits(0);
    assert_eq!(desk.read("sum/cases/negative.out"), "");
}

#[test]
fn a_file_that_cannot_be_written_keeps_the_others_as_they_are() {
    let desk = with_reference("read a b; echo $a", GENERATE);
    desk.write("sum/generated", "a file, where a folder must go");
    let before = every_file(&desk);
    desk.run("bless sum").exits(2).says("cannot write");
    assert_eq!(every_file(&desk), before);
}

#[test]
fn new_answers_are_written_and_each_change_is_told() {
    let desk = with_reference(SUM, GENERATE);
    desk.run("bless sum").exits(0).says("2 inputs generated, 2 golden files changed");
    desk.write("sum/solution.sh", "read a b; echo total $((a + b))");
    desk.run("bless sum").exits(0).says(r#"positive.out: line 1 was "3", and is "total 3""#);
    desk.run("bless sum").exits(0).says("0 golden files changed");
}

#[test]
fn a_golden_file_that_is_a_link_stays_one_and_its_target_is_written() {
    let desk = with_reference("read a b; echo $((a * b))\n", "");
    desk.sh("cd sum; mv cases/negative.out real; ln -s ../real cases/negative.out");
    desk.run("bless sum").exits(0);
    assert_eq!(desk.sh("cd sum; readlink cases/negative.out; cat real"), "../real\n-35\n");
    desk.sh("ln -sf ../real sum/cases/positive.out");
    desk.run("bless sum").exits(2).says("are one file");
    assert_eq!(desk.read("sum/real"), "-35\n");
}
