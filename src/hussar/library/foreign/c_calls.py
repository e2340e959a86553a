"""Calls of ctypes functions, made directly. Arguments are converted as ctypes does it: an integer wraps."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.emitting.conversion import cast
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held
from hussar.frontend.reads import Place
from hussar.frontend.registry import CALL, REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand
from hussar.ir import c_types, ops
from hussar.ir.function import Signature, Value, c_signature, indirect
from hussar.ir.types import I64
from hussar.library.foreign.pointers import HeldPointer, as_ctypes_gives, from_ctypes
from hussar.types import object_layout
from hussar.types.callables import CFunction
from hussar.types.core import INT, NONE, UINT64, Constant, Number, OptionalOf, Static, Type
from hussar.types.pointers import Pointer

_FUNCTION: Any = ctypes._CFuncPtr  # type: ignore[attr-defined]
_UNKEPT_FLAGS = ctypes.PYFUNCTYPE(None)._flags_ ^ ctypes.CFUNCTYPE(None, use_errno=True, use_last_error=True)._flags_


def signature_in_c(params: Sequence[Type], result: Type, fixed: int | None = None) -> Signature:
    def passed(type: Type) -> c_types.CType:
        if not isinstance(type, Number):
            return I64
        return c_types.Unsigned(type.ir) if type.kind == "uint" else type.ir

    prototype = c_types.Prototype(tuple(map(passed, params)), None if result == NONE else passed(result), fixed)
    return c_signature(*prototype)._replace(prototype=prototype)


@REGISTRY.register((CFunction, CALL))
def _call(site: Site, function: CFunction, /, *operands: Operand, **keywords: Operand) -> Operand:
    try:
        params, result = _types(function, len(operands), bool(keywords))
        args = [_argument(site, *each) for each in zip(operands, params, function.params, strict=True)]
    except NotApplicable as reason:
        raise CompileError(f"this call of {function.__name__} is not supported", str(reason)) from None
    site.read(Place(function, "is_current"))
    # It may be variadic, for all that ctypes knows. With every argument fixed, that harms no other function.
    callee = indirect(signature_in_c(params, result, len(params)))

    def emit(e: Emitter, *held: Value | HeldPointer) -> Held:
        words = [x[0] if isinstance(x, tuple) else x for x in held]
        return e.assemble(result, iter(e.call(callee, _held_address(e, function.function), *words)))

    returned = site.compute(result, emit, *args, clobbers=True)
    if function.result is ctypes.c_void_p and not site.semantics.casts_wrap:  # ctypes gives an int or None
        return site.compute(OptionalOf(INT), lambda e, held: (e.binary(ops.NE, held[0], 0), held[0]), returned)
    return as_ctypes_gives(site, returned)


def _types(function: CFunction, count: int, has_keywords: bool) -> tuple[list[Type], Type]:
    address, _, _, flags, errcheck = function.key
    if not address:
        raise NotApplicable("It is a null pointer.")
    if errcheck or flags & _UNKEPT_FLAGS:
        raise NotApplicable("Compiled code would ignore its errcheck, use_errno, use_last_error or PyDLL.")
    if function.params is None:
        raise NotApplicable("Set its argtypes and restype.")
    if has_keywords or count != len(function.params):
        raise NotApplicable(f"It takes {len(function.params)} arguments, by position.")
    if function.result is ctypes.c_char_p:
        raise NotApplicable("Make its restype c_void_p or POINTER(c_uint8).")
    return list(map(_parameter, function.params)), NONE if function.result is None else _known(function.result)


def _known(cls: Any) -> Type:
    if type := from_ctypes(cls):
        return type
    raise NotApplicable(f"Only numbers and pointers pass to and from C, and not {getattr(cls, '__name__', cls)}.")


def _parameter(cls: Any) -> Type:
    return Pointer(None) if isinstance(cls, type) and issubclass(cls, _FUNCTION) else _known(cls)


def _held_address(e: Emitter, pointer: object) -> Value:
    """Load the address that a ctypes pointer holds. The code keeps the object alive, and so what it points to."""
    return e.field(e.field(e.address_of(pointer), object_layout.CTYPES_BUFFER), 0)


def _argument(site: Site, operand: Operand, target: Type, cls: Any) -> Operand:
    source = operand.type
    if not isinstance(target, Pointer):
        source = (operand := site.present(operand)).type
    elif isinstance(source, OptionalOf):  # which is zero if it is not there
        source = (operand := site.item_of(operand)).type
    kind = number_of(operand).kind if isinstance(source, Number | Constant) else None
    if isinstance(target, Number) and kind:
        if kind != "complex" and (kind != "float" or target.kind in ("float", "bool") or site.semantics.casts_wrap):
            number = UINT64 if isinstance(source, Constant) and kind == "int" and source.value > INT.highest else None
            operand = site.convert(operand, number := number or number_of(operand))
            return site.compute(target, lambda e, x: cast(e, x, number, target), operand)
    elif isinstance(target, Pointer):
        value = source.value if isinstance(source, Static) else ...
        if isinstance(source, Pointer) and (source.is_opaque or target.is_opaque or source.element == target.element):
            return operand
        if kind in ("int", "uint"):
            return _argument(site, operand, UINT64, cls)
        if value is None:
            return Operand(Constant(UINT64, 0))
        if isinstance(value, CFunction) and cls in (ctypes.c_void_p, *type(value.function).__mro__):
            return site.compute(UINT64, lambda e: _held_address(e, value.function))
        if isinstance(value, bytes) and cls in (ctypes.c_char_p, ctypes.c_void_p):
            text = ctypes.c_char_p(value)
            return site.compute(UINT64, lambda e: _held_address(e, text))
    advice = " Pass array.ctypes." if isinstance(target, Pointer) else ""
    raise NotApplicable(f"{source} cannot be passed as {cls.__name__}.{advice}")
