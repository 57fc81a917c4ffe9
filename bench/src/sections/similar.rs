//! `grader similar` on a class of 300, and on ten times as many.

use std::fmt::Write;

use anyhow::{Result, ensure};
use pathgrade_bins::internal::random::seeded;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::peers::SUM_SUITE;
use crate::workshop::Workshop;

/// A third of each program is this, as a class shares its textbook's code.
const COMMON: &str =
    include_str!("../../../testcases/dijkstras/submissions/right-textbook/src/dijkstras.cpp");

pub fn run(workshop: &Workshop) -> Result<String> {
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
        writeln!(
            table,
            "| {students} | {:.2} | {} |",
            used.wall.as_secs_f64(),
            used.peak_bytes >> 20
        )?;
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
