"""The paths that only long arrays take: scanned masks, blocks, strips, and NumPy's inner loops."""

import numpy as np
import pytest
from frontend.oracle import define, needs_numpy_2, outcome
from library.arrays.array_grid import laid_out, memory_order

import hussar

pytestmark = needs_numpy_2


def function_of(text, parameters):
    *statements, result = text.split("; ")
    return define("\n    ".join([f"def f({parameters}):", *statements, f"return {result}\n"]))


def check(function, makers):
    compiled = hussar.jit(function, strict=True)
    for make in makers:
        theirs, ours = make(), make()
        expected, actual = outcome(function, *theirs), outcome(compiled, *ours)
        if isinstance(expected, type):
            assert actual is expected
            continue
        for x, y in zip((*expected, *theirs), (*actual, *ours), strict=True):
            assert type(x) is type(y)
            np.testing.assert_array_equal(y, x, strict=True)
            assert memory_order(np.asarray(x)) == memory_order(np.asarray(y))


def masks(shape):
    """Sparse, random, nearly full and full ones, and one of long runs in which true is not always 1."""
    rng, size = np.random.default_rng(shape), np.prod(shape)
    runs = np.repeat(rng.choice(np.uint8([0, 1, 1, 2]), size), rng.integers(1, 200, size))[:size].view(bool)
    return [*[rng.random(shape) < share for share in (0, 0.02, 0.5, 0.995, 1)], runs.reshape(shape)]


def slow(*cases):
    return [pytest.param(*case, marks=pytest.mark.everywhere) for case in cases]


def whole(shape, dtype, seed=0):
    return np.random.default_rng(seed).integers(1, 9, shape).astype(dtype)


MASKED = [
    ("a[m], (a + b)[m][::-2], np.flatnonzero(m), np.nonzero(m)[-1], a[m] + b[m][:1]", "float64", "C"),
    ("a[m], a[m][:, None] * np.arange(2), (a // b)[m]", "int16", "strided"),
    ("a[m].sum(), (a[m] * b[m] + 1).sum(), np.count_nonzero(a[m] > 3), (a[m] > 7).any()", "float32", "F"),
    ("a[m].min(), a[m].argmax(), a[m].mean(), (a[m] - b[~m][:1]).sum()", "uint8", "C"),
    ("a[m] = a[m] * b[m] + 1; b[m] = 7; ()", "complex128", "C"),
    ("a[m] = b[m] - a[m]; b[m] += 1; ()", "int32", "F"),
    ("a[m] = a[::-1][m]; b[m] = b[m][::-1]; ()", "float64", "strided"),
    ("a[m] = a[m] // b[m]; b[m] = a[m][:1]; a[m] = b[~m]; ()", "int64", "C"),
    ("m[m] = m[::-1][m]; m[m] = (a > 3)[m][::-1]; ()", "int8", "C"),
    ("s = a[m]; m[0] = ~m[0]; t = b[m]; a[m] = 0; s.sum(), t.sum(), len(s) - len(t)", "int64", "C"),
]


@pytest.mark.parametrize(("text", "dtype", "layout"), MASKED)
def test_masks(text, dtype, layout):
    shapes = [(1,), (64,), (71,), (1500,)] if layout == "C" else [(2, 3), (70, 9), (3, 200)]
    cases = [(whole(shape, dtype), whole(shape, dtype, 1), m) for shape in shapes for m in masks(shape)]
    check(function_of(text, "a, b, m"), [lambda case=case: [laid_out(x, layout) for x in case] for case in cases])


def test_a_mask_that_overlaps_its_target_is_read_first():
    compiled = hussar.jit(function_of("m[m[::-1]] = v; m", "m, v"))
    m = masks(300)[2]
    v, expected = masks(m.sum())[2], m.copy()
    expected[m[::-1]] = v
    assert np.array_equal(compiled(m, v), expected)


def test_a_selection_is_not_packed_to_be_summed_or_stored():
    compiled = hussar.jit(function_of("a[m] = a[m] * b[m]; (a[m] - b[m]).sum()", "a, b, m"))
    compiled(np.ones(3), np.ones(3), np.ones(3, bool))
    assert "# selection:" not in compiled.inspect_ir()


@pytest.mark.parametrize(
    ("dtype", "layout"), [("float32", "F"), ("bool", "C"), *slow(("int16", "C"), ("float64", "strided"))]
)
def test_searches_find_the_first_best(dtype, layout):
    def cases():
        for shape in [(1, 4500), (3, 40), (2100, 2)]:
            for best in (0, 9, np.nan, -np.inf)[: 4 if dtype[0] == "f" else 2]:
                a = whole(shape, dtype) if best == 0 else np.zeros(shape, dtype)
                a.flat[np.random.default_rng(shape).integers(a.size // 2, a.size, 3)] = best
                yield lambda a=a: [laid_out(a, layout)]

    text = "a.argmax(), a.argmin(0), a.argmax(1), a.any(), (a == 0).all(), np.nanmax(a, 0), np.count_nonzero(a)"
    check(function_of(text, "a"), cases())


@pytest.mark.parametrize(
    "layout",
    ["C", "reversed", *slow(["F"], ["unaligned"], ["broadcast"])],
)
def test_inner_loops_and_blas_take_any_layout(layout):
    text = "np.tan(a), np.cbrt(a[0] + 1) * 2, a % a[:1], a[:, 0] @ a[:, 1:], a[1:] @ a[0], a.T @ a, a.T.copy()"
    shapes = [(1, 1), (7, 300), (300, 7)]
    check(function_of(text, "a"), [lambda shape=shape: [laid_out(whole(shape, float), layout)] for shape in shapes])


@pytest.mark.parametrize("layout", ["F", "strided"])
def test_strided_operands_are_gathered_in_strips(layout):
    shapes = [(1, 1), (2, 256), (3, 600)]
    text = "a[0, 1:] = np.maximum(a[0, :-1], 4); np.sqrt(a[0]) / a[-1, ::-1], np.fmin(a, a.T.copy().T[:1])"
    check(function_of(text, "a"), [lambda shape=shape: [laid_out(whole(shape, float), layout)] for shape in shapes])


def test_strided_reductions_at_each_remainder():
    text = "a.sum(), a.min(), a.argmax(), np.count_nonzero(a > 4), (a > 7).any(), a @ a"
    check(function_of(text, "a"), [lambda n=n: [whole(3 * n, float)[::3]] for n in (2, 3, 4, 5, 258, 2051)])


@pytest.mark.parametrize("dtype", ["bool", "float32", *slow(["uint64"], ["int8"], ["float64"])])
def test_numpy_searches_long_rows(dtype):
    def make(length):
        a = whole((3, length), dtype)
        a[1, -1], a[2] = np.nan if dtype[0] == "f" else 1, 0
        return [a]

    check(function_of("a.argmin(1), a.T.argmax(0)", "a"), [lambda n=n: make(n) for n in (31, 32, 300)])


def test_short_rows_are_taken_and_repeated():
    cases = [(width, last, k) for width, k in enumerate([0, 1, 2, 7, 8, -1], 1) for last in (-600, 599, 600)]
    makers = [lambda n=n, last=last, k=k: [whole((600, n), "int16"), np.array([5, last]), k] for n, last, k in cases]
    check(function_of("np.take(a, p, 0), np.repeat(a, k)", "a, p, k"), makers)


def test_division_by_one_number():
    a = np.arange(-128, 128).astype(np.int8)
    check(function_of("a // k, a % k", "a, k"), [lambda k=k: [a, k] for k in (0, -1, 7, -128, 128)])
