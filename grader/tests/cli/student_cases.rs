//! Parts that score the student's own cases.

use pathgrade::SubmissionResult;

use crate::findings::has_sanitizers;
use crate::support::*;

pub const PART: &str =
    "\n[[part]]\nname = 'Your tests'\npoints = 10\nstudent_cases = 'tests/*.in'\n";

/// A recipe with the part added. `None` if its tools are missing.
pub fn with_part(recipe: &str) -> Option<Desk> {
    let desk = Desk::with_recipe(recipe);
    desk.write("suite/assignment.toml", desk.read("suite/assignment.toml") + PART);
    (has_tool("python3") && has_sanitizers(&desk)).then_some(desk)
}

/// The part's points for these files, with all that the student is told.
pub fn graded(desk: &Desk, files: &[(&str, &str)]) -> (f64, String) {
    desk.sh("rm -rf work");
    files.iter().for_each(|(path, text)| desk.write(&format!("work/{path}"), text));
    let result: SubmissionResult = desk.run("test suite work --json --no-explain").json();
    let part = result.parts.last().unwrap();
    assert_eq!(part.pending, 0.0, "{result:?}");
    (part.score, format!("{}\n{}", result.cases.last().unwrap().message, result.notes.join("\n")))
}

#[test]
fn cases_earn_the_share_of_wrong_examples_that_they_catch() {
    let Some(desk) = with_part("hunts") else { return };
    let (negative, tie) = (("tests/a.in", "2\n-1 -2\n"), ("tests/b.in", "2\n5 5\n"));
    let (score, told) = graded(&desk, &[negative]);
    assert_eq!(score, 5.0);
    assert!(told.contains("1 of 2 wrong programs") && told.contains("occurs twice"), "{told}");
    // As people really save them: in another folder and letter case, with a BOM, CRLF and no last line end.
    let saved = [
        ("lab/Tests/A.IN", "\u{feff}2\r\n-1 -2"),
        ("lab/Tests/a.out", "\u{feff}-2\r\n"),
        ("lab/Tests/b.in", tie.1),
        ("lab/second.c", ""),
    ];
    assert_eq!(graded(&desk, &saved).0, 10.0);

    let (score, told) = graded(&desk, &[negative, ("tests/a.out", "-1\n"), tie]);
    assert!(score == 5.0 && told.contains("a.in\" catches nothing: the answer"), "{told}");
    let (score, told) = graded(&desk, &[("second.c", "")]);
    assert!(score == 0.0 && told.contains("no case that matches tests/*.in"), "{told}");
    desk.run("audit suite").exits(0);
}

#[test]
#[ignore = "slow"]
fn a_wrong_example_that_nothing_catches_holds_the_grades_until_something_does() {
    let Some(desk) = with_part("hunts") else { return };
    let rare = "[[example]]\nname = 'wrong-on-77'\nexpect = 'wrong'\nfrom = 'right-scans'\n\
        edits = [{ file = 'second.c', replace = 'number > second', with = 'number > second && number != 77' }]";
    desk.write("suite/examples.toml", desk.read("suite/examples.toml") + "\n" + rare);
    desk.sh("rm -r class");
    desk.write("class/no-cases/second.c", "");
    desk.write("class/thorough/tests/a.in", "2\n-5 -5\n");
    let holds = || {
        desk.run("batch suite class --out out --no-explain").exits(0);
        desk.holds("out")
    };
    assert_eq!(holds(), ["class suite"]);
    desk.run("holds out").says("wrong-on-77");
    let held = desk.results("out").submissions.into_iter().filter(|it| !it.holds.is_empty());
    assert_eq!(Vec::from_iter(held.map(|it| it.id)), ["thorough"]);
    assert!(!desk.read("out/feedback/thorough.html").contains("on-77"));

    desk.write("class/lucky/tests/a.in", "2\n99 77\n");
    assert_eq!(holds(), [""; 0]);
    desk.sh("mv class/lucky/tests/a.in suite/cases/rare.in; rm -r class/lucky out");
    desk.run("bless suite").exits(0);
    assert_eq!(holds(), [""; 0]);
}

#[test]
#[ignore = "slow"]
fn a_case_that_is_not_allowed_or_is_past_a_limit_catches_nothing() {
    let Some(desk) = with_part("hunts") else { return };
    desk.write("suite/valid.py", "import sys\nn, *xs = map(int, sys.stdin.read().split())\nif n != len(xs): sys.exit('the count is wrong')\n");
    desk.edit("suite/assignment.toml", "judge =", "validator = 'valid.py'\njudge =");
    let (score, told) = graded(&desk, &[("tests/a.in", "3\n-1 -2\n")]);
    assert!(
        score == 0.0
            && told.contains("does not allow this input")
            && told.contains("the count is wrong"),
        "{told}"
    );
    let (score, told) = graded(&desk, &[("tests/a.in", &format!("2 -1 -2{}", " ".repeat(70_000)))]);
    assert!(score == 0.0 && told.contains("64 KiB"), "{told}");
    let names = Vec::from_iter((100..202).map(|number| format!("tests/{number}.in")));
    let mut files = Vec::from_iter(names.iter().map(|name| (name.as_str(), "2 5 5")));
    files[101].1 = "2 -1 -2";
    let (score, told) = graded(&desk, &files);
    assert!(score == 5.0 && told.contains("only 100 of your cases"), "{told}");
}

#[test]
#[ignore = "slow"]
fn with_no_examples_the_suites_own_cases_catch_every_mutant_and_a_weak_case_does_not() {
    let Some(desk) = with_part("hunts") else { return };
    desk.sh("rm -r class suite/examples.toml; mkdir -p class/strong class/weak/tests; cp -r suite/cases class/strong/tests");
    desk.write("class/weak/tests/a.in", "2\n1 2\n");
    desk.write("class/empty/tests/a.in", "");
    for jobs in [1, 2] {
        desk.run(&format!("batch suite class --out out{jobs} --no-explain --jobs {jobs}")).exits(0);
    }
    let all = desk.scores("out1");
    assert_eq!(all, desk.scores("out2"));
    assert!(
        all[0].1 < all[2].1 && all[1].1 == 10.0 && all[2].1 > 0.0 && all[2].1 < 10.0,
        "{all:?}"
    );
    let page = desk.read("out1/feedback/weak.html");
    assert!(page.contains("try a case") && !page.contains("INT_MIN"), "{page}");
}

#[test]
#[ignore = "slow"]
fn cases_count_wherever_they_are_and_work_that_is_split_in_two_is_held() {
    let Some(desk) = with_part("hunts") else { return };
    let (negative, tie) = ("2\n-1 -2\n", "2\n5 5\n");
    assert_eq!(graded(&desk, &[("tests/a.in", negative), ("b.in", tie), ("second.c", "")]).0, 10.0);
    desk.write("suite/cases/tie.in", tie);
    desk.run("bless suite").exits(0);
    assert_eq!(graded(&desk, &[("examples/tie.in", tie), ("second.c", "")]).0, 0.0);

    desk.sh("rm -r class; mkdir -p class/zipped class/coder class/tester/tests");
    desk.write("class/tester/tests/a.in.txt", tie);
    desk.sh("cd class; for each in zipped coder; do cp ../suite/submissions/right-scans/* $each; done; tar czf zipped/tests.tgz -C tester tests");
    desk.run("batch suite class --out out --no-explain").exits(0);
    assert_eq!(desk.scores("out"), scores([("coder", 10.0), ("tester", 5.0), ("zipped", 15.0)]));
    assert_eq!(desk.holds("out"), [""; 0]);

    desk.write("groups.csv", "coder,tester\n");
    desk.run("batch suite class --out pairs --groups groups.csv --no-explain").exits(0);
    desk.run("holds pairs").says("only that of tester earns points for its cases");
    for (first, second, lacked) in
        [("coder", "tester", "second.c"), ("tester", "coder", "a.in.txt")]
    {
        let folder = "twice/101-77 - Twice Sample - Mar 1, 2026";
        desk.sh(&format!("rm -rf twice out; mkdir twice; cp -r class/{first} '{folder} 800 AM'; cp -r class/{second} '{folder} 900 AM'; cp -r class/{second} '{folder} 1000 AM'; echo >>\"$(find '{folder} 1000 AM' -type f)\""));
        desk.run("batch suite twice --out out --no-explain")
            .exits(0)
            .says(&format!("attempt 3 lacks {lacked}"));
    }
}

#[test]
#[ignore = "slow"]
fn a_case_may_be_anything_that_a_hidden_part_allows() {
    let Some(desk) = with_part("hunts") else { return };
    desk.write(
        "suite/valid.py",
        "import sys\nassert min(map(int, sys.stdin.read().split())) >= int(sys.argv[1])\n",
    );
    desk.sh("rm suite/cases/*");
    desk.write("suite/cases/tie.in", "2\n5 5\n");
    desk.write("suite/unseen/negative.in", "2\n-4 -5\n");
    desk.edit("suite/assignment.toml", "judge =", "validator = 'valid.py'\njudge =");
    let hidden = "[[part]]\nname = 'Unseen'\npoints = 1\nhidden = true\ncases = 'unseen/*.in'\nvalidator_args = ['-9']\n[[part]]\nvalidator_args = ['0']";
    desk.edit(
        "suite/assignment.toml",
        "[[part]]\nname = \"Tests\"",
        &format!("{hidden}\nname = 'Tests'"),
    );
    desk.run("bless suite").exits(0);
    assert_eq!(graded(&desk, &[("tests/a.in", "2\n-1 -1\n")]).0, 10.0);
    assert_eq!(graded(&desk, &[("tests/a.in", "2\n-10 -10\n")]).0, 0.0);
}

#[test]
#[ignore = "slow"]
fn an_input_runs_with_each_visible_list_of_arguments_and_a_broken_validator_is_the_suites_fault() {
    let desk = Desk::new();
    if !has_tool("python3") {
        return;
    }
    let right = "import sys\nif len(sys.argv) < 2:\n    print('usage')\n    sys.exit(1)\nn = int(input())\nprint(n + n if sys.argv[1] == 'add' else n * n)\n";
    desk.write("suite/right.py", right);
    desk.write("suite/limit.py", "MOST = 9\n");
    desk.write("suite/valid.py", "import sys, limit\ntext = sys.stdin.read()\nassert text == f'{int(text)}\\n' and int(text) <= limit.MOST\n");
    let mut settings = "format = 1\nname = 'op'\nprogram = 'op'\njudge = 'tokens'\nreference = 'right.py'\nvalidator = 'valid.py'\n\
        [[part]]\nname = 'Usage'\npoints = 1\n[[part.case]]\nname = 'none'\nstdout = 'usage'\nexit = 1\n"
        .to_owned();
    for name in ["add", "square"] {
        settings += &format!(
            "[[part]]\nname = '{name}'\npoints = 1\nargs = ['{name}']\ncases = '{name}/*.in'\n"
        );
        desk.write(&format!("suite/{name}/three.in"), "3\n");
    }
    desk.write("suite/assignment.toml", settings + PART);
    desk.run("bless suite").exits(0);
    assert_eq!(graded(&desk, &[("tests/a.in", "")]).0, 0.0);
    assert_eq!(graded(&desk, &[("tests/a.in.txt", "5 \n\n"), ("tests/a.out", "\n")]).0, 10.0);
    for (answer, score) in [("7", 0.0), ("10", 10.0), ("25", 10.0)] {
        assert_eq!(graded(&desk, &[("tests/a.in", "5"), ("tests/a.out", answer)]).0, score);
    }

    desk.sh("mkdir class; cp -r work class/five");
    for (limit, score) in [("9", 10.0), ("4", 0.0)] {
        desk.write("suite/limit.py", format!("MOST = {limit}\n"));
        desk.run("batch suite class --out out --no-explain").exits(0);
        assert_eq!(desk.scores("out"), scores([("five", score)]));
    }
    for broken in [
        "MOST = 2",
        "MOST = 9\nimport missing",
        "class Most:\n    def __ge__(self, n): return n == 3 or unknown\nMOST = Most()",
    ] {
        desk.write("suite/limit.py", broken);
        let result: SubmissionResult =
            desk.run("test suite work --json --no-explain").exits(2).json();
        assert_eq!(result.parts.last().unwrap().pending, 10.0, "{broken}");
    }
}

#[test]
#[ignore = "slow"]
fn a_checker_that_crashes_on_a_mutant_costs_nothing_and_shows_no_hidden_answer() {
    let desk = Desk::new();
    if !has_tool("python3") {
        return;
    }
    desk.write("suite/right.py", "import sys\nn = int(input())\nif n < 0:\n    print('negative', file=sys.stderr)\nprint(n // 2)\n");
    desk.write("suite/check.py", "import sys\ngiven, own = (int(open(it).read()) for it in sys.argv[1:3])\nsys.exit(own * 2 != given)\n");
    let top = "format = 1\nname = 'half'\nprogram = 'half'\njudge = 'checker'\nreference = 'right.py'\n[checker]\nconvention = 'testlib'\nprogram = 'check.py'\n";
    let hidden = "[[part]]\nname = 'Unseen'\npoints = 1\nhidden = true\ncases = 'cases/*.in'\n\
        [[part.case]]\nname = 'negative'\nstdin = '-4'\nstdout = '-2'\nstderr_contains = 'negative'\n";
    desk.write("suite/assignment.toml", format!("{top}{hidden}{PART}"));
    desk.write("suite/cases/secret.in", "864246\n");
    desk.run("bless suite").exits(0);
    // An odd number has no right answer.
    let (score, told) =
        graded(&desk, &[("tests/a.in", "864246"), ("tests/b.in", "-4"), ("tests/c.in", "7")]);
    assert!(score == 10.0 && told.contains("c.in\" catches nothing"), "{told}");
    assert!(!told.contains("432123"));

    desk.write("suite/check.py", "import sys\nraise KeyError(open(sys.argv[3]).read())\n");
    let shown = desk.run("test suite work --json").exits(2);
    assert!(!shown.stdout.contains("432123") && !shown.stderr.contains("432123"), "{shown:?}");
}

#[test]
fn a_suite_with_no_wrong_program_leaves_the_points_pending() {
    let desk = Desk::with_sum("reference = 'right.sh'", PART);
    desk.write("sum/right.sh", "#!/bin/sh\nread a b\necho $((a + b))\n");
    desk.write("work/tests/a.in", "1 2\n");
    desk.run("test sum work").exits(2).says("nothing to mutate");
    desk.edit("sum/assignment.toml", "reference = 'right.sh'", "");
    desk.run("test sum work").exits(2).says("needs the suite's `reference`");
}

#[test]
fn a_kit_leaves_the_part_and_its_examples_out() {
    let Some(desk) = with_part("hunts") else { return };
    desk.run("init suite kit --public --pool 0").exits(0);
    assert_eq!(
        desk.sh("grep -rlE 'student_cases|Your tests|INT_MIN|occurs twice' kit || true"),
        ""
    );
}
