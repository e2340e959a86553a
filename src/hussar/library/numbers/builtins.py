"""Python's numeric builtins, and the methods of numbers."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from hussar.frontend.emitting.representation import may_raise
from hussar.frontend.inference.counting import is_stepped
from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site, holds_union, is_generator, number_of, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.library.iteration import reduced
from hussar.library.keys import ONLY_ITEM, delegate
from hussar.library.numbers.comparisons import combined, either
from hussar.library.numbers.integers import plain
from hussar.library.numbers.operators import folded
from hussar.library.numbers.representation import as_index
from hussar.library.subscripts import array_type
from hussar.types.arrays import Array
from hussar.types.core import (
    BOOL,
    COMPLEX,
    FLOAT,
    INEXACT,
    INT,
    NONE,
    NP_BOOL,
    UINT64,
    Constant,
    Number,
    Static,
    TupleOf,
)
from hussar.types.encoded import Chars, Half
from hussar.types.unsigned import UINT, is_unsigned

EXTREMES = {
    operator.lt: {"int": ops.SMIN, "uint": ops.UMIN, "bool": ops.AND},
    operator.gt: {"int": ops.SMAX, "uint": ops.UMAX, "bool": ops.OR},
}
_NOT_ONE_ITEM = "can only convert an array of size 1 to a Python scalar, and this has size {0}"
# The items whose rounding errors this version of Python carries along in sum().
_COMPENSATED_SINCE = {FLOAT: (3, 12), INT: (3, 14), BOOL: (3, 14)}
_COMPENSATED = tuple([number for number, version in _COMPENSATED_SINCE.items() if sys.version_info >= version])

REGISTRY.register(operator.index)(as_index)


def _number(cls: type, number: Number, site: Site, x: Operand | None = None, /) -> Operand:
    if x and isinstance(x.type, Static) and isinstance(x.type.value, str):
        try:
            return constant(cls(x.type.value))
        except ValueError as error:
            raise NotApplicable(str(error)) from None
    if x and isinstance(x.type, Array) and not x.type.ndim:
        return site.apply(cls, site.apply(operator.getitem, x, pack([])))
    if x and x.type is UINT64 and cls is int and site.semantics.widens_ints and not site.target.library:
        from hussar.library.numbers.words import int_of_word

        return int_of_word(site, x)
    return (folded(cls, x) or site.convert(x, number)) if x else constant(cls())


REGISTRY.register(int)(partial(_number, int, INT))
REGISTRY.register(float)(partial(_number, float, FLOAT))


@REGISTRY.register(bool, takes_none=True)
def _bool(site: Site, x: Operand | None = None, /) -> Operand:
    return site.convert(site.truth(x), BOOL) if x else constant(False)


@REGISTRY.register(divmod)
def _divmod(site: Site, x: Operand, y: Operand, /) -> Operand:
    return pack([site.apply(operator.floordiv, x, y), site.apply(operator.mod, x, y)])


@REGISTRY.register(pow, takes_none=True)
def _pow(site: Site, base: Operand, exp: Operand, mod: Operand | None = None) -> Operand:
    if not mod or mod.type == NONE:
        return site.apply(operator.pow, base, exp)
    if any(x.type is not UINT and number_of(x) not in (BOOL, INT) for x in (base, exp, mod)):
        raise NotApplicable("With a modulus, all three must be Python ints. Convert with int().")
    if site.semantics.widens_ints and any(is_unsigned(x.type) for x in (base, exp, mod)):
        from hussar.library.numbers import unsigned

        return unsigned.modular_power(site, base, exp, mod)
    from hussar.library.numbers.routines.whole_numbers import modular_power

    return site.call_library(modular_power, *[site.convert(x, INT) for x in (base, exp, mod)])


def _better(relation: Callable[[Any, Any], Any], site: Site, best: Operand, other: Operand) -> Operand:
    """Return `best`, unless `other` beats it."""
    if all(isinstance(x.type, Number | Constant) and number_of(x).kind not in INEXACT for x in (best, other)):
        joined = site.join([best.type, other.type], "the result")
        if isinstance(joined, Number) and None in (value_of(best), value_of(other)):
            if not any(may_raise(x.type, joined) for x in (best, other)):
                emit = plain(EXTREMES[relation][joined.kind])
                return site.compute(joined, emit, site.convert(best, joined), site.convert(other, joined))
    return either(site, site.truth(site.apply(relation, other, best)), other, best)


def _extreme(
    relation: Callable[[Any, Any], Any],
    site: Site,
    first: Operand,
    /,
    *rest: Operand,
    key: Operand | None = None,
    default: Operand | None = None,
) -> Operand:
    if default and rest:
        raise NotApplicable("Only one iterable can have a default.")
    if default or (key and key.type != NONE) or (not rest and is_stepped(site, first.type)):
        from hussar.library.containers.routines import sequences

        items = pack([first, *rest]) if rest else site.unwrapped(first)
        best = reduced(site, items, sequences.better, Operand(NONE), Operand(Static(relation)), key or Operand(NONE))
        complaint = Operand(Static(sequences.NO_LEAST if relation is operator.lt else sequences.NO_GREATEST))
        return site.call_library(sequences.best, best, complaint, pack([default] if default else []))
    operands: Sequence[Operand] = (first, *rest)
    if not rest:
        if not (isinstance(first.type, TupleOf) and first.type.items):
            from hussar.library.containers.routines import sequences

            return site.call_library(sequences.least if relation is operator.lt else sequences.greatest, first)
        operands = site.items(first)
    return reduce(partial(_better, relation, site), operands)


REGISTRY.register(min)(partial(_extreme, operator.lt))
REGISTRY.register(max)(partial(_extreme, operator.gt))


@REGISTRY.register(sum)
def _sum(site: Site, iterable: Operand, /, start: Operand | None = None) -> Operand:
    from hussar.library.containers.routines import sequences

    if start and isinstance(start.type, Static):
        raise NotApplicable
    iterable = site.unwrapped(iterable)
    if isinstance(iterable.type, Array) and iterable.type.ndim > 1:
        return site.reduce_with(sequences.total_of_rows, iterable, start or constant(0))
    if not isinstance(iterable.type, TupleOf) or (
        _COMPENSATED and holds_union(pack([iterable, start or iterable]).type)
    ):
        return _sum_of_loop(site, iterable, start or constant(0))
    total, error = start or constant(0), None
    compensating = bool(_COMPENSATED)
    items = site.items(iterable)
    for n, item in enumerate(items):
        kinds = [x.type.number if isinstance(x.type, Constant) else x.type for x in (total, item)]
        if kinds[0] is COMPLEX and sys.version_info >= (3, 14):
            from hussar.library.complex.handlers import compensated_sum

            return compensated_sum(site, total, items[n:])
        if compensating and kinds[0] is FLOAT and kinds[1] in _COMPENSATED:
            operands = total, error or constant(0.0), site.convert(item, FLOAT)
            total, error = site.items(site.call_library(sequences.compensated_step, *operands))
            continue
        if not all(kind in (BOOL, INT, FLOAT) for kind in kinds):
            total = site.call_library(sequences.compensated_total, total, error) if error else total
            compensating, error = False, None
        total = site.apply(operator.add, total, item)
    return site.call_library(sequences.compensated_total, total, error) if error else total


def _sum_of_loop(site: Site, iterable: Operand, start: Operand) -> Operand:
    from hussar.library.containers.routines import sequences

    if not _COMPENSATED or isinstance(iterable.type, Array):
        if not is_generator(iterable.type):
            return site.reduce_with(sequences.total, iterable, start)
        return site.total(start, reduced(site, iterable, sequences.plus, start))
    total, error = site.items(reduced(site, iterable, sequences.plus_compensated, pack([start, constant(0.0)])))
    return site.total(start, site.call_library(sequences.with_error, total, error))


def _quantifier(key: Callable[[Any, Any], Any], site: Site, iterable: Operand, /) -> Operand:
    if isinstance(iterable.type, TupleOf):
        return combined(site, key, [site.truth(item) for item in site.items(iterable)])
    from hussar.library.containers.routines import sequences

    if is_generator(iterable.type):
        step = sequences.is_true if key is operator.or_ else sequences.is_false
        found = reduced(site, iterable, step, constant(False), stops=True)
        return found if key is operator.or_ else site.apply(operator.not_, found)
    return site.call_library(sequences.any_true if key is operator.or_ else sequences.all_true, iterable)


REGISTRY.register(any)(partial(_quantifier, operator.or_))
REGISTRY.register(all)(partial(_quantifier, operator.and_))


@REGISTRY.register(round, takes_none=True)
def _round(site: Site, number: Operand, ndigits: Operand | None = None) -> Operand:
    x = site.present(number)
    type = number_of(x)
    if type is NP_BOOL:
        raise NotApplicable
    if not ndigits or ndigits.type == NONE:
        return site.convert(site.compute(type, plain(ops.NEAREST), x) if type.kind == "float" else x, INT)
    digits = as_index(site, ndigits)
    if not type.python:
        return numpy_round(site, x, digits)
    from hussar.library.numbers.routines import rounding

    if type is not FLOAT:
        return site.call_library(rounding.round_int, site.convert(x, INT), digits)
    if value_of(digits) in range(rounding.EXACT_POWERS_OF_TEN + 1):
        return site.call_library(rounding.round_fraction, x, constant(float(10 ** value_of(digits))))
    return site.call_library(rounding.round_float, x, digits)


def numpy_round(site: Site, x: Operand, digits: Operand) -> Operand:
    from hussar.library.numbers.routines import rounding

    type = number_of(x)
    if value_of(digits) == 0:
        return site.compute(type, plain(ops.NEAREST), x) if type.kind == "float" else x
    return site.call_library(rounding.numpy_round if type.kind == "float" else rounding.numpy_round_int, x, digits)


@REGISTRY.register(".item()")
def _as_python(site: Site, x: Operand, /, *where: Operand) -> Operand:
    if where:
        index = site.items(where[0]) if len(where) == 1 and isinstance(where[0].type, TupleOf) else where
        if len(index) not in (1, array_type(x).ndim):
            raise NotApplicable("It takes one index, or one for each axis.")
        index = [as_index(site, k) for k in index]
        if len(index) == 1:
            x = site.apply(operator.getitem, site.apply(".flat", x), index[0])
        else:
            x = site.apply(operator.getitem, x, pack(index))
    elif isinstance(x.type, Array):
        x = delegate(ONLY_ITEM, site, x, _NOT_ONE_ITEM)
    if isinstance(x.type, Half | Chars):
        return site.apply(".item()", x)
    if number_of(x).python:
        raise NotApplicable
    return site.convert(x, {"bool": BOOL, "float": FLOAT, "complex": COMPLEX}.get(number_of(x).kind, INT))


@REGISTRY.register(hash, takes_none=True)
def _hash(site: Site, x: Operand, /) -> Operand:
    from hussar.library.containers.hashing import python_hash

    result: Operand = python_hash(site, x)
    return result


@REGISTRY.register(".is_integer()")
def _is_integer(site: Site, x: Operand, /) -> Operand:
    if number_of(x) is NP_BOOL or (number_of(x) in (BOOL, INT) and not hasattr(int, "is_integer")):
        raise NotApplicable("Convert with float() first.")
    if number_of(x).kind != "float":
        return constant(True)
    return site.compute(BOOL, lambda e, x: e.binary(ops.FEQ, e.binary(ops.FSUB, x, e.unary(ops.FLOOR, x)), 0), x)


@REGISTRY.register(".bit_length()")
def _bit_length(site: Site, x: Operand, /) -> Operand:
    from hussar.library.numbers.routines.whole_numbers import bit_length

    if number_of(x) not in (BOOL, INT):
        raise NotApplicable("Only a Python int has it. Convert with int().")
    return folded(int.bit_length, x) or site.call_library(bit_length, site.convert(x, INT))


@REGISTRY.register(".bit_count()")
def _bit_count(site: Site, x: Operand, /) -> Operand:
    from hussar.library.numbers.routines.whole_numbers import bit_count

    if number_of(x).kind == "float" or number_of(x) is NP_BOOL:
        raise NotApplicable
    return site.call_library(bit_count, x)
