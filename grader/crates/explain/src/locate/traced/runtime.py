"""The runtime of a traced Python program. It works as runtime.c does."""

import os
import sys

MOST_PRINTS = 20000
OUT_OF_STEPS = 113
MOST_STEPS = int(os.environ.get("PATHGRADE_STEPS", "0"))
HAS_EVENTS = "PATHGRADE_EVENTS" in os.environ

steps = 0
prints = 0
reached: "set[int]" = set()


def event(letter: str, site: int) -> None:
    os.write(1, f"\036{letter}{site}\037".encode())


def at(site: int) -> bool:
    """Counts one step. It always returns True."""
    global steps
    steps += 1
    if steps == MOST_STEPS and HAS_EVENTS:
        reached.clear()
        event("w", 0)
    elif steps in (MOST_STEPS, 2 * MOST_STEPS):
        if HAS_EVENTS:
            event("x", 0)
        os._exit(OUT_OF_STEPS)
    if HAS_EVENTS and site not in reached:
        reached.add(site)
        event("r", site)
    return True


def mark(site: int) -> None:
    """Marks the start of what a site prints, or with 0 its end."""
    global prints
    prints += 1
    if HAS_EVENTS and prints <= MOST_PRINTS:
        sys.stdout.flush()
        event("p", site)
