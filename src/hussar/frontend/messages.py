"""The words of run-time errors, which a program can see through `str(e)` and `e.args`.

CPython's differ between versions, so they are learnt from the one that is running, by making the same mistake in it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from hussar.support.error_templates import ErrorTemplate
from hussar.types.core import FLOAT, INT, NONE, Constant, Number, OptionalOf, RefCounted, Static, TupleOf, Type

NONE_OPERAND = ErrorTemplate(TypeError, ("an operand is None",))
NEGATIVE_DIMENSION = ErrorTemplate(ValueError, ("negative dimensions are not allowed",))
TOO_DEEP = ErrorTemplate(RecursionError, ("maximum recursion depth exceeded",))
ZERO_STEP = ErrorTemplate(ValueError, ("slice step cannot be zero",))
_HARMLESS_BUILTINS = (abs, complex, divmod, float, int, len, list, max, min, ord, pow, range, round, sorted, sum)


def _raised_by(function: Callable[..., object], *arguments: object) -> Exception | None:
    try:
        function(*arguments)
    except Exception as error:
        return error.with_traceback(None)  # which would keep all of the compiler's frames
    return None


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def message_of(function: Callable[..., object], *arguments: object) -> str:
    """Return the text of the error that the call raises. A routine can name it as a global constant."""
    error = _raised_by(function, *arguments)
    assert error
    return str(error.args[0])


def reason_of(function: Callable[..., object], *arguments: object, showing: float | None = None) -> ErrorTemplate:
    """Return the error that the call raises. If its text has the number `showing`, the exit reports one there."""
    error = _raised_by(function, *arguments)
    assert error
    parts = [_escaped(part) if isinstance(part, str) else (part,) for part in error.args]
    if showing is None or repr(showing) not in (text := str(parts[0])):
        return ErrorTemplate(type(error), tuple(parts))
    before, _, after = text.rpartition(repr(showing))
    return ErrorTemplate(type(error), (f"{before}{{0}}{after}",), (FLOAT if isinstance(showing, float) else INT,))


def wrong_count(source: Type, wanted: int, starred: bool = False) -> tuple[ErrorTemplate, ErrorTemplate]:
    """Return the errors for too few and too many values to unpack into that many targets. Both report the count."""
    expected = f"at least {wanted}" if starred else wanted
    too_few = f"not enough values to unpack (expected {expected}, got {{0}})"
    too_many = f"too many values to unpack (expected {wanted})"
    if "got" in message_of(_unpack_one, (1, 2)) and _python_class(source) in (tuple, list, dict):  # from 3.14
        too_many = f"{too_many[:-1]}, got {{0}})"
    return ErrorTemplate(ValueError, (too_few,), (INT,)), ErrorTemplate(ValueError, (too_many,), (INT,))


def _unpack_one(items: Sequence[int]) -> None:
    (_,) = items


def no_attribute(name: str) -> ErrorTemplate:
    """Return the error for reading an attribute of None."""
    return ErrorTemplate(AttributeError, (f"'NoneType' object has no attribute '{name}'",))


def none_operand(key: Any, types: Sequence[Type], place: int) -> ErrorTemplate:
    """Return the error for None as that operand of a key of the registry."""
    if isinstance(key, str) and key.startswith(".") and place == 0:
        return no_attribute(key.strip(".()"))
    home = getattr(key, "__module__", None)
    if not (home in (operator.add.__module__, "math") or any(key is each for each in _HARMLESS_BUILTINS)):
        return NONE_OPERAND
    error = _raised_by(key, *[None if n == place else _sample(each) for n, each in enumerate(types)])
    if isinstance(error, TypeError) and "NoneType" in str(error):
        return ErrorTemplate(TypeError, (_escaped(str(error)),))
    return NONE_OPERAND


def _python_class(type: Type) -> Any:
    if isinstance(type, Constant):
        return type.number.scalar_class
    if isinstance(type, Number):
        return type.scalar_class
    if isinstance(type, RefCounted):
        return type.python_class
    return tuple if type.__class__ is TupleOf else None


def _sample(type: Type) -> object:
    """Return a value of the type, where one is easy to make."""
    if isinstance(type, OptionalOf):
        return _sample(type.item)
    if type == NONE:
        return None
    if isinstance(type, Static) and isinstance(type.value, str | bytes):
        return type.value
    cls = _python_class(type)
    if isinstance(type, Number | Constant):
        return cls(1)
    return cls() if cls in (tuple, list, dict, set, str, bytes) else object()
