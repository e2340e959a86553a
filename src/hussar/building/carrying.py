"""Chooses the files of Hussar's own source that a built module carries: those that it names, and all they import.

So a built module raises errors, chooses signatures and starts threads by the very code that the JIT uses, and holds
none of the compiler. A contract in pyproject.toml keeps the portable modules from importing any others.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import hussar
from hussar import systems

PORTABLE = ("hussar.support", "hussar.types", "hussar.systems", "hussar.errors", "hussar.tuples", "hussar.ir.types")
_ROOT = Path(hussar.__file__).parent


def is_portable(module: str) -> bool:
    """Return whether a built module may carry the module."""
    return any(module == home or module.startswith(f"{home}.") for home in PORTABLE)


def carried(modules: Iterable[str]) -> dict[str, str]:
    """Return the source of these portable modules, and of each that they import, by name."""
    pending, found = list(modules), set[str]()
    while pending:
        module = pending.pop()
        if module not in found:
            found.add(module)
            pending += _imports(module)
    return {module: _source(module) for module in sorted(found)}


@cache
def _imports(module: str) -> list[str]:
    # `hussar.systems` imports the host's module by a name that it works out.
    imported = [f"{module}.{name}" for name in systems.NAMES] if module == systems.__name__ else []
    for node in ast.walk(ast.parse(_source(module))):
        if isinstance(node, ast.ImportFrom) and node.module:
            imported += [node.module, *[f"{node.module}.{alias.name}" for alias in node.names]]
    return [name for name in imported if is_portable(name) and _path(name)]


def _source(module: str) -> str:
    path = _path(module)
    assert path and is_portable(module), module
    return path.read_text(encoding="utf-8")


def _path(module: str) -> Path | None:
    """Return the module's file, if there is one. The case of letters counts, whatever the file system."""
    stem = _ROOT.joinpath(*module.split(".")[1:])
    paths = (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))
    return next((path for path in paths if module.islower() and path.is_file()), None)
