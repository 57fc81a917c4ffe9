//! A student's page stands alone: its commands work in their own folder, and it reads anywhere.

use std::path::Path;

use crate::marking_support::{has_browser, in_browser};
use crate::support::*;

const MAKEFILE: &str = "sum: sum.c\n\tcc -o sum sum.c\n";
const ONE_TARGET_FAILS: &str = "all: other sum\nother:\n\tfalse\nsum: sum.c\n\tcc -o sum sum.c\n";
const WRONG_SCRIPT: &str = "read a b\necho $((a - b))\n";
const WRONG_PYTHON: &str = "print(sum(abs(int(it)) for it in input().split()))\n";
const WRONG_JAVA: &str = "public class Sum { public static void main(String[] x) { \
                          System.out.println(new java.util.Scanner(System.in).nextInt() + 7); } }";

fn hand_in(desk: &Desk, id: &str, files: &[(&str, &str)]) {
    for (path, text) in files {
        desk.write(&format!("class/{id}/{path}"), text);
    }
}

fn page(desk: &Desk, id: &str) -> String {
    desk.read(&format!("out/feedback/{id}.html"))
}

/// The text of each box that holds a command.
fn commands(page: &str) -> Vec<String> {
    let boxes = page.split("<textarea").skip(1);
    let texts =
        boxes.map(|it| it.split_once(">\n").unwrap().1.split_once("</textarea>").unwrap().0);
    let characters = ['"', '\'', '<', '>', '&'];
    let unescape =
        |text: String, it: char| text.replace(&format!("&#{};", it as u32), &it.to_string());
    texts.map(|text| characters.into_iter().fold(text.to_owned(), unescape)).collect()
}

/// Pastes the page's first command into a fresh copy of the student's folder, after `first`.
/// Returns all that it prints.
fn paste_after(desk: &Desk, id: &str, first: &str) -> String {
    let page = page(desk, id);
    desk.write("pasted.sh", commands(&page).first().unwrap_or_else(|| panic!("{id}: {page}")));
    let bin = Path::new(GRADER).parent().unwrap().display();
    let grader = if page.contains("you need the program grader") { &format!("{bin}:") } else { "" };
    desk.sh(&format!(
        "rm -rf home; cp -Rp class/{id} home; mkdir -p tmp; export TMPDIR=$PWD/tmp; cd home
         unset MAKEFLAGS; {first}
         PATH='{grader}'$PATH sh ../pasted.sh 2>&1 < /dev/null || :"
    ))
}

/// Grades the class. Each page's command prints what the page says, and changes no source file.
#[track_caller]
fn assert_every_command_works(desk: &Desk) {
    desk.run("batch sum class --out out").exits(0);
    for result in desk.results("out").submissions {
        let id = &result.id;
        let said = result.explanation.unwrap_or_else(|| panic!("{id} has no failure")).output;
        assert!(!said.is_empty() && !page(desk, id).contains("grader run"), "{id}");
        let printed = paste_after(desk, id, "");
        assert!(printed.lines().last() == Some(said.trim()), "{id}: {said} is not in {printed}");
        let changed = desk.sh(&format!(
            "cd class/{id}; find . -type f ! -name sum -exec cmp {{}} ../../home/{{}} ';' 2>&1"
        ));
        assert_eq!(changed, "", "{id}");
    }
}

#[test]
#[ignore = "slow"]
fn the_command_shows_the_failure_in_any_layout() {
    let desk = Desk::with_sum("", "");
    let wrong = &wrong_sum();
    let including = &format!("#include \"Helper.h\"\n{wrong}");
    let runs_it = "all:\n\tcc -o sum sum.c\n\t./sum\n";
    hand_in(&desk, "one-target-fails", &[("sum.c", wrong), ("Makefile", ONE_TARGET_FAILS)]);
    hand_in(&desk, "outer", &[("my work/it's/sum.c", wrong), ("my work/it's/Makefile", runs_it)]);
    hand_in(&desk, "nested", &[("README", "."), ("a b/sum.c", wrong), ("a b/Makefile", MAKEFILE)]);
    hand_in(&desk, "fallback", &[("-p/my sum.c", wrong), ("-p/Makefile", "all:\n\tfalse\n")]);
    hand_in(&desk, "letter-case", &[("sum.c", including), ("helper.h", "int unused;\n")]);
    hand_in(&desk, "renamed", &[("Sum.C", wrong), ("Makefile", "sum: sum.c\n")]);
    hand_in(&desk, "byte-order-mark", &[("sum.c", &format!("\u{feff}{wrong}"))]);
    hand_in(&desk, "windows", &[("sum.sh", &WRONG_SCRIPT.replace('\n', "\r\n"))]);
    hand_in(&desk, "no-mode", &[("sum", &format!("#!/bin/sh\n{WRONG_SCRIPT}"))]);
    // The old program is right, and newer than the source.
    hand_in(&desk, "stale", &[("sum.c", wrong), ("Makefile", MAKEFILE)]);
    desk.write("right.c", RIGHT_SUM);
    desk.sh("cc -o class/stale/sum right.c");
    if has_tool("unzip") {
        desk.write("class/inner-zip/README", ".");
        desk.write("class/inner-zip/my code.zip", zip(&[("p/sum.c", wrong.as_bytes())]));
    }
    assert_every_command_works(&desk);

    let broken = "cc -o sum ../right.c; touch -t 200001010000 sum; echo oops >> sum.c";
    let printed = paste_after(&desk, "one-target-fails", broken);
    assert!(printed.contains("oops") && !printed.lines().any(|it| it == "-2"), "{printed}");
}

#[test]
#[ignore = "slow"]
fn the_command_shows_the_failure_in_python_and_java() {
    if !has_tool("python3") || !has_tool("javac") {
        return;
    }
    let desk = Desk::with_sum("", "");
    hand_in(&desk, "python", &[("lab 1/my sum.py", WRONG_PYTHON)]);
    hand_in(&desk, "set-order", &[("sum.py", "print(*set('abcdefghij'))")]);
    hand_in(&desk, "lone-java", &[("src/app/hw1.java", &format!("package app; {WRONG_JAVA}"))]);
    hand_in(&desk, "misnamed-java", &[("p/hw1.java", WRONG_JAVA), ("p/README", ".")]);
    assert_every_command_works(&desk);
}

#[test]
fn the_command_works_whether_canvas_or_the_student_numbered_a_file() {
    let desk = Desk::with_sum("", "");
    desk.write("canvas/sample_7_100_sum-1.sh", WRONG_SCRIPT);
    desk.run("batch sum canvas --out out").exits(0);
    let id = &desk.scores("out")[0].0;
    hand_in(&desk, id, &[("sum.sh", WRONG_SCRIPT)]);
    assert_eq!(paste_after(&desk, id, ""), "-1\n");
    assert_eq!(paste_after(&desk, id, "mv sum.sh sum-1.sh"), "-1\n");
}

#[test]
#[ignore = "slow"]
fn a_page_warns_that_undefined_behaviour_may_not_repeat() {
    let desk = Desk::with_sum("", "");
    let overflows = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n);\n\
                     int big = n + 2147483647;\nprintf(\"%d\\n\", big); }\n";
    hand_in(&desk, "overflows", &[("sum.c", overflows)]);
    hand_in(&desk, "wrong", &[("sum.sh", WRONG_SCRIPT)]);
    desk.run("batch sum class --out out").exits(0);
    let warns = |id| page(&desk, id).contains("your computer may print something else");
    assert!(warns("overflows") && !warns("wrong"), "{}", page(&desk, "overflows"));
}

#[test]
fn the_command_holds_any_input_exactly() {
    let long = "0 ".repeat(40_000) + "-2\n";
    for input in [&b"-1\t%s \\n'\r\x01\xff\n"[..], b"\x1b[2J\0", long.as_bytes()] {
        let desk = Desk::with_sum("", "");
        desk.sh("rm sum/cases/positive.*");
        desk.write("sum/cases/negative.in", input);
        hand_in(&desk, "ada", &[("sum.sh", "cksum")]);
        assert_every_command_works(&desk);
    }
}

#[test]
fn the_command_brings_the_cases_arguments_and_data() {
    let part = "[[part]]\nname = 'Files'\npoints = 1\n[[part.case]]\nname = 'one'\nstdout = 'no'\n\
                args = ['a b']\nfiles = { 'data/n.txt' = '42' }";
    let desk = Desk::with_sum("", part);
    let script = "[ $# = 0 ] && read a b && echo $((a + b)) || echo $1 $(cat data/n.txt)";
    hand_in(&desk, "ada", &[("sum.sh", script)]);
    assert_every_command_works(&desk);
    assert_eq!(paste_after(&desk, "ada", ""), "a b 42\n");
}

#[test]
fn work_that_needs_the_courses_files_is_told_so_and_shown_none_of_them() {
    let desk = Desk::with_sum("", "[build]\nprovided = 'starter/*'");
    desk.write("sum/starter/helper.sh", "ANSWER=42 # PRIVATE\n");
    hand_in(&desk, "ada", &[("lab/sum.sh", ". ./helper.sh; echo $ANSWER")]);
    desk.run("batch sum class --out out").exits(0);
    let page = page(&desk, "ada");
    assert!(page.contains("folder pathgrade-kit inside") && !page.contains("PRIVATE"), "{page}");
    desk.run("init sum kit --public").exits(0);
    let printed = paste_after(&desk, "ada", "cp -R ../kit/pathgrade-kit .");
    assert!(printed.lines().any(|line| line == "42"), "{printed}");
}

#[test]
#[ignore = "slow"]
fn the_command_for_a_memory_error_shows_its_line() {
    if !has_tool("valgrind") {
        return;
    }
    let desk = Desk::with_sum("", "valgrind = true");
    let leaky = RIGHT_SUM.replace("long sum", "void *volatile p = malloc(9); p = 0; long sum");
    let leaky = format!("#include <stdlib.h>\n{leaky}");
    hand_in(&desk, "ada", &[("my lab/sum.c", &leaky), ("my lab/Makefile", ONE_TARGET_FAILS)]);
    desk.run("batch sum class --out out").exits(0);
    let printed = paste_after(&desk, "ada", "");
    assert!(printed.contains("definitely lost: 9") && printed.contains("sum.c:3"), "{printed}");
}

#[test]
#[ignore = "slow"]
fn the_command_for_the_students_own_generator_shows_what_it_writes() {
    let desk = Desk::new();
    let part = "[[part]]\nname = 'Maps'\npoints = 1\ngenerator = { program = 'generate_map', sizes = [3] }";
    desk.write(
        "suite/assignment.toml",
        format!("format = 1\nname = 'maps'\njudge = 'dijkstras'\nprogram = 'sum'\n{part}"),
    );
    // It names a tile that is not in its table.
    let generator = r#"#include <stdio.h>
        #include <stdlib.h>
        int main(int count, char **args) {
            int n = atoi(args[1]);
            printf("1\ng 1\n%d %d\n", n, n);
            for (int i = 1; i <= n * n; i++) printf(i % n ? "g " : "x\n");
            printf("0 0\n1 1\n");
        }"#;
    let files = [("lab/sum.c", RIGHT_SUM), ("lab/generate_map.c", generator)];
    hand_in(&desk, "direct", &files);
    hand_in(&desk, "made", &files);
    hand_in(&desk, "made", &[("lab/Makefile", "all: sum generate_map missing\n")]);
    desk.run("batch suite class --out out").exits(0);
    for id in ["direct", "made"] {
        let printed = paste_after(&desk, id, "");
        assert!(printed.contains("3 3\ng g x\n"), "{id}: {printed}");
    }
}

#[test]
fn the_reason_why_nothing_ran_comes_before_the_points() {
    let desk = Desk::with_sum("", "hidden = true");
    desk.write("class/damaged.zip", &zip(&[("sum.c", RIGHT_SUM.as_bytes())])[..40]);
    hand_in(&desk, "typo", &[("sum.c", "int main(void) { oops }")]);
    hand_in(&desk, "wrong", &[("sum.sh", WRONG_SCRIPT)]);
    desk.run("batch sum class --out out").exits(0);
    let top = |id| page(&desk, id).split_once("<table>").unwrap().0.to_owned();
    assert!(top("damaged").contains("damaged.zip is damaged"), "{}", top("damaged"));
    assert!(top("typo").contains("could not be built") && top("typo").contains("oops"));
    assert!(!top("wrong").contains("could not"));
}

#[test]
#[ignore = "slow"]
fn the_page_reads_on_a_phone_by_keyboard_and_on_paper() {
    if !has_browser() || !has_tool("pdftotext") {
        return;
    }
    let desk = Desk::with_sum("", "");
    let folder = "a-folder-with-a-long-name/".repeat(4);
    let script = "read a b; echo $((a * b)); echo seen-on-stderr-$a >&2";
    hand_in(&desk, "ada", &[(&format!("{folder}sum.sh"), script)]);
    desk.run("batch sum class --out out").exits(0);
    let copied = in_browser(&desk, "student.mjs", "out/feedback/ada.html page.pdf");
    let command = commands(&page(&desk, "ada")).remove(0);
    assert_eq!(copied, command);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let paper = squeezed(&desk.sh("pdftotext -layout page.pdf -"));
    for text in [&command, "seen-on-stderr-5", "seen-on-stderr-1"] {
        assert!(paper.contains(&squeezed(text)), "no {text} in {paper}");
    }
}

#[test]
fn a_file_that_the_program_must_write_is_shown_and_replaces_none_of_the_students() {
    let desk = Desk::new();
    let case = "case = [{ name = 'a', writes = { 'notes.txt' = '5' } }]";
    let part = format!("[[part]]\nname = 'Tests'\npoints = 1\n{case}");
    let top = "format = 1\nname = 'any'\nprogram = 'work'\njudge = 'tokens'";
    desk.write("suite/assignment.toml", format!("{top}\n{part}"));
    hand_in(&desk, "writes-more", &[("work.sh", "echo 13 > notes.txt\n")]);
    desk.run("batch suite class --out out").exits(0);
    assert_eq!(paste_after(&desk, "writes-more", "echo own > notes.txt"), "== notes.txt\n13\n");
    assert_eq!(desk.read("home/notes.txt"), "own\n");
}
