"""Small constant powers of floats, against exact arithmetic and against `pow`."""

import math
from fractions import Fraction

import numpy as np
import pytest
from frontend.oracle import agree, define, edges, formula, needs_numpy_2, outcome, promised, same

import hussar

EXACT = [2, 0.5, -1]
OTHERS = [1, 3, 4, 5, 7, 16, 1.5, 2.5, 15.5, -0.5, -1.5, -2, -3, -3.5, -16]


def each_power(exponent, convert="", **options):
    source = f"""
        def f(xs, out):
            for i in range(len(xs)):
                out[i] = {convert}(xs[i]) ** {exponent}
            return out
    """
    return hussar.jit(**options)(define(source))


def bases(dtype, exponent, count):
    """Numbers near 1, of any size, and where the power overflows or becomes subnormal."""
    r, limits = np.random.default_rng(3), np.finfo(dtype)
    lowest = limits.minexp - limits.nmant
    scales = [r.uniform(-2, 2, count), r.uniform(lowest, limits.maxexp, count)]
    scales += [r.uniform(lowest - 2, limits.minexp + 4, count) / exponent]
    scales += [(limits.maxexp + r.uniform(-50, 50, count) * limits.eps) / exponent]
    with np.errstate(all="ignore"):
        xs = (np.exp2(np.concatenate(scales)) * (1 + r.integers(-4, 5, 4 * count) * float(limits.eps))).astype(dtype)
    return xs * r.choice(np.array([1, 1, -1], dtype), len(xs))


def within_one_unit(expected, actual):
    if not isinstance(expected, float | np.floating) or not isinstance(actual, float | np.floating):
        return expected is actual
    if type(expected) is not type(actual) or np.isnan(expected) or np.signbit(expected) != np.signbit(actual):
        return same(expected, actual)
    with np.errstate(all="ignore"):
        return np.nextafter(expected, actual) == actual


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("exponent", EXACT)
def test_one_operation_is_correctly_rounded(exponent, dtype):
    xs = np.random.default_rng(1).uniform(0.01, 100, 4000).astype(dtype)
    results = each_power(exponent)(xs, np.empty_like(xs))
    for x, result in zip(xs.tolist(), results, strict=True):
        neighbours = (np.nextafter(result, dtype(end)) for end in (0, math.inf))
        below, above = ((Fraction(float(result)) + Fraction(float(each))) / 2 for each in neighbours)
        assert below**2 <= Fraction(x) ** int(2 * exponent) <= above**2


@needs_numpy_2
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("exponent", EXACT + OTHERS)
def test_a_small_power_is_within_one_unit_of_pow(exponent, dtype):
    compiled = each_power(exponent)
    xs = np.concatenate([edges(dtype), bases(dtype, exponent, 300)])
    expected, actual = outcome(compiled.py_func, xs, np.empty_like(xs)), compiled(xs, np.empty_like(xs))
    assert not [case for case in zip(xs, expected, actual, strict=True) if not within_one_unit(*case[1:])]
    one_by_one = [compiled(xs[i : i + 1], np.empty(1, dtype))[0] for i in range(len(xs))]
    assert same(np.array(one_by_one), actual)


@pytest.mark.parametrize("text", ["x ** {}", "math.pow(x, {})"])
@pytest.mark.parametrize("exponent", [*EXACT, 3, 4, 1.5, -0.5, -2, -3.5])
def test_pythons_floats_raise_as_in_cpython(text, exponent):
    function = formula(text.format(exponent), "x")
    compiled = hussar.jit(function)
    for x in edges(float):
        if "**" in text and x < 0 and math.isfinite(x) and exponent % 1:
            assert outcome(compiled, x) is ValueError
        else:
            assert within_one_unit(promised(outcome(function, x)), outcome(compiled, x)), x


@needs_numpy_2
@pytest.mark.parametrize("text", ["x ** 0.5", "np.power(x, 0.5)", "(np.full(2, x) ** 0.5)[1]"])
def test_a_root_of_minus_zero_or_minus_infinity_follows_its_spelling(text):
    agree(formula(text, "x"), [(np.float64(-0.0),), (np.float64(-math.inf),)])


@pytest.mark.parametrize("fastmath", [False, True])
@pytest.mark.parametrize("target", ["amd64-windows:v3", "arm64-macos:v8"])
@pytest.mark.parametrize("exponent", [2, 0.5, -1, 3, -1.5])
def test_the_loop_is_vectorised_without_a_call(exponent, target, fastmath):
    compiled = each_power(exponent, "float", fastmath=fastmath)
    compiled(np.ones(3), np.empty(3))
    assert "pow" not in compiled.inspect_ir().replace("power", "")
    assert "vectorised" in str(compiled.explain(target=target)).replace("not vectorised", "")


def test_a_square_through_a_helper_is_one_product():
    compiled = hussar.jit(formula("raised(x, 2)", "x", raised=formula("x ** y")))
    assert compiled(np.float64(1.5)) == 2.25
    assert "@pow" not in compiled.inspect_ir()
