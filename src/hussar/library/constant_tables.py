"""Long tuples of constants, which are kept as tables. So their lengths do not show in the code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.objects import byte_order
from hussar.frontend.emitting.strings import constant_text
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.ir.function import Access, Value
from hussar.library.primitives import primitive
from hussar.library.python.calls import call_python
from hussar.types.core import BOOL, FLOAT, INT, STR, Constant, Number, Static, TupleOf, is_text
from hussar.types.semantics import fits

_CONSTANTS = Access("constants")


def _number_of_all(type: TupleOf) -> Number | None:
    """Return the one type of real number that all the items are constants of, if there is one."""
    number = getattr(type.items[0], "number", None)
    if not number or number.kind == "complex":
        return None
    alike = all(isinstance(x, Constant) and x.number is number and fits(x.value, number) for x in type.items)
    return number if alike else None


def _values(type: TupleOf) -> list[Any]:
    return [item.value for item in type.items if isinstance(item, Constant | Static)]


def _load(site: Site, values: Sequence[Any], number: Number, k: Operand) -> Operand:
    table = np.array(values, byte_order() + np.dtype(number.name).str[1:]).tobytes()

    def emit(e: Emitter, k: Value) -> object:
        address = e.offset(constant_text(e, table)[0], [k], [e.word(number.dtype.size)])
        return storage(number.dtype).load(e, address, _CONSTANTS)

    return site.compute(number, emit, k)


def table_item(site: Site, type: TupleOf, k: Operand) -> Operand | None:
    """Take the kth item, which must exist, or return None if the tuple makes no table."""
    number = _number_of_all(type)
    return _load(site, _values(type), number, k) if number else None


@primitive
def _sorted_item(site: Site, values: Operand, k: Operand) -> Operand:
    assert isinstance(values.type, Static)
    return _load(site, values.type.value, INT, k)


def tabulated(values: Sequence[float]) -> Callable[..., Any]:
    """Make a primitive that gives the kth of these floats, which must exist."""
    return primitive(lambda site, k: _load(site, values, FLOAT, site.convert(k, INT)))


def _bisected(values: Any, count: int, x: int) -> bool:
    low = np.int64(0)
    while count > 1:
        half = count >> 1
        low += half * (_sorted_item(values, low + half) <= x)
        count -= half
    return bool(_sorted_item(values, low) == x)


def table_contains(site: Site, type: TupleOf, x: Operand) -> Operand | None:
    """Test whether a number or a string is among the items, or return None if the tuple makes no table for it."""
    if x.type == STR and all(isinstance(item, Static) and is_text(item) for item in type.items):
        return call_python(site, frozenset(_values(type)).__contains__, [x], {}, BOOL, stores=False)
    if not (isinstance(x.type, Number) and (number := _number_of_all(type))):
        return None
    if number is INT and x.type.kind in ("int", "uint") and x.type.highest <= INT.highest:
        ordered = tuple(sorted(_values(type)))
        return site.call_library(_bisected, Operand(Static(ordered)), constant(len(ordered)), site.convert(x, INT))
    from hussar.library.containers.routines.sequences import contains

    return site.call_library(contains, Operand(type), x)
