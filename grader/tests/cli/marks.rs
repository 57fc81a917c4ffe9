//! From a folder to final grades, by way of the markers' sheets.

use crate::support::*;

const BATCH: &str = "batch sum class --out out";

fn graded() -> Desk {
    let desk = Desk::with_sum(
        "",
        "[[part]]\nname = 'Style'\npoints = 5\nmanual = true\n[[deduction]]\nname = 'Format'\nmax = 3",
    );
    desk.write("class/007.c", RIGHT_SUM);
    desk.write("class/Wrông.c", wrong_sum());
    desk.run(BATCH).exits(0).says("2 to mark");
    desk
}

#[test]
#[ignore = "slow"]
fn a_sheet_saved_by_libreoffice_leaves_nothing_pending() {
    if !has_tool("soffice") {
        return;
    }
    let desk = graded();
    desk.edit("out/marks.csv", "007,,,", "007,4.5,,\"Neat, short\"");
    desk.edit("out/marks.csv", "Wrông,,", "Wrông,3,1");
    let office = format!(
        "soffice -env:UserInstallation=file://{} --headless",
        desk.path("profile").display()
    );
    desk.sh(&format!(
        "{office} --infilter=CSV:44,34,76 --convert-to ods out/marks.csv
         {office} --convert-to 'csv:Text - txt - csv (StarCalc):59,34,76' --outdir out marks.ods"
    ));
    assert!(desk.read("out/marks.csv").contains("\n7;"), "{}", desk.read("out/marks.csv"));
    desk.run(BATCH).exits(0).says("marks for Style");
    assert_eq!(desk.scores("out"), scores([("007", 24.5), ("Wrông", 12.0)]));
    assert!(desk.results("out").submissions.iter().all(|result| result.pending == 0.0));
    assert!(desk.read("out/feedback/007.html").contains("Neat, short"));
}

#[test]
fn marks_outlive_a_resubmission_and_a_departure() {
    let desk = graded();
    desk.edit("out/marks.csv", "007,,", "007,4,");
    desk.edit("out/marks.csv", "Wrông,,", "Wrông,2,");
    desk.run(BATCH).exits(0);
    desk.write("class/Wrông.c", RIGHT_SUM);
    desk.sh("mv class/007.c .");
    desk.run(BATCH).exits(0).says("resubmitted after it was marked").says("no longer in the class");
    let sheet = desk.read("out/marks.csv");
    assert!(sheet.contains("\n007,4,") && sheet.contains("\nWrông,2,"), "{sheet}");
    desk.sh("mv 007.c class");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.scores("out"), scores([("007", 24.0), ("Wrông", 22.0)]));
}

#[test]
fn overrides_and_voided_cases_keep_the_original_score_in_sight() {
    let desk = graded();
    desk.write("out/marks-second.csv", "id;override: Tests;override reason\r\n7;17,5;late fix\r\n");
    desk.write("out/void.csv", "case,reason\nnegative,the handout promised none\n");
    desk.run(BATCH).exits(0).says("void.csv changed for negative");
    let parts: Vec<_> = desk
        .results("out")
        .submissions
        .iter()
        .map(|it| (it.parts[0].score, it.parts[0].original_score))
        .collect();
    assert_eq!(parts, [(17.5, Some(20.0)), (20.0, Some(10.0))]);
}

#[test]
fn a_bad_mark_names_its_row_and_changes_nothing() {
    let desk = graded();
    desk.edit("out/marks.csv", "007,,", "007,6,");
    let before = [desk.read("out/marks.csv"), desk.read("out/results.json")];
    desk.run(BATCH).exits(2).says("marks.csv, row 2: Style should be a number from 0 to 5");
    assert_eq!([desk.read("out/marks.csv"), desk.read("out/results.json")], before);
}

#[test]
fn a_row_of_totals_and_full_width_typing_change_nothing() {
    let desk = graded();
    desk.write("out/marks-more.csv", "```\nid,Style （max 5）\n007,４.５\nAverage,4.5\n```\n");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.scores("out"), scores([("007", 24.5), ("Wrông", 10.0)]));
}
