//! What students are given.

use std::process::Command;

use crate::support::*;

pub fn make_test(desk: &Desk, folder: &str) -> Ran {
    let mut make = Command::new("make");
    make.args(["-s", "test"])
        .env("GRADER", GRADER)
        .env_remove("MAKEFLAGS")
        .current_dir(desk.path(folder));
    make.output().unwrap().into()
}

#[test]
#[ignore = "slow"]
fn make_test_is_green_for_a_right_program_and_shows_a_wrong_one_its_map() {
    let desk = Desk::new();
    desk.run("init dijkstras work --public").exits(0);
    desk.run("init dijkstras class --examples").exits(0);
    desk.sh("cp $(find class/right-textbook -name dijkstras.cpp) work");
    make_test(&desk, "work")
        .exits(0)
        .says("there is no generate_map yet")
        .says("25 of 35")
        .says("`grader hunt pathgrade-kit` tries more");
    desk.sh("cp $(find class/wrong-right-and-down-table -name dijkstras.cpp) work");
    make_test(&desk, "work").exits(2).says("On this ").says("To see it fail");
}

#[test]
fn a_makefile_that_tests_by_default_does_not_recurse() {
    let desk = Desk::with_sum(
        "",
        "[[part]]\nname = 'Extra'\npoints = 1\nbonus = true\ncases = 'extra/*.in'",
    );
    desk.write("sum/extra/more.in", "1\n");
    desk.write("sum/extra/more.out", "not attempted\n");
    desk.write("work/Makefile", "all: sum test");
    desk.write("work/sum.c", RIGHT_SUM);
    desk.run("init sum work --public").exits(0);
    let first = desk.read("work/Makefile");
    desk.run("init sum work --public").exits(0);
    assert_eq!(desk.read("work/Makefile"), first);
    let said = make_test(&desk, "work").exits(0).says("20 of 20").stdout;
    assert!(!said.contains("make failed"), "{said}");

    desk.run("init sum new --public").exits(0);
    assert!(desk.read("new/Makefile").contains("LDLIBS = -lm"));

    desk.write("other/Makefile", "test: sum\n\t./old-tests\n");
    desk.run("init sum other --public").exits(0).says("already has a `test` target");
    assert_eq!(desk.read("other/Makefile"), "test: sum\n\t./old-tests\n");
}

#[test]
fn a_kit_holds_no_example_hidden_case_seed_or_name() {
    let desk = Desk::new();
    desk.run("init prog5 term").exits(0);
    desk.edit("term/assignment.toml", "seed = 1 ", "seed = 918273645 ");
    desk.edit(
        "term/assignment.toml",
        "# deadline",
        "extensions = { excused-sample = 2 }\ndeadline",
    );
    desk.edit("term/assignment.toml", "name = \"A*\"", "name = \"A*\"\nhidden = true");
    desk.run("init term kit --public").exits(0);
    let files = |folder: &str| {
        let all = walkdir::WalkDir::new(desk.path(folder))
            .into_iter()
            .flatten()
            .filter(|it| it.file_type().is_file());
        all.map(|it| std::fs::read_to_string(it.path()).unwrap()).collect::<Vec<_>>()
    };
    let (kit, public) = (files("kit"), [files("term/starter"), files("term/cases/bfs")].concat());
    let secrets = [files("term/submissions"), files("term/cases/astar")].concat();
    let secrets: Vec<_> = secrets.iter().filter(|text| !public.contains(text)).collect();
    assert!(secrets.len() > 10 && !secrets.iter().any(|secret| kit.contains(secret)));
    for word in ["918273645", "excused-sample", "A*\"", "submissions/"] {
        assert!(!kit.iter().any(|text| text.contains(word)), "{word}");
    }
    desk.edit("term/assignment.toml", "918273645", "5");
    desk.run("init term next --public").exits(0);
    desk.sh("diff -r kit next && make -s -C kit");
}

#[test]
#[ignore = "slow"]
fn every_suite_makes_a_kit_that_opens() {
    let desk = Desk::new();
    for suite in ["hexastar", "micromouse", "pathfinder"] {
        desk.run(&format!("init {suite} {suite}-kit --public")).exits(0);
        let rubric = |name: &str| desk.run(&format!("list {name}")).exits(0).stdout;
        assert_eq!(rubric(&format!("{suite}-kit/pathgrade-kit")), rubric(suite));
    }
}

#[test]
fn there_are_completions_and_man_pages() {
    let desk = Desk::new();
    desk.run("completions bash").exits(0).says("--allow-pending");
    desk.run("completions zsh generate_map").exits(0).says("--seed");
    desk.run("man pages").exits(0);
    assert!(
        desk.read("pages/grader-batch.1").contains("roster")
            && desk.read("pages/prog5.1").contains("astar")
    );
}

/// CI runs this with `--no-default-features` too. With them, it shows that the search works.
#[test]
fn only_the_staffs_grader_holds_the_suites() {
    let program = std::fs::read(GRADER).unwrap();
    let files = walkdir::WalkDir::new(project("testcases")).into_iter().flatten();
    // Every grader has this public header, to replace the first one in a stored kit.
    let unit_header = std::fs::read(project("testcases/prog5/harness/unit.h")).unwrap();
    let files: Vec<_> = files
        .filter_map(|it| std::fs::read(it.path()).ok())
        .filter(|bytes| bytes.len() > 400 && *bytes != unit_header)
        .collect();
    let is_held = |bytes: &Vec<u8>| memchr::memmem::find(&program, &bytes[..400]).is_some();
    assert!(files.len() > 100);
    assert_eq!(files.iter().any(is_held), cfg!(feature = "suites"));
}

#[test]
fn only_the_staffs_grader_talks_to_canvas_and_serves_a_course() {
    let program = std::fs::read(GRADER).unwrap();
    let holds = |text: &str| memchr::memmem::find(&program, text.as_bytes()).is_some();
    assert_eq!(holds("CANVAS_TOKEN"), cfg!(feature = "canvas"));
    assert_eq!(holds("openid-configuration"), cfg!(feature = "serve"));
}

#[test]
fn a_kit_survives_the_usual_gitignore_for_c() {
    if !has_tool("git") {
        return;
    }
    let desk = Desk::with_sum("", "");
    desk.write("repo/.gitignore", "*.out\n*.o\n");
    desk.write("work/sum.c", RIGHT_SUM);
    desk.run("init sum repo/kit --public").exits(0);
    desk.sh("cd repo; git init -q; git add .; git checkout-index -a --prefix=../clone/");
    assert_eq!(desk.test("clone/kit/pathgrade-kit work").score, 20.0);
}

#[test]
fn a_kit_that_the_second_release_wrote_gives_the_same_scores() {
    let desk = Desk::new();
    desk.sh(&format!("cp -R '{}' .", project("grader/tests/format-2/kit/pathgrade-kit").display()));
    for (source, points) in
        [(RIGHT_SUM.to_owned(), [8.0, 4.0, 2.0]), (wrong_sum(), [2.0, 1.0, 2.0])]
    {
        desk.write("work/sum.c", source);
        let result = desk.test("pathgrade-kit work");
        assert_eq!(Vec::from_iter(result.parts[..3].iter().map(|part| part.score)), points);
        assert_eq!(result.pending, 5.0);
    }
}
