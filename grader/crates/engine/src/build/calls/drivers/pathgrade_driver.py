"""Makes one call, and reports what it did. engine/src/calls/reply.rs describes the events.

The arguments are how much of a file's top level runs, the student's main file, and then
`NAME=FILE` for each name that calls use.
"""

# Running any code, and surviving all that it raises, is this file's job.
# ruff: noqa: S102, BLE001

from __future__ import annotations

import builtins
import os
import sys

import pathgrade_loader as loader
from pathgrade_values import Speller

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from types import FrameType, ModuleType
    from typing import Any, TextIO
else:
    import _ast as ast

CALL = "<call>"
EVENTS = os.fdopen(os.dup(1), "wb")
STDOUT = sys.stdout
TOP = os.getcwd() + os.sep


def emit(word: str, payload: str = "") -> None:
    if not STDOUT.closed:
        STDOUT.flush()
    EVENTS.write(f"\x1dpathgrade {word} {payload}\n".encode())
    EVENTS.flush()


def evaluate(node: ast.expr, scope: dict[str, Any]) -> Any:
    return eval(compile(ast.Expression(node), CALL, "eval", dont_inherit=True), scope)


def execute(statement: ast.stmt, scope: dict[str, Any]) -> None:
    exec(compile(ast.Module([statement], []), CALL, "exec", dont_inherit=True), scope)


def call_and_watch(call: ast.Call, scope: dict[str, Any]) -> object:
    """Makes the call, and reports each argument that it changes."""
    function = evaluate(call.func, scope)
    arguments = [evaluate(argument, scope) for argument in call.args]
    keywords = {str(it.arg): evaluate(it.value, scope) for it in call.keywords}
    watched = [
        (place, value, Speller(drains=False).spell(value))
        for place, value in enumerate([*arguments, *keywords.values()])
        if isinstance(value, (list, tuple, dict, set, bytearray)) or type(value).__name__ == "deque"
    ]
    scope["__call__"] = (function, arguments, keywords)
    result = eval(compile("__call__[0](*__call__[1], **__call__[2])", CALL, "eval"), scope)
    for place, value, before in watched:
        speller = Speller(drains=False)
        after = speller.spell(value)
        if before.startswith("unreadable"):
            emit("unwatched")
        elif after != before and not speller.opaque:
            emit("changes", f"({place}, {after})")
    return result


def run_statement(source: str, scope: dict[str, Any]) -> None:
    tree = compile(source, CALL, "exec", ast.PyCF_ONLY_AST)
    assert isinstance(tree, ast.Module)
    statement = tree.body[0]
    if not isinstance(statement, (ast.Expr, ast.Assign)):
        return execute(statement, scope)
    node = statement.value
    if isinstance(node, ast.Call) and not is_starred(node):
        value = call_and_watch(node, scope)
    else:
        value = evaluate(node, scope)
    if isinstance(statement, ast.Assign):
        scope["__value__"] = value
        statement.value = ast.Name("__value__", ast.Load(), lineno=1, col_offset=0)
        return execute(statement, scope)
    speller = Speller(drains=True)
    emit("returns", speller.spell(value))
    if speller.opaque:
        emit("opaque", ascii(speller.opaque))


def is_starred(call: ast.Call) -> bool:
    has_star = any(isinstance(argument, ast.Starred) for argument in call.args)
    return has_star or any(keyword.arg is None for keyword in call.keywords)


class Transcript:
    """Stands in for stdout, and keeps what a doctest's example prints by itself."""

    def __init__(self, stdout: TextIO) -> None:
        self.stdout = stdout
        self.own: list[str] = []

    def write(self, text: str) -> int:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code.co_filename not in loader.loaded:
            frame = frame.f_back
        if frame is None:
            self.own.append(text)
        return self.stdout.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stdout, name)


def honest(value: Any) -> Any:
    """An example such as `f(1) == 2` holds its answer, and such a value would pass it."""
    try:
        is_dishonest = (value == object()) is True
    except Exception:
        is_dishonest = False
    if is_dishonest and type(value).__module__ != "unittest.mock":
        raise AssertionError("this value says that it is equal to everything")
    return value


def run_example(source: str, scope: dict[str, Any], own: ModuleType) -> None:
    tree = compile(source + "\n", CALL, "single", ast.PyCF_ONLY_AST)
    assert isinstance(tree, ast.Interactive)
    for node in list(loader.walk(tree)):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.Eq, ast.In)):
            node.left, node.comparators[0] = guarded(node.left), guarded(node.comparators[0])
        elif isinstance(node, ast.ImportFrom):
            stand_in(own, node.module or "")
        elif isinstance(node, ast.Import):
            for alias in node.names:
                stand_in(own, alias.name)
    transcript = Transcript(STDOUT)
    sys.stdout = transcript
    try:
        exec(compile(tree, CALL, "single", dont_inherit=True), scope)
    finally:
        emit("shows", ascii("".join(transcript.own)[:1_000_000]))


def guarded(node: ast.expr) -> ast.expr:
    name = ast.Name("__honest__", ast.Load(), lineno=1, col_offset=0)
    return ast.Call(name, [node], [], lineno=1, col_offset=0)


def stand_in(own: ModuleType, name: str) -> None:
    """A doctest may import the student's work under the name that the handout gave its file."""
    if name.isidentifier() and name not in sys.modules:
        from importlib.util import find_spec

        if name == os.environ.get("PATHGRADE_MODULE") or find_spec(name) is None:
            sys.modules[name] = own


def place_of(error: BaseException) -> tuple[str, int]:
    """The student's innermost line that it passed through."""
    place = ("", 0)
    trace = error.__traceback__
    while trace:
        file = trace.tb_frame.f_code.co_filename
        if file in loader.loaded:
            place = (file[len(TOP) :], trace.tb_lineno or 0)
        trace = trace.tb_next
    return place


def report(error: BaseException, homes: dict[str, str]) -> None:
    message = str(error)
    quoted = message.split("'")[-2] if message.count("'") >= 2 else ""
    if type(error) is NameError and quoted in loader.failures:
        return report(loader.failures.pop(quoted), homes)
    file, line = place_of(error)
    if isinstance(error, SyntaxError) and error.filename in loader.loaded:
        file, line = error.filename[len(TOP) :], error.lineno or 1
        return emit("broken", ascii((f"{type(error).__name__}: {error.msg}", file, line)))
    kinds = []
    for kind in type(error).__mro__:
        kinds.append(kind.__name__)
        if sys.modules.get(kind.__module__) not in [None, *loader.loaded.values()]:
            break
    emit("raises", ascii((kinds, message[:2000], file, line)))
    if file:
        return None
    callee, _, complaint = message.partition("() ")
    if isinstance(error, TypeError) and complaint.startswith(("takes", "missing", "got")):
        name = callee.replace(".__init__", "").split(".")[-1]
        emit("unusable", ascii((name, "parameters")))
    elif isinstance(error, ImportError) and message.startswith("cannot import name"):
        emit("unusable", ascii((message.split("'")[1], "")))
    elif quoted and is_about_a_name(error, quoted in homes):
        emit("unusable", ascii((quoted, "")))


def is_about_a_name(error: BaseException, is_wanted: bool) -> bool:
    if isinstance(error, AttributeError):
        return "has no attribute" in str(error) and "'NoneType'" not in str(error)
    return isinstance(error, NameError) and is_wanted


def main() -> None:
    with open(
        os.path.join(os.path.dirname(__file__), "call"), encoding="utf-8", newline=""
    ) as file:
        mode, *sources = file.read().split("\0")
    top_level, first, *pairs = sys.argv[1:]
    loader.top_level = os.environ.get("PATHGRADE_TOP_LEVEL", top_level)
    del sys.argv[1:]
    homes = dict(pair.split("=", 1) for pair in pairs)
    loader.graded.update(os.environ["PATHGRADE_CALLED"].split())
    sys.meta_path.insert(0, loader.Importer())
    sys.path.insert(0, TOP)
    scope: dict[str, Any] = {"__name__": "__main__", "__honest__": honest}
    try:
        own = loader.load(first, set(homes))
        if mode == "doctest":
            scope = {**vars(own), **scope}
        for name, path in homes.items():
            module = loader.load(path, set(homes))
            if name in vars(module):
                scope[name] = vars(own)[name] = vars(module)[name]
        # Python's own `max` must not stand in for one that the student was to write.
        required = os.environ["PATHGRADE_REQUIRED"].split()
        if any(name not in scope and hasattr(builtins, name) for name in required):
            scope["__builtins__"] = {k: v for k, v in vars(builtins).items() if k not in required}
    except SyntaxError as error:
        emit("start")
        report(error, homes)
        sources = []
    for source in sources:
        emit("start")
        try:
            run_example(source, scope, own) if mode == "doctest" else run_statement(source, scope)
        except BaseException as error:
            report(error, homes)
    emit("end")
    # A thread that the student's code started must not keep the call open.
    os._exit(0)
