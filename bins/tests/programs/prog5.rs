use std::fs;

use crate::support::{MAZE, answer, real_files, refusal, saved_forms};

const BFS: &str = "4 3 0 2 0 1\n4 3 2 0 1 0\n0 0 0 0 0 0\n5 -1 0 0 0 0\n";
const ASTAR: &str = "3 3 0 2 0 1\n3 3 2 0 1 0\n0 0 0 0 0 0\n5 -1 0 0 0 0\n";

#[test]
fn answers_each_query() {
    assert_eq!(answer("prog5 bfs", MAZE), BFS);
    assert_eq!(answer("prog5 astar", MAZE), ASTAR);
}

#[test]
fn answers_however_the_file_is_saved() {
    let typed = [MAZE.to_uppercase(), MAZE.replace("======= ", "==").replace(" =======", "")];
    for form in saved_forms(MAZE).into_iter().chain(typed.map(Vec::from)) {
        assert_eq!(answer("prog5 bfs", form), BFS);
    }
}

#[test]
fn an_edge_may_be_listed_again() {
    assert_eq!(answer("prog5 bfs", MAZE.replace("3 4\n", "3 4\n4 3\n3 4\n")), BFS);
}

#[test]
fn reproduces_the_real_golden_file() {
    let Some(folder) = real_files("prog5") else {
        return;
    };
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    assert_eq!(answer("prog5 bfs", read("input2.in")), read("output2.bfs.out"));
}

#[test]
fn bad_input_is_told_where_and_why() {
    let cases = [
        (
            "======= Nodes =======\n",
            "",
            r#"line 1, column 1: expected "======= Nodes =======", found "0""#,
        ),
        (
            "Edges",
            "Roads",
            r#"line 8, column 1: expected "======= Edges =======", found "======= Roads =======""#,
        ),
        ("5 5", "1 0", "line 7, column 1: nodes 1 and 5 are both at (1, 0)"),
        (
            "3 4",
            "3",
            "line 13, column 2: expected an edge's second node (a whole number from 0 to 5), found the end of the line",
        ),
        (
            "3 4",
            "3 4 1",
            r#"line 13, column 5: expected the end of the line after two numbers, found "1""#,
        ),
        (
            "3 4",
            "0 3",
            "line 13, column 1: an edge joins node 0 at (0, 0) and node 3 at (1, 1), which are not one step apart",
        ),
        (
            "0 5",
            "0 6",
            r#"line 18, column 3: expected a path's end node (a whole number from 0 to 5), found "6""#,
        ),
    ];
    for (good, bad, message) in cases {
        assert_eq!(refusal("prog5 bfs", MAZE.replace(good, bad)), message);
    }
    assert_eq!(
        refusal("prog5 bfs", MAZE.split_once("======= Find").unwrap().0),
        r#"line 14, column 1: expected "======= Find paths =======", found the end of the input"#
    );
}

#[test]
fn a_drawing_pairs_starts_with_ends_in_reading_order() {
    let maze = "======= Nodes =======\n1 1\n2 1\n3 1\n1 2\n3 2\n\
                ======= Edges =======\n0 1\n0 3\n1 2\n2 4\n\
                ======= Find paths =======\n2 0\n3 4\n";
    assert_eq!(answer("prog5 convert", " ###\n#e.s#\n#s#e#\n"), maze);
    assert_eq!(answer("prog5 convert", "\u{feff} ###\r\n#E.S#\t\r\n#S#E#"), maze);
}

#[test]
fn a_bad_drawing_is_refused() {
    let cases = [
        ("#s.x", r#"line 1, column 4: expected one of # . s e or a space, found "x""#),
        ("s.s.e", "expected an e for each s, found 2 s and 1 e"),
        ("###", "expected a drawing with some floor (. s e), found none"),
    ];
    for (drawing, message) in cases {
        assert_eq!(refusal("prog5 convert", drawing), message);
    }
}
