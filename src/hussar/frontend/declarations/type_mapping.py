"""Maps the types that a user writes to and from those of the compiler. A new kind registers itself both ways."""

from __future__ import annotations

from functools import singledispatch
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.declarations.type_objects import (
    NAMES,
    Array,
    BaseNamedTuple,
    BaseTuple,
    Boolean,
    Callable,
    CharSeq,
    CPointer,
    DictType,
    DType,
    FunctionType,
    List,
    ListType,
    NamedTuple,
    NamedUniTuple,
    NoneType,
    NPDatetime,
    NPTimedelta,
    Number,
    NumberClass,
    Omitted,
    Opaque,
    Optional,
    RawPointer,
    Record,
    Set,
    StringLiteral,
    Tuple,
    Type,
    UnicodeCharSeq,
    UnicodeType,
    as_dtype,
    from_dtype,
    none,
    unicode_type,
)
from hussar.frontend.inference.namespace import frozen_type
from hussar.types import arrays, containers
from hussar.types import core as front
from hussar.types.declared import NamedTupleOf, StructuredArray, struct_type
from hussar.types.encoded import Encoded
from hussar.types.functions import FunctionOf, FunctionUnion
from hussar.types.lasting import Instance, TypedDictOf, TypedListOf
from hussar.types.pointers import Pointer
from hussar.types.typeof import typeof as typeof_value


@singledispatch
def to_frontend(type: Type) -> front.Type:
    raise CompileError(f"{type} cannot be declared in a signature", "Leave the signature out.")


def _array_to_frontend(type: Array) -> front.Type:
    if isinstance(type.dtype, Record):
        whole = struct_type(np.empty((0,) * type.ndim, type.dtype.dtype))
        return whole.with_items((arrays.Array(front.UINT8.dtype, type.ndim, "A", type.mutable),))
    layout = "C" if type.is_c_contig or not type.ndim else type.layout
    return arrays.Array(arrays.scalar_of(as_dtype(type.dtype)).dtype, type.ndim, layout, type.mutable)


to_frontend.register(
    Boolean | Number | NPDatetime | NPTimedelta | CharSeq | UnicodeCharSeq,
    lambda type: arrays.scalar_of(as_dtype(type)),
)
to_frontend.register(Array, _array_to_frontend)
to_frontend.register(BaseTuple, lambda type: front.TupleOf(tuple(map(to_frontend, type.types))))
to_frontend.register(BaseNamedTuple, lambda t: NamedTupleOf(t.instance_class, tuple(map(to_frontend, t.types))))
to_frontend.register(Record, lambda type: struct_type(np.zeros(1, type.dtype)[0]))
to_frontend.register(List, lambda type: containers.ListOf((to_frontend(type.dtype),)))
to_frontend.register(ListType, lambda type: TypedListOf((to_frontend(type.dtype),)))
to_frontend.register(Set, lambda type: containers.SetOf((to_frontend(type.dtype),)))
to_frontend.register(DictType, lambda type: TypedDictOf((to_frontend(type.key_type), to_frontend(type.value_type))))
to_frontend.register(CPointer, lambda type: Pointer(None if type.dtype is none else to_frontend(type.dtype)))
to_frontend.register(
    FunctionType, lambda t: FunctionOf(tuple(map(to_frontend, t.signature.args)), to_frontend(t.signature.return_type))
)
to_frontend.register(RawPointer, lambda type: Pointer(None))
to_frontend.register(NoneType, lambda type: front.NONE)
to_frontend.register(Optional, lambda type: front.OptionalOf(to_frontend(type.type)))
to_frontend.register(Omitted, lambda type: frozen_type(type.value, "an omitted argument"))
to_frontend.register(UnicodeType, lambda type: front.STR)
to_frontend.register(StringLiteral, lambda type: front.Static(type.literal_value))
to_frontend.register(DType, lambda type: front.Static(as_dtype(type)))
to_frontend.register(NumberClass, lambda type: front.Static(as_dtype(type).type))
to_frontend.register(Opaque, lambda type: type.inner)


@singledispatch
def from_frontend(type: front.Type) -> Type:
    return Opaque(type)


def _static_from_frontend(type: front.Static) -> Type:
    value = type.value
    if value is None or isinstance(value, str):
        return none if value is None else StringLiteral(value)
    if isinstance(value, np.dtype) and value.kind in "biufcmMUS":
        return DType(from_dtype(value))
    if any(value is element.scalar_class for element in arrays.ELEMENTS):
        return NumberClass(from_dtype(value))
    return Callable(type) if callable(value) else Opaque(type)


def _named_from_frontend(type: NamedTupleOf) -> Type:
    items, cls = list(map(from_frontend, type.items)), type.python_class
    return NamedUniTuple(items[0], len(items), cls) if len(set(items)) == 1 else NamedTuple(items, cls)


def _struct_from_frontend(type: StructuredArray) -> Type:
    record, starts = Record(type.dtype), type.starts
    return record if type.is_record else Array(record, starts.ndim, starts.layout, starts.writable is False)


from_frontend.register(NamedTupleOf, _named_from_frontend)
from_frontend.register(StructuredArray, _struct_from_frontend)
from_frontend.register(containers.ListOf, lambda type: List(from_frontend(type.items[0] or front.NONE)))
from_frontend.register(TypedListOf, lambda type: ListType(from_frontend(type.items[0] or front.NONE)))
from_frontend.register(Instance, lambda type: type.definition)
from_frontend.register(front.Number, lambda type: from_dtype(type.name))
from_frontend.register(Encoded, lambda type: from_dtype(type.name))
from_frontend.register(front.Constant, lambda type: from_dtype(type.number.name))
from_frontend.register(arrays.Array, lambda t: Array(from_dtype(t.dtype.name), t.ndim, t.layout, t.writable is False))
from_frontend.register(front.TupleOf, lambda type: Tuple(map(from_frontend, type.items)))
from_frontend.register(front.OptionalOf, lambda type: Optional(from_frontend(type.item)))
from_frontend.register(Pointer, lambda t: CPointer(from_frontend(t.element)) if t.element else NAMES["voidptr"])
from_frontend.register(FunctionOf, lambda t: from_frontend(t.result)(*map(from_frontend, t.parameters)).as_type())
from_frontend.register(FunctionUnion, Callable)
from_frontend.register(front.Str, lambda type: unicode_type)
from_frontend.register(front.Static, _static_from_frontend)


def _container_from_frontend(type: containers.Container) -> Type:
    spelling: Any = Set if isinstance(type, containers.SetOf) else DictType
    return spelling(*map(from_frontend, filter(None, type.items))) if all(type.items) else Opaque(type)


from_frontend.register(containers.SetOf | containers.DictOf, _container_from_frontend)


def typeof(value: object) -> Type:
    try:
        return unicode_type if type(value) is str else from_frontend(typeof_value(value))
    except CompileError as error:
        raise ValueError(error.problem) from None
