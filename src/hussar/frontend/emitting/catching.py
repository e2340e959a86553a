"""Emits the steps whose exceptions matter to their own function: those of a `try` body, and those of its clauses.

An exit that no clause around it can catch stays as it is. One whose clause is known, and needs no object, becomes a
plain branch. It takes along a *deferred* exception: the number of the exit, and its payload. For any other exit, a
function of its own replays it from those words, and is called so as to catch; so is a callee that may raise. Python
then has the exception, the number is 0, and Python is asked which clause matches.

An exception that is raised in a clause gets the one that is being handled as its `__context__`, which is only then made
if it was deferred. Unless a clause needs them for that, the optimiser drops the words.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from hussar.frontend.emitting.conversion import INT_OVERFLOW
from hussar.frontend.emitting.emitter import OBJECT, WORDS, Emitter
from hussar.frontend.emitting.error_state import fetch_error, restore_error
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.emitting.outlining import PerThread
from hussar.frontend.typed import DEFERRED, Catcher
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.builder import Builder, Operand
from hussar.ir.function import Block, Callee, Function, Position, Signature, Value
from hussar.ir.ops import Op
from hussar.ir.types import I64
from hussar.support.error_templates import ALREADY_SET, PASSED_ON, ErrorTemplate, add_context
from hussar.support.symbol_names import THREADS
from hussar.tensor.builder import known

Kinds = set[type[BaseException]] | None  # the exact classes that may be raised, or None for any
Handled = tuple[tuple[Value], tuple[Value, ...]]  # an exception's object, and its deferred words

_WORDS = (I64,) * len(DEFERRED.items)
_REPLAY = Signature(_WORDS, (I64,))
_CHAIN = Signature((I64, *_WORDS), ())


def kinds_of(reason: ErrorTemplate) -> Kinds:
    if reason.already_set:
        return None
    return {reason.kind, (reason.if_nan or reason).kind, (reason.if_infinite or reason).kind}


def _clause(catcher: Catcher, kind: type[BaseException]) -> int | None:
    return next((n for n, clause in enumerate(catcher.clauses) if issubclass(kind, clause.classes)), None)


def may_catch(catcher: Catcher | None, kinds: Kinds) -> bool:
    while catcher and kinds is not None and all(_clause(catcher, kind) is None for kind in kinds):
        catcher = catcher.outer
    return catcher is not None


class CatchingEmitter(Emitter):
    raised_by: Callable[[str], Kinds]  # takes a function's name

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.has_matched = False  # whether any edge so far has come to a clause with Python's exception set
        self._catcher: Catcher | None = None
        self._handled: Sequence[Handled] = ()
        self._exits: list[tuple[str, Position | None]] = []  # that may be replayed
        self._called: set[str] = set()  # of "replay" and "chain"
        self._begin_attempt()

    def _begin_attempt(self) -> None:
        self._entered = set[Block]()
        self._raised, self._matching = Block(cold=True), Block(cold=True)
        self._landing = Block(I64, *_WORDS, cold=True)

    def attempt(
        self,
        catcher: Catcher | None,
        handled: Sequence[Handled],
        step: Callable[[], None],
        onward: Callable[[Value, tuple[Value, ...]], None],
    ) -> None:
        """Emit a step in a `try`. `handled` has the exception of each clause around the step, from the inside.

        `onward` emits the edge to the catcher's clauses, given the number of one and the deferred exception.
        """
        self._catcher, self._handled = catcher, handled
        self._begin_attempt()
        step()
        self._catcher, self._handled, here = None, (), self.block
        if self._raised in self._entered:
            self.place(self._raised)
            self._chain(handled)
            self._go_to(self._matching)
        if self._matching in self._entered:
            self.place(self._matching)
            self._match(catcher)
        if self._landing in self._entered:
            clause, *deferred = self.place(self._landing)
            onward(clause, tuple(deferred))
        self.block = here

    def place(self, block: Block) -> list[Value]:
        """Start a block, without the optimiser's polls if the clauses would catch what those raise."""
        block.unbroken = may_catch(self._catcher, {KeyboardInterrupt})
        return super().place(block)

    def share_out(
        self, units: Value, size: Value, piece: Callable[[Value, Value], object], states: Sequence[PerThread] = ()
    ) -> None:
        def outside_try(start: Value, stop: Value) -> None:
            outer = self._catcher, self._handled
            self._catcher, self._handled = None, ()
            piece(start, stop)
            self._catcher, self._handled = outer

        super().share_out(units, size, outside_try, states)

    def _go_to(self, block: Block, *args: Operand) -> None:
        self._entered.add(block)
        self.jump(block, *args)

    def _match(self, catcher: Catcher | None) -> None:
        nothing_deferred = [0] * len(_WORDS)
        for number, clause in enumerate(catcher.clauses if catcher else ()):
            state, yes, no = self.enter_python(), Block(), Block()
            matches = self.binary(ops.AND, self.invoke("PyErr_ExceptionMatches", self.address_of(clause.classes)), 1)
            self.leave_python(state)
            self.branch(self.binary(ops.NE, matches, 0), yes, no)
            self.place(yes)
            self._go_to(self._landing, number, *nothing_deferred)
            self.place(no)
            self.has_matched = True
        if catcher and catcher.outer:
            self._go_to(self._landing, len(catcher.clauses), *nothing_deferred)
        else:
            self.fail(self.reasons.name(PASSED_ON))

    def _chain(self, handled: Sequence[Handled]) -> None:
        """Set the raised exception's context. One that is an object already has its own context."""
        if handled:
            (owner,), deferred = handled[0]
            self._call_helper("chain", _CHAIN, owner, *deferred)
            self.when(self.binary(ops.NE, deferred[0], 0), lambda: self._chain(handled[1:]))

    def _intercepts(self, name: str) -> bool:
        reason = self.reasons.by_name[name]
        needs_context = self._handled and reason is not PASSED_ON and reason != INT_OVERFLOW  # which CPython lacks
        return bool(needs_context) or may_catch(self._catcher, kinds_of(reason))

    def append(self, op: Op, type: ir.Type, args: tuple[Value, ...], aux: Any = None) -> Value:
        if not (op.exits and self._intercepts(aux)) or (op is ops.CHECK and known(args[0])):
            return super().append(op, type, args, aux)
        if op is ops.CHECK:
            self._branch_out(args[0], aux, args[1:])
            return args[0]
        x, y = args
        if op is ops.INDEX:
            index = self.select(self.binary(ops.LT, x, 0), self.binary(ops.ADD, x, y), x)
            self._branch_out(self.binary(ops.ULT, index, y), aux, args)
            return self.binary(ops.INSIDE, index, y)
        result = self.binary(ops.UNCHECKED[op], x, y)
        if op is ops.CHECKED_MUL:
            exact = self.binary(ops.EQ, self.binary(ops.SMULH, x, y), self.binary(ops.ASHR, result, 63))
        else:  # a sum overflows if its sign differs from that of both terms
            total, *terms = (result, x, y) if op is ops.CHECKED_ADD else (x, result, y)
            exact = self.binary(ops.LE, 0, self.binary(ops.AND, *[self.binary(ops.XOR, total, t) for t in terms]))
        self._branch_out(exact, aux, ())
        return result

    def _branch_out(self, condition: Value, reason: str, payload: Sequence[Value]) -> None:
        onward, out = Block(), Block(cold=True)
        self.branch(condition, onward, out)
        self.place(out)
        self.fail(reason, *payload)
        self.place(onward)

    def fail(self, reason: str, *payload: Value) -> None:
        given = self.reasons.by_name[reason]
        if not self._intercepts(reason):
            super().fail(reason, *payload)
            if given is PASSED_ON:  # it has this function's frame already
                self.block.end.position = None
        elif given is PASSED_ON:
            self._go_to(self._matching)
        elif (clause := self._plain_clause(given)) is not None:
            self._go_to(self._landing, clause, *self._deferred(reason, payload))
        else:
            self._call_helper("replay", _REPLAY, *self._deferred(reason, payload))
            self._go_to(self._raised)

    def _plain_clause(self, reason: ErrorTemplate) -> int | None:
        """Return the number of the clause that is sure to catch the error, if that can do without its object."""
        catcher = self._catcher
        if not catcher or catcher.depth < len(self._handled):  # it leaves a clause, which must give it its context
            return None
        numbers = {_clause(catcher, kind) for kind in kinds_of(reason) or ()}
        number = numbers.pop() if len(numbers) == 1 else None
        return None if number is None or catcher.clauses[number].needs_object else number

    def raise_if_unseen(self, reason: ErrorTemplate) -> None:
        clause = self._plain_clause(reason)
        if self._catcher and clause is not None and not self._catcher.clauses[clause].raises:
            self.always_raise(reason)

    def _deferred(self, reason: str, payload: Sequence[Value]) -> list[Operand]:
        self._exits.append((reason, self.position))
        words = [x if x.type is I64 else self.convert(ops.TO_BITS, I64, x) for x in payload]
        return [len(self._exits), *words, *[0] * (ops.MAX_PAYLOAD - len(words))]

    def call(self, callee: Callee, *operands: Operand) -> list[Value]:
        if not (callee.signature.fallible and (self._catcher or self._handled)):
            return super().call(callee, *operands)
        kinds = self.raised_by(callee.name)
        needs_context = self._handled and (kinds is None or kinds - {KeyboardInterrupt})
        if needs_context or may_catch(self._catcher, kinds):
            return self.call_then_clean_up(callee, operands, lambda: None)
        return super().call(callee, *operands)

    def call_then_clean_up(
        self, callee: Callee, operands: Sequence[Operand], clean_up: Callable[[], None]
    ) -> list[Value]:
        """Call a fallible function. `clean_up` emits what is done first if that raises."""
        params, results = callee.signature[:2]
        signature = Signature(params, (I64, *results))
        b = Builder(Function(f"{self.function.name}.try{len(self.helpers)}", signature._replace(fallible=True)))
        b.position = self.position
        b.ret(1, *b.call(callee, *b.block.params))
        self.helpers.append(b.function)
        succeeded, *given = super().call(Callee(b.function.name, signature), *operands)
        onward, failed = Block(), Block(cold=True)
        self.branch(self.binary(ops.NE, succeeded, 0), onward, failed)
        self.place(failed)
        clean_up()
        if self._catcher or self._handled:
            self._go_to(self._raised)
        else:
            self.fail(self.reasons.name(PASSED_ON))
        self.place(onward)
        return given

    def _call_helper(self, name: str, signature: Signature, *operands: Operand) -> None:
        self._called.add(name)
        super().call(Callee(f"{self.function.name}.{name}", signature), *operands)

    def add_helpers(self) -> None:
        """Make the replay and chain functions that were called. This comes after the function's last step."""
        if self._called:
            self.helpers.append(self._replay_function())
        if "chain" in self._called:
            self.helpers.append(self._chain_function())

    def _replay_function(self) -> Function:
        """Make the function that takes a deferred exception's exit."""
        b = Builder(Function(f"{self.function.name}.replay", _REPLAY._replace(fallible=True)))
        chosen, *words = b.block.params
        for number, (reason, b.position) in enumerate(self._exits, 1):
            b.check(b.op(ops.NE, chosen, number), reason, *words[: self.reasons.by_name[reason].words])
        b.ret(0)
        return b.function

    def _chain_function(self) -> Function:
        """Make the function that gives the raised exception a context: an object, or else a deferred exception."""
        b = ObjectBuilder(Function(f"{self.function.name}.chain", _CHAIN), self.objects)
        b.holds_gil = self.holds_gil
        owner, *deferred = b.block.params

        def replayed() -> list[Value]:
            b.call(Callee(f"{self.function.name}.replay", _REPLAY), *deferred)
            return [fetch_error(b)]

        def existing() -> list[Value]:
            return [b.invoke("Py_NewRef", object_of(b, owner))]

        state, error = b.enter_python(), fetch_error(b)
        (handled,) = b.either(b.op(ops.NE, deferred[0], 0), replayed, existing)
        arguments = b.slot(16)
        b.set_field(arguments, 0, error)
        b.set_field(arguments, 8, handled)
        result = b.invoke("PyObject_Vectorcall", b.address_of(add_context), arguments, 2, 0)
        b.when(b.op(ops.NE, result, 0), lambda: restore_error(b, error))
        for each in (result, handled, error):
            b.perform("Py_DecRef", each)
        b.leave_python(state)
        b.ret()
        return b.function


def object_of(b: ObjectBuilder, owner: Value) -> Value:
    """Return a borrowed reference to the exception that a block holds."""
    return b.load(I64, b.at(owner, OBJECT - 1), WORDS)


def poll_at_header(e: Emitter) -> Value:
    """Emit a poll for Ctrl-C whose exception the clauses see, in place of the optimiser's."""
    e.block.unbroken = True
    due = e.binary(ops.NE, e.load(I64, e.symbol(THREADS), WORDS), 0)
    e.when(due, lambda: e.require(e.binary(ops.EQ, e.call_shared("pool.poll"), 0), ALREADY_SET), rare=True)
    return e.word(0)
