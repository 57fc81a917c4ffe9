//! What the second release stored must open whole. `tests/format-2/README.md` describes the files.

use pathgrade::Results;
use serde_json::json;

use crate::format_1::{accept_the_stranger, assert_same_marks, stored_batch_of, student};
use crate::marking_support::Server;
use crate::support::*;

const SUM_BATCH: &str = "sum-batch";
const PROG5_BATCH: &str = "prog5-batch";
const UPGRADED_BATCH: &str = "upgraded-batch";
const SUM_RERUN: &str = "batch suite class --out grades --roster roster.csv --groups groups.csv";
const PROG5_RERUN: &str = "batch prog5 class --out grades --roster roster.csv --groups groups.csv \
                           --deadline '2026-03-01 23:59 UTC' --penalty 2 --no-explain";
const EXPORT: &str = "export canvas grades";

fn stored_batch(name: &str) -> Desk {
    stored_batch_of("format-2", name)
}

#[track_caller]
fn assert_exports_as_its_release_did(desk: &Desk) {
    for format in ["canvas", "blackboard"] {
        let upload = desk.run(&format!("export {format} grades")).exits(0).stdout;
        assert_eq!(upload, desk.read(&format!("expected/{format}.csv")), "{format}");
    }
}

/// Every mark, comment and patch still counts, and no work is called new.
#[track_caller]
fn assert_keeps_marking(before: &Results, after: &Results) {
    assert_eq!(after.submissions.len(), before.submissions.len());
    for old in &before.submissions {
        let new = student(after, &old.id);
        assert_same_marks(old, new);
        assert_eq!(new.annotated, old.annotated, "{}", old.id);
        assert_eq!(new.patch, old.patch, "{}", old.id);
        assert_eq!(verdicts(new), verdicts(old), "{}", old.id);
        assert_eq!(new.version, old.version, "{}", old.id);
        // A resubmission would be one more flag.
        assert_eq!(new.flags.len(), old.flags.len(), "{}: {:?}", old.id, new.flags);
    }
}

#[test]
fn a_stored_batch_exports_the_same_bytes_as_the_second_release() {
    for name in [SUM_BATCH, PROG5_BATCH, UPGRADED_BATCH] {
        let desk = stored_batch(name);
        accept_the_stranger(&desk);
        desk.run("export canvas grades --changed").exits(0).says("Exported 0 students");
        assert_exports_as_its_release_did(&desk);
    }
}

#[test]
#[ignore = "slow"]
fn a_rerun_keeps_every_mark_comment_and_patch() {
    for (name, rerun) in
        [(SUM_BATCH, SUM_RERUN), (PROG5_BATCH, PROG5_RERUN), (UPGRADED_BATCH, SUM_RERUN)]
    {
        let desk = stored_batch(name);
        let before = desk.results("grades");
        assert!(before.submissions.iter().any(|result| result.patch.is_some()));
        assert!(before.submissions.iter().any(|result| !result.annotated.is_empty()));
        desk.run(rerun).exits(0);
        assert_keeps_marking(&before, &desk.results("grades"));
        accept_the_stranger(&desk);
        assert_exports_as_its_release_did(&desk);
    }
}

#[test]
fn the_page_adds_a_patch_to_a_stored_batch_and_keeps_everything_else() {
    let desk = stored_batch(SUM_BATCH);
    let mut before = desk.results("grades");
    let server = Server::start(&desk, "grades");
    let patch = json!({ "do": "patch", "file": "sum.c", "text": RIGHT_SUM, "reason": "Signs" });
    server.open("marker", "late-drops-signs").act(patch);
    let upload = desk.run(EXPORT).exits(0).stdout;
    assert_eq!(upload, desk.read("expected/canvas.csv").replace("10.5", "16.5"));

    let mut after = desk.results("grades");
    for results in [&mut before, &mut after] {
        results.submissions.retain(|result| result.id != "late-drops-signs");
    }
    assert_keeps_marking(&before, &after);
}

#[test]
#[ignore = "slow"]
fn a_resubmission_to_a_stored_batch_is_noticed() {
    for (id, path) in
        [("lacks-a-semicolon", "class/lacks-a-semicolon/sum.c"), ("empty", "class/empty/sum.c")]
    {
        let desk = stored_batch(SUM_BATCH);
        desk.write(path, wrong_sum());
        desk.run(EXPORT).exits(2).says(&format!("the submission of {id} has changed"));
        desk.run(SUM_RERUN).exits(0);
        let results = desk.results("grades");
        let result = student(&results, id);
        assert!(result.flags.iter().any(|flag| flag.contains("resubmitted")), "{:?}", result.flags);
        assert_eq!(result.patch, None);
    }
}

#[test]
fn a_stored_batch_is_not_exported_after_its_suite_has_changed() {
    for name in [SUM_BATCH, UPGRADED_BATCH] {
        for (path, old, new) in [
            ("suite/assignment.toml", "points = 12", "points = 15"),
            ("suite/assignment.toml", "hidden = true", ""),
            ("suite/cases/negative.out", "-2", "12"),
        ] {
            let desk = stored_batch(name);
            desk.edit(path, old, new);
            assert_eq!(desk.run(EXPORT).exits(2).says("the suite has changed").stdout, "");
        }
    }
}

/// Gives the copy the order of times that it had when it was graded.
fn restore_times(desk: &Desk) {
    desk.sh("mkdir grades/code && cd grades && sleep 0.1
             touch .lock sources/* code/empty.html && sleep 0.1
             touch sources/silent-partner code/silent-partner.html run.json");
}

#[test]
fn a_suite_that_is_replaced_by_an_older_copy_has_changed() {
    let desk = stored_batch(SUM_BATCH);
    desk.sh("cp -R suite corrected");
    desk.edit("corrected/cases/negative.out", "-2", "12");
    restore_times(&desk);
    desk.sh("sleep 0.1; rm -r suite; mv corrected suite");
    desk.run(EXPORT).exits(2).says("another result for Tests/negative");
}

#[test]
#[ignore = "slow"]
fn stored_code_runs_again_only_if_the_suite_may_be_newer_than_the_grades() {
    let runs_code = |desk: &Desk| {
        let ran = Ran::from(desk.command(EXPORT).env("PATHGRADE_LOG", "debug").output().unwrap());
        ran.exits(0).stderr.contains("Tests/negative")
    };
    let untouched = stored_batch(SUM_BATCH);
    restore_times(&untouched);
    assert!(!runs_code(&untouched));
    untouched.edit("suite/cases/negative.out", "-2", "12");
    untouched.run(EXPORT).exits(2).says("the suite has changed");
    // A copy of the grades is newer than the change, and proves nothing.
    let copied = stored_batch(SUM_BATCH);
    restore_times(&copied);
    copied.edit("suite/cases/negative.out", "-2", "12");
    copied.sh("touch -t 202201010000 suite/cases/negative.out && cp -R grades copy");
    copied.run("export canvas copy").exits(2).says("another result for Tests/negative");

    let saved_again = stored_batch(SUM_BATCH);
    restore_times(&saved_again);
    saved_again.write("suite/cases/negative.out", "-2\n\n");
    assert!(runs_code(&saved_again));
    assert!(!runs_code(&saved_again));
}

#[test]
fn regrading_one_student_of_a_stored_batch_leaves_the_others_exportable() {
    let desk = stored_batch(SUM_BATCH);
    restore_times(&desk);
    let before = desk.results("grades");
    desk.run(&format!("{SUM_RERUN} --only right-in-a-pair")).exits(0);
    assert_exports_as_its_release_did(&desk);
    let after = desk.results("grades");
    assert_keeps_marking(&before, &after);
    let [old, new] = [&before, &after].map(|it| &student(it, "late-drops-signs").explanation);
    assert!(old.is_some() && old == new);
}

#[test]
#[ignore = "slow"]
fn unopened_work_keeps_its_stored_version_until_its_files_change() {
    let desk = stored_batch(SUM_BATCH);
    restore_times(&desk);
    desk.write("class/not-an-archive.zip", "PK\x03\x04 and no more");
    desk.run(EXPORT).exits(2).says("the submission of not-an-archive has changed");
    desk.write("class/not-an-archive.zip", "This is text.\n");
    let before = desk.results("grades");
    for _ in 0..2 {
        desk.run(&format!("{SUM_RERUN} --no-explain")).exits(0);
        assert_keeps_marking(&before, &desk.results("grades"));
    }
    desk.write("class/not-an-archive.zip", "This is other text.\n");
    desk.run(EXPORT).exits(2).says("the submission of not-an-archive has changed");
    desk.run(&format!("{SUM_RERUN} --no-explain")).exits(0).says("resubmitted");
}

#[test]
fn migration_changes_no_old_file_and_keeps_each_markers_name() {
    let desk = stored_batch(SUM_BATCH);
    let old_files = "cd grades; cat batch.json run.json marks-ta.csv records/* marking/* patched/* exported/* sources/*/* | cksum";
    let before = desk.sh(old_files);
    assert_exports_as_its_release_did(&desk);
    assert_eq!(desk.sh(old_files), before);

    // The store now holds all of it, with the suite.
    desk.sh("mkdir alone; mv grades/pathgrade.sqlite alone; rm -r grades suite class *.csv; mv alone grades");
    assert_exports_as_its_release_did(&desk);
    desk.run("replay grades lacks-a-semicolon negative").exits(0).says("accepted");
    let server = Server::start(&desk, "grades");
    assert!(server.open("marker", "late-drops-signs").html("marks").contains("by page-marker"));
}

#[test]
fn a_log_that_is_cut_emptied_or_left_behind_holds_the_marks_that_it_had() {
    for (damage, held) in [
        ("truncate -s -20", "class"),
        ("truncate -s 0", "late-drops-signs"),
        ("rm", "late-drops-signs"),
    ] {
        let desk = stored_batch(SUM_BATCH);
        desk.sh(&format!("{damage} grades/marking/*.jsonl"));
        assert_eq!(desk.run(&format!("{EXPORT} --allow-pending")).exits(2).stdout, "");
        let holds = desk.holds("grades");
        assert!(holds.iter().any(|hold| *hold == format!("{held} marks")), "{damage}: {holds:?}");
    }
}

#[test]
fn a_log_that_arrives_after_the_migration_is_read() {
    let desk = stored_batch(SUM_BATCH);
    assert_exports_as_its_release_did(&desk);
    let change =
        json!({ "kind": "deduction", "student": "right-in-a-pair", "name": "Format", "value": 2 });
    let entry = json!({ "id": "1", "by": "second-marker", "at": "", "changes": [change] });
    desk.write("grades/marking/late (1).jsonl", format!("{entry}\r\n"));
    desk.run(EXPORT).exits(0).says("19.5 -> 17.5");
}

#[test]
fn a_damaged_old_folder_is_left_alone_until_a_batch_mends_it() {
    for name in ["records/empty.json", "batch.json", "run.json"] {
        let desk = stored_batch(SUM_BATCH);
        let before = desk.scores("grades");
        desk.write(&format!("grades/{name}"), "{\"cut");
        desk.run(EXPORT).exits(2).says("grader batch");
        assert!(!desk.path("grades/pathgrade.sqlite").exists());
        desk.run(&format!("{SUM_RERUN} --no-explain")).exits(0);
        assert_eq!(desk.scores("grades"), before, "{name}");
    }
}
