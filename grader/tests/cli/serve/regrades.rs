//! Marks, the release, and requests for a regrade.

use serde_json::{Value, json};

use super::*;

#[test]
fn a_request_goes_to_its_marker_and_its_answer_and_its_change_are_recorded() {
    let desk = course("", &[-1]);
    desk.write("lab1/assignment.toml", suite("lab1", 100, STYLE));
    let server = Served::start(&desk);
    let [one, ta, other] = ["one", "ta", "other-ta"].map(|who| server.sign_in(who));
    server.submit("one", "lab1", "abc");
    let ask = |part, text| {
        one.post(&(work("one", "lab1") + "/regrades"), &[("part", part), ("text", text)])
    };
    ask("Style", "Too early").is(422).says("not released");
    ta.post("/staff/lab1/release", &[]).is(422).says("must be settled");
    other
        .mark("lab1", "Student one", json!({ "do": "score", "part": "Style", "points": "4" }))
        .unwrap();
    other
        .mark("lab1", "Student one", json!({ "do": "comment", "id": "1", "text": "Name things" }))
        .unwrap();
    ta.post("/staff/lab1/release", &[]).is(200).says("Released to 3 students");
    assert_has(
        &one.read("/students/one/released/feedback/lab1.html"),
        &["79 of 110", "Name things", "hidden case 1"],
    );
    assert_has(&one.read("/students/one/released/index.html"), &["Total so far: 71.82%"]);

    ask("No such part", "Why").is(422);
    ask("Style", " ").is(422);
    ask("Style", "<b>They have names</b>").is(200);
    ask("Style", "Again").is(422).says("not answered yet");
    ask("Kept back", "It prints d").is(200);
    assert_has(&other.read("/staff/"), &["2 requests for a regrade , 2 for you"]);
    assert_has(&ta.read("/staff/"), &["0 for you"]);
    let page = other.get("/staff/_regrades").is(200).says("&#60;b&#62;They have names").body;
    let ids = Vec::from_iter(
        page.split("name=\"request\" value=\"").skip(1).map(|it| it.split('"').next().unwrap()),
    );
    let seen = Vec::from_iter(
        page.split("name=\"seen\" value=\"").skip(1).map(|it| it.split('"').next().unwrap()),
    );
    let answer = |by: &Browser, at: usize, points| {
        by.post(
            "/staff/lab1/regrades",
            &[("request", ids[at]), ("seen", seen[at]), ("text", "Agreed"), ("points", points)],
        )
    };
    answer(&other, 0, "11").is(422);
    answer(&other, 0, "9").is(200);
    answer(&ta, 0, "2").is(422).says("has just answered");
    answer(&ta, 1, "20").is(200);
    assert_has(
        &one.read(&work("one", "lab1")),
        &["Your grade: 104 of 110", "went from 4 to 9", "went from 0 to 20"],
    );
    let changes: Value = desk.run("course gradebook . --changed --json").exits(0).json();
    let changes = changes["changes"].as_array().unwrap();
    assert_eq!(
        [each(changes, "/new"), each(changes, "/by")],
        ["84 104", "other-ta@example.edu ta@example.edu"]
    );

    // A mark on the page reaches the student with no command.
    ta.mark("lab1", "Student one", json!({ "do": "deduct", "name": "Layout", "points": "4" }))
        .unwrap();
    wait_until(|| one.read(&work("one", "lab1")).contains("Your grade: 100 of 110"));
}

#[test]
fn an_attempt_after_the_release_raises_a_grade_only_if_the_staff_accept_it() {
    let desk = course("", &[-1]);
    let server = Served::start(&desk);
    ["one", "two"].iter().for_each(|who| drop(server.submit(who, "lab1", "abc")));
    server.sign_in("ta").post("/staff/lab1/release", &[]).is(200);
    for (who, letters) in [("one", "abcd"), ("two", "a"), ("three", "abcd")] {
        server.submit(who, "lab1", letters);
    }
    assert_eq!(each(&desk.gradebook(), "/final"), "false false true");
    desk.run("holds . --assignment lab1").says("attempt 2 was handed in after the release");
    let page = || server.sign_in("one").read(&work("one", "lab1"));
    assert_has(
        &page(),
        &["Your grade: 75 of 100", "Attempt 1 counts", "only if the staff accept it"],
    );
    desk.run("holds . --assignment lab1 --accept one@example.edu");
    wait_until(|| page().contains("Your grade: 100 of 100"));
}

#[test]
fn nobody_answers_with_points_for_work_that_they_have_not_seen() {
    let desk = course("", &[-1]);
    let server = Served::start(&desk);
    let [one, ta] = ["one", "ta"].map(|who| server.sign_in(who));
    let page = work("one", "lab1");
    let minute = &in_hours(-2)[..16];
    ta.hand_in(&page, "a", &[("time", &format!("{minute}:30"))]).is(200);
    ta.read_when_done(&page);
    ta.post("/staff/lab1/release", &[]).is(200);
    one.post(&format!("{page}/regrades"), &[("part", "Shown"), ("text", "Why")]).is(200);
    let answer = |form: &str| {
        let value =
            |name| form.split(&format!("name=\"{name}\" value=\"")).nth(1)?.split('"').next();
        let [request, seen] = ["request", "seen"].map(|name| (name, value(name).unwrap()));
        ta.post("/staff/lab1/regrades", &[request, seen, ("text", "So"), ("points", "60")])
    };
    let old = ta.get("/staff/_regrades").body;
    // A time with no seconds is the end of its minute, as a deadline is.
    ta.hand_in(&page, "ab", &[("time", &minute[..10])]).is(422).says("time of day");
    ta.hand_in(&page, "ab", &[("time", minute)]).is(200);
    ta.hand_in(&page, "abc", &[("time", &in_hours(-3))]).says("not the last attempt");
    wait_until(|| one.read(&page).contains("Your grade: 50 of 100"));
    answer(&old).is(422).says("now has 50");
    answer(&ta.get("/staff/_regrades").says("50 of 75").says("Other work counts").body).is(200);
    assert_has(&one.read(&page), &["went from 50 to 60"]);
}

#[test]
fn an_extension_after_the_release_shows_nothing_hidden_and_a_released_partner_makes_a_hold() {
    let desk = course("", &[-1]);
    let server = Served::start(&desk);
    let [two, ta] = ["two", "ta"].map(|who| server.sign_in(who));
    server.submit("one", "lab1", "a");
    ta.post("/staff/lab1/release", &[]).is(200);
    let page = work("two", "lab1");
    assert_has(&two.read(&page), &["Your grade"]);
    ta.post(&format!("{page}/extension"), &[("days", "3")]).is(200);
    wait_until(|| !two.read(&page).contains("Your grade"));
    assert_eq!(server.submit("two", "lab1", "ab").max_score, 75.0);
    assert_eq!(each(&desk.gradebook(), "/final"), "true true true");
    assert!(!two.read(&page).contains("Kept back"));

    ta.post(&format!("{page}/group"), &[("partners", "one")]).is(200);
    server.submit("two", "lab1", "abcd");
    desk.run("holds .").says("handed in after the release");
}
