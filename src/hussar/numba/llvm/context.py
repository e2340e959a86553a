"""The `context` of a code generator: the LLVM types of Numba's types, their constants, casts and fields."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.declarations import type_mapping
from hussar.frontend.declarations import type_objects as nb
from hussar.frontend.emitting import representation
from hussar.frontend.emitting.conversion import cast
from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.representation import Held
from hussar.ir import ops
from hussar.numba.llvm.builder import IRBuilder
from hussar.numba.llvm.control import require_type
from hussar.numba.llvm.types import (
    ArrayType,
    Constant,
    DoubleType,
    FloatType,
    IntType,
    LiteralStructType,
    Type,
    Undefined,
    Value,
)
from hussar.numba.llvm.values import BYTES, I1, I8, I64, Foreign, Refusing, Register, alignment_of, refuse, size_of
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Strided, dense_strides
from hussar.types import core as front
from hussar.types.arrays import MAX_DIMENSION, Array
from hussar.types.pointers import Pointer

_OWNER = np.empty(0)  # stands for whatever the memory of an array with no `meminfo` belongs to
_ARRAY_FIELDS = ("meminfo", "parent", "nitems", "itemsize", "data", "shape", "strides")


def value_type(type: front.Type) -> Type:
    """Return the LLVM type that Numba has for a type."""
    if isinstance(type, front.Number):
        if type.kind == "complex":
            return LiteralStructType([value_type(type.real)] * 2)
        if type.kind == "float":
            return FloatType() if type.bits == 32 else DoubleType()
        return I1 if type.kind == "bool" else IntType(type.bits)
    if isinstance(type, Array) and isinstance(type.element, front.Number):
        axes = ArrayType(I64, type.ndim)
        return LiteralStructType([BYTES, BYTES, I64, I64, data_type(type.element).as_pointer(), axes, axes])
    if isinstance(type, Pointer):
        return BYTES if type.is_opaque or not type.element else data_type(type.element).as_pointer()
    if isinstance(type, front.TupleOf):
        items = list(map(value_type, type.items))
        is_uniform = len(set(map(type_mapping.from_frontend, type.items))) == 1
        return ArrayType(items[0], len(items)) if is_uniform else LiteralStructType(items)
    if isinstance(type, front.Constant):
        return value_type(type.number)
    return Foreign(str(type_mapping.from_frontend(type)), type.parts) if type.parts else BYTES


def data_type(type: front.Type) -> Type:
    """Return the type that it has in memory."""
    return I8 if (found := value_type(type)) == I1 else found


def passed(e: Emitter, type: front.Type, held: Any) -> Any:
    """Turn what holds a value in the front end into what holds it as an LLVM value."""
    if isinstance(value_type(type), Foreign):
        return tuple(representation.take_apart(held, type))
    if isinstance(type, Array):
        sizes = e.product(held.shape), e.word(type.dtype.size)
        return held.owner, e.word(0), *sizes, held.data, tuple(held.shape), tuple(held.strides)
    if isinstance(type, front.TupleOf):
        return tuple(map(partial(passed, e), type.items, held))
    if isinstance(type, front.Number | front.Constant):
        return held
    return held[0] if isinstance(type, Pointer) else e.word(0)


def returned(e: Emitter, type: front.Type, held: Any) -> Held:
    """Do the reverse of `passed`."""
    if isinstance(value_type(type), Foreign) or not type.parts:
        return e.assemble(type, iter(held if type.parts else ()))
    if isinstance(type, Array):
        owner, *_, data, shape, strides = held
        owner = e.select(e.binary(ops.EQ, owner, 0), e.address_of(_OWNER), owner)
        shape = [e.binary(ops.INSIDE, length, MAX_DIMENSION) for length in shape]
        strides = strides if type.layout == "A" else dense_strides(e, shape, type.dtype.size, type.layout)
        return Strided(storage(type.dtype), shape, data, strides, type.layout, owner)
    if isinstance(type, front.TupleOf):
        return tuple(map(partial(returned, e), type.items, held))
    return (held, None) if isinstance(type, Pointer) else held


def frontend_type(type: nb.Type) -> front.Type:
    if not isinstance(type, nb.Type):
        raise TypeError(f"{type!r} is not one of Numba's types")
    return type_mapping.to_frontend(type)


class StructProxy:
    """The fields of an array or of a complex number, as attributes. It has a copy of the value, unless given `ref`."""

    def __init__(self, type: nb.Type, context: Context, builder: IRBuilder, value: Any = None, ref: Any = None) -> None:
        if not isinstance(type, nb.Array | nb.Complex) or isinstance(context.get_value_type(type), Foreign):
            refuse(f"a struct proxy of {type}")
        struct = context.get_value_type(type)
        fields = _ARRAY_FIELDS if isinstance(type, nb.Array) else ("real", "imag")
        vars(self).update(_fe_type=type, _builder=builder, _fields=fields, _value=ref or builder.alloca(struct))
        if value is not None or ref is None:
            self._setvalue(Constant(struct, None) if value is None else value)

    def _getvalue(self) -> Any:
        return self._builder.load(self._value)

    def _setvalue(self, value: Value) -> None:
        self._builder.store(value, self._value)

    def _getpointer(self) -> Any:
        return self._value

    def _place(self, field: str) -> int:
        if field not in self._fields:
            refuse(f"the field `{field}` of {self._fe_type}")
        return int(self._fields.index(field))

    def __getattr__(self, field: str) -> Any:
        return self._builder.extract_value(self._getvalue(), self._place(field))

    def __setattr__(self, field: str, value: Value) -> None:
        self._setvalue(self._builder.insert_value(self._getvalue(), value, self._place(field)))


class _CallConvention(Refusing):
    known_as = "context.call_conv"

    def return_user_exc(self, builder: IRBuilder, exc: type, exc_args: Iterable[object] | None = None, **place: object):  # type: ignore[no-untyped-def]
        reason = builder.e.reasons.name(ErrorTemplate(exc, tuple([(x,) for x in exc_args or ()])))
        builder.terminate(lambda: builder.e.fail(reason))


class _Runtime(Refusing):
    """Hussar counts references itself: a result borrows from the arguments, and is counted when it is kept."""

    known_as = "context.nrt"

    def __init__(self, result: front.Type) -> None:
        self._result = result

    def incref(self, builder: IRBuilder, typ: nb.Type, value: Value) -> None:
        if frontend_type(typ).holds_references and not self._result.holds_references:
            refuse("context.nrt.incref of what is not returned")


class Context(Refusing):
    known_as = "context"
    call_conv = _CallConvention()
    address_size = 64

    def __init__(self, result: front.Type) -> None:
        self.nrt = _Runtime(result)

    def get_value_type(self, ty: nb.Type) -> Type:
        return value_type(frontend_type(ty))

    def get_data_type(self, ty: nb.Type) -> Type:
        return data_type(frontend_type(ty))

    get_argument_type = get_data_type

    def get_abi_sizeof(self, ty: Type) -> int:
        return size_of(ty)

    def get_abi_alignment(self, ty: Type) -> int:
        return alignment_of(ty)

    def get_constant(self, ty: nb.Type, val: Any) -> Constant:
        if not isinstance(ty, nb.Number | nb.Boolean):
            refuse(f"a constant of type {ty}")
        number = val.item() if isinstance(val, np.generic) else val
        return Constant(self.get_value_type(ty), [number.real, number.imag] if isinstance(ty, nb.Complex) else number)

    def get_constant_generic(self, builder: IRBuilder, ty: nb.Type, val: Any) -> Value:
        if isinstance(ty, nb.BaseTuple):
            return self.make_tuple(builder, ty, list(map(partial(self.get_constant_generic, builder), ty, val)))
        return self.get_dummy_value() if val is None else self.get_constant(ty, val)

    def get_constant_null(self, ty: nb.Type) -> Constant:
        return Constant(self.get_value_type(ty), None)

    def get_constant_undef(self, ty: nb.Type) -> Constant:
        return Constant(self.get_value_type(ty), Undefined)

    def get_dummy_type(self) -> Type:
        return BYTES

    def get_dummy_value(self) -> Constant:
        return Constant(BYTES, None)

    def cast(self, builder: IRBuilder, val: Value, fromty: nb.Type, toty: nb.Type) -> Value:
        source, target = frontend_type(fromty), frontend_type(toty)
        require_type(val, value_type(source))
        if isinstance(source, front.Number) and isinstance(target, front.Number):
            return Register(value_type(target), cast(builder.e, builder.held(val), source, target))
        if isinstance(fromty, nb.BaseTuple) and isinstance(toty, nb.BaseTuple) and len(fromty) == len(toty):
            items = [builder.extract_value(val, n) for n in range(len(toty))]
            return self.make_tuple(builder, toty, list(map(partial(self.cast, builder), items, fromty, toty)))
        if isinstance(target, Pointer) and isinstance(fromty, nb.Integer | nb.CPointer | nb.RawPointer):
            return Register(value_type(target), builder.held(val) if val.type.is_pointer else builder.word(val, False))
        if fromty != toty and not (isinstance(fromty, nb.Array) and _is_looser(toty, fromty)):
            refuse(f"a cast from {fromty} to {toty}")
        return val

    def is_true(self, builder: IRBuilder, typ: nb.Type, val: Value) -> Value:
        return self.cast(builder, val, typ, nb.NAMES["boolean"])

    def make_tuple(self, builder: IRBuilder, typ: nb.Type, values: Sequence[Value]) -> Value:
        made: Value = self.get_constant_undef(typ)
        for n, value in enumerate(values):
            made = builder.insert_value(made, value, n)
        return made

    def make_array(self, typ: nb.Type) -> Any:
        return partial(StructProxy, typ)

    def make_helper(self, builder: IRBuilder, typ: nb.Type, value: Any = None, ref: Any = None) -> StructProxy:
        return StructProxy(typ, self, builder, value, ref)

    make_complex = make_helper

    def get_value_as_data(self, builder: IRBuilder, ty: nb.Type, val: Value) -> Value:
        return builder.zext(val, I8) if val.type == I1 else val

    def get_data_as_value(self, builder: IRBuilder, ty: nb.Type, val: Value) -> Value:
        return builder.icmp_unsigned("!=", val, I8(0)) if isinstance(ty, nb.Boolean) else val

    def pack_value(self, builder: IRBuilder, ty: nb.Type, value: Value, ptr: Value, align: object = None) -> None:
        builder.store(self.get_value_as_data(builder, ty, value), ptr)

    def unpack_value(self, builder: IRBuilder, ty: nb.Type, ptr: Value, align: object = None) -> Value:
        return self.get_data_as_value(builder, ty, builder.load(ptr))


def _is_looser(declared: nb.Type, given: nb.Array) -> bool:
    """Whether an array can be taken as one of the declared type."""
    if not isinstance(declared, nb.Array) or (declared.dtype, declared.ndim) != (given.dtype, given.ndim):
        return False
    fits = {"A": True, "C": given.is_c_contig, "F": given.is_f_contig}[declared.layout]
    return fits and (given.mutable or not declared.mutable)
