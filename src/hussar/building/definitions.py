"""Reduces the classes and plain functions of a built module to source text, which every supported Python can run.

A function is its `def`, compiled but never run, with its defaults and cells by value. A class, or a function under
another package's decorator, is its whole statement, which runs again without Hussar's decorators. Each takes along the
globals that it names, with the values that they had when the file had been imported.
"""

from __future__ import annotations
import __future__

import ast
import dis
import enum
import linecache
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar.building.placeholders import MODULE_NAME, NAMESPACE, AtLoad, Made
from hussar.errors import CompileError
from hussar.frontend.syntax.source import definition_of
from hussar.support.built import definitions
from hussar.support.built.definitions import STAND_IN, Text
from hussar.types.callables import Jitted

_Statement = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_CONTAINERS = (list, dict, set)
_DATA = (type(None), bool, int, float, complex, str, bytes, tuple, list, dict, set, frozenset, np.ndarray, np.generic)
_OF_FUNCTIONS = ("__name__", "__qualname__", "__doc__", "__defaults__", "__kwdefaults__")


def is_hussars(value: object) -> bool:
    """Return whether the value is a module of Hussar, or something that one defines."""
    value = value.func if isinstance(value, partial) else value
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return isinstance(home, str) and home.partition(".")[0] == "hussar"


class Definitions:
    def __init__(self, module: ModuleType, relative: Callable[[str], str]) -> None:
        self.module, self._relative = module, relative
        self.built: dict[int, str] = {}  # the names of the functions and ufuncs that have code, by identity
        self._namespaces: dict[int, object] = {id(vars(module)): NAMESPACE}
        self._lines = [line.rstrip("\n") for line in linecache.getlines(module.__file__ or "", vars(module))]

    def adopt(self, function: FunctionType) -> None:
        """Carry the functions of this one's module too, as to import that would need Hussar."""
        scope = function.__globals__
        made = Made(definitions.new_namespace, (scope.get("__name__"), scope.get("__package__")))
        self._namespaces.setdefault(id(scope), made)

    def holds(self, value: object) -> bool:
        """Return whether the value is one that `reduce` takes."""
        return id(value) in self._statements or self._is_function(value)

    def reduce(self, value: Any) -> tuple[Any, ...]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python has shown the file's SyntaxWarnings already
            return self._function(value) if self._is_function(value) else self._statement(value)

    def _is_function(self, value: object) -> bool:
        return type(value) is FunctionType and id(value.__globals__) in self._namespaces

    def _function(self, function: FunctionType) -> tuple[Any, ...]:
        code, (node, lines) = function.__code__, definition_of(function)
        opening = f"def _enclosing_({', '.join(code.co_freevars)}):"
        if isinstance(node, ast.Lambda):
            segment = ast.get_source_segment("\n".join(lines), node)
            source = "\n" * (node.lineno - 1) + f"{opening} return ({segment})"
        else:
            source = _cut_out(lines, node, opening if code.co_freevars else "if 1:")
        text = self._text(source, code.co_filename, code.co_flags & _LAZY_ANNOTATIONS)
        scope = function.__globals__
        namespace, cells = self._namespaces[id(scope)], zip(code.co_freevars, function.__closure__ or (), strict=True)
        attributes = {name: getattr(function, name) for name in _OF_FUNCTIONS} | vars(function)
        attributes["__module__"] = MODULE_NAME if function.__module__ == self.module.__name__ else function.__module__
        state = _preparations(namespace, self._values(_globals_of(code, scope), scope), code, scope), attributes
        arguments = text, code.co_name, namespace, dict(cells)
        return definitions.function, arguments, state, None, None, definitions.complete

    def _statement(self, value: Any) -> tuple[Any, ...]:
        node, scope = self._statements[id(value)], vars(self.module)
        lines = list(self._lines)
        decorators = [each for inner in ast.walk(node) for each in getattr(inner, "decorator_list", ())]
        for decorator in filter(self._is_ours, decorators):
            for number in range(decorator.lineno - 1, decorator.end_lineno or 0):
                lines[number] = ""
        flags = _LAZY_ANNOTATIONS * (scope.get("annotations") is __future__.annotations)
        source = _cut_out(lines, node, "if 1:")
        text, code = self._text(source, self.module.__file__ or "", flags), Text(source, "", flags).compiled()
        at_once = [name for name in _read_at_once(ast.parse(source), flags, scope) if name != node.name]
        needs = self._values(_globals_of(code, scope), scope) | {node.name: value}
        is_plain_class = isinstance(value, type) and not is_hussars(type(value))
        attributes = dict(self._attributes(value, node)) if is_plain_class else {}
        holders = {name: cls for name, each in scope.items() for cls in _CONTAINERS if _holds(each, cls, value)}
        arguments = text, node.name, NAMESPACE, self._values(at_once, scope), holders
        state = _preparations(NAMESPACE, needs, code, scope), attributes
        return definitions.statement, arguments, state, None, None, definitions.complete

    def _attributes(self, cls: type, node: _Statement) -> Iterator[tuple[str, object]]:
        """Yield what running the statement would not give the class: compiled methods, and what was set later."""
        bound = _bindings(node)
        for name, value in vars(cls).items():
            wrapper = type(value) if isinstance(value, staticmethod | classmethod) else None
            inner = value.__func__ if wrapper else value
            if id(inner) in self.built:
                binds = wrapper is not staticmethod and isinstance(inner, Jitted)
                member = AtLoad("member", self.built[id(inner)], binds)
                yield name, Made(wrapper, (member,)) if wrapper else member
            elif isinstance(inner, Jitted) or self._is_function(inner):
                if name not in bound and getattr(inner, "py_func", inner).__code__.co_filename == self.module.__file__:
                    if not name.startswith("__annotate"):
                        yield name, Made(wrapper, (inner,)) if wrapper else inner
            elif not (name.startswith("_") and name.endswith("_")) and not issubclass(cls, enum.Enum):
                if isinstance(value, _DATA) or id(type(value)) in self._statements:
                    yield name, value

    def _text(self, source: str, file: str, flags: int) -> Text:
        place: Any = AtLoad("source_file", self._relative(file))
        return Text(source, place, flags)

    def _values(self, names: list[str], scope: dict[str, Any]) -> dict[str, object]:
        values = {name: scope[name] for name in names if name in scope and name not in ("__name__", "__builtins__")}
        if "__file__" in values:
            values["__file__"] = AtLoad("source_file", self._relative(scope["__file__"]))
        return values

    def _is_ours(self, decorator: ast.expr) -> bool:
        path: list[str] = []
        while isinstance(decorator, ast.Call | ast.Attribute):
            path = [decorator.attr, *path] if isinstance(decorator, ast.Attribute) else []
            decorator = decorator.value if isinstance(decorator, ast.Attribute) else decorator.func
        found = vars(self.module).get(decorator.id) if isinstance(decorator, ast.Name) else None
        for name in path:
            found = getattr(found, name, None)
        return is_hussars(found)

    @cached_property
    def _statements(self) -> dict[int, _Statement]:
        """The statement that made each class and wrapped function, if it is the only one that binds the name."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse("\n".join(self._lines))
        bindings, scope = _bindings(tree), vars(self.module)
        return {
            id(value): node
            for node in _in_scope(tree)
            if isinstance(node, _Statement) and bindings[node.name] == 1 and callable(value := scope.get(node.name))
            if isinstance(node, ast.ClassDef) or not (self._is_function(value) or hasattr(value, "py_func"))
        }


def _preparations(namespace: object, needs: dict[str, object], code: CodeType, scope: dict[str, Any]) -> list[object]:
    """List what binds the code's globals as it is unpickled. A registry is last: to fill it may run this very code."""
    ordered = sorted(needs.items(), key=lambda item: isinstance(item[1], _CONTAINERS))
    return [*_submodules(code, scope), *[Made(definitions.bind, (namespace, *item)) for item in ordered]]


def _holds(container: Any, cls: type, value: object) -> bool:
    """Return whether this is a container of that class, with the value among its items."""
    if not isinstance(container, cls):
        return False
    items: Any = container
    return any(each is value for each in [*items, *(items.values() if cls is dict else ())])


def _cut_out(lines: list[str], node: _Statement, opening: str) -> str:
    """Return a statement's text on its own lines. `opening` goes before it, if it is indented."""
    first = min([node.lineno, *[each.lineno for each in node.decorator_list]]) - 1
    before = "\n" * (first - 1) + f"{opening}\n" if node.col_offset else "\n" * first
    return before + "\n".join(lines[first : node.end_lineno]) + "\n"


def _in_scope(scope: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, _Statement | ast.Lambda | ast.comprehension):
            yield from _in_scope(node)


def _bindings(scope: ast.AST) -> Counter[str]:
    """Count the definitions and assignments of each name in a module or a class."""
    nodes = list(_in_scope(scope))
    stored = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return Counter([*stored, *[node.name for node in nodes if isinstance(node, _Statement)]])


def _read_at_once(node: ast.AST, flags: int, scope: dict[str, Any]) -> Iterator[str]:
    """Yield the names that a statement reads as it runs. `dataclass` reads those of `typing` in any annotation."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id
    for field, children in ast.iter_fields(node):
        if field != "body" or not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            for child in children if isinstance(children, list) else [children]:
                for name in _read_at_once(child, flags, scope) if isinstance(child, ast.AST) else ():
                    if not (flags and field in ("annotation", "returns")) or _is_for_annotations(scope.get(name)):
                        yield name


def _is_for_annotations(value: object) -> bool:
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return home in ("typing", "dataclasses")


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and inner.co_name != "__annotate__":
            yield from _codes(inner)


def _globals_of(code: CodeType, scope: dict[str, Any]) -> list[str]:
    """List the globals that the code may read. Of Hussar's modules it may use only what has a stand-in."""
    names = []
    for inner in _codes(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for step, following in pairwise(steps):
            if step.opname == "IMPORT_NAME" and step.argval.partition(".")[0] == "hussar":
                raise CompileError(f"{inner.co_name} imports Hussar")
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                names.append(step.argval)
                if isinstance(value := scope.get(step.argval), ModuleType) and is_hussars(value):
                    if following.opname in ("LOAD_ATTR", "LOAD_METHOD") and following.argval not in vars(STAND_IN):
                        raise CompileError(f"{inner.co_name} uses {step.argval}.{following.argval}, which needs Hussar")
    return list(dict.fromkeys(names))


def _submodules(code: CodeType, scope: dict[str, Any]) -> list[ModuleType]:
    """List what the code reaches as `package.module`, which importing the package alone may not bring."""
    names = list(dict.fromkeys([name for inner in _codes(code) for name in inner.co_names]))
    found = [value for name in names if isinstance(value := scope.get(name), ModuleType)]
    found = [module for module in found if module is not np and not is_hussars(module)]
    for module in found:  # which grows
        paths = [f"{module.__name__}.{name}" for name in names] if hasattr(module, "__path__") else []
        found += [sys.modules[path] for path in paths if sys.modules.get(path) not in (None, *found)]
    return found
