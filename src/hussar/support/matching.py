"""Declared signatures, and which of them a call takes, from Python or from compiled code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.callables import Jitted
from hussar.types.containers import Container
from hussar.types.core import (
    FLOAT32,
    INT,
    INT64,
    NONE,
    STR,
    UINT64,
    Compound,
    Number,
    OptionalOf,
    TupleOf,
    Type,
    is_text,
)
from hussar.types.declared import StructuredArray
from hussar.types.encoded import Chars, Encoded, Half, Time
from hussar.types.functions import FunctionOf, functions_in
from hussar.types.pointers import Pointer
from hussar.types.semantics import RANKS

# What a conversion costs. One of a kind outweighs any number of those before it.
_EXACT, _WIDER, _SAFE, _LOSSY = 0, 1, 1 << 16, 1 << 32


class Declared(NamedTuple):
    parameters: tuple[Type, ...]
    result: Type | None = None  # None leaves it to inference

    def __str__(self) -> str:
        result = "" if self.result is None else "void" if self.result == NONE else self.result
        return f"{result}({', '.join(map(str, self.parameters))})".replace("np.", "")


def cost_of(source: Type, target: Type, any_real: bool) -> int | None:
    """Return the cost of converting one type to another, or None if there is no conversion."""
    if target in (source, source.widened(keep_large=False)) or (target == STR and is_text(source)):
        return _EXACT
    if isinstance(target, OptionalOf):
        item = source.non_optional
        cost = _EXACT if source == NONE else cost_of(item, target.item, any_real)
        return None if cost is None else cost + _SAFE
    if isinstance(source, OptionalOf):
        return None if cost_of(source.item, target, any_real) is None else _LOSSY
    if isinstance(source, Encoded) or isinstance(target, Encoded):
        return _encoded_cost(source.widened(keep_large=False), target, any_real)
    if any_real and target == Pointer(None) and source.widened() in (INT, INT64, UINT64):  # an address
        return _SAFE
    if isinstance(target, FunctionOf):
        functions = functions_in(source)
        return _EXACT if functions and all(_can_take(each, target) for each in functions) else None
    if isinstance(source, StructuredArray) and isinstance(target, StructuredArray):
        cost = cost_of(source.starts, target.starts, any_real) if source.is_record == target.is_record else None
        if cost is None or source.dtype == target.dtype:  # whatever their classes
            return cost
        return cost + _SAFE if any_real and source.is_record and _extends(source.dtype, target.dtype) else None
    if isinstance(source, Compound) and isinstance(target, Compound):
        alike = type(source) is type(target) and source.with_items(target.items) == target
        plain = isinstance(source, TupleOf) and type(target) is TupleOf  # a named tuple is one too
        return _total(source.items, target.items, any_real) if alike or plain else None
    if isinstance(source, Container) and isinstance(target, Container):
        fitting = source.family is target.family and all(map(_held_alike, source.items, target.items))
        return _EXACT if fitting else None
    if isinstance(source, Array) and isinstance(target, Array):
        if (source.dtype, source.ndim) != (target.dtype, target.ndim) or (target.writable and not source.writable):
            return None
        if target.layout not in ("A", source.layout) and not _may_be_dense(source):
            return None
        return _SAFE * ((source.layout != target.layout) + (source.writable != target.writable))
    source = source.widened(keep_large=False)
    if len(source.members) > 1:
        costs = [cost_of(member, target, any_real) for member in source.members]
        return None if None in costs else max([_SAFE, *filter(None, costs)])
    if not (isinstance(source, Number) and isinstance(target, Number)):
        return None
    if source.name == target.name:
        return _EXACT
    if np.can_cast(source.name, target.name):
        return _WIDER if source.kind == target.kind else _SAFE
    if RANKS[source.kind] <= RANKS[target.kind]:
        return _LOSSY
    return _LOSSY + _WIDER if any_real and source.kind != "complex" else None


def _encoded_cost(source: Type, target: Type, any_real: bool) -> int | None:
    """A half float converts as the next larger float does, a date to a finer unit, and a string to any width."""
    if isinstance(source, Half) or isinstance(target, Half):
        ours, theirs = (FLOAT32 if isinstance(each, Half) else each for each in (source, target))
        cost = cost_of(ours, theirs, any_real) if isinstance(ours, Number) and isinstance(theirs, Number) else None
        return None if cost is None else max(cost, _WIDER if isinstance(source, Half) else _LOSSY + 2 * _WIDER)
    if isinstance(source, Time) and isinstance(target, Time):
        return _SAFE if source.factor_to(target) else None
    return _SAFE if isinstance(source, Chars) and isinstance(target, Chars) and source.kind == target.kind else None


def _can_take(function: object, type: FunctionOf) -> bool:
    """Return False for a function whose own signatures rule the parameters out."""
    if not (isinstance(function, Jitted) and function.closed):
        return True
    return any(_total(type.parameters, each.parameters, True) is not None for each in function.declared)


def _extends(dtype: Any, base: Any) -> bool:
    """Return whether a record has all the fields of another at the same offsets, so that it can stand for that."""
    fields = [dtype.fields.get(name, ())[:2] == base.fields[name][:2] for name in base.names]
    return all(fields) and dtype.itemsize >= base.itemsize


def _may_be_dense(type: Array) -> bool:
    """Return whether the array is new and its order is known only at run time, where a conversion tests it."""
    return type.view is False and type.order.distinct and not type.order.certain


def _held_alike(source: Type | None, target: Type | None) -> bool:
    """Return whether containers store these two item types alike. Items cannot be converted."""
    if source is None or target is None:
        return source is None
    if isinstance(source, Array) and isinstance(target, Array):
        return (
            source.layout == target.layout
            and source.parts == target.parts
            and cost_of(source, target, False) is not None
        )
    return cost_of(source, target, False) == _EXACT or str(source) == str(target)


def _total(sources: Sequence[Type], targets: Sequence[Type], any_real: bool) -> int | None:
    costs = [cost_of(*pair, any_real) for pair in zip(sources, targets, strict=False)]
    return None if None in costs or len(sources) != len(targets) else sum(filter(None, costs))


def choose_signature(callee: Jitted, types: Sequence[Type]) -> Declared | None:
    """Return the signature that a call takes, or None if the function is to be specialised for the types."""
    any_real = callee.options.semantics.casts_wrap
    if callee.closed:
        return cheapest_signature(callee.py_func.__name__, callee.declared, types, any_real)
    return next((each for each in callee.declared if _total(types, each.parameters, any_real) == _EXACT), None)


def cheapest_signature(name: str, declared: Sequence[Declared], types: Sequence[Type], any_real: bool) -> Declared:
    """Return the first signature to which the types convert most cheaply. Raise TypeError if none fits."""
    costs = {each: _total(types, each.parameters, any_real) for each in declared}
    fitting = {each: cost for each, cost in costs.items() if cost is not None}
    if not fitting:
        raise no_match(name, declared, str(Declared(tuple([type.widened() for type in types]))))
    return min(fitting, key=fitting.__getitem__)


def no_match(name: str, declared: Sequence[Declared], given: str) -> TypeError:
    listed = "".join(f"\n    {each}" for each in declared)
    return TypeError(f"No matching definition for {name}{given}. Its signatures are:{listed}")
