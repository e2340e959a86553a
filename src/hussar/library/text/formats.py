"""Formats integers, floats and strings natively, where the spec is a constant and asks for nothing unusual."""

from __future__ import annotations

import operator
import re
from typing import Any

import numpy as np

from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.library.text.characters import as_text
from hussar.library.text.routines import numerals
from hussar.types.core import FLOAT, NONE, UINT64, Constant, Number, Static, is_text
from hussar.types.unsigned import UINT

_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ])?(?P<prefix>#)?(?P<zero>0)?(?P<width>[0-9]{1,6})?"
    r"(?P<separator>[,_])?(?:\.(?P<precision>[0-9]{1,6}))?(?P<kind>[a-zA-Z%])?",
    re.DOTALL,
)
_BASES = {"": 10, "d": 10, "b": 2, "o": 8, "x": 16, "X": 16}


def _call(site: Site, routine: Any, x: Operand, *details: Operand | str | int) -> Operand:
    """Call a routine, with its code for each character. That of no character is 0."""
    numbers = [ord(each or "\0") if isinstance(each, str) else each for each in details]
    return site.call_library(routine, x, *[constant(each) if isinstance(each, int) else each for each in numbers])


def formatted(site: Site, x: Operand, spec: str) -> Operand | None:
    """Format a value, or return None if that is for Python."""
    x = site.apply(np.uint64, x) if x.type is UINT else x
    kind = "str" if is_text(x.type) else x.type.kind if isinstance(x.type, Number) else ""
    if kind not in ("str", "int", "uint", "float") or not (match := _SPEC.fullmatch(spec)):
        return None
    try:
        format("" if kind == "str" else x.type.scalar_class(0), spec)  # type: ignore[attr-defined]
    except (TypeError, ValueError):
        return None
    parts = match.groupdict("")
    fill = parts["fill"] or parts["zero"] or " "
    align = parts["align"] or ("<" if kind == "str" else "=" if parts["zero"] else ">")
    if (fill, align) == ("0", "=") and parts["separator"]:  # the zeros would be grouped too
        return None
    text = _cut(site, x, parts) if kind == "str" else _numeral(site, x, kind, parts)
    if not (text and parts["width"]):
        return text
    return _call(site, numerals.aligned, text, int(parts["width"]), fill, align, 2 * _has_prefix(parts))


def _cut(site: Site, text: Operand, parts: dict[str, str]) -> Operand:
    if not parts["precision"]:
        return as_text(site, text)  # type: ignore[no-any-return]
    bounds = pack([Operand(NONE), constant(int(parts["precision"])), Operand(NONE)], slice)
    return site.apply(operator.getitem, as_text(site, text), bounds)


def _has_prefix(parts: dict[str, str]) -> bool:
    return bool(parts["prefix"]) and _BASES.get(parts["kind"], 10) != 10


def _numeral(site: Site, x: Operand, kind: str, parts: dict[str, str]) -> Operand | None:
    letter, separator, plus = parts["kind"], parts["separator"], parts["sign"].strip("-")
    if kind != "float" and letter in _BASES:
        ten, prefix = "A" if letter == "X" else "a", letter if _has_prefix(parts) else ""
        return _call(site, numerals.of_integer, x, _BASES[letter], ten, separator, prefix, plus)
    decimals = int(parts["precision"] or 6)
    if letter not in ("f", "%") or parts["prefix"] or decimals > numerals.MOST_DECIMALS:
        return None
    bare, scale = Operand(Static(f"{plus}{separator}.{decimals}{letter}")), Operand(Constant(UINT64, 10**decimals))
    details = as_text(site, bare), decimals, scale, separator, plus, letter.strip("f")
    return _call(site, numerals.fixed, site.convert(x, FLOAT), *details)
