"""Builds one module, in a process of its own: `python -m hussar.building.worker SOURCE OUTPUT CPU REPORT`.

The file REPORT gets what was built, or what went wrong. Whatever the user's module prints goes its usual way.
"""

from __future__ import annotations

import os
import site
import sys
import sysconfig
import traceback
from pathlib import Path
from typing import Any

import numpy as np

import hussar
from hussar.building.extension import extension_module
from hussar.building.importing import import_file
from hussar.building.stamps import relative, stamped
from hussar.driver.cache.folder import Folder
from hussar.errors import CompileError

_WRITES = os.O_WRONLY | os.O_RDWR


def main(source: Path, output: Path, cpu: str, report: Path) -> int:
    opened = {str(source): _modified(source)}

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike) and not arguments[2] & _WRITES:
            path = os.path.abspath(os.fsdecode(arguments[0]))
            opened.setdefault(path, _modified(path))

    sys.addaudithook(note)
    sys.dont_write_bytecode = True
    try:
        module = import_file(source)
        files = [getattr(each, "__dict__", {}).get("__file__") or "" for each in list(sys.modules.values())]
        inputs = {file: opened.get(file, _modified(file)) for file in [*opened, *files] if _is_input(file)}
        content, names = extension_module(module, cpu)
        output.write_bytes(stamped(content, source, cpu, [relative(file, source) for file in inputs]))
        if changed := [file for file, time in inputs.items() if time not in (None, _modified(file))]:
            raise CompileError(f"{changed[0]} changed during the build", "Build again.")
        status, message = 0, f"{len(names)} function{'s' * (len(names) != 1)}"
    except CompileError as error:
        status, message = 1, str(error)
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if _is_input(frame.filename)]
        if not own and not isinstance(error, SyntaxError):  # which shows its own place
            own = frames
        status, message = 1, "".join([*traceback.format_list(own[-1:]), *traceback.format_exception_only(error)])
    report.write_text(message.rstrip(), encoding="utf-8", errors="backslashreplace")
    return status


def _modified(file: str | Path) -> int | None:
    try:
        return os.stat(file).st_mtime_ns
    except (OSError, ValueError):
        return None


def _is_input(file: str) -> bool:
    """Return whether the file is an input of the build. Those of Python, NumPy and Hussar go by version instead."""

    def lies_in(*folders: str) -> bool:
        return file.startswith(tuple([os.path.join(folder, "") for folder in folders]))

    standard = lies_in(*map(sysconfig.get_path, ("stdlib", "platstdlib"))) and not lies_in(*site.getsitepackages())
    ours = lies_in(*np.__path__, *hussar.__path__, os.path.abspath(Folder().path), "/proc", "/sys")
    return os.path.isfile(file) and not (standard or ours or file.endswith(".pyc"))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], Path(sys.argv[4])))
