//! On a machine that lacks something, right work passes or is pending, and wrong work still fails.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use pathgrade::{SubmissionResult, Verdict};

use crate::support::*;

const GRADE: &str = "\"$GRADER\" test sum work --json --no-explain";
/// Each leaves a command's signals and files to a different mechanism.
const WITHOUT: [&str; 5] =
    ["", "namespaces", "namespaces,user", "namespaces,landlock", "namespaces,landlock,user"];

/// Grades `work` after `prefix`, which may be a command that runs the grader.
fn grade(desk: &Desk, prefix: &str) -> SubmissionResult {
    serde_json::from_str(&desk.sh(&format!("{prefix} {GRADE} || true"))).unwrap()
}

fn without(layers: &str) -> String {
    format!("PATHGRADE_DISABLE={layers}")
}

/// With one case, and a right program that first does `steps`.
fn desk_with(tables: &str, steps: &str) -> Desk {
    let desk = Desk::with_sum("", tables);
    desk.sh("rm sum/cases/negative.*");
    write_program(&desk, "work", steps);
    desk
}

fn write_program(desk: &Desk, folder: &str, steps: &str) {
    let headers = ["fcntl", "signal", "stdio", "stdlib", "sys/ptrace", "sys/shm", "unistd"];
    let headers = headers.map(|name| format!("#include <{name}.h>\n")).concat();
    desk.write(
        &format!("{folder}/sum.c"),
        format!("{headers}int main(void) {{ {steps} puts(\"3\"); }}"),
    );
}

/// Steps that use this many MiB.
fn hog(size: u32) -> String {
    format!(
        "volatile char *all = malloc({size}L << 20);
        for (long at = 0; at < {size}L << 20; at += 4096) all[at] = 1;
        usleep(500000);"
    )
}

#[track_caller]
fn gets(result: &SubmissionResult, verdict: Verdict, message: &str) {
    let case = &result.cases[0];
    assert!(case.verdict == verdict && case.message.contains(message), "{result:#?}");
}

fn has_layer(result: &SubmissionResult, name: &str) -> bool {
    result.sandbox.iter().any(|layer| layer == name)
}

fn build_picky_kernel(desk: &Desk) {
    desk.write("picky.c", include_str!("../programs/picky_kernel.c"));
    desk.sh("cc -Wall -Wextra -Werror -o picky picky.c");
}

#[test]
#[ignore = "slow"]
fn the_best_landlock_rules_that_the_kernel_takes_are_used() {
    let desk = desk_with("", "");
    build_picky_kernel(&desk);
    let result = grade(&desk, "./picky rules");
    gets(&result, Verdict::Accepted, "");
    assert!(!has_layer(&result, "landlock"));
    if !has(has_layer(&grade(&desk, ""), "landlock"), "Landlock") {
        return;
    }

    let golden = desk.path("sum/cases/positive.out");
    let grader = std::process::id();
    write_program(
        &desk,
        "work",
        &format!("if (fopen({golden:?}, \"r\") || !kill({grader}, 0)) abort();"),
    );
    let picky = format!("{} ./picky scopes", without("namespaces,user"));
    let result = grade(&desk, &picky);
    gets(&result, Verdict::Accepted, "");
    assert!(has_layer(&result, "landlock"));

    // This machine has no broker either.
    write_program(
        &desk,
        "work",
        "int child = fork(); if (!child) pause(); if (kill(child, 9)) { perror(0); return 1; }",
    );
    let result = grade(&desk, &picky);
    if result.cases[0].verdict != Verdict::Accepted {
        gets(&result, Verdict::NotRun, "signal or trace its own processes");
        let report = desk.sh(&format!("{picky} \"$GRADER\" doctor sum"));
        assert!(report.contains("cannot signal their own processes"), "{report}");
    }
}

#[test]
#[ignore = "slow"]
fn a_program_may_use_its_own_processes_and_files_under_any_layers() {
    let desk = desk_with("", "");
    desk.write("work/sum.c", include_str!("../programs/own_business.c"));
    for layers in WITHOUT {
        gets(&grade(&desk, &without(layers)), Verdict::Accepted, "");
    }
}

#[test]
fn no_other_process_can_be_reached_under_any_layers() {
    let mut bystander = Command::new("setsid").args(["sleep", "120"]).spawn().unwrap();
    let other = bystander.id();
    let steps = format!(
        "if (!kill({other}, 0) || !kill(-{other}, 0) || !ptrace(PTRACE_SEIZE, {other}, 0, 0)) abort();
        if (!sigqueue({other}, 0, (union sigval){{0}})) abort();
        int parent = getppid();
        if (parent != 1 && (!kill(parent, 0) || !kill(-parent, 0))) abort();
        if (!ptrace(PTRACE_SEIZE, parent, 0, 0)) abort();"
    );
    let desk = desk_with("", &steps);
    let results = WITHOUT.map(|layers| grade(&desk, &without(layers)));
    bystander.kill().unwrap();
    bystander.wait().unwrap();
    for result in results {
        gets(&result, Verdict::Accepted, "");
    }
}

#[test]
fn a_link_does_not_let_a_program_change_a_file_outside_its_folder() {
    let desk = desk_with("", "");
    desk.write("diary", "private");
    let diary = desk.path("diary").display().to_string();
    let script = format!(
        "ln -s {diary} link; ln {diary} hard; for f in link hard; do chmod 0 $f; touch -d @7 $f; done"
    );
    write_program(&desk, "work", &format!("system({script:?}); truncate(\"link\", 0);"));
    let before = desk.sh("stat -c '%a %s %Y' diary");
    let result = grade(&desk, &without("namespaces,user"));
    if has(has_layer(&result, "landlock"), "Landlock") {
        gets(&result, Verdict::Accepted, "");
        assert_eq!(desk.sh("stat -c '%a %s %Y' diary"), before);
    }
}

#[test]
fn timeout_and_the_leak_sanitizer_work_behind_a_script_under_any_layers() {
    let desk = desk_with("", "");
    if !has(desk.sh("cc -fsanitize=address -o a work/sum.c && ./a || true") == "3\n", "ASan") {
        return;
    }
    let launcher = r"#!/bin/sh\ntimeout 0.1 sleep 20\n./real > out && cat out\n";
    let recipe = format!("cc -fsanitize=address -o real sum.c; printf '{launcher}' > sum");
    desk.write("work/Makefile", format!("sum:\n\t{recipe}\n"));
    for layers in WITHOUT {
        gets(&grade(&desk, &without(layers)), Verdict::Accepted, "");
    }
    write_program(&desk, "work", "abort();");
    gets(&grade(&desk, ""), Verdict::Crashed, "aborted");
}

#[test]
fn a_refusal_never_costs_points_in_silence() {
    let desk = desk_with("", "if (shmget(IPC_PRIVATE, 1, 0600) < 0) return 0;");
    gets(&grade(&desk, ""), Verdict::WrongAnswer, "does not allow System V shared memory");

    write_program(&desk, "work", r#"if (mkstemp((char[]){"/tmp/sumXXXXXX"}) < 0) return 0;"#);
    let result = grade(&desk, &without("namespaces"));
    if has(has_layer(&result, "landlock"), "Landlock") {
        gets(&result, Verdict::NotRun, "tried to write in /tmp");
        write_program(&desk, "work", r#"mkstemp((char[]){"/tmp/sumXXXXXX"});"#);
        gets(&grade(&desk, &without("namespaces")), Verdict::Accepted, "");
    }
}

#[test]
#[ignore = "slow"]
fn a_failure_that_an_inherited_limit_may_have_caused_is_pending() {
    let deep = "volatile char deep[32 << 20]; deep[0] = 1;";
    let busy = "for (;;) {}";
    let large = r#"if (ftruncate(creat("a", 0600), 100 << 20)) return 1;"#;
    let killed_early = "raise(SIGKILL);";
    for (limit, steps) in [
        ("-s 8192", deep),
        ("-v 900000", &hog(950)),
        ("-t 1", busy),
        ("-t 1", killed_early),
        ("-f 40000", large),
    ] {
        let desk = desk_with("", steps);
        let limited = format!("ulimit {limit};");
        gets(&grade(&desk, &limited), Verdict::NotRun, &format!("`ulimit {}", &limit[..2]));
        write_program(&desk, "work", "");
        gets(&grade(&desk, &limited), Verdict::Accepted, "");
    }
    let desk = desk_with("", "puts(\"4\");");
    gets(
        &grade(&desk, "ulimit -s 8192; ulimit -t 4; ulimit -v 8000000;"),
        Verdict::WrongAnswer,
        "",
    );
    write_program(&desk, "work", "if (!*(void *volatile[]){malloc(950L << 20)}) return 0;");
    gets(&grade(&desk, "ulimit -S -v 900000;"), Verdict::Accepted, "");
}

#[test]
fn a_program_that_kills_itself_has_crashed() {
    gets(&grade(&desk_with("", "raise(SIGKILL);"), ""), Verdict::Crashed, "SIGKILL");
}

/// A control group inside the tests' own.
struct Container(PathBuf);

impl Container {
    fn with_memory(size: u64) -> Option<Container> {
        let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
        let own = |marker| groups.lines().find_map(|line| Some(line.split_once(marker)?.1));
        let (parent, limit) = match own(":memory:") {
            Some(group) => (format!("/sys/fs/cgroup/memory{group}"), "memory.limit_in_bytes"),
            None => (format!("/sys/fs/cgroup{}", own("0::")?), "memory.max"),
        };
        let folder = PathBuf::from(format!("{parent}/pathgrade-test-{}", std::process::id()));
        fs::create_dir(&folder).ok()?;
        let container = Container(folder);
        fs::write(container.0.join(limit), (size << 20).to_string()).ok()?;
        Some(container)
    }

    fn enter(&self) -> String {
        format!("echo $$ > {}/cgroup.procs;", self.0.display())
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}

#[test]
#[ignore = "slow"]
fn a_small_container_costs_no_points() {
    let Some(container) = Container::with_memory(256) else {
        return say_skipped("it needs to make a control group");
    };
    let enter = container.enter();
    let desk = desk_with("", &hog(400));
    gets(&grade(&desk, &enter), Verdict::NotRun, "this machine");
    assert!(desk.sh(&format!("{enter} \"$GRADER\" doctor sum")).contains("only 208 MiB of memory"));

    // Files in memory are not part of a program's size, so here the kernel kills it.
    let fills = r#"system("head -c 150M /dev/zero > big");"#;
    write_program(&desk, "work", &format!("{fills} {}", hog(150)));
    let result = grade(&desk, &enter);
    if result.cases[0].verdict != Verdict::Accepted {
        gets(&result, Verdict::NotRun, "ran out of memory");
    }

    write_program(&desk, "work", "raise(SIGKILL);");
    gets(&grade(&desk, &enter), Verdict::Crashed, "SIGKILL");
    gets(
        &grade(&desk_with("[limits]\nmemory = 64", &hog(400)), &enter),
        Verdict::MemoryLimit,
        "64 MiB",
    );

    // Each fits alone, and no two fit together.
    for (name, size) in [("ada", 140), ("bob", 141), ("cy", 142)] {
        write_program(&desk, &format!("class/{name}"), &hog(size));
    }
    desk.sh(&format!("{enter} \"$GRADER\" batch sum class --out out --jobs 3"));
    assert_eq!(desk.scores("out"), scores([("ada", 20.0), ("bob", 20.0), ("cy", 20.0)]));
}

#[test]
fn without_ptrace_a_shells_own_report_of_a_crash_is_believed() {
    let desk = desk_with("", r#"puts("3"); fflush(stdout); *(volatile int *)0 = 1;"#);
    build_picky_kernel(&desk);
    desk.write("work/Makefile", "sum:\n\tcc -o real sum.c; printf '#!/bin/sh\\n./real\\n' > sum\n");
    gets(&grade(&desk, "./picky ptrace"), Verdict::Crashed, "segmentation fault");
    write_program(&desk, "work", r#"puts("3"); return 139;"#);
    gets(&grade(&desk, "./picky ptrace"), Verdict::Accepted, "status 139");
}
