use std::process::Command;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// Work that prints each call of it.
const WORK: &str = "
def f(*values):
    print('call', values)
    if not values: raise ValueError()
    return len(values)
class Box:
    def __init__(self): self.items = []
    def put(self, x): self.items.append(x); f(*self.items)
";
const HEAD: &str = "
import pytest, unittest
from lab import f, Box, f as g
n = 1
ROWS = [(1, (2,)), (3, ())]
def check(x, n=7):
    y = f(x, n)
    return y + n
def filled(xs):
    box = Box()
    for x in xs:
        box.put(x)
    return box
@pytest.fixture
def box():
    b = Box()
    b.put(0)
    yield b
@pytest.fixture()
def full(box):
    box.put(-1)
    return box
";
/// Each takes a number for `#`.
const STATEMENTS: [&str; 15] = [
    "all = [(Box(), x), (BOX, #)]\nfor one, x in all: one.put(x)\nfor one, _ in all: one.put(y)",
    "assert f(x, n) == 2, f'{x}'",
    "x = #",
    "x: int = f(#)",
    "x, y = y, x + #; y, x = {x: 0, -1: 0}",
    "(x, (y, _)) = [#, [#, 0]]",
    "check(y)",
    "y = check(n=x, x=#)",
    "other = filled([x, #]); other.put(y)",
    "for x, rest in ROWS:\n    for y in range(2): g(x, y, rest)",
    "with pytest.raises(ValueError) as error:  # none\n    x = f()",
    "print('label', f(#), end='')",
    "print(f'{f(x)} and {f(y):3}')",
    "BOX.put(x)",
    "'''A docstring.'''",
];

fn lines(file: &str) -> Vec<TestLine> {
    test_lines(file, &|name| ["f", "Box"].contains(&name)).expect(file)
}

fn random_file(random: &mut ChaCha8Rng) -> String {
    let mut file = HEAD.to_owned();
    for number in 0..36 {
        let (head, indent, own_box) = *[
            ("def test_#():\n    box = Box()", 4, "box"),
            ("def test_#(full, box):\n    n = 5", 4, "full"),
            ("@pytest.mark.parametrize(['n'], [(1,)])\ndef test_#(box, n):", 4, "box"),
            ("@pytest.mark.parametrize('n', [pytest.param(#, id='a')])\ndef test_#(box, n):", 4, "box"),
            ("@pytest.mark.parametrize('n, z', ROWS)\ndef test_#(z, box, n):", 4, "box"),
("@pytest.mark.parametrize(('z', 'n'), ROWS)\ndef test_#(z, box, n):\n    f(z)", 4, "box"),
            (
                "class Test#(unittest.TestCase):\n    k = #\n    def setUp(self): self.b = Box()\n    \
                 def tearDown(self): self.add(self.k)\n    def add(self, x): self.b.put(x)\n    \
                 @classmethod\n    def setUpClass(cls): cls.once = Box(); cls.once.put(#)\n    \
                 def test_z(self): self.assertRaises(ValueError, lambda: f()); self.once.put(1)\n    \
                 def test_a(self): self.assertRaises(ValueError, f); self.once.put(2)\n    def test_b(self):",
                8,
                "self.b",
            ),
        ]
        .choose(random)
        .unwrap();
        file += &format!("{}\n", head.replace('#', &number.to_string()));
        let body = (0..6).map(|_| {
            let statement = STATEMENTS.choose(random).unwrap().replace("BOX", own_box);
            statement.replace('#', &random.random_range(0..99).to_string()).replace(":  ", ":  # ")
        });
        for line in ["x = 0; y = 2".to_owned()]
            .into_iter()
            .chain(body)
            .collect::<Vec<_>>()
            .join("\n")
            .lines()
        {
            file += &format!("{}{line}\n", " ".repeat(indent));
        }
    }
    file
}

#[test]
fn the_lines_make_the_calls_that_pytest_makes() {
    let folder = tempfile::tempdir().unwrap();
    let calls = |words: &[&str]| {
        let output = Command::new("python3").args(words).current_dir(&folder).output().ok()?;
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        let calls = text.lines().filter_map(|it| Some(it.split_once("call (")?.1.to_owned()));
        output.status.success().then(|| calls.collect::<Vec<_>>())
    };
    if calls(&["-m", "pytest", "--version"]).is_none() {
        assert!(std::env::var_os("CI").is_none(), "CI lacks pytest");
        // Past the test harness, which would hide it.
        return std::io::Write::write_all(&mut std::io::stderr(), b"skipped: needs pytest\n")
            .unwrap();
    }
    let file = random_file(&mut ChaCha8Rng::seed_from_u64(1));
    let mut plain = "from lab import *\nimport pytest\n".to_owned();
    for line in lines(&file) {
        plain += &match line {
            TestLine::Plain(text) | TestLine::Returns(text) => format!("{text}\n"),
            TestLine::Raises { text, error, .. } => {
                format!("with pytest.raises({error}): {text}\n")
            }
            TestLine::Unread(text) | TestLine::Ambiguous(text) => panic!("{text}"),
        };
    }
    for (name, text) in [("lab.py", WORK), ("test_lab.py", &file), ("plain.py", &plain)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let real = calls(&["-m", "pytest", "-qs", "test_lab.py"]).expect(&file);
    assert!(real.len() > 300, "{}", real.len());
    assert_eq!(calls(&["plain.py"]).expect(&plain), real);
}

#[test]
fn code_that_is_not_written_out_stays_whole() {
    for code in [
        "while f(1): pass",
        "rows = [[2, 1]]\nfor row in rows: f(row)\nassert f(rows)",
        "for x in [1]:\n    break\n    f(x)",
        "xs = [1]\nxs.append(2)\nfor x in xs: f(x)",
        "for x in range(10**9): f(x)",
        "for x in range(999):\n    for y in range(999): f(x, y)",
        "def test_a(unknown): f(unknown)",
        "@skip\ndef test_a(): f(1)",
        "def test_a():\n    if f(1): return\n    f(2)",
        "def one(x): return f(x)\nassert one(1)",
        "class T:\n    def setUp(self): self.b = Box()\nclass U(T):\n    def test_a(self): self.b.put(1)",
    ] {
        let lines = lines(code);
        let has_work = |text: &str| text.contains("f(") || text.contains("Box(");
        assert!(
            lines.iter().any(|it| matches!(it, TestLine::Unread(text) if has_work(text))),
            "{code}"
        );
        assert!(lines.len() <= MOST_STATEMENTS + 9, "{code}");
    }
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    let file = random_file(random);
    let all = Vec::from_iter(file.lines().take(70));
    let mut read = 0;
    for _ in 0..300 {
        let mut own = all.clone();
        let [one, other] = [(); 2].map(|()| random.random_range(0..own.len()));
        own[one] = if random.random() { all[other] } else { &all[one][..all[one].len() / 2] };
        let lines = test_lines(&own.join("\n"), &|name| name == "f");
        read += usize::from(lines.is_some_and(|it| it.len() < MOST_STATEMENTS));
    }
    assert!((50..300).contains(&read), "{read}");
}
