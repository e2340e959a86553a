"""`datetime64` and `timedelta64`. NumPy chooses the units of each operation, and its loops are written out here."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.operators import goes_by_element
from hussar.frontend.registry import ANY_KEY, REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of, pack, value_of
from hussar.frontend.typed import Emit, Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import F64, I64
from hussar.library.encoded import units
from hussar.library.encoded.common import (
    UFUNCS,
    clipped,
    has_arrays,
    in_loop_of,
    known_value,
    may_be_none,
    word_of,
    wrapped,
)
from hussar.library.encoded.units import NAT, is_nat
from hussar.library.keys import PLAIN_KEY, RECODE
from hussar.library.numbers.integers import numpy_division
from hussar.library.numbers.representation import as_element, recoded
from hussar.support.error_templates import ErrorTemplate
from hussar.types.arrays import ELEMENTS, element_of, scalar_of
from hussar.types.core import BOOL, FLOAT, INT, INT64, Constant, Static
from hussar.types.encoded import ATTOSECONDS, Encoded, Time

_NO_NUMBER = ErrorTemplate(TypeError, ("NaT cannot be converted to a Python number",))
_WITHOUT_CLASS = ("ns", "ps", "fs", "as")  # units that Python's `datetime` lacks, whose `.item()` is an int
_NUMBER_CLASSES = {*[element.scalar_class for element in ELEMENTS], np.longlong, np.ulonglong}


def _unless_nat(emit: Emit, instead: float = NAT) -> Emit:
    """Make an emitter that gives `instead` if an operand is NaT."""

    def guarded(e: Emitter, *counts: Value) -> Value:
        return e.select(is_nat(e, *counts), instead, emit(e, *counts))

    return guarded


def _plain(op: ops.Op) -> Emit:
    return lambda e, *counts: e.op(op, *counts)


def _as_float(e: Emitter, count: Value) -> Value:
    return e.convert(ops.SITOF, F64, count)


def _by_float(op: ops.Op, e: Emitter, count: Value, x: Value) -> Value:
    return e.select(is_nat(e, count), NAT, units.truncated(e, e.binary(op, _as_float(e, count), x)))


def _times_integer(e: Emitter, count: Value, n: Value) -> Value:
    return e.select(is_nat(e, count), NAT, e.binary(ops.MUL, count, n))


def _over_integer(e: Emitter, count: Value, n: Value) -> Value:
    quotient = e.select(e.fold(ops.EQ, n, -1), e.unary(ops.NEG, count), numpy_division(ops.SDIV)(e, count, n))
    return e.select(e.any_of([is_nat(e, count), e.fold(ops.EQ, n, 0)]), NAT, quotient)


def _remainder(e: Emitter, x: Value, y: Value) -> Value:
    return e.select(e.fold(ops.EQ, y, 0), NAT, numpy_division(ops.FLOORMOD)(e, x, y))


def _ordered(op: ops.Op, e: Emitter, low: Value, high: Value) -> Value:
    """Compare two counts. NaT is the least, so only the lower one needs a test."""
    return e.all_of([e.binary(op, low, high), e.fold(ops.NE, low, NAT)])


def nat_last(e: Emitter, count: Value) -> Value:
    """Shift a count, so that NaT is the greatest and the others keep their order."""
    return e.binary(ops.SUB, count, 1)


def nat_first(e: Emitter, key: Value) -> Value:
    return e.binary(ops.ADD, key, 1)


def _shifted(op: ops.Op, e: Emitter, x: Value, y: Value) -> Value:
    return nat_first(e, e.binary(op, nat_last(e, x), nat_last(e, y)))


# By the ufunc, and the kinds of the operands that are numbers: "t" is a date or a duration.
_LOOPS: dict[tuple[np.ufunc, str], Emit] = {
    (np.add, "tt"): _unless_nat(_plain(ops.ADD)),
    (np.subtract, "tt"): _unless_nat(_plain(ops.SUB)),
    (np.multiply, "ti"): _times_integer,
    (np.multiply, "it"): lambda e, n, count: _times_integer(e, count, n),
    (np.multiply, "tf"): partial(_by_float, ops.FMUL),
    (np.multiply, "ft"): lambda e, x, count: _by_float(ops.FMUL, e, count, x),
    **{(ufunc, "ti"): _over_integer for ufunc in (np.divide, np.floor_divide)},
    **{(ufunc, "tf"): partial(_by_float, ops.FDIV) for ufunc in (np.divide, np.floor_divide)},
    (np.divide, "tt"): _unless_nat(lambda e, x, y: e.binary(ops.FDIV, _as_float(e, x), _as_float(e, y)), math.nan),
    (np.floor_divide, "tt"): _unless_nat(numpy_division(ops.FLOORDIV), 0),
    (np.remainder, "tt"): _unless_nat(_remainder),
    (np.negative, "t"): _plain(ops.NEG),  # which leaves the least int64 as it is, as `abs` does
    (np.absolute, "t"): _plain(ops.ABS),
    (np.positive, "t"): lambda e, x: x,
    (np.sign, "t"): lambda e, x: e.binary(ops.SMAX, e.binary(ops.SMIN, x, 1), -1),
    (np.equal, "tt"): partial(_ordered, ops.EQ),
    (np.not_equal, "tt"): lambda e, x, y: e.unary(ops.NOT, _ordered(ops.EQ, e, x, y)),
    (np.less, "tt"): partial(_ordered, ops.LT),
    (np.less_equal, "tt"): partial(_ordered, ops.LE),
    (np.greater, "tt"): lambda e, x, y: _ordered(ops.LT, e, y, x),
    (np.greater_equal, "tt"): lambda e, x, y: _ordered(ops.LE, e, y, x),
    (np.minimum, "tt"): _plain(ops.SMIN),
    (np.maximum, "tt"): partial(_shifted, ops.SMAX),
    (np.fmin, "tt"): partial(_shifted, ops.SMIN),
    (np.fmax, "tt"): _plain(ops.SMAX),
    (np.isnat, "t"): is_nat,
    (np.isnan, "t"): is_nat,
    (np.isfinite, "t"): lambda e, x: e.fold(ops.NE, x, NAT),
    (np.isinf, "t"): lambda e, x: e.any_of([]),
}


def _by_loop(site: Site, ufunc: np.ufunc, operands: Sequence[Operand]) -> Operand:
    inputs, results = in_loop_of(site, ufunc, operands)
    if ufunc is np.divmod:
        return pack([_by_loop(site, part, inputs) for part in (np.floor_divide, np.remainder)])
    kinds = "".join(["t" if isinstance(x.type, Time) else number_of(x).kind[0] for x in inputs])
    if (ufunc, kinds) not in _LOOPS:
        raise NotApplicable
    result, words = results[0], [word_of(site, x) if isinstance(x.type, Time) else x for x in inputs]
    if isinstance(result, Encoded):
        return wrapped(result, site.compute(INT64, _LOOPS[ufunc, kinds], *words))
    return site.compute(result, _LOOPS[ufunc, kinds], *words)


def _python_number(site: Site, x: Operand, type: Time, cls: object) -> Operand:
    """Convert by way of `.item()`, which is an int only where Python's classes cannot hold the value."""
    if type.unit[0] not in (*_WITHOUT_CLASS, *(("Y", "M", "generic") if type.kind == "m" else ())):
        raise NotApplicable("Python has a class for this unit, which is no number. Use .astype(np.int64).")

    def emit(e: Emitter, count: Value) -> Value:
        e.forbid(is_nat(e, count), _NO_NUMBER)
        return count

    return site.convert(site.compute(INT, emit, word_of(site, x)), INT if cls is int else FLOAT)


def _plain_key(site: Site, x: Operand, type: Time) -> Operand:
    """Count attoseconds modulo 2**64, or months, so that equal keys agree whatever their units."""
    if type.is_generic:
        raise NotApplicable("A key needs a unit.")
    count, step = word_of(site, x), type.step
    if type.in_months and type.kind == "M":
        count, step = units.days_of(site, count, type), ATTOSECONDS["D"]
    return site.apply(operator.mul, count, constant(I64.wrap(step)))


def _on_one(site: Site, key: Any, x: Operand, type: Time) -> Operand | None:
    if key is operator.truth:
        return site.convert(word_of(site, x), BOOL)
    if key in (int, float):
        return _python_number(site, x, type, key)
    if key in _NUMBER_CLASSES:
        return recoded(site, x, element_of(np.dtype(key)), wraps=True, forced=True)
    return _plain_key(site, x, type) if key == PLAIN_KEY else None


@REGISTRY.register((Time, ANY_KEY))
def _operate(site: Site, key: Any, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    if has_arrays(operands):
        from hussar.library.encoded.whole_arrays import on_times

        return on_times(site, key, operands, keywords)
    if key in (operator.eq, operator.ne, operator.truth) and may_be_none(operands):
        return None
    if key is np.clip and len(operands) == 3 and not keywords:
        return clipped(site, *operands)
    if not (goes_by_element(key) or key in (operator.truth, int, float, PLAIN_KEY)) or keywords:
        return None
    operands = tuple(map(site.present, operands))
    if len(operands) == 1 and isinstance(type := operands[0].type, Time):
        if result := _on_one(site, key, operands[0], type):
            return result
    ufunc = UFUNCS.get(key, key)
    return _by_loop(site, ufunc, operands) if isinstance(ufunc, np.ufunc) else None


def _folded(cls: Callable[..., Any], operands: Sequence[Operand]) -> Operand:
    values = [x.type.value if isinstance(x.type, Static) else number_of(x).scalar_class(value_of(x)) for x in operands]
    if not all(map(units.is_fixed, values)):
        raise NotApplicable("It would read the clock. Pass the time as an argument.")
    try:
        made = cls(*values)
    except (TypeError, ValueError, OverflowError) as error:
        raise NotApplicable(str(error)) from None
    return known_value(Time(made.dtype.name), made)


def _new(cls: Any, site: Site, /, *operands: Operand) -> Operand:
    if all(isinstance(x.type, Static | Constant) for x in operands):
        return _folded(cls, operands)
    x, *unit = operands
    if isinstance(x.type, Time) and not unit and x.type.python_class is cls:
        return x
    if not all(isinstance(each.type, Static) for each in unit):
        raise NotApplicable("The unit must be a constant.")
    if not isinstance(x.type, Time) and cls is np.datetime64 and number_of(x) is not INT:
        if not site.semantics.casts_wrap:  # where Python's ints and NumPy's are one type
            raise NotApplicable("NumPy makes a date only of a Python int. Convert it with int().")
    model = _folded(cls, [Operand(Static("NaT")), *unit]).type
    assert isinstance(model, Time)
    return as_element(site, x, scalar_of(np.dtype(model.name)), wraps=True)


REGISTRY.register((Time, RECODE))(units.recoded)
for _class in (np.datetime64, np.timedelta64):
    REGISTRY.register((Time, _class))(partial(_new, _class))
