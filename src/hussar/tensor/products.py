"""A matrix times a vector as a node, so that two products with one matrix read it from memory once.

In `a.T @ f(a @ v)`, each block of rows gives its part of `a @ v`, of `f` and of the result while it is in the cache.
A block is large enough for BLAS to share it among its own threads.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import State, TensorBuilder
from hussar.tensor.graph import Item, Map, Node, Packed, Strided, inputs_first, is_small
from hussar.tensor.loops import materialise, new_array, store_all
from hussar.tensor.views import Axis, view

BLOCK = 1 << 19  # elements
LEAST_BLOCKED = 32 << 20  # bytes. A smaller matrix may well stay in the cache as it is.
_LEAST_ROWS = 16  # in a block, so that adding up the blocks' results costs little
Multiply = Callable[[Strided, Strided, Strided], object]  # a matrix by a vector, into a vector


class Product(Packed):
    """The product of a matrix and a vector, or a view of it."""

    def __init__(self, b: TensorBuilder, matrix: Strided, vector: Node, multiply: Multiply) -> None:
        super().__init__(b, matrix.element, matrix.shape[0], partial(self._computed, b))
        self.matrix = matrix
        self.vector = vector
        self.multiply = multiply

    def _computed(self, b: TensorBuilder) -> Strided:
        result = new_array(b, self.element, self.matrix.shape[:1])
        packed = [node for node in inputs_first([self.vector]) if isinstance(node, Packed)]
        first = packed[0] if len(packed) == 1 and not is_small(self.vector.shape) else None
        if isinstance(first, Product) and first.is_whole and first.matrix.data is self.matrix.data:
            self._in_blocks(b, first, result)
        else:
            vector = _in_memory(b, self.vector)
            self.multiply(self.matrix, vector, result)
            b.release(vector.owner)
        return result

    def _in_blocks(self, b: TensorBuilder, first: Product, result: Strided) -> None:
        (rows, columns), (length,), element = first.matrix.shape, self.vector.shape, self.element
        size = b.product([rows, columns, element.size])
        down, across = first.matrix.strides
        pairs = [(length, rows), (across, b.word(element.size)), (down, self.matrix.strides[1])]
        is_worth = b.all_of([b.fold(ops.LE, LEAST_BLOCKED, size), *[b.fold(ops.EQ, *pair) for pair in pairs]])
        block = b.fold(ops.SMAX, b.fold(ops.UDIV, BLOCK, b.fold(ops.SMAX, columns, 1)), _LEAST_ROWS)
        inner = _in_memory(b, first.vector)
        part = new_array(b, first.element, (b.pick(is_worth, block, rows),))
        term = new_array(b, element, (b.pick(is_worth, result.shape[0], 0),))

        def add(*items: Item) -> Item:
            return element.join([b.op(ops.FADD, *pair) for pair in zip(*map(element.split, items), strict=True)])

        def one_block(state: State) -> State:
            start, is_later = state[0], b.fold(ops.NE, state[0], 0)
            count = b.pick(is_worth, b.fold(ops.SMIN, b.fold(ops.SUB, length, start), block), length)
            own = b.pick(is_worth, count, rows)
            first.multiply(_cut(b, first.matrix, 0, start, own), inner, _cut(b, part, 0, b.word(0), own))
            whole = _cut(b, part, 0, b.fold(ops.SUB, 0, start), rows)  # of which only the block is there
            vector = materialise(b, view(b, _replaced(self.vector, first, whole), [start], [Axis(count, 0)]))
            target = result.moved(result.shape, b.pick(is_later, term.data, result.data), result.strides, "C")
            self.multiply(_cut(b, self.matrix, 1, start, count), vector, target)
            b.release(vector.owner)
            total = Map("add", element, result.shape, [result, target], add)
            b.when(is_later, lambda: store_all(b, result.addresses(), element, total))
            return [b.fold(ops.ADD, start, b.fold(ops.SMAX, count, 1))]

        b.repeat([b.word(0)], lambda state: b.fold(ops.LT, state[0], b.fold(ops.SMAX, length, 1)), one_block)
        for array in (inner, part, term):
            b.release(array.owner)


def _in_memory(b: TensorBuilder, node: Node) -> Strided:
    """Return the node, or an array of its elements. Only that has an owner."""
    if isinstance(node, Strided):
        return Strided(node.element, node.shape, node.data, node.strides, node.layout, b.word(0))
    return materialise(b, node, on_stack=True)


def _cut(b: TensorBuilder, array: Strided, axis: int, start: Value, length: Value) -> Strided:
    shape = [length if n == axis else old for n, old in enumerate(array.shape)]
    layout = array.layout if len(shape) == 1 else "A"
    return array.moved(shape, b.offset(array.data, [start], [array.strides[axis]]), array.strides, layout)


def _replaced(root: Node, old: Node, new: Node) -> Node:
    twins = {old: new}
    for node in inputs_first([root]):
        if isinstance(node, Map):
            twins[node] = node.over(node.shape, [twins.get(each, each) for each in node.inputs])
    return twins[root]
