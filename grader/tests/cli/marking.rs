//! The marking page, and the log behind it.

use std::fs;
use std::process::Command;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::json;

use crate::marking_support::*;
use crate::support::*;

const BATCH: &str = "batch sum class --out out --roster roster.csv --no-explain";
const STYLE: &str = "[[part]]\nname = 'Style'\npoints = 5\nmanual = true\n\
                     items = [{ text = 'No comments', deduct = 1 }]\n";

/// `right` and `also-right` get 20 on the tests, and `wrong` and `also-wrong` get 10.
fn class(tables: &str) -> Desk {
    let desk = Desk::with_sum("", &format!("{STYLE}{tables}"));
    let mut roster = "Student,ID,SIS Login ID,Section,sum (7)\nPoints Possible,,,,25\n".to_owned();
    for (number, id) in ["also-right", "also-wrong", "right", "wrong"].iter().enumerate() {
        let code = if id.ends_with("right") { RIGHT_SUM.to_owned() } else { wrong_sum() };
        desk.write(&format!("class/{id}/sum.c"), format!("// By Coder{number} Sample\n{code}"));
        roster += &format!("\"Sample, Coder{number}\",10{number},{id},A,\n");
    }
    desk.write("roster.csv", roster);
    desk
}

fn graded() -> Desk {
    let desk = class("");
    desk.run(BATCH).exits(0);
    desk
}

/// The scores after an export has taken in the marks.
#[track_caller]
fn exported(desk: &Desk, folder: &str) -> Vec<f64> {
    desk.run(&format!("export canvas {folder} --allow-pending")).exits(0);
    desk.scores(folder).into_iter().map(|(_, score)| score).collect()
}

#[test]
fn every_request_needs_the_token_and_a_loopback_host_and_origin() {
    let desk = graded();
    let server = Server::start(&desk, "out");
    let (host, token) = server.host_and_token();
    for (head, status) in [
        (format!("GET /{token}/ HTTP/1.1\r\nHost: localhost:9"), 200),
        (format!("GET / HTTP/1.1\r\nHost: {host}"), 403),
        (format!("GET /app/main.js HTTP/1.1\r\nHost: {host}"), 403),
        (format!("GET /{token}0/ HTTP/1.1\r\nHost: {host}"), 403),
        (format!("GET /{token}/ HTTP/1.1\r\nHost: localhost.example.invalid"), 403),
        (format!("GET /{token}/ HTTP/1.0"), 403),
        (format!("POST /{token}/view HTTP/1.1\r\nHost: {host}\r\nOrigin: http://127.0.0.1:9"), 403),
        (format!("POST /{token}/view HTTP/1.1\r\nHost: {host}\r\nOrigin: null"), 403),
        (
            format!("POST /{token}/view HTTP/1.1\r\nHost: {host}\r\nContent-Length: 999999999999"),
            413,
        ),
        (format!("POST /{token}/view HTTP/1.1\r\nHost: {host}"), 415),
    ] {
        let (got, response) = server.send(&head, "");
        assert_eq!(got, status, "{head}");
        assert!(response.contains("default-src 'none'"), "{response}");
    }
    assert_eq!(server.get("sources/right/sum.c").0, 200);
    for path in ["../roster.csv", "sources/right/../../../roster.csv", "sources/%2e%2e/run.json"] {
        assert_eq!(server.get(path).0, 404, "{path}");
    }
}

#[test]
fn a_kill_during_saves_loses_nothing_that_was_shown_as_saved() {
    let desk = graded();
    let saved = AtomicU32::new(0);
    for round in 1..=4 {
        let server = Server::start(&desk, "out");
        std::thread::scope(|scope| {
            scope.spawn(|| {
                wait_until(|| saved.load(SeqCst) >= round * 7);
                desk.sh(&format!("kill -9 {}", server.child.id()));
            });
            let mut tab = server.open("ada", "Coder2");
            loop {
                let id = saved.load(SeqCst).to_string();
                if tab
                    .try_act(json!({ "do": "comment", "id": id, "text": format!("<{id}>") }))
                    .is_err()
                {
                    break;
                }
                saved.fetch_add(1, SeqCst);
            }
        });
    }
    exported(&desk, "out");
    let comment = desk.results("out").submissions.remove(2).comment;
    assert!((0..saved.load(SeqCst)).all(|id| comment.contains(&format!("<{id}>"))), "{comment}");
}

#[test]
fn a_save_that_the_disk_refuses_is_an_error_and_damages_nothing() {
    let desk = graded();
    let mut limited = Command::new("sh");
    let blocks = fs::metadata(desk.path("out/pathgrade.sqlite")).unwrap().len() / 512 + 16;
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" mark out --no-open");
    limited.args(["-c", &script, GRADER]).current_dir(desk.path(""));
    let server = Server::of(limited);
    let mut tab = server.open("ada", "Coder2");
    tab.score("Style", "3");
    let refused = tab.try_act(json!({ "do": "comment", "id": "a", "text": "x".repeat(19_000) }));
    assert!(refused.unwrap_err().contains("cannot write"));
    tab.score("Style", "3,5");
    assert_eq!(exported(&desk, "out")[2], 23.5);
}

#[test]
fn copies_that_are_merged_add_up_and_a_conflict_stops_the_export() {
    let desk = graded();
    desk.sh("cp -r out laptop");
    let [here, there] = ["out", "laptop"].map(|folder| Server::start(&desk, folder));
    here.open("ada", "Coder0").score("Style", "1");
    here.open("ada", "Coder1").score("Style", "2");
    there.open("ada", "Coder1").score("Style", "2");
    here.open("ada", "Coder2").score("Style", "3");
    there.open("bo", "Coder2").score("Style", "5").score("Style", "4");
    for _ in 0..2 {
        desk.run("merge laptop --out out").exits(0);
    }
    desk.run("export canvas out --allow-pending").exits(2).says("conflict").says("4 (by bo");
    let mut tab = here.open("ada", "Coder2");
    assert!(tab.try_act(json!({ "do": "finish" })).unwrap_err().contains("conflict"));
    assert_eq!(tab.view["left"], 2);
    tab.press_after("4 (by bo");
    assert_eq!(exported(&desk, "out"), [21.0, 12.0, 24.0, 10.0]);
    tab.act(json!({ "do": "undo" }));
    desk.run("export canvas out --allow-pending").exits(2).says("conflict");
    desk.run("holds out --accept right").exits(2).says("cannot be accepted");
}

#[test]
fn a_sheet_counts_alongside_and_is_replaced_only_by_a_marker_who_saw_it() {
    let desk = graded();
    let server = Server::start(&desk, "out");
    let mut unaware = server.open("ada", "Coder0");
    let sheet = "id,Style,comment\nalso-right,1,Typed\nright,2,\nwrong,3,\n";
    desk.write("out/marks-bo.csv", sheet);
    server.open("ada", "Coder2").score("Style", "4");
    assert_eq!(exported(&desk, "out"), [21.0, 10.0, 24.0, 13.0]);
    desk.run("export canvas out --allow-pending").says("which replaces 2 (in marks-bo.csv)");
    unaware.score("Style", "5");
    desk.run("export canvas out --allow-pending").exits(2).says("1 (in marks-bo.csv)");
    assert!(unaware.press_after("5 (by ada").html("marks").contains("Typed"));
    assert_eq!(exported(&desk, "out")[0], 25.0);
    assert_eq!(desk.read("out/marks-bo.csv"), sheet);
    desk.edit("out/marks-bo.csv", "right,2", "right,2.5");
    desk.run("export canvas out --allow-pending").exits(2).says("conflict");
}

#[test]
fn a_pair_is_marked_once_but_for_each_persons_part() {
    let desk = class("[[part]]\nname = 'Answers'\npoints = 4\nmanual = true\neach_person = true");
    desk.write("pairs.csv", "right,wrong\n");
    desk.run(&format!("{BATCH} --groups pairs.csv")).exits(0);
    let server = Server::start(&desk, "out");
    let mut tab = server.open("ada", "Coder3");
    assert_eq!(tab.view["total"], 3);
    tab.score("Style", "2").score("Answers", "1").act(json!({ "do": "finish" }));
    assert_eq!(exported(&desk, "out")[2..], [23.0, 26.0]);
    let hidden = json!({ "student": tab.view["student"], "scope": { "hides_names": true } });
    let view = server.post("view", hidden).unwrap().to_string();
    assert!(!view.contains("Sample") && view.contains("b</span>"), "{view}");
}

#[test]
fn overrides_deductions_and_extensions_count_and_can_be_undone() {
    let desk = class("[late]\ndeadline = '2026-03-01 23:59 UTC'\npenalty = 2");
    desk.write("roster.csv", "id,name,submitted\nright,Coder2,2026-03-04 12:00\n");
    desk.run(BATCH).exits(0);
    let server = Server::start(&desk, "out");
    let mut tab = server.open("ada", "Coder2");
    let score = || {
        desk.run("export gradescope out --only right --allow-pending").exits(0);
        desk.scores("out")[2].1
    };
    let steps = [
        (json!({ "do": "finish" }), 19.0),
        (json!({ "do": "extend", "days": "2" }), 23.0),
        (json!({ "do": "deduct", "name": "No Makefile", "points": "0.5" }), 22.5),
        (
            json!({ "do": "override", "part": "Tests", "points": "15", "reason": "Hard-coded" }),
            17.5,
        ),
    ];
    for (action, expected) in &steps {
        tab.act(action.clone());
        assert_eq!(score(), *expected, "{action}");
    }
    let page = desk.read("out/feedback/right.html");
    assert!(
        ["Hard-coded", "No Makefile", "extension of 2 days"].iter().all(|it| page.contains(it))
    );
    for (_, expected) in steps.iter().rev() {
        assert_eq!(score(), *expected);
        tab.act(json!({ "do": "undo" }));
    }
    for refused in [
        json!({ "do": "undo" }),
        json!({ "do": "score", "part": "Style", "points": "6" }),
        json!({ "do": "score", "part": "Style", "points": "NaN" }),
        json!({ "do": "override", "part": "Tests", "points": "21", "reason": "More" }),
        json!({ "do": "override", "part": "Tests", "points": "1", "reason": " " }),
        json!({ "do": "deduct", "name": "Style", "points": "1" }),
    ] {
        assert!(tab.try_act(refused.clone()).is_err(), "{refused}");
    }
}

#[test]
#[ignore = "slow"]
fn a_patch_is_regraded_and_is_not_a_resubmission() {
    let desk = class("");
    let broken = RIGHT_SUM.replace("+= n;", "+= n");
    desk.write("class/wrong/sum.c", &broken);
    desk.run(BATCH).exits(0);
    let server = Server::start(&desk, "out");
    let mut tab = server.open("bo", "Coder3");
    let patch =
        json!({ "do": "patch", "file": "sum.c", "text": RIGHT_SUM, "reason": "A semicolon" });
    tab.score("Style", "5").act(patch);
    let case =
        server.post("case", json!({ "student": tab.view["student"], "name": "Tests/negative" }));
    assert!(case.unwrap().as_str().unwrap().contains("Input\n5 -7\n"));
    assert_eq!(exported(&desk, "out")[3], 25.0);
    let result = desk.results("out").submissions.remove(3);
    assert_eq!((result.flags.len(), result.patch.unwrap().by.as_str()), (0, "bo"));
    assert_eq!(desk.read("out/sources/wrong/sum.c"), broken);

    desk.write("sum/cases/positive.out", "4\n");
    desk.run(BATCH).exits(0);
    desk.run("holds out --accept class").exits(0);
    assert_eq!(exported(&desk, "out")[3], 15.0);
    desk.write("class/wrong/sum.c", "?");
    desk.run(BATCH).exits(0).says("resubmitted after sum.c was patched");
    desk.run("holds out --accept wrong").exits(0);
    assert_eq!(exported(&desk, "out")[3], 5.0);
}

#[test]
fn after_a_resubmission_a_comment_follows_its_line_or_says_that_it_has_gone() {
    let desk = graded();
    let server = Server::start(&desk, "out");
    let mut tab = server.open("ada", "Coder3");
    let [include, sum] = [tab.lines(2, 2), tab.lines(3, 3)];
    tab.act(json!({ "do": "comment", "id": "a", "text": "Stays", "lines": include }));
    tab.act(json!({ "do": "comment", "id": "b", "text": "Loses its line", "lines": sum }));
    tab.score("Style", "3");
    desk.write("class/wrong/sum.c", format!("\n\n\n{RIGHT_SUM}"));
    desk.run(BATCH).exits(0).says("resubmitted after it was marked");
    let comments = desk.results("out").submissions.remove(3).annotated.remove(0).comments;
    let places: Vec<_> = comments.iter().map(|it| (it.line, it.gone.is_some())).collect();
    assert_eq!(places, [(3, true), (4, false)]);
    assert!(desk.read("out/feedback/wrong.html").contains("That line has gone"));

    let mut tab = server.open("ada", "Coder3");
    assert!(
        tab.html("notes").contains("That line has gone")
            && tab.html("marks").contains("resubmitted")
    );
    tab.act(json!({ "do": "confirm" }));
    exported(&desk, "out");
    assert!(desk.results("out").submissions[3].flags.is_empty());
}

#[test]
#[ignore = "slow"]
fn an_item_outlives_its_suite_and_a_mark_for_a_lost_part_is_held() {
    let desk = graded();
    let server = Server::start(&desk, "out");
    let mut tab = server.open("ada", "Coder2");
    tab.item("No comments", true);
    for (old, new, score) in [("deduct = 1", "deduct = 2", 23.0), ("No comments", "Other", 24.0)] {
        desk.edit("sum/assignment.toml", old, new);
        desk.run("export canvas out --allow-pending").exits(2).says("the suite has changed");
        desk.run(BATCH).exits(0);
        assert_eq!(exported(&desk, "out")[2], score);
    }
    desk.run("init sum kit --public").exits(0);
    assert!(!desk.read("kit/pathgrade-kit/assignment.toml").contains("Other"));
    desk.edit("sum/assignment.toml", "'Style'", "'Layout'");
    desk.run(BATCH).exits(0);
    assert_eq!(exported(&desk, "out")[2], 24.0);
    desk.edit("sum/assignment.toml", "'Layout'\npoints = 5", "'Report'\npoints = 6");
    desk.run(BATCH).exits(0).says("Layout is not a manual part");
    assert_eq!(desk.holds("out"), ["right marks"]);
    server.open("ada", "Coder2").press_after("not a manual part");
    assert!(desk.holds("out").is_empty());
    assert_eq!(desk.scores("out")[2].1, 20.0);
}

#[test]
fn a_merge_keeps_the_shards_logs() {
    let desk = class("");
    for shard in [1, 2] {
        desk.run(&format!("{} --shard {shard}/2", BATCH.replace(" out ", &format!(" s{shard} "))))
            .exits(0);
    }
    let server = Server::start(&desk, "s1");
    server.open("ada", "Coder0").score("Style", "2");
    desk.run("merge s1 s2 --out all").exits(0);
    assert_eq!(exported(&desk, "all")[0], 22.0);
    server.open("ada", "Coder0").score("Style", "3");
    desk.run("export canvas all --allow-pending").exits(2).says("grader merge");
}
