"""Finds the type of a call's result by making the call on samples.

The type is only a guess, so at run time each result is checked against it. One that does not fit raises: it is never
converted or copied, since it may be an argument or a view of one, and its class and its order in memory can be seen. So
an array is taken to be contiguous and writable only where nothing suggests that other values would make it otherwise.

Arrays and generators reach the callee as themselves, and lists as copies. So a function that changes a list must not be
called this way, and a result that is or holds one of those lists is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.library.python.calls import call_python, require_boxable
from hussar.library.python.typed_calls.samples import Sampler, samplers
from hussar.library.python.typed_calls.steadiness import steady
from hussar.support.suppress_warnings import Quiet
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.containers import Container
from hussar.types.core import PyObject, Static, TupleOf, Type
from hussar.types.declared import NamedTupleOf
from hussar.types.typeof import typeof


class Trial(NamedTuple):
    value: Any
    sampler: Sampler
    arguments: Sequence[Any] = ()


def typed_call(
    site: Site,
    function: Callable[..., Any],
    operands: Sequence[Operand],
    keywords: Mapping[str, Operand],
    stand_in: Callable[..., Any] | None = None,
) -> Operand:
    """Record a call whose type is found by trial. For a function that has effects, the `stand_in` is tried instead."""
    types = [operand.type for operand in [*operands, *keywords.values()]]
    require_boxable(types)
    # Many functions write to an argument under some option. To assume so only keeps fusion from crossing the call.
    stores = any(map(_has_elements, types))
    called = function if stand_in and not stores else Quiet(function)  # a draw from plain numbers never warns
    trials = _trials(stand_in or function, types, list(keywords))
    writes = _written(trials[0], [*operands, *keywords.values()], "copy" in keywords)
    call = partial(call_python, site, called, operands, keywords, stores=stores, writes=writes, exact=True)
    if not isinstance(trials[0].value, list):
        return call(steady(_result_type(trials), function, types))
    from hussar.library.python.typed_calls.lists import native_list

    if any(trials[0].value is given for given in trials[0].sampler.lists):
        raise NotApplicable("It gives back its argument, which Python gets only a copy of. Use the list itself.")
    item = steady(_item_type(trials), function, types)
    return native_list(site, call(PyObject(list)), item, function)


def _written(trial: Trial, operands: Sequence[Operand], may_skip_copy: bool) -> list[Operand]:
    """Find the arrays that a call changes: an `out` that it returns, or its first if it works in place."""
    results = trial.value if isinstance(trial.value, tuple) else [trial.value]
    returned = [x for x, sample in zip(operands, trial.arguments, strict=True) if any(sample is y for y in results)]
    if trial.value is None:
        return [x for x in operands if _has_elements(x.type)][:1]
    return [x for x in returned if _has_elements(x.type) and (may_skip_copy or x is not operands[0])]


def _has_elements(type: Type) -> bool:
    return type.holds_references and not isinstance(type, PyObject)


def _trials(function: Callable[..., Any], types: Sequence[Type], names: Sequence[str]) -> list[Trial]:
    """Return the first trial that succeeds, and its variants.

    Other integers matter, since an axis of 0 or a power of 1 may give a view.
    """
    problems: list[Exception] = []

    def attempt(sampler: Sampler) -> Trial | None:
        try:
            with np.errstate(all="ignore"):
                samples = list(map(sampler.sample, types))
                split = len(samples) - len(names)
                keywords = dict(zip(names, samples[split:], strict=True))
                return Trial(Quiet(function, Warning)(*samples[:split], **keywords), sampler, samples)
        except NotApplicable:
            raise
        except Exception as error:
            problems.append(error)
            return None

    first = next(filter(None, map(attempt, samplers(types))), None)
    if first is None:
        problem = f"{type(problems[0]).__name__}: {problems[0]}" if problems else "MemoryError"
        raise NotApplicable(f"Tried on small values of these types, it raises {problem}")
    others = filter(None, map(attempt, first.sampler.variants() if any(map(_has_elements, types)) else ()))
    return [first, *[other for other in others if type(other.value) is type(first.value)]]


def _item_type(trials: Sequence[Trial]) -> Type:
    """Return the type of the items of a list, whose length is left open."""
    items = [Trial(item, sampler) for value, sampler, _ in trials for item in value]
    kinds = {(item.value.__class__, np.ndim(item.value), getattr(item.value, "dtype", None)) for item in items}
    if len(kinds) != 1:
        raise NotApplicable("It gives a list whose items have no one type.")
    return _result_type(items)


def _result_type(trials: Sequence[Trial]) -> Type:
    """Infer the result's type. The first trial decides, except for the layout and the writability of arrays."""
    value = trials[0].value
    alike = [trial for trial in trials if trial.value.__class__ is value.__class__]
    if isinstance(value, tuple):
        columns = [[Trial(each[k], sampler) for each, sampler, _ in alike if k < len(each)] for k in range(len(value))]
        items = tuple(map(_result_type, columns))
        return NamedTupleOf(value.__class__, items) if hasattr(value, "_fields") else TupleOf(items)
    try:
        type: Type = Quiet(typeof, Warning)(value)
    except CompileError as error:
        raise NotApplicable(f"Its result cannot be used: {error.problem}.") from None
    if isinstance(type, Container) or (isinstance(type, Static) and not (value is None or isinstance(value, np.dtype))):
        raise NotApplicable(f"Its result cannot be used: values of type {value.__class__.__name__} are not supported.")
    if not isinstance(type, Array):
        return type
    layout = "C" if not type.ndim or all(map(_is_always_contiguous, alike)) else "A"
    writable = set(map(_writability, alike))
    return Array(type.dtype, type.ndim, layout, writable.pop() if len(writable) == 1 else None, view=None)


def _viewed(trial: Trial) -> list[Array]:
    """Return the types of the arguments that the result is, or is a view of, even an empty one."""
    owner = _owner(trial.value)
    return [type for array, type in trial.sampler.arrays if _owner(array) is owner]


def _owner(array: object) -> object:
    while (base := getattr(array, "base", None)) is not None:
        array = base
    return array


def _is_always_contiguous(trial: Trial) -> bool:
    flags = trial.value.flags
    if not flags.c_contiguous or _viewed(trial):
        return False
    if trial.value.ndim < 2:
        return True
    # A result that is in both orders shows nothing. And many take their order from an argument's strides.
    return not flags.f_contiguous and all(type.layout == "C" or type.ndim < 2 for _, type in trial.sampler.arrays)


def _writability(trial: Trial) -> bool | None:
    if not Quiet(getattr, Warning)(trial.value.flags, "writeable"):
        return False
    viewed = _viewed(trial)
    return viewed[0].writable if viewed else True
