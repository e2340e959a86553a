"""Formats integers, floats and strings natively, where the spec is a constant and asks for nothing unusual."""

from __future__ import annotations

import operator
import re

import numpy as np

from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir.types import I64
from hussar.library.text.characters import as_text
from hussar.library.text.routines import numerals
from hussar.types.core import FLOAT, NONE, Number, Static, is_text
from hussar.types.unsigned import UINT

_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ])?(?P<prefix>#)?(?P<zero>0)?(?P<width>[0-9]{1,6})?"
    r"(?P<separator>[,_])?(?:\.(?P<precision>[0-9]{1,6}))?(?P<kind>[a-zA-Z%])?",
    re.DOTALL,
)
_BASES = {"": 10, "d": 10, "b": 2, "o": 8, "x": 16, "X": 16}
_MOST_DECIMALS = 19  # as ten to that power fits in a word
_DECIMAL_ROOM, _BINARY_ROOM = 29, 82  # for the digits of a word in groups, a sign, and a prefix or a point and a suffix


def _constants(*details: str | int) -> list[Operand]:
    """Give each character as its code, which is 0 for none."""
    return [constant(ord(each or "\0") if isinstance(each, str) else each) for each in details]


def formatted(site: Site, x: Operand, spec: str) -> Operand | None:
    """Format a value, or return None if that is for Python."""
    x = site.apply(np.uint64, x) if x.type is UINT else x
    number = x.type if isinstance(x.type, Number) and x.type.kind in ("int", "uint", "float") else None
    if not (number or is_text(x.type)) or not (match := _SPEC.fullmatch(spec)):
        return None
    try:
        format(number.scalar_class(0) if number else "", spec)
    except (TypeError, ValueError):
        return None
    parts = match.groupdict("")
    parts["fill"] = parts["fill"] or parts["zero"] or " "
    return _numeral(site, x, number, parts, spec) if number else _string(site, as_text(site, x), parts)


def _string(site: Site, text: Operand, parts: dict[str, str]) -> Operand:
    if parts["precision"]:
        bounds = pack([Operand(NONE), constant(int(parts["precision"])), Operand(NONE)], slice)
        text = site.apply(operator.getitem, text, bounds)
    if not parts["width"]:
        return text
    field = _constants(int(parts["width"]), parts["fill"], parts["align"] or "<")
    return site.call_library(numerals.aligned, text, *field)


def _numeral(site: Site, x: Operand, number: Number, parts: dict[str, str], spec: str) -> Operand | None:
    letter, separator, fill, width = parts["kind"], parts["separator"], parts["fill"], int(parts["width"] or 0)
    align, plus = parts["align"] or ("=" if parts["zero"] else ">"), parts["sign"].strip("-")
    if not fill.isascii() or ((fill, align) == ("0", "=") and separator):  # such zeros would be grouped too
        return None
    base = _BASES.get(letter, 10)
    prefix = letter if parts["prefix"] and base != 10 else ""
    field = pack(_constants(width, fill, align, 2 * len(prefix))) if width else Operand(NONE)
    if number.kind != "float" and letter in _BASES:
        details = pack(_constants(base, "A" if letter == "X" else "a", separator, prefix))
        room = max(_DECIMAL_ROOM if base == 10 else _BINARY_ROOM, width)
        return site.call_library(numerals.of_integer, x, *_constants(room, plus), details, field)
    decimals = int(parts["precision"] or 6)
    if letter not in ("f", "%") or parts["prefix"] or decimals > _MOST_DECIMALS:
        return None
    details = pack(_constants(decimals, I64.wrap(10**decimals), separator, letter.strip("f")))
    room = max(_DECIMAL_ROOM + decimals, width)
    rest = details, field, as_text(site, Operand(Static(spec)))
    return site.call_library(numerals.of_float, site.convert(x, FLOAT), *_constants(room, plus), *rest)
