"""Spells a value as a literal. The student's own `==` is never asked anything."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

MOST_ITEMS = 200_000
MOST_CHARACTERS = 2_000_000
DEEPEST = 100
TOO_LARGE = "is endless or too large"


class Unreadable(BaseException):
    """Its argument completes the words "a value that"."""


class Speller:
    def __init__(self, drains: bool) -> None:
        self.drains = drains
        self.items = 0
        self.characters = 0
        self.around: list[int] = []
        # The class of an object whose fields are its own business, if there was one.
        self.opaque = ""

    def spell(self, value: object) -> str:
        try:
            return self.any(value)
        except Unreadable as why:
            return f"unreadable({why.args[0]!r})"

    def count(self, items: int, characters: int) -> None:
        self.items += items
        self.characters += characters
        if self.items > MOST_ITEMS or self.characters > MOST_CHARACTERS:
            raise Unreadable(TOO_LARGE)

    def any(self, value: Any) -> str:
        text = scalar(value)
        self.count(1, len(text) + 2)
        if text:
            return text
        if id(value) in self.around:
            raise Unreadable("contains itself")
        if len(self.around) == DEEPEST:
            raise Unreadable("is nested too deeply")
        self.around.append(id(value))
        text = self.compound(value)
        self.around.pop()
        return text

    def each(self, values: Iterable[object]) -> str:
        return "".join([self.any(value) + "," for value in values])

    def compound(self, value: Any) -> str:
        kind = type(value)
        if isinstance(value, (list, tuple, set, frozenset, dict)) and len(value) > MOST_ITEMS:
            raise Unreadable(TOO_LARGE)
        if isinstance(value, list) or kind.__name__ == "deque":
            return f"[{self.each(value)}]"
        if isinstance(value, tuple):
            return f"({self.each(value)})"
        if isinstance(value, (set, frozenset)):
            return f"{{{self.each(value)}}}" if value else "set()"
        if isinstance(value, dict):
            pairs = [f"{self.any(key)}:{self.any(item)}," for key, item in value.items()]
            return f"{{{''.join(pairs)}}}"
        if kind.__module__ == "numpy":
            return self.any(value.tolist())
        is_view = isinstance(value, range) or kind.__name__.startswith(("dict_", "odict_"))
        if is_view or (self.drains and hasattr(kind, "__next__")):
            return f"iter([{self.each(value)}])"
        return self.instance(value)

    def instance(self, value: Any) -> str:
        kind = type(value)
        name = kind.__name__ if kind.__name__.isidentifier() else "object"
        if hasattr(kind, "_member_map_"):
            return f"{name}({self.any(value.name)})"
        if kind.__module__ in ("fractions", "decimal", "datetime") or isinstance(
            value, (bytes, bytearray, complex)
        ):
            is_decimal = kind.__module__ == "decimal"
            return (
                f"{name}({self.any(format(value.normalize(), 'f') if is_decimal else str(value))})"
            )
        fields = list(getattr(kind, "__dataclass_fields__", ()))
        if not fields:
            self.opaque = name
            fields = [*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ())]
        public = [it for it in fields if it.isidentifier() and it[0] != "_" and hasattr(value, it)]
        return f"{name}({''.join([f'{it}={self.any(getattr(value, it))},' for it in public])})"


def scalar(value: object) -> str:
    """Empty for any other value."""
    if value is None or value is True or value is False:
        return repr(value)
    if isinstance(value, str):
        if len(value) > MOST_CHARACTERS:
            raise Unreadable(TOO_LARGE)
        return ascii(str.__str__(value))
    if isinstance(value, int):
        if value.bit_length() > 10_000:
            if value.bit_length() > 400_000:
                raise Unreadable(TOO_LARGE)
            if hasattr(sys, "set_int_max_str_digits"):
                sys.set_int_max_str_digits(0)
        return int.__repr__(value)
    if isinstance(value, float):
        text = float.__repr__(value)
        return text if text[-1].isdigit() else f"float({text!r})"
    return ""
