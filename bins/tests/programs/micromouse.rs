use std::fs;

use crate::support::*;

const NUM: &str = "0 0 0 1 1 1\n0 1 1 0 0 1\n1 0 0 1 1 1\n1 1 1 1 0 0\n";
const DRAWN: &str = "o---o---o\n|       |\no   o   o\n| S | G |\no---o---o\n";

/// The paper's maze: only the start has an inner wall.
fn empty() -> Vec<u8> {
    let mut walls = vec![0; 256];
    walls[0] = 2;
    walls
}

#[test]
fn a_maze_gives_the_same_answer_however_it_was_saved() {
    let titled = [NUM, DRAWN].map(|maze| format!("Finals, day 1\n{maze}").into_bytes());
    // A drawing is made of its spaces, so the forms that change those are refused instead.
    let (drawn, respaced): (Vec<_>, Vec<_>) =
        saved_forms(DRAWN).into_iter().enumerate().partition(|(form, _)| ![4, 5].contains(form));
    for form in
        saved_forms(NUM).into_iter().chain(titled).chain(drawn.into_iter().map(|(_, form)| form))
    {
        assert_eq!(answer("micromouse --goal 1,0", form), "length: 3\nroutes: 1\nmoves: NES\n");
    }
    assert!(refusal("micromouse", &respaced[0].1).contains("found a tab"));
    assert!(refusal("micromouse", &respaced[1].1).contains("expected 9 characters"));
}

#[test]
fn the_papers_figures_come_out() {
    assert_eq!(answer("micromouse", empty()), "length: 14\nroutes: 1716\nmoves: NNNNNNNEEEEEEE\n");
    for (bound, arrivals) in [(14, 1716), (18, 1794), (32, 6834), (158, 47175)] {
        let said =
            answer(&format!("micromouse --method backtrack --bound {bound} --goal 7,7"), empty());
        assert!(
            said.starts_with("length: 14\nroutes: 1716\n")
                && said.ends_with(&format!("arrivals: {arrivals}\n")),
            "{said}"
        );
    }
    let picture = answer("micromouse --method deepening --draw", empty());
    assert_eq!(
        picture.lines().filter(|line| line.len() == 33 && line.starts_with('#')).count(),
        33
    );
    assert_eq!(answer("micromouse --sweep 13-14 --no-prune", empty()).lines().count(), 3);
}

#[test]
fn a_search_that_cannot_end_says_so() {
    assert!(
        refusal("micromouse --method backtrack --no-prune --budget 100000", empty())
            .contains("budget of 100000 steps")
    );
    assert!(answer("micromouse --method left", empty()).contains("moves: none\ncircles: after"));
}

#[test]
fn the_real_mazes_match_their_answers() {
    let Some(folder) = real_files("micromouse") else { return };
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 17);
    for row in rows {
        let maze = fs::read(folder.join(row[0])).unwrap();
        for maze in [answer("micromouse convert --to grid", &maze).into_bytes(), maze] {
            assert!(
                answer("micromouse", maze)
                    .starts_with(&format!("length: {}\nroutes: {}\n", row[6], row[7])),
                "{}",
                row[0]
            );
        }
    }
}
