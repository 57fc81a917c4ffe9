//! Cases with their own arguments, files, stderr and exit status.

use pathgrade::Verdict;

use crate::support::*;

const HEAD: &str = "format = 1\nname = 'tool'\nprogram = 'tool'\njudge = 'tokens'\n";

/// `keys` go at the top, and `rest` follows the heading of a part of 10 points, on line 9 if
/// there are no `keys`.
fn with_suite(keys: &str, rest: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "suite/assignment.toml",
        format!("{HEAD}{keys}\n[[part]]\nname = 'P'\npoints = 10\n{rest}"),
    );
    desk
}

fn message(case: &str, script: &str) -> String {
    let desk = with_suite("", &format!("[[part.case]]\nname = 'one'\n{case}"));
    desk.write("work/tool.sh", script);
    desk.write("work/out.txt", "5");
    let case = desk.test("suite work").cases.remove(0);
    format!("{}: {}", case.verdict, case.message)
}

#[test]
fn each_failure_says_what_was_expected_and_what_was_found() {
    for (case, script, expected) in [
        ("stdout_contains = 'a.c'", "echo abc", r#"stdout should contain "a.c", but it is "abc"#),
        (
            "stdout_matches = '^4$'",
            "echo 41",
            r#"stdout should match the pattern "^4$", but it is "41"#,
        ),
        (
            "stderr_contains = 'Usage'",
            "echo Usage",
            r#"stderr should contain "Usage", but it is empty"#,
        ),
        ("stderr = 'no'", "echo yes >&2", r#"in stderr, line 1 has "yes" where "no" should be"#),
        ("exit = 2", "exit 1", "the exit status is 1, but should be 2"),
        ("writes = { 'out.txt' = '5' }", "true", "it did not write out.txt"),
        ("writes = { 'out.txt' = '5' }", "echo 6 > out.txt", r#"in out.txt, line 1 has "6""#),
        ("", "kill -SEGV $$", "segmentation fault"),
    ] {
        let found = message(case, script);
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn what_is_not_named_is_not_judged_and_other_braces_stay() {
    let case = "args = ['{x}', 'a b']\nfiles = { 'd/in.txt' = \"7\\r\\n\" }\nwrites = { 'e/out.txt' = '{x} a b 7 .' }";
    let found = message(case, r#"echo noise; echo "$1 $2 $(cat d/in.txt) ." > e/out.txt"#);
    assert_eq!(found, "accepted: ");
}

#[test]
fn a_bad_key_is_an_error_that_names_its_line() {
    let case = "[[part.case]]\nname = 'one'\nstdin = ''\n";
    for (rest, line, text) in [
        (format!("{case}stdout_matches = '('"), 12, "not a valid regex"),
        (format!("{case}files = {{ '../x' = '' }}"), 12, "not a path inside"),
        (format!("{case}writes = {{ '/tmp/x' = '' }}"), 12, "not a path inside"),
        (format!("{case}exit = 300"), 12, "0 to 255"),
        (format!("report = 'tap'\n{case}"), 9, "needs a `command`"),
        ("command = 'true'\nreport = 'tpa'".to_owned(), 10, "a regex with a group"),
        ("command = 'true'\ntests = ['a']".to_owned(), 10, "needs a `report`"),
        ("command = 'true'\nfiles = ['../*']".to_owned(), 10, "not a path inside"),
        ("command = 'true'\nvalgrind = true".to_owned(), 10, "needs cases"),
        (
            "manual = true\n[[rule]]\nname = 'R'\nforbid_calls = ['f()']".to_owned(),
            12,
            "not the name",
        ),
    ] {
        with_suite("", &rest).run("list suite").exits(2).says(&format!("line {line}")).says(text);
    }
}

#[test]
fn bless_writes_every_channel_from_a_folder_that_exits_with_an_error() {
    let case = "[[part.case]]\neach = 't/*.args'\nargs = { file = 't/*.args' }\n\
                stdout = { file = 't/*.out' }\nstderr = { file = 't/*.err' }\n\
                exit = { file = 't/*.status' }\nwrites = { log = { file = 't/*.log' } }\n";
    let desk = with_suite("reference = 'solution'", case);
    desk.write("suite/t/quoted.args", "\u{feff}'a b' 3\r\n");
    desk.write(
        "suite/solution/tool.sh",
        r#". ./words.sh; echo "$1"; echo $WORD >&2; echo x > log; exit $2"#,
    );
    desk.write("suite/solution/words.sh", "WORD=bad");
    desk.run("test suite suite/solution").exits(2).says("grader bless");
    desk.run("bless suite").exits(0);
    assert_eq!(desk.sh("cd suite/t; cat *.out *.err *.status *.log"), "a b\nbad\n3\nx\n");
    desk.run("test suite suite/solution").exits(0);

    desk.write("suite/solution/tool.sh", "kill -SEGV $$");
    desk.run("bless suite").exits(2).says(r#"part "P", case "quoted", with the arguments 'a b' 3"#);
}

#[test]
fn a_part_runs_another_program_and_its_failure_is_replayed() {
    let parts = "case = [{ name = 'main', stdout = '1' }]\n[[part]]\nname = 'Q'\npoints = 5\n\
                 program = 'other'\ncase = [{ name = 'second', files = { a = 'secret' }, stdout = '2' }]\n";
    let desk = with_suite("", parts);
    desk.write("class/right/tool.c", "#include <stdio.h>\nint main(void) { puts(\"1\"); }");
    desk.write("class/right/other.c", "#include <stdio.h>\nint main(void) { puts(\"2\"); }");
    desk.write("class/lacks-one/tool.c", desk.read("class/right/tool.c"));
    desk.write("class/wrong/tool.sh", "echo 1");
    desk.write("class/wrong/other.sh", "echo 3");
    desk.run("batch suite class --out out").exits(0);
    assert_eq!(desk.scores("out"), scores([("lacks-one", 10.0), ("right", 15.0), ("wrong", 10.0)]));
    assert_eq!(desk.results("out").submissions[0].cases[1].verdict, Verdict::BuildFailed);
    desk.run("replay out wrong second").exits(0).says("Input file a").says("other.sh");
    desk.run("test suite class/wrong").exits(1).says("printf 'secret' > a\nbash ./other.sh");
    desk.run("run suite class/wrong --case Q/second").exits(1).says("secret");
}

#[test]
fn a_hidden_cases_arguments_and_files_reach_no_student() {
    let parts = "hidden = true\ncase = [{ name = 'a', args = ['SECRET'], stdout = 'SECRET' }, { name = 'b', exit = 3 }]\n\
                 [[part]]\nname = 'Open'\npoints = 1\ncase = [{ name = 'c' }]";
    let desk = with_suite("", parts);
    desk.write("work/tool.sh", "echo 0");
    for line in ["test suite work -v", "test suite work --json", "run suite work --case a"] {
        let ran = desk.run(line);
        assert!(ran.status != Some(0) && !(ran.stdout + &ran.stderr).contains("SECRET"), "{line}");
    }
    desk.run("init suite kit --public").exits(0);
    assert_eq!(desk.sh("grep -rl SECRET kit || true"), "");
}

#[test]
#[ignore = "slow"]
fn file_arguments_work_under_valgrind_and_in_the_printed_command() {
    let desk = Desk::with_recipe("files");
    let shown = desk.run("test suite class/wrong-prints-the-copy").exits(1).stdout;
    let command = shown.split("To see it fail:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    assert_eq!(desk.sh(&format!("cd class/wrong-prints-the-copy; {command}")), "HELLO, WORLD\n");
    if !has_tool("valgrind") {
        return;
    }
    desk.edit("suite/assignment.toml", "points = 6", "points = 6\nvalgrind = true");
    assert_eq!(desk.test("suite class/right-copies").score, 10.0);
    desk.edit("class/right-copies/upper.c", "fclose(in);", "fclose(in); fgetc(in);");
    assert_eq!(desk.test("suite class/right-copies").cases[0].verdict, Verdict::MemoryError);
}
