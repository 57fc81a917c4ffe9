//! `dijkstras` against a textbook binary heap, on maps from `generate_map`.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use pathgrade_bins::dijkstras::{Cell, Map};

use crate::race::{Entrant, race};
use crate::table::Comparison;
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

pub fn run(workshop: &Workshop) -> Result<String> {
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
