"""Cuts out of Hussar's own source the top-level statements that some names need.

So a built module raises errors, chooses signatures and starts threads by the very code that the JIT uses, and holds
none of the compiler. A statement needs the globals that its bytecode loads, and what it imports from Hussar. One that
binds no name is kept if it is a check (an `if`), or if it acts on something that the module defines and that is kept.
"""

from __future__ import annotations

import ast
import dis
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType

import hussar

ROOT = Path(hussar.__file__).parent
_FUTURE = "from __future__ import annotations\n"
Need = tuple[str, str]  # a module, and a name in it


def carried(needs: Iterable[Need]) -> dict[str, str]:
    """The source of each module."""
    pending, seen = sorted(needs), set[Need]()
    kept: dict[str, set[_Statement]] = {}
    while pending:
        home, name = need = pending.pop()
        if need not in seen:
            seen.add(need)
            statements, taken = _statements(home), kept.setdefault(home, set())
            defined = any(name in each.binds and not each.origin for each in statements)
            for each in statements:
                acts = not each.binds and (isinstance(each.node, ast.If) or (defined and name in each.loads))
                if each not in taken and (name in each.binds or acts):
                    taken.add(each)
                    pending += _needs_of(each, home)
    return {
        home: _FUTURE + "".join([each.text for each in _statements(home) if each in kept[home]])
        for home in sorted(kept)
    }


class _Statement:
    """An import has one name here. `origin` is where that is from, if it is from Hussar."""

    def __init__(self, node: ast.stmt, text: str) -> None:
        self.node, self.text = node, text
        code = compile(_FUTURE + text, "<statement>", "exec", dont_inherit=True)
        self.binds = _names(code, "STORE_NAME") - {"annotations", "__annotations__", "__conditional_annotations__"}
        self.loads = {name for each in _codes(code) for name in _names(each, "LOAD_NAME", "LOAD_GLOBAL")}
        self.origin = next(_imports(node), None) if isinstance(node, ast.ImportFrom) else None


def _needs_of(statement: _Statement, home: str) -> Iterator[Need]:
    yield from [(home, name) for name in statement.loads]
    origins = {name: each.origin for each in _statements(home) for name in each.binds & statement.loads}
    modules = {name: ".".join(origin) for name, origin in origins.items() if origin and _path(".".join(origin))}
    for node in ast.walk(statement.node):
        yield from [need for need in _imports(node) if not _path(".".join(need))]
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in modules:
            yield modules[node.value.id], node.attr


def _imports(node: ast.AST) -> Iterator[Need]:
    if isinstance(node, ast.ImportFrom) and node.module and node.module.partition(".")[0] == "hussar":
        yield from [(node.module, alias.name) for alias in node.names]


@cache
def _path(module: str) -> Path | None:
    """Whatever the file system, the case of letters counts."""
    stem = ROOT.joinpath(*module.split(".")[1:])
    paths = (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))
    return next((path for path in paths if module.islower() and path.is_file()), None)


@cache
def _statements(module: str) -> list[_Statement]:
    path = _path(module)
    assert path
    source = path.read_text(encoding="utf-8")
    lines, statements = source.split("\n"), []
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom):
            singles = [ast.ImportFrom(node.module, [alias], 0) for alias in node.names if node.module != "__future__"]
            statements += [_Statement(single, f"{ast.unparse(single)}\n") for single in singles]
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            first = min([each.lineno for each in (node, *getattr(node, "decorator_list", ()))])
            statements.append(_Statement(node, "\n".join(lines[first - 1 : node.end_lineno]) + "\n"))
    return statements


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _names(code: CodeType, *operations: str) -> set[str]:
    return {each.argval for each in dis.get_instructions(code) if each.opname in operations}
