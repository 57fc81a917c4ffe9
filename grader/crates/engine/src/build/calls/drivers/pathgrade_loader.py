"""Loads the functions in a beginner's file, without the code that tries them out.

At first, a statement at the top runs only if it defines something, or sets up a name that a
function uses. A function that does not compile is replaced by one that raises its error.
"""

# Running any code, and surviving all that it raises, is this file's job.
# ruff: noqa: S102, BLE001

from __future__ import annotations

import builtins
import os
import sys
from types import CodeType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from collections.abc import Iterator
    from typing import Any
else:
    # Importing `ast` itself would take as long as all the rest of a call.
    import _ast as ast

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
HEADERS = ("def ", "async def ", "class ")
# Any other call of a module's function, such as `time.sleep(9)`, sets up nothing.
SETTINGS = ("seed", "setrecursionlimit", "append", "insert", "use")
MOST_CUTS = 50
MOST_PROMPTS = 100
FUTURE_ANNOTATIONS = 0x1000000

loaded: dict[str, ModuleType] = {}
# For each name that a failed statement should have set, the error.
failures: dict[str, BaseException] = {}
# The names that the suite's calls use. At the top of a file, a call of one only tries it out.
graded: set[str] = set()
# With "import" or "script", every statement at the top runs, as Python would run it.
top_level = "needed"
prompts = 0


def walk(node: ast.AST) -> Iterator[ast.AST]:
    unvisited: list[object] = [node]
    while unvisited:
        item = unvisited.pop()
        if isinstance(item, list):
            unvisited.extend(item)
        elif isinstance(item, ast.AST):
            yield item
            unvisited.extend(item.__dict__.values())


def names_in(node: ast.AST) -> set[str]:
    return {it.id for it in walk(node) if isinstance(it, ast.Name)}


def code_names(code: CodeType) -> set[str]:
    inner = [code_names(it) for it in code.co_consts if isinstance(it, CodeType)]
    return set(code.co_names).union(*inner)


def globals_of(statement: ast.AST, code: CodeType) -> set[str]:
    read: set[str] = set()
    for node in walk(statement):
        if isinstance(node, ast.Global):
            read.update(node.names)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            read.add(node.id)
    return code_names(code) & read


def root_name(node: ast.AST) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def changed_by(
    statement: ast.AST, functions: dict[str, ast.AST], modules: set[str], bound: set[str]
) -> set[str]:
    """The names whose values it may set or change. `*` stands for a setting of Python's own.

    A graded function's call counts only for names that are not `bound` at the top of the file.
    """
    changed: set[str] = set()
    is_function = isinstance(statement, DEFINITIONS)
    for node in walk(statement):
        if isinstance(node, ast.Global):
            changed.update(node.names)
        elif isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
            if not (is_function and isinstance(node, ast.Name)):
                changed.add(root_name(node))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            callee = node.value.func
            name, own = root_name(callee), set()
            if isinstance(callee, ast.Attribute) and name not in modules:
                own = {name}
            elif getattr(callee, "attr", name) in SETTINGS and name not in functions:
                changed.add("*")
            elif name in functions and "input" not in names_in(functions[name]):
                others = {other: it for other, it in functions.items() if other != name}
                own = changed_by(functions[name], others, modules, bound)
                own.update(root_name(argument) for argument in node.value.args)
            is_tried = getattr(callee, "attr", name) in graded
            changed |= own - bound if is_tried else own
    return changed - {""}


def defined_by(statement: ast.AST) -> set[str]:
    names = set()
    for node in walk(statement):
        if isinstance(node, IMPORTS):
            names.update([(it.asname or it.name).split(".")[0] for it in node.names])
        elif isinstance(node, DEFINITIONS):
            names.add(node.name)
    return names


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def compiles(lines: list[str]) -> bool:
    try:
        compile("if 1:\n" * (indent_of(lines[0]) > 0) + "\n".join(lines), "", "exec")
    except SyntaxError:
        return False
    return True


def block_at(lines: list[str], at: int) -> tuple[int, int]:
    """The lines of the method, or else of the statement at the top, that the line `at` is in."""
    start = at
    while start > 0 and not (is_code(lines[start]) and indent_of(lines[start]) == 0):
        start -= 1
    if lines[start].startswith("class "):
        methods = [n for n in range(start + 1, at + 1) if lines[n].lstrip().startswith(HEADERS)]
        outer = [n for n in methods if indent_of(lines[n]) <= indent_of(lines[methods[0]])]
        start = outer[-1] if outer else at
    end = start + 1
    while end < len(lines) and not (
        is_code(lines[end]) and indent_of(lines[end]) <= indent_of(lines[start])
    ):
        end += 1
    return start, end


def cut(lines: list[str], at: int, raises: str) -> None:
    """Takes out the block that has an error at the line `at`. No line changes its number."""
    start, end = block_at(lines, at)
    # An unfinished block is noticed only at the start of the next.
    if start == at and compiles(lines[start:end]):
        earlier = [n for n in range(at) if is_code(lines[n])]
        start, end = block_at(lines, earlier[-1] if earlier else at)
    indent = lines[start][: indent_of(lines[start])]
    words = lines[start].replace("(", " ").replace(":", " ").split()
    is_definition = len(words) > 1 and words[0] in ("def", "class") and words[1].isidentifier()
    stub = f"def {words[1]}(*_, **__): {raises}" if is_definition else "pass"
    is_stub = lines[start] == indent + stub or lines[start].endswith("#cut")
    # In a notebook, a cell that does not compile leaves an earlier definition in place.
    is_repeat = not indent and any(it.startswith(stub.split("*")[0]) for it in lines[:start])
    lines[start:end] = [""] * (end - start)
    if not is_stub and not is_repeat:
        lines[start] = f"{indent}{stub} #cut"


def parse(path: str, errors: list[SyntaxError]) -> ast.Module:
    with open(path, "rb") as file:
        source: bytes | str = file.read()
    for _ in range(MOST_CUTS):
        try:
            tree = compile(source, path, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
            assert isinstance(tree, ast.Module)
            compile(tree, path, "exec", dont_inherit=True)
            return tree
        except SyntaxError as error:
            text = source.decode(errors="replace") if isinstance(source, bytes) else source
            lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            at = min(error.lineno or 1, len(lines)) - 1
            cut(lines, at, f"raise __errors__[{len(errors)}]")
            errors.append(error)
            source = "\n".join(lines)
    raise errors[0]


def steps_of(
    tree: ast.Module, path: str, wanted: set[str] | None
) -> list[tuple[ast.AST, CodeType]]:
    """The statements to run. `wanted` are the names that a call needs, or None for all."""
    futures = [
        it for it in tree.body if isinstance(it, ast.ImportFrom) and it.module == "__future__"
    ]
    flags = FUTURE_ANNOTATIONS if futures else 0
    steps: list[tuple[ast.AST, CodeType]] = [
        (it, compile(ast.Module([it], []), path, "exec", flags, dont_inherit=True))
        for it in tree.body
    ]
    if top_level != "needed":
        return steps
    functions: dict[str, ast.AST] = {
        it.name: it for it in tree.body if isinstance(it, ast.FunctionDef)
    }
    modules = {name for it in tree.body if isinstance(it, ast.Import) for name in defined_by(it)}
    needed = {"*", *(wanted or ())}
    kept = {n for n, (it, _) in enumerate(steps) if isinstance(it, DEFINITIONS + IMPORTS)}
    needed.update(*[globals_of(*steps[n]) for n in kept])
    bound = {it.name for it in tree.body if isinstance(it, DEFINITIONS)}
    for it in tree.body:
        if isinstance(it, (ast.Assign, ast.AnnAssign)):
            bound |= changed_by(it, {}, set(), set())
    others = {
        n: changed_by(it, functions, modules, bound) | ({"*"} if defined_by(it) else set())
        for n, (it, _) in enumerate(steps)
        if n not in kept and "input" not in steps[n][1].co_names
    }
    while True:
        more = [
            n for n, changed in others.items() if changed & needed or (changed and wanted is None)
        ]
        if not more:
            return [steps[n] for n in sorted(kept)]
        for n in more:
            del others[n]
            kept.add(n)
            needed |= globals_of(*steps[n])


def no_input(_prompt: object = "") -> str:
    """Ends a loop that would ask for ever."""
    global prompts
    prompts += 1
    if prompts > MOST_PROMPTS:
        os._exit(1)
    raise EOFError("EOF when reading a line")


def run(module: ModuleType, path: str, wanted: set[str] | None) -> None:
    scope = vars(module)
    scope["__file__"] = path
    loaded[path] = module
    tree = parse(path, scope.setdefault("__errors__", []))
    if "PATHGRADE_REVERSE_SETS" in os.environ:
        __import__("pathgrade_sets").reverse(tree, scope)
    for statement, code in steps_of(tree, path, wanted):
        before = {name: scope.get(name, getattr(builtins, name, None)) for name in code.co_names}
        try:
            exec(code, scope)
        except BaseException as error:
            for name in defined_by(statement) | changed_by(statement, {}, set(), set()):
                failures[name] = error
        # As after `total = total([1, 2])`, or `max = 9`.
        for name, old in before.items():
            if (
                callable(old)
                and not callable(scope.get(name, old))
                and is_called(tree, name, wanted)
            ):
                scope[name] = old


def is_called(tree: ast.Module, name: str, wanted: set[str] | None) -> bool:
    calls = [it.func for it in walk(tree) if isinstance(it, ast.Call)]
    return name in (wanted or ()) or any(isinstance(it, ast.Name) and it.id == name for it in calls)


def load(path: str, wanted: set[str]) -> ModuleType:
    path = os.path.abspath(path)
    if path not in loaded:
        folder, file = os.path.split(path)
        sys.path.insert(0, folder)
        module = ModuleType(os.path.splitext(file)[0].strip("_"))
        sys.modules.setdefault(module.__name__, module)
        if top_level != "needed":
            vars(builtins)["input"] = no_input
        if top_level == "script":
            module.__name__ = "__main__"
            sys.modules["__main__"] = module
        run(module, path, wanted)
    return loaded[path]


class Importer:
    """Loads each of the student's own modules in the same way."""

    def __init__(self) -> None:
        self.top = os.getcwd()

    def find_spec(self, name: str, folders: Any, _target: object = None) -> Any:
        for folder in folders or sys.path:
            path = os.path.abspath(os.path.join(folder, name.split(".")[-1] + ".py"))
            is_own = path.startswith(self.top + os.sep) and "/." not in path[len(self.top) :]
            if is_own and os.path.isfile(path):
                spec: Any = type(sys.__spec__)
                return spec(name, self, origin=path)
        return None

    def create_module(self, _spec: object) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        run(module, module.__spec__.origin, None)
