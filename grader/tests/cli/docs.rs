//! Runs the commands that the manual shows.

use std::path::Path;

use crate::support::*;

/// A page's `sh` blocks, as one script.
fn script(page: &str) -> String {
    let text = std::fs::read_to_string(project(page)).unwrap();
    let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let line = |line: &str| match line.strip_suffix("# fails") {
        Some(command) => format!(
            "if {command}; then exit 9; else [ $? = 1 ] || {}; fi\n",
            command.starts_with("make")
        ),
        None => format!("{line}\n"),
    };
    blocks.flat_map(str::lines).map(line).collect()
}

fn follow(desk: &Desk, page: &str) -> String {
    let (programs, script) = (Path::new(GRADER).parent().unwrap(), script(page));
    assert!(!script.is_empty(), "{page} shows no commands");
    desk.sh(&format!("PATH='{}':$PATH; unset MAKEFLAGS; set -x\n{script}", programs.display()))
}

#[test]
fn the_assignments_pages() {
    if has(
        Path::new(GRADER).with_file_name("prog5").exists(),
        "the reference programs: test the whole workspace",
    ) {
        for page in ["dijkstras", "prog5", "hexastar", "micromouse", "pathfinder"] {
            assert!(!follow(&Desk::new(), &format!("docs/{page}.md")).is_empty());
        }
    }
}

#[test]
fn the_page_on_courses() {
    assert!(follow(&Desk::new(), "docs/course.md").contains("The extension was for one day."));
}

#[test]
#[ignore = "slow"]
fn the_instructors_pages() {
    assert!(follow(&Desk::new(), "docs/instructors.md").contains("18 of 20"));
    assert!(follow(&Desk::new(), "docs/cookbook.md").contains("The audit passes"));
    assert!(follow(&Desk::new(), "docs/deploying.md").contains("2 submissions"));
    if has_tool("python3") {
        assert!(follow(&Desk::new(), "docs/functions.md").contains("paste this"));
        assert!(follow(&Desk::new(), "docs/hunts.md").contains("occurs twice"));
        assert!(follow(&Desk::new(), "docs/mutants.md").contains("of 2 wrong programs"));
    }
}

/// The source of one of the examples.
fn example(name: &str) -> String {
    Desk::new().sh(&format!(
        "$GRADER init dijkstras . --examples; find {name} -name 'dijkstras.c*' -exec cat {{}} +"
    ))
}

#[test]
#[ignore = "slow"]
fn the_students_page() {
    let desk = Desk::new();
    desk.run("init dijkstras . --public").exits(0);
    desk.write("dijkstras.c", example("wrong-never-moves-left"));
    assert!(follow(&desk, "docs/students.md").contains("To see it fail"));
}

#[test]
#[ignore = "slow"]
fn the_page_on_findings_and_the_readme_show_a_true_line() {
    let finding = "dijkstras.c:79: One small change to this line gives the right answer";
    assert!(follow(&Desk::new(), "docs/findings.md").contains(finding));
    assert!(std::fs::read_to_string(project("README.md")).unwrap().contains(finding));
}

#[test]
#[ignore = "slow"]
fn the_tas_page() {
    if !has_tool("valgrind") {
        return;
    }
    let desk = Desk::new();
    let code = example("right-textbook");
    let files = [
        ("samplecoder_101_1_dijkstras-1.cpp", code.as_bytes()),
        ("samplewriter_102_2_README.md", b"Mine"),
    ];
    desk.write("submissions.zip", zip(&files));
    desk.write(
        "gradebook.csv",
        "Student,ID,Section,Dijkstras (7)\n\"Sample, Coder\",101,A,\n\"Sample, Writer\",102,A,\n",
    );
    desk.write("pairs.csv", "Coder Sample,Writer Sample\n");
    follow(&desk, "docs/grading.md");
    assert!(desk.read("upload.csv").ends_with("101,A,35\n\"Sample, Writer\",102,A,33.5\n"));
}
