//! Receipts, lateness, limits, and the grades that come of them.

use super::*;

#[test]
fn submit_gives_a_receipt_and_the_result_and_remembers_its_link() {
    let desk = course("", &[48]);
    desk.write("lab1/assignment.toml", suite("lab1", 100, "[evidence]\nrequired = ['README*']"));
    let server = Served::start(&desk);
    desk.write("work/main.letters", "ab");
    desk.write("work/.git/config", "not work");
    server.run_submit("lab1 work").exits(2).says("give --link");
    let ran = server.run_submit(&format!("lab1 work --link {}", server.links["one"])).exits(1);
    let ran = ran
        .says("as one@example.edu: main.letters\n")
        .says("Attempt 1 has the receipt")
        .says("It is on time");
    ran.says("warning: README* is missing").says("Shown/has c").says("one: 50 of 75");
    desk.write("work/main.letters", "abc");
    server.run_submit("work").exits(0).says("Attempt 2").says("one: 75 of 75");
    desk.write("only-notes.zip", zip(&[("README.md", b"Mine")]));
    server
        .run_submit("LAB1 only-notes.zip")
        .says("it has no source code")
        .says("it lacks main.letters");
    server.run_submit("lab9 work").exits(2).says("it has \"lab1\"");
    server
        .run_submit(&format!("lab1 work --link {}", server.links["ta"]))
        .exits(2)
        .says("the staff's");
    desk.run("attempts . one@example.edu").exits(0).says("3");
}

#[test]
fn the_last_attempt_on_time_counts_and_every_command_sees_it_with_no_batch() {
    let desk = course("", &[48]);
    let mut server = Served::start(&desk);
    for (who, letters) in [("one", "abcd"), ("one", "ad"), ("two", "abcd")] {
        server.submit(who, "lab1", letters);
    }
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "50 null 100");
    let page = server.sign_in("one").read(&work("one", "lab1"));
    assert_has(&page, &["Attempt 2 counts", "25 of 75", "75 of 75", "are provisional"]);
    server.kill();
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "50 null 100");
    assert_eq!(each(&desk.gradebook(), "/status/lab1"), "graded awaited graded");
    assert_eq!(
        desk.scores("grades/lab1"),
        scores([("one@example.edu", 50.0), ("two@example.edu", 100.0)])
    );
    // With the server stopped, a new deadline is still applied to the time of each receipt.
    desk.edit("course.toml", "due = \"20", "late.penalty = '10%'\ndue = '2020-01-01'\n# \"20");
    assert_eq!(each(&desk.gradebook(), "/final"), "false false false");
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "0 0 0");
}

#[test]
fn lateness_is_told_at_once_and_slip_days_are_spent_through_the_term() {
    let desk =
        course("[late]\nslip_days = 3\npenalty = '10%'\nlast_day = '5 days'", &[-200, -30, -29]);
    let server = Served::start(&desk);
    let (one, ta) = (server.sign_in("one"), server.sign_in("ta"));
    server
        .try_submit("one", "lab1", "abcd")
        .says("9 days late, which is too late to earn anything");
    server
        .try_submit("one", "lab2", "abcd")
        .says("2 days late, which takes 2 of your 3 slip days.");
    let price =
        "2 days late, which takes 1 of your 1 slip day and costs up to 10 of its 100 points";
    assert_has(&one.read(&work("one", "lab3")), &[price]);
    server.try_submit("one", "lab3", "abcd").says(price);
    assert_has(
        &one.read("/students/one/"),
        &["You have 0 of your 3 slip days left", "provisional"],
    );
    let scores = |path| each(&desk.gradebook(), path);
    assert_eq!(
        [scores("/scores/lab1"), scores("/scores/lab2"), scores("/scores/lab3")],
        ["0 0 0", "100 null null", "90 null null"]
    );

    ta.post(&(work("one", "lab2") + "/extension"), &[("days", "two")]).is(422);
    ta.post(&(work("one", "lab2") + "/extension"), &[("days", "2")]).is(200);
    assert_has(&one.read("/students/one/"), &["You have 1 of your 3"]);
    one.hand_in(&work("one", "lab1"), "abc", &[("time", &in_hours(-201))])
        .is(422)
        .says("only the staff");
    ta.hand_in(&work("one", "lab1"), "abc", &[("time", &in_hours(1))]).is(422).says("not come yet");
    ta.hand_in(&work("one", "lab1"), "abc", &[("time", &in_hours(-201))]).is(200);
    assert_has(&one.read_when_done(&work("one", "lab1")), &["Attempt 1 counts", "from the staff"]);
    assert_eq!([scores("/scores/lab1"), scores("/scores/lab3")], ["75 0 0", "100 null null"]);
}

#[test]
fn a_deadline_is_judged_by_the_receipt_however_long_the_queue_is() {
    let desk = course("late.penalty = 'not accepted'", &[48]);
    let mut server = Served::start(&desk);
    let one = server.sign_in("one");
    one.hand_in(&work("one", "lab1"), "abcd", &[]).is(200);
    server.kill();
    // The deadline is the second of the receipt, and a new suite has it graded only afterwards.
    let due = in_hours(0);
    wait_until(|| in_hours(0) != due);
    desk.edit("course.toml", "due = \"20", &format!("due = '{due}'\n# \"20"));
    desk.edit("lab1/assignment.toml", "has a", "has an a");
    server.restart();
    server.try_submit("two", "lab1", "abcd").says("too late");
    assert_has(&one.read_when_done(&work("one", "lab1")), &["It is on time"]);
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "100 0 0");
}

#[test]
fn a_days_limit_leaves_out_what_the_server_failed_to_grade_and_what_the_staff_hand_in() {
    let desk = course("attempts_per_day = 2", &[48]);
    let language =
        "language = [{ name = 'Lost', endings = ['lost'], run = 'no-such-tool {main}' }, ";
    desk.edit("lab1/assignment.toml", "language = [", language);
    let server = Served::start(&desk);
    let (one, page) = (server.sign_in("one"), work("one", "lab1"));
    desk.write("lost/main.lost", "abc");
    server
        .run_submit(&format!("lab1 lost --link {}", server.links["one"]))
        .exits(2)
        .says("not your fault");
    server.sign_in("ta").hand_in(&page, "a", &[]).is(200);
    let first = one.hand_in(&page, "ab", &[("id", "same")]).receipt();
    assert_eq!(one.hand_in(&page, "ab", &[("id", "same")]).receipt(), first);
    server.try_submit("one", "lab1", "abc").exits(0).says("0 attempts left today");
    server.try_submit("one", "lab1", "abcd").exits(2).says("the limit is 2 attempts a day");
    server.try_submit("two", "lab1", "abc").exits(0);
}

#[test]
fn an_assignment_is_hidden_until_it_opens_and_a_download_counts_beside_the_server() {
    let desk = course("", &[48, 96]);
    desk.set("lab1", "submissions = 'in'\ntimes = 'times.csv'");
    desk.set("lab2", &format!("opens = '{}'", in_hours(24)));
    for id in ["one", "two"] {
        desk.write(&format!("in/{id}/main.letters"), "a");
    }
    desk.write("times.csv", format!("id,submitted\none,{0}\ntwo,{0}\n", in_hours(-1)));
    let server = Served::start(&desk);
    server.try_submit("one", "lab2", "abc").exits(2).says("no assignment \"lab2\"");
    server.sign_in("one").hand_in(&work("one", "lab2"), "abc", &[]).is(404);
    server.try_submit("one", "lab1", "abcd").says("Attempt 2");
    server.submit("three", "lab1", "ab");
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "100 50 25");
    // Their id changes once the download has a folder of theirs, and their attempt follows.
    desk.write("in/three/main.letters", "");
    desk.write("times.csv", desk.read("times.csv") + &format!("three,{}\n", in_hours(-2)));
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "100 50 25");
}
