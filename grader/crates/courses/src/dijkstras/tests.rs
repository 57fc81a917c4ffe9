//! Tests of the `dijkstras` judge against brute force and an independent search.

use std::collections::HashMap;

use pathfinding::prelude::astar_bag;
use pathgrade_bins::dijkstras::Cell;
use pathgrade_bins::internal::random::seeded;
use rand::Rng;

use super::*;
use engine::problem::Scope;
use model::Verdict;

const MAP: &str = "2\na 1\nb 5\n2 3\na a a\na b a\n0 0\n1 2\n";

fn verdict(output: &str) -> String {
    Dijkstras.read(MAP.as_bytes(), &[]).unwrap().judge(output.as_bytes(), None).to_string()
}

fn random_puzzle(seed: u64, largest: u32, scope: Scope) -> DijkstrasPuzzle {
    let size = 1 + seed as u32 % largest;
    let recipe = Recipe { size, style: "mixed".into(), args: Vec::new(), scope };
    DijkstrasPuzzle::new(generate::map(&recipe, &mut seeded(seed)).unwrap())
}

fn neighbours(map: &Map, Cell { row, col }: Cell) -> Vec<Cell> {
    let around =
        [(row.wrapping_sub(1), col), (row + 1, col), (row, col.wrapping_sub(1)), (row, col + 1)];
    let inside = around.into_iter().filter(|&(row, col)| row < map.rows() && col < map.cols());
    inside.map(|(row, col)| Cell { row, col }).collect()
}

fn steps(map: &Map, from: Cell) -> Vec<(Cell, u64)> {
    neighbours(map, from).into_iter().map(|to| (to, map.cost(from))).collect()
}

/// Every path from start to end that visits no cell twice, found by brute force.
fn every_path(map: &Map) -> HashMap<Vec<Cell>, u64> {
    let mut found = HashMap::new();
    let mut open = vec![(vec![map.start()], 0)];
    while let Some((path, cost)) = open.pop() {
        let here = path[path.len() - 1];
        if here == map.end() {
            found.insert(path, cost);
            continue;
        }
        for next in neighbours(map, here).into_iter().filter(|next| !path.contains(next)) {
            open.push(([&path[..], &[next]].concat(), cost + map.cost(here)));
        }
    }
    found
}

fn passes(puzzle: &DijkstrasPuzzle, cost: u64, path: &[Cell]) -> bool {
    let cells: String = path.iter().map(|cell| format!("{} {}\n", cell.row, cell.col)).collect();
    puzzle.judge(format!("{cost}\n{cells}").as_bytes(), None).verdict() == Verdict::Accepted
}

#[test]
fn of_all_paths_exactly_the_cheapest_pass() {
    for seed in 0..200 {
        let puzzle = random_puzzle(seed, 4, Scope::Advisory);
        let paths = every_path(&puzzle.map);
        let least = *paths.values().min().unwrap();
        for (path, &cost) in &paths {
            assert_eq!(passes(&puzzle, cost, path), cost == least, "seed {seed}");
            assert_eq!(passes(&puzzle, least, path), cost == least, "seed {seed}");
            assert!(!passes(&puzzle, cost + 1, path), "seed {seed}");
        }
    }
}

#[test]
fn a_damaged_path_passes_only_if_it_is_another_cheapest_one() {
    for seed in 0..1000 {
        let puzzle = random_puzzle(seed, 4, Scope::Advisory);
        let mut random = seeded(seed);
        let mut path = puzzle.route().path.clone();
        let cost = puzzle.route().cost as u64;
        let a = random.random_range(0..path.len() as u32) as usize;
        let b = random.random_range(0..path.len() as u32) as usize;
        match random.random_range(0..5u32) {
            0 => {
                path.remove(a);
            }
            1 => path.insert(a, path[b]),
            2 => path.swap(a, b),
            3 => path[a].col += 1,
            _ => path.reverse(),
        }
        let is_right = every_path(&puzzle.map).get(&path) == Some(&cost);
        assert_eq!(passes(&puzzle, cost, &path), is_right, "seed {seed}");
    }
}

#[test]
fn every_best_path_of_an_independent_search_passes() {
    for seed in 0..120 {
        let puzzle = random_puzzle(seed, 20, Scope::Scored);
        let map = &puzzle.map;
        let (paths, cost) =
            astar_bag(&map.start(), |&from| steps(map, from), |_| 0, |&at| at == map.end())
                .unwrap();
        assert!(paths.take(20).all(|path| passes(&puzzle, cost, &path)), "seed {seed}");
        assert_eq!(puzzle.objection(), None, "seed {seed}");
    }
}

#[test]
fn each_fault_has_its_sentence() {
    assert_eq!(verdict("3 \r\n0  0\r\n0 1\r\n0 2\r\n1 2"), "accepted");
    for (output, sentence) in [
        ("", "nothing was printed on stdout"),
        ("Cost: 3\n", "line 1 should hold only whole numbers: \"Cost: 3\""),
        ("3\n7\n0 0\n", "line 2 should be a row and a column, but is \"7\""),
        ("3\n0 0\n0 0\n", "step 1 stays at (0, 0): that cell is printed twice"),
        ("3\n0 0\n0 1\n0 0\n", "step 2 returns to (0, 0), which the path has already visited"),
        ("3\n", "no path follows the cost; it should begin at (0, 0)"),
        ("3\n0 1\n", "the path begins at (0, 1), but the start is (0, 0)"),
        ("3\n0 0\n1 1\n", "step 1 goes from (0, 0) to (1, 1), which are not neighbours"),
        ("3\n0 0\n-1 0\n", "step 1 goes to (-1, 0), which is outside the 2x3 map"),
        ("3\n0 0\n0 1\n", "the path stops at (0, 1), but the end is (1, 2)"),
        ("7\n0 0\n0 1\n1 1\n1 2\n", "the path is valid and costs 7, but one costing 3 exists"),
        ("4\n0 0\n0 1\n0 2\n1 2\n", "the path is a best one and costs 3, but 4 is printed"),
    ] {
        assert_eq!(verdict(output), format!("wrong answer: {sentence}"));
    }
}

fn generator_verdict(written: &str) -> Option<Verdict> {
    student_generator::judge(written.as_bytes(), 2).map(|outcome| outcome.verdict())
}

#[test]
fn a_generated_map_is_found_among_prompts() {
    let map = "2\na 1\nb 2\n2 2\na b\nb a\n0 0\n1 1\n";
    assert_eq!(
        generator_verdict(&format!("Enter N (1-1000): {map}Map written.\n")),
        Some(Verdict::Accepted)
    );
    assert_eq!(generator_verdict(&map.replace("1 1", "2 2")), Some(Verdict::WrongAnswer));
    assert_eq!(generator_verdict(MAP), Some(Verdict::WrongAnswer));
    assert_eq!(generator_verdict("usage: generate_map N\n"), None);
}

#[test]
fn the_simplest_map_has_no_simpler_one() {
    let puzzle = Dijkstras.read(b"1\na 1\n1 1\na\n0 0\n0 0\n", &[]).unwrap();
    assert_eq!(crate::tests::shrink(puzzle, |_| true).tried.len(), 0);
}
