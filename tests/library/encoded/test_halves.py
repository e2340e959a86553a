"""`float16`."""

import numpy as np
import pytest
from frontend.oracle import formula, needs_numpy_2
from library.encoded.beside_numpy import check, check_or_refused, shown

import hussar
import hussar.numba as nb

pytestmark = needs_numpy_2
EVERY = np.arange(1 << 16).astype(np.uint16).view(np.float16).copy()
SOME = np.array([1.5, -0.0, 0.1, np.nan, np.inf, 65504, -3, 6e-8, 2048, 0.5], np.float16)
ARRAYS = {
    "a": SOME,
    "b": SOME[::-1].copy(),
    "c": np.arange(-6, 6, dtype=np.float16).reshape(3, 4),
    "n": np.arange(10),
    "x": SOME[2],
}


def test_every_value_widens_exactly():
    check("a.astype(np.float32), a.astype(np.float64), a.astype(bool), -a, abs(a)", {"a": EVERY})


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_at_and_beside_every_tie(dtype):
    finite = np.sort(EVERY[np.isfinite(EVERY)]).astype(dtype)
    ties = np.concatenate(
        [(finite[1:] + finite[:-1]) / 2, np.array([65520, -65520, 1e30, 1e-30, np.inf, np.nan], dtype)]
    )
    near = [np.nextafter(ties, dtype(end)) for end in (np.inf, -np.inf)]
    check("a.astype(np.float16)", {"a": np.concatenate([finite, ties, *near])})


@pytest.mark.parametrize(
    "text",
    [
        "x + y, x - y, x * y, x / y, x // y, x % y, -x, abs(x), x * y + x, x**2",
        "x + 0.1, 3 * x, x + np.float32(1), x + np.int8(1), x + np.int16(1), x + True, x == 2049, x < y, x != y",
        "float(x), bool(x), np.float32(x), np.float16(float(x) / 3), x.view(np.uint16), x.item(), "
        "np.sqrt(x), np.sqrt(np.uint8(7))",
        "int(x), round(x), math.floor(y), np.round(x), max(x, y), np.clip(x, 0, 1), str(x), hash(x)",
    ],
)
def test_scalars(text):
    check(text, *[{"x": x, "y": y} for x in SOME for y in SOME])


@pytest.mark.parametrize(
    "text",
    [
        "a + b * 2, a / b, a > 0.1, a + n, a**2, np.maximum(a, b) + 0, np.where(a > 0, a, 0.1)",
        "a[0] = 0.3; a[1] = 70000; a[2] = b[0]; n[0] = b[0]; a[5:] = n[5:]; b *= 3; a[a > 1], np.zeros(2, np.float16)",
        "c.sum(), c.mean(0), c.max(1), np.nanmin(a), a.argmax(), np.sum(c, dtype=np.float32), "
        "np.array([x, 2]), np.full(2, x)",
        "np.sort(a), np.argsort(b, kind='stable'), np.searchsorted(np.sort(a), b), np.concatenate((a, n)), np.diff(a)",
        "c.sum(0), np.cumsum(a), c.std(), np.dot(c, c.T), np.nextafter(a, b), np.median(c)",
        "total = 0.0\nfor h in c.flat:\n    total += float(h)\ntotal, {h: 1 for h in b[:4]}.get(0.5), sorted(c[0])",
    ],
)
def test_arrays(text):
    check(text, ARRAYS)


@pytest.mark.parametrize(
    "text",
    [
        "c @ c.T",
        "x if n[0] else 0.5",
        "round(x, 1)",
        "np.round(a, 1)",
        "sum(c[0])",
        "x ** x",
        "np.finfo(np.float16).eps",
        "x.imag",
        "c[x]",
    ],
)
def test_what_has_no_native_form_is_not_guessed(text):
    check_or_refused(text, ARRAYS)


def test_signatures_and_ufuncs():
    assert shown(hussar.jit("float16(float16, float64)")(formula("x * y"))(0.1, 3)) == shown(np.float16(0.1) * 3)
    assert shown(hussar.vectorize(formula("x * y"))(SOME[:3], SOME[6:9])) == shown(SOME[:3] * SOME[6:9])


def test_under_numba_a_variable_holds_half_floats_and_other_numbers():
    @nb.njit
    def extremes(a):
        least, most = 0.1, np.float32(-9)
        for x in a:
            least = min(least, x)
            if x > most:
                most = x
        return least, most

    assert extremes(SOME[:1]) == (0.1, 1.5)
    assert extremes(SOME[6:]) == (-3, 2048)
