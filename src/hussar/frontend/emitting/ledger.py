"""Frees what the frames that a caught exception has left were holding.

A function that a `try` can reach is emitted once more, with a parameter: the address of a ledger, which lies in the
frame of the function that catches. It writes there each reference that it owns, and zero when it gives that up, and
passes the words beyond its own to its callees. So a raise needs no code to clean up: checks stay checks, and callees
can be inlined. Where the exception is caught, every word that is not zero is released.

Owners that are never alive together share words. A block that a step allocates has a word until the step ends.
The size of a ledger is known once all is emitted, as the calls that pass it on form no cycle: a recursive call gets a
new ledger in its caller's frame, and the caller sweeps that if the call fails. A ledger ends with a word of -1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice
from typing import TYPE_CHECKING

from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.ir.types import I64

if TYPE_CHECKING:
    from hussar.frontend.emitting.emitter import Emitter
    from hussar.frontend.typed import Operand

_ENTRIES = Access("ledger")


class Ledger:
    """One function's part of a ledger. Without a `given` one it has its own, only for what its `try` bodies do."""

    def __init__(self, e: Emitter, given: Value | None) -> None:
        self.e = e
        self.given = given
        self._own = Value(ops.SLOT, I64, (), 0, block=e.function.blocks[0])
        self._base = given or self._own
        self._words: dict[Operand, list[int]] = {}
        self._size = 0
        self._callees: set[tuple[int, str]] = set()  # each with the word at which its part starts
        self._recursive: set[str] = set()
        self._alive: Callable[[], Iterable[Operand]] = tuple
        self._temporaries: list[int] = []
        self._written = False

    def begin_step(self, alive: Callable[[], Iterable[Operand]]) -> None:
        """Start a step. `alive` gives the owners that hold references at that point."""
        self._alive, self._written = alive, False

    def end_step(self) -> None:
        """Clear the words of what the step allocated, which is now released or is its result."""
        for word in self._temporaries:
            self._write(word, self.e.word(0))
        self._temporaries.clear()

    def hold(self, operand: Operand, owners: Sequence[Value], beside: Iterable[Operand]) -> None:
        """Write down an operand's references, in words that none of the other operands has."""
        if operand not in self._words:
            taken = {word for other in beside for word in self._words.get(other, ())}
            self._words[operand] = list(islice((word for word in count() if word not in taken), len(owners)))
        for word, owner in zip(self._words[operand], owners, strict=True):
            self._write(word, owner)

    def give_up(self, operand: Operand) -> None:
        for word in self._words.get(operand, ()):
            self._write(word, self.e.word(0))

    def allocated(self, owner: Value) -> None:
        word = self._first_free() + len(self._temporaries)
        self._temporaries.append(word)
        self._write(word, owner)
        self._written = True

    def released(self, owner: Value) -> None:
        """Clear a temporary's word. The step may have picked the owner from several, so this compares at run time."""
        e = self.e
        for word in self._temporaries:
            held = e.load(I64, self._address(word), _ENTRIES)
            self._write(word, e.select(e.binary(ops.EQ, held, owner), 0, held))

    def for_callee(self, name: str) -> Value:
        word = self._first_free() + len(self._temporaries)
        self._callees.add((word, name))
        self._written = True
        return self._address(word)

    def for_recursion(self, name: str) -> Value:
        self._recursive.add(name)
        return self._own

    def sweep_step(self) -> None:
        """Release what the step and its callees held when it raised."""
        if self._written:
            self.sweep(self._address(self._first_free()))

    def sweep(self, start: Value) -> None:
        assert self.e.arena
        self.e.call_shared("heap.sweep", self.e.arena, start)

    def needed(self, needed_by: Callable[[str], int]) -> int:
        """Count the words that this function and its callees use."""
        return max([self._size, *[word + needed_by(name) for word, name in self._callees]])

    def make_own(self, needed_by: Callable[[str], int]) -> None:
        """Put the function's own ledger, if it needs one, at the start of its entry block."""
        sizes = [needed_by(name) for name in self._recursive]
        if not self.given and (self._size or self._callees):
            sizes.append(self.needed(needed_by))
        if not sizes:
            return
        e, size = self.e, 8 * max(sizes)
        self._own.aux = size + 8
        e.block, e.position = e.function.blocks[0], None
        rest, e.block.values = e.block.values, [self._own]
        if size:
            e.op(ops.ZERO_BLOCK, self._own, size)
        e.store(e.at(self._own, size), e.word(-1), _ENTRIES)
        e.block.values += rest

    def _first_free(self) -> int:
        return 1 + max([word for operand in self._alive() for word in self._words.get(operand, ())], default=-1)

    def _address(self, word: int) -> Value:
        return self.e.at(self._base, 8 * word)

    def _write(self, word: int, owner: Value) -> None:
        self._size = max(self._size, word + 1)
        self.e.store(self._address(word), owner, _ENTRIES)
