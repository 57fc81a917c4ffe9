//! Canvas gives a grade to a student's present group. It must reach nobody for whom it is wrong.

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

#[test]
fn a_held_student_gets_nothing_and_one_with_no_attempt_gets_their_grade() {
    let mut course = pairs(&[RIGHT_SUM; 2]);
    course.student(5);
    course.apply_missing_policy();
    let term = Term::graded(course, "");
    let ids = Vec::from_iter(term.desk.scores("out").into_iter().map(|(id, _)| id));
    let sheet = term.desk.read("out/marks.csv");
    let absent = sheet.lines().last().unwrap().split(',').next().unwrap();
    let header = "id,override: Tests,override reason";
    term.desk
        .write("out/marks-ta.csv", format!("{header}\n{absent},7,By email\n{},5,Copied\n", ids[1]));
    term.run("holds out").exits(0).says("No grade is held");
    term.desk.write("out/marks-ta.csv", format!("{header}\n{absent},7,By email\n"));
    term.run(PUSH).exits(2).says("is gone from marks-ta.csv");
    assert_eq!(term.gradebook()[..4], [(None, 0); 4]);
    term.run(&format!("{PUSH} --final-only")).exits(0).says("their grade is not final");
    assert_eq!(
        term.gradebook(),
        [(None, 0), (None, 0), (Some(20.0), 1), (Some(20.0), 1), (Some(7.0), 1)]
    );
}
