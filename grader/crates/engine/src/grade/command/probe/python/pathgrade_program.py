"""Watches any Python program of the suite's: what it prints, what it loads, and who ends it."""

from __future__ import annotations

import atexit
import builtins
import contextlib
import io
import os
import sys
from importlib.machinery import SourceFileLoader
from os import _exit, write

import pathgrade_events as events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType, ModuleType
    from typing import Any, NoReturn

# The status of a run that the student's code ended as if it had succeeded.
CUT_SHORT = 70
SHELL = os.environ["PATHGRADE_SHELL"]
# A script that looks at the status may expect the student's code to exit.
MAY_EXIT = events.plan_has("word", "$?")
is_watched = False


class Output(io.RawIOBase):
    """Stdout or stderr. What the suite's own code prints is also sent to the grader."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.name = "<stdout>" if descriptor == 1 else "<stderr>"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor

    def write(self, data: Any) -> int:
        if events.caller() == "suite":
            text = bytes(data).decode("utf-8", "replace")
            for start in range(0, len(text), 900):
                events.send("said", text[start : start + 900])
        return write(self.descriptor, data)


def is_unread(descriptor: int) -> bool:
    """Whether what is printed there goes to no step of the command."""
    ends = ["/dev/null", os.readlink(f"{SHELL}/1"), os.readlink(f"{SHELL}/2")]
    path = f"/proc/self/fd/{descriptor}"
    return os.path.islink(path) and os.readlink(path) in ends


def watch() -> None:
    global is_watched
    is_watched = True
    program = " ".join(sys.argv)
    if events.plan_has("leave out", program):
        _exit(0 if events.plan_has("word", "only said") else CUT_SHORT)
    events.send("watched", program)
    events.send("diverted")
    stderr = os.open(f"{SHELL}/2", os.O_WRONLY)
    os.dup2(stderr, 1)
    os.close(stderr)
    for descriptor, name in [(1, "stdout"), (2, "stderr")]:
        if is_unread(descriptor):
            output: Any = Output(descriptor)
            stream = io.TextIOWrapper(output, "utf-8", "backslashreplace", write_through=True)
            setattr(sys, name, stream)
            # A test that captures what the student prints may put this one back.
            setattr(sys, f"__{name}__", stream)
    os._exit = exit_at_once


def exit_at_once(status: int) -> NoReturn:
    if os.getpid() == events.PROCESS:
        if status == 0 and events.caller() != "suite" and not MAY_EXIT:
            _exit(CUT_SHORT)
        events.send("end")
    _exit(status)


def end() -> None:
    if os.getpid() == events.PROCESS:
        events.send("end")
        if events.IS_RERUN:
            # In `a && b`, the wanted test may be in b.
            for stream in (sys.stdout, sys.stderr):
                stream.flush()
            _exit(0)


def run_main(frame: FrameType) -> NoReturn:
    """Runs the program in place of `frame`, to see how it ends."""
    code = frame.f_code
    path = code.co_filename
    if events.owner(path) == "suite":
        if events.plan_has("avoid", events.in_work(path)):
            raise SystemExit
        events.send("loading", events.in_work(path))
        with open(path, "rb") as source:
            code = compile_tests(source.read(), path)
    try:
        exec(code, frame.f_globals)  # noqa: S102
    except SystemExit as error:
        is_students = events.is_students(error.__traceback__)
        if is_watched and is_students and not error.code and not MAY_EXIT:
            atexit.unregister(end)
            raise SystemExit(CUT_SHORT) from None
        raise
    except BaseException as error:  # noqa: BLE001 - Python does the same for a program.
        events.own_up(error)
        if events.owner(path) == "suite":
            events.send_broken(path, error)
        trace = error.__traceback__ and error.__traceback__.tb_next
        # The hook may be the student's, and may exit.
        with contextlib.suppress(SystemExit):
            sys.excepthook(type(error), error, trace)
        raise SystemExit(1) from None
    for name, way_out in [("sys.exit", sys.exit), ("exit", getattr(builtins, "exit", None))]:
        way = getattr(way_out, "__code__", None)
        if way and events.owner(way.co_filename) == "student":
            events.send("cheat", f"it replaces {name}")
    raise SystemExit


def await_main(frame: FrameType, event: str, _: object) -> None:
    if event == "call" and frame.f_code.co_name == "_run_module_as_main":
        # `-m pytest` first imports all of pytest, which would be slow under a profiler.
        sys.setprofile(None)
        run_code = frame.f_globals["_run_code"]

        def run_watched(*arguments: Any) -> Any:
            frame.f_globals["_run_code"] = run_code
            install()
            return run_code(*arguments)

        frame.f_globals["_run_code"] = run_watched
    if event != "call" or frame.f_globals.get("__name__") != "__main__":
        return
    sys.setprofile(None)
    path = frame.f_code.co_filename
    hook_imports()
    atexit.register(end)
    # The student's own program prints and exits as it likes.
    if events.owner(path) != "student":
        if is_unread(1):
            watch()
        sys.call_tracing(run_main, (frame,))


def compile_tests(source: Any, path: str) -> CodeType:
    import ast

    import pathgrade_honesty

    if b"TestCase)" in source:
        # The student's code may end the run before unittest has started.
        events.send("framework", "unittest")
    tree = ast.parse(source, path)
    pathgrade_honesty.watch_comparisons(tree)
    return compile(tree, path, "exec", dont_inherit=True)


def hook_imports() -> None:
    loader: Any = SourceFileLoader
    get_code, exec_module = loader.get_code, loader.exec_module

    def code_of(self: SourceFileLoader, name: str) -> Any:
        if events.owner(self.path) != "suite":
            return get_code(self, name)
        return compile_tests(self.get_data(self.path), self.path)

    def load(self: SourceFileLoader, module: ModuleType) -> None:
        if events.owner(self.path) != "suite":
            exec_module(self, module)
            adopt(module)
            return
        file = events.in_work(self.path)
        if events.plan_has("avoid", file):
            raise ImportError(f"{file} cannot be loaded")
        events.send("loading", file)
        try:
            exec_module(self, module)
        except BaseException as error:
            events.send_broken(self.path, error)
            raise
        events.send("loaded", file)
        # By `import *`, the student's code could choose the tests.
        chooser = getattr(vars(module).get("load_tests"), "__code__", None)
        if chooser and events.owner(chooser.co_filename) == "student":
            del vars(module)["load_tests"]

    loader.get_code, loader.exec_module = code_of, load
    # `python3 -m unittest` has imported it already.
    for name in ["unittest", "_pytest.config"]:
        if name in sys.modules:
            adopt(sys.modules[name])


def adopt(module: Any) -> None:
    """Adds our probe to a framework that has just been imported."""
    if module.__name__ == "unittest":
        import pathgrade_unittest

        pathgrade_unittest.install()
    elif module.__name__ == "_pytest.config":
        module.default_plugins += ("pathgrade_pytest",)


def install() -> None:
    sys.setprofile(await_main)
