"""Interval arithmetic on integers and booleans: the signed bounds of a result, from those of its operands."""

from __future__ import annotations

from collections.abc import Callable

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import BOOL, INTEGERS, Type

Interval = tuple[int, int]
TRUE, FALSE, EITHER = (1, 1), (0, 0), (0, 1)
_DEEPEST_LOCAL = 4  # operands of operands that `local_interval` looks at
is_tracked = frozenset([BOOL, *INTEGERS.values()]).__contains__  # of a type


def whole(type: Type) -> Interval:
    return type.lowest, type.highest


def union(x: Interval, y: Interval) -> Interval:
    return x[0] if x[0] < y[0] else y[0], x[1] if x[1] > y[1] else y[1]  # twice as fast as `min` and `max`


def meet(x: Interval, y: Interval) -> Interval:
    """Intersect two intervals. If they have nothing in common the code cannot run, and any interval will do."""
    low, high = x[0] if x[0] > y[0] else y[0], x[1] if x[1] < y[1] else y[1]
    return (low, high) if low <= high else x


def within(x: Interval, type: Type) -> bool:
    return type.lowest <= x[0] and x[1] <= type.highest


def _product(x: Interval, y: Interval) -> Interval:
    corners = (x[0] * y[0], x[0] * y[1], x[1] * y[0], x[1] * y[1])
    return min(corners), max(corners)


# The true results, before any wrapping.
EXACT: dict[Op, Callable[[Interval, Interval], Interval]] = {
    ops.ADD: lambda x, y: (x[0] + y[0], x[1] + y[1]),
    ops.SUB: lambda x, y: (x[0] - y[1], x[1] - y[0]),
    ops.MUL: _product,
}
# Ops that give a true result or a limit, and the wrapping op that is the same where nothing overflows.
UNCHECKED = ops.UNCHECKED | {ops.ADD_SAT: ops.ADD}


def _truth(always: bool, never: bool) -> Interval:
    return TRUE if always else FALSE if never else EITHER


def _unsigned(x: Interval, type: Type) -> Interval:
    if x[0] >= 0:
        return x
    size = 1 << type.bits
    return (x[0] + size, x[1] + size) if x[1] < 0 else (0, size - 1)


def _less(x: Interval, y: Interval, margin: int) -> Interval:
    return _truth(x[1] + margin <= y[0], x[0] + margin > y[1])


def _equal(x: Interval, y: Interval) -> Interval:
    return _truth(x[0] == x[1] == y[0] == y[1], x[1] < y[0] or y[1] < x[0])


def _opposite(x: Interval) -> Interval:
    return 1 - x[1], 1 - x[0]


def _and(t: Type, x: Interval, y: Interval) -> Interval | None:
    if t.kind == "bool":
        return x[0] & y[0], x[1] & y[1]
    tops = [side[1] for side in (x, y) if side[0] >= 0]
    return (0, min(tops)) if tops else _same_bits(x, y)


def _same_bits(x: Interval, y: Interval) -> Interval:
    """Bound the result of a bitwise op, which needs no more bits than its operands have."""
    top = 1 << max(x[1], y[1], ~x[0], ~y[0], 0).bit_length()
    return 0 if x[0] >= 0 and y[0] >= 0 else -top, top - 1


def _shifted_right(t: Type, x: Interval, n: Interval) -> Interval:
    least, most = n if n[0] >= 0 and n[1] < t.bits else (0, t.bits - 1)
    return min(x[0] >> least, x[0] >> most), max(x[1] >> least, x[1] >> most)


def _floor_quotient(t: Type, x: Interval, y: Interval) -> Interval | None:
    if y[0] < 0 or y[1] == 0:
        return None
    least = max(y[0], 1)  # dividing by zero is undefined
    return min(x[0] // least, x[0] // y[1]), max(x[1] // least, x[1] // y[1])


def _remainder(y: Interval) -> Interval:
    """Bound a remainder by its divisor alone, so that a sum taken modulo something has its final bounds at once."""
    return min(y[0] + 1, 0), max(y[1] - 1, 0)


def _wrapping(op: Op) -> Callable[..., Interval]:
    exact = EXACT[op]
    return lambda t, x, y: exact(x, y)


def _limited(op: Op) -> Callable[..., Interval]:
    def limited(t: Type, x: Interval, y: Interval) -> Interval:
        low, high = EXACT[op](x, y)
        return max(min(low, t.highest), t.lowest), min(max(high, t.lowest), t.highest)

    return limited


def _overflow(op: Op) -> Callable[..., Interval]:
    return lambda t, x, y: _truth(False, within(EXACT[op](x, y), t))


# Each takes the type of the first operand. A result beyond the result's type means nothing is known.
_RULES: dict[Op, Callable[..., Interval | None]] = {
    **{op: _wrapping(op) for op in EXACT},
    **{op: _limited(plain) for op, plain in UNCHECKED.items()},
    **{test: _overflow(op) for op, test in ops.OVERFLOW_TESTS.items()},
    ops.NEG: lambda t, x: (-x[1], -x[0]),
    ops.ABS: lambda t, x: (max(x[0], -x[1], 0), max(-x[0], x[1])),
    ops.NOT: lambda t, x: _opposite(x) if t.kind == "bool" else (~x[1], ~x[0]),
    ops.AND: _and,
    ops.OR: lambda t, x, y: (x[0] | y[0], x[1] | y[1]) if t.kind == "bool" else _same_bits(x, y),
    ops.XOR: lambda t, x, y: _opposite(_equal(x, y)) if t.kind == "bool" else _same_bits(x, y),
    ops.SHL: lambda t, x, n: _product(x, (1 << n[0], 1 << n[1])) if n[0] >= 0 and n[1] < t.bits else None,
    ops.ASHR: _shifted_right,
    ops.LSHR: lambda t, x, n: _shifted_right(t, _unsigned(x, t), n),
    ops.FLOORDIV: _floor_quotient,
    ops.UDIV: lambda t, x, y: _floor_quotient(t, _unsigned(x, t), _unsigned(y, t)),
    ops.FLOORMOD: lambda t, x, y: _remainder(y),
    ops.UREM: lambda t, x, y: _remainder(_unsigned(y, t)) if y[0] > 0 else (0, _unsigned(x, t)[1]),
    ops.SMIN: lambda t, x, y: (min(x[0], y[0]), min(x[1], y[1])),
    ops.SMAX: lambda t, x, y: (max(x[0], y[0]), max(x[1], y[1])),
    ops.UMIN: lambda t, x, y: (0, min(_unsigned(x, t)[1], _unsigned(y, t)[1])),
    ops.UMAX: lambda t, x, y: union(x, y),
    ops.SEXT: lambda t, x: x,
    **dict.fromkeys((ops.POPCOUNT, ops.CLZ, ops.CTZ), lambda t, x: (0, t.bits)),
    ops.TRUNC: lambda t, x: x,
    ops.ZEXT: lambda t, x: _unsigned(x, t),
    ops.EQ: lambda t, x, y: _equal(x, y),
    ops.NE: lambda t, x, y: _opposite(_equal(x, y)),
    ops.LT: lambda t, x, y: _less(x, y, 1),
    ops.LE: lambda t, x, y: _less(x, y, 0),
    ops.ULT: lambda t, x, y: _less(_unsigned(x, t), _unsigned(y, t), 1),
    ops.ULE: lambda t, x, y: _less(_unsigned(x, t), _unsigned(y, t), 0),
    ops.SELECT: lambda t, c, x, y: x if c == TRUE else y if c == FALSE else union(x, y),
    ops.INDEX: lambda t, i, n: meet((0, max(n[1] - 1, 0)), i if i[0] >= 0 else whole(t)),
    ops.INSIDE: lambda t, i, n: meet((0, max(n[1] - 1, 0)), i),
}
HAS_RULE = _RULES.keys()


def result_interval(value: Value, operands: list[Interval]) -> Interval:
    """Bound a value from its operands' intervals. The value's op must be in `HAS_RULE`, and its type tracked."""
    type = value.type
    result = _RULES[value.op](value.args[0].type, *operands)
    if result and type.lowest <= result[0] and result[1] <= type.highest:
        return result
    return type.lowest, type.highest


def local_interval(value: Value, known: dict[Value, Interval], depth: int = 0) -> Interval:
    """Bound a value from the ops alone, so that the interval holds wherever the value runs."""
    if value.op is ops.CONST:
        return value.aux, value.aux
    if value not in known:
        if value.op not in HAS_RULE or not is_tracked(value.type) or depth == _DEEPEST_LOCAL:
            return whole(value.type)
        known[value] = result_interval(value, [local_interval(arg, known, depth + 1) for arg in value.args])
    return known[value]
