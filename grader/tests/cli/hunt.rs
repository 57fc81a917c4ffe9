//! Counterexamples, names and pictures. `grader audit --hunt` holds every example to the same.

use serde_json::Value;

use crate::support::*;

fn examples() -> Desk {
    let desk = Desk::new();
    desk.run("init dijkstras class --examples").exits(0);
    desk
}

#[test]
#[ignore = "slow"]
fn the_smallest_map_is_found_named_and_reproduced() {
    let desk = examples();
    let hunt = || {
        desk.run("hunt dijkstras class/wrong-charges-tile-entered --json --budget 300")
            .exits(1)
            .json::<Value>()
    };
    let found = hunt();
    assert_eq!(
        (&found["mistake"], &found["args"]),
        (&"charges-tile-entered".into(), &Value::Array(Vec::new()))
    );
    assert_eq!(found, hunt());
    let shown = desk
        .run("hunt dijkstras class/wrong-charges-tile-entered --budget 300 --save map.in")
        .says("Your path")
        .stdout;
    assert!(shown.contains("1x2 map") || shown.contains("2x1 map"), "{shown}");
    let command = shown.split("To see it fail:\n").nth(1).unwrap();
    let in_own_folder = desk.sh(&format!("cd class/wrong-charges-tile-entered; {command}"));
    // The command builds the program first, and make prints what it runs.
    let answer = in_own_folder.lines().filter(|line| line.starts_with(char::is_numeric));
    let output = answer.collect::<Vec<_>>().join("\n");
    let judgement =
        pathgrade::check("dijkstras", desk.read("map.in").as_bytes(), output.as_bytes(), &[])
            .unwrap();
    assert!(judgement.verdict.is_failure());
}

#[test]
#[ignore = "slow"]
fn a_right_program_yields_nothing_and_advisory_input_is_opt_in() {
    let desk = examples();
    let found: Value =
        desk.run("hunt dijkstras class/wrong-32-bit-totals --json --budget 200").exits(0).json();
    assert!(found["input"].is_null() && found["mistake"].is_null());
    desk.run("hunt dijkstras class/wrong-32-bit-totals --budget 200 --advisory").exits(1);
}

#[test]
#[ignore = "slow"]
fn a_failure_that_needs_size_is_reported_as_that() {
    examples()
        .run("hunt dijkstras class/wrong-room-for-256-rows --budget 600")
        .exits(1)
        .says("It needs a large input")
        .says("--save failing.in");
}

#[test]
fn explanations_change_no_score_and_reveal_no_hidden_case() {
    let desk = Desk::with_sum(
        "",
        "[[part]]\nname = 'Unseen'\npoints = 5\nhidden = true\ncases = 'unseen/*.in'",
    );
    desk.write("sum/unseen/secret.in", "-31337");
    desk.write("sum/unseen/secret.out", "-31337");
    desk.write(
        "class/wrong.c",
        wrong_sum().replace("printf(", "fprintf(stderr, \"%ld\", sum), printf("),
    );
    desk.run("batch sum class --out out --no-explain").exits(0);
    let plain = desk.results("out").submissions.remove(0);
    desk.run("batch sum class --out out").exits(0);
    let explained = desk.results("out").submissions.remove(0);
    assert!(
        plain.explanation.is_none()
            && (plain.score, &plain.cases) == (explained.score, &explained.cases)
    );
    assert_eq!(explained.explanation.unwrap().input, "5 -7\n");
    let for_students = [
        desk.read("out/feedback/wrong.html"),
        desk.run("test sum class -v").stdout,
        desk.run("test sum class --json").stdout,
    ];
    assert!(
        for_students.iter().all(|text| !text.contains("31337") && !text.contains("secret")),
        "{for_students:?}"
    );
    desk.edit("sum/assignment.toml", "points = 20", "points = 20\nhidden = true");
    desk.run("batch sum class --out out --no-explain").exits(0);
    assert!(!desk.read("out/feedback/wrong.html").contains("5 -7"));
}

#[test]
fn show_draws_both_paths_without_colour() {
    let desk = Desk::new();
    desk.write("map.in", "2 g 1 m 7  2 2  g m g g  0 0  1 1");
    desk.write("my.out", "8 0 0 0 1 1 1");
    let drawn = desk.run("show dijkstras map.in my.out --svg map.svg").exits(0).stdout;
    let lines: Vec<_> =
        drawn.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(lines[5..8], ["0 S1 →X7 0 S1 7", "↓ ↓", "1 1 E1 1 1 →E1"], "{drawn}");
    assert!(desk.read("map.svg").contains("first bad step"));
    desk.write("large.in", desk.run("generate dijkstras --size 200 --style handout").stdout);
    assert!(desk.run("show dijkstras large.in").says("Only part").stdout.lines().count() < 45);
}
