//! What an action means when it is late, repeated or beside another marker's, and the team's pages.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::browser::class_of_six;
use crate::marking_support::*;
use crate::support::*;
use model::SubmissionResult;

fn result(desk: &Desk, place: usize) -> SubmissionResult {
    desk.holds("out");
    desk.results("out").submissions.remove(place)
}

fn style(desk: &Desk) -> Option<f64> {
    let part = result(desk, 0).parts.remove(1);
    part.reason.is_none().then_some(part.score)
}

#[test]
fn items_from_two_markers_add_up_and_a_typed_score_is_never_changed_unseen() {
    let desk = class_of_six();
    let server = Server::start(&desk, "out");
    let [mut one, mut other] = ["ada", "bo"].map(|name| server.open(name, "Coder A"));
    let mut unaware = server.open("cy", "Coder A");
    one.item("No comments", true);
    other.item("No comments", true).item("Magic", true);
    assert_eq!(style(&desk), Some(3.5));
    other.item("No comments", false).item("Magic", false);
    assert_eq!(style(&desk), None);
    other.item("Magic", true).act(json!({ "do": "finish" })).item("Magic", false);
    assert_eq!(style(&desk), Some(5.0));

    other.score("Style", "3");
    assert!(unaware.item("No comments", true).html("said").contains("bo has just set Style to 3"));
    assert_eq!(desk.holds("out"), ["coder-a conflict"]);
    unaware.act(json!({ "do": "undo" }));
    assert_eq!((style(&desk), desk.holds("out")), (Some(3.0), vec![]));
}

#[test]
fn bonuses_add_and_deductions_with_one_reason_share_a_maximum() {
    let desk = class_of_six();
    let server = Server::start(&desk, "out");
    let mut tab = server.open("ada", "Coder A");
    let add =
        |kind, name, points| json!({ "do": kind, "name": name, "points": points, "adds": true });
    tab.act(json!({ "do": "finish" }));
    for (action, score) in [
        (add("deduct", "Tests of their own", "+2"), 31.0),
        (add("bonus", "tests of  their own", "1"), 32.0),
        (add("deduct", "format", "1"), 31.0),
        (add("deduct", "FORMAT", "-1.5"), 29.5),
    ] {
        tab.act(action);
        assert_eq!(result(&desk, 0).score, score);
    }
    for refused in [
        add("deduct", "Format ", "1"),
        add("bonus", "Format", "1"),
        add("bonus", "Neat", "-1"),
        add("deduct", "Tests of their own", "1"),
        add("bonus", "style", "1"),
        json!({ "do": "score", "part": "Style", "points": "+2" }),
    ] {
        assert!(tab.try_act(refused.clone()).is_err(), "{refused}");
    }
    assert!(desk.read("out/feedback/coder-a.html").contains("+3"));
    assert!(desk.read("out/grades.csv").lines().nth(1).unwrap().ends_with(",3"));
    let sent: Value = desk.run("export gradescope out --only coder-a").exits(0).json();
    let tests = sent["tests"].as_array().unwrap().iter();
    assert_eq!(tests.filter_map(|test| test["score"].as_f64()).sum::<f64>(), 29.5);
    assert!(desk.run("export canvas out --only coder-a").stdout.contains(",29.5"));

    desk.run("batch sum later --out out --no-explain").exits(0).says("Tests of their own (+3)");
}

#[test]
fn a_rules_deduction_is_in_the_panel_and_is_not_replaced_by_another() {
    let manual = "[[part]]\nname = 'Style'\npoints = 5\nmanual = true\n";
    let rule = "[[rule]]\nname = 'No stdio'\nforbid_includes = ['stdio.h']\ndeduct = 2";
    let desk = Desk::with_sum("", &format!("{manual}{rule}"));
    desk.write("class/breaks-rule/sum.c", RIGHT_SUM);
    desk.run("batch sum class --out out --no-explain").exits(0);
    let server = Server::start(&desk, "out");
    let mut tab = server.open("ada", "breaks-rule");
    assert!(tab.html("marks").contains("<strong>-2</strong> No stdio"));
    let add =
        |points| json!({ "do": "deduct", "name": "no stdio", "points": points, "adds": true });
    assert!(tab.try_act(add("1")).unwrap_err().contains("already takes 2"));
    tab.act(add("0"));
    assert_eq!(result(&desk, 0).score, 20.0);
}

#[test]
fn a_request_that_is_sent_again_is_done_once_and_undo_is_each_browsers_own() {
    let desk = class_of_six();
    let bonus =
        json!({ "do": "bonus", "name": "Neat", "points": "1", "adds": true, "request": "a" });
    for _ in 0..2 {
        let server = Server::start(&desk, "out");
        server.open("ada", "Coder A").act(bonus.clone()).act(bonus.clone());
    }
    let server = Server::start(&desk, "out");
    let [mut one, mut namesake] = ["Coder A", "Coder B"].map(|name| server.open("ada", name));
    namesake.browser = "another";
    one.score("Style", "2");
    namesake.score("Style", "3");
    for _ in 0..2 {
        let said = one.act(json!({ "do": "undo", "request": "b" })).html("said");
        assert_eq!(said, "Undid Style (2) for Coder A.");
    }
    assert_eq!([0, 1].map(|place| result(&desk, place).score), [21.0, 23.0]);
}

/// The names of a marker's students, and the parts that they are shown of the first.
fn share(server: &Server, marker: &str) -> (String, Value) {
    let list = server.post("list", json!({ "marker": marker })).unwrap();
    let own = list.as_str().unwrap().split("<li ").filter(|row| !row.contains(">for "));
    let letters = own.filter_map(|row| row.split_once("<span>Coder ")?.1.chars().next());
    (letters.collect(), server.post("view", json!({ "marker": marker })).unwrap()["parts"].clone())
}

#[test]
fn a_class_is_split_evenly_by_section_and_by_part_and_a_newcomer_moves_nobody() {
    let desk = class_of_six();
    let server = Server::start(&desk, "out");
    let by_section = [("names", "ada"), ("section-0", "Evening"), ("names", "bo")];
    server
        .submit("team", &[&by_section[..], &[("names", "cy"), ("part-2", "Report")]].concat())
        .unwrap();
    assert_eq!(share(&server, "Ada"), ("DEF".to_owned(), json!(["Style", "Extra"])));
    assert_eq!(share(&server, "bo").0, "ABC");
    assert_eq!(share(&server, "cy"), ("ABCDEF".to_owned(), json!(["Report"])));
    assert!(server.submit("team", &by_section).unwrap_err().contains("another split"));
    let page = server.get("team").1;
    let seen = ("seen", page.split_once("\"seen\" value=\"").unwrap().1.split('"').next().unwrap());
    let lacking = server.submit("team", &[by_section[0], by_section[1], seen]);
    assert!(lacking.unwrap_err().contains("\"Morning\""));

    server.submit("team", &[("names", "ada, bo,cy"), seen]).unwrap();
    let shares = || ["ada", "bo", "cy"].map(|marker| share(&server, marker).0);
    let before = shares();
    assert_eq!(before.clone().map(|letters| letters.len()), [2, 2, 2]);
    desk.sh("cp -r class/coder-b class/coder-0; echo 'Coder 0,1,coder-0,Night,' >> roster.csv");
    desk.run("batch sum class --out out --no-explain").exits(0);
    let after = shares();
    assert_eq!(after.concat().len(), 7);
    assert_eq!(after.map(|letters| letters.replace('0', "")), before);
}

#[test]
fn a_hold_is_accepted_only_as_it_was_shown_and_an_export_is_kept() {
    let desk = class_of_six();
    let server = Server::start(&desk, "out");
    server.open("ada", "Coder A").act(json!({ "do": "finish" }));
    desk.run("batch sum later --out out --no-explain").exits(0);
    let hold = || {
        let page = server.get("holds").1;
        page.split_once("name=\"hold\" value=\"").unwrap().1.split('"').next().unwrap().to_owned()
    };
    let shown = hold();
    desk.sh("echo '# Once more' >> later/coder-a/sum.sh");
    desk.run("batch sum later --out out --no-explain").exits(0);
    assert!(server.submit("holds", &[("hold", &shown)]).unwrap_err().contains("has changed"));
    assert!(server.submit("export", &[("format", "canvas")]).unwrap_err().contains("1 hold"));
    server.submit("holds", &[("hold", &hold())]).unwrap();

    let book = desk.read("roster.csv").replace("sum (7)", "Lab (8)");
    let fields = [("format", "canvas"), ("final_only", "on"), ("changed", "on"), ("column", "Lab")];
    let export = |id| {
        let made =
            server.submit("export", &[&fields[..], &[("roster", &book), ("id", id)]].concat());
        server.get(made.unwrap()["download"].as_str().unwrap()).1
    };
    let sent = ["a", "a", "b"].map(|id| export(id).contains("coder-a,Morning,29"));
    assert_eq!(sent, [true, true, false]);
    assert_eq!(server.get("exports/..%2Fgrades.csv").0, 404);
}

#[test]
fn hidden_names_are_in_no_page_and_survive_a_patch() {
    let desk = class_of_six();
    desk.sh("cp class/coder-d/sum.sh class/coder-e");
    desk.run("batch sum class --out out --no-explain").exits(0);
    desk.run("similar out").exits(0);
    let server = Server::start(&desk, "out");
    let mut tab = server.open("ada", "Coder D");
    let student = tab.html("student").to_owned();
    let scope = json!({ "hides_names": true });
    let view = server.post("view", json!({ "student": student, "scope": scope })).unwrap();
    assert!(tab.html("facts").contains("coder-e") && view["facts"].to_string().contains("Student"));
    let source = json!({ "student": student, "name": "sum.sh", "hides_names": true });
    let text = server.post("source", source).unwrap().as_str().unwrap().replace("tr -d -", "cat");
    let list = server.post("list", json!({ "scope": scope })).unwrap();
    let mut pages = vec![view.to_string(), list.to_string(), text.clone()];
    let own = ["feedback", "code"].map(|folder| format!("{folder}/{student}.html"));
    for path in ["index.html", "holds", "team", "similar/index.html", &own[0], &own[1]] {
        let (status, page) = server.get_with("hides_names=true", path);
        assert_eq!(status, 200, "{path}");
        pages.push(page);
    }
    for page in pages {
        assert!(!page.to_lowercase().contains("coder"), "{page}");
    }
    tab.act(json!({
        "do": "patch", "file": "sum.sh", "text": text, "reason": "One word", "hides_names": true,
    }));
    let patched = result(&desk, 3);
    assert!(patched.score == 20.0 && !patched.patch.unwrap().diff.contains('●'));
}

#[test]
fn a_restart_has_the_same_port_and_another_token_whose_secret_is_private() {
    let desk = class_of_six();
    let first = Server::start(&desk, "out").address.clone();
    assert_eq!(desk.sh("ls -l out/.last-mark.json | cut -c 1-10"), "-rw-------\n");
    let server = Server::start(&desk, "out");
    let (host, token) = server.host_and_token();
    assert!(first.contains(host) && !first.contains(token), "{first} {host}");
}

#[test]
fn an_item_in_a_bonus_part_gives_the_same_before_and_after_finish() {
    let desk = class_of_six();
    let server = Server::start(&desk, "out");
    let finish = || json!({ "do": "finish" });
    let half =
        json!({ "do": "save_item", "item": "", "part": "Extra", "text": "Half", "points": "1" });
    let mut before = server.open("ada", "Coder A");
    before.act(half).act(finish());
    let mut after = server.open("ada", "Coder B");
    after.act(finish()).item("Half", true);
    let scores = || [0, 1].map(|place| result(&desk, place).score);
    assert_eq!(scores(), [30.0, 30.0]);
    before.item("Half", false);
    after.item("Half", false);
    assert_eq!(scores(), [29.0, 29.0]);
    after.act(
        json!({ "do": "save_item", "item": "", "part": "Extra", "text": "Tried", "points": "+1" }),
    );
    assert_eq!(scores(), [29.0, 30.0]);
    before.item("Half", true);
    let row = before.html("marks").split("<div class=\"item").find(|row| row.contains("Half"));
    let delete = json!({ "do": "delete_item", "item": attribute(row.unwrap(), "item") });
    before.act(delete);
    assert_eq!(scores(), [29.0, 30.0]);
    let thin =
        json!({ "do": "save_item", "item": "", "part": "Extra", "text": "Thin", "points": "1" });
    before.act(thin).score("Extra", "2").item("Thin", false);
    assert_eq!(scores(), [31.0, 30.0]);
}

#[test]
fn finish_gives_nothing_for_no_work_and_one_reason_in_two_spellings_is_held() {
    let desk = class_of_six();
    desk.sh("echo 'Coder G,1,coder-g,Evening,' >> roster.csv");
    desk.run("batch sum class --out out --no-explain").exits(0);
    desk.sh("cp -r out copy");
    for (folder, reason) in [("out", "Untidy"), ("copy", "untidy")] {
        let server = Server::start(&desk, folder);
        server
            .open(folder, "Coder A")
            .act(json!({ "do": "deduct", "name": reason, "points": "1" }));
        server.open(folder, "Coder G").act(json!({ "do": "finish" }));
    }
    desk.run("merge copy --out out").exits(0);
    assert_eq!(desk.holds("out"), ["coder-a marks"]);
    assert_eq!(desk.results("out").missing, ["Coder G"]);
}

#[test]
fn whatever_two_markers_did_undoing_it_all_in_reverse_gives_each_earlier_state() {
    let desk = class_of_six();
    desk.write("out/marks-typed.csv", "id,Style\ncoder-a,3\n");
    let server = Server::start(&desk, "out");
    let state = || server.open("reader", "Coder A").view["marks"].clone();
    let mut random = ChaCha8Rng::seed_from_u64(28);
    for _ in 0..6 {
        let mut tabs = ["ada", "bo"].map(|name| server.open(name, "Coder A"));
        let item = attribute(tabs[0].html("marks"), "item").to_owned();
        let mut done = Vec::new();
        for _ in 0..10 {
            let points = random.random_range(1..4).to_string();
            let action = match random.random_range(0..5) {
                0 => json!({ "do": "score", "part": "Style", "points": points }),
                1 => json!({ "do": "score", "part": "Report", "points": points }),
                2 => json!({ "do": "item", "item": item, "is_given": true }),
                3 => json!({ "do": "comment", "id": "a", "text": points }),
                _ => json!({ "do": "deduct", "name": "Format", "points": points }),
            };
            let (who, before) = (random.random_range(0..2), state());
            if tabs[who].try_act(action).is_ok() {
                done.push((who, before));
            }
        }
        for (who, before) in done.into_iter().rev() {
            assert!(tabs[who].act(json!({ "do": "undo" })).html("said").starts_with("Undid"));
            assert_eq!(state(), before);
        }
    }
    // In a conflict, the marker who was first may also be the first to undo.
    let mut tabs = ["ada", "bo"].map(|name| server.open(name, "Coder A"));
    for (tab, points) in tabs.iter_mut().zip(["1", "2"]) {
        tab.score("Style", points);
    }
    for (tab, left) in tabs.iter_mut().zip([2.0, 3.0]) {
        tab.act(json!({ "do": "undo" }));
        assert_eq!(style(&desk), Some(left));
    }
    tabs[0].score("Style", "4");
    desk.write("out/marks-typed.csv", "id,Style\ncoder-a,\n");
    assert_eq!(style(&desk), Some(4.0));
    tabs[0].act(json!({ "do": "undo" }));
    assert_eq!(style(&desk), None);
}

#[test]
fn a_value_that_is_kept_from_a_conflict_is_still_for_the_work_that_its_marker_saw() {
    let desk = class_of_six();
    let server = Server::start(&desk, "out");
    let mut tabs = ["ada", "bo"].map(|name| server.open(name, "Coder A"));
    for (tab, points) in tabs.iter_mut().zip(["1", "2"]) {
        tab.score("Style", points);
    }
    desk.run("batch sum later --out out --no-explain").exits(0);
    server.open("bo", "Coder A").press_after("1 (by ada");
    assert_eq!(desk.holds("out"), ["coder-a resubmitted"]);
}
