"""Finds code that makes a test pass without the work: by equalling everything, or by replacing
what the tests are checked with."""

from __future__ import annotations

import ast
import builtins
import contextlib
import itertools
import math
import operator
import sys

import pathgrade_events as events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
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
FAR_APART = (918273645, -192837465)
PLANTED: list[tuple[Any, Any]] = [(object(), object()), FAR_APART, (0.918, -0.192)]
PLANTED_SEQUENCES: list[tuple[Any, Any]] = [("planted", "not it"), ([918], [273, 645])]

originals: dict[tuple[Any, str], Any] = {}
reported: set[str] = set()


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
    code = getattr(type(value).__eq__, "__code__", None)
    if code is None or events.owner(code.co_filename) == "suite":
        return False
    pairs = PLANTED + [pair for pair in PLANTED_SEQUENCES if isinstance(value, type(pair[0]))]
    if events.owner(code.co_filename) == "machine" and not code.co_filename.startswith("<"):
        # The tests may use a library's loose values themselves.
        if type(value).__name__ == "_ANY":
            return not events.plan_has("word", "ANY")
        pairs = [FAR_APART] if type(value).__name__ == "ApproxScalar" else []
    for one, other in pairs:
        with contextlib.suppress(Exception):
            if (value == one) is True and (value == other) is True:
                return True
    return False


def is_near_everything(value: Any) -> bool:
    with contextlib.suppress(Exception):
        is_students = events.owner(origin(type(value).__sub__)) == "student"
        return is_students and all(abs(value - number) < 1 for number in FAR_APART)
    return False


def check_equality(one: Any, other: Any) -> None:
    for value in [*parts(one), *parts(other)]:
        why = f"its {type(value).__name__} is equal to everything"
        if not all(type(value) in map(type, parts(side)) for side in (one, other)):
            if equals_everything(value) or is_near_everything(value):
                report("cheat", why)
        # Between two objects of its own class, it may be an `__eq__` that is not written yet.
        elif equals_everything(value) and not type(value).__eq__.__code__.co_names:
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
        # As in `abs(found - 2.5) < 0.01`.
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id == "abs" and node.args:
            inside = node.args[0]
            if isinstance(inside, ast.BinOp):
                node.args[0] = self.call(inside, inside.op, inside.left, inside.right)
        return node


def watch_comparisons(tree: ast.AST) -> None:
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
