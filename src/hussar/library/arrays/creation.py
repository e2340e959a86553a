"""Functions that make arrays. Each gives a node, so an array that is only read may never exist."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial

import numpy as np

from hussar.frontend.emitting.conversion import cast
from hussar.frontend.emitting.emitter import OUT_OF_MEMORY, TOO_BIG, Emitter, storage
from hussar.frontend.emitting.representation import Scalar
from hussar.frontend.messages import NEGATIVE_DIMENSION
from hussar.frontend.registry import COUNT, REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of, pack
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.elementwise import choice
from hussar.library.arrays.kernels import as_type, cast_copy, mapped, stretched
from hussar.library.arrays.operands import (
    any_dtype_of,
    as_array,
    check,
    common_scalar,
    common_type,
    deferred,
    dtype_of,
    flag_of,
    integers_of,
    is_given,
    new_type,
    numpy_type,
    stored_type,
    text_of,
    type_of,
)
from hussar.library.arrays.orders import Arrangement, arranged, in_layout, of_copy, of_likeness
from hussar.library.arrays.representation import is_writable
from hussar.library.numbers.integers import ZERO_DIVISION
from hussar.library.numbers.multiply_add import multiply_add
from hussar.library.numbers.representation import as_element, as_index, is_scalar_for
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Fill, Map, Node, Strided, dense_strides, positions
from hussar.tensor.loops import materialise
from hussar.tensor.order import order_of, ranks_in
from hussar.tensor.views import is_dense
from hussar.types.arrays import MAX_DIMENSION, Array
from hussar.types.containers import ListOf
from hussar.types.core import (
    FLOAT,
    FLOAT64,
    INEXACT,
    INT,
    INT64,
    NONE,
    Constant,
    Number,
    Static,
    Str,
    TupleOf,
    Type,
    Virtual,
    text_type,
)
from hussar.types.encoded import Chars, Encoded, ScalarType
from hussar.types.unions import NumberUnion
from hussar.types.unsigned import UINT

_SURELY_THERE = 1 << 32  # bytes, up to which an array that is never stored is taken to fit in memory
_ZERO = constant(0)  # stands for an element of zero bytes
_multiply_add = multiply_add("ARANGE")
_EMPTY_RANGE = ErrorTemplate(
    ValueError, ("NumPy makes an empty range float64, and compiled code cannot: give a dtype, or use np.arange",)
)
_BOOL_LENGTH = ErrorTemplate(TypeError, ("an integer is required",))
_NO_LENGTH = ErrorTemplate(ValueError, ("arange: cannot compute length",))


def checked_shape(e: Emitter, shape: Sequence[Value], element: ScalarType) -> list[Value]:
    """Check a shape, and raise as allocating such an array would, whether or not it is ever allocated."""
    for length in shape:
        e.require(e.fold(ops.LE, 0, length), NEGATIVE_DIMENSION)
    if len(shape) > 2:  # or the strides of an empty array could overflow
        e.checked_size([e.fold(ops.SMAX, length, 1) for length in shape], element.bits // 8)
    size = e.checked_size(shape, element.bits // 8)

    def probe() -> None:
        e.require(e.binary(ops.NE, e.call_shared("heap.probe", size), 0), OUT_OF_MEMORY, size)

    e.when(e.fold(ops.LT, _SURELY_THERE, size), probe, rare=True)
    for length in shape:
        e.require(e.fold(ops.LT, length, MAX_DIMENSION), TOO_BIG)
    return list(shape)


def _letter(order: Operand | None, default: str, allowed: str = "CFAK") -> str:
    letter = text_of(order, default).upper()
    if letter not in list(allowed):
        raise NotApplicable(f"The order must be one of {', '.join(map(repr, allowed))}.")
    return letter


def _lengths(site: Site, shape: Operand) -> list[Operand]:
    given = site.unwrapped(shape := site.present(shape)).type
    if any(type.python_class is bool for type in (given.items if isinstance(given, TupleOf) else [given])):
        site.fail(_BOOL_LENGTH)
    return integers_of(site, shape)


def filled(site: Site, shape: Operand, value: Operand | None, element: ScalarType, order: str | Arrangement) -> Operand:
    """Make an array that is filled with a value. `shape` may be an array, whose shape is then used."""
    modelled = isinstance(shape.type, Array)
    lengths = [] if modelled else integers_of(site, shape)
    arrangement = in_layout(order, len(lengths)) if isinstance(order, str) else order
    size = site.apply(".shape", shape) if modelled else pack(lengths)
    if value is _ZERO and isinstance(element, Encoded):
        value = Operand(element.with_items((Constant(element.word, 0),) * len(element.items)))
    if value and is_scalar_for(value, element):
        value = site.convert(value, numpy_type(value)) if value.type.widened() is FLOAT else value
        value = as_element(site, value, element, wraps=True)
    elif value:
        value = as_type(site, as_array(site, value), element)

    def emit(e: Emitter, lengths: Sequence[Value], item: Scalar | Node | None) -> Node:
        lengths = lengths if modelled else checked_shape(e, lengths, element)
        if isinstance(item, Node):
            return Map("copy", item.element, lengths, [stretched(e, item, lengths)], lambda x: x)
        return Fill(storage(element.dtype), lengths, item)

    return arranged(site, element, arrangement, emit, size, value or Operand(NONE), cost=0)


def _new(
    value: Operand | None, site: Site, shape: Operand, dtype: Operand | None = None, order: Operand | None = None
) -> Operand:
    return filled(site, pack(_lengths(site, shape)), value, any_dtype_of(dtype, FLOAT64), _letter(order, "C", "CF"))


def _like(
    value: Operand | None,
    site: Site,
    prototype: Operand,
    /,
    dtype: Operand | None = None,
    order: Operand | None = None,
    *,
    shape: Operand | None = None,
) -> Operand:
    model = as_array(site, prototype)
    element, letter = any_dtype_of(dtype, type_of(model).scalar), _letter(order, "K")
    if not (shape and is_given(shape)):
        return filled(site, model, value, element, of_copy(site, model, letter))
    lengths = _lengths(site, shape)
    return filled(site, pack(lengths), value, element, of_likeness(site, model, letter, len(lengths)))


for _name, _value in {"empty": None, "zeros": _ZERO, "ones": constant(1)}.items():
    REGISTRY.register(getattr(np, _name), takes_none=True)(partial(_new, _value))
    REGISTRY.register(getattr(np, f"{_name}_like"), takes_none=True)(partial(_like, _value))


@REGISTRY.register(np.full, takes_none=True)
def _full(
    site: Site, shape: Operand, fill_value: Operand, dtype: Operand | None = None, order: Operand | None = None
) -> Operand:
    value = site.present(fill_value)
    value = (
        value if isinstance(value.type, Number | Constant | Encoded) or text_type(value.type) else as_array(site, value)
    )
    element = any_dtype_of(dtype, FLOAT64) if is_given(dtype) else stored_type(value)
    return filled(site, pack(_lengths(site, shape)), value, element, _letter(order, "C", "CF"))


@REGISTRY.register(np.full_like, takes_none=True)
def _full_like(site: Site, a: Operand, fill_value: Operand, *rest: Operand, **keywords: Operand) -> Operand:
    return _like(site.present(fill_value), site, a, *rest, **keywords)


def counting(site: Site, *lengths: Operand) -> Operand:
    """Make an int64 array of the given shape that holds 0, 1, 2 and so on."""

    def emit(e: Emitter, *shape: Value) -> Node:
        ramp = positions(e, checked_shape(e, shape, INT64))
        return Map("arange", ramp.element, ramp.shape, [ramp], lambda k: k)

    return deferred(site, new_type(INT64, len(lengths)), emit, *lengths, cost=0)


@REGISTRY.register(np.arange, takes_none=True)
def _arange(
    site: Site, start: Operand, stop: Operand | None = None, step: Operand | None = None, dtype: Operand | None = None
) -> Operand:
    start, stop = (start, stop) if stop and is_given(stop) else (constant(0), start)
    start, stop, step = map(site.present, (start, stop, step if step and is_given(step) else constant(1)))
    natural = common_type(site, [INT64, *map(numpy_type, (start, stop, step))])
    element = dtype_of(dtype, natural)
    if natural.kind == "complex" or element.kind in ("bool", "complex"):
        raise NotApplicable("It takes real numbers.")
    check(site, lambda e, x: e.require(x, ZERO_DIVISION), site.truth(step))
    if natural is INT64:
        if site.semantics.promote(number_of(start), number_of(stop)).bits < 64:  # where NumPy's difference wraps
            span = site.convert(site.apply(operator.sub, stop, start), INT)
            stop = site.apply(operator.add, site.convert(start, INT), span)
        start, stop, step = (site.convert(x, INT) for x in (start, stop, step))
        count = site.apply(COUNT, pack([start, stop, step], range))
    else:
        span = site.convert(site.apply(np.divide, site.apply(operator.sub, stop, start), step), FLOAT64)
        count = site.compute(INT, _length_of_span, span)
    # As NumPy does: from the first two elements, in the result's own type.
    first = site.convert(start, element)
    if natural is INT64 and element.kind not in INEXACT:
        delta = site.compute(element, lambda e, x: cast(e, x, INT, element), step)
        return mapped(site, "arange", partial(_spaced, site, first, delta), [counting(site, count)])
    second = as_element(site, site.convert(site.apply(operator.add, start, step), natural), element, wraps=True)

    def item(k: Operand) -> Operand:
        later = _spaced(site, first, site.apply(operator.sub, second, first), k)
        later = choice(site, site.apply(operator.eq, k, constant(1)), second, later)
        return choice(site, site.apply(operator.eq, k, constant(0)), first, later)

    return mapped(site, "arange", item, [counting(site, count)], cost=2)


def _spaced(site: Site, first: Operand, delta: Operand, k: Operand) -> Operand:
    k = as_element(site, k, number_of(first), True)
    if number_of(first).kind == "float":
        spaced: Operand = _multiply_add(site, k, delta, first)
        return spaced
    return site.apply(operator.add, first, site.apply(operator.mul, k, delta))


def _length_of_span(e: Emitter, span: Value) -> Value:
    e.require(e.binary(ops.FLT, e.unary(ops.FABS, span), 2.0**63), _NO_LENGTH)
    return e.binary(ops.SMAX, e.convert(ops.FTOSI, INT.ir, e.unary(ops.CEIL, span)), 0)


@REGISTRY.register(np.linspace, takes_none=True)
def _linspace(
    site: Site,
    start: Operand,
    stop: Operand,
    num: Operand | None = None,
    endpoint: Operand | None = None,
    *,
    dtype: Operand | None = None,
) -> Operand:
    start, stop, count = site.present(start), site.present(stop), as_index(site, site.present(num or constant(50)))
    number = site.semantics.promote(site.semantics.promote(number_of(start), number_of(stop)), FLOAT)
    number = Number(number.kind, number.bits)
    start, stop = site.convert(start, number), site.convert(stop, number)
    closed = site.truth(endpoint or constant(True))
    gaps = site.apply(max, site.apply(operator.sub, count, site.convert(closed, INT)), constant(1))
    span = site.apply(operator.sub, stop, start)
    step = site.apply(operator.truediv, span, gaps)
    last = choice(site, closed, gaps, constant(-1))

    def item(k: Operand) -> Operand:
        place = as_element(site, k, number, wraps=True)
        tiny = site.apply(operator.mul, site.apply(operator.truediv, place, gaps), span)
        offset = choice(site, site.apply(operator.eq, step, constant(0)), tiny, site.apply(operator.mul, place, step))
        return choice(site, site.apply(operator.eq, k, last), stop, site.apply(operator.add, offset, start))

    result, element = mapped(site, "linspace", item, [counting(site, count)], cost=4), dtype_of(dtype, number)
    return as_type(site, site.apply(np.floor, result) if element.kind in ("int", "uint") else result, element)


@REGISTRY.register(np.eye, takes_none=True)
def _eye(
    site: Site,
    N: Operand,
    M: Operand | None = None,
    k: Operand | None = None,
    dtype: Operand | None = None,
) -> Operand:
    rows, columns = (counting(site, as_index(site, site.present(n))) for n in (N, M if M and is_given(M) else N))
    rows = site.apply(operator.getitem, rows, pack([Operand(Static(...)), Operand(NONE)]))
    marks = site.apply(operator.eq, site.apply(operator.sub, columns, rows), as_index(site, k or constant(0)))
    return cast_copy(site, marks, dtype_of(dtype, FLOAT64))


@REGISTRY.register(np.identity, takes_none=True)
def _identity(site: Site, n: Operand, dtype: Operand | None = None) -> Operand:
    return _eye(site, n, dtype=dtype)


def _innermost(site: Site, type: Type | None) -> ScalarType:
    """Return the dtype that NumPy finds for nested lists and tuples."""
    if isinstance(type, ListOf | TupleOf):
        return common_scalar(site, [_innermost(site, item) for item in type.items or [None]])
    if isinstance(type, NumberUnion):
        if not type.dtype:
            raise NotApplicable("Its dtype depends on which numbers are in the list. Pass a dtype.")
        return type.dtype.number
    return stored_type(Operand(type)) if type else FLOAT64


@REGISTRY.register(np.array, takes_none=True)
def _array(
    site: Site,
    object: Operand,
    dtype: Operand | None = None,
    *,
    copy: Operand | None = None,
    order: Operand | None = None,
) -> Operand:
    x = site.present(object)
    if isinstance(x.type, ListOf):
        from hussar.library.containers.routines.list_arrays import array_of

        if site.inferrer.contents.stale and any(isinstance(t, ListOf) and not t.items[0] for t in x.type.walk()):
            site.fail(_EMPTY_RANGE)  # for this attempt only, so that no container is noted to hold a guessed dtype
        is_open = any(each is UINT or isinstance(each, NumberUnion | Chars | Str) for each in x.type.walk())
        found = FLOAT64 if is_given(dtype) and is_open else _innermost(site, x.type)
        x = site.call_library(array_of, x, Operand(Static(np.dtype(any_dtype_of(dtype, found).name))))
        copy = constant(False)
    if isinstance(x.type, Virtual) and x.type.maker is range:
        start, stop, step = site.items(x)
        if not is_given(dtype):
            check(site, lambda e, length: e.require(e.fold(ops.NE, length, 0), _EMPTY_RANGE), site.apply(len, x))
        return _arange(site, start, stop, step, dtype)
    if isinstance(site.unwrapped(x).type, Virtual | Static) and not text_type(x.type):
        raise NotApplicable("It takes an array, a range, or numbers in lists or tuples.")
    array = as_array(site, x, any_dtype_of(dtype, FLOAT64) if is_given(dtype) else None)
    type = type_of(array)
    element, letter = any_dtype_of(dtype, type.scalar), _letter(order, "K")
    if (array is not x or not flag_of(site, copy, True)) and element is type.scalar:
        layout = "C" if letter == "F" and type.ndim < 2 else letter
        return array if layout in ("A", "K", type.layout) else made_dense(site, array, layout)
    return cast_copy(site, array, element, "K" if letter == "A" and element is not type.scalar else letter)


@REGISTRY.register(np.asarray, np.asanyarray, takes_none=True)
def _asarray(site: Site, a: Operand, dtype: Operand | None = None, order: Operand | None = None) -> Operand:
    return _array(site, a, dtype, copy=constant(False), order=order)


def _contiguous(layout: str, site: Site, a: Operand, dtype: Operand | None = None) -> Operand:
    return site.apply(np.atleast_1d, _asarray(site, a, dtype, Operand(Static(layout))))


def made_dense(site: Site, array: Operand, layout: str) -> Operand:
    """Return the array itself if it turns out to be contiguous in that order, and otherwise a copy that is."""

    type = type_of(array)

    def emit(e: Emitter, array: Strided) -> Strided:
        data, owner, writable = shared_or_copied(e, array, type, is_dense(e, array, layout), layout)
        strides = dense_strides(e, array.shape, array.element.size, layout)
        return Strided(array.element, array.shape, data, strides, layout, owner, writable)

    result = Array(type.dtype, type.ndim, layout, type.writable or None, type.view and None)
    return site.compute(result, emit, array, role=Role.KEEPS)


def shared_or_copied(
    e: Emitter, array: Strided, type: Array, shares: Value, layout: str
) -> tuple[Value, Value, Value | None]:
    """Return the address, a retained owner and any `writable` of the array if it `shares`, or else of a copy."""

    def shared() -> list[Value]:
        e.retain(array.owner)
        return [array.data, array.owner]

    def copied() -> list[Value]:
        copy = materialise(e, array, ranks_in(e, order_of(layout, type.ndim)))
        return [copy.data, copy.owner]

    data, owner = e.either(shares, shared, copied)
    return data, owner, None if type.writable else e.pick(shares, is_writable(e, array, type), e.all_of([]))


REGISTRY.register(np.ascontiguousarray, takes_none=True)(partial(_contiguous, "C"))
REGISTRY.register(np.asfortranarray, takes_none=True)(partial(_contiguous, "F"))


def _copy(default: str, site: Site, a: Operand, order: Operand | None = None) -> Operand:
    if default == "C" and not isinstance(a.type, Array):
        return a
    type = type_of(array := as_array(site, a))
    return cast_copy(site, array, type.scalar, _letter(order, default))


REGISTRY.register(np.copy)(partial(_copy, "K"))
REGISTRY.register(".copy()")(partial(_copy, "C"))
