"""Numbers to text and back. What is out of the ordinary is left to Python, which also raises the errors.

A numeral is written backward from the end of a block that has room for any.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.library.primitives import cast_like, high_product, magnitude, to_bits
from hussar.library.text.characters import blank, code_at, in_python, narrow, set_code, view
from hussar.library.text.routines.strings import copy_into, padded

MOST_DECIMALS = 19  # as ten to that power fits in a word
_ROOM = 96  # for 64 binary digits in groups of four, a prefix and a sign
_EXACT_DIGITS = 15  # of the integers that a float holds


def _put(result: str, at: int, code: Any) -> int:
    set_code(narrow(result), at - 1, int(code))
    return int(np.int64(at) - 1)


def _put_digits(result: str, at: int, rest: Any, base: int, letter: int, separator: int) -> int:
    """Write at least one digit before that place. `letter` stands for ten, and a `separator` of 0 for none."""
    group = 0
    while True:
        higher = rest // 10 if base == 10 else rest >> np.uint64(1 if base == 2 else 3 if base == 8 else 4)
        digit, rest = int(rest - higher * np.uint64(base) & 15), higher
        at = _put(result, at, digit + (ord("0") if digit < 10 else letter - 10))
        if not rest:
            return at
        if separator and (group := group + 1) == (3 if base == 10 else 4):
            at, group = _put(result, at, separator), 0


def _signed(result: str, at: int, is_negative: Any, plus: int) -> Any:
    if is_negative or plus:
        at = _put(result, at, ord("-") if is_negative else plus)
    return view(result, at, len(result) - at)


def of_integer(number: Any, base: int, letter: int, separator: int, prefix: int, plus: int) -> Any:
    """Write an integer. `prefix` is the letter after a leading zero, and `plus` the positive sign. 0 is for none."""
    result = blank(_ROOM if base != 10 else 28, 0)
    at = _put_digits(result, len(result), magnitude(number), base, letter, separator)
    if prefix:
        at = _put(result, _put(result, at, prefix), ord("0"))
    return _signed(result, at, number < 0, plus)


def _rounded(fraction: Any, shift: int, scale: Any, is_odd: bool) -> Any:
    """Round `fraction * scale / 2**shift` to the nearest, or to even. If the scale is 1, `is_odd` tells the parity."""
    high, low, count = high_product(fraction, scale), fraction * scale, cast_like(np.int64(shift - 1), scale)
    if shift > 64:
        halves, is_inexact = high >> count - 64, (low | high << 128 - count) != 0
    else:
        halves, is_inexact = low >> count | high << 64 - count, low << 64 - count != 0
    result = halves >> 1 | (high >> count << 63 if shift <= 64 else np.uint64(0))
    return result + np.uint64(halves & 1 != 0 and (is_inexact or (is_odd if scale == 1 else result & 1 != 0)))


def _of_float(x: float, decimals: int, scale: Any, separator: int, plus: int, suffix: int) -> Any:
    """Write a float below 2**63 exactly, as the format `f` does. `scale` is ten to the number of decimals."""
    bits, whole = to_bits(abs(x)), np.uint64(abs(x))
    shift, fraction = 1075 - (bits >> 52), np.uint64(0)
    if 0 < shift < 128:  # or it is whole, or too small to show
        digits = np.uint64(bits & (1 << 52) - 1 | 1 << 52)
        fraction = _rounded(digits - (whole << np.uint64(shift)), shift, scale, bool(whole & 1))
    if fraction == scale:
        whole, fraction = whole + 1, np.uint64(0)
    result = blank(48, 0)
    at = _put(result, len(result), suffix) if suffix else len(result)
    for _ in range(decimals):
        at, fraction = _put(result, at, ord("0") + int(fraction % 10)), fraction // 10
    at = _put_digits(result, _put(result, at, ord(".")) if decimals else at, whole, 10, 0, separator)
    return _signed(result, at, to_bits(x) < 0, plus)


def fixed(x: float, spec: str, decimals: int, scale: Any, separator: int, plus: int, suffix: int) -> Any:
    """Format a float by `f`, or with a suffix by `%`. The spec says the same as the other parameters."""
    scaled = x * 100 if suffix else x
    if abs(scaled) < 2.0**63:
        return _of_float(scaled, decimals, scale, separator, plus, suffix)
    return in_python(format, str, x, spec)


def aligned(text: str, width: int, fill: int, align: int, prefix: int) -> Any:
    """Pad a field. With the alignment `=`, the fill goes after any sign, and after a prefix of that length."""
    room = max(width - len(text), 0)
    before = 0 if align == ord("<") else room >> 1 if align == ord("^") else room
    result = padded(text, before, room - before, fill)
    if align == ord("=") and room:
        head = prefix + (code_at(text, 0) in (ord("-"), ord("+"), ord(" ")))
        for k in range(head):
            set_code(result, room + k, fill)
        copy_into(result, 0, view(text, 0, head))
    return result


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
