"""Takes out of a counted loop the flags that only the code after it reads, such as the tag of `total = 0; total += x`.

    t = v                                        ->   t = v if the loop runs, else t0
    t |= x < m;  m = min(m, x)                   ->   t = t0 | m < m0
    m = x if not t or x < m else m;  t = true    ->   m = min(m, x), from the largest integer

In the first, the next value may be any select, `and` or `or` of the flag with invariants. That is either the flag
or a constant, so a second iteration changes nothing.  Needs: flow, preheaders, `simplify`.
"""

from __future__ import annotations

from collections.abc import Collection

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Block, Function, Value
from hussar.ir.ops import Op
from hussar.ir.types import BOOL
from hussar.opt.analysis.induction import STEP_ADDS, Count, LoopInfo, builder_in

_DEEPEST = 8
_EXTREMES = {ops.LT: (ops.SMIN, ops.SMAX), ops.ULT: (ops.UMIN, ops.UMAX), ops.FLT: ()}


def remove_flags(function: Function) -> bool:
    changed, counted = False, []
    for loop in reversed(function.loops):
        if BOOL in [param.type for param in loop.header.params]:
            info = LoopInfo(loop)
            if (count := info.count(info.is_outside, STEP_ADDS)) and len(info.exits()) == 1:
                counted.append(loop)
                for flag in [param for param in loop.header.params if param.type is BOOL]:
                    changed |= _start_from_limit(function, info, count, flag)
                    changed |= _settle(function, info, count, flag)
    for loop in counted:  # last, as it adds a block that the loops around do not list
        if loop.innermost:
            changed |= _compare_afterwards(function, LoopInfo(loop))
    return changed


def _is_invariant(info: LoopInfo, value: Value, depth: int = 0) -> bool:
    if info.is_outside(value):
        return True
    is_pure = value.op is not ops.PARAM and not value.op.pinned and value.op not in ops.DIVISIONS
    return is_pure and depth < _DEEPEST and all(_is_invariant(info, arg, depth + 1) for arg in value.args)


def _collect(info: LoopInfo, value: Value, chain: set[Value], depth: int = 0) -> bool:
    """Tell whether the value is the flag or a constant. Add what depends on the flag to the chain."""
    if value in chain or _is_invariant(info, value):
        return True
    if value.op not in (ops.SELECT, ops.AND, ops.OR) or depth == _DEEPEST or value.block is info.header:
        return False
    if value.op is ops.SELECT and not _is_invariant(info, value.args[0]):
        return False
    if not all(_collect(info, arg, chain, depth + 1) for arg in value.args):
        return False
    chain.add(value)
    return True


def _are_private(info: LoopInfo, values: Collection[Value], users: Collection[Value]) -> bool:
    """Tell whether only these users read the values within the loop. A parameter reads its next value."""
    for block in info.loop.blocks:
        for value in (*block.values, block.end):
            if value not in users and any(arg in values for arg in value.args):
                return False
        for edge in block.edges:
            pairs = zip(edge.args, edge.target.params, strict=True)
            if info.loop.holds(edge.target) and any(arg in values and to not in users for arg, to in pairs):
                return False
    return True


def _copied(b: Builder, info: LoopInfo, value: Value) -> Value:
    """Compute a value of the first iteration before the loop."""
    if info.is_outside(value) or value in info.start:
        return info.start.get(value, value)
    return b.append(value.op, value.type, tuple([_copied(b, info, arg) for arg in value.args]), value.aux)


def _redefine(b: Builder, info: LoopInfo, flag: Value, op: Op, *args: Value) -> None:
    """Turn the parameter into a value of the builder's block, so that its uses need no change."""
    place = info.header.params.index(flag)
    for values in (info.header.params, info.entry.args, info.back.args):
        del values[place]
    del info.start[flag], info.next[flag]
    flag.op, flag.args, flag.aux, flag.block = op, args, None, b.block
    b.block.values.append(flag)


def _drop(info: LoopInfo, dead: Collection[Value]) -> None:
    for block in info.loop.blocks:
        block.values = [value for value in block.values if value not in dead]


def _settle(function: Function, info: LoopInfo, count: Count, flag: Value) -> bool:
    chain = {flag}
    if not _collect(info, info.next[flag], chain) or not _are_private(info, chain, chain):
        return False
    b = builder_in(function, info.entry.source)
    _redefine(b, info, flag, ops.SELECT, count.runs(b), _copied(b, info, info.next[flag]), info.start[flag])
    _drop(info, chain)
    return True


def _other(value: Value, op: Op, known: Value) -> Value | None:
    """Return the other operand, if the value is that op of the known one."""
    if value.op is not op or known not in value.args:
        return None
    return value.args[value.args[0] is known]


def _extreme(info: LoopInfo, test: Value, condition: Value) -> Value | None:
    """Find the parameter that takes the test's other operand where the condition holds."""
    if test.op not in _EXTREMES:
        return None
    for side, (x, best) in enumerate((test.args, test.args[::-1])):
        if (following := info.next.get(best)) and x is not best:
            if following.op is ops.SELECT and following.args == (condition, x, best):
                return best
            if (
                test is condition
                and following.op in _EXTREMES[test.op][side : side + 1]
                and {*following.args} == {x, best}
            ):
                return best
    return None


def _start_from_limit(function: Function, info: LoopInfo, count: Count, flag: Value) -> bool:
    condition = _other(info.next[flag], ops.OR, flag)
    unset = next((x for x in condition.args if (x.op, x.args) == (ops.NOT, (flag,))), None) if condition else None
    test = condition and unset and _other(condition, ops.OR, unset)
    if not (condition and test and test.op in (ops.LT, ops.ULT) and (best := _extreme(info, test, condition))):
        return False
    chosen = info.next[best]
    is_private = _are_private(info, {best}, {test, chosen}) and _are_private(info, {test}, {condition})
    if not (is_private and info.only_tests()):
        return False
    b, is_greatest = builder_in(function, info.entry.source), test.args[0] is best
    limit = ((best.type.highest, best.type.lowest) if test.op is ops.LT else (-1, 0))[is_greatest]
    keeps = b.op(ops.OR, info.start[flag], b.op(ops.NOT, count.runs(b)))
    info.start[best] = b.op(ops.SELECT, keeps, info.start[best], limit)
    info.next[flag] = function.const(BOOL, 1)
    info.entry.args, info.back.args = list(info.start.values()), list(info.next.values())
    chosen.op, chosen.args = _EXTREMES[test.op][is_greatest], test.args
    return True


def _compare_afterwards(function: Function, info: LoopInfo) -> bool:
    (exit,), after = info.exits(), Block()
    b = builder_in(function, after)
    for flag, following in list(info.next.items()):
        test = _other(following, ops.OR, flag) if info.only_tests() else None
        if test and (best := _extreme(info, test, test)) and _are_private(info, {flag, following}, {flag, following}):
            moved = b.op(test.op, *[info.start[best] if arg is best else best for arg in test.args])
            _redefine(b, info, flag, ops.OR, info.start[flag], moved)
            _drop(info, {following})
    if after.values:
        after.jump(exit.target, exit.args)
        exit.target, exit.args = after, []
        function.blocks.append(after)
    return bool(after.values)
