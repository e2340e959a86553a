"""The words in which a false rule is reported."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hussar.ir.domain import Number
from hussar.ir.types import Type

Numbered = Mapping[str, tuple[Type, Sequence[Number]]]


def _show(lane: Type, number: Number) -> str:
    if lane.kind == "bool":
        return "true" if number else "false"
    return f"{number:#x}" if lane.kind == "int" and abs(number) >= 1 << 16 else str(number)


def describe(inputs: Numbered, fault: str, shown: Sequence[tuple[Type, Number]] = ()) -> str:
    parts = []
    for name, (type, lanes) in inputs.items():
        numbers = ", ".join(_show(type.lane, number) for number in lanes)
        parts.append(f"{name} = {numbers if len(lanes) == 1 else f'[{numbers}]'}")
    if shown:
        fault = fault.format(*[_show(*each) for each in shown])
    return f"with {', '.join(parts)}: {fault}" if parts else fault
