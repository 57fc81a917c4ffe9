//! Right values in other words.

use crate::support::*;

fn program(format: &str, operator: char) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{ int a, b; if (scanf(\"%d %d\", &a, &b)) printf({format:?}, a {operator} b); }}\n"
    )
}

#[test]
fn init_offers_a_pattern_with_which_other_wording_earns_most_of_the_points() {
    let desk = Desk::new();
    let wording = "Give 2 numbers > The sum is %d.\n";
    desk.write("old/sum.c", program(wording, '+'));
    for (number, (input, sum)) in [("1 2", "3"), ("5 -7", "-2")].iter().enumerate() {
        desk.write(&format!("old/{number}.in"), input);
        desk.write(&format!("old/{number}.out"), wording.replace("%d", sum));
    }
    desk.run("init old suite").exits(0).says("remove the # before `values`");
    let score = |suite: &str, format: &str, operator| {
        desk.write("work/sum.c", program(format, operator));
        desk.test(&format!("{suite} work")).score
    };
    assert_eq!(score("suite", "Sum: %d", '+'), 0.0);
    desk.edit("suite/assignment.toml", "# values", "values");
    desk.run("init suite kit --public").exits(0);
    for suite in ["suite", "kit/pathgrade-kit"] {
        assert_eq!(score(suite, wording, '+'), 100.0);
        assert_eq!(score(suite, "debug 9\nTwo numbers? Sum: %d.0", '+'), 90.0);
        assert_eq!(score(suite, wording, '-'), 0.0);
        assert_eq!(score(suite, "Give 2 numbers > 3 or -2 or %d0", '+'), 0.0);
    }
    desk.edit("suite/assignment.toml", "points = 100", "points = 100\nformat_share = 0.25");
    assert_eq!(score("suite", "Sum: %d", '+'), 75.0);
    desk.run("test suite work").says("the values are right, but not the wording");
}

#[test]
fn an_answer_with_no_value_in_it_needs_its_exact_words() {
    let desk = Desk::with_sum("", "values = 'total (\\d+)'");
    desk.write("work/sum.c", "int main(void) {}");
    assert_eq!(desk.test("sum work").score, 0.0);
}
