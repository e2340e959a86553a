"""Turns a raised exception, with the f-strings among its arguments, into a `Reason` and the numbers it reports."""

from __future__ import annotations

from typing import NamedTuple, NoReturn

from hussar.frontend.errors import CompileError
from hussar.frontend.program import Reason
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand
from hussar.frontend.types import Constant, Number, Record, Static, TupleOf, is_complex
from hussar.ir.ops import MAX_PAYLOAD


class FString(NamedTuple):
    """The maker of an f-string's record. It has the `!r:spec` ending of each item's field."""

    endings: tuple[str, ...]

    def __str__(self) -> str:
        return "f-string"


def is_exception_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def raise_exception(site: Site, exception: Operand) -> NoReturn:
    type = exception.type
    if isinstance(type, Static) and is_exception_class(type.value):
        site.fail(Reason(type.value))
    if not (isinstance(type, Record) and is_exception_class(type.maker)):
        raise CompileError(f"{type} cannot be raised", 'Write it like `raise ValueError("message")`.')
    message = _Message(site)
    arguments = tuple(map(message.argument, site.items(exception)))
    if len(message.payload) > MAX_PAYLOAD:
        raise CompileError(f"an exception can carry at most {MAX_PAYLOAD} run-time numbers", "Shorten its message.")
    site.fail(Reason(type.maker, arguments, tuple(map(number_of, message.payload))), *message.payload)


class _Message:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.payload: list[Operand] = []

    def argument(self, operand: Operand) -> str | int | tuple[object]:
        type = operand.type
        if isinstance(type, Static) and not isinstance(type.value, str):
            return (type.value,)
        if isinstance(type, Constant):
            return (type.number.scalar_class(type.value),)
        if isinstance(type, Number):
            return self.report(operand)
        if isinstance(type, TupleOf):
            raise CompileError("a tuple cannot be an exception's argument", "Put it in an f-string.")
        return self.field(operand, "")

    def report(self, operand: Operand) -> int:
        if is_complex(operand.type):
            raise CompileError("an exception cannot carry a complex number", "Show its .real and .imag.")
        if operand not in self.payload:
            self.payload.append(operand)
        return self.payload.index(operand)

    def field(self, operand: Operand, ending: str) -> str:
        type = operand.type
        if isinstance(type, Static | Constant):
            value = type.value if isinstance(type, Static) else type.number.scalar_class(type.value)
            return _formatted(value, ending).replace("{", "{{").replace("}", "}}")
        if isinstance(type, Number):
            _formatted(type.scalar_class(0), ending)
            return f"{{{self.report(operand)}{ending}}}"
        if isinstance(type, TupleOf) and ":" not in ending:
            fields = [self.field(item, "!r") for item in self.site.items(operand)]
            return f"({', '.join(fields)}{',' * (len(fields) == 1)})"
        if isinstance(type, Record) and isinstance(type.maker, FString) and not ending:
            return "".join(map(self.field, self.site.items(operand), type.maker.endings))
        raise CompileError(f"{type} cannot be shown in a message", "Show numbers, tuples and constant strings.")


def _formatted(value: object, ending: str) -> str:
    try:
        return f"{{0{ending}}}".format(value)
    except (ValueError, TypeError) as error:
        raise CompileError(f"this message cannot be formatted: {error}") from None
