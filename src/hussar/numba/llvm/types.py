"""The types of `llvmlite.ir`, and its constants. Two types are equal if LLVM writes them alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

Undefined = object()  # as the value of a constant


class Type:
    is_pointer = False
    text: str
    elements: tuple[Type, ...]

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Type) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __call__(self, value: Any) -> Constant:
        return Constant(self, value)

    def as_pointer(self, addrspace: int = 0) -> PointerType:
        return PointerType(self)


class VoidType(Type):
    text = "void"


class IntType(Type):
    def __init__(self, bits: int) -> None:
        self.width = bits
        self.text = self.intrinsic_name = f"i{bits}"


class HalfType(Type):
    text, intrinsic_name, width = "half", "f16", 16


class FloatType(Type):
    text, intrinsic_name, width = "float", "f32", 32


class DoubleType(Type):
    text, intrinsic_name, width = "double", "f64", 64


class PointerType(Type):
    is_pointer = True

    def __init__(self, pointee: Type | None = None, addrspace: int = 0) -> None:
        self.pointee, self.addrspace = pointee, addrspace
        self.is_opaque = pointee is None
        self.text = "ptr" if pointee is None else f"{pointee}*"
        self.intrinsic_name = "p0" + getattr(pointee, "intrinsic_name", "")


class FunctionType(Type):
    def __init__(self, return_type: Type, args: Iterable[Type], var_arg: bool = False) -> None:
        self.return_type, self.args, self.var_arg = return_type, tuple(args), var_arg
        self.text = f"{return_type} ({', '.join([*map(str, self.args), *['...'] * var_arg])})"


class Aggregate(Type):
    """A type with elements. A vector counts as one here."""

    def __len__(self) -> int:
        return len(self.elements)

    def __iter__(self) -> Iterator[Type]:
        return iter(self.elements)


class VectorType(Aggregate):
    def __init__(self, element: Type, count: int) -> None:
        self.element, self.count, self.elements = element, count, (element,) * count
        self.text = f"<{count} x {element}>"


class ArrayType(Aggregate):
    def __init__(self, element: Type, count: int) -> None:
        self.element, self.count, self.elements = element, count, (element,) * count
        self.text = f"[{count} x {element}]"


class LiteralStructType(Aggregate):
    def __init__(self, elems: Iterable[Type], packed: bool = False) -> None:
        self.elements, self.packed = tuple(elems), packed
        self.text = ("<{{{}}}>" if packed else "{{{}}}").format(", ".join(map(str, self.elements)))


class Value:
    type: Type
    name = ""


class Constant(Value):
    """A number, a list of them or of constants, None for zeros, or `Undefined`. It belongs to no function."""

    def __init__(self, typ: Type, constant: Any) -> None:
        self.type, self.constant = typ, constant

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and (self.type, self.constant) == (other.type, other.constant)

    def __hash__(self) -> int:
        return hash(self.type)

    def __repr__(self) -> str:
        return f"{self.type} {self.constant}"

    @classmethod
    def literal_array(cls, elems: list[Constant]) -> Constant:
        return cls(ArrayType(elems[0].type, len(elems)), elems)

    @classmethod
    def literal_struct(cls, elems: list[Constant], packed: bool = False) -> Constant:
        return cls(LiteralStructType([each.type for each in elems], packed), elems)
