//! What our grader costs for one submission, beside the tools that courses use where there are any.

use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::race::{race, times};
use crate::workshop::Workshop;

const CASES: usize = 500;
const ROUNDS: usize = 5;

pub const SUM_SUITE: &str = "format = 1\nname = 'sum'\nprogram = 'sum'\njudge = 'tokens'\n[[part]]\nname = 'Tests'\npoints = 20\ncases = 'cases/*.in'\n";
pub const SUM: &str = "project/testcases/custom/submissions/right-adds/sum.c";

/// Each prints how many cases passed.
const RUNNERS: [(&str, &str); 7] = [
    ("`grader test`, sandboxed", r#"bin/grader test tiny work/sum --json | grep -c '"accepted"'"#),
    (
        "`grader batch --jobs 1`, sandboxed",
        r#"bin/grader batch tiny alone --jobs 1 --fresh --out one >/dev/null; grep -c '"accepted"' one/results.json"#,
    ),
    (
        "`timeout` and `diff` loop",
        r#"for it in tiny/cases/*.in; do timeout 5 work/sum < $it | diff -q - ${it%.in}.out && echo; done | wc -l"#,
    ),
    (
        "the same, under `xargs -P`",
        r#"ls tiny/cases/*.in | xargs -P $(nproc) -n 50 bash -c 'for it; do timeout 5 work/sum < $it | diff -q - ${it%.in}.out && echo; done' - | wc -l"#,
    ),
    (
        "`oj test -j`",
        r#"peers/bin/oj test -c work/sum -d tiny/cases -j $(nproc) -t 5 2>&1 | grep -c 'SUCCESS. AC'"#,
    ),
    (
        "check50",
        r#"cd work && ../peers/bin/check50 --dev ../checks -o json 2>/dev/null | grep -c '"passed": true'"#,
    ),
    ("the program alone, unchecked", "for it in tiny/cases/*.in; do work/sum < $it; done | wc -l"),
];
const LOOP: usize = 2;

/// The same 500 tiny cases through our grader and through the tools that courses use.
pub fn peers(workshop: &Workshop) -> Result<String> {
    let mut checks = "import check50\n".to_owned();
    for case in 0..CASES {
        let input = workshop.file(&format!("tiny/cases/{case}.in"), format!("{case} 7\n"))?;
        workshop.file(&format!("tiny/cases/{case}.out"), format!("{}\n", case + 7))?;
        let run =
            format!("check50.run('./sum < {}').stdout('{}\\n').exit(0)", input.display(), case + 7);
        writeln!(checks, "@check50.check()\ndef case_{case}():\n    '''{case}'''\n    {run}")?;
    }
    workshop.file("tiny/assignment.toml", SUM_SUITE)?;
    workshop.file("checks/__init__.py", checks)?;
    workshop.file("checks/.cs50.yaml", "check50: true\n")?;
    workshop.sh(&format!("mkdir work alone && cc -O2 -o work/sum {SUM} && cp {SUM} alone"))?;
    workshop.sh(
        "python3 -m venv peers && peers/bin/pip -q install online-judge-tools check50 setuptools",
    )?;
    let versions =
        workshop.sh("peers/bin/pip freeze | grep -E '^(check50|online-judge-tools)='")?.output;

    let finishes = race(RUNNERS.map(|(_, script)| workshop.script(script)), ROUNDS)?;
    let mut table = "| Runner | ms a case | Speed, against the loop |\n|---|--:|--:|\n".to_owned();
    for ((name, _), finish) in RUNNERS.iter().zip(&finishes) {
        ensure!(
            finish.output.trim() == CASES.to_string(),
            "{name} passed {} cases",
            finish.output.trim()
        );
        let [best, median] =
            [finish.best, finish.median].map(|time| time.as_secs_f64() * 1000.0 / CASES as f64);
        writeln!(
            table,
            "| {name} | {best:.2} ({median:.2}) | {:.2}x |",
            finish.speed_over(&finishes[LOOP])
        )?;
    }
    Ok(format!("{table}\nPeers: {}.\n", versions.split_whitespace().collect::<Vec<_>>().join(", ")))
}

const FRAMEWORK_ROUNDS: usize = 9;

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

/// A right submission under pytest and under JUnit, beside the course's own command run by hand.
pub fn frameworks(workshop: &Workshop) -> Result<String> {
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
        let [graded, alone] =
            race(scripts.map(|script| workshop.script(&script)), FRAMEWORK_ROUNDS)?;
        ensure!(graded.output.trim() == "2", "{recipe} passed {} tests", graded.output.trim());
        let cost = alone.speed_over(&graded);
        writeln!(table, "| {recipe} | {} | {} | {cost:.2}x |", times(&graded), times(&alone))?;
    }
    Ok(table)
}

/// `grader hunt` on each example, with its build.
pub fn hunts(workshop: &Workshop) -> Result<String> {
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
