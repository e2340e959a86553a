"""Strings: indexing, operators and conversions, and which routine or method of Python's each method is."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.strings import Text
from hussar.frontend.registry import COUNT, ITEM, REGISTRY, Handler, NotApplicable
from hussar.frontend.site import Site, is_slice, number_of, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.containers.lists import by_routine, span
from hussar.library.keys import delegate
from hussar.library.numbers.representation import as_index
from hussar.library.primitives import primitive
from hussar.library.python.calls import call_python
from hussar.library.text.characters import (
    any_text,
    as_bytes,
    as_text,
    code_at,
    is_utf8,
    length,
    literal,
    read,
    text_hash,
    view,
)
from hussar.library.text.routines import numerals, strings
from hussar.support.error_templates import ErrorTemplate
from hussar.types.containers import ListOf
from hussar.types.core import (
    BOOL,
    BYTES,
    INT,
    NONE,
    STR,
    UINT64,
    Constant,
    OptionalOf,
    Static,
    Str,
    TupleOf,
    Type,
    is_text,
)

_OUT_OF_RANGE = ErrorTemplate(IndexError, ("string index out of range",))
_NO_CHARACTER = ErrorTemplate(TypeError, ("ord() expected a character, but string of length {0} found",), (INT,))
_WRITTEN_OUT = 16  # the most characters of a constant that are compared one by one
_NATIVE = (
    "find rfind index rindex count startswith endswith removeprefix removesuffix strip lstrip rstrip "
    "split rsplit splitlines partition rpartition replace isascii ljust rjust center zfill"
)
_IN_PYTHON: dict[Type, str] = {
    STR: "capitalize casefold expandtabs format swapcase title",
    BOOL: "isidentifier isprintable istitle",
}
# Beyond ASCII, CPython's tables of the characters that each test needs one of, and of those that it bars if not all.
_TESTS = {
    "isalnum": ("Alpha DecimalDigit Digit Numeric", None),
    "isalpha": ("Alpha", None),
    "isdecimal": ("DecimalDigit", None),
    "isdigit": ("Digit", None),
    "islower": ("Lowercase", "Uppercase Titlecase"),
    "isnumeric": ("Numeric", None),
    "isspace": ("Whitespace", None),
    "isupper": ("Uppercase", "Lowercase Titlecase"),
}


def _on_strings(*keys: object) -> Callable[[Handler], Handler]:
    """Register a handler for strings. A method is also registered as a function, as in `key=str.lower`."""
    unbound = [getattr(str, key[1:-2]) for key in keys if isinstance(key, str) and key.endswith("()")]
    return REGISTRY.register(*[(Str, key) for key in (*keys, *unbound)], takes_none=True)


_on_strings(COUNT, len)(length)


@_on_strings(operator.truth)
def _truth(site: Site, text: Operand, /) -> Operand:
    return site.convert(length(site, text), BOOL)


@_on_strings(ITEM)
def _item(site: Site, text: Operand, k: Operand) -> Operand:
    character: Operand = view(site, as_text(site, text), k, constant(1))
    site.characters.add(character)
    return character


@_on_strings(operator.getitem)
def _get(site: Site, text: Operand, index: Operand, /) -> Operand:
    if not is_slice(index):
        bounds = as_index(site, site.present(index)), length(site, text)
        return _item(site, text, site.compute(INT, lambda e, k, n: e.checked(ops.INDEX, k, n, _OUT_OF_RANGE), *bounds))
    start, count, step = span(site, length(site, text), index)
    given = site.items(index)[2]
    if given.type == NONE or value_of(given) == 1:
        return view(site, as_text(site, text), start, count)  # type: ignore[no-any-return]
    return site.call_library(strings.stepped, as_text(site, text), start, count, step)


def _equals_constant(constant: str, e: Emitter, s: Text) -> Value:
    def alike() -> list[Value]:
        return [e.all_of([e.fold(ops.EQ, read(e, s, e.word(k)), ord(each)) for k, each in enumerate(constant)])]

    return e.either(e.fold(ops.EQ, s[1], len(constant)), alike, lambda: [e.any_of([])])[0]


def _is_character(site: Site, text: Operand) -> bool:
    return text in site.characters or len(literal(text) or "") == 1


def _code(site: Site, character: Operand) -> Operand:
    given = literal(character)
    return constant(ord(given)) if given else code_at(site, character, constant(0))


def _equal(site: Site, x: Operand, y: Operand) -> Operand:
    if not (is_text(x.type) and is_text(y.type)):
        if any(isinstance(each.type, Static) and isinstance(each.type.value, np.dtype) for each in (x, y)):
            raise NotApplicable("The string must be a constant.")
        return constant(False)
    x, y = (x, y) if x.type == STR else (y, x)
    if (given := literal(y)) is not None and len(given) <= _WRITTEN_OUT:
        return site.compute(BOOL, partial(_equals_constant, given), x)
    return site.call_library(strings.equal, x, as_text(site, y))


def _compare(relation: Callable[[Any, Any], Any], site: Site, x: Operand, y: Operand, /) -> Operand:
    equality = relation in (operator.eq, operator.ne)
    types = x.type, y.type
    if equality and (all(isinstance(t, Static) for t in types) or any(isinstance(t, OptionalOf) for t in types)):
        return delegate(relation, site, x, y)
    if _is_character(site, x) and _is_character(site, y):
        return site.apply(relation, _code(site, x), _code(site, y))
    if equality:
        return _equal(site, x, y) if relation is operator.eq else site.apply(operator.not_, _equal(site, x, y))
    return site.apply(relation, site.call_library(strings.order, as_text(site, x), as_text(site, y)), constant(0))


@_on_strings(operator.contains)
def _contains(site: Site, text: Operand, part: Operand, /) -> Operand:
    given, sought = literal(text), literal(part)
    if given is not None and sought is not None:
        return constant(sought in given)
    if given is not None and len(given) <= _WRITTEN_OUT and _is_character(site, part):
        return site.apply(operator.contains, pack([constant(ord(each)) for each in given]), _code(site, part))
    return site.call_library(strings.contains, as_text(site, text), as_text(site, part))


@_on_strings(hash)
def _hash(site: Site, text: Operand, /) -> Operand:
    return text_hash(site, as_text(site, text))  # type: ignore[no-any-return]


@_on_strings(operator.add)
def _add(site: Site, x: Operand, y: Operand, /) -> Operand:
    return site.call_library(strings.added, as_text(site, x), as_text(site, y))


@_on_strings(operator.mul)
def _multiply(site: Site, x: Operand, y: Operand, /) -> Operand:
    text, times = (x, y) if is_text(x.type) else (y, x)
    return site.call_library(strings.repeated, as_text(site, text), as_index(site, site.present(times)))


@_on_strings(operator.mod)
def _interpolate(site: Site, template: Operand, values: Operand, /) -> Operand:
    return call_python(site, operator.mod, [as_text(site, template), values], {}, STR, stores=False)


@REGISTRY.register(ord)
def _ord(site: Site, text: Operand, /) -> Operand:
    if not _is_character(site, text):
        text = as_text(site, text)
        site.compute(NONE, lambda e, s: e.require(e.fold(ops.EQ, s[1], 1), _NO_CHARACTER, s[1]), text)
    return _code(site, text)


def _folded(cls: type[int | float], text: Operand) -> Operand | None:
    """Return the number that a constant spells. If it spells none, the error waits until the conversion runs."""
    try:
        return None if (given := literal(text)) is None else constant(cls(given))
    except ValueError:
        return None


@_on_strings(int)
def _int(site: Site, text: Operand, /, base: Operand | None = None) -> Operand:
    if base is None:
        return _folded(int, text) or site.call_library(numerals.to_int, as_text(site, text), Operand(NONE))
    if number_of(base := site.present(base)) is INT:
        return site.call_library(numerals.to_int, as_text(site, text), base)
    return call_python(site, int, [text, base], {}, INT, stores=False)


@_on_strings(float)
def _float(site: Site, text: Operand, /) -> Operand:
    return _folded(float, text) or site.call_library(numerals.to_float, as_text(site, text))


@_on_strings(".join()")
def _join(site: Site, separator: Operand, items: Operand, /) -> Operand:
    """Join strings. The routine reads the items twice, so any that can be read only once are listed first."""
    items = site.unwrapped(site.present(items))
    if not isinstance(items.type, ListOf | TupleOf) and not is_text(items.type):
        items = site.apply(list, items)
    return site.call_library(strings.join, as_text(site, separator), items)


def _by_routine(name: str, site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
    """Call the named routine. Constants become run-time strings, so that one specialisation does for all."""
    operands = tuple([as_text(site, x) if is_text(x.type) else x for x in operands])
    return by_routine(getattr(strings, name))(site, *operands, **keywords)


def _by_python(name: str, result: Type, site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
    return call_python(site, getattr(str, name), operands, keywords, result, stores=False)


def _mask(test: Callable[[str], bool]) -> Operand:
    bits = sum(test(chr(code)) << code for code in range(128))
    return pack([Operand(Constant(UINT64, half)) for half in divmod(bits, 1 << 64)[::-1]])


def test_characters(site: Site, text: Operand, test: Callable[[str], bool], wanted: str, barred: str | None) -> Operand:
    passing = next(filter(test, "aA0 "))
    masks = _mask(lambda each: test(passing + each)), _mask(test)
    return site.call_library(strings.passes, as_text(site, text), *masks, *map(Operand, map(Static, (wanted, barred))))


def _test(name: str, site: Site, text: Operand, /) -> Operand:
    return test_characters(site, text, getattr(str, name), *_TESTS[name])


@primitive
def _encoded(site: Site, text: Operand) -> Operand:
    return any_text(site, _by_python("encode", BYTES, site, text))


@_on_strings(".encode()")
def _encode(site: Site, text: Operand, /, *options: Operand, **keywords: Operand) -> Operand:
    if not is_utf8(options, keywords):
        return _by_python("encode", BYTES, site, text, *options, **keywords)
    return as_bytes(site, site.call_library(strings.recoded, as_text(site, text), Operand(Static(_encoded))))


def _recase(name: str, first: str, site: Site, text: Operand, /) -> Operand:
    return site.call_library(strings.recased, as_text(site, text), Operand(Static(name)), constant(ord(first)))


for _relation in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
    _on_strings(_relation)(partial(_compare, _relation))
for _name in _NATIVE.split():
    _on_strings(f".{_name}()")(partial(_by_routine, _name))
for _result, _names in _IN_PYTHON.items():
    for _name in _names.split():
        _on_strings(f".{_name}()")(partial(_by_python, _name, _result))
for _name in _TESTS:
    _on_strings(f".{_name}()")(partial(_test, _name))
_on_strings(".upper()")(partial(_recase, "upper", "a"))
_on_strings(".lower()")(partial(_recase, "lower", "A"))
