"""How the IR holds a value of each LLVM type, and where the parts of such a value lie in memory.

A number or a pointer is one IR value. A half is held as its bits, and an i128 as its low and high words. An aggregate
is a tuple of what holds its elements. So is a vector, unless it is `Lazy`.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.objects import byte_order
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import Access
from hussar.ir.function import Value as IrValue
from hussar.numba.llvm.types import Aggregate, Constant, IntType, Type, Undefined, Value, VectorType

I1, I8, I32, I64, I128 = map(IntType, (1, 8, 32, 64, 128))
BYTES = I8.as_pointer()
TEMPORARIES = Access("temporaries")  # slots that no pointer of the user's reaches
_SCALARS = {"i1": ir.BOOL, "half": ir.I16, "float": ir.F32, "double": ir.F64}
_SCALARS |= {type.name: type for type in ir.INTEGERS.values()}


def refuse(name: str) -> NoReturn:
    raise CompileError(f"{name} is not supported", "Hussar's docs/intrinsics.md lists what an intrinsic may use.")


class Refusing:
    """Refuses by name each attribute that its class lacks."""

    known_as: str

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        refuse(f"{self.known_as}.{name}")


class Foreign(Type):
    """The type of a value that an intrinsic can only pass on, such as a list. It is held as its parts in the IR."""

    def __init__(self, name: str, parts: tuple[ir.Type, ...]) -> None:
        self.text, self.parts = name, parts


class Register(Value):
    """The result of an instruction."""

    def __init__(self, type: Type, held: Any) -> None:
        self.type, self._held = type, held

    @property
    def held(self) -> Any:
        return self._held

    def set_metadata(self, name: str, node: object) -> None:
        """Ignore a hint."""


class Lazy:
    """A long vector, as the way to emit the lane at any index. Whoever uses it writes a loop, for the vectoriser.

    It reads only memory that does not change. `address` is given if it is just what lies there.
    """

    def __init__(self, e: Emitter, lane: Callable[[IrValue], Any], address: tuple[IrValue, Access] | None = None):
        self._e, self._lane, self.address = e, lane, address
        self._known: dict[object, Any] = {}

    def __call__(self, k: IrValue) -> Any:
        if (key := (k, self._e.block)) not in self._known:
            self._known[key] = self._lane(k)
        return self._known[key]


def ours(thing: Any, cls: type) -> Any:
    """Return a type or a value, once it is seen to be one."""
    if type(thing).__module__.startswith("llvmlite"):
        raise CompileError(
            "this intrinsic uses the real llvmlite",
            "Call hussar.numba.install() before it is imported, or write `from hussar.numba.llvmlite import ir`.",
        )
    if not isinstance(thing, cls):
        raise TypeError(f"{thing!r} is not an LLVM {cls.__name__.lower()}")
    return thing


def scalar_type(type: Type) -> ir.Type:
    if ours(type, Type).is_pointer:
        return ir.I64
    return _SCALARS.get(type.text) or refuse(f"this use of the type {type}")


def held_of(e: Emitter, value: Value) -> Any:
    if not isinstance(ours(value, Value), Constant):
        return value.held  # type: ignore[attr-defined]
    assert isinstance(value, Constant)
    type, number = ours(value.type, Type), value.constant
    if number is None or number is Undefined:
        return assemble(type, (e.const(part, 0) for part in parts_of(type)))
    if isinstance(type, Aggregate):
        items = number if isinstance(number, list | tuple | bytearray) else [number] * len(type)
        pairs = zip(type.elements, items, strict=True)
        return tuple([held_of(e, x if isinstance(x, Value) else Constant(element, x)) for element, x in pairs])
    if type == I128:
        return e.word(number), e.word(number >> 64)
    return e.const(
        scalar_type(type), struct.unpack("h", struct.pack("e", number))[0] if type.text == "half" else number
    )


def parts_of(type: Type) -> list[ir.Type]:
    if isinstance(type, Aggregate):
        return [part for element in type.elements for part in parts_of(element)]
    return list(type.parts) if isinstance(type, Foreign) else [ir.I64] * 2 if type == I128 else [scalar_type(type)]


def items_of(e: Emitter, type: Aggregate, held: Any) -> tuple[Any, ...]:
    return tuple([held(e.word(k)) for k in range(len(type))]) if isinstance(held, Lazy) else held


def take_apart(e: Emitter, type: Type, held: Any) -> list[IrValue]:
    if isinstance(type, Aggregate):
        pairs = zip(type.elements, items_of(e, type, held), strict=True)
        return [part for pair in pairs for part in take_apart(e, *pair)]
    return list(held) if isinstance(held, tuple) else [held]


def assemble(type: Type, parts: Iterator[IrValue]) -> Any:
    if isinstance(type, Aggregate):
        return tuple([assemble(element, parts) for element in type.elements])
    return tuple([next(parts) for _ in parts_of(type)]) if isinstance(type, Foreign) or type == I128 else next(parts)


def alignment_of(type: Type) -> int:
    if isinstance(type, Aggregate) and not isinstance(type, VectorType):
        return 1 if getattr(type, "packed", False) else max(map(alignment_of, type.elements), default=1)
    return size_of(type)


def offsets_of(type: Aggregate) -> list[int]:
    """List where each element starts, and where the last ends."""
    offsets, end = [], 0
    for element in type.elements:
        offsets.append(end if getattr(type, "packed", False) else end + -end % alignment_of(element))
        end = offsets[-1] + size_of(element)
    return [*offsets, end]


def size_of(type: Type) -> int:
    if isinstance(type, VectorType):
        if type.element == I1:
            refuse(f"{type} in memory")
        return 1 << (len(type) * size_of(type.element) - 1).bit_length()
    if isinstance(type, Aggregate):
        return (end := offsets_of(type)[-1]) + -end % alignment_of(type)
    return 16 if type == I128 else scalar_type(type).size


def _places(type: Type) -> list[tuple[Type, int]]:
    if isinstance(type, Aggregate):
        return list(zip(type.elements, offsets_of(type), strict=False))
    return [(I64, 0), (I64, 8)] if byte_order() == "<" else [(I64, 8), (I64, 0)]


def load(e: Emitter, type: Type, address: IrValue, access: Access) -> Any:
    if isinstance(type, Aggregate) or type == I128:
        return tuple([load(e, each, e.at(address, offset), access) for each, offset in _places(type)])
    if type == I1:
        return e.binary(ops.NE, e.load(ir.I8, address, access), 0)
    return e.load(scalar_type(type), address, access)


def store(e: Emitter, type: Type, address: IrValue, held: Any, access: Access) -> None:
    if isinstance(held, Lazy):
        assert isinstance(type, VectorType)

        def one(k: IrValue, state: object) -> tuple[()]:
            store(e, type.element, e.offset(address, [k], [e.word(size_of(type.element))]), held(k), access)
            return ()

        e.count(e.word(len(type)), (), one)
    elif isinstance(type, Aggregate) or type == I128:
        for (each, offset), item in zip(_places(type), held, strict=True):
            store(e, each, e.at(address, offset), item, access)
    else:
        e.store(address, e.convert(ops.ZEXT, ir.I8, held) if scalar_type(type) is ir.BOOL else held, access)
