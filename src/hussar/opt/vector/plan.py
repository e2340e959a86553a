"""Decides whether and how a loop can be vectorised.

It must be counted, with a body of one block. Each parameter must be an induction variable or a reduction.
Each access must step through neighbouring elements, all in one direction, or be a load from a fixed address,
or store a reduction to one. A store that if-conversion sends to the sink when it is not wanted becomes a masked
one. Checks and checked arithmetic may remain, as long as they come before the first store.  Needs: flow, preheaders.
"""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import I64, Type
from hussar.opt.analysis.affine import Affine, Sum, constant
from hussar.opt.analysis.induction import Count, Shape
from hussar.opt.analysis.intervals import UNCHECKED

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


class Unsuitable(Exception):
    """Its message says what stands in the way, and the values to blame follow. `hussar.explain.words` words it."""


class Reduction(NamedTuple):
    """`op` is `select` for the least or greatest of floats, and then `least` says which."""

    op: Op
    least: bool = False
    nan_wins: bool = False


class Stream(NamedTuple):
    """The addresses of one access."""

    access: Value
    type: Type
    first: Sum
    stride: Sum


class Masked(NamedTuple):
    address: Value
    condition: Value
    when: bool


def masked_address(store: Value) -> Masked | None:
    """Of a store that goes to the sink unless a condition holds."""
    if store.args[0].op is ops.SELECT:
        condition, yes, no = store.args[0].args
        if ops.SINK in (yes.op, no.op):
            return Masked(yes, condition, True) if no.op is ops.SINK else Masked(no, condition, False)
    return None


def _extreme(param: Value, last: Value, uses: Counter[Value]) -> Reduction | None:
    """`select(x < param, x, param)`, or with `>`. The condition may also have `| (x != x)`."""
    if last.op is not ops.SELECT or last.args[2] is not param:
        return None
    condition, x, _ = last.args
    tests = condition.args if condition.op is ops.OR else (condition,)
    test, *others = [each for each in tests if (each.op, each.args) != (ops.FNE, (x, x))] or tests
    private = (uses[param], uses[test], uses[condition], uses[last]) == (2, 1, 1, 1)
    if others or not private or test.op is not ops.FLT or set(test.args) != {x, param}:
        return None
    return Reduction(ops.SELECT, least=test.args[0] is x, nan_wins=test is not condition)


def _is_scaled(stride: Value) -> bool:
    return stride.type is not I64 or stride.op in (ops.MUL, ops.SHL)


class Plan:
    def __init__(self, shape: Shape) -> None:
        count = shape.count(shape.is_outside)
        if not count or count.step.op is not ops.CONST or len(shape.header.values) != 1:
            raise Unsuitable("the number of rounds is not known before the loop")
        body = shape.back.source
        if len(shape.loop.blocks) != 2 or body.end.op is not ops.JUMP or len(body.values) > LARGEST_BODY:
            raise Unsuitable("the body has branches, or is too long")
        self.shape = shape
        self.count: Count = count
        self.steps = {param: step for param in shape.header.params if (step := shape.step(param))}
        # Stores of which only the last round's counts.
        self.final = [v for v in body.values if v.op is ops.STORE and shape.is_outside(v.args[0])]
        uses = Counter(
            [arg for value in body.values if value not in self.final for arg in value.args] + shape.back.args
        )
        self.reductions = {p: self._reduction(p, uses) for p in shape.header.params if p not in self.steps}
        self.values = self._needed(body.values)
        self.streams: dict[Value, Stream] = {}
        self.uniform: set[Value] = set()  # in the loop, but the same in every round
        self.checks = self.stores = False
        self.direction = 0
        affine = Affine(shape)
        for value in self.values:
            self._classify(value, affine)
        self.direction = self.direction or 1
        if not self.stores and not self.reductions:
            raise Unsuitable("the loop computes nothing")
        totals = [shape.next[param] for param in self.reductions]
        if any(self.checks or store.args[1] not in totals for store in self.final):
            raise Unsuitable("every round stores to the same place", *self.final)
        if self.stores and any(reduction.op is ops.SELECT for reduction in self.reductions.values()):
            raise Unsuitable("the sign of a zero minimum or maximum depends on the order")

    def is_uniform(self, value: Value) -> bool:
        return value in self.uniform or self.shape.is_outside(value)

    def operands(self, value: Value) -> tuple[Value, ...]:
        """Those that are needed lane by lane."""
        if value.op is ops.CHECK:
            return value.args[:1]
        if value.op is ops.STORE and (masked := masked_address(value)):
            return value.args[1], masked.condition
        return value.args[1:] if value.op in (ops.LOAD, ops.STORE) else value.args

    def _needed(self, values: list[Value]) -> list[Value]:
        self.needed = {self.shape.next[param] for param in self.reductions}
        for value in reversed(values):
            if value.op.effect or value in self.needed:
                self.needed.add(value)
                self.needed.update(self.operands(value))
        if self.shape.header.values[0] in self.needed:
            raise Unsuitable("the body uses the loop's test")
        return [value for value in values if value in self.needed]

    def _reduction(self, param: Value, uses: Counter[Value]) -> Reduction:
        """A chain of one kind of op from the parameter to its next value, which nothing else looks at."""
        last = self.shape.next[param]
        if extreme := _extreme(param, last, uses):
            return extreme
        op = _COMBINED_BY.get(last.op, last.op)
        link = param
        for value in self.shape.back.source.values:
            if link in value.args and link is not last:
                reorders = value.aux or value.type.kind == "int" or op in (ops.AND, ops.OR)
                fits = _COMBINED_BY.get(value.op, value.op) is op and (value.op.commutes or value.args[0] is link)
                if uses[link] != 1 or not fits or not reorders:
                    break
                link = value
        if link is not last or link is param or uses[last] != 1 or op not in IDENTITIES or param.type.lanes > 1:
            raise Unsuitable("a value is carried from one round to the next", last)
        return Reduction(op)

    def _classify(self, value: Value, affine: Affine) -> None:
        op = value.op
        if op is ops.LOAD or op is ops.STORE:
            self._add_stream(value, affine)
        elif op is ops.CHECK or op in UNCHECKED:
            if self.stores:
                raise Unsuitable("a check follows a store", value)
            self.checks = True
        elif op.pinned or not (op.meaning or op is ops.APPROXIMATE) or value.type.lanes > 1:
            raise Unsuitable(f"there is no vector form of {op}", value)
        elif all(map(self.is_uniform, value.args)):
            self.uniform.add(value)

    def _add_stream(self, access: Value, affine: Affine) -> None:
        type = access.type if access.op is ops.LOAD else access.args[1].type
        masked = masked_address(access) if access.op is ops.STORE else None
        address = affine.of(masked.address if masked else access.args[0])
        if address is None or type.lanes > 1:
            raise Unsuitable("an address does not advance evenly", access)
        stride = affine.stride(address)
        self.streams[access] = Stream(access, type, affine.first(address), stride)
        self.stores |= access.op is ops.STORE
        step = constant(stride)
        if step == 0 and access.op is ops.LOAD and not self.checks:
            self.uniform.add(access)
        elif access in self.final:
            return
        elif step is not None:
            if step not in (type.size, -type.size) or step * self.direction < 0:
                raise Unsuitable("an access does not step through neighbouring elements", access)
            self.direction = step // type.size
        elif len(stride) > 1 or any(len(term) > 1 or _is_scaled(term[0]) or n != 1 for term, n in stride.items()):
            raise Unsuitable("an access steps over whole rows", access)
