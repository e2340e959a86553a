"""Numba's arithmetic, against Numba itself: the type and the value of each expression.

Numba compiles slowly, so each function holds many expressions, and only `--everywhere` tries every pair of types.
"""

import collections
import itertools
import math
import random

import numpy as np
import pytest
from frontend.oracle import NUMPY_TYPES, define, edges, formula, needs_numpy_2, outcome

import hussar.numba as ours

numba = pytest.importorskip("numba")
pytestmark = needs_numpy_2

TYPES = [*NUMPY_TYPES, np.complex64, np.complex128]
PAIRS = list(itertools.product(TYPES, TYPES))
SAMPLE = [(np.uint64, np.int64), (np.float32, np.int32), (np.uint8, np.uint8), *random.Random(6).sample(PAIRS, 2)]
WHOLE, REAL, ANY = "biu", "biuf", "biufc"

# The kinds that both operands may have, and the expressions.
BINARY = [
    (ANY, "x + y; x - y; x * y; x == y; x != y; x if x == y else y"),
    (REAL, "x / y; x // y; x % y; x ** z; x < y; x <= y; x > y; x >= y; min(x, y); max(x, y); divmod(x, y)[1]"),
    (REAL, "math.atan2(x, y); math.hypot(x, y); math.copysign(x, y); math.pow(x, z)"),
    (WHOLE, "x & y; x | y; x ^ y; x << y; x >> y"),
]
UNARY = [
    (ANY, "-x; +x; not x; x + 1; x * 2.5; x - 1j; x + True; 1 if x else x; np.complex64(x)"),
    (REAL, "x ** 2; x ** 5; z ** -2; x ** 0; x ** 0.5; 2 ** z; x / 3; x // 3; x % -3; x < 0; x == 2**64 - 1"),
    (REAL, "int(x); round(x); math.floor(x); math.ceil(x); math.trunc(x); np.int8(x); np.uint32(x); np.float32(x)"),
    (REAL, "math.sqrt(x); math.log(x); math.exp(x); math.asin(x); math.sin(x); math.fabs(x); math.degrees(x)"),
    (REAL, "math.gamma(x); math.lgamma(x); math.isnan(x); min(x, 1); max(x, 0.5); np.sqrt(x); np.maximum(x, 1)"),
    ("iuf", "abs(x); float(x)"),
    ("f", "round(x, 2); round(x, -1); math.ldexp(x, 3); math.frexp(x)[0]"),
    (WHOLE, "~x; x << 3; x >> 1; x & 0xFFFFFFFFFFFFFFFF; x * 0x9E3779B97F4A7C15; x ^ (1 << 64) - 1"),
]
ON_ARRAYS = [
    (ANY, "x + y; x * y[1]"),
    (REAL, "x / y; x < y; np.minimum(x, y); np.where(x > 1, x, y[0])"),
    ("iuf", "x // y; x ** y; np.arctan2(x, y)"),
]
ON_AN_ARRAY = [
    (ANY, "x + 1; x * 2.5; np.sqrt(x); x.sum(); x.mean(); x.cumsum(); np.prod(x); sum(x)"),
    ("iuf", "x ** 2; -x; x / 2; x.max(); x.var(); np.std(x); np.nanmean(x); np.nansum(x); max(x); np.floor(x)"),
]
TO_INTEGER = ("int(", "round(x)", "math.floor", "math.ceil", "math.trunc", "np.int8", "np.uint32")


def values(cls):
    if np.dtype(cls).kind == "c":
        return [cls(z) for z in (0, 1, -2.5j, 3 + 0.5j)]
    return edges(cls)


def is_defined(text, x, y=0):
    """Whether Numba has an answer that can be relied on."""
    if text in ("x << y", "x >> y"):
        return 0 <= int(y) < 64
    if text.startswith("round(x, "):
        return abs(x) < 1e30
    if text.startswith(TO_INTEGER) and x.dtype.kind == "f":
        return (-1 if "uint" in text else -128) < x < 127
    if text.startswith(("math.floor", "math.ceil", "math.trunc", "math.hypot")):
        return not any(isinstance(v, np.integer) and abs(int(v)) > 2**53 for v in (x, y))  # Numba loses digits
    return True


def tame(x, y=None):
    """The last operand, or 1 where a power with it would raise, or go through a float."""
    if y is None:
        return x if 0.01 < abs(complex(x)) < 1000 else type(x)(1)
    wild = y.dtype.kind in "iu" and (abs(int(y)) > 0x10000 or (y < 0 and abs(complex(x)) < 1))
    return type(y)(1) if wild else y


def agree(a, b, exact):
    if isinstance(a, np.ndarray):
        return a.dtype == b.dtype and np.allclose(a, b, rtol=1e-6, atol=0, equal_nan=True)
    if type(a) is not type(b):
        return False
    return repr(a) == repr(b) or (not exact and np.isclose(a, b, rtol=1e-6, atol=0, equal_nan=True))


def compare(rows, types, arguments, exact=True):
    texts = [
        text for kinds, row in rows if all(np.dtype(cls).kind in kinds for cls in types) for text in row.split("; ")
    ]
    tuples = [f"({', '.join(texts[n : n + 25])},)" for n in range(0, len(texts), 25)]  # Numba takes none much longer
    function = formula(" + ".join(tuples), ", ".join("xy"[: len(types)] + "z"))
    peer, own = (module.njit(function, error_model="numpy") for module in (numba, ours))
    wrong = {}
    for args in arguments:
        z = tame(*args) if exact else 0
        for text, wanted, got in zip(texts, peer(*args, z), own(*args, z), strict=True):
            if not agree(wanted, got, exact and not isinstance(got, complex)) and (
                not exact or is_defined(text, *args)
            ):
                wrong.setdefault(text, (args, wanted, got))
    (kernel,) = own._kernel_table().kernels.values()
    for text, wanted, got in zip(texts, peer.nopython_signatures[0].return_type, kernel.result.items, strict=True):
        if hasattr(got, "name") and got.name != str(numba.types.unliteral(wanted)):
            wrong[f"type of {text}"] = (wanted, got)
    assert not wrong, "\n".join(f"{text}: {each}" for text, each in wrong.items())


def cases(every, sample):
    def name(case):
        return "-".join(cls.__name__ for cls in case)

    return [pytest.param(case, id=name(case), marks=[pytest.mark.everywhere] * (case not in sample)) for case in every]


@pytest.mark.parametrize("types", cases(PAIRS, SAMPLE))
def test_two_numbers(types):
    compare(BINARY, types, itertools.product(*map(values, types)))


@pytest.mark.parametrize("types", cases([(cls,) for cls in TYPES], [(np.float32,), (np.uint8,)]))
def test_one_number(types):
    compare(UNARY, types, [(x,) for x in values(*types)])


@pytest.mark.parametrize("types", cases(SAMPLE[:3] + random.Random(7).sample(PAIRS, 5), []))
def test_two_arrays(types):
    compare(ON_ARRAYS, types, [[np.array([1, 2, 5]).astype(cls) for cls in types]], exact=False)


@pytest.mark.parametrize("types", cases([(cls,) for cls in (np.bool_, np.uint8, np.int32, np.float32)], []))
def test_one_array(types):
    compare(ON_AN_ARRAY, types, [[np.array([0, 200, 100]).astype(*types)]], exact=False)


@pytest.mark.parametrize("text", ["x / y", "x // y", "x % y", "x ** (y - 1)", "x * 1j / y"])
def test_division_by_zero_under_the_python_error_model(text):
    function = formula(text)
    peer, own = numba.njit(function), ours.njit(function)
    for args in [(0, 0), (7, 0), (7, 2), (0.0, 0), (7.0, 0)]:
        assert repr(outcome(own, *args)) == repr(outcome(peer, *args)), args


def test_totals_stores_and_constants():
    function = define(
        """
        def f(a, b, out):
            h, s, t = np.uint64(14695981039346656037), 0, 0.0
            for i in range(len(a)):
                h = np.uint64((h ^ a[i]) * 1099511628211)
                s += a[i]
                t += b[i]
                out[i] = s * BIG * BIG + 1000 * i
            out[:1] = 300
            rest = out[1:]
            rest += np.uint8(200)
            return h, s, t, BIG * BIG * BIG, 2**-1, (s, b[0]), TABLE[s % 3]
        """,
        BIG=2**31 + 1,
        TABLE=np.array([3, 4, 5], np.int16),
    )
    results = []
    for module in (numba, ours):
        out = np.zeros(3, np.uint8)
        results.append((module.njit(function)(np.full(3, 200, np.uint8), np.full(3, 0.1, np.float32), out), out))
    assert repr(results[0]) == repr(results[1])
    assert math.isclose(results[1][0][2], 0.3, rel_tol=1e-7)


def test_an_array_expression_is_cast_only_at_its_end():
    function = formula("(x + y) // 2, (x * y + x) >> y, np.sqrt(x * x + y * y), x + y > x, (x + y) * np.int16(2) / 3")
    args = np.array([200, 250], np.uint8), np.array([1, 7], np.uint8)
    assert repr(ours.njit(function)(*args)) == repr(numba.njit(function)(*args))


def test_an_unsigned_range_and_a_global_named_tuple():
    function = define(
        """
        def f(n):
            s = np.uint64(0)
            for i in range(n):
                s += i + LIMITS.table[i]
            return s
        """,
        LIMITS=collections.namedtuple("Limits", "table top")(np.arange(3, dtype=np.uint8), 2.0),
    )
    for n in (np.uint32(3), 3):
        assert repr(ours.njit(function)(n)) == repr(numba.njit(function)(n))
