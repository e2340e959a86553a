"""Declared signatures: which of them a call takes, and how its arguments and its result are converted.

A call from Python and one from compiled code go by the same rules. Under CPython's arithmetic no argument loses its
kind, and an integer that does not fit raises. Under Numba's, any real number is cast as in C.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hussar.frontend.arithmetic import Arithmetic, fits
from hussar.frontend.conversion import cast, coerce, convert
from hussar.frontend.emitter import Emitter, Held
from hussar.frontend.errors import CompileError
from hussar.frontend.joins import widened
from hussar.frontend.program import Reason
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.frontend.types import (
    NONE,
    STR,
    Array,
    Compound,
    Constant,
    Container,
    Jitted,
    Number,
    OptionalOf,
    TupleOf,
    Type,
    is_text,
    parts,
)

# What a conversion costs. One of a kind outweighs any number of those before it.
_EXACT, _WIDER, _SAFE, _LOSSY = 0, 1, 1 << 16, 1 << 32
_KINDS = {"bool": 0, "int": 1, "uint": 1, "float": 2, "complex": 3}
_ABSENT = Reason(TypeError, ("None is given where the signature has no place for it",))


class Declared(NamedTuple):
    parameters: tuple[Type, ...]
    result: Type | None = None  # None leaves it to inference

    def __str__(self) -> str:
        result = "" if self.result is None else "void" if self.result == NONE else self.result
        return f"{result}({', '.join(map(str, self.parameters))})".replace("np.", "")


def _cost(source: Type, target: Type, any_real: bool) -> int | None:
    """None if there is no conversion."""
    if target in (source, widened(source, keep_large=False)) or (target == STR and is_text(source)):
        return _EXACT
    if isinstance(target, OptionalOf):
        item = source.item if isinstance(source, OptionalOf) else source
        cost = _EXACT if source == NONE else _cost(item, target.item, any_real)
        return None if cost is None else cost + _SAFE
    if isinstance(source, OptionalOf):
        return None if _cost(source.item, target, any_real) is None else _LOSSY
    if isinstance(source, Compound) and isinstance(target, Compound):
        alike = type(source) is type(target) and source.with_items(target.items) == target
        plain = isinstance(source, TupleOf) and type(target) is TupleOf  # a named tuple is one too
        return _total(source.items, target.items, any_real) if alike or plain else None
    if isinstance(source, Container) and isinstance(target, Container):
        fitting = type(source) is type(target) and all(map(_held_alike, source.items, target.items))
        return _EXACT if fitting else None
    if isinstance(source, Array) and isinstance(target, Array):
        if (source.element, source.ndim) != (target.element, target.ndim) or (target.writable and not source.writable):
            return None
        if target.layout not in ("A", source.layout):
            return None
        return _SAFE * ((source.layout != target.layout) + (source.writable != target.writable))
    source = widened(source, keep_large=False)
    if not (isinstance(source, Number) and isinstance(target, Number)):
        return None
    if source.name == target.name:
        return _EXACT
    if np.can_cast(source.name, target.name):
        return _WIDER if source.kind == target.kind else _SAFE
    if _KINDS[source.kind] <= _KINDS[target.kind]:
        return _LOSSY
    return _LOSSY + _WIDER if any_real and source.kind != "complex" else None


def _held_alike(source: Type | None, target: Type | None) -> bool:
    """Of a container's items, which cannot be converted."""
    if source is None or target is None:
        return source is None
    if isinstance(source, Array) and isinstance(target, Array):
        return source.layout == target.layout and _cost(source, target, False) is not None
    return _cost(source, target, False) == _EXACT or str(source) == str(target)


def _total(sources: Sequence[Type], targets: Sequence[Type], any_real: bool) -> int | None:
    costs = [_cost(*pair, any_real) for pair in zip(sources, targets, strict=False)]
    return None if None in costs or len(sources) != len(targets) else sum(filter(None, costs))


def choose_signature(callee: Jitted, types: Sequence[Type]) -> Declared | None:
    """The first that fits best. None if the function is to be specialised for the types as they are."""
    any_real = callee.options.arithmetic.casts_wrap
    costs = {each: _total(types, each.parameters, any_real) for each in callee.declared}
    fitting = {each: cost for each, cost in costs.items() if cost == _EXACT or (callee.closed and cost is not None)}
    if callee.closed and not fitting:
        raise no_match(callee, str(Declared(tuple([widened(type) for type in types]))))
    return min(fitting, key=fitting.__getitem__, default=None)


def no_match(callee: Jitted, given: str) -> TypeError:
    listed = "".join(f"\n    {each}" for each in callee.declared)
    return TypeError(f"No matching definition for {callee.py_func.__name__}{given}. Its signatures are:{listed}")


def converted(e: Emitter, held: Held, source: Type, target: Type, arithmetic: Arithmetic) -> Held:
    if not parts(target):
        return e.assemble(target, iter(()))
    if isinstance(target, OptionalOf) and source != NONE:
        if not isinstance(source, OptionalOf):
            return e.all_of([]), converted(e, held, source, target.item, arithmetic)
        return held[0], converted(e, held[1], source.item, target.item, arithmetic)
    if isinstance(source, OptionalOf):
        e.require(held[0], _ABSENT)
        return converted(e, held[1], source.item, target, arithmetic)
    if isinstance(source, Compound) and isinstance(target, Compound):
        return tuple([converted(e, *each, arithmetic) for each in zip(held, source.items, target.items, strict=True)])
    if isinstance(source, Constant) and fits(source.value, source.number):
        source = source.number
    if isinstance(source, Number) and isinstance(target, Number):
        return (cast if arithmetic.casts_wrap else convert)(e, held, source, target)
    return coerce(e, held, source, target)


def _kept(source: Type, target: Type) -> Type:
    """The declared type, with all that is known of each array and container in it."""
    if isinstance(target, OptionalOf):
        item = source.item if isinstance(source, OptionalOf) else source
        return target if source == NONE else OptionalOf(_kept(item, target.item))
    if isinstance(source, OptionalOf):
        return _kept(source.item, target)
    if isinstance(source, Compound) and isinstance(target, Compound):
        return target.with_items(tuple(map(_kept, source.items, target.items)))
    return source if isinstance(target, Array | Container) else target


def conformed(site: Site, operand: Operand, declared: Type, arithmetic: Arithmetic) -> Operand:
    source = operand.type
    if isinstance(source, Container) and not any(source.items):
        site.specialiser.contents.reconcile(source, declared, arithmetic)
    target = _kept(source, declared)
    if target == source:
        return operand
    return site.compute(target, lambda e, held: converted(e, held, source, target, arithmetic), operand)


def declared_call(site: Site, callee: Jitted, operands: Sequence[Operand]) -> Operand | None:
    """None if no signature applies."""
    try:
        chosen = choose_signature(callee, [operand.type for operand in operands])
    except TypeError as error:
        raise CompileError(str(error), "Convert the arguments, or add a signature.") from None
    return chosen and call_as(site, callee, chosen, operands)


def call_as(site: Site, callee: Jitted, signature: Declared, operands: Sequence[Operand]) -> Operand:
    pairs = zip(operands, signature.parameters, strict=True)
    operands = [conformed(site, *pair, callee.options.arithmetic) for pair in pairs]
    types = tuple([operand.type for operand in operands])
    target = site.specialiser.specialise(callee.py_func, types, callee.options, False, signature.result)
    return site.call(target, operands)


def declared_result(site: Site, operand: Operand, declared: Type) -> Operand:
    if _cost(operand.type, declared, any_real=True) is None:
        problem = f"the signature's result is {declared}, and {operand.type} cannot be converted to that"
        raise CompileError(problem, "Return the declared type on every path, or change the signature.")
    return conformed(site, operand, declared, site.arithmetic)
