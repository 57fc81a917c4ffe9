//! Holds the solvers to each other and to an oracle.

use pathfinding::prelude::dijkstra_all;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::map::random_map;
use super::{Cell, Map, Tile, plain, solve};
use crate::random::seeded;

fn maps(costs: impl Strategy<Value = Vec<u64>>, side: usize) -> impl Strategy<Value = Map> {
    (costs, 1..=side, 1..=side, any::<[u16; 4]>(), any::<u64>()).prop_map(
        |(costs, rows, cols, ends, seed)| {
            let tile = |(nth, cost)| Tile { name: format!("t{nth}"), cost };
            let tiles = costs.into_iter().enumerate().map(tile).collect();
            let [a, b, c, d] = ends.map(usize::from);
            let start = Cell { row: a % rows, col: b % cols };
            let end = Cell { row: c % rows, col: d % cols };
            random_map(tiles, rows, cols, start, end, &mut seeded(seed)).unwrap()
        },
    )
}

/// Tables on both sides of each limit of the tuned solver.
fn any_costs() -> impl Strategy<Value = Vec<u64>> {
    use prop::{collection::vec, sample::select};
    prop_oneof![
        vec(0..3u64, 1..4),
        vec(1..9u64, 1..7),
        vec(select(&[0, 1, 127, 128, 254, 255, 256]), 1..4),
        vec(select(&[0, 1000, 2000, 3000, 1 << 40]), 1..7),
        vec(select(&[0, 1, u64::MAX >> 16, u64::MAX >> 15]), 1..4),
        vec(select(&[0, 1, u64::MAX / 200, u64::MAX]), 1..4),
        vec(0..5u64, 250..260),
    ]
}

/// Up, left, right, down.
fn neighbours(map: &Map, Cell { row, col }: Cell) -> Vec<Cell> {
    let around = [(-1, 0), (0, -1), (0, 1), (1, 0)].into_iter().filter_map(|(down, right)| {
        Some(Cell { row: row.checked_add_signed(down)?, col: col.checked_add_signed(right)? })
    });
    around.filter(|cell| cell.row < map.rows() && cell.col < map.cols()).collect()
}

fn oracle(map: &Map) -> impl Fn(Cell) -> u128 {
    let reached = dijkstra_all(&map.start(), |&cell| {
        neighbours(map, cell).into_iter().map(move |next| (next, u128::from(map.cost(cell))))
    });
    move |cell| {
        if cell == map.start() { 0 } else { reached[&cell].1 }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_route_is_a_simple_path_of_least_cost(map in maps(any_costs(), 14)) {
        let route = solve(&map);
        prop_assert_eq!(route.cost, oracle(&map)(map.end()));
        prop_assert_eq!(route.path.first(), Some(&map.start()));
        prop_assert_eq!(route.path.last(), Some(&map.end()));
        let mut cost = 0;
        for (nth, step) in route.path.windows(2).enumerate() {
            prop_assert!(neighbours(&map, step[0]).contains(&step[1]));
            prop_assert!(!route.path[..=nth].contains(&step[1]));
            cost += u128::from(map.cost(step[0]));
        }
        prop_assert_eq!(cost, route.cost);
    }

    #[test]
    fn ties_go_up_left_right_down(map in maps(prop::collection::vec(1..4u64, 1..4), 14)) {
        let distance = oracle(&map);
        for step in solve(&map).path.windows(2) {
            let optimal = |&from: &Cell| distance(from) + u128::from(map.cost(from)) == distance(step[1]);
            prop_assert_eq!(neighbours(&map, step[1]).into_iter().find(optimal), Some(step[0]));
        }
    }

    #[test]
    fn the_tuned_route_is_the_plain_one(map in maps(any_costs(), 20)) {
        prop_assert_eq!(solve(&map), plain::solve(&map));
    }

    #[test]
    #[ignore = "slow"]
    fn the_routes_agree_on_wide_frontiers(map in maps(Just(vec![0, 1, 1, 1, 2]), 120)) {
        prop_assert_eq!(solve(&map), plain::solve(&map));
    }

    #[test]
    fn a_printed_map_reads_back(map in maps(any_costs(), 8)) {
        prop_assert_eq!(Map::read(map.to_string().as_bytes()), Ok(map));
    }
}
