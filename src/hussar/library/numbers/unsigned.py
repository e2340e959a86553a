"""The representation of unsigned Python ints, and the handler that sees every operation on one.

An operation that has no row here gets the int as a signed one, which overflows from 2**63. So none can be wrong.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce

import numpy as np

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Representation, represents
from hussar.frontend.emitting.unbox import Unboxer
from hussar.frontend.inference.demands import ALL, UNUSED, Truncating
from hussar.frontend.inference.operators import IN_PLACE
from hussar.frontend.lookup import SEEING_NONE
from hussar.frontend.messages import none_operand
from hussar.frontend.registry import ANY_KEY, LIST, REGISTRY
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I32, I64
from hussar.library.numbers.modular import Node, beyond_a_word, term_of
from hussar.library.numbers.routines import whole_numbers, wide
from hussar.library.numbers.unsigned_operators import OPERATORS, wide_operator
from hussar.library.numbers.words import as_numpy, as_signed, as_unsigned, change_sign, is_python_int, word_of
from hussar.types.arrays import Array
from hussar.types.containers import Container, DictOf
from hussar.types.core import (
    BOOL,
    COMPLEX,
    FLOAT,
    INEXACT,
    INT,
    NONE,
    UINT64,
    Constant,
    Number,
    OptionalOf,
    Static,
    TupleOf,
    Type,
    text_type,
)
from hussar.types.guards import Guard
from hussar.types.unsigned import UINT, UnsignedInt

Conversion = Callable[[Site, Operand], Operand]

_MIRRORED = {operator.eq: operator.eq, operator.ne: operator.ne, operator.lt: operator.gt, operator.le: operator.ge}
_MIRRORED |= {operator.gt: operator.lt, operator.ge: operator.le}
_BINARY = {*OPERATORS, *_MIRRORED, *IN_PLACE.values()}
# The keys whose own handlers take any type, or only apply other keys.
_GENERAL = {LIST, print, str, repr, ascii, format, bin, oct, hex, isinstance, type, hash, bool, min, max, sum, next}
_GENERAL |= {divmod, pow, operator.is_, operator.is_not, operator.not_}
_BY_POSITION = (operator.getitem, operator.setitem, operator.delitem, ".pop()", ".insert()")


@represents(UnsignedInt)
class UnsignedRepresentation(Representation):
    def assemble(self, e: Emitter, type: UnsignedInt, parts: Iterator[Value], bounded: bool) -> Value:
        return next(parts)

    def take_apart(self, held: Value, type: UnsignedInt) -> list[Value]:
        return [held]

    def owners(self, held: Value, type: UnsignedInt) -> list[Value]:
        return []

    def coerce(self, e: Emitter, held: Value, source: Type, target: UnsignedInt) -> Value:
        return word_of(e, source.value) if isinstance(source, Constant) else change_sign(e, held)

    def may_raise(self, source: Type, target: UnsignedInt) -> bool:
        return source is INT

    def box(self, boxer: Boxer, type: UnsignedInt) -> Value:
        return boxer.b.invoke("PyLong_FromUnsignedLongLong", next(boxer.values))

    def unbox(self, unboxer: Unboxer, boxed: Value, type: UnsignedInt, guard: Guard) -> list[Value]:
        """Unbox an int. Outside of a container, one that a signed word holds is left to the entry for `int`."""
        b, large, too_large, done = unboxer.b, Block(), Block(cold=True), Block(I64)
        small = b.invoke("PyLong_AsLongLongAndOverflow", boxed, overflow := b.slot(8))
        b.proceed_if(b.op(ops.NE, b.field(overflow, 0, I32), 1), large)
        b.proceed_if(b.op(ops.LE, 0, small) if unboxer.within_container else b.any_of([]), unboxer.mismatch)
        b.jump(done, small)
        b.place(large)
        word = b.invoke("PyLong_AsUnsignedLongLong", boxed)
        b.proceed_if(b.op(ops.EQ, b.invoke("PyErr_Occurred"), 0), too_large)
        b.jump(done, word)
        b.place(too_large)
        b.perform("PyErr_Clear")
        b.jump(unboxer.mismatch)
        return b.place(done)


def _as_float(site: Site, x: Operand) -> Operand:
    return site.convert(as_numpy(site, x), FLOAT)


def _narrowed(site: Site, x: Operand) -> Operand:
    return site.coerced(x, OptionalOf(INT)) if isinstance(x.type, OptionalOf) else as_signed(site, x)


def _conversion_beside(type: Type) -> Conversion:
    """Choose the conversion that changes nothing in an operation with this type, to which a Python int gives way."""
    number = type.scalar if isinstance(type, Array) else type.widened()
    if isinstance(number, Number) and number.kind in INEXACT:
        return _as_float
    return as_numpy if number is UINT64 else _narrowed


def _converted(site: Site, convert: Conversion, operands: Sequence[Operand]) -> list[Operand]:
    return [convert(site, x) if x.type.non_optional is UINT else x for x in operands]


def _absolute(site: Site, x: Operand) -> Operand:
    """Apply `abs`. The difference of two unsigned ints is worked out again, as it may be negative."""
    term = term_of(site, x, depth=1)
    if not (isinstance(term, Node) and term.key is operator.sub):
        return x
    sides = [side for side in term[1:] if isinstance(side, Operand) and side.type is UINT]

    def emit(e: Emitter, unused: Value, a: Value, b: Value) -> Value:
        return e.binary(ops.SUB, e.binary(ops.UMAX, a, b), e.binary(ops.UMIN, a, b))

    return site.compute(UINT, Truncating(emit, emit, (UNUSED, ALL, ALL)), x, *sides) if len(sides) == 2 else x


def _counting(routine: Callable[..., int], site: Site, x: Operand) -> Operand:
    return site.call_library(routine, as_numpy(site, x))


_OF_ONE: dict[object, Conversion] = {
    **dict.fromkeys((int, round, operator.pos, math.floor, math.ceil, math.trunc, ".real"), lambda site, x: x),
    abs: _absolute,
    float: _as_float,
    operator.truth: lambda site, x: site.convert(as_numpy(site, x), BOOL),
    ".bit_length()": partial(_counting, whole_numbers.bit_length),
    ".bit_count()": partial(_counting, whole_numbers.bit_count),
}
_CONVERSIONS: dict[object, Conversion] = {
    **dict.fromkeys((math.sqrt, math.log, math.log2, math.log10, math.pow, np.float64, complex), _as_float),
    **dict.fromkeys((math.isqrt, np.uint64, np.shape), as_numpy),
}


def _binary(site: Site, key: object, x: Operand, y: Operand) -> Operand:
    if is_python_int(x) and is_python_int(y):
        if key in _MIRRORED:
            return site.convert(site.apply(key, *_converted(site, as_numpy, [x, y])), BOOL)
        if key in OPERATORS:
            return beyond_a_word(site, key, x, y) or wide_operator(site, key, x, y)
    own, other = (x, y) if x.type is UINT else (y, x)
    if key in _MIRRORED and other.type.widened() is FLOAT:
        relation = Operand(Static(key if own is x else _MIRRORED[key]))
        return site.call_library(wide.compare_with_float, as_numpy(site, own), other, relation)
    convert, number = _conversion_beside(other.type), other.type.widened()
    if key in _MIRRORED and isinstance(number, Number) and number.kind in ("int", "uint"):
        convert = as_numpy
    elif key in _MIRRORED and number is COMPLEX:  # which compares with an int exactly
        convert = _narrowed
    elif key in (operator.eq, operator.ne) and (number == NONE or text_type(number)):
        return constant(key is operator.ne)
    return site.apply(key, *_converted(site, convert, [x, y]))


@REGISTRY.register((UnsignedInt, ANY_KEY))
def _operation(site: Site, key: object, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    types = [x.type for x in operands]
    if key in _GENERAL or REGISTRY.is_primitive(key):
        return None
    if types and (isinstance(holder := types[0].non_optional, Container | TupleOf) or text_type(holder)):
        if key not in _BY_POSITION or isinstance(holder, DictOf) or types[1].non_optional is not UINT:
            return None
        return site.apply(key, operands[0], _narrowed(site, operands[1]), *operands[2:], **keywords)
    if any(isinstance(type, OptionalOf) for type in types) and (key in _BINARY or key in _OF_ONE):
        if key in SEEING_NONE:
            return None
        return site.apply(key, *[site.present(x, none_operand(key, types, n)) for n, x in enumerate(operands)])
    convert: Conversion = _narrowed
    if not keywords and not any(isinstance(type, OptionalOf) for type in types):
        if key in _OF_ONE and len(operands) == 1:
            return _OF_ONE[key](site, operands[0])
        if key in _BINARY and len(operands) == 2:
            return _binary(site, key, *operands)
        if key is math.gcd and len(operands) > 1 and all(map(is_python_int, operands)):
            words = [as_numpy(site, x) for x in operands]
            return as_unsigned(site, reduce(partial(site.call_library, whole_numbers.common_divisor), words))
        if key in (operator.setitem, ".fill()") and types[1:-1] != [UINT] and isinstance(types[0], Array):
            convert = _conversion_beside(types[0])
        elif key is operator.setitem and types[1] is UINT:
            return site.apply(key, operands[0], _narrowed(site, operands[1]), operands[2])
        convert = _CONVERSIONS.get(key, convert)
    if key is np.full and Static(np.uint64) in (x.type for x in (*operands, *keywords.values())):
        convert = as_numpy
    named = dict(zip(keywords, _converted(site, convert, list(keywords.values())), strict=True))
    return site.apply(key, *_converted(site, convert, operands), **named)


def modular_power(site: Site, base: Operand, exponent: Operand, modulus: Operand) -> Operand:
    """Apply `pow` to three Python ints, of which any may be unsigned."""
    words = [as_numpy(site, x) for x in (base, exponent, modulus)]
    if words[-1].type.widened() is UINT64:
        return as_unsigned(site, site.call_library(whole_numbers.power_residue, *words))
    return site.call_library(whole_numbers.modular_power, *words)
