//! The layouts that real students use, through the real `dijkstras` build settings.

use pathgrade::Verdict;

use crate::support::*;

/// The `dijkstras` suite's build settings, with one of its cases.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.run("init dijkstras suite").exits(0);
    let settings = desk.read("suite/assignment.toml");
    let head = settings.split("[[part]]").next().unwrap();
    desk.write(
        "suite/assignment.toml",
        format!(
            "{head}[[part]]\nname = 'One'\npoints = 5\ncases = 'cases/handout/handout-example.in'\n"
        ),
    );
    desk.sh(
        "cp suite/submissions/right-plain-c/dijkstras.c .; cc -o stale dijkstras.c; mkdir class",
    );
    desk
}

#[test]
fn one_solution_handed_in_many_ways_gets_the_same_points() {
    let desk = desk();
    let source = desk.read("dijkstras.c").into_bytes();
    desk.sh(r#"
        flat() { mkdir -p "$1"; cp dijkstras.c "$1"; echo 'dijkstras: dijkstras.c' > "$1/Makefile"; }
        flat class/flat; flat class/wrapped/a/b; flat 'class/accénts and spaces/my work'; flat plain
        mkdir -p class/course/src; cp dijkstras.c class/course/src; echo 'all: src/dijkstras' > class/course/Makefile
        flat class/expects-src; echo 'all: src/dijkstras' > class/expects-src/Makefile
        mkdir class/no-makefile; cp dijkstras.c class/no-makefile; cp dijkstras.c class/single.c
        mkdir class/capitals; cp dijkstras.c class/capitals/Dijkstras.c; cp plain/Makefile class/capitals/MAKEFILE
        tar cf class/tar.tar plain; tar czf class/gzip.tar.gz plain; tar czf class/misnamed.tar plain
        flat class/beside; mkdir old; echo 'int main() {}' > old/dijkstras.c; tar czf class/beside/work.tar -C old .
        flat class/stale; cp stale class/stale/dijkstras; printf 'MZ\220\0' > class/stale/dijkstras.exe
        flat class/future; touch -t 209901010000 class/future/*
    "#);
    let litter: (&str, &[u8]) = ("__MACOSX/work/._dijkstras.c", b"\0\x05\x16\x07");
    desk.write(
        "class/mac.zip",
        zip(&[("work/dijkstras.c", &source), litter, ("work/.DS_Store", b"")]),
    );
    desk.write(
        "class/windows.zip",
        zip(&[(
            "work\\src\\dijkstras.c",
            desk.read("dijkstras.c").replace('\n', "\r\n").as_bytes(),
        )]),
    );
    desk.write("class/nested.zip", zip(&[("inner.zip", &zip(&[("dijkstras.c", &source)]))]));
    let before = desk.sh("find class -type f -exec cksum {} + | sort");
    desk.run("batch suite class --out out").exits(0);
    let results = desk.results("out").submissions;
    assert_eq!(results.len(), 17);
    for result in results {
        assert_eq!(result.score, 5.0, "{result:#?}");
        let is_rescued = result
            .notes
            .iter()
            .any(|note| note.contains("Makefile;") || note.contains("make failed"));
        let needs_rescue = ["expects-src", "no-makefile", "single", "mac", "windows", "nested"]
            .contains(&result.id.as_str());
        assert_eq!(is_rescued, needs_rescue, "{result:#?}");
        assert!(desk.path("out/sources").join(&result.id).join(&result.sources[0]).is_file());
    }
    assert_eq!(desk.sh("find class -type f -exec cksum {} + | sort"), before);
}

#[test]
fn a_wrong_program_gains_nothing_from_a_right_binary_or_its_own_golden_files() {
    let desk = desk();
    desk.write("work/dijkstras.c", "#include <stdio.h>\nint main() { puts(\"0\"); }");
    desk.write("work/cases/handout/handout-example.out", "0\n");
    desk.sh(
        "cp stale work/dijkstras; cp stale work/a.o; echo 'dijkstras: dijkstras.c' > work/Makefile",
    );
    assert_eq!(verdicts(&desk.test("suite work")), [Verdict::WrongAnswer]);
    desk.sh("rm work/dijkstras.c");
    assert_eq!(verdicts(&desk.test("suite work")), [Verdict::BuildFailed]);
    assert_eq!(verdicts(&desk.test("suite stale")), [Verdict::Accepted]);
}

#[test]
fn a_missing_include_is_forgiven_with_a_note() {
    let desk = Desk::with_sum("", "[build]\ncpp = 'g++ -std=gnu++11 -o {program} {sources}'");
    desk.write("sum.cpp", RIGHT_SUM.replace("long sum = 0", "long sum = INT_MAX - INT_MAX"));
    let result = desk.test("sum sum.cpp");
    assert!(result.score == 20.0 && result.notes[0].contains("lenient"), "{result:#?}");
}

#[test]
fn a_bad_archive_costs_only_its_own_student() {
    let desk = Desk::with_sum("", "");
    let whole = zip(&[("sum.c", RIGHT_SUM.as_bytes())]);
    desk.write("class/cut.zip", &whole[..whole.len() / 2]);
    desk.write("class/empty.zip", zip(&[]));
    desk.write("class/escapes.zip", zip(&[("../../sum.c", RIGHT_SUM.as_bytes())]));
    desk.write("class/twin.zip", &whole);
    desk.write("class/twin/sum.c", wrong_sum());
    desk.run("batch sum class --out out").exits(0).says("would share an id");
    assert_eq!(
        desk.scores("out"),
        scores([
            ("cut", 0.0),
            ("empty", 0.0),
            ("escapes", 0.0),
            ("twin", 10.0),
            ("twin.zip", 20.0)
        ])
    );
    for (result, why) in
        desk.results("out").submissions.iter().zip(["damaged", "empty", "../../sum.c"])
    {
        let case = &result.cases[0];
        assert!(case.verdict == Verdict::BuildFailed && case.message.contains(why), "{case:#?}");
    }
}

#[test]
fn a_changed_starter_file_is_replaced_aloud() {
    let desk = Desk::with_sum("", "[build]\nprotected = 'starter/*'");
    desk.write("sum/starter/zero.h", "#define ZERO 0\n");
    desk.write("work/zero.h", "#define ZERO 1\n");
    desk.write(
        "work/sum.c",
        format!("#include \"zero.h\"\n{}", RIGHT_SUM.replace("= 0", "= ZERO")),
    );
    let result = desk.test("sum work");
    assert!(
        result.score == 20.0 && result.notes[0].contains("replaced the changed zero.h"),
        "{result:#?}"
    );
}

#[test]
fn a_generator_is_tried_by_each_convention_and_else_left_to_a_person() {
    let desk = desk();
    desk.edit(
        "suite/assignment.toml",
        "cases = 'cases/handout/handout-example.in'",
        "generator = { program = 'generate_map', sizes = [10] }",
    );
    desk.sh("mkdir work; cp dijkstras.c work");
    let map = r"map() { echo 6; printf '%s %s\n' f 3 g 1 G 2 h 4 m 7 r 5 $1 $1; seq $(($1 * $1)) | sed 's/.*[0-3]$/f/; s/.*[4-6]$/g/; s/.*[7-9]$/m/'; echo 0 0 $(($1 - 1)) $(($1 - 1)); }";
    let conventions = [
        ("map $1", "`generate_map N`, it writes to stdout"),
        ("printf 'Size? '; read n; map $n", "with N on stdin"),
        ("[ $# = 2 ] && map $1 > $2", "`generate_map N FILE`, it writes to a file"),
        ("[ \"$1\" = -n ] && map $2", "`generate_map -n N`"),
        ("map $1 > map_$1.txt", "`generate_map N`, it writes to a file"),
    ];
    for (body, note) in conventions {
        desk.write("work/generate_map.sh", format!("#!/bin/sh\r\n{map}\r\n{body}\r\n"));
        let result = desk.test("suite work");
        assert!(result.score == 5.0 && result.notes.concat().contains(note), "{body}: {result:#?}");
    }
    desk.write("work/generate_map.sh", "echo usage: ask me");
    let result = desk.test("suite work");
    assert_eq!((result.score, result.pending), (0.0, 5.0));
}

#[test]
fn xz_is_read_as_a_submission_and_as_a_class() {
    if !has_tool("xz") {
        return;
    }
    let desk = Desk::with_sum("", "");
    desk.write("work/sum.c", RIGHT_SUM);
    desk.sh("mkdir class; tar cf work.tar work; xz < work.tar > class/ada.tar.xz
        xz -9 --check=sha256 < work.tar > class/bo.txz; xz < work/sum.c > class/cy.c.xz
        (head -c 700 work.tar | xz; tail -c +701 work.tar | xz) > class/di.tar.xz
        head -c 100 class/ada.tar.xz > class/cut.tar.xz
        xz --lzma2=dict=192MiB,mf=hc3 < work.tar > class/greedy.tar.xz
        tar cf - class | xz > class.tar.xz");
    desk.run("batch sum class.tar.xz --out out");
    let results = desk.results("out").submissions;
    let full = results[0].max_score;
    let points: Vec<_> = results.iter().map(|it| (it.id.as_str(), it.score, it.pending)).collect();
    let expected = [
        ("ada", full, 0.0),
        ("bo", full, 0.0),
        ("cut", 0.0, 0.0),
        ("cy.c", full, 0.0),
        ("di", full, 0.0),
        ("greedy", 0.0, full),
    ];
    assert_eq!(points, expected);
}
