//! Tests of the `hexastar` judge and generator against independent searches.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use engine::problem::Scope;
use model::Verdict;
use pathfinding::prelude::astar_bag;
use pathgrade_bins::internal::random::Random;
use rand::Rng;

use super::*;
use crate::route::place;

fn random_puzzle(seed: u64, scope: Scope) -> HexastarPuzzle {
    let style = Hexastar.styles()[seed as usize % 5].to_owned();
    let recipe = Recipe { size: 2 + seed as u32 % 7, style, args: Vec::new(), scope };
    generate::puzzle(&recipe, &mut seeded(seed)).unwrap()
}

/// Each passable neighbour, with the cost of entering it.
fn steps(map: &Map, from: Cell) -> Vec<(Cell, u32)> {
    map.neighbours(from).filter_map(|to| Some((to, map.cost(to)?))).collect()
}

/// The handout's pseudocode, with ties broken at random.
fn handout_search(map: &Map, random: &mut Random) -> Option<i128> {
    let mut frontier = BinaryHeap::from([Reverse((0, 0u32, 0, map.start()))]);
    let mut interior = HashSet::new();
    while let Some(Reverse((_, _, known, current))) = frontier.pop() {
        if current == map.target() {
            return Some(known);
        }
        if !interior.insert(current) {
            continue;
        }
        for (next, cost) in steps(map, current) {
            if !interior.contains(&next) {
                let known = known + i128::from(cost);
                let estimate = known + hexdist(place(next), place(map.target()));
                frontier.push(Reverse((estimate, random.random(), known, next)));
            }
        }
    }
    None
}

fn verdict(puzzle: &HexastarPuzzle, cost: u32, path: &[Cell]) -> Verdict {
    let cells: String = path.iter().map(|cell| format!("{} {}\n", cell.row, cell.col)).collect();
    puzzle.judge(format!("{cost}\n{cells}").as_bytes(), None).verdict()
}

#[test]
#[ignore = "slow"]
fn following_the_handout_is_optimal_on_every_map_that_may_be_scored() {
    let mut random = seeded(0);
    let mut misled = 0;
    for seed in 0..2500 {
        let puzzle = random_puzzle(seed, Scope::Advisory);
        if (0..8).any(|_| handout_search(&puzzle.map, &mut random) != puzzle.least_cost()) {
            assert!(puzzle.objection().is_some(), "{}", puzzle.map);
            misled += 1;
        }
    }
    assert!(misled > 10);
    for seed in 0..300 {
        assert_eq!(random_puzzle(seed, Scope::Scored).objection(), None, "seed {seed}");
    }
}

#[test]
fn every_best_path_is_accepted_and_a_damaged_one_is_not() {
    for seed in 0..400 {
        let puzzle = random_puzzle(seed, Scope::Scored);
        let map = &puzzle.map;
        let best =
            astar_bag(&map.start(), |&from| steps(map, from), |_| 0, |&at| at == map.target());
        assert_eq!(puzzle.judge(b"no  path\r\n", None).is_passed(), best.is_none(), "{map}");
        let Some((paths, cost)) = best else { continue };
        for path in paths.take(20) {
            assert_eq!(verdict(&puzzle, cost, &path), Verdict::Accepted, "{map}");
            assert_eq!(verdict(&puzzle, cost + 1, &path), Verdict::WrongAnswer, "{map}");
            for removed in 0..path.len() {
                let mut damaged = path.clone();
                damaged.remove(removed);
                assert_eq!(verdict(&puzzle, cost, &damaged), Verdict::WrongAnswer, "{map}");
            }
        }
    }
}

#[test]
fn the_simplest_map_has_no_simpler_one() {
    let cell = Cell { row: 0, col: 0 };
    let map = Map::new(vec![Some(1); TERRAIN_KINDS], 1, vec![0], cell, cell).unwrap();
    assert_eq!(crate::tests::shrink(Box::new(HexastarPuzzle::new(map)), |_| true).tried.len(), 0);
}
