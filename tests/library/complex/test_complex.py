"""Complex numbers, against CPython and NumPy."""

import cmath
import itertools
import math
import platform
import random

import numpy as np
import pytest
from frontend.oracle import TYPES, agree, define, edges, equal, formula, needs_numpy_2, outcome, same

import hussar

pytestmark = needs_numpy_2
needs_glibc = pytest.mark.skipif(
    platform.libc_ver()[0] != "glibc", reason="NumPy's complex functions are the C library's"
)

NUMPY_COMPLEX = [np.complex64, np.complex128]
COMPLEX = [complex, *NUMPY_COMPLEX]
FEW = [0.0, -0.0, 1.0, -2.0, 0.3, 1e308, math.inf, -math.inf, math.nan]
MANY = [*FEW, -1.0, 3.0, 0.8, -0.6, 100.0, 709.5, -710.3, 1000.0, 1e160, 1e-160, -1.7e308, 1e-310, 5e-324]


def scattered(cls, count, seed=0):
    rng = random.Random(seed)
    return [cls(complex(rng.gauss(0, 1), rng.gauss(0, 1)) * rng.choice([0.01, 1, 1, 10])) for _ in range(count)]


def values(cls, parts=FEW, count=10):
    if cls not in COMPLEX:
        return edges(cls)
    with np.errstate(all="ignore"):
        return [cls(complex(x, y)) for x in parts for y in parts] + scattered(cls, count)


def pairs(first, second):
    return list(itertools.product(values(first), values(second)))


def singles(*classes):
    return [(z,) for cls in classes for z in values(cls, MANY, 300)]


def check(text, cases, compare=same):
    function = formula(text, ", ".join("xyz"[: len(cases[0])]), cmath=cmath)
    compiled = hussar.jit(function)
    results = [(case, outcome(function, *case), outcome(compiled, *case)) for case in cases]
    faults = [result for result in results if not compare(*result[1:])]
    assert not faults, f"{text}: {len(faults)} of {len(cases)} differ:\n" + "\n".join(map(repr, faults[:5]))


def close(a, b):
    """Within a few units in the last place of the larger part."""
    if type(a) is not type(b):
        return False
    size = max([abs(part) for part in (a.real, a.imag) if np.isfinite(part)], default=0)
    error = 4 * (np.finfo(a).eps * size + np.finfo(a).smallest_subnormal)
    sides = (a.real, b.real), (a.imag, b.imag)
    return all(equal(x, y) or abs(float(x) - float(y)) <= error for x, y in sides)


@pytest.mark.parametrize("cls", COMPLEX)
@pytest.mark.parametrize("text", ["x + y, x - y, x * y, x == y, x != y", "x / y"])
def test_operators(text, cls):
    check(text, pairs(cls, cls))


def test_python_powers():
    check("x ** y", pairs(complex, complex))
    check("x ** y", list(itertools.product(values(complex), [*range(-5, 9), 99, 100, 101, -100, -101, 0.5])))


@pytest.mark.parametrize("cls", NUMPY_COMPLEX)
def test_numpy_whole_powers(cls):
    check("x ** y", list(itertools.product(values(cls), [*range(-5, 9), 99, -99])))


@needs_glibc
@pytest.mark.parametrize("cls", NUMPY_COMPLEX)
def test_numpy_powers(cls):
    check("x ** y, np.power(x, y)", list(zip(scattered(cls, 500), scattered(cls, 500, 1), strict=True)))
    check("x ** y", pairs(cls, cls), close)


@pytest.mark.parametrize("cls", COMPLEX)
def test_promotion(cls):
    others = [other(1) for other in [*TYPES, *COMPLEX]]
    check("x + y, y - x, x * y, y / x, x == y, y != x, np.add(x, y)", [(cls(1 - 2j), other) for other in others])


@pytest.mark.parametrize("other", [int, float, np.float64])
@pytest.mark.parametrize("text", ["x + y, y + x, x - y, y - x, x * y, y * x, x == y", "x / y", "y / x"])
def test_python_complex_with_a_real_number(text, other):
    check(text, pairs(complex, other))


def test_an_int_is_compared_exactly():
    check("x == y, y != x", [(complex(2**53), 2**53 + 1), (complex(2**53), 2**53)])


@pytest.mark.parametrize("cls", NUMPY_COMPLEX)
def test_numpy_orders_by_real_then_imaginary_part(cls):
    check("x < y, x <= y, x > y, x >= y", pairs(cls, cls))
    check("np.less(x, y), np.greater_equal(x, y), np.maximum(x, y), np.fmin(x, y)", pairs(cls, cls))
    check("x < y, y >= x", pairs(cls, np.float64) + pairs(complex, cls(0).real.dtype.type))
    check("np.minimum(1, x), np.clip(x, 0, 1)", [(z,) for z in scattered(cls, 50)])
    check("max(x, y), min(x, y)", pairs(cls, cls))


@pytest.mark.parametrize(
    "text",
    [
        "x, -x, +x, x.real, x.imag, x.conjugate(), bool(x), not x, complex(x), np.complex64(x), np.complex128(x)",
        "abs(x)",
        "x**2",
        "sum((x, 1e100 + 1e100j, 1 + 1j, 3, -1e100 - 1e100j, np.float32(1)))",
        "np.conj(x), np.real(x), np.imag(x), np.isnan(x), np.isinf(x), np.isfinite(x), np.negative(x), np.rint(x)",
        "np.reciprocal(x), np.sign(x), np.logical_not(x), np.round(x, 1)",
        "x * (2 - 1j), x + 1j * 1j, x == 0, (0.5j).imag, complex('1+2j'), complex(), np.complex64(0.1j)",
    ],
)
def test_exact_functions(text):
    check(text, singles(*COMPLEX))


def test_real_numbers_have_parts():
    text = "x.real, x.imag, x.conjugate(), np.conj(x), complex(x), complex(x, x), np.complex64(x)"
    check(text, [(x,) for cls in TYPES for x in edges(cls)])


def test_complex_of_two_complex_numbers():
    check("complex(x, y), complex(x, 2), complex(imag=y)", pairs(complex, complex))


UFUNCS = "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh angle abs"


@needs_glibc
@pytest.mark.parametrize("name", [*UFUNCS.split(), "arcsin", "arccos", "arctan", "arcsinh", "arccosh", "arctanh"])
def test_ufuncs(name):
    # C leaves the sign of an infinity open where the operand or the result has a NaN.
    function = getattr(np, name)
    cases = [(z,) for (z,) in singles(*NUMPY_COMPLEX) if not np.isnan(outcome(function, z))]
    check(f"np.{name}(x)", cases, close)
    check(f"np.isnan(np.{name}(x))", singles(np.complex128))


@pytest.mark.parametrize(
    "name", [n for n in dir(cmath) if callable(getattr(cmath, n)) and n[0] != "_" and n not in ("rect", "isclose")]
)
def test_cmath(name):
    check(f"cmath.{name}(x)", singles(complex))


def test_cmath_of_two_operands():
    check("cmath.log(x, y)", pairs(complex, complex))
    check("cmath.rect(x, y)", list(itertools.product(MANY, MANY)))
    check("cmath.isclose(x, y), cmath.isclose(x, y, rel_tol=0.9, abs_tol=0.5)", pairs(complex, complex))
    check("cmath.isclose(x, x, abs_tol=y)", [(1j, -1.0)])


def test_cmath_takes_any_number():
    check("cmath.sqrt(x), cmath.infj, cmath.pi", [(cls(-4),) for cls in (int, float, np.float32, np.complex64)])


def unaligned(array):
    result = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    result[...] = array
    return result


@pytest.mark.parametrize("cls", NUMPY_COMPLEX)
@pytest.mark.parametrize("arrange", [np.array, np.asfortranarray, unaligned, lambda a: a[::-1, ::2]])
def test_elements(cls, arrange):
    function = define("""
        def f(a, i):
            total = 0
            for row in a:
                for z in row:
                    total += z * z
            for j in range(a.shape[1]):
                a[1, j] = a[0, j] * 1j + a[2, j]
            a[0, 0], a[0, 1], a[0, -1] = 3, np.float32(0.1), 0.1j
            return total, a[i, i], a.itemsize, a.dtype == np.complex64
    """)
    compiled = hussar.jit(function)
    for i in (-1, 9):
        theirs, ours = (arrange(np.array(scattered(cls, 57)).reshape(3, 19)) for _ in range(2))
        assert same(outcome(function, theirs, i), outcome(compiled, ours, i)) and same(theirs, ours)


@pytest.mark.parametrize("x", [1, 0.1, np.float32(1), np.float64(1), np.int16(1), np.int64(2**53 + 1)])
@pytest.mark.parametrize("y", [2j, np.complex64(2j)])
def test_a_real_number_stays_real_beside_a_complex_one(x, y):
    choose = formula("(x if k else y) + 1, (y, x)[k], (y if k else 0) * 2, (y if k else None)", "x, y, k")
    compiled = hussar.jit(choose)
    assert all(same(compiled(x, y, k), choose(x, y, k)) for k in (0, 1))


def test_escape_time():
    function = define("""
        def f(c):
            z = 0
            for n in range(50):
                z = z**2 + c
                if abs(z) > 2:
                    return n
            return -1
    """)
    agree(function, [(c,) for c in scattered(complex, 200)])


def test_sums_and_membership():
    a = np.array(scattered(np.complex64, 9))
    check("sum(x), math.prod(x), y in x, any(x), sum((y, 1, 2.5j)), y in (1, 2j)", [(a, a[3]), (a, 2j)])
    check("x in range(3)", [(1j,), (2 + 0j,), (np.complex64(1),), (np.complex64(3),)])


REFUSED = "float(x); int(x); np.float64(x); math.sin(x); x // 2; x % 2; x & 1; ~x; x << 1; round(x); a[x]; range(x)"
REFUSED += "; np.floor(x); np.hypot(x, 1); divmod(x, 2); x.is_integer(); np.signbit(x); np.cbrt(x)"


@pytest.mark.parametrize("text", REFUSED.split("; "))
@pytest.mark.parametrize("cls", [complex, np.complex64])
def test_what_needs_a_real_number_is_refused(text, cls):
    with pytest.raises(hussar.CompileError, match=r"complex.* is not supported"):
        hussar.jit(formula(text, "x, a"))(cls(1j), np.ones(3))


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("a[0] = x", "Take .real"),
        ("x < 1", "no order"),
        ("max(x, 1)", "no order"),
    ],
)
def test_advice(statement, advice):
    with pytest.raises(hussar.CompileError, match=advice):
        hussar.jit(define(f"def f(x, a):\n    {statement}\n"))(1j, np.ones(3))


def test_a_complex_constant_may_come_first_in_a_product_or_a_power():
    function = formula("1j * 2 * x + 2j**2 + 2**1j", "x")
    assert hussar.jit(function)(1.5) == pytest.approx(function(1.5), rel=1e-15)
