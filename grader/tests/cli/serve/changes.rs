//! Files that change while the server runs, and time in which it does not.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::*;

#[test]
fn a_broken_file_leaves_the_course_running_even_after_a_restart_and_a_good_one_takes_effect() {
    let desk = course("", &[48]);
    let mut server = Served::start(&desk);
    let (one, ta) = (server.sign_in("one"), server.sign_in("ta"));
    server.submit("one", "lab1", "abx");
    for (path, old, new, why) in [
        ("course.toml", "format = 1", "format = one", "goes on as it was"),
        ("lab1/assignment.toml", "points = 75", "points = many", "its last good suite"),
        (
            "lab1/assignment.toml",
            "judge =",
            "reference = 'main.letters'\njudge =",
            "the reference fails it",
        ),
    ] {
        desk.write("lab1/main.letters", "abd");
        desk.edit(path, old, new);
        wait_until(|| ta.read("/staff/").contains(why));
        assert_eq!(server.submit("two", "lab1", "abc").score, 75.0);
        server.restart();
        assert_has(&ta.read("/staff/"), &[why]);
        assert_eq!(server.submit("two", "lab1", "bc").score, 50.0);
        desk.edit(path, new, old);
        wait_until(|| !ta.read("/staff/").contains(why));
    }
    desk.edit("lab1/assignment.toml", "stdout_contains = \"c\"", "stdout_contains = \"x\"");
    wait_until(|| one.read(&work("one", "lab1")).contains("75 of 75"));
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "75 null 25");
    assert_eq!(desk.holds("."), [""; 0]);
}

#[test]
fn no_grade_leaves_while_a_change_to_the_course_cannot_be_read() {
    let desk = course("late.penalty = '10%'", &[-2]);
    let server = Served::start(&desk);
    let ta = server.sign_in("ta");
    server.submit("one", "lab1", "abcd");
    ta.get("/staff/gradebook.csv").is(200);
    desk.set("lab1", "late.extensions = { once = '2 days' }");
    ta.post("/staff/lab1/release", &[]).is(422).says("has not taken effect");
    assert_has(&ta.read("/staff/lab1/export"), &["0 of 1"]);
    ta.post("/staff/lab1/release", &[("final_only", "on")]).says("Released to 0 students");
    desk.edit("course.toml", "once = '2 days'", "one = '1 hour'");
    ta.post("/staff/lab1/release", &[]).says("Released to 3 students");
}

#[test]
fn submit_waits_for_a_restart_and_one_that_spans_a_deadline_holds_its_grades() {
    let desk = course("", &[48, 49]);
    let mut server = Served::start(&desk);
    server.submit("one", "lab2", "abcd");
    server.kill();
    desk.write("work/main.letters", "abcd");
    let mut command = desk.command(&format!("submit lab1 work --link {}", server.links["one"]));
    command.env("XDG_CONFIG_HOME", desk.path(".config")).stdout(Stdio::null());
    let mut waiting = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(waiting.stderr.take().unwrap()).lines();
    assert_has(&said.next().unwrap().unwrap(), &["Trying for two minutes"]);
    let now = Timestamp::now();
    desk.write("grades/.serving", (now.as_second() - 20).to_string());
    let due = (now - 5.seconds()).strftime("%F %T");
    desk.edit("course.toml", "\"lab1\"\ndue = ", &format!("'lab1'\ndue = '{due}'\n# "));
    server.restart();
    assert!(waiting.wait().unwrap().success());
    assert_eq!(desk.holds("."), ["class outage"]);
}

#[test]
fn an_outage_just_before_a_deadline_holds_the_grades_until_the_staff_extend_it() {
    let desk = course("late.penalty = '10%'", &[-1, 48]);
    let mut server = Served::start(&desk);
    server.submit("one", "lab1", "abcd");
    server.submit("one", "lab2", "abcd");
    server.restart();
    assert_eq!(desk.holds("."), [""; 0]);
    server.kill();
    desk.write("grades/.serving", (Timestamp::now().as_second() - 2 * 3600).to_string());
    assert_eq!(desk.holds("."), ["class outage"]);
    server.restart();
    assert_eq!(desk.holds("."), ["class outage"]);
    assert_eq!(each(&desk.gradebook(), "/final"), "false false false");
    desk.run("course release . lab1").exits(2).says("the server took no work");
    desk.set("lab1", "late.extensions = { one = '1 day', two = '1 day', three = '1 day' }");
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "100 null null");
    assert_eq!(desk.holds("."), [""; 0]);
}

#[test]
fn a_course_has_one_server_and_one_that_cannot_start_says_why() {
    let desk = course("", &[48]);
    desk.edit("lab1/assignment.toml", "points = 75", "points = many");
    desk.run("serve . --port 0").exits(2).says("takes no work yet");
    desk.edit("lab1/assignment.toml", "points = many", "points = 75");
    let server = Served::start(&desk);
    server.stranger().get("/health").is(200);
    desk.run("serve . --port 0").exits(2).says("another `grader serve`");
    desk.run("serve lab1 --port 0").exits(2).says("has no course.toml");
}
