//! Before the release, work that differs only in its hidden results looks the same in every way.

use super::*;

/// All that a student can read, without what is only theirs.
fn all_seen_by(server: &Served, who: &str) -> String {
    let browser = server.sign_in(who);
    let pages = [work(who, "lab1"), work(who, "lab2"), format!("/students/{who}/")];
    let text = pages.map(|page| browser.read_when_done(&page)).join("\n").replace(who, "WHO");
    regex::Regex::new(r"[0-9a-f]{12}|\d\d:\d\d:\d\d").unwrap().replace_all(&text, "").into_owned()
}

#[test]
fn neither_the_attempt_that_counts_nor_the_slip_days_give_a_hidden_score_away() {
    let desk = course("[late]\nslip_days = 2\npenalty = '10%'", &[-30, -29]);
    let server = Served::start(&desk);
    let ta = server.sign_in("ta");
    // Only the hidden case makes the late attempt better, and so worth the slip days.
    let results = [("two", "abcd"), ("three", "abcx")].map(|(who, late)| {
        ta.hand_in(&work(who, "lab1"), "abc", &[("time", &in_hours(-31))]).is(200);
        let results = [server.try_submit(who, "lab1", late), server.try_submit(who, "lab2", "abc")];
        results.map(|ran| ran.exits(0).stdout.replace(who, "WHO"))
    });
    assert_eq!(results[0], results[1]);
    assert_eq!(all_seen_by(&server, "two"), all_seen_by(&server, "three"));
    assert!(!all_seen_by(&server, "two").contains("Kept back"));
    assert_eq!(each(&desk.gradebook(), "/slip_days/lab1"), "- - 2");

    // The penalty in the later lab shows how many days the earlier one took.
    desk.run("course release . lab2 --final-only").exits(0).says("their earlier late work");
    assert_eq!(all_seen_by(&server, "two"), all_seen_by(&server, "three"));
    assert!(!desk.run("export moodle . --final-only").exits(0).stdout.contains("55"));

    desk.run("course release . lab1").exits(0);
    assert_has(
        &all_seen_by(&server, "two"),
        &["Your grade: 100 of 100", "Your grade: 55 of 100", "Attempt 2 counts", "You have 0 of"],
    );
    assert_has(
        &all_seen_by(&server, "three"),
        &["Your grade: 75 of 100", "Attempt 1 counts", "hidden case 1"],
    );
}

#[test]
fn a_course_can_show_the_hidden_score_or_the_verdicts_and_no_mark_shows_before_the_release() {
    let desk = course("show_hidden = 'score'", &[48, 49]);
    desk.set("lab2", "show_hidden = 'verdicts'");
    desk.write("lab1/assignment.toml", suite("lab1", 100, STYLE));
    let server = Served::start(&desk);
    let scored =
        server.try_submit("one", "lab1", "abc").exits(1).json::<pathgrade::SubmissionResult>();
    assert_eq!((scored.score, scored.max_score, scored.cases.len()), (75.0, 110.0, 3));
    let judged = server.submit("one", "lab2", "abc");
    assert_eq!(
        (&*judged.cases[3].name, judged.cases[3].verdict),
        ("hidden case 1", pathgrade::Verdict::WrongAnswer)
    );
    let before = all_seen_by(&server, "one");
    assert_has(&before, &["its cases are hidden until the release"]);
    for action in [
        serde_json::json!({ "do": "score", "part": "Style", "points": "7" }),
        serde_json::json!({ "do": "override", "part": "Shown", "points": "1", "reason": "Copied" }),
        serde_json::json!({ "do": "comment", "id": "1", "text": "Well named" }),
    ] {
        server.sign_in("ta").mark("lab1", "Student one", action).unwrap();
    }
    assert_eq!(all_seen_by(&server, "one"), before);
    server.sign_in("one").get("/students/one/released/feedback/lab1.html").is(404);
}

#[test]
fn a_failing_input_is_hunted_for_a_visible_failure_and_for_a_hidden_one_only_after_the_release() {
    let desk = course("", &[48]);
    let suite = "format = 1\nname = 'sum'\nprogram = 'sum'\njudge = 'tokens'\nreference = 'sum.sh'\n\
                 [[part]]\nname = 'Shown'\npoints = 1\ncases = '*.in'\n\
                 generate = [{ count = 0, program = 'gen.sh', args = ['{seed}'] }]\n\
                 [[part]]\nname = 'Kept back'\npoints = 1\nhidden = true\ncases = 'hidden/*.in'\n";
    let right = "read a b; echo $((a + b))\n";
    for (path, text) in [
        ("assignment.toml", suite),
        ("sum.sh", right),
        ("gen.sh", "echo $(($1 % 7 - 3)) 1\n"),
        ("1.in", "1 2\n"),
        ("1.out", "3\n"),
        ("hidden/1.in", "-70 5\n"),
        ("hidden/1.out", "-65\n"),
    ] {
        desk.write(&format!("lab1/{path}"), text);
    }
    let server = Served::start(&desk);
    let submit = |who: &str, code: &str| -> pathgrade::SubmissionResult {
        desk.write("work/sum.sh", code);
        server.run_submit(&format!("lab1 work --json --link {}", server.links[who])).json()
    };
    let drops_signs = "read a b; echo $((${a#-} + b))\n";
    assert!(submit("one", "echo 0\n").explanation.is_some());
    assert_eq!(submit("two", drops_signs), submit("two", right));
    assert!(submit("two", drops_signs).explanation.is_none());
    // A batch hunts with all that it knows, and the student still sees none of that.
    desk.run("course grade .").exits(0);
    assert!(desk.results("grades/lab1").submissions[1].explanation.is_some());
    assert!(submit("two", drops_signs).explanation.is_none());
    desk.run("course release . lab1").exits(0);
    assert!(submit("two", drops_signs).explanation.is_some());
}
