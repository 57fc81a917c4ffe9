//! `export` sends only the grades that a fresh batch would give.

use crate::format_1::stored_batch_of;
use crate::support::*;
use crate::typed_marks::{RIGHT, RUBRIC, WRONG, class};

const LATE: &str = "[late]\ndeadline = 2026-03-01T23:59:00-05:00\npenalty = 2\n";
const ROSTER: &str = "id,submitted\nada,2026-03-01 10:00\nbob,2026-03-02 10:00\n";
const BATCH: &str = "batch sum class --no-explain --roster roster.csv --groups pairs.csv";
const EXPORT: &str = "export gradescope out --allow-pending";
const SETTINGS: &str = "sum/assignment.toml";

/// Bob is a day late.
fn late_class() -> Desk {
    let desk = class(&format!("{RUBRIC}{LATE}"));
    desk.write("roster.csv", ROSTER);
    desk.write("pairs.csv", "");
    desk
}

fn batch(desk: &Desk, flags: &str) -> Ran {
    desk.run(&format!("{BATCH} --out out {flags}"))
}

fn graded() -> Desk {
    let desk = late_class();
    batch(&desk, "").exits(0);
    desk
}

#[test]
fn a_changed_input_stops_the_export_until_the_batch_runs_again() {
    let desk = graded();
    for (path, old, new, says) in [
        (SETTINGS, "points = 20", "points = 30", "the suite has changed"),
        (SETTINGS, "penalty = 2", "penalty = 3", "the late penalty has changed"),
        (SETTINGS, "[late]", "[late]\nextensions = { bob = 1 }", "lateness of \"bob\""),
        ("roster.csv", "ada,2026-03-01", "ada,2026-03-05", "lateness of \"ada\""),
        ("pairs.csv", "", "ada,bob", "group of \"ada\""),
        ("class/bob/sum.sh", "echo 3", "echo -2", "the submission of bob has changed"),
    ] {
        desk.edit(path, old, new);
        assert_eq!(desk.run(EXPORT).exits(2).says(says).stdout, "");
        batch(&desk, "").exits(0);
        desk.run(EXPORT).exits(0);
    }
}

#[test]
fn an_extension_is_noticed_although_the_class_is_gone() {
    let desk = graded();
    desk.sh("rm -r class");
    desk.run(EXPORT).exits(0);
    desk.edit(SETTINGS, "[late]", "[late]\nextensions = { bob = 1 }");
    desk.run(EXPORT).exits(2).says("the late rules have changed");
}

#[test]
fn an_extension_is_noticed_in_the_folder_of_an_earlier_release() {
    let desk = stored_batch_of("format-2", "sum-batch");
    desk.run("export canvas grades").exits(0).says("another release of the grader");
    desk.run("replay grades late-drops-signs negative")
        .exits(0)
        .says("another release of the grader");
    desk.edit("suite/assignment.toml", "[late]", "[late]\nextensions = { late-drops-signs = 1 }");
    desk.run("export canvas grades").exits(2).says("lateness of \"late-drops-signs\"");
}

#[test]
fn a_stored_batch_keeps_its_all_or_nothing_scores_when_the_built_in_suite_differs() {
    let desk = Desk::new();
    let stored = project("grader/tests/format-1/dijkstras-batch/grades");
    desk.sh(&format!("cp -R '{}' out", stored.display()));
    let before = desk.results("out");
    // With a hash that no release has, the rubric must be rebuilt from the results.
    for path in ["out/run.json", "out/results.json"] {
        desk.edit(path, &before.suite, "0");
    }
    let old = &before.submissions[0];
    for mark in [1.0, 2.0] {
        desk.write("out/marks-ta.csv", format!("id,Style\n{},{mark}\n", old.id));
        desk.run(EXPORT).exits(0).says("another release of the grader");
        let mut new = desk.results("out").submissions.remove(0);
        assert_eq!(new.score, old.score + mark);
        // Format 1 did not say that a part is all or nothing.
        assert_eq!(new.parts[0].cap, Some(0.0));
        new.parts.iter_mut().for_each(|part| part.cap = None);
        assert_eq!(new.parts[..6], old.parts[..6]);
        assert_eq!(new.cases, old.cases);
    }
}

#[test]
fn students_whom_only_left_out_are_not_exported_under_another_suite() {
    let desk = graded();
    batch(&desk, "--only ada").exits(0);
    desk.run(EXPORT).exits(0);
    desk.write("sum/cases/negative.out", "3\n");
    for _ in 0..2 {
        batch(&desk, "--only ada").exits(0).says("--only left out bob");
        desk.run(EXPORT).exits(2).says("--only left out bob");
    }
    desk.run(&format!("{EXPORT} --only ada")).exits(0);
    desk.run("holds out --accept class").exits(2).says("cannot be accepted");
    batch(&desk, "").exits(0);
    desk.write("class/cy/sum.sh", RIGHT);
    desk.run(EXPORT).exits(2).says("\"cy\" has joined the class");
    batch(&desk, "--only ada").exits(0);
    desk.run(EXPORT).exits(2).says("--only left out cy");
}

#[test]
fn an_export_that_nobody_receives_fails_and_is_not_recorded() {
    let desk = graded();
    desk.sh(&format!("\"$GRADER\" {EXPORT} >&- || test $? = 2"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let broken = desk.command(EXPORT).stdout(writer).output().unwrap();
    Ran::from(broken).exits(2).says("cannot write the export");
    desk.run(&format!("{EXPORT} --changed")).exits(0).says("Exported 2 students");
    desk.write("out/marks-ta.csv", "id,Style\nada,1\n");
    desk.sh(&format!("\"$GRADER\" {EXPORT} --out sent.json >&-"));
    desk.run(&format!("{EXPORT} --changed")).exits(0).says("Exported 0 students");
}

#[test]
fn a_pair_gets_its_best_score_after_the_penalty_and_replay_runs_that_copy() {
    for (on_time, late) in [("ada", "bob"), ("bob", "ada")] {
        let desk = late_class();
        desk.edit(SETTINGS, "penalty = 2", "penalty = 'not accepted'");
        desk.write("pairs.csv", "ada,bob\n");
        let roster = format!("id,submitted\n{on_time},2026-03-01 10:00\n{late},2026-03-02 10:00\n");
        desk.write("roster.csv", roster);
        desk.write(&format!("class/{late}/sum.sh"), RIGHT);
        for (code, score, verdict) in [(RIGHT, 20.0, "accepted"), (WRONG, 10.0, "wrong answer")] {
            desk.write(&format!("class/{on_time}/sum.sh"), code);
            batch(&desk, "").exits(0);
            assert_eq!(desk.scores("out"), scores([("ada", score), ("bob", score)]));
            desk.run(&format!("replay out {late} negative")).exits(0).says(verdict);
        }
    }
}

#[test]
fn a_changed_reference_stops_the_export_and_is_asked_again() {
    let desk = Desk::with_sum("reference = 'sum.c'", "");
    desk.write("sum/sum.c", RIGHT_SUM);
    desk.write("class/wrong/sum.c", wrong_sum());
    desk.run("batch sum class --out out --no-explain").exits(0);
    desk.write("sum/sum.c", wrong_sum());
    desk.run("export junit out").exits(2).says("changed");
    desk.run("batch sum class --out out --no-explain").exits(2);
    assert_eq!(desk.results("out").submissions[0].pending, 10.0);
}
