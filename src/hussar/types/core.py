"""The base class of types, and the types of numbers, compile-time values, tuples, optionals and strings.

Types are immutable and hashable. Each `Number` exists once, so numbers also compare with `is`.
"""

from __future__ import annotations

import builtins
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from hussar.errors import CompileError
from hussar.ir import types as ir
from hussar.ir.types import Type as IRType
from hussar.tuples import NamedTuple

if TYPE_CHECKING:
    from hussar.types.encoded import ScalarType


class Type:
    """The base class of all types. A subclass that lacks an abstract method cannot be instantiated."""

    __slots__ = ()
    lasts: ClassVar[bool] = False  # whether Python holds its values in place, by a handle

    def __init_subclass__(cls) -> None:
        # As ABCMeta would, which makes `isinstance` several times slower.
        missing = [name for name in vars(Type) if getattr(getattr(cls, name, None), "__isabstractmethod__", False)]
        cls.__abstractmethods__ = frozenset(missing)  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        return str(self)

    @property
    def python_class(self) -> type | None:
        """The class of its values, if they have one."""
        return None

    @property
    @abstractmethod
    def children(self) -> tuple[Type, ...]:
        """The types of the values that a value of this type holds."""

    @property
    @abstractmethod
    def parts(self) -> tuple[ir.Type, ...]:
        """The types of the IR values that stand for a value."""

    @property
    @abstractmethod
    def owner_mask(self) -> int:
        """A bit for each part that is a reference."""

    @abstractmethod
    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        """Find a type that holds all of these, which differ, and of which this is the first and none is optional."""

    @property
    def members(self) -> tuple[Number | Constant, ...]:
        """The types that a number of this type may have. Any other value has none."""
        return ()

    @property
    def holds_references(self) -> bool:
        return self.owner_mask != 0

    @property
    def non_optional(self) -> Type:
        """The type of its values other than None."""
        return self

    def widened(self, keep_large: bool = True) -> Type:
        """Forget the constants in the type, except for ints that are too large to be anything but constants."""
        return self

    def walk(self) -> Iterator[Type]:
        """Visit this type and all that it holds, at any depth."""
        yield self
        for child in self.children:
            yield from child.walk()


class Joiner(Protocol):
    """The choices that a join leaves to the semantics."""

    def join(self, types: Sequence[Type]) -> Type | None: ...

    def join_numbers(self, types: Sequence[Type]) -> Type | None: ...

    def join_functions(self, types: Sequence[Type]) -> Type | None: ...


def _join_numbers(types: Sequence[Type], joiner: Joiner) -> Type | None:
    return joiner.join_numbers(types) if all(type.members for type in types) else None


def _join_text(types: Sequence[Type]) -> Type | None:
    text = text_type(types[0])
    return text if all(text_type(type) is text for type in types) else None


class Number(Type):
    """The type of a number. `python` tells Python's own from NumPy's scalars. A bool has 8 bits, as in an array.

    A complex number has two parts, real and imaginary. `bits` counts both, and `ir` is the type of each.
    """

    __slots__ = ("bits", "highest", "ir", "kind", "lowest", "name", "parts", "python")
    _all: ClassVar[dict[tuple[str, int, bool], Number]] = {}
    kind: str  # "bool", "int", "uint", "float" or "complex"
    bits: int
    python: bool
    name: str  # of the dtype
    ir: ir.Type
    lowest: int  # for bools and integers
    highest: int
    parts: tuple[IRType, ...]
    children = ()
    owner_mask = 0

    def __new__(cls, kind: str, bits: int, python: bool = False) -> Number:
        self = cls._all.get((kind, bits, python))
        if self is None:
            self = cls._all[kind, bits, python] = super().__new__(cls)
            self.kind, self.bits, self.python = kind, bits, python
            self.name = kind if kind == "bool" else f"{kind}{bits}"
            part = {"float": f"f{bits}", "complex": f"f{bits // 2}"}.get(kind, f"i{bits}")
            self.ir = ir.BOOL if kind == "bool" else ir.BY_NAME[part]
            self.parts = (self.ir, self.ir) if kind == "complex" else (self.ir,)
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
    def members(self) -> tuple[Number]:
        return (self,)

    @property
    def real(self) -> Number:
        """The type of a value's `.real`."""
        return Number("float", self.bits // 2, self.python) if self.kind == "complex" else self

    @property
    def dtype(self) -> DType:
        """The element type of an array that holds such numbers."""
        return DType(self.name, self.bits // 8, Number(self.kind, self.bits))

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return _join_numbers(types, joiner)


class DType(NamedTuple):
    """The elements of an array: NumPy's name for them, the bytes of each, and the type that reading one gives."""

    name: str
    size: int
    scalar: ScalarType

    @property
    def number(self) -> Number:
        """The type of an element, for an operation that takes only numbers."""
        if not isinstance(self.scalar, Number):
            raise CompileError(f"this is not supported for dtype {self.name}", "Convert it with .astype().")
        return self.scalar


_SHORTEST_TABLE, _MOST_AXES = 33, 64  # items
MAX_TUPLE_ITEMS = 10_000  # nested ones included
MAX_TUPLE_DEPTH = 64  # types are walked by recursion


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
    children = parts = ()
    owner_mask = 0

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

    @property
    def members(self) -> tuple[Constant]:
        return (self,)

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return _join_numbers(types, joiner)

    def widened(self, keep_large: bool = True) -> Type:
        is_large = self.number is INT and not INT.lowest <= self.value <= INT.highest
        return self if keep_large and is_large else self.number


class Static(_Keyed):
    """None, or a function, class, dtype, module or string, known at compile time. It has no parts."""

    __slots__ = ("value",)
    children = parts = ()
    owner_mask = 0

    def __init__(self, value: object) -> None:
        self.value: Any = value
        self._key = (type(value), value)

    @property
    def python_class(self) -> type | None:
        return type(self.value)

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return _join_text(types) if text_type(self) else joiner.join_functions(types)

    def __str__(self) -> str:
        value = self.value
        if value is None or value is ... or isinstance(value, str | bytes | np.dtype):
            return repr(value)
        module = getattr(value, "__module__", None)
        if isinstance(value, np.ufunc):
            module = "numpy" if vars(np).get(value.__name__) is value else None
        prefix = {"numpy": "np.", "math": "math.", "cmath": "cmath."}.get(str(module).partition(".")[0], "")
        return prefix + getattr(value, "__name__", type(value).__name__)


class Compound(_Keyed):
    """A type whose parts are those of its items, one after another."""

    __slots__ = ("items",)
    items: tuple[Type, ...]

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        raise NotImplementedError

    @property
    def children(self) -> tuple[Type, ...]:
        return self.items

    @property
    def parts(self) -> tuple[ir.Type, ...]:
        return tuple([part for item in self.items for part in item.parts])

    @property
    def owner_mask(self) -> int:
        mask = 0
        for item in reversed(self.items):
            if mask:
                mask <<= len(item.parts)
            mask |= item.owner_mask
        return mask

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        blank = self.with_items((NONE,) * len(self.items))
        alike = [t for t in types if isinstance(t, Compound) and t.with_items((NONE,) * len(t.items)) == blank]
        if len(alike) < len(types):
            return None
        items = [joiner.join(column) for column in zip(*[t.items for t in alike], strict=True)]
        return self.with_items(tuple(filter(None, items))) if all(items) else None

    def widened(self, keep_large: bool = True) -> Type:
        return self.with_items(tuple([item.widened(keep_large) for item in self.items]))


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

    @property
    def is_table(self) -> bool:
        """Whether it is a long tuple that is known at compile time, and so is better kept in memory than in code."""
        return len(self.items) >= _SHORTEST_TABLE and all(isinstance(item, Constant | Static) for item in self.items)

    def widened(self, keep_large: bool = True) -> Type:
        """Keep the constants of a table, unless it is short enough to be the first index of a loop over an array."""
        return self if keep_large and len(self.items) > _MOST_AXES and self.is_table else super().widened(keep_large)


class Virtual(Compound):
    """A value that exists only as its items: a range, an iterator, a starred list, an f-string or an exception.

    It stands for what calling `maker` on the items gives, and only a slice is ever an argument or a result
    of a call from Python.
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
    """A value of the item's type, or None. Its parts are a bool, true if the item is there, and then the item's."""

    __slots__ = ("item",)

    def __init__(self, item: Type) -> None:
        self._key = self.item = item

    def __str__(self) -> str:
        return f"{self.item} | None"

    @property
    def children(self) -> tuple[Type, ...]:
        return (self.item,)

    @property
    def parts(self) -> tuple[ir.Type, ...]:
        return (ir.BOOL, *self.item.parts)

    @property
    def owner_mask(self) -> int:
        return self.item.owner_mask << 1

    @property
    def non_optional(self) -> Type:
        return self.item

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return joiner.join(types)

    def widened(self, keep_large: bool = True) -> Type:
        return self.__class__(self.item.widened(keep_large))


class RefCounted(_Keyed):
    """A value in counted memory. It is held as a tuple of its `words`, of which the last is its owner."""

    __slots__ = ()
    words: ClassVar[int] = 1

    @property
    def children(self) -> tuple[Type, ...]:
        return ()

    @property
    def parts(self) -> tuple[ir.Type, ...]:
        return (ir.I64,) * self.words

    @property
    def owner_mask(self) -> int:
        return 1 << self.words - 1

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return None


class PyObject(RefCounted):
    """An object of that class that Python keeps, such as a generator. Its words are its address and its owner."""

    __slots__ = ("cls",)
    words = 2

    def __init__(self, cls: type) -> None:
        self._key = cls
        self.cls: Any = cls

    @property
    def python_class(self) -> type | None:
        return self.cls  # type: ignore[no-any-return]

    def __str__(self) -> str:
        return str(self.cls.__name__)


class Str(RefCounted):
    """A run-time string: the address of its characters, their number, the log of their size, and its owner.

    The owner is a counted block, or the borrowed string object that it is a part of.
    """

    __slots__ = ()
    words = 4
    python_class: type = str

    def __init__(self) -> None:
        self._key = self.python_class

    def __str__(self) -> str:
        return self.python_class.__name__

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return _join_text(types)


class Bytes(Str):
    """The type of `bytes`, which is held as a string of one-byte characters is."""

    __slots__ = ()
    python_class = bytes


class Caught(RefCounted):
    """An exception that was caught."""

    __slots__ = ()

    def __init__(self) -> None:
        self._key = None

    def __str__(self) -> str:
        return "exception"


NONE, STR, BYTES, CAUGHT = Static(None), Str(), Bytes(), Caught()
BOOL, INT, FLOAT = Number("bool", 8, True), Number("int", 64, True), Number("float", 64, True)
NP_BOOL = Number("bool", 8)
INT8, INT16, INT32, INT64 = (Number("int", bits) for bits in (8, 16, 32, 64))
UINT8, UINT16, UINT32, UINT64 = (Number("uint", bits) for bits in (8, 16, 32, 64))
FLOAT32, FLOAT64 = Number("float", 32), Number("float", 64)
COMPLEX, COMPLEX64, COMPLEX128 = Number("complex", 128, True), Number("complex", 64), Number("complex", 128)

INEXACT = ("float", "complex")  # kinds
PYTHON_NUMBERS: dict[type, Number] = {bool: BOOL, int: INT, float: FLOAT, complex: COMPLEX}


def text_type(type: Type) -> Str | None:
    """Return the run-time type of a string or of bytes, constant or not, and None for any other type."""
    cls = type.python_class if isinstance(type, Str | Static) else None
    if cls is str:
        return STR
    return BYTES if cls is bytes else None


def is_text(type: Type) -> bool:
    return text_type(type) is STR


def is_complex(type: Type) -> bool:
    number = type.number if isinstance(type, Constant) else type
    return isinstance(number, Number) and number.kind == "complex"
