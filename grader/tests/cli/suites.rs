//! Suites that instructors write.

use pathgrade::Verdict;

use crate::support::*;

#[test]
fn a_blank_suite_is_blessed_audited_and_grading() {
    let desk = Desk::new();
    desk.run("init custom mine").exits(0);
    desk.write("mine/cases/new.in", "40 2");
    desk.run("audit mine").exits(2).says("grader bless mine");
    desk.run("bless mine").exits(0).says("1 golden file changed");
    assert_eq!(desk.read("mine/cases/new.out"), "42\n");
    desk.run("audit mine --hunt").exits(0).says("2 of 2 examples");
    desk.sh("rm mine/cases/negative.*");
    desk.run("audit mine")
        .exits(1)
        .says("wrong-ignores-signs: it is wrong, but no scored case catches it");
    desk.run("init custom mine").exits(2).says("not empty");
}

#[test]
#[ignore = "slow"]
fn any_language_that_reads_stdin_is_graded() {
    let programs = [
        ("cc", "sum.c", RIGHT_SUM),
        ("g++", "sum.cpp", RIGHT_SUM),
        ("python3", "sum.py", "print(sum(map(int, input().split())))"),
        (
            "javac",
            "Sum.java",
            "public class Sum { public static void main(String[] a) { var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); } }",
        ),
        (
            "rustc",
            "main.rs",
            "fn main() { println!(\"{}\", std::io::read_to_string(std::io::stdin()).unwrap().split_whitespace().map(|n| n.parse::<i32>().unwrap()).sum::<i32>()); }",
        ),
    ];
    for (_, file, source) in programs.into_iter().filter(|(tool, ..)| has_tool(tool)) {
        let desk = Desk::with_sum("", "");
        desk.write(file, source);
        let result = desk.test(&format!("sum {file}"));
        assert_eq!(result.score, 20.0, "{result:#?}");
    }
}

#[test]
#[ignore = "slow"]
fn checkers_follow_either_convention_and_a_broken_one_is_no_grade() {
    let checkers = [
        (
            "kattis",
            "[ \"$(cat)\" = \"$(cat $2)\" ] && exit 42; echo off by some > $3/teammessage.txt; exit 43",
        ),
        ("testlib", "cmp -s $2 $3 && exit 0; echo wrong answer off by some >&2; exit 1"),
    ];
    for (convention, script) in checkers {
        let desk = Desk::with_sum(
            "",
            &format!("[checker]\nconvention = '{convention}'\nprogram = 'check.sh'"),
        );
        desk.edit("sum/assignment.toml", "tokens", "checker");
        desk.write("sum/check.sh", script);
        desk.write("sum.c", wrong_sum());
        desk.run("test sum sum.c").exits(1).says("off by some").says("10 of 20");
        desk.write("sum/check.sh", "exit 99");
        desk.run("test sum sum.c").exits(2).says("0 of 20, 20 pending");
    }
}

#[test]
fn a_fresh_seed_gives_fresh_generated_cases() {
    let desk = Desk::with_sum(
        "seed = 1\nreference = 'sum.c'",
        "generate = [{ count = 2, program = 'make.sh', args = ['{seed}'] }]",
    );
    desk.write("sum/sum.c", RIGHT_SUM);
    desk.write("sum/make.sh", "echo $1 1");
    desk.run("bless sum").exits(0).says("2 inputs generated");
    assert_eq!(verdicts(&desk.test("sum sum/sum.c")), [Verdict::Accepted; 4]);
    desk.edit("sum/assignment.toml", "seed = 1", "seed = 2");
    desk.run("test sum sum/sum.c").exits(2).says("not written yet");
    desk.run("bless sum").says("2 inputs generated");
    assert_eq!(desk.sh("cat sum/generated/*.in | sort -u | wc -l").trim(), "4");
}

#[test]
#[ignore = "slow"]
fn bonus_and_advisory_failures_count_only_when_strict() {
    let desk = Desk::with_sum(
        "",
        "[[part]]\nname = 'More'\npoints = 5\nbonus = true\ncases = 'more/*.in'",
    );
    desk.sh("mkdir sum/more; mv sum/cases/negative.* sum/more");
    desk.write("wrong.c", wrong_sum());
    desk.write("right.c", RIGHT_SUM);
    desk.run("test sum wrong.c").exits(0).says("20 of 20");
    desk.run("test sum wrong.c --strict").exits(1);
    desk.run("test sum right.c --strict").exits(0).says("25 of 20");
}

#[test]
fn a_wrong_golden_file_is_the_suites_fault() {
    let desk = Desk::with_sum("", "");
    desk.edit("sum/assignment.toml", "tokens", "dijkstras");
    desk.sh("rm sum/cases/negative.*");
    desk.write("sum/cases/positive.in", "1 g 1 1 2 g g 0 0 0 1");
    desk.write("sum/cases/positive.out", "2\n0 0\n0 1\n");
    desk.write("sum.sh", "cat > /dev/null; echo 1 0 0 0 1");
    desk.run("test sum sum.sh").exits(2).says("golden file is wrong").says("20 pending");
    desk.run("audit sum --only right-plain-c").exits(1).says("Cases that are not valid");
}

#[test]
fn the_four_real_maps_alone_fail_the_audit() {
    let Some(real) = real_files("dijkstras") else { return };
    let desk = Desk::new();
    let part = format!(
        "[[part]]\nname = 'Real'\npoints = 20\ninputs = '{real}/input*.txt'\noutputs = '{real}/output*.txt'"
    );
    desk.write(
        "four/assignment.toml",
        format!("format = 1\nname = 'four'\nprogram = 'dijkstras'\njudge = 'dijkstras'\n{part}"),
    );
    let audit = desk
        .run(
            "audit four --only right-plain-c --only wrong-reads-columns --only wrong-path-reversed",
        )
        .exits(1);
    audit
        .says("wrong-reads-columns-before-rows: it is wrong, but no scored case catches it")
        .says("2 of 3 examples");
}

#[test]
#[ignore = "slow"]
fn an_instructors_own_files_can_be_the_only_ones_scored() {
    let Some(real) = real_files("prog5") else { return };
    let desk = Desk::new();
    desk.run("init prog5 suite").exits(0);
    desk.edit("suite/assignment.toml", "format = 1", "format = 1\nonly_own_files = true");
    desk.edit(
        "suite/assignment.toml",
        "name = \"BFS\"",
        &format!("name = \"BFS\"\ninputs = '{real}/input*.in'\noutputs = '{real}/output*.bfs.out'"),
    );
    let result = desk.test("suite suite/submissions/right-counts-on-push");
    let scored: Vec<_> = result
        .cases
        .iter()
        .filter(|case| !case.advisory && case.part == "BFS")
        .map(|case| &case.name)
        .collect();
    assert!(scored == ["input2"] && result.score == 80.0, "{result:#?}");
}
