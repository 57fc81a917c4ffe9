//! Late rules that are given to `batch`, and git clones as of the deadline.

use crate::support::*;

const BATCH: &str = "batch sum class --out out --no-explain --deadline '2026-03-01 23:59 UTC'";

#[test]
fn the_penalty_the_grace_and_the_extensions_need_no_change_to_the_suite() {
    let desk = Desk::with_sum("", "");
    let mut roster = "id,submitted\n".to_owned();
    for (id, time) in [
        ("days", "03 10:00"),
        ("early", "01 10:00"),
        ("grace", "02 00:10"),
        ("late", "03 10:00"),
        ("until", "03 10:00"),
    ] {
        desk.write(&format!("class/{id}/sum.c"), RIGHT_SUM);
        roster += &format!("{id},2026-03-{time}\n");
    }
    desk.write("roster.csv", roster);
    desk.write(
        "more.csv",
        "\u{feff}ID;Days;Until\r\ndays;1 day;\r\n\r\nuntil;;4 March 2026\r\nearly;;2026-02-01\r\n",
    );
    let batch =
        format!("{BATCH} --roster roster.csv --penalty 10% --grace 15 --extensions more.csv");
    desk.run(&batch).exits(0).says("2 days late").says("1 day late");
    assert_eq!(
        desk.scores("out"),
        scores([("days", 18.0), ("early", 20.0), ("grace", 20.0), ("late", 16.0), ("until", 20.0)])
    );
    assert!(desk.read("out/index.html").contains("2 days late"));

    desk.edit("more.csv", "1 day", "2.0");
    desk.run("export junit out").exits(2).says("grader batch");
    desk.run(&batch).exits(0);
    assert_eq!(desk.scores("out")[0].1, 20.0);
    desk.edit("more.csv", "Days;Until", "When;Why");
    desk.run(&batch).exits(2).says("needs a column called \"days\" or \"until\"");
    desk.run("batch sum class --out other --penalty 1").exits(2).says("--penalty needs a deadline");
}

fn commit(desk: &Desk, clone: &str, source: &str, time: &str) {
    desk.write(&format!("class/{clone}/sum.c"), source);
    desk.sh(&format!(
        "cd class/{clone}; git init -q; git add .
        GIT_COMMITTER_DATE={time} git -c user.name=n -c user.email=n@example.edu commit -qm m"
    ));
}

#[test]
fn a_clone_is_graded_as_of_the_deadline_and_nothing_that_it_configures_runs() {
    if !has_tool("git") {
        return;
    }
    let desk = Desk::with_sum("", "");
    desk.write("class/fixed-late/.gitattributes", "sum.c export-ignore filter=trap\n");
    commit(&desk, "fixed-late", &wrong_sum(), "2026-03-01T10:00:00Z");
    commit(&desk, "fixed-late", RIGHT_SUM, "2026-03-02T10:00:00Z");
    commit(&desk, "only-late", RIGHT_SUM, "2026-03-02T10:00:00Z");
    desk.write("class/plain/sum.c", RIGHT_SUM);
    let trap = format!("touch {}", desk.path("sprung").display());
    desk.sh(&format!(
        "cd class/fixed-late; git gc -q
        for key in core.fsmonitor core.pager filter.trap.smudge tar.tar.command; do git config $key '{trap}'; done"
    ));

    desk.run(&format!("{BATCH} --penalty 1 --last-commit -v"))
        .exits(0)
        .says("the student's own word")
        .says("not a git clone");
    assert_eq!(
        desk.scores("out"),
        scores([("fixed-late", 10.0), ("only-late", 19.0), ("plain", 20.0)])
    );
    assert!(
        desk.read("out/feedback/fixed-late.html").contains("not the 1 commit after the deadline")
    );
    desk.run("holds out")
        .says("fixed-late: attempt 2 may score more")
        .says("plain: there is a deadline");
    desk.run(&format!("{BATCH} --forget penalty,last-commit")).exits(0);
    assert!(desk.scores("out").iter().all(|(_, score)| *score == 20.0));
    assert!(!desk.path("sprung").exists());
}

#[test]
fn late_work_counts_if_the_commit_at_the_deadline_holds_none() {
    if !has_tool("git") {
        return;
    }
    let desk = Desk::with_sum("", "");
    for clone in ["begins-late", "improves-late"] {
        commit(&desk, clone, "int main(void) {}", "2026-02-20T10:00:00Z");
    }
    commit(&desk, "begins-late", &wrong_sum(), "2026-03-02T01:00:00Z");
    commit(&desk, "begins-late", RIGHT_SUM, "2026-03-02T02:00:00Z");
    commit(&desk, "begins-late", &format!("{RIGHT_SUM}// Tidied"), "2026-03-05T02:00:00Z");
    commit(&desk, "improves-late", &wrong_sum(), "2026-03-01T01:00:00Z");
    commit(&desk, "improves-late", RIGHT_SUM, "2026-03-02T02:00:00Z");
    desk.run(&format!("{BATCH} --penalty 1 --last-commit")).exits(0);
    assert_eq!(desk.exported("out"), scores([("begins-late", 19.0), ("improves-late", 10.0)]));

    // No batch has graded the commit that this extension covers.
    desk.write("out/marks-ta.csv", "id,extension days\nimproves-late,1\n");
    assert_eq!(desk.exported("out")[1].1, 20.0);
}
