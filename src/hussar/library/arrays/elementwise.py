"""Operators and ufuncs on arrays, in place and with `out=`, and `np.where`. Each is its scalar handler, mapped."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.representation import Held, Scalar, take_apart
from hussar.frontend.inference.operators import NOT_IN_PLACE
from hussar.frontend.registry import ANY_KEY, REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of, pack, value_of
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.kernels import COSTLY, as_type, cast_copy, mapped, stretched
from hussar.library.arrays.operands import (
    any_dtype_of,
    as_array,
    check,
    common_scalar,
    dtype_of,
    in_memory,
    is_given,
    is_sequence,
    numpy_type,
    stored_type,
    type_of,
)
from hussar.library.arrays.orders import at_run_time, of_copy, of_ufunc
from hussar.library.numbers.floats import libm
from hussar.library.numbers.numpy_functions import OPERATORS
from hussar.library.numbers.representation import as_element, is_scalar_for, recoded
from hussar.library.subscripts import array_type, check_writable
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.bands import assign_in_bands
from hussar.tensor.graph import Node, Strided
from hussar.tensor.order import Ranks
from hussar.types.arrays import Array
from hussar.types.core import INEXACT, INT, NONE, NP_BOOL, Number, Static, TupleOf, is_complex
from hussar.types.encoded import Chars, Encoded, ScalarType

_UFUNCS: dict[object, np.ufunc] = {key: ufunc for ufunc, key in OPERATORS.items()} | dict.fromkeys(
    (operator.pow, pow), np.power
)
_CHEAP = {
    *(*OPERATORS, np.square, np.minimum, np.maximum, np.fmin, np.fmax, np.clip, np.sign, np.fabs, np.copysign),
    *(np.floor, np.ceil, np.trunc, np.rint, np.isnan, np.isinf, np.isfinite, np.signbit, np.conjugate),
    *(np.logical_and, np.logical_or, np.logical_xor, np.logical_not, np.sqrt, np.reciprocal),
} - {np.floor_divide, np.remainder, np.divmod}
# Ufuncs that NumPy computes faster than a fused loop would, mostly by vector code, with the dtypes for which.
_FLOATS, _COMPLEX = ("float32", "float64"), ("complex64", "complex128")
_NARROW, _WIDE = ("int8", "uint8", "int16", "uint16"), ("int32", "uint32", "int64", "uint64")
_LEFT_TO_NUMPY: dict[object, tuple[str, ...]] = {
    **dict.fromkeys((np.tan, np.arcsin, np.arccos, np.sinh, np.cosh, np.arcsinh, np.arccosh, np.arctanh), _FLOATS),
    np.cbrt: _FLOATS,
    np.absolute: _COMPLEX,
    np.exp: _COMPLEX,
    np.remainder: (*_FLOATS, *_NARROW),
    np.floor_divide: (*_FLOATS, *_NARROW, *_WIDE),
}
_EXACT_POWERS = {2: np.square, 0.5: np.sqrt, -1: np.reciprocal, 1: np.positive}
_NEGATIVE_POWER = ErrorTemplate(ValueError, ("Integers to negative integer powers are not allowed.",))
_OUTPUT_RANK = ErrorTemplate(ValueError, ("the output has fewer axes than the broadcast operands",))


@REGISTRY.register((Array, ANY_KEY))
def _by_element(site: Site, key: Any, /, *operands: Operand, **keywords: Operand) -> Operand:
    if key in NOT_IN_PLACE:
        key, keywords = NOT_IN_PLACE[key], {"out": operands[0]}
    if key in (operator.eq, operator.ne) and any(x.type == NONE for x in operands):
        return _compared_with_none(site, key is operator.eq, next(x for x in operands if x.type != NONE))
    if isinstance(key, type):
        return scalar_if_rankless(site, site.apply(np.asarray, operands[0], Operand(Static(np.dtype(key)))))
    if key in (".real", np.real, ".imag", np.imag):
        return _part(site, site.present(operands[0]), imaginary=key in (".imag", np.imag))
    if key in (operator.pow, pow) and type(value_of(operands[1])) is int and value_of(operands[1]) == 2:
        if number_of(operands[1]) is INT:
            key, operands = np.square, operands[:1]
    if key in (".conj()", ".conjugate()") and numpy_type(array := site.present(operands[0])).kind != "complex":
        return array
    key = np.conjugate if key in (".conj()", ".conjugate()") else _UFUNCS.get(key, key)
    uncast: list[Operand] = []
    if isinstance(key, np.ufunc):
        if len(operands) == key.nin + 1:
            keywords["out"], operands = operands[-1], operands[:-1]
        operands = tuple(map(site.present, operands))
        if is_given(keywords.get("dtype")):
            uncast = [x for x in operands if isinstance(x.type, Array)]
            dtype = dtype_of(keywords["dtype"], NP_BOOL)
            operands = tuple([_same_kind(site, x, dtype) for x in operands])
        keywords.pop("dtype", None)
    out = keywords.pop("out", None)
    if out and isinstance(out.type, Array) and out.type.writable is False:  # before any operand can raise
        check_writable(site, out)
    result = (
        _power(site, *operands) if key is np.power and len(operands) == 2 else _apply(site, key, operands, keywords)
    )
    if isinstance(result.type, Array) and not result.type.order.certain and len(uncast) == len(operands):
        result = cast_copy(site, result, result.type.scalar, of_ufunc(site, uncast))
    if key in (np.round, np.around) and not is_given(out):
        result = _ordered_as_rounded(site, result, *operands, **keywords)
    if out and is_given(out):
        return write_out(site, out, result)
    return scalar_if_rankless(site, result)


def _compared_with_none(site: Site, equal: bool, array: Operand) -> Operand:
    if not isinstance(array.type, Array):
        raise NotApplicable("NumPy would compare each element with None. Write `is None`.")
    flags = cast_copy(site, array, NP_BOOL, of_ufunc(site, [array]))
    return scalar_if_rankless(site, site.apply(np.zeros_like if equal else np.ones_like, flags))


def _apply(site: Site, key: Any, operands: Sequence[Operand], keywords: dict[str, Operand]) -> Operand:
    def function(*items: Operand) -> Operand:
        if key is np.square and is_complex(items[0].type):  # an array takes the loop of products, and a scalar does not
            return site.apply(np.multiply, items[0], items[0])
        return site.apply(key, *items[: len(operands)], **dict(zip(keywords, items[len(operands) :], strict=True)))

    if not keywords and (inputs := _for_numpy_loop(site, key, operands)):
        return mapped(site, key.__name__, function, inputs, COSTLY, by_numpy=True)
    return mapped(site, key.__name__, function, [*operands, *keywords.values()], 1 if key in _CHEAP else COSTLY)


def _for_numpy_loop(site: Site, key: Any, operands: Sequence[Operand]) -> list[Operand] | None:
    """Return the inputs for NumPy's inner loop, if that is faster. A constant divisor is best left in a fused loop."""
    if key not in _LEFT_TO_NUMPY or len(set(operands)) != key.nin or not isinstance(first := operands[0].type, Array):
        return None
    last = operands[-1]
    if first.dtype.name not in _LEFT_TO_NUMPY[key] or not first.ndim or not isinstance(last.type, Array | Number):
        return None
    if isinstance(last.type, Array):
        return list(operands) if last.type.scalar is first.scalar else None
    if site.semantics.promote(first.element, last.type) is not first.element:
        return None
    return [operands[0], as_array(site, site.convert(last, first.element))]


def _ordered_as_rounded(site: Site, result: Operand, a: Operand, decimals: Operand | None = None) -> Operand:
    """Order the result of `np.round` as NumPy does: once scaled, it is in F order only if the array is F-contiguous."""
    if decimals is None or not isinstance(a.type, Array) or a.type.order.is_c or a.type.layout == "F":
        return result
    unscaled = site.apply(operator.eq if a.type.element.kind in INEXACT else operator.ge, decimals, constant(0))
    plain, scaled = of_copy(site, result), of_copy(site, a, "K" if a.type.element.kind == "complex" else "A")

    def ranks(e: Emitter, unscaled: Value, *held: Ranks | None) -> list[Value]:
        pairs = zip(plain.held_ranks(e, held[0]), scaled.held_ranks(e, held[1]), strict=True)
        return [e.pick(unscaled, *pair) for pair in pairs]

    arrangement = at_run_time(site, scaled.axes, ranks, unscaled, plain.ranks, scaled.ranks)
    return cast_copy(site, result, type_of(result).element, arrangement)


def scalar_if_rankless(site: Site, result: Operand) -> Operand:
    if isinstance(result.type, TupleOf):
        return pack([scalar_if_rankless(site, item) for item in site.items(result)])
    return result if type_of(result).ndim else site.apply(operator.getitem, result, pack([]))


def _power(site: Site, x: Operand, y: Operand) -> Operand:
    x, y = (as_array(site, v) if is_sequence(site, v) else v for v in (x, y))
    if any(isinstance(v.type.scalar if isinstance(v.type, Array) else v.type, Encoded) for v in (x, y)):
        return _apply(site, np.power, [x, y], {})
    base, exponent = (v.type.element if isinstance(v.type, Array) else number_of(v) for v in (x, y))
    number = site.semantics.promote(base, exponent)
    if number.kind not in INEXACT:
        if exponent.kind == "int" and (value_of(y) or 0) <= 0 and value_of(y) != 0:
            y = site.convert(y, number) if exponent.python else y
            negative = site.apply(np.any, site.apply(np.less, y, constant(0)))
            used = site.apply(
                np.logical_and, negative, site.apply(np.size, x) if isinstance(x.type, Array) else constant(1)
            )
            check(site, lambda e, used: e.forbid(used, _NEGATIVE_POWER), used)
    elif isinstance(x.type, Array) and value_of(y) in _EXACT_POWERS:
        return _apply(site, _EXACT_POWERS[value_of(y)], [as_type(site, x, number)], {})
    elif isinstance(x.type, Array) and value_of(y) == 0:
        return site.apply(np.ones_like, cast_copy(site, x, number, of_ufunc(site, [x])))
    elif isinstance(y.type, Array) and y.type.ndim and number.kind == "float":  # no exponent is special

        def general(*pair: Operand) -> Operand:
            return site.compute(number, libm("pow"), *[site.convert(v, number) for v in pair])

        return mapped(site, "power", general, [x, y], COSTLY)
    return _apply(site, np.power, [x, y], {})


def _same_kind(site: Site, x: Operand, target: ScalarType) -> Operand:
    """Cast as a ufunc does."""
    x = as_array(site, x) if is_sequence(site, x) else x
    source = stored_type(x)
    weak = not isinstance(x.type, Array | Encoded) and number_of(x) is INT and target.kind == "uint"
    if not weak and not np.can_cast(source.name, target.name, "same_kind"):
        if isinstance(source, Encoded) or isinstance(target, Encoded):  # for which some ufuncs have rules of their own
            raise NotApplicable(f"{source.name} cannot be cast to {target.name} here.")
        site.fail(
            ErrorTemplate(
                TypeError, (f"cannot cast from {source.name} to {target.name} with casting rule 'same_kind'",)
            )
        )
    return as_type(site, x, target) if isinstance(x.type, Array) else as_element(site, x, target, wraps=True)


def write_out(site: Site, out: Operand, result: Operand) -> Operand:
    """Store a result in the array that `out=` names, and give that."""
    out = site.present(site.items(out)[0] if isinstance(out.type, TupleOf) and len(out.type.items) == 1 else out)
    if not isinstance(out.type, Array) or isinstance(result.type, TupleOf):
        raise NotApplicable("`out` must be one array.")
    check_writable(site, out)
    result = _same_kind(site, as_array(site, result), out.type.scalar)
    if type_of(result).ndim > out.type.ndim:
        site.fail(_OUTPUT_RANK)
    store_array(site, out, result)
    return out


def store_array(site: Site, target: Operand, source: Operand) -> Operand:
    """Store the source, broadcast, in the target. The two must have the same dtype."""

    order = type_of(target).order

    def emit(e: Emitter, target: Strided, node: Node) -> None:
        assign_in_bands(e, target, stretched(e, node, target.shape), order.axes, order.distinct)

    return site.store(emit, in_memory(site, target), source, role=Role.READS)


def _part(site: Site, array: Operand, imaginary: bool) -> Operand:
    type = type_of(array)
    if type.scalar.kind != "complex":
        if not imaginary:
            return array
        zeros = site.apply(np.zeros_like, array, order=Operand(Static("A")))
        read_only = Array(type.dtype, type.ndim, type_of(zeros).layout, False, order=type_of(zeros).order)
        return site.compute(read_only, lambda e, zeros: zeros, zeros)
    part = storage(type.element.real.dtype)

    def emit(e: Emitter, whole: Strided) -> Strided:
        data = e.fold(ops.ADD, whole.data, imaginary * part.size)
        return whole.moved(whole.shape, data, whole.strides, "A", part)

    return site.compute(Array(type.element.real.dtype, type.ndim, "A", type.writable, True, type.order), emit, array)


def _side_type(x: Operand) -> ScalarType:
    return x.type.dtype.scalar if isinstance(x.type, Encoded) else stored_type(x)


def choice(site: Site, condition: Operand, yes: Operand, no: Operand) -> Operand:
    """Choose between two numbers, as `np.where` does."""
    number = common_scalar(site, [number_of(x) if x.type.members else _side_type(x) for x in (yes, no)]).dtype.scalar

    def emit(e: Emitter, condition: Value, *sides: Scalar) -> Held:
        pairs = zip(*[take_apart(side, number) for side in sides], strict=True)
        return e.assemble(number, iter([e.select(condition, *pair) for pair in pairs]))

    sides = [
        site.convert(x, numpy_type(x))
        if x.type.widened(False) is INT and isinstance(number, Number) and number.kind not in INEXACT
        else x
        for x in (yes, no)
    ]
    return site.compute(
        number, emit, as_element(site, condition, NP_BOOL, False), *[as_element(site, x, number, True) for x in sides]
    )


@REGISTRY.register(np.where)
def _where(site: Site, condition: Operand, x: Operand | None = None, y: Operand | None = None, /) -> Operand:
    if x is None or y is None:
        return site.apply(np.nonzero, condition, *filter(None, [x]))
    if any(isinstance(side.type, Chars) for side in (x, y)):
        raise NotApplicable("The dtype would depend on the length of the string.")
    return mapped(site, "where", partial(choice, site), [condition, x, y])


@REGISTRY.register(".astype()")
def _astype(site: Site, array: Operand, /, dtype: Operand, *, copy: Operand | None = None) -> Operand:
    element = any_dtype_of(dtype, Number("float", 64))
    if not isinstance(array.type, Array):
        if isinstance(array.type, Encoded) or isinstance(element, Encoded):
            return recoded(site, array, element, wraps=True, forced=True)
        return as_element(site, site.convert(array, numpy_type(array)), element, wraps=True)
    if copy and value_of(site.truth(copy)) is None:
        raise NotApplicable("`copy` must be a constant.")
    shares = copy and not value_of(site.truth(copy)) and element is array.type.scalar
    return array if shares else cast_copy(site, array, element)


@REGISTRY.register(".fill()")
def _fill(site: Site, array: Operand, value: Operand, /) -> Operand:
    if not is_scalar_for(value, array_type(array).scalar):
        raise NotApplicable
    return site.apply(operator.setitem, array, Operand(Static(...)), value)


for _name, _function in {"clip": np.clip, "round": np.round}.items():
    REGISTRY.register(f".{_name}()", takes_none=True)(
        lambda site, *xs, _key=_function, **named: site.apply(_key, *xs, **named)
    )
