use std::fs;

use pathgrade_bins::hexastar::Map;

use crate::support::*;

const MAP: &str = "2 3\n1 0 -1 8\n0 2 0\n3 0 0\n0 0\n0 2\n";

#[test]
fn a_map_gives_the_same_answer_however_it_was_saved() {
    for form in saved_forms(MAP) {
        assert_eq!(answer("hexastar", form), "10\n0 0\n1 0\n1 1\n0 2\n");
    }
}

#[test]
fn costs_can_be_overridden_and_may_leave_no_path() {
    assert_eq!(answer("hexastar --costs 1,0,-1,-1", MAP), "no path\n");
    assert!(
        answer("hexastar generate 3 4 --seed 1 --costs -1,2,3,4", "")
            .starts_with("3 4\n-1 2 3 4\n")
    );
    assert_eq!(
        answer("hexastar generate --seed 7", ""),
        answer("hexastar generate 24 36 --seed 7", "")
    );
}

#[test]
fn bad_input_names_its_place() {
    assert_eq!(
        refusal("hexastar", MAP.replace("3 0 0", "3 0 4")),
        "line 4, column 5: expected a terrain number (a whole number from 0 to 3), found \"4\""
    );
    assert!(refusal("hexastar", "99999 99999\n").contains("1 to 50000000 cells"));
}

#[test]
fn the_real_maps_cost_what_they_should_in_both_forms() {
    let Some(folder) = real_files("hexastar") else { return };
    for (name, cost) in
        [("config0", "44"), ("config2", "6037"), ("config4", "no path"), ("config5", "660")]
    {
        let [text, saved] =
            ["in", "run"].map(|ending| fs::read(folder.join(name).with_extension(ending)).unwrap());
        assert_eq!(answer("hexastar", &text).lines().next(), Some(cost));
        assert_eq!(answer("hexastar", &saved), answer("hexastar", &text));
        assert!((0..saved.len()).all(|length| Map::read(&saved[..length]).is_err()));
    }
}
