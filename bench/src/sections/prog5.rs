//! `prog5` against textbook searches, on a million nodes with 100 queries.

use anyhow::{Result, ensure};
use pathgrade_bins::internal::{prog5::from_drawing, random::seeded};
use pathgrade_bins::prog5::{Maze, Query};
use rand::Rng;

use crate::race::{Entrant, race};
use crate::table::Comparison;
use crate::workshop::Workshop;

/// With a fifth of the square walled, this leaves about a million nodes.
const SIDE: usize = 1119;
const A_TENTH: usize = 354;
const QUERIES: usize = 100;
const ROUNDS: usize = 5;

pub fn run(workshop: &Workshop) -> Result<String> {
    let programs = [workshop.program("prog5")?, workshop.rival("prog5.c")?];
    let small = workshop.file("small.in", maze(A_TENTH)?.to_string())?;
    let maze = maze(SIDE)?;
    let input = workshop.file("maze.in", maze.to_string())?;

    let mut table = Comparison::default();
    for algorithm in ["bfs", "astar"] {
        let entrants =
            programs.each_ref().map(|program| Entrant::new(program, &[algorithm], &input));
        let [ours, textbook] = race(entrants, ROUNDS)?;
        let found = lengths(&ours.output);
        ensure!(
            found.len() == QUERIES && found == lengths(&textbook.output),
            "the two programs' path lengths differ for {algorithm}"
        );
        let label = format!("`{algorithm}`, {} nodes, {QUERIES} queries", maze.points().len());
        table.add(&label, &ours, &textbook);
    }
    let [small, large] =
        race([&small, &input].map(|input| Entrant::new(&programs[0], &["bfs"], input)), ROUNDS)?;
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
