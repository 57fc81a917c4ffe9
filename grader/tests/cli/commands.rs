//! The small commands.

use crate::support::*;

const MAP: &str = "2\ng 1\nm 7\n2 2\ng g\ng m\n0 0\n1 1\n";

#[test]
fn check_accepts_any_best_path_and_names_the_first_fault() {
    let desk = Desk::new();
    desk.write("map.in", MAP);
    let check = |output: &str| {
        desk.write("map.out", output);
        desk.run("check dijkstras map.in map.out")
    };
    check("2\n0 0\n0 1\n1 1\n").exits(0);
    check("2\r\n0 0\r\n1  0\r\n1 1").exits(0).says("another path of equal cost");
    check("1\n0 0\n1 1\n")
        .exits(1)
        .says("step 1 goes from (0, 0) to (1, 1), which are not neighbours")
        .says("- 0 1");
    desk.write("map.in", "1 g 1 1 1 x 0 0 0 0");
    check("0").exits(2).says("tile \"x\" is not in the tile table");
}

#[test]
fn check_asks_for_arguments_that_matter() {
    let desk = Desk::new();
    desk.write("maze.in", desk.run("generate prog5 --seed 1").exits(0).stdout);
    desk.run("check prog5 maze.in maze.in").exits(2).says("astar, bfs");
    desk.sh("$GRADER __reference prog5 astar < maze.in | $GRADER check prog5 maze.in - -- astar");
}

#[test]
fn check_finds_a_plain_suites_golden_file() {
    let desk = Desk::with_sum("", "");
    desk.write("three", " 3");
    desk.run("check sum sum/cases/positive.in three").exits(0);
    desk.run("check sum sum/cases/negative.in three").exits(1);
    desk.run("check sum three three").exits(2).says("no golden file");
}

#[test]
fn a_seed_fixes_what_is_generated() {
    let generate =
        |seed| Desk::new().run(&format!("generate dijkstras --seed {seed}")).exits(0).stdout;
    assert!(generate(1) == generate(1) && generate(1) != generate(2));
}

#[test]
fn list_gives_the_handouts_points() {
    Desk::new().run("list").exits(0).says("(45 points)").says("(100 points)").says("bonus");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    desk.sh("($GRADER generate dijkstras --size 500 2> said; echo $? > status) | true");
    assert_eq!([desk.read("said"), desk.read("status")], ["", "0\n"]);
}

#[test]
fn bench_prints_the_handouts_table_and_checks_the_answers() {
    let desk = Desk::new();
    let work = project("testcases/dijkstras/submissions");
    let table = desk
        .run(&format!("bench dijkstras {}/right-plain-c --compare", work.display()))
        .exits(0)
        .stdout;
    let rows: Vec<Vec<_>> = table
        .lines()
        .skip(2)
        .map(|row| row.split('|').filter_map(|cell| cell.trim().parse::<f64>().ok()).collect())
        .collect();
    assert_eq!(
        rows.iter().map(|row| row[0]).collect::<Vec<_>>(),
        [10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0]
    );
    assert!(rows.iter().all(|row| row.len() == 5) && rows[6][2] > rows[0][2] + 8000.0, "{table}");
    desk.write("dijkstras.sh", "echo 0");
    desk.run("bench dijkstras dijkstras.sh").exits(1).says("at N = 10: wrong answer");
}
