"""Python imports this as it starts, before any code of the suite's or the student's."""

import os
import sys


def start() -> None:
    folder = os.path.dirname(__file__)
    if "PATHGRADE_EVENTS" in os.environ:
        import pathgrade_program

        pathgrade_program.install()
    # The machine may have a module of this name too.
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) != os.path.realpath(folder)]
    own = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = own
    sys.path.append(folder)


start()
