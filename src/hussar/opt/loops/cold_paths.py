"""Moves work that is seldom needed out of loops' bodies, behind a branch that is seldom taken.

This comes after the passes that want a body to be one block.  Needs: flow.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.ir.types import F64, I64
from hussar.opt.analysis.induction import LoopInfo, builder_in
from hussar.opt.machine import Machine
from hussar.opt.scalar.load_forwarding import split_offset

_TRUNCATING = {ops.FLOORDIV: ops.SDIV, ops.FLOORMOD: ops.SREM}
_CANDIDATES = {*_TRUNCATING, ops.UREM, ops.CHECKED_MUL, ops.CHECK}
_LEAST_SAFE = 1 << 40  # below which an operand may not be so rare
Method = Callable[["_Splitter", Value], bool]


def split_cold_paths(function: Function, machine: Machine) -> bool:
    blocks = [block for block in function.blocks if block.loop and not block.cold]
    candidates = [value for block in blocks for value in block.values if value.op in _CANDIDATES]
    methods = {value: method for value in candidates if (method := _method_for(value))}
    if methods:
        uses = _count_uses(function)
        for block in blocks:
            if not methods.keys().isdisjoint(block.values):
                _Splitter(function, block, uses, methods, machine).run()
    return bool(methods)


def _count_uses(function: Function) -> Counter[Value]:
    uses = Counter([arg for value in function.values() for arg in value.args])
    uses.update([arg for block in function.blocks for edge in block.edges for arg in edge.args])
    return uses


def _method_for(value: Value) -> Method | None:
    if value.op in (ops.FLOORMOD, ops.UREM) and value.args[1].op is not ops.CONST and _is_neighbour(value):
        return _Splitter.wrap_around
    if value.op in _TRUNCATING and value.args[1].op is not ops.CONST:
        return _Splitter.round_down
    if value.op is ops.CHECKED_MUL and value.args[1].op is ops.CONST and value.args[0].op is ops.SELECT:
        return _Splitter.check_if_large
    if value.op is ops.CHECK and value.args[0].op is ops.FLT and value.args[0].args[1].op is ops.CONST:
        return _Splitter.check_magnitude
    if value.op is ops.CHECK and value.args[0].op is ops.FNE and value.args[0].args[0].op is ops.FSUB:
        return _Splitter.check_if_infinite
    return None


def _is_neighbour(remainder: Value) -> bool:
    """Tell whether a remainder is like `(i + 1) % n`, in the loop that counts i."""
    (counter, offset), loop = split_offset(remainder.args[0]), remainder.block and remainder.block.loop
    return bool(offset and loop and not loop.holds(remainder.args[1].block) and LoopInfo(loop).step(counter))


class _Splitter:
    """Splits a block around its cold paths. The values still to come are in `pending`, the next one last."""

    def __init__(
        self, function: Function, block: Block, uses: Counter[Value], methods: dict[Value, Method], machine: Machine
    ) -> None:
        self.b = builder_in(function, block)
        self.pending, block.values = block.values[::-1], []
        self.uses, self.methods, self.machine = uses, methods, machine

    def run(self) -> None:
        rest = Block()
        rest.take_end_of(self.b.block)
        while self.pending:
            value = self.pending.pop()
            self.b.position = value.position
            if not (value in self.methods and self.methods[value](self, value)):
                self.keep(value)
        self.b.block.take_end_of(rest)

    def wrap_around(self, remainder: Value) -> bool:
        """Divide only if the neighbour's index is out of range, as it is at the ends."""
        b, (x, y) = self.b, remainder.args
        after = self.unless([b.op(ops.ULT, x, b.op(ops.SMAX, y, 0))], x)
        self.rejoin_as(remainder, after, b.op(remainder.op, x, y))
        return True

    def round_down(self, division: Value) -> bool:
        """Use a truncating division, and correct it only if the signs differ, which is known before it is done."""
        b, (x, y) = self.b, division.args
        truncated = b.op(_TRUNCATING[division.op], x, y)
        after = self.unless([b.op(ops.LE, 0, b.op(ops.XOR, x, y))], truncated)
        modulo = division.op is ops.FLOORMOD
        exact = b.op(ops.EQ, truncated, 0) if modulo else b.op(ops.EQ, b.op(ops.MUL, truncated, y), x)
        lower = b.op(ops.ADD, truncated, y if modulo else -1)
        self.rejoin_as(division, after, b.op(ops.SELECT, exact, truncated, lower))
        return True

    def check_if_large(self, product: Value) -> bool:
        """Move out a `checked_mul(select(c, x, 0), constant)`, which if-conversion keeps only for its check.

        One test of the size of x stands for that, and for the check of a constant that is added next.
        """
        b, (condition, *sides), checks, added = self.b, product.args[0].args, [product], 0
        operands = [side for side in sides if not (side.op is ops.CONST and side.aux == 0)]
        following = self._next_effect()
        if following and following.op is ops.CHECKED_ADD and following.args[0] is product:
            if following.args[1].op is ops.CONST:
                checks, added = [product, following], abs(following.args[1].aux)
        safe = (I64.highest - added) // max(abs(product.args[1].aux), 2)
        if len(operands) > 1 or safe < _LEAST_SAFE or self.uses[checks[-1]] or self.uses[product] >= len(checks):
            return False
        safe = 1 << safe.bit_length() - 1
        after = self.unless([b.op(ops.ULT, b.op(ops.ADD, (operands or sides)[0], safe), 2 * safe)])
        product.args = (b.op(ops.SELECT, self.again(condition), *sides), product.args[1])
        self._rejoin_after(checks, after)
        return True

    def check_magnitude(self, upper: Value) -> bool:
        """Put one test before the checks `x < limit` and `-limit <= x` of a conversion to an integer.

        It is of `abs(x)`, or of the integer if the target gives a telling one. Then it may stand for an `index` too.
        """
        b, (x, limit), lower = self.b, upper.args[0].args, self._next_effect()
        if not lower or lower.op is not ops.CHECK or lower.args[1:] != upper.args[1:]:
            return False
        if (lower.args[0].op, lower.args[0].args) != (ops.FLE, (b.const(x.type, -limit.aux), x)):
            return False
        conversion = self._conversion_of(x) if limit.aux == 2.0**63 and self.machine.converts_any_float else None
        if conversion:
            self.pending.remove(conversion)
            conversion.op, conversion.args = ops.FTOSI_OR_LOWEST, (x,)
            self.keep(conversion)
        self.pending.remove(lower)
        index = self._next_effect()
        if not (conversion and index and index.op is ops.INDEX and self._comes_first(index, conversion)):
            index = None
        if index:
            self.pending.remove(index)
            after = self.unless([b.op(ops.ULT, *index.args)], index.args[0])
        else:
            after = self.unless(
                [b.op(ops.NE, conversion, I64.lowest) if conversion else b.op(ops.FLT, b.op(ops.FABS, x), limit)]
            )
        for check in (upper, lower):
            check.args = (self.again(check.args[0]), *check.args[1:])
            self.keep(check)
        if index:
            b.position = index.position
            self.rejoin_as(index, after, b.op(ops.INDEX, *index.args, aux=index.aux))
        else:
            self.rejoin(after)
        return True

    def check_if_infinite(self, check: Value) -> bool:
        """Put the test `abs(y) < inf` before the check `abs(y) - abs(x) != inf` of a maths function's overflow."""
        b, (excess, limit) = self.b, check.args[0].args
        if limit.op is not ops.CONST or limit.aux != math.inf or any(x.op is not ops.FABS for x in excess.args):
            return False
        result, operand = excess.args
        after = self.unless([b.op(ops.FLT, result, limit)])
        check.args = (b.op(ops.FNE, b.op(ops.FSUB, result, b.op(ops.FABS, *operand.args)), limit), *check.args[1:])
        self._rejoin_after([check], after)
        return True

    def _conversion_of(self, x: Value) -> Value | None:
        """Find the conversion to 64 bits of a double, or of the single that it was made from."""
        sources = (x, x.args[0]) if x.op is ops.FCONVERT else (x,)
        found = [v for v in self.pending if v.op is ops.FTOSI and v.type is I64 and v.args[0] in sources]
        return found[-1] if found and x.type is F64 else None

    def _comes_first(self, index: Value, conversion: Value) -> bool:
        """Tell whether an `index` is of the converted number, in a length that is known already."""
        return index.args[0] is conversion and index.args[1] not in self.pending

    def _next_effect(self) -> Value | None:
        return next((value for value in reversed(self.pending) if value.op.pinned), None)

    def _rejoin_after(self, checks: list[Value], after: Block) -> None:
        for check in checks[1:]:
            self.pending.remove(check)
        for check in checks:
            self.keep(check)
        self.rejoin(after)

    def keep(self, value: Value) -> None:
        value.block = self.b.block
        value.block.values.append(value)

    def unless(self, usual: list[Value], *results: Value) -> Block:
        """Continue in a cold block that runs if a condition is false, and return the block where the paths join."""
        cold, after = Block(cold=True), Block(*[value.type for value in results])
        for condition in usual[:-1]:
            self.b.branch(self.again(condition), further := Block(), cold)
            self.b.place(further)
        self.b.branch(self.again(usual[-1]), after, cold, results)
        self.b.place(cold)
        return after

    def rejoin(self, after: Block) -> None:
        self.b.jump(after)
        self.b.place(after)

    def rejoin_as(self, value: Value, after: Block, result: Value) -> None:
        """Join the paths, and turn the value into the parameter of `after`, so that its users need no change."""
        self.b.jump(after, result)
        self.b.place(after)
        value.op, value.args, value.aux, value.block = ops.PARAM, (), None, after
        after.params[0] = value

    def again(self, condition: Value) -> Value:
        """Repeat a comparison from another block, since it is folded into its user only in its own."""
        elsewhere = condition.op.result == "C" and condition.block is not self.b.block
        return self.b.op(condition.op, *condition.args) if elsewhere else condition
