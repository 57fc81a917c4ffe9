//! Which attempt counts, and what becomes of its marks.

use serde_json::json;

use crate::marking_support::Server;
use crate::support::*;
use crate::typed_marks::{RIGHT, WRONG};

const BATCH: &str = "batch sum class --out out --no-explain";
const ON_TIME: &str = "Mar 1, 2026 1015 PM";
const ONE_DAY_LATE: &str = "Mar 2, 2026 930 AM";
const THREE_DAYS_LATE: &str = "Mar 4, 2026 930 AM";
const ID: &str = "Twice Sample_101";
const STYLE: &str = "[[part]]\nname = 'Style'\npoints = 5\nmanual = true\n";

fn course(penalty: &str, tables: &str) -> Desk {
    Desk::with_sum(
        "",
        &format!("{tables}[late]\ndeadline = '2026-03-01 23:59 UTC'\npenalty = '{penalty}'\n"),
    )
}

/// Adds a file to a download from Brightspace.
fn hand_in(desk: &Desk, time: &str, file: &str, text: &str) {
    desk.write(&format!("class/101-77 - Twice Sample - {time}/{file}"), text);
}

#[track_caller]
fn score(desk: &Desk) -> f64 {
    desk.exported("out")[0].1
}

#[test]
fn the_best_after_its_penalty_counts_even_from_an_earlier_download() {
    let desk = course("4", "");
    hand_in(&desk, "Mar 1, 2026 800 AM", "sum.sh", RIGHT);
    hand_in(&desk, ON_TIME, "sum.sh", WRONG);
    desk.run(BATCH).exits(0);
    assert_eq!(score(&desk), 10.0);
    for (time, expected) in [(THREE_DAYS_LATE, 10.0), (ONE_DAY_LATE, 16.0)] {
        desk.sh("rm -r class");
        hand_in(&desk, time, "sum.sh", RIGHT);
        desk.run(BATCH).exits(0);
        assert_eq!(score(&desk), expected);
    }
    assert!(
        desk.read(&format!("out/feedback/{ID}.html"))
            .contains("of 4 attempts, number 3 was graded")
    );

    desk.run(&format!("attempts out '{ID}' --use 5")).exits(2).says("has 4 attempts");
    desk.run(&format!("attempts out '{ID}' --use 1")).exits(0).says("16 -> 20");
    hand_in(&desk, "Mar 9, 2026 930 AM", "sum.sh", WRONG);
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), [format!("{ID} attempt")]);
    desk.run(&format!("attempts out '{ID}' --use best")).exits(0);
    assert_eq!(score(&desk), 16.0);
}

#[test]
fn an_extension_does_the_same_from_a_flag_the_suite_a_sheet_or_the_page() {
    for source in ["flag", "suite", "sheet", "page", "flag and page"] {
        let desk = course("not accepted", "");
        hand_in(&desk, ON_TIME, "sum.sh", "echo 0");
        hand_in(&desk, ONE_DAY_LATE, "sum.sh", WRONG);
        hand_in(&desk, "Mar 3, 2026 930 AM", "sum.sh", RIGHT);
        desk.write("more.csv", "name,days\nTwice Sample,1\n");
        if source == "suite" {
            desk.edit(
                "sum/assignment.toml",
                "[late]",
                "[late]\nextensions = { 'Twice Sample' = 1 }",
            );
        }
        desk.run(&format!(
            "{BATCH} {}",
            if source.contains("flag") { "--extensions more.csv" } else { "" }
        ))
        .exits(0);
        if source == "sheet" {
            desk.write("out/marks-ta.csv", format!("id,extension days\n{ID},1\n"));
        }
        if source.contains("page") {
            let server = Server::start(&desk, "out");
            let mut tab = server.open("marker", "Twice");
            assert!(tab.act(json!({ "do": "extend", "days": "1" })).html("facts").contains("10"));
        }
        assert_eq!(score(&desk), 10.0, "{source}");
    }
}

#[test]
fn a_mark_or_a_patch_is_held_only_when_the_files_that_it_is_about_change() {
    let patch = json!({ "do": "patch", "file": "sum.sh", "text": RIGHT, "reason": "A typo" });
    let overriding =
        json!({ "do": "override", "part": "Tests", "points": "15", "reason": "Close" });
    let deduction = json!({ "do": "deduct", "name": "No README", "points": "1" });
    for (action, marked, survives_a_readme, as_it_stands) in
        [(patch, 20.0, true, 20.0), (overriding, 15.0, true, 15.0), (deduction, 9.0, false, 19.0)]
    {
        let desk = Desk::with_sum("", "");
        desk.write("class/wrong/sum.sh", WRONG);
        desk.run(BATCH).exits(0);
        Server::start(&desk, "out").open("marker", "wrong").act(action.clone());
        desk.write("class/wrong/README.md", "My write-up");
        desk.run(BATCH).exits(0);
        assert_eq!(desk.holds("out").is_empty(), survives_a_readme, "{action}");
        desk.run("holds out --accept wrong").exits(0);
        assert_eq!(score(&desk), marked);

        desk.write("class/wrong/sum.sh", RIGHT);
        desk.run(BATCH).exits(0);
        assert_eq!(desk.holds("out"), ["wrong resubmitted"], "{action}");
        desk.run("holds out --accept wrong").exits(0);
        assert_eq!(score(&desk), as_it_stands);
    }
}

#[test]
fn an_override_does_not_hide_a_better_late_attempt() {
    let desk = course("1", "");
    hand_in(&desk, ON_TIME, "sum.sh", "echo 0");
    desk.run(BATCH).exits(0);
    desk.write("out/marks-ta.csv", format!("id,override: Tests,override reason\n{ID},12,Close\n"));
    hand_in(&desk, ONE_DAY_LATE, "sum.sh", WRONG);
    desk.run(BATCH).exits(0);
    assert_eq!(score(&desk), 12.0);
    hand_in(&desk, THREE_DAYS_LATE, "sum.sh", RIGHT);
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), [format!("{ID} resubmitted")]);
    desk.edit("out/marks-ta.csv", "12,Close", ",");
    assert_eq!(score(&desk), 17.0);
}

#[test]
fn a_late_write_up_that_could_win_is_held_for_a_marker() {
    let desk = course("2", STYLE);
    hand_in(&desk, ON_TIME, "sum.sh", RIGHT);
    hand_in(&desk, ONE_DAY_LATE, "sum.sh", RIGHT);
    hand_in(&desk, ONE_DAY_LATE, "README.md", "My write-up");
    desk.run(BATCH).exits(0);
    desk.write("out/marks-ta.csv", format!("id,Style\n{ID},4\n"));
    assert_eq!(score(&desk), 24.0);
    desk.write("out/marks-ta.csv", format!("id,Style\n{ID},0\n"));
    assert_eq!(desk.holds("out"), [format!("{ID} attempt")]);
    desk.run(&format!("attempts out '{ID}' --use 2")).exits(0);
    desk.write("out/marks-ta.csv", format!("id,Style\n{ID},5\n"));
    assert_eq!(score(&desk), 23.0);
}

#[test]
fn an_absent_student_has_a_row_whose_extension_follows_them_when_they_hand_in() {
    let desk = course("4", STYLE);
    desk.write("roster.csv", "name,email\nTwice Sample,twice@example.edu\nAbsent Sample,absent@example.edu\nLate Sample,late@example.edu\n");
    hand_in(&desk, ON_TIME, "sum.sh", RIGHT);
    desk.run(&format!("{BATCH} --roster roster.csv")).exits(0);
    assert!(desk.read("out/marks.csv").contains("\nabsent@example.edu,Absent Sample,"));
    let header = "id,Style,override: Tests,override reason,extension days";
    let marks = format!("{header}\n{ID},5,,,\nlate@example.edu,,,,1\n");
    desk.write("out/marks-ta.csv", &marks);
    assert_eq!(desk.exported("out"), scores([(ID, 25.0)]));

    desk.write("out/marks-ta.csv", format!("{marks}absent@example.edu,5,,,\n"));
    assert_eq!(desk.holds("out"), ["absent@example.edu no_work"]);
    desk.write("out/marks-ta.csv", format!("{marks}absent@example.edu,5,7,By email,\n"));
    desk.write(&format!("class/102-77 - Late Sample - {ONE_DAY_LATE}/sum.sh"), RIGHT);
    desk.run(BATCH).exits(0);
    let expected = [("Late Sample_102", 20.0), (ID, 25.0), ("absent@example.edu", 12.0)];
    assert_eq!(desk.exported("out --allow-pending"), scores(expected));
    assert!(!desk.read("out/marks.csv").contains("late@example.edu"));
}

#[test]
fn marks_follow_a_renamed_folder_and_a_renamed_part() {
    let desk = Desk::with_sum("", STYLE);
    desk.write("class/wrnog/sum.sh", WRONG);
    desk.run(BATCH).exits(0);
    desk.edit("out/marks.csv", "wrnog,,", "wrnog,3,");
    desk.write("out/marks-ta.csv", "id,override: Tests,override reason\nwrnog,12,Close\n");
    desk.sh("mv class/wrnog class/wrong");
    desk.edit("sum/assignment.toml", "'Style'", "'Layout'");
    desk.edit("sum/assignment.toml", "\"Tests\"", "'Sums'");
    desk.run(BATCH).exits(0);
    desk.run("holds out --accept wrong").exits(0);
    assert_eq!(desk.exported("out"), scores([("wrong", 15.0)]));
    desk.edit("out/marks.csv", "id,Layout (max 5),", "id,Layout,");
    desk.edit("out/marks.csv", "wrong,3,", "wrong,4,");
    assert_eq!(score(&desk), 16.0);
}

/// Replaces the download from Canvas with one that has this file, and grades it.
fn download_from_canvas(desk: &Desk, name: &str, code: &str, flags: &str) {
    desk.sh("rm -rf class");
    desk.write(&format!("class/sampletwice_{name}_sum.sh"), code);
    desk.run(&format!("{BATCH} {flags}")).exits(0);
}

#[test]
fn an_upload_to_canvas_is_known_by_its_number_whatever_time_the_roster_gives() {
    let set_time = |desk: &Desk, day| {
        desk.write("roster.csv", format!("name,submitted\nTwice Sample,2026-03-0{day} 10:00\n"))
    };
    for is_timed_at_first in [false, true] {
        let desk = course("4", "");
        set_time(&desk, 1);
        download_from_canvas(
            &desk,
            "101_9001",
            WRONG,
            if is_timed_at_first { "--roster roster.csv" } else { "" },
        );
        download_from_canvas(&desk, "LATE_101_9002", RIGHT, "");
        assert_eq!(desk.holds("out"), ["sampletwice_101 time_unknown"]);
        for (day, expected) in [(2, 16.0), (5, 10.0)] {
            set_time(&desk, day);
            desk.run(&format!("{BATCH} --roster roster.csv")).exits(0);
            assert_eq!(score(&desk), expected);
        }
    }
    let desk = course("not accepted", "");
    download_from_canvas(&desk, "101_9001", WRONG, "");
    download_from_canvas(&desk, "101_9002", RIGHT, "");
    download_from_canvas(&desk, "LATE_101_9003", RIGHT, "");
    assert_eq!(score(&desk), 20.0);
    download_from_canvas(&desk, "101_9001", WRONG, "");
    assert_eq!(
        (desk.holds("out"), desk.scores("out")[0].1),
        (vec!["sampletwice_101 attempt".to_owned()], 20.0)
    );
}

#[test]
fn a_draft_that_is_submitted_late_is_late() {
    let desk = course("4", "");
    desk.write("class/Twice Sample_11_assignsubmission_file_/sum.sh", RIGHT);
    let header = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)";
    desk.write(
        "worksheet.csv",
        format!(
            "{header}\nParticipant 11,Twice Sample,Draft (not submitted),,20,2026-03-01 10:00\n"
        ),
    );
    desk.run(&format!("{BATCH} --roster worksheet.csv")).exits(0);
    assert_eq!(desk.holds("out"), ["Twice Sample_11 attempt"]);
    desk.edit(
        "worksheet.csv",
        "Draft (not submitted),,20,2026-03-01",
        "Submitted for grading,,20,2026-03-02",
    );
    desk.run(BATCH).exits(0);
    assert_eq!(score(&desk), 16.0);
}

#[test]
fn an_upload_of_only_the_forgotten_file_is_held() {
    let desk = course("4", "");
    hand_in(&desk, "Mar 1, 2026 800 AM", "sum.sh", RIGHT);
    hand_in(&desk, ON_TIME, "README.md", "I forgot this");
    desk.run(BATCH).exits(0).says("attempt 2 lacks sum.sh");
    hand_in(&desk, ON_TIME, "sum.sh", RIGHT);
    desk.run(BATCH).exits(0);
    assert_eq!(score(&desk), 20.0);
}

/// A pair: the first partner is right and two days late, and the second is wrong and on time.
fn pair() -> Desk {
    let desk = course("2", "");
    desk.write("class/right/sum.sh", RIGHT);
    desk.write("class/wrong/sum.sh", WRONG);
    desk.write("pairs.csv", "Right Sample,Wrong Sample\n");
    desk.write(
        "roster.csv",
        "id,name,submitted\nright,Right Sample,2026-03-03 10:00\nwrong,Wrong Sample,2026-03-01 10:00\n",
    );
    desk.run(&format!("{BATCH} --roster roster.csv --groups pairs.csv")).exits(0);
    desk
}

#[test]
fn a_pairs_override_is_about_the_code_that_counted() {
    let desk = pair();
    desk.write("out/marks-ta.csv", "id,override: Tests,override reason\nwrong,19,Slow\n");
    assert_eq!(desk.exported("out"), scores([("right", 15.0), ("wrong", 15.0)]));
    desk.run(&format!("{BATCH} --penalty 6")).exits(0);
    assert_eq!(desk.holds("out"), ["right resubmitted", "wrong resubmitted"]);
}

#[test]
fn the_work_of_a_partner_who_has_left_keeps_its_time() {
    let desk = pair();
    desk.edit("roster.csv", "right,Right Sample,2026-03-03 10:00\n", "");
    for _ in 0..2 {
        desk.run(BATCH).exits(0);
        assert_eq!(desk.exported("out"), scores([("wrong", 16.0)]));
    }
    desk.write("class/right/sum.sh", WRONG);
    assert_eq!(desk.holds("out"), ["wrong outdated"]);
}

#[test]
fn regrading_one_student_keeps_the_grade_of_another_whose_work_has_gone() {
    let desk = course("4", "");
    hand_in(&desk, ON_TIME, "sum.sh", RIGHT);
    desk.write(&format!("class/102-77 - Gone Sample - {ON_TIME}/sum.sh"), WRONG);
    desk.write("roster.csv", "id,name\ntwice,Twice Sample\ngone,Gone Sample\n");
    desk.run(&format!("{BATCH} --roster roster.csv")).exits(0);
    desk.sh("rm -r class/102*");
    desk.run(&format!("{BATCH} --only '{ID}'")).exits(0);
    assert_eq!(desk.scores("out"), scores([(ID, 20.0), ("gone", 10.0)]));
}

#[test]
fn a_choice_for_one_partner_is_held_when_the_other_hands_in_again() {
    let desk = pair();
    desk.run("attempts out wrong --use 1").exits(0);
    assert_eq!(score(&desk), 10.0);
    desk.run("attempts out right").exits(0).says("the tests run the code of wrong");
    desk.write("class/right/README.md", "Now with a write-up");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), ["right attempt", "wrong attempt"]);
}

#[test]
fn marks_for_the_attempt_on_time_do_not_hide_a_later_one_that_may_be_better() {
    for (style, holds) in [(4, 0), (0, 1)] {
        let desk = course("2", STYLE);
        hand_in(&desk, ON_TIME, "sum.sh", RIGHT);
        hand_in(&desk, ONE_DAY_LATE, "sum.sh", &format!("# Tidied\n{RIGHT}"));
        desk.run(BATCH).exits(0);
        desk.write("out/marks-ta.csv", format!("id,Style\n{ID},{style}\n"));
        assert_eq!(desk.holds("out").len(), holds);
    }
}

#[test]
fn a_late_label_says_nothing_about_a_deadline_that_was_moved() {
    let desk = course("not accepted", "");
    download_from_canvas(&desk, "LATE_101_9001", RIGHT, "");
    assert_eq!(score(&desk), 0.0);
    desk.run(&format!("{BATCH} --deadline '2026-03-05 23:59 UTC'")).exits(0);
    assert_eq!(desk.holds("out"), ["sampletwice_101 time_unknown"]);
}

#[test]
fn a_worksheet_that_is_newer_than_the_download_holds_what_it_changes() {
    let desk = course("4", "");
    let file = "class/Twice Sample_11_assignsubmission_file_/sum.sh";
    desk.write(file, WRONG);
    let worksheet = |name: &str, status: &str, times: [&str; 2]| {
        let text = format!(
            "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n\
             Participant 11,Twice Sample,Submitted for grading{status},,20,{}\n\
             Participant 12,Absent Sample,No submission,,20,{}\n",
            times[0], times[1]
        );
        desk.write(name, text);
    };
    worksheet("first.csv", "", ["2026-03-02 10:00", "-"]);
    desk.run(&format!("{BATCH} --roster first.csv")).exits(0);
    desk.write("out/marks-ta.csv", "id,override: Tests,override reason\nAbsent Sample,0,No work\n");
    desk.run("export moodle out --roster first.csv").exits(0);
    worksheet("new.csv", " - Extension granted until: 2026-03-05 23:59", ["2026-03-02 10:00", "-"]);
    desk.run("export moodle out --roster new.csv").exits(2).says("has another time or extension");

    worksheet("new.csv", "", ["2026-03-02 11:00", "2026-03-02 11:00"]);
    desk.run("export moodle out --roster new.csv").exits(2).says("because of 2 holds");
    desk.run(&format!("{BATCH} --roster new.csv")).exits(0);
    assert_eq!(desk.holds("out"), ["Absent Sample outdated", "Twice Sample_11 outdated"]);
    desk.write(file, RIGHT);
    desk.run(BATCH).exits(0);
    assert_eq!(desk.exported("out --final-only"), scores([("Twice Sample_11", 16.0)]));
}

#[test]
fn a_partners_later_write_up_is_not_passed_over() {
    let desk = course("4", &format!("{STYLE}each_person = true\n"));
    hand_in(&desk, ON_TIME, "README.md", "To do");
    hand_in(&desk, ONE_DAY_LATE, "README.md", "My answers");
    desk.write(&format!("class/102-77 - Coder Sample - {ON_TIME}/sum.sh"), RIGHT);
    desk.write("pairs.csv", "Twice Sample,Coder Sample\n");
    desk.run(&format!("{BATCH} --groups pairs.csv")).exits(0);
    desk.write("out/marks-ta.csv", format!("id,Style\nCoder Sample_102,5\n{ID},0\n"));
    desk.run("holds out").says("attempt 2 of Twice Sample_101 has a later write-up");
}

#[test]
fn a_deduction_is_held_when_it_leaves_the_suite() {
    let desk = course("4", "[[deduction]]\nname = 'Headers'\nmax = 2\n");
    hand_in(&desk, ON_TIME, "sum.sh", RIGHT);
    desk.run(BATCH).exits(0);
    let server = Server::start(&desk, "out");
    server.open("ta", "Twice").act(json!({ "do": "deduct", "name": "Headers", "points": "1" }));
    desk.edit("sum/assignment.toml", "'Headers'\nmax = 2", "'Comments'\nmax = 3");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), [format!("{ID} marks")]);
}
