//! The class tests the tests.

use crate::support::*;

/// A class of `right` right programs, and one more for each edit to the right one.
fn class(desk: &Desk, right: usize, edits: &[(&str, &str, &str)]) {
    for number in 0..right {
        desk.write(&format!("class/right-{number}.c"), RIGHT_SUM);
    }
    for (name, from, to) in edits {
        desk.write(&format!("class/{name}.c"), RIGHT_SUM.replace(from, to));
    }
}

fn sum_with_generator() -> Desk {
    let generate = "generate = [{ count = 0, program = 'gen.py', args = ['{seed}'] }]";
    let desk = Desk::with_sum("reference = 'right.c'", generate);
    desk.write("sum/right.c", RIGHT_SUM);
    desk.write("sum/gen.py", "import random\nprint(random.randint(8, 20))\n");
    desk
}

#[test]
#[ignore = "slow"]
fn the_fewest_cases_that_catch_the_accepted_wrong_programs_are_added() {
    if !has_tool("python3") {
        return;
    }
    let desk = sum_with_generator();
    let edits = [
        ("one-digit", "sum += n", "sum += n % 10"),
        ("small", "sum += n", "sum += n > 15 ? 0 : n"),
    ];
    class(&desk, 1, &edits);
    desk.run("batch sum class --out out").exits(0);
    let ran = desk.run("audit sum --class out --add-cases").exits(1).says("2 of 3");
    assert!(ran.stdout.contains("catches 2 programs") && !ran.stdout.contains("New case 2"));
    assert_eq!(desk.sh("cat sum/cases/class-*.in sum/cases/class-*.out"), "16\n16\n");
    assert!(desk.scores("out").iter().all(|(_, score)| *score == 20.0));

    desk.run("batch sum class --out out").exits(0);
    assert_eq!(desk.scores("out").iter().filter(|(_, score)| *score < 20.0).count(), 2);
    desk.run("audit sum --class out").exits(0).says("none was shown to be wrong");
}

#[test]
fn a_part_with_no_files_gets_patterns_for_its_new_cases() {
    if !has_tool("python3") {
        return;
    }
    let desk = sum_with_generator();
    let inline = "case = [{ name = 'one', stdin = '1', stdout = '1' }]";
    desk.edit("sum/assignment.toml", "cases = \"cases/*.in\"", inline);
    class(&desk, 0, &[("one-digit", "sum += n", "sum += n % 10")]);
    desk.run("batch sum class --out out").exits(0);
    desk.run("audit sum --class out --add-cases").exits(1).says("from-class");
    assert_eq!(desk.test("sum class/one-digit.c").score, 10.0);
}

#[test]
fn a_class_outvotes_the_reference_and_a_golden_file() {
    if !has_tool("python3") {
        return;
    }
    let desk = sum_with_generator();
    desk.write("sum/right.c", RIGHT_SUM.replace("sum += n", "sum += n % 10"));
    class(&desk, 3, &[]);
    let ran = desk.run("batch sum class --out out").exits(0);
    assert!(!ran.stdout.contains("golden file"), "{}", ran.stdout);
    desk.run("audit sum --class out --add-cases").exits(1).says("The reference is the suspect");
    assert_eq!(desk.sh("ls sum/cases | wc -l").trim(), "4");

    // The golden file and the reference are wrong together, so only the class can tell.
    desk.write("sum/right.c", wrong_sum());
    desk.write("sum/cases/negative.out", "12\n");
    desk.run("batch sum class --out out --no-explain").exits(0).says("Tests/negative: 3 of 3");
    assert!(desk.read("out/index.html").contains("A golden file may be wrong"));
}

#[test]
fn the_class_page_groups_students_by_their_failing_input_and_keeps_it_text() {
    let desk = Desk::with_sum("", "");
    desk.write("sum/cases/negative.in", "5 -7 <b>\n");
    let edits = [("abs", "+= n", "+= n < 0 ? -n : n"), ("skips", "+= n", "+= n < 0 ? 0 : n")];
    class(&desk, 1, &edits);
    desk.run("batch sum class --out out").exits(0).says("fails on \"5 -7 <b>\"");
    let page = desk.read("out/index.html");
    assert!(
        page.contains("<strong>2</strong> students fail on") && !page.contains("<b>"),
        "{page}"
    );
}
