"""Every builtin, `math` function and NumPy function in the registry."""

import functools
import itertools
import math
import random

import numpy as np
import pytest
from frontend.oracle import NUMPY_TYPES, TYPES, agree, agree_or_refuse, edges, equal, formula, grid, needs_numpy_2, same

from hussar.frontend.registry import REGISTRY

MATH = {name for name, value in vars(math).items() if callable(value) and name[0] != "_" and REGISTRY.find(value)}
MATH_OF_TWO = {"atan2", "copysign", "fmod", "remainder", "nextafter", "pow", "hypot", "isclose", "fmax", "fmin"}
MATH_OF_INTS = {"factorial", "isqrt", "comb", "perm", "gcd", "lcm"}
MATH_OF_OTHERS = {"dist", "fsum", "prod", "ldexp", "fma"}
UFUNCS = sorted({f.__name__ for f in vars(np).values() if isinstance(f, np.ufunc) and REGISTRY.find(f)})
# NumPy has vector code of its own for these on some CPUs.
INEXACT = ("sin", "cos", "tan", "exp", "log", "cbrt", "power")

r = random.Random(0)
REALS = [r.uniform(-size, size) for size in (1, 5, 30, 210, 800) for _ in range(100)]
WIDE = [math.ldexp(r.uniform(-1, 1), r.randint(-1074, 1024)) for _ in range(300)]
HALVES = [n / 2 for n in range(-12, 50)]
INTS = [r.choice((-1, 1)) * r.getrandbits(r.randint(1, 63)) for _ in range(300)]


def pairs(values):
    return list(itertools.pairwise(values))


@pytest.mark.parametrize("name", sorted(MATH - MATH_OF_TWO - MATH_OF_INTS - MATH_OF_OTHERS))
def test_math_of_one_number(name):
    agree(formula(f"math.{name}(x)", "x"), [(x,) for x in edges(float) + REALS + WIDE + HALVES + edges(int)])


@pytest.mark.parametrize("name", sorted(MATH & MATH_OF_TWO | {"log"}))
def test_math_of_two_numbers(name):
    tiny = pairs([x * 1e-310 for x in REALS])
    agree(formula(f"math.{name}(x, y)"), grid(float, float) + pairs(REALS) + pairs(WIDE) + tiny)


@pytest.mark.parametrize("name", ["floor", "trunc", "sqrt", "isnan"])
def test_math_of_numpy_scalars(name):
    for cls in (np.bool_, np.int64, np.uint64, np.float32, np.float64):
        agree_or_refuse(formula(f"math.{name}(x)", "x"), grid(cls))


def test_math_of_ints():
    small = list(itertools.product(range(-1, 70), repeat=2))
    roots = [n * n + d for n in (3, 2**26 + 1, 2**31, 3037000499) for d in (-1, 0, 1)]
    agree(formula("math.factorial(x)", "x"), [(n,) for n in range(-1, 25)])
    agree(formula("math.perm(x)", "x"), [(n,) for n in range(-1, 25)])
    agree(formula("math.isqrt(x)", "x"), [(n,) for n in edges(int) + edges(np.uint64) + roots + INTS])
    agree(formula("math.comb(x, y)"), [*small, (2**32, 2), (2**32 + 1, 2**32 - 1), (2**63 - 1, 1)])
    agree(formula("math.perm(x, y)"), small)
    for text in ("math.gcd(x, y)", "math.lcm(x, y)", "math.gcd(), math.lcm(), math.gcd(x, y, 6), math.lcm(x)"):
        agree(formula(text), grid(int, int) + pairs(INTS))
    agree(formula("math.ldexp(x, y)"), grid(float, int) + [(x, r.randint(-1100, 1100)) for x in WIDE])


@pytest.mark.skipif("fma" not in MATH, reason="this Python lacks it")
def test_fma():
    agree(formula("math.fma(x, y, z)", "x, y, z"), grid(float, float, float))


def test_isclose_with_tolerances():
    agree(formula("math.isclose(x, 1.0, rel_tol=y, abs_tol=z)", "x, y, z"), grid(float, float, float))


@needs_numpy_2
def test_math_of_sequences():
    g = random.Random(1)
    ties = [1.0, 2.0**-53, -(2.0**-53), 2.0**-106, -(2.0**-106), 1e100, -1e100]
    pools = (edges(float), REALS, WIDE, ties)
    arrays = [np.array(g.choices(pool, k=g.randint(0, 6))) for pool in pools for _ in range(150)]
    agree(formula("math.fsum(x)", "x"), [(a,) for a in arrays] + [((np.float32(1), 0.1, 2),), ((),), (np.arange(9),)])
    agree(
        formula("math.dist(x, y)"),
        [(a, a[::-1].copy()) for a in arrays] + [((1, 2.5), (3, 4)), ((1,), (2, 3)), ((), ())],
    )
    agree(formula("math.hypot(*x)", "x"), [(tuple(a.tolist()),) for a in arrays if len(a) in (0, 1, 3)])
    agree(formula("math.prod(x), math.prod(x, start=2)", "x"), [(np.arange(1, 9, dtype="u1"),), ((2, 1.5),)])


@needs_numpy_2
@pytest.mark.parametrize("name", UFUNCS)
def test_ufunc(name):
    count = getattr(np, name).nin
    function = formula(f"np.{name}({'x, y'[: 3 * count - 2]})", "x, y"[: 3 * count - 2])
    compare = functools.partial(same, ulps=4 * any(part in name for part in INEXACT))
    if name in ("minimum", "maximum", "fmin", "fmax"):  # NumPy's choice between 0.0 and -0.0 depends on the CPU
        compare = lambda a, b: type(a) is type(b) and equal(a, b)  # noqa: E731
    choices = list(itertools.product(TYPES, repeat=count))
    chosen = [(float,) * count, (np.int16,) * count, *random.Random(name).sample(choices, min(len(choices), 3))]
    for types in chosen if name != "reciprocal" else [(float,), (np.float32,)]:
        agree_or_refuse(function, grid(*types), compare)


@needs_numpy_2
@pytest.mark.parametrize("target", [bool, int, float, *NUMPY_TYPES])
def test_conversion(target):
    for source in [int, float, *random.Random(str(target)).sample(TYPES, 3)]:
        cases = grid(source)
        if issubclass(source, np.floating) and issubclass(target, np.integer):  # beyond this C leaves it open
            cases = [(x,) for (x,) in cases if np.iinfo(target).min <= float(x) <= np.iinfo(target).max]
        agree(formula("target(x)", "x", target=target), cases)


@needs_numpy_2
@pytest.mark.parametrize(
    "text", ["round(x)", "x.item()", "x.bit_length()", "x.bit_count()", "operator.index(x)", "np.round(x)"]
)
def test_function_of_one_scalar(text):
    for cls in (bool, int, float, np.int8, np.uint64, np.float32):
        agree_or_refuse(formula(text, "x"), grid(cls))


def test_round_to_digits():
    g = random.Random(2)
    decimals = [g.randrange(-(10**5), 10**5) / 10 ** g.randint(0, 6) for _ in range(1000)]
    cases = [(x, g.randint(-5, 25)) for x in decimals + REALS + HALVES] + grid(float, int)
    cases += [(x, g.randint(-2, 18) - round(math.log10(abs(x)))) for x in WIDE + [x * 1e-318 for x in REALS] if x]
    agree(formula("round(x, y)"), [*cases, (1.7e308, -308), (25.0, -1), (35.0, -1)])
    agree(formula("round(x, 0), round(x, 2), round(x, ndigits=15)", "x"), [(x,) for x, _ in cases])
    agree(formula("round(x, y)"), [(n, d) for n in [*edges(int), 25, 35, -250, *INTS[:50]] for d in range(-21, 2)])


@needs_numpy_2
@pytest.mark.parametrize("cls", [np.float64, np.float32, np.int32])
def test_numpy_rounds_in_its_own_way(cls):
    cases = [(cls(x), digits) for x in REALS[::5] + HALVES for digits in (-400, -30, -2, -1, 0, 1, 3, 12, 25, 400)]
    agree(formula("round(x, y), np.round(x, y)"), [(x, d) for x, d in cases if cls is not np.int32 or d > -400])


def test_modular_power():
    cases = list(itertools.product(edges(int), repeat=3)) + list(zip(INTS, INTS[1:], INTS[2:], strict=False))
    agree(formula("pow(x, y, z)", "x, y, z"), cases)


@needs_numpy_2
def test_builtins_of_two_scalars():
    for cls in (int, float, np.uint8, np.float32):
        agree(formula("min(x, y), max(x, y), max((y, x, y))"), grid(cls, cls))
        agree(formula("divmod(x, y)"), grid(cls, cls))
        agree(formula("np.clip(x, 1, y), np.clip(x, None, y)"), grid(cls, cls), equal)
    agree(formula("min(x, y), min(y, x)"), grid(np.uint64, np.int64), equal)
    agree(formula("max(x, y)"), grid(int, np.uint64), equal)
    agree(formula("x.is_integer(), float('-inf') < x, int('12'), bool()", "x"), grid(float))


@needs_numpy_2
@pytest.mark.parametrize("text", ["sum(x)", "sum(x, 5)", "min(x), max(x)", "any(x), all(x)", "3 in x, 3 not in x"])
def test_reduction(text):
    arrays = [np.array(edges(cls)[::step], cls) for cls in (np.bool_, np.uint8, np.float32) for step in (1, -1, 2)]
    tuples = [(3, 1, 2), (0.1, 0.2, 0.3, 1e16, -1e16)]
    agree(formula(text, "x"), [(x,) for x in arrays + tuples])
    agree(formula(text, "x"), [(np.zeros(0),), ((),)], equal)
    agree(formula(text.replace("(x", "(range(x)").replace(" x", " range(x)"), "x"), [(n,) for n in range(6)])


@needs_numpy_2
def test_numpy_constants_and_limits():
    text = "np.pi, np.e, np.inf, math.tau, np.iinfo(np.int8).min, np.iinfo(x.dtype).max, np.finfo(np.float32).eps"
    agree(formula(f"{text}, x.dtype == np.int16, x.dtype.type(3), np.bool(2)", "x"), [(np.zeros(1, "i2"),)])
