"""Tells the grader what happens in this process. probe/events.rs lists the events."""

from __future__ import annotations

import os
import sys

# Bound now, because a test may replace them with mocks.
from os import O_WRONLY, _exit, close, fstat, getpid, write
from os import open as open_descriptor
from os.path import abspath, basename, dirname, relpath

TYPE_CHECKING = False  # Importing `typing` would slow every start.
if TYPE_CHECKING:
    from types import FrameType, TracebackType

PROBES = os.environ["PATHGRADE_PROBES"]
WORK = dirname(PROBES)
CHANNEL = os.environ["PATHGRADE_EVENTS"]
PROCESS = getpid()
SESSION = os.urandom(8).hex()
# A shorter write to a pipe is never mixed with another process's.
LONGEST_EVENT = 4000

with open(f"{PROBES}/plan", encoding="utf-8") as plan_file:
    PLAN = set(plan_file.read().split("\n"))
IS_RERUN = "rerun\t" in PLAN
owners: dict[str, str] = {}


def escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")


def send(kind: str, *fields: str) -> None:
    line = "\t".join([SESSION, kind, *map(escape, fields)]).encode("utf-8", "replace")
    channel = open_descriptor(CHANNEL, O_WRONLY)
    write(channel, b"\n" + line[:LONGEST_EVENT] + b"\n")
    close(channel)


def plan_has(kind: str, value: str) -> bool:
    return f"{kind}\t{escape(value)}" in PLAN


def is_selected(test: str) -> bool:
    return plan_has("only", test) if plan_has("alone", "") else not plan_has("omit", test)


def begin_framework(name: str) -> None:
    # What a test starts is part of that test.
    os.environ.pop("PATHGRADE_EVENTS", None)
    send("framework", name)


def stop_if_output_is_closed() -> None:
    """No later test could print. With no verdict, this test is set aside and runs by itself."""
    if not plan_has("word", "named tests") or plan_has("alone", ""):
        return
    try:
        for descriptor in (1, 2):
            fstat(descriptor)
    except OSError:
        _exit(1)
    if any(getattr(stream, "closed", False) is True for stream in (sys.stdout, sys.stderr)):
        _exit(1)


def in_work(path: str) -> str:
    return relpath(abspath(path), WORK)


def owner(path: str) -> str:
    """Whose file it is: "suite", "student" or "machine"."""
    if path not in owners:
        whole = abspath(path)
        if path.startswith("<") or whole.startswith(PROBES) or not whole.startswith(dirname(WORK)):
            owners[path] = "machine"
        elif not plan_has("student", in_work(path)) and plan_has("suite", basename(path)):
            owners[path] = "suite"
        else:
            owners[path] = "student"
    return owners[path]


def caller() -> str:
    """Whose code is running: the student's, if any of it is on the stack."""
    found = "machine"
    frame: FrameType | None = sys._getframe(1)
    while frame:
        whose = owner(frame.f_code.co_filename)
        if whose == "student":
            return whose
        if whose == "suite" or frame.f_code.co_name == "run_main":
            found = "suite"
        frame = frame.f_back
    return found


def is_students(trace: TracebackType | None) -> bool:
    """Whether an exception came through the student's code."""
    while trace:
        if owner(trace.tb_frame.f_code.co_filename) == "student":
            return True
        trace = trace.tb_next
    return False


def own_up(error: BaseException) -> None:
    """Tells the grader if a probe itself has failed, as it may under another version."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    path = abspath(trace.tb_frame.f_code.co_filename) if trace else ""
    is_ours = path.startswith(PROBES) and not is_students(error.__traceback__)
    if is_ours and basename(path) in ("pathgrade_pytest.py", "pathgrade_unittest.py"):
        send("unusable", f"the grader cannot listen to this framework ({summary(error)})")


def summary(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "the program exited"
    import traceback

    lines = "".join(traceback.format_exception_only(type(error), error)).split("\n")
    # A syntax error starts with its place, which is indented.
    return next((line for line in lines if not line.startswith(" ")), "")


def send_verdict(kind: str, test: str, message: str = "", details: str = "") -> None:
    send(kind, test, message[:300], details if len(details) < 2400 else f"[cut]{details[-2400:]}")


def send_broken(path: str, error: BaseException) -> None:
    import traceback

    if type(error).__name__ in ("Skipped", "SkipTest") and not is_students(error.__traceback__):
        send("loaded", in_work(path))
        return
    if isinstance(error, SyntaxError) and owner(error.filename or "<none>") == "suite":
        send("unusable", f"Python cannot read the suite's {in_work(path)}")
    frames = traceback.extract_tb(error.__traceback__)
    lines = traceback.format_list([it for it in frames if owner(it.filename) != "machine"])
    lines += traceback.format_exception_only(type(error), error)
    send_verdict("broken", in_work(path), summary(error), "".join(lines))
