"""Makes a real `np.ufunc` of inner loops, through NumPy's C interface."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_uint32, c_void_p, py_object
from typing import Any

import numpy as np

from hussar.support.addresses import ufunc_api
from hussar.tuples import NamedTuple

# From ufuncobject.h and ndarraytypes.h. They are the same in NumPy 1 and 2.
_NO_IDENTITY, _REORDERABLE, _IDENTITY_VALUE = -1, -2, -3
_READ_AND_WRITE_BACK = 0x00010000 | 0x00800000
_MAKER = ctypes.PYFUNCTYPE(
    py_object, c_void_p, c_void_p, c_char_p, *[c_int] * 4, c_char_p, c_char_p, c_int, c_char_p, py_object
)
_new_reference = ctypes.PYFUNCTYPE(c_void_p, py_object)(("Py_NewRef", ctypes.pythonapi))


class _Fields(ctypes.Structure):
    """PyUFuncObject, from after its header. The ufunc releases `obj` when it is freed."""

    _fields_ = (
        *[(name, c_int) for name in ("nin", "nout", "nargs", "identity")],
        *[(name, c_void_p) for name in ("functions", "data")],
        *[(name, c_int) for name in ("ntypes", "reserved1")],
        *[(name, c_void_p) for name in ("name", "types", "doc", "ptr", "obj", "userloops")],
        *[(name, c_int) for name in ("core_enabled", "core_num_dim_ix")],
        *[(name, c_void_p) for name in ("core_num_dims", "core_dim_ixs", "core_offsets", "core_signature")],
        *[(name, c_void_p) for name in ("type_resolver", "dict", "vectorcall", "reserved3")],
        ("op_flags", POINTER(c_uint32)),
    )


class UfuncShape(NamedTuple):
    """All that makes a ufunc, other than its loops."""

    name: str
    inputs: int
    identity: object = None
    layout: str | None = None
    written: tuple[int, ...] = ()  # the inputs that the loops change
    doc: str | None = None


def numpy_ufunc(shape: UfuncShape, loops: Sequence[tuple[Sequence[str], Any]]) -> np.ufunc:
    """Make a ufunc. Each loop is the names of its dtypes, and what holds its code and has the `address` of that."""
    name, inputs, identity, layout, written, doc = shape
    if any(np.dtype(dtype).kind in "mM" for dtypes, _ in loops for dtype in dtypes):
        from hussar.support.ufuncs.time_loops import TimeLoops, as_counts

        each = [
            (list(map(np.dtype, dtypes)), numpy_ufunc(shape, [(as_counts(dtypes), code)])) for dtypes, code in loops
        ]
        return TimeLoops(name, inputs, each)  # type: ignore[return-value]
    functions = (c_void_p * len(loops))(*[native.address for _, native in loops])
    data, label, text = (c_void_p * len(loops))(), name.encode(), doc and doc.encode(errors="replace")
    codes = bytes([np.dtype(dtype).num for dtypes, _ in loops for dtype in dtypes])
    kind = _NO_IDENTITY if identity is None else _REORDERABLE if isinstance(identity, str) else _IDENTITY_VALUE
    make = _MAKER(ufunc_api("PyUFunc_FromFuncAndDataAndSignatureAndIdentity"))
    counts = len(loops), inputs, len(loops[0][0]) - inputs
    ufunc: np.ufunc = make(functions, data, codes, *counts, kind, label, text, 0, layout and layout.encode(), identity)
    fields = _Fields.from_address(id(ufunc) + object.__basicsize__)
    if (fields.functions, fields.ntypes, fields.obj) != (ctypes.addressof(functions), len(loops), None):
        raise RuntimeError(f"Hussar does not know how NumPy {np.__version__} lays out a ufunc")
    fields.obj = _new_reference((functions, data, codes, label, text, list(loops)))
    for number in written:
        fields.op_flags[number] = _READ_AND_WRITE_BACK
    return ufunc
