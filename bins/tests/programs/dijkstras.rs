use std::fs;

use crate::support::{MAP, answer, real_files, refusal, saved_forms, utf16};

const ROUTE: &str = "27\n0 0\n0 1\n0 2\n0 3\n1 3\n1 4\n1 5\n1 6\n2 6\n3 6\n4 6\n5 6\n6 6\n7 6\n";

#[test]
fn answers_the_handouts_example_however_it_is_saved() {
    assert_eq!(answer("dijkstras", MAP), ROUTE);
    for form in saved_forms(MAP) {
        assert_eq!(answer("dijkstras", form), ROUTE);
    }
}

#[test]
fn takes_tokens_in_any_layout() {
    assert_eq!(answer("dijkstras", MAP.replace('\n', " ")), ROUTE);
    assert_eq!(answer("dijkstras", MAP.replace(' ', "\n")), ROUTE);
}

#[test]
fn reproduces_the_real_golden_files() {
    let Some(folder) = real_files("dijkstras") else {
        return;
    };
    for nth in 0..4 {
        let read = |name| fs::read_to_string(folder.join(format!("{name}{nth}.txt"))).unwrap();
        assert_eq!(answer("dijkstras", read("input")), read("output"));
    }
}

#[test]
fn start_may_be_end() {
    assert_eq!(answer("dijkstras", "1 g 5 1 1 g 0 0 0 0"), "0\n0 0\n");
}

#[test]
fn names_may_be_long_in_any_script_or_begin_with_another() {
    let map = "4\n森 9\na 1\nab 2\n7 4\n2 3\na a ab\n7 森 a\n0 0\n1 2\n";
    assert_eq!(answer("dijkstras", map), "4\n0 0\n0 1\n0 2\n1 2\n");
    assert_eq!(
        answer("dijkstras", map.replace("ab", &"a".repeat(100_000))),
        "4\n0 0\n0 1\n0 2\n1 2\n"
    );
}

#[test]
fn totals_may_pass_64_bits() {
    let map = "1 g 18446744073709551615 1 3 g g g 0 0 0 2";
    assert_eq!(answer("dijkstras", map), "36893488147419103230\n0 0\n0 1\n0 2\n");
}

#[test]
fn free_ground_is_crossed_directly() {
    assert_eq!(answer("dijkstras", "1 g 0 3 3 g g g g g g g g g 2 2 2 0"), "0\n2 2\n2 1\n2 0\n");
}

#[test]
fn bad_input_is_told_where_and_why() {
    let cases = [
        (
            "m r f m m",
            "m r F m m",
            r#"line 11, column 5: tile "F" is not in the tile table (f, g, G, h, m, r)"#,
        ),
        ("G 2", "g 2", r#"line 4, column 1: tile "g" is in the tile table twice"#),
        (
            "h 4",
            "h -4",
            r#"line 5, column 3: expected the cost of tile 4 of 6 (a whole number from 0 to 18446744073709551615), found "-4""#,
        ),
        (
            "10 10",
            "0 10",
            r#"line 8, column 1: expected the number of rows (a whole number from 1 to 50000000), found "0""#,
        ),
        (
            "10 10",
            "9000 9000",
            "line 8, column 1: expected a map of 1 to 50000000 cells, found 9000 by 9000",
        ),
        (
            "7 6",
            "7 10",
            r#"line 20, column 3: expected the end column (a whole number from 0 to 9), found "10""#,
        ),
        (
            "7 6\n",
            "",
            "line 20, column 1: expected the end row (a whole number from 0 to 9), found the end of the input",
        ),
        (
            "7 6",
            "7 6\n\x1b[2J",
            r#"line 21, column 1: expected the end of the input, found "\u{1b}[2J""#,
        ),
    ];
    for (good, bad, message) in cases {
        let map = MAP.replace(good, bad);
        assert_eq!(refusal("dijkstras", &map), message);
        assert_eq!(refusal("dijkstras", map.replace('\n', "\r\n")), message);
    }
}

#[test]
fn a_row_of_the_wrong_length_is_named() {
    let cases = [
        ("m r f m m", "m r f m", "; row 2 (line 11) has length 9, not 10"),
        ("m r f m m", "m r f m m m", "; row 2 (line 11) has length 11, not 10"),
        ("G g r g g r", "G g r g g", "; row 9 (line 18) has length 9, not 10"),
        ("G g r g g r", "G g r g g r r", "; row 9 (line 18) is longer than 10"),
        ("10 10", "11 10", "; the map seems to end after 10 of its 11 rows"),
        ("10 10", "7000 7000", "; row 0 (line 9) has length 10, not 7000"),
    ];
    for (good, bad, cause) in cases {
        let message = refusal("dijkstras", MAP.replace(good, bad));
        assert!(message.ends_with(cause), "{message}");
    }
}

#[test]
fn an_encoding_that_cannot_be_known_is_named() {
    for map in [utf16(MAP, u16::to_le_bytes), b"1 \xe9 1 1 1 \xe9 0 0 0 0".into()] {
        assert!(refusal("dijkstras", map).ends_with("; save the file as UTF-8 text"));
    }
}
