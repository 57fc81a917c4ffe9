use pathgrade_bins::dijkstras::{Cell, Map};

use crate::support::{answer, refusal};

#[test]
fn a_seed_gives_this_map_on_every_machine() {
    let map =
        "6\nf 3\ng 1\nG 2\nh 4\nm 7\nr 5\n4 4\nf f g g\ng m f m\nf h m G\ng f g r\n0 0\n3 3\n";
    assert_eq!(answer("generate_map 4 --seed 7", ""), map);
}

#[test]
fn maps_differ_without_a_seed() {
    assert_ne!(answer("generate_map 20", ""), answer("generate_map 20", ""));
}

#[test]
fn options_set_the_shape_tiles_and_endpoints() {
    let text = answer("generate_map 3 --cols 9 --tiles road=1,沼=40 --start 2,0 --end 0,8", "");
    assert!(text.starts_with("2\nroad 1\n沼 40\n3 9\n"));
    let map = Map::read(text.as_bytes()).unwrap();
    assert_eq!((map.start(), map.end()), (Cell { row: 2, col: 0 }, Cell { row: 0, col: 8 }));
}

#[test]
fn a_big_map_gives_one_route_by_the_fast_reader_and_the_general_one() {
    let map = answer("generate_map 300 --seed 1", "");
    let route = answer("dijkstras", &map);
    assert!(route.ends_with("\n299 299\n"));
    assert_eq!(answer("dijkstras", map.replace(' ', "\t")), route);
}

#[test]
fn impossible_maps_are_refused() {
    let cases = [
        ("0", "expected a map of 1 to 50000000 cells, found 0 by 0"),
        ("4294967296", "expected a map of 1 to 50000000 cells, found 4294967296 by 4294967296"),
        ("3 --end 3,0", "the end (3, 0) is outside the 3 by 3 map"),
        ("3 --tiles a=1,a=2", r#"tile "a" is in the tile table twice"#),
        ("3 --tiles =1", r#"tile "" must be named by one word"#),
        ("3 --tiles a", "as in swamp=40"),
        ("3 --start 1", "as in 2,9"),
    ];
    for (args, expected) in cases {
        let message = refusal(&format!("generate_map {args}"), "");
        assert!(message.contains(expected), "{message}");
    }
}
