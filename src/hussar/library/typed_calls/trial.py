"""Finds the type of a call's result by making the call on samples. At run time each result is checked against it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from hussar.frontend.errors import CompileError
from hussar.frontend.model.declared import NamedTupleOf
from hussar.frontend.model.types import Array, Instance, Static, TupleOf, Type, holds_references, typeof
from hussar.frontend.registry import LIST, Refusal
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.library.objects.calls import call_python, require_boxable
from hussar.library.typed_calls.quiet import Quiet
from hussar.library.typed_calls.samples import Sampler, samplers


def typed_call(
    site: Site,
    function: Callable[..., Any],
    operands: Sequence[Operand],
    keywords: Mapping[str, Operand],
    stand_in: Callable[..., Any] | None = None,
) -> Operand:
    """A function that has effects is not tried itself: its `stand_in` is."""
    types = [operand.type for operand in [*operands, *keywords.values()]]
    require_boxable(types)
    value, sampler = _tried(stand_in or function, types, list(keywords))
    try:
        type = _type_of(tuple(value) if isinstance(value, list) else value, sampler)
    except CompileError as error:
        raise Refusal(f"Of its result: {error.problem}.") from None
    # Many functions write to an argument under some option. To assume so only keeps fusion from crossing the call.
    stores = any(holds_references(type) and not isinstance(type, Instance) for type in types)
    called = function if stand_in and not stores else Quiet(function)  # a draw from plain numbers never warns
    result = call_python(site, called, operands, keywords, type, stores=stores, exact=True)
    return site.apply(LIST, *site.items(result)) if isinstance(value, list) else result


def _tried(function: Callable[..., Any], types: Sequence[Type], names: Sequence[str]) -> tuple[Any, Sampler]:
    problems = []
    for sampler in samplers(types):
        try:
            samples = list(map(sampler.sample, types))
            split = len(samples) - len(names)
            with np.errstate(all="ignore"):
                keywords = dict(zip(names, samples[split:], strict=True))
                return Quiet(function, Warning)(*samples[:split], **keywords), sampler
        except Refusal:
            raise
        except Exception as error:
            problems.append(f"{type(error).__name__}: {error}")
    raise Refusal(f"Tried on small values of these types, it raises {problems[0] if problems else 'MemoryError'}")


def _type_of(value: Any, sampler: Sampler) -> Type:
    if isinstance(value, tuple):
        items = tuple([_type_of(item, sampler) for item in value])
        return NamedTupleOf(value.__class__, items) if hasattr(value, "_fields") else TupleOf(items)
    type = Quiet(typeof, Warning)(value)
    if isinstance(type, Static) and not (value is None or isinstance(value, np.dtype)):
        raise CompileError(f"values of type {value.__class__.__name__} are not supported")
    if not isinstance(type, Array):
        return type  # type: ignore[no-any-return]
    bases = [base.writable for array, base in sampler.arrays if value is array or np.may_share_memory(value, array)]
    if bases:  # no copy may stand in for it, so its type must allow any strides
        return Array(type.element, type.ndim, "A" if type.ndim else "C", type.writable and bases[0], view=None)
    return Array(type.element, type.ndim, type.layout, type.writable, view=None)
