//! A server that is killed under load, and a backup that is taken under it. `make bench` has a large one.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, sleep};
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::*;

const STUDENTS: [&str; 3] = ["one", "three", "two"];

/// Hands in until `is_over`, and returns each receipt. `who` also gets their last work in `class/`.
fn keep_handing_in(
    desk: &Desk,
    browser: &Browser,
    who: &str,
    seed: u64,
    is_over: &AtomicBool,
) -> Vec<String> {
    let (mut random, mut receipts) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
    while !is_over.load(Relaxed) && receipts.len() < 25 {
        let letters = String::from_iter("abcd".chars().filter(|_| random.random()))
            + &receipts.len().to_string();
        let mut sent = std::iter::repeat_with(|| {
            browser.hand_in(&work(who, "lab1"), &letters, &[("id", &letters)])
        });
        let answered = sent.find(|reply| {
            !reply.body.is_empty() || {
                sleep(Duration::from_millis(20));
                false
            }
        });
        receipts.push(answered.unwrap().receipt());
        desk.write(&format!("class/{who}/main.letters"), letters);
        sleep(Duration::from_millis(random.random_range(0..150)));
    }
    receipts
}

#[test]
fn no_receipt_or_mark_is_lost_to_a_kill_and_the_grades_are_those_of_a_batch() {
    let (desk, elsewhere) = (course("", &[48]), Desk::new());
    let mut server = Served::start(&desk);
    let (browsers, ta) = (STUDENTS.map(|who| server.sign_in(who)), server.sign_in("ta"));
    let early = browsers[0].hand_in(&work("one", "lab1"), "a", &[]).receipt();
    let (is_over, mut random) = (AtomicBool::new(false), ChaCha8Rng::seed_from_u64(30));
    let (receipts, comments) = thread::scope(|scope| {
        let students = [0, 1, 2].map(|at| {
            let (desk, browser, is_over) = (&desk, &browsers[at], &is_over);
            scope.spawn(move || keep_handing_in(desk, browser, STUDENTS[at], at as u64, is_over))
        });
        let marker = scope.spawn(|| {
            let texts = (0..)
                .map(|number| format!("Remark {number}."))
                .take_while(|_| !is_over.load(Relaxed));
            let is_saved = |text: &String| {
                sleep(Duration::from_millis(50));
                ta.mark("lab1", "Student one", json!({ "do": "comment", "id": text, "text": text }))
                    .is_some()
            };
            Vec::from_iter(texts.filter(is_saved))
        });
        for kill in 0..6 {
            sleep(Duration::from_millis(random.random_range(0..500)));
            if kill == 3 {
                desk.run(&format!("course backup . {}", elsewhere.path("copy").display())).exits(0);
            }
            server.restart();
        }
        is_over.store(true, Relaxed);
        (students.map(|it| it.join().unwrap()), marker.join().unwrap())
    });
    for ((who, browser), receipts) in STUDENTS.iter().zip(&browsers).zip(receipts) {
        // Nothing but the server's own search has to bring the grades about.
        browser.read_when_done(&work(who, "lab1"));
        let page = browser.get(&work(who, "lab1")).body;
        assert_eq!(page.matches("/files.zip").count(), receipts.len() + usize::from(*who == "one"));
        receipts.iter().for_each(|receipt| assert_has(&page, &[receipt]));
    }
    desk.run("batch lab1 class --out out --no-explain").exits(0);
    let expected = Vec::from_iter(desk.scores("out").iter().map(|(_, score)| score.to_string()));
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), expected.join(" "));
    let comment = desk.results("grades/lab1").submissions.remove(0).comment;
    comments.iter().for_each(|text| assert_has(&comment, &[text]));

    desk.run("course backup . inside").exits(2).says("outside the course");
    drop(server);
    desk.sh("rm -r grades lab1");
    let restored = Served::of(&elsewhere, elsewhere.command("serve copy --port 0"), "copy");
    restored.sign_in("one").get(&format!("{}?attempt={early}", work("one", "lab1"))).is(200);
    assert_eq!(restored.submit("two", "lab1", "abcd").score, 75.0);
    elsewhere.run("holds copy").exits(0).says("No grade is held");
}
