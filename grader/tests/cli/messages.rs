//! What the grader says is true, and the commands that it prints work.

use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

const PYTHON_42: &str = "print(40 + 2)\n";
const C_42: &str = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", 40 + 2); }\n";
const JAVA_42: &str = "package app;\npublic class Main { public static void main(String[] x) { System.out.println(40 + 2); } }";

/// Runs `grader test` in `work/`, and then pastes the command that it prints into that folder.
fn paste(desk: &Desk) -> String {
    let path = format!("PATH='{}':$PATH", Path::new(GRADER).parent().unwrap().display());
    let report = desk.sh("cd work; $GRADER test ../sum || :");
    let (_, rest) = report.split_once("To see it fail:\n").unwrap_or_else(|| panic!("{report}"));
    let (command, _) = rest.split_once("\nTests/").unwrap();
    desk.sh(&format!("{path}; unset MAKEFLAGS; set +e; cd work\n{command}\n:"))
}

#[track_caller]
fn assert_reproduces(tables: &str, files: &[(&str, &str)]) {
    let desk = Desk::with_sum("", tables);
    desk.write("sum/starter/answer.h", "#define ANSWER 42\n");
    for (path, text) in files {
        desk.write(&format!("work/{path}"), text);
    }
    let printed = paste(&desk);
    assert!(printed.lines().any(|line| line == "42"), "{files:?}: {printed}");
}

#[test]
#[ignore = "slow"]
fn the_printed_command_shows_the_failure_in_the_students_own_folder() {
    assert_reproduces("", &[("my program.c", C_42)]);
    assert_reproduces("", &[("src/sum.c", C_42), ("Makefile", "src/sum: src/sum.c\n")]);
    assert_reproduces("", &[("project/sum.c", C_42)]);
    assert_reproduces("", &[("it's.sh", "echo $((40 + 2))")]);
    let needs_starter = format!("#include \"answer.h\"\n{}", C_42.replace("40 + 2", "ANSWER"));
    assert_reproduces("[build]\nprovided = \"starter/*\"", &[("sum.c", &needs_starter)]);
    if has_tool("python3") && has_tool("javac") {
        assert_reproduces("", &[("solution.py", PYTHON_42)]);
        assert_reproduces("", &[("src/app/Main.java", JAVA_42)]);
    }
}

#[test]
fn the_printed_command_gives_the_very_same_input() {
    for input in ["it's", "a\n\n\n", ""] {
        let desk = Desk::with_sum("", "");
        desk.write("sum/cases/negative.in", input);
        desk.write("sum/cases/positive.in", "a longer input\n");
        desk.write("work/sum.sh", "wc -c");
        assert_eq!(paste(&desk).trim(), input.len().to_string());
    }
}

#[test]
#[ignore = "slow"]
fn a_page_gives_a_command_for_an_input_that_is_too_long_to_keep() {
    let desk = Desk::with_sum("", "");
    // Random numbers do not pack well enough to be pasted.
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let numbers = (0..80_000).map(|_| format!("{} ", random.random::<u32>()));
    desk.write("sum/cases/negative.in", numbers.collect::<String>() + "-2\n");
    desk.write("class/drops-signs/sum.c", wrong_sum());
    desk.run("batch sum class --out out").exits(0);
    let page = desk.read("out/feedback/drops-signs.html");
    assert!(page.contains("grader hunt pathgrade-kit --save failing.in"), "{page}");
    assert!(page.contains("you need the program grader"), "{page}");
    desk.run("init sum class/drops-signs --public").exits(0);
    let saved = desk.sh(
        "cd class/drops-signs; $GRADER hunt pathgrade-kit --save failing.in >&2 || cat failing.in",
    );
    assert_eq!(saved, desk.read("sum/cases/negative.in"));
}

#[test]
fn a_difference_is_visible_wherever_it_is() {
    let desk = Desk::with_sum("", "");
    desk.edit("sum/assignment.toml", "tokens", "exact");
    let start = "x".repeat(200);
    desk.write("sum/cases/positive.out", format!("{start}1\n"));
    desk.write("long.out", format!("{start}2\n"));
    desk.run("check sum sum/cases/positive.in long.out").exits(1).says("x2\", but").says("x1\"");
    desk.write("class/blank-line/sum.sh", "echo; echo -2");
    desk.edit("sum/cases/positive.in", "1 2", "1 2 3 4");
    desk.run("batch sum class --out out").exits(0);
    assert!(desk.read("out/feedback/blank-line.html").contains("<pre tabindex=\"0\">\n\n-2</pre>"));
}

#[test]
fn check_does_not_borrow_the_answer_of_an_input_with_other_spacing() {
    let desk = Desk::with_sum("", "");
    desk.write("spaced.in", "1   2\n");
    desk.write("mine.txt", "6\n");
    desk.run("check sum spaced.in mine.txt").exits(2).says("no golden file");
    desk.write("spaced.out", "6\n");
    desk.run("check sum spaced.in mine.txt").exits(0);
}

#[test]
fn a_closed_pipe_does_not_change_the_exit_status() {
    let desk = Desk::with_sum("", "");
    desk.write("work/sum.c", wrong_sum());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(desk.command("test sum work").stdout(writer).status().unwrap().code(), Some(1));
}

#[test]
fn a_bonus_is_not_explained_ahead_of_lost_points() {
    let bonus = "[[part]]\nname = \"Extra\"\npoints = 5\nbonus = true\ncases = \"extra/*.in\"\nargs = [\"x\"]\n\
                 [[part]]\nname = \"Units\"\npoints = 5\n\
                 unit = { harness = \"units.c\", sources = [\"stack.c\"], tests = [\"push\"] }";
    let desk = Desk::with_sum("", bonus);
    desk.write("sum/units.c", "int main(void) { return 0; }");
    desk.write("sum/extra/one.in", "1\n");
    desk.write("sum/extra/one.out", "one\n");
    desk.write("work/sum.c", RIGHT_SUM);
    let report = desk.run("test sum work").exits(1).stdout;
    assert!(report.starts_with("Units/push"), "{report}");
}

#[test]
fn a_difference_that_does_not_show_is_spelled_out_in_the_terminal_and_on_the_page() {
    let desk = Desk::with_sum("ignore_case = true", "");
    desk.write("sum/cases/negative.out", b"ab\x80\n");
    desk.write("sum/cases/positive.out", "cat\n");
    desk.write(
        "class/ada/sum.sh",
        r"read a b; if [ $a = 5 ]; then printf 'ab\201\n'; else printf 'c\320\260t\n'; fi",
    );
    let terminal = desk.run("test sum class/ada").exits(1).stdout;
    desk.run("batch sum class --out out").exits(0);
    for shown in [terminal, desk.read("out/feedback/ada.html")] {
        for spelled in [r"ab\x80", r"ab\x81", "c\u{430}[U+0430]t"] {
            assert!(shown.contains(spelled), "{spelled}: {shown}");
        }
    }
}
