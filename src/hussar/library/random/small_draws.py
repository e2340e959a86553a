"""Small arrays of draws, and short shuffles. NumPy makes them of single draws too, so the stream is the same."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.library.arrays.operands import text_of
from hussar.library.numpy.support import as_tuple, refuse, routine
from hussar.library.primitives import primitive
from hussar.library.random.draws import DRAWS, native_draw, parameters_of, takes_gil_to_draw
from hussar.library.random.numpy_calls import draw_by_numpy
from hussar.library.random.own_draws import has_class
from hussar.library.random.thread_streams import OwnState
from hussar.types.core import BOOL, NONE, OptionalOf, PyObject, Static

_FEW = 64  # draws, which take about as long as a call of NumPy
_SURELY_ONE = 1e-9  # NumPy lets a sum of probabilities miss 1 by 1.5e-8, and adds them up more exactly
_LONG_IS_INT64 = np.dtype("l").itemsize == 8  # the legacy generator's integers are C longs


@primitive
def one(site: Site, name: Operand, generator: Operand, *parameters: Operand) -> Operand:
    if drawn := native_draw(site, text_of(name, ""), generator, parameters, {}):
        return drawn
    raise NotApplicable


@primitive
def by_numpy(site: Site, name: Operand, generator: Operand, *arguments: Operand) -> Operand:
    assert isinstance(generator.type, PyObject)
    method = getattr(generator.type.cls, text_of(name, ""))
    return draw_by_numpy(site, method, method, [generator, *arguments], {})


@primitive
def _is_own(site: Site, generator: Operand) -> Operand:
    """Test whether it is a thread's own generator. Any number of draws from that is native, as NumPy needs the GIL."""
    if site.semantics.has_unions:
        return constant(False)
    return site.compute(BOOL, lambda e, held: has_class(e, held[0], OwnState), generator)


@routine()
def _array(name: str, generator: Any, parameters: Any, size: Any, dtype: Any) -> Any:
    shape, count = as_tuple(size), 1
    if len(shape) == 0:
        refuse("It needs an axis.")
    for length in shape:
        count = count * int(length) if 0 < length <= _FEW and count <= _FEW else _FEW + 1
    if count > _FEW and not (min(shape) > 0 and _is_own(generator)):
        return by_numpy(name, generator, *parameters, size)
    out = np.empty(shape, dtype)
    for i in range(out.size):
        out.flat[i] = one(name, generator, *parameters)
    return out


@routine()
def _shuffle(generator: Any, x: Any) -> None:
    if not isinstance(x, np.ndarray) or x.ndim != 1 or x.dtype.kind == "V":
        refuse("It needs a vector.")
    if len(x) < 2 or (len(x) > _FEW and not _is_own(generator)):
        by_numpy("shuffle", generator, x)
        return
    x[0] = x[0]  # an array that is read-only raises before any draw
    for i in range(len(x) - 1, 0, -1):
        j = one("randint", generator, 0, i + 1)
        x[i], x[j] = x[j], x[i]


@routine()
def _permutation(generator: Any, x: Any) -> Any:
    if isinstance(x, np.uint64):
        refuse("NumPy 2 gives floats for it.")
    out = x.copy() if isinstance(x, np.ndarray) else np.arange(operator.index(x))
    _shuffle(generator, out)
    return out


@routine()
def _choice(generator: Any, a: Any, size: Any, replace: bool = True) -> Any:
    if not replace or not isinstance(a, np.ndarray) or a.ndim != 1 or isinstance(size, tuple):
        refuse("It needs a vector, to draw from with replacement.")
    return a[_array("randint", generator, (0, len(a)), size, np.int64)]


def _weighted_index(generator: Any, count: int, p: Any) -> Any:
    """Invert the cumulative distribution, with NumPy's roundings. NumPy itself judges weights that are in doubt."""
    weights = np.asarray(p, np.float64)
    if weights.ndim != 1:
        refuse("It needs a vector of probabilities.")
    total, ordinary = 0.0, len(weights) == count
    for weight in weights:
        total += weight
        ordinary &= bool(weight >= 0)
    if not (ordinary and abs(total - 1) < _SURELY_ONE):
        if isinstance(p, np.ndarray) and p.dtype == np.float32:  # which NumPy judges more leniently
            return by_numpy("choice", generator, count, None, True, p)
        return by_numpy("choice", generator, count, None, True, weights)
    drawn, k, running = one("random", generator), 0, weights[0]
    while running / total <= drawn:
        k += 1
        running += weights[k]
    return k


@routine()
def _weighted_choice(generator: Any, a: Any, *, p: Any) -> Any:
    if isinstance(a, (int, np.integer)):
        return _weighted_index(generator, int(a), p)
    items = np.asarray(a)
    if items.ndim != 1:
        refuse("It needs a vector to draw from.")
    return items[_weighted_index(generator, len(items), p)]


_LEGACY = {"shuffle": _shuffle, "permutation": _permutation, "choice": _choice}
_BY_LENGTHS = {"rand": "random_sample", "randn": "standard_normal"}


def few_draws(
    site: Site, name: str, generator: Operand, operands: Sequence[Operand], keywords: Mapping[str, Operand]
) -> Operand | None:
    """Draw a small array natively, or return None if this call of the method must go to NumPy."""
    assert isinstance(generator.type, PyObject)
    cls, start = generator.type.cls, len(site.steps)
    in_int64 = _LONG_IS_INT64 or ELSEWHERE.get()
    if takes_gil_to_draw(site):
        return None
    if name in _BY_LENGTHS and not keywords:
        name, operands = _BY_LENGTHS[name], [pack(operands)]
    try:
        if name == "choice" and "p" in keywords:
            can_be_none = isinstance(keywords["p"].type, Static | OptionalOf)
            return None if can_be_none else site.apply(_weighted_choice, generator, *operands, **keywords)
        if cls is np.random.RandomState and name in _LEGACY and in_int64:
            return site.apply(_LEGACY[name], generator, *operands, **keywords)
        if not (draw := DRAWS[cls].get(name)) or not (bound := parameters_of(draw, operands, keywords)):
            return None
        (*parameters, size), whole = bound, draw.gives.kind == "int"
        if size.type == NONE or (whole and not in_int64):
            return None
        dtype = Operand(Static(np.int64 if whole else np.float64))
        return site.apply(_array, Operand(Static(name)), generator, pack(parameters), size, dtype)
    except CompileError:
        del site.steps[start:]
        return None
