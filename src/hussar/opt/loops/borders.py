"""Gives a loop a copy for its interior, where the first and last few iterations are special.

They are so in a stencil that wraps around with `a[(i + 1) % n]` or `a[i - 1]`, clamps with `min(i + 1, n - 1)`, or asks
`if i > 0`. Away from the borders each of these has a known outcome, so the copy can be versioned and vectorised.

    for i in range(start, stop):
        if i == start + head:  the copy runs up to stop - tail, and hands back
        else:                  the body as it was

Sums are compared modulo 2**64. They are exact all the same, as the copy runs only between moderate bounds.
Needs: flow, preheaders.  Leaves work for the simplifier.
"""

from __future__ import annotations

import operator

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.ir.types import BOOL, I64
from hussar.opt.analysis.affine import Sum
from hussar.opt.analysis.induction import STEP_ADDS, Count, LoopInfo, all_of, builder_in, innermost
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.copy import copy_blocks
from hussar.opt.loops.divisions import if_positive
from hussar.opt.loops.version import is_worth_copying
from hussar.opt.scalar.load_forwarding import split_offset

_WIDEST = 16  # iterations in a border
_MODERATE = 2**60
_DEEPEST = 4
_SIGNS = {ops.ADD: 1, ops.SUB: -1}
_TESTS = {ops.LT: operator.lt, ops.LE: operator.le, ops.EQ: operator.eq, ops.NE: operator.ne}
_WRAPPING = {ops.FLOORMOD, ops.UREM, ops.ULT}
_CANDIDATES = {*_TESTS, *_WRAPPING, ops.SMIN, ops.SMAX, ops.INDEX}


def split_borders(function: Function) -> bool:
    changed = False
    for info in innermost(function):
        count = info.count(info.is_outside, STEP_ADDS)
        if not count or count.step is not function.const(I64, 1) or info.header.spare or not info.only_tests():
            continue
        values, interior = info.values(), _Interior(function, count)
        for value in values[1:]:
            if value.op in _CANDIDATES and value.args[0].type is I64:
                interior.settle(value)
        if (interior.head or interior.tail) and len(info.exits()) == 1 and is_worth_copying(values):
            function.note("bordered", info, interior.head + interior.tail)
            _add_copy(function, info, interior)
            changed = True
    return changed


class _Interior:
    """The iterations from `start + head` to `stop - tail`, and what is known of values in them."""

    def __init__(self, function: Function, count: Count) -> None:
        self.function, self.count = function, count
        self.head = self.tail = 0
        self.offsets = {count.param: 0}  # of the values that are the counter plus a constant
        self.equals: dict[Value, Value] = {}  # of those that become invariant

    def settle(self, value: Value) -> None:
        x, y = value.args
        if value.op is ops.INDEX:  # versioning removes it, once it is never negative
            base, offset = split_offset(x)
            if offset < 0 and base is self.count.param:
                self._keep_within(offset, None)
        elif value.op in _WRAPPING:
            self._settle_wrap(value, x, if_positive(y))
        elif (left := self._offset(self._sum(x))) is not None:
            self._settle_order(value, left, y, 1)
        elif (right := self._offset(self._sum(y))) is not None:
            self._settle_order(value, right, x, -1)

    def _settle_wrap(self, value: Value, x: Value, length: Value) -> None:
        offset, beyond = self._offset(self._sum(x)), self._distance(length, self.count.stop)
        if offset is None and value.op is not ops.ULT:  # as in `(i - 1 + n) % n`
            offset = self._offset(self._sum(x) - self._sum(length))
        if offset is not None and beyond is not None and self._keep_within(offset, beyond):
            if value.op is ops.ULT:
                self.equals[value] = self.function.const(BOOL, 1)
            else:
                self.offsets[value] = offset

    def _settle_order(self, value: Value, offset: int, bound: Value, side: int) -> None:
        """Settle what compares `i + offset` with a bound. `side` is -1 if the bound is its first operand."""
        near = self._distance(bound, self.count.start)
        above = near is not None  # the interior is above a bound near the start, and below one near the stop
        if near is None and (near := self._distance(bound, self.count.stop)) is None:
            return
        test = _TESTS.get(value.op)
        outcome = bool(test and test(side if above else -side, 0))
        margin = bool(test and test(0, 0) != outcome)
        if above:
            self.head = max(self.head, near - offset + margin)
        else:
            self.tail = max(self.tail, offset - near + margin - 1 + self.count.inclusive)
        if test:
            self.equals[value] = self.function.const(BOOL, outcome)
        elif (value.op is ops.SMAX) == above:
            self.offsets[value] = offset
        else:
            self.equals[value] = bound

    def _keep_within(self, offset: int, beyond: int | None) -> bool:
        """Widen the borders until `0 <= i + offset < stop + beyond`, if the start is known."""
        start = self.count.start
        if start.op is not ops.CONST or start.aux + offset < -_WIDEST:
            return False
        self.head = max(self.head, -offset - start.aux)
        if beyond is not None:
            self.tail = max(self.tail, offset - beyond + self.count.inclusive)
        return True

    def _offset(self, x: Sum) -> int | None:
        return _small(x - Sum({(self.count.param,): 1}))

    def _distance(self, bound: Value, end: Value) -> int | None:
        return _small(self._sum(bound) - self._sum(end))

    def _sum(self, value: Value, depth: int = 0) -> Sum:
        if value.op is ops.CONST:
            return Sum.of(value.aux)
        if value in self.offsets:
            return Sum({(self.count.param,): 1}) + self.offsets[value]
        sign = _SIGNS.get(UNCHECKED.get(value.op, value.op))
        if not sign or depth == _DEEPEST or value.op is ops.ADD_SAT:
            return Sum({(value,): 1})
        x, y = (self._sum(arg, depth + 1) for arg in value.args)
        return x + y if sign > 0 else x - y


def _small(x: Sum) -> int | None:
    number = x.constant
    return number if number is not None and abs(number) <= _WIDEST else None


def _add_copy(function: Function, info: LoopInfo, interior: _Interior) -> None:
    count, header, b = interior.count, info.header, builder_in(function, info.entry.source)
    inner = count._replace(
        start=b.op(ops.ADD, count.start, interior.head), stop=b.op(ops.ADD, count.stop, -interior.tail)
    )
    moderate = [b.op(ops.ULT, b.op(ops.ADD, end, _MODERATE), 2 * _MODERATE) for end in (count.start, count.stop)]
    exists = all_of(b, [*moderate, inner.runs(b)])
    copies: dict[Value, Value] = {}

    def adjust(value: Value, copy: Value) -> Value:
        if value is header.values[0]:
            copy.args = tuple([inner.stop if arg is count.stop else arg for arg in copy.args])
        elif value in interior.offsets:
            copy.op, copy.args = ops.ADD, (copies[count.param], b.const(I64, interior.offsets[value]))
        elif value in interior.equals:
            return copies.get(interior.equals[value], interior.equals[value])
        return copy

    (exit,) = info.exits()
    twin, place = copy_blocks(info.loop.blocks, copies, adjust)[header], header.edges.index(exit)
    twin.edges[place].target, twin.edges[place].args = header, list(twin.params)
    staying, b.block = header.edges[1 - place], Block()
    entering = [inner.start if param is count.param else param for param in header.params]
    has_come = b.op(ops.AND, exists, b.op(ops.EQ, count.param, inner.start))
    b.branch(has_come, twin, staying.target, entering, staying.args)
    staying.target, staying.args = b.block, []
