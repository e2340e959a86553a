"""Types `try` and `raise`.

While a guarded body is typed, each step notes the locals as they are before it. Afterwards an `Attempt` is put before
each, whose edge takes those locals, and the number of the clause that catches, to where the clauses begin.
`hussar.frontend.emitting.catching` emits the edges. An exception object is made only for a clause that needs it.

`finally` is a clause that catches everything and raises it again. Its body is typed once more for each other way out.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, NoReturn

from hussar.frontend import typed
from hussar.frontend.errors import CompileError
from hussar.frontend.inference.expressions import Expressions
from hussar.frontend.inference.paths import NO_VALUE, Path
from hussar.frontend.inference.raising import is_exception_class, raise_exception
from hussar.frontend.model.types import BOOL, CAUGHT, INT, NONE, OptionalOf, Static, TupleOf, Type
from hussar.frontend.program import ALREADY_SET, PASSED_ON
from hussar.frontend.registry import RESTORE_EXCEPTION, SET_CAUSE, TAKE_EXCEPTION
from hussar.frontend.site import Diverges, Specialiser
from hussar.frontend.syntax.liveness import Liveness, Meeting
from hussar.frontend.typed import Catcher, Clause, Operand, Specialisation
from hussar.ir import ops

_EVERYTHING = Clause((BaseException,), needs_object=True)


class _Guard(NamedTuple):
    catcher: Catcher
    names: list[str]  # of the locals that its clauses may read
    before: dict[object, tuple[typed.Step, dict[str, Operand]]]  # by `_identity`, which the step keeps valid


class _Context(NamedTuple):
    """What stands around the statement that is being typed."""

    guard: _Guard | None = None
    handled: Operand | None = None  # what a bare `raise` raises
    final: _Final | None = None


class _Final(NamedTuple):
    """A `finally`, and what stands around its `try`."""

    body: list[ast.stmt]
    context: _Context
    breaks: list[Path]
    continues: list[Path]


class Handlers(Expressions):
    def __init__(self, specialiser: Specialiser, target: Specialisation, node: typed.Node, liveness: Liveness) -> None:
        super().__init__(specialiser, target, node, liveness)
        self._breaks: list[Path] = []
        self._continues: list[Path] = []
        self._context = _Context()

    def block(self, body: list[ast.stmt]) -> list[Path]:
        raise NotImplementedError

    def record(self, step: typed.Step) -> None:
        self.steps.append(step)
        if guard := self._context.guard:
            guard.before[_identity(step)] = step, {name: self.env[name] for name in guard.names if name in self.env}

    def poll(self) -> None:
        """At the header of a loop, if Ctrl-C is this function's business."""
        if guard := self._context.guard:
            from hussar.frontend.emitting.catching import may_catch, poll_at_header

            if may_catch(guard.catcher, {KeyboardInterrupt}):
                self.compute(INT, poll_at_header)

    def unwind(self, to_loop: bool) -> None:
        """Run each `finally` on the way out of the innermost loop, or of the function."""
        saved = self._context, self._breaks, self._continues
        try:
            while (final := self._context.final) and (final.breaks is saved[1] or not to_loop):
                self._context, self._breaks, self._continues = final[1:]
                if not self.enter(self.block(final.body)):
                    raise Diverges
        finally:
            self._context, self._breaks, self._continues = saved

    def _within(self, context: _Context, body: Callable[[], list[Path]]) -> list[Path]:
        outer, self._context = self._context, context
        try:
            return body()
        except Diverges:
            return []
        finally:
            self._context = outer

    def _guarded(
        self, clauses: list[Clause], names: list[str], body: Callable[[], list[Path]], final: _Final | None = None
    ) -> tuple[list[Path], list[Path]]:
        """The paths that leave the body at its end, and by an exception."""
        outer, start = self._context, len(self.steps)
        guard = _Guard(Catcher(tuple(clauses), outer.guard and outer.guard.catcher), names, {})
        ends = self._within(outer._replace(guard=guard, final=final or outer.final), body)
        recorded, self.steps[start:] = self.steps[start:], []
        raised = []
        for step in recorded:
            if _identity(step) in guard.before:
                if self.steps and isinstance(label := self.steps[-1], typed.Label):
                    label.failure = None
                raised.append(Path(typed.Goto(self.node), guard.before[_identity(step)][1]))
                self.steps.append(typed.Attempt(self.node, raised[-1].goto, guard.catcher))
            self.steps.append(step)
        return ends, raised

    def _land(self, raised: list[Path], meeting: Meeting) -> Operand:
        """Go on where these paths meet. Returns the number of the clause."""
        self.enter(raised, meeting)
        label, number = raised[0].goto.target, Operand(INT)
        label.params = [*label.params, number]
        for goto, _ in raised:
            goto.args = [*goto.args, Operand(INT)]
        return number

    def _try(self, node: ast.Try) -> None:
        facts = self.liveness.tries[node]
        if not node.finalbody:
            ends = self._except(node)
        else:
            final = _Final(node.finalbody, self._context, self._breaks, self._continues)
            body = (lambda: self._except(node)) if node.handlers else (lambda: self.block(node.body))
            ends, raised = self._guarded([_EVERYTHING], self.liveness.live_at(facts.unwinding), body, final)
            self.node = node
            ends = self.block(node.finalbody) if self.enter(ends, facts.finishing) else []
            if raised:
                self.node = node
                self._land(raised, facts.unwinding)
                error = self._take()
                if self.enter(self._within(self._context._replace(handled=error), lambda: self.block(node.finalbody))):
                    with suppress(Diverges):
                        self._pass_on(error)
        self.node = node
        if not self.enter(ends, facts.after):
            raise Diverges

    def _except(self, node: ast.Try) -> list[Path]:
        meeting = self.liveness.tries[node].catching
        clauses = [Clause(self._classes(handler), _needs_object(handler)) for handler in node.handlers]
        self.node = node
        ends, raised = self._guarded(clauses, self.liveness.live_at(meeting), lambda: self.block(node.body))
        if node.orelse and self.enter(ends):
            ends = self.block(node.orelse)
        if not raised:
            return ends
        self.node = node
        number = self._land(raised, meeting)
        for n, (handler, clause) in enumerate(zip(node.handlers, clauses, strict=True)):
            if handler is node.handlers[-1] and not self._context.guard:  # what no clause catches does not come here
                return ends + self._clause(handler, clause)
            self.node = node
            yes, no = self.fork(self.compute(BOOL, lambda e, number, n=n: e.binary(ops.EQ, number, n), number))
            self.enter(yes)
            ends += self._clause(handler, clause)
            self.enter(no)
        with suppress(Diverges):
            self.fail(PASSED_ON)
        return ends

    def _classes(self, handler: ast.ExceptHandler) -> tuple[type[BaseException], ...]:
        if not handler.type:
            return _EVERYTHING.classes
        named = self.expression(handler.type).type
        self.node = handler.type
        return _listed(named)

    def _clause(self, handler: ast.ExceptHandler, clause: Clause) -> list[Path]:
        error = self._take() if clause.needs_object else None
        if handler.name:
            self.env[handler.name] = error or NO_VALUE
        ends = self._within(self._context._replace(handled=error), lambda: self.block(handler.body))
        for path in ends if handler.name else ():
            path.env[handler.name or ""] = NO_VALUE
        return ends

    def _raise(self, node: ast.Raise) -> None:
        if not node.exc:
            if not self._context.handled:
                raise CompileError("a bare `raise` must be in an `except` clause of its function", "Name the error.")
            self._pass_on(self._context.handled)
        exception = self.expression(node.exc)
        cause = self.expression(node.cause) if node.cause else Operand(NONE)
        self.node = node
        exception = self.present(exception) if isinstance(exception.type, OptionalOf) else exception
        if cause.type != NONE:
            made, cause = self._made(exception), cause if cause.type == OptionalOf(CAUGHT) else self._made(cause)
            self.apply(SET_CAUSE, made, cause)
            if made is not exception:
                self._pass_on(made)
        if exception.type != CAUGHT:
            raise_exception(self, exception)
        self.apply(RESTORE_EXCEPTION, exception)
        self.fail(ALREADY_SET)

    def _made(self, exception: Operand) -> Operand:
        """Its object, which is made by raising and catching it."""
        if exception.type == CAUGHT:
            return exception
        _, raised = self._guarded([_EVERYTHING], list(self.env), lambda: raise_exception(self, exception))
        self._land(raised, Meeting(()))
        return self._take()

    def _take(self) -> Operand:
        return self.apply(TAKE_EXCEPTION, Operand(CAUGHT))

    def _pass_on(self, error: Operand) -> NoReturn:
        self.apply(RESTORE_EXCEPTION, error)
        self.fail(PASSED_ON)


def _identity(step: typed.Step) -> object:
    """A handler may replace a step by another with the same result."""
    return step.result if isinstance(step, typed.Compute | typed.Call) else id(step)


def _listed(named: Type) -> tuple[type[BaseException], ...]:
    if isinstance(named, TupleOf):
        return tuple([cls for item in named.items for cls in _listed(item)])
    if not (isinstance(named, Static) and is_exception_class(named.value)):
        raise CompileError(f"{named} cannot be caught", "Name a class of exceptions, or a tuple of them.")
    return (named.value,)


def _needs_object(handler: ast.ExceptHandler) -> bool:
    return any(
        (isinstance(node, ast.Raise) and not node.exc) or (isinstance(node, ast.Name) and node.id == handler.name)
        for statement in handler.body
        for node in ast.walk(statement)
    )
