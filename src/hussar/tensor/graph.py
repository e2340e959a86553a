"""The nodes of the graph. Each is an array: a shape, and a way to get the element at any index.

Lengths, addresses and strides are IR values that exist already, so making a node emits nothing, and work is done
only when `hussar.tensor.loops` evaluates one. An input broadcasts to the shape of its user, as in NumPy. No node's
element can raise an error, so evaluation may be put off, repeated or left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Any

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Access, Value
from hussar.ir.types import BOOL, I8, I64, Type
from hussar.tensor.builder import TensorBuilder, known
from hussar.tensor.order import order_of, strides_in
from hussar.tuples import NamedTuple

Item = Any  # one element: a value, or a tuple of them, as for a complex number
Shape = tuple[Value, ...]
InnerLoop = Callable[[Sequence[Value], Value, Sequence[Value]], object]  # takes addresses, a length and strides
ELEMENTS = Access("array")
SMALL = 16  # elements, in an array that is kept in registers


class Element(NamedTuple):
    name: str
    type: Type  # of each part. A boolean takes a byte in memory.
    parts: int = 1
    width: int = 0  # if given, the bytes of an item that is a tuple of words, whose last may overlap the one before

    @property
    def size(self) -> int:
        return self.width or self.type.size * self.parts

    def split(self, item: Item) -> Sequence[Value]:
        return item if self.parts > 1 or self.width else (item,)

    def join(self, parts: Sequence[Value]) -> Item:
        return tuple(parts) if self.parts > 1 or self.width else parts[0]

    def offset(self, part: int) -> int:
        return min(part * self.type.size, self.size - self.type.size)

    def _addresses(self, b: Builder, address: Value) -> list[Value]:
        return [address, *[b.op(ops.ADD, address, self.offset(n)) for n in range(1, self.parts)]]

    def load(self, b: Builder, address: Value, access: Access = ELEMENTS) -> Item:
        if self.type is BOOL:
            return b.op(ops.NE, b.load(I8, address, access), 0)
        return self.join([b.load(self.type, at, access) for at in self._addresses(b, address)])

    def store(self, b: Builder, address: Value, item: Item, access: Access = ELEMENTS) -> None:
        for at, part in zip(self._addresses(b, address), self.split(item), strict=True):
            b.store(at, b.convert(ops.ZEXT, I8, part) if self.type is BOOL else part, access)


WORD = Element("int64", I64)


class Node:
    """An array value. `ranks` give the order that NumPy's array would have, where neither a type nor strides do."""

    element: Element
    shape: Shape
    inputs: Sequence[Node] = ()
    ranks: Sequence[Value] | None = None


class Ramp(Node):
    """A node whose element is `data` plus each index times its stride. `layout` is "C" or "F" if dense so, else "A"."""

    def __init__(self, shape: Sequence[Value], data: Value, strides: Sequence[Value], layout: str) -> None:
        self.element = WORD
        self.shape = tuple(shape)
        self.data = data
        self.strides = tuple(strides)
        self.layout = layout

    def moved(self, shape: Sequence[Value], data: Value, strides: Sequence[Value], layout: str) -> Any:
        return Ramp(shape, data, strides, layout)


class Strided(Ramp):
    """An array in memory: its element is what the ramp's address holds. `writable` is None if its type says."""

    def __init__(
        self,
        element: Element,
        shape: Sequence[Value],
        data: Value,
        strides: Sequence[Value],
        layout: str,
        owner: Value,
        writable: Value | None = None,
    ) -> None:
        super().__init__(shape, data, strides, layout)
        self.element = element
        self.owner = owner
        self.writable = writable

    def moved(
        self, shape: Sequence[Value], data: Value, strides: Sequence[Value], layout: str, element: Element | None = None
    ) -> Strided:
        return Strided(element or self.element, shape, data, strides, layout, self.owner, self.writable)

    def addresses(self) -> Ramp:
        return Ramp(self.shape, self.data, self.strides, self.layout)


class Packed(Ramp):
    """A vector that can only be computed whole, or a view of one.

    The ramp has the offsets of its elements in the new array that `packed` emits.
    """

    def __init__(self, b: TensorBuilder, element: Element, count: Value, packed: Callable[[], Strided]) -> None:
        super().__init__([count], b.word(0), [b.word(element.size)], "C")
        self.element = element
        self.count = count
        self.packed = packed

    def moved(self, shape: Sequence[Value], data: Value, strides: Sequence[Value], layout: str) -> Packed:
        view = copy(self)
        view.shape, view.data, view.strides, view.layout, view.ranks = tuple(shape), data, tuple(strides), layout, None
        return view

    @property
    def is_whole(self) -> bool:
        return self.shape == (self.count,) and (known(self.data), known(self.strides[0])) == (0, self.element.size)


class Map(Node):
    """An element-wise operation: `compute` emits one element from one of each input. A gather also `reads` an array.

    `at_once` is a faster way to compute many elements, for which the inputs and the result must be in memory.
    One that `needs_vectors` is slow as scalar code, so it pays to make strided inputs contiguous first.
    """

    def __init__(
        self,
        name: str,
        element: Element,
        shape: Sequence[Value],
        inputs: Sequence[Node],
        compute: Callable[..., Item],
        costly: bool = False,
        reads: Strided | None = None,
        at_once: InnerLoop | None = None,
        needs_vectors: bool = False,
    ) -> None:
        self.name = name
        self.element = element
        self.shape = tuple(shape)
        self.inputs = inputs
        self.compute = compute
        self.costly = costly
        self.reads = reads
        self.at_once = at_once
        self.needs_vectors = needs_vectors

    def over(self, shape: Sequence[Value], inputs: Sequence[Node]) -> Map:
        """Make the same operation on other inputs."""
        twin = copy(self)
        twin.shape, twin.inputs, twin.ranks = tuple(shape), inputs, None
        return twin


class Fill(Node):
    """An array with one item everywhere. Without an item, its contents are undefined."""

    def __init__(self, element: Element, shape: Sequence[Value], item: Item | None) -> None:
        self.element = element
        self.shape = tuple(shape)
        self.item = item


class Items(Node):
    """An array of known shape in registers, in C order. It has a slot in the frame, filled only if it is needed."""

    def __init__(self, b: TensorBuilder, element: Element, shape: Sequence[Value], items: Sequence[Item]) -> None:
        self.element = element
        self.shape = tuple(shape)
        self.items = items
        self._slot = b.slot(max(len(items), 1) * element.size)
        self._spilled: Strided | None = None

    def spilled(self, b: TensorBuilder) -> Strided:
        """Put the array in memory. The stores go where it was made, and not into the loop that wants them."""
        if self._spilled is None:
            here, home = b.block, self._slot.block
            assert home
            end = home.values.index(self._slot) + 1
            b.block, rest, home.values = home, home.values[end:], home.values[:end]
            for number, item in enumerate(self.items):
                self.element.store(b, b.fold(ops.ADD, self._slot, number * self.element.size), item)
            home.values += rest
            b.block = here
            self._spilled = dense(b, self.element, self.shape, self._slot, "C", b.word(0))
        return self._spilled


def dense_strides(b: TensorBuilder, shape: Sequence[Value], size: int, layout: str) -> list[Value]:
    return strides_in(b, shape, size, order_of(layout, len(shape)))


def dense(
    b: TensorBuilder, element: Element, shape: Sequence[Value], data: Value, layout: str, owner: Value
) -> Strided:
    return Strided(element, shape, data, dense_strides(b, shape, element.size, layout), layout, owner)


def positions(b: TensorBuilder, shape: Sequence[Value]) -> Ramp:
    """Make a node that numbers the elements in C order."""
    return Ramp(shape, b.word(0), dense_strides(b, shape, 1, "C"), "C")


def known_size(shape: Shape) -> int | None:
    size = 1
    for length in shape:
        if known(length) is None:
            return None
        size *= known(length)
    return size


def is_small(shape: Shape) -> bool:
    return 0 < (known_size(shape) or 0) <= SMALL


def is_costly(root: Node) -> bool:
    return any(isinstance(node, Map) and node.costly for node in inputs_first([root]))


def inputs_first(roots: Iterable[Node], opaque: Callable[[Node], bool] = lambda node: False) -> list[Node]:
    """List each node once, after its inputs. Those of an `opaque` node are left out."""
    order: list[Node] = []
    seen: set[Node] = set()
    pending = [(node, False) for node in roots][::-1]
    while pending:
        node, finished = pending.pop()
        if finished:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            if not opaque(node):
                pending += [(each, False) for each in reversed(node.inputs)]
    return order
