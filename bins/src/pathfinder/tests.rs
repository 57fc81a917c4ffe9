use pathfinding::prelude::{Grid, bfs};

use super::map::random_map;
use super::{Map, solve};
use crate::random::seeded;

#[test]
fn the_handouts_map_gives_the_handouts_answer() {
    let answer = solve(&Map::read(&b"5 5\n0 4\n2 7 12 17\n"[..]).unwrap()).to_string();
    assert_eq!(
        answer,
        "distance: 12\npath: 0 1 6 11 16 21 22 23 24 19 14 9 4\nexpanded: 0 1 6 5 11 10 16 15 21 22 23 24 19 14 9\n"
    );
}

#[test]
fn paths_are_valid_and_as_short_as_an_independent_search_finds() {
    for seed in 0..600 {
        let (rows, cols) = (2 + seed % 11, 2 + seed % 13);
        let map = random_map(rows, cols, seed % 45, &mut seeded(seed as u64)).unwrap();
        assert_eq!(Map::read(map.to_string().as_bytes()).as_ref(), Ok(&map));
        let (mut grid, vertex) = (Grid::new(cols, rows), |cell: usize| (cell % cols, cell / cols));
        grid.fill();
        map.water().iter().for_each(|&cell| _ = grid.remove_vertex(vertex(cell)));
        let shortest =
            bfs(&vertex(map.start()), |&at| grid.neighbours(at), |&at| at == vertex(map.goal()));
        let path = solve(&map).path;
        assert_eq!(path.as_ref().map(Vec::len), shortest.map(|path| path.len()), "{map}");
        assert!(
            path.unwrap_or_default()
                .windows(2)
                .all(|step| grid.has_edge(vertex(step[0]), vertex(step[1]))),
            "{map}"
        );
    }
}
