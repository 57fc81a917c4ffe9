//! Groups that students make, and that the staff change.

use super::*;

fn pair(server: &Served, who: &str, action: &str, other: &str) -> Reply {
    server
        .sign_in(who)
        .post(&(work(who, "lab1") + "/partners"), &[(action, &format!("{other}@example.edu"))])
}

#[test]
fn partners_who_both_agree_share_their_attempts_and_the_last_one_counts() {
    let desk = course("", &[48]);
    desk.set("lab1", "group_size = 2");
    let server = Served::start(&desk);
    server.submit("two", "lab1", "abcd");
    pair(&server, "one", "accept", "two").is(422).says("no longer stands");
    pair(&server, "one", "invite", "one").is(422);
    pair(&server, "one", "invite", "ta").is(422).says("no student");
    pair(&server, "one", "invite", "TWO").is(200);
    pair(&server, "one", "invite", "three").is(422).says("at most 2");
    pair(&server, "three", "invite", "two").is(200);
    assert!(!server.sign_in("one").read(&work("one", "lab1")).contains("Attempt 1"));
    pair(&server, "two", "accept", "one").is(200);
    pair(&server, "two", "accept", "three").is(422);
    pair(&server, "two", "cancel", "one").is(200);
    assert_has(
        &server.sign_in("one").read(&work("one", "lab1")),
        &["Attempt 1 counts", "from Student two", "You work with Student two"],
    );
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "100 null 100");
    server.try_submit("one", "lab1", "ab").says("Attempt 2");
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "50 null 50");

    // The staff part them, and each attempt goes with whoever handed it in.
    let regroup = |who, partners| {
        server.sign_in("ta").post(&(work(who, "lab1") + "/group"), &[("partners", partners)])
    };
    regroup("one", "nobody").is(422);
    regroup("one", "Student three").is(200);
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "50 50 100");
    regroup("one", "").is(200);
    assert_eq!(desk.holds("."), ["three roster"]);
}

#[test]
fn after_the_deadline_only_the_staff_make_groups_and_an_extension_is_the_whole_groups() {
    let desk = course("[late]\npenalty = '10%'\nextensions.two = '3 days'", &[-30]);
    desk.set("lab1", "group_size = 2");
    let server = Served::start(&desk);
    server.submit("one", "lab1", "abcd");
    pair(&server, "one", "invite", "two").is(422).says("too late");
    pair(&server, "two", "invite", "one").is(200);
    pair(&server, "one", "accept", "two").is(422).says("too late");
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "80 0 null");
    server.sign_in("ta").post(&(work("one", "lab1") + "/group"), &[("partners", "two")]).is(200);
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "100 0 100");
    // The work of one who leaves still counts for their partner.
    desk.edit("roster.csv", "one,Student one,one@example.edu\n", "");
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "0 100");
}

#[test]
fn joining_a_partner_lowers_no_score_and_the_staff_choose_under_either_name() {
    let desk = course("", &[48]);
    desk.set("lab1", "group_size = 2");
    let server = Served::start(&desk);
    for (who, letters) in [("one", "abcd"), ("two", "abc"), ("one", "a")] {
        server.submit(who, "lab1", letters);
    }
    pair(&server, "one", "invite", "two").is(200);
    pair(&server, "two", "accept", "one").is(200);
    assert_has(&server.sign_in("one").read(&work("one", "lab1")), &["Attempt 2 counts"]);
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "75 null 75");
    server.submit("one", "lab1", "ab");
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "50 null 50");
    desk.run("attempts . two@example.edu --use 1").exits(0);
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "100 null 100");
}
