//! Pairs, extensions, regrades and bonuses, in every export.

use std::collections::BTreeMap;

use crate::support::*;

const RUBRIC: &str = "
[[part]]
name = 'Style'
points = 30
manual = true
[[part]]
name = 'Answers'
points = 50
manual = true
each_person = true
[[part]]
name = 'Extra'
points = 20
bonus = true
cases = 'cases/positive.in'
[late]
deadline = 2026-03-01T23:59:00-05:00
penalty = 2.5
extensions = { 'Excused Sample' = 2 }
";
const BATCH: &str = "batch sum class --out out --no-explain --roster plain.csv --groups pairs.csv";
const PEOPLE: [&str; 4] = ["coder", "excused", "tardy", "writer"];

fn graded() -> Desk {
    let desk = Desk::with_sum("", RUBRIC);
    desk.write("class/coder/sum.c", RIGHT_SUM);
    desk.write("class/writer/README.md", "My answers");
    desk.write("class/excused/sum.c", wrong_sum());
    desk.write("class/tardy/sum.c", RIGHT_SUM);
    let table = |header: &str, row: fn(usize, &str) -> String| {
        header.to_owned()
            + &PEOPLE.iter().enumerate().map(|(n, id)| row(n + 1, id)).collect::<String>()
    };
    desk.write(
        "plain.csv",
        table("id,name,submitted\n", |n, id| {
            format!(
                "{id},{id} Sample,{}\n",
                if n == 2 || n == 3 { "3 March 2026 10:00" } else { "2/27/2026 9:00 PM" }
            )
        }),
    );
    desk.write(
        "canvas.csv",
        table("Student,ID,SIS Login ID,Section,sum (1)\n", |n, id| format!("S,{n},{id},A,\n")),
    );
    desk.write(
        "moodle.csv",
        table("Identifier,Email address,Maximum Grade,Grade\n", |n, id| {
            format!("Participant {n},{id}@example.edu,100,\n")
        }),
    );
    desk.write("blackboard.csv", table("Username,sum |1\n", |_, id| format!("{id},\n")));
    desk.write("pairs.csv", "Coder Sample; WRITER\n");
    desk.run(BATCH).exits(0);
    desk
}

fn mark(desk: &Desk) {
    desk.write(
        "out/marks-1.csv",
        "id,Style,Answers\ncoder,,50\nwriter,30,40\nexcused,30,50\ntardy,30,50\n",
    );
}

/// The scores that every format gives, which must agree.
fn exported(desk: &Desk, flags: &str) -> Vec<(String, f64)> {
    let export = |format: &str, more: &str| {
        desk.run(&format!("export {format} out {more} {flags}")).exits(0)
    };
    let json: BTreeMap<String, serde_json::Value> = export("gradescope", "").json();
    let found: Vec<_> =
        json.into_iter().map(|(id, it)| (id, it["score"].as_f64().unwrap())).collect();
    for format in ["canvas", "moodle", "blackboard"] {
        let table = export(format, &format!("--roster {format}.csv --bonus keep")).stdout;
        let row = |id: &str| {
            Some((
                id.to_owned(),
                table.lines().find(|row| row.contains(id))?.rsplit(',').next()?.parse().unwrap(),
            ))
        };
        assert_eq!(PEOPLE.into_iter().filter_map(row).collect::<Vec<_>>(), found, "{table}");
    }
    let (xml, pattern) =
        (export("junit", "").stdout, r#"(?s)<testsuite name="(\w+)".*?"score" value="(.*?)""#);
    let pattern = regex::Regex::new(pattern).unwrap();
    let suites = pattern.captures_iter(&xml).map(|it| (it[1].to_owned(), it[2].parse().unwrap()));
    assert_eq!(suites.collect::<Vec<_>>(), found, "{xml}");
    found
}

#[test]
#[ignore = "slow"]
fn a_pair_an_extension_a_bonus_and_a_regrade_come_out_alike_everywhere() {
    let desk = graded();
    assert!(desk.run("export junit out").exits(2).says("pending for 4 students").stdout.is_empty());
    assert_eq!(
        exported(&desk, "--allow-pending"),
        scores([("coder", 40.0), ("excused", 30.0), ("tardy", 35.0), ("writer", 40.0)])
    );
    mark(&desk);
    assert_eq!(
        exported(&desk, ""),
        scores([("coder", 120.0), ("excused", 110.0), ("tardy", 115.0), ("writer", 110.0)])
    );
    assert!(
        desk.read("out/grades.csv").contains("\ntardy,115,0,100,tardy Sample,20,30,50,20,0,5,120,")
    );
    assert_eq!(exported(&desk, "--changed"), []);
    desk.write("sum/cases/negative.in", "5 7\n");
    desk.write("sum/cases/negative.out", "12\n");
    desk.run(BATCH).exits(0);
    assert_eq!(exported(&desk, "--changed"), scores([("excused", 120.0)]));
    desk.run("replay out writer negative").exits(0).says("accepted");
}

#[test]
fn moodle_makes_the_ta_choose_what_a_bonus_does() {
    let desk = graded();
    mark(&desk);
    desk.run("export moodle out --roster moodle.csv")
        .exits(2)
        .says("coder (120)")
        .says("--bonus cap");
    desk.run("export moodle out --roster moodle.csv --bonus cap")
        .exits(0)
        .says("coder@example.edu,100,100\n");
}

#[test]
fn a_write_up_with_no_group_waits_for_a_person() {
    let desk = graded();
    desk.run("batch sum class --out out --no-explain --forget groups")
        .exits(0)
        .says("writer Sample: a write-up and no code");
    let writer = desk.results("out").submissions.remove(3);
    assert_eq!((writer.score, writer.pending), (0.0, 120.0));
}

#[test]
fn paperwork_that_cannot_be_right_names_its_place() {
    let desk = graded();
    desk.write("out/marks-1.csv", "id,Style\ncoder,10\nwriter,20\n");
    desk.run(BATCH).exits(0).says(
        "writer Sample (writer): conflict: Style has different values: 10 (in marks-1.csv), 20",
    );
    desk.run("export junit out --allow-pending").exits(2).says("coder: conflict");
    desk.write("pairs.csv", "coder,writer\ncoder,tardy\n");
    desk.run(BATCH)
        .exits(2)
        .says("pairs.csv, row 2: someone here is already in a group with \"writer\"");
    desk.write("pairs.csv", "coder,wrtier\n");
    desk.run(BATCH)
        .exits(2)
        .says("pairs.csv, row 1: \"wrtier\" has no submission and is not on the roster");
    desk.edit("plain.csv", "2/27/2026", "2/3/2026");
    desk.run(BATCH).exits(2).says("plain.csv, row 2").says("could be 2026-02-03 or 2026-03-02");
    desk.edit("sum/assignment.toml", "-05:00", "");
    desk.run(BATCH).exits(2).says("it needs a time zone");
}
