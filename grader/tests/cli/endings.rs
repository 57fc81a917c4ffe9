//! Each way that a run can end, and what other graders have stumbled on.

use pathgrade::{SubmissionResult, Verdict};

use crate::support::*;

const HEADERS: &str = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n#include <sys/resource.h>\n";

fn with_main(desk: &Desk, body: &str) -> SubmissionResult {
    desk.write("work/sum.c", format!("{HEADERS}int main(void) {{ {body} }}"));
    desk.test("sum work")
}

#[track_caller]
fn ends(body: &str, verdict: Verdict, message: &str) -> SubmissionResult {
    let result = with_main(&Desk::with_sum("", "[limits]\ntime = 0.3\n"), body);
    let case = &result.cases[1];
    assert!(case.verdict == verdict && case.message.contains(message), "{case:#?}");
    result
}

#[test]
fn a_crash_is_named_even_after_the_right_output() {
    ends(
        r#"puts("3"); fflush(stdout); *(volatile int *)0 = 1;"#,
        Verdict::Crashed,
        "segmentation fault",
    );
    ends("assert(0);", Verdict::Crashed, "a failed assert");
}

/// Grades one case, where `sum` is the script `launcher`, and `real` is a program with `body`.
#[cfg(target_os = "linux")]
#[track_caller]
fn ends_behind(launcher: &str, body: &str, verdict: Verdict, message: &str) {
    let desk = Desk::with_sum("", "");
    desk.sh("rm sum/cases/negative.*");
    desk.write("work/launcher.txt", launcher);
    desk.write("work/Makefile", "sum:\n\tcc -pthread -o real sum.c; cp launcher.txt sum\n");
    let case = &with_main(&desk, body).cases[0];
    assert!(case.verdict == verdict && case.message.contains(message), "{launcher}\n{case:#?}");
}

#[test]
#[ignore = "slow"]
#[cfg(target_os = "linux")]
fn a_crash_behind_a_launcher_is_a_crash_whatever_the_launcher_does_next() {
    let crashes = r#"puts("3"); fflush(stdout); *(volatile int *)0 = 1;"#;
    let mut launchers = vec![
        "#!/bin/sh\n./real\n",
        "#!/bin/sh\nexec ./real\n",
        "#!/bin/sh\n(./real | cat) 2>/dev/null\nexit 0\n",
        "#!/usr/bin/env bash\necho $(timeout 9 sh -c './real; true')\n",
        "#!/bin/sh\nprintf 'all:\\n\\t-@./real\\n' | make -f -\n",
    ];
    if has_tool("python3") {
        launchers.push("#!/usr/bin/env python3\nimport subprocess\nsubprocess.run('./real')\n");
        let python = "#!/bin/sh\npython3 -c 'import os; os.abort()'\necho 3\n";
        ends_behind(python, "", Verdict::Crashed, "aborted");
    }
    for launcher in launchers {
        ends_behind(launcher, crashes, Verdict::Crashed, "segmentation fault");
    }
    ends_behind("#!/bin/sh\n./real\necho 3\n", "assert(0);", Verdict::Crashed, "a failed assert");
}

#[test]
#[cfg(target_os = "linux")]
fn what_only_looks_like_a_crash_behind_a_launcher_passes() {
    let plain = "#!/bin/sh\n./real\n";
    let pretends = r#"puts("3"); fputs("Segmentation fault\n", stderr); return 139;"#;
    ends_behind(plain, pretends, Verdict::Accepted, "status 139");
    let outlives_child = r#"if (!fork()) abort(); usleep(50000); puts("3");"#;
    ends_behind(plain, outlives_child, Verdict::Accepted, "");
    let closes_pipe = "#!/bin/sh\n./real | head -n 1\n";
    ends_behind(closes_pipe, r#"for (;;) puts("3");"#, Verdict::Accepted, "");
    let controls_job = "#!/bin/sh\n./real & kill -STOP $!; sleep 0.2; echo 3
        kill -CONT $!; sleep 0.1; kill -ABRT $!; wait\n";
    ends_behind(controls_job, "pause();", Verdict::Accepted, "");
}

#[test]
fn a_script_may_report_the_crash_of_a_program_that_the_case_gives_it() {
    let desk = Desk::with_sum("", "");
    let case = "[[part.case]]\nname = 'crash'\nstdout = '139'\n\
                files = { 'given.c' = 'int main(void) { *(volatile int *)0 = 1; }' }";
    desk.edit("sum/assignment.toml", "cases = \"cases/*.in\"", case);
    desk.write("work/sum.sh", "cc given.c; ./a.out; echo $?");
    assert_eq!(verdicts(&desk.test("sum work")), [Verdict::Accepted]);
}

#[test]
fn a_right_answer_passes_with_any_exit_status() {
    ends(r#"puts("3"); return 7;"#, Verdict::Accepted, "status 7");
}

#[test]
fn waiting_is_told_from_working() {
    ends("for (;;) {}", Verdict::TimeLimit, "0.3 s of CPU time");
    ends("pause();", Verdict::TimeLimit, "waited for input and used no CPU time");
}

#[test]
fn endless_output_is_cut_and_fails() {
    let result = ends(r#"for (;;) puts("3 and more of the same");"#, Verdict::OutputLimit, "8 MiB");
    assert!(serde_json::to_string(&result).unwrap().len() < 10_000);
}

#[test]
fn huge_output_is_shown_as_an_excerpt_that_says_so() {
    let result = ends(
        r#"for (int i = 0; i < 200000; i++) printf("%d\n", i), fputs("x\n", i % 100 ? stdout : stderr);"#,
        Verdict::WrongAnswer,
        "",
    );
    let case = &result.cases[1];
    assert!(case.diff.len() < 2000 && case.stderr.contains("[cut"), "{case:#?}");
}

#[test]
fn output_that_is_not_text_is_only_wrong() {
    let result = ends(r#"fputs("\xff\xc3\x1b[2J", stdout);"#, Verdict::WrongAnswer, r"\x1b[2J");
    assert!(!result.cases[1].diff.contains('\x1b'));
}

#[test]
fn there_are_no_core_dumps_and_the_stack_is_deep() {
    let body = r#"struct rlimit core; getrlimit(RLIMIT_CORE, &core); volatile char deep[100 << 20];
        deep[0] = 3; printf("%d\n", core.rlim_max == 0 ? deep[0] : 0);"#;
    ends(body, Verdict::Accepted, "");
}

#[test]
fn stdin_may_be_left_unread() {
    let desk = Desk::with_sum("", "");
    desk.write("sum/cases/positive.in", "0 ".repeat(1 << 20));
    assert_eq!(with_main(&desk, r#"puts("3");"#).cases[1].verdict, Verdict::Accepted);
}

#[test]
fn a_diff_shows_trailing_spaces() {
    let desk = Desk::with_sum("", "");
    desk.edit("sum/assignment.toml", "tokens", "exact");
    let diff = &with_main(&desk, r#"puts("4 \r");"#).cases[1].diff;
    assert!(
        diff.contains("- 3") && !diff.lines().any(|line| line.ends_with([' ', '\r'])),
        "{diff:?}"
    );
}

#[test]
fn a_stuck_build_is_ended_and_the_compile_line_tried() {
    let desk = Desk::with_sum("", "[build.limits]\ntime = 1\n");
    desk.write("work/Makefile", "all:\n\twhile :; do :; done\n");
    desk.write("work/sum.c", RIGHT_SUM);
    let result = desk.test("sum work");
    assert_eq!(result.score, 20.0);
    assert!(result.notes[0].contains("more than 1 s"), "{:?}", result.notes);
}

#[test]
#[ignore = "slow"]
fn after_three_time_outs_an_advisory_parts_limit_is_shorter_until_a_case_finishes() {
    let desk = Desk::with_sum("", "[limits]\ntime = 0.4\n");
    desk.edit("sum/assignment.toml", "points = 20", "advisory = true");
    desk.sh("cd sum/cases; rm *; for n in 1 2 3 4 5 6; do echo $n > $n.in; echo $n > $n.out; done");
    let result = with_main(&desk, r#"int n; scanf("%d", &n); if (n != 5) for (;;) {} puts("5");"#);
    let shortened: Vec<_> =
        result.cases.iter().map(|case| case.message.contains("shortened")).collect();
    assert_eq!(shortened, [false, false, false, true, false, false]);
    assert_eq!(result.cases[4].verdict, Verdict::Accepted);
    assert!(result.notes[0].contains("0.25 s each"), "{:?}", result.notes);
}

#[test]
fn valgrind_names_the_students_line_and_lets_reachable_memory_be() {
    if !has_tool("valgrind") {
        return;
    }
    let desk = Desk::with_sum("", "valgrind = true");
    desk.sh("rm sum/cases/negative.*");
    let case = |body| with_main(&desk, body).cases.remove(0);
    let leak =
        case(r#"for (int i = 0; i < 9; i++) { char *volatile lost = malloc(9); } puts("3");"#);
    assert!(leak.verdict == Verdict::MemoryError && leak.message.contains("sum.c"), "{leak:#?}");
    assert_eq!(case("").verdict, Verdict::WrongAnswer);
    let reachable = r#"static char *volatile kept; kept = malloc(9); puts("3");"#;
    assert_eq!(case(reachable).verdict, Verdict::Accepted);
    desk.edit("sum/assignment.toml", "valgrind = true", "valgrind = true\nleaks = [\"reachable\"]");
    assert_eq!(case(reachable).verdict, Verdict::MemoryError);
}

#[test]
fn a_missing_tool_leaves_points_pending() {
    let desk = Desk::with_sum("", "valgrind = true");
    desk.write("work/sum.c", RIGHT_SUM);
    desk.sh("cc -o program work/sum.c; mkdir bin");
    let run = |line| Ran::from(desk.command(line).env("PATH", desk.path("bin")).output().unwrap());
    let result: SubmissionResult =
        run("test sum program --json").exits(2).says("apt install valgrind").json();
    assert_eq!((result.score, result.pending), (0.0, 20.0));
    run("test sum program --allow-missing-tools").exits(0);
}

#[test]
#[ignore = "slow"]
fn a_program_that_is_slow_to_start_gets_the_full_limit_on_a_small_case() {
    let desk = Desk::with_sum("", "[small_cases]\nbytes = 100\ntime = 0.1");
    let slow = RIGHT_SUM.replace("long sum", "while (clock() < 0.3 * CLOCKS_PER_SEC) {} long sum");
    desk.write("work/sum.c", format!("#include <time.h>\n{slow}"));
    assert_eq!(desk.test("sum work").score, 20.0);
}

#[test]
#[ignore = "slow"]
fn a_compiled_program_has_less_time_on_a_small_case() {
    let advice = "[[part]]\nname = 'Advice'\nadvisory = true\ncases = 'more/*.in'";
    let tables = format!("{advice}\n[limits]\ntime = 0.6\n[small_cases]\nbytes = 4\ntime = 0.2");
    let desk = Desk::with_sum("", &tables);
    desk.write("sum/more/short.in", "1\n");
    desk.write("sum/more/short.out", "1\n");
    desk.write("compiled/sum.c", "int main(void) { for (;;); }");
    desk.write("script/sum.sh", "while :; do :; done");
    for (work, limits) in [("compiled", ["0.4 s", "0.2 s", "0.05 s"]), ("script", ["0.6 s"; 3])] {
        for (case, limit) in desk.test(&format!("sum {work}")).cases.iter().zip(limits) {
            assert!(case.message.contains(limit), "{work}: {case:?}");
        }
    }
}
