"""Runs a function under CPython and under Hussar, and compares the two."""

import itertools
import linecache
import math
import operator
import textwrap
import warnings

import numpy as np
import pytest

import hussar

NUMPY_INTEGERS = [np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64]
NUMPY_TYPES = [np.bool_, *NUMPY_INTEGERS, np.float32, np.float64]
TYPES = [bool, int, float, *NUMPY_TYPES]

needs_numpy_2 = pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="the oracle is NumPy 2")

_INTEGERS = [0, 1, -1, 2, 3, -7, 8, 63, 64, 200, 2**31, 2**53 + 1]
_FLOATS = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    -2.5,
    0.1,
    300.7,
    2.0**53,
    2.0**63,
    -(2.0**63),
    math.inf,
    -math.inf,
    math.nan,
]
_TWINS = {np.intc: np.int32, np.uintc: np.uint32}  # on Windows these are four classes
_files = itertools.count()


def edges(cls):
    """The values of a type at which arithmetic tends to go wrong."""
    kind = np.dtype(cls).kind
    if kind == "b":
        return [cls(False), cls(True)]
    if kind == "f":
        limits = np.finfo(cls)
        return [cls(x) for x in [*_FLOATS, limits.max, limits.smallest_subnormal]]
    limits = np.iinfo(np.int64 if cls is int else cls)
    return [cls(x) for x in sorted({*_INTEGERS, limits.min, limits.max}) if limits.min <= x <= limits.max]


def grid(*types):
    return list(itertools.product(*map(edges, types)))


def define(source, **names):
    """The function `f` of the source."""
    source, file = textwrap.dedent(source).lstrip("\n"), f"<case {next(_files)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope = {"np": np, "math": math, "operator": operator, "hussar": hussar, **names}
    exec(compile(source, file, "exec"), scope)
    return scope["f"]


def formula(text, parameters="x, y", **names):
    return define(f"def f({parameters}):\n    return {text}\n", **names)


def outcome(function, *args):
    """The result, or the class of the exception."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(*args)
        except hussar.CompileError:
            raise
        except Exception as error:
            return type(error)


def promised(result):
    """CPython's outcome, after the departures that docs/departures.md lists."""
    if type(result) is tuple:
        items = tuple(map(promised, result))
        return OverflowError if any(item is OverflowError for item in items) else items
    if type(result) is int and not -(2**63) <= result < 2**63:
        return OverflowError
    return ValueError if type(result) is complex else result


def same(a, b, ulps=0):
    """In type and in every bit, except that all NaNs are alike."""
    if _TWINS.get(type(a), type(a)) is not _TWINS.get(type(b), type(b)):
        return False
    if type(a) is tuple:
        return len(a) == len(b) and all(same(x, y, ulps) for x, y in zip(a, b, strict=True))
    if isinstance(a, np.ndarray):
        return a.dtype == b.dtype and repr(a.tolist()) == repr(b.tolist())
    if ulps and isinstance(a, np.floating) and np.isfinite(a) and np.isfinite(b) and a != b:
        return abs(a - b) <= ulps * np.spacing(min(abs(a), abs(b)))
    return repr(a) == repr(b)


def equal(a, b):
    """In value alone."""
    if type(a) is tuple and type(b) is tuple:
        return len(a) == len(b) and all(map(equal, a, b))
    return bool(a == b or (a != a and b != b))


def agree(function, cases, compare=same, reference=None):
    """A case is a tuple of arguments, or a function that makes one if the arguments may be written to."""
    compiled, faults = hussar.jit(function), []
    for case in cases:
        theirs, ours = (case(), case()) if callable(case) else (case, case)
        expected, actual = promised(outcome(reference or function, *theirs)), outcome(compiled, *ours)
        if not compare(expected, actual) or not (ours is theirs or same(theirs, ours)):
            faults.append(f"{theirs!r} gives {expected!r}, but {ours!r} gives {actual!r}")
    source = "".join(linecache.getlines(function.__code__.co_filename)[function.__code__.co_firstlineno - 1 :][:2])
    assert cases and not faults, f"{source}{len(faults)} of {len(cases)} differ:\n" + "\n".join(faults[:4])


def agree_or_refuse(function, cases, compare=same, reference=None):
    """For cases of one signature, which may be refused only if CPython has no result that Hussar could hold."""
    try:
        agree(function, cases, compare, reference)
    except hussar.CompileError:
        outcomes = [outcome(reference or function, *case) for case in cases]
        if not all(isinstance(x, type | np.float16) for x in outcomes):
            raise
