"""Finds floats that are never below zero, such as sums of squares. They may be NaN."""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Value

_MOST_VALUES = 40  # that one question looks at
_KEEP_SIGNS = (ops.FADD, ops.FMUL, ops.FCONVERT, ops.SQRT)


def is_never_negative(value: Value) -> bool:
    """Needs: flow. A parameter is taken to be so while its arguments are looked at, which is an induction."""
    parts = [value]
    for part in parts:  # grows
        op, args = part.op, part.args
        if op is ops.PARAM and part.block and part.block.incoming:
            args = tuple([edge.args[part.block.params.index(part)] for edge in part.block.incoming])
        elif op is ops.SELECT:
            args = args[1:]
        elif (
            op in (ops.FABS, ops.UITOF)
            or (op is ops.FMUL and args[0] is args[1])
            or (op is ops.CONST and part.aux >= 0)
        ):
            continue
        elif op not in _KEEP_SIGNS:
            return False
        parts += [arg for arg in dict.fromkeys(args) if arg not in parts]
        if len(parts) > _MOST_VALUES:
            return False
    return True
