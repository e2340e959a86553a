"""The vector maths functions: their errors and special values on every target, and their use from Python."""

import ctypes
import functools
import itertools
import math

import numpy as np
import pytest

import hussar
from hussar.codegen.assemble import assemble
from hussar.driver.backends import CpuBackend
from hussar.driver.compiler import optimised
from hussar.frontend.options import Options
from hussar.ir import ops
from hussar.ir.parser import parse_module
from hussar.ir.verify import VerifyError, verify_module
from hussar.opt.pipeline import optimise
from hussar.targets import target_named
from hussar.types.typeof import typeof
from support.execute import DRIVER, MEMORY_BYTES, run_here

# In units in the last place, for either width: docs/maths.md, rounded up.
BOUNDS = {
    "exp": 1.1, "exp2": 1.1, "expm1": 2, "log": 1, "log2": 1.1, "log10": 1.1, "log1p": 1.5, "pow": 1,
    "sin": 1.6, "cos": 1.6, "tanh": 2.6, "atan": 1.5, "atan2": 1.6, "erf": 1.6, "lgamma": 3.2,
}  # fmt: skip
BINARY = ("pow", "atan2")
AREA = 4096  # bytes of each operand, and of the results


class LongDouble(ctypes.c_longdouble):
    """ctypes does not round a subclass to a Python float."""


def exact(name, *operands):
    function = ctypes.CFUNCTYPE(LongDouble, *[ctypes.c_longdouble] * len(operands))((f"{name}l", ctypes.CDLL(None)))
    return np.frombuffer(b"".join(bytes(function(*row)) for row in np.transpose(operands).tolist()), np.longdouble)


@functools.cache
def cases(name, dtype):
    """The operands, and the true results."""
    rng, limits = np.random.default_rng(0), np.finfo(dtype)
    sizes = [0, 0.5, 1, 2, 3, limits.smallest_subnormal, limits.tiny / 3, limits.tiny, limits.max, math.inf, math.nan]
    special = [sign * float(size) for size in sizes for sign in (1, -1)]
    edges = np.log([float(limits.max), float(limits.tiny), float(limits.smallest_subnormal)])
    count = 300
    with np.errstate(all="ignore"):
        ranges = [
            *[rng.uniform(-size, size, count) for size in (1, 3, 10, 800)],
            np.exp2(rng.uniform(-45, 45, count)),
            np.frombuffer(rng.bytes(count * limits.bits // 8), dtype),
            np.rint(np.exp2(rng.uniform(0, 42, count))) * (math.pi / 2),
            *[rng.uniform(-1, 1, 30) + edge for edge in (*edges, *edges / math.log(2))],
        ]
        x = np.concatenate([special, [1e300, 1e22], *ranges]).astype(dtype)
        operands = [x]
        if name in BINARY:
            near_one = rng.uniform(0.7, 1.5, count)
            pairs = [
                np.transpose(list(itertools.product(special, special))),
                (x, rng.permutation(x)),
                (x, rng.integers(-5, 6, len(x))),
                (near_one, rng.uniform(-1, 1, count) * edges[0] / np.log(near_one)),
            ]
            operands = list(np.concatenate(pairs, axis=1).astype(dtype))
        if name == "lgamma":  # negative operands go to the C library, whose error near their zeros is its own
            operands = [x[~(x < -1)]]
    return operands, exact(name, *operands)


def run(machine, name, operands):
    """Through a loop whose last iterations are scalar."""
    dtype = operands[0].dtype.newbyteorder(machine.target.byte_order)
    t, count = f"f{8 * dtype.itemsize}", AREA // dtype.itemsize - 1
    module = parse_module(f"""
        export function @{DRIVER}(i64) {{
        entry(memory: i64):
            jump test(0)
        test(i: i64):
            more: bool = lt i, {count}
            branch more, body, done
        body:
            offset: i64 = mul i, {dtype.itemsize}
            p: i64 = add memory, offset
            q: i64 = add p, {AREA}
            r: i64 = add p, {2 * AREA}
            x: {t} = load p {{x}}
            y: {t} = load q {{y}}
            z: {t} = approximate {"x, y" if name in BINARY else "x"} {{@{name}{"f" * (t == "f32")}}}
            store r, z {{z}}
            next: i64 = add i, 1
            jump test(next)
        done:
            return
        }}""")
    optimise(module, machine.target)
    vectorised = len(module) > 1
    assert vectorised == (machine.target.vector_bytes > 0 and (machine.level, t) != ("s390x:z13", "f32"))
    memories = [
        b"".join(x[at : at + count].astype(dtype).tobytes().ljust(AREA, b"\0") for x in operands).ljust(MEMORY_BYTES)
        for at in range(0, len(operands[0]), count)
    ]
    left = (run_here if machine.native else machine.run)(assemble(module, machine.target), memories)
    results = np.concatenate([np.frombuffer(memory, dtype, count, 2 * AREA) for memory in left])
    return results[: len(operands[0])].astype(operands[0].dtype), vectorised


def require_libm(machine, name, dtype):
    emulated = machine.level == "ppc64le:power8" and not machine.native
    if emulated and dtype is np.float64 and name in ("sin", "cos", "atan", "atan2", "lgamma"):
        pytest.skip("qemu's POWER8 refuses the mffscrni in glibc's function")


@pytest.mark.slow_to_emulate
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", BOUNDS)
def test_error_is_within_its_bound_and_special_values_are_exact(name, dtype, machine):
    require_libm(machine, name, dtype)
    operands, true = cases(name, dtype)
    got, vectorised = run(machine, name, operands)
    with np.errstate(all="ignore"):
        nearest = true.astype(dtype)
        same = ((got == nearest) & (np.signbit(got) == np.signbit(nearest))) | (np.isnan(got) & np.isnan(nearest))
        close = (abs(got - true) <= (BOUNDS[name] if vectorised else 4) * np.spacing(abs(nearest))) & (true != 0)
    wrong = ~same & ~close
    assert not wrong.any(), np.transpose([*operands, got, nearest])[wrong][:5].tolist()


def test_every_approximable_function_has_a_bound():
    assert {name + width for name in BOUNDS for width in ("", "f")} == ops.APPROXIMABLE


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_results_that_floats_can_hold_are_exact(dtype, machine):
    whole = np.arange(-100, 100)
    tens = np.arange(11 if dtype is np.float32 else 23)
    powers = [(x, y, x**y) for x in range(-60, 61) for y in range(40) if abs(x**y) < 2 ** np.finfo(dtype).nmant]
    for name, *operands, expected in [
        ("exp2", whole, np.ldexp(1.0, whole)),
        ("log2", np.ldexp(1.0, whole), whole),
        ("log10", [10 ** int(n) * 1.0 for n in tens], tens),
        ("pow", *np.transpose(powers)),
        ("pow", whole**2, [0.5] * len(whole), abs(whole)),
        ("exp", [0], [1]),
        ("cos", [0, math.pi], [1, -1]),
        ("sin", [math.pi / 2], [1]),
        ("tanh", [30, math.inf], [1, 1]),
        ("erf", [7, math.inf], [1, 1]),
    ]:
        assert run(machine, name, [np.array(x, dtype) for x in operands])[0].tolist() == list(expected), name


@pytest.mark.slow_to_emulate
@pytest.mark.parametrize("name", BOUNDS)
def test_a_result_depends_neither_on_its_place_nor_on_its_neighbours(name, machine):
    require_libm(machine, name, np.float64)
    operands, _ = cases(name, np.float64)
    order = np.random.default_rng(1).permutation(len(operands[0]))
    first, second = run(machine, name, operands)[0][order], run(machine, name, [x[order] for x in operands])[0]
    assert repr(first.tolist()) == repr(second.tolist())


def loop_of(expression):
    def loop(out, x, y):
        for i in range(len(out)):
            out[i] = expression(x[i], y[i])

    return loop


def routines(function, *args, fastmath=True):
    program = optimised(
        function, list(map(typeof, args)), Options(fastmath=fastmath), CpuBackend(target_named("amd64:v3"))
    )
    return {name.split(".")[1] for name in program.module if name.startswith("hussar.")}


def with_exp(x, y):
    return math.exp(x) + math.exp(y)


def with_log(x, y):
    return math.log(x) * math.tanh(y)


def with_sin(x, y):
    return math.sin(x) - math.cos(y)


def with_power(x, y):
    return math.pow(x, y) + math.atan2(x, y)


def with_lgamma(x, y):
    return math.lgamma(x) + math.erf(y)


def with_branch(x, y):
    return math.log(x) if x > 2 else math.exp(x * y)


@pytest.mark.parametrize(
    ("expression", "names", "bad"),
    [
        (with_exp, {"exp"}, [1000]),
        (with_log, {"log", "tanh"}, [0, -1]),
        (with_sin, {"sin", "cos"}, [math.inf]),
        (with_power, {"pow", "atan2"}, [-1, 1e300]),
        (with_lgamma, {"lgamma", "erf"}, [0, -3, 1e307]),
        (with_branch, {"log", "exp"}, []),
    ],
)
def test_fastmath_loops_are_vectorised_and_still_raise(expression, names, bad):
    loop = loop_of(hussar.jit(expression, fastmath=True))
    x, y = np.linspace(0.1, 5, 67), np.full(67, 1.5)
    assert routines(loop, x, x, y) == names
    compiled, plain = hussar.jit(loop, fastmath=True), loop_of(expression)
    for odd in (math.nan, *bad):
        x[37] = odd
        outcomes = []
        for function in (compiled, plain):
            out, error = np.zeros_like(x), None
            try:
                function(out, x, y)
            except (ValueError, OverflowError) as caught:
                error = type(caught)
            outcomes.append((out, error))
        assert outcomes[0][1] is outcomes[1][1]
        assert (outcomes[0][1] is None) == math.isnan(odd)
        np.testing.assert_allclose(outcomes[0][0], outcomes[1][0], rtol=1e-13, atol=1e-14)


def test_strict_loops_keep_the_c_library():
    x = np.zeros(9)
    assert routines(loop_of(hussar.jit(with_exp)), x, x, x, fastmath=False) == set()


def test_values_that_live_across_a_routine_survive_it():
    def weighted(x, y, scale):
        total = 0.0
        for i in range(len(x)):
            total += scale * np.sin(x[i]) * np.exp(y[i]) + i * np.cos(x[i] * scale)
        return total

    x, y = np.linspace(0, 9, 103), np.linspace(-1, 1, 103, dtype=np.float32)
    x[50] = 1e300
    assert routines(weighted, x, y, 2.0) == {"sin", "cos", "expf"}
    assert hussar.jit(weighted, fastmath=True)(x, y, 2.0) == pytest.approx(weighted(x, y, 2.0), abs=1e-3)


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("y: f64 = approximate 1.0 {@puts}", "name of a maths function"),
        ("y: f64x2 = pure_call 1.0:f64x2 {@exp}", "vectors do not pass to C"),
        ("y: f64x2 = call 1.0:f64x2 {@exp(f64x2) -> (f64x2)}", "vectors do not pass to C"),
    ],
)
def test_the_verifier_refuses_other_calls(line, fault):
    with pytest.raises(VerifyError, match=fault):
        verify_module(parse_module(f"function @f() {{\nentry:\n{line}\nreturn\n}}"))
