"""What a dispatcher does with a call that native code cannot take, or cannot finish.

A call that cannot be typed goes to the function's dynamic form, or where this CPython has none, to its interpreted
form. One that meets a value which its native types cannot hold, such as an int beyond 64 bits, is run again if it has
had no effect that could be seen. Later calls with such arguments then start as dynamic code.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cached_property
from inspect import CO_GENERATOR
from keyword import iskeyword
from types import FunctionType
from typing import TYPE_CHECKING, Any

from hussar.errors import CompileError, PerformanceWarning
from hussar.frontend.options import Options
from hussar.frontend.syntax.source import definition_of, parameters
from hussar.runtime.dispatch.binding import CallShape
from hussar.support.error_templates import Departure
from hussar.types.callables import Jitted
from hussar.types.containers import Container
from hussar.types.core import NONE, Str, Type

if TYPE_CHECKING:
    from hussar.runtime.dispatch.dynamic_form import DynamicForm
    from hussar.runtime.lifting.interpreted import Interpreted

MOST_COPIED = 64  # items of a container, for a whole call of typed code
TOO_LARGE = "a copy of a large container might not pay, so that is used in place"
ONLY_COPIES = "it does too little to pay for converting its containers and strings"
_CURE = "Decorate the function with @hussar.jit(bigints=True) to have this worked out as in CPython."


class Fallback:
    """If there is a `decliner`, it is told why, and the call gives None in place of running in CPython."""

    def __init__(self, function: FunctionType, options: Options) -> None:
        self.function = function
        self.options = options
        self.decliner: Callable[[Exception], None] | None = None
        self.obstacles: dict[str, Exception] = {}  # by the classes of the arguments
        self.outgrown: dict[tuple[Type, ...], str] = {}  # the argument types with which a call was run again, and why
        self.forms: dict[tuple[Options, bool], DynamicForm] = {}  # by their arguments
        self._written: dict[tuple[Type, ...], frozenset[int] | None] = {}

    @cached_property
    def interpreted(self) -> Interpreted:
        from hussar.runtime.dispatch.dispatcher import decorate
        from hussar.runtime.lifting.interpreted import Interpreted

        return Interpreted(self.function, self.options, decorate)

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
        return self._untyped(shape, str(obstacle) == TOO_LARGE)

    def _untyped(self, shape: CallShape | None, is_large: bool) -> Callable[..., object]:
        """Return what takes calls of that shape, or else of any."""
        if self.is_dynamic:
            from hussar.runtime.dispatch.dynamic_form import DynamicForm

            options = self.options._replace(bigints=self.options.bigints or bool(self.outgrown))  # as it may recur
            key = options, is_large
            form = self.forms.get(key) or self.forms.setdefault(key, DynamicForm(self.function, *key))
            is_plain = shape and all(name.isidentifier() and not iskeyword(name) for name in shape.keywords)
            return form.entry(shape) if shape and is_plain else self.function
        self.interpreted.follow_defaults()
        return self.interpreted.function

    def written(self, types: tuple[Type, ...]) -> frozenset[int] | None:
        """Give the parameters that a call may write to, or None if it may have another effect."""
        if types not in self._written:
            from hussar.driver.code_provider import COMPILING
            from hussar.frontend.effects import written_arguments

            with COMPILING:
                try:
                    self._written[types] = written_arguments(self.function, types, self.options)
                except (CompileError, RecursionError):  # its globals have changed meanwhile
                    return None
        return self._written[types]

    def can_restart(self, types: tuple[Type, ...]) -> bool:
        return self.written(types) == frozenset()

    def _undo(self, types: tuple[Type, ...]) -> bool:
        """Take back what a lifted loop has written, if that has been saved."""
        from hussar.runtime.lifting.saving import restore

        return bool(self.decliner) and (written := self.written(types)) is not None and restore(written)

    def recover(
        self, types: tuple[Type, ...], dispatch: Callable[..., object], departure: Departure
    ) -> Callable[..., object] | BaseException:
        """Return what is to run the call again, or else the error that it ends with."""
        error = departure.stands_for(*departure.args).with_traceback(departure.__traceback__)
        if not (self.can_restart(types) or self._undo(types)):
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

    def only_copies(self, types: tuple[Type, ...], result: Type) -> bool:
        """Whether typed code would spend its time on converting the containers that it takes, or what it returns."""
        held = [each for type in (*types, result) for each in type.walk()]
        converts = isinstance(result, Str) or any(isinstance(each, Container) for each in held)
        if self.decliner or not self.options.is_usual or not converts or not all(map(_is_plain, held)):
            return False
        from hussar.runtime.lifting.work import makes_one_pass

        return makes_one_pass(self.function) and self.is_dynamic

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
        from hussar.runtime.lifting.regions import only_tested

        nodes = [] if self.decliner else ast.walk(definition_of(self.function).node)
        names = {name for node in nodes if isinstance(node, ast.While) for name in only_tested(node)}
        return frozenset(n for n, name in enumerate(parameters(self.function.__code__)) if name in names)

    @cached_property
    def copied(self) -> frozenset[int]:
        """The parameters for which typed code takes a copy of even a large container. For others, each loop judges.

        Code without the GIL needs a copy. Without dynamic code, helpers and generators would be left to CPython.
        """
        from hussar.runtime.lifting.work import divides_and_conquers, is_worked_on

        code, scope = self.function.__code__, self.function.__globals__
        needs_all = bool(self.decliner) or self.options.nogil or self.options.parallel
        needs_all = needs_all or divides_and_conquers(self.function)
        if code.co_flags & CO_GENERATOR or any(isinstance(scope.get(x), FunctionType | Jitted) for x in code.co_names):
            needs_all = needs_all or not self.is_dynamic
        body = [] if needs_all else list(ast.iter_child_nodes(definition_of(self.function).node))
        return frozenset(n for n, name in enumerate(parameters(code)) if needs_all or is_worked_on(body, name))


def _is_plain(type: Type) -> bool:
    return type == NONE or type.python_class in (bool, int, float, str, bytes, tuple, list, dict, set)


def _nothing(*arguments: Any) -> None:
    return None
