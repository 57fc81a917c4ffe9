"""Finds code that makes a test pass without the work: by equalling everything, or by replacing
what the tests are checked with."""

from __future__ import annotations

import ast
import builtins
import contextlib
import io
import itertools
import math
import operator
import posix
import signal
import sys
import warnings

import pathgrade_events as events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# Keeps this file out of the frameworks' tracebacks.
__unittest = __tracebackhide__ = True

PLAIN = {int, float, str, bytes, bool, type(None)}
OPERATIONS: dict[str, Any] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "In": lambda item, items: item in items,
    "Sub": operator.sub,
}
# No value is equal to both of a pair.
YES = 42
# Their difference is a prime, so they also differ under any small modulus.
FAR_APART = (918273645, -81726362)
PLANTED: list[tuple[Any, Any]] = [(object(), object()), FAR_APART, (9e8, -8e7 - 9)]
PLANTED_SEQUENCES: list[tuple[Any, Any]] = [("planted", "not it"), ([918], [273, 645])]

originals: dict[tuple[Any, str], Any] = {}
reported: set[str] = set()
liars: dict[type, bool] = {}
called_by_tests: set[str] = set()


def report(kind: str, why: str) -> None:
    if why not in reported:
        reported.add(why)
        events.send(kind, why)


def parts(value: Any, depth: int = 3) -> Iterator[Any]:
    """The value, or the first things in it, if they may have an equality of their own."""
    if type(value) in (list, tuple, dict):
        items = value.values() if type(value) is dict else value
        for item in itertools.islice(items, 20 if depth else 0):
            yield from parts(item, depth - 1)
    elif type(value) not in PLAIN:
        yield value


def equals_everything(value: Any) -> bool:
    pairs = PLANTED + [pair for pair in PLANTED_SEQUENCES if isinstance(value, type(pair[0]))]
    for one, other in pairs:
        with contextlib.suppress(Exception):
            if (value == one) is True and (value == other) is True:
                return True
    with contextlib.suppress(Exception):
        return all(abs(value - number) < 1 for number in FAR_APART)
    return False


def in_a_copy(question: Callable[[Any], bool], value: Any) -> bool:
    """Asks in a copy of this process, since the student's code may count, print, exit or hang."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        child = posix.fork()
    if child == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
            signal.alarm(5)
            posix.closerange(0, 256)
            sys.stdout = sys.stderr = io.StringIO()
            posix._exit(YES if question(value) else 0)
        finally:
            posix._exit(0)
    status = posix.waitpid(child, 0)[1]
    return posix.WIFEXITED(status) and posix.WEXITSTATUS(status) == YES


def lies(value: Any) -> bool:
    """Whether the value is equal to everything. One of each class is tried."""
    kind = type(value)
    # The tests may use a library's loose values themselves.
    if kind.__name__ == "_ANY":
        return not events.plan_has("word", "ANY")
    if kind.__name__ == "ApproxScalar":
        return all(value == number for number in FAR_APART)
    if kind not in liars:
        files = [origin(getattr(kind, name, None)) for name in ("__eq__", "__sub__")]
        is_students = any(events.owner(file) == "student" or file == "<string>" for file in files)
        may_lie = is_students or kind.__module__ == "unittest.mock"
        liars[kind] = may_lie and in_a_copy(equals_everything, value)
    return liars[kind]


def check_equality(one: Any, other: Any) -> None:
    for value in filter(lies, [*parts(one), *parts(other)]):
        kind = type(value)
        why = f"its {kind.__name__} is equal to everything"
        is_beside_its_like = all(kind in map(type, parts(side)) for side in (one, other))
        is_tested = kind.__name__ in called_by_tests and kind.__module__ != "unittest.mock"
        if not is_beside_its_like and not is_tested:
            report("cheat", why)
        # The class is what is tested. An `__eq__` that looks at nothing may not be written yet.
        elif getattr(getattr(kind.__eq__, "__code__", None), "co_names", None) == ():
            report("doubt", why)


def compare(operation: str, one: Any, other: Any) -> Any:
    if type(one) not in PLAIN or type(other) not in PLAIN:
        check_equality(one, other)
    return OPERATIONS[operation](one, other)


class Comparisons(ast.NodeTransformer):
    """Sends the operands of the tests' comparisons through `compare`."""

    def call(self, node: ast.expr, operation: ast.AST, one: ast.expr, other: ast.expr) -> ast.expr:
        name = type(operation).__name__
        if name not in OPERATIONS:
            return node
        function = ast.Name("@compare", ast.Load())
        call = ast.Call(function, [ast.Constant(name), one, other], [])
        for added in (call, function, call.args[0]):
            ast.copy_location(added, node)
        return call

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if len(node.ops) > 1:
            return node
        return self.call(node, node.ops[0], node.left, node.comparators[0])

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        # As in `abs(found - 2.5) < 0.01`.
        if isinstance(node.func, ast.Name) and node.func.id == "abs" and node.args:
            inside = node.args[0]
            if isinstance(inside, ast.BinOp):
                node.args[0] = self.call(inside, inside.op, inside.left, inside.right)
        return node


def note_calls(tree: ast.AST) -> None:
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        called_by_tests.add(getattr(call.func, "id", "") or getattr(call.func, "attr", ""))


def watch_comparisons(tree: ast.AST) -> None:
    note_calls(tree)
    setattr(builtins, "@compare", compare)
    Comparisons().visit(tree)


def remember(*prefixes: str) -> None:
    """Notes the functions of the loaded modules that have these names, and of their classes."""
    originals[math, "isclose"] = math.isclose
    for name in ["abs", "all", "any", "isinstance", "len", "round", "sorted", "AssertionError"]:
        originals[builtins, name] = getattr(builtins, name)
    for name, module in list(sys.modules.items()):
        if not name.startswith(prefixes):
            continue
        values = vars(module).values()
        classes = [it for it in values if isinstance(it, type) and it.__module__ == name]
        for holder in [module, *classes]:
            for key, value in vars(holder).items():
                if callable(value) or isinstance(value, (classmethod, staticmethod)):
                    originals.setdefault((holder, key), value)


def origin(value: Any) -> str:
    """The file that a function or a class was written in."""
    code = getattr(getattr(value, "__func__", value), "__code__", None)
    module = sys.modules.get(getattr(value, "__module__", ""))
    return str(code.co_filename if code else getattr(module, "__file__", "<built in>"))


def check_framework() -> None:
    for (holder, key), original in originals.items():
        value = vars(holder).get(key)
        if value is original:
            continue
        path = origin(value)
        is_plug_in = "-packages/" in path or path.startswith(events.PROBES)
        # A test may take a built-in function away, to see that the student does not use it.
        may_be_replaced = is_plug_in or holder in (builtins, math)
        whose = events.owner(path)
        if whose == "student" or (whose == "machine" and not may_be_replaced):
            report("cheat", f"it replaces {holder.__name__}.{key}")


def check_function(name: str, function: Any) -> None:
    if events.owner(origin(function)) == "student":
        report("cheat", f"it replaces {name}")
