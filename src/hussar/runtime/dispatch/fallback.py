"""What a dispatcher does with a call that native code cannot take, or cannot finish.

A call that cannot be typed goes to the function's dynamic form, or where this CPython has none, to its interpreted
form. One that meets a value which its native types cannot hold, such as an int beyond 64 bits, is run again if it has
had no effect that could be seen. Later calls with such arguments then start as dynamic code.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import cached_property
from keyword import iskeyword
from types import FunctionType
from typing import TYPE_CHECKING, Any

from hussar.errors import CompileError, PerformanceWarning
from hussar.frontend.options import Options
from hussar.frontend.syntax.source import definition_of, parameters
from hussar.runtime.dispatch.binding import CallShape
from hussar.support.error_templates import Departure
from hussar.types.core import Type

if TYPE_CHECKING:
    from hussar.runtime.dispatch.dynamic_form import DynamicForm
    from hussar.runtime.lifting.interpreted import Interpreted

MOST_COPIED = 64  # items of a container that a function only probes
_PROBING_METHODS = {"get", "append", "add", "pop", "setdefault", "discard"}
_CURE = "Decorate the function with @hussar.jit(bigints=True) to have CPython work this out."


class Fallback:
    """If there is a `decliner`, it is told why, and the call gives None in place of running in CPython."""

    def __init__(self, function: FunctionType, options: Options) -> None:
        self.function = function
        self.options = options
        self.decliner: Callable[[Exception], None] | None = None
        self.obstacles: dict[str, Exception] = {}  # by the classes of the arguments
        self.outgrown: dict[tuple[Type, ...], str] = {}  # the argument types with which a call was run again, and why
        self.forms: dict[Options, DynamicForm] = {}  # once values have outgrown their types, one has `bigints`
        self._has_effects: dict[tuple[Type, ...], bool] = {}

    @cached_property
    def interpreted(self) -> Interpreted:
        from hussar.runtime.lifting.interpreted import Interpreted

        return Interpreted(self.function, self.options)

    @cached_property
    def is_dynamic(self) -> bool:
        """Whether this CPython has dynamic code."""
        from hussar.dynamic.layout import IS_KNOWN

        return IS_KNOWN

    def target(self, obstacle: Exception, classes: str, shape: CallShape | None) -> Callable[..., object]:
        """Note why a call is not native, and return what takes it."""
        obstacle.__context__ = None  # its frames would keep alive those of the caller, and all that they hold
        self.obstacles.setdefault(classes, obstacle.with_traceback(None))
        if self.decliner:
            self.decliner(obstacle)
            return _nothing
        return self._untyped(shape)

    def _untyped(self, shape: CallShape | None) -> Callable[..., object]:
        """Return what takes calls of that shape, or else of any."""
        if self.is_dynamic:
            from hussar.runtime.dispatch.dynamic_form import DynamicForm

            options = self.options._replace(bigints=self.options.bigints or bool(self.outgrown))
            form = self.forms.get(options) or self.forms.setdefault(options, DynamicForm(self.function, options))
            is_plain = shape and all(name.isidentifier() and not iskeyword(name) for name in shape.keywords)
            return form.entry(shape) if shape and is_plain else self.function
        self.interpreted.follow_defaults()
        return self.interpreted.function

    def can_restart(self, types: tuple[Type, ...]) -> bool:
        if types not in self._has_effects:
            from hussar.driver.code_provider import COMPILING
            from hussar.frontend.effects import has_effects

            with COMPILING:
                try:
                    self._has_effects[types] = has_effects(self.function, types, self.options)
                except (CompileError, RecursionError):  # its globals have changed meanwhile
                    return False
        return not self._has_effects[types]

    def recover(
        self, types: tuple[Type, ...], dispatch: Callable[..., object], departure: Departure
    ) -> Callable[..., object] | BaseException:
        """Return what is to run the call again, or else the error that it ends with."""
        error = departure.stands_for(*departure.args).with_traceback(departure.__traceback__)
        if not self.can_restart(types):
            if isinstance(error, OverflowError):
                error.add_note(_CURE)
            return error
        if self.decliner:
            self.decliner(CompileError(str(error)))
            return _nothing
        if self.is_dynamic:
            self.outgrown[types] = f"a call has outgrown its types ({error})"
            return dispatch
        if self._has_loop and "with values that outgrow their types" not in self.obstacles:
            obstacle = self.obstacles["with values that outgrow their types"] = CompileError(str(error))
            line = self.function.__code__.co_firstlineno
            PerformanceWarning.issue(self.function, line, f"this call of {self.function.__name__}()", obstacle)
        return self.function

    @cached_property
    def _has_loop(self) -> bool:
        return any(isinstance(node, ast.For | ast.While) for node in ast.walk(definition_of(self.function).node))

    def run_elsewhere(self, /, *args: object, **kwargs: object) -> object:
        """Take a call in which one container is passed twice, and would need two types."""
        obstacle, shape = CompileError("one container is passed twice"), CallShape(len(args), tuple(kwargs))
        return self.target(obstacle, "with one container twice", shape)(*args, **kwargs)

    @cached_property
    def waits_for_global(self) -> bool:
        """Whether a loop ends by a global flag, which native code would read only once."""
        scope, code = self.function.__globals__, self.function.__code__
        if self.decliner or not (flags := {name for name in code.co_names if type(scope.get(name)) is bool}):
            return False
        tests = [node.test for node in ast.walk(definition_of(self.function).node) if isinstance(node, ast.While)]
        return any(getattr(node, "id", "") in flags for test in tests for node in ast.walk(test))

    @cached_property
    def watched(self) -> frozenset[int]:
        """The parameters that a `while` loop only tests, and so waits for another thread to change."""
        loops = [] if self.decliner else ast.walk(definition_of(self.function).node)
        names = set[str]()
        for loop in [node for node in loops if isinstance(node, ast.While)]:
            names |= _names_in([loop.test]) - _names_in(loop.body)
        return frozenset(n for n, name in enumerate(parameters(self.function.__code__)) if name in names)

    @cached_property
    def probed(self) -> frozenset[int]:
        """The parameters for which a copy of a large container may not pay, so that each loop is to judge that.

        They are all, if the function makes at most one pass, and else those that it only searches or indexes.
        """
        nodes = [] if self.decliner else list(ast.walk(definition_of(self.function).node))
        names = parameters(self.function.__code__)
        if not nodes or any(isinstance(node, ast.Yield) for node in nodes):
            return frozenset()
        loops = [node for node in nodes if isinstance(node, ast.For | ast.While | ast.comprehension)]
        callees = [node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)]
        if len(loops) <= 1 and not any(name in self.function.__globals__ for name in callees):
            return frozenset(range(len(names)))
        if any(isinstance(node, ast.comprehension) for node in loops):
            return frozenset()
        probes = [probed for node in nodes for probed in _probed_by(node, any(isinstance(x, ast.For) for x in loops))]
        used_whole = {node.id for node in nodes if isinstance(node, ast.Name) and node not in probes}
        return frozenset(n for n, name in enumerate(names) if name not in used_whole)


def _names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


def _probed_by(node: ast.AST, may_count: bool) -> list[ast.expr]:
    """List what the node takes at most one item of. A length may be that of a pass, if the function `may_count`."""
    if isinstance(node, ast.Subscript):
        return [] if isinstance(node.slice, ast.Slice) else [node.value]
    if isinstance(node, ast.Attribute):
        return [node.value] if node.attr in _PROBING_METHODS else []
    if isinstance(node, ast.Compare):
        return node.comparators[-1:] if isinstance(node.ops[-1], ast.In | ast.NotIn) else []
    return node.args if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "len" and not may_count else []


def _nothing(*arguments: Any) -> None:
    return None
