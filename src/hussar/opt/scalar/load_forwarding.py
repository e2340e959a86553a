"""Load forwarding: what memory is known to hold, as the simplifier walks a function.

A block starts with what all of its predecessors agree on, and a loop header with what the loop cannot
change. A store spares other regions, and addresses at a known distance from its own.
"""

from __future__ import annotations

from collections.abc import Callable

from hussar.ir import ops
from hussar.ir.function import Block, Edge, Function, Loop, Value
from hussar.ir.types import Type

KnownValues = dict[tuple[Value, Type, str], Value]  # by address, type and region
_REMEMBERED = 48  # keeps the work for each store and block constant
ANY_REGION = ""  # what a call writes
_IN_ADDRESSES = {ops.LOAD, ops.INDEX, ops.INSIDE, ops.ADD, ops.SUB, ops.MUL, ops.SHL, ops.AND}


def written_regions(function: Function) -> dict[Loop, set[str]]:
    """Find the regions that each loop may write. Needs: flow."""
    written: dict[Loop, set[str]] = {loop: set() for loop in function.loops}
    for block in function.blocks:
        if block.loop:
            for value in block.values:
                if value.op.writes:
                    written[block.loop].add(value.aux.region if value.op is ops.STORE else ANY_REGION)
    for loop in reversed(function.loops):
        if loop.parent:
            written[loop.parent] |= written[loop]
    return written


def split_offset(value: Value) -> tuple[Value, int]:
    if value.op is ops.ADD and value.args[1].op is ops.CONST:
        return value.args[0], value.args[1].aux
    return value, 0


def is_tied(load: Value, is_fixed: Callable[[Value], bool]) -> bool:
    """Tell whether a bounded address is still valid wherever its indices are, as far as it varies.

    Under a branch, check elimination drops the clipping of a slice. Its start and its length then hold only there.
    """
    parts = [load]
    for part in parts:  # grows
        if not is_fixed(part):
            if part.op not in _IN_ADDRESSES:
                return False
            parts += [arg for arg in part.args[part.op in (ops.INDEX, ops.INSIDE) :] if arg not in parts]
    return True


class MemoryState:
    def __init__(self, function: Function) -> None:
        self.written = written_regions(function)
        self.at_end: dict[Block, KnownValues] = {}
        self.known: KnownValues = {}

    def enter(self, block: Block, incoming: list[Edge]) -> None:
        if len(incoming) == 1 and incoming[0].source in self.at_end:
            self.known = self.at_end[block] = self.at_end[incoming[0].source].copy()
            return
        sources = [self.at_end[edge.source] for edge in incoming if edge.source in self.at_end]
        known = dict(sources[0]) if sources else {}
        for other in sources[1:]:
            known = {key: value for key, value in known.items() if other.get(key) is value}
        if known and len(sources) < len(incoming):
            loop = block.loop if block.loop and block.loop.header is block else None
            closed = loop and all(edge.source in self.at_end or loop.holds(edge.source) for edge in incoming)
            written = self.written[loop] if loop and closed else {ANY_REGION}
            known = {} if ANY_REGION in written else {key: v for key, v in known.items() if key[2] not in written}
        self.known = self.at_end[block] = known

    def load(self, load: Value) -> Value:
        """Return an earlier value that the load would give, or else the load."""
        return self._remember((load.args[0], load.type, load.aux.region), load)

    def spares(self, load: Value) -> Callable[[Loop], bool]:
        """Make a test of whether a loop leaves alone what the load reads."""
        return lambda loop: self.written[loop].isdisjoint((ANY_REGION, load.aux.region))

    def write(self, writer: Value) -> None:
        if writer.op is not ops.STORE:
            self.known.clear()
            return
        address, stored = writer.args
        base, offset = split_offset(address)
        for key in list(self.known):
            other, other_offset = split_offset(key[0])
            apart = other is base and stored.type.size <= (other_offset - offset) % 2**64 <= 2**64 - key[1].size
            if key[2] == writer.aux.region and not apart:
                del self.known[key]
        self._remember((address, stored.type, writer.aux.region), stored)

    def _remember(self, key: tuple[Value, Type, str], value: Value) -> Value:
        value = self.known.setdefault(key, value)
        if len(self.known) > _REMEMBERED:
            del self.known[next(iter(self.known))]
        return value
