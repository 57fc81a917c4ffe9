//! Which attempts and files a pull keeps.

use serde_json::{Value, json};

use super::*;

const EARLY: &str = "2026-02-27T12:00:00Z";

/// The time of each of the first student's attempts, and its `sum.c`.
fn attempts(term: &Term) -> Vec<(String, String)> {
    let class: Value = serde_json::from_str(&term.desk.read("class/canvas-class.json")).unwrap();
    let attempts = class["students"][0]["attempts"].as_array().unwrap().iter();
    let read = |attempt: &Value| {
        let [time, folder] = ["submitted", "folder"].map(|key| attempt[key].as_str().unwrap());
        (time.to_owned(), term.desk.read(&format!("class/{folder}/sum.c")))
    };
    attempts.map(read).collect()
}

#[test]
fn every_attempt_with_files_is_kept_in_order_under_its_own_names() {
    let work =
        [(EARLY, "a"), (ON_TIME, "b"), (TWO_DAYS_LATE, "c"), ("2026-03-04T12:00:00Z", RIGHT_SUM)];
    let mut course = Course::default();
    for (time, content) in work {
        course.submit(1, time, "sum.c", content);
    }
    course.student(1).attempts.insert(1, ("2026-02-28T12:00:00Z", Vec::new()));
    course.student(1).attempts.push(("2026-03-05T12:00:00Z", Vec::new()));
    let term = Term::graded(course, "--penalty 1");
    assert_eq!(attempts(&term), work.map(|(time, content)| (time.to_owned(), content.to_owned())));
    term.run(&term.pull()).exits(0).says(": 0 new files");
    term.run(PUSH).exits(0);
    assert_eq!(term.scores(), [Some(17.0)]);
}

#[test]
fn a_file_that_is_refused_leaves_out_only_a_student_whose_grade_needs_it() {
    let mut course = Course::default();
    course.submit(1, EARLY, "sum.c", "replaced");
    course.submit(2, ON_TIME, "sum.c", RIGHT_SUM);
    course.submit(1, ON_TIME, "sum.c", RIGHT_SUM);
    course.submit(2, TWO_DAYS_LATE, "sum.c", &wrong_sum());
    let term = Term::new(course);
    term.canvas.make_trouble(|request| {
        ["/0", "/1"].contains(&request.path.as_str()).then_some(Trouble::Refuse(403, ""))
    });
    term.run(&term.pull()).exits(2).says("the files of 1 student could not be fetched");
    term.run(BATCH).says("could not fetch their files: Sample, Number2");
    term.run(PUSH).exits(2).says("Pull and grade again");
    term.run(&format!("{PUSH} --final-only")).exits(0).says("their files could not be fetched");
    assert_eq!(term.scores(), [Some(20.0), None]);

    term.canvas.state().trouble = None;
    term.run(&term.pull()).exits(0).says("2 new files");
    assert_eq!(attempts(&term).len(), 2);
}

#[test]
fn a_class_that_an_earlier_release_pulled_is_graded_pushed_and_pulled_again() {
    let mut course = Course::default();
    course.submit(1, ON_TIME, "sum.c", &wrong_sum());
    course.submit(1, TWO_DAYS_LATE, "sum.c", RIGHT_SUM);
    let term = Term::new(course);
    let class = json!({
        "url": format!("{}/courses/12/assignments/34", term.canvas.home()),
        "is_complete": true, "deadline": "2026-03-01 23:59:59 America/New_York",
        "students": [{
            "id": "old_1", "student": {"name": "Sample, Number1", "platform_id": "1"},
            "due": course::DUE, "is_excused": false, "group": null, "first_score": null,
            "attempts": [
                {"submitted": ON_TIME, "folder": "old_1.on-time"},
                {"submitted": TWO_DAYS_LATE, "folder": "old_1"},
            ],
        }],
        "folders": ["old_1", "old_1.on-time"],
    });
    term.desk.write("class/canvas-class.json", class.to_string());
    term.desk.write("class/old_1.on-time/sum.c", wrong_sum());
    term.desk.write("class/old_1/sum.c", RIGHT_SUM);
    term.run(&format!("{BATCH} --penalty 10%")).exits(0);
    term.run(PUSH).exits(0);
    assert_eq!(term.scores(), [Some(16.0)]);
    term.regrade("--penalty 10%");
    assert_eq!(term.desk.sh("ls class"), "canvas-class.json\nold_1\nold_1.1\n");
    term.run(PUSH).exits(0).says("1 up to date");
}
