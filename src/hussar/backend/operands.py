"""What an instruction can take."""

from __future__ import annotations

from typing import NoReturn, TypeAlias

from hussar.backend.types import BuildError, Constant, Scalar, Signature, pointer
from hussar.ir import function as ir


class Value:
    """The result of an instruction. It can be used wherever every path has passed that instruction."""

    def __init__(self, type: Scalar, inner: ir.Value, owner: object) -> None:
        self.type = type
        self._ir, self._owner = inner, owner

    def __repr__(self) -> str:
        return f"<Value of type {self.type}>"

    def __bool__(self) -> NoReturn:
        raise BuildError("a Value is not known until the program runs: use branch or select")

    def __eq__(self, other: object) -> bool:
        """Refuse `==`, because Python's answer would pass for a constant condition."""
        if other is not self and isinstance(other, Value | Constant | Symbol | int | float):
            raise BuildError('a Value is not known until the program runs: use binary("==", ...), or `is`')
        return other is self

    __hash__ = object.__hash__


class Symbol:
    """A function or data. As an operand it is its address."""

    type = pointer

    def __init__(self, name: str, signature: Signature | None, owner: object) -> None:
        self.name, self.signature = name, signature
        self._owner = owner

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


Operand: TypeAlias = Value | Constant | Symbol | int | float  # a plain number takes the type that is needed
