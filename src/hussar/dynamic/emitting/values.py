"""What stands for a Python value while code is emitted, and the state at a point of that code.

A boxed value is in one of three modes. An *owned* one holds exactly one reference, however many slots have it. A
*stable* one is kept alive by the caller or by the code. Any other is *fragile*: it was read from an object, and is safe
only while nothing can be freed. So each fragile value that is still needed gets a reference before a *barrier*, which
is anything that may run other code.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from hussar.ir.function import Block, Value

# The end of one of these frees nothing else, and cannot be noticed.
INERT = frozenset({int, float, bool, str, bytes, complex, type(None), range, np.float64, np.int64, np.bool_})


class Const:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


class Boxed:
    """A pointer to an object. `hint` has the kinds that it is likely to be of.

    One that `is_new` came from a call, so a variable may hold its only reference. One that is `optional` may be 0.
    """

    __slots__ = ("hint", "is_new", "is_stable", "optional", "word")

    def __init__(
        self,
        word: Value,
        hint: Collection[Any] = (),
        is_stable: bool = False,
        is_new: bool = False,
        optional: bool = False,
    ) -> None:
        self.word, self.hint, self.is_stable, self.is_new, self.optional = word, hint, is_stable, is_new, optional


class Number:
    """An unboxed number. With the class `str`, it is the code of one ASCII character."""

    __slots__ = ("cls", "word")

    def __init__(self, cls: type, word: Value) -> None:
        self.cls, self.word = cls, word


class Mixed:
    """An int or a float, held as a float. An int is below 2**53 in size, and so is exact."""

    __slots__ = ("is_int", "word")

    def __init__(self, word: Value, is_int: Value) -> None:
        self.word, self.is_int = word, is_int


class Virtual:
    """An object that has not been made. The state has its `maker` and its parts, and `maker(*parts)` would make it."""

    __slots__ = ()


Abstract = Const | Boxed | Number | Mixed | Virtual
Contents = tuple[Any, tuple[Abstract, ...]]


class State:
    """`slots` has the variables and the stack of each frame, outermost first."""

    __slots__ = (
        "age",
        "block",
        "classes",
        "excluded",
        "exit",
        "heap",
        "loads",
        "made",
        "numbers",
        "owned",
        "slots",
    )

    def __init__(self, block: Block, slots: list[Abstract]) -> None:
        self.block, self.slots = block, slots
        self.heap: dict[Virtual, Contents] = {}
        self.owned: dict[Boxed, None] = {}
        self.classes: dict[Boxed, type] = {}
        self.numbers: dict[Abstract, Number | Mixed] = {}  # values that have been unboxed
        self.loads: dict[tuple[Any, ...], Any] = {}  # what has been read or tested since the last barrier
        self.exit: Block | None = None  # one that serves from here, as nothing has had an effect since
        self.age = 0  # the instructions for which it has been kept apart from other states
        # These two last for one instruction.
        self.made: dict[Virtual, Boxed] = {}
        self.excluded: frozenset[tuple[Abstract, object]] = frozenset()  # cases that another state has taken

    def copy(self, block: Block) -> State:
        other = State(block, self.slots.copy())
        other.heap, other.owned, other.classes = self.heap.copy(), self.owned.copy(), self.classes.copy()
        other.numbers, other.loads, other.made = self.numbers.copy(), self.loads.copy(), self.made.copy()
        other.exit, other.age, other.excluded = self.exit, self.age, self.excluded
        return other

    def reachable(self, roots: Iterable[Abstract] | None = None) -> dict[Abstract, None]:
        """List the values in the slots, or else the roots, and all their parts."""
        found = dict.fromkeys(self.slots if roots is None else roots)
        pending = [value for value in self.heap if value in found]
        for value in pending:  # grows as it goes
            for part in self.heap[value][1]:
                if part not in found:
                    found[part] = None
                    pending += [part] if part in self.heap else []
        return found

    def is_fragile(self, value: Abstract) -> bool:
        return type(value) is Boxed and not value.is_stable and value not in self.owned

    def replace(self, old: Abstract, new: Abstract) -> None:
        self.slots[:] = [new if value is old else value for value in self.slots]
        for virtual, (maker, parts) in self.heap.items():
            if old in parts:
                self.heap[virtual] = maker, tuple([new if part is old else part for part in parts])
