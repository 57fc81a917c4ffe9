"""A plug-in that reports pytest's own verdicts, and runs only the tests that the plan selects."""

from __future__ import annotations

import ast
import os
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pathgrade_events as events
import pathgrade_honesty as honesty
import pytest
from _pytest.assertion import rewrite
from _pytest.reports import CollectReport

if TYPE_CHECKING:
    Wrapper = Generator[None, Any, None]

verdicts: dict[str, tuple[str, str, str]] = {}
# A run that the student's code or a test starts is not the suite's run.
configs: list[Any] = []
rewrite_asserts = rewrite.rewrite_asserts


def rewrite_tests(tree: ast.Module, source: bytes, path: Any = None, *more: Any) -> None:
    is_suites = events.owner(str(path)) == "suite"
    if is_suites:
        honesty.note_calls(tree)
    rewrite_asserts(tree, source, path, *more)
    if is_suites:
        honesty.watch_comparisons(tree)


vars(rewrite).update(rewrite_asserts=rewrite_tests)
honesty.remember(
    "pytest",
    "_pytest.runner",
    "_pytest.python",
    "_pytest.raises",
    "_pytest.reports",
    "_pytest.outcomes",
    "_pytest.assertion.rewrite",
    "_pytest.unittest",
)


def is_ours(config: Any) -> bool:
    return any(config is ours for ours in configs)


def is_imported(item: Any) -> bool:
    made_by = getattr(item, "cls", None) or getattr(item, "function", None)
    is_students = made_by and events.owner(honesty.origin(made_by)) == "student"
    return bool(is_students) and events.owner(str(item.fspath)) == "suite"


def check_honesty(item: Any) -> None:
    honesty.check_framework()
    if events.owner(str(item.fspath)) == "suite":
        honesty.check_function(item.name, getattr(item, "obj", None))
    for name in ["pyfunc_call", "runtest_call", "runtest_makereport", "runtest_protocol"]:
        for hook in getattr(item.config.hook, f"pytest_{name}").get_hookimpls():
            honesty.check_function(f"pytest_{name}", hook.function)


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_cmdline_parse() -> Wrapper:
    failure = (yield).excinfo
    # conftest.py may import the student's code. All else that is read so early is the suite's.
    if failure and "Conftest" not in failure[0].__name__ and not events.is_students(failure[2]):
        lines = str(failure[1]).split("\n")
        why = next((line.partition("error: ")[2] for line in lines if "error: " in line), lines[0])
        events.send("unusable", f"pytest refuses the suite's command ({why})")


def pytest_internalerror(excinfo: Any) -> None:
    events.own_up(excinfo.value)


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: Any) -> None:
    if events.caller() != "student" and "PYTEST_CURRENT_TEST" not in os.environ:
        configs.append(session.config)
        session.config.option.continue_on_collection_errors = True
        # A test that the command names must be found, so one in an avoided file is taken out.
        paths = session.config.args
        paths[:] = [
            path
            for path in paths
            if not events.plan_has("avoid", events.in_work(path.partition("::")[0]))
        ]
        events.begin_framework("pytest")


@pytest.hookimpl(tryfirst=True)
def pytest_make_collect_report(collector: Any) -> CollectReport | None:
    if not isinstance(collector, pytest.Module) or not is_ours(collector.config):
        return None
    file = events.in_work(str(collector.fspath))
    if events.plan_has("avoid", file):
        return CollectReport(collector.nodeid, "passed", None, [])
    events.send("loading", file)
    try:
        _ = collector.obj
    except BaseException as error:  # noqa: BLE001 - pytest meets it again, and reports it.
        events.send_broken(str(collector.fspath), error.__cause__ or error)
    else:
        events.send("loaded", file)
    return None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    if not is_ours(config):
        return
    # The suite's file may have imported a function or a class whose name starts with "test".
    items[:] = [item for item in items if not is_imported(item)]
    for item in items:
        scope = item.nodeid.partition("[")[0].rpartition("::")[0]
        dotted = scope.replace(".py", "").replace("/", ".").replace("::", ".")
        events.send("test", item.nodeid, item.nodeid, item.name, dotted, item.nodeid)
    events.send("listed")
    items[:] = [item for item in items if events.is_selected(item.nodeid)]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: Any) -> Wrapper:
    if not is_ours(item.config):
        yield
        return
    events.send("start", item.nodeid)
    check_honesty(item)
    outcome = yield
    check_honesty(item)
    if item.nodeid in verdicts and not outcome.excinfo:
        kind, message, details = verdicts.pop(item.nodeid)
        events.send_verdict(kind, item.nodeid, message, details)


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_call(item: Any) -> Wrapper:
    yield
    if is_ours(item.config):
        events.stop_if_output_is_closed()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Wrapper:
    report = (yield).get_result()
    error = call.excinfo
    if call.when == "setup":
        # A plug-in may try a test again.
        verdicts.pop(item.nodeid, None)
    if not is_ours(item.config) or (report.passed and call.when != "call"):
        return
    if report.passed:
        verdict = ("pass", "", "")
    elif "async def function" in str(report.longrepr) and "plugin" in str(report.longrepr):
        verdict = ("fault", "pytest has no plug-in for async tests", "")
    elif report.skipped and error and not error.errisinstance(Exception):
        is_students = events.is_students(error.tb)
        verdict = ("fail", "your code skipped the test", "") if is_students else ("skip", "", "")
    elif report.skipped:
        verdict = ("skip", "", "")
    elif error and error.typename == "FixtureLookupError":
        verdict = ("fault", f"pytest has no fixture {error.value.argname}", "")
    else:
        crash = getattr(report.longrepr, "reprcrash", None)
        message = crash.message if crash else report.longreprtext
        if error and error.errisinstance(SystemExit):
            message = events.summary(error.value)
        verdict = ("fail", message.split("\n")[0], report.longreprtext)
    # A failed subtest is not undone by its test.
    if verdicts.get(item.nodeid, ("pass",))[0] == "pass":
        verdicts[item.nodeid] = verdict
