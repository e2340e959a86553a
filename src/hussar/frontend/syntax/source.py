"""Finds the syntax tree of a function object, and proves that it is the one the function was compiled from.

Files change under running programs, so the text of each file is kept from the time of decoration, and no text
is trusted: a definition counts only if compiling it again gives the function's own code object.
"""

from __future__ import annotations
import __future__

import ast
import linecache
import os
import sys
import warnings
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import TypeVar
from weakref import WeakKeyDictionary

from hussar.errors import CompileError, Excerpt
from hussar.frontend.packages import is_fixed
from hussar.frontend.syntax import exec_sources
from hussar.frontend.syntax.scopes import Enclosing
from hussar.tuples import NamedTuple

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Tree = TypeVar("_Tree", bound=ast.AST)
_NAME_FIELDS: dict[type, str] = {ast.Name: "id", ast.arg: "arg", ast.Attribute: "attr"}
_NOTHING_AROUND = Enclosing()
VARARGS = 4  # a flag of code objects
_KIND_FLAGS = 0x2AC  # of a code object: *args, **kwargs, generator, coroutine, asynchronous generator


class Definition(NamedTuple):
    node: FunctionNode
    lines: list[str]  # of the whole file


class _Text:
    """One version of a file."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._lines: list[str] = []
        self._nodes: list[ast.AST] | None = None

    def lines(self) -> list[str]:
        if not self._lines:
            self._lines = self.text.split("\n")
        return self._lines

    def nodes(self) -> list[ast.AST]:
        """List the text's functions and imports."""
        if self._nodes is None:
            tree = _parse(self.text)
            self._nodes = [n for n in ast.walk(tree) if isinstance(n, FunctionNode | ast.alias)] if tree else []
        return self._nodes


_versions: dict[str, dict[object, _Text]] = {}  # by file name, then by what tells one version from another
_definitions: WeakKeyDictionary[CodeType, Definition] = WeakKeyDictionary()
_made: WeakKeyDictionary[FunctionType, Definition] = WeakKeyDictionary()
_enclosing: WeakKeyDictionary[FunctionType, Enclosing] = WeakKeyDictionary()


def parameters(code: CodeType) -> tuple[str, ...]:
    """Name the positional parameters, the keyword-only ones, and then `*args`."""
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & VARARGS)]


def remember(function: FunctionType) -> None:
    """Keep the present text of the function's file, and of the files of the plain functions that it can reach."""
    pending, seen, files = [function], {function}, set()
    while pending:
        function = pending.pop()
        if function.__code__.co_filename not in files:
            files.add(function.__code__.co_filename)
            _snapshot(function)
        for value in _mentioned(function):
            if type(value) is FunctionType and value not in seen and not is_fixed(value.__module__):
                seen.add(value)
                pending.append(value)


def define(
    function: FunctionType, node: FunctionNode, lines: list[str], enclosing: Enclosing = _NOTHING_AROUND
) -> None:
    """Enter a function that was made from a tree."""
    _made[function], _enclosing[function] = Definition(node, lines), enclosing


def enclosing_of(function: FunctionType) -> Enclosing:
    return _enclosing.get(function, _NOTHING_AROUND)


def definition_of(function: FunctionType) -> Definition:
    code = function.__code__
    if found := _made.get(function) or _definitions.get(code):
        return found
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python has shown this text's SyntaxWarnings already
        for text in _texts(function):
            for node, imports in _candidates(function, text):
                if _compiles_to(code, node, text.lines(), imports):
                    found = _definitions[code] = Definition(mangled(node, code.co_qualname), text.lines())
                    return found
        if found := _from_tree(code):
            _definitions[code] = found
            return found
    place = (Excerpt.at_start_of(code),)
    if _versions.get(code.co_filename):
        problem = f"the source of {code.co_name} no longer matches the function that was imported"
        raise CompileError(problem, "Reload its module, or restart Python.", place)
    advice = "Define it in a file or a notebook cell. Text given to exec() must be entered in linecache."
    raise CompileError(f"the source of {code.co_name} cannot be found", advice, place)


def _mentioned(function: FunctionType) -> list[object]:
    names, scope = function.__code__.co_names, function.__globals__
    values = [scope[name] for name in names if name in scope]
    values += function.__defaults__ or ()
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # not assigned yet
            continue
    modules = set()
    for value in values:  # grows as it goes
        if type(value) is ModuleType and value not in modules and not is_fixed(value.__name__):
            modules.add(value)
            values += [vars(value)[name] for name in names if name in vars(value)]
    return values


def _snapshot(function: FunctionType) -> None:
    file = function.__code__.co_filename
    versions = _versions.setdefault(file, {})
    try:
        status = os.stat(file)
        stamp = (status.st_mtime_ns, status.st_size)
        if stamp not in versions:
            with open(file, "rb") as stream:
                versions[stamp] = _Text(_decoded(stream.read()))
    except (OSError, ValueError, SyntaxError):
        _snapshot_unfiled(function)


def _snapshot_unfiled(function: FunctionType) -> None:
    """Keep text that has no file: a notebook cell, the interactive prompt, a zipped module or `python -c`."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename, function.__globals__)
    if not lines and hasattr(linecache, "_getlines_from_code"):  # where Python 3.13 keeps the prompt's input
        lines = linecache._getlines_from_code(code)
    text = "".join(lines)
    if not text and code.co_filename == "<string>" and sys.argv[:1] == ["-c"] and len(sys.orig_argv) > len(sys.argv):
        text = sys.orig_argv[-len(sys.argv)].removeprefix("-c")
    if text:
        _versions[code.co_filename].setdefault(text, _Text(text.replace("\r\n", "\n")))


def _decoded(data: bytes) -> str:
    if data.isascii():
        return data.decode().replace("\r\n", "\n").replace("\r", "\n")
    from importlib.util import decode_source

    return decode_source(data)


def _texts(function: FunctionType) -> Iterator[_Text]:
    """Yield the kept versions of the function's text, newest first, and then whatever can be had now."""
    versions = _versions.setdefault(function.__code__.co_filename, {})
    kept = list(versions.values())
    yield from reversed(kept)
    _snapshot(function)
    if len(versions) == len(kept):
        _snapshot_unfiled(function)
    yield from list(versions.values())[len(kept) :]
    for file, text in reversed(list(exec_sources.TEXTS)):
        if file == function.__code__.co_filename and function.__code__.co_name.strip("<>").encode() in text:
            yield _Text(text.decode(errors="replace").replace("\r\n", "\n"))


def _from_tree(code: CodeType) -> Definition | None:
    """Find the definition of a function that was compiled from a tree. Its lines are the tree written out."""
    for tree in reversed(list(exec_sources.TREES)):
        nodes = [n for n in ast.walk(tree) if isinstance(n, FunctionNode) and _name_of(n) == code.co_name]
        if len(nodes) != 1:
            continue
        try:
            codes = [compile(tree, "", "exec" if isinstance(tree, ast.Module) else "eval", _future(code), True)]  # type: ignore[call-overload]
        except (SyntaxError, TypeError, ValueError):
            continue
        for outer in codes:  # grows as it goes
            codes += _inner(outer)
        if _essence(code) in map(_essence, codes):
            text = ast.unparse(nodes[0])
            node = next(n for n in ast.walk(ast.parse(text)) if isinstance(n, FunctionNode))
            return Definition(mangled(node, code.co_qualname), text.split("\n"))
    return None


def _name_of(node: FunctionNode) -> str:
    return getattr(node, "name", "<lambda>")


def _future(code: CodeType) -> int:
    return code.co_flags & __future__.annotations.compiler_flag


def _parse(text: str) -> ast.Module | None:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return None


def _candidates(function: FunctionType, text: _Text) -> Iterator[tuple[FunctionNode, list[str]]]:
    """Yield the definitions that might be the function's, each with the names that might have been imports.

    Python compiles `name.attribute()` differently if the same compilation imported `name`.
    """
    code = function.__code__
    modules = [name for name in code.co_names if isinstance(function.__globals__.get(name), ModuleType)]
    if node := _parse_alone(code, text.lines()):
        yield node, modules
        yield node, []
    imported = [(n.asname or n.name).partition(".")[0] for n in text.nodes() if isinstance(n, ast.alias)]
    for other in text.nodes():
        if isinstance(other, FunctionNode) and _first_line(other) == code.co_firstlineno:
            for imports in (modules, [], [name for name in imported if name != "*"]):
                yield other, imports


def _parse_alone(code: CodeType, lines: list[str]) -> FunctionNode | None:
    """Parse just the lines that the definition seems to take, which is much quicker than parsing a long file."""
    start = code.co_firstlineno - 1
    if code.co_name == "<lambda>" or start >= len(lines):
        return None
    indent = len(lines[start]) - len(lines[start].lstrip())
    end = max([line or 0 for _, _, line in code.co_lines()] + [start + 1])
    while end < len(lines) and not lines[end][: indent + 1].strip(" \t#)]}"):
        end += 1
    opening = "\n" * (start - 1) + "if 1:\n" if indent else "\n" * start
    tree = _parse(opening + "\n".join(lines[start:end]))
    node = tree.body[0] if tree and tree.body else None
    node = node.body[0] if isinstance(node, ast.If) else node
    return node if isinstance(node, ast.FunctionDef) else None


def _first_line(node: FunctionNode) -> int:
    return node.lineno if isinstance(node, ast.Lambda) or not node.decorator_list else node.decorator_list[0].lineno


def _compiles_to(code: CodeType, node: FunctionNode, lines: list[str], imports: list[str]) -> bool:
    if _name_of(node) != code.co_name:
        return False
    own = lines[node.lineno - 1 : node.end_lineno]
    if isinstance(node, ast.Lambda):
        own[-1] = own[-1].encode()[: node.end_col_offset].decode() + ")"
        own[0] = " (" + own[0].encode()[node.col_offset :].decode()
    if enclosed := own[0].startswith((" ", "\t")):
        own.insert(0, f"def enclosing({', '.join(code.co_freevars)}):")
    text = "\n".join([*[f"import {name}" for name in imports], *own, ""])
    try:
        source: str | ast.Module = _as_pytest_would(text) if "@pytest_ar" in code.co_names else text
        if _private_prefix(code.co_qualname) and "__" in text:
            source = mangled(ast.parse(source), code.co_qualname)
        again = compile(source, "", "exec", _future(code), True)
    except (SyntaxError, ValueError):
        return False
    level = _inner(again) if enclosed else [again]
    while level:
        level = [inner for outer in level for inner in _inner(outer)]
        if named := [inner for inner in level if inner.co_name == code.co_name]:
            return _essence(named[-1]) == _essence(code)  # any before it are lambdas among its defaults
    return False


def _private_prefix(qualname: str) -> str:
    """Return what Python puts before a `__name` in this function: the name of the innermost class around it."""
    scopes = qualname.split(".")
    classes = [name for name, inner in pairwise(scopes) if "<locals>" not in (name, inner)]
    return "_" + classes[-1].lstrip("_") if classes and classes[-1].strip("_") else ""


def mangled(tree: _Tree, qualname: str) -> _Tree:
    prefix = _private_prefix(qualname)
    for node in ast.walk(tree) if prefix else ():
        if field := _NAME_FIELDS.get(type(node)):
            name = getattr(node, field)
            if name.startswith("__") and not name.endswith("__"):
                setattr(node, field, prefix + name)
    return tree


def _as_pytest_would(text: str) -> ast.Module:
    tree = ast.parse(text)
    if rewriter := sys.modules.get("_pytest.assertion.rewrite"):
        rewriter.rewrite_asserts(tree, text.encode())
    return tree


def _inner(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _essence(code: CodeType) -> CodeType:
    """Return the code without what depends on where it stands."""
    constants = tuple(_essence(c) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_consts=constants, co_firstlineno=1, co_linetable=b"", co_flags=code.co_flags & _KIND_FLAGS)
