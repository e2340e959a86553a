"""Calls the inner loops of NumPy's own ufuncs, on memory and without the GIL."""

from __future__ import annotations

from collections.abc import Sequence

from hussar.frontend.emitting.emitter import WORDS, Emitter
from hussar.ir import ops
from hussar.ir.function import Callee, Signature, Value
from hussar.ir.types import I64

_LOOP = Callee("", Signature((I64,) * 5, ()))  # the address of a PyUFuncGenericFunction, and its arguments


def call_inner_loop(
    e: Emitter, name: str, dtype: str, addresses: Sequence[Value], lengths: Sequence[Value], strides: Sequence[Value]
) -> None:
    """Run the loop of the ufunc of that name, for inputs of that dtype. The addresses must be aligned."""
    words = [*addresses, *lengths, *strides]
    room, loop = e.slot(8 * len(words)), e.symbol(f"numpy.loop.{name}.{dtype}")
    for number, word in enumerate(words):
        e.store(e.fold(ops.ADD, room, 8 * number), word, WORDS)
    arrays = [e.fold(ops.ADD, room, 8 * number) for number in (0, len(addresses), len(addresses) + len(lengths))]
    e.call(_LOOP, e.field(loop, 0), *arrays, e.field(loop, 8))
