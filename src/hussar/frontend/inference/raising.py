"""Turns a raised exception, with the f-strings among its arguments, into a template and the numbers it reports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NoReturn

from hussar.errors import CompileError
from hussar.frontend.registry import MAKE_EXCEPTION, SET_EXCEPTION
from hussar.frontend.site import Site, number_of, pack
from hussar.frontend.typed import Operand
from hussar.ir.ops import MAX_PAYLOAD
from hussar.support.error_templates import ALREADY_SET, ErrorTemplate, FString
from hussar.types.core import CAUGHT, Constant, Number, Static, TupleOf, Virtual, is_complex

_HOOKS = ("__new__", "__init__", "__del__")
_CHECK_THEIR_ARGUMENTS = (OSError, SyntaxError, UnicodeError, BaseExceptionGroup)


class _NeedsObjects(Exception):
    """An exit's words cannot carry the arguments."""


def is_exception_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def runs_code(cls: type[BaseException]) -> bool:
    """Whether making an instance may do more than keep the arguments: have an effect, raise, or choose a subclass."""
    if type(cls) is not type or issubclass(cls, _CHECK_THEIR_ARGUMENTS):
        return True
    return any(name in vars(base) for base in cls.__mro__ if base.__module__ != "builtins" for name in _HOOKS)


def new_exception(
    site: Site, cls: type[BaseException], positional: Sequence[Operand], keywords: Mapping[str, Operand]
) -> Operand:
    """Type a call of an exception's class: a virtual of the arguments, unless the object must be made now."""
    if keywords or (runs_code(cls) and not site.target.library):
        return site.apply(MAKE_EXCEPTION, Operand(CAUGHT), Operand(Static(cls)), *positional, **keywords)
    return pack(positional, cls)


def _class_and_arguments(site: Site, exception: Operand) -> tuple[type[BaseException], Sequence[Operand]]:
    type = exception.type
    if isinstance(type, Static) and is_exception_class(type.value):
        return type.value, ()
    if isinstance(type, Virtual) and is_exception_class(type.maker):
        return type.maker, site.items(exception)
    raise CompileError(f"{type} cannot be raised", 'Write it like `raise ValueError("message")`.')


def as_object(site: Site, exception: Operand, only_if_needed: bool = False) -> Operand:
    """Make the object of an exception, or of a class of them. It is needed if the class runs code."""
    if exception.type == CAUGHT:
        return exception
    cls, arguments = _class_and_arguments(site, exception)
    if only_if_needed and (site.target.library or not runs_code(cls)):
        return exception
    return site.apply(MAKE_EXCEPTION, Operand(CAUGHT), Operand(Static(cls)), *arguments)


def raise_exception(site: Site, exception: Operand) -> NoReturn:
    cls, given = _class_and_arguments(site, exception)
    message = _Message(site)
    try:
        arguments = tuple(map(message.argument, given))
    except _NeedsObjects:
        site.apply(SET_EXCEPTION, exception)
        site.fail(ALREADY_SET)
    site.fail(ErrorTemplate(cls, arguments, tuple(map(number_of, message.payload))), *message.payload)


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
            raise _NeedsObjects
        return self.field(operand, "")

    def report(self, operand: Operand) -> int:
        if operand not in self.payload:
            self.payload.append(operand)
        if is_complex(operand.type) or len(self.payload) > MAX_PAYLOAD:
            raise _NeedsObjects
        return self.payload.index(operand)

    def field(self, operand: Operand, ending: str) -> str:
        type = operand.type
        if isinstance(type, Static | Constant):
            value = type.value if isinstance(type, Static) else type.number.scalar_class(type.value)
            return _formatted(value, ending).replace("{", "{{").replace("}", "}}")
        if isinstance(type, Number):
            _formatted(type.scalar_class(0), ending)
            return f"{{{self.report(operand)}{ending}}}"
        if type.__class__ is TupleOf and ":" not in ending:
            fields = [self.field(item, "!r") for item in self.site.items(operand)]
            return f"({', '.join(fields)}{',' * (len(fields) == 1)})"
        if isinstance(type, Virtual) and isinstance(type.maker, FString) and not ending:
            return "".join(map(self.field, self.site.items(operand), type.maker.endings))
        raise _NeedsObjects


def _formatted(value: object, ending: str) -> str:
    try:
        return f"{{0{ending}}}".format(value)
    except (ValueError, TypeError) as error:
        raise CompileError(f"this message cannot be formatted: {error}") from None
