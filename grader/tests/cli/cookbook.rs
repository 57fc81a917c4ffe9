//! Each recipe works as `grader init` writes it, and as a kit.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::*;

#[track_caller]
fn works(name: &str) {
    let desk = Desk::with_recipe(name);
    desk.run("audit suite --hunt").exits(0).says("The audit passes");
    let settings = desk.read("suite/assignment.toml");
    let cookbook = fs::read_to_string(project("docs/cookbook.md")).unwrap();
    let section =
        cookbook.split("\n## ").find(|text| text.contains(&format!("init {name} DIR"))).unwrap();
    let shown = section.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(settings.contains(shown), "the cookbook shows other keys for {name}:\n{shown}");

    desk.run("init suite kit --public").exits(0);
    let wrong = desk.sh("ls -d class/wrong* | head -1");
    let [staff, student] =
        ["suite", "kit/pathgrade-kit"].map(|suite| desk.test(&format!("{suite} {wrong}")));
    assert_eq!((staff.score, verdicts(&staff)), (student.score, verdicts(&student)));
}

#[test]
fn recipes_for_c() {
    for name in ["arguments", "files", "c-tests"] {
        works(name);
    }
}

#[test]
#[ignore = "slow"]
fn recipes_for_python() {
    if has_tool("python3") {
        for name in ["prompts", "unittest", "interactive", "rules", "hunts"] {
            works(name);
        }
    }
}

#[test]
#[ignore = "slow"]
fn recipes_for_calls() {
    for (tool, language) in [("python3", "python"), ("javac", "java"), ("g++", "cpp")] {
        if has_tool(tool) {
            works(&format!("functions-{language}"));
            works(&format!("class-{language}"));
        }
    }
    works("functions-c");
    if has_tool("python3") {
        works("python-doctest");
    }
}

#[test]
#[ignore = "slow"]
fn the_recipe_for_pytest() {
    if has_pytest() {
        works("pytest");
    }
}

#[test]
#[ignore = "slow"]
fn the_recipe_for_junit() {
    let jar = Path::new("/usr/share/java/junit-platform-console-standalone.jar");
    if has_tool("javac") && has(jar.exists(), "JUnit 5") {
        works("junit");
    }
}

#[test]
#[ignore = "slow"]
fn the_recipe_for_doctest() {
    if has(Path::new("/usr/include/doctest/doctest.h").exists(), "doctest") {
        works("doctest");
    }
}

#[test]
fn the_recipe_for_other_languages() {
    if has_tool("perl") && has_tool("awk") {
        works("languages");
    }
}

#[test]
fn a_suites_own_language_is_found_in_a_class_and_may_be_missing() {
    if !has_tool("awk") {
        return;
    }
    let desk = Desk::with_recipe("languages");
    desk.edit("suite/assignment.toml", "perl -c", "no-such-perl -c");
    desk.edit(
        "suite/assignment.toml",
        "\"tokens\"",
        "\"tokens\"\nbuild = { languages = ['awk', 'perl'] }",
    );
    desk.sh("mkdir -p other/two; cp class/right-in-awk/sum.awk other/lone.awk
             cp other/lone.awk other/two/total.awk; echo 'END { print 0 }' > other/two/draft.awk
             cp class/right-in-perl/sum.pl other/perl.pl");
    desk.write("other/c.c", RIGHT_SUM);
    desk.run("batch suite other --out out").exits(2).says("no-such-perl");
    assert_eq!(
        desk.scores("out"),
        scores([("c", 0.0), ("lone", 10.0), ("perl", 0.0), ("two", 10.0)])
    );
    let results = desk.results("out").submissions;
    assert!(results[0].cases[0].message.contains("only Perl, AWK"), "{:?}", results[0].cases);
    assert_eq!(results[2].pending, 10.0);
}

#[test]
fn the_json_schema_describes_each_key_that_the_recipes_use() {
    let schema: Value = Desk::new().run("schema").exits(0).json();
    let part = &schema["definitions"]["Part"];
    assert_eq!(part["additionalProperties"], false);
    for recipe in fs::read_dir(project("testcases/recipes")).unwrap() {
        let text = fs::read_to_string(recipe.unwrap().path().join("assignment.toml")).unwrap();
        let settings: toml::Table = text.parse().unwrap();
        for key in settings.keys() {
            assert!(schema["properties"][key].is_object(), "{key}");
        }
        for key in settings["part"][0].as_table().unwrap().keys() {
            assert!(part["properties"][key].is_object(), "{key}");
        }
    }
}
