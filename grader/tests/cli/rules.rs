//! Rules about the source: their findings, flags and deductions.

use crate::support::*;

#[test]
fn a_broken_rule_has_its_line_and_a_deduction_that_a_marker_can_reverse() {
    if !has_tool("python3") {
        return;
    }
    let desk = Desk::with_recipe("rules");
    desk.run("test suite class/wrong-calls-sorted").exits(1).says("order.py:8 calls sorted");
    desk.run("batch suite class --out out").exits(0).says("breaks the rule");
    assert_eq!(
        desk.scores("out"),
        scores([
            ("right-inserts", 10.0),
            ("wrong-calls-sorted", 5.0),
            ("wrong-passes-sorted", 5.0)
        ])
    );
    let finding = desk.results("out").submissions.remove(1).findings.remove(0);
    assert_eq!((finding.file.as_deref(), finding.line), (Some("order.py"), Some(8)));

    desk.write("out/marks-ta.csv", "id,deduct: No library sort\nwrong-calls-sorted,0\n");
    desk.run("export junit out").exits(0);
    assert_eq!(desk.scores("out")[1].1, 10.0);
}

#[test]
fn a_forbidden_function_that_is_only_passed_breaks_the_rule() {
    if !has_tool("python3") {
        return;
    }
    let desk = Desk::with_recipe("rules");
    desk.run("test suite class/wrong-passes-sorted").exits(1).says("order.py:8 uses sorted");
}

#[test]
fn a_rule_without_a_deduction_only_flags_and_skips_the_starter() {
    let tables = "[build]\nprovided = 'starter/*'\n[[rule]]\nname = 'No printf'\nforbid_calls = ['printf', 'puts']\n";
    let desk = Desk::with_sum("", tables);
    for folder in ["sum/starter", "work"] {
        desk.write(
            &format!("{folder}/log.c"),
            "#include <stdio.h>\nvoid note(void) { puts(\"\"); }",
        );
    }
    desk.write("work/sum.c", RIGHT_SUM);
    desk.write("work/notes.rs", "");
    let result = desk.test("sum work");
    assert_eq!((result.score, result.findings.len()), (20.0, 1));
    let flags = result.flags.join("\n");
    assert!(flags.contains("No printf") && flags.contains("not checked in notes.rs"), "{flags}");
}
