"""The runtime of a traced Python program. It works as runtime.c does."""

from __future__ import annotations

import os
import sys

MOST_PRINTS = 20000
MOST_TESTS = 2000
MOST_WATCHED = 2000
MOST_ITEMS = 8
LONGEST_TEXT = 24
OUT_OF_STEPS = 113
SEQUENCES = {list: "[]", tuple: "()", set: "{}", dict: "{}"}

most_steps = flipped_site = steps = prints = tests = 0
has_events = watches = False
reached: set[int] = set()


def read_settings() -> None:
    global most_steps, flipped_site, has_events, watches
    most_steps, flipped_site = (
        int(os.environ.get(f"PATHGRADE_{name}", "0")) for name in ("STEPS", "FLIP")
    )
    has_events, watches = "PATHGRADE_EVENTS" in os.environ, "PATHGRADE_WATCH" in os.environ


def event(letter: str, subject: object) -> None:
    os.write(1, f"\036{letter}{subject}\037".encode(errors="replace"))


def at(site: int) -> bool:
    """Counts one step. It always returns True."""
    global steps
    steps += 1
    if steps == most_steps and has_events:
        reached.clear()
        event("w", 0)
    elif steps in (most_steps, 2 * most_steps):
        if has_events:
            event("x", 0)
        os._exit(OUT_OF_STEPS)
    if has_events and site not in reached:
        reached.add(site)
        event("r", site)
    if watches and steps <= MOST_WATCHED:
        event("s", site)
        show(sys._getframe(1).f_locals)
    return True


def test(site: int, condition: object) -> bool:
    """Reports a condition, and gives its opposite if it is the chosen one."""
    global tests
    value = bool(condition) != (site == flipped_site)
    tests += 1
    if has_events and tests <= MOST_TESTS:
        event("t" if value else "f", site)
    return value


def mark(site: int) -> None:
    """Marks the start of what a site prints, or with 0 its end."""
    global prints
    prints += 1
    if has_events and prints <= MOST_PRINTS:
        sys.stdout.flush()
        event("p", site)


def show(variables: dict[str, object]) -> None:
    fields = getattr(variables.get("self"), "__dict__", {})
    for name, value in [*variables.items(), *((f"self.{k}", v) for k, v in fields.items())]:
        text = None if name.startswith("__") else spelled(value, 2)
        if text is not None:
            event("v", f"{name}={text[:80]}{'...' * (len(text) > 80)}")


def spelled(value: object, depth: int) -> str | None:
    """None for an object of the student's own, because its `repr` is their code."""
    if type(value) is str:
        return repr(value[:LONGEST_TEXT]) + "..." * (len(value) > LONGEST_TEXT)
    if type(value) is int and value.bit_length() > 200:
        return "..."
    if value is None or type(value) in (bool, int, float):
        return repr(value)
    if type(value) not in SEQUENCES or not isinstance(value, (list, tuple, set, dict)):
        return None
    if depth == 0:
        return "..."
    items = []
    for item, _ in zip(value, range(MOST_ITEMS)):
        own = [item, value[item]] if isinstance(value, dict) else [item]
        items.append(": ".join(spelled(it, depth - 1) or "..." for it in own))
    if isinstance(value, set) and not value:
        return "set()"
    rest = ", ..." if len(value) > MOST_ITEMS else "," * (type(value) is tuple and len(value) == 1)
    start, end = SEQUENCES[type(value)][0], SEQUENCES[type(value)][1]
    return f"{start}{', '.join(items)}{rest}{end}"


read_settings()
