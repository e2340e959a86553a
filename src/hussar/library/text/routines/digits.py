"""Writes numerals, of which work the process has one copy.

Each is written backward from an address that has enough room before it, and the result is the address of its start.
A character is given by its code, which is 0 for none.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.library.primitives import Word, call_c, cast_like, from_bits, high_product
from hussar.library.text.characters import code_at, from_words, set_code


def _put(at: Word, code: Word) -> Word:
    set_code(from_words(at - 1, 1, 0), 0, int(code))
    return at - 1


def _put_if_any(at: Word, code: Word) -> Word:
    return _put(at, code) if code else at


def _put_digits(at: Word, rest: Any, base: Word, ten: Word, separator: Word) -> Word:
    """Write at least one digit. `ten` is the letter for that digit."""
    group, bits = 0, np.uint64(1 if base == 2 else 3 if base == 8 else 4)
    while True:
        higher = rest // 10 if base == 10 else rest >> bits
        digit, rest = np.int64(rest - higher * np.uint64(base)), higher
        at = _put(at, digit + (ord("0") if digit < 10 else ten - 10))
        if not rest:
            return at
        if separator and (group := group + 1) == (3 if base == 10 else 4):
            at, group = _put(at, separator), 0


def integer(at: Word, magnitude: Word, sign: Word, base: Word, ten: Word, separator: Word, prefix: Word) -> Word:
    """Write an integer. `prefix` is the letter after a leading zero."""
    at = _put_digits(at, np.uint64(magnitude), base, ten, separator)
    return _put_if_any(_put(_put(at, prefix), ord("0")) if prefix else at, sign)


def _rounded(fraction: Any, shift: int, scale: Any, is_odd: bool) -> Any:
    """Round `fraction * scale / 2**shift` to the nearest, or to even. If the scale is 1, `is_odd` tells the parity."""
    high, low, count = high_product(fraction, scale), fraction * scale, cast_like(np.int64(shift - 1), scale)
    if shift > 64:
        halves, is_inexact = high >> count - 64, (low | high << 128 - count) != 0
    else:
        halves, is_inexact = low >> count | high << 64 - count, low << 64 - count != 0
    result = halves >> 1 | (high >> count << 63 if shift <= 64 else np.uint64(0))
    return result + np.uint64(halves & 1 != 0 and (is_inexact or (is_odd if scale == 1 else result & 1 != 0)))


def fixed(at: Word, bits: Word, sign: Word, decimals: Word, scale: Word, separator: Word, suffix: Word) -> Word:
    """Write exactly the float from 0 to 2**63 that has these bits. `scale` is ten to the number of decimals."""
    whole, shift, fraction = np.uint64(np.float64(from_bits(bits))), 1075 - (bits >> 52), np.uint64(0)
    if 0 < shift < 128:  # or it is whole, or too small to show
        digits = np.uint64(bits & (1 << 52) - 1 | 1 << 52)
        fraction = _rounded(digits - (whole << np.uint64(shift)), shift, np.uint64(scale), bool(whole & 1))
    if fraction == np.uint64(scale):
        whole, fraction = whole + 1, np.uint64(0)
    at = _put_if_any(at, suffix)
    for _ in range(decimals):
        at, fraction = _put(at, ord("0") + np.int64(fraction % 10)), fraction // 10
    return _put_if_any(_put_digits(_put(at, ord(".")) if decimals else at, whole, 10, 0, separator), sign)


def pad(start: Word, end: Word, width: Word, fill: Word, align: Word, prefix: Word) -> Word:
    """Widen a numeral to a field. With the alignment `=`, the fill follows any sign and a prefix of that length."""
    room, first = max(width - (end - start), 0), code_at(from_words(start, 1, 0), 0)
    if align == ord("="):
        head = prefix + (first in (ord("-"), ord("+"), ord(" ")))
        call_c("memmove", start - room, start, head)
        call_c("memset", start - room + head, fill, room)
        return start - room
    after = room if align == ord("<") else room - (room >> 1) if align == ord("^") else 0
    call_c("memmove", start - after, start, end - start)
    call_c("memset", end - after, fill, after)
    return call_c("memset", start - room, fill, room - after)
