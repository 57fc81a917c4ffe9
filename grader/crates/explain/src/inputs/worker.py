"""Runs a generator many times, with a `random` module whose draws are recorded and can be replayed.

Usage: worker.py GENERATOR. Each line on stdin is a request in JSON, and gets one line of reply.
Each run has new globals, and imports the suite's own modules afresh.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import itertools
import json
import math
import os
import random
import signal
import sys
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Sequence
from types import CodeType, FrameType, ModuleType
from typing import IO, Any, NoReturn

TrueRandom = random.Random
FRACTION_BITS = 53
# The grader reads a draw as a 128-bit number. A wider range takes several draws.
WIDEST_DRAW = 2**100
# How many of the generator's calls, from the innermost, tell one place from another.
SITE_DEPTH = 3
# A loop that rejects repeats ends only if draws begin to vary after this many.
DRAWS_BEFORE_WIDENING = 8
CPU_SECONDS = 10
WALL_SECONDS = 120
LARGEST_INPUT = 32 << 20

request: dict[str, Any] = {}
chance = TrueRandom()
replayed: dict[int, deque[int]] = {}
recorded: list[tuple[int, int, int, int]] = []
fresh_draws: Counter[int] = Counter()
# From a stream's state and a range, to the value that was drawn and the next state.
streams: dict[tuple[object, int, int], tuple[int, int]] = {}
new_states = itertools.count()
calls = 0
errors: list[str] = []


class Stopped(BaseException):
    """Ends a run that would never end."""


def stop(why: str) -> NoReturn:
    if errors:
        # The generator caught the first `Stopped`, and went on.
        print(why, file=sys.stderr, flush=True)
        os._exit(1)
    errors.append(why)
    raise Stopped


def call_site() -> int:
    """A number for the place in the generator that is drawing."""
    places: list[tuple[int, int]] = []
    frame: FrameType | None = sys._getframe()
    while frame is not None and len(places) < SITE_DEPTH:
        if frame.f_globals is not globals() and frame.f_globals is not vars(random):
            places.append((frame.f_code.co_firstlineno, frame.f_lasti))
        frame = frame.f_back
    return hash(tuple(places)) & 0xFFFFFFFF


def fresh_value(site: int, low: int, high: int, is_fraction: bool) -> int:
    style = request["style"]
    fresh_draws[site] += 1
    if isinstance(style, dict) and (not is_fraction or style["within"] == 0):
        simplest = min(max(0, low), high)
        widening = fresh_draws[site] // DRAWS_BEFORE_WIDENING
        if not (is_fraction and widening):
            spread = style["within"] + widening
            return chance.randint(max(low, simplest - spread), min(high, simplest + spread))
    if style == "edges" and not is_fraction and chance.random() < 0.4:
        earlier = [draw[3] for draw in recorded[-4:] if low <= draw[3] <= high]
        return chance.choice([low, high, min(max(0, low), high), *earlier])
    return chance.randint(low, high)


def record_draw(low: int, high: int, is_fraction: bool) -> int:
    site = call_site()
    if replayed.get(site):
        value = min(max(replayed[site].popleft(), low), high)
    else:
        value = fresh_value(site, low, high, is_fraction)
    recorded.append((site, low, high, value))
    return value


class RecordedRandom(TrueRandom):
    """Two streams with the same seed give the same values, as a generator may rely on."""

    def seed(self, a: object = None, version: int = 2) -> None:
        self.state: object = next(new_states) if a is None else repr(a)
        self.gauss_next = None

    def getstate(self) -> Any:
        return self.state, self.gauss_next

    def setstate(self, state: Any) -> None:
        self.state, self.gauss_next = state

    def draw(self, low: int, high: int, is_fraction: bool = False) -> int:
        global calls
        calls += 1
        if calls > request["most_draws"]:
            stop(f"it did not end within {request['most_draws']} random draws")
        if low > high:
            raise ValueError("empty range for a random draw")
        if max(-low, high) > WIDEST_DRAW:
            offset = 0
            for _ in range((high - low).bit_length() // 64 + 1):
                offset = offset << 64 | self.draw(0, 2**64 - 1)
            return low + offset % (high - low + 1)
        key = (self.state, low, high)
        if key not in streams:
            streams[key] = (record_draw(low, high, is_fraction), next(new_states))
        value, self.state = streams[key]
        return value

    def draw_index(self, population: Sequence[Any]) -> int:
        """In a range of numbers, the simplest index is that of the one nearest to zero."""
        zero = 0
        if isinstance(population, range) and population:
            size = (population[-1] - population.start) // population.step + 1
            zero = min(max(0, -population.start // population.step), size - 1)
        else:
            size = len(population)
        return zero + self.draw(-zero, size - 1 - zero)

    def random(self) -> float:
        return math.ldexp(self.draw(0, 2**FRACTION_BITS - 1, True), -FRACTION_BITS)

    def getrandbits(self, k: int) -> int:
        return self.draw(0, (1 << k) - 1)

    def _randbelow(self, n: int) -> int:
        return self.draw(0, n - 1)

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        numbers = range(int(start)) if stop is None else range(int(start), int(stop), int(step))
        if numbers.step == 1:
            return self.draw(numbers.start, numbers.stop - 1)
        return numbers[self.draw_index(numbers)]

    def uniform(self, a: float, b: float) -> float:
        low, high = sorted([a, b])
        if not low < 0 < high:
            nearer, further = sorted([a, b], key=abs)
            return nearer + (further - nearer) * self.random()
        unit = math.ldexp(high - low, -FRACTION_BITS)
        steps = self.draw(math.ceil(low / unit), math.floor(high / unit), True)
        return min(max(steps * unit, low), high)

    def choice(self, seq: Any) -> Any:
        if len(seq) == 0:
            raise IndexError("cannot choose from an empty sequence")
        return seq[self.draw_index(seq)]

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> Any:
        if weights is None and cum_weights is None:
            return [self.choice(population) for _ in range(k)]
        return super().choices(population, weights, cum_weights=cum_weights, k=k)

    def sample(self, population: Any, k: int, **options: Any) -> Any:
        """Takes the next free item after each draw, so one draw does not change the others' items."""
        if options or not isinstance(population, Sequence) or not 0 <= k <= len(population):
            return super().sample(population, k, **options)
        next_free: dict[int, int] = {}
        chosen = []
        for _ in range(k):
            draws_before = len(recorded)
            path = [self.draw_index(population)]
            while path[-1] in next_free:
                path.append(next_free[path[-1]])
            next_free.update(dict.fromkeys(path, (path[-1] + 1) % len(population)))
            chosen.append(population[path[-1]])
            if len(recorded) > draws_before:
                site, low, high, _ = recorded[-1]
                recorded[-1] = (site, low, high, low + path[-1])
        return chosen

    def shuffle(self, x: Any) -> None:
        for index, item in enumerate(self.sample(list(x), len(x))):
            x[index] = item


def replace_random() -> None:
    shared = RecordedRandom()
    for name in random.__all__:
        if name in ("Random", "SystemRandom"):
            setattr(random, name, RecordedRandom)
        else:
            setattr(random, name, getattr(shared, name))


def run_script(code: CodeType) -> None:
    """Runs the generator as Python would, up to the last flush of its output."""
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = code.co_filename
    sys.argv = [code.co_filename, *request["args"]]
    stdout = sys.stdout = io.TextIOWrapper(open(1, "wb", closefd=False), "utf-8")  # noqa: SIM115
    try:
        exec(code, vars(script))  # noqa: S102
    except SystemExit as ending:
        if ending.code:
            errors.append(f"it exited with {ending.code!r}")
    except BaseException as error:  # noqa: BLE001
        errors.append(f"{type(error).__name__}: {error}")
    for thread in threading.enumerate():
        if thread is not threading.current_thread() and not thread.daemon:
            thread.join()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, stdout, sys.__stdout__):
        # One that is closed or detached has been flushed.
        with contextlib.suppress(ValueError, OSError, AttributeError):
            stream.flush()  # type: ignore[union-attr]
    sys.stdout = sys.__stdout__
    vars(script).clear()


def start_clean(output: IO[bytes], own_modules: list[str]) -> None:
    global calls
    calls = 0
    for record in (replayed, recorded, fresh_draws, streams, errors):
        record.clear()
    for name in own_modules:
        sys.modules.pop(name, None)
    for site, value in request["replay"]:
        replayed.setdefault(site, deque()).append(value)
    chance.seed(request["seed"])
    random.seed()
    output.seek(0)
    output.truncate()
    os.dup2(output.fileno(), 1)


def answer(code: CodeType, output: IO[bytes]) -> dict[str, Any]:
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS, 1)
    signal.setitimer(signal.ITIMER_REAL, WALL_SECONDS, 1)
    run_script(code)
    gc.collect()
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.setitimer(signal.ITIMER_REAL, 0)
    output.seek(0)
    text = output.read(LARGEST_INPUT + 1)
    if len(text) > LARGEST_INPUT:
        errors.append("it printed too much")
    if errors:
        return {"error": errors[0], "draws": [], "text": ""}
    # Latin-1 keeps every byte.
    return {"error": None, "draws": recorded, "text": text.decode("latin-1")}


def main() -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with open(sys.argv[1], "rb") as source:
        code = compile(source.read(), sys.argv[1], "exec", dont_inherit=True)
    own_modules = [name[:-3] for name in os.listdir() if name.endswith(".py")]
    for timer in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(timer, lambda *_: stop("it took too long"))
    threading.excepthook = lambda failure: errors.append(repr(failure.exc_value))
    replace_random()
    gc.freeze()
    with tempfile.TemporaryFile(buffering=0) as output:
        for line in requests:
            request.update(json.loads(line))
            start_clean(output, own_modules)
            print(json.dumps(answer(code, output)), file=replies, flush=True)


main()
