"""Collects instructions whose distances to labels are not known yet, and gives each its shortest encoding."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hussar.tuples import NamedTuple


class Label:
    __slots__ = ("name", "offset")

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.offset = 0


class ReferenceEncoding(NamedTuple):
    """One way to encode a reference. Distances count to the label, from its origin or else from its own start."""

    size: int
    lowest: int
    highest: int
    encode: Callable[[int], bytes]


class _Reference:
    __slots__ = ("distance", "encodings", "label", "offset", "origin")

    def __init__(self, label: Label, encodings: Sequence[ReferenceEncoding], origin: Label | None) -> None:
        self.label = label
        self.encodings = encodings  # the first is the current choice
        self.origin = origin
        self.offset = self.distance = 0


class OutOfReach(Exception):
    pass


class Buffer:
    def __init__(self) -> None:
        self.tail = bytearray()  # plain bytes are appended here
        self._items: list[tuple[bytearray, Label | _Reference | int]] = []  # a number is a boundary to align to

    def place(self, label: Label) -> None:
        self._add(label)

    def refer(self, label: Label, encodings: Sequence[ReferenceEncoding], origin: Label | None = None) -> None:
        """Add a reference to a label. `encodings` go from the shortest to the one that reaches farthest."""
        self._add(_Reference(label, encodings, origin))

    def align(self, boundary: int) -> None:
        self._add(boundary)

    def finish(self, padding: Callable[[int], bytes]) -> bytes:
        """Relax the references, give every label its offset, and return the bytes. `padding` fills a gap.

        Encodings only grow, so this ends.
        """
        references = [item for _, item in self._items if type(item) is _Reference]
        grown = True
        while grown:
            self._measure()
            grown = False
            for reference in references:
                _, lowest, highest, _ = reference.encodings[0]
                reference.distance = reference.label.offset - (reference.origin or reference).offset
                if not lowest <= reference.distance <= highest:
                    reference.encodings, grown = reference.encodings[1:], True
                    if not reference.encodings:
                        raise OutOfReach("the code is too large for the target's longest branch")
        image = bytearray()
        for before, item in self._items:
            image += before
            if type(item) is _Reference:
                image += item.encodings[0].encode(item.distance)
            elif type(item) is int:
                image += padding(-len(image) % item)
        return bytes(image + self.tail)

    def _add(self, item: Label | _Reference | int) -> None:
        self._items.append((self.tail, item))
        self.tail = bytearray()

    def _measure(self) -> None:
        offset = 0
        for before, item in self._items:
            offset += len(before)
            if type(item) is _Reference:
                item.offset = offset
                offset += item.encodings[0].size
            elif type(item) is Label:
                item.offset = offset
            elif type(item) is int:
                offset += -offset % item
