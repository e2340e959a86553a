"""Builds an entry that passes calls with arguments of certain classes on to a Python function."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

import numpy as np

from hussar.driver.native import Native
from hussar.driver.stub_builder import StubBuilder
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir import ops
from hussar.ir.function import Block
from hussar.ir.types import I32
from hussar.runtime.dispatch.binding import CallShape
from hussar.runtime.stubs.entry import VECTORCALL, expect_shape, pass_on
from hussar.types import object_layout


def classes_of(values: Sequence[object]) -> tuple[tuple[type, type | None], ...]:
    """List what the entry tests of each argument: its class, and for an array that of its dtype."""
    return tuple([(type(x), type(x.dtype) if type(x) is np.ndarray else None) for x in values])


def build_forwarding_entry(
    shape: CallShape | None,
    values: Sequence[object],
    large: Collection[int],
    least_length: int,
    target: Callable[..., object],
    otherwise: Native | Callable[..., object],
) -> Native:
    """Take calls like this one, or with no shape, all. The `large` arguments have that length, or over 64 bits."""
    b = StubBuilder("forward", VECTORCALL)
    _, args, nargsf, kwnames = b.params
    unboxer = Unboxer(b, Block(cold=True))
    if shape:
        expect_shape(unboxer, shape, nargsf, kwnames)
        for number, (cls, dtype_class) in enumerate(classes_of(values)):
            argument = b.field(args, 8 * number)
            unboxer.expect(b.field(argument, object_layout.TYPE), b.address_of(cls))
            if dtype_class:
                dtype = b.field(argument, object_layout.ARRAY_DTYPE)
                unboxer.expect(b.field(dtype, object_layout.TYPE), b.address_of(dtype_class))
            if number in large and cls is int:
                b.invoke("PyLong_AsLongLongAndOverflow", argument, overflow := b.slot(8))
                b.proceed_if(b.op(ops.NE, b.field(overflow, 0, I32), 0), unboxer.mismatch)
            elif number in large:
                b.proceed_if(b.op(ops.LE, least_length, b.invoke("PyObject_Size", argument)), unboxer.mismatch)
    pass_on(b, target)
    if shape:
        b.place(unboxer.mismatch)
        pass_on(b, otherwise)
    return b.load_into_process()
