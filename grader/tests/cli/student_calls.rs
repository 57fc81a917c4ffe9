//! Parts that score the calls and test files that a student wrote.

use crate::findings::has_sanitizers;
use crate::student_cases::{PART, graded};
use crate::support::*;

#[test]
#[ignore = "slow"]
fn calls_are_data_and_cannot_look_at_the_reference() {
    let desk = Desk::new();
    desk.write(
        "suite/lab.py",
        "def sign(n):\n    if n < 0:\n        return -1\n    return 1 if n > 0 else 0\n",
    );
    let calls = "format = 1\nname = 'lab'\nreference = 'lab.py'\n[[part]]\nname = 'sign'\npoints = 5\ncalls = ['sign(-1)', 'sign(0)', 'sign(1)']";
    desk.write("suite/assignment.toml", format!("{calls}{PART}"));
    if !has_tool("python3") {
        return;
    }
    desk.run("bless suite").exits(0);
    assert_eq!(
        graded(
            &desk,
            &[("tests/a.in", "sign(-1)\r\nsign(0)\r\n\r\nsign(1)"), ("tests/a.out", "-1\n0\n1\n")]
        )
        .0,
        10.0
    );
    let (score, told) =
        graded(&desk, &[("tests/a.in", ">>> sign(-1)\n-1\n>>> sign(0)\n1\n>>> sign(1)\n")]);
    assert!(
        score > 0.0
            && score < 10.0
            && told.contains("`sign(0)` in")
            && told.contains("with a zero"),
        "{told}"
    );
    for (answer, is_right) in [("0", true), ("7", false)] {
        for form in [
            format!("sign(0)\n{answer}"),
            format!("assert sign(0) == {answer}"),
            format!("from lab import sign\nassert {answer} == sign(0), 'zero'"),
        ] {
            let (score, _) =
                graded(&desk, &[("tests/a.in", &format!("sign(-1)\n{form}\nsign(1)\n"))]);
            assert_eq!(score == 10.0, is_right, "{form}");
        }
    }
    for spy in [
        "x = sign(1)\nopen('lab.py').read()",
        "sign(1), sign.__code__.co_code",
        "x = sign\nx.__code__",
        "sign('a')",
    ] {
        let (score, told) = graded(&desk, &[("tests/a.in", spy)]);
        assert!(
            score == 0.0 && told.contains("catches nothing") && !told.contains("n < 0"),
            "{spy}: {told}"
        );
    }
}

/// A suite of functions in which each of three wrong examples needs a case of its own.
fn with_functions() -> Option<Desk> {
    let desk = Desk::new();
    let right = "def half(n):\n    return 10 // n\ndef keep(xs, test):\n    return [x for x in xs if test(x)]\ndef odd(n):\n    return n % 2 == 1\n";
    desk.write("suite/submissions/right/lab.py", right);
    let settings = "format = 1\nname = 'lab'\nreference = 'submissions/right/lab.py'\n[[part]]\nname = 'Code'\npoints = 5\n\
        calls = ['half(0)', 'half(3)', 'keep([1, 2], lambda x: x > 1)', 'odd(-1)']\n\
        [[part]]\nname = 'Your tests'\npoints = 3\nstudent_cases = 'tests/*.txt'";
    desk.write("suite/assignment.toml", settings);
    let examples = [("//", "/"), ("if test", "if not test"), ("n % 2", "n > 0 and n % 2")].iter().enumerate().map(|(number, (old, new))| {
        format!("[[example]]\nname = 'wrong-{number}'\nexpect = 'wrong'\nfrom = 'right'\nedits = [{{ file = 'lab.py', replace = '{old}', with = '{new}' }}]\n")
    });
    desk.write("suite/examples.toml", String::from_iter(examples));
    has_tool("python3").then(|| desk.run("bless suite").exits(0))?;
    Some(desk)
}

#[test]
#[ignore = "slow"]
fn calls_earn_the_same_however_they_are_written_and_a_bad_line_costs_only_itself() {
    let Some(desk) = with_functions() else { return };
    let keep = "keep([3], lambda y: y % 2 == 1)";
    for (text, points, said) in [
        (format!("My tests of it.\n>>> half(3)\n3\nassert odd(-3)\n\n{keep}"), 3.0, ""),
        (
            format!(
                ">>>half(0)\nTraceback (most recent call last):\n  ...\nZeroDivisionError: no\n>>> half(\n... 3)\n>>> {keep}\n[3]"
            ),
            2.0,
            "",
        ),
        (
            format!("assert(half(3) == 3)\nassert ({keep} != [])\nprint(odd(-1))\nprint('ok')"),
            3.0,
            "",
        ),
        (
            format!(
                "import lab\nN = 3\ndef test_a():\n    assert lab.half(N) == 3\ndef test_b():\n    assert {keep} == []\ntest_a()"
            ),
            1.0,
            "`keep([3], ",
        ),
        (format!("half(3\n{keep}\nodd(-1)"), 2.0, "`half(3` in"),
        (
            "assert not half(3)\nassert odd(-1) == false\nassert odd(-1) != True".to_owned(),
            0.0,
            "is not right",
        ),
        ("hlaf(3)\nodd(-1)".to_owned(), 1.0, "it has `hlaf`"),
        (format!("keep([{}], odd)", "[0] * 999999, ".repeat(4000)), 0.0, "over 65536 items"),
        ("Thirds:\n>>> half(3)\n3\nA negative one:\n>>> odd(-1)\nTrue  # odd\nThe end".to_owned(), 2.0, ""),
        ("with pytest.raises(ValueError):\n    half(3)\nwith raises(ZeroDivisionError):\n    half(0)\nodd(-1)".to_owned(), 1.0, "`half(3)` in"),
        ("try:\n    half(3)\n    assert False\nexcept ValueError:\n    pass\nodd(-1)".to_owned(), 1.0, "`try:` in"),
        (format!("xs = []\nfor n in [1]:\n    xs += [n]\nkeep(xs, odd)\nn = -1\nassert half(n) > 0\nodd(n)\nxs = [3]\n{keep}"), 2.0, "1 later line"),
        ("def test_a():\n    n = half(3)\n    odd(-1)\n    assert n == 9".to_owned(), 1.0, "`n` in"),
        ("n = half(3)\nassert n == 3\nn = odd(-1)\nassert n == 9".to_owned(), 1.0, "`n` in"),
        ("n = 1\ndef test_a():\n    n = -n\ndef test_b():\n    assert(!odd(n + 1));\n    assert odd(n) == 1".to_owned(), 1.0, ""),
        ("with raises(ZeroDivisionError):\n    half(3)\n    n = half(0)\n    assert n == odd(-1)".to_owned(), 1.0, ""),
        ("def test_a():\n    half(0)".to_owned(), 0.0, "is not right"),
        ("keep(['1'], eval)".to_owned(), 0.0, "it has `eval`"),
        ("keep([1], lambda x: half.__code__)".to_owned(), 0.0, "it has `__code__`"),
        ("eval = half(0)\nkeep(['1'], eval)".to_owned(), 0.0, "reports an error"),
    ] {
        let (score, told) = graded(&desk, &[("tests/a.txt", &text)]);
        assert!(score == points && told.contains(said), "{text}: {score}: {told}");
        assert_eq!(told.contains("catches nothing"), !said.is_empty(), "{text}: {told}");
    }
}

#[test]
fn a_test_file_earns_what_its_calls_do_and_one_that_we_cannot_run_is_held() {
    let Some(desk) = with_functions() else { return };
    let in_unittest = "class T(unittest.TestCase):\n    def setUp(self):\n        self.xs = [3]\n    \
        def test_a(self):\n        half = 3\n        print('on', self.xs)\n        \
        self.assertEqual(len(keep(self.xs, odd)), half - 2)\n    \
        def test_b(self): self.assertIs(odd(-1), True)\n    def test_c(self):\n        \
        with self.assertRaises(ZeroDivisionError):  # none\n            n = half(0)\n        \
        expected = 3\n        self.assertAlmostEqual(half(3), expected, places=2)";
    let in_pytest = "@pytest.mark.parametrize('n, wanted', [(3, 3), (5, 2)])\n\
        def test_a(n, wanted):\n    assert half(n) == pytest.approx(wanted, abs=0.1)\n\
        def test_b():\n    for n in [1, -1]:\n        assert odd(n)\n    assert keep([1], odd) == [1]";
    let unread = "n = -1\nwhile odd(n): n += 1\n";
    let class = [
        ("in-pytest", in_pytest.to_owned(), 3.0),
        ("in-unittest", in_unittest.to_owned(), 3.0),
        ("is-sure", "def test_a():\n    print(half(3))\n    assert half(3) == 9".to_owned(), 0.0),
        ("is-sure-too", "n = half(3)\nassert n is not None\nassert n == 9".to_owned(), 0.0),
        ("is-wrong", in_pytest.replace("== [1]", "== []"), 2.0),
        ("judges-by-if", "n = half(3)\nif n == 3: print('ok')".to_owned(), 0.0),
        ("loops-and-loses", format!("{unread}half(3)"), 1.0),
        ("loops-and-loses-nothing", format!("{unread}{in_pytest}"), 3.0),
        ("mistypes", "half(3)\nodd(-1".to_owned(), 1.0),
        ("names-a-parent", "with raises(ArithmeticError): half(0)".to_owned(), 0.0),
        ("names-no-error", "with raises(ArithmeticError): half(3)".to_owned(), 0.0),
        ("passes-it-on", "def run(f, n): assert f(n)\nrun(odd, -1)".to_owned(), 1.0),
        ("uses-an-oracle", "assert half(3) == maths.half(3)".to_owned(), 0.0),
    ];
    class.iter().for_each(|(id, text, _)| desk.write(&format!("class/{id}/tests/a.txt"), text));
    desk.run("batch suite class --out out --no-explain").exits(0);
    assert_eq!(desk.scores("out"), scores(class.map(|(id, _, points)| (id, points))));
    assert_eq!(
        desk.holds("out"),
        [
            "judges-by-if files",
            "loops-and-loses files",
            "names-a-parent files",
            "uses-an-oracle files"
        ]
    );
    desk.run("holds out").says("cannot run `while odd(n)");
}

#[test]
#[ignore = "slow"]
fn a_look_at_an_object_costs_nothing_and_new_cases_go_to_a_hidden_part() {
    let desk = Desk::new();
    let right = "class Tally:\n    def __init__(self):\n        self.sum = 0\n    def add(self, n):\n        \
        self.sum = self.sum + n\n        return self.sum\n";
    desk.write("suite/lab.py", right);
    let part = |name: &str, more: &str, number: u8| {
        format!(
            "[[part]]\nname = '{name}'\npoints = 1\n{more}calls = [\"t = Tally()\\nt.add({number})\\nt.add(0)\"]\n"
        )
    };
    let parts = part("Shown", "", 4) + &part("Unseen", "hidden = true\n", 5);
    desk.write(
        "suite/assignment.toml",
        format!("format = 1\nname = 'lab'\nreference = 'lab.py'\n{parts}{PART}"),
    );
    if !has_tool("python3") {
        return;
    }
    desk.run("bless suite").exits(0);
    let text =
        "t = Tally()\nassert t is not None\nprint(t)\nassert t.add(2) == 2\nassert t.add(3) == 5";
    let (score, told) = graded(&desk, &[("tests/a.in", text)]);
    assert!(score == 10.0 && !told.contains("catches nothing"), "{told}");

    desk.edit("suite/lab.py", "self.sum + n", "self.sum + n + (n == 3)");
    desk.run("audit suite --mutants --add-cases").exits(1).says("for Unseen");
    assert!(desk.read("suite/assignment.toml").contains(&part("Shown", "", 4)));
}

#[test]
#[ignore = "slow"]
fn an_object_is_printed_and_compared_by_its_own_methods() {
    let desk = Desk::new();
    let right = "class Coin:\n    def __init__(self, n):\n        self.n = n\n    def __str__(self):\n        \
        return f'{self.n} p'\n    def __eq__(self, other):\n        return self.n == other.n\n";
    desk.write("suite/submissions/right/lab.py", right);
    let settings = "format = 1\nname = 'lab'\nreference = 'submissions/right/lab.py'\n[[part]]\nname = 'Code'\n\
        points = 1\ncalls = ['str(Coin(1))', 'Coin(1) == Coin(2)']";
    desk.write("suite/assignment.toml", format!("{settings}{PART}"));
    let examples = [("text", "} p", "}p"), ("equality", "==", "<=")].map(|(name, old, new)| {
        format!("[[example]]\nname = 'wrong-{name}'\nexpect = 'wrong'\nfrom = 'right'\nedits = [{{ file = 'lab.py', replace = '{old}', with = '{new}' }}]\n")
    });
    desk.write("suite/examples.toml", examples.concat());
    if !has_tool("python3") {
        return;
    }
    desk.run("bless suite").exits(0);
    for (text, points) in [
        (">>> coin = Coin(3)\n>>> print(coin)\n3 p", 5.0),
        (">>> print(Coin(3))\n3 p", 5.0),
        (">>> print(Coin(3))\n3p", 0.0),
        ("assert Coin(3) != Coin(4)", 5.0),
    ] {
        let (score, told) = graded(&desk, &[("tests/a.in", text)]);
        assert_eq!(score, points, "{text}: {told}");
    }
}

#[test]
#[ignore = "slow"]
fn in_python_a_changed_argument_is_no_answer() {
    let desk = Desk::new();
    desk.write("suite/lab.py", "def bump(xs):\n    xs[0] = xs[0] + 1\n");
    let calls = "format = 1\nname = 'lab'\nreference = 'lab.py'\n[[part]]\nname = 'Code'\npoints = 1\ncalls = ['bump([4])']";
    desk.write("suite/assignment.toml", format!("{calls}{PART}"));
    if has_tool("python3") {
        desk.run("bless suite").exits(0);
        assert_eq!(
            graded(&desk, &[("tests/a.in", "xs = [4]\nbump(xs)\nassert xs == [5]")]).0,
            10.0
        );
        assert_eq!(graded(&desk, &[("tests/a.in", "assert bump([4]) == [5]")]).0, 0.0);
    }
}

#[test]
#[ignore = "slow"]
fn calls_that_share_the_functions_own_state_are_one_case() {
    let desk = Desk::new();
    desk.write(
        "suite/lab.c",
        "int last;\nvoid put(int n) { if (n > 0) last = n; }\nint get(void) { return last; }\n",
    );
    let calls = "format = 1\nname = 'lab'\nreference = 'lab.c'\n[[part]]\nname = 'Code'\npoints = 5\ncalls = [\"put(4)\\nput(0)\\nget()\"]";
    desk.write("suite/assignment.toml", format!("{calls}{PART}"));
    if has_sanitizers(&desk) {
        desk.run("bless suite").exits(0);
        let text = "// It keeps the last one.\nput(4);\nput(0); // 0\nassert(get() > 3);\n";
        assert_eq!(graded(&desk, &[("tests/a.in", text)]).0, 10.0);
        let (score, told) = graded(&desk, &[("tests/a.in", &format!("{text}put();\nget();"))]);
        assert!(score == 10.0 && told.contains("`put()` in"), "{told}");
        for wrong in [">>> put(4)\n4\n>>> get()", "put(4)\nput(2147483647)\nget() == 5"] {
            assert!(
                graded(&desk, &[("tests/a.in", wrong)]).1.contains("with 0 valid calls"),
                "{wrong}"
            );
        }
    }
}
