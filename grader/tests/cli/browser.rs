//! The staff's site in a real browser. The scenes are in `tests/browser`.

use crate::marking_support::{has_browser, in_browser};
use crate::support::*;

const PARTS: &str = "
[[part]]
name = 'Style'
points = 5
manual = true
items = [{ text = 'No comments', deduct = 1 }, { text = 'Magic numbers', deduct = 0.5 }]
[[part]]
name = 'Report'
points = 4
manual = true
items = [{ text = 'Too short', deduct = 2 }]
[[part]]
name = 'Extra'
points = 2
manual = true
bonus = true
[[deduction]]
name = 'Format'
max = 3
";
const ATTACK: &str = "<script>alert(1)</script><img src=x onerror=alert(2)>";

/// Coders A to C are right, and in the morning's section. The others drop signs. In `later`, A has
/// handed in again.
pub fn class_of_six() -> Desk {
    let desk = Desk::with_sum("", PARTS);
    let mut roster = "Student,ID,SIS Login ID,Section,sum (7)\nPoints Possible,,,,29\n".to_owned();
    for (number, letter) in ('a'..='f').enumerate() {
        let (filter, section) =
            if number < 3 { ("cat", "Morning") } else { ("tr -d -", "Evening") };
        let name = format!("Coder {}", letter.to_ascii_uppercase());
        let code =
            format!("# By {name}\nfor n in $({filter}); do s=$((s + n)); done\necho $((s))\n");
        desk.write(&format!("class/coder-{letter}/sum.sh"), code);
        let more = if letter == 'f' { " <img src=x onerror=alert(6)>" } else { "" };
        roster += &format!("{name}{more},1000{number},coder-{letter},{section},\n");
    }
    desk.write("roster.csv", roster);
    desk.write("class/coder-a/README.md", "# Notes by Coder A\nIt takes 2*N*N steps.\n");
    desk.write("class/coder-a/coder_a_notes.txt", "More notes\n");
    desk.write(
        "class/coder-c/README.md",
        format!(
            "# Notes\n{ATTACK}\n\n[a](javascript:alert(4)) ![b](http://example.invalid/b.png) \
             ![own](./pictures/a%20b.svg) ![c](../../marks.csv)\n\n|x|y|\n|-:|:-|\n|1|2|\n"
        ),
    );
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' onload='alert(3)' width='9' height='9'/>";
    desk.write("class/coder-c/pictures/a b.svg", svg);
    for name in ["page.html", "report.pdf", "\"><img src=x onerror=alert(5)>.txt"] {
        desk.write(&format!("class/coder-c/{name}"), ATTACK);
    }
    desk.sh("cp -r class later && sed -i.old '1i\\\n# Handed in again\n' later/coder-a/sum.sh");
    desk.sh("rm later/coder-a/sum.sh.old");
    desk.run("batch sum class --out out --roster roster.csv --no-explain").exits(0);
    desk
}

/// `SCENES` in the environment names the only ones to play.
fn play(script: &str) {
    if has_browser() {
        in_browser(&class_of_six(), script, &format!("'{GRADER}' ${{SCENES:-}}"));
    }
}

#[test]
#[ignore = "slow"]
fn no_mark_is_lost_or_changed_at_a_persons_speed_or_with_a_slow_server() {
    play("marking.mjs");
}

#[test]
#[ignore = "slow"]
fn a_team_splits_marks_settles_and_exports_a_class() {
    play("team.mjs");
}

#[test]
#[ignore = "slow"]
fn after_a_random_walk_the_marks_are_those_that_two_markers_saw_saved() {
    play("walk.mjs");
}
