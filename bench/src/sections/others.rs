//! The three assignments that have one headline figure each.

use anyhow::{Result, ensure};

use crate::race::{Entrant, race};
use crate::table::{Comparison, times};
use crate::workshop::Workshop;

/// Against the right Java example, in the suite's own driver.
pub fn hexastar(workshop: &Workshop) -> Result<String> {
    workshop.sh(
        "mkdir java && cp project/testcases/hexastar/{harness,starter}/*.java java \
         && cp project/testcases/hexastar/submissions/right-requeues/*.java java && javac java/*.java",
    )?;
    let mut table = Comparison::default();
    for side in [316, 1000] {
        let map = workshop.file(
            "hex.in",
            workshop.sh(&format!("bin/hexastar generate {side} {side} --seed 1"))?.output,
        )?;
        let java = workshop.script("exec java -cp java HexDriver < hex.in 2>/dev/null");
        let [ours, java] =
            race([Entrant::new(&workshop.program("hexastar")?, &[], &map), java], 7)?;
        ensure!(
            ours.output.lines().next() == java.output.lines().next(),
            "the two programs' costs differ"
        );
        table.add(&format!("`hexastar generate {side} {side}`"), &ours, &java);
    }
    Ok(table.to_string())
}

pub fn micromouse(workshop: &Workshop) -> Result<String> {
    let program = workshop.program("micromouse")?;
    let maze =
        workshop.file("maze.txt", workshop.sh("bin/micromouse generate --seed 1")?.output)?;
    let [contest] = race([Entrant::new(&program, &[], &maze)], 41)?;
    workshop.sh("bin/micromouse < maze.txt | bin/grader check micromouse maze.txt -")?;
    Ok(format!("A 16x16 contest maze takes {} ms.\n", times(&contest)))
}

pub fn pathfinder(workshop: &Workshop) -> Result<String> {
    if ["PATHGRADE_RARS", "PATHGRADE_LAB"].iter().any(|name| std::env::var_os(name).is_none()) {
        return Ok("Skipped: it needs PATHGRADE_RARS and PATHGRADE_LAB.\n".to_owned());
    }
    let marked = workshop
        .sh("bin/grader test pathfinder project/testcases/pathfinder/submissions/right-assembly")?;
    ensure!(marked.output.contains("80 of 100"), "{}", marked.output);
    Ok(format!("Marking one `pathFinder.s` under RARS takes {:.1} s.\n", marked.wall.as_secs_f64()))
}
