"""Decides whether and how a loop can be vectorised.

It must be counted, with a body of one block. Each parameter must be an induction variable or a reduction.
Each access must step through neighbouring elements, all in one direction, or be a load from a fixed address,
or store a reduction to one. A store that if-conversion sends to the sink when it is not wanted becomes a masked
one. Checks and checked arithmetic may remain, as long as they come before the first store.  Needs: flow, preheaders.
"""

from __future__ import annotations

from collections import Counter

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import I64
from hussar.opt.analysis.affine import LoopAffine, Sum
from hussar.opt.analysis.dependence import Stream, stream_of
from hussar.opt.analysis.induction import Count, LoopInfo
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.obstacles import Obstacle, Unsuitable
from hussar.tuples import NamedTuple

LARGEST_BODY = 300

# What an accumulator's lanes start at; None where repeating the first value does no harm.
IDENTITIES: dict[Op, float | None] = {
    ops.ADD: 0,
    ops.MUL: 1,
    ops.XOR: 0,
    ops.FADD: -0.0,
    ops.FMUL: 1.0,
    **dict.fromkeys((ops.AND, ops.OR, ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX)),
}
_COMBINED_BY = {ops.SUB: ops.ADD, ops.FSUB: ops.FADD}


class Reduction(NamedTuple):
    """How an accumulator combines elements.

    `op` is `select` for the least or greatest of floats, and then `least` says which.
    """

    op: Op
    least: bool = False
    nan_wins: bool = False


class Masked(NamedTuple):
    address: Value
    condition: Value
    when: bool


def masked_address(store: Value) -> Masked | None:
    """Take apart the address of a store that goes to the sink unless a condition holds."""
    if store.args[0].op is ops.SELECT:
        condition, yes, no = store.args[0].args
        if ops.SINK in (yes.op, no.op):
            return Masked(yes, condition, True) if no.op is ops.SINK else Masked(no, condition, False)
    return None


def _extreme(param: Value, last: Value, uses: Counter[Value]) -> Reduction | None:
    """Recognise `select(x < param, x, param)`, or the same with `>`. The condition may also have `| (x != x)`."""
    if last.op is not ops.SELECT or last.args[2] is not param:
        return None
    condition, x, _ = last.args
    tests = condition.args if condition.op is ops.OR else (condition,)
    test, *others = [each for each in tests if (each.op, each.args) != (ops.FNE, (x, x))] or tests
    private = (uses[param], uses[test], uses[condition], uses[last]) == (2, 1, 1, 1)
    if others or not private or test.op is not ops.FLT or set(test.args) != {x, param}:
        return None
    return Reduction(ops.SELECT, least=test.args[0] is x, nan_wins=test is not condition)


def _may_be_unit(stride: Sum) -> bool:
    """Tell whether a stride that is not constant is one plain variable, which may prove to be the element's size."""
    (factors, coefficient), *others = stride.items()
    if others or coefficient != 1 or len(factors) > 1:
        return False
    return factors[0].type is I64 and factors[0].op not in (ops.MUL, ops.SHL)


class VectorPlan:
    def __init__(self, info: LoopInfo) -> None:
        count = info.count(info.is_outside)
        if not count or count.step.op is not ops.CONST or len(info.header.values) != 1:
            raise Unsuitable(Obstacle.UNKNOWN_TRIP_COUNT)
        body = info.back.source
        if len(info.loop.blocks) != 2 or body.end.op is not ops.JUMP or len(body.values) > LARGEST_BODY:
            raise Unsuitable(Obstacle.COMPLEX_BODY)
        self.info = info
        self.count: Count = count
        self.steps = {param: step for param in info.header.params if (step := info.step(param))}
        # Stores of which only the last iteration's counts.
        self.final = [v for v in body.values if v.op is ops.STORE and info.is_outside(v.args[0])]
        uses = Counter([arg for value in body.values if value not in self.final for arg in value.args] + info.back.args)
        self.reductions = {p: self._reduction(p, uses) for p in info.header.params if p not in self.steps}
        self.values = self._needed(body.values)
        self.streams: dict[Value, Stream] = {}
        self.uniform: set[Value] = set()  # in the loop, but the same in every iteration
        self.checks = self.stores = False
        self.direction = 0
        affine = LoopAffine(info)
        for value in self.values:
            self._classify(value, affine)
        self.direction = self.direction or 1
        if not self.stores and not self.reductions:
            raise Unsuitable(Obstacle.NO_RESULT)
        totals = [info.next[param] for param in self.reductions]
        if any(self.checks or store.args[1] not in totals for store in self.final):
            raise Unsuitable(Obstacle.INVARIANT_STORE, *self.final)
        if self.stores and any(reduction.op is ops.SELECT for reduction in self.reductions.values()):
            raise Unsuitable(Obstacle.SIGNED_ZERO)

    def is_uniform(self, value: Value) -> bool:
        return value in self.uniform or self.info.is_outside(value)

    def operands(self, value: Value) -> tuple[Value, ...]:
        """Return the operands that are needed lane by lane."""
        if value.op is ops.CHECK:
            return value.args[:1]
        if value.op is ops.STORE and (masked := masked_address(value)):
            return value.args[1], masked.condition
        return value.args[1:] if value.op in (ops.LOAD, ops.STORE) else value.args

    def _needed(self, values: list[Value]) -> list[Value]:
        self.needed = {self.info.next[param] for param in self.reductions}
        for value in reversed(values):
            if value.op.effect or value in self.needed:
                self.needed.add(value)
                self.needed.update(self.operands(value))
        if self.info.header.values[0] in self.needed:
            raise Unsuitable(Obstacle.USES_LOOP_TEST)
        return [value for value in values if value in self.needed]

    def _reduction(self, param: Value, uses: Counter[Value]) -> Reduction:
        """Recognise a chain of one kind of op from the parameter to its next value, which nothing else looks at."""
        last = self.info.next[param]
        if extreme := _extreme(param, last, uses):
            return extreme
        op = _COMBINED_BY.get(last.op, last.op)
        link = param
        for value in self.info.back.source.values:
            if link in value.args and link is not last:
                reorders = value.aux or value.type.kind == "int" or op in (ops.AND, ops.OR)
                fits = _COMBINED_BY.get(value.op, value.op) is op and (value.op.commutes or value.args[0] is link)
                if uses[link] != 1 or not fits or not reorders:
                    break
                link = value
        if link is not last or link is param or uses[last] != 1 or op not in IDENTITIES or param.type.lanes > 1:
            raise Unsuitable(Obstacle.CARRIED_VALUE, last)
        return Reduction(op)

    def _classify(self, value: Value, affine: LoopAffine) -> None:
        op = value.op
        if op is ops.LOAD or op is ops.STORE:
            self._add_stream(value, affine)
        elif op is ops.CHECK or op in UNCHECKED:
            if self.stores:
                raise Unsuitable(Obstacle.CHECK_AFTER_STORE, value)
            self.checks = True
        elif op.pinned or not (op.meaning or op is ops.APPROXIMATE) or value.type.lanes > 1:
            raise Unsuitable(Obstacle.NO_VECTOR_FORM, value)
        elif all(map(self.is_uniform, value.args)):
            self.uniform.add(value)

    def _add_stream(self, access: Value, affine: LoopAffine) -> None:
        masked = masked_address(access) if access.op is ops.STORE else None
        stream = stream_of(access, affine, masked.address if masked else None)
        if stream is None or stream.type.lanes > 1:
            raise Unsuitable(Obstacle.NON_AFFINE_ADDRESS, access)
        self.streams[access] = stream
        self.stores |= access.op is ops.STORE
        step, size = stream.stride.constant, stream.type.size
        if step == 0 and access.op is ops.LOAD and not self.checks:
            self.uniform.add(access)
        elif access in self.final:
            return
        elif step is not None:
            if step not in (size, -size) or step * self.direction < 0:
                raise Unsuitable(Obstacle.NON_UNIT_STRIDE, access)
            self.direction = step // size
        elif not _may_be_unit(stream.stride):
            raise Unsuitable(Obstacle.ROW_STRIDE, access)
