//! Finding copied work.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::marking_support::{Server, has_browser, in_browser};
use crate::support::*;
use class::marks::log::{Change, LogEntry};
use class::workflow::batch::GradedClass;
use class::workflow::similar;
use model::SimilarityReport;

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

/// The listed entries, each as "a b c".
fn groups(found: &Value) -> Vec<String> {
    let members = |group: &Value| {
        let ids = group["members"].as_array().unwrap().iter().map(|id| id.as_str().unwrap());
        Vec::from_iter(ids).join(" ")
    };
    found["groups"].as_array().unwrap().iter().map(members).collect()
}

/// The page of the first entry.
fn first_page(found: &Value) -> String {
    format!("out/similar/{}.html", found["groups"][0]["key"].as_str().unwrap())
}

/// The files that were left out for `reason`, each as "id/file".
fn left_out(found: &Value, reason: &str) -> Vec<String> {
    let files = found["left_out"].as_array().unwrap().iter().filter(|it| it["reason"] == reason);
    files.map(|it| format!("{}/{}", it["id"], it["file"]).replace('"', "")).collect()
}

/// Makes the suite ask for a program called `work`, which takes no time to build.
fn ask_for_work(desk: &Desk) {
    let keys = "program = 'work'\n[build]\ncommand = 'true'\nrun = 'true'\n[[part]]";
    desk.edit("suite/assignment.toml", "[[part]]", keys);
}

fn current(desk: &Desk) -> (GradedClass, SimilarityReport) {
    let class = GradedClass::open(courses::catalog(), &desk.path("out")).unwrap();
    let report = similar::current(&class, &class.stored_board().unwrap()).unwrap();
    (class, report)
}

fn dismiss_the_first(desk: &Desk) {
    let (class, report) = current(desk);
    let marks = similar::dismissal(&report.listed[0]).into_iter();
    let changes = marks.map(|mark| Change::new(mark, Vec::new())).collect();
    let entry = LogEntry::new("ta", changes).unwrap();
    class.store.write(|facts| entry.save(facts)).unwrap();
}

#[test]
fn three_or_seven_with_one_file_are_one_entry_with_its_evidence() {
    for copiers in [3, 7] {
        let desk = class("work.cpp");
        ask_for_work(&desk);
        for seed in 8..12 {
            desk.write(&format!("class/t{seed}/work.cpp"), program(seed));
        }
        let ids = Vec::from_iter((0..copiers).map(|seed| format!("s{seed}")));
        for id in &ids {
            let oddity = format!("// by {id}\nvoid show() {{ cout << zebra_count << endl; }}\n");
            desk.write(&format!("class/{id}/list.hpp"), program(40) + &oddity);
        }
        let found = compare(&desk, "");
        assert_eq!(groups(&found), [ids.join(" ")]);
        assert_eq!(listed(&found).len(), copiers * (copiers - 1) / 2);
        assert!(found["groups"][0]["score"].as_f64().unwrap() > 0.7, "{}", found["groups"]);
        let page = desk.read(&first_page(&found));
        let counts = format!("<td class=\"number\">{copiers}</td><td class=\"number\">0</td>");
        assert!(page.contains(&format!("name</span> <code>zebra_count</code></td>{counts}")));
        assert!(!page.contains("name</span> <code>endl"));
        for work in page.split("<details class=\"work\"").skip(1) {
            assert!(work.contains("line here"));
        }
        assert_eq!(page.matches("<details class=\"work\"").count(), copiers);
    }
}

#[test]
fn two_who_each_copied_another_file_from_a_third_are_not_a_group() {
    let desk = class("work.c");
    for (id, file, seed) in [("s1", "a", 40), ("s2", "a", 40), ("s2", "b", 41), ("s3", "b", 41)] {
        desk.write(&format!("class/{id}/{file}.h"), program(seed));
    }
    let mut entries = groups(&compare(&desk, ""));
    entries.sort();
    assert_eq!(entries, ["s1 s2", "s2 s3"]);
}

#[test]
fn a_file_that_most_of_the_class_has_makes_no_pair_in_either_version() {
    let desk = class("work.c");
    for seed in 0..7 {
        let edit = if seed < 2 { "int port = 9777; char *root = \"../pages\";\n" } else { "" };
        desk.write(&format!("class/s{seed}/timer.h"), program(88) + edit);
    }
    let found = compare(&desk, "");
    assert_eq!((groups(&found).len(), left_out(&found, "handed_out").len()), (0, 7));
}

#[test]
fn versions_of_a_program_that_most_of_the_class_copied_still_rank_first() {
    let desk = class("work.c");
    for seed in 0..6 {
        let own = &functions(seed, Style::Plain)[0];
        let edit = if seed == 0 { "" } else { own.as_str() };
        desk.write(&format!("class/s{seed}/work.c"), program(40) + edit);
    }
    let found = compare(&desk, "");
    let pairs = found["pairs"].as_array().unwrap();
    let with_first = Vec::from_iter(pairs.iter().filter(|it| it["a"] == "s0"));
    let score = |place: usize| with_first[place]["score"].as_f64().unwrap();
    assert!(
        with_first[5]["b"].as_str() > Some("s5") && score(4) > 2.0 * score(5),
        "{with_first:?}"
    );
}

#[test]
fn a_shared_tool_that_nobody_asked_for_makes_no_pair_but_a_copy_kept_aside_does() {
    let desk = class("work.c");
    ask_for_work(&desk);
    for (id, name, port) in [("s0", "serve", 80), ("s1", "serve", 80), ("s2", "server", 81)] {
        let main = format!("int main() {{ return {port}; }}");
        desk.write(&format!("class/{id}/{name}.c"), program(88) + &main);
    }
    desk.write("class/s4/borrowed.c", program(5) + "int main() {}");
    let found = compare(&desk, "");
    assert_eq!(groups(&found), ["s4 s5"]);
    assert_eq!(left_out(&found, "not_asked_for"), ["s0/serve.c", "s1/serve.c", "s2/server.c"]);
    assert!(desk.read("out/similar/index.html").contains("<code>serve.c</code>: s0, s1"));
}

#[test]
fn a_table_from_the_examples_is_no_evidence() {
    let desk = Desk::new();
    let part = "[[part]]\nname = 'Tests'\npoints = 1\ncases = '*.in'\n";
    desk.write(
        "suite/assignment.toml",
        format!("format = 1\nname = 'any'\nprogram = 'work'\njudge = 'tokens'\n{part}"),
    );
    desk.write("suite/a.in", "oak 31\nelm 47\n");
    desk.write("suite/a.out", "");
    for (id, text) in [("a", "oak 31"), ("b", "oak 31"), ("c", "yew 59"), ("d", "yew 59")] {
        desk.write(&format!("class/{id}/work.sh"), format!(": \"{text}\""));
    }
    assert_eq!(groups(&compare(&desk, "")), ["c d"]);
}

#[test]
fn a_dismissed_group_leaves_the_pages_until_it_has_a_new_member() {
    let desk = class("work.c");
    desk.sh("cp class/s0/work.c class/s1; cp class/s0/work.c class/s2");
    let page = first_page(&compare(&desk, ""));
    assert!(desk.path(&page).exists());
    dismiss_the_first(&desk);
    assert!(current(&desk).1.listed.is_empty());
    desk.run("batch suite class --out out").exits(0);
    let index = desk.read("out/similar/index.html");
    assert!(index.contains("Dismissed: 1 entry") && !index.contains("s0, s1 and s2"));
    assert!(!desk.path(&page).exists());
    let found = compare(&desk, "");
    assert_eq!((groups(&found).len(), found["pairs"].as_array().unwrap().len()), (0, 25));

    desk.sh("cp class/s0/work.c class/s3");
    assert_eq!(groups(&compare(&desk, "")), ["s0 s1 s2 s3"]);
    dismiss_the_first(&desk);
    for id in ["s0", "s1"] {
        desk.write(&format!("class/{id}/work.c"), program(20));
    }
    assert_eq!(groups(&compare(&desk, "")), ["s0 s1"]);
}

#[test]
fn a_copied_file_that_was_graded_is_no_tool_whatever_its_name() {
    let desk = Desk::with_sum("", "");
    for number in 0..6 {
        let own = if number < 2 { "final.c" } else { "sum.c" };
        desk.write(&format!("class/s{number}/sum.c"), program(number) + "int main() {}");
        let seed = if number < 2 { 20 } else { number };
        desk.write(
            &format!("class/s{number}/{own}"),
            format!("/*{number}*/{}{RIGHT_SUM}", program(seed)),
        );
    }
    desk.run("batch sum class --out out --no-explain").exits(0);
    assert_eq!(groups(&desk.run("similar out --json --base class/s5").exits(0).json()), ["s0 s1"]);
    desk.run("similar out").exits(0).says("the last comparison had --base class/s5");
}

#[test]
fn new_code_takes_an_entry_off_the_pages_and_a_new_readme_does_not() {
    let desk = class("work.c");
    desk.write("class/s1/work.c", program(0));
    let page = first_page(&compare(&desk, ""));
    desk.write("class/s1/README.md", "Mine");
    desk.run("batch suite class --out out").exits(0);
    let index = desk.read("out/similar/index.html");
    assert!(index.contains("s0 and s1") && !index.contains("is newer"));

    desk.write("class/s1/work.c", program(1));
    desk.write("class/late/work.c", program(9));
    desk.run("batch suite class --out out").exits(0);
    let index = desk.read("out/similar/index.html");
    assert!(index.contains("new code from late, s1. So the list leaves out 1 entry."), "{index}");
    assert!(!index.contains("s0 and s1") && !desk.path(&page).exists());
}

#[test]
fn a_served_page_has_names_and_a_way_to_dismiss_and_can_hide_the_names() {
    let desk = class("work.c");
    desk.write("roster.csv", "id,name\ns0,First Student\ns1,Second Student\n");
    for id in ["s0", "s1"] {
        desk.write(&format!("class/{id}/work.c"), format!("// Second wrote this\n{}", program(0)));
    }
    desk.run("batch suite class --out out --roster roster.csv").exits(0);
    desk.run("similar out").exits(0).says("First Student");
    let key = current(&desk).1.listed[0].key();
    let server = Server::start(&desk, "out");
    for name in ["similar/index.html".to_owned(), format!("similar/{key}.html")] {
        let page = server.get(&name).1;
        assert!(page.contains("First Student and Second Student"));
        assert!(page.contains(&format!("name=\"group\" value=\"{key}\"")));
        assert!(page.contains("mark?student="));
        assert!(!desk.read(&format!("out/{name}")).contains("<form"));
        assert!(!server.get_with("hides_names=true", &name).1.contains("Second"));
    }
    assert_eq!(server.get("similar/..%2Findex.html").0, 404);
    server.submit("dismiss", &[("group", &key)]).unwrap();
    assert!(!desk.read("out/similar/index.html").contains("Second"));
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
    assert_eq!(listed(&compare(&desk, "")), ["s1 s2"]);
    assert!(listed(&compare(&desk, "--base lecture.c")).is_empty());

    desk.write("pairs.csv", "s1,s2\n");
    desk.run("batch suite class --out out --groups pairs.csv").exits(0);
    desk.run("similar out").exits(0).says("0 entries to read");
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
fn a_tiny_task_lists_the_likeliest_as_weak_and_the_same_wrong_output_counts() {
    let desk = Desk::with_sum("", "");
    for (id, answer) in [("a", "7"), ("b", "8"), ("c", "3+4")] {
        desk.write(&format!("class/{id}/sum.sh"), format!("echo $(({answer}))"));
    }
    desk.run("batch sum class --out out --no-explain").exits(0);
    let found: Value = desk.run("similar out --json").json();
    assert_eq!((&found["groups"][0]["weak"], &found["too_small"]), (&true.into(), &true.into()));
    assert_eq!(groups(&found)[0], "a c");
    assert_eq!((&found["pairs"][0]["a"], &found["pairs"][0]["b"]), (&"a".into(), &"c".into()));
    for page in ["out/similar/index.html", &first_page(&found)] {
        assert!(desk.read(page).contains("Weak evidence"));
    }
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
fn a_group_is_read_side_by_side_in_a_browser() {
    if !has_browser() {
        return;
    }
    let desk = class("work.c");
    let copy = functions(3, Style::Disguised).concat() + "// </code><script>alert(1)</script>";
    desk.write("class/<img src=x onerror=alert(2)>/work.c", copy);
    desk.write("class/twin/work.c", program(3));
    assert_eq!(groups(&compare(&desk, "")).len(), 1);
    in_browser(&desk, "similar.mjs", "out");
}

#[test]
fn a_copied_program_behind_a_wrapper_is_no_tool() {
    let desk = class("work.c");
    for id in ["s0", "s1"] {
        desk.sh(&format!("cd class/{id}; rm work.c; echo 'cc real.c && ./a.out' > work.sh"));
        desk.write(&format!("class/{id}/real.c"), program(20) + "int main() {}");
    }
    assert_eq!(groups(&compare(&desk, "")), ["s0 s1"]);
}
