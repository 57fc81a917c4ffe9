"""Makes each run in a list in a process of its own, and prints a line of JSON for each."""

# Running any code, and surviving all that it raises, is this file's job.
# ruff: noqa: S102, BLE001

from __future__ import annotations

import json
import os
import resource
import signal
import sys
from types import ModuleType
from typing import Any, NoReturn

HERE = os.path.dirname(os.path.abspath(__file__))
STREAMS = [os.path.join(HERE, name) for name in ("stdin", "stdout", "stderr")]


def write(path: str, text: str) -> None:
    with open(path, "wb") as file:
        file.write(text.encode("latin-1"))


def read(path: str) -> str:
    with open(path, "rb") as file:
        return file.read().decode("latin-1")


def run_script(path: str) -> int:
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = path
    try:
        with open(path, "rb") as file:
            exec(compile(file.read(), path, "exec"), vars(module))
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0


def be_child(run: dict[str, Any]) -> NoReturn:
    status = 1
    try:
        os.dup2(os.open(STREAMS[0], os.O_RDONLY), 0)
        for number in (1, 2):
            os.dup2(os.open(STREAMS[number], os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
        resource.setrlimit(resource.RLIMIT_FSIZE, (run["most_bytes"],) * 2)
        signal.setitimer(signal.ITIMER_PROF, run["seconds"])
        os.environ.update(run["env"])
        sys.modules["pathgrade_runtime"].read_settings()
        sys.argv = run["argv"]
        script = os.path.abspath(sys.argv[0])
        sys.path.insert(0, os.path.dirname(script))
        status = run_script(script)
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


def main() -> None:
    # An edited module may have the size and the time of the one before it.
    sys.dont_write_bytecode = True
    __import__("pathgrade_runtime")
    with open(sys.argv[1], "rb") as file:
        runs = json.load(file)
    for run in runs:
        for path, text in [*run["files"].items(), (STREAMS[0], run["stdin"])]:
            write(path, text)
        child = os.fork()
        if child == 0:
            be_child(run)
        status = os.waitpid(child, 0)[1]
        code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        reply = {"status": code, "stdout": read(STREAMS[1]), "stderr": read(STREAMS[2])}
        print(json.dumps(reply), flush=True)


main()
