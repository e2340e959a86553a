"""Holds one form of array code against NumPy, on seeded choices of dtype, rank, layout, shape and contents.

A form is statements joined by "; ", of which the last gives the result. It may use the arrays `a` and `b`, which
mostly broadcast together, the mask `m` of a's shape, the indices `i`, the ints `j` and `k`, the number `x` of b's
dtype, and that dtype as `t`.
"""

import ast
import math
import random
from typing import NamedTuple

import numpy as np
from frontend.oracle import define, outcome

import hussar

REAL = ("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64")
INEXACT = ("float32", "float64", "complex64", "complex128")
ALL = (*REAL, *INEXACT[2:])
ORDERS = ("C", "F", "strided", "strided F", "rolled", "swapped", "broadcast")
_LAYOUTS = ("C", "C", "F", *ORDERS, "reversed", "read-only", "unaligned")
_CALLS = 12


class Guard(NamedTuple):
    text: str
    ranks: tuple = (0, 1, 1, 2, 2, 3)
    dtypes: tuple = (*ALL, "float64", "float64", "int64")
    rounded: bool = False  # so the last digits may differ
    tame: bool = False  # only numbers that every dtype holds, as NumPy leaves other casts to the CPU
    layouts: tuple = _LAYOUTS

    def __str__(self):
        return self.text


def forms(lines, **options):
    return [Guard(line.strip(), **options) for line in lines.strip().splitlines()]


def laid_out(array, layout):
    """A copy."""
    if layout == "broadcast" and array.ndim:
        return np.broadcast_to(array[:1].copy("F"), array.shape)
    if layout in ("strided", "strided F", "reversed"):
        step = -1 if layout == "reversed" else 2
        room = np.zeros([abs(step) * n for n in array.shape], array.dtype, "F" if layout == "strided F" else "C")
        copy = room[(*[slice(None, None, step)] * array.ndim, ...)]
    elif layout == "rolled" and array.ndim:
        copy = np.moveaxis(np.zeros((*array.shape[1:], len(array)), array.dtype), -1, 0)
    elif layout == "swapped" and array.ndim > 1:
        copy = np.zeros(array.swapaxes(0, 1).shape, array.dtype).swapaxes(0, 1)
    elif layout == "unaligned":
        copy = np.ndarray(array.shape, array.dtype, np.zeros(array.nbytes + 1, np.uint8), 1)
    else:
        copy = np.zeros(array.shape, array.dtype, "F" if layout == "F" else "C")
    copy[...] = array
    copy.flags.writeable = layout != "read-only"
    return copy


def _contents(rng, dtype, shape, tame):
    kind, share = np.dtype(dtype).kind, 0 if tame else rng.choice((0, 0, 0.1, 0.7))

    def number():
        if kind in "fc":
            edges = (math.nan, math.nan, math.inf, -math.inf, -0.0) if kind == "f" else (math.nan,)
            return rng.choice(edges) if rng.random() < share else rng.randint(0 if tame else -12, 12) / 4
        if kind != "b" and rng.random() < share:
            return rng.choice((np.iinfo(dtype).min, np.iinfo(dtype).max))
        return rng.randint(-5 if kind == "i" and not tame else 0, 1 if kind == "b" else 9)

    numbers = [complex(number(), number()) if kind == "c" else number() for _ in range(math.prod(shape))]
    return np.array(numbers, dtype).reshape(shape)


def _calls(rng, form):
    """Each makes the arguments anew."""
    rank, first = rng.choice(form.ranks), rng.choice(form.dtypes)
    second, other_rank = rng.choice((first, rng.choice(form.dtypes))), rng.choice((rank, rng.randint(0, rank)))
    layouts = {name: rng.choice(form.layouts) for name in "abmi"}
    index_type = rng.choice(("int64", "int64", "int8", "uint16"))
    for _ in range(_CALLS):
        lengths = rng.choice(((2, 3, 4), (2, 3, 4, 6), (0, 1, 2, 3), (1, 2, 37 if rank > 1 else 300)))
        shape = [rng.choice(lengths) for _ in range(rank)]
        other = [rng.choices((n, 1, n + 1), (16, 3, 1))[0] for n in shape[rank - other_rank :]]
        reach = min([*shape, 100]) + (rng.random() < 0.15)
        picks = [rng.randrange(-reach * (index_type != "uint16"), reach) for _ in range(reach and rng.randint(0, 4))]
        arrays = {
            "a": _contents(rng, first, shape, form.tame),
            "b": _contents(rng, second, other, form.tame),
            "m": _contents(rng, "bool", shape if rng.random() < 0.9 else [n + 1 for n in shape], True),
            "i": np.array(picks, index_type),
        }
        rest = {"j": rng.randint(-4, 5), "k": rng.randint(-3, 3), "x": _contents(rng, second, (), form.tame)[()]}
        yield (
            lambda arrays=arrays, rest=rest: (
                {name: laid_out(array, layouts[name]) for name, array in arrays.items()}
                | rest
                | {"t": np.dtype(second)}
            )
        )


def memory_order(array):
    """The strides that NumPy specifies, which decide the flags of contiguity too."""
    return [stride for stride, length in zip(array.strides, array.shape, strict=True) if length > 1 and array.size]


def _traits(result, args):
    """All but the numbers."""
    if not isinstance(result, np.ndarray):
        return result if isinstance(result, type) else type(result)
    arrays = [arg for arg in args if isinstance(arg, np.ndarray)]
    ties = [(result is arg, np.shares_memory(result, arg)) for arg in arrays]
    writable = result.flags.writeable or not result.size  # np.tile gives a view of an empty array
    return result.dtype, result.shape, writable, ties, memory_order(result)


def _agree(theirs, ours, their_args, our_args, rounded):
    if type(theirs) is tuple and type(ours) is tuple and len(theirs) == len(ours):
        return all(_agree(*pair, their_args, our_args, rounded) for pair in zip(theirs, ours, strict=True))
    if isinstance(theirs, type) and isinstance(ours, type):  # NumPy has private subclasses
        return ours is next(cls for cls in theirs.__mro__ if not cls.__name__.startswith(("_", "UFunc")))
    if _traits(theirs, their_args) != _traits(ours, our_args):
        return False
    theirs, ours = np.asarray(theirs), np.asarray(ours)
    if theirs.dtype.kind == "c" or (rounded and theirs.dtype.kind == "f"):
        error = 1e-4 if any(getattr(x, "dtype", "") in INEXACT[::2] for x in (theirs, *their_args)) else 1e-12
        return np.allclose(ours, theirs, error, error, equal_nan=True)
    return repr(theirs.tolist()) == repr(ours.tolist())


def _strides(result):
    return list(map(_strides, result)) if type(result) is tuple else getattr(result, "strides", None)


def _is_half(result):
    return any(map(_is_half, result)) if type(result) is tuple else getattr(result, "dtype", None) == np.float16


def _function(form):
    """And the names of its parameters."""
    *statements, result = form.text.split("; ")
    used = {node.id for node in ast.walk(ast.parse(form.text)) if isinstance(node, ast.Name)}
    names = [name for name in "abmijkxt" if name in used]
    return define("\n    ".join([f"def f({', '.join(names)}):", *statements, f"return {result}\n"])), names


def _plain(result):
    """As a flat list of text and floats."""
    if type(result) is tuple:
        return [x for item in result for x in _plain(item)]
    if isinstance(result, type):
        return [result.__name__]
    array = np.asarray(result)
    return [f"{array.dtype}{array.shape}", *array.astype(complex).ravel().view(float).tolist()]


def compiled_outcomes(form, seed):
    """For comparing one CPU or version of NumPy with another."""
    function, names = _function(form)
    compiled, calls = hussar.jit(function), _calls(random.Random(f"{form.text} {seed}"), form)
    try:
        return _plain(tuple(outcome(compiled, *map(make().get, names)) for make in calls))
    except hussar.CompileError:
        return ["refused"]


def check_form(form, seed):
    """Code may be refused only where NumPy raises, or gives float16."""
    function, names = _function(form)
    compiled = hussar.jit(function)
    for make in _calls(random.Random(f"{form.text} {seed}"), form):
        before, their_args, our_args = ([made[name] for name in names] for made in (make(), make(), make()))
        theirs = outcome(function, *their_args)
        try:
            ours = outcome(compiled, *our_args)
        except hussar.CompileError:
            if isinstance(theirs, type) or _is_half(theirs):
                return
            raise
        left = [tuple(arg for arg in args if isinstance(arg, np.ndarray)) for args in (their_args, our_args)]
        assert _agree((theirs, left[0]), (ours, left[1]), their_args, our_args, form.rounded), (
            f"seed {seed}, strides {[array.strides for array in left[0]]}\n"
            f"from {before!r}\nNumPy: {theirs!r}\nHussar: {ours!r}\nNumPy leaves {left[0]!r}\nHussar: {left[1]!r}\n"
            f"strides of the results: {_strides(theirs)} and {_strides(ours)}"
        )
