//! Whole classes: a TA's first run, the rerun, and ten times the students.

use anyhow::{Context, Result, ensure};

use super::peers::{SUM, SUM_SUITE};
use crate::usage::Usage;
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
    let grade = |students: usize| {
        workshop.sh(&format!(
            "mkdir of-{students}; for n in $(seq {students}); do cp {SUM} of-{students}/$n.c; done"
        ))?;
        let used =
            workshop.sh(&format!("bin/grader batch small of-{students} --out for-{students}"))?;
        ensure!(
            used.output.contains(&format!("({students} run now): mean 20.0 of 20")),
            "{}",
            used.output
        );
        Ok(used)
    };
    let (small, large) = (grade(STUDENTS)?, grade(10 * STUDENTS)?);
    Ok(format!(
        "{} submissions to a small suite take {:.1} s, which is {:.1} times as long as {STUDENTS}. The \
         largest process, the grader or a compiler, reaches {} MiB.\n",
        10 * STUDENTS,
        large.wall.as_secs_f64(),
        large.wall.div_duration_f64(small.wall),
        large.peak_bytes >> 20
    ))
}
