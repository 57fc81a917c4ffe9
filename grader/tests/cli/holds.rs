//! No grade with a doubt leaves, and a doubt that cannot change a grade holds none.

use crate::support::*;
use crate::typed_marks::{RIGHT, RUBRIC, WRONG, class};

const BATCH: &str = "batch sum class --out out --no-explain";
const LATE: &str = "--deadline '2026-03-01 23:59 UTC' --penalty 10%";
const NONE: [&str; 0] = [];

#[test]
fn a_held_grade_stops_the_export_until_it_is_accepted_and_final_only_sends_the_others() {
    let desk = class(RUBRIC);
    desk.write("class/stranger/sum.sh", RIGHT);
    desk.write("roster.csv", "id\nada\nbob\n");
    desk.run(&format!("{BATCH} --roster roster.csv")).exits(0).says("1 hold to settle");
    desk.write("out/marks-ta.csv", "id,Style\nada,5\nstranger,5\n");
    assert_eq!(desk.holds("out"), ["stranger roster"]);
    let results = desk.results("out").submissions;
    assert_eq!(Vec::from_iter(results.iter().map(|result| result.holds.len())), [0, 0, 1]);
    assert!(!desk.read("out/feedback/stranger.html").contains("roster"));

    let refused = desk.run("export gradescope out --allow-pending").exits(2);
    assert_eq!(refused.says("stranger: this student is not on the roster").stdout, "");
    assert_eq!(desk.exported("out --final-only"), scores([("ada", 25.0)]));
    desk.run("export gradescope out --only ada").exits(0);
    desk.run("holds out --accept nobody").exits(2).says("has no student \"nobody\"");
    desk.run("holds out --accept stranger").exits(0).says("No grade is held");
    desk.run(&format!("{BATCH} --fresh")).exits(0);
    assert_eq!(desk.exported("out --final-only --changed"), scores([("stranger", 25.0)]));
}

#[test]
fn one_who_leaves_the_roster_is_listed_and_their_code_still_counts_for_a_partner() {
    let desk = class("");
    desk.write("class/cy/sum.sh", WRONG);
    desk.write("pairs.csv", "ada,bob\n");
    desk.write("roster.csv", "id\nada\nbob\ncy\n");
    desk.run(&format!("{BATCH} --roster roster.csv --groups pairs.csv")).exits(0);
    desk.write("roster.csv", "id\nbob\ncy\n");
    desk.run("export gradescope out").exits(2).says("\"ada\" has left the class");
    desk.run(BATCH).exits(0).says("get no grade: ada");
    assert_eq!(desk.exported("out"), scores([("bob", 20.0), ("cy", 10.0)]));
    assert!(!desk.path("out/feedback/ada.html").exists());
}

#[test]
fn work_that_goes_from_the_download_is_kept_and_held() {
    let desk = class("");
    desk.write("class/cy/sum.sh", WRONG);
    desk.write("roster.csv", "id\nada\nbob\ncy\n");
    desk.run(&format!("{BATCH} --roster roster.csv")).exits(0);
    desk.sh("rm -r class/bob");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), ["bob attempt"]);
    desk.run("attempts out bob --use none").exits(0).says("No attempt counts");
    assert_eq!(desk.exported("out"), scores([("ada", 20.0), ("cy", 10.0)]));
    assert_eq!(desk.results("out").missing, ["bob"]);
    desk.write("class/bob/sum.sh", RIGHT);
    desk.run(BATCH).exits(0);
    assert_eq!(desk.exported("out")[1], ("bob".to_owned(), 20.0));
}

#[test]
fn a_class_with_no_times_is_one_question_and_new_work_is_another() {
    let desk = class("");
    desk.run(&format!("{BATCH} --deadline '2026-03-01 23:59 UTC'")).exits(0);
    assert_eq!(desk.holds("out"), NONE, "there is no penalty");
    desk.run(&format!("{BATCH} --deadline '2999-03-01 23:59 UTC' --penalty 10%")).exits(0);
    assert_eq!(desk.holds("out"), NONE, "the work was here before the deadline");
    desk.run(&format!("{BATCH} {LATE}")).exits(0);
    assert_eq!(desk.holds("out"), ["class time_unknown"]);
    desk.run("holds out --accept class").exits(0);
    assert_eq!(desk.exported("out"), scores([("ada", 20.0), ("bob", 10.0)]));

    desk.write("class/bob/sum.sh", RIGHT);
    desk.write("class/scores-nothing/sum.sh", "echo 0");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.exported("out --final-only"), scores([("ada", 20.0), ("scores-nothing", 0.0)]));
}

#[test]
fn canvas_s_late_label_is_held_only_if_the_number_of_days_matters() {
    let desk = Desk::with_sum("", "");
    desk.write("class/sampleearly_101_9001_sum.sh", RIGHT);
    desk.write("class/sampletardy_LATE_102_9002_sum.sh", RIGHT);
    desk.run(&format!("{BATCH} {LATE}")).exits(0);
    assert_eq!(desk.holds("out"), ["sampletardy_102 time_unknown"]);
    desk.run(&format!("{BATCH} --penalty 'not accepted'")).exits(0);
    assert_eq!(desk.exported("out"), scores([("sampleearly_101", 20.0), ("sampletardy_102", 0.0)]));
    desk.run(&format!("{BATCH} --grace 15")).exits(0);
    assert_eq!(desk.holds("out"), ["sampletardy_102 time_unknown"]);
}

#[test]
fn a_name_that_matches_nobody_holds_only_those_whom_it_could_mean() {
    let desk = class("");
    desk.write("class/cy/sum.sh", WRONG);
    desk.write("class/dee/sum.sh", WRONG);
    desk.write("pairs.csv", "ada,bob\ncy,de\n");
    desk.run(&format!("{BATCH} --groups pairs.csv")).exits(0);
    assert_eq!(desk.holds("out"), ["class roster"]);
    assert_eq!(desk.exported("out --final-only"), scores([("ada", 20.0), ("bob", 20.0)]));
    desk.run("holds out --accept cy").exits(0);
    assert_eq!(desk.exported("out --final-only").len(), 3);
}

#[test]
fn a_wrong_golden_file_is_one_question_for_the_class() {
    let desk = Desk::with_sum("", "");
    for id in ["first", "second", "third"] {
        desk.write(&format!("class/{id}/sum.sh"), format!("{RIGHT}# The {id}"));
    }
    desk.write("sum/cases/negative.out", "12\n");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), ["class suite"]);
    desk.write("out/void.csv", "case,reason\nnegative,its answer is wrong\n");
    assert_eq!(desk.holds("out"), NONE);
    desk.write("sum/cases/positive.out", "12\n");
    desk.run(BATCH).exits(0).says("no program passes Tests/positive");
    assert_eq!(desk.holds("out"), ["class suite"]);
}

#[test]
fn a_program_that_varies_is_held_until_its_parts_are_overridden() {
    let desk = Desk::with_sum("", "");
    let coin = "#include <sys/random.h>\n".to_owned()
        + &RIGHT_SUM.replace("printf", "getrandom(&n, 8, 0); sum += n & 1; printf");
    desk.write("class/tosses-a-coin/sum.c", coin);
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), ["tosses-a-coin unrepeatable"]);
    desk.write(
        "out/marks-ta.csv",
        "id,override: Tests,override reason\ntosses-a-coin,10,Half of the time\n",
    );
    assert_eq!(desk.exported("out"), scores([("tosses-a-coin", 10.0)]));
}

#[test]
fn an_archive_beside_the_sources_is_held_only_if_it_would_score_more() {
    let desk = Desk::with_sum("", "");
    for (id, packed) in
        [("better", RIGHT_SUM), ("worse", "int main(void) {}"), ("same", &wrong_sum())]
    {
        desk.write(&format!("class/{id}/sum.c"), wrong_sum());
        desk.write(&format!("class/{id}/final.zip"), zip(&[("sum.c", packed.as_bytes())]));
    }
    desk.write("class/right/sum.c", RIGHT_SUM);
    desk.run(BATCH).exits(0).says("those in the archive beside them would earn 20");
    desk.run("holds out --accept class").exits(0);
    assert_eq!(desk.holds("out"), ["better files"]);
}

#[test]
fn a_mark_is_held_when_its_group_changes() {
    let desk = class(RUBRIC);
    desk.write("class/cy/sum.sh", "echo -2");
    desk.write("roster.csv", "id\nada\nbob\ncy\nsilent\n");
    desk.write("pairs.csv", "ada,silent\n");
    desk.run(&format!("{BATCH} --roster roster.csv --groups pairs.csv")).exits(0);
    desk.write(
        "out/marks-ta.csv",
        "id,Style,override: Tests,override reason\nsilent,,2,Copied\nbob,1,,\n",
    );
    desk.write("pairs.csv", "");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), ["ada marks", "silent no_work", "silent marks"]);

    desk.edit("out/marks-ta.csv", "silent,,2,Copied", "silent,,,\ncy,5,,");
    desk.write("pairs.csv", "ada,cy\n");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), ["ada resubmitted", "cy resubmitted"]);
}

#[test]
fn a_mark_is_held_when_its_part_gets_other_points() {
    let desk = class(RUBRIC);
    desk.run(BATCH).exits(0);
    desk.edit("out/marks.csv", "ada,,", "ada,5,");
    desk.edit("out/marks.csv", "bob,,", "bob,0,");
    desk.edit("sum/assignment.toml", "points = 5", "points = 10");
    desk.run(BATCH).exits(0).says("Style was marked out of 5, and is now out of 10");
    assert_eq!(desk.exported("out --final-only"), scores([("bob", 10.0)]));
    desk.edit("out/marks.csv", "Style (max 10)", "Style");
    desk.edit("out/marks.csv", "ada,5,", "ada,10,");
    assert_eq!(desk.exported("out")[0].1, 30.0);
}

#[test]
fn a_held_mark_keeps_its_version_in_the_sheet_until_it_is_marked_again() {
    let desk = class(RUBRIC);
    desk.run(BATCH).exits(0);
    desk.edit("out/marks.csv", "bob,,", "bob,1,");
    desk.write("class/bob/sum.sh", RIGHT);
    desk.run(BATCH).exits(0);
    desk.sh("mkdir new; cp out/marks.csv new");
    desk.run("batch sum class --out new --no-explain").exits(0);
    assert_eq!(desk.holds("new"), ["bob resubmitted"]);
    desk.edit("out/marks.csv", "bob,1,", "bob,4,");
    assert_eq!(desk.holds("out"), NONE);

    // A file that is cut off in a row has no emptied cell.
    desk.sh("sed -i 's/^bob,.*/bob/' out/marks.csv");
    assert_eq!(desk.exported("out --final-only"), scores([("bob", 24.0)]));
}

#[test]
fn work_that_stops_matching_its_row_stays_held_and_is_not_dropped() {
    let desk = class("");
    desk.sh("mv class/ada 'class/First Name'");
    desk.write("roster.csv", "email,name\nright@example.edu,First Name\nbob@example.edu,\n");
    desk.run(&format!("{BATCH} --roster roster.csv")).exits(0);
    desk.edit("roster.csv", "First Name", "Second Name");
    for _ in 0..2 {
        desk.run(BATCH).exits(0);
        assert_eq!(desk.holds("out"), ["First Name roster"]);
    }
}

#[test]
fn with_no_roster_marks_that_may_be_another_students_are_held() {
    let desk = class(RUBRIC);
    desk.run(BATCH).exits(0);
    desk.write("out/marks-ta.csv", "id,Headers\nada,1\nbob,2\n");
    desk.sh("mv class/ada class/Ada");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), NONE);
    desk.sh("mv class/Ada class/same-files; mv class/bob class/other-files; echo >> class/other-files/sum.sh");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), ["other-files marks", "same-files marks"]);
}

#[test]
fn a_changed_suite_can_be_accepted_until_it_changes_again() {
    let desk = class("");
    desk.run(BATCH).exits(0);
    desk.edit("sum/assignment.toml", "points = 20", "points = 30");
    assert_eq!(desk.holds("out"), ["class outdated"]);
    assert_eq!(desk.exported("out --final-only"), []);
    desk.run("holds out --accept class").exits(0);
    assert_eq!(desk.exported("out"), scores([("ada", 20.0), ("bob", 10.0)]));
    desk.edit("sum/assignment.toml", "points = 30", "points = 40");
    assert_eq!(desk.holds("out"), ["class outdated"]);
}

#[test]
fn an_override_is_held_once_the_tests_overtake_it() {
    let desk = class("");
    desk.run(BATCH).exits(0);
    desk.write(
        "out/marks-ta.csv",
        "id,override: Tests,override reason\nada,2,Copied\nbob,15,Close\n",
    );
    assert_eq!(desk.exported("out"), scores([("ada", 2.0), ("bob", 15.0)]));
    desk.write("out/void.csv", "case,reason\nTests/negative,Unfair\n");
    assert_eq!(desk.holds("out"), ["bob marks"]);
    desk.edit("out/marks-ta.csv", "15,Close", "18,Still close");
    assert_eq!(desk.exported("out"), scores([("ada", 2.0), ("bob", 18.0)]));

    desk.edit("sum/assignment.toml", "\"Tests\"", "'Sums'");
    desk.edit("out/marks-ta.csv", "18,Still close", ",");
    desk.run(BATCH).exits(0);
    assert_eq!(desk.exported("out"), scores([("ada", 2.0), ("bob", 20.0)]));
}

#[test]
fn a_deduction_is_held_when_a_partner_with_work_joins() {
    let desk = class(RUBRIC);
    desk.write("class/bob/sum.sh", RIGHT);
    desk.run(BATCH).exits(0);
    desk.write("out/marks-ta.csv", "id,Headers\nada,2\n");
    desk.write("pairs.csv", "ada,bob\n");
    desk.run(&format!("{BATCH} --groups pairs.csv")).exits(0).says("before bob joined the group");
    assert_eq!(desk.holds("out"), ["ada marks", "bob marks"]);
}

#[test]
fn marks_follow_several_renamed_parts_only_by_a_word_in_their_names() {
    let part = |name| format!("[[part]]\nname = '{name}'\npoints = 5\nmanual = true\n");
    let desk = class(&(part("Style") + &part("Report")));
    desk.run(BATCH).exits(0);
    desk.write("out/marks-ta.csv", "id,Style,Report\nada,5,1\nbob,0,0\n");
    let rename = |first, second| {
        desk.write("sum/assignment.toml", format!("{SUM_SUITE}{}{}", part(first), part(second)));
        desk.run(BATCH)
    };
    rename("Written report", "Code style").exits(0);
    let parts = desk.results("out").submissions.remove(0).parts;
    assert_eq!((parts[1].score, parts[2].score), (1.0, 5.0));
    rename("Demo", "Layout").exits(2).says("Style");
}
