//! Canvas gives a grade to a student's present group. It must reach nobody for whom it is wrong.

use std::path::Path;

use class::Results;
use class::workflow::canvas::Push;
use model::{NoProgress, Student, SubmissionResult};

use super::*;

/// Users 1 and 2, 3 and 4, and so on, who handed in these programs together.
fn pairs(programs: &[&str]) -> Course {
    let mut course = Course::default();
    for (group, program) in (1..).zip(programs) {
        course.student(group * 2 - 1).group = Some(group);
        course.student(group * 2).group = Some(group);
        course.submit(group * 2, ON_TIME, "sum.c", program);
    }
    course
}

#[test]
fn a_student_who_changed_groups_keeps_their_own_grade_and_gives_it_to_nobody() {
    let mut course = pairs(&[&wrong_sum(), RIGHT_SUM]);
    course.student(2).group = Some(2);
    let term = Term::graded(course, "");
    term.run(PUSH).exits(2).says("partners have different scores").says("Sent 1 student.");
    assert_eq!(term.scores(), [Some(10.0), None, None, None]);

    term.change(|course| course.grades_individually = true);
    term.run(PUSH).exits(0);
    assert_eq!(term.scores(), [10.0, 10.0, 20.0, 20.0].map(Some));
    // Canvas now names the new group on the old work.
    term.regrade("");
    term.run(PUSH).exits(0).says("4 up to date");
}

#[test]
fn a_grade_reaches_neither_a_newcomer_nor_a_partner_whom_someone_just_graded() {
    let mut course = pairs(&[RIGHT_SUM; 3]);
    course.student(7).group = Some(1);
    course.student(6).is_excused = true;
    let term = Term::graded(course, "");
    term.run("canvas push out").exits(0).says("also give the grade to Sample, Number7");
    term.canvas.state().after_the_plan = Some(|course| {
        course.grades_individually = true;
        course.grade(4, 13.0);
        course.grades_individually = false;
    });
    term.run(PUSH).exits(0).says("also give the grade to Sample, Number4");
    assert_eq!(term.scores(), [None, None, None, Some(13.0), Some(20.0), None, None]);
}

#[test]
fn groups_that_cannot_be_read_stop_a_push() {
    let term = Term::graded(pairs(&[RIGHT_SUM]), "");
    term.canvas.make_trouble(|it| it.path.ends_with("/groups").then_some(Trouble::Refuse(403, "")));
    term.run(PUSH).exits(2).says("cannot read the groups");
    assert_eq!(term.scores(), [None; 2]);
}

/// The library takes its token from the environment, so this test runs itself with one.
#[test]
fn a_withheld_student_gets_nothing_and_one_with_no_attempt_gets_their_grade() {
    const FOLDER: &str = "PATHGRADE_TEST_PUSH_FROM";
    if let Some(folder) = std::env::var_os(FOLDER) {
        return push_without_user_2(Path::new(&folder));
    }
    let mut course = pairs(&[RIGHT_SUM; 2]);
    course.student(5);
    course.apply_missing_policy();
    let term = Term::graded(course, "");
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().unwrap()]);
    child.env(FOLDER, term.desk.path("out")).env("CANVAS_TOKEN", TOKEN);
    Ran::from(child.output().unwrap()).exits(0);
    assert_eq!(
        term.gradebook(),
        [(None, 0), (None, 0), (Some(20.0), 1), (Some(20.0), 1), (Some(7.0), 1)]
    );
}

fn push_without_user_2(folder: &Path) {
    let mut results: Results =
        serde_json::from_slice(&std::fs::read(folder.join("results.json")).unwrap()).unwrap();
    results.submissions.retain(|result| !["2", "5"].contains(&result.student.platform_id.as_str()));
    results.submissions.push(SubmissionResult {
        id: "absent".to_owned(),
        student: Student { platform_id: "5".to_owned(), ..Student::default() },
        score: 7.0,
        max_score: 20.0,
        ..SubmissionResult::default()
    });
    let mut push = Push::plan(folder, results, &[], &["2".to_owned()]).unwrap();
    assert_eq!(push.left_alone[0], ("Sample, Number2".into(), "their grade is not final".into()));
    assert!(push.left_alone[1].1.contains("also give the grade to Sample, Number2"));
    assert_eq!(push.send(&NoProgress).unwrap(), 3);
}
