//! Holds the solvers to each other and to an oracle.

use std::collections::HashMap;

use pathfinding::prelude::dijkstra_all;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::Rng;
use rand::seq::SliceRandom;

use super::{Algorithm, Maze, Point, Query, plain, solve};
use crate::random::seeded;

/// Part of a grid around the origin, with its nodes shuffled and some edges missing or repeated.
fn mazes(side: i32) -> impl Strategy<Value = Maze> {
    (1..=side, 1..=side, 0.4..1.0, any::<u64>()).prop_map(|(width, height, openness, seed)| {
        let random = &mut seeded(seed);
        let at = |nth| Point { x: nth % width - 3, y: nth / width - 3 };
        let mut points: Vec<_> = (0..width * height).map(at).collect();
        points.shuffle(random);
        let node_at: HashMap<_, _> = points.iter().copied().zip(0..).collect();

        let mut edges = Vec::new();
        for (node, &Point { x, y }) in points.iter().enumerate() {
            for (x, y) in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)] {
                let next =
                    node_at.get(&Point { x, y }).filter(|_| random.random_bool(openness * 0.7));
                edges.extend(next.map(|&next| (node, next)));
            }
        }
        // A far corner leaves no room for a board, and may make the area overflow.
        let corners = [Point { x: i32::MAX, y: i32::MAX }, Point { x: i32::MIN, y: i32::MIN }];
        points.extend(corners.iter().take([0, 0, 1, 2][seed as usize % 4]));
        let mut node = || random.random_range(0..points.len() as u32) as usize;
        let queries = (0..3 + seed % 10).map(|_| Query { start: node(), end: node() }).collect();
        Maze::new(points, edges, queries).unwrap()
    })
}

/// The distance to each node that can be reached, from the edge list alone.
fn oracle(maze: &Maze, start: usize) -> HashMap<usize, usize> {
    let mut joined = vec![Vec::new(); maze.points().len()];
    for (a, b) in maze.edges() {
        joined[a].push((b, 1));
        joined[b].push((a, 1));
    }
    let reached = dijkstra_all(&start, |&node| joined[node].clone()).into_iter();
    reached.map(|(node, (_, distance))| (node, distance)).chain([(start, 0)]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn paths_are_shortest_and_counts_fit_the_algorithm(maze in mazes(12)) {
        for algorithm in [Algorithm::Bfs, Algorithm::Astar] {
            for (query, answer) in maze.queries().iter().zip(solve(&maze, algorithm)) {
                let distances = oracle(&maze, query.start);
                let Some(&length) = distances.get(&query.end) else {
                    prop_assert_eq!((answer.explored, answer.steps), (distances.len(), None));
                    continue;
                };
                let steps = answer.steps.unwrap();
                let (from, to) = (maze.points()[query.start], maze.points()[query.end]);
                prop_assert_eq!(steps.left + steps.right + steps.up + steps.down, length);
                prop_assert_eq!(steps.right as i32 - steps.left as i32, to.x - from.x);
                prop_assert_eq!(steps.down as i32 - steps.up as i32, to.y - from.y);

                let keys = distances.iter().map(|(&node, distance)| match algorithm {
                    Algorithm::Bfs => *distance,
                    Algorithm::Astar => distance + maze.points()[node].manhattan(to) as usize,
                });
                let must = keys.clone().filter(|&key| key < length).count();
                let may = keys.filter(|&key| key <= length).count();
                prop_assert!((must..may).contains(&answer.explored));
            }
        }
    }

    #[test]
    fn the_tuned_answers_are_the_plain_ones(maze in prop_oneof![19 => mazes(20), 1 => mazes(100)]) {
        let each = |search: fn(&Maze, Query) -> _| -> Vec<_> {
            maze.queries().iter().map(|&query| search(&maze, query)).collect()
        };
        prop_assert_eq!(solve(&maze, Algorithm::Bfs), each(plain::bfs));
        prop_assert_eq!(solve(&maze, Algorithm::Astar), each(plain::astar));
    }

    #[test]
    fn a_printed_maze_reads_back(maze in mazes(6)) {
        prop_assert_eq!(Maze::read(maze.to_string().as_bytes()), Ok(maze));
    }
}
