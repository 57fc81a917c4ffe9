"""Prints, as JSON, what each Python file named on the command line does. None of them is run."""

import ast
import json
import sys
import warnings

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def is_guard(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.If):
        return False
    names = (node.id for node in ast.walk(statement.test) if isinstance(node, ast.Name))
    return "__name__" in names


def has_effect(statement: ast.stmt) -> bool:
    if isinstance(statement, DEFINITIONS):
        return False
    return any(isinstance(node, ast.Call) for node in ast.walk(statement))


def is_action(statement: ast.stmt) -> bool:
    return has_effect(statement) and not isinstance(statement, (ast.Assign, ast.AnnAssign))


def imported_names(tree: ast.Module) -> "list[str]":
    names = []
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            names += [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return [part for name in names for part in name.split(".")]


def inspect(path: str) -> "dict[str, object]":
    tree = ast.parse("")
    error = None
    with open(path, "rb") as file:
        source = file.read()
    try:
        # Only compiling finds errors such as a `return` outside a function.
        compile(source, path, "exec", dont_inherit=True)
        tree = ast.parse(source)
    except SyntaxError as fault:
        error = [f"{type(fault).__name__}: {fault.msg}", max(fault.lineno or 1, 1)]
    except (ValueError, RecursionError, MemoryError) as fault:
        error = [f"{type(fault).__name__}: {fault}", 1]
    return {
        "error": error,
        "has_guard": any(is_guard(statement) for statement in tree.body),
        "has_effects": any(has_effect(statement) for statement in tree.body),
        "has_actions": any(is_action(statement) for statement in tree.body),
        "imports": imported_names(tree),
        "has_relative_import": any(
            isinstance(node, ast.ImportFrom) and node.level > 0 for node in ast.walk(tree)
        ),
    }


warnings.simplefilter("ignore")
json.dump([inspect(path) for path in sys.argv[1:]], sys.stdout)
