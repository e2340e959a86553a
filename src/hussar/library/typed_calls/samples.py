"""Small values of given types, on which most functions succeed with one recipe or another.

Matrices are symmetric and positive definite, and the first vector is a polynomial with real roots. So where a result
is real or complex by the values, the type that is found for real arguments is real.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from hussar.frontend.model.declared import NamedTupleOf
from hussar.frontend.model.types import (
    INEXACT,
    Array,
    Bytes,
    Compound,
    Constant,
    Instance,
    ListOf,
    Number,
    OptionalOf,
    Record,
    Static,
    TupleOf,
    Type,
)
from hussar.frontend.registry import Refusal
from hussar.library.typed_calls.functions import is_typed

_LARGEST_CONSTANT = 64  # a larger one may be a size, so a small number stands in for it
_MOST_ELEMENTS = 1 << 16


class Recipe(NamedTuple):
    """Each takes a position: among the numbers of a call, or in a vector."""

    integer: Callable[[int], int]
    real: Callable[[int], float]
    element: Callable[[Any], Any]
    fractions: bool  # whether the floats of each row add up to 1


_RECIPES = (
    Recipe(lambda k: 2 + k, lambda k: 0.25 * (1 + k), lambda k: 1 + 3 * k % 5, False),
    Recipe(lambda k: 1, lambda k: 0.5, lambda k: k, True),
    Recipe(lambda k: k, lambda k: 1.5 + k, lambda k: 1 + k, False),
    Recipe(lambda k: 0, lambda k: 0.0, lambda k: 0 * k, False),
    Recipe(lambda k: max(3 - k, 0), lambda k: 1.0, lambda k: 1 + 0 * k, True),
)


class Sampler:
    """Every axis has the same length. `arrays` has those that were made, with their types."""

    def __init__(self, recipe: Recipe, length: int) -> None:
        self.recipe = recipe
        self.length = length
        self.positions = count()
        self.arrays: list[tuple[Any, Array]] = []

    def sample(self, type: Type) -> Any:
        if type.__class__ not in SAMPLERS:
            raise Refusal(f"A value of type {type} cannot be passed to it.")
        return SAMPLERS[type.__class__](self, type)


def samplers(types: Sequence[Type]) -> Iterator[Sampler]:
    """The lengths after the first are those that a constant or a tuple among the arguments may call for."""
    lengths, pending = [3], list(types)
    for type in pending:  # grows as it goes
        if isinstance(type, Compound):
            pending += type.items
            lengths += [len(type.items), len(type.items) + 1, len(type.items) - 1]
        elif isinstance(type, Constant) and type.number.kind == "int" and abs(type.value) <= _LARGEST_CONSTANT:
            lengths += [abs(type.value) + 1, abs(type.value)]
    rank = max([type.ndim for type in pending if isinstance(type, Array)], default=0)
    for length in dict.fromkeys([*lengths, 2, 4, 12, 1]):
        if length > 0 and length**rank <= _MOST_ELEMENTS:
            yield from [Sampler(recipe, length) for recipe in _RECIPES]


def _number(sampler: Sampler, type: Number) -> Any:
    return type.scalar_class(
        (sampler.recipe.real if type.kind in INEXACT else sampler.recipe.integer)(next(sampler.positions))
    )


def _constant(sampler: Sampler, type: Constant) -> Any:
    if type.number.kind in ("int", "uint") and _LARGEST_CONSTANT < type.value < 1 << 63:
        return _number(sampler, type.number)
    return type.number.scalar_class(type.value)


def _array(sampler: Sampler, type: Array) -> Any:
    recipe, length, inexact = sampler.recipe, sampler.length, type.element.kind in INEXACT
    if type.ndim < 2:
        values = recipe.element(np.arange(length)) if type.ndim else np.array(recipe.integer(0))
    else:
        values = np.eye(length) + 1 if inexact or recipe is _RECIPES[0] else np.eye(length)
    if inexact and recipe.fractions and type.ndim:
        values = (values + 1) / (values + 1).sum(-1, keepdims=True)
    if type.element.kind == "complex":
        values = values + 0.125j * (np.tri(length, k=-1) - np.tri(length, k=-1).T if type.ndim > 1 else 1)
    shape = (length,) * type.ndim
    if type.layout == "A":
        array = np.empty((*shape, 2), type.element.name)[..., 0]
    else:
        array = np.empty(shape, type.element.name, "F" if type.layout == "F" else "C")
    array[...] = values
    sampler.arrays.append((array, type))
    return array


def _static(sampler: Sampler, type: Static) -> Any:
    value = type.value
    is_dtype = isinstance(value, builtins.type) and value.__module__ in ("builtins", "numpy")
    if callable(value) and not is_dtype and not is_typed(value):
        raise Refusal("Only NumPy's own functions can be passed to it. Write a loop.")
    return value


SAMPLERS: dict[type, Callable[[Sampler, Any], Any]] = {
    Number: _number,
    Constant: _constant,
    Array: _array,
    Static: _static,
    Bytes: lambda sampler, type: bytes(16 * sampler.length),
    TupleOf: lambda sampler, type: tuple(map(sampler.sample, type.items)),
    NamedTupleOf: lambda sampler, type: tuple(map(sampler.sample, type.items)),
    ListOf: lambda sampler, type: [sampler.sample(item) for item in type.items * sampler.length if item],
    Record: lambda sampler, type: type.maker(*map(sampler.sample, type.items)),
    OptionalOf: lambda sampler, type: sampler.sample(type.item),
    Instance: lambda sampler, type: np.random.default_rng(0) if type.cls is np.random.Generator else type.cls(0),
}
