//! Tests of the `micromouse` judge, against a search that is written independently of it.

use pathfinding::prelude::astar_bag;
use pathgrade_bins::micromouse::{Heading, Square};

use super::*;
use engine::problem::Scope;
use model::Verdict;

fn random_puzzle(seed: u64) -> Box<dyn Puzzle> {
    let size = 3 + seed as u32 % 4;
    let recipe = Recipe { size, style: "mixed".into(), args: Vec::new(), scope: Scope::Scored };
    <dyn Course>::follow(&Micromouse, &recipe, seed).unwrap()
}

fn is_accepted(puzzle: &dyn Puzzle, length: &str, routes: usize, moves: &str) -> bool {
    let output = format!("length: {length}\r\nroutes:  {routes}\nmoves: {moves}");
    puzzle.judge(output.as_bytes(), None).verdict() == Verdict::Accepted
}

/// The squares that are one move away, each with that move's cost.
fn successors(maze: &Maze, from: Square) -> Vec<(Square, usize)> {
    let squares = Heading::ALL.into_iter().filter_map(|heading| maze.step(from, heading));
    squares.map(|square| (square, 1)).collect()
}

fn all_shortest_routes(maze: &Maze) -> Vec<Vec<Square>> {
    let found =
        astar_bag(&maze.start(), |&at| successors(maze, at), |_| 0, |at| maze.goals().contains(at));
    match found {
        Some((routes, _)) => routes.collect(),
        None => Vec::new(),
    }
}

fn letters(maze: &Maze, route: &[Square]) -> String {
    let mut letters = String::new();
    for pair in route.windows(2) {
        let heading =
            Heading::ALL.into_iter().find(|&heading| maze.step(pair[0], heading) == Some(pair[1]));
        letters += &heading.unwrap().to_string();
    }
    letters
}

#[test]
fn every_shortest_route_is_accepted_and_a_damaged_answer_is_not() {
    for seed in 0..400 {
        let puzzle = random_puzzle(seed);
        let puzzle = puzzle.as_ref();
        let maze = Maze::read(puzzle.text().as_bytes()).unwrap();
        let routes = all_shortest_routes(&maze);
        assert_eq!(puzzle.objection(), None, "{maze}");
        assert_eq!(is_accepted(puzzle, "none", 0, "none"), routes.is_empty(), "{maze}");
        for route in routes.iter().take(10) {
            let moves = letters(&maze, route);
            let length = moves.len().to_string();
            let count = routes.len();
            assert!(is_accepted(puzzle, &length, count, &moves), "{maze}");
            assert!(!is_accepted(puzzle, "0", count, &moves), "{maze}");
            assert!(!is_accepted(puzzle, &length, count + 1, &moves), "{maze}");
            assert!(!is_accepted(puzzle, &length, count, &moves[1..]), "{maze}");
            assert!(!is_accepted(puzzle, &length, count, &format!("{moves}N")), "{maze}");
        }
    }
}
