//! What Canvas rules about lateness, and its own late penalty.

use super::course::{DAY, Status};
use super::*;

/// Users 1 and up, who each submitted a right program two days late.
fn late_students(count: u64) -> Course {
    let mut course = Course::default();
    for user in 1..=count {
        course.submit(user, TWO_DAYS_LATE, "sum.c", RIGHT_SUM);
    }
    course
}

#[test]
fn work_is_as_late_as_canvas_says_and_no_date_is_made_up() {
    let mut course = late_students(8);
    course.student(2).status = Some(Status::Named("none"));
    course.student(3).status = Some(Status::Named("extended"));
    course.student(4).status = Some(Status::Custom);
    course.student(5).status = Some(Status::Late(DAY));
    course.student(6).status = Some(Status::Late(0));
    course.student(7).own_due = Some(None);
    course.student(8).own_due = Some(Some("2026-03-03T04:59:59Z"));
    // The clocks went forward in the 24 hours before this.
    course.submit(9, "2026-03-08T16:00:00Z", "sum.c", RIGHT_SUM);
    course.student(9).status = Some(Status::Late(DAY));
    let term = Term::new(course);
    for deadline in ["", "--deadline '2026-03-01 23:59 America/New_York'"] {
        term.regrade(&format!("--penalty 10% {deadline}"));
        term.run(PUSH).exits(0);
        assert_eq!(term.scores(), [16.0, 20.0, 20.0, 20.0, 18.0, 20.0, 20.0, 18.0, 18.0].map(Some));
        for user in [2, 3, 4, 5, 6, 7, 9] {
            let page = term.page(user);
            assert!(
                page.contains("as the staff set it") && !page.contains("extension to"),
                "{user}"
            );
        }
        assert!(term.page(8).contains("extension to 2026-03-02 23:59 EST"));
    }
}

#[test]
fn the_staff_can_call_punctual_work_late() {
    let mut course = right_students(1);
    course.student(1).status = Some(Status::Late(2 * DAY + 1));
    let term = Term::graded(course, "--penalty 10%");
    term.run(PUSH).exits(0);
    assert_eq!(term.scores(), [Some(14.0)]);
}

#[test]
fn where_only_some_have_a_due_date_the_others_are_late_only_by_a_deadline_of_ours() {
    let mut course = Course { due: None, ..late_students(2) };
    course.student(1).own_due = Some(Some(course::DUE));
    let term = Term::graded(course, "--penalty 10%");
    term.run(PUSH).exits(0);
    assert_eq!(term.scores(), [Some(16.0), Some(20.0)]);
    assert!(!term.page(2).contains("extension to"));
    term.regrade("--penalty 10% --deadline '2026-03-02 23:59 America/New_York'");
    term.run(PUSH).exits(0);
    assert_eq!(term.scores(), [Some(18.0); 2]);
}

#[test]
fn a_ruling_after_the_pull_leaves_that_student_alone() {
    let mut course = late_students(3);
    course.submit(4, ON_TIME, "sum.c", RIGHT_SUM);
    let term = Term::graded(course, "--penalty 10%");
    term.change(|course| {
        course.student(1).status = Some(Status::Named("none"));
        course.student(2).own_due = Some(None);
        course.student(3).status = Some(Status::Named("missing"));
        course.student(4).own_due = Some(Some("2026-03-09T04:59:59Z"));
    });
    term.run(PUSH).exits(0).says("late status has changed").says("marked their work as missing");
    assert_eq!(term.scores(), [None, None, None, Some(20.0)]);
    term.regrade("--penalty 10%");
    term.run(PUSH).exits(0);
    assert_eq!(term.scores(), [Some(20.0), Some(20.0), None, Some(20.0)]);
}

#[test]
fn canvas_is_not_left_to_charge_for_days_that_were_forgiven_here() {
    let mut course = Course { late_deduction: Some(10.0), ..late_students(3) };
    course.points_possible = Some(100.0);
    course.submit(4, ON_TIME, "sum.c", RIGHT_SUM);
    course.submit(4, TWO_DAYS_LATE, "sum.c", &wrong_sum());
    let term = Term::new(course);
    term.desk.write("days.csv", "id,days\nsamplenumber2_2,2\nsamplenumber3_3,1\n");
    term.regrade("--penalty 'not accepted' --extensions days.csv");
    term.run("canvas push out").exits(0).says("an earlier attempt counts here");
    term.change(|course| drop(course.students.remove(&4)));
    term.regrade("--penalty 1 --extensions days.csv");
    term.run(PUSH).exits(0).says("they are on time here").says("they are less late here");
    assert_eq!(term.scores(), [Some(80.0), None, None]);

    term.change(|course| course.student(2).status = Some(Status::Named("none")));
    term.run(&format!("{PUSH} --force samplenumber3_3")).exits(0).says("and 1 up to date");
    assert_eq!(term.scores(), [Some(80.0), Some(100.0), Some(80.0)]);
}
