"""How the arguments and the result of a declared signature are converted.

A call from Python and one from compiled code go by the same rules. Under CPython's semantics no argument loses its
kind, and an integer that does not fit raises. Under Numba's, any real number is cast as in C.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.emitting.conversion import cast, convert
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held, as_scalar, as_tuple, as_value, coerce
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.support.error_templates import ErrorTemplate
from hussar.support.matching import Declared, choose_signature, cost_of
from hussar.tensor.graph import Strided, dense_strides
from hussar.tensor.views import is_dense
from hussar.types.arrays import Array
from hussar.types.callables import Jitted
from hussar.types.containers import Container
from hussar.types.core import FLOAT32, FLOAT64, INT, NONE, UINT64, Compound, Constant, Number, OptionalOf, Static, Type
from hussar.types.encoded import Encoded
from hussar.types.pointers import Pointer
from hussar.types.semantics import CPYTHON, Semantics, fits
from hussar.types.unions import NumberUnion
from hussar.types.unsigned import UINT

_ABSENT = ErrorTemplate(TypeError, ("None is given where the signature has no place for it",))
_OTHER_ORDER = ErrorTemplate(TypeError, ("an array is not in the memory order that the signature declares",))

_FROM_UNSIGNED: dict[Type, object] = {UINT64: UINT64.scalar_class, FLOAT64: float}


def converted(e: Emitter, held: Held, source: Type, target: Type, semantics: Semantics) -> Held:
    if not target.parts:
        return e.assemble(target, iter(()))
    if isinstance(target, OptionalOf) and source != NONE:
        if not isinstance(source, OptionalOf):
            return e.all_of([]), converted(e, held, source, target.item, semantics)
        flag, item = as_tuple(held)
        return flag, converted(e, item, source.item, target.item, semantics)
    if isinstance(source, OptionalOf):
        flag, item = as_tuple(held)
        e.require(as_value(flag), _ABSENT)
        return converted(e, item, source.item, target, semantics)
    if isinstance(source, Encoded) and isinstance(target, Number):
        return converted(e, coerce(e, held, source, FLOAT32), FLOAT32, target, semantics)
    if isinstance(target, Encoded):
        return coerce(e, held, source, target)
    if isinstance(source, Compound) and isinstance(target, Compound):
        items = zip(as_tuple(held), source.items, target.items, strict=True)
        return tuple([converted(e, *each, semantics) for each in items])
    if isinstance(source, NumberUnion) and isinstance(target, Number) and semantics.casts_wrap:
        number = CPYTHON.join(source.members)
        held, source = coerce(e, held, source, number), number
    if isinstance(source, Constant) and fits(source.value, source.number):
        source = source.number
    if isinstance(source, Number) and isinstance(target, Pointer):
        return held, None
    if isinstance(source, Number) and isinstance(target, Number):
        return (cast if semantics.casts_wrap else convert)(e, as_scalar(held), source, target)
    if isinstance(source, Array) and isinstance(target, Array) and target.layout not in ("A", source.layout):
        assert isinstance(held, Strided)
        e.require(is_dense(e, held, target.layout), _OTHER_ORDER)
        held = held.moved(held.shape, held.data, dense_strides(e, held.shape, held.element.size, target.layout), "A")
    return coerce(e, held, source, target)


def _kept(source: Type, target: Type) -> Type:
    """Return the declared type, with all that is known of each array and container in it."""
    if isinstance(target, OptionalOf):
        item = source.non_optional
        return target if source == NONE else OptionalOf(_kept(item, target.item))
    if isinstance(source, OptionalOf):
        return _kept(source.item, target)
    if isinstance(source, Compound) and isinstance(target, Compound) and not isinstance(target, Encoded):
        return target.with_items(tuple(map(_kept, source.items, target.items)))
    if isinstance(source, Array) and isinstance(target, Array) and target.layout != "A":
        return Array(source.dtype, source.ndim, target.layout, source.writable, source.view)
    return source if isinstance(target, Array | Container) else target


def with_any_views(type: Type) -> Type:
    """Return a declared type for values of which nothing else is known, so that its arrays may or may not be views."""
    if isinstance(type, Array):
        return Array(type.dtype, type.ndim, type.layout, type.writable, None)
    if isinstance(type, Compound):
        return type.with_items(tuple(map(with_any_views, type.items)))
    return OptionalOf(with_any_views(type.item)) if isinstance(type, OptionalOf) else type


def _as_matched(operand: Operand) -> Type:
    """Return the type by which an operand is matched with a signature. Any Python int counts as an `int`."""
    return INT if operand.type is UINT else operand.type


def conformed(site: Site, operand: Operand, declared: Type, semantics: Semantics) -> Operand:
    if operand.type is UINT:
        operand = site.apply(_FROM_UNSIGNED.get(declared.non_optional, operator.index), operand)
    if isinstance(declared, Encoded) or (isinstance(declared, Number) and isinstance(operand.type, Encoded)):
        operand = site.apply(".astype()", operand, Operand(Static(np.dtype(declared.name))))
    source = operand.type
    if isinstance(source, Container) and not any(source.items) and not site.inferrer.contents.stale:
        site.inferrer.contents.reconcile(source, declared, semantics)
    target = _kept(source, declared)
    if target == source:
        return operand
    return site.compute(target, lambda e, held: converted(e, held, source, target, semantics), operand)


def declared_call(site: Site, callee: Jitted, operands: Sequence[Operand]) -> Operand | None:
    """Type a call by the callee's best signature, or return None if no signature applies."""
    try:
        chosen = choose_signature(callee, list(map(_as_matched, operands)))
    except TypeError as error:
        raise CompileError(str(error), "Convert the arguments, or add a signature.") from None
    return chosen and call_as(site, callee, chosen, operands)


def call_as(site: Site, callee: Jitted, signature: Declared, operands: Sequence[Operand]) -> Operand:
    pairs = zip(operands, signature.parameters, strict=True)
    operands = [conformed(site, *pair, callee.options.semantics) for pair in pairs]
    types = tuple([operand.type for operand in operands])
    target = site.inferrer.specialise(callee.py_func, types, callee.options, False, signature.result)
    return site.call(target, operands)


def declared_result(site: Site, operand: Operand, declared: Type) -> Operand:
    if isinstance(declared, Pointer) and operand.type in (NONE, Pointer(None)):
        return site.compute(declared, lambda e, held: held or (e.word(0), None), operand)
    if declared == Pointer(None) and operand.type.widened() is INT:
        return site.compute(declared, lambda e, address: (address, None), operand)
    if declared == Pointer(None) and isinstance(operand.type, Pointer) and not operand.type.holds_references:
        return site.compute(declared, lambda e, held: held, operand)
    if isinstance(declared, Pointer) and isinstance(operand.type, OptionalOf):
        return declared_result(site, site.item_of(operand), declared)  # which is zero if it is not there
    if cost_of(_as_matched(operand), declared, any_real=True) is None:
        problem = f"the signature's result is {declared}, and {operand.type} cannot be converted to that"
        raise CompileError(problem, "Return the declared type on every path, or change the signature.")
    return conformed(site, operand, declared, site.semantics)
