"""Numbers to text and back. What is out of the ordinary is left to Python, which also raises the errors."""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.library.primitives import call_c, cast_like, magnitude, to_bits
from hussar.library.text.characters import address, blank, code_at, in_python, view
from hussar.library.text.routines.strings import padded

_EXACT_DIGITS = 15  # of the integers that a float holds


def _field(room: str, start: Any, field: Any) -> Any:
    """Return the numeral that ends where the room does. `field` is None, or what `digits.pad` needs to know."""
    if field is not None:
        start = call_c("hussar.digits.pad", start, address(room, len(room)), *field)
    skipped = int(start - address(room, 0))
    return view(room, skipped, len(room) - skipped)


def of_integer(number: Any, length: int, plus: int, details: Any, field: Any) -> Any:
    """Write an integer in a room of that length. `plus` is its sign if it is not negative."""
    room, size = blank(length, 0), cast_like(magnitude(number), np.int64(0))
    sign = ord("-") if number < 0 else plus
    return _field(room, call_c("hussar.digits.integer", address(room, length), size, sign, *details), field)


def of_float(x: float, length: int, plus: int, details: Any, field: Any, spec: str) -> Any:
    """Write a float by `f`, or by `%` if the last detail is that. The spec says the same as the other parameters."""
    scaled = x * 100 if details[-1] else x
    if not abs(scaled) < 2.0**63:
        return in_python(format, str, x, spec)
    room, sign = blank(length, 0), ord("-") if to_bits(scaled) < 0 else plus
    start = call_c("hussar.digits.fixed", address(room, length), to_bits(abs(scaled)), sign, *details)
    return _field(room, start, field)


def aligned(text: str, width: int, fill: int, align: int) -> Any:
    room = max(width - len(text), 0)
    before = 0 if align == ord("<") else room >> 1 if align == ord("^") else room
    return padded(text, before, room - before, fill)


def _digit(code: int) -> int:
    if code <= ord("9"):
        return code - ord("0") if code >= ord("0") else 99
    return (code | 32) - ord("a") + 10 if code | 32 >= ord("a") else 99


def to_int(text: str, given_base: Any) -> Any:
    base, negative = 10 if given_base is None else given_base, len(text) > 1 and code_at(text, 0) == ord("-")
    total, plain = np.int64(0), len(text) > 0 and 2 <= base <= 36
    for k in range(negative, len(text) if plain else 0):
        digit = _digit(code_at(text, k))
        if digit >= base or total >= 1 << 57:
            plain = False
            break
        total = total * base + digit
    if plain:
        return int(-total if negative else total)
    return in_python(int, int, text) if given_base is None else in_python(int, int, text, given_base)


def to_float(text: str) -> Any:
    """Read a float. Few digits and a point need only one division of exact numbers, which rounds correctly."""
    negative = len(text) > 1 and code_at(text, 0) == ord("-")
    total, scale, digits, has_point = np.int64(0), 1.0, 0, False
    for k in range(negative, len(text)):
        code = code_at(text, k)
        if ord("0") <= code <= ord("9") and digits < _EXACT_DIGITS:
            total, digits, scale = total * 10 + (code - ord("0")), digits + 1, scale * 10 if has_point else scale
        elif code == ord(".") and not has_point:
            has_point = True
        else:
            digits = 0
            break
    if digits == 0:
        return in_python(float, float, text)
    return -(float(total) / scale) if negative else float(total) / scale
