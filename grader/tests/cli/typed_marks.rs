//! Every typed mark counts, or is an error that names it.

use crate::support::*;

pub const RIGHT: &str = "read a b; echo $((a + b))\n";
/// Passes one of the two cases.
pub const WRONG: &str = "echo 3\n";
pub const RUBRIC: &str = "[[part]]\nname = 'Style'\npoints = 5\nmanual = true\n[[deduction]]\nname = 'Headers'\nmax = 3\n";
const BATCH: &str = "batch sum class --out out --no-explain";
const EXPORT: &str = "export gradescope out --allow-pending";

/// Ada is right, and Bob earns half. Nothing is graded yet.
pub fn class(tables: &str) -> Desk {
    let desk = Desk::with_sum("", tables);
    desk.write("class/ada/sum.sh", RIGHT);
    desk.write("class/bob/sum.sh", WRONG);
    desk
}

fn graded() -> Desk {
    let desk = class(RUBRIC);
    desk.run(BATCH).exits(0);
    desk
}

fn is_flagged_as_resubmitted(desk: &Desk, place: usize) -> bool {
    desk.results("out").submissions[place].flags.iter().any(|flag| flag.starts_with("resubmitted"))
}

#[test]
fn the_spacing_around_a_heading_s_colon_does_not_matter() {
    let desk = graded();
    desk.write(
        "out/marks-ta.csv",
        "id,override:Tests,override reason,Deduct : Headers\nbob,18,ok,1\n",
    );
    desk.run(EXPORT).exits(0);
    assert_eq!(desk.scores("out"), scores([("ada", 20.0), ("bob", 17.0)]));
}

#[test]
fn a_column_that_looks_like_marks_and_is_not_counted_is_an_error() {
    let desk = graded();
    for heading in [
        "Tests",
        "deduct: Header",
        "override: Style",
        "Styel",
        "Style points",
        "Design (max 5)",
        "comments",
        "penalty",
    ] {
        desk.write("out/marks-ta.csv", format!("id,Style,{heading}\nada,,2\n"));
        desk.run(EXPORT).exits(2).says(&format!("marks-ta.csv, row 1: the column \"{heading}\""));
    }
    desk.write("out/marks-ta.csv", "id,score\nada,2\n");
    desk.run(EXPORT).exits(2).says("the column \"score\"");
    desk.write("out/marks-ta.csv", "id,Headers,deduct: Headers\nada,2,\n");
    desk.run(EXPORT).exits(2).says("the column \"Headers\"");

    desk.write("out/marks-ta.csv", "id,Style,# Tests,section,mine\nada,1,2,3,seen\n");
    desk.run(EXPORT).exits(0);
}

#[test]
fn a_quote_that_is_not_closed_is_an_error() {
    let desk = graded();
    for last_comment in ["fine", "\"fine\"", "\"fine"] {
        desk.write(
            "out/marks-ta.csv",
            format!("id,Style,comment\nada,1,\"neat\nbob,2,{last_comment}\n"),
        );
        desk.run(EXPORT).exits(2).says("marks-ta.csv, line 2: a quote is not closed");
    }
    desk.write(
        "out/marks-ta.csv",
        "id,Style,comment\nada,1,\"a \"\"neat\"\"\none\"\nbob,2,5\" wide\n",
    );
    desk.run(EXPORT).exits(0);
    assert_eq!(desk.scores("out"), scores([("ada", 21.0), ("bob", 12.0)]));
}

#[test]
fn a_sheet_that_is_not_read_is_named() {
    let desk = graded();
    for name in [
        "marks.xlsx",
        "Marks-ta.ods",
        "marks.csv.txt",
        "void.xlsx",
        "Copy of marks.csv",
        "ta-marks.csv",
    ] {
        desk.write(&format!("out/{name}"), "id,Style\nada,1\n");
        desk.run(EXPORT).exits(2).says(&format!("{name} would not be counted"));
        desk.sh(&format!("rm 'out/{name}'"));
    }
    desk.write("out/style.csv", "id,Style\nada,1\n");
    desk.run(EXPORT).exits(2).says("style.csv, row 1 has the column \"Style\"");
    desk.sh("cp out/grades.csv out/style.csv; echo id,seconds > out/benchmark.csv");
    desk.run(EXPORT).exits(0);
    desk.sh("ln -s nowhere out/marks-ta.csv");
    desk.run(EXPORT).exits(2).says("marks-ta.csv is a link");
}

#[test]
fn a_resubmission_is_flagged_when_the_marks_have_no_version() {
    let desk = graded();
    desk.write("out/marks-ta.csv", "id,Style\nbob,1\n");
    desk.run(BATCH).exits(0);
    assert!(!is_flagged_as_resubmitted(&desk, 1));
    desk.write("class/bob/sum.sh", RIGHT);
    desk.run(BATCH).exits(0);
    assert!(is_flagged_as_resubmitted(&desk, 1));
    desk.run("holds out --accept bob").exits(0);
    desk.run(BATCH).exits(0);
    assert!(!is_flagged_as_resubmitted(&desk, 1));
}

#[test]
fn a_pair_shares_a_comment_and_either_resubmission_is_flagged() {
    let desk = class(RUBRIC);
    desk.write("pairs.csv", "ada,bob\n");
    let batch = format!("{BATCH} --groups pairs.csv");
    desk.run(&batch).exits(0);
    desk.write("out/marks-ta.csv", "id,Style,comment\nbob,1,Split the function\n");
    desk.write("class/ada/sum.sh", format!("# again\n{RIGHT}"));
    desk.run(&batch).exits(0);
    for id in ["ada", "bob"] {
        assert!(desk.read(&format!("out/feedback/{id}.html")).contains("Split the function"));
    }
    assert!(is_flagged_as_resubmitted(&desk, 0));
}

#[test]
#[cfg(target_os = "linux")]
fn a_latin_1_byte_from_one_student_affects_nobody_else() {
    let desk = class(RUBRIC);
    desk.sh("cp -R class/ada \"class/$(printf 'jos\\351')\"");
    desk.write("class/cy/sum.c", [b"#warning caf\xe9\n", RIGHT_SUM.as_bytes()].concat());
    desk.run(BATCH).exits(0);
    desk.edit("out/marks.csv", "\nada,,", "\nada,4,");
    desk.run(BATCH).exits(0);
    desk.run(EXPORT).exits(0);
    assert_eq!(desk.scores("out")[0], ("ada".to_owned(), 24.0));
    desk.write("out/marks-ta.csv", b"id,comment\nada,caf\xe9\n");
    desk.run(EXPORT).exits(2).says("marks-ta.csv is not UTF-8");
}

#[test]
#[ignore = "slow"]
fn a_manual_part_may_have_the_name_of_one_of_our_columns() {
    for name in ["version", "Comment", "evidence", "id"] {
        let desk = class(&RUBRIC.replace("Style", name));
        desk.run(BATCH).exits(0);
        assert!(desk.read("out/marks.csv").starts_with(&format!("id,part: {name} (max 5),")));
        desk.edit("out/marks.csv", "\nada,,", "\nada,4,");
        desk.run(BATCH).exits(0);
        let ada = desk.results("out").submissions.remove(0);
        assert_eq!((ada.score, ada.comment.as_str(), ada.flags.len()), (24.0, "", 0), "{name}");
        if name != "id" {
            desk.write("out/marks-ta.csv", format!("id,{name}\nbob,2\n"));
            desk.run(EXPORT).exits(2).says(&format!("Put them under \"part: {name} (max 5)\""));
        }
    }
}

#[test]
fn a_second_merge_takes_every_correction_and_every_void() {
    let desk = class(RUBRIC);
    for number in 1..=2 {
        desk.run(&format!("batch sum class --no-explain --shard {number}/2 --out {number}"))
            .exits(0);
    }
    let merge = "merge 1 2 --out out";
    desk.write("1/marks-ta.csv", "id,Style\nada,1\n");
    desk.write("1/void.csv", "case,reason\npositive,typo\n");
    desk.run(merge).exits(0);
    assert_eq!(desk.scores("out"), scores([("ada", 21.0), ("bob", 0.0)]));

    desk.write("1/marks-ta.csv", "id,Style\nada,2\n");
    desk.write("2/void.csv", "case,reason\nnegative,typo\n");
    desk.run(EXPORT).exits(2).says("have changed since it was merged");
    desk.run(merge).exits(0);
    assert_eq!(desk.scores("out"), scores([("ada", 22.0), ("bob", 20.0)]));

    assert!(desk.read("out/void.csv").contains("Tests/negative,typo"));
    desk.edit("out/marks.csv", "ada,2,", "ada,3,");
    desk.sh("echo case,reason | tee 1/void.csv > 2/void.csv");
    desk.run(merge).exits(0);
    assert_eq!(desk.scores("out"), scores([("ada", 23.0), ("bob", 10.0)]));

    assert!(!desk.read("out/void.csv").contains("typo"));
    desk.write("1/marks-ta.csv", "id,Style\nada,4\n");
    desk.run(merge).exits(0).says("3 (in marks.csv), 4 (in marks-ta.csv)");
    assert_eq!(desk.holds("out"), ["ada conflict"]);
}
