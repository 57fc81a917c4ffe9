//! The reference is run as a submission is, and proves each check before a student can fail it.

use pathgrade::{PendingReason, Verdict};

use crate::support::*;

const SUM: &str = "read a b; echo $((a + b))\n";
const ALWAYS_3: &str = "echo 3\n";

fn points(desk: &Desk, work: &str) -> (f64, f64) {
    let result = desk.test(&format!("sum {work}"));
    (result.score, result.pending)
}

fn with_reference(name: &str, source: &str, tables: &str) -> Desk {
    let desk = Desk::with_sum(&format!("reference = '{name}'"), tables);
    desk.write(&format!("sum/{name}"), source);
    desk
}

#[test]
#[ignore = "slow"]
fn a_wrong_golden_file_leaves_its_case_pending_and_tells_only_the_staff_why() {
    let desk = with_reference("solution.sh", SUM, "");
    desk.write("sum/cases/negative.out", "-20\n");
    desk.write("right/sum.sh", SUM);
    desk.write("wrong/sum.sh", "echo 0");
    assert_eq!(points(&desk, "right"), (10.0, 10.0));
    let result = desk.test("sum wrong");
    assert_eq!(verdicts(&result), [Verdict::NotRun, Verdict::WrongAnswer]);
    let case = &result.cases[0];
    assert_eq!(case.reason, Some(PendingReason::Fault));
    assert!(
        case.message.contains("reference fails this check too") && !case.message.contains("-2")
    );
    desk.run("doctor sum").exits(2).says("Tests/negative: the reference fails it").says("-20");
    desk.write("sum/submissions/right/sum.sh", SUM);
    desk.write("sum/examples.toml", "[[example]]\nname = 'right'\nexpect = 'right'");
    desk.run("audit sum").exits(1).says("Tests/negative: the reference fails it");
}

#[test]
fn the_reference_runs_once_for_each_failed_check_and_never_for_right_work() {
    let desk = with_reference("solution.sh", SUM, "");
    let runs = || {
        let mut batch = desk.command("batch sum class --out out --fresh --no-explain");
        let log = Ran::from(batch.env("PATHGRADE_LOG", "debug").output().unwrap()).exits(0).stderr;
        log.matches("the reference: Tests/").count()
    };
    desk.write("class/ada/sum.sh", SUM);
    assert_eq!(runs(), 0);
    desk.write("class/bo/sum.sh", ALWAYS_3);
    desk.write("class/cy/sum.sh", "echo '3'");
    assert_eq!(runs(), 1);
}

#[test]
fn a_changed_reference_decides_again() {
    let desk = with_reference("solution.sh", SUM, "");
    desk.write("class/ada/sum.sh", ALWAYS_3);
    for (source, pending) in [(SUM, 0.0), (ALWAYS_3, 10.0), (SUM, 0.0)] {
        desk.write("sum/solution.sh", source);
        desk.run("batch sum class --out out --no-explain");
        assert_eq!(desk.results("out").submissions[0].pending, pending);
    }
}

#[test]
fn every_kind_of_check_that_the_reference_fails_is_pending() {
    let talk = "cases = 'cases/p*.in'\ninteractor = { convention = 'kattis', program = 'talk.sh' }";
    let unit = "unit = { harness = 'unit/tests.c', sources = ['sum.c'], tests = ['one'] }";
    let mut parts = vec!["command = 'test -f not-on-this-machine'", talk, unit];
    if has_tool("valgrind") {
        parts.push("cases = 'cases/p*.in'\nvalgrind = true");
    }
    let leaks = RIGHT_SUM.replace("long sum", "*(volatile char *)malloc(9) = 0; long sum");
    let leaks = format!("#include <stdlib.h>\nint one(void) {{ return 1; }}\n{leaks}");
    for part in parts {
        let desk =
            with_reference("sum.c", &leaks, &format!("[[part]]\nname = 'P'\npoints = 5\n{part}"));
        desk.write("sum/talk.sh", "echo 1 2; exit 43");
        desk.write("sum/unit/tests.c", "int one(void);\nint main(void) { return one(); }");
        desk.write("work/sum.c", &leaks);
        assert_eq!(points(&desk, "work"), (20.0, 5.0), "{part}");
    }
}

#[test]
fn one_file_gets_the_name_that_the_harness_the_starter_or_the_tests_look_for() {
    let add = "add() { echo $(($1 + $2)); }\n";
    let driver = ". ./add.sh; read a b; add $a $b\n";
    let harness = "[build.harness]\nfor = 'add.sh'\nfiles = 'more/driver.sh'\nbuild = 'true'\n\
                   run = 'sh driver.sh'";
    let tests = "[[part]]\nname = 'P'\npoints = 5\nfiles = ['more/driver.sh']\n\
                 command = 'test $(echo 5 -7 | sh more/driver.sh) = -2'";
    for (tables, source) in
        [(harness, add), (harness, SUM), ("[build]\nprovided = 'starter/*'", SUM)]
    {
        let desk = with_reference("solution.sh", source, tables);
        desk.write("sum/more/driver.sh", driver);
        desk.write("sum/starter/sum.sh", "read a b; echo $a");
        desk.sh("rm sum/cases/*.out");
        desk.run("bless sum").exits(0);
        assert_eq!(desk.sh("cat sum/cases/*.out"), "-2\n3\n", "{tables}");
        desk.write("work/sum.sh", ALWAYS_3);
        assert_eq!(points(&desk, "work"), (10.0, 0.0), "{tables}");
    }
    let desk = Desk::new();
    desk.write(
        "sum/assignment.toml",
        format!("format = 1\nname = 'lab'\nreference = 'solution.sh'\n{tests}"),
    );
    desk.write("sum/solution.sh", add);
    desk.write("sum/more/driver.sh", driver);
    desk.write("work/add.sh", "add() { echo 3; }");
    assert_eq!(verdicts(&desk.test("sum work")), [Verdict::WrongAnswer]);
    desk.write("sum/solution.sh", "add() { echo 0; }");
    assert_eq!(points(&desk, "work"), (0.0, 5.0));
}

#[test]
fn a_neighbour_of_the_reference_is_never_taken_for_it() {
    if !has_tool("python3") {
        return;
    }
    let desk = with_reference("solution.py", "import main\nprint(main.add(input()))\n", "");
    let module = "def add(line): return sum(map(int, line.split()))\n";
    desk.write("sum/main.py", format!("{module}if __name__ == '__main__': print('self-test')\n"));
    desk.write("sum/sum.py", "print('a generator')\n");
    desk.sh("rm sum/cases/*.out; $GRADER bless sum");
    assert_eq!(desk.sh("cat sum/cases/*.out"), "-2\n3\n");
}

#[test]
fn what_the_reference_cannot_prove_is_graded_as_without_one() {
    let tables = "[[part]]\nname = 'Unit'\npoints = 5\n\
                  unit = { harness = 'unit/tests.c', sources = ['add.c'], tests = ['one'] }\n\
                  [[part]]\nname = 'Other'\npoints = 5\nprogram = 'other'\ncases = 'cases/p*.in'\n\
                  [build]\nlanguages = ['c']";
    let desk = with_reference("solution.sh", SUM, tables);
    desk.write("sum/unit/tests.c", "int main(void) {}");
    desk.write("sum/submissions/wrong/sum.c", wrong_sum());
    desk.write("sum/examples.toml", "[[example]]\nname = 'wrong'\nexpect = 'wrong'");
    desk.run("bless sum").exits(2).says("a folder that has other too");
    let result = desk.test("sum sum/submissions/wrong");
    assert_eq!((result.pending, result.cases[0].verdict), (0.0, Verdict::WrongAnswer));
    desk.run("audit sum").exits(0).says("the reference does not cover \"Unit\"");
}

#[test]
#[ignore = "slow"]
fn a_build_command_that_cannot_work_here_fails_nobody() {
    let desk =
        with_reference("solution.c", RIGHT_SUM, "[build]\ncommand = 'cc -o sum sum.c -lgone'");
    desk.write("work/sum.c", RIGHT_SUM);
    assert_eq!(points(&desk, "work"), (0.0, 20.0));
    desk.run("doctor sum").exits(2).says("not as a submission");
    desk.edit("sum/assignment.toml", " -lgone", "");
    desk.write("work/sum.c", "broken");
    assert_eq!(verdicts(&desk.test("sum work")), [Verdict::BuildFailed; 2]);
}
