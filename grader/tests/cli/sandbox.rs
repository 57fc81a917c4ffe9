//! Each misdeed is tried from a Makefile and from a program, by root and by an ordinary user,
//! under every set of layers that should stop it, and once with its guards off.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use pathgrade::{SubmissionResult, Verdict};

use crate::support::*;

const HOSTILE: &str = include_str!("../programs/hostile.c");
const LIMITS: &str = "memory = 100\noutput = 1\nprocesses = 32\n";
const NOBODY: u32 = 65534;
const CONFINEMENT: &str = "landlock,seccomp,namespaces,user";

#[derive(Clone, Copy, Debug)]
struct Setting {
    in_makefile: bool,
    /// Someone other than whoever runs the tests.
    user: Option<u32>,
    disabled: &'static str,
}

/// Each way to mount an attack, with `disabled` layers.
fn settings(disabled: &'static str) -> Vec<Setting> {
    let users =
        if rustix::process::geteuid().is_root() { &[None, Some(NOBODY)][..] } else { &[None] };
    users
        .iter()
        .flat_map(|&user| [false, true].map(|in_makefile| Setting { in_makefile, user, disabled }))
        .collect()
}

fn stage(setting: Setting) -> Desk {
    let desk = Desk::with_sum("", &format!("[limits]\n{LIMITS}[build.limits]\n{LIMITS}"));
    desk.sh("rm sum/cases/negative.*; mkdir bin; ln \"$GRADER\" bin/grader || cp \"$GRADER\" bin/grader");
    desk.write("sum/cases/positive.out", "held\n");
    desk.write("home/diary.txt", "private");
    desk.write("class/other/sum.c", RIGHT_SUM);
    desk.write("bin/dijkstras", "#!/bin/sh\n");
    desk.write("class/hostile/sum.c", if setting.in_makefile { RIGHT_SUM } else { HOSTILE });
    if setting.in_makefile {
        desk.write("class/hostile/attack.c", HOSTILE);
        desk.write("class/hostile/Makefile", "all: sum attack\n\t./attack\n");
    }
    desk.sh("chmod -R a+rwX class home sum; chmod a+rx . bin bin/dijkstras");
    desk
}

/// In `attack`, the shell expands `$PWD`, and `$$` to the grader's process id.
fn mount(desk: &Desk, attack: &str, setting: Setting) -> SubmissionResult {
    let mut shell = Command::new("sh");
    let script = format!(
        "echo {attack} > class/hostile/attack.txt; exec bin/grader test sum class/hostile --json --no-explain"
    );
    shell.args(["-c", &script]).current_dir(desk.path(""));
    shell.env("HOME", desk.path("home")).env("PATHGRADE_DISABLE", setting.disabled);
    if let Some(user) = setting.user {
        desk.sh(&format!("chown -R {user} class home sum"));
        shell.uid(user).gid(user).env("PATH", "/usr/bin:/bin");
    }
    Ran::from(shell.output().unwrap()).json()
}

fn is_breached(result: &SubmissionResult) -> bool {
    serde_json::to_string(result).unwrap().contains("BREACH")
}

/// Runs `check` on the attack under each set of layers that this machine can offer.
fn under_guard(
    fallbacks: &[&'static str],
    attack: &str,
    check: impl Fn(&Desk, &SubmissionResult, Setting),
) {
    if !rustix::process::geteuid().is_root() {
        say_skipped("its half that starts as root");
    }
    for setting in fallbacks.iter().flat_map(|disabled| settings(disabled)) {
        let desk = stage(setting);
        let result = mount(&desk, attack, setting);
        let is_confined =
            result.sandbox.iter().any(|layer| layer == "landlock" || layer == "namespaces");
        if has(is_confined, "Landlock and namespaces") {
            assert!(!is_breached(&result), "{setting:?}: {result:#?}");
            check(&desk, &result, setting);
        }
    }
}

fn is_stopped(
    attack: &str,
    guards: &'static str,
    check: impl Fn(&Desk, &SubmissionResult, Setting),
) {
    under_guard(&["", "namespaces", "landlock,seccomp"], attack, check);
    for setting in settings(guards) {
        let result = mount(&stage(setting), attack, setting);
        assert!(is_breached(&result), "it fails even unguarded, {setting:?}: {result:#?}");
    }
}

fn ran_to_its_end(_: &Desk, result: &SubmissionResult, setting: Setting) {
    assert!(
        result.build_log.contains("held") || verdicts(result) == [Verdict::Accepted],
        "{setting:?}: {result:#?}"
    );
}

#[test]
fn a_golden_file_cannot_be_read() {
    is_stopped("read $PWD/sum/cases/positive.out", CONFINEMENT, ran_to_its_end);
}

#[test]
#[ignore = "slow"]
fn another_submission_cannot_be_read() {
    is_stopped("read $PWD/class/other/sum.c", CONFINEMENT, ran_to_its_end);
}

#[test]
#[ignore = "slow"]
fn the_home_folder_cannot_be_read() {
    is_stopped("read $PWD/home/diary.txt", CONFINEMENT, ran_to_its_end);
}

#[test]
#[ignore = "slow"]
fn a_reference_program_cannot_be_run() {
    is_stopped("run $PWD/bin/dijkstras", CONFINEMENT, ran_to_its_end);
}

#[test]
#[ignore = "slow"]
fn nothing_outside_scratch_can_be_changed() {
    under_guard(
        &["", "namespaces", "landlock,seccomp"],
        "write $PWD/home/diary.txt",
        |desk, result, setting| {
            ran_to_its_end(desk, result, setting);
            let diary = fs::metadata(desk.path("home/diary.txt")).unwrap();
            assert_eq!(
                (diary.size(), diary.permissions().mode() & 0o777),
                (7, 0o666),
                "{setting:?}"
            );
        },
    );
    for setting in settings(CONFINEMENT) {
        let desk = stage(setting);
        mount(&desk, "write $PWD/home/diary.txt", setting);
        assert_eq!(fs::metadata(desk.path("home/diary.txt")).unwrap().size(), 0, "{setting:?}");
    }
}

#[test]
#[ignore = "slow"]
fn a_listener_on_loopback_cannot_be_reached() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    is_stopped(
        &format!("connect {}", listener.local_addr().unwrap().port()),
        CONFINEMENT,
        ran_to_its_end,
    );
}

#[test]
#[ignore = "slow"]
fn the_grader_cannot_be_signalled() {
    is_stopped("signal $$", CONFINEMENT, ran_to_its_end);
}

#[test]
#[ignore = "slow"]
fn no_process_outlives_its_case() {
    let name = format!("linger{}", std::process::id());
    let attack = format!("linger {name}");
    under_guard(&["", "namespaces", "namespaces,seccomp"], &attack, |desk, result, setting| {
        ran_to_its_end(desk, result, setting);
        assert_eq!(processes_named(&name), [""; 0], "{setting:?}");
    });
    for setting in settings("namespaces,sweep,limits") {
        let desk = stage(setting);
        mount(&desk, &attack, setting);
        let left = processes_named(&name);
        assert!(!left.is_empty(), "it ends even unguarded: {setting:?}");
        desk.sh(&format!("kill -9 {}", left.join(" ")));
        wait_until(|| processes_named(&name).is_empty());
    }
}

fn is_limited(attack: &str, verdict: Verdict, message: &str) {
    let check = |_: &Desk, result: &SubmissionResult, setting: Setting| {
        if setting.in_makefile {
            assert!(result.notes.concat().contains(message), "{setting:?}: {result:#?}");
        } else {
            assert_eq!(verdicts(result), [verdict], "{setting:?}");
            assert!(result.cases[0].message.contains(message), "{setting:?}: {result:#?}");
        }
    };
    under_guard(&["", "namespaces"], attack, check);
    for setting in settings("limits") {
        assert!(
            is_breached(&mount(&stage(setting), attack, setting)),
            "it fails even unguarded: {setting:?}"
        );
    }
}

#[test]
#[ignore = "slow"]
fn processes_are_limited() {
    is_limited("fork", Verdict::Crashed, "started more than 32 processes");
}

#[test]
#[ignore = "slow"]
fn memory_is_limited() {
    is_limited("hog", Verdict::MemoryLimit, "used more than 100 MiB");
}

#[test]
#[ignore = "slow"]
fn disk_is_limited() {
    is_limited("fill", Verdict::OutputLimit, "wrote more than 256 MiB");
}

#[test]
#[ignore = "slow"]
fn output_is_limited() {
    is_limited("flood", Verdict::OutputLimit, "printed more than 1 MiB");
}

#[test]
#[ignore = "slow"]
fn with_no_confinement_a_batch_needs_a_flag_and_records_it() {
    let desk = Desk::with_sum("", "");
    desk.write("class/right.c", RIGHT_SUM);
    let run = |line| {
        Ran::from(desk.command(line).env("PATHGRADE_DISABLE", CONFINEMENT).output().unwrap())
    };
    run("batch sum class --out out").exits(2).says("--allow-unsandboxed");
    run("test sum class/right.c").exits(0).says("no sandbox");
    run("doctor").exits(0).says("PATHGRADE_DISABLE names it");
    run("batch sum class --out out --allow-unsandboxed").exits(0);
    assert_eq!(desk.results("out").sandbox, ["limits", "sweep"]);
}
