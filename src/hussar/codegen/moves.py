"""Orders moves that must seem to happen at once."""

from __future__ import annotations

from collections import Counter

from hussar.codegen.machine import class_of
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import Type
from hussar.tuples import NamedTuple

# A register's number, or a value that stands for its own home: the spill slot of a value that has a
# block, and for one that has none the instructions that make it.
Location = int | Value


class Move(NamedTuple):
    """A copy from one location to another. Between two homes, it goes through the scratch register."""

    to: Location
    source: Location
    type: Type


def in_order(parallel: list[Move], scratch: tuple[int, ...]) -> list[Move]:
    """Sequence a parallel move. No two of the moves may have the same destination."""
    pending = {move.to: move for move in parallel if move.to != move.source}
    if len(pending) < 2:
        return list(pending.values())
    sources = [move.source for move in pending.values()]
    if pending.keys().isdisjoint(sources):
        return list(pending.values())
    readers = Counter(sources)
    ordered: list[Move] = []

    def drain(to: Location) -> None:
        while to in pending and not readers[to]:
            ordered.append(pending.pop(to))
            to = ordered[-1].source
            readers[to] -= 1

    for to in list(pending):
        drain(to)
    # What is left are disjoint cycles.
    for to in list(pending):
        if to in pending:
            cycle = [pending.pop(to)]
            while cycle[-1].source != to:
                cycle.append(pending.pop(cycle[-1].source))
            last = cycle[-1]
            in_registers = all(isinstance(move.to, int) for move in cycle)
            aside = scratch[class_of(last.type)] if in_registers else _spare_slot(cycle)
            ordered += [Move(aside, to, last.type), *cycle[:-1], Move(last.to, aside, last.type)]
    return ordered


def _spare_slot(cycle: list[Move]) -> Value:
    """Make a slot to break a cycle, since moves to and from memory may need the scratch registers themselves."""
    home = next(move.to for move in cycle if isinstance(move.to, Value))
    return Value(ops.PARAM, cycle[-1].type, block=home.block)
