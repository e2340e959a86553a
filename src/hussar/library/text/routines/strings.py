"""The operators and methods of strings. What needs Unicode's tables is native for ASCII, and left to Python beyond."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from hussar.library.containers.slots import append_piece
from hussar.library.primitives import call_c, cast_like, item_at, magnitude, seldom
from hussar.library.text.characters import (
    LATIN,
    address,
    as_text,
    blank,
    claim,
    code_at,
    in_any_table,
    in_python,
    long_search,
    narrow,
    next_blank,
    set_code,
    shift,
    text_hash,
    view,
)

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LONG = 48
_WORD = 24  # characters, after which a scan for the end of a word is worth a call
_STRETCH = 256  # wide characters, which are compared for equality at once
_SHORT = 12  # characters, up to which a loop beats a call of the C library


def _occurs_at(text: str, at: int, part: str) -> bool:
    for k in range(len(part)):  # noqa: SIM110
        if code_at(text, at + k) != code_at(part, k):
            return False
    return True


def equal(x: str, y: str) -> bool:
    if len(x) != len(y):
        return False
    if shift(x) == shift(y):
        if address(x, 0) == address(y, 0):
            return True
        if len(x) > _SHORT:
            return bool(call_c("memcmp", address(x, 0), address(y, 0), len(x) << shift(x)) & 0xFFFFFFFF == 0)
    return _occurs_at(x, 0, y)


def _order_of_wide(x: str, y: str) -> int:
    shared, start = min(len(x), len(y)), 0
    while start + _STRETCH <= shared and equal(view(x, start, _STRETCH), view(y, start, _STRETCH)):
        start += _STRETCH
    for k in range(start, shared):
        if code_at(x, k) != code_at(y, k):
            return int(code_at(x, k) - code_at(y, k))
    return len(x) - len(y)


def order(x: str, y: str) -> int:
    """Compare two strings. The result is negative if the first is less, and zero if they are equal."""
    if shift(x) | shift(y):
        seldom()
        return _order_of_wide(x, y)
    shared, k = min(len(x), len(y)), 0
    while k < shared:
        if difference := int(code_at(narrow(x), k) - code_at(narrow(y), k)):
            return difference
        if k == _SHORT:
            return int(np.int32(call_c("memcmp", address(x, 0), address(y, 0), shared))) or len(x) - len(y)
        k += 1
    return len(x) - len(y)


def abbreviated(text: str) -> Any:
    """Pack the first characters in a signed word that is in their order. It ends at one that needs more than a byte."""
    word = np.int64(0)
    for k in range(min(len(text), 8)):
        code = code_at(text, k)
        word |= np.int64(min(code, 255)) << 56 - 8 * k
        if code >= 255:
            break
    return word ^ -(1 << 63)


def hashed(text: str) -> Any:
    """Hash a string for a dict. Python's own hash is quicker for a long string, and may be cached."""
    if len(text) > _LONG:
        return text_hash(text)
    state = _MIXER
    for k in range(len(text)):
        state = (state ^ magnitude(code_at(text, k))) * _MIXER
    return int((state ^ state >> 32) >> 1)


def copy_into(target: str, at: int, source: str) -> int:
    """Copy the source into the target, and return where it ends."""
    if len(source) == 1:
        set_code(target, at, code_at(source, 0))
    elif shift(target) == shift(source):
        call_c("memcpy", address(target, at), address(source, 0), len(source) << shift(source))
    else:
        call_c(
            "hussar.texts.convert", address(target, at), shift(target), address(source, 0), len(source), shift(source)
        )
    return at + len(source)


def added(x: str, y: str) -> Any:
    if len(x) == 0 and len(y) > _LONG:
        return y
    total = len(x) + len(y)
    if len(y) == 0 or (shift(y) <= shift(x) and claim(x, len(y))):
        result = view(x, 0, total)
    else:
        result = blank(total, max(shift(x), shift(y)), total >> 1)
        copy_into(result, 0, x)
    copy_into(result, len(x), y)
    return result


def repeated(text: str, times: int) -> Any:
    if times == 1:
        return text
    total = len(text) * max(times, 0)
    result = blank(total, shift(text))
    done = copy_into(result, 0, text) if total else 0
    while done < total:
        done = copy_into(result, done, view(result, 0, min(done, total - done)))
    return result


def stepped(text: str, start: int, length: int, step: int) -> Any:
    result = blank(length, shift(text))
    for k in range(length):
        if shift(text):
            set_code(result, k, code_at(text, np.int64(k) * step + start))
        else:
            set_code(narrow(result), k, code_at(narrow(text), np.int64(k) * step + start))
    return result


def join(separator: str, items: Any, /) -> Any:
    if len(items) == 1:
        return as_text(item_at(items, 0))
    total, widest = -len(separator), shift(separator)
    for item in items:
        total, widest = total + len(separator) + len(as_text(item)), max(widest, shift(as_text(item)))
    result, at = blank(max(total, 0), widest), -1
    for item in items:
        at = copy_into(result, 0 if at < 0 else copy_into(result, at, separator), as_text(item))
    return result


def character(code: int) -> Any:
    if 0 <= code < 256:
        return view(as_text(LATIN), code, 1)
    if not 0 <= code < 0x110000:
        raise ValueError("chr() arg not in range(0x110000)")
    result = blank(1, 1 + (code > 0xFFFF))
    set_code(result, 0, code)
    return result


def byte(code: int) -> Any:
    if not 0 <= code < 256:
        raise ValueError("byte must be in range(0, 256)")
    return view(as_text(LATIN), code, 1)


def _bounds(text: str, start: Any, end: Any) -> tuple[int, int]:
    """Resolve the bounds of a search. Unlike a slice's, the start may lie past the end."""
    length = len(text)
    first, last = 0 if start is None else operator.index(start), length if end is None else operator.index(end)
    return max(first + length, 0) if first < 0 else first, max(last + length, 0) if last < 0 else min(last, length)


def _place_of(text: str, found: Any) -> int:
    return int(found - address(text, 0)) if found else -1


def _search(text: str, part: str, start: int, end: int) -> int:
    if end - start > _SHORT and len(part) == 1 and shift(text) | shift(part) == 0:
        return _place_of(text, call_c("memchr", address(text, start), code_at(part, 0), end - start))
    last = end - len(part)
    near = last if last - start < _SHORT else start + 1
    for at in range(start, near + 1):
        if _occurs_at(text, at, part):
            return at
    return int(long_search(text, part, near + 1, end, 1)) if near < last else -1


def _search_back(text: str, part: str, start: int, end: int) -> int:
    if end - start > _SHORT and len(part):
        return int(long_search(text, part, start, end, -1))
    at = end - len(part)
    while at >= start:
        if _occurs_at(text, at, part):
            return at
        at -= 1
    return -1


def contains(text: str, part: str) -> bool:
    return _search(text, part, 0, len(text)) >= 0


def find(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    first, last = _bounds(text, start, end)
    return _search(text, as_text(part), first, last) if first <= last else -1


def rfind(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    return _search_back(text, as_text(part), *_bounds(text, start, end))


def _found(at: int) -> int:
    if at < 0:
        raise ValueError("substring not found")
    return at


def index(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    return _found(find(text, part, start, end))


def rindex(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    return _found(rfind(text, part, start, end))


def count(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    (at, last), part, total = _bounds(text, start, end), as_text(part), 0
    if len(part) == 0 or at > last:
        return max(last - at + 1, 0)
    end, middle = len(part) - 1, len(part) // 2
    a, b, c = code_at(part, 0), code_at(part, middle), code_at(part, end)
    if end == 0 or (end < 3 and a != c):  # so no two occurrences overlap, and the loop needs no branch
        for k in range(at, last - end):
            total += (code_at(text, k) == a) & (code_at(text, k + middle) == b) & (code_at(text, k + end) == c)
        return total
    while (at := _search(text, part, at, last)) >= 0:
        at, total = at + len(part), total + 1
    return total


def startswith(text: str, parts: Any, start: Any = None, end: Any = None, /) -> bool:
    first, last = _bounds(text, start, end)
    for part in parts if isinstance(parts, tuple) else (parts,):
        if last - first >= len(part) and _occurs_at(text, first, as_text(part)):
            return True
    return False


def endswith(text: str, parts: Any, start: Any = None, end: Any = None, /) -> bool:
    first, last = _bounds(text, start, end)
    for part in parts if isinstance(parts, tuple) else (parts,):
        if last - first >= len(part) and _occurs_at(text, last - len(part), as_text(part)):
            return True
    return False


def removeprefix(text: str, part: str, /) -> str:
    return text[len(as_text(part)) :] if startswith(text, part) else text


def removesuffix(text: str, part: str, /) -> str:
    return text[: len(text) - len(as_text(part))] if endswith(text, part) else text


def _is_space(code: int) -> bool:
    if code < 0x85:
        return code <= 32 and 0x1F0003E00 >> code & 1 == 1
    return 0x2000 <= code <= 0x200A or code in (0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)


def _is_among(code: int, characters: Any) -> bool:
    if characters is None:
        return _is_space(code)
    for k in range(len(characters)):  # noqa: SIM110
        if code_at(as_text(characters), k) == code:
            return True
    return False


def lstrip(text: str, characters: Any = None, /) -> Any:
    at = 0
    while at < len(text) and _is_among(code_at(text, at), characters):
        at += 1
    return view(text, at, len(text) - at)


def rstrip(text: str, characters: Any = None, /) -> Any:
    end = len(text)
    while end and _is_among(code_at(text, end - 1), characters):
        end -= 1
    return view(text, 0, end)


def strip(text: str, characters: Any = None, /) -> Any:
    return rstrip(lstrip(text, characters), characters)


def _separator(given: Any) -> Any:
    if len(as_text(given)) == 0:
        raise ValueError("empty separator")
    return as_text(given)


def split(text: str, /, sep: Any = None, maxsplit: int = -1) -> list[str]:
    pieces: list[str] = []
    at, length, most = 0, len(text), operator.index(maxsplit)
    if sep is None:
        while True:
            while at < length and _is_space(code_at(text, at)):
                at += 1
            if at == length:
                return pieces
            end = length if len(pieces) == most else at
            while end < length and not _is_space(code_at(text, end)):
                end = end + 1 if end - at < _WORD else next_blank(text, end + 1, ord(" "))
            append_piece(pieces, view(text, at, end - at))
            at = end
    separator = _separator(sep)
    while len(pieces) != most and (end := _search(text, separator, at, length)) >= 0:
        append_piece(pieces, view(text, at, end - at))
        at = end + len(separator)
    append_piece(pieces, view(text, at, length - at))
    return pieces


def rsplit(text: str, /, sep: Any = None, maxsplit: int = -1) -> list[str]:
    pieces: list[str] = []
    most = operator.index(maxsplit)
    if sep is None:
        while text := rstrip(text):
            at = 0 if len(pieces) == most else len(text)
            while at and not _is_space(code_at(text, at - 1)):
                at -= 1
            append_piece(pieces, view(text, at, len(text) - at))
            text = view(text, 0, at)
    else:
        separator = _separator(sep)
        while len(pieces) != most and (at := _search_back(text, separator, 0, len(text))) >= 0:
            append_piece(pieces, text[at + len(separator) :])
            text = view(text, 0, at)
        append_piece(pieces, text)
    pieces.reverse()
    return pieces


def splitlines(text: str, /, keepends: bool = False) -> list[str]:
    lines: list[str] = []
    at = start = 0
    while (at := next_blank(text, at, 30)) < len(text):
        code, end = code_at(text, at), at
        at += 1
        if (10 <= code <= 13 or 28 <= code <= 30) if code < 0x85 else code in (0x85, 0x2028, 0x2029):
            at += code == 13 and at < len(text) and code_at(text, at) == 10
            append_piece(lines, view(text, start, (at if keepends else end) - start))
            start = at
    if start < at:
        append_piece(lines, text[start:])
    return lines


def partition(text: str, sep: str, /) -> tuple[str, str, str]:
    at = _search(text, _separator(sep), 0, len(text))
    return (text, "", "") if at < 0 else (text[:at], sep, text[at + len(sep) :])


def rpartition(text: str, sep: str, /) -> tuple[str, str, str]:
    at = _search_back(text, _separator(sep), 0, len(text))
    return ("", "", text) if at < 0 else (text[:at], sep, text[at + len(sep) :])


def replace(text: str, old: str, new: str, most: int = -1, /) -> Any:
    old, new, most = as_text(old), as_text(new), operator.index(most)
    if len(old) == 0:
        return in_python("replace", str, text, old, new, most)
    times = count(text, old) if most < 0 else min(count(text, old), most)
    if times == 0:
        return text
    result, at, done = blank(len(text) + times * (len(new) - len(old)), max(shift(text), shift(new))), 0, 0
    for _ in range(times):
        found = _search(text, old, at, len(text))
        at, done = found + len(old), copy_into(result, copy_into(result, done, view(text, at, found - at)), new)
    copy_into(result, done, text[at:])
    return result


def isascii(text: str, /) -> bool:
    if shift(text):
        return all(code_at(text, k) < 128 for k in range(len(text)))
    bits = np.uint8(0)
    for k in range(len(text)):
        bits |= cast_like(np.int64(code_at(narrow(text), k)), bits)
    return bool(bits < 128)


def _is_in(code: int, mask: tuple[Any, Any]) -> Any:
    """Test whether a code below 128 is in a mask."""
    return (mask[0] if code < 64 else mask[1]) >> cast_like(code & 63, mask[0]) & 1


def passes(text: str, all_in: tuple[Any, Any], some_in: tuple[Any, Any], wanted: Any, barred: Any) -> Any:
    """Run an `is` method, by masks of the ASCII characters that it allows and of those that it needs one of.

    Another character counts if it is in a table that is `wanted`. It is allowed then, or if tables are `barred` and it
    is in none of those.
    """
    found = False
    for k in range(len(text)):
        code = code_at(text, k)
        if code < 128:
            is_allowed, counts = bool(_is_in(code, all_in)), bool(_is_in(code, some_in))
        else:
            counts = in_any_table(wanted, code)
            is_allowed = counts if barred is None else not in_any_table(barred, code)
        if not is_allowed:
            return False
        found |= counts
    return found


def recased(text: str, name: Any, first: int) -> Any:
    """Run `upper` or `lower`. `first` is the first of the letters that change. Bytes have None for its name."""
    if len(text) == 1 and (code := code_at(text, 0)) < 128:
        return view(as_text(LATIN), code ^ 32 if first <= code < first + 26 else code, 1)
    if name is not None and (shift(text) or not isascii(text)):
        return in_python(name, str, text)
    result, start = blank(len(text), 0), cast_like(np.int64(first), np.uint8(0))
    for k in range(len(text)):
        code = cast_like(np.int64(code_at(narrow(text), k)), start)
        set_code(result, k, int(code ^ np.uint8(32) if code - start < 26 else code))
    return result


def padded(text: str, before: int, after: int, fill: int) -> Any:
    if before <= 0 and after <= 0:
        return text
    result = blank(before + len(text) + after, max(shift(text), (fill > 0xFF) + (fill > 0xFFFF)))
    for k in range(before + after):
        set_code(result, k if k < before else k + len(text), fill)
    copy_into(result, before, text)
    return result


def _room(text: str, width: Any, fill: Any) -> int:
    room = max(operator.index(width), len(text)) - len(text)
    if len(as_text(fill)) != 1:
        raise TypeError("The fill character must be exactly one character long")
    return room


def ljust(text: str, width: int, fill: str = " ", /) -> Any:
    return padded(text, 0, _room(text, width, fill), code_at(as_text(fill), 0))


def rjust(text: str, width: int, fill: str = " ", /) -> Any:
    return padded(text, _room(text, width, fill), 0, code_at(as_text(fill), 0))


def center(text: str, width: int, fill: str = " ", /) -> Any:
    room = _room(text, width, fill)
    before = (room >> 1) + (room & operator.index(width) & 1)
    return padded(text, before, room - before, code_at(as_text(fill), 0))


def zfill(text: str, width: int, /) -> Any:
    room = _room(text, width, "0")
    result = padded(text, room, 0, ord("0"))
    if room and len(text) and (sign := code_at(text, 0)) in (ord("+"), ord("-")):
        set_code(result, 0, sign)
        set_code(result, room, ord("0"))
    return result


def recoded(text: str, by_python: Any) -> Any:
    """Encode or decode as UTF-8. ASCII stays where it is."""
    return text if shift(text) == 0 and isascii(text) else by_python(text)
