"""Emits the steps of a `try` body, whose exits may lead to its clauses.

An exit that no clause around it can catch stays as it is. One whose clause is known, and needs no object, becomes a
branch. Any other exit or call moves into a small function of its own, which is called so as to catch: Python then has
the exception, and is asked which clause matches. On the edge to the clauses, Python still has the exception if the
clause needs its object or if none matched, and otherwise not.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from hussar.frontend.emitting.emitter import THREADS, WORDS, Emitter
from hussar.frontend.program import ALREADY_SET, PASSED_ON, Reason
from hussar.frontend.typed import Catcher
from hussar.ir import ops
from hussar.ir.builder import Builder, Operand
from hussar.ir.function import Block, Callee, Function, Signature, Value
from hussar.ir.ops import Op
from hussar.ir.types import I64, Type
from hussar.tensor.builder import known

Kinds = set[type[BaseException]] | None  # the exact classes that may be raised, or None for any


def kinds_of(reason: Reason) -> Kinds:
    if reason.already_set or reason.kind is OSError:  # whose arguments choose a subclass
        return None
    return {reason.kind, (reason.if_nan or reason).kind, (reason.if_infinite or reason).kind}


def _clause(catcher: Catcher, kind: type[BaseException]) -> int | None:
    return next((n for n, clause in enumerate(catcher.clauses) if issubclass(kind, clause.classes)), None)


def may_catch(catcher: Catcher | None, kinds: Kinds) -> bool:
    while catcher and kinds is not None and all(_clause(catcher, kind) is None for kind in kinds):
        catcher = catcher.outer
    return catcher is not None


class CatchingEmitter(Emitter):
    _catcher: Catcher | None = None

    def attempt(
        self,
        catcher: Catcher,
        raised_by: Callable[[str], Kinds],
        step: Callable[[], None],
        onward: Callable[[Value], None],
    ) -> None:
        """`raised_by` takes a function's name. `onward` emits the edge to the clauses, given the number of one."""
        self._catcher, self._raised_by, self._entered = catcher, raised_by, set[Block]()
        self._landing, self._matching = Block(I64, cold=True), Block(cold=True)
        step()
        self._catcher, here = None, self.block
        if self._matching in self._entered:
            self.place(self._matching)
            self._match(catcher)
        if self._entered:
            onward(*self.place(self._landing))
        self.block = here

    def place(self, block: Block) -> list[Value]:
        """The polls that the optimiser adds would get past the clauses."""
        block.unbroken = may_catch(self._catcher, {KeyboardInterrupt})
        return super().place(block)

    def share_out(self, units: Value, worth_it: Value, piece: Callable[[Value, Value], object]) -> None:
        def unguarded(start: Value, stop: Value) -> None:
            catcher, self._catcher = self._catcher, None
            piece(start, stop)
            self._catcher = catcher

        super().share_out(units, worth_it, unguarded)

    def _match(self, catcher: Catcher) -> None:
        for number, clause in enumerate(catcher.clauses):
            state, yes, no = self.enter_python(), Block(), Block()
            matches = self.binary(ops.AND, self.invoke("PyErr_ExceptionMatches", self.address_of(clause.classes)), 1)
            self.branch(self.binary(ops.NE, matches, 0), yes, no)
            self.place(yes)
            if not clause.needs_object:
                self.perform("PyErr_Clear")
            self.leave_python(state)
            self.jump(self._landing, number)
            self.place(no)
            self.leave_python(state)
        if catcher.outer:
            self.jump(self._landing, len(catcher.clauses))
        else:
            self.fail(self.reasons.name(PASSED_ON))

    def _catches(self, reason: str) -> bool:
        return may_catch(self._catcher, kinds_of(self.reasons.by_name[reason]))

    def append(self, op: Op, type: Type, args: tuple[Value, ...], aux: Any = None) -> Value:
        if not (op.exits and self._catches(aux)) or (op is ops.CHECK and known(args[0])):
            return super().append(op, type, args, aux)
        if op is ops.CHECK:
            self._branch_out(args[0], aux, args[1:])
            return args[0]
        x, y = args
        if op is ops.INDEX:
            index = self.select(self.binary(ops.LT, x, 0), self.binary(ops.ADD, x, y), x)
            self._branch_out(self.binary(ops.ULT, index, y), aux, args)
            return self.binary(ops.INSIDE, index, y)
        result = self.binary({ops.CHECKED_ADD: ops.ADD, ops.CHECKED_SUB: ops.SUB, ops.CHECKED_MUL: ops.MUL}[op], x, y)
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
        catcher, given = self._catcher, self.reasons.by_name[reason]
        if not (catcher and self._catches(reason)):
            super().fail(reason, *payload)
            if given is PASSED_ON:  # it has this function's frame already
                self.block.end.position = None
            return
        number, *others = {_clause(catcher, kind) for kind in kinds_of(given) or ()} or {None}
        if number is not None and not others and not catcher.clauses[number].needs_object:
            self._entered.add(self._landing)
            self.jump(self._landing, number)
            return
        if given is not PASSED_ON:
            self._call_catching(payload, (), lambda b, params: b.fail(reason, *params))
        self._entered.add(self._matching)
        self.jump(self._matching)

    def call(self, callee: Callee, *operands: Operand) -> list[Value]:
        params, results, fallible = callee.signature[:3]
        if not (fallible and self._catcher and may_catch(self._catcher, self._raised_by(callee.name))):
            return super().call(callee, *operands)
        succeeded, *given = self._call_catching(
            self._typed(params, operands), results, lambda b, params: b.ret(1, *b.call(callee, *params))
        )
        self._entered.add(self._matching)
        self.proceed_if(self.binary(ops.NE, succeeded, 0), self._matching)
        return given

    def _call_catching(
        self, args: Sequence[Value], results: Sequence[Type], body: Callable[[Builder, list[Value]], None]
    ) -> list[Value]:
        signature = Signature(tuple([arg.type for arg in args]), (I64, *results))
        b = Builder(Function(f"{self.function.name}.try{len(self.helpers)}", signature._replace(fallible=True)))
        b.position = self.position
        body(b, b.block.params)
        self.helpers.append(b.function)
        return super().call(Callee(b.function.name, signature), *args)


def poll_at_header(e: Emitter) -> Value:
    """In place of the optimiser's poll, one whose exception the clauses see."""
    e.block.unbroken = True
    due = e.binary(ops.NE, e.load(I64, e.symbol(THREADS), WORDS), 0)
    e.when(due, lambda: e.require(e.binary(ops.EQ, e.call_shared("threads.poll"), 0), ALREADY_SET), rare=True)
    return e.word(0)
