"""What stopped the vectoriser, in words that the author of the loop can act on."""

from __future__ import annotations

from collections.abc import Sequence

from hussar.explain.source import Source
from hussar.frontend.emitting.emitter import SHARED
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.opt.analysis.induction import Shape

_CHECKED = (ops.CHECKED_ADD, ops.CHECKED_SUB, ops.CHECKED_MUL)
_FAMILIES = ({ops.FADD, ops.FSUB}, {ops.FMUL})

# By a part of the vectoriser's message. `{}` is the code to blame. A message that is not here is shown as it is.
_WORDS = {
    "number of rounds": "its rounds cannot be counted before it starts. Those of a `range` with a constant step can",
    "computes nothing": "it neither stores to an array nor keeps a total",
    "same place": "{} writes to the same element in every round. Keep the value in a variable, and store it afterwards",
    "sign of a zero": "it both stores to an array and keeps a least or greatest float. Make two loops of it",
    "carried": "{} needs the result of the round before",
    "check follows a store": "{} may raise after the round has written to an array. Compute it before the first write",
    "advance evenly": "{} does not step evenly through memory: its index is looked up, or wraps around",
    "neighbouring": "{} skips elements, or runs against the direction of the loop's other arrays",
    "whole rows": "{} jumps a whole row in each round. Let the innermost loop run along the contiguous axis",
    "earlier one stored": "{} touches an element that a nearby round writes",
    "might overlap": "it uses too many arrays that might overlap. Split it into several loops",
    "loop's test": "its body uses the result of the loop's own condition",
    "operand is wider": "it mixes narrow elements with a wider number. Give that number the elements' type",
    "target has no": "this CPU has no vector instruction that {} needs ({detail})",
    "no vector form": "Hussar has no vector form of {}",
}


def obstacle(source: Source, shape: Shape, message: str, culprits: Sequence[Value]) -> str:
    culprit = culprits[0] if culprits else None
    blamed = source.quote(culprit.position if culprit else None) or "something in it"
    if "branches" in message:
        return _branches(source, shape)
    if culprit and "carried" in message and _is_ordered_total(shape, culprit):
        return f"{blamed} combines floats in order. `fastmath=True` allows any order, which may change the last digits"
    if culprit and ("carried" in message or "no vector form" in message):
        if culprit.op in _CHECKED:
            return f"{blamed} must be checked for overflow, as a Python `int` is. NumPy's integer types need no check"
        if culprit.op is ops.INDEX:
            return f"{blamed} needs its index checked in each round"
        if culprit.op is ops.PURE_CALL and culprit.aux in ops.APPROXIMABLE:
            return f"{blamed} calls the C library's `{culprit.aux}`, which has a vector form only with `fastmath=True`"
        if culprit.op in (ops.CALL, ops.PURE_CALL):
            return f"{blamed} is a call, made for one element at a time"
    words = next((words for part, words in _WORDS.items() if part in message), None)
    return words.format(blamed, detail=message.rpartition(" of ")[2]) if words else message


def _branches(source: Source, shape: Shape) -> str:
    blocks = [block for block in shape.loop.blocks[1:] if not block.cold]
    for call in [value for value in shape.values() if value.op is ops.CALL]:
        blamed = source.quote(call.position) or "something in it"
        if call.aux.name.endswith("grow_list"):
            return f"{blamed} makes a container grow. Fill an array of the right size instead"
        if call.aux.name.startswith(f"{SHARED}heap."):
            return f"{blamed} may allocate or free memory in the loop"
        if call.block in blocks:
            return f"{blamed} makes a call in the loop"
    for edge in shape.exits():
        if edge.source is not shape.header:
            return f"it may end early, at {source.quote(edge.source.end.position) or 'a test'}"
    for block in blocks:
        if block.end.op is ops.BRANCH:
            at = source.quote(block.end.position) or "a test"
            return f"it branches at {at}, and the two ways are too long or not safe to compute both"
    return "its body is too long. Split it into several loops"


def _is_ordered_total(shape: Shape, last: Value) -> bool:
    """Whether it ends a float sum or product that nothing else reads, so that only its order is in the way."""
    family = next((each for each in _FAMILIES if last.op in each), set())
    values = [v for v in shape.values() if not (v.op is ops.STORE and shape.is_outside(v.args[0]))]
    link = next(param for param, following in shape.next.items() if following is last)
    while users := [value for value in values for arg in value.args if arg is link]:
        if len(users) > 1 or users[0].op not in family or not (users[0].op.commutes or users[0].args[0] is link):
            return False
        link = users[0]
    return bool(family) and link is last and shape.back.args.count(last) == 1
