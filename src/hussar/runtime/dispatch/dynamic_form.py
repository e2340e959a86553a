"""The dynamic code of a decorated function, and the choice of what in it is left to typed code.

Typed code is for arrays, which it vectorises and fuses. So a function that is given arrays, or makes them, is typed if
it can be. If not, each of its loops is offered to the typer.
"""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from hussar.dynamic.entry import Entry, drive_natively, entry_for
from hussar.dynamic.units import Unit
from hussar.dynamic.world import World
from hussar.errors import CompileError, PerformanceWarning
from hussar.frontend.options import Options
from hussar.frontend.syntax.source import definition_of
from hussar.runtime.dispatch.binding import CallShape
from hussar.runtime.dispatch.dispatcher import Dispatcher, decorate
from hussar.runtime.dispatch.vectorcall import callable_at
from hussar.runtime.lifting.interpreted import Interpreted, repeats
from hussar.runtime.lifting.work import is_numpy, named_globals
from hussar.runtime.remarks.costs import Costs, has_loop
from hussar.runtime.remarks.sources import Sources

_TYPED = (int, float, complex, str, bytes, np.ndarray, np.generic, np.random.Generator, FunctionType, Dispatcher)


class DynamicForm:
    """`lifted` has the forms whose loops are offered to the typer, and `typed` the helpers that it has taken whole.

    If only a large container keeps the function from being typed, it `is_large`, and all its loops are offered.
    """

    def __init__(self, function: FunctionType, options: Options, is_large: bool = False) -> None:
        self.function, self._options, self._is_large = function, options, is_large
        self.world = World(function, self._choose, self._report)
        self.lifted: list[Interpreted] = []
        self.typed: list[Dispatcher[Any, Any]] = []
        self.costs = Costs(self.world.following, Sources(function), self.lifted)
        self.world.on_unit = self._note_unit
        self.world.on_change.append(self.costs.warn)
        self._entries: dict[CallShape, Callable[..., object]] = {}

    def entry(self, shape: CallShape) -> Callable[..., object]:
        unit = None if has_loop(self.function.__code__) else self.world.following.unit_of(self.function)
        if unit and unit.refusal:  # so there is nothing to compile
            return self.function
        if shape not in self._entries:
            count = shape.positional + len(shape.keywords)
            self._entries[shape] = _callable(entry_for(self.world, count, shape.keywords))
        return self._entries[shape]

    def _note_unit(self, unit: Unit) -> None:
        drive_natively(self.world, unit, _callable)
        if self.costs.sources.is_root(unit):
            self.costs.warn_if_refused(unit)

    def _choose(self, callee: Any, args: Sequence[object]) -> Any:
        is_plain = isinstance(callee, FunctionType)
        if not is_plain and not _has_usual_options(callee):
            return callee
        function = callee if is_plain else callee.py_func
        has_arrays = any(map(_is_array, args))
        if function is not self.function and all(map(_may_be_typed, args)):
            if has_arrays or _names_numpy(function) or not is_plain:
                if repeats(function) or (has_arrays and not _only_indexes(function)):
                    is_kept = not is_plain and callee.options.bigints >= self._options.bigints
                    dispatcher = callee if is_kept else decorate(function, self._options)
                    if dispatcher.accepts(args):
                        self.typed += [] if is_kept else [dispatcher]
                        return dispatcher
        self.costs.sources.functions.append(function)
        if not has_arrays and not self._is_large and not any(map(is_numpy, list(function.__globals__.values()))):
            return function
        form = Interpreted(function, self._options, decorate, is_dynamic=True, needs_arrays=not self._is_large)
        self.lifted += [form] if form.loops else []
        return form.function

    def _report(self, unit: Unit, error: Exception) -> None:
        code = unit.code
        message = (
            f"a fault in Hussar, not in your code, leaves {code.co_name}() to CPython: {error!r}. Please report it."
        )
        warning = PerformanceWarning(message)
        warning.__cause__ = error
        warnings.warn_explicit(warning, PerformanceWarning, code.co_filename, code.co_firstlineno)


def _callable(entry: Entry) -> Any:
    return callable_at(entry.native.address, entry)


def _has_usual_options(callee: Any) -> bool:
    return isinstance(callee, Dispatcher) and not callee.declared and callee.options.is_usual


def _is_array(value: object) -> bool:
    return any(map(_is_array, value)) if type(value) is tuple else type(value) is np.ndarray


def _may_be_typed(value: Any) -> bool:
    return all(map(_may_be_typed, value)) if type(value) is tuple else value is None or issubclass(type(value), _TYPED)


def _names_numpy(function: FunctionType) -> bool:
    return any(map(is_numpy, named_globals(function)))


def _only_indexes(function: FunctionType) -> bool:
    """Whether a function without loops may do no more than pick out elements, which is quickest inlined."""
    try:
        nodes = list(ast.walk(definition_of(function).node))
    except CompileError:
        return True
    return not _names_numpy(function) and any(isinstance(node, ast.Subscript) for node in nodes)
