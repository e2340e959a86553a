"""Plain functions that another process could not import, as source text and the values that they name.

They make a table, in which they name each other by number. A value is a tag and its content. Arrays, classes and other
compiled functions are left to the pickler. Unlike bytecode, text can be read by a later Python.
"""

from __future__ import annotations

import ast
import builtins
import dis
import sys
from contextlib import suppress
from importlib import import_module
from traceback import walk_stack
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from hussar import _PUBLIC_MODULES
from hussar.errors import CompileError
from hussar.frontend.syntax.source import FunctionNode, define, definition_of, mangled
from hussar.runtime.pickles.names import public

_MAIN = ("__main__", "__mp_main__")


def goes_by_name(value: object, function: FunctionType) -> bool:
    """Return whether the function's name will find the value in the other process."""
    found: object = sys.modules.get(function.__module__)
    if function.__module__ in _MAIN and not (hasattr(found, "__file__") and _shares_the_script(function)):
        return False
    for name in function.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value


def _shares_the_script(function: FunctionType) -> bool:
    """Return whether a `multiprocessing` worker defines the function too. It must see that worker's globals."""
    if any(frame.f_globals.get("__name__") == "multiprocessing.reduction" for frame, _ in walk_stack(sys._getframe())):
        with suppress(CompileError):
            return definition_of(function).node.col_offset == 0
    return False


class Table:
    def __init__(self, first: FunctionType) -> None:
        self._functions = [first]

    def encoded(self, value: object) -> tuple[str, Any]:
        if type(value) is tuple:
            return "tuple", list(map(self.encoded, value))
        if isinstance(value, ModuleType):
            return "module", value.__name__
        if not (isinstance(value, FunctionType) and _goes_as_text(value)):
            return "value", public(value)
        if value not in self._functions:
            self._functions.append(value)
        return "function", self._functions.index(value)

    def finished(self) -> tuple[list[object], list[object]]:
        """Return the source of each function, and its scope."""
        sources: list[object] = []
        scopes: list[object] = []
        for function in self._functions:  # grows as it goes
            as_text = _goes_as_text(function)
            sources.append(_source(function) if as_text else function)
            scopes.append(self._scope(function) if as_text else None)
        return sources, scopes

    def _scope(self, function: FunctionType) -> dict[str, Any]:
        codes, cells = [function.__code__], {}
        for code in codes:  # grows as it goes
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        names = [x.argval for code in codes for x in dis.get_instructions(code) if x.opname == "LOAD_GLOBAL"]
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # if it is empty
                cells[name] = cell.cell_contents
        named = {
            "globals": {name: function.__globals__[name] for name in names if name in function.__globals__},
            "cells": cells,
            "keyword defaults": function.__kwdefaults__ or {},
            "attributes": {name: value for name, value in vars(function).items() if name != "__wrapped__"},
        }
        modules = [x.__name__ for each in named.values() for x in each.values() if isinstance(x, ModuleType)]
        attributes = sorted({name for code in codes for name in code.co_names})
        for module in modules:  # grows by the submodules that `import package.module` has made attributes
            inner = [path for name in attributes if (path := f"{module}.{name}") in sys.modules]
            modules += [path for path in inner if path in _PUBLIC_MODULES or not path.startswith("hussar.")]
        scope = {kind: {name: self.encoded(value) for name, value in each.items()} for kind, each in named.items()}
        return {**scope, "defaults": self.encoded(function.__defaults__), "imports": modules}


def _goes_as_text(function: FunctionType) -> bool:
    if not goes_by_name(function, function):
        with suppress(CompileError):
            return bool(definition_of(function))
    return False


def _source(function: FunctionType) -> dict[str, object]:
    """Return the function's text and names. The text keeps its columns, for errors and tracebacks."""
    node, lines = definition_of(function)
    own, code = lines[node.lineno - 1 : node.end_lineno], function.__code__
    if isinstance(node, ast.Lambda):
        own[-1] = own[-1].encode()[: node.end_col_offset].decode()
        own[0] = " " * node.col_offset + own[0].encode()[node.col_offset :].decode()
    return {
        "text": "\n".join(own),
        "file": code.co_filename,
        "line": node.lineno,
        "module": function.__module__,
        "name": function.__name__,
        "qualified name": function.__qualname__,
        "scope": code.co_qualname,
        "free": code.co_freevars,
    }


def recreated(source: Any) -> Any:
    """Make a function from its source. `fill` gives it its globals, cells and defaults later."""
    if not isinstance(source, dict):
        return source
    text, free = source["text"], source["free"]
    if text.lstrip().startswith("lambda"):
        enclosed = f"(\n{text})"
    else:
        enclosed = ("if 1:\n" if text.startswith((" ", "\t")) else "\n") + text
    node = next(each for each in ast.walk(ast.parse(enclosed)) if isinstance(each, FunctionNode))
    node = mangled(ast.increment_lineno(node, source["line"] - 2), source["scope"])
    code = _code_of(node, source["file"], free).replace(co_qualname=source["scope"])
    scope = {"__name__": source["module"], "__builtins__": builtins}
    function = FunctionType(code, scope, source["name"], closure=tuple([CellType() for _ in code.co_freevars]))
    function.__qualname__ = source["qualified name"]
    define(function, node, [""] * (source["line"] - 1) + text.split("\n"))
    return function


def _code_of(node: FunctionNode, file: str, free: tuple[str, ...]) -> CodeType:
    holder: Any = ast.parse(f"def holder({', '.join(free)}): pass")
    body, name = holder.body[0].body, getattr(node, "name", "<lambda>")
    if isinstance(node, ast.Lambda):
        body.append(ast.Expr(node))
    else:
        if name not in free:
            body.append(ast.Global([name]))
        body.append(node)
    outer = compile(ast.fix_missing_locations(holder), file, "exec").co_consts
    inner = next(each for each in outer if isinstance(each, CodeType)).co_consts
    return [each for each in inner if isinstance(each, CodeType) and each.co_name == name][-1]


def decoded(value: tuple[str, Any], table: list[FunctionType]) -> Any:
    tag, content = value
    if tag == "tuple":
        return tuple([decoded(item, table) for item in content])
    if tag == "module":
        return import_module(content)
    return table[content] if tag == "function" else content


def fill(function: FunctionType, scope: dict[str, Any], table: list[FunctionType]) -> None:
    def values(kind: str) -> dict[str, object]:
        return {name: decoded(value, table) for name, value in scope[kind].items()}

    for module in scope["imports"]:
        import_module(module)
    function.__globals__.update(values("globals"))
    function.__defaults__ = decoded(scope["defaults"], table)
    function.__kwdefaults__ = values("keyword defaults") or None
    vars(function).update(values("attributes"))
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    for name, value in values("cells").items():
        cells[name].cell_contents = value
