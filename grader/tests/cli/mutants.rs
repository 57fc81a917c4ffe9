//! `audit --mutants`.

use serde_json::Value;

use crate::support::*;

const LARGEST: &str = r#"#include <stdio.h>
int main(void) {
    int a, b;
    if (scanf("%d %d", &a, &b) != 2) return 1;
    int most = a;
    if (b > most) most = b;
    printf("%d\n", most);
}
"#;

/// With the suite `most/`, whose one case is weak. `None` without Python, which its generator needs.
fn most(reference: &str) -> Option<Desk> {
    let desk = Desk::new();
    let generate = "generate = [{ count = 0, program = 'gen.py', args = ['{seed}'] }]";
    desk.write(
        "most/assignment.toml",
        format!("reference = 'right.c'\n{}\n{generate}\n", SUM_SUITE.replace("sum", "most")),
    );
    desk.write("most/right.c", reference);
    desk.write("most/gen.py", "import random, sys\nrandom.seed(sys.argv[1])\nprint(random.randint(-50, 50), random.randint(-50, 50))\n");
    desk.write("most/cases/rising.in", "3 8\n");
    desk.write("most/cases/rising.out", "8\n");
    has_tool("python3").then_some(desk)
}

#[test]
#[ignore = "slow"]
fn each_survivor_truly_passes_and_fails_its_input_and_the_new_cases_catch_them_all() {
    let Some(desk) = most(LARGEST) else { return };
    let audit: Value = desk.run("audit most --mutants --json").exits(1).json();
    let survivors = audit["survivors"].as_array().unwrap();
    assert!(audit["mutants"].as_u64().unwrap() > survivors.len() as u64);
    let wrong = Vec::from_iter(survivors.iter().filter(|it| it["input"].is_string()));
    assert!(wrong.len() > 3 && wrong.len() < survivors.len(), "{audit}");
    // The compiler is the oracle: each is made in the real source, and run without the grader.
    for (number, survivor) in wrong.iter().enumerate() {
        let text = |key: &str| survivor[key].as_str().unwrap();
        assert_eq!(
            LARGEST.lines().nth(survivor["line"].as_u64().unwrap() as usize - 1).unwrap().trim(),
            text("before")
        );
        assert!(text("file") == "right.c" && text("input").len() <= 6, "{survivor}");
        desk.write(
            &format!("class/{number}/most.c"),
            LARGEST.replace(text("before"), text("after")),
        );
        desk.write("input", text("input"));
        let right =
            text("input").split_whitespace().map(|it| it.parse::<i32>().unwrap()).max().unwrap();
        let printed = desk.sh(&format!("cc -w class/{number}/most.c && ./a.out < input || true"));
        assert_ne!(printed, format!("{right}\n"), "{survivor}");
    }
    let full_marks = || {
        desk.run("batch most class --out out --no-explain").exits(0);
        desk.scores("out").iter().filter(|(_, score)| *score == 20.0).count()
    };
    assert_eq!(full_marks(), wrong.len());
    desk.run("audit most --mutants --add-cases").exits(1).says("New case 1");
    assert!(desk.sh("ls most/cases/mutant-*.in").lines().count() <= 4);
    assert_eq!(full_marks(), 0);
    desk.run("audit most --mutants").exits(0).says("not held against the suite");
}

#[test]
fn a_reference_that_cannot_be_audited_is_the_suites_fault() {
    let desk = Desk::with_sum("", "");
    desk.run("audit sum --mutants").exits(2).says("it has none");
    desk.run("audit sum --add-cases").exits(2);
    let random = "#include <stdio.h>\n#include <sys/random.h>\nint main(void) { long r; getentropy(&r, sizeof r); printf(\"%ld\\n\", r + 1); }";
    let Some(desk) = most(random) else { return };
    desk.run("audit most --mutants").exits(2).says("not deterministic");
    desk.write("most/right.sh", "#!/bin/sh\necho 8\n");
    desk.edit("most/assignment.toml", "right.c", "right.sh");
    desk.run("audit most --mutants").exits(2).says("nothing to mutate");
}

#[test]
#[ignore = "slow"]
fn functions_are_audited_in_each_language() {
    for (language, tool) in [("python", "python3"), ("c", "cc"), ("cpp", "g++"), ("java", "javac")]
    {
        if has_tool(tool) {
            let desk = Desk::with_recipe(&format!("functions-{language}"));
            let audit: Value = desk.run("audit suite --mutants --add-cases --json").json();
            let (mutants, survivors) =
                (audit["mutants"].as_u64().unwrap(), audit["survivors"].as_array().unwrap());
            assert!(mutants >= 10 && 2 * survivors.len() < mutants as usize, "{language}: {audit}");
            desk.run("audit suite").exits(0);
        }
    }
}
