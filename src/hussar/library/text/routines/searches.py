"""Searches of long strings, of which the process has one copy.

A scan tests a stretch of places at a time, in a loop that has no exit and so is vectorised. The stretches grow until
one has a hit, and then shrink. It is compiled for each width of character.

A search for a part scans for its first and last characters, and compares the rest where both fit.
If that comes to cost more than the scan, a rolling hash takes over, so the time is linear.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.library.primitives import Word, cast_like
from hussar.library.text.characters import code_at, from_words, unit_at, view

_BASE = 0x5851F42D4C957F2D
_FEW, _LONGEST = 16, 4096  # places that are tested one by one, and in one stretch


def _scan(text: str, unit: Any, start: Word, end: Word, step: Word, test: Any, details: Any) -> Word:
    """Return the first place between the bounds that passes the test, or the last if the step is -1, or else -1."""
    length, longest = np.int64(_FEW), np.int64(_LONGEST)
    while start < end:
        length = min(length, end - start)
        low, passed = start if step > 0 else end - length, cast_like(np.int64(0), unit)
        if length <= _FEW:
            for k in range(length):
                if test(text, unit, at := low + k if step > 0 else end - 1 - k, details):
                    return at
        else:
            for k in range(length):
                passed |= cast_like(test(text, unit, low + k, details), unit)
        if passed:
            length = longest = max(length >> 2, np.int64(_FEW))
        else:
            start, end = (start + length, end) if step > 0 else (start, low)
            length = min(4 * length, longest)
    return np.int64(-1)


def _scan_at_width(data: Word, shift: Word, start: Word, end: Word, step: Word, test: Any, details: Any) -> Word:
    if shift == 0:
        return _scan(from_words(data, end, 0), np.uint8(0), start, end, step, test, details)
    if shift == 1:
        return _scan(from_words(data, end, 1), np.uint16(0), start, end, step, test, details)
    return _scan(from_words(data, end, 2), np.uint32(0), start, end, step, test, details)


def _has_ends(text: str, unit: Any, at: Word, ends: Any) -> Any:
    first, last, gap = ends
    starts = unit_at(text, at, unit) == cast_like(first, unit)
    return starts & (unit_at(text, at + gap, unit) == cast_like(last, unit))


def _may_be_blank(text: str, unit: Any, at: Word, highest: Word) -> Any:
    code = unit_at(text, at, unit)
    found = (code <= cast_like(highest, unit)) | (code == 0x85) | (code == 0xA0)
    if isinstance(unit, np.uint8):
        return found
    return found | (code == 0x1680) | (code - 0x2000 < 0x60) | (code == 0x3000)


def blank(data: Word, length: Word, shift: Word, start: Word, highest: Word) -> Word:
    at = _scan_at_width(data, shift, start, length, np.int64(1), _may_be_blank, highest)
    return length if at < 0 else at


def _rolling(text: str, part: str, step: Word) -> Word:
    """Search by Rabin and Karp's method, from the start or from the end. Return -1 if the part does not occur."""
    length, count = np.int64(len(text)), np.int64(len(part))
    first, part_first = (np.int64(0), np.int64(0)) if step > 0 else (length - 1, count - 1)
    wanted, window, weight = np.int64(0), np.int64(0), np.int64(1)
    for k in range(count if count <= length else 0):
        wanted = wanted * _BASE + code_at(part, part_first + k * step)
        weight *= _BASE
    for k in range(length if count <= length else 0):
        window = window * _BASE + code_at(text, first + k * step)
        if k >= count:
            window -= weight * code_at(text, first + (k - count) * step)
        if k >= count - 1 and window == wanted:
            at, same = k - count + 1 if step > 0 else first - k, 0
            while same < count and code_at(text, at + same) == code_at(part, same):
                same += 1
            if same == count:
                return at
    return -1


def search(data: Word, length: Word, shift: Word, part_data: Word, count: Word, part_shift: Word, step: Word) -> Word:
    """Search for a part that is not empty, from the start or from the end. Return -1 if it does not occur."""
    text, part = from_words(data, length, shift), from_words(part_data, count, part_shift)
    ends = np.int64(code_at(part, 0)), np.int64(code_at(part, count - 1)), count - 1
    start, end, compared = np.int64(0), length - count + 1, np.int64(0)
    while (at := _scan_at_width(data, shift, start, end, step, _has_ends, ends)) >= 0:
        same = np.int64(0)
        while same < count and code_at(text, at + same) == code_at(part, same):
            same += 1
        if same == count:
            return at
        start, end = (at + 1, end) if step > 0 else (start, at)
        compared += same
        if compared > 2 * (length - (end - start)) + _FEW * _FEW:
            at = np.int64(_rolling(view(text, start, end - start + count - 1), part, step))
            return at if at < 0 else start + at
    return at
