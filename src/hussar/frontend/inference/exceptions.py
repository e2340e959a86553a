"""Types `try` and `raise`.

While a `try` body is typed, each step notes the locals as they are before it. Afterwards an `Attempt` is put before
each, whose edge takes those locals, and the number of the clause that catches, to where the clauses begin.
`hussar.frontend.emitting.catching` emits the edges. An exception object is made only for a clause that needs it.
Each step of a clause has an `Attempt` too, which names the exception that is being handled.

`finally` is a clause that catches everything and raises it again. Its body is typed once more for each other way out.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from typing import NoReturn

from hussar.errors import CompileError
from hussar.frontend import typed
from hussar.frontend.inference.expressions import Expressions
from hussar.frontend.inference.paths import NO_VALUE, Path
from hussar.frontend.inference.raising import as_object, is_exception_class, raise_exception
from hussar.frontend.registry import RAISE_OBJECT, RESTORE_EXCEPTION, SET_CAUSE, TAKE_EXCEPTION
from hussar.frontend.site import Diverges, TypeInferrer, pack
from hussar.frontend.syntax.liveness import Liveness, Meeting
from hussar.frontend.typed import DEFERRED, Catcher, Clause, Operand, Specialisation
from hussar.ir import ops
from hussar.support.error_templates import ALREADY_SET, PASSED_ON
from hussar.tuples import NamedTuple
from hussar.types.core import BOOL, CAUGHT, INT, NONE, OptionalOf, Static, TupleOf, Type

_EVERYTHING = Clause((BaseException,), needs_object=True)


class _TryBody(NamedTuple):
    catcher: Catcher
    names: list[str]  # of the locals that its clauses may read
    before: dict[object, tuple[typed.Step, dict[str, Operand]]]  # by `_identity`, which the step keeps valid


class _Handling(NamedTuple):
    """An `except` clause, or a `finally` that runs for an exception."""

    error: Operand  # which has no object if the exception is deferred
    deferred: Operand
    name: str | None  # that it is bound to
    breaks: list[Path]  # of the loop around it
    steps: dict[object, typed.Step]  # by `_identity`


class _Context(NamedTuple):
    """What stands around the statement that is being typed."""

    try_body: _TryBody | None = None
    handling: tuple[_Handling, ...] = ()  # from the outside
    final: _Final | None = None


class _Final(NamedTuple):
    """A `finally`, and what stands around its `try`."""

    body: list[ast.stmt]
    context: _Context
    breaks: list[Path]
    continues: list[Path]


class TryStatements(Expressions):
    def __init__(self, inferrer: TypeInferrer, target: Specialisation, node: typed.Node, liveness: Liveness) -> None:
        super().__init__(inferrer, target, node, liveness)
        self._breaks: list[Path] = []
        self._continues: list[Path] = []
        self._context = _Context()

    def block(self, body: list[ast.stmt]) -> list[Path]:
        raise NotImplementedError

    def record(self, step: typed.Step) -> None:
        self.steps.append(step)
        handling = self._context.handling
        for each in handling:
            each.steps[_identity(step)] = step
        if try_body := self._context.try_body:
            env = {name: self.env[name] for name in try_body.names if name in self.env}
            _unbind(env, handling[try_body.catcher.depth :])
            try_body.before[_identity(step)] = step, env

    def poll(self) -> None:
        """Poll for Ctrl-C at the header of a loop, if a clause of this function may catch it."""
        if try_body := self._context.try_body:
            from hussar.frontend.emitting.catching import may_catch, poll_at_header

            if may_catch(try_body.catcher, {KeyboardInterrupt}):
                self.compute(INT, poll_at_header)

    def unwind(self, to_loop: bool) -> None:
        """Run each `finally` on the way out of the innermost loop, or of the function."""
        saved = self._context, self._breaks, self._continues
        try:
            while (final := self._context.final) and (final.breaks is saved[1] or not to_loop):
                _unbind(self.env, self._context.handling[len(final.context.handling) :])
                self._context, self._breaks, self._continues = final[1:]
                if not self.enter(self.block(final.body)):
                    raise Diverges
            _unbind(self.env, [each for each in self._context.handling if each.breaks is saved[1]])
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

    def _in_try(
        self, clauses: list[Clause], names: list[str], body: Callable[[], list[Path]], final: _Final | None = None
    ) -> tuple[list[Path], list[Path]]:
        """Type a `try` body. Return the paths that leave it at its end, and those that leave by an exception."""
        outer, start = self._context, len(self.steps)
        catcher = Catcher(tuple(clauses), outer.try_body and outer.try_body.catcher, len(outer.handling))
        try_body = _TryBody(catcher, names, {})
        ends = self._within(outer._replace(try_body=try_body, final=final or outer.final), body)
        raised: list[Path] = []

        def with_edge(attempt: typed.Attempt, step: typed.Step) -> typed.Attempt:
            raised.append(Path(typed.Goto(self.node), try_body.before[_identity(step)][1]))
            return attempt._replace(goto=raised[-1].goto, catcher=try_body.catcher)

        self._mark(start, try_body.before, with_edge)
        return ends, raised

    def _handling(self, error: Operand, deferred: Operand, name: str | None, body: list[ast.stmt]) -> list[Path]:
        """Type statements that run while an exception is handled. Return the path that leaves them at their end."""
        handling, start = _Handling(error, deferred, name, self._breaks, {}), len(self.steps)
        context = self._context._replace(handling=(*self._context.handling, handling))
        ends = self._within(context, lambda: self.block(body))
        pair = pack([error, deferred])
        self._mark(start, handling.steps, lambda attempt, _: attempt._replace(handled=(*attempt.handled, pair)))
        for path in ends:
            _unbind(path.env, [handling])
        return ends

    def _mark(
        self, start: int, noted: Container[object], change: Callable[[typed.Attempt, typed.Step], typed.Attempt]
    ) -> None:
        """Change the `Attempt` of each noted step from that number on. One that has none gets one first."""
        recorded, self.steps[start:] = self.steps[start:], []
        for step in recorded:
            if _identity(step) in noted:
                before = self.steps[-1] if self.steps else None
                if isinstance(before, typed.Label):
                    before.failure = None
                if isinstance(before, typed.Attempt):
                    self.steps[-1] = change(before, step)
                else:
                    self.steps.append(change(typed.Attempt(self.node), step))
            self.steps.append(step)

    def _land(self, raised: list[Path], meeting: Meeting) -> tuple[Operand, Operand, Operand]:
        """Go on where these paths meet. Return the number of the clause, the object, and the deferred exception."""
        self.enter(raised, meeting)
        label, number, deferred = raised[0].goto.target, Operand(INT), Operand(DEFERRED)
        label.params = [*label.params, number, deferred]
        for goto, _ in raised:
            goto.args = [*goto.args, Operand(INT), Operand(DEFERRED)]
        return number, self.apply(TAKE_EXCEPTION, Operand(CAUGHT), deferred), deferred

    def _try(self, node: ast.Try) -> None:
        facts = self.liveness.tries[node]
        if not node.finalbody:
            ends = self._except(node)
        else:
            final = _Final(node.finalbody, self._context, self._breaks, self._continues)
            body = (lambda: self._except(node)) if node.handlers else (lambda: self.block(node.body))
            ends, raised = self._in_try([_EVERYTHING], self.liveness.live_at(facts.unwinding), body, final)
            self.node = node
            ends = self.block(node.finalbody) if self.enter(ends, facts.finishing) else []
            if raised:
                self.node = node
                _, error, deferred = self._land(raised, facts.unwinding)
                if self.enter(self._handling(error, deferred, None, node.finalbody)):
                    with suppress(Diverges):
                        self._pass_on(error)
        self.node = node
        if not self.enter(ends, facts.after):
            raise Diverges

    def _except(self, node: ast.Try) -> list[Path]:
        meeting = self.liveness.tries[node].catching
        clauses = [
            Clause(self._classes(handler), _needs_object(handler), _raises(handler)) for handler in node.handlers
        ]
        self.node = node
        ends, raised = self._in_try(clauses, self.liveness.live_at(meeting), lambda: self.block(node.body))
        if node.orelse and self.enter(ends):
            ends = self.block(node.orelse)
        if not raised:
            return ends
        self.node = node
        number, error, deferred = self._land(raised, meeting)
        for n, handler in enumerate(node.handlers):
            if handler is node.handlers[-1] and not self._context.try_body:  # what no clause catches does not come here
                return ends + self._clause(handler, error, deferred)
            self.node = node
            yes, no = self.fork(self.compute(BOOL, lambda e, number, n=n: e.binary(ops.EQ, number, n), number))
            self.enter(yes)
            ends += self._clause(handler, error, deferred)
            self.enter(no)
        with suppress(Diverges):
            self._pass_on(error)
        return ends

    def _classes(self, handler: ast.ExceptHandler) -> tuple[type[BaseException], ...]:
        if not handler.type:
            return _EVERYTHING.classes
        named = self.expression(handler.type).type
        self.node = handler.type
        return _listed(named)

    def _clause(self, handler: ast.ExceptHandler, error: Operand, deferred: Operand) -> list[Path]:
        if handler.name:
            self.env[handler.name] = error if _needs_object(handler) else NO_VALUE
        return self._handling(error, deferred, handler.name, handler.body)

    def _raise(self, node: ast.Raise) -> None:
        handled = [each.error for each in self._context.handling[-1:]]
        if not node.exc:
            if not handled:
                raise CompileError("a bare `raise` must be in an `except` clause of its function", "Name the error.")
            self._pass_on(*handled)
        exception = self.expression(node.exc)
        cause = self.expression(node.cause) if node.cause else None
        self.node = node
        exception = self.present(exception) if isinstance(exception.type, OptionalOf) else exception
        exception = as_object(self, exception, only_if_needed=not cause)
        if cause:
            is_ready = cause.type in (NONE, OptionalOf(CAUGHT))
            self.apply(SET_CAUSE, exception, cause if is_ready else as_object(self, cause))
        if exception.type != CAUGHT:
            raise_exception(self, exception)
        self.apply(RAISE_OBJECT, exception, *handled)
        self.fail(ALREADY_SET)

    def _pass_on(self, error: Operand) -> NoReturn:
        self.apply(RESTORE_EXCEPTION, error)
        self.fail(PASSED_ON)


def _unbind(env: dict[str, Operand], left: Iterable[_Handling]) -> None:
    """Unbind the names of these clauses' exceptions, as leaving a clause in any way does."""
    env.update({each.name: NO_VALUE for each in left if each.name})


def _identity(step: typed.Step) -> object:
    """Return a key for a step that stays valid if a handler replaces it by another with the same result."""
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


def _raises(handler: ast.ExceptHandler) -> bool:
    return any(isinstance(node, ast.Raise | ast.Assert) for node in ast.walk(handler))
