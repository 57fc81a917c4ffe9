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
fn an_archive_that_was_not_opened_holds_only_work_that_lost_points() {
    let desk = Desk::with_sum("", "");
    for (id, code) in [("ada", RIGHT_SUM.to_owned()), ("bob", wrong_sum())] {
        desk.write(&format!("class/{id}/sum.c"), code);
        desk.write(&format!("class/{id}/final.zip"), zip(&[("sum.c", RIGHT_SUM.as_bytes())]));
    }
    desk.run(BATCH).exits(0);
    assert_eq!(desk.holds("out"), ["bob files"]);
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
