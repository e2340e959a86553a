"""Describes the memory of the instances of a class that a `class` statement has made on `object` or `tuple`."""

from __future__ import annotations

from hussar.dynamic import layout
from hussar.tuples import NamedTuple


class Shape(NamedTuple):
    """`slots` has offsets, in the order in which CPython releases them. `values` is the room for other attributes."""

    size: int
    slots: tuple[int, ...]
    weak_list: int
    values: int

    @property
    def before(self) -> int:
        """The bytes of its block that come before an instance."""
        return -layout.COLLECTOR_LINK * (2 if self.values or self.weak_list < 0 else 1)

    @property
    def order_size(self) -> int:
        """The bytes beside the values that keep their order."""
        return -(-(self.values + 2 * (not layout.VALUES_ARE_INLINE)) // 8) * 8

    @property
    def values_size(self) -> int:
        return layout.VALUES_HEAD + 8 * self.values + self.order_size if self.values else 0

    @property
    def block_size(self) -> int:
        return self.before + self.size + self.values_size * layout.VALUES_ARE_INLINE


class _Plain:
    pass


def _plain_bases(cls: type, root: type) -> list[type] | None:
    """List the classes down to the root, if each is made, traversed and freed as a `class` statement's is."""
    bases = []
    while cls is not root:
        slots = (layout.TYPE_DEALLOCATE, layout.TYPE_TRAVERSE)
        if not cls.__base__ or any(layout.word_of(cls, at) != layout.word_of(_Plain, at) for at in slots):
            return None
        bases.append(cls)
        cls = cls.__base__
    return bases if layout.COLLECTOR_IS_PLAIN else None


def is_bare_tuple(cls: type) -> bool:
    """Whether instances have a tuple's memory and no more."""
    is_bare = cls.__basicsize__ == tuple.__basicsize__ and not cls.__dictoffset__ and not cls.__weakrefoffset__
    return is_bare and _plain_bases(cls, tuple) is not None


def shape_of(cls: type) -> Shape | None:
    """Give the shape that instances have once their class's shared keys have shrunk to fit, as the first few do."""
    bases, keys = _plain_bases(cls, object), layout.shared_keys(cls)
    if not bases or (cls.__dictoffset__ and not (keys and layout.holds_values(cls))):
        return None
    ends = [base.__basicsize__ for base in (*bases, object)]
    offsets = [at for end, start in zip(ends, ends[1:], strict=False) for at in range(start, end, 8)]  # noqa: RUF007
    values = keys and layout.word(keys + layout.KEYS_COUNT) + min(layout.word(keys + layout.KEYS_USABLE), 1)
    return Shape(ends[0], tuple([at for at in offsets if at != cls.__weakrefoffset__]), cls.__weakrefoffset__, values)
