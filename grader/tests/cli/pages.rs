//! The HTML reports, in a real browser.

use crate::marking_support::{has_browser, in_browser};
use crate::support::*;

const HOSTILE_NAME: &str = "<img src=x onerror=alert(1)>";

fn graded() -> Desk {
    let desk = Desk::with_sum("", "");
    desk.write("class/right/sum.c", RIGHT_SUM);
    desk.write("class/right/README.md", "# Notes <script>alert(2)</script>");
    desk.write("class/right/page.html", "<script>alert(3)</script>");
    desk.write("class/Émile O’B #1?.c", wrong_sum());
    desk.write("class/=1+1\x1b[2J.c", "?");
    desk.write(
        &format!("class/{HOSTILE_NAME}.sh"),
        "printf '</pre><script>alert(4)</script>\\033[2J' | tee /dev/stderr",
    );
    let summary = desk.run("batch sum class --out out --verbose").exits(0).stdout;
    assert!(!summary.contains('\x1b'));
    desk
}

#[test]
fn students_text_stays_text() {
    let desk = graded();
    assert!(desk.read("out/grades.csv").contains("\n'=1+1\\x1b[2J,"));
    let pages = desk.sh("cat out/index.html out/feedback/* out/code/*");
    assert!(!pages.contains("<img") && !pages.contains("<script>alert") && !pages.contains('\x1b'));
    assert!(!desk.read("out/feedback/right.html").contains("Émile"));
}

#[test]
#[ignore = "slow"]
fn the_pages_sort_filter_link_and_ask_for_nothing() {
    if !has_browser() {
        return;
    }
    let said = in_browser(&graded(), "pages.mjs", "out/index.html");
    assert_eq!(said, "followed 9 links\n");
}
