"""The types of NumPy's scalars that are no `Number`: dates and durations, half floats, and strings of a fixed width.

Each is a compound of the words that hold its bytes. So whatever only moves elements treats them all alike, and a
handler of numbers refuses them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from hussar.errors import CompileError
from hussar.types.core import Compound, Constant, DType, Joiner, Number, Type

WIDEST = 1024  # bytes of a string, all of whose words are values of the IR
_NARROWEST_SCALAR = 16  # characters
_MONTHS = {"Y": 12, "M": 1}
ATTOSECONDS = {name: 1000**power for power, name in enumerate(("as", "fs", "ps", "ns", "us", "ms", "s"))}
ATTOSECONDS |= {name: seconds * 10**18 for name, seconds in {"m": 60, "h": 3600, "D": 86400, "W": 604800}.items()}


class Encoded(Compound):
    """A scalar of the dtype of that `name`. If words do not divide it evenly, the last two overlap.

    Each type without constants exists once. One that is `python` reaches Python as its `.item()`.
    """

    __slots__ = ("kind", "name", "python", "python_class", "size", "word")
    _all: ClassVar[dict[tuple[str, bool], Any]] = {}
    name: str
    kind: str  # the dtype's letter
    size: int
    word: Number
    python: bool
    python_class: Any

    def __new__(cls, name: str, constants: tuple[Type, ...] = (), python: bool = False) -> Self:
        self: Self | None = None if constants else cls._all.get((name, python))
        if self is None:
            self, dtype = super().__new__(cls), np.dtype(name)
            self.name, self.kind, self.size, self.python = name, dtype.kind, dtype.itemsize, python
            self.python_class = dtype.type
            self.word = Number("int", 8 << min(self.size.bit_length() - 1, 3))
            self.items = constants or (self.word,) * len(self.offsets)
            self._key = name, constants, python
            if not constants:
                cls._all[name, python] = self
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return self.__class__, self._key

    def __str__(self) -> str:
        return f"np.{self.name}"

    @property
    def bits(self) -> int:
        return 8 * self.size

    @property
    def offsets(self) -> list[int]:
        """Where each word starts."""
        step = self.word.ir.size
        return [min(start, self.size - step) for start in range(0, self.size, step)]

    @property
    def dtype(self) -> DType:
        """The element type of an array that holds such values."""
        return DType(self.name, self.size, self.__class__(self.name))

    def with_items(self, items: tuple[Type, ...]) -> Self:
        return self.__class__(
            self.name, items if all(isinstance(item, Constant) for item in items) else (), self.python
        )

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return self.dtype.scalar if all(isinstance(t, Encoded) and t.name == self.name for t in types) else None

    def holding(self, value: object, byte_order: str) -> Self:
        """Return the type of the constant that an element becomes when the value is stored in it."""
        data = np.array(value, np.dtype(self.name).newbyteorder(byte_order)).tobytes()  # type: ignore[arg-type]
        words = [np.frombuffer(data, f"{byte_order}i{self.word.ir.size}", 1, offset).item() for offset in self.offsets]
        return self.with_items(tuple([Constant(self.word, word) for word in words]))


class Time(Encoded):
    """A `datetime64` or a `timedelta64`. Its word counts units, or is the least int64 for NaT."""

    __slots__ = ()

    @property
    def unit(self) -> tuple[str, int]:
        """The unit's name, and how many of those make one step."""
        return np.datetime_data(self.name)

    @property
    def is_generic(self) -> bool:
        return self.unit[0] == "generic"

    @property
    def in_months(self) -> bool:
        return self.unit[0] in _MONTHS

    @property
    def step(self) -> int:
        """The length of one step: in months if the unit is that or years, and otherwise in attoseconds."""
        name, multiple = self.unit
        return multiple * (_MONTHS.get(name) or ATTOSECONDS[name])

    def factor_to(self, finer: Time) -> int | None:
        """Return what a count is multiplied by in another unit, if an int64 will do."""
        if self.kind != finer.kind or self.is_generic or finer.is_generic:
            return 1 if self.kind == finer.kind and self.is_generic else None
        factor, rest = divmod(self.step, finer.step)
        return None if rest or factor >> 63 or self.in_months != finer.in_months else factor


class Half(Encoded):
    """A `float16`."""

    __slots__ = ()


class Chars(Encoded):
    """An `np.str_` or an `np.bytes_`, padded with zeros. The width of a scalar is a bound that no program can see."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"np.{self.python_class.__name__}"

    @property
    def unit_size(self) -> int:
        """The bytes of one character."""
        return 4 if self.kind == "U" else 1

    @property
    def width(self) -> int:
        return self.size // self.unit_size

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        alike = [each for each in types if isinstance(each, Chars) and each.kind == self.kind]
        return max(alike, key=lambda each: each.size).dtype.scalar if len(alike) == len(types) else None


ScalarType = Number | Encoded  # of an array's elements


def encoded_as(dtype: np.dtype[Any]) -> Encoded | None:
    """Return the type of the dtype's elements, if they are of these kinds and in the CPU's byte order."""
    if not dtype.isnative:
        return None
    if dtype.kind in "US":
        if not 0 < dtype.itemsize <= WIDEST:
            raise CompileError(f"dtype {dtype} is not supported", f"Give strings a width of 1 to {WIDEST} bytes.")
        return Chars(dtype.str[1:])
    if dtype.kind in "mM":
        return Time(dtype.name)
    return Half(dtype.name) if dtype.char == "e" else None


def type_of_string(value: Any) -> Encoded | None:
    """Return the type of an `np.str_` or an `np.bytes_`. Strings of about one length share it."""
    if len(np.array(value).item()) < len(value):
        raise CompileError("a NumPy string that ends with a null is not supported", "Pass a str or bytes.")
    return encoded_as(np.dtype((type(value), max(1 << (len(value) - 1).bit_length(), _NARROWEST_SCALAR))))
