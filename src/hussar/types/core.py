"""The types of Python values, and the IR values that each is taken apart into.

Types are immutable and hashable. Each `Number` and `Array` exists once, so those also compare with `is`.
"""

from __future__ import annotations

import builtins
import ctypes
from collections.abc import Hashable, Mapping, Sequence
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hussar.errors import CompileError
from hussar.ir import types as ir


class Type:
    """A type may name a module of the `library` whose `intercept` sees each operation on its values first."""

    __slots__ = ()
    library: str | None = None

    def __repr__(self) -> str:
        return str(self)

    @property
    def python_class(self) -> type | None:
        """The class of its values, if they have one."""
        return None


class Number(Type):
    """`python` tells Python's own numbers from NumPy's scalars. A bool has 8 bits, as in an array.

    A complex number has two parts, real and imaginary. `bits` counts both, and `ir` is the type of each.
    """

    __slots__ = ("bits", "highest", "ir", "kind", "lowest", "name", "python")
    _all: ClassVar[dict[tuple[str, int, bool], Number]] = {}
    kind: str  # "bool", "int", "uint", "float" or "complex"
    bits: int
    python: bool
    name: str  # of the dtype
    ir: ir.Type
    lowest: int  # for bools and integers
    highest: int

    def __new__(cls, kind: str, bits: int, python: bool = False) -> Number:
        self = cls._all.get((kind, bits, python))
        if self is None:
            self = cls._all[kind, bits, python] = super().__new__(cls)
            self.kind, self.bits, self.python = kind, bits, python
            self.name = kind if kind == "bool" else f"{kind}{bits}"
            part = {"float": f"f{bits}", "complex": f"f{bits // 2}"}.get(kind, f"i{bits}")
            self.ir = ir.BOOL if kind == "bool" else ir.BY_NAME[part]
            self.lowest, self.highest = (0, (1 << bits) - 1) if kind == "uint" else (self.ir.lowest, self.ir.highest)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Number, (self.kind, self.bits, self.python)

    def __str__(self) -> str:
        return self.kind if self.python else f"np.{self.name}"

    @property
    def scalar_class(self) -> Any:
        """The class of its values."""
        return getattr(builtins, self.kind) if self.python else np.dtype(self.name).type

    @property
    def python_class(self) -> type | None:
        return self.scalar_class  # type: ignore[no-any-return]

    @property
    def real(self) -> Number:
        """The type of a value's `.real`."""
        return Number("float", self.bits // 2, self.python) if self.kind == "complex" else self


VIEW_OR_COPY = 2
MAX_TUPLE_ITEMS = 10_000  # nested ones included
MAX_TUPLE_DEPTH = 64  # types are walked by recursion


class Order(NamedTuple):
    """What is known of how an array lies in memory. It says nothing of an axis whose length is 1.

    `axes` go from the largest stride to the smallest. If that is `certain`, each stride also exceeds the reach of the
    axes after it, so any slice has the same order. Otherwise it is a guess that only chooses the order of loops.
    """

    axes: tuple[int, ...]
    certain: bool
    distinct: bool  # whether no two elements can share a byte

    @property
    def is_c(self) -> bool:
        return self.certain and list(self.axes) == sorted(self.axes)

    def of_view(self, sources: Sequence[int | None]) -> Order:
        """The order of a view that steps along these of the axes, and has a new one for each None."""
        kept = [sources.index(axis) for axis in self.axes if axis in sources]
        if kept == sorted(kept):
            axes = list(range(len(sources)))
        elif kept == sorted(kept, reverse=True):
            axes = list(range(len(sources)))[::-1]
        else:
            axes = [axis for axis, source in enumerate(sources) if source is None] + kept
        return Order(tuple(axes), self.certain or len(kept) < 2, self.distinct or not kept)


class Array(Type):
    """`layout` is "C" or "F" if contiguous, else "A". `writable` is None where that depends on the path taken.

    A `view` is a part or another form of an array. That too is None where it depends on the path, or `VIEW_OR_COPY`
    if the array is then a new one, and so cannot be an argument.
    """

    __slots__ = ("element", "layout", "ndim", "order", "view", "writable")
    _all: ClassVar[dict[tuple[object, ...], Array]] = {}
    element: Number
    ndim: int
    layout: str
    writable: bool | None
    view: int | None
    order: Order

    def __new__(
        cls,
        element: Number,
        ndim: int,
        layout: str,
        writable: bool | None,
        view: int | None = False,
        order: Order | None = None,
    ) -> Array:
        if layout != "A":
            order = Order(tuple(range(ndim))[:: -1 if layout == "F" else 1], True, True)
        elif order is None:
            order = Order(tuple(range(ndim)), ndim < 2, not ndim)
        key = (element, ndim, layout, writable, view, order)
        self = cls._all.get(key)
        if self is None:
            self = cls._all[key] = super().__new__(cls)
            self.element, self.ndim, self.layout, self.writable, self.view, self.order = key
        return self

    python_class = np.ndarray

    def __reduce__(self) -> tuple[Any, ...]:
        return Array, (self.element, self.ndim, self.layout, self.writable, self.view, self.order)

    def __str__(self) -> str:
        axes = [":"] * self.ndim
        if axes and self.layout != "A":
            axes[-1 if self.layout == "C" else 0] = "::1"
        return f"{'readonly ' if self.writable is False else ''}{self.element.name}[{', '.join(axes) or '()'}]"


class _Keyed(Type):
    __slots__ = ("_key",)
    _key: object

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Keyed) and type(other) is type(self) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


class Constant(_Keyed):
    """A number known at compile time. It has no parts. `value` is a plain Python number, of any size."""

    __slots__ = ("number", "value")

    def __init__(self, number: Number, value: complex) -> None:
        self.number = number
        self.value: Any = value
        # A repr tells -0.0 from 0.0, and makes NaN equal NaN.
        self._key = (number, repr(value) if number.kind in INEXACT else value)

    def __str__(self) -> str:
        return str(self.number)

    @property
    def python_class(self) -> type | None:
        return self.number.python_class


class Static(_Keyed):
    """None, or a function, class, dtype, module or string, known at compile time. It has no parts."""

    __slots__ = ("library", "value")

    def __init__(self, value: object) -> None:
        self.value: Any = value
        self.library = "arrays.structs" if isinstance(value, np.dtype) and value.names else None
        self._key = (type(value), value)

    @property
    def python_class(self) -> type | None:
        return type(self.value)

    def __str__(self) -> str:
        value = self.value
        if value is None or value is ... or isinstance(value, str | bytes | np.dtype):
            return repr(value)
        module = "numpy" if isinstance(value, np.ufunc) else getattr(value, "__module__", None)
        prefix = {"numpy": "np.", "math": "math.", "cmath": "cmath."}.get(str(module).partition(".")[0], "")
        return prefix + getattr(value, "__name__", type(value).__name__)


class Compound(_Keyed):
    """Its parts are those of its items, one after another."""

    __slots__ = ("items",)
    items: tuple[Type, ...]

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        raise NotImplementedError


def check_tuple(items: int, depth: int = 0) -> None:
    if items > MAX_TUPLE_ITEMS:
        raise CompileError(f"this tuple has more than {MAX_TUPLE_ITEMS:,} items in all", "Use an array instead.")
    if depth > MAX_TUPLE_DEPTH:
        raise CompileError(f"tuples are nested more than {MAX_TUPLE_DEPTH} deep here", "Use a flatter tuple.")


class TupleOf(Compound):
    __slots__ = ("_count", "_depth")
    python_class: type = tuple

    def __init__(self, items: tuple[Type, ...]) -> None:
        self._key = self.items = tuple(items)
        inner = [item for item in self.items if isinstance(item, TupleOf)]
        self._count: int = len(self.items) + sum([item._count for item in inner])
        self._depth: int = 1 + max([item._depth for item in inner], default=0)
        check_tuple(self._count, self._depth)

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        return TupleOf(items)

    def __str__(self) -> str:
        return f"tuple[{', '.join(map(str, self.items)) or '()'}]"


class Virtual(Compound):
    """What calling `maker` on the items gives: a range, an iterator, a starred list, an f-string or an exception.

    It is never an argument or a result of a call from Python.
    """

    __slots__ = ("maker",)

    def __init__(self, maker: Any, items: tuple[Type, ...]) -> None:
        self.maker = maker
        self.items = items
        self._key = (maker, items)

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        return Virtual(self.maker, items)

    @property
    def python_class(self) -> type | None:
        return self.maker if isinstance(self.maker, type) else None

    def __str__(self) -> str:
        return str(getattr(self.maker, "__name__", self.maker))


class OptionalOf(_Keyed):
    """The item or None. Its parts are a bool, true if the item is there, and then the item's."""

    __slots__ = ("item", "library")

    def __init__(self, item: Type) -> None:
        self._key = self.item = item
        self.library = item.library

    def __str__(self) -> str:
        return f"{self.item} | None"


class RefCounted(_Keyed):
    """A value in counted memory. It is held as a tuple of its `words`, of which the last is its owner.

    The library's `module` registers handlers under (the type's class, the key), which go before any others.
    """

    __slots__ = ()
    words: ClassVar[int] = 1
    module: ClassVar[str]


class PyObject(RefCounted):
    """One of NumPy's random generators, which stays a Python object. Its words are its address and its owner."""

    __slots__ = ("cls",)
    words = 2
    module = "hussar.library.random.calls"

    def __init__(self, cls: type) -> None:
        self._key = cls
        self.cls: Any = cls

    @property
    def python_class(self) -> type | None:
        return self.cls  # type: ignore[no-any-return]

    def __str__(self) -> str:
        return str(self.cls.__name__)


class Container(RefCounted):
    """`items` has the type of each kind of thing in it, or None while it is known to be empty.

    `origins` are the places that may have made it: see `hussar.frontend.inference.contents`.
    """

    __slots__ = ("items", "origins")
    name: ClassVar[str]

    def __init__(self, items: tuple[Type | None, ...], origins: frozenset[Hashable] = frozenset()) -> None:
        self.items = items
        self.origins = origins
        self._key = (items, origins)

    @property
    def python_class(self) -> type | None:
        return getattr(builtins, self.name)  # type: ignore[no-any-return]

    def __str__(self) -> str:
        return f"{self.name}[{', '.join(map(str, self.items))}]" if any(self.items) else self.name


class ListOf(Container):
    __slots__ = ()
    name = "list"
    module = "hussar.library.containers.lists"


class Str(RefCounted):
    """A run-time string: the address of its characters, their number, the log of their size, and its owner.

    The owner is a counted block, or the borrowed string object that it is a part of.
    """

    __slots__ = ()
    words = 4
    module = "hussar.library.text.strings"
    python_class: type = str

    def __init__(self) -> None:
        self._key = self.python_class

    def __str__(self) -> str:
        return self.python_class.__name__


class Bytes(Str):
    """Held as a string of one-byte characters is."""

    __slots__ = ()
    module = "hussar.library.text.byte_strings"
    python_class = bytes


class DictOf(Container):
    __slots__ = ()
    name = "dict"
    module = "hussar.library.containers.dicts"


class SetOf(Container):
    __slots__ = ()
    name = "set"
    module = "hussar.library.containers.dicts"


class Caught(RefCounted):
    """An exception that was caught."""

    __slots__ = ()
    module = "hussar.library.python.exceptions"

    def __init__(self) -> None:
        self._key = None

    def __str__(self) -> str:
        return "exception"


class Jitted:
    """The base class of decorated functions, by which compiled code knows one when it calls it."""

    __slots__ = ()
    py_func: Any
    options: Any  # a `hussar.frontend.options.Options`
    declared: tuple[Any, ...] = ()  # its signatures, each a `hussar.frontend.declarations.signatures.Declared`
    closed = False  # whether it takes no other types than those


class TypeObject:
    """The base class of type objects, such as Numba's `float32`."""

    def in_compiled_code(self) -> object:
        return self


class SelfTyping(TypeObject):
    """A callable that types its own calls in compiled code, as a handler of the library does."""

    def made_of(self) -> tuple[object, ...] | None:
        """All that shapes its code. Without that, code which calls it is not cached."""
        return None

    def typed_call(self, site: Any, operands: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        raise NotImplementedError

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError


NONE, STR, BYTES, CAUGHT = Static(None), Str(), Bytes(), Caught()
BOOL, INT, FLOAT = Number("bool", 8, True), Number("int", 64, True), Number("float", 64, True)
NP_BOOL = Number("bool", 8)
INT8, INT16, INT32, INT64 = (Number("int", bits) for bits in (8, 16, 32, 64))
UINT8, UINT16, UINT32, UINT64 = (Number("uint", bits) for bits in (8, 16, 32, 64))
FLOAT32, FLOAT64 = Number("float", 32), Number("float", 64)
COMPLEX, COMPLEX64, COMPLEX128 = Number("complex", 128, True), Number("complex", 64), Number("complex", 128)

INEXACT = ("float", "complex")  # kinds
PYTHON_NUMBERS: dict[type, Number] = {bool: BOOL, int: INT, float: FLOAT, complex: COMPLEX}
ELEMENTS = (NP_BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128)
MAX_DIMENSION = 1 << 56  # every dimension of an array is below this

_BY_DTYPE = {(element.kind[0], element.bits // 8): element for element in ELEMENTS}
_ARRAY_BEHAVIOUR = (
    *("__getitem__", "__setitem__", "__iter__", "__len__", "__getattribute__", "__array_function__", "__array_ufunc__"),
    *(name for name in vars(np.ndarray) if not name.startswith("_")),
)


def parts(type: Type) -> tuple[ir.Type, ...]:
    """The IR values that stand for a value of the type.

    An array's are the address of its data, each dimension, each stride in bytes (for layout "A" only), whether it is
    writable (if the type does not say), and its owner: the address of a borrowed array object, or that of a counted
    block plus 1, or 0 if it is in a frame.
    """
    if isinstance(type, Number):
        return (type.ir, type.ir) if type.kind == "complex" else (type.ir,)
    if isinstance(type, Array):
        axes = (ir.I64,) * (type.ndim * (2 if type.layout == "A" else 1))
        return (ir.I64, *axes, *[ir.BOOL] * (type.writable is None), ir.I64)
    if isinstance(type, Compound):
        return tuple([part for item in type.items for part in parts(item)])
    if isinstance(type, OptionalOf):
        return (ir.BOOL, *parts(type.item))
    return (ir.I64,) * type.words if isinstance(type, RefCounted) else ()


def reference_mask(type: Type) -> int:
    """A bit for each of its parts that is an owner."""
    if isinstance(type, Compound):
        mask = 0
        for item in reversed(type.items):
            mask = (mask and mask << len(parts(item))) | reference_mask(item)
        return mask
    if isinstance(type, OptionalOf):
        return reference_mask(type.item) << 1
    return 1 << len(parts(type)) - 1 if isinstance(type, Array | RefCounted) else 0


def holds_references(type: Type) -> bool:
    return reference_mask(type) != 0


def text_type(type: Type) -> Str | None:
    """The run-time type of a string or of bytes, constant or not."""
    cls = type.python_class if isinstance(type, Str | Static) else None
    return STR if cls is str else BYTES if cls is bytes else None


def is_text(type: Type) -> bool:
    return text_type(type) is STR


def is_complex(type: Type) -> bool:
    number = type.number if isinstance(type, Constant) else type
    return isinstance(number, Number) and number.kind == "complex"


def element_of(dtype: np.dtype[Any]) -> Number:
    element = _BY_DTYPE.get((dtype.kind, dtype.itemsize))
    if element is None:
        raise CompileError(
            f"dtype {dtype} is not supported", "Use bool, an integer dtype, float32, float64, complex64 or complex128."
        )
    if not dtype.isnative:
        raise CompileError(f"dtype {dtype} has a foreign byte order", f"Convert it with .astype('{element.name}').")
    return element


def typeof(value: object) -> Type:
    """The type of an argument."""
    if number := PYTHON_NUMBERS.get(type(value)):
        return number
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:
        from hussar.types.declared import struct_type

        return struct_type(value)
    if isinstance(value, np.ndarray):
        return _array_type(value)
    if type(value) is tuple:
        return TupleOf(tuple(map(typeof, value)))
    if isinstance(value, np.generic) and type(value) is value.dtype.type:
        return element_of(value.dtype)
    if (
        value is None
        or value is ...
        or type(value) is str
        or isinstance(value, np.dtype | ModuleType | FunctionType | Jitted | type)
    ):
        return Static(value)
    if type(value) is bytes:
        return BYTES
    if isinstance(value, list | dict | set):
        from hussar.types.containers import container_type

        return container_type(value)
    if isinstance(value, TypeObject):
        return Static(value.in_compiled_code())
    if isinstance(value, ctypes.CDLL):
        return Static(value)
    if isinstance(value, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        return Static(import_module("hussar.library.foreign.c_calls").CFunction(value))
    home = type(value).__module__
    if callable(value) and home.startswith("_cython"):
        home = getattr(value, "__module__", None) or home
    if callable(value) and isinstance(value, Hashable) and home.partition(".")[0] in ("builtins", "numpy"):
        return Static(value)
    if home.startswith("numpy.random") and type(value) in (np.random.Generator, np.random.RandomState):
        return PyObject(type(value))
    from hussar.types.declared import EnumOf, declared_type

    if declared := declared_type(value, typeof):
        return EnumOf(type(value)) if isinstance(declared, EnumOf) else declared
    raise CompileError(
        f"values of type {type(value).__name__} are not supported",
        "Use a bool, int, float, complex, NumPy scalar, NumPy array, or a plain tuple or container of these.",
    )


def _array_type(array: np.ndarray[Any, Any]) -> Array:
    cls = type(array)
    # A memmap's own __getitem__ only chooses the class of its views.
    if cls is not np.ndarray and cls is not np.memmap:
        for name in _ARRAY_BEHAVIOUR:
            if getattr(cls, name) is not getattr(np.ndarray, name):
                raise CompileError(
                    f"{cls.__name__} is a subclass of ndarray with its own {name}, which compiled code would ignore",
                    "Pass np.asarray(...) of it if its plain data is what you mean.",
                )
    flags = array.flags
    layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
    return Array(element_of(array.dtype), array.ndim, layout, flags.writeable)
