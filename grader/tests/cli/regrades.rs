//! A later upload agrees with the earlier ones: the same scale, and each grade in its own row.

use crate::support::*;
use crate::typed_marks::{RIGHT, WRONG, class};

const BATCH: &str = "batch sum class --out out --no-explain";
const OVERRIDE: &str = "id,override: Tests,override reason\n";
const BRIGHTSPACE: &str = "OrgDefinedId,Last Name,First Name,\
                           sum Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator,Submission ID\n";

/// The lines of an upload, after its header.
#[track_caller]
fn rows(desk: &Desk, arguments: &str) -> Vec<String> {
    let upload = desk.run(&format!("export {arguments}")).exits(0).stdout.clone();
    upload.lines().skip(1).map(String::from).collect()
}

/// A download from Brightspace, in which each program is by someone called Same Name.
fn namesakes(programs: &[&str]) -> Desk {
    let desk = Desk::with_sum("", "");
    for (number, code) in (1..).zip(programs) {
        desk.write(&format!("class/{number}-77 - Same Name - Mar 1, 2026 1000 AM/sum.sh"), code);
    }
    desk
}

/// Each row has the student's number, and the id of their submission.
fn write_gradebook(desk: &Desk, name: &str, rows: &[(u32, &str)]) {
    let rows = rows.iter().map(|(number, id)| format!("#N{number},Name,Same,,#,{id}\n"));
    desk.write(name, format!("{BRIGHTSPACE}{}", rows.collect::<String>()));
}

#[test]
fn a_regrade_uses_the_newest_gradebook_that_the_folder_has_seen() {
    let desk = class("");
    let gradebook = |name: &str, maximum: u32, cell: &str| {
        let header = "Student,ID,SIS User ID,SIS Login ID,Section,sum (55)";
        let people = format!("Right,101,S1,ada,A,{cell}\nWrong,102,S2,bob,A,\n");
        desk.write(name, format!("{header}\nPoints Possible,,,,,{maximum}\n{people}"));
    };
    gradebook("old.csv", 20, "");
    desk.run(&format!("{BATCH} --roster old.csv")).exits(0);
    gradebook("new.csv", 100, "EX");
    desk.run("export canvas out --roster new.csv").exits(0);
    desk.sh("rm new.csv");
    desk.write("out/marks-ta.csv", format!("{OVERRIDE}bob,14,Close\n"));
    assert_eq!(rows(&desk, "canvas out --changed")[1..], ["Wrong,102,S2,bob,A,70"]);
    gradebook("old.csv", 10, "EX");
    assert_eq!(rows(&desk, "canvas out --changed")[1..], ["Wrong,102,S2,bob,A,7"]);
}

#[test]
fn a_grade_that_moves_to_another_row_is_a_change() {
    let desk = namesakes(&[RIGHT, WRONG]);
    for (first, expected) in [("Same Name_1", ["20", "10"]), ("Same Name_2", ["10", "20"])] {
        write_gradebook(&desk, "roster.csv", &[(1, first), (2, "")]);
        desk.run(&format!("{BATCH} --roster roster.csv")).exits(0);
        let expected = [1, 2].map(|number| format!("#N{number},{},#", expected[number - 1]));
        assert_eq!(rows(&desk, "brightspace out --changed"), expected);
    }
}

#[test]
fn the_work_of_one_who_leaves_does_not_go_to_a_namesake() {
    let desk = namesakes(&[RIGHT]);
    write_gradebook(&desk, "roster.csv", &[(1, "Same Name_1"), (2, "")]);
    desk.run(&format!("{BATCH} --roster roster.csv")).exits(0);
    write_gradebook(&desk, "roster.csv", &[(2, "")]);
    for _ in 0..2 {
        desk.run(BATCH).exits(0);
        assert_eq!(desk.holds("out"), ["Same Name_1 roster"]);
    }
}

#[test]
fn one_grade_does_not_go_to_namesakes_in_two_sections() {
    let desk = namesakes(&[RIGHT]);
    desk.run(BATCH).exits(0);
    write_gradebook(&desk, "first.csv", &[(1, "")]);
    write_gradebook(&desk, "second.csv", &[(2, "")]);
    desk.run("export brightspace out --roster first.csv").exits(0);
    desk.run("export brightspace out --roster second.csv").exits(2).says("of the same name");
    write_gradebook(&desk, "second.csv", &[(2, "Same Name_1")]);
    assert_eq!(rows(&desk, "brightspace out --roster second.csv"), ["#N2,20,#"]);
}

#[test]
fn moodle_is_not_scaled_unasked_after_its_bonus_was_kept() {
    let bonus = "[[part]]\nname = 'Extra'\npoints = 2\nbonus = true\ncases = 'cases/*.in'\n";
    let desk = Desk::with_sum("", bonus);
    desk.write("class/Right Sample_1_assignsubmission_file_/sum.sh", RIGHT);
    let header = "Identifier,Full name,Status,Grade,Maximum Grade";
    desk.write("worksheet.csv", format!("{header}\nParticipant 1,Right Sample,Submitted,,30\n"));
    desk.run(&format!("{BATCH} --roster worksheet.csv")).exits(0);
    assert!(rows(&desk, "moodle out --bonus keep")[0].ends_with(",22,30"));
    desk.run("export moodle out").exits(2).says("Pass --bonus keep");

    // The numbers of another assignment's worksheet are for other people.
    let people = "Participant 1,Other Sample,,,30\nParticipant 2,Right Sample,,,30\n";
    desk.write("other.csv", format!("{header}\n{people}"));
    desk.run("export moodle out --bonus keep --roster other.csv").exits(2).says("nobody");
}

#[test]
fn a_zero_for_no_work_is_out_of_what_the_class_is() {
    let harness = "[[part]]\nname = 'Functions'\npoints = 20\nneeds_harness = true\n\
                   cases = 'cases/*.in'\n[build.harness]\nfor = 'add.sh'\nfiles = 'harness/*'\n\
                   build = 'true'\nrun = 'sh driver.sh'\n";
    let desk = class(harness);
    desk.write("sum/harness/driver.sh", ". ./add.sh");
    desk.write("roster.csv", "id\nabsent\nada\nbob\n");
    desk.run(&format!("{BATCH} --roster roster.csv")).exits(0);
    desk.write("out/marks-ta.csv", format!("{OVERRIDE}absent,0,No work\n"));
    assert_eq!(desk.holds("out"), ["absent no_work"]);
    assert_eq!(desk.results("out").max_score(), 20.0);
}
