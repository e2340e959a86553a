"""`bytes`, which are held as strings of one-byte characters are, and borrow their operations."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from hussar.frontend.registry import COUNT, ITEM, REGISTRY, Handler, NotApplicable
from hussar.frontend.site import Site, is_slice, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.library.keys import delegate
from hussar.library.numbers.representation import as_index
from hussar.library.primitives import primitive
from hussar.library.python.calls import call_python
from hussar.library.text.characters import any_text, as_bytes, as_text, code_at, is_utf8, narrow
from hussar.library.text.routines import strings
from hussar.library.text.strings import test_characters
from hussar.support.error_templates import ErrorTemplate
from hussar.types.core import BYTES, INT, NONE, STR, Bytes, OptionalOf, PyObject, Static, TupleOf, Type, text_type

_OUT_OF_RANGE = ErrorTemplate(IndexError, ("index out of range",))
_SEARCHES = "find rfind index rindex count"  # which also look for an int
_BORROWED: tuple[object, ...] = (
    *(COUNT, len, operator.truth, hash, operator.add, operator.mul, operator.lt, operator.le, operator.gt, operator.ge),
    *(".startswith()", ".endswith()", ".removeprefix()", ".removesuffix()", ".isascii()"),
    *(".center()", ".ljust()", ".rjust()", ".zfill()"),
)
_IN_PYTHON: dict[Type, str] = {
    STR: "hex",
    BYTES: "replace translate",
}
_TESTS = "isalnum isalpha isdigit islower isspace isupper"
_SPACES = b" \t\n\r\v\f"


def _on_bytes(*keys: object) -> Callable[[Handler], Handler]:
    return REGISTRY.register(*[(Bytes, key) for key in keys], takes_none=True)


def _as_string(site: Site, x: Operand) -> Operand:
    """Treat any bytes in the operand as a string, which must not reach Python."""
    x = site.present(x) if isinstance(x.type, OptionalOf) else x
    if isinstance(x.type, TupleOf):
        return pack([_as_string(site, item) for item in site.items(x)])
    if text_type(x.type) is STR:
        raise NotApplicable("Bytes and strings do not mix. Use .encode() or .decode().")
    if isinstance(x.type, Static) and isinstance(x.type.value, bytes):
        return Operand(Static(x.type.value.decode("latin-1")))
    return narrow(site, x) if x.type == BYTES else x


def _borrowed(key: object, site: Site, /, *operands: Operand) -> Operand:
    result = site.apply(key, *[_as_string(site, x) for x in operands])
    return as_bytes(site, result) if text_type(result.type) else result


def _search(key: object, site: Site, data: Operand, sought: Operand, /, *bounds: Operand) -> Operand:
    sought = site.present(sought)
    part = (
        _as_string(site, sought) if text_type(sought.type) else site.call_library(strings.byte, as_index(site, sought))
    )
    return site.apply(key, _as_string(site, data), part, *bounds)


@_on_bytes(ITEM)
def _item(site: Site, data: Operand, k: Operand) -> Operand:
    return code_at(site, narrow(site, as_text(site, _as_string(site, data))), k)  # type: ignore[no-any-return]


@_on_bytes(operator.getitem)
def _get(site: Site, data: Operand, index: Operand, /) -> Operand:
    if is_slice(index):
        return _borrowed(operator.getitem, site, data, index)
    bounds = as_index(site, site.present(index)), _borrowed(len, site, data)
    return _item(site, data, site.compute(INT, lambda e, k, n: e.checked(ops.INDEX, k, n, _OUT_OF_RANGE), *bounds))


def _compare(relation: object, site: Site, x: Operand, y: Operand, /) -> Operand:
    if any(isinstance(each.type, OptionalOf) for each in (x, y)):
        return delegate(relation, site, x, y)
    if text_type(x.type) is not text_type(y.type):
        return constant(relation is operator.ne)
    return _borrowed(relation, site, x, y)


def _by_python(name: str, result: Type, site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
    return call_python(site, getattr(bytes, name), operands, keywords, result, stores=False)


def _split(name: str, site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
    from hussar.library.python.typed_calls.lists import native_list

    return native_list(site, _by_python(name, PyObject(list), site, *operands, **keywords), BYTES, getattr(bytes, name))


def _strip(key: str, site: Site, data: Operand, characters: Operand | None = None, /) -> Operand:
    if characters and isinstance(characters.type, OptionalOf):
        return _by_python(key.strip(".()"), BYTES, site, data, characters)
    given = characters if characters and characters.type != NONE else None
    return _borrowed(key, site, data, given or Operand(Static(_SPACES)))


def _test(name: str, site: Site, data: Operand, /) -> Operand:
    """Run an `is` method. Only a test of case allows a byte beyond ASCII."""
    barred = "" if name in ("islower", "isupper") else None
    return test_characters(site, _as_string(site, data), lambda text: getattr(text.encode(), name)(), "", barred)


def _recase(first: str, site: Site, data: Operand, /) -> Operand:
    return as_bytes(site, site.call_library(strings.recased, any_text(site, data), Operand(NONE), constant(ord(first))))


@primitive
def _decoded(site: Site, text: Operand) -> Operand:
    return _by_python("decode", STR, site, as_bytes(site, text))


@_on_bytes(".decode()")
def _decode(site: Site, data: Operand, /, *options: Operand, **keywords: Operand) -> Operand:
    if not is_utf8(options, keywords):
        return _by_python("decode", STR, site, data, *options, **keywords)
    return site.call_library(strings.recoded, any_text(site, data), Operand(Static(_decoded)))


@REGISTRY.register(bytes)
def _bytes(site: Site, /, *operands: Operand) -> Operand:
    return call_python(site, bytes, operands, {}, BYTES, stores=False)


_on_bytes(int)(lambda site, *operands: call_python(site, int, operands, {}, INT, stores=False))
for _key in _BORROWED:
    _on_bytes(_key)(partial(_borrowed, _key))
for _key in (operator.contains, *[f".{name}()" for name in _SEARCHES.split()]):
    _on_bytes(_key)(partial(_search, _key))
for _key in (operator.eq, operator.ne):
    _on_bytes(_key)(partial(_compare, _key))
for _result, _names in _IN_PYTHON.items():
    for _name in _names.split():
        _on_bytes(f".{_name}()")(partial(_by_python, _name, _result))
for _key in (".strip()", ".lstrip()", ".rstrip()"):
    _on_bytes(_key)(partial(_strip, _key))
for _name in ("split", "rsplit"):
    _on_bytes(f".{_name}()")(partial(_split, _name))
for _name in _TESTS.split():
    _on_bytes(f".{_name}()")(partial(_test, _name))
_on_bytes(".upper()")(partial(_recase, "a"))
_on_bytes(".lower()")(partial(_recase, "A"))
