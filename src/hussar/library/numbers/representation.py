"""The representations of numbers and of constants, and the conversions to an index and to an array's element."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.conversion import cast, convert, converted_constant, keep_imaginary
from hussar.frontend.emitting.emitter import Emitter, Reasons
from hussar.frontend.emitting.representation import (
    Representation,
    Scalar,
    as_scalar,
    as_value,
    represents,
    take_apart,
)
from hussar.frontend.emitting.unbox import Unboxer
from hussar.frontend.emitting.unions import converted
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import F64, I8, I32, I64
from hussar.library.keys import RECODE, delegate
from hussar.types import object_layout
from hussar.types.core import (
    BOOL,
    FLOAT32,
    INEXACT,
    INT,
    NP_BOOL,
    UINT64,
    Constant,
    Number,
    Type,
    text_type,
)
from hussar.types.declared import EnumOf
from hussar.types.encoded import Encoded, Half, ScalarType
from hussar.types.guards import Guard
from hussar.types.semantics import fits
from hussar.types.unions import Member, NumberUnion
from hussar.types.unsigned import UINT, UnsignedInt

_PYTHON_NUMBERS = {
    "int": ("PyLong_FromLongLong", ops.SEXT, I64),
    "uint": ("PyLong_FromUnsignedLongLong", ops.ZEXT, I64),
    "float": ("PyFloat_FromDouble", ops.FCONVERT, F64),
    "complex": ("PyComplex_FromDoubles", ops.FCONVERT, F64),
}


@represents(Number)
class NumberRepresentation(Representation):
    def assemble(self, e: Emitter, type: Number, parts: Iterator[Value], bounded: bool) -> Scalar:
        return (next(parts), next(parts)) if type.kind == "complex" else next(parts)

    def take_apart(self, held: Scalar, type: Number) -> list[Value]:
        return [*held] if isinstance(held, tuple) else [held]

    def owners(self, held: Scalar, type: Number) -> list[Value]:
        return []

    def coerce(
        self, e: Emitter, held: Any, source: Member | NumberUnion | UnsignedInt | Half, target: Number
    ) -> Scalar:
        if isinstance(source, NumberUnion):
            return converted(e, held, source, target)
        if isinstance(source, UnsignedInt):
            from hussar.library.numbers.words import change_sign

            return convert(e, change_sign(e, as_value(held)), INT, target)
        if isinstance(source, Half):
            from hussar.library.encoded.half_bits import widened

            return convert(e, widened(e, held[0]), FLOAT32, target)
        return convert(e, held, source, target)

    def may_raise(self, source: Type, target: Number) -> bool:
        if isinstance(source, Constant):
            return converted_constant(source, target) is None
        if not isinstance(source, Number) or target.kind in INEXACT:
            return isinstance(source, UnsignedInt)
        return source.lowest < target.lowest or source.highest > target.highest

    def box(self, boxer: Boxer, type: Number) -> Value:
        b, (value, *imaginary) = boxer.b, islice(boxer.values, len(type.parts))
        if type.python and type.kind != "bool":  # of any width, if the arithmetic policy asks for that
            maker, widen, wide = _PYTHON_NUMBERS[type.kind]
            return b.invoke(maker, *[x if x.type is wide else b.convert(widen, wide, x) for x in (value, *imaginary)])
        if type.kind == "bool":
            true, false = (True, False) if type.python else (np.True_, np.False_)
            return boxer.new_reference(b.op(ops.SELECT, value, b.address_of(true), b.address_of(false)))
        # As NumPy's PyArrayScalar_New and PyArrayScalar_ASSIGN do.
        done = Block(I64)
        scalar = b.invoke(f"numpy.{type.name}.tp_alloc", b.address_of(type.scalar_class), 0)
        b.proceed_if(b.op(ops.NE, scalar, 0), done, 0)
        for number, part in enumerate([value, *imaginary]):
            b.set_field(scalar, object_layout.NUMBER_VALUE + number * type.ir.size, part)
        b.jump(done, scalar)
        return b.place(done)[0]

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Number, guard: Guard) -> list[Value]:
        b = unboxer.b
        if guard.items:
            return _one_of(unboxer, boxed, type, guard.items)
        if type is BOOL:
            return [b.op(ops.EQ, boxed, b.address_of(True))]
        if type is UINT64 and guard.cls is int:
            return unboxer.parts(boxed, Guard(UINT, None))
        if type is INT:
            overflow = b.slot(8)
            value = b.invoke("PyLong_AsLongLongAndOverflow", boxed, overflow)
            unboxer.expect(b.field(overflow, 0, I32), 0)
            return [value]
        if type.kind == "bool":
            return [b.op(ops.NE, b.field(boxed, object_layout.NUMBER_VALUE, I8), 0)]
        return [
            b.field(boxed, object_layout.NUMBER_VALUE + number * part.size, part)
            for number, part in enumerate(type.parts)
        ]


@represents(Constant)
class ConstantRepresentation(Representation):
    def assemble(self, e: Emitter, type: Constant, parts: Iterator[Value], bounded: bool) -> Scalar:
        if type.number.kind == "complex":
            return e.const(type.number.ir, type.value.real), e.const(type.number.ir, type.value.imag)
        return e.const(type.number.ir, type.value if fits(type.value, type.number) else 0)

    def take_apart(self, held: Scalar, type: Constant) -> list[Value]:
        return []

    owners = take_apart

    def coerce(self, e: Emitter, held: Scalar, source: Type, target: Constant) -> Scalar:
        raise TypeError(f"{source} cannot have joined in a constant")

    def box(self, boxer: Boxer, type: Constant) -> Value:
        return boxer.existing(type.number.scalar_class(type.value))

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Constant, guard: Guard) -> list[Value]:
        unboxer.expect(unboxer.parts(boxed, Guard(type.number, None))[0], type.value)
        return []


def _one_of(unboxer: Unboxer, boxed: Value, type: Number, guards: tuple[Guard, ...]) -> list[Value]:
    """Unbox a number that may have several classes. A Python int fits an integer type only if that holds it."""
    b, done = unboxer.b, Block(*type.parts)
    e = Emitter(b.function, Reasons(), b.objects, False, NotImplemented)
    for guard in guards:
        assert isinstance(guard.type, Number)
        otherwise = Block()
        words = unboxer._replace(mismatch=otherwise).parts(boxed, guard)
        if guard.type is INT and type.kind in ("int", "uint") and type.name != INT.name:
            b.proceed_if(b.op(ops.LE, type.lowest, words[0]), otherwise)
            b.proceed_if(b.op(ops.LE, words[0], min(type.highest, INT.highest)), otherwise)
        e.block = b.block
        number = as_scalar(e.assemble(guard.type, iter(words)))
        b.jump(done, *take_apart(cast(e, number, guard.type, type), type))
        b.place(otherwise)
    b.jump(unboxer.mismatch)
    return b.place(done)


def as_index(site: Site, operand: Operand) -> Operand:
    """Convert what `operator.index` accepts to a Python int."""
    if isinstance(operand.type, EnumOf | UnsignedInt | NumberUnion):
        return site.apply(operator.index, operand)
    number = number_of(operand)
    if number.kind == "float" or number is NP_BOOL:
        raise NotApplicable("An integer is needed here. Convert with int(), or divide with //.")
    return site.convert(operand, INT)


def recoded(site: Site, value: Operand, element: ScalarType, wraps: bool, forced: bool) -> Operand:
    """Convert from or to an encoded type: as `astype` does if `forced`, and otherwise as a store of a scalar does."""
    if value.type.widened() is element:
        return value
    family = element if isinstance(element, Encoded) else value.type
    return delegate((family.__class__, RECODE), site, value, element, wraps, forced)


def is_scalar_for(value: Operand, element: ScalarType) -> bool:
    """Whether NumPy takes the value as one element of such an array."""
    is_text = isinstance(element, Encoded) and text_type(value.type) is not None
    return is_text or isinstance(value.type, Number | Constant | Encoded)


def as_element(site: Site, value: Operand, element: ScalarType, wraps: bool) -> Operand:
    """Convert a number to an element type.

    Python's numbers must fit the type. NumPy's are cast as in C if `wraps`, and otherwise must fit too.
    """
    if isinstance(element, Encoded) or isinstance(value.type, Encoded):
        return recoded(site, value, element, wraps, forced=False)
    source = number_of(value)
    keep_imaginary(source, element)
    if site.semantics.casts_wrap and source is not element:
        if isinstance(value.type, Constant) and element.kind in ("int", "uint") and source.kind in ("int", "uint"):
            return Operand(Constant(element, (value.type.value - element.lowest) % 2**element.bits + element.lowest))
        source = Number(source.kind, source.bits)
    elif source.python or not wraps or source is element:
        return site.convert(value, element)
    if isinstance(value.type, Constant) and (result := converted_constant(value.type, element)):
        return Operand(result)
    return site.compute(element, lambda e, x: cast(e, x, source, element), value)
