use clap::ValueEnum;
use pathfinding::prelude::astar_bag;
use rand::Rng;

use super::backtrack::Backtracker;
use super::formats::Format;
use super::maze::random_maze;
use super::walls::{Hand, follow};
use super::{Heading, Maze, Square, solve};
use crate::random::seeded;

fn any_maze(seed: u64) -> Maze {
    let random = &mut seeded(seed);
    let (width, height) = (random.random_range(1..6), random.random_range(1..6));
    let walls: Vec<_> = (0..width * height * 4).map(|_| random.random_ratio(1, 8)).collect();
    let maze =
        Maze::new(width, height, |at, heading| walls[(at.y * width + at.x) * 4 + heading as usize])
            .unwrap();
    let [start, goals @ ..] = [(); 3]
        .map(|()| Square { x: random.random_range(0..width), y: random.random_range(0..height) });
    maze.with_ends(start, goals.into()).unwrap()
}

fn arrives(maze: &Maze, moves: &[Heading]) -> bool {
    moves
        .iter()
        .try_fold(maze.start(), |at, &heading| maze.step(at, heading))
        .is_some_and(|end| maze.is_goal(end))
}

#[test]
fn every_exact_method_agrees_with_an_independent_count() {
    for maze in (0..1000).map(any_maze) {
        let steps = |&at: &Square| {
            Heading::ALL
                .map(|heading| maze.step(at, heading))
                .into_iter()
                .flatten()
                .map(|to| (to, 1))
        };
        let expected = astar_bag(&maze.start(), steps, |_| 0, |&at| maze.is_goal(at))
            .map(|(all, length)| (length, all.count().to_string()));
        let [mut pruned, mut whole, mut deepened] =
            [true, false, false].map(|prunes| Backtracker::new(&maze, prunes, u64::MAX));
        [pruned.within(u32::MAX), whole.within(u32::MAX), deepened.deepen()]
            .into_iter()
            .for_each(Result::unwrap);
        assert_eq!(pruned.arrivals, whole.arrivals, "{maze}");
        for answer in [solve(&maze), pruned.best, whole.best, deepened.best] {
            assert_eq!(
                answer.moves.as_ref().map(|moves| (moves.len(), answer.routes())),
                expected,
                "{maze}"
            );
            assert!(answer.moves.is_none_or(|moves| arrives(&maze, &moves)), "{maze}");
        }
    }
}

#[test]
fn each_format_reads_back_what_it_wrote() {
    let contest = (0..20).map(|seed| random_maze(16, 16, 20, &mut seeded(seed)).unwrap());
    for maze in (0..300).map(any_maze).chain(contest) {
        for format in
            Format::value_variants().iter().filter(|format| format.objection(&maze).is_none())
        {
            assert_eq!(Maze::read(&format.write(&maze)[..]).as_ref(), Ok(&maze), "{format:?}");
        }
    }
}

#[test]
fn a_count_past_128_bits_is_exact() {
    let maze = Maze::new(70, 70, |_, _| false)
        .unwrap()
        .with_ends(Square { x: 0, y: 0 }, vec![Square { x: 69, y: 69 }]);
    let choose =
        (1..=69u32).fold(num_bigint::BigUint::from(1u8), |so_far, k| so_far * (69 + k) / k);
    assert!(choose.bits() > 128);
    assert_eq!(solve(&maze.unwrap()).routes(), choose.to_string());
}

#[test]
fn wall_following_solves_a_maze_without_loops_and_notices_an_island() {
    for (seed, hand) in (0..50).zip([Hand::Left, Hand::Right].into_iter().cycle()) {
        let maze = random_maze(9, 7, 0, &mut seeded(seed)).unwrap();
        assert!(arrives(&maze, &follow(&maze, hand).moves));
    }
    let walk = follow(&Maze::new(5, 5, |_, _| false).unwrap(), Hand::Left);
    assert_eq!((walk.has_arrived, walk.visited.len()), (false, 16));
}
