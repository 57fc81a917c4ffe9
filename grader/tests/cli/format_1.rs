//! What the first release stored must open whole. `tests/format-1/README.md` describes the files.

use pathgrade::{Results, SubmissionResult};
use serde_json::Value;

use crate::support::*;

const SUM_BATCH: &str = "sum-batch";
const PROG5_BATCH: &str = "prog5-batch";

/// A copy of one folder of `tests/format-1`.
fn copy_of(folder: &str) -> Desk {
    copy_from("format-1", folder)
}

fn copy_from(format: &str, folder: &str) -> Desk {
    let desk = Desk::new();
    let stored = project("grader/tests").join(format).join(folder);
    desk.sh(&format!("cp -R '{}'/. .", stored.display()));
    desk
}

fn stored_batch(name: &str) -> Desk {
    stored_batch_of("format-1", name)
}

/// The earlier releases exported this work, which is on no roster and has no time.
#[track_caller]
pub fn accept_the_stranger(desk: &Desk) {
    if desk.path("grades/records/does-not-build.json").exists() {
        assert_eq!(desk.holds("grades"), ["does-not-build time_unknown", "does-not-build roster"]);
        desk.run("holds grades --accept does-not-build").exits(0);
    }
}

/// A copy of a stored batch, with the paths in its `batch.json` pointed at the copy.
pub fn stored_batch_of(format: &str, name: &str) -> Desk {
    let desk = copy_from(format, name);
    let copy = desk.path("").canonicalize().unwrap();
    desk.edit("grades/batch.json", &format!("/srv/course/{name}"), copy.to_str().unwrap());
    desk
}

fn json_file(desk: &Desk, path: &str) -> Value {
    serde_json::from_str(&desk.read(path)).unwrap()
}

/// Everything in `stored` is also in `read`, which may have more.
#[track_caller]
fn assert_holds(read: &Value, stored: &Value) {
    match stored {
        Value::Object(fields) => {
            for (key, value) in fields {
                assert_holds(&read[key], value);
            }
        }
        Value::Array(items) => {
            for (index, value) in items.iter().enumerate() {
                assert_holds(&read[index], value);
            }
        }
        _ => assert_eq!(read, stored),
    }
}

pub fn student<'a>(results: &'a Results, id: &str) -> &'a SubmissionResult {
    results.submissions.iter().find(|result| result.id == id).unwrap()
}

/// Nothing that the grader had found or said about a student is lost.
#[track_caller]
fn assert_keeps_findings(before: &Results, after: &Results) {
    for old in &before.submissions {
        let new = student(after, &old.id);
        assert_eq!(new.cases, old.cases, "{}", old.id);
        assert_eq!(new.explanation, old.explanation, "{}", old.id);
        assert_eq!(new.flags.len(), old.flags.len(), "{}: {:?}", old.id, new.flags);
        assert_eq!(new.evidence, old.evidence, "{}", old.id);
        // Some notes are worded again each time that the class is scored.
        assert_eq!(new.notes.len(), old.notes.len(), "{}: {:?}", old.id, new.notes);
    }
}

/// Every score, mark, override, deduction, comment and void is the same.
#[track_caller]
pub fn assert_same_marks(old: &SubmissionResult, new: &SubmissionResult) {
    assert_eq!((new.score, new.pending), (old.score, old.pending), "{}", old.id);
    assert_eq!(new.parts, old.parts, "{}", old.id);
    assert_eq!(new.deductions, old.deductions, "{}", old.id);
    assert_eq!(new.comment, old.comment, "{}", old.id);
    assert_eq!(new.late_penalty, old.late_penalty, "{}", old.id);
    assert_eq!(voided(new), voided(old), "{}", old.id);
}

fn voided(result: &SubmissionResult) -> Vec<&str> {
    result
        .cases
        .iter()
        .filter(|case| case.voided.is_some())
        .map(|case| case.name.as_str())
        .collect()
}

#[test]
fn files_of_format_1_still_open_whole() {
    let desk = copy_of("");
    let stored = json_file(&desk, "grades/results.json");
    assert_holds(&serde_json::to_value(desk.results("grades")).unwrap(), &stored);
    let before = desk.scores("grades");
    let refused = desk.run("export canvas grades").exits(2).says("results.json alone");
    assert_eq!(refused.says("run `grader batch` again with --out grades").stdout, "");
    desk.run("batch suite class --out grades --roster roster.csv --groups groups.csv").exits(0);
    assert_eq!(desk.scores("grades"), before);
    let upload = desk.run("export canvas grades").exits(0).stdout;
    assert!(upload.contains("17.5"), "{upload}");
}

#[test]
fn a_stored_batch_exports_the_same_bytes_as_the_first_release() {
    for name in [SUM_BATCH, PROG5_BATCH] {
        let desk = stored_batch(name);
        let stored = json_file(&desk, "grades/results.json");
        assert_holds(&serde_json::to_value(desk.results("grades")).unwrap(), &stored);
        accept_the_stranger(&desk);
        desk.run("export canvas grades --changed").exits(0).says("Exported 0 students");
        for format in ["canvas", "blackboard"] {
            let upload = desk.run(&format!("export {format} grades")).exits(0).stdout;
            assert_eq!(upload, desk.read(&format!("expected/{format}.csv")), "{name}, {format}");
        }
    }
}

#[test]
fn export_takes_a_new_mark_into_a_stored_batch_and_keeps_everything_else() {
    let desk = stored_batch(SUM_BATCH);
    let before = desk.results("grades");
    let record = desk.read("grades/records/late-32-bit-total.json");
    // Without the class, no rerun is possible.
    std::fs::remove_dir_all(desk.path("class")).unwrap();
    desk.edit("grades/marks.csv", "Late Sample,,3.5,,", "Late Sample,,3.5,2,");

    accept_the_stranger(&desk);
    let changed = desk.run("export canvas grades --changed").exits(0).says("Exported 1 student");
    assert!(changed.stdout.contains("late-32-bit-total,,15.5\n"), "{}", changed.stdout);
    let upload = desk.run("export canvas grades").exits(0).stdout;
    assert_eq!(upload, desk.read("expected/canvas.csv").replace("17.5", "15.5"));
    assert_eq!(desk.read("grades/records/late-32-bit-total.json"), record);

    let after = desk.results("grades");
    assert_keeps_findings(&before, &after);
    for old in before.submissions.iter().filter(|old| old.id != "late-32-bit-total") {
        assert_same_marks(old, student(&after, &old.id));
    }
    assert_eq!(student(&after, "does-not-build").flags, ["this student is not on the roster"]);
    assert_eq!(student(&after, "right-extended").notes, student(&before, "right-extended").notes);
    assert!(student(&after, "write-up").notes.iter().any(|note| note.contains("2026-03-03")));
    assert_eq!(student(&after, "wrong-drops-signs").explanation.as_ref().unwrap().input, "5 -7\n");
    assert_eq!(after.missing, ["Absent Sample"]);
}

#[test]
fn export_takes_in_a_new_mark_although_the_built_in_suite_has_changed() {
    let desk = stored_batch(PROG5_BATCH);
    let before = desk.results("grades");
    desk.edit("grades/marks.csv", "vertices,7.5,,", "vertices,7.5,1,");
    let upload = desk.run("export canvas grades").exits(0).stdout;
    assert_eq!(upload, desk.read("expected/canvas.csv").replace("7.5", "6.5"));

    let after = desk.results("grades");
    assert_keeps_findings(&before, &after);
    let result = &after.submissions[0];
    assert_eq!(result.parts, before.submissions[0].parts);
    assert_eq!(result.comment, before.submissions[0].comment);
    let mistake = result.explanation.as_ref().unwrap().mistake.as_ref().unwrap();
    assert_eq!(mistake.name, "prints-nothing");
}

#[test]
#[ignore = "slow"]
fn a_case_replays_from_a_stored_batch_with_its_recorded_verdict() {
    for (name, id, case, expected) in [
        (SUM_BATCH, "wrong-drops-signs", "negative", "wrong answer"),
        (SUM_BATCH, "write-up", "Unseen/secret", "accepted"),
        (SUM_BATCH, "does-not-build", "positive", "build failed"),
        (PROG5_BATCH, "only-counts-vertices", "create-gives-empty-graph", "accepted"),
        (PROG5_BATCH, "only-counts-vertices", "add-edge-joins-both-ways", "graph_add_edge"),
    ] {
        let replay = format!("replay grades {id} {case}");
        let shown = stored_batch(name).run(&replay).exits(0).says(expected).stdout;
        assert!(!shown.contains("the batch recorded"), "{shown}");
    }
}

#[test]
#[ignore = "slow"]
fn a_rerun_into_a_stored_batch_keeps_scores_and_marks_and_sees_no_resubmission() {
    for (name, arguments) in [
        (SUM_BATCH, "suite class --roster roster.csv --groups groups.csv"),
        (PROG5_BATCH, "prog5 class --no-explain"),
    ] {
        let desk = stored_batch(name);
        let before = desk.results("grades");
        desk.run(&format!("batch {arguments} --out grades")).exits(0);
        let after = desk.results("grades");
        assert_eq!(after.submissions.len(), before.submissions.len());
        for old in &before.submissions {
            let new = student(&after, &old.id);
            assert_same_marks(old, new);
            assert_eq!(verdicts(new), verdicts(old), "{}", old.id);
            // A resubmission would be one more flag.
            assert_eq!(new.flags.len(), old.flags.len(), "{}: {:?}", old.id, new.flags);
        }
        accept_the_stranger(&desk);
        let upload = desk.run("export canvas grades").exits(0).stdout;
        assert_eq!(upload, desk.read("expected/canvas.csv"));
    }
}

/// Grades a stored suite's class, and checks each verdict against the first release's.
fn grade_as_the_first_release_did(desk: &Desk) -> Results {
    desk.run("batch suite class --out grades --no-explain").exits(0);
    assert_eq!(desk.scores("grades"), desk.scores("expected"));
    let results = desk.results("grades");
    for old in &desk.results("expected").submissions {
        assert_eq!(verdicts(student(&results, &old.id)), verdicts(old), "{}", old.id);
    }
    results
}

#[track_caller]
fn assert_a_case_says(results: &Results, id: &str, text: &str) {
    let cases = &student(results, id).cases;
    assert!(cases.iter().any(|case| case.message.contains(text)), "{id}: {cases:?}");
}

#[test]
#[ignore = "slow"]
#[cfg(target_os = "linux")]
fn unit_tests_with_the_first_unit_h_give_the_same_verdicts() {
    let results = grade_as_the_first_release_did(&copy_of("unit-harness"));
    assert_a_case_says(&results, "drops-signs", "add(5, -7) returned 12; expected -2");
    assert_a_case_says(&results, "aborts-on-negative", "add(5, -7)");
    assert_a_case_says(&results, "misnames-function", "add is not defined");
}

#[test]
fn an_instructors_harness_that_reports_on_stdout_is_pending_until_it_is_changed() {
    let desk = copy_of("line-harness");
    desk.run("batch suite class --out grades --no-explain").exits(2);
    let results = desk.results("grades");
    assert_eq!(results.submissions.len(), 4);
    for result in &results.submissions {
        assert_eq!((result.score, result.pending), (0.0, 10.0), "{}", result.id);
        assert_a_case_says(&results, &result.id, "build.sh prints `harness:` lines");
    }
    desk.run("doctor suite").says("PATHGRADE_REPORT");

    let note = r#"'note your main was ignored' > "$PATHGRADE_REPORT""#;
    desk.edit("suite/harness/build.sh", "'harness: note: your main was ignored'", note);
    desk.run("test suite class/returns-zero").exits(2).says("driver.c prints `harness:` lines");

    let open = r#"#include <stdlib.h>
#define REPORT(line) fputs(line "\n", fopen(getenv("PATHGRADE_REPORT"), "w"))
int add"#;
    let driver = desk.read("suite/harness/driver.c").replacen("int add", open, 1);
    let driver = driver
        .replace("puts(\"harness: wrong: ", "REPORT(\"fail ")
        .replace("puts(\"harness: if wrong: ", "REPORT(\"if-failed ")
        .replace("harness: crashed: ", "crashed ")
        .replace("STDOUT_FILENO", "fileno(fopen(getenv(\"PATHGRADE_REPORT\"), \"w\"))");
    desk.write("suite/harness/driver.c", driver);
    let results = grade_as_the_first_release_did(&desk);
    assert_a_case_says(&results, "aborts-on-negative", "add called abort");
    assert_a_case_says(&results, "drops-signs", "add(a, b) differs from add(b, a)");
    assert_a_case_says(&results, "returns-zero", "add returned 0");
    assert_eq!(student(&results, "right-with-main").notes, ["your main was ignored"]);
}
