//! Whole classes: a TA's first run, the rerun, ten times the students, and similarity.

use anyhow::{Context, Result, ensure};
use pathgrade_bins::internal::random::seeded;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::peers::{SUM, SUM_SUITE};
use crate::race::Usage;
use crate::workshop::Workshop;

const STUDENTS: usize = 300;

/// Edits of the textbook example that behave as real students' bugs do, and how many have each.
const BUGS: [(&str, usize); 8] = [
    ("", 8),
    // It is right on every scored case, and walks back for ever on an advisory one.
    ("s/typedef long long/typedef int/", 8),
    // These fill the memory: where the start is the end, on tall maps, and on most maps.
    ("s/distance.start. = 0;/& if (start == end) previous[end] = end;/", 2),
    ("s/distance.start. = 0;/& if (rows > cols) previous[start] = start;/", 2),
    ("s/distance.start. = 0;/& if (start < end) previous[start] = start;/", 1),
    ("s/+ cost.cell./+ cost[next]/", 3),
    ("s/next = row . cols/next = row * rows/", 3),
    ("s/row < 0 ||/row <= 0 ||/", 3),
];

/// A class that behaves like a real one: each program is C++ and needs its own build, and some hang.
pub fn mixed(workshop: &Workshop) -> Result<String> {
    let mut students = 0;
    for (edit, count) in BUGS {
        for _ in 0..count {
            students += 1;
            workshop.sh(&format!(
                "mkdir -p class; cp -r project/testcases/dijkstras/submissions/right-textbook class/{students}
                 sed -i -e '{edit}' -e '1s/$/ {students}/' class/{students}/src/dijkstras.cpp"
            ))?;
        }
    }
    let batch = |flags| workshop.sh(&format!("bin/grader batch dijkstras class --verbose {flags}"));
    let grades = batch("--out grades --no-explain")?;
    let whole = batch("--out explained")?;
    let again = batch("--out explained")?;
    ensure!(again.output.contains("(0 run now)"), "{}", again.output);
    let mut table = format!(
        "| {students} students | Time, s | CPU, s | The grader's own share |\n|---|--:|--:|--:|\n"
    );
    for (label, used) in [("Grades", grades), ("Grades and explanations", whole)] {
        let (wall, cpu) = (used.wall.as_secs_f64(), used.cpu.as_secs_f64());
        let own = 100.0 * (1.0 - students_cpu(&used)? / cpu);
        table += &format!("| {label} | {wall:.0} | {cpu:.0} | {own:.1}% |\n");
    }
    Ok(format!("{table}\nAn unchanged rerun takes {:.2} s.\n", again.wall.as_secs_f64()))
}

fn students_cpu(batch: &Usage) -> Result<f64> {
    let figure = batch
        .output
        .split_once("Builds and runs took ")
        .and_then(|(_, rest)| rest.split(' ').next());
    Ok(figure.context("batch did not say how long the runs took")?.parse()?)
}

pub fn scale(workshop: &Workshop) -> Result<String> {
    workshop.file("small/assignment.toml", SUM_SUITE)?;
    workshop.sh("cp -r project/testcases/custom/cases small")?;
    let mut table = "| Students | First run, s | Its memory, MiB | Unchanged rerun, s | Its memory, MiB | Export, s |\n|--:|--:|--:|--:|--:|--:|\n".to_owned();
    for students in [STUDENTS, 10 * STUDENTS] {
        workshop.sh(&format!(
            "mkdir of-{students}; for n in $(seq {students}); do cp {SUM} of-{students}/$n.c; done"
        ))?;
        table += &format!("| {students} |");
        for run_now in [students, 0] {
            let used = workshop
                .sh(&format!("bin/grader batch small of-{students} --out for-{students}"))?;
            ensure!(
                used.output.contains(&format!("({run_now} run now): mean 20.0 of 20")),
                "{}",
                used.output
            );
            table += &format!(" {:.2} | {} |", used.wall.as_secs_f64(), used.peak_bytes >> 20);
        }
        let export =
            workshop.sh(&format!("bin/grader export junit for-{students} --out sent.xml"))?;
        table += &format!(" {:.2} |\n", export.wall.as_secs_f64());
    }
    Ok(table)
}

/// A third of each program is this, as a class shares its textbook's code.
const COMMON: &str =
    include_str!("../../testcases/dijkstras/submissions/right-textbook/src/dijkstras.cpp");

/// `grader similar` on a class of 300, and on ten times as many.
pub fn similar(workshop: &Workshop) -> Result<String> {
    workshop.file("compared/assignment.toml", SUM_SUITE)?;
    workshop.sh("cp -r project/testcases/custom/cases compared")?;
    let mut table = "| Students | Time, s | Memory, MiB |\n|--:|--:|--:|\n".to_owned();
    for students in [300, 3000] {
        for student in 0..students {
            // Student 1 copies student 0. Scripts make the class quick to grade.
            let code = program(student.max(1)) + &format!("// by {student}\n");
            workshop.file(&format!("s{students}/{student}/code.hpp"), code)?;
            workshop.file(&format!("s{students}/{student}/sum.sh"), "echo 0\n")?;
        }
        workshop
            .sh(&format!("bin/grader batch compared s{students} --out c{students} --no-explain"))?;
        let used = workshop.sh(&format!("bin/grader similar c{students}"))?;
        let first: Vec<_> = used.output.split_whitespace().skip(1).take(2).collect();
        ensure!(first == ["0", "1"], "the copy is not first: {}", used.output);
        let (time, memory) = (used.wall.as_secs_f64(), used.peak_bytes >> 20);
        table += &format!("| {students} | {time:.2} | {memory} |\n");
    }
    Ok(table)
}

/// About 200 lines, of which most are random statements.
fn program(seed: u64) -> String {
    let random = &mut seeded(seed);
    let mut text = COMMON.to_owned();
    for function in 0..12 {
        text += &format!("int step{function}(int *cost, int row, int col, int best) {{\n");
        for _ in 0..9 {
            let [test, target, value] = [2, 0, 2].map(|depth| expression(random, depth));
            let keyword = ["if", "while"].choose(random).unwrap_or(&"if");
            text += &format!("    {keyword} ({test}) {target} = {value};\n");
        }
        text += "    return best;\n}\n";
    }
    text
}

fn expression(random: &mut impl Rng, depth: u32) -> String {
    if depth == 0 || random.random_ratio(1, 4) {
        return ["row", "col", "best", "cost[row]", "cost[col]"][random.random_range(0..5)]
            .to_owned();
    }
    let operator = ["+", "-", "*", "/", "<", "==", "&&", "||"][random.random_range(0..8)];
    format!("{} {operator} {}", expression(random, depth - 1), expression(random, depth - 1))
}
