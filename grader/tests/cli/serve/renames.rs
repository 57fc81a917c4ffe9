//! Work that was handed in cannot be read again, so it must follow its student and its assignment.

use super::*;

#[test]
fn attempts_follow_a_changed_roster_and_a_renamed_assignment() {
    let desk = course("", &[48]);
    let mut server = Served::start(&desk);
    server.submit("one", "lab1", "abcd");
    server.submit("two", "lab1", "a");
    desk.edit("roster.csv", "one@example.edu", "first@example.edu");
    desk.edit(
        "roster.csv",
        "two,Student two",
        "four,Student four,four@example.edu\nsecond,Student two",
    );
    server.make_links(". --only four --only first@example.edu");
    server.try_submit("one", "lab1", "").exits(2).says("not valid");
    server.submit("four", "lab1", "ab");
    assert_has(&server.sign_in("first").read_when_done(&work("one", "lab1")), &["75 of 75"]);
    assert_eq!(each(&desk.gradebook(), "/scores/lab1"), "50 100 25 null");

    desk.edit("course.toml", "name = \"lab1\"", "name = \"first-lab\"");
    desk.edit("course.toml", "due = \"20", "due = '2099-01-01'\n# \"20");
    desk.run("course gradebook .").exits(2).says("was = \"lab1\"");
    server.try_submit("first", "lab1", "abc").says("Attempt 2");
    desk.set("lab1", "was = 'lab1'");
    server.try_submit("first", "first-lab", "abd").says("Attempt 3");
    assert_eq!(each(&desk.gradebook(), "/scores/first-lab"), "50 75 25 null");
}

#[test]
fn swapped_addresses_and_a_reused_id_hold_the_grades() {
    let desk = course("", &[-1]);
    let server = Served::start(&desk);
    server.submit("one", "lab1", "abcd");
    let roster = desk.read("roster.csv");
    desk.write(
        "roster.csv",
        roster.replace("one@", "@").replace("two@", "one@").replace(",@", ",two@"),
    );
    assert_eq!(each(&desk.graded(), "/final"), "false false false");
    desk.run("holds .").says("the work of Student one is now that of Student two");
    desk.write("roster.csv", roster.replace("Student one,one@", "Student new,new@"));
    assert_eq!(each(&desk.graded(), "/final"), "false false false");
    desk.write("roster.csv", roster.replace("Student one", "Student first"));
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "100 0 0");
    assert_eq!(desk.holds("."), [""; 0]);
}

#[test]
fn was_changes_nothing_once_the_rename_is_followed() {
    let desk = course("", &[48]);
    desk.write("other/assignment.toml", suite("other", 100, ""));
    let server = Served::start(&desk);
    server.submit("one", "lab1", "abcd");
    let file = desk.read("course.toml").replace("name = \"lab1\"", "name = \"lab2\"")
        + "[[assignment]]\nname = 'lab1'\nsuite = 'other'\ndue = '2099-01-01'\n";
    desk.write("course.toml", file);
    server.try_submit("one", "lab1", "a").says("Attempt 1");
    desk.edit("course.toml", "name = \"lab2\"", "name = 'lab2'\nwas = 'lab1'");
    let book = desk.graded();
    assert_eq!(each(&book, "/scores/lab2"), "100 null null");
    assert_eq!(each(&book, "/scores/lab1"), "25 null null");
}

#[test]
fn renumbering_follows_the_suites_folder_and_sets_work_aside_only_in_a_step_of_its_own() {
    let desk = course("", &[48, 72]);
    desk.write("lab2/assignment.toml", suite("lab1", 100, ""));
    let mut server = Served::start(&desk);
    server.submit("one", "lab1", "abcd");
    server.submit("one", "lab2", "a");
    server.kill();
    let file = desk.read("course.toml");
    let [head, first, second] = Vec::from_iter(file.split("[[assignment]]"))[..] else { panic!() };
    let renamed = |keys: &str, old, new| {
        format!(
            "[[assignment]]{}",
            keys.replace(&format!("name = \"{old}"), &format!("name = \"{new}"))
        )
    };
    desk.write(
        "course.toml",
        [head, &renamed(first, "lab1", "lab2"), &renamed(second, "lab2", "lab1")].concat(),
    );
    assert_eq!(each(&desk.graded(), "/scores/lab2"), "100 null null");

    desk.write("course.toml", [head, "[[assignment]]", second].concat());
    desk.run("course grade .").exits(2).says("only remove \"lab2\" for now");
    desk.write("course.toml", [head, &renamed(second, "lab2", "lab1")].concat());
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "25 null null");
    desk.write("course.toml", [head, "[[assignment]]", second].concat());
    assert_eq!(each(&desk.graded(), "/scores/lab2"), "25 null null");
}

#[test]
fn a_name_alone_gives_a_new_assignment_neither_old_work_nor_its_release() {
    let desk = course("", &[-1]);
    desk.write("other/assignment.toml", suite("other", 100, ""));
    let mut server = Served::start(&desk);
    server.submit("one", "lab1", "abcd");
    server.kill();
    desk.edit("course.toml", "suite = \"lab1\"\ndue = ", "suite = 'other'\ndue = '2099-01-01'\n# ");
    desk.run("course grade .").exits(2).says("`was = \"lab1\"`");
    desk.set("lab1", "was = 'lab1'");
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "100 null null");
}

#[test]
fn an_assignment_that_is_put_back_changed_gives_no_final_0_for_work_that_was_handed_in() {
    let desk = course("", &[-1, 48]);
    desk.write("other/assignment.toml", suite("other", 100, ""));
    let server = Served::start(&desk);
    server.submit("one", "lab1", "abcd");
    let file = desk.read("course.toml");
    let [head, _, second] = Vec::from_iter(file.split("[[assignment]]"))[..] else { panic!() };
    let put_back = |hours, keys: &str| {
        let without = [head, "[[assignment]]", second].concat();
        desk.write("course.toml", &without);
        server.try_submit("one", "lab1", "").exits(2);
        let due = in_hours(hours);
        desk.write(
            "course.toml",
            format!("{without}[[assignment]]\nname = 'lab1'\ndue = '{due}'\n{keys}"),
        );
    };
    put_back(-2, "suite = 'lab1'");
    desk.run("course gradebook .").exits(2).says("`was = \"lab1\"`");
    put_back(-2, "suite = 'lab1'\nwas = 'lab1'");
    assert_eq!(each(&desk.graded(), "/scores/lab1"), "100 0 0");
    put_back(-3, "suite = 'other'");
    server.submit("two", "lab1", "a");
    desk.run("course release . lab1 --final-only").says("to 0 students");
}

#[test]
fn work_under_another_suite_is_held_and_a_crossed_was_can_be_mended() {
    let desk = course("", &[-2, -1]);
    let mut server = Served::start(&desk);
    server.submit("one", "lab1", "abcd");
    server.submit("one", "lab2", "a");
    server.kill();
    let file = desk.read("course.toml");
    let rename = |was: [&str; 2]| {
        let renamed = |number: usize| format!("name = 'work{number}'\nwas = '{}'", was[number - 1]);
        let file =
            file.replace("name = \"lab1\"", &renamed(1)).replace("name = \"lab2\"", &renamed(2));
        desk.write("course.toml", file);
        desk.graded()
    };
    assert_eq!(each(&rename(["lab2", "lab1"]), "/final"), "false false false");
    desk.run("holds .").says("for the suite \"lab2\" is now graded by \"lab1\"");
    let book = rename(["lab1", "lab2"]);
    assert_eq!(
        [each(&book, "/scores/work1"), each(&book, "/final")],
        ["100 0 0", "true true true"]
    );
}
