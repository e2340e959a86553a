"""A type whose instances are called by machine code, each by its own.

CPython calls an object through the function pointer at its type's `__vectorcalloffset__`, and through
`__call__` while that pointer is null. A class statement cannot declare the offset, and on 3.11 a subclass
does not inherit it, so the type is made through the C API, as the last of its line.
"""

from __future__ import annotations

import ctypes
from ctypes import c_char_p, c_int, c_ssize_t, c_uint, c_void_p, py_object
from typing import Any, TypeVar

T = TypeVar("T")

# From CPython's stable ABI: object.h, typeslots.h and descrobject.h.
_HAVE_VECTORCALL, _METHOD_DESCRIPTOR = 1 << 11, 1 << 17
_TP_MEMBERS = 72
_T_PYSSIZET = 19
_READONLY = 1
_POINTER_BYTES = ctypes.sizeof(c_void_p)


class _Member(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("type", c_int), ("offset", c_ssize_t), ("flags", c_int), ("doc", c_char_p))


class _Slot(ctypes.Structure):
    _fields_ = (("slot", c_int), ("value", c_void_p))


class _Spec(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("basicsize", c_int),
        ("itemsize", c_int),
        ("flags", c_uint),
        ("slots", ctypes.POINTER(_Slot)),
    )


def with_vectorcall(base: type[T], name: str) -> type[T]:
    """Make a subclass of `base` whose instances end in the pointer that `set_entry` writes.

    If it has a `__get__`, that must bind as a function's does. CPython then calls a method without it.
    """
    offset = base.__basicsize__
    members = (_Member * 2)(_Member(b"__vectorcalloffset__", _T_PYSSIZET, offset, _READONLY))
    slots = (_Slot * 2)(_Slot(_TP_MEMBERS, ctypes.addressof(members)))
    flags = _HAVE_VECTORCALL | _METHOD_DESCRIPTOR * hasattr(base, "__get__")
    spec = _Spec(name.encode(), offset + _POINTER_BYTES, 0, flags, slots)
    make = ctypes.PYFUNCTYPE(py_object, c_void_p, py_object)(("PyType_FromSpecWithBases", ctypes.pythonapi))
    subclass: type[T] = make(ctypes.addressof(spec), (base,))
    setattr(subclass, "_spec", (spec, members))  # noqa: B010 - the type points into these
    return subclass


def set_entry(instance: object, address: int) -> None:
    """Make calls of the instance go to the C function `(instance, args, nargsf, kwnames)` at the address."""
    c_void_p.from_address(id(instance) + type(instance).__basicsize__ - _POINTER_BYTES).value = address


class _Holder:
    __slots__ = ("held",)

    def __call__(self) -> None:
        """Make the class callable. CPython then calls the entry, and never this."""


_Callable = with_vectorcall(_Holder, f"{__name__}.Callable")


def callable_at(address: int, held: object) -> Any:
    """Return an object that calls the vectorcall function at the address. `held` keeps that code alive."""
    made: Any = _Callable()
    made.held = held
    set_entry(made, address)
    return made
