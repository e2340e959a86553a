"""How Numba chooses among the typed cases of an operation, and casts operands to the one that it chose."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from types import FunctionType
from typing import Any

from hussar.frontend.inference.binding import bind, call_bound
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, stored
from hussar.frontend.typed import Operand
from hussar.library.numbers.representation import as_element
from hussar.numba.scalars import numpy_number
from hussar.types.arrays import Array
from hussar.types.core import INEXACT, Constant, Number

Case = tuple[Number, ...]  # the type of each operand
_UNSAFE, _SAFE, _PROMOTION = 100, 10, 1  # so that one of a kind outweighs any number of the next


def numba_type(x: Operand) -> Number:
    """Return Numba's type of a number, or of an array's elements."""
    if not isinstance(x.type, Number | Constant | Array):
        raise NotApplicable
    return x.type.element if isinstance(x.type, Array) else numpy_number(x.type)


def cast(site: Site, x: Operand, number: Number) -> Operand:
    """Cast a number or an array as C does."""
    if isinstance(x.type, Array):
        from hussar.library.arrays.kernels import as_type

        return as_type(site, x, number)
    return as_element(site, site.convert(x, numba_type(x)), number, wraps=True)


def call(
    site: Site, function: FunctionType, options: Any, operands: Sequence[Operand], keywords: Mapping[str, Operand]
) -> Operand:
    """Call a function of the user's that has no dispatcher."""
    return call_bound(site, function, list(map(stored, bind(function, operands, keywords))), options)


def call_routine(site: Site, routine: Any, *operands: Operand) -> Operand:
    """Call a routine that is compiled with Numba's arithmetic and casts."""
    types, options = tuple([x.type.widened() for x in operands]), site.target.options._replace(locals=())
    return site.call(site.inferrer.specialise(routine, types, options, True), operands)


def chosen(cases: Sequence[Case], *operands: Operand, unsafe: bool = True) -> Case:
    """Return the first of the cases whose casts cost least."""
    return _cheapest(tuple(cases), tuple(map(numba_type, operands)), unsafe)


@cache
def _cheapest(cases: tuple[Case, ...], given: Case, unsafe: bool) -> Case:
    costs = {case: list(map(_cost, given, case)) for case in cases if len(case) == len(given)}
    possible = [case for case, each in costs.items() if max(each) <= (_UNSAFE if unsafe else _SAFE)]
    if not possible:
        raise NotApplicable("Numba has no such operation.")
    return min(possible, key=lambda case: sum(costs[case]))


def _cost(source: Number, target: Number) -> float:
    if source.kind == target.kind:
        return 0 if source is target else _PROMOTION if source.bits < target.bits else _UNSAFE
    if source.kind == "complex":
        return float("inf")
    if source.kind == "float":
        return _SAFE if target.kind == "complex" and source.bits <= target.real.bits else _UNSAFE
    if source.kind == "bool":
        return _SAFE
    if target.kind in INEXACT:
        return _SAFE if source.highest < 2**15 or target.real.bits == 64 else _UNSAFE
    return _SAFE if target.kind == "int" and source.bits < target.bits else _UNSAFE
