"""Finds a value that is used off its paths, while the function is still being built.

Each block has the set of other blocks that every path to it must have passed. A use or a new edge spreads such a need
backward, until it meets the block that is needed. If it gets to the entry instead, that use or edge is the fault.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from hussar.backend.types import BuildError
from hussar.ir.function import Block


class Dominance:
    def __init__(self, entry: Block) -> None:
        self._entry = entry
        self._sources: defaultdict[Block, list[Block]] = defaultdict(list)
        self._needs: defaultdict[Block, set[Block]] = defaultdict(set)

    def use(self, block: Block, definition: Block | None) -> None:
        if definition and definition is not self._entry:
            self._spread(block, [definition], "a value is used where not every path has computed it")

    def connect(self, source: Block, targets: Iterable[Block]) -> None:
        targets = list(targets)
        needed = {need for target in targets for need in self._needs[target]}
        self._spread(source, needed, "this jump skips the computing of a value that is used after its label")
        for target in targets:
            self._sources[target].append(source)

    def _spread(self, start: Block, definitions: Iterable[Block], fault: str) -> None:
        found: set[tuple[Block, Block]] = set()
        pending = [(start, definition) for definition in definitions]
        while pending:
            block, definition = pair = pending.pop()
            if block is not definition and definition not in self._needs[block] and pair not in found:
                if block is self._entry:
                    raise BuildError(f"{fault}: keep it in a variable")
                found.add(pair)
                pending += [(source, definition) for source in self._sources[block]]
        for block, definition in found:
            self._needs[block].add(definition)
