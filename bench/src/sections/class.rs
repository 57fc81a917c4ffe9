//! Whole classes: a TA's first run, the rerun, and ten times the students.

use anyhow::{Context, Result, ensure};

use super::peers::{SUM, SUM_SUITE};
use crate::usage::Usage;
use crate::workshop::Workshop;

const STUDENTS: usize = 300;

/// Three in five are the right examples in turn, and the others are the wrong ones.
pub fn mixed(workshop: &Workshop) -> Result<String> {
    workshop.sh(&format!(
        r#"bin/grader init dijkstras pool --examples 2>/dev/null && mkdir class
        right=(pool/right-*) wrong=(pool/wrong-*)
        for n in $(seq {STUDENTS}); do
            if ((n % 5 < 3)); then it=${{right[r++ % ${{#right[@]}}]}}; else it=${{wrong[w++ % ${{#wrong[@]}}]}}; fi
            cp -r $it class/$n-${{it#pool/}}
        done"#
    ))?;
    let batch = "bin/grader batch dijkstras class --out grades --verbose";
    let (first, again) = (workshop.sh(batch)?, workshop.sh(batch)?);
    ensure!(
        first.output.contains(&format!("({STUDENTS} run now)"))
            && again.output.contains("(0 run now)")
    );
    let own = 100.0 * (1.0 - students_cpu(&first)? / first.cpu.as_secs_f64());
    Ok(format!(
        "A first run on {STUDENTS} students takes {:.0} s, with builds, valgrind and hunts. The grader's own \
         work is {own:.1}% of its {:.0} s of CPU time. An unchanged rerun takes {:.2} s.\n",
        first.wall.as_secs_f64(),
        first.cpu.as_secs_f64(),
        again.wall.as_secs_f64()
    ))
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
