//! How a push states a score, files a page, and goes on after a refusal.

use super::*;

#[test]
fn scores_are_scaled_and_follow_a_change_of_the_maximum() {
    let mut course = Course { points_possible: Some(100.0), ..right_students(2) };
    course.submit(3, TWO_DAYS_LATE, "sum.c", &wrong_sum());
    let term = Term::graded(course, "--penalty 10%");
    // It equals the score here, but not the one to send.
    term.change(|course| course.grade(2, 20.0));
    term.run(PUSH)
        .exits(0)
        .says("Scores are scaled from 20 points to Canvas's 100.")
        .says("none -> 30")
        .says("someone changed the grade in Canvas to 20");
    assert_eq!(term.scores(), [100.0, 20.0, 30.0].map(Some));
    assert!(term.page(3).contains("this is 30 of 100"));
    term.run(PUSH).exits(0).says("2 up to date");

    term.change(|course| course.points_possible = Some(3.33));
    term.run(PUSH).exits(0).says("100 -> 3.33");
    assert_eq!(term.scores(), [3.33, 20.0, 1.0].map(Some));
}

#[test]
fn skipping_a_part_raises_no_grade_and_skipping_all_gives_none() {
    let mut course = Course { points_possible: Some(100.0), ..right_students(1) };
    course.submit(2, ON_TIME, "total.sh", "read a b; echo $((a + b))");
    let term = Term::new(course);
    let harness =
        "[build.harness]\nfor = 'total.sh'\nfiles = 'main.sh'\nbuild = 'true'\nrun = 'sh main.sh'";
    let part =
        "[[part]]\nname = 'Function'\npoints = 5\ncases = 'cases/*.in'\nneeds_harness = true";
    term.desk.write("sum/main.sh", ". ./total.sh");
    term.desk.write(
        "sum/assignment.toml",
        format!("{SUM_SUITE}needs_harness = true\n{part}\n{harness}"),
    );
    term.regrade("");
    term.run(PUSH).exits(0).says("every part was skipped");
    assert_eq!(term.scores(), [None, Some(100.0)]);

    term.desk.write("sum/assignment.toml", format!("{SUM_SUITE}{part}\n{harness}"));
    term.regrade("");
    term.run(PUSH).exits(2).says("the work skips Function");
    term.run("holds out --accept samplenumber1_1").exits(0);
    term.run(PUSH).exits(0);
    assert_eq!(term.scores(), [Some(80.0), Some(100.0)]);
}

#[test]
fn an_assignment_that_cannot_hold_the_grades_gets_none() {
    let term = Term::graded(right_students(1), "");
    for points in [None, Some(0.0)] {
        term.change(|course| course.points_possible = points);
        term.run(PUSH).exits(2).says("has no points in Canvas").says("to 20");
    }
    term.change(|course| (course.points_possible, course.is_published) = (Some(20.0), false));
    term.run(PUSH).exits(2).says("not published");
    assert_eq!(term.gradebook(), [(None, 0)]);
}

#[test]
fn a_score_that_is_the_name_of_a_grade_is_stored_as_points() {
    let scheme = vec![("4", 100.0), ("0", 59.0)];
    let mut course = Course { scheme, points_possible: Some(8.0), ..Course::default() };
    course.submit(1, ON_TIME, "sum.c", &wrong_sum());
    course.submit(2, ON_TIME, "sum.c", "int main(void) { return 0; }");
    let term = Term::graded(course, "");
    term.run(PUSH).exits(0);
    assert_eq!(term.scores(), [Some(4.0), Some(0.0)]);
}

#[test]
fn the_grade_and_the_page_go_to_the_latest_attempt() {
    let mut course = right_students(1);
    course.submit(1, "2026-03-01T13:00:00Z", "sum.c", RIGHT_SUM);
    let term = Term::graded(course, "");
    let filed_under = || -> Vec<_> {
        term.canvas.state().course.students[&1].comments.iter().map(|it| it.attempt).collect()
    };
    term.run(PUSH).exits(0);
    assert_eq!(filed_under(), [Some(2)]);

    // An earlier release named no attempt.
    term.change(|course| course.student(1).comments[0].attempt = None);
    term.run(PUSH).exits(0);
    term.run(PUSH).exits(0).says("1 up to date");
    assert_eq!(filed_under(), [None, Some(2)]);

    term.change(|course| {
        course.late_deduction = Some(10.0);
        course.submit(1, TWO_DAYS_LATE, "sum.c", RIGHT_SUM);
    });
    term.regrade("");
    term.run(&format!("{PUSH} --force samplenumber1_1")).exits(0).says("20 -> 20");
    assert_eq!((filed_under(), term.scores()), (vec![None, Some(2), Some(3)], vec![Some(16.0)]));
}

#[test]
fn an_automatic_zero_is_replaced_and_a_persons_is_not() {
    let mut course = right_students(1);
    course.student(2);
    course.student(3);
    let term = Term::graded(course, "");
    term.change(|course| {
        course.apply_missing_policy();
        course.grade(3, 0.0);
        course.submit(2, TWO_DAYS_LATE, "sum.c", RIGHT_SUM);
        course.submit(3, TWO_DAYS_LATE, "sum.c", RIGHT_SUM);
    });
    term.regrade("");
    term.run(PUSH).exits(0).says("someone changed the grade in Canvas to 0");
    assert_eq!(term.scores(), [20.0, 20.0, 0.0].map(Some));
}

#[test]
fn one_students_refusal_stops_nobody_else() {
    let mut course = right_students(4);
    course.student(1).is_in_closed_period = true;
    let term = Term::graded(course, "");
    term.canvas.make_trouble(|request| {
        let is_refused =
            ["/submissions/2", "/3/comments/files"].iter().any(|it| request.path.ends_with(it));
        is_refused.then_some(Trouble::Refuse(400, "no"))
    });
    term.run(PUSH)
        .exits(2)
        .says("grading period")
        .says("has the score, but not the feedback")
        .says("Sent 1 student.")
        .says("3 students");
    assert_eq!(term.gradebook(), [(None, 0), (None, 0), (Some(20.0), 0), (Some(20.0), 1)]);

    term.canvas.state().trouble = None;
    term.change(|course| course.student(1).is_in_closed_period = false);
    term.run(PUSH).exits(0);
    assert_eq!(term.gradebook(), [(Some(20.0), 1); 4]);
}

#[test]
fn a_token_that_expires_stops_the_push() {
    let term = Term::graded(right_students(3), "");
    term.canvas.make_trouble(|request| {
        request
            .path
            .ends_with("/submissions/2")
            .then_some(Trouble::Refuse(401, "Invalid access token."))
    });
    term.run(PUSH).exits(2).says("does not accept the token");
    assert_eq!(term.scores(), [Some(20.0), None, None]);
}
