"""Loop versioning: one test before a loop selects a copy of it that lacks the checks the test has covered.

    before: guard ? fast : checked        fast: the same loop, with fewer checks

A branch to a cold path, such as that for the quotient of two huge ints, counts as a check.
If the test fails, nothing is wrong yet: the checked loop runs, so the writes made before an error, and
the error itself, stay exact. A fast loop that would leave early hands its current iteration to the checked
loop, which is only done where that iteration has had no effect.
Needs: flow, preheaders, intervals.
"""

from __future__ import annotations

from hussar.ir import flow, ops
from hussar.ir.function import Block, Function, Value
from hussar.ir.types import I64
from hussar.opt.analysis.bounds import Conditions, Estimator, is_loose
from hussar.opt.analysis.induction import STEP_ADDS, LoopInfo, add_exit_block, all_of, builder_in, innermost, place_of
from hussar.opt.analysis.intervals import UNCHECKED, Interval
from hussar.opt.copy import copy_blocks
from hussar.opt.obstacles import VersionObstacle
from hussar.opt.scalar.load_forwarding import is_tied

LARGEST_LOOP = 300  # values
_CANDIDATES = {ops.CHECK, ops.INDEX, *UNCHECKED}


def version_loops(function: Function, static: dict[Value, Interval]) -> bool:
    changed = False
    for info in innermost(function):
        values = info.values()
        if is_worth_copying(values):
            changed |= _version(function, info, static)
        else:
            obstacle = VersionObstacle.TOO_LONG if len(values) > LARGEST_LOOP else VersionObstacle.CALL
            function.note("unversioned", info, obstacle)
    return changed


def is_worth_copying(values: list[Value]) -> bool:
    """Tell whether a loop of these values is short, and has no call, beside which checks cost nothing that matters."""
    return len(values) <= LARGEST_LOOP and not any(v.op in (ops.CALL, ops.PURE_CALL) and _is_hot(v) for v in values)


def _is_hot(value: Value) -> bool:
    return not (value.block and value.block.cold)


def _has_detour(block: Block) -> bool:
    """Tell whether the block ends in a test whose failure leads to a cold path within the loop."""
    return block.end.op is ops.BRANCH and (other := block.edges[1].target).cold and other.loop is block.loop


def _version(function: Function, info: LoopInfo, static: dict[Value, Interval]) -> bool:
    latch = info.back.source
    conditional = {block for block in info.loop.blocks if not flow.dominates(block, latch)}
    # An index that is proved under a branch still keeps its load from running unconditionally.
    candidates = [v for v in info.values() if v.op in _CANDIDATES or (v.op is ops.INSIDE and v.block in conditional)]
    candidates += [block.end for block in info.loop.blocks[1:] if _has_detour(block)]
    count = info.count(info.may_be_invariant, STEP_ADDS)
    if not candidates or not count or not _can_redo_exits(info):
        obstacle = VersionObstacle.EXIT_AFTER_WRITE if count else VersionObstacle.UNKNOWN_TRIP_COUNT
        function.note("unversioned", info, obstacle)
        return False
    guard = Block()
    estimator = Estimator(builder_in(function, guard), info, count, static)
    if estimator.entered is None:
        return False
    conditions = dict(estimator.entered)
    # A branch on the counter is likely to keep an index in bounds that would not be so in every iteration.
    steered = any(_depends_on_counter(x.end, estimator) for x in info.loop.blocks[1:] if not _has_detour(x))
    covered = set()
    for value in candidates:
        if value.block is info.header and any(_varies(arg, estimator) for arg in value.args):
            continue  # it also runs once after the last iteration
        if steered and value.block in conditional and value.op not in UNCHECKED:
            function.note("steered", value)
            continue
        needs = conditions_to_pass(value, estimator)
        if needs is not None and all(need.op is not ops.CONST or need.aux for need in needs):
            conditions |= needs
            covered.add(value)
        elif value.op is not ops.BRANCH:
            function.note("unbounded", value)
    if len(covered) == 1 and len(info.exits()) > 1:  # it is often short, and its last iteration would run twice
        function.note("unversioned", info, VersionObstacle.LIKELY_SHORT)
        return False
    if covered:
        _add_fast_loop(function, info, guard, all_of(estimator.b, minimal_tests(conditions, guard)), covered)
    return bool(covered)


def minimal_tests(conditions: Conditions, guard: Block) -> list[Value]:
    """Drop the tests that others imply, and put the earliest known first, so that outer loops can combine them."""
    tests: dict[object, Value] = {}
    for test in conditions:
        if test.op in (ops.LT, ops.LE, ops.ULT, ops.ULE) and test.args[0].op is ops.CONST and test.args[0].aux >= 0:
            rival = tests.setdefault((test.op, test.args[1]), test)
            tests[test.op, test.args[1]] = max(rival, test, key=lambda each: each.args[0].aux)
        elif test.op is not ops.CONST or not test.aux:
            tests[test] = test
    known: dict[Value, int] = {}
    for value in guard.values:
        known[value] = max(
            (known.get(arg, 0) if arg.block is guard else place_of(arg) for arg in value.args), default=0
        )
    return sorted(tests.values(), key=lambda test: known[test] if test in known else place_of(test))


def _varies(value: Value, estimator: Estimator) -> bool:
    bounds = estimator.of(value)
    return bounds is None or bounds.low is not bounds.high


def _depends_on_counter(end: Value, estimator: Estimator) -> bool:
    operands = [arg for condition in end.args for arg in condition.args if arg.type is I64]
    return any((b := estimator.of(arg)) and b.low is not b.high and not is_loose(b.conditions) for arg in operands)


def conditions_to_pass(value: Value, estimator: Estimator) -> Conditions | None:
    """Emit the conditions under which the value's check passes in every iteration."""
    if value.op in UNCHECKED:
        x, y = map(estimator.of, value.args)
        return estimator.arithmetic(UNCHECKED[value.op], x, y).conditions if x and y and value.type is I64 else None
    is_test = value.op is ops.CHECK or value.op is ops.BRANCH
    needs = _passes(value.args[0], estimator) if is_test else _compared(ops.ULT, value, estimator)
    return None if needs is None or is_loose(needs) else needs


def _passes(condition: Value, estimator: Estimator) -> Conditions | None:
    if (bounds := estimator.of(condition)) and bounds.low is bounds.high:
        return bounds.conditions | {bounds.low: None}
    if condition.op is ops.AND:
        first, second = (_passes(arg, estimator) for arg in condition.args)
        return None if first is None or second is None else first | second
    if condition.op in (ops.LT, ops.LE, ops.ULT, ops.ULE) and condition.args[0].type is I64:
        return _compared(condition.op, condition, estimator)
    return None


def _compared(op: ops.Op, value: Value, estimator: Estimator) -> Conditions | None:
    x, y = map(estimator.of, value.args)
    if not x or not y or (x.low is not x.high and y.low is not y.high):
        return None
    tests = [estimator.make(ops.LT if op in (ops.LT, ops.ULT) else ops.LE, x.high, y.low)]
    if op in (ops.ULT, ops.ULE):
        tests.append(estimator.make(ops.LE, estimator.zero, x.low))
    return x.conditions | y.conditions | dict.fromkeys(tests)


def _can_redo_exits(info: LoopInfo) -> bool:
    written: set[Block] = set()
    for block in info.loop.blocks:
        after_write = block is not info.header and any(
            edge.source in written or edge.source.number >= block.number for edge in block.incoming
        )
        if after_write or any(value.op.writes for value in block.values):
            written.add(block)
    return not any(edge.source in written for edge in info.exits())


def _add_fast_loop(function: Function, info: LoopInfo, guard: Block, test: Value, covered: set[Value]) -> None:
    def adjust(value: Value, copy: Value) -> Value:
        if value.op is ops.LOAD and value.aux.bounded and not is_tied(value, info.is_outside):
            copy.aux = value.aux._replace(bounded=False)  # no `inside` may be left to keep it under its branch
        if value not in covered or value.op is ops.BRANCH:
            return copy
        if value.op not in UNCHECKED:
            return copy.args[0]
        copy.op, copy.aux = UNCHECKED[value.op], None
        return copy

    header, exits = info.header, info.exits()
    twins = copy_blocks(info.loop.blocks, {}, adjust)
    fast = twins[header]
    function.note("versioned", header, fast, covered)
    onward = add_exit_block(info) if len(exits) == 1 and info.only_tests() else header
    for edge in exits:
        twin = twins[edge.source].edges[edge.source.edges.index(edge)]
        twin.target, twin.args = onward, list(fast.params)
    for block, copy in twins.items():
        if block.end in covered:
            copy.jump(copy.edges[0].target, copy.edges[0].args)
    builder_in(function, guard).branch(test, fast, header, info.entry.args, info.entry.args)
    info.entry.target, info.entry.args = guard, []
    header.spare = True
