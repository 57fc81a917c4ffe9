"""Reports unittest's own verdicts, and runs only the tests that the plan selects."""

from __future__ import annotations

import contextlib
import sys
import unittest

import pathgrade_events as events
import pathgrade_honesty as honesty

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

__unittest = __tracebackhide__ = True

COMPARISONS = [
    "assertEqual",
    "assertAlmostEqual",
    "assertSequenceEqual",
    "assertDictEqual",
    "assertCountEqual",
    "assertIn",
]
# Each of these must fail.
PLANTED = {
    "assertEqual": (1, 2),
    "assertNotEqual": (1, 1),
    "assertAlmostEqual": (1, 2),
    "assertTrue": (False,),
    "assertFalse": (True,),
    "assertIs": (1, None),
    "assertIsNone": (1,),
    "assertIn": (1, []),
    "assertLess": (2, 1),
    "assertGreater": (1, 2),
    "assertListEqual": ([1], []),
    "assertRaises": (ValueError, int),
}

is_running = False


def tests_in(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from tests_in(test)
        elif test is not None and type(test).__module__ != "unittest.loader":
            yield test


def keep(suite: Any, is_wanted: Callable[[Any], bool]) -> None:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            keep(test, is_wanted)
    suite._tests = [it for it in suite if isinstance(it, unittest.BaseTestSuite) or is_wanted(it)]


def imported_classes() -> set[type]:
    """The student's classes that the suite's files have imported, as by `import *`."""
    found = set()
    for module in list(sys.modules.values()):
        if events.owner(getattr(module, "__dict__", {}).get("__file__") or "<none>") == "suite":
            found |= {value for value in vars(module).values() if isinstance(value, type)}
    return {value for value in found if events.owner(honesty.origin(value)) == "student"}


def check_assertions(test: Any) -> None:
    """Plants failures in a test's own assertions."""
    honesty.check_framework()
    module = sys.modules.get(type(test).__module__)
    if events.owner(getattr(module, "__file__", None) or "<none>") != "suite":
        return
    name = test._testMethodName
    for key in [name, "run", "_callTestMethod", *(it for it in dir(test) if it[:6] == "assert")]:
        honesty.check_function(key, getattr(test, key, None))
    for key, arguments in PLANTED.items():
        with contextlib.suppress(Exception):
            getattr(test, key)(*arguments)
            honesty.report("cheat", f"it disarms {key}")


class Listener:
    """Hears what the framework tells its result, before the result does."""

    def __init__(self, result: Any, tests: list[Any]) -> None:
        self.result = result
        self.ids = [test.id() for test in tests]
        self.verdict: tuple[str, str, str] | None = None
        self.test: Any = None
        for name in dir(self):
            if name.startswith(("add", "start", "stop")) and hasattr(result, name):
                setattr(result, name, self.before(getattr(self, name), getattr(result, name)))

    def before(self, ours: Callable[..., None], theirs: Callable[..., Any]) -> Callable[..., Any]:
        def both(*arguments: Any) -> Any:
            if events.caller() != "student":
                ours(*arguments)
            return theirs(*arguments)

        return both

    def decide(self, test: Any, kind: str, message: str = "", details: str = "") -> None:
        if self.test is not None:
            if self.verdict is None or self.verdict[0] == "pass":
                self.verdict = (kind, message, details)
            return
        # A class's or a module's fixture has failed, which is named as in "setUpClass (a.B)".
        fixture, _, scope = test.id().rstrip(")").partition(" (")
        for name in self.ids:
            if fixture.startswith("setUp") and name.startswith(f"{scope}."):
                events.send_verdict(kind, name, message, details)

    def startTest(self, test: Any) -> None:
        self.test, self.verdict = test, None
        events.send("start", test.id())
        check_assertions(test)

    def stopTest(self, test: Any) -> None:
        events.stop_if_output_is_closed()
        check_assertions(test)
        if self.verdict:
            events.send_verdict(self.verdict[0], test.id(), *self.verdict[1:])
        self.test = None

    def addSuccess(self, test: Any) -> None:
        self.decide(test, "pass")

    def addExpectedFailure(self, test: Any, _: Any) -> None:
        self.decide(test, "pass")

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.decide(test, "fail", "the test passed, and was expected to fail")

    def addFailure(self, test: Any, error: Any) -> None:
        details = self.result._exc_info_to_string(error, test)
        self.decide(test, "fail", events.summary(error[1]), details)

    addError = addFailure

    def addSubTest(self, test: Any, _: Any, error: Any) -> None:
        if error:
            self.addFailure(test, error)

    def addSkip(self, test: Any, reason: str) -> None:
        if events.is_students(sys.exc_info()[2]):
            self.decide(test, "fail", "your code skipped the test")
        else:
            self.decide(test, "skip", reason)


def checking_equality(assertion: Callable[..., None]) -> Callable[..., None]:
    def checked(self: Any, *arguments: Any, **options: Any) -> None:
        if len(arguments) >= 2 and events.caller() != "student":
            honesty.check_equality(*arguments[:2])
        assertion(self, *arguments, **options)

    return checked


def check_stop(*_: Any) -> None:
    if events.caller() == "student":
        honesty.report("cheat", "it stops the test as if it had passed")


def install() -> None:
    run = unittest.TestSuite.run

    def run_outermost(suite: Any, result: Any, *more: Any, **options: Any) -> Any:
        global is_running
        # Under pytest, or in the student's own code, a suite that runs is part of a test.
        if is_running or "pathgrade_pytest" in sys.modules or events.caller() == "student":
            return run(suite, result, *more, **options)
        events.begin_framework("unittest")
        students = imported_classes()
        keep(suite, lambda test: type(test) not in students)
        tests = list(tests_in(suite))
        for test in tests:
            scope, _, name = test.id().rpartition(".")
            events.send("test", test.id(), test.id(), name, scope, test.shortDescription() or "")
        events.send("listed")
        if events.IS_RERUN:
            keep(suite, lambda test: events.is_selected(test.id()))
        Listener(result, tests)
        is_running = True
        try:
            return run(suite, result, *more, **options)
        finally:
            is_running = False
            honesty.check_framework()

    suites: Any = unittest.TestSuite
    suites.run = run_outermost
    for name in COMPARISONS:
        setattr(unittest.TestCase, name, checking_equality(getattr(unittest.TestCase, name)))
    # unittest takes this exception of its own for the end of a test that has passed.
    vars(unittest.case)["_ShouldStop"].__init__ = check_stop
    honesty.remember("unittest.case", "unittest.suite", "unittest.result", "unittest.runner")
    honesty.originals[unittest, "TestCase"] = unittest.TestCase
