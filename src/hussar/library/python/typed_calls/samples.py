"""Small values of given types, on which most functions succeed with one recipe or another.

Matrices are symmetric and positive definite, and the first vector is a polynomial with real roots. So where a result
is real or complex by the values, the type that is found for real arguments is real.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from hussar.frontend.registry import NotApplicable
from hussar.library.python.typed_calls.functions import is_typed
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.buffers import Buffer
from hussar.types.containers import ListOf
from hussar.types.core import (
    FLOAT,
    INEXACT,
    INT,
    Bytes,
    Compound,
    Constant,
    Number,
    OptionalOf,
    PyObject,
    Static,
    TupleOf,
    Type,
    Virtual,
)
from hussar.types.declared import EnumOf, NamedTupleOf
from hussar.types.encoded import Chars, Half, Time
from hussar.types.lasting import TypedListOf
from hussar.types.unions import NumberUnion

_LARGEST_CONSTANT = 64  # a larger one may be a size, so a small number stands in for it
_MOST_ELEMENTS = 1 << 16


class Recipe(NamedTuple):
    """A recipe has rules for sample values. Each takes a position: among the numbers of a call, or in a vector."""

    integer: Callable[[int, int], int]  # also takes the length of the axes
    real: Callable[[int], float]
    element: Callable[[Any], Any]
    fractions: bool = False  # whether the floats of each row add up to 1
    dense: bool = False  # whether a matrix of integers is without zeros
    strided: bool = True  # whether an array of any layout has gaps


_RECIPES = (
    Recipe(lambda k, length: 2 + k, lambda k: 0.25 * (1 + k), lambda k: 1 + 3 * k % 5, dense=True),
    Recipe(lambda k, length: 1, lambda k: 0.5, lambda k: k, fractions=True),
    Recipe(lambda k, length: k, lambda k: 1.5 + k, lambda k: 2 + k),
    Recipe(lambda k, length: 0, lambda k: 0.0, lambda k: 0 * k),
    Recipe(lambda k, length: max(3 - k, 0), lambda k: 1.0, lambda k: 1 + 0 * k, fractions=True),
    Recipe(lambda k, length: length if k < 3 else 1, lambda k: 0.5 / (1 + k), lambda k: 1 + k, fractions=True),
    Recipe(lambda k, length: (k + 1) % 2, lambda k: 1.0, lambda k: k),  # for a count and then an axis, or pairs of axes
)
_OTHER_INTEGERS = (lambda k, length: 0, lambda k, length: 1, lambda k, length: 2, lambda k, length: k)


class Sampler:
    """A sampler makes the arguments of one trial, in which every axis has the same length.

    Unless it `keeps_constants`, it takes a constant other than a bool for any number of that type. `arrays` has the
    arrays that it has made, with their types, and `lists` the lists.
    """

    def __init__(self, recipe: Recipe, length: int, keeps_constants: bool) -> None:
        self.recipe = recipe
        self.length = length
        self.keeps_constants = keeps_constants
        self.positions = count()
        self.arrays: list[tuple[Any, Array]] = []
        self.lists: list[list[Any]] = []
        self.chose_integers = False

    def sample(self, type: Type) -> Any:
        if type.__class__ not in SAMPLERS:
            raise NotApplicable(f"A value of type {type} cannot be passed to it.")
        return SAMPLERS[type.__class__](self, type)

    def variants(self) -> list[Sampler]:
        """Return samplers that differ from this one in the integers and bools that it has chosen, or in the strides."""
        recipes = [self.recipe._replace(integer=rule) for rule in _OTHER_INTEGERS if self.chose_integers]
        if any(type.layout == "A" for _, type in self.arrays):
            recipes.append(self.recipe._replace(strided=False))
        return [Sampler(recipe, self.length, self.keeps_constants) for recipe in recipes]


def samplers(types: Sequence[Type]) -> Iterator[Sampler]:
    """Yield the samplers to try. Later lengths are those that a constant or a tuple among the arguments may call for.

    A constant may also ask what no recipe gives, as a lower bound of 5.0 does. So the last samplers drop constants.
    """
    lengths, pending = [3], list(types)
    for type in pending:  # grows as it goes
        if isinstance(type, Compound):
            pending += type.items
            lengths += [len(type.items), len(type.items) + 1, len(type.items) - 1]
        elif isinstance(type, Constant) and type.number.kind == "int" and abs(type.value) <= _LARGEST_CONSTANT:
            lengths += [abs(type.value) + 1, abs(type.value)]
    rank = max(map(_rank, pending), default=0)
    has_constants = any(isinstance(type, Constant) for type in pending)
    for keeps_constants in (True, False) if has_constants else (True,):
        for length in dict.fromkeys([*lengths, 2, 4, 12, 16, 1]):
            if length > 0 and length**rank <= _MOST_ELEMENTS:
                yield from [Sampler(recipe, length, keeps_constants) for recipe in _RECIPES]


def _rank(type: Type | None) -> int:
    """Return the number of axes whose length the sampler chooses."""
    if isinstance(type, ListOf):
        return 1 + _rank(type.items[0])
    return type.ndim if isinstance(type, Array) else 0


def _number(sampler: Sampler, type: Number) -> Any:
    position = next(sampler.positions)
    if type.kind in INEXACT:
        return type.scalar_class(sampler.recipe.real(position))
    sampler.chose_integers = True
    return type.scalar_class(sampler.recipe.integer(position, sampler.length))


def _encoded(sampler: Sampler, type: Time | Half) -> Any:
    if isinstance(type, Half):
        return np.float16(_number(sampler, FLOAT))
    return np.int64(_number(sampler, INT)).view(type.name)


def _union(sampler: Sampler, type: NumberUnion) -> Any:
    """Make a sample for an item of a list, whose class may not matter to NumPy."""
    if not type.dtype:
        raise NotApplicable(f"Its result may depend on whether a number is {type}. Convert it.")
    return _number(sampler, type.dtype.number)


def _is_kept(sampler: Sampler, type: Constant) -> bool:
    if type.number.kind in ("int", "uint"):  # one that needs 64 bits without a sign decides a dtype
        return bool(type.value >= 1 << 63 or (sampler.keeps_constants and abs(type.value) <= _LARGEST_CONSTANT))
    return sampler.keeps_constants or type.number.kind == "bool"


def _constant(sampler: Sampler, type: Constant) -> Any:
    return type.number.scalar_class(type.value) if _is_kept(sampler, type) else _number(sampler, type.number)


def _items(sampler: Sampler, types: Sequence[Type], row: int | None = None) -> list[Any]:
    """Make samples for a tuple or a list, which may be the given row of a matrix.

    With fractions, the free floats share what the other numbers leave of 1. The diagonal gets a double share.
    """
    items = [_item(sampler, type, k) for k, type in enumerate(types)]
    if not (sampler.recipe.fractions and all(isinstance(type, Number | Constant) for type in types)):
        return items
    weights = {k: 1 + (k == row) for k, type in enumerate(types) if _is_free_float(sampler, type)}
    left = 1 - sum([item.real for k, item in enumerate(items) if k not in weights])
    for k, weight in weights.items():
        items[k] = items[k].__class__((left if left >= 0 else 1) * weight / sum(weights.values()))
    return items


def _is_free_float(sampler: Sampler, type: Type) -> bool:
    number = type.number if isinstance(type, Constant) and not _is_kept(sampler, type) else type
    return isinstance(number, Number) and number.kind == "float"


def _item(sampler: Sampler, type: Type, row: int | None) -> Any:
    return SAMPLERS[type.__class__](sampler, type, row) if type.__class__ in _SEQUENCES else sampler.sample(type)


def _tuple(sampler: Sampler, type: TupleOf, row: int | None = None) -> tuple[Any, ...]:
    return tuple(_items(sampler, type.items, row))


def _list(sampler: Sampler, type: ListOf, row: int | None = None) -> list[Any]:
    items = _items(sampler, [item for item in type.items * sampler.length if item], row)
    sampler.lists.append(items)
    return items


def _virtual(sampler: Sampler, type: Virtual, row: int | None = None) -> Any:
    return type.maker(*[_item(sampler, item, row) for item in type.items])


def _array(sampler: Sampler, type: Array) -> Any:
    recipe, length, inexact = (
        sampler.recipe,
        sampler.length,
        type.scalar.kind in INEXACT or isinstance(type.scalar, Half),
    )
    if type.ndim < 2:
        values = recipe.element(np.arange(length)) if type.ndim else np.array(recipe.integer(0, length))
    else:
        values = np.eye(length) + 1 if inexact or recipe.dense else np.eye(length)
    if inexact and recipe.fractions and type.ndim:
        values = (values + 1) / (values + 1).sum(-1, keepdims=True)
    if type.scalar.kind == "complex":
        values = values + 0.125j * (np.tri(length, k=-1) - np.tri(length, k=-1).T if type.ndim > 1 else 1)
    shape = (length,) * type.ndim
    if type.layout == "A" and recipe.strided:
        array = np.empty((*shape, 2), type.dtype.name)[..., 0]
    else:
        array = np.empty(shape, type.dtype.name, "F" if type.layout == "F" else "C")
    if isinstance(type.scalar, Time):
        values = np.asarray(values).astype(np.int64).view(array.dtype)
    elif isinstance(type.scalar, Chars):  # short ones, so that a width which follows from their lengths shows
        values = np.asarray(values).astype(f"{type.scalar.kind}1")
    array[...] = values
    sampler.arrays.append((array, type))
    return array


def _buffer(sampler: Sampler, type: Buffer) -> Any:
    view = memoryview((bytearray if type.writable else bytes)(16 * sampler.length)).cast(type.code)  # type: ignore[call-overload]
    return view if type.cls is memoryview else bytearray(view) if type.cls is bytearray else type.cls(type.code, view)


def _static(sampler: Sampler, type: Static) -> Any:
    value = type.value
    is_dtype = isinstance(value, builtins.type) and value.__module__ in ("builtins", "numpy")
    if callable(value) and not is_dtype and not is_typed(value):
        raise NotApplicable("Only NumPy's own functions can be passed to it. Write a loop.")
    return value


_SEQUENCES: dict[type, Callable[..., Any]] = {
    TupleOf: _tuple,
    NamedTupleOf: _tuple,
    ListOf: _list,
    TypedListOf: _list,
    Virtual: _virtual,
}
SAMPLERS: dict[type, Callable[..., Any]] = {
    **_SEQUENCES,
    Number: _number,
    Constant: _constant,
    NumberUnion: _union,
    Time: _encoded,
    Half: _encoded,
    Array: _array,
    Static: _static,
    Bytes: lambda sampler, type: bytes(16 * sampler.length),
    Buffer: _buffer,
    EnumOf: lambda sampler, type: next(iter(type.python_class)),
    OptionalOf: lambda sampler, type: sampler.sample(type.item),
    PyObject: lambda sampler, type: np.random.default_rng(0) if type.cls is np.random.Generator else type.cls(0),
}
