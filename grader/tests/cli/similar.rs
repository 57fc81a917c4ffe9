//! Finding copied work.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::marking_support::*;
use crate::support::*;

/// With no automatic part, nothing is built.
const SUITE: &str =
    "format = 1\nname = 'any'\n[[part]]\nname = 'Style'\npoints = 1\nmanual = true\n";

/// How a program is written. The same seed gives the same logic in each.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    /// Renamed and reordered, with `while` for `for`, and with dead code.
    Disguised,
}

/// The functions of a random program, which are valid in C, C++ and Java.
fn functions(seed: u64, style: Style) -> Vec<String> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let names = if style == Style::Plain { ["a", "b", "c", "i"] } else { ["w", "x", "y", "z"] };
    let mut functions = Vec::new();
    for number in 0..6 {
        let mut body = String::new();
        for _ in 0..4 {
            let [p, q, r, s] = [(); 4].map(|()| names[random.random_range(0..4)]);
            let [one, two] =
                [(); 2].map(|()| ["+", "-", "*", "/", "%", "^"][random.random_range(0..6)]);
            body += &match random.random_range(0..3) {
                0 => format!("{p} = {q} {one} {r} {two} {s};\n"),
                1 => format!("if ({p} {one} {q} < {r}) {s} *= {p} {two} 2;\n"),
                _ => format!("{s} -= {p} {two} {q} {one} {r};\n"),
            };
        }
        let [a, b, c, i] = names;
        let looped = match style {
            Style::Plain => format!("for (int i = 0; i < a; i++) {{\n{body}}}"),
            Style::Disguised => {
                format!(
                    "int idle = 3; idle <<= 1;\nint z = 0;\nwhile (w > z) {{ {body} z = z + 1; }}"
                )
            }
        };
        functions.push(format!(
            "int {i}{number}(int {a}, int {b}, int {c}) {{\n{looped}\nreturn {b}; }}\n"
        ));
    }
    if style == Style::Disguised {
        functions.reverse();
    }
    functions
}

fn program(seed: u64) -> String {
    functions(seed, Style::Plain).concat()
}

/// Eight students who each wrote their own `file`.
fn class(file: &str) -> Desk {
    let desk = Desk::new();
    desk.write("suite/assignment.toml", SUITE);
    for seed in 0..8 {
        desk.write(&format!("class/s{seed}/{file}"), program(seed));
    }
    desk
}

#[track_caller]
fn compare(desk: &Desk, flags: &str) -> Value {
    desk.run("batch suite class --out out").exits(0);
    desk.run(&format!("similar out --json {flags}")).exits(0).json()
}

/// The listed pairs, each as "a b".
fn listed(found: &Value) -> Vec<String> {
    let pairs =
        found["pairs"].as_array().unwrap().iter().take(found["listed"].as_u64().unwrap() as usize);
    pairs.map(|pair| format!("{} {}", pair["a"], pair["b"]).replace('"', "")).collect()
}

#[test]
#[ignore = "slow"]
fn a_disguised_copy_that_is_split_into_files_is_the_only_pair() {
    for ending in ["c", "cpp", "java"] {
        let desk = class(&format!("work.{ending}"));
        let copy = functions(3, Style::Disguised);
        desk.write(&format!("class/copy/one.{ending}"), copy[..2].concat());
        desk.write(&format!("class/copy/two.{ending}"), copy[2..].concat());
        let found = compare(&desk, "");
        assert_eq!(listed(&found), ["copy s3"], "{ending}");
        assert_eq!(found["pairs"].as_array().unwrap().len(), 36);
        assert_eq!(compare(&desk, "--jobs 1"), found);
    }
}

#[test]
fn python_and_assembly_are_compared_whatever_their_names() {
    for (ending, forms) in [
        ("py", ["X = Y + Z", "if X < Y: Z -= X", "X = [Y, Z][X]", "print(X * Z, Y)"]),
        ("s", ["add X, Y, Z", "lw X, 4(Y)", "beq X, Y, Z", "slli X, Z, 2 # Y"]),
    ] {
        let desk = Desk::new();
        desk.write("suite/assignment.toml", SUITE);
        for (id, seed, names) in
            [("a", 1, "pqr"), ("b", 2, "pqr"), ("c", 3, "pqr"), ("d", 2, "uvw")]
        {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let mut code = String::new();
            for _ in 0..120 {
                let mut line = forms[random.random_range(0..4)].to_owned();
                for slot in ["X", "Y", "Z"] {
                    line = line.replace(slot, &names[random.random_range(0..3)..][..1]);
                }
                code += &format!("{line}\n");
            }
            desk.write(&format!("class/{id}/work.{ending}"), code);
        }
        assert_eq!(listed(&compare(&desk, ""))[0], "b d", "{ending}");
    }
}

#[test]
fn one_copied_file_among_others_is_found() {
    let desk = class("work.c");
    for id in ["s1", "s2"] {
        desk.write(&format!("class/{id}/generator.c"), functions(99, Style::Plain)[..3].concat());
        desk.write(&format!("class/{id}/more.c"), program(if id == "s1" { 50 } else { 51 }));
    }
    assert_eq!(listed(&compare(&desk, "")), ["s1 s2"]);
}

#[test]
fn starter_files_base_code_and_partners_are_left_out() {
    let desk = class("work.c");
    desk.write("lecture.c", program(77) + &program(78));
    for seed in [1, 2] {
        desk.write(&format!("class/s{seed}/work.c"), program(seed) + &desk.read("lecture.c"));
    }
    for seed in [4, 5, 6] {
        desk.write(&format!("class/s{seed}/timer.c"), program(88));
    }
    for seed in [0, 3] {
        desk.write(
            &format!("class/s{seed}/timer.c"),
            format!("int port = {seed};\n{}", program(88)),
        );
    }
    let found = compare(&desk, "");
    assert_eq!(
        (listed(&found), &found["left_out"][0]["reason"]),
        (vec!["s1 s2".into()], &"handed_out".into())
    );
    assert!(listed(&compare(&desk, "--base lecture.c")).is_empty());

    desk.write("pairs.csv", "s1,s2\n");
    desk.run("batch suite class --out out --groups pairs.csv").exits(0);
    desk.run("similar out").exits(0).says("0 pairs to read");
    desk.sh(
        "cp lecture.c suite; echo \"[build]\nprovided = 'lecture.c'\" >> suite/assignment.toml",
    );
    assert!(listed(&compare(&desk, "")).is_empty());
}

#[test]
fn earlier_terms_are_compared_with_the_class_and_not_with_each_other() {
    let desk = class("work.c");
    for (path, seed) in [("old/a", 2), ("old/b", 60), ("online/c", 60), ("online/d", 5)] {
        desk.write(&format!("{path}/work.c"), functions(seed, Style::Disguised).concat());
    }
    desk.run("batch suite old --out last-year").exits(0);
    let mut pairs = listed(&compare(&desk, "--against last-year --against online"));
    pairs.sort();
    assert_eq!(pairs, ["s2 last-year/a", "s5 online/d"]);
    desk.run("similar out --against nowhere").exits(2).says("nowhere");
}

#[test]
fn a_tiny_task_lists_nobody_and_the_same_wrong_output_counts() {
    let desk = Desk::with_sum("", "");
    for (id, answer) in [("a", "7"), ("b", "8"), ("c", "3+4")] {
        desk.write(&format!("class/{id}/sum.sh"), format!("echo $(({answer}))"));
    }
    desk.run("batch sum class --out out --no-explain").exits(0);
    let found: Value = desk.run("similar out --json").json();
    assert_eq!((&found["listed"], &found["too_small"]), (&0.into(), &true.into()));
    assert_eq!((&found["pairs"][0]["a"], &found["pairs"][0]["b"]), (&"a".into(), &"c".into()));
    assert!(desk.read("out/similar/index.html").contains("Nobody is listed"));
}

#[test]
#[ignore = "slow"]
fn odd_files_are_skipped_or_cut_and_listed() {
    let desk = class("work.c");
    desk.write("class/s0/huge.c", "int x;\n".repeat(50_000));
    desk.write("class/s1/binary.c", b"int\0\x01");
    desk.write("class/s2/table.c", format!("int t[] = {{{}}};", "1,".repeat(9000)));
    desk.write("class/s3/long.c", "int x;\n".repeat(30_000));
    desk.write(
        "class/s4/deep.c",
        format!("int x = {}1{};", "(\n".repeat(20_000), ")\n".repeat(20_000)),
    );
    let found = compare(&desk, "");
    let reasons: Vec<_> =
        found["left_out"].as_array().unwrap().iter().map(|it| &it["reason"]).collect();
    assert_eq!(reasons, ["too_large", "binary", "generated", "cut"]);
}

#[test]
fn batch_flags_identical_code_for_the_staff_alone_unless_most_have_it() {
    let desk = class("work.c");
    desk.write("class/twin/other-name.c", program(1));
    desk.write("class/twin/README.md", "Mine");
    desk.run("batch suite class --out out").exits(0).says("the very same code: s1, twin");
    desk.run("similar out").exits(0);
    let shown = desk.run("export gradescope out --only s1 --allow-pending").exits(0).stdout;
    assert!(!(shown + &desk.read("out/feedback/s1.html")).contains("twin"));
    desk.write("pairs.csv", "s1,twin\n");
    assert!(
        !desk.run("batch suite class --out out --groups pairs.csv").stdout.contains("same code")
    );
    desk.sh("for id in s2 s3 s4; do cp class/s1/work.c class/$id; done");
    assert!(!desk.run("batch suite class --out out").exits(0).stdout.contains("same code"));
}

#[test]
#[ignore = "slow"]
fn a_pair_is_read_side_by_side_and_dismissed_for_good() {
    if !has_browser() {
        return;
    }
    let desk = class("work.c");
    let copy = functions(3, Style::Disguised).concat() + "// </code><script>alert(1)</script>";
    desk.write("class/<img src=x onerror=alert(2)>/work.c", copy);
    assert_eq!(listed(&compare(&desk, "")).len(), 1);
    let server = Server::start(&desk, "out");
    in_browser(&desk, "similar.mjs", &server.address);
    assert!(listed(&compare(&desk, "")).is_empty());
}
