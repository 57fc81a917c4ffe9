//! A right submission under pytest and under JUnit, beside the course's own command run by hand.

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::race::race;
use crate::table::times;
use crate::workshop::Workshop;

const ROUNDS: usize = 9;

/// A recipe, its right example, and what its command runs.
const RECIPES: [(&str, &str, &str); 2] = [
    ("pytest", "right-sorts", "python3 -m pytest -q --junitxml=report.xml tests"),
    (
        "junit",
        "right-knows-centuries",
        "JUNIT=/usr/share/java/junit-platform-console-standalone.jar; \
         javac -cp $JUNIT -d classes *.java tests/*.java && \
         java -jar $JUNIT -cp classes -c YearTest --reports-dir .",
    ),
];

pub fn run(workshop: &Workshop) -> Result<String> {
    let mut table = "| Recipe | `grader test`, ms | The command alone, ms | Cost |\n".to_owned();
    table += "|---|--:|--:|--:|\n";
    for (recipe, example, command) in RECIPES {
        let work = format!("{recipe}/submissions/{example}");
        workshop.sh(&format!(
            "bin/grader init {recipe} {recipe} && cp -r {work} alone-{recipe} && \
             cp -r {recipe}/tests alone-{recipe}"
        ))?;
        let scripts = [
            format!("bin/grader test {recipe} {work} --json | grep -c '\"accepted\"'"),
            format!(
                "cd alone-{recipe} && export PYTHONDONTWRITEBYTECODE=1 && {command} >/dev/null"
            ),
        ];
        let [graded, alone] = race(scripts.map(|script| workshop.script(&script)), ROUNDS)?;
        ensure!(graded.output.trim() == "2", "{recipe} passed {} tests", graded.output.trim());
        let cost = alone.speed_over(&graded);
        writeln!(table, "| {recipe} | {} | {} | {cost:.2}x |", times(&graded), times(&alone))?;
    }
    Ok(table)
}
