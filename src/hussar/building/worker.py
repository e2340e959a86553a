"""Builds one module, in a process of its own: `python -m hussar.building.worker SOURCE OUTPUT TARGET REPORT`.

The file REPORT gets what was built, or what went wrong. Whatever the user's module prints goes its usual way.
"""

from __future__ import annotations

import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import hussar
from hussar.building.contents import Contents
from hussar.building.extension import extension_module
from hussar.building.importing import import_file, imported_by
from hussar.building.jobs import PORTABLE
from hussar.building.portable import all_platforms, portable_module
from hussar.building.stamps import is_built, relative, stamped
from hussar.driver.cache.folder import Folder
from hussar.errors import CompileError
from hussar.support.built.staleness import checksum
from hussar.targets import NAMES

_WRITES = os.O_WRONLY | os.O_RDWR


def main(source: Path, output: Path, target: str, report: Path) -> int:
    opened = {str(source): _modified(source)}

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike) and not arguments[2] & _WRITES:
            path = os.path.abspath(os.fsdecode(arguments[0]))
            opened.setdefault(path, _modified(path))

    sys.addaudithook(note)
    sys.dont_write_bytecode = True
    at_start = set(sys.modules)  # such as those that `.pth` files import
    try:
        module = import_file(source)
        imported = [each for name, each in list(sys.modules.items()) if name not in at_start]
        files = [getattr(each, "__dict__", {}).get("__file__") or "" for each in imported]
        inputs = {file: opened.get(file, _modified(file)) for file in [*opened, *files] if _is_input(file)}
        watched, contents = _watched(module, source, inputs), Contents(module)
        if target in NAMES:
            content = extension_module(contents, target, watched)
        else:
            content = portable_module(contents, all_platforms() if target == PORTABLE else [target], watched)
        output.write_bytes(stamped(content, source, target, [relative(file, source) for file in inputs]))
        if changed := [file for file, time in inputs.items() if time not in (None, _modified(file))]:
            raise CompileError(f"{changed[0]} changed during the build", "Build again.")
        count = len(contents.compiled)
        status, message = 0, "\n  ".join([f"{count} function{'s' * (count != 1)}", *contents.notes])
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


def _watched(module: ModuleType, source: Path, inputs: Collection[str]) -> dict[str, int]:
    """Sum up the source, and those of the project's own files that it imports or reads, for the import to compare."""
    root = os.path.join(source.parents[module.__name__.count(".")], "")
    installed = tuple([folder for folder in site.getsitepackages() if not str(source).startswith(folder)])

    def is_own(file: str) -> bool:
        return file in inputs and file.startswith(root) and not file.startswith(installed)

    data = [file for file in inputs if is_own(file) and not file.endswith(".py")]
    files = [str(source), *sorted({*imported_by(module, is_own), *data} - {str(source)})]
    return {relative(file, source): found for file in files if (found := checksum(file)) is not None}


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
    if standard or ours or file.endswith(".pyc") or not os.path.isfile(file):
        return False
    return not (file.endswith("__init__.py") and is_built(Path(file)))  # which the import has passed over


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], Path(sys.argv[4])))
