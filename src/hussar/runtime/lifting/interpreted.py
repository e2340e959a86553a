"""The interpreted form of a function: what runs in its place where it cannot be compiled whole."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any
from weakref import WeakValueDictionary

from hussar.errors import CompileError, PerformanceWarning
from hussar.frontend.options import Options
from hussar.frontend.packages import is_foreign
from hussar.frontend.syntax.source import definition_of
from hussar.runtime.lifting.lifted import LiftedLoop
from hussar.runtime.lifting.native_loop import Host
from hussar.runtime.lifting.rewrite import Rewriter
from hussar.runtime.lifting.work import named_globals
from hussar.types.callables import Jitted

Decorator = Callable[[Any, Options], Any]  # makes a dispatcher
_MOST_CALLEES = 50  # that are searched for a loop


class Callee:
    """What a call of one of the user's functions goes to. Interpreted functions call each other directly."""

    __slots__ = ("__weakref__", "dispatcher", "target")

    def __init__(self, dispatcher: Any) -> None:
        self.dispatcher = self.target = dispatcher


# By the id of a function or dispatcher, which its entry keeps alive.
_callees: WeakValueDictionary[tuple[int, Options], Callee] = WeakValueDictionary()


class Interpreted:
    """`function` runs in CPython, and `loops` are those of its loops that may run natively."""

    def __init__(
        self,
        plain: FunctionType,
        options: Options,
        decorate: Decorator,
        is_dynamic: bool = False,
        needs_arrays: bool = False,
    ) -> None:
        self.plain = self.function = plain
        self.loops: list[LiftedLoop] = []
        self._options, self._decorate = options, decorate
        try:
            definition = definition_of(plain)
        except CompileError as error:
            if not is_dynamic:
                PerformanceWarning.issue(plain, plain.__code__.co_firstlineno, f"{plain.__name__}()", error)
            return
        host = Host(plain, definition.lines, self._decorate_loop, is_dynamic, needs_arrays)
        lift = partial(LiftedLoop, host)
        try:
            rewriter = Rewriter(plain, definition, lift, (lambda value: None) if is_dynamic else self._redirect)
        except (RecursionError, SyntaxError):  # the rewritten loops are nested more deeply than CPython takes
            return
        self.function, self.loops = rewriter.result, rewriter.loops
        self.follow_defaults()

    def follow_defaults(self) -> None:
        self.function.__defaults__, self.function.__kwdefaults__ = self.plain.__defaults__, self.plain.__kwdefaults__

    def bypass(self, dispatcher: Any) -> None:
        """Let other interpreted functions call this one directly, which takes less time and no C stack."""
        for callee in list(_callees.values()):
            if callee.dispatcher is dispatcher:
                callee.target = self.function

    def _redirect(self, value: object) -> Callee | None:
        is_plain = isinstance(value, FunctionType) and _is_users(value, self.plain) and repeats(value)
        if not (is_plain or isinstance(value, Jitted)):
            return None
        key = id(value), self._options
        callee = _callees[key] = _callees.get(key) or Callee(
            self._decorate(value, self._options) if is_plain else value
        )
        return callee

    def _decorate_loop(self, function: FunctionType, refused: Callable[[Exception], None]) -> Any:
        dispatcher = self._decorate(function, self._options)
        dispatcher.decline_with(refused)
        return dispatcher


def _is_users(value: object, caller: FunctionType) -> bool:
    return type(value) is FunctionType and not is_foreign(value, caller)


def repeats(function: FunctionType) -> bool:
    """Whether the function has a loop or recurs, or calls one that does. Only then can compiling it pay."""
    reached = [function]
    for each in reached:  # grows as it goes
        try:
            node = definition_of(each).node
        except CompileError:
            continue
        if any(isinstance(part, ast.Yield | ast.YieldFrom) for part in ast.walk(node)) and each is function:
            return False  # each step of a compiled generator costs Python more than one of its own
        if any(isinstance(part, ast.For | ast.While | ast.comprehension) for part in ast.walk(node)):
            return True
        callees = [value for value in named_globals(each) if _is_users(value, each)]
        if each in callees or function in callees:
            return True
        reached += [callee for callee in callees if callee not in reached][: _MOST_CALLEES - len(reached)]
    return False
