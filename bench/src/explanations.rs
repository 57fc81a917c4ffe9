//! How long an explanation of an introductory program takes, and an audit with mutants.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::workshop::Workshop;

/// The recipes whose wrong examples are introductory programs with a logic or printing fault.
const RECIPES: [&str; 8] = [
    "hunts",
    "prompts",
    "arguments",
    "files",
    "functions-c",
    "functions-cpp",
    "functions-java",
    "functions-python",
];

pub fn explanations(workshop: &Workshop) -> Result<String> {
    let mut table =
        "| Wrong program | First finding | Graded and explained, s |\n|---|---|--:|\n".to_owned();
    let mut times = Vec::new();
    for recipe in RECIPES {
        workshop.sh(&format!("exec 2>&1; bin/grader init {recipe} explained-{recipe} && bin/grader init explained-{recipe} wrong-{recipe} --examples"))?;
        for work in workshop.sh(&format!("ls -d wrong-{recipe}/wrong-*"))?.output.lines() {
            let used = workshop
                .sh(&format!("bin/grader test explained-{recipe} {work} --json || true"))?;
            let result: Value = serde_json::from_str(&used.output)?;
            ensure!(result["score"].as_f64() < result["max_score"].as_f64(), "{work} lost nothing");
            let kind = result["findings"][0]["kind"].as_str().unwrap_or("none");
            table += &format!(
                "| {} | {kind} | {:.2} |\n",
                work.replace("wrong-", ""),
                used.wall.as_secs_f64()
            );
            times.push(used.wall);
        }
    }
    times.sort();
    Ok(table
        + &format!(
            "| The median of {} | | {:.2} |\n",
            times.len(),
            times[times.len() / 2].as_secs_f64()
        ))
}

pub fn mutants(workshop: &Workshop) -> Result<String> {
    workshop
        .sh("exec 2>&1; bin/grader init dijkstras mutated-examples --examples && mkdir mutated")?;
    let lines = workshop
        .sh("tee mutated/dijkstras.c < mutated-examples/right-plain-c/dijkstras.c")?
        .output
        .lines()
        .count();
    workshop.file(
        "mutated/assignment.toml",
        "format = 1\nname = 'dijkstras'\nprogram = 'dijkstras'\njudge = 'dijkstras'\nreference = 'dijkstras.c'\n\
         [[part]]\nname = 'Maps'\npoints = 10\ngenerate = [{ count = 4, size = 4 }]\n",
    )?;
    let used = workshop.sh("bin/grader audit mutated --mutants --json 2>/dev/null || true")?;
    let audit: Value = serde_json::from_str(&used.output)?;
    let survivors = audit["survivors"].as_array().cloned().unwrap_or_default();
    let wrong = survivors.iter().filter(|it| it["input"].is_string()).count();
    ensure!(wrong > 0, "four small maps should not catch every mutant");
    Ok(format!(
        "| Lines of C | Mutants | Survivors | Shown to be wrong | Time, s |\n|--:|--:|--:|--:|--:|\n\
         | {lines} | {} | {} | {wrong} | {:.1} |\n",
        audit["mutants"],
        survivors.len(),
        used.wall.as_secs_f64()
    ))
}
