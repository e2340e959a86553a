"""The type of C's pointers."""

from __future__ import annotations

from hussar.types.core import NONE, UINT64, Compound, Static, Type


class Pointer(Compound):
    """A C pointer. `element` is a number, a pointer, None for `void`, or else a `Static` class of ctypes.

    Its items are the address, and None or the array that it points into, which so lives as long as it does.
    """

    __slots__ = ("element",)

    def __init__(self, element: Type | None, holder: Type = NONE) -> None:
        self.element = element
        self.items = (UINT64, holder)
        self._key = (element, holder)

    @property
    def is_opaque(self) -> bool:
        """Whether compiled code does not know how to read what it points to."""
        return self.element is None or isinstance(self.element, Static)

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        return Pointer(self.element, items[1])

    def __str__(self) -> str:
        return f"CPointer({self.element})".replace("np.", "") if self.element else "voidptr"
