use pathfinding::prelude::{bfs, dijkstra};
use rand::Rng;

use super::search::distance;
use super::{Cell, Map, parse, solve};
use crate::random::seeded;

/// Hexagons touch when their centres are one cell apart, which owes nothing to the step tables.
fn touching(map: &Map, from: Cell) -> Vec<Cell> {
    let across = |cell: Cell| 2 * cell.col + cell.row % 2;
    let cells = (0..map.rows()).flat_map(|row| (0..map.cols()).map(move |col| Cell { row, col }));
    cells
        .filter(|&to| {
            matches!(
                (to.row.abs_diff(from.row), across(to).abs_diff(across(from))),
                (0, 2) | (1, 1)
            )
        })
        .collect()
}

#[test]
fn routes_are_valid_and_as_cheap_as_an_independent_dijkstra_finds() {
    for seed in 0..1500 {
        let random = &mut seeded(seed);
        let (rows, cols) = (random.random_range(1..9), random.random_range(1..9));
        let costs = (0..4)
            .map(|_| [None, Some(0), Some(1), Some(3), Some(u32::MAX)][random.random_range(0..5)])
            .collect();
        let terrain = (0..rows * cols).map(|_| random.random_range(0..4)).collect();
        let [start, target] = [(); 2].map(|()| Cell {
            row: random.random_range(0..rows),
            col: random.random_range(0..cols),
        });
        let map = Map::new(costs, cols, terrain, start, target).unwrap();
        assert_eq!(Map::read(map.to_string().as_bytes()).as_ref(), Ok(&map));

        let steps = |&from: &Cell| {
            touching(&map, from).into_iter().filter_map(|to| Some((to, u64::from(map.cost(to)?))))
        };
        let route = solve(&map);
        assert_eq!(
            route.as_ref().map(|route| route.cost),
            dijkstra(&start, steps, |&cell| cell == target).map(|found| found.1),
            "{map}"
        );
        if let Some(route) = route {
            let paid = route
                .path
                .windows(2)
                .map(|pair| steps(&pair[0]).find(|step| step.0 == pair[1]).unwrap().1);
            assert_eq!(
                (route.path[0], route.path.last(), paid.sum()),
                (start, Some(&target), route.cost),
                "{map}"
            );
        }
        let fewest =
            bfs(&start, |&from| touching(&map, from), |&cell| cell == target).unwrap().len() - 1;
        assert_eq!(distance(start, target), fewest as u64);
    }
}

#[test]
fn a_map_saved_in_2017_runs_from_the_gem_to_the_character() {
    let bytes: Vec<u8> = [2, 0, 0, 1, 2, 3, 24, 40, 0, 2, 0, 3, 0, 0]
        .into_iter()
        .flat_map(i32::to_be_bytes)
        .collect();
    assert_eq!(
        Map::read(&bytes[..]).unwrap().to_string(),
        "2 3\n1 0 8000 8\n0 2 0\n3 0 0\n0 2\n1 0\n"
    );
    assert!(
        Map::read(&bytes[..52])
            .unwrap_err()
            .to_string()
            .contains("claims 2 by 3 cells and holds 5")
    );
}

#[test]
fn six_given_costs_let_a_map_have_six_terrains() {
    let saved = [0, 0, 2, 0, 1, 3, 0, 0, 0, 4, 5].map(i32::to_be_bytes).concat();
    let text = b"1 3\n1 0 8000 8\n0 4 5\n0 0\n0 2\n";
    for input in [&saved[..], &text[..]] {
        assert!(Map::read(input).is_err());
        let map = parse::map(input, Some([1, 1, 1, 1, 20, 300].map(Some).into())).unwrap();
        assert_eq!(solve(&map).unwrap().cost, 320);
    }
}
