"""Comparisons, identity, membership and truth. Any two integers, and Python's int and float, compare exactly."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from hussar.frontend.emitting.conversion import INT_OVERFLOW, choose
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.registry import COUNT, REGISTRY, NotApplicable
from hussar.frontend.site import Site, is_iterator, number_of, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import F64
from hussar.library.keys import ONLY_ITEM, SAME_ARRAY, delegate
from hussar.library.numbers.integers import plain
from hussar.library.numbers.operators import EXACT_IN_FLOAT, fits_float, folded
from hussar.types.arrays import Array
from hussar.types.containers import Container
from hussar.types.core import (
    BOOL,
    FLOAT,
    INT,
    INT64,
    NONE,
    NP_BOOL,
    UINT8,
    UINT64,
    Constant,
    Number,
    OptionalOf,
    RefCounted,
    Static,
    Str,
    TupleOf,
    Virtual,
    text_type,
)
from hussar.types.declared import EnumOf
from hussar.types.encoded import Encoded
from hussar.types.functions import FunctionUnion, FunctionValue
from hussar.types.semantics import fits
from hussar.types.unions import NumberUnion, class_of
from hussar.types.unsigned import UnsignedInt

Relation = Callable[[Any, Any], Any]

_OPS: dict[Relation, dict[str, ops.Op]] = {
    operator.eq: {"int": ops.EQ, "uint": ops.EQ, "float": ops.FEQ},
    operator.ne: {"int": ops.NE, "uint": ops.NE, "float": ops.FNE},
    operator.lt: {"int": ops.LT, "uint": ops.ULT, "float": ops.FLT},
    operator.le: {"int": ops.LE, "uint": ops.ULE, "float": ops.FLE},
}
_MIRRORED: dict[Relation, Relation] = {operator.gt: operator.lt, operator.ge: operator.le}
_EQUALITIES = (operator.eq, operator.ne)
_AMBIGUOUS = "the truth value of an array with {0} elements is ambiguous. Use a.any() or a.all()"


def _emit(relation: Relation, kind: str, e: Emitter, x: Value, y: Value) -> Value:
    if relation in _MIRRORED:
        relation, x, y = _MIRRORED[relation], y, x
    return e.binary(_OPS[relation][kind], x, y)


def _compare(relation: Relation, site: Site, x: Operand, y: Operand, /) -> Operand:
    numbers = isinstance(x.type, Number | Constant) and isinstance(y.type, Number | Constant)
    return (_compare_numbers if numbers else _compare_objects)(relation, site, x, y)


def _compare_numbers(relation: Relation, site: Site, x: Operand, y: Operand) -> Operand:
    if isinstance(x.type, NumberUnion) or isinstance(y.type, NumberUnion):  # items of tuples, or optional numbers
        return site.apply(relation, x, y)
    if result := folded(relation, x, y):
        return result
    a, b = number_of(x), number_of(y)
    if "complex" in (a.kind, b.kind):  # items of tuples, or optional numbers
        return site.apply(relation, x, y)
    answer = BOOL if a.python and b.python else NP_BOOL
    if {a, b} == {INT, FLOAT}:
        return _int_with_float(relation, site, x, y)
    if "float" in (a.kind, b.kind):
        number = site.semantics.promote(a, b)
    elif value_of(x) is not None or value_of(y) is not None:
        fixed, number = (value_of(y), a) if value_of(y) is not None else (value_of(x), b)
        if {a, b} == {NP_BOOL, INT} and not fits(fixed, INT):  # NumPy would compare them as int64
            site.fail(INT_OVERFLOW)
        if not fits(fixed, number):  # so every value of the type compares alike
            return Operand(Constant(answer, relation(value_of(x) or 0, value_of(y) or 0)))
    elif UINT64 in (a, b) and "int" in (a.kind, b.kind):
        return _signed_with_unsigned(relation, site, x, y)
    else:
        number = site.semantics.promote(Number(a.kind, a.bits), Number(b.kind, b.bits))
    number = UINT8 if number.kind == "bool" else number
    return site.compute(answer, partial(_emit, relation, number.kind), site.convert(x, number), site.convert(y, number))


def _signed_with_unsigned(relation: Relation, site: Site, x: Operand, y: Operand) -> Operand:
    signed_first = number_of(y) is UINT64
    if_negative = relation(-1, 0) if signed_first else relation(0, -1)

    def emit(e: Emitter, x: Value, y: Value) -> Value:
        signed, result = x if signed_first else y, _emit(relation, "uint", e, x, y)
        if if_negative:
            return e.binary(ops.OR, e.binary(ops.LT, signed, 0), result)
        return e.binary(ops.AND, e.binary(ops.LE, 0, signed), result)

    return site.compute(NP_BOOL, emit, *[v if v.type is UINT64 else site.convert(v, INT64) for v in (x, y)])


def _int_with_float(relation: Relation, site: Site, x: Operand, y: Operand) -> Operand:
    int_first = number_of(x) is INT
    whole, real = (x, y) if int_first else (y, x)

    def ordered(e: Emitter, n: Value, f: Value) -> Value:
        return _emit(relation, "float", e, n, f) if int_first else _emit(relation, "float", e, f, n)

    def with_constant(e: Emitter, rounded: Value, f: Value) -> Value:
        n = value_of(whole)
        at_tie = relation(n, float(n)) if int_first else relation(float(n), n)
        return e.select(e.binary(ops.FEQ, rounded, f), at_tie, ordered(e, rounded, f))

    def exactly(e: Emitter, n: Value, f: Value) -> Value:
        def in_two_parts() -> Value:
            # Both parts are exact as floats, and so is the difference wherever it is small enough to matter.
            high, low = (e.convert(ops.SITOF, F64, e.binary(ops.AND, n, mask)) for mask in (~0x7FF, 0x7FF))
            return ordered(e, low, e.binary(ops.FSUB, f, high))

        return e.usually([fits_float(e, n)], ordered(e, e.convert(ops.SITOF, F64, n), f), in_two_parts)

    if not fits(value_of(whole) or 0, FLOAT):  # so it lies between the largest float and infinity
        whole = constant(int(sys.float_info.max) + 1 if value_of(whole) > 0 else -int(sys.float_info.max) - 1)
    if any(value_of(v) is not None and abs(value_of(v)) < EXACT_IN_FLOAT for v in (x, y)):
        return site.compute(BOOL, ordered, site.convert(whole, FLOAT), real)
    if value_of(whole) is not None:
        return site.compute(BOOL, with_constant, site.convert(whole, FLOAT), real)
    return site.compute(BOOL, exactly, whole, real)


def _compare_objects(relation: Relation, site: Site, x: Operand, y: Operand) -> Operand:
    if relation not in _EQUALITIES:
        x, y = site.present(x), site.present(y)
        if isinstance(x.type, TupleOf) and isinstance(y.type, TupleOf):
            return _order_tuples(relation, site, site.items(x), site.items(y))
        if isinstance(x.type, Encoded) or isinstance(y.type, Encoded):
            return site.apply(relation, x, y)
        return _compare_numbers(relation, site, x, y)
    is_optional = any(isinstance(v.type, OptionalOf) for v in (x, y)) and NONE not in (x.type, y.type)
    if is_optional and any(isinstance(t := v.type.non_optional, Encoded) or t.members for v in (x, y)):
        return _compare_optional_numbers(relation, site, x, y)
    equal = site.convert(_equal(site, x, y), BOOL)
    result = equal if relation is operator.eq else negation(site, equal)
    classes = [class_of(member) for v in (x, y) for member in v.type.members]
    return result if all(number.python for number in classes) else site.convert(result, NP_BOOL)


def _compare_optional_numbers(relation: Relation, site: Site, x: Operand, y: Operand) -> Operand:
    from hussar.library.containers.routines.sequences import related

    return site.call_library(related, Operand(Static(relation)), x, y)


def _equal(site: Site, x: Operand, y: Operand) -> Operand:
    a, b = x.type, y.type
    if isinstance(a, Array | Virtual) or isinstance(b, Array | Virtual):
        raise NotApplicable
    if any(isinstance(t, RefCounted) for t in (a, b)) and not any(isinstance(t, OptionalOf) for t in (a, b)):
        return site.apply(operator.eq, x, y)
    if isinstance(a, Static) and isinstance(b, Static):
        return constant(bool(a.value == b.value))
    if NONE in (a, b):
        return _is(site, x, y)
    if isinstance(b, OptionalOf) and not isinstance(a, OptionalOf):
        return _equal(site, y, x)
    if isinstance(a, OptionalOf):
        there, item = site.is_there(x), site.item_of(x)
        both_none = combined(site, operator.and_, [negation(site, there), _is(site, y, Operand(NONE))])
        return combined(site, operator.or_, [both_none, combined(site, operator.and_, [there, _equal(site, item, y)])])
    if isinstance(a, FunctionValue) or isinstance(b, FunctionValue):
        return _is(site, x, y)
    if isinstance(a, EnumOf | UnsignedInt | Encoded) or isinstance(b, EnumOf | UnsignedInt | Encoded):
        return site.truth(site.apply(operator.eq, x, y))
    if isinstance(a, TupleOf) and isinstance(b, TupleOf):
        if len(a.items) != len(b.items):
            return constant(False)
        return combined(site, operator.and_, list(map(partial(_equal, site), site.items(x), site.items(y))))
    if any(isinstance(t, Static | TupleOf) for t in (a, b)):
        if all(isinstance(v.type, Static | TupleOf) or number_of(v).python for v in (x, y)):  # NumPy would broadcast
            return constant(False)
    return _compare_numbers(operator.eq, site, x, y)


def _order_tuples(relation: Relation, site: Site, xs: Sequence[Operand], ys: Sequence[Operand]) -> Operand:
    result = constant(relation(len(xs), len(ys)))
    for x, y in reversed(list(zip(xs, ys, strict=False))):
        if any(v.type == NONE or isinstance(v.type, OptionalOf) for v in (x, y)):
            raise NotApplicable("Tuples that may hold None have no order. Compare their items one by one.")
        here = site.apply(relation, x, y)
        result = either(site, site.convert(_equal(site, x, y), BOOL), result, here)
    return result


def either(site: Site, condition: Operand, yes: Operand, no: Operand) -> Operand:
    """Select one of two values that are already computed."""
    if value_of(condition) is not None:
        return yes if value_of(condition) else no
    types = no.type, yes.type
    joined = site.join(types, "the result")
    return site.compute(joined, lambda e, k, *sides: choose(e, k, sides, types, joined), condition, no, yes)


def combined(site: Site, key: Relation, truths: Sequence[Operand]) -> Operand:
    """Combine any number of bools by `operator.and_` or `operator.or_`, into a Python bool."""
    result = constant(key is operator.and_)
    for n, truth in enumerate(truths):
        result = site.apply(key, result, site.convert(truth, BOOL)) if n else site.convert(truth, BOOL)
    return result


@REGISTRY.register(operator.truth, takes_none=True)
def _truth(site: Site, x: Operand, /) -> Operand:
    type = x.type
    if isinstance(type, Static):
        return constant(bool(type.value))
    if isinstance(type, FunctionValue):
        return constant(True)
    if isinstance(type, TupleOf):
        return constant(bool(type.items))
    if isinstance(type, OptionalOf):
        there, item = site.is_there(x), site.item_of(x)
        return combined(site, operator.and_, [there, site.truth(item)])
    if isinstance(type, Array):
        return site.convert(site.truth(delegate(ONLY_ITEM, site, x, _AMBIGUOUS)), BOOL)
    return site.convert(site.apply(COUNT, x) if isinstance(type, Virtual) and type.maker in (range, list) else x, BOOL)


@REGISTRY.register(operator.not_, takes_none=True)
def negation(site: Site, x: Operand, /) -> Operand:
    truth = site.convert(site.truth(x), BOOL)
    result = folded(operator.not_, truth) or site.compute(BOOL, plain(ops.NOT), truth)
    if truth in site.presences:
        optional, sense = site.presences[truth]
        site.presences[result] = optional, not sense
    return result


@REGISTRY.register(operator.is_, takes_none=True)
def _is(site: Site, x: Operand, y: Operand, /) -> Operand:
    if isinstance(x.type, Static):
        x, y = y, x
    a, b = x.type, y.type
    if isinstance(a, OptionalOf) and b == NONE:
        return negation(site, site.is_there(x))
    if isinstance(a, Str) and text_type(b):
        raise NotApplicable("Compare strings with ==.")
    if isinstance(a, FunctionUnion) and isinstance(b, Static) and b.value in a.functions:
        return site.compute(BOOL, lambda e, place: e.binary(ops.EQ, place, a.functions.index(b.value)), x)
    if isinstance(a, FunctionValue) and b != NONE and not (isinstance(a, FunctionUnion) and isinstance(b, Static)):
        raise NotApplicable("Compare a function that varies with one that is known.")
    if isinstance(b, Static) and not isinstance(a, OptionalOf):
        return constant(isinstance(a, Static) and a.value is b.value)
    if isinstance(a, Array) and isinstance(b, Array):
        return delegate(SAME_ARRAY, site, x, y)
    if isinstance(a, Container) and isinstance(b, Container):
        return site.compute(BOOL, lambda e, x, y: e.binary(ops.EQ, x[-1], y[-1]), x, y)
    if number_of(x) is BOOL and number_of(y) is BOOL:
        return _compare(operator.eq, site, x, y)
    raise NotApplicable("Compare numbers with ==.")


@REGISTRY.register(operator.is_not, takes_none=True)
def _is_not(site: Site, x: Operand, y: Operand, /) -> Operand:
    return negation(site, _is(site, x, y))


@REGISTRY.register(operator.contains, takes_none=True)
def _contains(site: Site, container: Operand, x: Operand, /) -> Operand:
    container = site.unwrapped(site.present(container))
    type = container.type
    if isinstance(type, TupleOf):
        if type.is_table:
            from hussar.library.constant_tables import table_contains

            if found := table_contains(site, type, x):
                return found
        return combined(site, operator.or_, [_equal(site, item, x) for item in site.items(container)])
    from hussar.library.containers.routines import sequences

    if isinstance(type, Virtual) and type.maker is range:
        routine = sequences.inexact_in_range if number_of(x).kind in ("float", "complex") else sequences.in_range
        return site.call_library(routine, x, *site.items(container))
    if is_iterator(type) or (
        isinstance(type, Array)
        and type.ndim == 1
        and isinstance(x.type, Number | Constant)
        and isinstance(type.scalar, Number)
    ):
        return site.call_library(sequences.contains, container, x)
    if isinstance(type, Array):
        return site.convert(site.apply(".any()", site.apply(operator.eq, container, x)), BOOL)
    raise NotApplicable


for _relation in (*_OPS, *_MIRRORED):
    REGISTRY.register(_relation, takes_none=True)(partial(_compare, _relation))
