"""Tries the first iteration of a search in scalars. Many end there, and should not pay for the vector loops.

If it leaves, it goes straight to the code after the loop where that can do without the loop's own values. Otherwise
the scalar loop does the iteration again, which is harmless, as the probe stops before any store.  Needs: flow.
"""

from __future__ import annotations

from hussar.ir import flow, ops
from hussar.ir.builder import Builder
from hussar.ir.function import Block, Edge, Value, substituted
from hussar.opt.analysis.induction import LoopInfo
from hussar.opt.copy import copy_blocks
from hussar.opt.vector.body import Body

_LARGEST_COPIED = 8  # values


def probe(b: Builder, body: Body) -> None:
    info = body.info
    copies, readers = dict(info.start), _readers(b.function.blocks, info)

    def leave_unless(condition: Value, way_out: Block) -> None:
        b.branch(condition, passed := Block(), way_out)
        b.block = passed

    again = Block()
    again.jump(info.header, list(info.entry.args))
    leave_unless(body.count.runs(b), again)
    copies[info.header.values[0]] = b.const(info.header.values[0].type, info.loop.holds(info.header.edges[0].target))
    for value in body.values[: max(map(body.place.__getitem__, body.exits)) + 1]:
        args = substituted(value.args, copies)
        if value in body.exits and value.block:
            way_out = _way_out(value.block.edges[body.exits[value]], info, readers, copies)
            leave_unless(args[0] if body.exits[value] else b.op(ops.NOT, args[0]), way_out or again)
        elif value.op is ops.LOAD or not value.op.pinned:
            copies[value] = b.append(value.op, value.type, args, value.aux)
        elif value.op is ops.CHECK:
            leave_unless(args[0], again)
        else:
            return


def _readers(blocks: list[Block], info: LoopInfo) -> list[Block]:
    """List the blocks after the loop that use its values."""
    inside = set(info.loop.blocks)

    def reads(block: Block) -> bool:
        lists = [*[value.args for value in (*block.values, block.end)], *[edge.args for edge in block.edges]]
        return any(arg.block in inside for args in lists for arg in args)

    return [block for block in blocks if block not in inside and reads(block)]


def _way_out(exit: Edge, info: LoopInfo, readers: list[Block], copies: dict[Value, Value]) -> Block | None:
    """Make a block that goes on as the exit does, unless that would lead to one of the readers."""
    own = exit.target
    is_copied = len(own.incoming) == 1 and own.first == own.last and len(own.values) <= _LARGEST_COPIED
    private = [edge.target for edge in info.exits() if len(edge.target.incoming) == 1 and edge is not exit]
    for reader in readers:
        if not (is_copied and reader is own) and not any(flow.dominates(block, reader) for block in private):
            return None
    target = copy_blocks([own], dict(copies), lambda value, copy: copy)[own] if own in readers else own
    way_out = Block()
    way_out.jump(target, list(substituted(exit.args, copies)))
    return way_out
