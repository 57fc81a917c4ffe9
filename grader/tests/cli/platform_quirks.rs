//! Where a platform does something that would lose or misplace a grade. Every name here is made up.

use crate::platforms::{WORKSHEET, download, grade, upload};
use crate::support::*;

const CANVAS_HEADER: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Sum (8)\n";

#[test]
fn a_moodle_draft_is_flagged() {
    let desk = Desk::with_sum("", "");
    download(&desk, &[("One_1_assignsubmission_file/sum.c", RIGHT_SUM)]);
    desk.write(
        "worksheet.csv",
        format!("Status,{WORKSHEET}Draft (not submitted),Participant 1,One,,,20,-,-\n"),
    );
    grade(&desk, "--roster worksheet.csv").says("draft");
}

#[test]
fn a_moodle_team_is_matched_as_moodle_cleans_its_name() {
    let desk = Desk::with_sum("", "");
    download(&desk, &[("Lab 1 Team A_2_assignsubmission_file/sum.c", RIGHT_SUM)]);
    let rows = "Participant 1,One,Lab 1: Team A,,20,-,-\nParticipant 2,Two,Lab 1: Team B,,20,-,-\n";
    desk.write("worksheet.csv", WORKSHEET.to_owned() + rows);
    grade(&desk, "--roster worksheet.csv").says("handed in nothing: Two");
    assert_eq!(upload(&desk, "moodle out"), WORKSHEET.to_owned() + &rows.replace("A,,", "A,20,"));
}

#[test]
fn moodles_own_cells_are_untouched_and_a_scale_is_refused() {
    let desk = Desk::with_sum("", "");
    download(&desk, &[("One_1_assignsubmission_file/sum.c", RIGHT_SUM)]);
    let header = WORKSHEET.replace('\n', ",Feedback comments\n");
    desk.write("worksheet.csv", format!("{header}Participant 1,One,,,20,-,-,- good names\n"));
    grade(&desk, "--roster worksheet.csv");
    assert_eq!(
        upload(&desk, "moodle out"),
        format!("{header}Participant 1,One,,20,20,-,-,- good names\n")
    );
    desk.run("export moodle-feedback out --out pages.zip")
        .exits(0)
        .says("upload the worksheet first");
    desk.write("scale.csv", desk.read("worksheet.csv").replace("Maximum Grade", "Scale"));
    desk.run("export moodle out --roster scale.csv").exits(2).says("graded on a scale");
}

#[test]
fn a_canvas_group_whose_name_ends_in_a_number_is_split_as_the_roster_says() {
    let desk = Desk::with_sum("", "");
    download(&desk, &[("team_1_1001_501_sum.c", RIGHT_SUM), ("studenttest_9_502_sum.c", "?")]);
    let rows = "\"Sample, One\",1,,,A,\n\"Sample, Member\",1001,,,A,\n\"Student, Test\",9,,,A,\n";
    desk.write("roster.csv", CANVAS_HEADER.to_owned() + rows);
    let ran = grade(&desk, "--roster roster.csv").says("handed in nothing: Sample, One");
    assert!(!ran.stdout.contains("Student, Test") && !ran.stdout.contains("studenttest"));
    assert!(upload(&desk, "canvas out").ends_with(",20\n\"Sample, Member\",1001,,,A,20\n"));
    desk.run("batch sum download.zip --out alone --no-explain").exits(0).says("pass --roster");
}

#[test]
fn canvas_files_that_are_numbered_parts_are_both_kept_and_late_students_are_listed() {
    let desk = Desk::with_sum("", "");
    let caller = "int run(void);\nint main(void) { return run(); }\n";
    let callee = RIGHT_SUM.replace("main", "run").replace("sum); }", "sum); return 0; }");
    download(
        &desk,
        &[
            ("sampletardy_LATE_101_1_part-1.c", caller),
            ("sampletardy_LATE_101_2_part-2.c", &callee),
        ],
    );
    grade(&desk, "").says("late, with no penalty");
    assert_eq!(desk.scores("out"), scores([("sampletardy_101", 20.0)]));
    assert!(desk.read("out/index.html").contains("late, with no penalty"));
    desk.run("export canvas-feedback out --out pages.zip").exits(0).says("grader canvas push");
}

#[test]
fn of_two_canvas_uploads_of_a_needed_file_the_later_is_used() {
    let desk = Desk::with_sum("", "");
    let body = RIGHT_SUM.replace("#include <stdio.h>", "#include <stdio.h>\n#include \"start.h\"");
    download(
        &desk,
        &[
            ("sampletwice_101_1_sum.c", &body.replace("sum = 0", "sum = START")),
            ("sampletwice_101_2_start-1.h", "#define START 1"),
            ("sampletwice_101_3_start-2.h", "#define START 0"),
        ],
    );
    grade(&desk, "");
    let result = desk.results("out").submissions.remove(0);
    assert_eq!((result.score, &result.flags[..]), (20.0, &[][..]));
    assert!(result.notes.concat().contains("start-2.h as start.h"), "{:?}", result.notes);
}

#[test]
fn of_two_canvas_uploads_of_an_archive_the_later_can_be_the_whole_work() {
    let desk = Desk::with_sum("", "[build]\ncommand = 'cc -o sum sum.c'");
    desk.write("class/one_101_1_lab.zip", zip(&[("lab/sum.c", wrong_sum().as_bytes())]));
    desk.write("class/one_101_2_lab-1.zip", zip(&[("lab/sum.c", RIGHT_SUM.as_bytes())]));
    desk.run("batch sum class --out out --no-explain").exits(0);
    assert_eq!(desk.scores("out"), scores([("one_101", 20.0)]));
}

#[test]
fn canvas_leaves_a_number_that_the_suites_command_asks_for() {
    let desk = Desk::with_sum("", "[build]\ncommand = 'cc -o sum lab-3.c'");
    download(&desk, &[("one_101_1_lab-3.c", RIGHT_SUM), ("two_102_2_lab-3-1.c", RIGHT_SUM)]);
    grade(&desk, "");
    assert_eq!(desk.scores("out"), scores([("one_101", 20.0), ("two_102", 20.0)]));
}

#[test]
fn canvas_gets_uneven_partners_only_if_it_grades_each_and_no_mark_before_lastname() {
    let part = "[[part]]\nname = 'Talk'\npoints = 5\nmanual = true\neach_person = true";
    let desk = Desk::with_sum("", part);
    download(&desk, &[("sampleone_1_501_sum.c", RIGHT_SUM), ("sampletwo_2_502_sum.c", RIGHT_SUM)]);
    let header = CANVAS_HEADER.replace("Student", "LastName,FirstName");
    desk.write("roster.csv", format!("{header}Sample,One,1,,,A,\nSample,Two,2,,,A,\n"));
    desk.write("pairs.csv", "sampleone_1,sampletwo_2\n");
    desk.write("out/marks-talk.csv", "id,Talk\nsampleone_1,5\nsampletwo_2,1\n");
    desk.run("batch sum download.zip --out out --roster roster.csv --groups pairs.csv").exits(0);
    let ran = desk.run("export canvas out").exits(0).says(",A,25\nSample,Two,2,,,A,21\n");
    assert!(ran.stdout.starts_with("LastName,"), "{:?}", ran.stdout);

    download(&desk, &[("redteam_1_501_sum.c", RIGHT_SUM)]);
    desk.write("pairs.csv", "1,2\n");
    desk.write("team/marks-talk.csv", "id,Talk\nredteam_1,5\nTwo Sample,1\n");
    desk.run("batch sum download.zip --out team --roster roster.csv --groups pairs.csv").exits(0);
    for flags in ["", "--only redteam_1"] {
        desk.run(&format!("export canvas team {flags}")).exits(2).says("Each Student Individually");
    }
}

#[test]
fn blackboard_may_speak_dutch_and_have_a_final_project() {
    let desk = Desk::with_sum("", "");
    let files = [
        ("HW_one_poging_2026-03-01-10-00-00_sum.c", RIGHT_SUM),
        ("HW_one_poging_2026-03-01-10-00-00_README", ""),
    ];
    download(&desk, &files);
    let header = "Last Name,First Name,Username,Final Project [Total Pts: 20 Score] |55\n";
    desk.write("roster.csv", format!("{header}Sample,One,one,\n"));
    grade(&desk, "--roster roster.csv");
    assert_eq!(desk.scores("out"), scores([("one", 20.0)]));
    assert!(
        upload(&desk, "blackboard out --column 'Final Project'")
            .ends_with("|55\"\nSample,One,one,20\n")
    );
}

#[test]
fn brightspace_goes_in_and_out() {
    let desk = Desk::with_sum("", "");
    let wrong = wrong_sum();
    download(
        &desk,
        &[
            ("101-77 - Zoë Exámple - Mar 1, 2026 1015 PM/sum.c", &wrong),
            ("101-77 - Zoë Exámple - Mar 2, 2026 930 AM/sum.c", RIGHT_SUM),
            ("102-77 - Flat Sample - Mar 1, 2026 800 PM - sum.c", &wrong),
            ("index.html", ""),
        ],
    );
    let column = "Sum Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator";
    let rows = "#01,#zoe,Exámple,Zoë,,#\n#02,#flat,Sample,Flat,,#\n#03,#absent,Sample,Absent,7,#\n";
    desk.write(
        "roster.csv",
        format!("OrgDefinedId,Username,Last Name,First Name,{column}\n{rows}"),
    );
    grade(&desk, "--roster roster.csv --deadline '2026-03-01 23:59 UTC' --penalty 1")
        .says("handed in nothing: Absent Sample");
    assert_eq!(
        upload(&desk, "brightspace out"),
        format!("OrgDefinedId,Username,{column}\n#01,#zoe,19,#\n#02,#flat,10,#\n")
    );
    desk.write("upper.csv", desk.read("roster.csv").replace("Points Grade", "POINTS GRADE"));
    assert!(upload(&desk, "brightspace out --roster upper.csv").contains("#01,#zoe,19,#"));
    desk.write(
        "moved.csv",
        format!("{column},Username,Last Name,First Name\n,#,#zoe,Exámple,Zoë\n"),
    );
    desk.run("export brightspace out --roster moved.csv")
        .exits(2)
        .says("left of the students' ids");
}

#[test]
fn a_classroom_roster_names_the_repositories_and_a_wrong_one_says_why() {
    let desk = Desk::with_sum("", "");
    desk.write("class/lab-1-one-gh/sum.c", RIGHT_SUM);
    let rows = "one@example.edu,One-GH,1,\nabsent@example.edu,absent,2,\n";
    desk.write("roster.csv", format!("identifier,github_username,github_id,name\n{rows}"));
    let batch = "batch sum class --out out --roster roster.csv";
    desk.run(batch).exits(0).says("handed in nothing: absent");
    assert_eq!(desk.results("out").submissions[0].student.email, "one@example.edu");
    desk.edit("roster.csv", "One-GH", "other");
    desk.run(batch).exits(2).says("The submissions are called \"lab-1-one-gh\"");
}

#[test]
fn junit_names_are_unique_across_students() {
    let desk = Desk::with_sum("", "");
    download(&desk, &[("one/sum.c", RIGHT_SUM), ("two/sum.c", RIGHT_SUM)]);
    grade(&desk, "");
    let xml = upload(&desk, "junit out");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let tests = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let names = tests.map(|test| (test.attribute("classname"), test.attribute("name")));
    assert_eq!(names.collect::<std::collections::HashSet<_>>().len(), 4);
}
