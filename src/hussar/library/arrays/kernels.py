"""Makes a function of numbers into a function of arrays.

The function is typed once, on operands that stand for elements. Those of its steps that use no element, such as the
range check of a Python int, stay outside and run once. The others are the kernel, which is emitted in each loop that
wants the result's elements.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hussar.frontend import typed
from hussar.frontend.emitting.conversion import cast
from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.representation import Held, coerce
from hussar.frontend.site import Diverges, Site, number_of, pack
from hussar.frontend.typed import Operand
from hussar.ir.function import Value
from hussar.library.arrays.numpy_loops import call_inner_loop
from hussar.library.arrays.operands import as_array, is_sequence, type_of
from hussar.library.arrays.orders import Arrangement, arranged, of_copy, of_ufunc
from hussar.library.numbers.representation import as_element, recoded
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Item, Map, Node
from hussar.tensor.views import broadcast_length, rearranged, stretches
from hussar.types.arrays import Array
from hussar.types.containers import ListOf
from hussar.types.core import INT, TupleOf
from hussar.types.encoded import Encoded, ScalarType

COSTLY = 10  # of a maths function or a division of integers, where plain arithmetic is 1
# Cheap in vector code, but as scalar code they branch or wait.
_SLOW_ALONE = {
    *("sqrt", "divide", "reciprocal", "minimum", "maximum", "fmin", "fmax", "clip", "sign"),
    *("isnan", "isinf", "isfinite", "signbit"),
}
MISMATCH = ErrorTemplate(
    ValueError, ("operands could not be broadcast together: an axis has lengths {0} and {1}",), (INT, INT)
)
Function = Callable[..., Operand]  # takes an operand for each argument


class Kernel:
    """The steps of a function that depend on elements. `outer` lists the operands that they use from outside."""

    def __init__(self, site: Site, function: Function, arguments: Sequence[Operand], params: Sequence[Operand]) -> None:
        self.params = params
        self.steps: list[typed.Compute | typed.Call] = []
        start, inner = len(site.steps), set(params)
        try:
            self.result = function(*arguments)
        except Diverges:
            del site.steps[start:-1]
            raise
        recorded = site.steps[start:]
        del site.steps[start:]
        for step in recorded:
            assert isinstance(step, typed.Compute | typed.Call)
            if inner.isdisjoint(typed.flattened(step.operands)):
                site.steps.append(step)
            else:
                self.steps.append(step)
                inner.add(step.result)
        used = typed.flattened([self.result, *[x for step in self.steps for x in step.operands]])
        self.outer = [x for x in dict.fromkeys(used) if x not in inner]

    def bound(self, e: Emitter, outer: Sequence[Held]) -> Callable[..., Item]:
        """Return a function that emits the kernel anywhere, with the current source position and fast-math flags."""
        own = e.position, e.fast, True

        def emit(*items: Item) -> Item:
            held = dict(zip([*self.outer, *self.params], [*outer, *items], strict=True))

            def read(x: Operand) -> Held:
                return held[x] if x.items is None else tuple(map(read, x.items))

            others = e.position, e.fast, e.approximate
            e.position, e.fast, e.approximate = own
            for step in self.steps:
                if isinstance(step, typed.Compute):
                    held[step.result] = step.emit(e, *map(read, step.operands))
                else:
                    pairs = zip(step.operands, step.callee.types, strict=True)
                    held[step.result] = e.call_function(step.callee, *[coerce(e, read(x), x.type, t) for x, t in pairs])
            e.position, e.fast, e.approximate = others
            return read(self.result)

        return emit


def broadcast(e: Emitter, shapes: Sequence[Sequence[Value]], reason: ErrorTemplate = MISMATCH) -> list[Value]:
    longest = max(shapes, key=len)
    shape = list(longest)
    for other in shapes:
        for axis, length in enumerate(other, len(shape) - len(other)):
            if length is not shape[axis]:
                before = shape[axis]
                shape[axis], possible = broadcast_length(e, before, length)
                e.require(possible, reason, before, length)
    return shape


def stretched(e: Emitter, node: Node, shape: Sequence[Value]) -> Node:
    """Return the node, checked to broadcast to the shape once any leading axes of length 1 are dropped."""
    extra = max(len(node.shape) - len(shape), 0)
    for length, wanted in zip(node.shape[::-1], [*shape[::-1], *[e.word(1)] * extra], strict=False):
        if length is not wanted:
            e.require(stretches(e, length, wanted), MISMATCH, length, wanted)
    return rearranged(e, node, range(extra, len(node.shape))) if extra else node


def _as_node(held: Held) -> Node:
    assert isinstance(held, Node)
    return held


def mapped(
    site: Site, name: str, function: Function, operands: Sequence[Operand], cost: int = 1, by_numpy: bool = False
) -> Operand:
    """Map a function over broadcast operands.

    The result is a new array, or a tuple of them if the function gives one. `by_numpy` leaves all but small arrays to
    the inner loop of the ufunc of that name. The operands must then be distinct arrays of one dtype.
    """
    operands = [as_array(site, x) if is_sequence(site, x) or isinstance(x.type, ListOf) else x for x in operands]
    arrays = [x for x in dict.fromkeys(operands) if isinstance(x.type, Array)]
    params = {x: Operand(type_of(x).scalar) for x in arrays}
    kernel = Kernel(site, function, [params.get(x, x) for x in operands], list(params.values()))
    if isinstance(kernel.result.type, TupleOf):
        parts = range(len(kernel.result.type.items))
        picked = [lambda *xs, n=n: site.items(function(*xs))[n] for n in parts]
        return pack([mapped(site, name, each, operands, cost) for each in picked])
    element = (kernel.result.type if isinstance(kernel.result.type, Encoded) else number_of(kernel.result)).dtype.scalar

    def emit(e: Emitter, *held: Held) -> Node:
        nodes, outer = tuple(map(_as_node, held[: len(arrays)])), held[len(arrays) :]
        shape = broadcast(e, [(), *[node.shape for node in nodes]])

        def at_once(addresses: Sequence[Value], length: Value, strides: Sequence[Value]) -> None:
            call_inner_loop(e, name, nodes[0].element.name, addresses, [length], strides)

        compute, costly, loop = kernel.bound(e, outer), cost >= COSTLY, at_once if by_numpy else None
        needs_vectors = costly or name in _SLOW_ALONE
        return Map(name, storage(element.dtype), shape, nodes, compute, costly, None, loop, needs_vectors)

    return arranged(site, element, of_ufunc(site, arrays), emit, *arrays, *kernel.outer, cost=cost)


def cast_copy(site: Site, array: Operand, element: ScalarType, order: str | Arrangement = "K") -> Operand:
    """Copy an array, casting as C does. The order may be one of NumPy's letters."""
    source = type_of(array).scalar
    kernel, item = None, Operand(source)
    if source is not element and (isinstance(source, Encoded) or isinstance(element, Encoded)):
        kernel = Kernel(site, lambda x: recoded(site, x, element, wraps=True, forced=True), [item], [item])

    def emit(e: Emitter, node: Node, *outer: Held) -> Node:
        if element is source:
            return Map("copy", storage(element.dtype), node.shape, [node], lambda x: x)
        compute = kernel.bound(e, outer) if kernel else lambda x: cast(e, x, source.dtype.number, element.dtype.number)
        return Map("cast", storage(element.dtype), node.shape, [node], compute)

    arrangement = of_copy(site, array, order) if isinstance(order, str) else order
    return arranged(site, element, arrangement, emit, array, *(kernel.outer if kernel else ()), cost=0)


def ordered_as_copy(site: Site, result: Operand, model: Operand) -> Operand:
    """Give a result the memory order of a copy of the model, which differs from its own if the model is broadcast."""
    if not isinstance(model.type, Array) or model.type.order.certain:
        return result
    return cast_copy(site, result, type_of(result).scalar, of_copy(site, model))


def cast_either(site: Site, x: Operand, element: ScalarType) -> Operand:
    """Cast an array or a scalar, such as a reduction's result, as C would."""
    return as_type(site, x, element) if isinstance(x.type, Array) else as_element(site, x, element, wraps=True)


def as_type(site: Site, array: Operand, element: ScalarType) -> Operand:
    """Return the array as a ufunc would see it in that dtype."""
    return array if type_of(array).scalar is element else cast_copy(site, array, element, of_ufunc(site, [array]))
