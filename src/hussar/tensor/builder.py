"""An IR builder that folds arithmetic on shapes as it goes, so that a known shape is seen to be known."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from hussar.ir import ops
from hussar.ir.builder import Builder, Operand
from hussar.ir.evaluate import evaluate
from hussar.ir.function import Block, Function, Position, Value
from hussar.ir.ops import Op
from hussar.ir.types import BOOL, I64

State = Sequence[Value]
RUNS = 256  # that a parallel reduction is cut into, however many threads there are
_NEUTRAL = {ops.ADD: 0, ops.SUB: 0, ops.MUL: 1, ops.CHECKED_MUL: 1, ops.UDIV: 1, ops.AND: 1, ops.OR: 0}
_ABSORBING = {ops.MUL: 0, ops.AND: 0, ops.OR: 1}
_WITH_ITSELF = {ops.SUB: 0, ops.EQ: 1, ops.LE: 1, ops.ULE: 1, ops.NE: 0, ops.LT: 0}


def known(value: Value) -> Any:
    """Return the number that a constant holds, or None."""
    return value.aux if value.op is ops.CONST else None


class TensorBuilder(Builder):
    """A builder of array code, whose subclass supplies the memory. An owner is the word that keeps a block alive."""

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.fresh: set[Value] = set()  # owners that no other owner in this set, and no parameter, can equal
        self.parallel = False  # whether large loop nests are shared out among threads
        self.unfinished: Callable[[], None] | None = None  # emits the assignments that have been put off
        self.graphs: list[tuple[str, Any, Position | None]] = []

    @property
    def may_postpone(self) -> bool:
        """Whether code may be left `unfinished` here."""
        return False

    def add_graph(self, purpose: str, node: Any) -> None:
        """Record what the loop nest that comes next does, and the node that it evaluates."""
        self.graphs.append((purpose, node, self.position))

    def allocate(self, shape: Sequence[Value], size: int, zeroed: bool = False) -> tuple[Value, Value]:
        """Allocate room for that many elements of that size, and return its address and its owner."""
        raise NotImplementedError

    def release(self, owner: Value) -> None:
        raise NotImplementedError

    def share_out(self, units: Value, size: Value, piece: Callable[[Value, Value], object]) -> None:
        """Divide the units among threads, unless the size of the work is 0. `piece` emits the work on a range."""
        raise NotImplementedError

    def bounds_of_run(self, k: Value, runs: Value, length: Value) -> list[Value]:
        """Emit the bounds of the kth among runs whose lengths differ by at most 1."""
        each, spare = (self.fold(op, length, self.fold(ops.SMAX, runs, 1)) for op in (ops.UDIV, ops.UREM))
        return [self.offset(self.fold(ops.SMIN, n, spare), [n], [each]) for n in (k, self.fold(ops.ADD, k, 1))]

    def move_to(self, function: Function, block: Block) -> None:
        self.function, self.block, self.const, self.symbol = function, block, function.const, function.symbol

    def word(self, x: Operand) -> Value:
        return x if isinstance(x, Value) else self.const(I64, x)

    def fold(self, op: Op, left: Operand, right: Operand, aux: Any = None) -> Value:
        """Emit or fold an operator or a comparison on 64-bit integers, or `and` or `or` on booleans."""
        x, y = self.word(left), self.word(right)
        type = BOOL if op.result == "C" else x.type
        if x.op is ops.CONST:
            if y.op is ops.CONST and (number := evaluate(op, type, (x.type, y.type), (x.aux, y.aux))) is not None:
                return self.const(type, number)
            if op.commutes:
                x, y = y, x
        if y.op is ops.CONST and (x.type is BOOL or op not in (ops.AND, ops.OR)):
            if y.aux == _NEUTRAL.get(op):
                return x
            if y.aux == _ABSORBING.get(op):
                return y
        if x is y and op in _WITH_ITSELF:
            return self.const(type, _WITH_ITSELF[op])
        return self.append(op, type, (x, y), aux)

    def pick(self, condition: Value, yes: Operand, no: Operand) -> Value:
        x, y = self.word(yes), self.word(no)
        if x is y or condition.op is ops.CONST:
            return x if x is y or condition.aux else y
        return self.append(ops.SELECT, x.type, (condition, x, y))

    def _across(self, op: Op, result: Value, values: Iterable[Operand]) -> Value:
        for value in values:
            result = self.fold(op, result, value)
        return result

    def product(self, factors: Iterable[Operand]) -> Value:
        return self._across(ops.MUL, self.word(1), factors)

    def all_of(self, conditions: Iterable[Value]) -> Value:
        return self._across(ops.AND, self.const(BOOL, 1), conditions)

    def any_of(self, conditions: Iterable[Value]) -> Value:
        return self._across(ops.OR, self.const(BOOL, 0), conditions)

    def offset(self, base: Value, indices: Sequence[Value], strides: Sequence[Value]) -> Value:
        return self._across(ops.ADD, base, [self.fold(ops.MUL, *pair) for pair in zip(indices, strides, strict=True)])

    def count(
        self, stop: Value, state: State, body: Callable[[Value, State], State], start: Operand = 0, step: int = 1
    ) -> State:
        """Emit a loop, and return its last state. `body` takes the counter and the state, and gives the next state."""
        header, inside, after = Block(I64, *[value.type for value in state]), Block(), Block()
        self.jump(header, start, *state)
        counter, *current = self.place(header)
        self.branch(self.op(ops.LT, counter, stop), inside, after)
        self.place(inside)
        following = body(counter, current)
        self.jump(header, self.op(ops.ADD, counter, step), *following)
        self.place(after)
        return current

    def repeat(self, state: State, test: Callable[[State], Value], body: Callable[[State], State]) -> State:
        """Emit a loop that runs while its state passes the test, and return its last state."""
        header, inside, after = Block(*[value.type for value in state]), Block(), Block()
        self.jump(header, *state)
        current = self.place(header)
        self.branch(test(current), inside, after)
        self.place(inside)
        self.jump(header, *body(current))
        self.place(after)
        return current

    def nest(self, lengths: Sequence[Value], state: State, body: Callable[[list[Value], State], State]) -> State:
        """Emit one loop in another for each length. `body` takes their counters, outermost first."""

        def level(counters: list[Value], state: State) -> State:
            if len(counters) == len(lengths):
                return body(counters, state)
            length = lengths[len(counters)]
            if known(length) == 1:
                return level([*counters, self.word(0)], state)
            return self.count(length, state, lambda counter, state: level([*counters, counter], state))

        return level([], state)

    def either(self, condition: Value, yes: Callable[[], State], no: Callable[[], State], rare: bool = False) -> State:
        """Emit a branch, and return the values of the arm that ran. `rare` says that the condition seldom holds."""
        if condition.op is ops.CONST:
            return yes() if condition.aux else no()
        blocks, after = (Block(cold=rare), Block()), Block()
        self.branch(condition, *blocks)
        for block, emit in zip(blocks, (yes, no), strict=True):
            self.place(block)
            values = emit()
            after.params = after.params or [Value(ops.PARAM, value.type, block=after) for value in values]
            self.jump(after, *values)
        return self.place(after)

    def when(self, condition: Value, action: Callable[[], object], rare: bool = False) -> None:
        def act() -> State:
            action()
            return ()

        self.either(condition, act, tuple, rare)
