"""Gives the reference's sets another order, to show an answer that depends on theirs."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any


class Backwards(set):  # type: ignore[type-arg]
    def __iter__(self) -> Iterator[Any]:
        yield from list(super().__iter__())[::-1]

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}" if self else "set()"


def backwards(value: object) -> object:
    return Backwards(value) if type(value) is set else value


class Wrapper(ast.NodeTransformer):
    """Wraps each expression that makes a new set."""

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        callee = node.func if isinstance(node, ast.Call) else None
        name = getattr(callee, "id", getattr(callee, "attr", ""))
        is_new = name in ("set", "union", "intersection", "difference", "symmetric_difference")
        is_joined = isinstance(node, ast.BinOp) and isinstance(
            node.op, (ast.BitAnd, ast.BitOr, ast.BitXor, ast.Sub)
        )
        if not (is_new or is_joined or isinstance(node, (ast.Set, ast.SetComp))):
            return node
        assert isinstance(node, ast.expr)
        return ast.copy_location(ast.Call(ast.Name("_backwards", ast.Load()), [node], []), node)


def reverse(tree: ast.Module, scope: dict[str, Any]) -> None:
    scope["_backwards"] = backwards
    ast.fix_missing_locations(Wrapper().visit(tree))
