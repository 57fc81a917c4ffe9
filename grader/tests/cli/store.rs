//! A batch's folder stands alone, remembers its settings, and never loses a mark in silence.

use std::fs;
use std::process::Command;

use crate::support::*;
use crate::typed_marks::{RIGHT, RUBRIC, class};

const STORE: &str = "out/pathgrade.sqlite";
const BATCH: &str = "batch sum class --out out --no-explain";

/// The pair has 20 for the tests and 4 for style. Cy has 20 and 5, less 2 for being a day late.
fn marked() -> Desk {
    let desk = class(RUBRIC);
    desk.write("class/cy/sum.sh", RIGHT);
    desk.write(
        "roster.csv",
        "id,submitted\nada,2026-03-01 10:00\nbob,2026-03-01 10:00\ncy,2026-03-03 10:00\n",
    );
    desk.write("pairs.csv", "ada,bob\n");
    desk.write("more.csv", "id,days\ncy,1\n");
    let flags = "--roster roster.csv --groups pairs.csv --deadline '2026-03-01 23:59 UTC' --penalty 2 --extensions more.csv";
    desk.run(&format!("{BATCH} {flags}")).exits(0);
    desk.write("out/marks-ta.csv", "id,Style\nada,4\ncy,5\n");
    assert_eq!(desk.exported("out"), final_scores());
    desk
}

fn final_scores() -> Vec<(String, f64)> {
    scores([("ada", 24.0), ("bob", 24.0), ("cy", 23.0)])
}

#[test]
fn the_store_alone_gives_every_report_and_runs_a_case() {
    let desk = marked();
    desk.sh(
        "mkdir -p far/away; cp out/pathgrade.sqlite far/away; mv out before; rm -r sum class *.csv",
    );
    assert_eq!(desk.exported("far/away"), final_scores());
    desk.sh("for it in results.json grades.csv index.html feedback code sources; do diff -r before/$it far/away/$it; done");
    desk.run("replay far/away bob negative").exits(0).says("accepted");
    desk.run("export gradescope far/away --changed").exits(0).says("Exported 0 students");
}

#[test]
fn a_copied_course_is_compared_with_its_own_inputs() {
    let desk = marked();
    desk.sh("mkdir copy; cp -R out sum class *.csv copy; echo 'echo 0' > copy/class/cy/sum.sh");
    assert_eq!(desk.holds("copy/out"), ["cy outdated"]);
    assert_eq!(desk.exported("out"), final_scores());
    desk.sh("rm copy/roster.csv; echo id,days > copy/more.csv; cp class/cy/sum.sh copy/class/cy; mv copy moved");
    desk.run("export gradescope moved/out").exits(2).says("lateness of \"cy\"");
    desk.run("batch moved/sum moved/class --out moved/out")
        .exits(0)
        .says("23 -> 21")
        .says("roster.csv (its copy");
}

#[test]
fn settings_are_remembered_until_they_are_replaced_or_forgotten() {
    let desk = marked();
    for flags in ["", "--fresh", "--only cy"] {
        desk.run(&format!("{BATCH} {flags}")).exits(0).says("--groups pairs.csv");
        assert_eq!(desk.exported("out"), final_scores(), "{flags}");
    }
    desk.run(BATCH).exits(0).says("(0 run now)");
    desk.run(&format!("{BATCH} --penalty 3")).exits(0).says("23 -> 22").says("the late penalty");
    desk.run(&format!("{BATCH} --penalty much")).exits(2).says("--penalty");
    desk.run(&format!("{BATCH} --forget deadline")).exits(2).says("--forget");
    desk.run(&format!("{BATCH} --forget extensions --forget groups"))
        .exits(0)
        .says("the group changed");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.scores("out"), scores([("ada", 24.0), ("bob", 10.0), ("cy", 19.0)]));
}

#[test]
fn a_roster_from_a_pipe_is_kept() {
    let desk = class("");
    desk.sh(&format!("printf 'id,name\\nada,Right Sample\\nbob,Wrong Sample\\n' | \"$GRADER\" {BATCH} --roster /dev/stdin"));
    desk.run(BATCH).exits(0);
    assert_eq!(desk.results("out").submissions[0].student.name, "Right Sample");
    assert!(desk.holds("out").is_empty());
}

#[test]
fn a_supply_and_files_outside_the_suite_are_copied_and_remembered() {
    let harness = "[build.harness]\nfor = 'total.sh'\nfiles = '../shared/main.sh'\nbuild = 'true'\nrun = 'sh main.sh'\n\
                   [[build.harness.supply]]\nname = 'reader'\nabout = 'the reader'\nfiles = ['read.sh']";
    let desk = Desk::with_sum("", harness);
    desk.write("shared/main.sh", ". \"$(find .. -name read.sh | head -1)\"; . ./total.sh");
    desk.write("course/read.sh", "read a b");
    desk.write("class/right/total.sh", "echo $((a + b))");
    desk.run(&format!("{BATCH} --with reader=course")).exits(0);
    desk.sh("rm -r course");
    desk.run(&format!("{BATCH} --fresh")).exits(0);
    desk.sh("rm -r shared sum class");
    assert_eq!(desk.exported("out"), scores([("right", 20.0)]));
    desk.run("replay out right negative").exits(0).says("accepted");
}

#[test]
fn a_damaged_lost_or_rolled_back_store_is_refused_and_never_written_over() {
    let desk = marked();
    desk.sh("cp out/pathgrade.sqlite earlier");
    desk.write("out/marks-ta.csv", "id,Style\nada,4\ncy,1\n");
    desk.exported("out");
    desk.sh("cp out/pathgrade.sqlite whole");
    for (damage, says) in [
        ("truncate -s -20", "is damaged"),
        ("truncate -s 8192", "is damaged"),
        ("truncate -s 0", "is damaged"),
        ("cp earlier", "lacks marks"),
        ("rm", "is gone"),
    ] {
        desk.sh(&format!("cp whole {STORE}; {damage} {STORE}"));
        let damaged = fs::read(desk.path(STORE)).ok();
        for command in ["export gradescope out", BATCH, "holds out", "mark out --no-open"] {
            assert_eq!(desk.run(command).exits(2).says(says).stdout, "", "{damage}: {command}");
        }
        assert_eq!(fs::read(desk.path(STORE)).ok(), damaged, "{damage}");
    }
}

#[test]
fn a_full_disk_stops_the_run_and_loses_nothing() {
    let desk = marked();
    let blocks = fs::metadata(desk.path(STORE)).unwrap().len() / 512 + 16;
    desk.write("class/dee/sum.sh", format!("{RIGHT}#{}", "x".repeat(100_000)));
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {BATCH}");
    let limited =
        Command::new("sh").args(["-c", &script, GRADER]).current_dir(desk.path("")).output();
    Ran::from(limited.unwrap()).exits(2).says("cannot write");
    assert_eq!(desk.exported("out --final-only"), final_scores());
    desk.run(BATCH).exits(0).says("(1 run now)");
}

/// As on a network file system that was mounted without them.
#[test]
#[cfg(target_os = "linux")]
fn a_file_system_without_locks_will_do() {
    let desk = marked();
    desk.write(
        "no_locks.c",
        r#"#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_flock, 4, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_fcntl, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ, F_GETLK, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, F_SETLK, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOLCK),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {8, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 9;
    return execv(words[1], words + 1);
}"#,
    );
    desk.write("out/marks-ta.csv", "id,Style\nada,4\ncy,1\n");
    desk.sh("cc -o no_locks no_locks.c; ./no_locks \"$GRADER\" export gradescope out; rm out/marks-ta.csv");
    assert_eq!(desk.exported("out")[2].1, 19.0);
}

#[test]
fn a_copy_that_was_graded_again_brings_its_run_and_two_such_copies_are_refused() {
    let desk = marked();
    desk.sh("cp -R out second; cp -R out third");
    desk.run("batch sum class --out second --no-explain --penalty 3").exits(0);
    desk.write("third/marks-ta.csv", "id,Style\nada,1\ncy,5\n");
    desk.run("merge third second --out all").exits(0);
    assert_eq!(desk.exported("all"), scores([("ada", 21.0), ("bob", 21.0), ("cy", 22.0)]));
    desk.run("batch sum class --out third --no-explain --penalty 4").exits(0);
    desk.run("merge third --out all").exits(2).says("were graded with different");
}

#[test]
fn a_copy_merges_into_a_folder_that_has_gone_back_to_earlier_settings() {
    let desk = class("");
    desk.write("pairs.csv", "ada,bob\n");
    desk.run(BATCH).exits(0);
    desk.run(&format!("{BATCH} --groups pairs.csv")).exits(0);
    desk.sh("cp -r out copy");
    desk.run(&format!("{BATCH} --forget groups")).exits(0);
    desk.run("merge copy --out out").exits(0);
    assert_eq!(desk.exported("out"), scores([("ada", 20.0), ("bob", 10.0)]));
}
