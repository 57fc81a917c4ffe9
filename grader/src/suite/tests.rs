use std::fs;

use tempfile::TempDir;

use super::*;
use crate::model::{Tree, fingerprint};

const SMALLEST: &str = r#"format = 1
name = "sum"
program = "sum"        # what the build must produce
judge = "tokens"       # "exact", "tokens", or a built-in suite's name

[[part]]
name = "Tests"
points = 20
cases = "cases/*.in"   # each beside its .out
"#;

fn folder(settings: impl Into<Vec<u8>>) -> TempDir {
    let folder = TempDir::new().unwrap();
    let files = [
        ("cases/t10.in", "1 2"),
        ("cases/t10.out", "3"),
        ("cases/t2.in", ""),
        ("cases/t2.out", "0"),
    ];
    crate::files::write_tree(&Tree::from_iter(files), folder.path()).unwrap();
    fs::write(folder.path().join(SETTINGS), settings.into()).unwrap();
    folder
}

fn error(settings: &str) -> String {
    format!(
        "{:#}",
        load(crate::courses::catalog(), folder(settings).path(), &Default::default()).unwrap_err()
    )
}

fn edited(suite: &str, edit: impl Fn(String) -> String) -> TempDir {
    let folder = TempDir::new().unwrap();
    init(crate::courses::catalog(), Path::new(suite), folder.path()).unwrap();
    let settings = folder.path().join(SETTINGS);
    fs::write(&settings, edit(fs::read_to_string(&settings).unwrap())).unwrap();
    folder
}

#[test]
fn the_smallest_suite_loads_however_it_was_saved() {
    let clean =
        load(crate::courses::catalog(), folder(SMALLEST).path(), &Default::default()).unwrap();
    assert_eq!(
        (clean.max_score(), clean.parts[0].check_names()),
        (20.0, vec!["t2".into(), "t10".into()])
    );
    let windows = format!("\u{feff}{}", SMALLEST.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.into_bytes(), utf16] {
        assert_eq!(
            fingerprint(
                &load(crate::courses::catalog(), folder(saved).path(), &Default::default())
                    .unwrap()
            ),
            fingerprint(&clean)
        );
    }
}

#[test]
fn each_slip_is_named() {
    for (from, to, says) in [
        ("points", "pionts", "line 8"),
        ("20", "-1", "line 7, part \"Tests\": points should be from 0"),
        ("20", "nan", "points should be from 0"),
        ("cases/*", "tests/*", "no file matches"),
        ("= 1\n", "= 2\nnew = 1\n", "needs a newer grader"),
        ("= \"tokens\"", "= \"diff\"", "there is no judge \"diff\""),
        ("= 20", "= 20\nmanual = true", "exactly one of"),
        ("= 20", "= 20\nweights = { t3 = 2 }", "not a case of it"),
        ("= 20", "= 20\nlimits = { time = 0 }", "time limit should be above 0"),
    ] {
        let error = error(&SMALLEST.replace(from, to));
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn the_built_in_suites_keep_the_handouts_points() {
    let points = |name| {
        load(crate::courses::catalog(), Path::new(name), &Default::default()).unwrap().max_score()
    };
    assert_eq!((points("dijkstras"), points("prog5")), (45.0, 100.0));
}

#[test]
fn a_copy_of_a_built_in_suite_is_that_suite() {
    for name in built_in() {
        let copy =
            load(crate::courses::catalog(), edited(name, |same| same).path(), &Default::default())
                .unwrap();
        assert_eq!(
            fingerprint(&copy),
            fingerprint(
                &load(crate::courses::catalog(), Path::new(name), &Default::default()).unwrap()
            )
        );
        assert!(examples(crate::courses::catalog(), Path::new(name)).unwrap().len() >= 12);
    }
}

#[test]
fn a_new_seed_changes_the_generated_cases_and_no_others() {
    let old = load(crate::courses::catalog(), Path::new("dijkstras"), &Default::default()).unwrap();
    let new = load(
        crate::courses::catalog(),
        edited("dijkstras", |text| text.replace("seed = 1", "seed = 2")).path(),
        &Default::default(),
    )
    .unwrap();
    for ((_, old), (_, new)) in old.cases().zip(new.cases()) {
        assert_eq!(old.run.stdin != new.run.stdin, new.golden_path.is_none(), "{}", old.name);
    }
}

#[test]
fn own_files_take_the_points_and_leave_ours_advisory() {
    let own = "name = \"Handout maps\"\ninputs = \"old/input*.txt\"\noutputs = \"old/output*.txt\"";
    let folder = edited("dijkstras", |text| {
        format!("only_own_files = true\n{}", text.replace("name = \"Handout maps\"", own))
    });
    let files = [("old/input0.txt", "1 a 1 1 1 a 0 0 0 0"), ("old/output0.txt", "0\n0 0\n")];
    crate::files::write_tree(&Tree::from_iter(files), folder.path()).unwrap();
    let suite = load(crate::courses::catalog(), folder.path(), &Default::default()).unwrap();
    let scored = suite.cases().filter(|(part, _)| !part.advisory);
    let scored: Vec<_> = scored.map(|(part, case)| (part.points, case.name.as_str())).collect();
    assert_eq!((suite.max_score(), scored), (45.0, vec![(20.0, "input0"), (5.0, "input0")]));
}
