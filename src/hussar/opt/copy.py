"""Copies blocks, for inlining and for loop versioning."""

from __future__ import annotations

from collections.abc import Callable

from hussar.ir.function import Block, Edge, Value, substituted


def copy_blocks(
    blocks: list[Block], copies: dict[Value, Value], adjust: Callable[[Value, Value], Value]
) -> dict[Block, Block]:
    """Copy blocks, which must be in flow order. Outside operands and targets stay, unless `copies` has others.

    `adjust(original, copy)` returns the copy to keep it, or another value to stand in for it.
    """
    twins = {block: Block(*[param.type for param in block.params], cold=block.cold) for block in blocks}
    for block, twin in twins.items():
        twin.unbroken, twin.origin = block.unbroken, block.origin
        copies.update(zip(block.params, twin.params, strict=True))
        for value in (*block.values, block.end):
            copy = Value(value.op, value.type, substituted(value.args, copies), value.aux, value.position, twin)
            copies[value] = adjust(value, copy)
            if value is block.end:
                twin.end = copy
            elif copies[value] is copy:
                twin.values.append(copy)
        twin.edges = [
            Edge(twin, twins.get(edge.target, edge.target), list(substituted(edge.args, copies)))
            for edge in block.edges
        ]
    return twins
