//! One right submission on 50 calls, with its build.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::workshop::Workshop;

const CALLS: usize = 50;
const RUNS: usize = 7;

pub fn calls(workshop: &Workshop) -> Result<String> {
    let mut table = format!("| {CALLS} calls | Median time, s | CPU, s |\n|---|--:|--:|\n");
    for language in ["python", "c", "cpp", "java"] {
        let length = if language == "c" { ", 4" } else { "" };
        let calls = (0..CALLS).map(|n| format!("second([{n}, 7, {}, 3]{length})", 40 - n as i32));
        let calls = serde_json::json!(Vec::from_iter(calls));
        workshop.sh(&format!("bin/grader init functions-{language} calls-{language}"))?;
        let settings = format!(
            "format = 1\nname = \"second\"\nreference = \"submissions/right-scans\"\n\
             [[part]]\nname = \"second\"\npoints = {CALLS}\ncalls = {calls}\n"
        );
        workshop.file(&format!("calls-{language}/assignment.toml"), settings)?;
        workshop.sh(&format!("bin/grader bless calls-{language}"))?;
        let mut runs: Vec<(Duration, Duration)> = Vec::new();
        for _ in 0..RUNS {
            let suite = format!("calls-{language}");
            let used =
                workshop.sh(&format!("bin/grader test {suite} {suite}/submissions/right-scans"))?;
            ensure!(used.output.contains(&format!("{CALLS} of {CALLS}")), "{}", used.output);
            runs.push((used.wall, used.cpu));
        }
        runs.sort();
        let (wall, cpu) = runs[RUNS / 2];
        table +=
            &format!("| {language} | {:.2} | {:.2} |\n", wall.as_secs_f64(), cpu.as_secs_f64());
    }
    Ok(table)
}
