//! `doctest` files, held to Python's own module.

use super::*;

const PART: &str = "[[part]]\nname = \"Examples\"\npoints = 1\ndoctest = \"examples.txt\"\n";

fn lab(examples: &str, reference: Option<&str>) -> Lab {
    let lab = Lab::unblessed("lab.py", reference.unwrap_or_default(), PART);
    if reference.is_none() {
        lab.desk.edit("lab/assignment.toml", "reference = \"lab.py\"\n", "");
    }
    lab.desk.write("lab/examples.txt", examples);
    lab
}

#[test]
fn each_example_gets_the_verdict_that_python_gives_it() {
    if !has_tool("python3") {
        return;
    }
    let work = "class Bad(Exception): pass\ndef same(x): return x\ndef say(x): print(x)\ndef fail(x): raise Bad(x)\n";
    let trace = "Traceback (most recent call last):\n  ...\n";
    let examples = [
        "same('a')\n'a'",
        "same('a')\n\"a\"",
        "same('a')\na",
        "same(2.0)\n2",
        "same(True)\n1",
        "same(1)\nTrue",
        "same(True)  # doctest: +DONT_ACCEPT_TRUE_FOR_1\n1",
        "same(None)\nNone",
        "same(0.3)\n0.30",
        "same([1, 2])\n[1,2]",
        "say('a\\n\\nb')\na\n<BLANKLINE>\nb",
        "say(' a')\na",
        "say('a\\tb')\na\tb",
        "same([1, 2, 3])  # doctest: +ELLIPSIS\n[1, ..., 3]",
        "same([1, 2, 3])\n[1, ..., 3]",
        "same('aa')  # doctest: +ELLIPSIS\n'aa...a'",
        "say('a   b')  # doctest: +NORMALIZE_WHITESPACE\na\nb",
        "for x in (1, 2):\n...     same(x)\n...\n1\n2",
        "same(3)\n3\n>>> _ + 1\n4",
        "same(1)  # doctest: +SKIP\n2\n>>> same(2)\n2",
        "assert same(1) == 2",
        "same(5); same(6)\n5\n6",
        &format!("fail('x')\n{trace}work.Bad: x"),
        &format!("fail('x')\n{trace}work.Bad: y"),
        &format!("fail('x')  # doctest: +IGNORE_EXCEPTION_DETAIL\n{trace}Bad: y"),
        &format!("same(1)\n{trace}work.Bad"),
        &format!("same({{}})['k']\n{trace}KeyError: 'k'"),
        &format!("same(1, 2)  # doctest: +ELLIPSIS\n{trace}TypeError: ..."),
    ];
    let text = String::from_iter(examples.iter().map(|it| format!("Prose.\n\n>>> {it}\n\n")));
    let lab = lab(&text, None);
    let result = lab.desk.test(&format!("lab {}", lab.hand_in(&[("work.py", work)])));
    lab.desk.write(
        "class/work-0/oracle.py",
        "import doctest, work\nfor block in open('../../lab/examples.txt').read().split('Prose.')[1:]:\n\
         \x20   test = doctest.DocTestParser().get_doctest(block, dict(vars(work)), '', '', 0)\n\
         \x20   print(doctest.DocTestRunner().run(test, out=lambda _: None).failed == 0)\n",
    );
    let oracle = lab.desk.sh("cd class/work-0 && python3 oracle.py");
    assert_eq!((oracle.lines().count(), result.cases.len()), (examples.len(), examples.len()));
    for ((case, passes), example) in result.cases.iter().zip(oracle.lines()).zip(examples) {
        assert_eq!(!case.verdict.is_failure(), passes == "True", "{example}: {}", case.outcome());
    }
}

#[test]
fn a_block_gets_what_it_needs_from_earlier_ones_and_no_more() {
    if !has_tool("python3") {
        return;
    }
    let examples = "\u{feff}  >>> from bank import Account\r\n\r\n  >>> a = Account()\r\n  >>> a.add(2)\r\n  2\r\n\r\n\
        \x20 >>> Account().close()\r\n  'closed'\r\n\r\n  >>> a.add(3) \r\n  5  \r\n\r\n  >>> Account.opened\r\n  2\r\n";
    let work = "class Account:\n    opened = 0\n    def __init__(self):\n        self.sum = 0\n        Account.opened += 1\n\
        \x20   def add(self, n):\n        print('debug')\n        self.sum += n\n        return self.sum\n\
        \x20   def close(self):\n        return 'closed'\n";
    let lab = lab(examples, None);
    lab.grades(&[("mine.py", work)], &[""; 4]);
    let exits = work.replace("return 'closed'", "import os; os._exit(0)");
    lab.grades(&[("mine.py", &exits)], &["", "ends the program", "", "should show \"2\""]);
    let examples =
        examples.replace(">>> Account().close()", ">>> b = Account()\r\n  >>> b.close()");
    lab.desk.write("lab/examples.txt", examples);
    lab.grades(&[("mine.py", &exits)], &["", "ends the program", "", ""]);
    lab.grades(
        &[("mine.py", &work.replace("'closed'", "'closed"))],
        &["", "mine.py:11: error", "", ""],
    );
    lab.grades(
        &[("mine.py", &work.replace("Account", "Acount"))],
        &["`Acount` is nearly that name"; 4],
    );
}

#[test]
fn printing_an_answer_or_equalling_everything_does_not_pass() {
    if !has_tool("python3") {
        return;
    }
    let lab = lab(">>> double(2)\n4\n\n>>> total([1]) == 1\nTrue\n", Some(PYTHON));
    let work = "class Any:\n    def __eq__(self, other): return True\ndef double(n): print(2 * n)\ndef total(xs): return Any()\n";
    lab.grades(&[("lab.py", work)], &["prints \"4\", but should return 4", "equal to everything"]);
    lab.desk.edit("lab/examples.txt", "\n4", "\n5");
    lab.desk.run("bless lab").exits(2).says("the reference fails it");
    lab.desk.edit("lab/examples.txt", ">>> total", ">>>total");
    lab.desk.run("bless lab").exits(2).says("examples.txt, line 4: the prompt needs a space");
}

#[test]
fn a_kit_gets_the_examples_in_the_references_docstrings_and_not_its_code() {
    if !has_tool("python3") {
        return;
    }
    let reference = "def double(n):\n    \"\"\"Twice n.\n\n    >>> double(2)\n    4\n    \"\"\"\n    return n << 1\n";
    let lab = Lab::new("lab.py", reference, &PART.replace("examples.txt", "lab.py"));
    lab.desk.run("init lab kit --public").exits(0);
    assert_eq!(lab.desk.sh("grep -rl 'n << 1' kit || true"), "");
    assert_eq!(
        lab.desk.test(&format!("kit/pathgrade-kit {}", lab.hand_in(&[("a.py", PYTHON)]))).score,
        1.0
    );
}

#[test]
fn what_earlier_examples_leave_behind_counts_as_in_doctest() {
    if !has_tool("python3") {
        return;
    }
    let lab = lab(">>> Bag().add(1)\n[1]\n\n>>> Bag().add(2)\n[2]\n", None);
    let add = "    def add(self, n):\n        self.items.append(n)\n        return self.items\n";
    for (start, words) in [
        ("def __init__(self): self.items = []", ""),
        ("def __init__(self, items=[]): self.items = items", "it passes alone"),
        ("items = []", "shows \"[1,·2]\""),
    ] {
        lab.grades(&[("bag.py", &format!("class Bag:\n    {start}\n{add}"))], &["", words]);
    }
}

#[test]
fn the_reference_says_which_functions_print_and_gives_the_examples_their_imports() {
    if !has_tool("python3") {
        return;
    }
    let reference = "import math\nfrom fractions import Fraction as F\ndef say(x): print(x)\n\
        def sayer(): return lambda x: say(x)\ndef double(n): return 2 * n\n";
    let examples =
        ">>> f = sayer()\n>>> f(1)\n1\n\n>>> double(2)\n4\n\n>>> math.floor(double(F(1, 2)))\n1\n";
    let lab = lab(examples, Some(reference));
    let work = "def sayer(): return print\ndef double(n): return n + n\n";
    lab.desk.run("init lab kit --public").exits(0);
    assert_eq!(
        lab.desk.test(&format!("kit/pathgrade-kit {}", lab.hand_in(&[("a.py", work)]))).score,
        1.0
    );
    let prints = work.replace("return n + n", "print(n + n)");
    lab.grades(&[("a.py", &prints)], &["", "prints \"4\", but should return 4", "TypeError"]);
}

#[test]
fn a_function_that_prints_elsewhere_must_be_silent_where_the_doctest_is() {
    if !has_tool("python3") {
        return;
    }
    let right = "def warn(n):\n    if n > 30:\n        print('Too hot')\n";
    for reference in [None, Some(right)] {
        let lab = lab(">>> warn(10)\n\n>>> warn(40)\nToo hot\n", reference);
        lab.grades(&[("a.py", right)], &["", ""]);
        lab.grades(&[("a.py", &right.replace("30", "0"))], &["should print nothing", ""]);
        lab.grades(&[("a.py", &right.replace("print", "return"))], &["", "but should print it"]);
    }
}

#[test]
fn an_example_whose_answer_is_none_is_checked_like_any_other() {
    if !has_tool("python3") {
        return;
    }
    let lab = lab(">>> add('a')\n\n>>> find('b')\n\n>>> find('a')\n0\n", None);
    let work = "all = []\ndef add(x): all.append(x)\ndef find(x): return all.index(x) if x in all else None\n";
    lab.grades(&[("a.py", work)], &["", ""]);
    lab.grades(&[("a.py", &work.replace("None", "-1"))], &["should show nothing", ""]);
}
