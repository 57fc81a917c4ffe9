use pathfinding::prelude::astar_bag;

use super::*;
use crate::model::Verdict;
use crate::problem::Scope;

#[test]
fn every_shortest_route_is_accepted_and_a_damaged_answer_is_not() {
    for seed in 0..400 {
        let recipe = Recipe {
            size: 3 + seed as u32 % 4,
            style: "mixed".into(),
            args: Vec::new(),
            scope: Scope::Scored,
        };
        let problem = <dyn Course>::follow(&Micromouse, &recipe, seed).unwrap();
        let maze = Maze::read(problem.text().as_bytes()).unwrap();
        let is_accepted = |length: &str, routes, moves: &str| {
            problem
                .judge(
                    format!("length: {length}\r\nroutes:  {routes}\nmoves: {moves}").as_bytes(),
                    None,
                )
                .verdict()
                == Verdict::Accepted
        };
        let steps = |&at: &Square| {
            Heading::ALL
                .map(|heading| maze.step(at, heading))
                .into_iter()
                .flatten()
                .map(|to| (to, 1))
        };
        let routes: Vec<_> = astar_bag(&maze.start(), steps, |_| 0, |at| maze.goals().contains(at))
            .into_iter()
            .flat_map(|found| found.0)
            .collect();
        assert_eq!(
            (is_accepted("none", 0, "none"), problem.objection()),
            (routes.is_empty(), None),
            "{maze}"
        );
        for route in routes.iter().take(10) {
            let letter = |pair: &[Square]| {
                Heading::ALL
                    .into_iter()
                    .find(|&way| maze.step(pair[0], way) == Some(pair[1]))
                    .unwrap()
                    .to_string()
            };
            let moves: String = route.windows(2).map(letter).collect();
            let (length, count) = (moves.len().to_string(), routes.len());
            assert!(is_accepted(&length, count, &moves), "{maze}");
            let damaged = [
                ("0", count, &moves[..]),
                (&length, count + 1, &moves),
                (&length, count, &moves[1..]),
                (&length, count, &format!("{moves}N")),
            ];
            assert!(
                !damaged.iter().any(|&(length, count, moves)| is_accepted(length, count, moves)),
                "{maze}"
            );
        }
    }
}
