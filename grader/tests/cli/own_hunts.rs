//! Hunts in an instructor's own suite.

use serde_json::Value;

use crate::support::*;

const GENERATE: &str = "generate = [{ count = 0, program = 'gen.py', args = ['{seed}'] }]";

/// Accepts a count, and that many numbers from -1000 to 1000 on the next line.
const VALIDATOR: &str = r#"#include <stdio.h>
int main(void) {
    int count, number;
    if (scanf("%d", &count) != 1 || count < 2 || getchar() != '\n') return 43;
    while (count--) {
        if (scanf("%d", &number) != 1 || number < -1000 || number > 1000) return 43;
        if (getchar() != (count ? ' ' : '\n')) return 43;
    }
    return getchar() == EOF ? 42 : 43;
}"#;

fn hunt(desk: &Desk, line: &str) -> Value {
    desk.run(&format!("hunt {line} --json")).json()
}

/// The `hunts` recipe without its generator.
fn without_generator() -> Desk {
    let desk = Desk::with_recipe("hunts");
    desk.edit("suite/assignment.toml", "generate =", "# generate =");
    desk
}

/// The sum suite with this generator, and `wrong.c`, which drops signs.
fn sum_with_generator(script: &str) -> Desk {
    let desk = Desk::with_sum("reference = 'right.c'", GENERATE);
    desk.write("sum/right.c", RIGHT_SUM);
    desk.write("sum/gen.py", format!("import random, sys\nrandom.seed(sys.argv[1])\n{script}\n"));
    desk.write("wrong.c", wrong_sum());
    desk
}

#[test]
#[ignore = "slow"]
fn a_generator_gives_a_smallest_input_and_an_example_gives_the_hint() {
    if !has_tool("python3") {
        return;
    }
    let desk = Desk::with_recipe("hunts");
    let found = hunt(&desk, "suite class/wrong-skips-ties");
    assert_eq!((&found["input"], &found["mistake"]), (&"2\n0 0\n".into(), &"skips-ties".into()));
    assert_eq!(hunt(&desk, "suite class/wrong-skips-ties"), found);

    // It prints what an example does on its smallest input, but for another reason.
    let right = desk.read("class/right-scans/second.c");
    desk.write("other.c", right.replace("\", second)", "\", second == -1 ? 0 : second)"));
    let found = hunt(&desk, "suite other.c");
    assert!(found["input"].as_str().unwrap().contains("-1") && found["mistake"].is_null());

    desk.run("bench suite class/right-scans --compare").exits(0).says("Input (bytes)");
    let generated = desk.run("generate suite --seed 7").exits(0).stdout;
    assert_eq!(generated, desk.sh("python3 suite/gen.py 7"));
    desk.write("new.in", "2\n5 5\n");
    desk.run("run suite class/wrong-skips-ties --input new.in").exits(1);
}

#[test]
#[ignore = "slow"]
fn a_merge_sort_that_drops_a_tail_shrinks_to_two_numbers() {
    if !has_tool("python3") {
        return;
    }
    let sort = "def sort(all):
    if len(all) < 2:
        return all
    left, right, merged = sort(all[:len(all) // 2]), sort(all[len(all) // 2:]), []
    while left and right:
        merged.append((left if left[0] <= right[0] else right).pop(0))
    return merged + left + right
print(*sort([int(word) for word in input().split()]))\n";
    let desk = sum_with_generator("print(*random.choices(range(999), k=random.randint(1, 60)))");
    desk.edit("sum/assignment.toml", "right.c", "right.py");
    desk.write("sum/right.py", sort);
    desk.run("bless sum").exits(0);
    desk.write("wrong.py", sort.replace("merged + left + right", "merged + right"));
    assert_eq!(hunt(&desk, "sum wrong.py")["input"], "1 0\n");
}

#[test]
#[ignore = "slow"]
fn every_way_of_drawing_shrinks() {
    if !has_tool("python3") {
        return;
    }
    let desk = sum_with_generator("");
    desk.write("sum/helper.py", "from random import randint\nmade = [randint(-99, 99)]\n");
    for (script, smallest) in [
        ("r = random.Random(5)\nprint(*r.sample(range(-90, 90), r.randint(1, 40)))", "-1\n"),
        ("x = [5, 6, -7]\nrandom.shuffle(x)\nprint(*x[:random.randint(1, 3)])", "-7\n"),
        ("print(*random.choices([1, -3, -20], k=random.randrange(1, 30)))", "-3\n"),
        ("while random.random() < 0.9: print(int(random.uniform(-50, 50)))", "-1\n"),
        ("import helper\nhelper.made.append(0)\nprint(*helper.made)", "-1 0\n"),
        ("out = open(1, 'w')\nout.write(f'{-random.getrandbits(200) % -50}\\n')", "-49\n"),
        // A second stream with the same seed repeats the first.
        ("print(*[random.Random(3).randint(-99, 99) for _ in 'ab'])", "-1 -1\n"),
    ] {
        desk.write("sum/gen.py", format!("import random\n{script}\n"));
        let found = hunt(&desk, "sum wrong.c")["input"].as_str().unwrap().to_owned();
        assert!(found.len() <= smallest.len() && found.contains('-'), "{script}: {found:?}");
        assert_eq!(found.split(' ').count(), smallest.split(' ').count(), "{script}: {found:?}");
        assert!(!smallest.starts_with("-1") || found == smallest, "{script}: {found:?}");
    }
}

#[test]
#[ignore = "slow"]
fn a_validator_alone_shrinks_and_mutates_the_cases() {
    let desk = without_generator();
    desk.run("hunt suite class/right-scans").exits(0).says("3 existing cases").says("`validator`");
    desk.write("suite/valid.c", VALIDATOR);
    desk.edit("suite/assignment.toml", "judge =", "validator = 'valid.c'\njudge =");
    assert_eq!(hunt(&desk, "suite class/wrong-skips-ties")["input"], "2\n0 0\n");
    desk.sh("rm suite/cases/tie.*");
    assert_eq!(hunt(&desk, "suite class/wrong-skips-ties")["input"], "2\n0 0\n");
}

#[test]
#[ignore = "slow"]
fn a_generator_in_another_language_gives_its_smallest_failure() {
    let desk = sum_with_generator("");
    desk.edit("sum/assignment.toml", "gen.py", "gen.c");
    desk.sh("rm sum/cases/negative.*");
    desk.write(
        "sum/gen.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        int main(int argc, char **argv) {
            for (int left = atoi(argv[1]) % 30; left >= 0; left--) printf("-100\n");
        }"#,
    );
    assert!(hunt(&desk, "sum wrong.c")["input"].as_str().unwrap().len() <= 16);
}

#[test]
#[ignore = "slow"]
fn an_input_on_which_the_reference_fails_goes_to_the_staff_alone() {
    if !has_tool("python3") {
        return;
    }
    let desk = sum_with_generator("print(random.randint(-9, 9))");
    desk.write(
        "sum/right.c",
        RIGHT_SUM.replace("sum += n", "sum += n == -1 ? *(volatile int *)0 : n"),
    );
    desk.sh("mkdir class; cp wrong.c class");
    desk.run("batch sum class --out out").exits(0).says("the suite's reference fails");
    assert_eq!(desk.results("out").submissions[0].explanation.as_ref().unwrap().input, "-2\n");
    assert!(!desk.read("out/feedback/wrong.html").contains("reference"));

    // The grade is the same, but the mended reference makes the batch hunt again.
    desk.write("sum/right.c", RIGHT_SUM);
    desk.run("batch sum class --out out").exits(0);
    let result = desk.results("out").submissions.remove(0);
    assert_eq!((result.explanation.unwrap().input.as_str(), result.flags.len()), ("-1\n", 0));

    desk.write("sum/right.c", wrong_sum().replace("sum = 0", "sum = 1"));
    assert_eq!(hunt(&desk, "sum wrong.c")["input"], "5 -7\n");
}

#[test]
fn nothing_hidden_reaches_a_student() {
    if !has_tool("python3") {
        return;
    }
    let desk = sum_with_generator("print(random.randint(-3, 3))");
    desk.sh(
        "rm sum/cases/negative.*; cp sum/gen.py sum/secret.py; echo 'print(-777)' >>sum/secret.py",
    );
    let hidden = "\n[[part]]\nname = 'Hidden'\npoints = 1\nhidden = true\n\
                  case = [{ name = 'a', stdin = \"-1\\n\", stdout = '-1' }]\n";
    let secret = GENERATE.replace("gen.py", "secret.py");
    desk.write("sum/assignment.toml", desk.read("sum/assignment.toml") + hidden + &secret);
    let result: pathgrade::SubmissionResult = desk.run("test sum wrong.c --json").json();
    assert_eq!(result.explanation.unwrap().input, "-2\n");
    desk.run("init sum kit --public").exits(0).says("pool of 6 small inputs");
    let pool = desk.read("kit/pathgrade-kit/pool/inputs.json");
    assert!(!pool.contains("777") && !pool.contains("-1"), "{pool}");
    assert_eq!(hunt(&desk, "kit/pathgrade-kit wrong.c")["input"], "-2\n");

    desk.edit("sum/assignment.toml", GENERATE, "");
    desk.run("hunt sum wrong.c").exits(0).says("a visible part needs the generator");
}

#[test]
#[ignore = "slow"]
fn a_wrong_prim_shrinks_to_a_few_vertices_with_a_checker_and_files() {
    if !has_tool("python3") {
        return;
    }
    let prim = r#"#include <stdio.h>
    int w[40][40], key[40], from[40], done[40];
    int main(int argc, char **argv) {
        FILE *in = fopen(argv[1], "r"), *out = fopen(argv[2], "w");
        int n, m, a, b, c, total = 0;
        if (fscanf(in, "%d %d", &n, &m) != 2) return 1;
        while (fscanf(in, "%d %d %d", &a, &b, &c) == 3) w[a][b] = w[b][a] = c;
        for (int v = 2; v <= n; v++) key[v] = 1 << 20;
        for (int round = 0; round < n; round++) {
            int u = 0;
            for (int v = 1; v <= n; v++) if (!done[v] && (!u || key[v] < key[u])) u = v;
            done[u] = 1, total += w[from[u]][u];
            for (int v = 1; v <= n; v++) {
                int offer = w[u][v];
                if (w[u][v] && !done[v] && offer < key[v]) key[v] = offer, from[v] = u;
            }
        }
        fprintf(out, "%d\n", total);
    }"#;
    let desk = Desk::new();
    desk.write("mst/prim.c", prim);
    desk.write("wrong.c", prim.replace("offer = w", "offer = key[u] + w"));
    desk.write("mst/check.sh", "#!/bin/sh\ncmp -s \"$2\" \"$3\"\n");
    desk.write(
        "mst/gen.py",
        "import random, sys
random.seed(sys.argv[1])
n = random.randint(2, 30)
edges = {(random.randint(1, v - 1), v) for v in range(2, n + 1)}
edges |= {tuple(sorted(random.sample(range(1, n + 1), 2))) for _ in range(random.randint(0, 2 * n))}
print(n, len(edges))
for a, b in sorted(edges): print(a, b, random.randint(1, 100))
",
    );
    let settings = "format = 1\nname = 'mst'\nprogram = 'mst'\nreference = 'prim.c'\n\
                    judge = 'checker'\nchecker = { convention = 'testlib', program = 'check.sh' }\n\
                    [[part]]\nname = 'Trees'\npoints = 1\nargs = ['{input}', '{output}']\n";
    desk.write("mst/assignment.toml", settings.to_owned() + &GENERATE.replace("= 0", "= 1"));
    desk.run("bless mst").exits(0);
    let found = hunt(&desk, "mst wrong.c");
    assert!(found["input"].as_str().unwrap().starts_with("3 3\n"), "{found}");
}
