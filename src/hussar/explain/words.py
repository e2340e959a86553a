"""What stopped the vectoriser, in words that the author of the loop can act on."""

from __future__ import annotations

from collections.abc import Sequence

from hussar.explain.source import Source
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.opt.analysis.induction import LoopInfo
from hussar.opt.obstacles import Obstacle
from hussar.support.symbol_names import SHARED

_FAMILIES = ({ops.FADD, ops.FSUB}, {ops.FMUL})

_TOO_LITTLE = "and the loop computes too little to make up for that"

# `{}` is the code to blame.
_WORDS = {
    Obstacle.UNKNOWN_TRIP_COUNT: "its trip count is not known before it starts. Use a `range` with a constant step",
    Obstacle.NO_RESULT: "it neither stores to an array nor keeps a total",
    Obstacle.INVARIANT_STORE: (
        "{} writes to the same element in every iteration. Keep the value in a variable, and store it afterwards"
    ),
    Obstacle.CARRIED_VALUE: "{} needs the result of the previous iteration",
    Obstacle.NON_AFFINE_ADDRESS: f"{{}} looks its index up, or wraps around, {_TOO_LITTLE}",
    Obstacle.NON_UNIT_STRIDE: f"{{}} skips elements, {_TOO_LITTLE}",
    Obstacle.ROW_STRIDE: "{} jumps a whole row in each iteration. Let the innermost loop run along the contiguous axis",
    Obstacle.MEMORY_DEPENDENCE: "{} touches an element that a nearby iteration writes",
    Obstacle.TOO_MANY_OVERLAP_TESTS: "it uses too many arrays that might overlap. Split it into several loops",
    Obstacle.USES_LOOP_TEST: "its body uses the result of the loop's own condition",
    Obstacle.WIDE_OPERAND: "it mixes narrow elements with a wider number. Give that number the elements' type",
    Obstacle.NO_VECTOR_INSTRUCTION: (
        "this CPU has no vector instruction that {} needs ({culprit.op} for {culprit.type})"
    ),
    Obstacle.NO_VECTOR_FORM: "Hussar has no vector form of {}",
}


def describe(source: Source, info: LoopInfo, obstacle: Obstacle, culprits: Sequence[Value]) -> str:
    if obstacle is Obstacle.COMPLEX_BODY:
        return _branches(source, info)
    culprit = culprits[0] if culprits else None
    blamed = source.quote(culprit.position if culprit else None) or "something in it"
    if culprit and obstacle is Obstacle.CARRIED_VALUE and _is_ordered_total(info, culprit):
        return f"{blamed} combines floats in order. `fastmath=True` allows any order, which may change the last digits"
    if culprit and obstacle in (Obstacle.CARRIED_VALUE, Obstacle.NO_VECTOR_FORM):
        if culprit.op in ops.UNCHECKED:
            return f"{blamed} must be checked for overflow, as a Python `int` is. NumPy's integer types need no check"
        if culprit.op is ops.INDEX:
            return f"{blamed} needs its index checked in each iteration"
        if culprit.op is ops.PURE_CALL and culprit.aux in ops.APPROXIMABLE:
            return f"{blamed} calls the C library's `{culprit.aux}`, which has a vector form only with `fastmath=True`"
        if culprit.op in (ops.CALL, ops.PURE_CALL):
            return f"{blamed} is a call, made for one element at a time"
    return _WORDS[obstacle].format(blamed, culprit=culprit)


def _branches(source: Source, info: LoopInfo) -> str:
    blocks = [block for block in info.loop.blocks[1:] if not block.cold]
    for call in [value for value in info.values() if value.op is ops.CALL]:
        blamed = source.quote(call.position) or "something in it"
        if call.aux.name.endswith("grow_list"):
            return f"{blamed} makes a container grow. Fill an array of the right size instead"
        if call.aux.name.startswith(f"{SHARED}heap."):
            return f"{blamed} may allocate or free memory in the loop"
        if call.block in blocks:
            return f"{blamed} makes a call in the loop"
    leaving = [edge.source for edge in info.exits() if edge.source is not info.header]
    for block in blocks:
        if block.end.op is ops.BRANCH and block not in leaving:
            at = source.quote(block.end.position) or "a test"
            return f"it branches at {at}, and the two arms are too long or not safe to compute both"
    if leaving:
        at = source.quote(leaving[0].end.position) or "a test"
        return f"it may end early, at {at}, and the elements after that may not be there to read"
    return "its body is too long. Split it into several loops"


def _is_ordered_total(info: LoopInfo, last: Value) -> bool:
    """Tell whether `last` ends a float sum or product that nothing else reads: only its order is in the way."""
    family = next((each for each in _FAMILIES if last.op in each), set())
    values = [v for v in info.values() if not (v.op is ops.STORE and info.is_outside(v.args[0]))]
    link = next((param for param, following in info.next.items() if following is last), None)
    while users := [value for value in values for arg in value.args if arg is link]:
        if len(users) > 1 or users[0].op not in family or not (users[0].op.commutes or users[0].args[0] is link):
            return False
        link = users[0]
    return bool(family) and link is last and info.back.args.count(last) == 1
