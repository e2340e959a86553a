"""Runs one op's meaning on plain numbers: the step that the interpreter and the constant folder share."""

from __future__ import annotations

from collections.abc import Sequence

from hussar.ir.domain import NUMBERS, Number, plain
from hussar.ir.ops import Op
from hussar.ir.types import Type


def evaluate(op: Op, type: Type, operand_types: Sequence[Type], operands: Sequence[Number]) -> Number | None:
    """Compute one lane of the result (0 if the op has none), or None where the op's requirement does not hold."""
    terms = [NUMBERS.constant(t, x) for t, x in zip(operand_types, operands, strict=True)]
    if op.requires and not op.requires(NUMBERS, type.lane, *terms):
        return None
    return plain(op.meaning(NUMBERS, type.lane, *terms)) if op.meaning else 0
