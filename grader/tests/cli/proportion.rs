//! Points are lost in proportion to the fault.

use pathgrade::{PendingReason, SubmissionResult};

use crate::support::*;

/// Ten cases for 10 points, and a program that is wrong on inputs below `right_from`.
fn capped_score(keys: &str, right_from: u32) -> f64 {
    let desk = Desk::new();
    let suite = SUM_SUITE.replace("points = 20", &format!("points = 10\n{keys}"));
    desk.write("sum/assignment.toml", suite);
    for number in 0..10 {
        desk.write(&format!("sum/cases/{number}.in"), format!("{number}\n"));
        desk.write(&format!("sum/cases/{number}.out"), format!("{number}\n"));
    }
    desk.write("work/sum.sh", format!("read n; [ $n -ge {right_from} ] && echo $n\n"));
    desk.test("sum work").score
}

#[test]
fn a_capped_part_earns_the_smaller_of_its_share_and_the_cap() {
    let scores =
        [0, 1, 2, 3, 10].map(|wrong| capped_score("scoring = \"capped\"\ncap = 0.8", wrong));
    assert_eq!(scores, [10.0, 8.0, 8.0, 7.0, 0.0]);
    assert_eq!(capped_score("scoring = \"all-or-nothing\"", 1), 0.0);
}

#[test]
fn a_cap_that_cannot_work_is_refused() {
    for keys in ["scoring = \"capped\"", "scoring = \"capped\"\ncap = 80", "cap = 0.8"] {
        Desk::with_sum("", keys).run("list sum").exits(2).says("cap");
    }
}

#[test]
fn printing_nothing_or_one_answer_earns_almost_nothing() {
    let desk = Desk::new();
    desk.run("init dijkstras suite").exits(0);
    let answer = desk.sh("cat \"$(ls suite/cases/handout/*.out | head -n 1)\"");
    for script in [":".to_owned(), format!("echo '{answer}'")] {
        desk.write("work/dijkstras.sh", script);
        let result = desk.test("dijkstras work");
        let tests: f64 = result.parts[..4].iter().map(|part| part.score).sum();
        assert!(tests <= 2.0, "{tests}");
    }
}

/// Grades a shell generator, in which `map N` writes a right map.
fn generator(body: &str) -> SubmissionResult {
    let desk = Desk::new();
    desk.write(
        "suite/assignment.toml",
        "format = 1\nname = \"maps\"\nprogram = \"dijkstras\"\njudge = \"dijkstras\"\n[[part]]\n\
         name = \"Generator\"\npoints = 9\ngenerator = { program = \"generate_map\", sizes = [4, 5, 6] }\n",
    );
    let map = r#"map() {
        printf '2\ng 1\nm 7\n%s %s\n' $1 $1
        for ((r = 0; r < $1; r++)); do printf m; for ((c = 1; c < $1; c++)); do printf ' g'; done; echo; done
        printf '0 0\n%s %s\n' $(($1 - 1)) $(($1 - 1))
    }"#;
    desk.write("work/generate_map.sh", format!("{map}\n{body}\n"));
    desk.test("suite work")
}

#[track_caller]
fn assert_left_to_a_person(result: &SubmissionResult, says: &str) {
    assert_eq!((result.score, result.pending), (0.0, 9.0), "{result:#?}");
    assert_eq!(result.parts[0].reason, Some(PendingReason::Manual));
    assert!(result.flags[0].contains(says), "{:?}", result.flags);
}

#[test]
fn a_generator_with_another_layout_is_left_to_a_person() {
    assert_eq!(generator("map ${1:-3}").score, 9.0);
    let unspaced = generator("map ${1:-3} | sed '/^m g/s/ //g'");
    assert_left_to_a_person(&unspaced, "no spaces between its tiles");
    assert_left_to_a_person(&generator("map ${1:-3} | sed '$d' | sed '$d'"), "no start and end");
}

#[test]
fn a_generator_that_ignores_its_size_gets_one_verdict() {
    for body in ["map 4", "map 20", "for n in 4 6 9; do map $n > map-$n.txt; done"] {
        assert_left_to_a_person(&generator(body), "whatever N it is given");
    }
    let one_too_large = generator("case $1 in [0-9]*) map $(($1 + 1));; esac");
    assert_eq!((one_too_large.score, one_too_large.pending), (0.0, 0.0));
}
