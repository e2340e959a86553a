"""Run a program as `python` would, with Hussar in Numba's place, there and in each Python that the program starts."""

from __future__ import annotations

import builtins
import os
import pkgutil
import runpy
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType

from hussar.numba.modules import STAND_IN, install

_USAGE = "usage: python -m hussar.numba (SCRIPT | -m MODULE | -c CODE) [ARGUMENT ...]"


def _run(first: str, rest: list[str]) -> None:
    """The program's module stays `__main__` after it has run, as a pool may still pickle its functions at exit."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    sys.argv[:] = [first, *(rest[1:] if first in ("-m", "-c") else rest)]
    run_as_main = vars(runpy)["_run_module_as_main"]  # which `python -m` calls
    if first == "-m":
        run_as_main(rest[0])
    elif first == "-c":
        _search_first("")
        exec(compile(rest[0].encode(errors="surrogateescape"), "<string>", "exec"), vars(main))
    elif pkgutil.get_importer(path := os.path.abspath(first)):  # a folder or a zip file
        sys.path[: not sys.flags.safe_path] = [path]
        run_as_main("__main__", alter_argv=False)
    else:
        _search_first(os.path.dirname(os.path.realpath(path)))
        loader = SourceFileLoader("__main__", path)
        vars(main).update(__file__=path, __cached__=None, __loader__=loader)
        exec(loader.source_to_code(loader.get_data(path), path), vars(main))


def _search_first(folder: str) -> None:
    if not sys.flags.safe_path:
        sys.path[0] = folder


def _main(arguments: list[str]) -> int:
    first, *rest = arguments or [""]
    if first in ("-h", "--help"):
        print(f"{_USAGE}\n\n{__doc__}")
        return 0
    if not (rest if first in ("-m", "-c") else first and not first.startswith("-")):
        print(_USAGE, file=sys.stderr)
        return 2
    if not first.startswith("-") and not os.path.exists(first):
        print(f"hussar.numba: {first}: No such file or directory", file=sys.stderr)
        return 2
    install()
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [STAND_IN, os.environ.get("PYTHONPATH")]))
    _run(first, rest)
    return 0


if __name__ == "__main__":
    if status := _main(sys.argv[1:]):
        sys.exit(status)
