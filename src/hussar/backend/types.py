"""C's types. Unlike the IR's they have signs, so that one operator serves them all."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from hussar.ir import c_types
from hussar.ir import types as ir
from hussar.ir.domain import normalise

_T = TypeVar("_T")


class BuildError(Exception):
    """A call of the builder was wrong, and has appended nothing."""

    __module__ = "hussar.backend"


def expect(given: object, cls: type[_T], role: str) -> _T:
    if not isinstance(given, cls):
        raise BuildError(f"{role} must be a {cls.__name__}, not {given!r}")
    return given


def byte_count(given: object, role: str, least: int = 0) -> int:
    if type(given) is not int or not least <= given <= c_types.MAX_BYTES:
        raise BuildError(f"{role} must be an int from {least} to {c_types.MAX_BYTES}, not {given!r}")
    return given


@dataclass(frozen=True, repr=False)
class Scalar:
    """A number or pointer type. Calling it makes a constant: `i32(7)`."""

    name: str
    ctype: Any = field(compare=False)
    _ir: ir.Type
    _unsigned: bool = False

    def __repr__(self) -> str:
        return self.name

    @property
    def size(self) -> int:
        return self._ir.size

    def __call__(self, number: float) -> Constant:
        return Constant(self, number)


@dataclass(frozen=True)
class Constant:
    type: Scalar
    number: float

    def __post_init__(self) -> None:
        type, number = expect(self.type, Scalar, "a constant's type"), self.number
        if not isinstance(number, int | float if type._ir.kind == "float" else int):
            raise BuildError(f"{number!r} is no {type}")
        if type._ir.kind != "float":
            lowest = 0 if type._unsigned else type._ir.lowest
            fits = lowest <= number < lowest + (1 << type._ir.bits)
        else:
            try:
                fits = math.isinf(number) or not math.isinf(normalise(type._ir, number))
            except OverflowError:
                fits = False
        if not fits:
            raise BuildError(f"{number!r} does not fit {type}")


boolean = Scalar("boolean", ctypes.c_bool, ir.BOOL, True)
i8, i16, i32, i64 = (Scalar(f"i{n}", getattr(ctypes, f"c_int{n}"), type) for n, type in ir.INTEGERS.items())
u8, u16, u32, u64 = (Scalar(f"u{n}", getattr(ctypes, f"c_uint{n}"), type, True) for n, type in ir.INTEGERS.items())
f32, f64 = Scalar("f32", ctypes.c_float, ir.F32), Scalar("f64", ctypes.c_double, ir.F64)
pointer = Scalar("pointer", ctypes.c_void_p, ir.I64, True)


class Array:
    """An array type, for a member of a struct or for a slot."""

    def __init__(self, element: Scalar | Array | Struct, length: int) -> None:
        self.element, self.length = _member(element), byte_count(length, "an array's length", 1)
        self.size: int = byte_count(element.size * length, "an array's size")
        self._depth: int = _depth([element])
        inner: c_types.Member = element._ir
        if isinstance(element, Array):
            inner, length = element._ir.element, element._ir.length * length
        self._ir: c_types.Array = c_types.Array(inner, length)

    def __repr__(self) -> str:
        return f"Array({self.element}, {self.length})"

    @property
    def ctype(self) -> Any:
        return self.element.ctype * self.length


class Struct:
    """A struct type, laid out as in C. In `ctype` the members are named `m0`, `m1` and so on."""

    def __init__(self, *members: Scalar | Array | Struct) -> None:
        if not members:
            raise BuildError("a struct needs a member")
        self.members = tuple(map(_member, members))
        self._depth: int = _depth(members)
        self._ir: c_types.Struct = c_types.Struct([member._ir for member in members])
        self.size: int = byte_count(self._ir.size, "a struct's size")
        self.offsets = tuple(self._ir.offsets)

    def __repr__(self) -> str:
        return f"Struct({', '.join(map(str, self.members))})"

    @cached_property
    def ctype(self) -> Any:
        fields = [(f"m{number}", member.ctype) for number, member in enumerate(self.members)]
        return type("Struct", (ctypes.Structure,), {"_fields_": fields})


class Signature:
    """A function's type. A `result` of None is C's `void`, and a `variadic` one takes more after `params`."""

    def __init__(
        self, params: Iterable[Scalar | Struct], result: Scalar | Struct | None = None, *, variadic: bool = False
    ) -> None:
        if not isinstance(params, Iterable):
            raise BuildError(f"the parameters must be a list of types, not {params!r}")
        self.params, self.result, self.variadic = tuple(params), result, variadic
        for type in self.params if result is None else (*self.params, result):
            if not isinstance(type, Scalar | Struct):
                raise BuildError(f"a parameter or a result must be a Scalar or a Struct, not {type!r}")

    def __repr__(self) -> str:
        params = [str(type) for type in self.params]
        if self.variadic:
            params.append("...")
        return f"({', '.join(params)}) -> {self.result}"


def c_type(type: Scalar | Struct) -> c_types.CType:
    """Return the IR's C type. Only a narrow integer needs its sign to be passed."""
    narrow = isinstance(type, Scalar) and type._unsigned and 1 < type._ir.bits < 64
    return c_types.UNSIGNED[str(type)] if narrow else type._ir


def _member(given: Scalar | Array | Struct) -> Scalar | Array | Struct:
    if not isinstance(given, Scalar | Array | Struct):
        raise BuildError(f"{given!r} is not a type")
    return given


def _depth(members: Iterable[Scalar | Array | Struct]) -> int:
    depth = 1 + max(0 if isinstance(member, Scalar) else member._depth for member in members)
    if depth > c_types.MAX_NESTING:
        raise BuildError(f"types nest at most {c_types.MAX_NESTING} deep")
    return depth
