//! `grader hunt` on each example, with its build.

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::workshop::Workshop;

pub fn run(workshop: &Workshop) -> Result<String> {
    let mut table = "| Suite | Wrong examples | Failing input found | Mistake named | Median hunt, s | Longest on a right one, s |\n\
                     |---|--:|--:|--:|--:|--:|\n"
        .to_owned();
    for suite in ["dijkstras", "prog5"] {
        let listing = format!(
            "bin/grader init {suite} hunted-{suite} --examples 2>/dev/null; ls hunted-{suite}"
        );
        let (mut wrong, mut named, mut times, mut longest) = (0, 0, Vec::new(), 0f64);
        for example in
            workshop.sh(&listing)?.output.lines().filter(|name| !name.starts_with("advisory"))
        {
            let hunt = workshop.sh(&format!(
                "bin/grader hunt {suite} hunted-{suite}/{example} --json 2>/dev/null || true"
            ))?;
            // One that does not build prints nothing.
            let found: serde_json::Value = serde_json::from_str(&hunt.output).unwrap_or_default();
            if example.starts_with("right") {
                ensure!(
                    found.is_object() && found["input"].is_null(),
                    "{example}: {}",
                    hunt.output
                );
                longest = longest.max(hunt.wall.as_secs_f64());
                continue;
            }
            wrong += 1;
            named += usize::from(found["mistake"].is_string());
            times.extend(found["input"].is_string().then_some(hunt.wall));
        }
        times.sort();
        let median = times[times.len() / 2].as_secs_f64();
        writeln!(
            table,
            "| {suite} | {wrong} | {} | {named} | {median:.1} | {longest:.1} |",
            times.len()
        )?;
    }
    Ok(table)
}
