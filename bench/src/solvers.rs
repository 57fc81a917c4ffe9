//! The reference programs, each against a textbook solution where there is one.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use pathgrade_bins::dijkstras::{Cell, Map};
use pathgrade_bins::internal::prog5::from_drawing;
use pathgrade_bins::internal::random::seeded;
use pathgrade_bins::prog5::{Maze, Query};
use rand::Rng;

use crate::race::{Comparison, Entrant, race, times};
use crate::workshop::Workshop;

const HEADLINE: &str = "1000";
const TEN_TIMES_THE_CELLS: &str = "3163";

/// Arguments to `generate_map`, and how many rounds to time.
const MAPS: [(&str, usize); 6] = [
    ("100", 41),
    (HEADLINE, 41),
    (TEN_TIMES_THE_CELLS, 7),
    ("5000", 3),
    ("1000 --tiles a=0,b=1,c=2,d=4,e=7,f=5", 11),
    ("1000 --tiles a=300,b=1000,c=2500,d=40000,e=777,f=5", 11),
];

/// `dijkstras` against a textbook binary heap, on maps from `generate_map`.
pub fn dijkstras(workshop: &Workshop) -> Result<String> {
    let programs = [workshop.program("dijkstras")?, workshop.rival("dijkstras.cpp")?];
    let mut table = Comparison::default();
    let mut our_finishes = std::collections::HashMap::new();
    for (args, rounds) in MAPS {
        let mut generator = Command::new(workshop.program("generate_map")?);
        let text = generator.args(args.split(' ')).args(["--seed", "1"]).output()?.stdout;
        let map = Map::read(text.as_slice())?;
        let input = workshop.file("map.txt", text)?;

        let entrants = programs.each_ref().map(|program| Entrant::new(program, &[], &input));
        let [ours, textbook] = race(entrants, rounds)?;
        ensure!(
            checked_cost(&map, &ours.output)? == checked_cost(&map, &textbook.output)?,
            "the two programs' costs differ on generate_map {args}"
        );
        table.add(&format!("`generate_map {args}`"), &ours, &textbook);
        our_finishes.insert(args, ours);
    }

    let (small, large) = (&our_finishes[HEADLINE], &our_finishes[TEN_TIMES_THE_CELLS]);
    let time = small.speed_over(large);
    let memory = large.peak_bytes as f64 / small.peak_bytes as f64;
    let judging = judging(workshop)?;
    Ok(format!(
        "{table}\nTen times the cells ({HEADLINE} to {TEN_TIMES_THE_CELLS}) take {time:.1} times \
         the time and {memory:.1} times the memory.\n{judging}\n"
    ))
}

/// Judges the textbook's answer, which takes another path than ours.
fn judging(workshop: &Workshop) -> Result<String> {
    workshop.sh("bin/generate_map 1000 --seed 1 > map.txt; ./textbook-dijkstras.cpp.out < map.txt > answer.txt")?;
    let [map, answer] = ["map.txt", "answer.txt"].map(|name| workshop.path(name));
    let judge = Entrant::new(
        &workshop.program("grader")?,
        &["check", "dijkstras", &map.to_string_lossy(), "-"],
        &answer,
    );
    let [judge, solver] =
        race([judge, Entrant::new(&workshop.program("dijkstras")?, &[], &map)], 41)?;
    Ok(format!(
        "`grader check` on a 1000x1000 answer takes {:.1} times as long as solving it.",
        solver.speed_over(&judge)
    ))
}

/// The cost that `output` claims, if its path really joins the endpoints at that cost.
fn checked_cost(map: &Map, output: &str) -> Result<u64> {
    let numbers: Vec<usize> =
        output.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let (&claimed, cells) = numbers.split_first().context("the output is empty")?;
    let path: Vec<_> = cells.as_chunks().0.iter().map(|&[row, col]| Cell { row, col }).collect();
    ensure!(path.first() == Some(&map.start()), "the path misses the start");
    ensure!(path.last() == Some(&map.end()), "the path misses the end");

    let mut cost = 0;
    for (from, to) in path.iter().zip(&path[1..]) {
        let distance = from.row.abs_diff(to.row) + from.col.abs_diff(to.col);
        ensure!(distance == 1, "the path jumps from {from} to {to}");
        cost += map.cost(*from);
    }
    ensure!(cost == claimed as u64, "the path costs {cost}, not {claimed}");
    Ok(cost)
}

/// With a fifth of the square walled, this leaves about a million nodes.
const SIDE: usize = 1119;
const A_TENTH: usize = 354;
const QUERIES: usize = 100;
const MAZE_ROUNDS: usize = 5;

/// `prog5` against textbook searches, on a million nodes with 100 queries.
pub fn prog5(workshop: &Workshop) -> Result<String> {
    let programs = [workshop.program("prog5")?, workshop.rival("prog5.c")?];
    let small = workshop.file("small.in", maze(A_TENTH)?.to_string())?;
    let maze = maze(SIDE)?;
    let input = workshop.file("maze.in", maze.to_string())?;

    let mut table = Comparison::default();
    for algorithm in ["bfs", "astar"] {
        let entrants =
            programs.each_ref().map(|program| Entrant::new(program, &[algorithm], &input));
        let [ours, textbook] = race(entrants, MAZE_ROUNDS)?;
        let found = lengths(&ours.output);
        ensure!(
            found.len() == QUERIES && found == lengths(&textbook.output),
            "the two programs' path lengths differ for {algorithm}"
        );
        let label = format!("`{algorithm}`, {} nodes, {QUERIES} queries", maze.points().len());
        table.add(&label, &ours, &textbook);
    }
    let [small, large] = race(
        [&small, &input].map(|input| Entrant::new(&programs[0], &["bfs"], input)),
        MAZE_ROUNDS,
    )?;
    let (time, memory) =
        (small.speed_over(&large), large.peak_bytes as f64 / small.peak_bytes as f64);
    Ok(format!(
        "{table}\nTen times the nodes take `bfs` {time:.1} times the time and {memory:.1} times the memory.\n"
    ))
}

fn maze(side: usize) -> Result<Maze> {
    let mut random = seeded(1);
    let mut drawing = String::new();
    for _ in 0..side {
        drawing.extend((0..side).map(|_| if random.random_ratio(1, 5) { '#' } else { '.' }));
        drawing.push('\n');
    }
    let drawn = from_drawing(&drawing)?;
    let mut node = || random.random_range(0..drawn.points().len() as u32) as usize;
    let queries = (0..QUERIES).map(|_| Query { start: node(), end: node() }).collect();
    Ok(Maze::new(drawn.points().into(), drawn.edges().collect(), queries)?)
}

fn lengths(output: &str) -> Vec<&str> {
    output.lines().filter_map(|line| line.split(' ').nth(1)).collect()
}

/// Against the right Java example, in the suite's own driver.
pub fn hexastar(workshop: &Workshop) -> Result<String> {
    workshop.sh(
        "mkdir java && cp project/testcases/hexastar/{harness,starter}/*.java java \
         && cp project/testcases/hexastar/submissions/right-requeues/*.java java && javac java/*.java",
    )?;
    let mut table = Comparison::default();
    for side in [316, 1000] {
        let map = workshop.file(
            "hex.in",
            workshop.sh(&format!("bin/hexastar generate {side} {side} --seed 1"))?.output,
        )?;
        let java = workshop.script("exec java -cp java HexDriver < hex.in 2>/dev/null");
        let [ours, java] =
            race([Entrant::new(&workshop.program("hexastar")?, &[], &map), java], 7)?;
        ensure!(
            ours.output.lines().next() == java.output.lines().next(),
            "the two programs' costs differ"
        );
        table.add(&format!("`hexastar generate {side} {side}`"), &ours, &java);
    }
    Ok(table.to_string())
}

pub fn micromouse(workshop: &Workshop) -> Result<String> {
    let program = workshop.program("micromouse")?;
    let maze =
        workshop.file("maze.txt", workshop.sh("bin/micromouse generate --seed 1")?.output)?;
    let [contest] = race([Entrant::new(&program, &[], &maze)], 41)?;
    workshop.sh("bin/micromouse < maze.txt | bin/grader check micromouse maze.txt -")?;
    Ok(format!("A 16x16 contest maze takes {} ms.\n", times(&contest)))
}

pub fn pathfinder(workshop: &Workshop) -> Result<String> {
    if ["PATHGRADE_RARS", "PATHGRADE_LAB"].iter().any(|name| std::env::var_os(name).is_none()) {
        return Ok("Skipped: it needs PATHGRADE_RARS and PATHGRADE_LAB.\n".to_owned());
    }
    let marked = workshop
        .sh("bin/grader test pathfinder project/testcases/pathfinder/submissions/right-assembly")?;
    ensure!(marked.output.contains("80 of 100"), "{}", marked.output);
    Ok(format!("Marking one `pathFinder.s` under RARS takes {:.1} s.\n", marked.wall.as_secs_f64()))
}
