use std::fs;

use crate::support::*;

const MAP: &str = "5 5\n0 4\n2 7 12 17\n";

#[test]
fn a_map_gives_the_same_answer_however_it_was_saved() {
    for form in saved_forms(MAP) {
        assert!(answer("pathfinder", form).starts_with("distance: 12\npath: 0 1 6 11 "));
    }
    assert_eq!(
        answer("pathfinder", "2 2\n0 3\n1 2\n"),
        "distance: none\npath: none\nexpanded: 0\n"
    );
}

#[test]
fn bad_input_names_its_place() {
    assert_eq!(
        refusal("pathfinder", "5 5\n0 4\n2 4\n"),
        "line 3, column 3: cell 4 is the start or the goal, and cannot be water"
    );
    assert!(refusal("pathfinder", "33 5\n").contains("from 2 to 32"));
    assert_eq!(refusal("pathfinder build", ""), "this needs a terminal");
}

#[test]
fn only_maps_that_the_lab_can_read_are_generated() {
    let map = answer("pathfinder generate 32 --seed 1 --water 40", "");
    assert!(map.len() <= 2048 && map.ends_with('\n') && !map.contains(" \n"));
    assert!(refusal("pathfinder generate 32 --water 80", "").contains("the lab reads 2048"));
}

#[test]
fn the_lists_and_the_stream_are_those_of_the_real_lab() {
    let Some(folder) = real_files("pathfinder") else { return };
    for name in ["handout-5x5", "no-sol-small", "gen-ties-8x7", "gen-ties-11x14", "gen-ties-14x23"]
    {
        let read = |ending| fs::read_to_string(folder.join(format!("{name}.{ending}"))).unwrap();
        let numbers = |text: &str| {
            text.split(|c: char| c != '-' && !c.is_ascii_digit())
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let after_expanded = |text: String| numbers(text.split_once("expanded").unwrap().1);
        assert_eq!(
            after_expanded(answer("pathfinder --lists", read("txt"))),
            after_expanded(read("state.json")),
            "{name}"
        );
        assert!(
            read("stdout")
                .trim_end()
                .ends_with(answer("pathfinder --glir", read("txt")).trim_end()),
            "{name}"
        );
    }
}
