"""Types as a user writes them, in Numba's spelling: `float64`, `int32[:, ::1]`, `float64(float64, intp)`.

They only describe. `type_mapping.py` maps them to and from the types that the compiler works with.
"""

from __future__ import annotations

import typing
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from hussar.types import arrays
from hussar.types.callables import TypeObject
from hussar.types.core import check_tuple


class Type(TypeObject):
    """A type as a user writes it, equal to one of the same class and key. Indexing gives an array type."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name

    @property
    def key(self) -> object:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Type) and type(other) is type(self) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __call__(self, *args: Any) -> Any:
        if len(args) == 1 and not isinstance(args[0], Type):
            return self.cast_python_value(args[0])
        return Signature(self, _checked(args))

    def __getitem__(self, axes: Any) -> Type:
        axes = axes if isinstance(axes, tuple) else (axes,)
        if not all(axis in (slice(None), slice(None, None, 1)) for axis in axes):
            raise KeyError(f"each axis of an array type is : or ::1, and {self} is given {axes}")
        dense = [number for number, axis in enumerate(axes) if axis.step]
        if dense not in ([], [0], [len(axes) - 1]):
            raise KeyError("only one axis of an array type can be ::1, the first or the last")
        return Array(self, len(axes), "C" if dense == [len(axes) - 1] or not axes else "F" if dense else "A")

    def cast_python_value(self, value: Any) -> Any:
        raise TypeError(f"{self} cannot convert {value!r}: a signature is made of types")


class Signature(typing.NamedTuple):
    return_type: Type | None
    args: tuple[Type, ...]

    def __repr__(self) -> str:
        return f"({', '.join(map(str, self.args))}{',' * (len(self.args) == 1)}) -> {self.return_type}"

    def as_type(self) -> FunctionType:
        return FunctionType(self)


def _checked(types: Iterable[Any]) -> tuple[Type, ...]:
    types = tuple(types)
    for each in types:
        if not isinstance(each, Type):
            raise TypeError(f"{each!r} is not a type such as float64 or int32[:]")
    return types


class _Scalar(Type):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.bitwidth = 8 * np.dtype(name).itemsize

    def in_compiled_code(self) -> object:
        return np.dtype(self.name).type

    def cast_python_value(self, value: Any) -> Any:
        return np.dtype(self.name).type(value)


class Boolean(_Scalar):
    pass


class Number(_Scalar):
    def __lt__(self, other: Number) -> bool:
        return self.bitwidth < other.bitwidth


class Integer(Number):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        limits = np.iinfo(name)
        self.signed, self.minval, self.maxval = limits.min < 0, limits.min, limits.max

    @staticmethod
    def from_bitwidth(bitwidth: int, signed: bool = True) -> Integer:
        return Integer(f"{'' if signed else 'u'}int{bitwidth}")


class Float(Number):
    pass


class Complex(Number):
    @property
    def underlying_float(self) -> Float:
        return Float(f"float{self.bitwidth // 2}")


class _Encoded(Type):
    """The type of a dtype's elements that are no numbers."""

    def __init__(self, name: str, code: str) -> None:
        super().__init__(name)
        self.as_dtype = np.dtype(code)

    def in_compiled_code(self) -> object:
        return self.as_dtype

    def cast_python_value(self, value: Any) -> Any:
        return np.array(value, self.as_dtype)[()]


class _Time(_Encoded):
    type_name: str

    def __init__(self, unit: str) -> None:
        self.unit, spelled = unit, f"{self.type_name}[{unit}]"
        super().__init__(spelled, spelled if unit else self.type_name)


class NPDatetime(_Time):
    type_name = "datetime64"


class NPTimedelta(_Time):
    type_name = "timedelta64"


class CharSeq(_Encoded):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"[char x {count}]", f"S{count}")


class UnicodeCharSeq(_Encoded):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"[unichr x {count}]", f"U{count}")


class NoneType(Type):
    pass


class Omitted(Type):
    """The type of an argument that is left to its default."""

    def __init__(self, value: object) -> None:
        super().__init__(f"omitted(default={value!r})")
        self.value = value


class Optional(Type):
    def __init__(self, type: Type) -> None:
        (self.type,) = _checked([type])
        super().__init__(f"OptionalType({type})")


class CPointer(Type):
    def __init__(self, dtype: Type) -> None:
        (self.dtype,) = _checked([dtype])
        super().__init__(f"{dtype}*")


class RawPointer(Type):
    pass


class IterableType(Type):
    pass


class Sequence(IterableType):
    pass


class ArrayCompatible(Type):
    pass


class Buffer(IterableType, ArrayCompatible):
    pass


class Array(Buffer):
    dtype: Type
    ndim: int

    def __init__(self, dtype: Type, ndim: int, layout: str, readonly: bool = False, aligned: bool = True) -> None:
        if layout not in ("C", "F", "A") or type(ndim) is not int or not 0 <= ndim <= 64:
            raise ValueError(f"an array type has 0 to 64 axes and layout 'C', 'F' or 'A', not {ndim!r} and {layout!r}")
        if isinstance(dtype, NestedArray):
            ndim, dtype = ndim + dtype.ndim, dtype.dtype
        (self.dtype,) = _checked([dtype])
        self.ndim, self.layout, self.mutable, self.aligned = ndim, layout, not readonly, aligned
        self.is_c_contig = layout == "C" or (ndim <= 1 and layout == "F")
        self.is_f_contig = layout == "F" or (ndim <= 1 and layout == "C")
        self.is_contig = layout != "A"
        super().__init__(f"{'readonly ' if readonly else ''}array({dtype}, {ndim}d, {layout})")

    def copy(self, **changes: Any) -> Array:
        own: Any = {"dtype": self.dtype, "ndim": self.ndim, "layout": self.layout, "readonly": not self.mutable}
        return Array(**own | {name: value for name, value in changes.items() if value is not None})


class NestedArray(Array):
    """The type of a sub-array, as a field of a record may be. In an array of them, its axes come last."""

    shape: tuple[int, ...]

    def __init__(self, dtype: Type, shape: tuple[int, ...]) -> None:
        if isinstance(dtype, NestedArray):
            shape, dtype = (*shape, *dtype.shape), dtype.dtype
        super().__init__(dtype, len(shape), "C")
        self.shape, self.name = shape, f"nestedarray({dtype}, {shape})"


class BaseTuple(Type):
    types: tuple[Type, ...]

    @staticmethod
    def from_types(types: Iterable[Type]) -> BaseTuple:
        return Tuple(types)

    @property
    def count(self) -> int:
        return len(self.types)

    def __len__(self) -> int:
        return len(self.types)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Type]:
        return iter(self.types)

    def __getitem__(self, index: Any) -> Any:
        return self.types[index]


class BaseAnonymousTuple(BaseTuple):
    pass


class UniTuple(BaseAnonymousTuple, Sequence):
    def __init__(self, dtype: Type, count: int) -> None:
        (self.dtype,) = _checked([dtype])
        check_tuple(count, 1)
        self.types = (dtype,) * count
        super().__init__(f"UniTuple({dtype} x {count})")


class Tuple(BaseAnonymousTuple):
    """The type of a tuple. Items of one type make a `UniTuple`."""

    def __new__(cls, types: Iterable[Type] = ()) -> Any:
        items = _checked(types)
        if len(set(items)) == 1:
            return UniTuple(items[0], len(items))
        self = super().__new__(cls)
        self.types, self.name = items, f"Tuple({', '.join(map(str, items))})"
        return self

    def __init__(self, types: Iterable[Type] = ()) -> None:
        pass


class BaseNamedTuple(BaseTuple):
    def __init__(self, types: Iterable[Type], cls: Any) -> None:
        self.types, self.instance_class, self.fields = _checked(types), cls, tuple(cls._fields)
        super().__init__(f"{cls.__name__}({', '.join(map(str, self.types))})")


class NamedTuple(BaseNamedTuple):
    pass


class NamedUniTuple(BaseNamedTuple, Sequence):
    def __init__(self, dtype: Type, count: int, cls: Any) -> None:
        super().__init__([dtype] * count, cls)
        self.dtype = dtype


class Record(Type):
    """The type of a record, made of a dtype or of pairs of a name and `{"type": ..., "offset": ...}`."""

    def __init__(self, fields: Any, size: int = 0, aligned: bool = False) -> None:
        dtype = fields
        if not isinstance(fields, np.dtype):
            layout: Any = {"names": [name for name, _ in fields], "itemsize": size}
            layout["formats"] = [_field_dtype(field["type"]) for _, field in fields]
            layout["offsets"] = [field["offset"] for _, field in fields]
            dtype = np.dtype(layout, aligned)
        super().__init__(f"Record({dtype})")
        self.dtype: np.dtype[Any] = dtype
        self.fields, self.size = dtype.fields, dtype.itemsize

    @classmethod
    def make_c_struct(cls, name_types: Iterable[tuple[str, Type]]) -> Record:
        """Lay out the fields as C does."""
        return cls(np.dtype([(name, _field_dtype(type)) for name, type in name_types], align=True))

    def in_compiled_code(self) -> object:
        return self.dtype


def _field_dtype(type: Type) -> np.dtype[Any]:
    return np.dtype((as_dtype(type.dtype), type.shape)) if isinstance(type, NestedArray) else as_dtype(type)


class List(Sequence):
    def __init__(self, dtype: Type, reflected: bool = False, initial_value: object = None) -> None:
        self.initial_value = initial_value
        (self.dtype,) = _checked([dtype])
        self.reflected = reflected
        super().__init__(f"list({dtype})")


class ListType(Sequence):
    def __init__(self, itemty: Type) -> None:
        (self.dtype,) = (self.item_type,) = _checked([itemty])
        super().__init__(f"ListType[{itemty}]")


class Set(IterableType):
    def __init__(self, dtype: Type, reflected: bool = False) -> None:
        (self.dtype,) = _checked([dtype])
        self.reflected = reflected
        super().__init__(f"set({dtype})")


class DictType(IterableType):
    initial_value = None  # which is never known

    def __init__(self, keyty: Type, valty: Type) -> None:
        self.key_type, self.value_type = _checked([keyty, valty])
        super().__init__(f"DictType[{keyty},{valty}]")


class UnicodeType(IterableType):
    pass


class Literal(Type):
    literal_value: Any


class StringLiteral(Literal, UnicodeType):
    def __init__(self, value: str) -> None:
        self.literal_value = value
        super().__init__(f"Literal[str]({value})")


class IntegerLiteral(Literal, Integer):
    """The type of a constant int. It has the name of int64, and stands for that in a signature or as a dtype."""

    def __init__(self, value: int) -> None:
        self.literal_value = value
        super().__init__("int64")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, IntegerLiteral) and other.literal_value == self.literal_value

    def __hash__(self) -> int:
        return hash(self.literal_value)


class DTypeSpec(Type):
    """The type of a value that names a dtype."""

    def __init__(self, dtype: Type) -> None:
        self.dtype = self.instance_type = dtype
        super().__init__(f"{type(self).__name__}({dtype})")


class DType(DTypeSpec):
    pass


class NumberClass(DTypeSpec):
    pass


class Opaque(Type):
    """The type of a value that has no spelling, such as a function or a range."""

    def __init__(self, name: Any) -> None:
        self.inner = name  # the front end's type, or the name that a library gives one of its own
        super().__init__(str(name))

    @property
    def key(self) -> object:
        return self.inner


class Callable(Opaque):
    pass


class FunctionType(Type):
    """The type of any function with this signature."""

    def __init__(self, signature: Signature) -> None:
        if not isinstance(signature, Signature) or signature.return_type is None:
            raise TypeError(f"FunctionType takes a signature such as float64(float64), not {signature!r}")
        super().__init__(f"FunctionType[{signature}]")
        self.signature, self.nargs = signature, len(signature.args)


def from_dtype(dtype: Any) -> Type:
    dtype = np.dtype(dtype)
    if dtype.names:
        return Record(dtype)
    if dtype.kind in "mM":
        return (NPDatetime if dtype.kind == "M" else NPTimedelta)(dtype.name.partition("[")[2].rstrip("]"))
    if dtype.kind in "US":
        return UnicodeCharSeq(dtype.itemsize // 4) if dtype.kind == "U" else CharSeq(dtype.itemsize)
    if dtype.subdtype:
        return NestedArray(from_dtype(dtype.subdtype[0]), dtype.subdtype[1])
    if dtype.kind not in _SCALARS:
        raise NotImplementedError(f"dtype {dtype} has no type in Hussar")
    return _scalar(dtype.name)


def as_dtype(type: Type) -> np.dtype[Any]:
    if isinstance(type, Record):
        return type.dtype
    if isinstance(type, _Encoded):
        return type.as_dtype
    if not isinstance(type, _Scalar | DTypeSpec):
        raise NotImplementedError(f"{type} cannot be represented as a NumPy dtype")
    return as_dtype(type.dtype) if isinstance(type, DTypeSpec) else np.dtype(type.name)


def _scalar(name: str) -> Type:
    """Return the one object of a scalar type, as code may compare them with `is`."""
    if name not in _MADE:
        _MADE[name] = _SCALARS[np.dtype(name).kind](name)
    return _MADE[name]


_SCALARS = {"b": Boolean, "i": Integer, "u": Integer, "f": Float, "c": Complex}
_MADE: dict[str, Type] = {}
none, unicode_type = NoneType("none"), UnicodeType("unicode_type")
_DTYPE_CODES = {"boolean": "?", "bool_": "?", "bool": "?", "byte": "B", "char": "b", "uchar": "B", "short": "h"}
_DTYPE_CODES |= {"ushort": "H", "intc": "i", "uintc": "I", "int_": "p", "uint": "P", "long_": "l", "ulong": "L"}
_DTYPE_CODES |= {"longlong": "q", "ulonglong": "Q", "intp": "p", "uintp": "P", "ssize_t": "p", "size_t": "P"}
_DTYPE_CODES |= {"double": "d", "float_": "f", "float16": "e"}
for _element in arrays.ELEMENTS:
    _DTYPE_CODES |= dict.fromkeys((_element.name, f"{_element.kind[0]}{_element.bits // 8}"), _element.name)

# All that the text of a signature may name.
NAMES: dict[str, Any] = {name: _scalar(np.dtype(code).name) for name, code in _DTYPE_CODES.items()}
NAMES |= {"none": none, "void": none, "unicode_type": unicode_type, "string": unicode_type, "optional": Optional}
NAMES |= {cls.__name__: cls for cls in (Array, UniTuple, Tuple, Optional, Omitted, List, ListType, Set, DictType)}
NAMES |= {cls.__name__: cls for cls in (NPDatetime, NPTimedelta, CharSeq, UnicodeCharSeq)}
NAMES |= {"CPointer": CPointer, "voidptr": RawPointer("void*")}
