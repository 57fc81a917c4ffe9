//! `export` sends only the grades that a fresh batch would give.

use std::fs;
use std::process::Stdio;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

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

/// Removes from `run.json` what format 1 did not have.
fn make_run_format_1(desk: &Desk) {
    let mut run: Value = serde_json::from_str(&desk.read("out/run.json")).unwrap();
    let format_1 = ["edition", "sandbox", "register", "shard", "sheets"];
    run.as_object_mut().unwrap().retain(|key, _| format_1.contains(&key.as_str()));
    desk.write("out/run.json", run.to_string());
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
    desk.run(EXPORT).exits(0).says("class is gone");
    desk.edit(SETTINGS, "[late]", "[late]\nextensions = { bob = 1 }");
    desk.run(EXPORT).exits(2).says("the late rules have changed");
}

#[test]
fn an_extension_is_noticed_in_the_folder_of_an_earlier_release() {
    let desk = graded();
    make_run_format_1(&desk);
    desk.run(EXPORT).exits(0).says("another release of the grader");
    desk.run("replay out bob negative").exits(0).says("another release of the grader");
    desk.sh("touch -t 202001010000 out/run.json");
    desk.edit(SETTINGS, "[late]", "[late]\nextensions = { bob = 1 }");
    desk.run(EXPORT).exits(2).says("lateness of \"bob\"");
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
    make_run_format_1(&desk);
    desk.run(EXPORT).exits(2).says("were graded with different suites");
    batch(&desk, "").exits(0);
    desk.write("class/cy/sum.sh", RIGHT);
    desk.run(EXPORT).exits(2).says("\"cy\" has joined the class");
    batch(&desk, "--only ada").exits(0);
    desk.run(EXPORT).exits(2).says("record for \"cy\"");
}

#[test]
fn a_damaged_or_missing_file_stops_the_export() {
    let desk = graded();
    for name in ["records/bob.json", "batch.json", "run.json", "results.json"] {
        let path = format!("out/{name}");
        let whole = desk.read(&path);
        desk.write(&path, &whole[..20]);
        desk.run(EXPORT).exits(2);
        fs::remove_file(desk.path(&path)).unwrap();
        desk.run(EXPORT).exits(2);
        desk.write(&path, whole);
        desk.run(EXPORT).exits(0);
    }
}

#[test]
fn an_export_that_nobody_receives_fails_and_is_not_recorded() {
    let desk = graded();
    desk.sh(&format!("\"$GRADER\" {EXPORT} >&- || test $? = 2"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let broken = desk.command(EXPORT).stdout(writer).output().unwrap();
    Ran::from(broken).exits(2).says("cannot write the export");
    assert!(!desk.path("out/exported").exists());
    desk.sh(&format!("\"$GRADER\" {EXPORT} --out sent.json >&-"));
    assert!(desk.path("out/exported").exists());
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

/// A course whose staff act at random. Each mark is typed in the folder `out`, or in shard 1.
struct Course {
    desk: Desk,
    random: ChaCha8Rng,
    /// What the markers have typed, as a sheet each.
    ada_s_sheet: String,
    bob_s_sheet: String,
}

impl Course {
    fn act(&mut self) {
        let desk = &self.desk;
        match self.random.random_range(0..12) {
            0 => self.toggle(SETTINGS, "points = 20", "points = 30"),
            1 => self.toggle(SETTINGS, "{ bob = 0 }", "{ bob = 1 }"),
            2 => self.toggle("sum/cases/negative.out", "-2", "3"),
            3 => self.toggle("class/bob/sum.sh", WRONG, RIGHT),
            4 => {
                self.ada_s_sheet = format!("id,Style\nada,{}\n", self.random.random_range(0..=5));
                desk.write("1/marks-ta.csv", &self.ada_s_sheet);
            }
            5 => self.mark_bob(),
            6 => drop(batch(desk, "--only ada").exits(0)),
            7 => self.mark_during_a_batch(Ending::Killed),
            8 | 9 => self.mark_during_a_batch(Ending::Finished),
            _ => self.merge(),
        }
    }

    fn toggle(&self, path: &str, first: &str, second: &str) {
        if self.desk.read(path).contains(first) {
            self.desk.edit(path, first, second);
        } else {
            self.desk.edit(path, second, first);
        }
    }

    /// Saves `marks.csv` in place, as a spreadsheet may.
    fn mark_bob(&mut self) {
        self.bob_s_sheet = format!("id,Headers\nbob,{}\n", self.random.random_range(0..=3));
        self.desk.write("out/marks.csv", &self.bob_s_sheet);
    }

    fn mark_during_a_batch(&mut self, ending: Ending) {
        let mut command = self.desk.command(&format!("{BATCH} --out out --fresh"));
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        let run = self.desk.path("out/run.json");
        wait_until(|| !run.exists() || child.try_wait().unwrap().is_some());
        self.mark_bob();
        if matches!(ending, Ending::Killed) {
            child.kill().unwrap();
        }
        child.wait().unwrap();
    }

    fn merge(&self) {
        for number in 1..=2 {
            self.desk.run(&format!("{BATCH} --shard {number}/2 --out {number}")).exits(0);
        }
        self.desk.run("merge 1 2 --out out").exits(0);
    }

    /// The export of a new batch that has everything that was typed.
    fn fresh_export(&self) -> Value {
        let _ = fs::remove_dir_all(self.desk.path("fresh"));
        self.desk.write("fresh/marks-ada.csv", &self.ada_s_sheet);
        self.desk.write("fresh/marks-bob.csv", &self.bob_s_sheet);
        self.desk.run(&format!("{BATCH} --out fresh")).exits(0);
        self.desk.run("export gradescope fresh --allow-pending").exits(0).json()
    }
}

enum Ending {
    Finished,
    Killed,
}

#[test]
#[ignore = "slow"]
fn whatever_the_staff_do_an_export_equals_a_fresh_one_or_is_refused() {
    let desk = late_class();
    desk.edit(SETTINGS, "[late]", "[late]\nextensions = { bob = 0 }");
    let random = ChaCha8Rng::seed_from_u64(1);
    let mut course =
        Course { desk, random, ada_s_sheet: String::new(), bob_s_sheet: String::new() };
    course.merge();
    let mut sent = 0;
    let mut refused = 0;
    for step in 0..30 {
        course.act();
        let export = course.desk.run(EXPORT);
        if export.status == Some(0) {
            let exported: Value = export.json();
            let fresh = course.fresh_export();
            for id in ["ada", "bob"] {
                assert_eq!(exported[id]["score"], fresh[id]["score"], "step {step}, {id}");
                assert!(fresh[id]["score"].is_number());
            }
            sent += 1;
        } else {
            assert_eq!(export.exits(2).stdout, "");
            refused += 1;
        }
    }
    assert!(sent >= 5 && refused >= 5, "{sent} sent, {refused} refused");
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
