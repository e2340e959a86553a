"""Computes small constant powers without calling `pow`, and with every bit that it would give.

`pow` is not correctly rounded: for about one x in a thousand, pow(x, 2) is not x * x. But glibc and musl document that
it errs by at most 0.011 + 1.5 * 2**-15 * |ln(result)| of a unit in the last place before it rounds, which is under 1/64
for results between 2**-128 and 2**128. So the power is computed as a pair of floats, to about 100 bits, and only one
that lies within 1/64 of a unit of halfway between two floats, or outside of that range, needs the call. Even
that one does not if it only goes into a sum, and the sum is the same with either of the two.
"""

from __future__ import annotations

import math
from collections import Counter

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.ir.types import F32, F64, I64
from hussar.opt.machine import Machine
from hussar.opt.split import Splitter, count_uses

_LARGEST_EXPONENT = 16
_STRETCH = 1.0323  # just over 32/31: it takes an error of 31/64 of a unit to a half
_BINADES = 128
Pair = tuple[Value, Value | None]  # their sum is the number


def expand_powers(function: Function, machine: Machine) -> bool:
    blocks = [block for block in function.blocks if not block.cold and any(map(_is_small_power, block.values))]
    if not blocks or not machine.precise_pow:
        return False
    zero = function.const(F64, 0)
    if not machine.supports(Value(ops.FMA, F64, (zero, zero, zero))):
        return False
    uses = count_uses(function)
    for block in blocks:
        _Expander(function, block, uses).run()
    return True


def _is_small_power(value: Value) -> bool:
    if value.op is not ops.PURE_CALL or value.aux not in ("pow", "powf") or value.args[-1].op is not ops.CONST:
        return False
    if [value.type] * 2 != [arg.type for arg in value.args] or (value.type is F32) != (value.aux == "powf"):
        return False
    y = value.args[1].aux
    return bool(y == 2 if value.type is F32 else y not in (0, 1) and abs(y) <= _LARGEST_EXPONENT and 2 * y % 1 == 0)


class _Expander(Splitter):
    def __init__(self, function: Function, block: Block, uses: Counter[Value]) -> None:
        sums = [value.args for value in block.values if value.op is ops.FADD and not value.aux]
        self.added_to = {x: y for pair in sums for x, y in (pair, pair[::-1]) if uses[x] == 1}
        self.later = set(block.values)
        super().__init__(function, block)

    def rewrite(self, value: Value) -> bool:
        self.later.remove(value)
        if not _is_small_power(value):
            return False
        (x, y), total = value.args, self.added_to.get(value)
        result, tests = (
            self._single(x) if x.type is F32 else self._double(x, y.aux, None if total in self.later else total)
        )
        after = self.unless(tests, result)
        self.rejoin_as(value, after, self.b.pure_call(value.aux, value.type, x, y))
        return True

    def _single(self, x: Value) -> tuple[Value, list[Value]]:
        """This margin agrees with glibc's powf on the square of every float32."""
        b = self.b
        wide = b.convert(ops.FCONVERT, F64, x)
        exact = b.op(ops.FMUL, wide, wide)
        low, high = (b.convert(ops.FCONVERT, F32, b.op(ops.FMUL, exact, 1 + d)) for d in (-(2**-30), 2**-30))
        return b.op(ops.FMUL, x, x), [b.op(ops.FEQ, low, high)]

    def _double(self, x: Value, y: float, total: Value | None) -> tuple[Value, list[Value]]:
        b = self.b
        result, error = self._power(x, y)
        assert error
        if y != 2 and y != 0.5:  # in those the first float is rounded already
            high, result = result, b.op(ops.FADD, result, error)
            error = b.op(ops.FSUB, error, b.op(ops.FSUB, result, high))
        candidates = b.op(ops.FMA, error, _STRETCH, result), result
        clear = b.op(ops.FEQ, *[b.op(ops.FADD, total, each) if total else each for each in candidates])
        size, binades = b.op(ops.SHL, b.convert(ops.TO_BITS, I64, x), 1), math.floor(_BINADES / abs(y))
        least, most = (1023 + n << 53 for n in (-binades, binades))
        if y > 0 and y % 2 == 0:  # zero is common, and here it comes out right
            return result, [b.op(ops.ULT, size, most), b.op(ops.ULE, least - 1, b.op(ops.ADD, size, -1)), clear]
        return result, [b.op(ops.ULT, b.op(ops.ADD, size, -least), most - least), clear]

    def _power(self, x: Value, y: float) -> Pair:
        whole, half = divmod(int(2 * abs(y)), 2)
        pair: Pair = (x, None)
        for digit in f"{whole:b}"[1:]:
            pair = self._product(pair, pair)
            pair = self._product(pair, (x, None)) if digit == "1" else pair
        if half:
            pair = self._product(pair, self._root(x)) if whole else self._root(x)
        return pair if y > 0 else self._reciprocal(pair)

    def _product(self, x: Pair, y: Pair) -> Pair:
        b = self.b
        high = b.op(ops.FMUL, x[0], y[0])
        low = b.op(ops.FMA, x[0], y[0], b.op(ops.FNEG, high))
        for large, small in ((x[0], y[1]), (y[0], x[1])):
            low = b.op(ops.FMA, large, small, low) if small else low
        return high, low

    def _root(self, x: Value) -> Pair:
        b = self.b
        root = b.op(ops.SQRT, x)
        return root, b.op(ops.FDIV, b.op(ops.FMA, b.op(ops.FNEG, root), root, x), b.op(ops.FADD, root, root))

    def _reciprocal(self, x: Pair) -> Pair:
        b = self.b
        quotient, rest = b.op(ops.FDIV, 1.0, x[0]), b.const(F64, 1)
        for part in filter(None, x):
            rest = b.op(ops.FMA, b.op(ops.FNEG, quotient), part, rest)
        return quotient, b.op(ops.FMUL, quotient, rest)
