//! Reruns, interruptions and regrades.

use std::process::Stdio;
use std::time::Duration;

use rand::{Rng, SeedableRng};

use crate::support::*;

const BATCH: &str = "batch sum class --out out";

fn class() -> Desk {
    let desk = Desk::with_sum("", "");
    desk.write("class/right.c", RIGHT_SUM);
    desk.write("class/wrong.c", wrong_sum());
    desk
}

#[test]
#[ignore = "slow"]
fn a_rerun_regrades_only_what_changed_and_says_what_moved() {
    let desk = class();
    desk.run(BATCH).exits(0).says("2 submissions (2 run now)");
    assert_eq!(
        desk.read("out/grades.csv"),
        "id,score,pending,max_score,Tests,deductions,late_penalty,score_before_penalty,notes,comment\nright,20,0,20,20,0,0,20,,\nwrong,10,0,20,10,0,0,10,,\n"
    );
    desk.run(BATCH).says("(0 run now)");
    desk.run(&format!("{BATCH} --only wrong")).says("2 submissions (1 run now)");
    desk.run(&format!("{BATCH} --fresh")).says("(2 run now)");
    desk.write("sum/cases/negative.in", "5 7");
    desk.write("sum/cases/negative.out", "12");
    desk.run(BATCH).says("wrong  10 -> 20  the suite changed, and so did negative");
    desk.write("class/right.c", "int main() {}");
    desk.run(BATCH).says("(1 run now)").says("right  20 -> 0  a new submission");
    assert_eq!(desk.read("out/sources/right/right.c"), "int main() {}");
    desk.edit("sum/assignment.toml", "points = 20", "points = 10");
    desk.run(BATCH).says("(0 run now)").says("20 -> 10");
    desk.edit("sum/assignment.toml", "points = 10", "points = 10\nlimits = { time = 3 }");
    desk.run(BATCH).says("(2 run now)");
}

#[test]
fn replay_shows_one_case_in_full() {
    let desk = class();
    desk.run(BATCH).exits(0);
    desk.run("replay out wrong negative")
        .exits(0)
        .says("Input\n5 -7\n\nGolden output\n-2\n\nOutput\n12\n")
        .says("wrong answer");
    desk.run("replay out nobody negative").exits(2).says("no student \"nobody\"");
    desk.run("replay out wrong nothing").exits(2).says("no case called");
}

#[test]
#[ignore = "slow"]
fn a_batch_killed_at_random_moments_ends_as_an_unbroken_one_does() {
    let desk = class();
    for n in 0..24 {
        desk.write(
            &format!("class/copy-{n}.c"),
            [RIGHT_SUM, &wrong_sum(), "int main() { return *(volatile int *)0; }", "?"][n % 4],
        );
    }
    desk.run("batch sum class --out whole --jobs 1").exits(0);
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..10 {
        let mut batch =
            desk.command(&format!("{BATCH} --jobs 8")).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(random.random_range(20..500)));
        batch.kill().unwrap();
        batch.wait().unwrap();
    }
    desk.run(&format!("{BATCH} --jobs 8")).exits(0);
    let outcomes = |folder| {
        let results = desk.results(folder).submissions;
        results
            .iter()
            .map(|result| (result.id.clone(), result.score, verdicts(result)))
            .collect::<Vec<_>>()
    };
    assert_eq!(outcomes("out"), outcomes("whole"));
    assert_eq!(desk.sh("find out -name '.unfinished*'"), "");
}

#[cfg(target_os = "linux")]
#[test]
fn one_batch_has_the_folder_and_leaves_no_process_when_killed() {
    for (disabled, signal) in [("", "KILL"), ("namespaces", "KILL"), ("", "INT")] {
        let (desk, name) =
            (Desk::with_sum("", "[limits]\ntime = 60"), format!("stuck{}", std::process::id()));
        desk.write("class/stuck.c", format!("#include <sys/prctl.h>\n#include <unistd.h>\nint main() {{ prctl(PR_SET_NAME, \"{name}\"); fork(); pause(); }}"));
        let mut batch = desk
            .command(&format!("{BATCH} --allow-unsandboxed"))
            .env("PATHGRADE_DISABLE", disabled)
            .spawn()
            .unwrap();
        wait_until(|| processes_named(&name).len() >= 2);
        desk.run(BATCH).exits(2).says("another batch is writing");
        // A shell's background jobs ignore Ctrl-C, and so would this one's.
        desk.sh(&format!("kill -{signal} {0}; sleep 0.1; kill -KILL {0}", batch.id()));
        batch.wait().unwrap();
        wait_until(|| processes_named(&name).is_empty());
    }
}

#[test]
fn a_folder_with_other_work_in_it_is_refused() {
    let desk = class();
    desk.write("mine/grades.csv", "typed by hand");
    desk.run("batch sum class --out mine").exits(2).says("did not write");
    desk.run("batch sum class --out class").exits(2).says("a folder of its own");
    desk.run(BATCH).exits(0);
    desk.run("batch prog5 class --out out").exits(2).says("holds the grades for sum");
    assert_eq!(desk.read("mine/grades.csv"), "typed by hand");
}

#[test]
fn a_submission_is_unpacked_once_for_its_grade_and_its_hunt() {
    let desk = Desk::with_sum("", "");
    desk.write("class/drops-signs/src/sum.c", wrong_sum());
    std::fs::create_dir(desk.path("class/drops-signs/obj")).unwrap();
    let mut batch = desk.command("batch sum class --out out");
    let log = Ran::from(batch.env("PATHGRADE_LOG", "debug").output().unwrap()).exits(0).stderr;
    assert!(log.contains("drops-signs: the hunt found a"), "{log}");
    assert_eq!(log.matches("drops-signs: unpacking").count(), 1, "{log}");
}
