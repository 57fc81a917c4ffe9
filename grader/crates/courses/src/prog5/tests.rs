//! Tests of the `prog5` judge, against searches that are written independently of it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use pathfinding::prelude::astar_bag;
use pathgrade_bins::internal::random::Random;
use pathgrade_bins::prog5::Query;
use rand::Rng;

use super::*;
use engine::problem::Scope;
use model::Verdict;

fn random_puzzle(seed: u64, size: u32, style: &str, algorithm: Algorithm) -> Prog5Puzzle {
    let recipe = Recipe { size, style: style.into(), args: Vec::new(), scope: Scope::Scored };
    Prog5Puzzle::new(generate::maze(&recipe, algorithm, &mut seeded(seed)).unwrap(), algorithm)
}

/// Left, right, up, down.
fn count_steps(maze: &Maze, path: &[usize]) -> [usize; 4] {
    let points: Vec<_> = path.iter().map(|&node| maze.points()[node]).collect();
    let steps: Vec<_> =
        points.windows(2).map(|pair| (pair[1].x - pair[0].x, pair[1].y - pair[0].y)).collect();
    [(-1, 0), (1, 0), (0, -1), (0, 1)]
        .map(|direction| steps.iter().filter(|&&step| step == direction).count())
}

fn line(explored: usize, [left, right, up, down]: [usize; 4]) -> String {
    format!("{explored} {} {left} {right} {up} {down}\n", left + right + up + down)
}

fn estimate(puzzle: &Prog5Puzzle, node: usize, target: usize) -> usize {
    if puzzle.algorithm == Algorithm::Bfs {
        return 0;
    }
    let from = puzzle.maze.points()[node];
    let to = puzzle.maze.points()[target];
    (from.x.abs_diff(to.x) + from.y.abs_diff(to.y)) as usize
}

/// A correct search, with random ties. Each bit of `choices` is one that the handout leaves open.
fn search(puzzle: &Prog5Puzzle, query: Query, choices: u32, random: &mut Random) -> String {
    let [counts_on_push, stops_on_push, counts_start, counts_end, queues_again] =
        [0, 1, 2, 3, 4].map(|bit| choices >> bit & 1 == 1);
    let maze = &puzzle.maze;
    let mut best = vec![usize::MAX; maze.points().len()];
    let mut closed = vec![false; maze.points().len()];
    let mut open = BinaryHeap::from([Reverse((0, 0u32, vec![query.start]))]);
    let mut pushed = 0;
    let mut popped = 0;
    let path = 'search: loop {
        let Reverse((_, _, path)) = open.pop().unwrap();
        let node = path[path.len() - 1];
        if node == query.end {
            break path;
        }
        popped += usize::from(node != query.start);
        if closed[node] {
            continue;
        }
        closed[node] = true;
        for next in maze.neighbours(node).filter(|&next| !closed[next]) {
            let longer = [&path[..], &[next]].concat();
            if stops_on_push && next == query.end {
                break 'search longer;
            }
            if queues_again || path.len() < best[next] {
                best[next] = best[next].min(path.len());
                pushed += usize::from(next != query.end);
                let priority = path.len() + estimate(puzzle, next, query.end);
                open.push(Reverse((priority, random.random(), longer)));
            }
        }
    };
    let ends = usize::from(counts_start) + usize::from(counts_end && query.start != query.end);
    line(ends + if counts_on_push { pushed } else { popped }, count_steps(maze, &path))
}

/// The step counts of every shortest path.
fn all_shortest_steps(maze: &Maze, query: Query) -> BTreeSet<[usize; 4]> {
    let found = astar_bag(
        &query.start,
        |&node| maze.neighbours(node).map(|next| (next, 1)),
        |_| 0,
        |&node| node == query.end,
    );
    let (paths, _) = found.unwrap();
    paths.map(|path| count_steps(maze, &path)).collect()
}

fn message(puzzle: &Prog5Puzzle, output: &str) -> String {
    puzzle.judge(output.as_bytes(), None).message()
}

#[test]
fn every_correct_search_passes_whatever_its_ties_and_its_way_of_counting() {
    for seed in 0..40 {
        for algorithm in [Algorithm::Bfs, Algorithm::Astar] {
            let puzzle = random_puzzle(seed, 2 + seed as u32 % 10, "mixed", algorithm);
            assert_eq!(puzzle.objection(), None);
            let mut random = seeded(seed);
            for choices in 0..32 {
                let queries = puzzle.maze.queries().iter();
                let output: String =
                    queries.map(|&query| search(&puzzle, query, choices, &mut random)).collect();
                let outcome = puzzle.judge(output.as_bytes(), None);
                assert_eq!(outcome.credit(), 1.0, "seed {seed}, choices {choices}: {outcome}");
            }
        }
    }
}

#[test]
fn exactly_the_steps_of_the_shortest_paths_pass() {
    let mut queries_with_a_choice = 0;
    for seed in 0..400 {
        let whole = random_puzzle(seed, 6, "maze", Algorithm::Bfs).maze;
        for &query in whole.queries() {
            let maze = Maze::new(whole.points().to_vec(), whole.edges().collect(), vec![query]);
            let puzzle = Prog5Puzzle::new(maze.unwrap(), Algorithm::Bfs);
            let allowed = all_shortest_steps(&whole, query);
            queries_with_a_choice += usize::from(allowed.len() > 1);
            // The four digits of `change` in base 3 add -1, 0 or 1 to each direction's count.
            for change in 0..81 {
                let mut steps = *allowed.first().unwrap();
                for (direction, count) in steps.iter_mut().enumerate() {
                    let digit = change / 3usize.pow(direction as u32) % 3;
                    *count = (*count + digit).saturating_sub(1);
                }
                let output = line(puzzle.solution()[0].explored, steps);
                let credit = puzzle.judge(output.as_bytes(), None).credit();
                assert_eq!(credit, f64::from(allowed.contains(&steps)), "seed {seed}: {output}");
            }
        }
    }
    assert!(queries_with_a_choice > 0);
}

#[test]
fn bfs_in_place_of_astar_earns_nothing() {
    for seed in 0..20 {
        let astar = random_puzzle(seed, 30, "room", Algorithm::Astar);
        let bfs = Prog5Puzzle::new(astar.maze.clone(), Algorithm::Bfs);
        let outcome = astar.judge(bfs.answer().as_bytes(), None);
        assert_eq!((outcome.verdict(), outcome.credit()), (Verdict::WrongAnswer, 0.0));
    }
}

#[test]
fn a_bfs_that_is_wrong_only_in_its_count_keeps_half() {
    let puzzle = random_puzzle(1, 8, "maze", Algorithm::Bfs);
    let outcome = puzzle.judge(format!("900{}", puzzle.answer()).as_bytes(), None);
    assert_eq!(outcome.credit(), 0.5);
    assert!(outcome.message().contains("the path is right"), "{outcome}");
}

#[test]
fn extra_missing_and_absurd_lines_fail() {
    let puzzle = random_puzzle(1, 8, "maze", Algorithm::Bfs);
    let answer = puzzle.answer();
    assert_eq!(
        message(&puzzle, &format!("64\n{answer}")),
        "line 1 should be six numbers, but is \"64\""
    );
    assert_eq!(message(&puzzle, &answer.repeat(2)), "8 lines printed for 4 paths to find");
    let absurd = format!("{} ", i128::MIN).repeat(24);
    assert!(message(&puzzle, &absurd).contains("path_length is -"));
}
