//! What the targets in `fuzz/` call, since the parsers are private. Each panics on a fault.

use class::marks::log::{Log, LogEntry};
use class::report::svg;
use class::roster::{Groups, Roster};
use engine::date::{Edge, Moment};
use engine::harness::Report;
use engine::judge::{sanitizer, test_report};
use engine::problem::{Puzzle, Recipe, Scope};
use engine::{files, intake, suite};
use model::{BuildSpec, Ending, Execution, ReportFormat, Tree};

const ARGUMENTS: [&[&str]; 5] = [&[], &["bfs"], &["astar"], &["overall"], &["closed"]];

fn arguments() -> impl Iterator<Item = Vec<String>> {
    ARGUMENTS.iter().map(|args| args.iter().map(|&arg| arg.to_owned()).collect())
}

/// Reads `bytes` as an input of each assignment.
pub fn input(bytes: &[u8]) {
    for assignment in courses::catalog().assignments {
        for args in arguments().take(3) {
            let Ok(problem) = assignment.read(bytes, &args) else { continue };
            let answer = problem.answer();
            assert!(problem.judge(answer.as_bytes(), None).is_passed());
            let again =
                assignment.read(problem.text().as_bytes(), &args).expect("it printed itself");
            assert_eq!(again.answer(), answer);
            look_at(&*problem, answer.as_bytes());
        }
    }
}

/// Judges `bytes` as an output. The first byte chooses the assignment and the input.
pub fn output(bytes: &[u8]) {
    let Some((&choice, output)) = bytes.split_first() else { return };
    let assignment =
        courses::catalog().assignments[usize::from(choice) % courses::catalog().assignments.len()];
    for args in arguments() {
        let recipe = Recipe { size: 4, style: "mixed".to_owned(), args, scope: Scope::Advisory };
        if let Ok(problem) = assignment.follow(&recipe, (choice / 64).into()) {
            problem.judge(output, Some(problem.answer().as_bytes()));
            look_at(&*problem, output);
        }
    }
    assignment.judge_generated(output, 3);
}

fn look_at(problem: &dyn Puzzle, output: &[u8]) {
    problem.readable(output);
    svg::draw(&problem.picture(Some(output), 8)).expect("any picture can be drawn");
}

/// Reads `bytes` as a roster, a groups file, a date and an archive.
pub fn paperwork(bytes: &[u8]) {
    let _ = (
        Roster::parse("roster", bytes),
        Groups::parse("groups", bytes).map(|file| file.list(|_| false)),
    );
    let _ = Moment::parse(&String::from_utf8_lossy(bytes), Edge::End).map(|time| time.to_string());
    intake::from_files(
        "id",
        Tree::from_iter([("submission.zip", bytes.to_vec())]),
        &BuildSpec::plain("sum"),
    );
}

/// Reads `bytes` as each kind of report that a test, a harness or a sanitizer writes.
pub fn report(bytes: &[u8]) {
    let bytes = bytes::Bytes::copy_from_slice(bytes);
    let execution = Execution {
        ending: Ending::Exited(0),
        stdout: bytes.clone(),
        stderr: bytes.clone(),
        report: bytes.clone(),
        cpu: Default::default(),
        wall: Default::default(),
        written: Tree::from_iter([("report.xml", bytes)]),
        peak_memory: 0,
        waits: None,
        refusal: None,
    };
    for format in [ReportFormat::Tap, ReportFormat::Unittest, ReportFormat::Junit] {
        let text = test_report::printed(&execution);
        let _ = test_report::read(&format, &text, &execution.written, &["push".to_owned()]);
    }
    sanitizer::Report::of(&execution);
    Report::of_unit_test(&execution, "token");
    Report::of_program(&execution);
}

/// Reads `bytes` as an assignment.toml, and as an entry of a marker's log.
pub fn settings(bytes: &[u8]) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let mut tree = Tree::from_iter([("cases/a.in", "1 2"), ("cases/a.out", "3")]);
    tree.insert("assignment.toml", bytes.to_vec());
    files::write_tree(&tree, folder.path()).expect("it can be written to");
    if let Ok(suite) = suite::load(courses::catalog(), folder.path(), &Default::default()) {
        suite::hash(&suite);
    }
    if let Ok(entry) = serde_json::from_slice::<LogEntry>(bytes) {
        Log::default().add(&entry.into());
    }
}
