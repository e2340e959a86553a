"""Takes apart the slots of an interpreted frame, so that a loop can go on natively from the middle.

A generator or an iterator that only its slot refers to becomes a virtual object again.
"""

from __future__ import annotations

import sys
from typing import Any

from hussar.dynamic.bytecode.instructions import NULL
from hussar.dynamic.emitting.iteration import RANGE_ITERATOR, Counting, Indexing
from hussar.dynamic.frames import Lazy, Paused, real
from hussar.dynamic.kinds import LARGE_INTS, kind_of

_DEEPEST = 6
_BY_INDEX = {type(iter(cls())): cls for cls in (list, tuple, str)}


def outline(slots: list[Any], leaves: list[object], depth: int = 0) -> tuple[Any, ...]:
    """Tell whether each slot has a value, or give a maker and the outline of its parts. Values go in `leaves`."""
    shape: list[Any] = []
    for place in range(len(slots)):
        is_alone = (depth < _DEEPEST and sys.getrefcount(slots[place]) == 2) or type(slots[place]) is _Virtual
        if is_alone and (contents := _contents(slots[place])):
            shape.append((contents[0], outline(contents[1], leaves, depth + 1)))
        else:
            slots[place] = real(slots[place])
            shape.append(slots[place] is not NULL)
            leaves += [slots[place]] if shape[-1] else []
    return tuple(shape)


def _contents(value: Any) -> tuple[Any, list[Any]] | None:
    cls = type(value)
    if cls is Lazy:
        return (value.maker, value.parts) if value.made is NULL and type(value.maker) is Paused else None
    if cls is enumerate or cls is zip:
        _, parts, *is_strict = value.__reduce__()
        count = 1 if cls is enumerate else len(parts)
        if is_strict or not parts or any(sys.getrefcount(parts[n]) != 3 for n in range(count)):
            return None
        inner = [_Virtual(_contents(each)) for each in parts[:count]]
        return (cls, [*inner, *parts[count:]]) if all(each.contents for each in inner) else None
    if cls is _Virtual:
        return value.contents  # type: ignore[no-any-return]
    if cls is not RANGE_ITERATOR and not any(cls is each for each in _BY_INDEX):
        return None
    _, (sequence,), *index = value.__reduce__()
    if cls is not RANGE_ITERATOR:
        return (Indexing(_BY_INDEX[cls]), [sequence, *index]) if index and type(sequence) is _BY_INDEX[cls] else None
    rest = sequence[index[0] or 0 :]
    parts = [rest.start, rest.stop, rest.step]
    return None if any(kind_of(2 * each) in LARGE_INTS for each in parts) else (Counting(rest.step > 0), parts)


class _Virtual:
    def __init__(self, contents: tuple[Any, list[Any]] | None) -> None:
        self.contents = contents


def empty(slots: list[Any]) -> None:
    """Clear slots that have been outlined. Their generators go on in native code, and must not be closed here."""
    for value in slots:
        if type(value) is Lazy and value.made is NULL:
            value.maker = None
            empty(value.parts)  # type: ignore[arg-type]
    slots.clear()
